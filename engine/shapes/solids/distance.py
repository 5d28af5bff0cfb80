"""Unsigned distance on a grid: exact in a band round the triangles, and beyond it the distance to
the nearest of the band's closest points. Coordinates are in voxels."""

import math

import numpy as np
from numpy.typing import NDArray

from engine.kernels import inner_kernel, kernel
from engine.shapes.solids.mesh import Faces, Points
from engine.shapes.solids.vectors import closest_weights, cross, dot, minus

BAND = 2.05
Squared = NDArray[np.float32]
Nearest = NDArray[np.float32]
"""(N, N, N, 3): each voxel's closest point on the surface."""


@inner_kernel
def _span(a: float, b: float, c: float, first: int, end: int) -> tuple[int, int]:
    return max(math.ceil(min(a, b, c) - BAND), first), min(int(max(a, b, c) + BAND) + 1, end)


@inner_kernel
def measure_band(
    vertices: Points,
    faces: Faces,
    exposed: NDArray[np.bool_],
    winding: Squared,
    squared: Squared,
    nearest: Nearest,
    slab: tuple[int, int],
) -> None:
    """Lower `squared` to each triangle's, in the slab between two values of x.

    `exposed`, unless empty, is a grid over the same space; points outside it are buried, which
    only matters to voxels in the solid.
    """
    size = squared.shape[0]
    to_exposed = (len(exposed) - 1) / (size - 1)
    for face in range(len(faces)):
        pa, pb, pc = vertices[faces[face, 0]], vertices[faces[face, 1]], vertices[faces[face, 2]]
        first_i, end_i = _span(pa[0], pb[0], pc[0], slab[0], slab[1])
        if first_i >= end_i:
            continue
        first_j, end_j = _span(pa[1], pb[1], pc[1], 0, size)
        first_k, end_k = _span(pa[2], pb[2], pc[2], 0, size)
        a = (pa[0], pa[1], pa[2])
        u, v = minus((pb[0], pb[1], pb[2]), a), minus((pc[0], pc[1], pc[2]), a)
        normal = cross(u, v)
        normal_squared = dot(normal, normal)
        middle = ((u[0] + v[0]) / 3, (u[1] + v[1]) / 3, (u[2] + v[2]) / 3)
        to_b, to_c = minus(u, middle), minus(v, middle)
        radius = math.sqrt(max(dot(middle, middle), dot(to_b, to_b), dot(to_c, to_c)))
        for i in range(first_i, end_i):
            for j in range(first_j, end_j):
                row = squared[i, j]
                for k in range(first_k, end_k):
                    p, least = minus((float(i), float(j), float(k)), a), row[np.uint64(k)]
                    # Its plane and its bounding sphere rule most triangles out cheaply.
                    if dot(p, normal) ** 2 > least * normal_squared:
                        continue
                    away = minus(p, middle)
                    if dot(away, away) > (math.sqrt(least) + radius) ** 2:
                        continue
                    s, t = closest_weights(p, u, v)
                    q = (s * u[0] + t * v[0], s * u[1] + t * v[1], s * u[2] + t * v[2])
                    gap = minus(p, q)
                    if not dot(gap, gap) < least:
                        continue
                    x, y, z = q[0] + a[0], q[1] + a[1], q[2] + a[2]
                    if (
                        len(exposed) == 0
                        or abs(winding[i, j, k]) <= 0.5
                        or exposed[
                            int(x * to_exposed + 0.5),
                            int(y * to_exposed + 0.5),
                            int(z * to_exposed + 0.5),
                        ]
                    ):
                        row[k] = dot(gap, gap)
                        nearest[i, j, k, 0], nearest[i, j, k, 1], nearest[i, j, k, 2] = x, y, z


@inner_kernel
def _slope_across_cap(
    winding: Squared, squared: Squared, here: tuple[int, int, int], step: tuple[int, int, int]
) -> float:
    """±1 over the distance along `step` to a change of side that no triangle accounts for."""
    slope = 0.0
    for way in (-1, 1):
        there = (here[0] + way * step[0], here[1] + way * step[1], here[2] + way * step[2])
        own, other = abs(winding[here]) - 0.5, abs(winding[there]) - 0.5
        if (own > 0) != (other > 0) and math.sqrt(squared[here]) + math.sqrt(squared[there]) > 1.01:
            steep = way / max(own / (own - other), 1e-3)
            slope = steep if abs(steep) > abs(slope) else slope
    return slope


