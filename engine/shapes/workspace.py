"""What a genome makes of a seed: its own triangles moved, or a solid in voxels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy
from numpy.typing import NDArray

from engine.cppn.genome import Genome
from engine.cppn.network import slot_of
from engine.errors import UserError
from engine.progress import Progress, stage, unwatched
from engine.shapes.breeding.encoding import LEVEL, Layout
from engine.shapes.breeding.evaluation import Program, probe, program_of, shape_output
from engine.shapes.breeding.flow import Flow
from engine.shapes.breeding.painting import Painted
from engine.shapes.breeding.sculpting import Detail, Sculpture
from engine.shapes.breeding.tiles import tile_of
from engine.shapes.files.limits import MOST_TRIANGLES
from engine.shapes.original import DEBRIS_SHARE, Original
from engine.shapes.seed import DS_UNIT, TILE_FACES, Sample, Sampled, Seed
from engine.shapes.settings import HIGHEST_RESOLUTION, Paint, Source, Variation
from engine.shapes.solids.collisions import z_order_of
from engine.shapes.solids.corners import compacted, vertex_of_wedges
from engine.shapes.solids.mesh import Field, Mesh, Points, welded
from engine.shapes.solids.parts import Parts, parts_of, remove_parts
from engine.shapes.solids.solid import Solid, in_voxels
from engine.shapes.solids.surface import Surface, cubes_of, settle, surface_of
from engine.threads import spread

USUAL_RESOLUTION, HIGHEST_AUTOMATIC_RESOLUTION = 64, 112
EXACT = Detail(tolerance=1e-3, shortest=0.018, most_faces=MOST_TRIANGLES, is_exact=True)
_FORM_EDGE, _RELIEF_EDGE, _ROUND_EDGE = 0.1, 0.065, 0.05
"""The longest in a tile."""
_FACES_BY_EDGE = 0.036
_CREASE_BLUR, _SLIGHT = 0.028, 0.02
_EASEL_TILES, _EASEL_EDGE = 2, 0.04
_SAMPLED_FACES = 300_000
_ROOM, _FREE_SAMPLE = 0.97, 240

_Voxels = tuple[Field, Parts, NDArray[np.bool_], float]
"""A field, its parts, which of them to keep, and its reach."""


@dataclass(frozen=True, eq=False)
class Shape:
    field: Field
    """Positive inside."""
    parts: int
    large_parts: int
    reach: float = 1.0
    """The field runs this far from the centre: beyond the workspace, if a sculpture does."""

    @cached_property
    def surface(self) -> Surface:
        return self._placed(surface_of(self.field))

    @property
    def cubes(self) -> Surface:
        return self._placed(cubes_of(self.field))

    def _placed(self, surface: Surface) -> Surface:
        return surface._replace(vertices=surface.vertices * np.float32(self.reach))


class Workspace:
    def __init__(
        self, seed: Seed, variation: Variation | None = None, paint: Paint | None = None
    ) -> None:
        self.seed, self.painted = seed, Painted(seed, paint)
        self.variation = variation = variation or Variation()
        seeded = seed.solid is not None
        self.single_piece = variation.single_piece or not seeded
        encoding = seed.source.encoding if seeded else "paper"
        is_round = seed.is_round and encoding != "paper"
        self.is_round = is_round if variation.symmetry is None else variation.symmetry > 1
        """Whether children keep a symmetry about the upright."""
        is_alike = seed.symmetric and not self.is_round  # a mirror would forbid a twist
        mirror = is_alike if variation.mirror is None else variation.mirror
        self.sculpts = encoding == "sculpt"
        self.layout = Layout(seeded, encoding, mirror, seed.anatomy.names if self.sculpts else ())
        self.original = self.layout._replace(mirrored=False).replica() if seeded else None
        self.resolution = variation.resolution or seed.resolution_between(
            USUAL_RESOLUTION, HIGHEST_AUTOMATIC_RESOLUTION
        )
        """For the gallery."""

    @property
    def region(self) -> str | None:
        """The gate to which new traits are confined."""
        return self.painted.region if self.sculpts else None

    @cached_property
    def sample(self) -> Sample:
        """Of the surface that paint leaves free to change."""
        if not self.painted.strokes:
            return self.seed.sample
        many = self.seed.sampled(_FREE_SAMPLE * 30)
        is_free = self.painted.freedom_at(many.points) > 0.2
        if not is_free.any():
            raise UserError("The paint leaves nothing free to change. Erase some of it.")
        places = np.flatnonzero(is_free)
        places = places[:: 1 + len(places) // _FREE_SAMPLE]
        return Sample(many.points[places], many.normals[places])

    @property
    def is_open(self) -> bool:
        """Whether its objects have holes, until they are made solids."""
        return self.sculpts and bool(self.seed.solid and self.seed.solid.has_holes)

    def model(self, progress: Progress = unwatched) -> Original:
        """The triangles that are sculpted."""
        original = self.seed.original
        assert original
        return original.central_piece(progress) if self.single_piece else original

    def sculpture(
        self, genome: Genome, mesh: Mesh, detail: Detail = EXACT, progress: Progress = unwatched
    ) -> Sculpture:
        return Sculpture(mesh, Flow(genome, self.painted), detail, progress)

    def shape(
        self, genome: Genome, resolution: int, progress: Progress = unwatched, flat_base: float = 0
    ) -> Shape:
        """In voxels, whatever the encoding."""
        field, parts, keep, reach = (self._resampled if self.sculpts else self._evaluated)(
            genome, resolution, progress
        )
        if not keep.all():
            remove_parts(field, parts, keep)
        if flat_base and keep.any():
            _cut_base(field, flat_base)
            parts = parts_of(field)
            keep = np.ones(len(parts.sizes), bool)
        sizes = parts.sizes[keep]
        return Shape(field, len(sizes), int((sizes >= DEBRIS_SHARE * sizes.sum()).sum()), reach)

    def surfaces(
        self,
        genomes: Sequence[Genome],
        resolution: int,
        progress: Progress = unwatched,
        most_faces: int | None = None,
    ) -> list[Surface]:
        """For drawing small. A sculpture has no resolution."""

        def sampled(genome: Genome) -> Surface:
            full = self.shape(genome, resolution).surface
            return full.simplified(most_faces) if most_faces else full

        def sculpted(genome: Genome) -> Surface:
            flow = Flow(genome, self.painted)
            blur = _CREASE_BLUR * (TILE_FACES / budget) ** 0.5
            return tile_of(self._canvas_for(flow, budget), flow, blur)

        if self.sculpts:
            budget = most_faces or TILE_FACES
            self.model(progress).skin(budget, progress)
            return spread(sculpted, genomes, progress)
        self.seed.at(resolution, progress)
        return spread(sampled, genomes, progress)

    def easel(self, genome: Genome, most_faces: int) -> tuple[Surface, Points]:
        """A sculpture that is fine enough to paint on, and where its vertices are on the seed."""
        canvas = self._canvas(_EASEL_TILES * most_faces, _EASEL_EDGE)
        surface = tile_of(canvas, Flow(genome, self.painted), _CREASE_BLUR)
        return surface, canvas.vertices[vertex_of_wedges(canvas)]

    def unlikeness(self, genome: Genome, parent: Genome, tile: Surface, most_faces: int) -> Points:
        """For each vertex of the `tile` of `genome`, from 0 where `parent` is the same to 1."""
        if self.sculpts:
            flow = Flow(genome, self.painted)
            canvas = self._canvas_for(flow, most_faces)
            before = Flow(parent, self.painted).moved(canvas.vertices[vertex_of_wedges(canvas)])
            # What moved as a whole, such as a body on longer legs, has not changed.
            apart = tile.vertices - before
            away = np.linalg.norm(apart - np.median(apart, axis=0), axis=1)
        else:
            places = in_voxels(tile.vertices.astype(np.float64), USUAL_RESOLUTION).T
            inside = self.shape(parent, USUAL_RESOLUTION).field > 0
            depth = scipy.ndimage.distance_transform_edt(
                inside
            ) - scipy.ndimage.distance_transform_edt(~inside)
            away = (
                np.abs(scipy.ndimage.map_coordinates(depth, places, order=1)) * 2 / USUAL_RESOLUTION
            )
        return np.asarray((away / max(np.quantile(away, 0.97), _SLIGHT)).clip(0, 1))

    def flattened(self, genome: Genome, progress: Progress = unwatched) -> tuple[Mesh, Source]:
        """Its solid as a seed in its own right, which forgets the network that made it."""
        seed = self.seed
        if self.sculpts:
            mesh = self.sculpture(genome, self.model(progress).skin(), EXACT, progress).finished()
        else:
            resolution = seed.resolution_between(128, HIGHEST_RESOLUTION)
            mesh = self.shape(genome, resolution, progress).surface.shaded_mesh
        if not len(mesh.faces):
            raise UserError("An empty object cannot be a seed.")
        name = f"{seed.source.name.removesuffix(' variant')} variant"
        source = seed.source.changed(name=name, notes=(), choices=(), choice="", is_format_1=False)
        return welded(seed.in_own_coordinates(mesh)), source

    def node_slices(self, genome: Genome, node: int, size: int = 96) -> NDArray[np.float32]:
        """What a node computes on the planes y = 0, x = 0 and z = 0, as three upright pictures.

        Returns (2, 3, size, size): the node's values, then the shape's field for an outline.
        """
        up, across = np.meshgrid(np.linspace(1, -1, size), np.linspace(-1, 1, size), indexing="ij")
        flat = np.zeros_like(up)
        planes = np.array([(across, flat, up), (flat, across, up), (across, up, flat)])
        ds, points = self.seed.at(64).ds, np.moveaxis(planes, 1, -1).reshape(-1, 3)
        program = program_of(genome, ds, self.seed.halves_match, vestigial_too=True)
        slots, _ = probe(program, points)
        outline = slots[program.shape] - np.float32(LEVEL)
        if self.sculpts:  # the network is read over the seed
            outline = scipy.ndimage.map_coordinates(ds, in_voxels(points, len(ds)).T, order=1)
        return np.reshape([slots[slot_of(genome, node)], outline], (2, 3, size, size))

    def _canvas_for(self, flow: Flow, budget: int) -> Mesh:
        finest = _ROUND_EDGE if self.seed.is_round else _RELIEF_EDGE
        return self._canvas(budget, finest if flow.is_intricate else _FORM_EDGE)

    def _canvas(self, budget: int, edge: float) -> Mesh:
        """The seed split evenly, once, so that a tile need only move it."""
        model, original = self.model(), self.original
        assert original

        def make() -> Mesh:
            skin = model.skin(budget)
            longest = edge * (TILE_FACES / budget) ** 0.25
            most = max(len(skin.faces) + budget // 5, int(budget * _FACES_BY_EDGE / edge))
            detail = Detail(np.inf, np.inf, most, longest=longest)
            split = self.sculpture(original, skin, detail).finished()
            # Drawing reuses the vertices of recent faces, which saves a fifth of its time.
            return compacted(split.only(z_order_of(split)))

        return model.once(("canvas", budget, edge), make)

    def _evaluated(self, genome: Genome, resolution: int, progress: Progress) -> _Voxels:
        sampled = self.seed.at(resolution, stage(progress, 0, 0.5))
        program = program_of(genome, sampled.ds, self.seed.halves_match)
        field = shape_output(program, resolution, stage(progress, 0.5, 1))
        settle(field, LEVEL)
        parts = parts_of(field)
        return field, parts, self._survivors(parts, program, sampled, resolution), 1.0

    def _resampled(self, genome: Genome, resolution: int, progress: Progress) -> _Voxels:
        detail = Detail(0.1 / resolution, 0.5 / resolution, 4 * _SAMPLED_FACES)
        skin = self.model(progress).skin(_SAMPLED_FACES, stage(progress, 0, 0.1))
        mesh = self.sculpture(genome, skin, detail, stage(progress, 0.1, 0.2)).bare
        reach = max(1.0, float(np.abs(mesh.bounds).max()) / (_ROOM - 2 / resolution))
        solid = Solid(Mesh(mesh.vertices / reach, mesh.faces), stage(progress, 0.2, 0.4))
        field = solid.thickened_field(resolution, stage(progress, 0.4, 1))
        field *= 2 * reach / (resolution - 1) / DS_UNIT
        settle(field, 0.0)
        parts = parts_of(field)
        return field, parts, np.ones(len(parts.sizes), bool), reach

    def _survivors(
        self, parts: Parts, program: Program, seed: Sampled, size: int
    ) -> NDArray[np.bool_]:
        keep: NDArray[np.bool_] = parts.sizes >= DEBRIS_SHARE * parts.sizes.sum()
        if len(keep) <= 1:
            return keep
        if self.single_piece:
            nearness = np.where(keep | ~keep.any(), parts.nearest_to_centre, np.inf)
            return np.asarray(np.arange(len(keep)) == nearness.argmin())
        # Each part of the seed lives on in the largest piece that comes from it.
        _, read_at = probe(program, parts.deepest * (2 / (size - 1)) - 1)
        voxels = np.rint((np.nan_to_num(read_at).clip(-1, 1) + 1) * ((size - 1) / 2)).astype(int)
        by_size = np.argsort(-parts.sizes, kind="stable")
        origins, first = np.unique(seed.parts[tuple(voxels[by_size].T)], return_index=True)
        keep[by_size[first[origins > 0]]] = True
        if program.is_halved:
            keep |= np.isin(parts.sizes, parts.sizes[keep])  # and in that piece's reflection
        keep[by_size[0]] = True
        return keep


def _cut_base(field: Field, share: float) -> None:
    heights = np.flatnonzero((field > 0).any(axis=(0, 1)))
    # Halfway between two layers, with equal and opposite values, the cut is exactly level.
    floor = heights[0] + max(1, round(share * (heights[-1] - heights[0])))
    floor = min(floor, heights[-1])
    field[:, :, :floor] = -np.abs(field[:, :, floor, None]) - np.arange(floor)[::-1]
