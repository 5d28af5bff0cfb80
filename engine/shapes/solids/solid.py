"""The solid that a mesh bounds, and its signed distance field.

Inside is where |winding number| > ½: holes are capped, buried faces do not count, cavities stay.
"""

from functools import partial
from itertools import pairwise

import numpy as np
import scipy
from numpy.typing import NDArray

from engine.progress import Progress, stage, unwatched
from engine.shapes.solids.distance import (
    BAND,
    add_balls,
    measure_band,
    measure_caps,
    sign_and_root,
    sweep,
)
from engine.shapes.solids.mesh import Field, Mesh, Points, together
from engine.shapes.solids.rays import cast, survey, winding_numbers
from engine.shapes.solids.shells import caps_of
from engine.threads import spread

VOXELS_PER_WALL = 1.5
"""With fewer, a slanting wall gets holes."""
_THIN_SHARE, _THINNEST_SHARE = 0.1, 0.025
"""Of the surface. Below that it is mostly sharp edges, which any mesh has."""
_SURVEY_SIZE = 256
_FACES_PER_CALL = 200_000
_CAP_STRIDE = 4
_CAP_QUERIES = 20_000
"""libigl holds the GIL, so it is asked a little at a time."""


def in_voxels(points: Points, size: int) -> Points:
    return np.ascontiguousarray((points + 1) * ((size - 1) / 2))


