"""Casts a lattice of parallel rays through a closed surface. Counting crossings gives its winding
number exactly, and shows which faces are buried and how thick the walls are.

Coordinates are in voxels: ray (i, j) runs along the third axis through (i, j).
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.kernels import inner_kernel, kernel
from engine.shapes.solids.mesh import Faces, Points
from engine.shapes.solids.vectors import row

_FIXED_POINT = 2**20
_COINCIDENT = 1e-3


class Crossings(NamedTuple):
    """Ray r = i × size + j has the entries `starts[r]` to `starts[r + 1]`, by depth."""

    starts: NDArray[np.int64]
    depth: NDArray[np.float32]
    facing: NDArray[np.float32]
    """The cosine between the ray and the inward normal: positive on the way in."""


@inner_kernel
def _fixed(coordinate: float) -> int:
    return math.floor(coordinate * _FIXED_POINT + 0.5)


@inner_kernel
def _side(ax: int, ay: int, bx: int, by: int, x: int, y: int) -> tuple[int, bool]:
    """Twice the area of (a, b, ray), and whether the ray is on the left.

    It is exact, and breaks ties so that a ray through an edge hits just one of its faces.
    """
    area = (bx - ax) * (y - ay) - (by - ay) * (x - ax)
    return area, area > 0 or (area == 0 and (by < ay or (by == ay and bx > ax)))


@kernel
def _rasterise(
    vertices: Points, faces: Faces, size: int, cursor: NDArray[np.int64], out: Crossings
) -> None:
    """Advance each ray's cursor for every hit, and record the hit if `out` has room."""
    for face in range(len(faces)):
        a, b = row(vertices, faces[face, 0]), row(vertices, faces[face, 1])
        c = row(vertices, faces[face, 2])
        first_i = math.ceil(min(a[0], b[0], c[0]) - 1e-5)
        last_i = math.floor(max(a[0], b[0], c[0]) + 1e-5)
        first_j = math.ceil(min(a[1], b[1], c[1]) - 1e-5)
        last_j = math.floor(max(a[1], b[1], c[1]) + 1e-5)
        if first_i > last_i or first_j > last_j:
            continue
        ax, ay, bx, by = _fixed(a[0]), _fixed(a[1]), _fixed(b[0]), _fixed(b[1])
        cx, cy = _fixed(c[0]), _fixed(c[1])
        area = _side(ax, ay, bx, by, cx, cy)[0]
        if area == 0:
            continue
        nx = (b[1] - a[1]) * (c[2] - a[2]) - (b[2] - a[2]) * (c[1] - a[1])
        ny = (b[2] - a[2]) * (c[0] - a[0]) - (b[0] - a[0]) * (c[2] - a[2])
        nz = area / _FIXED_POINT**2
        facing = -nz / math.sqrt(nx * nx + ny * ny + nz * nz)
        for i in range(max(first_i, 0), min(last_i + 1, size)):
            for j in range(max(first_j, 0), min(last_j + 1, size)):
                x, y = i * _FIXED_POINT, j * _FIXED_POINT
                at_c, left_of_ab = _side(ax, ay, bx, by, x, y)
                at_a, left_of_bc = _side(bx, by, cx, cy, x, y)
                at_b, left_of_ca = _side(cx, cy, ax, ay, x, y)
                if left_of_ab == left_of_bc and left_of_bc == left_of_ca:
                    entry = cursor[i * size + j]
                    cursor[i * size + j] += 1
                    if len(out.depth):
                        out.depth[entry] = (at_a * a[2] + at_b * b[2] + at_c * c[2]) / area
                        out.facing[entry] = facing


@kernel
def cast(vertices: Points, faces: Faces, size: int) -> Crossings:
    starts = np.zeros(size * size + 1, np.int64)
    nothing = np.empty(0, np.float32)
    _rasterise(vertices, faces, size, starts[1:], Crossings(starts, nothing, nothing))
    for ray in range(size * size):
        starts[ray + 1] += starts[ray]
    depth, facing = np.empty(starts[-1], np.float32), np.empty(starts[-1], np.float32)
    _rasterise(vertices, faces, size, starts.copy(), Crossings(starts, depth, facing))
    for ray in range(size * size):
        for entry in range(starts[ray] + 1, starts[ray + 1]):
            while entry > starts[ray] and depth[entry - 1] > depth[entry]:
                depth[entry - 1], depth[entry] = depth[entry], depth[entry - 1]
                facing[entry - 1], facing[entry] = facing[entry], facing[entry - 1]
                entry -= 1
    return Crossings(starts, depth, facing)


@kernel
def winding_numbers(crossings: Crossings, size: int) -> NDArray[np.float32]:
    winding = np.zeros((size * size, size), np.float32)
    for ray in range(size * size):
        count = 0
        for entry in range(crossings.starts[ray], crossings.starts[ray + 1] - 1):
            count += 1 if crossings.facing[entry] > 0 else -1
            first, end = math.ceil(crossings.depth[entry]), math.ceil(crossings.depth[entry + 1])
            for k in range(max(first, 0), min(end, size)):
                winding[ray, k] = count
    return winding.reshape(size, size, size)


@kernel
def survey(crossings: Crossings, size: int) -> tuple[NDArray[np.int64], Points, int]:
    """Where the rays enter or leave the solid, as (i, j, k); the middle and the thickness of each
    wall that they meet squarely, as (i, j, k, thickness); and how many crossings are buried."""
    depth, facing = crossings.depth, crossings.facing
    exposed, walls = np.empty((len(depth), 3), np.int64), np.empty((len(depth), 4))
    found = measured = buried = 0
    for ray in range(size * size):
        count = entered = 0
        entry, end = crossings.starts[ray], crossings.starts[ray + 1]
        while entry < end:
            first, was_inside = entry, count != 0
            while entry < end and depth[entry] - depth[first] < _COINCIDENT:
                count += 1 if facing[entry] > 0 else -1
                entry += 1
            if was_inside == (count != 0):
                buried += was_inside and min(abs(facing[first]), abs(facing[entry - 1])) > 0.3
                continue
            exposed[found, 0], exposed[found, 1] = ray // size, ray % size
            exposed[found, 2] = min(max(int(depth[first] + 0.5), 0), size - 1)
            found += 1
            if not was_inside:
                entered = first
            elif min(abs(facing[entered]), abs(facing[first])) > 0.57:
                walls[measured, 0], walls[measured, 1] = ray // size, ray % size
                walls[measured, 2] = (depth[first] + depth[entered]) / 2
                walls[measured, 3] = (depth[first] - depth[entered]) * abs(facing[first])
                measured += 1
    return exposed[:found], walls[:measured], buried
