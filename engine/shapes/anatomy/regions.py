"""Turns strokes of paint into fields: what must stay exact, and where alone a change may be.

Each is a ramp, which is 1 or more within its region and 0 or less beyond the fade. Whatever must
not move lies wholly between samples of one value, so it reads that value exactly.
"""

from functools import cached_property, lru_cache

import numpy as np
import scipy
from numpy.typing import NDArray

from engine.shapes.anatomy.parts import Anatomy
from engine.shapes.anatomy.patches import Flags, Patches
from engine.shapes.settings import Stroke
from engine.shapes.solids.mesh import Field, Mesh, Points
from engine.shapes.solids.solid import in_voxels

BARE, KEPT, ONLY = range(3)
Coat = NDArray[np.uint8]
"""One of those for each voxel."""

_SIZE = 88
_VOXEL = 2 / (_SIZE - 1)
_AXIS = np.linspace(-1, 1, _SIZE)
COLOURS = {"erase": BARE, "keep": KEPT, "only": ONLY}
_KEPT_FADE, _ONLY_FADE = 0.1, 0.12


class Canvas:
    """The seed, as a thing to paint on."""

    def __init__(self, mesh: Mesh, anatomy: Anatomy) -> None:
        self._mesh, self._anatomy = mesh, anatomy
        self.coat = lru_cache(maxsize=8)(self._coat)
        self.kept, self.only = lru_cache(maxsize=4)(self._kept), lru_cache(maxsize=16)(self._only)

    @cached_property
    def patches(self) -> Patches:
        return Patches(self._mesh)

    def stroke_at(self, point: Points, brush: Stroke) -> Stroke:
        """What one click paints: a flat face or a bore, else a part, else a dab."""
        place = tuple(point.tolist())
        if self.patches.at(point) is not None:
            return brush.changed(patches=[place])
        for name in self._anatomy.parts:
            ramp = self._anatomy.ramp(name)
            if ramp[*_voxels_of(point[None], len(ramp)).T] > 0.5:
                return brush.changed(parts=[name])
        return brush.changed(dabs=[place])

    def colours_at(self, strokes: tuple[Stroke, ...], points: Points) -> Coat:
        return np.asarray(self.coat(strokes)[*_voxels_of(points).T])

    def _coat(self, strokes: tuple[Stroke, ...]) -> Coat:
        coat = np.zeros((_SIZE,) * 3, np.uint8)
        for stroke in strokes:
            self._paint(coat, stroke)
        return coat

    def _paint(self, coat: Coat, stroke: Stroke) -> None:
        colour = COLOURS[stroke.use]
        for dab in stroke.dabs:
            box = _box(np.subtract(dab, stroke.radius), np.add(dab, stroke.radius))
            x, y, z = np.ix_(*((_AXIS[span] - at) ** 2 for span, at in zip(box, dab, strict=True)))
            coat[box][x + y + z <= max(stroke.radius, _VOXEL) ** 2] = colour
        for low, high in stroke.boxes:
            # Each errs toward not moving, but a side that is past the seed cuts nothing off.
            inward = _VOXEL * (stroke.use == "only")
            least, most = self._mesh.bounds + np.array([[1e-3], [-1e-3]])
            first = np.where(np.less(low, least), -1, np.add(low, inward))
            coat[_box(first, np.where(np.greater(high, most), 1, np.subtract(high, inward)))] = (
                colour
            )
        for point in stroke.patches:
            if (faces := self.patches.at(np.array(point))) is not None:
                coat[_touched_by(self._mesh.only(faces))] = colour
        for name in set(stroke.parts).intersection(self._anatomy.names):
            ramp = self._anatomy.ramp(name)
            nearest = np.rint(np.linspace(0, len(ramp) - 1, _SIZE)).astype(int)
            coat[ramp[np.ix_(nearest, nearest, nearest)] > 0.5 - 0.45 * (colour != KEPT)] = colour

    def _kept(self, strokes: tuple[Stroke, ...]) -> Field | None:
        kept = (self.coat(strokes) == KEPT) & scipy.ndimage.maximum_filter(self._skin, 3)
        return 1 - _away_from(kept) / np.float32(_KEPT_FADE) if kept.any() else None

    def _only(self, strokes: tuple[Stroke, ...]) -> Field | None:
        is_free = self.coat(strokes) == ONLY
        if not (is_free & self._skin).any():
            return None
        away = _away_from(self._skin & ~is_free)
        # A small region must still reach its full strength.
        return away / np.float32(np.clip(0.7 * away[self._skin].max(), _VOXEL, _ONLY_FADE))

    @cached_property
    def _skin(self) -> Flags:
        return _touched_by(self._mesh)


def _voxels_of(points: Points, size: int = _SIZE) -> NDArray[np.int64]:
    return np.asarray(np.rint(in_voxels(points, size)).clip(0, size - 1).astype(np.int64))


def _box(low: Points, high: Points) -> tuple[slice, ...]:
    return tuple(slice(a, b + 1) for a, b in _voxels_of(np.array([low, high])).T.tolist())


def _touched_by(mesh: Mesh) -> Flags:
    """The voxels nearest to points that are strewn closely over every face."""
    touched, corners = np.zeros((_SIZE,) * 3, bool), mesh.vertices[mesh.faces]
    longest = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).max(axis=1)
    counts = 2 ** np.ceil(np.log2(np.maximum(longest / (0.6 * _VOXEL), 1))).astype(int)
    for count in np.unique(counts).tolist():
        u, v = np.nonzero(np.add.outer(range(count + 1), range(count + 1)) <= count)
        weights = np.column_stack([u, v, count - u - v]) / count
        faces = corners[counts == count]
        for some in np.array_split(faces, 1 + len(faces) * len(weights) // 500_000):
            touched[*_voxels_of((weights @ some).reshape(-1, 3)).T] = True
    return touched


def _away_from(voxels: Flags) -> Field:
    """Smooth, and zero throughout every cell that touches one of them."""
    still = scipy.ndimage.maximum_filter(voxels, 3)
    if not still.any():
        return np.ones(still.shape, np.float32)
    away = scipy.ndimage.gaussian_filter(
        scipy.ndimage.distance_transform_edt(~still).astype(np.float32), 1.0
    )
    return np.asarray(np.where(still, 0, np.maximum(away - 0.5, 0)) * _VOXEL, np.float32)