class Solid:
    """`mesh` has been through `shells.oriented`, and lies inside the workspace."""

    def __init__(self, mesh: Mesh, progress: Progress = unwatched) -> None:
        self.mesh = mesh
        progress(0.0)
        self._caps = caps_of(self.mesh)
        progress(0.2)
        self._closed = together([Mesh(mesh.vertices, mesh.faces), self._caps])
        vertices = in_voxels(self._closed.vertices, _SURVEY_SIZE)

        def survey_along(turns: int) -> tuple[NDArray[np.int64], Points, int]:
            crossings = cast(np.roll(vertices, turns, axis=1), self._closed.faces, _SURVEY_SIZE)
            exposed, walls, buried = survey(crossings, _SURVEY_SIZE)
            walls[:, :3] = np.roll(walls[:, :3], -turns, axis=1)
            return np.roll(exposed, -turns, axis=1), walls * 2 / (_SURVEY_SIZE - 1), buried

        exposed, walls, buried = zip(
            *spread(survey_along, range(3), stage(progress, 0.2, 1)), strict=True
        )
        sampled = np.vstack(walls)
        self._wall_middles = sampled[:, :3] - 1
        self.walls = sampled[:, 3]
        """Thicknesses sampled evenly over the surface, in workspace units."""
        self.thinnest_wall = self.wall = 1.0
        """A tenth of the surface belongs to walls this thin or thinner."""
        if len(self.walls):
            self.thinnest_wall, self.wall = np.quantile(
                self.walls, [_THINNEST_SHARE, _THIN_SHARE]
            ).tolist()
        self._exposed = np.vstack(exposed).astype(np.uint8) if sum(buried) else None

    @property
    def has_holes(self) -> bool:
        return len(self._caps.faces) > 0

    def winding(self, size: int, progress: Progress = unwatched) -> Field:
        crossings = cast(in_voxels(self._closed.vertices, size), self._closed.faces, size)
        winding = winding_numbers(crossings, size)
        if self.has_holes:
            self._open_caps(winding, progress)
        return winding

    def overlap(self, closed: Mesh, size: int = _SURVEY_SIZE - 5) -> float:
        """The volume IoU with a watertight mesh, counted on a lattice that shares no plane with
        the usual resolutions."""
        own = np.abs(self.winding(size)) > 0.5
        other = (
            winding_numbers(cast(in_voxels(closed.vertices, size), closed.faces, size), size) > 0
        )
        return int(np.count_nonzero(own & other)) / max(1, int(np.count_nonzero(own | other)))

    def field(self, size: int, progress: Progress = unwatched) -> Field:
        """In voxels. With no surface to measure from, −`size` everywhere."""
        winding = self.winding(size, stage(progress, 0.1, 0.4))
        vertices, exposed = in_voxels(self.mesh.vertices, size), self._exposed_grid()
        squared = np.full(winding.shape, BAND**2, np.float32)
        nearest = np.empty((*winding.shape, 3), np.float32)
        slabs = list(pairwise(np.linspace(0, size, 9).astype(int).tolist()))
        for first in range(0, len(faces := self.mesh.faces), _FACES_PER_CALL):
            some, done = faces[first : first + _FACES_PER_CALL], 0.4 + 0.4 * first / len(faces)
            band = partial(measure_band, vertices, some, exposed, winding, squared, nearest)
            spread(band, slabs, stage(progress, done, done))
        if self.has_holes or len(exposed):
            measure_caps(winding, squared, nearest)

        close = np.flatnonzero(squared < np.float32(BAND**2))
        if not len(close):
            return np.full(winding.shape, -size, np.float32)
        points = nearest.reshape(-1, 3)[close]
        owners = np.full(winding.shape, -1, np.int32)
        owners.ravel()[close] = np.arange(len(close))
        # Two rounds, as points between voxels can be passed over in the first.
        for _ in range(6):
            spread(partial(sweep, owners, points), slabs, stage(progress, 0.9, 0.9))
            owners = np.ascontiguousarray(owners.transpose(2, 0, 1))
            points = np.roll(points, 1, axis=1)
        spread(lambda slab: sign_and_root(squared, winding, owners, points, *slab), slabs)
        return squared

    def is_thickened_at(self, size: int) -> bool:
        return self.thinnest_wall < 2 / (size - 1)

    def thickened_field(self, size: int, progress: Progress = unwatched) -> Field:
        """The `field`, with walls that would fall between the voxels made thicker."""
        field, voxel = self.field(size, progress), 2 / (size - 1)
        if self.is_thickened_at(size):
            # Where only details are thin, do the least that keeps them.
            safe = VOXELS_PER_WALL + 0.1
            below, voxels = (safe, safe) if self.wall < voxel else (1.0, 1.2)
            thin = self.walls < below * 2 / (size - 1)
            add_balls(field, in_voxels(self._wall_middles[thin], size), voxels / 2)
        return field

    def is_missed_by(self, voxels: NDArray[np.integer]) -> bool:
        """Whether some of the surface has no full voxel within about three."""
        corners = self.mesh.vertices[self.mesh.faces[:: 1 + len(self.mesh.faces) // 20_000]]
        places = in_voxels(np.vstack([corners[:, 0], corners.mean(axis=1)]), len(voxels)).astype(
            int
        )
        for step in sorted(np.argwhere(np.ones((6, 6, 6))) - 2, key=lambda s: abs(s - 0.5).sum()):
            places = places[voxels[tuple(np.clip(places + step, 0, len(voxels) - 1).T)] == 0]
        return len(places) > 0

    def _exposed_grid(self) -> NDArray[np.bool_]:
        if self._exposed is None:
            return np.zeros((0, 0, 0), bool)
        grid = np.zeros((_SURVEY_SIZE,) * 3, bool)
        for step in np.vstack([np.zeros(3, int), np.eye(3, dtype=int), -np.eye(3, dtype=int)]):
            grid[tuple(np.clip(self._exposed + step, 0, _SURVEY_SIZE - 1).T)] = True
        return grid

    def _open_caps(self, winding: Field, progress: Progress) -> None:
        """Take the caps' share out of `winding` again, wherever it is large enough to matter."""
        import igl

        size, tree = len(winding), igl.FastWindingNumberBVH()
        tree.init(in_voxels(self._caps.vertices, size), self._caps.faces.astype(np.int64))

        def share_at(places: NDArray[np.int64]) -> NDArray[np.float64]:
            shares = [np.empty(0)]
            for first in range(0, len(places), _CAP_QUERIES):
                progress(first / len(places))
                # A hair off the lattice, to the side that `cast` takes for a point on a face.
                chunk = places[first : first + _CAP_QUERIES] + np.array([1e-4, 1e-4, 1e-3])
                shares.append(tree.winding_number(np.ascontiguousarray(chunk)))
            return np.concatenate(shares)

        coarse = (-(-size // _CAP_STRIDE),) * 3
        centres = np.argwhere(np.ones(coarse, bool)) * _CAP_STRIDE + _CAP_STRIDE // 2
        share = share_at(centres).reshape(coarse)
        matters = scipy.ndimage.maximum_filter(np.abs(share), 3) > 0.3
        for axis in range(3):
            matters = matters.repeat(_CAP_STRIDE, axis)
        places = np.argwhere(matters[:size, :size, :size])
        winding[tuple(places.T)] -= share_at(places)
