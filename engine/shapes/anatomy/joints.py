"""Finds where a solid's limbs join it.

A flood starts from each tip. While it runs down a limb its front is about the same size, and where
it reaches the body the front suddenly grows: that is a joint. From a head, so is a neck.
"""

from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from engine.shapes.anatomy.geodesics import FAR, Lengths, Voxels, cut_off_at, distances_from
from engine.shapes.solids.mesh import Field
from engine.threads import spread

_TIPS, _NEAREST_TIPS = 16, 7.0
_MOST_JOINTS = 14
_SPAN, _LEAST_BEND = 4, 0.3
"""The front's logarithm must bend upward by this much, over that many voxels either way."""
_SMALLEST, _LARGEST = 0.0008, 0.42
"""Shares of the volume."""
_CLEAR = 2.8
"""A larger part must have a clearer joint, by this factor."""
_SHORTEST, _STUBBIEST = 3, 0.85
"""In voxels, and in radii of the joint."""


class Joint(NamedTuple):
    levels: Lengths
    """For each voxel of the grid, how far the flood has gone when it takes it."""
    level: float
    front: float
    """The joint's area, in voxels."""
    clarity: float
    rim: Voxels
    """The voxels of that front."""
    members: NDArray[np.bool_]
    """For each voxel that is joined to the body, whether it lies before the joint."""


def joints_in(depth: Field, is_symmetric: bool) -> list[Joint]:
    """The clearest first. Any two parts are apart or one within the other. Of a symmetric solid,
    only those in the middle and on the right."""
    inside = depth > 0
    solid = np.flatnonzero(inside)
    places = np.column_stack(np.unravel_index(solid, depth.shape))
    off_centre = np.linalg.norm(places - places.mean(axis=0), axis=1)
    root = int(solid[(depth.ravel()[solid] - 0.25 * off_centre).argmax()])
    reached = distances_from(np.array([root]), inside)
    solid = solid[is_joined := reached[solid] < FAR]
    is_offered = places[is_joined, 0] >= (len(depth) // 2 if is_symmetric else 0)
    if not is_offered.any():
        return []
    floods, apart = list[Lengths](), reached[solid] * is_offered
    while len(floods) < _TIPS and apart.max() > _NEAREST_TIPS:
        tip = int(solid[apart.argmax()])
        floods.append(distances := distances_from(np.array([tip]), inside))
        apart = np.minimum(apart, distances[solid])
    for tip in _bulges(depth, solid[is_offered], root):
        floods.append(distances_from(np.array([tip]), inside))
    found = spread(lambda flood: _joints_along(flood, root, inside, solid), floods)
    kept: list[Joint] = []
    for joint in sorted((j for each in found for j in each), key=lambda j: -j.clarity):
        if all(_fit_together(joint.members, other.members) for other in kept):
            kept.append(joint)
    return kept[:_MOST_JOINTS]


def _bulges(depth: Field, voxels: Voxels, root: int) -> list[int]:
    """The middle of a head is a better start for finding its neck than an ear's tip is."""
    flat = depth.ravel()
    peaks = voxels[flat[voxels] >= scipy.ndimage.maximum_filter(depth, 7).ravel()[voxels]]
    chosen = [root]
    for peak in peaks[np.argsort(-flat[peaks], kind="stable")].tolist():
        places = np.array(np.unravel_index([peak, *chosen], depth.shape)).T
        if (
            len(chosen) < 3
            and (np.linalg.norm(places[1:] - places[0], axis=1) > 1.3 * flat[chosen]).all()
        ):
            chosen.append(peak)
    return chosen[1:]


def _joints_along(
    distances: Lengths, root: int, inside: NDArray[np.bool_], solid: Voxels
) -> list[Joint]:
    levels = cut_off_at(distances, root, inside)
    own, end = levels[solid], int(distances[root])
    if end <= _SHORTEST:
        return []
    on_front = own > distances[solid] - 0.5
    fronts = np.bincount(np.rint(own[on_front]).astype(int), minlength=end + 1)[:end]
    fronts = np.maximum(
        scipy.ndimage.gaussian_filter1d(fronts.astype(float), 1.0, mode="nearest"), 1
    )
    logs = np.pad(np.log(fronts), _SPAN, mode="edge")
    before, here, after = logs[: -2 * _SPAN], logs[_SPAN:-_SPAN], logs[2 * _SPAN :]
    bends = after - here + np.maximum(before - here, -0.25)
    joints = []
    for level in np.flatnonzero(
        bends >= scipy.ndimage.maximum_filter1d(bends, 2 * _SPAN + 1)
    ).tolist():
        members, radius = own < level, np.sqrt(fronts[level] / np.pi)
        if level < _SHORTEST or not _SMALLEST < members.mean() < _LARGEST:
            continue
        length = members.sum() / fronts[level]
        if bends[level] > _LEAST_BEND and length > _STUBBIEST * radius:
            clarity = bends[level] * np.sqrt(min(length / radius, 6))
            rim = solid[on_front & (np.abs(own - level) < 1)]
            if clarity > _CLEAR * members.mean() and len(rim):
                joints.append(Joint(levels, level, fronts[level], clarity, rim, members))
    return joints


def _fit_together(one: NDArray[np.bool_], other: NDArray[np.bool_]) -> bool:
    both, (small, large) = (one & other).sum(), sorted([one.sum(), other.sum()])
    return bool(both < 0.1 * small or (both > 0.9 * small and small < 0.3 * large))
