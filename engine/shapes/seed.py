"""A seed object in the workspace: where it came from, and its distance field at any resolution."""

import copy
import math
import threading
import weakref
from collections import OrderedDict
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from engine.errors import UserError, about
from engine.progress import Progress, stage, unwatched
from engine.shapes.anatomy.parts import BODY, Anatomy
from engine.shapes.anatomy.regions import Canvas
from engine.shapes.assets import assets_of, mesh_from
from engine.shapes.original import Original
from engine.shapes.placing import UPRIGHT, mirror_overlap, quarter_turns, sole_area, turns_to_face
from engine.shapes.settings import HIGHEST_RESOLUTION, MILLIMETRES, Source
from engine.shapes.solids.collisions import crossing_faces
from engine.shapes.solids.mesh import Field, Mesh, Points, unit
from engine.shapes.solids.shells import clusters_of, oriented
from engine.shapes.solids.simplifying import simplified
from engine.shapes.solids.solid import VOXELS_PER_WALL, Solid, in_voxels

__all__ = ["DS_UNIT", "HALF_SIZE", "THIN_WALL", "Sampled", "Seed", "assets_of", "seed_from_assets"]

HALF_SIZE = 0.7
DS_UNIT = 0.1
"""A twentieth of the workspace, the paper's voxel, so that a genome is one shape at every N."""
UNSEEDED_MILLIMETRES = 40.0
"""Millimetres in a workspace unit when there is no seed to say."""
THIN_WALL = 0.06
"""Ribs move both sides of a thinner wall together, so that it keeps its thickness."""
_OUTLINE = 48
"""The resolution at which the seed is looked over."""
_SYMMETRIC = 0.95
_SAMPLE = 200
_ROUND = 0.028
_NEARLY_ROUND = 0.12
TILE_FACES, _COARSE_FACES = 20_000, 1_600
_PADDING = 0.008
_CACHED_FIELDS = 6


def _resolution_for(wall: float) -> int:
    return math.ceil(2 * VOXELS_PER_WALL / wall) + 1


class Sampled(NamedTuple):
    ds: Field
    """In `DS_UNIT`s."""
    parts: NDArray[np.int32]
    """Each voxel's part of the seed, from 1; 0 outside."""
    part_count: int


class Sample(NamedTuple):
    """Spread evenly over the surface, and then at its six extremes."""

    points: Points
    normals: Points