@kernel
def measure_caps(winding: Squared, squared: Squared, nearest: Nearest) -> None:
    """Over a hole, the boundary is where the winding number passes a half."""
    size, before = squared.shape[0], squared.copy()
    for i in range(1, size - 1):
        for j in range(1, size - 1):
            for k in range(1, size - 1):
                x = _slope_across_cap(winding, before, (i, j, k), (1, 0, 0))
                y = _slope_across_cap(winding, before, (i, j, k), (0, 1, 0))
                z = _slope_across_cap(winding, before, (i, j, k), (0, 0, 1))
                least = 1 / (x * x + y * y + z * z)
                if least < squared[i, j, k]:
                    squared[i, j, k] = least
                    point = nearest[i, j, k]
                    point[0], point[1], point[2] = i + x * least, j + y * least, k + z * least


@kernel
def sweep(owners: NDArray[np.int32], points: NDArray[np.float32], slab: tuple[int, int]) -> None:
    """Along each line of the last axis, give every voxel the nearest of the points on that line.

    `owners` are rows of `points` or −1. Sweeping all three axes is the distance transform of
    Felzenszwalb and Huttenlocher, here for points that lie between the voxels.
    """
    size = owners.shape[2]
    line, hull = np.empty(size, np.int32), np.empty(size, np.int32)
    height, takes_over = np.empty(size), np.empty(size)
    for i in range(slab[0], slab[1]):
        for j in range(size):
            count = 0
            for k in range(size):
                owner = owners[i, j, k]
                if owner >= 0 and (count == 0 or line[count - 1] != owner):
                    at = count
                    while at and points[line[at - 1], 2] > points[owner, 2]:
                        line[at] = line[at - 1]
                        at -= 1
                    line[at] = owner
                    count += 1
            top = -1
            for owner in line[:count]:
                z = np.float64(points[owner, 2])
                lifted = (points[owner, 0] - i) ** 2 + (points[owner, 1] - j) ** 2 + z * z
                meets = -np.inf
                while top >= 0:
                    meets = (lifted - height[top]) / max(2 * (z - points[hull[top], 2]), 1e-9)
                    if meets > takes_over[top]:
                        break
                    top -= 1
                top += 1
                hull[top], height[top], takes_over[top] = owner, lifted, meets if top else -np.inf
            at = 0
            for k in range(size if count else 0):
                while at < top and takes_over[at + 1] < k:
                    at += 1
                owners[i, j, k] = hull[at]


@inner_kernel
def sign_and_root(
    squared: Squared,
    winding: Squared,
    owners: NDArray[np.int32],
    points: NDArray[np.float32],
    first: int,
    end: int,
) -> None:
    """Turn `squared` into the signed distance, positive inside."""
    for i in range(first, end):
        for j in range(squared.shape[1]):
            for k in range(squared.shape[2]):
                p = points[owners[i, j, k]]
                least = (p[0] - i) ** 2 + (p[1] - j) ** 2 + (p[2] - k) ** 2
                if squared[i, j, k] < np.float32(BAND**2):
                    least = min(least, squared[i, j, k])
                squared[i, j, k] = math.sqrt(least) * (1 if abs(winding[i, j, k]) > 0.5 else -1)


@inner_kernel
def add_balls(field: Squared, centres: Points, radius: float) -> None:
    size = len(field)
    for ball in range(len(centres)):
        x, y, z = centres[ball, 0], centres[ball, 1], centres[ball, 2]
        for i in range(max(0, int(x) - 1), min(size, int(x) + 3)):
            for j in range(max(0, int(y) - 1), min(size, int(y) + 3)):
                for k in range(max(0, int(z) - 1), min(size, int(z) + 3)):
                    away = math.sqrt((i - x) ** 2 + (j - y) ** 2 + (k - z) ** 2)
                    field[i, j, k] = max(field[i, j, k], radius - away)
