"""What the large view shows of an object: a quick look, and then the very one to be exported."""

from typing import NamedTuple

from engine.cppn.genome import Genome
from engine.progress import Progress
from engine.shapes.anatomy.regions import Coat
from engine.shapes.printing.printability import (
    Empty,
    Printability,
    body_of,
    in_millimetres,
    inspect,
    measure,
    millimetres_per_unit,
    resolution_for,
)
from engine.shapes.settings import ExportOptions
from engine.shapes.solids.mesh import Points
from engine.shapes.solids.surface import Surface
from engine.shapes.workspace import EXACT, Shape, Workspace
from explorer.breed.tile_store import TileStore
from widgets.common.opengl import opengl

_TILE_FACES = {"software": 20_000, "hardware": 150_000}
_LARGE_FACES = {"software": 250_000, "hardware": 2_500_000}


def tile_faces() -> int:
    return _TILE_FACES[opengl() or "software"]


def large_faces() -> int:
    return _LARGE_FACES[opengl() or "software"]


class Look(NamedTuple):
    surface: Surface | None
    caption: str
    shape: Shape | None = None
    """Its voxels, if it has any or they were asked for."""
    ghost: Surface | None = None
    check: Printability | None = None
    easel: tuple[Points, Coat] | None = None
    """While painting: where each vertex is on the seed, and its paint."""


class Sitting(NamedTuple):
    """All that a look depends on, so that another thread can make it."""

    workspace: Workspace
    genome: Genome
    ghost: Genome | None
    options: ExportOptions
    as_cubes: bool
    is_cut: bool
    store: TileStore
    large_faces: int

    def quick(self, progress: Progress) -> Look:
        workspace, shape = self.workspace, None
        if workspace.sculpts and not self.as_cubes:
            surface = self._tile(self.genome, progress)
            shape = self._voxels(workspace.resolution, progress) if self.is_cut else None
        else:
            shape = self._voxels(workspace.resolution, progress)
            surface = shape.surface
        caption = "Empty"
        if len(surface.faces):
            mesh = surface.mesh
            sides = workspace.seed.sides_of(mesh) * millimetres_per_unit(
                workspace, mesh, self.options
            )
            caption = f"≈ {in_millimetres(tuple(sides))}"
        return self._look(
            shape.cubes if shape and self.as_cubes else surface, caption, shape, progress
        )

    def to_paint(self, progress: Progress) -> Look:
        workspace = self.workspace
        surface, rest = workspace.easel(self.genome, self.store.most_faces)
        colours = workspace.seed.canvas.colours_at(workspace.painted.strokes, rest)
        hint = "Brush, or click a part, a face or a bore. The right button turns it."
        return Look(surface, hint, easel=(rest, colours))

    def sharp(self, progress: Progress) -> Look:
        workspace, genome, options = self.workspace, self.genome, self.options
        is_own = workspace.sculpts and not (
            options.resolution or options.flat_base or options.hollow
        )
        try:
            body = body_of(workspace, genome, options, progress, finished=not is_own)
        except Empty:
            return self._look(None, "Empty", None, progress)
        caption, shape = str(measure(workspace, body)), body.shape
        if self.as_cubes:
            shape = self._voxels(workspace.resolution, progress)
            return self._look(shape.cubes, caption, shape, progress)
        if is_own:  # only the measures are of the solid, so that a repair's caps are not seen
            skin = workspace.model(progress).skin(self.large_faces, progress)
            detail = EXACT._replace(most_faces=2 * self.large_faces)
            surface = Surface.of(workspace.sculpture(genome, skin, detail, progress).finished())
        else:
            surface = body.surface(self.large_faces, progress)
        return self._look(surface, caption, shape or self._for_cut(progress), progress)

    def checked(self, progress: Progress) -> Look:
        check = inspect(self.workspace, self.genome, self.options, progress, self.large_faces)
        shape = check.shape or self._for_cut(progress)
        return self._look(check.surface, str(check.measures), shape, progress)._replace(check=check)

    def _look(
        self, surface: Surface | None, caption: str, shape: Shape | None, progress: Progress
    ) -> Look:
        return Look(
            surface, caption, shape, self._tile(self.ghost, progress) if self.ghost else None
        )

    def _tile(self, genome: Genome, progress: Progress) -> Surface:
        return self.store.tiles([genome], progress)[0]

    def _voxels(self, resolution: int, progress: Progress) -> Shape:
        return self.workspace.shape(self.genome, resolution, progress, self.options.flat_base)

    def _for_cut(self, progress: Progress) -> Shape | None:
        resolution = resolution_for(self.workspace, self.options)
        return self._voxels(resolution, progress) if self.is_cut else None
