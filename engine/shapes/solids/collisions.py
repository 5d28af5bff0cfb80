"""Where a surface passes through itself, and where it is thin, by a tree of boxes round its faces.

The faces are sorted along a Z-order curve and halved evenly: node n has children 2n and 2n + 1.
"""

import math
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.kernels import inner_kernel, kernel
from engine.progress import Progress, unwatched
from engine.shapes.solids.mesh import Faces, Mesh, Points, unit
from engine.shapes.solids.vectors import Vector, area_of, cross, dot, minus, row
from engine.threads import spread

Flags = NDArray[np.bool_]

_GRAZING = 1e-7
"""In workspace units. A vertex that is no further through a face only touches it."""
_ALIKE = 0.4
"""The cosine between normals above which two faces are taken not to cross."""
_FACES_PER_JOB = 20_000
_CELLS = 60
"""Along each axis, so that a column of them fits in one number."""


class _Tree(NamedTuple):
    vertices: Points
    faces: Faces
    """In the order of the leaves, which are the last half of the nodes."""
    boxes: NDArray[np.float32]
    """(nodes, 12): the low corner and the high one, of the faces and then of their normals."""


def crossing_faces(mesh: Mesh, progress: Progress = unwatched) -> Flags:
    """Which faces cut through one that faces another way.

    Between two walls of a solid that face the same way there is one that does not, so no new
    crossing is missed, and a smooth stretch is passed over whole.
    """
    tree, order = _tree_of(mesh)
    found, level = (
        np.zeros(len(order), bool),
        1 << math.isqrt(len(order) // _FACES_PER_JOB).bit_length(),
    )
    pairs = list(combinations_with_replacement(range(level, 2 * level), 2))
    spread(lambda pair: _mark_crossings(tree, *pair, found), pairs, progress)
    return _unsorted(found, order)


def faces_near(mesh: Mesh, chosen: Flags) -> Flags:
    """The `chosen` faces, all that they could cross, and a few more."""
    cells = (mesh.vertices - mesh.bounds[0]) * (_CELLS / (mesh.size or 1.0))
    return _sharing_cells(cells.astype(np.int8).clip(0, _CELLS - 1), mesh.faces, chosen)


def thin_faces(mesh: Mesh, thickness: float, progress: Progress = unwatched) -> Flags:
    """From whose middle a walk inward comes out of the other side within `thickness`."""
    tree, order = _tree_of(mesh)
    inward, found = -np.asarray(unit(mesh.vector_areas))[order], np.zeros(len(order), bool)
    spread(
        lambda first: _mark_thin(tree, inward, thickness, first, first + _FACES_PER_JOB, found),
        range(0, len(order), _FACES_PER_JOB),
        progress,
    )
    return _unsorted(found, order)


@kernel
def first_hit(vertices: NDArray[Any], faces: Faces, line: Points) -> tuple[int, Points]:
    """The first face along a line between two points, or −1, and the weights of its corners."""
    start, way = row(line, 0), minus(row(line, 1), row(line, 0))
    hit, nearest, weights = -1, np.inf, np.zeros(3)
    for face in range(len(faces)):
        a = minus(row(vertices, faces[face, 0]), start)
        b = minus(row(vertices, faces[face, 1]), start)
        c = minus(row(vertices, faces[face, 2]), start)
        u, v, w = dot(way, cross(b, c)), dot(way, cross(c, a)), dot(way, cross(a, b))
        if (min(u, v, w) >= 0 or max(u, v, w) <= 0) and u + v + w != 0:
            along = dot(a, cross(b, c)) / (u + v + w)
            if along < nearest:
                hit, nearest = face, along
                weights[0], weights[1], weights[2] = u, v, w
    return hit, weights / (weights.sum() or 1.0)


@kernel
def _sharing_cells(cells: NDArray[np.int8], faces: Faces, chosen: Flags) -> Flags:
    """The boxes of the chosen faces fill cells, and then each face's box looks for a full one."""
    columns, found = np.zeros((_CELLS, _CELLS), np.int64), np.zeros(len(faces), np.bool_)
    for is_filling in (True, False):
        for face in range(len(faces)):
            if is_filling and not chosen[face]:
                continue
            a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
            xs, ys = (
                (cells[a, 0], cells[b, 0], cells[c, 0]),
                (cells[a, 1], cells[b, 1], cells[c, 1]),
            )
            zs = cells[a, 2], cells[b, 2], cells[c, 2]
            heights = (2 << max(zs)) - (1 << min(zs))
            for x in range(min(xs), max(xs) + 1):
                for y in range(min(ys), max(ys) + 1):
                    columns[x, y] |= heights * is_filling
                    found[face] |= columns[x, y] & heights != 0
    return found


def _unsorted(flags: Flags, order: NDArray[np.int64]) -> Flags:
    result = np.empty_like(flags)
    result[order] = flags
    return result


def z_order_of(mesh: Mesh) -> NDArray[np.int64]:
    """The faces' numbers, with those that are near each other together."""
    keys = _z_order(mesh.vertices, mesh.faces, mesh.bounds[0], 1023 / (mesh.size or 1.0))
    keys.sort()
    return keys & 0xFFFFFFFF


def _tree_of(mesh: Mesh) -> tuple[_Tree, NDArray[np.int64]]:
    order = z_order_of(mesh)
    faces = np.take(mesh.faces, order, axis=0)
    return _Tree(mesh.vertices, faces, _boxes(mesh.vertices, faces)), order


@kernel
def _z_order(vertices: Points, faces: Faces, low: Points, scale: float) -> NDArray[np.int64]:
    """With each face's number in the low 32 bits."""
    keys = np.arange(len(faces))
    for face in range(len(faces)):
        for axis in range(3):
            middle = 0.0
            for k in range(3):
                middle += vertices[faces[face, k], axis] / 3
            bits = min(max(int((middle - low[axis]) * scale), 0), 1023)
            for shift, mask in ((16, 0x30000FF), (8, 0x300F00F), (4, 0x30C30C3), (2, 0x9249249)):
                bits = (bits | bits << shift) & mask
            keys[face] |= bits << (32 + axis)
    return keys


@kernel
def _boxes(vertices: Points, faces: Faces) -> NDArray[np.float32]:
    leaves = 1
    while leaves < len(faces):
        leaves *= 2
    boxes = np.empty((2 * leaves, 12), np.float32)
    for face in range(leaves):
        box = boxes[leaves + face]
        if face >= len(faces):
            for k in range(12):
                box[k] = np.inf if k % 6 < 3 else -np.inf
            continue
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        normal = area_of(vertices, a, b, c)
        scale = 1 / (np.sqrt(dot(normal, normal)) + 1e-300)
        for axis in range(3):
            values = vertices[a, axis], vertices[b, axis], vertices[c, axis]
            box[axis], box[3 + axis] = min(values), max(values)
            box[6 + axis] = box[9 + axis] = normal[axis] * scale
    for node in range(leaves - 1, 0, -1):
        for k in (0, 1, 2, 6, 7, 8):
            boxes[node, k] = min(boxes[2 * node, k], boxes[2 * node + 1, k])
            boxes[node, k + 3] = max(boxes[2 * node, k + 3], boxes[2 * node + 1, k + 3])
    return boxes


@inner_kernel
def _next_leaf(boxes: NDArray[np.float32], node: int, low: Vector, high: Vector) -> int:
    """The first leaf after `node`, or of all if that is 0, whose box meets this one; else 0."""
    leaves, descend = len(boxes) // 2, node == 0
    while True:
        if descend:
            node = max(2 * node, 1)
        else:
            while node & 1:
                node >>= 1
            if node == 0:
                return 0
            node += 1
        descend = True
        for axis in range(3):
            descend &= (boxes[node, axis] <= high[axis]) & (boxes[node, 3 + axis] >= low[axis])
        if descend and node >= leaves:
            return node


@inner_kernel
def _pierces(
    p: Vector, q: Vector, vertices: Points, faces: Faces, face: int, margin: float
) -> bool:
    """By more than `margin`, as a share of the face, inside its edges."""
    a, b = row(vertices, faces[face, 0]), row(vertices, faces[face, 1])
    c = row(vertices, faces[face, 2])
    normal = cross(minus(b, a), minus(c, a))
    above, below = dot(minus(p, a), normal), dot(minus(q, a), normal)
    if above * below >= 0 or min(above**2, below**2) < _GRAZING**2 * dot(normal, normal):
        return False
    along, a, b, c = minus(q, p), minus(a, p), minus(b, p), minus(c, p)
    sides = dot(along, cross(a, b)), dot(along, cross(b, c)), dot(along, cross(c, a))
    least = margin * abs(sides[0] + sides[1] + sides[2])
    return min(sides) > least or max(sides) < -least


@inner_kernel
def _cuts(vertices: Points, faces: Faces, one: int, other: int) -> bool:
    """Whether an edge of `one` that has no end in `other` goes through it."""
    theirs = faces[other, 0], faces[other, 1], faces[other, 2]
    for k in range(3):
        a, b = faces[one, k], faces[one, (k + 1) % 3]
        is_free = a not in theirs and b not in theirs
        if is_free and _pierces(row(vertices, a), row(vertices, b), vertices, faces, other, 1e-9):
            return True
    return False


@inner_kernel
def _may_cross(boxes: NDArray[np.float32], one: int, other: int) -> bool:
    least = np.float32(0)
    for k in range(3):
        if boxes[one, k] > boxes[other, 3 + k] or boxes[other, k] > boxes[one, 3 + k]:
            return False
    for k in range(6, 9):
        a, b, c, d = boxes[one, k], boxes[one, k + 3], boxes[other, k], boxes[other, k + 3]
        least += min(a * c, a * d, b * c, b * d)
    return bool(least < _ALIKE)


@kernel
def _mark_crossings(tree: _Tree, one: int, other: int, found: Flags) -> None:
    """Between two nodes of one level, or within one."""
    vertices, faces, boxes = tree
    leaves, waiting, count = len(boxes) // 2, np.empty((128, 2), np.int64), 1
    waiting[0, 0], waiting[0, 1] = one, other
    while count:
        count -= 1
        one, other = waiting[count, 0], waiting[count, 1]
        if one < leaves:
            for child in range(2 * one, 2 * one + 2):
                for second in range(max(child, 2 * other), 2 * other + 2):
                    if _may_cross(boxes, child, second):
                        waiting[count, 0], waiting[count, 1] = child, second
                        count += 1
        else:
            a, b = one - leaves, other - leaves
            if a != b and (_cuts(vertices, faces, a, b) or _cuts(vertices, faces, b, a)):
                found[a] = found[b] = True


@kernel
def _mark_thin(
    tree: _Tree, inward: Points, thickness: float, first: int, end: int, found: Flags
) -> None:
    vertices, faces, boxes = tree
    p, q = np.empty((1, 3)), np.empty((1, 3))
    for face in range(first, min(end, len(faces))):
        for axis in range(3):
            p[0, axis] = 0
            for k in range(3):
                p[0, axis] += vertices[faces[face, k], axis] / 3
            q[0, axis] = p[0, axis] + thickness * inward[face, axis]
        a, b = row(p, 0), row(q, 0)
        low = min(a[0], b[0]) - 1e-6, min(a[1], b[1]) - 1e-6, min(a[2], b[2]) - 1e-6
        high = max(a[0], b[0]) + 1e-6, max(a[1], b[1]) + 1e-6, max(a[2], b[2]) + 1e-6
        node = _next_leaf(boxes, 0, low, high)
        while node and not found[face]:
            other = node - len(boxes) // 2
            # Beside any sharp corner the walk comes out at a slant, which is not thinness.
            is_opposite = dot(row(inward, face), row(inward, other)) < -0.5
            found[face] = is_opposite and _pierces(a, b, vertices, faces, other, -1e-9)
            node = _next_leaf(boxes, node, low, high)
