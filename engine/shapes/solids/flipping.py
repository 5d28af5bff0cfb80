"""Turns the shared edges of thin triangles in a flat region, until they are Delaunay's.

Splitting a sliver only gives more slivers, and when those are bent they fold over each other. A
flip leaves the surface where it was, and is not made where it would shift a texture or a colour.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.kernels import inner_kernel, kernel, signed
from engine.shapes.solids.finish import Indices, Rows
from engine.shapes.solids.mesh import Edges, Faces, Mesh, Points, edges_of, faces_round
from engine.shapes.solids.vectors import Vector, area_of, cross, dot, minus, plane_weights, row

_FLAT = 1e-5
"""In workspace units: the furthest that a flip may move the surface."""
_SAME_LOOK = 1e-3
_MOST_FACES_ROUND = 2000


class Painting(NamedTuple):
    """The faces that others were cut from, and their UVs and colours."""

    vertices: Points
    faces: Faces
    corners: Indices
    rows: Rows
    material_of: Indices

    @staticmethod
    def of(mesh: Mesh) -> Painting:
        if (finish := mesh.finish) is None:
            nothing = np.zeros((0, 0), np.float32)
            return Painting(*mesh[:2], mesh.faces, nothing, np.zeros(len(mesh.faces), np.int32))
        return Painting(*mesh[:2], finish.corners, finish.rows[:, 3:].copy(), finish.material_of)


@inner_kernel
def _look(painting: Painting, face: int, point: Vector, column: int) -> float:
    vertices, faces, corners, rows, _ = painting
    a = row(vertices, faces[face, 0])
    u, v = minus(row(vertices, faces[face, 1]), a), minus(row(vertices, faces[face, 2]), a)
    s, t = plane_weights(minus(point, a), u, v)
    value = (1 - s - t) * rows[corners[face, 0], column] + s * rows[corners[face, 1], column]
    return float(value + t * rows[corners[face, 2], column])


@inner_kernel
def _look_alike(painting: Painting, one: int, other: int, c: Vector, d: Vector) -> bool:
    for column in range(painting.rows.shape[1] if one != other else 0):
        for point in (c, d):
            apart = _look(painting, one, point, column) - _look(painting, other, point, column)
            if not abs(apart) < _SAME_LOOK:
                return False
    return bool(painting.material_of[one] == painting.material_of[other])


@inner_kernel
def _following(side: int) -> int:
    return side - 2 if side % 3 == 2 else side + 1


@inner_kernel
def _are_joined(corners: Indices, twins: Indices, side: int, vertex: int) -> bool:
    """Whether `side`'s first vertex has an edge to `vertex`, or may have."""
    at = side
    for _ in range(_MOST_FACES_ROUND):
        if corners[_following(at)] == vertex or twins[at] < 0:
            return True
        at = _following(twins[at])
        if at == side:
            return False
    return True


@inner_kernel
def _is_better_flipped(a: Vector, b: Vector, c: Vector, d: Vector) -> bool:
    """For the faces abc and bad."""
    ca, cb, da, db = minus(a, c), minus(b, c), minus(a, d), minus(b, d)
    one, other = cross(ca, cb), cross(db, da)
    sine_c, sine_d = np.sqrt(dot(one, one)), np.sqrt(dot(other, other))
    # The two opposite angles must add up to clearly more than a half turn.
    if dot(ca, cb) * sine_d + dot(da, db) * sine_c >= -0.05 * sine_c * sine_d:
        return False
    normal = cross(minus(b, a), minus(c, d))
    length = np.sqrt(dot(normal, normal))
    is_flat = abs(dot(normal, ca)) < _FLAT * length
    facing = one if sine_c > sine_d else other
    return bool(
        is_flat
        and min(dot(cross(ca, minus(d, c)), facing), dot(cross(db, minus(c, d)), facing)) > 0
    )


def flip_slivers(
    mesh: Mesh, origins: Indices, painting: Painting, changed: NDArray[np.bool_]
) -> None:
    """In place, among the `changed` faces and their neighbours, which may become changed too."""
    near = np.flatnonzero(faces_round(mesh.faces, len(mesh.vertices), changed))
    faces, own_origins, own_changed = mesh.faces.take(near, axis=0), origins[near], changed[near]
    edges = edges_of(faces, len(mesh.vertices))
    _flip(mesh.vertices, faces.reshape(-1), edges, own_origins, painting, own_changed)
    mesh.faces[near], origins[near], changed[near] = faces, own_origins, own_changed


@kernel
def _flip(
    vertices: Points,
    corners: Indices,
    edges: Edges,
    origins: Indices,
    painting: Painting,
    changed: NDArray[np.bool_],
) -> None:
    edge_of = edges.of_faces
    twins, met = np.full(len(corners), -1, np.int32), np.full(len(edges.ends), -1, np.int32)
    waiting, count, flips = np.empty(2 * len(corners) + 64, np.int32), 0, 0
    for side in range(len(corners)):
        edge, waiting[count] = edge_of[side // 3, side % 3], side
        count += changed[side // 3]
        if met[edge] >= 0 and edges.uses[edge, 0] == 1 and edges.uses[edge, 1] == 1:
            twins[side], twins[met[edge]] = met[edge], side
        met[edge] = side
    most = 10 * count
    while 0 < count < len(waiting) - 3 and flips < most:
        count -= 1
        ab = signed(waiting[count])
        ba = signed(twins[ab])
        if ba < 0:
            continue
        bc, ad = _following(ab), _following(ba)
        ca, db, one, other = _following(bc), _following(ad), ab // 3, ba // 3
        a, b, c, d = corners[ab], corners[bc], corners[ca], corners[db]
        if c == d or not _is_better_flipped(
            row(vertices, a), row(vertices, b), row(vertices, c), row(vertices, d)
        ):
            continue
        first, second = area_of(vertices, a, b, c), area_of(vertices, b, a, d)
        base = minus(row(vertices, b), row(vertices, a))
        is_collapsed = min(dot(first, first), dot(second, second)) < _FLAT**2 * dot(base, base)
        if _are_joined(corners, twins, ca, d) or not (
            is_collapsed
            or _look_alike(
                painting, origins[one], origins[other], row(vertices, c), row(vertices, d)
            )
        ):
            continue
        origins[one] = origins[other] = origins[
            one if dot(first, first) > dot(second, second) else other
        ]
        # abc becomes adc, and bad becomes bcd.
        corners[bc], corners[ad] = d, c
        for side, twin in ((ab, signed(twins[ad])), (ba, signed(twins[bc])), (bc, ad)):
            twins[side] = twin
            if twin >= 0:
                twins[twin] = side
        changed[one] = changed[other] = True
        for side in (ab, ba, ca, db):
            waiting[count] = side
            count += 1
        flips += 1
