"""Distances through a solid of voxels, stepping to any of the 26 neighbours.

The solid is a flat array of a grid whose outermost voxels are empty.
"""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from engine.kernels import kernel

Voxels = NDArray[np.int64]
Lengths = NDArray[np.float32]

FAR = 1e4
_STEPS = np.array([step for step in product((-1, 0, 1), repeat=3) if any(step)])
_STEP_LENGTHS = np.linalg.norm(_STEPS, axis=1).astype(np.float32)


def distances_from(sources: Voxels, inside: NDArray[np.bool_]) -> Lengths:
    """`FAR` where there is no way."""
    start = np.where(inside.ravel(), np.float32(FAR), np.float32(-1))
    start[sources] = 0
    _relax(start, sources, _offsets(inside), _STEP_LENGTHS, np.zeros(0, np.float32))
    return np.where(start < 0, np.float32(FAR), start)


def cut_off_at(distances: Lengths, root: int, inside: NDArray[np.bool_]) -> Lengths:
    """For each voxel, how far a flood from the distances' source must go to part it from `root`.
    So an ear counts as taken once the flood has passed its base."""
    negated = np.where(distances < FAR, np.float32(0), np.float32(-2 * FAR))
    negated[root] = -distances[root]
    _relax(negated, np.array([root]), _offsets(inside), 0 * _STEP_LENGTHS, -distances)
    return np.where(distances < FAR, -negated, np.float32(FAR))


def _offsets(inside: NDArray[np.bool_]) -> Voxels:
    return np.asarray(_STEPS @ [inside[0].size, inside.shape[2], 1])


@kernel
def _relax(
    values: Lengths, sources: Voxels, offsets: Voxels, costs: Lengths, floors: Lengths
) -> None:
    """Lower each value to a neighbour's plus the cost, but not below its floor if it has one."""
    queue, waiting = np.empty(len(values), np.int32), np.zeros(len(values), np.bool_)
    head, tail = 0, len(sources)
    for at in range(tail):
        queue[at] = sources[at]
    while head != tail:
        voxel = queue[head]
        head = head + 1 if head + 1 < len(queue) else 0
        waiting[voxel] = False
        for step in range(len(offsets)):
            other, value = np.uint64(voxel + offsets[step]), values[voxel] + costs[step]
            if value < values[other]:
                value = max(value, floors[other]) if len(floors) else value
                if value < values[other] - np.float32(0.01):
                    values[other] = value
                    if not waiting[other]:
                        waiting[other], queue[tail] = True, other
                        tail = tail + 1 if tail + 1 < len(queue) else 0
