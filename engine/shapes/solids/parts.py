"""The separate pieces of a solid, found among its runs of full voxels.

scipy's labelling visits every voxel and took longer than evaluating the network.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.kernels import inner_kernel, kernel
from engine.shapes.solids.mesh import Field
from engine.shapes.solids.shells import root_of

Indices = NDArray[np.int64]


class Parts(NamedTuple):
    """Voxels that share a face belong together."""

    runs: Indices
    """(n, 4): x, y, and the first and the end z of a stretch of full voxels."""
    part_of_run: Indices
    sizes: Indices
    deepest: Indices
    """(parts, 3): the voxel of each with the highest field."""
    nearest_to_centre: NDArray[np.float64]


@inner_kernel
def _changes(row: NDArray[np.float32]) -> int:
    changes = np.int32(0)
    for k in range(len(row) - 1):
        changes = np.int32(changes + np.int32((row[k] > 0) != (row[k + 1] > 0)))
    return int(changes)


@kernel
def parts_of(field: Field) -> Parts:
    """The field's outermost layer must be empty."""
    size = len(field)
    rows = field.reshape(size * size, size)
    starts = np.zeros(len(rows) + 1, np.int64)
    for row in range(len(rows)):
        starts[row + 1] = starts[row] + _changes(rows[row]) // 2
    runs, parent = np.empty((starts[-1], 4), np.int64), np.arange(starts[-1])
    for row in range(len(rows)):
        k = 0
        for run in range(starts[row], starts[row + 1]):
            while not rows[row, k] > 0:
                k += 1
            runs[run, 0], runs[run, 1], runs[run, 2] = row // size, row % size, k
            while rows[row, k] > 0:
                k += 1
            runs[run, 3] = k
            for beside in (row - 1, row - size):
                for other in range(starts[beside], starts[beside + 1]):
                    if runs[other, 2] < k and runs[run, 2] < runs[other, 3]:
                        mine, theirs = root_of(parent, run), root_of(parent, other)
                        parent[max(mine, theirs)] = min(mine, theirs)

    part_of_run, count = np.empty(len(runs), np.int64), 0
    for run in range(len(runs)):
        root = root_of(parent, run)
        part_of_run[run] = count if root == run else part_of_run[root]
        count += root == run
    sizes, deepest = np.zeros(count, np.int64), np.zeros((count, 3), np.int64)
    depth, nearest, middle = np.zeros(count), np.full(count, np.inf), (size - 1) / 2
    for run in range(len(runs)):
        part = part_of_run[run]
        i = runs[run, 0]
        j = runs[run, 1]
        first = runs[run, 2]
        end = runs[run, 3]
        sizes[part] += end - first
        k = (first + end - 1) // 2
        if field[i, j, k] > depth[part]:
            depth[part] = field[i, j, k]
            deepest[part, 0], deepest[part, 1], deepest[part, 2] = i, j, k
        along = max(first - middle, middle - end + 1, 0.0)
        nearest[part] = min(nearest[part], (i - middle) ** 2 + (j - middle) ** 2 + along**2)
    return Parts(runs, part_of_run, sizes, deepest, nearest)


@inner_kernel
def remove_parts(field: Field, parts: Parts, keep: NDArray[np.bool_]) -> None:
    for run in range(len(parts.runs)):
        if not keep[parts.part_of_run[run]]:
            for k in range(parts.runs[run, 2], parts.runs[run, 3]):
                field[parts.runs[run, 0], parts.runs[run, 1], k] *= -1
