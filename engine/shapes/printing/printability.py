"""An object as it will be printed: its solid, its measures, its balance and its thin places."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.cppn.genome import Genome
from engine.errors import UserError
from engine.progress import Progress, stage, unwatched
from engine.shapes.breeding.sculpting import Detail
from engine.shapes.printing.footing import FirstLayer, first_layer, overhanging
from engine.shapes.printing.hollowing import hollowed
from engine.shapes.settings import HIGHEST_RESOLUTION, ExportOptions
from engine.shapes.solids.collisions import thin_faces
from engine.shapes.solids.corners import shaded
from engine.shapes.solids.mesh import Mesh
from engine.shapes.solids.repair import cut_below
from engine.shapes.solids.shells import shells_of
from engine.shapes.solids.simplifying import simplified
from engine.shapes.solids.surface import Surface
from engine.shapes.variation.inventions import TURNED, kind_of
from engine.shapes.workspace import EXACT, Shape, Workspace

USUAL_RESOLUTION = 160
_CHECKED_EDGE = 0.04
"""Longer edges are split for the check, so that part of a large face can be found thin."""


class Empty(UserError):
    def __init__(self) -> None:
        super().__init__("The object is empty at this resolution.")


class Body(NamedTuple):
    """What an export writes, in workspace coordinates."""

    mesh: Mesh
    """If it has a finish, it is `shaded`."""
    millimetres: float
    """In a workspace unit."""
    notes: list[str]
    shape: Shape | None = None
    """The voxels, if it came from any."""

    def surface(self, most_faces: int, progress: Progress = unwatched) -> Surface:
        """Of one that was made `finished`."""
        if self.shape:
            return self.shape.surface
        if len(self.mesh.faces) > most_faces:
            return Surface.of(simplified(self.mesh, most_faces, progress))
        return Surface.of(self.mesh)


def in_millimetres(sides: tuple[float, ...]) -> str:
    return " × ".join(f"{side:,.{1 if max(sides) >= 10 else 3}f}" for side in sides) + " mm"


class Measures(NamedTuple):
    size: tuple[float, ...]
    """Width, depth and height in millimetres."""
    volume: float
    """In cubic millimetres."""
    parts: int

    def __str__(self) -> str:
        digits = 1 if max(self.size) >= 10 else 3
        parts = "1 part" if self.parts == 1 else f"{self.parts} parts"
        return f"{in_millimetres(self.size)} · {self.volume / 1000:,.{digits}f} cm³ · {parts}"


class Printability(NamedTuple):
    surface: Surface
    measures: Measures
    first_layer: FirstLayer
    thin: NDArray[np.bool_]
    """For each vertex of the surface."""
    thin_share: float
    """Of the area."""
    overhang: NDArray[np.bool_]
    overhang_share: float
    notes: list[str]
    shape: Shape | None
    """The voxels, if it came from any."""


def measure(workspace: Workspace, solid: Body) -> Measures:
    mesh, millimetres = solid.mesh, solid.millimetres
    volumes = np.bincount(shells_of(mesh), mesh.cone_volumes(np.zeros(3)))
    parts = int(np.count_nonzero(volumes > 1e-9))
    sides = workspace.seed.sides_of(mesh) * millimetres
    return Measures(tuple(sides), volumes.sum() * millimetres**3, parts)


def resolution_for(workspace: Workspace, options: ExportOptions) -> int:
    automatic = workspace.seed.resolution_between(USUAL_RESOLUTION, HIGHEST_RESOLUTION)
    return options.resolution or automatic


def millimetres_per_unit(workspace: Workspace, mesh: Mesh, options: ExportOptions) -> float:
    if options.height is None:
        return workspace.seed.millimetres
    return options.height / float(np.ptp(mesh.vertices[:, 2]))


def body_of(
    workspace: Workspace,
    genome: Genome,
    options: ExportOptions,
    progress: Progress = unwatched,
    *,
    solid: bool = True,
    finished: bool = True,
    detail: Detail = EXACT,
) -> Body:
    """Unless it must be `solid`, a sculpture keeps the original's holes and overlapping shells.
    Unless it must be `finished`, it has no normals or colours."""
    if options.hollow is None:
        return _whole(workspace, genome, options, progress, solid, finished, detail)
    body = _whole(workspace, genome, options, stage(progress, 0, 0.3), True, finished, detail)
    is_round = workspace.is_round or kind_of(genome) == TURNED
    mesh, notes = hollowed(
        body.mesh,
        options.hollow,
        options.opening,
        is_round,
        body.millimetres,
        stage(progress, 0.3, 1),
    )
    mesh = shaded(mesh) if finished else mesh
    return Body(mesh, millimetres_per_unit(workspace, mesh, options), body.notes + notes)


def _whole(
    workspace: Workspace,
    genome: Genome,
    options: ExportOptions,
    progress: Progress,
    solid: bool,
    finished: bool,
    detail: Detail,
) -> Body:
    if not workspace.sculpts or options.resolution:
        return resampled(workspace, genome, options, progress)
    model, notes = workspace.model(progress), list[str]()
    mesh, is_solid = model.mesh, solid or options.flat_base > 0
    if is_solid:
        if (mended := model.repaired(stage(progress, 0, 0.3))) is None:
            body = resampled(workspace, genome, options, stage(progress, 0.3, 1))
            reason = "The original's triangles cannot be closed into a solid, so it was resampled."
            return body._replace(notes=[reason, *body.notes])
        mesh, notes = mended
    if finished:
        mesh = model.shaded_solid() if is_solid else model.skin()
    else:
        mesh = mesh._replace(finish=None)
    sculpture = workspace.sculpture(genome, mesh, detail, stage(progress, 0.3, 0.6))
    if not sculpture.untangle(stage(progress, 0.6, 0.9)) and is_solid:
        notes = [*notes, "Some of its faces cross: parts have met, or touched in the original."]
    mesh = sculpture.finished() if finished else sculpture.bare
    if options.flat_base:
        low, high = mesh.bounds[:, 2]
        mesh = cut_below(mesh, low + options.flat_base * (high - low))
        mesh = shaded(mesh) if finished else mesh
    return Body(mesh, millimetres_per_unit(workspace, mesh, options), list(notes))


def resampled(
    workspace: Workspace, genome: Genome, options: ExportOptions, progress: Progress
) -> Body:
    resolution, seed = resolution_for(workspace, options), workspace.seed
    shape = workspace.shape(genome, resolution, progress, options.flat_base)
    if not shape.parts:
        raise Empty
    mesh = shape.surface.shaded_mesh
    millimetres = millimetres_per_unit(workspace, mesh, options)
    notes = seed.notes(resolution, millimetres)
    if seed.is_coloured:
        notes.append("Voxels do not keep the original's colours.")
    return Body(mesh, millimetres, notes, shape)


def inspect(
    workspace: Workspace,
    genome: Genome,
    options: ExportOptions,
    progress: Progress = unwatched,
    most_faces: int = 300_000,
) -> Printability:
    detail = EXACT._replace(longest=_CHECKED_EDGE)
    body = body_of(workspace, genome, options, stage(progress, 0, 0.7), detail=detail)
    surface = body.surface(most_faces, stage(progress, 0.7, 0.8))
    mesh = surface.mesh
    thin = thin_faces(mesh, options.thinnest_wall / body.millimetres, stage(progress, 0.8, 1))
    return Printability(
        surface,
        measure(workspace, body),
        first_layer(body.mesh, body.millimetres),
        *_marked(mesh, thin),
        *_marked(mesh, overhanging(mesh, body.millimetres)),
        body.notes,
        body.shape,
    )


def _marked(mesh: Mesh, faces: NDArray[np.bool_]) -> tuple[NDArray[np.bool_], float]:
    """The vertices that are mostly among those faces, and their share of the area."""
    areas = mesh.face_areas
    votes = np.bincount(
        mesh.faces.ravel(), np.where(faces, areas, -areas).repeat(3), len(mesh.vertices)
    )
    return votes > 0, float(areas[faces].sum() / areas.sum())