class Seed:
    """With no mesh, the empty workspace that EndlessForms starts from."""

    def __init__(self, mesh: Mesh | None, source: Source, progress: Progress = unwatched) -> None:
        self.source = source
        self._centre, self._scale = np.zeros(3), 1 / UNSEEDED_MILLIMETRES
        self._upright, self._turn = np.array(UPRIGHT[source.up], float), np.eye(3)
        self._sampled: OrderedDict[int, Sampled] = OrderedDict()
        self._sampling = threading.RLock()
        self.solid: Solid | None = None
        self.original: Original | None = None
        self.symmetric = True
        """Near enough for its children to be mirrored unless the user says otherwise."""
        self.halves_match = True
        """So that a voxel encoding need work out only one."""
        self.stands = False
        """Whether it has a level underside, which its children should keep."""
        self.floor: float | None = None
        """The height of that, or of any flat foot."""
        if mesh is not None:
            with about(source.name):
                self._place(mesh, progress)

    def _place(self, mesh: Mesh, progress: Progress) -> None:
        low, high = mesh.bounds
        self._centre, self._scale = (low + high) / 2, 2 * HALF_SIZE / (high - low).max()
        if self.source.turn != "auto":
            self._turn = quarter_turns(self.source.turn // 90)
        centred = mesh._replace(vertices=mesh.vertices - self._centre)
        mesh = centred.transformed((self._turn @ self._upright).T * self._scale)
        mesh = oriented(mesh, stage(progress, 0, 0.4)).without_spare_vertices()
        self._build(mesh, stage(progress, 0.4, 0.7))
        if self.source.turn == "auto" and (turns := self._turns()):
            self._turn = quarter_turns(turns)
            self._build(mesh := mesh.transformed(self._turn.T), stage(progress, 0.7, 1))
        ds, parts, _ = self.at(_OUTLINE)
        self.symmetric = mirror_overlap(parts > 0, 0) > (
            _SYMMETRIC if self.source.is_format_1 else 0.9
        )
        lopsided = np.abs(ds - ds[::-1])[np.abs(ds) < 0.5].max()
        self.halves_match = self.source.is_format_1 or bool(lopsided < 0.1)
        layers = (parts > 0).sum(axis=(0, 1))
        lowest, second = layers[layers > 0].tolist()[:2] if np.count_nonzero(layers) > 1 else (1, 1)
        self.stands = lowest > 0.7 * second
        heights = mesh.vertices[:, 2]
        if self.stands or sole_area(heights, mesh.faces, mesh.face_areas, 1e-4) > 1e-4:
            self.floor = float(heights.min())

    def _turns(self) -> int:
        inside = self.at(_OUTLINE).parts > 0
        if self.source.is_format_1:
            return int(mirror_overlap(inside, 0) <= _SYMMETRIC < mirror_overlap(inside, 1))
        return turns_to_face(inside, knows_front=self.source.format in ("", ".glb"))

    def _build(self, mesh: Mesh, progress: Progress) -> None:
        self.solid = solid = Solid(mesh, stage(progress, 0, 0.6))
        self.original = Original(solid)
        self._sampled.clear()
        if not len(solid.walls) or not self.at(_OUTLINE, stage(progress, 0.6, 1)).part_count:
            raise UserError("it is a sheet with no inside; give it some thickness first.")

    @property
    def wall(self) -> float:
        return self.solid.wall if self.solid else 1.0

    @property
    def millimetres(self) -> float:
        """In one workspace unit."""
        return float(self.source.millimetres / self._scale)

    @property
    def size_in_file(self) -> float:
        return float(2 * HALF_SIZE / self._scale)

    @property
    def is_coloured(self) -> bool:
        finish = self.solid and self.solid.mesh.finish
        return bool(finish and finish.is_coloured)

    @cached_property
    def sample(self) -> Sample:
        return self.sampled(_SAMPLE)

    def sampled(self, count: int) -> Sample:
        mesh, rng = self.outline, np.random.default_rng(0)
        areas = np.cumsum(mesh.face_areas)
        some = mesh.only(np.searchsorted(areas, (np.arange(count) + 0.5) / count * areas[-1]))
        points = np.einsum("nk,nkj->nj", rng.dirichlet([1, 1, 1], count), mesh.vertices[some.faces])
        ends = mesh.vertices[[*mesh.vertices.argmin(axis=0), *mesh.vertices.argmax(axis=0)]]
        normals = np.vstack([unit(some.vector_areas), -np.eye(3), np.eye(3)])
        return Sample(np.vstack([points, ends]), normals)

    @property
    def outline(self) -> Mesh:
        """Few enough triangles to find places on quickly."""
        assert self.original
        return self.original.skin(TILE_FACES)

    @property
    def padded(self) -> tuple[Mesh, NDArray[np.bool_]]:
        """A coarse copy that is a little too fat, in which parts that come close cross; and the
        faces that cross already."""

        def make() -> tuple[Mesh, NDArray[np.bool_]]:
            mesh = self.outline
            mesh = simplified(mesh, _COARSE_FACES) if len(mesh.faces) > _COARSE_FACES else mesh
            outward = np.zeros_like(mesh.vertices)
            np.add.at(outward, mesh.faces, mesh.vector_areas[:, None])
            fat = Mesh(mesh.vertices + _PADDING * unit(outward), mesh.faces)
            is_near = np.zeros(len(fat.vertices), bool)
            is_near[fat.faces[crossing_faces(fat)]] = True
            return fat, is_near[fat.faces].any(axis=1)

        assert self.original
        return self.original.once("padded", make)

    @property
    def anatomy(self) -> Anatomy:
        assert self.original
        return self.original.once(
            "anatomy", lambda: Anatomy(self.outline, self.symmetric, self.is_round)
        )

    @property
    def canvas(self) -> Canvas:
        assert self.original
        return self.original.once("paint", lambda: Canvas(self.outline, self.anatomy))

    @cached_property
    def is_round(self) -> bool:
        """Whether it is the same however it is turned about the upright, as a vase is."""
        return self.solid is not None and self._wobble(self.sample.points) < _ROUND

    @cached_property
    def has_round_body(self) -> bool:
        """Whether it is nearly round but for a handle and the like, as a teapot is."""
        if not any(name.startswith("handle") for name in self.anatomy.parts):
            return False
        ramp, points = self.anatomy.ramp(BODY), self.sample.points
        is_body = scipy.ndimage.map_coordinates(ramp, in_voxels(points, len(ramp)).T, order=1) > 0.9
        return bool(is_body.any()) and self._wobble(points[is_body]) < _NEARLY_ROUND

    def _wobble(self, points: Points) -> float:
        """How far those leave the surface when they are turned about the upright."""
        x, y, z = points.T
        spun = (x + 1j * y) * np.exp(1j * np.arange(1, 6))[:, None]
        places = np.column_stack([spun.real.ravel(), spun.imag.ravel(), np.tile(z, 5)])
        away = scipy.ndimage.map_coordinates(
            self.at(_OUTLINE).ds, in_voxels(places, _OUTLINE).T, order=1
        )
        return float(np.quantile(np.abs(away), 0.95)) * DS_UNIT

    @cached_property
    def relief_normals(self) -> NDArray[np.float32]:
        """(3, N, N, N): outward, and of unit length except where two sides are close together."""
        ds = self.at(_OUTLINE).ds * np.float32(DS_UNIT * (_OUTLINE - 1) / 2)
        if self.wall < THIN_WALL:  # then of what the walls enclose
            inside = ds > -0.6
            between = [
                np.maximum.accumulate(inside, axis)
                & np.flip(np.maximum.accumulate(np.flip(inside, axis), axis), axis)
                for axis in range(3)
            ]
            filled = np.sum(between, axis=0) >= 2
            ds = scipy.ndimage.distance_transform_edt(
                filled
            ) - scipy.ndimage.distance_transform_edt(~filled)
        if self.floor is not None:  # the sides run on downward, so that ribs reach the bed
            layer = min(int((self.floor + 1) * (_OUTLINE - 1) / 2) + 1, _OUTLINE - 1)
            beside = ds[:, :, layer : layer + 2].max(axis=2) > 0
            section = scipy.ndimage.distance_transform_edt(
                beside
            ) - scipy.ndimage.distance_transform_edt(~beside)
            ds[:, :, : layer + 1] = section[:, :, None]
        slope = np.array(
            np.gradient(scipy.ndimage.gaussian_filter(ds, 0.8 if self.wall >= THIN_WALL else 1.3))
        )
        return np.ascontiguousarray(
            -slope / np.maximum(np.linalg.norm(slope, axis=0), 0.7), np.float32
        )

    def resolution_between(self, usual: int, most: int) -> int:
        return min(max(usual, -(-_resolution_for(self.wall) // 8) * 8), most)

    def with_source(self, source: Source) -> Seed:
        """A twin that shares its geometry, for a source that differs only in unit or encoding."""
        twin = copy.copy(self)
        twin.source = source
        return twin

    def without_fields(self) -> Seed:
        """A twin that has sampled nothing yet, for timing."""
        twin = copy.copy(self)
        twin._sampled = OrderedDict()
        return twin

    def sides_of(self, mesh: Mesh) -> Points:
        """Its width, depth and height as an export has them, which is not turned to the viewer."""
        return np.asarray(np.abs(np.ptp(mesh.bounds, axis=0) @ self._turn))

    def in_own_coordinates(self, mesh: Mesh) -> Mesh:
        return mesh.transformed(self._turn @ self._upright / self._scale, self._centre)

    def in_workspace(self, points: Points) -> Points:
        """Of points in the file's coordinates."""
        return np.asarray((points - self._centre) @ (self._turn @ self._upright).T * self._scale)

    def upright(self, mesh: Mesh) -> Mesh:
        """In millimetres with z up, and otherwise where the file has it."""
        place = self._centre @ self._upright.T * self.source.millimetres
        return mesh.transformed(self._turn * self.millimetres, place)

    def notes(self, resolution: int, millimetres: float | None = None) -> list[str]:
        """How the replica in voxels at this resolution differs from the file. It samples the seed.

        `millimetres` in a workspace unit is for an object that is not at the file's size.
        """
        if (solid := self.solid) is None:
            return []
        notes = ["Holes in the original were capped."] if solid.has_holes else []
        thickened = solid.is_thickened_at(resolution)
        what, wall = "Walls", solid.wall
        if thickened and _resolution_for(wall) <= resolution:
            what, wall = "A few details", solid.thinnest_wall
        if (needed := _resolution_for(wall)) > resolution:
            fate = "were thickened" if thickened else "may get holes"
            remedy = f"; they need {needed}" if needed <= HIGHEST_RESOLUTION else ""
            notes.append(
                f"{what} of {wall * (millimetres or self.millimetres):.2g} mm are too thin for "
                f"resolution {resolution} and {fate}{remedy}."
            )
        _, parts, count = self.at(resolution)
        if count > self._pieces or solid.is_missed_by(parts):
            notes.append(
                f"Some thin parts are lost or broken at resolution {resolution}."
                + " The Sculpt encoding keeps them." * (self.source.encoding != "sculpt")
            )
        return notes

    @cached_property
    def _pieces(self) -> int:
        return int(clusters_of(self.solid.mesh).max()) + 1 if self.solid else 0

    def at(self, resolution: int, progress: Progress = unwatched) -> Sampled:
        if (sampled := self._sampled.get(resolution)) is not None:
            return sampled
        with self._sampling:
            if resolution not in self._sampled:
                self._sampled[resolution] = self._sample(resolution, progress)
                if len(self._sampled) > _CACHED_FIELDS:
                    del self._sampled[max(self._sampled.keys() - {resolution})]
            return self._sampled[resolution]

    def _sample(self, resolution: int, progress: Progress) -> Sampled:
        if self.solid is None:
            return Sampled(np.zeros((2, 2, 2), np.float32), np.zeros((2, 2, 2), np.int32), 0)
        field = self.solid.thickened_field(resolution, progress)
        field *= 2 / (resolution - 1) / DS_UNIT
        return Sampled(field, *scipy.ndimage.label(field > 0))


_open_seeds: weakref.WeakValueDictionary[tuple[object, ...], Seed] = weakref.WeakValueDictionary()


def seed_from_assets(assets: Mapping[str, bytes], source: Source, progress: Progress) -> Seed:
    """While a seed is in use it is shared, so that a change of settings keeps its fields."""
    content = tuple(sorted(assets.items()))
    seed = _open_seeds.get((content, source))
    for other in MILLIMETRES:  # the unit changes nothing but the measures
        if seed is None and (twin := _open_seeds.get((content, source.changed(unit=other)))):
            seed = twin.with_source(source)
    seed = _open_seeds[content, source] = seed or Seed(mesh_from(assets), source, progress)
    return seed
