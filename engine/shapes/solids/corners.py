"""Works out a finish: normals where a file gives none, and all of it for faces cut from others."""

import math

import numpy as np
from numpy.typing import NDArray

from engine.kernels import kernel, signed
from engine.shapes.solids.finish import Finish, Indices, Rows
from engine.shapes.solids.mesh import Faces, Mesh, Points, grouped, unit
from engine.shapes.solids.vectors import closest_weights, dot, minus, plane_weights, row

SHARP_DEGREES = 40.0
_SAME = 2e-5
_MOST_NEIGHBOURS = 64
"""At the hub of a larger fan only this many faces are looked at, or the time would be squared."""


def shaded(mesh: Mesh, sharp_degrees: float = SHARP_DEGREES) -> Mesh:
    """With a normal at every corner, and as few wedges as will do, each of one material.

    A normal that is not known is the mean of the faces round it, up to a sharp edge.
    """
    finish = mesh.some_finish
    rows = finish.rows[finish.corners.ravel()]
    areas, smooth = mesh.vector_areas, math.cos(math.radians(sharp_degrees))
    _fill_normals(mesh.faces, len(mesh.vertices), areas, np.asarray(unit(areas)), smooth, rows)
    return _with_corner_rows(mesh, finish, rows, finish.material_of)


def compacted(mesh: Mesh) -> Mesh:
    """With as few wedges as will do."""
    if (finish := mesh.finish) is None:
        return mesh
    return _with_corner_rows(mesh, finish, finish.rows[finish.corners.ravel()], finish.material_of)


def carried(source: Mesh, mesh: Mesh, origins: Indices) -> Mesh:
    """`mesh` with the finish of `source`, from whose faces `origins` its own were cut.

    A new face, whose origin is −1, has the colours of a neighbour and no normals.
    """
    finish, is_new = source.finish, origins < 0
    if finish is None:
        return mesh
    if is_new.any():
        beside = np.zeros(len(mesh.vertices), np.int32)
        beside[mesh.faces[~is_new]] = origins[~is_new, None]
        origins = np.where(is_new, beside[mesh.faces].max(axis=1), origins)
    rows = _interpolated(*source[:2], finish.corners, finish.rows, *mesh[:2], origins, is_new)
    rows[np.repeat(is_new, 3), :3] = 0
    return _with_corner_rows(mesh, finish, rows, finish.material_of[origins])


def coloured_only(mesh: Mesh) -> Mesh:
    """A `shaded` mesh with its materials and textures turned into colours, and no normals."""
    if not (mesh.finish and mesh.finish.is_coloured):
        return Mesh(*mesh[:2])
    finish = mesh.finish
    plain = Finish.of(finish.corners, len(finish.normals), colours=finish.wedge_colours(True))
    return compacted(mesh._replace(finish=plain))


def vertex_of_wedges(mesh: Mesh) -> Indices:
    finish = mesh.some_finish
    vertex_of = np.zeros(len(finish.normals), np.int32)
    vertex_of[finish.corners.ravel()] = mesh.faces.ravel()
    return vertex_of


def _with_corner_rows(mesh: Mesh, like: Finish, rows: Rows, material_of: Indices) -> Mesh:
    corners, firsts = _distinct(mesh.faces, len(mesh.vertices), rows, material_of)
    return mesh._replace(finish=like.with_rows(corners, rows[firsts], material_of))


@kernel
def _distinct(
    faces: Faces, vertices: int, rows: Rows, material_of: Indices
) -> tuple[Indices, Indices]:
    """Each corner's wedge, and each wedge's first corner."""
    corners, firsts = np.empty(len(rows), np.int32), np.empty(len(rows), np.int32)
    newest, older = np.full(vertices, -1, np.int32), np.empty(len(rows), np.int32)
    count = 0
    for corner in range(len(rows)):
        vertex = faces[corner // 3, corner % 3]
        wedge = signed(newest[vertex])
        same = False
        for _ in range(_MOST_NEIGHBOURS):
            if wedge < 0:
                break
            other = firsts[wedge]
            same = material_of[other // 3] == material_of[corner // 3]
            for k in range(rows.shape[1]):
                same &= abs(rows[corner, k] - rows[other, k]) <= _SAME
            if same:
                break
            wedge = signed(older[wedge])
        if not same:
            wedge = count
            firsts[wedge] = corner
            older[wedge] = newest[vertex]
            newest[vertex] = wedge
            count += 1
        corners[corner] = wedge
    return corners.reshape(-1, 3), firsts[:count]


@kernel
def _fill_normals(
    faces: Faces, vertices: int, areas: Points, facing: Points, smooth: float, rows: Rows
) -> None:
    vertex_of = faces.ravel()
    around, starts = grouped(vertex_of, vertices)
    for corner, vertex in enumerate(vertex_of):
        own = row(facing, corner // 3)
        x, y, z = float(rows[corner, 0]), float(rows[corner, 1]), float(rows[corner, 2])
        if dot((x, y, z), own) < 0:  # the face has been turned outward since it was read
            x, y, z = -x, -y, -z
        if not dot((x, y, z), own) > 0.1:
            x, y, z = own[0] * 1e-30, own[1] * 1e-30, own[2] * 1e-30 + 1e-40
            first, end = starts[vertex], starts[vertex + 1]
            for at in range(first, end, 1 + (end - first) // _MOST_NEIGHBOURS):
                face = around[at] // 3
                if dot(row(facing, face), own) > smooth or dot(own, own) == 0:
                    x, y, z = x + areas[face, 0], y + areas[face, 1], z + areas[face, 2]
        length = math.sqrt(x * x + y * y + z * z)
        rows[corner, 0], rows[corner, 1], rows[corner, 2] = x / length, y / length, z / length


@kernel
def _interpolated(
    source_vertices: Points,
    source_faces: Faces,
    wedges: Indices,
    wedge_rows: Rows,
    vertices: Points,
    faces: Faces,
    origins: Indices,
    is_new: NDArray[np.bool_],
) -> Rows:
    """UVs and colours run on beyond a face's edges, as a flipped face lies partly there."""
    rows = np.empty((3 * len(faces), wedge_rows.shape[1]), np.float32)
    for face in range(len(faces)):
        origin = origins[face]
        a = row(source_vertices, source_faces[origin, 0])
        u = minus(row(source_vertices, source_faces[origin, 1]), a)
        v = minus(row(source_vertices, source_faces[origin, 2]), a)
        for corner in range(3):
            point = minus(row(vertices, faces[face, corner]), a)
            s, t = closest_weights(point, u, v)
            if not s + t < 2:  # the face has no extent
                s, t = 0.0, 0.0
            for k in range(rows.shape[1]):
                if k == 3 and not is_new[face]:
                    beyond = plane_weights(point, u, v)
                    s, t = beyond if abs(beyond[0]) + abs(beyond[1]) < 1e4 else (s, t)
                rows[3 * face + corner, k] = (
                    (1 - s - t) * wedge_rows[wedges[origin, 0], k]
                    + s * wedge_rows[wedges[origin, 1], k]
                    + t * wedge_rows[wedges[origin, 2], k]
                )
    return rows
