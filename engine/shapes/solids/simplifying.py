"""A mesh with fewer faces that is still the same object, for drawing.

Edges are collapsed onto one of their ends, cheapest first, by Garland and Heckbert's quadric error.
Planes are not weighted by area and the topology is kept, so a thin rod keeps its length.
"""

import math

import numpy as np
from numpy.typing import NDArray

from engine.kernels import inner_kernel, kernel
from engine.progress import Progress, unwatched
from engine.shapes.solids.corners import coloured_only, shaded, vertex_of_wedges
from engine.shapes.solids.finish import Finish, Indices
from engine.shapes.solids.mesh import Faces, Mesh, Points, edges_of
from engine.shapes.solids.vectors import Vector, area_of, cross, dot, minus, row

_LENGTH_COST, _COLOUR_COST = 1e-4, 0.3
_MOST_FACES_ROUND = 48
_SHARP_DEGREES = 55.0
_PASSES = 60


def simplified(mesh: Mesh, most: int, progress: Progress = unwatched) -> Mesh:
    """`shaded`, with about `most` faces unless it has very many parts. Textures become colours."""
    colours, painted = np.zeros((len(mesh.vertices), 4)), coloured_only(mesh)
    finish, vertex_of = painted.some_finish, vertex_of_wedges(painted)
    if finish.colours is not None:
        colours[vertex_of] = finish.colours
    # Where colours meet is a border too. The last column is each face's number.
    edges = edges_of(finish.corners, len(vertex_of))
    on_border = (edges.uses != 1).any(axis=1)[edges.of_faces]
    faces = np.column_stack([mesh.faces, np.arange(len(mesh.faces), dtype=np.int32)])
    quadrics, share = _quadrics(mesh.vertices, faces, on_border), 0.4
    for _ in range(_PASSES):
        progress(1 - len(faces) / len(mesh.faces))
        before, sample = len(faces), faces[:: 1 + len(faces) // 4000].copy()
        wanted = share * min(1.0, 0.1 + 2 * (1 - most / before))
        limit = float(np.quantile(_costs(mesh.vertices, colours, quadrics, sample), wanted))
        faces = _collapsed(mesh.vertices, colours, quadrics, faces, limit, most)
        if len(faces) > before * (1 - wanted / 5):  # the cheap edges that are left must stay
            share = min(1.3 * share, 0.9)
        if len(faces) <= most * 1.02:
            break
    fewer = Mesh(mesh.vertices, faces[:, :3].copy())
    if finish.colours is not None:
        on_seam = (np.bincount(vertex_of, minlength=len(colours)) > 1)[fewer.faces, None]
        tints = np.where(on_seam, finish.colours[finish.corners[faces[:, 3]]], colours[fewer.faces])
        corners = np.arange(fewer.faces.size).reshape(-1, 3)
        fewer = fewer._replace(
            finish=Finish.of(corners, corners.size, colours=tints.reshape(-1, 4))
        )
    return shaded(fewer.without_spare_vertices(), _SHARP_DEGREES)


@inner_kernel
def _add_plane(quadrics: Points, vertex: int, normal: Vector, through: Vector) -> None:
    squared = dot(normal, normal)
    if squared > 0:
        plane, k = (normal[0], normal[1], normal[2], -dot(normal, through)), 0
        for i in range(4):
            for j in range(i, 4):
                quadrics[vertex, k] += plane[i] * plane[j] * (1 if i == j else 2) / squared
                k += 1


@kernel
def _quadrics(vertices: Points, faces: Faces, on_border: NDArray[np.bool_]) -> Points:
    quadrics = np.zeros((len(vertices), 10))
    for face in range(len(faces)):
        normal = area_of(vertices, faces[face, 0], faces[face, 1], faces[face, 2])
        for k in range(3):
            a, b = faces[face, k], faces[face, (k + 1) % 3]
            _add_plane(quadrics, a, normal, row(vertices, a))
            if on_border[face, k]:
                fence = cross(normal, minus(row(vertices, b), row(vertices, a)))
                _add_plane(quadrics, a, fence, row(vertices, a))
                _add_plane(quadrics, b, fence, row(vertices, a))
    return quadrics


@inner_kernel
def _cost(vertices: Points, colours: Points, q: Points, gone: int, kept: int) -> float:
    x, y, z = row(vertices, kept)
    error = x * (q[gone, 0] * x + q[gone, 1] * y + q[gone, 2] * z + q[gone, 3]) + q[gone, 9]
    error += y * (q[gone, 4] * y + q[gone, 5] * z + q[gone, 6]) + z * (q[gone, 7] * z + q[gone, 8])
    edge, tint = (
        minus((x, y, z), row(vertices, gone)),
        minus(row(colours, kept), row(colours, gone)),
    )
    return float(error + dot(edge, edge) * (_LENGTH_COST + _COLOUR_COST * dot(tint, tint)))


@kernel
def _costs(vertices: Points, colours: Points, quadrics: Points, faces: Faces) -> Points:
    costs = np.empty((len(faces), 3))
    for face in range(len(faces)):
        for k in range(3):
            gone, kept = faces[face, k], faces[face, (k + 1) % 3]
            costs[face, k] = _cost(vertices, colours, quadrics, gone, kept)
    return costs


@inner_kernel
def _may_collapse(
    vertices: Points,
    faces: Faces,
    first: Indices,
    following: Indices,
    seen: NDArray[np.int64],
    stamp: int,
    gone: int,
    kept: int,
) -> bool:
    """No face may turn over, and the ends may share no neighbour but across the edge's faces."""
    corner, count, vanishing = first[gone], 0, 0
    while corner >= 0:
        face, count = corner // 3, count + 1
        if count > _MOST_FACES_ROUND:
            return False
        if faces[face, 0] >= 0:
            b, c = faces[face, (corner + 1) % 3], faces[face, (corner + 2) % 3]
            seen[b], seen[c] = stamp, stamp
            if kept in (b, c):
                vanishing += 1
            else:
                old, new = area_of(vertices, gone, b, c), area_of(vertices, kept, b, c)
                if dot(old, new) < 0.4 * math.sqrt(dot(old, old) * dot(new, new)):
                    return False
        corner = following[corner]
    corner, count, shared, remaining = first[kept], 0, 0, 0
    while corner >= 0:
        face, count = corner // 3, count + 1
        if count > _MOST_FACES_ROUND:
            return False
        if faces[face, 0] >= 0:
            remaining += 1
            for k in (1, 2):
                beside = faces[face, (corner + k) % 3]
                shared += seen[beside] == stamp
                seen[beside] = -1
        corner = following[corner]
    return shared == vanishing and remaining > vanishing + 1


@kernel
def _collapsed(
    vertices: Points, colours: Points, quadrics: Points, faces: Faces, limit: float, most: int
) -> Faces:
    """One pass, in which a vertex takes part once. A face that has gone starts with −1."""
    first, following = np.full(len(vertices), -1, np.int32), np.empty(3 * len(faces), np.int32)
    for corner in range(3 * len(faces)):
        vertex = faces[corner // 3, corner % 3]
        following[corner], first[vertex] = first[vertex], corner
    seen, busy = np.full(len(vertices), -1), np.zeros(len(vertices), np.bool_)
    left = len(faces)
    for side in range(3 * len(faces)):
        if left <= most:
            break
        gone, kept = faces[side // 3, side % 3], faces[side // 3, (side + 1) % 3]
        if faces[side // 3, 0] < 0 or busy[gone] or busy[kept]:
            continue
        if _cost(vertices, colours, quadrics, gone, kept) > limit:
            continue
        if not _may_collapse(vertices, faces, first, following, seen, side, gone, kept):
            continue
        busy[kept] = True
        for k in range(10):
            quadrics[kept, k] += quadrics[gone, k]
        corner = first[gone]
        while corner >= 0:
            face = corner // 3
            if faces[face, 0] >= 0:
                if kept in (faces[face, 0], faces[face, 1], faces[face, 2]):
                    faces[face, 0], left = -1, left - 1
                else:
                    faces[face, corner % 3] = kept
            corner = following[corner]
    count = 0
    for face in range(len(faces)):
        if faces[face, 0] >= 0:
            for k in range(4):
                faces[count, k] = faces[face, k]
            count += 1
    return faces[:count]
