"""Arithmetic on three numbers at a time, for kernels: unlike arrays, tuples stay in registers."""

import numpy as np
from numpy.typing import NDArray

from engine.kernels import inner_kernel

Vector = tuple[float, float, float]


@inner_kernel
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inner_kernel
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inner_kernel
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inner_kernel
def row(points: NDArray[np.float64], index: int) -> Vector:
    return points[index, 0], points[index, 1], points[index, 2]


@inner_kernel
def area_of(points: NDArray[np.float64], a: int, b: int, c: int) -> Vector:
    """A triangle's normal, as long as twice its area."""
    return cross(minus(row(points, b), row(points, a)), minus(row(points, c), row(points, a)))


@inner_kernel
def plane_weights(p: Vector, u: Vector, v: Vector) -> tuple[float, float]:
    """(s, t) such that s·u + t·v is the point of their plane closest to p."""
    normal = cross(u, v)
    squared = dot(normal, normal)
    return dot(cross(p, v), normal) / squared, dot(cross(u, p), normal) / squared


@inner_kernel
def closest_weights(p: Vector, u: Vector, v: Vector) -> tuple[float, float]:
    """(s, t) such that s·u + t·v is the point of the triangle (0, u, v) closest to p."""
    uu, uv, vv, pu, pv = dot(u, u), dot(u, v), dot(v, v), dot(p, u), dot(p, v)
    area, s, t = uu * vv - uv * uv, vv * pu - uv * pv, uu * pv - uv * pu
    if area > 1e-12 * uu * vv and s >= 0 and t >= 0 and s + t <= area:
        return s / area, t / area
    ww = uu - 2 * uv + vv
    on_u, on_v = min(max(pu / uu, 0.0), 1.0), min(max(pv / vv, 0.0), 1.0)
    on_w = min(max((pv - pu - uv + uu) / ww, 0.0), 1.0)
    # Squared distances to the three edges, less the |p|² that they share.
    to_u, to_v = on_u * (on_u * uu - 2 * pu), on_v * (on_v * vv - 2 * pv)
    to_w = uu - 2 * pu + on_w * (on_w * ww - 2 * (pv - pu - uv + uu))
    if to_u <= to_v and to_u <= to_w:
        return on_u, 0.0
    return (0.0, on_v) if to_v <= to_w else (1 - on_w, on_w)
