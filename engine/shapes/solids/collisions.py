"""Where a surface passes through itself, and where it is thin, by a tree of boxes round its faces.

The faces are sorted along a Z-order curve and halved evenly: node n has children 2n and 2n + 1.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.kernels import inner_kernel, kernel
from engine.progress import Progress, unwatched
from engine.shapes.solids.mesh import Faces, Mesh, Points, unit
from engine.shapes.solids.vectors import Vector, cross, dot, minus, row
from engine.threads import spread

Flags = NDArray[np.bool_]

_GRAZING = 1e-7
"""In workspace units. A vertex that is no further through a face only touches it."""
_FACES_PER_JOB = 20_000


class _Tree(NamedTuple):
    vertices: Points
    faces: Faces
    """In the order of the leaves, which are the last half of the nodes."""
    boxes: NDArray[np.float32]
    """(nodes, 6): the low corner, then the high one."""


def crossing_faces(mesh: Mesh, suspects: Flags, progress: Progress = unwatched) -> Flags:
    """Which faces are in a pair that cuts through each other, of which one is a suspect."""
    tree, order = _tree_of(mesh)
    suspects, found = suspects[order], np.zeros(len(order), bool)
    spread(
        lambda first: _mark_crossings(tree, suspects, first, first + _FACES_PER_JOB, found),
        range(0, len(order), _FACES_PER_JOB),
        progress,
    )
    return _unsorted(found, order)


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


def _unsorted(flags: Flags, order: NDArray[np.int64]) -> Flags:
    result = np.empty_like(flags)
    result[order] = flags
    return result


def _tree_of(mesh: Mesh) -> tuple[_Tree, NDArray[np.int64]]:
    keys = _z_order(mesh.vertices, mesh.faces, mesh.bounds[0], 1023 / (mesh.size or 1.0))
    keys.sort()
    order = keys & 0xFFFFFFFF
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
    boxes = np.empty((2 * leaves, 6), np.float32)
    for node in range(2 * leaves - 1, 0, -1):
        for axis in range(3):
            low, high = np.inf, -np.inf
            if node < leaves:
                low = min(boxes[2 * node, axis], boxes[2 * node + 1, axis])
                high = max(boxes[2 * node, 3 + axis], boxes[2 * node + 1, 3 + axis])
            elif node - leaves < len(faces):
                for k in range(3):
                    value = vertices[faces[node - leaves, k], axis]
                    low, high = min(low, value), max(high, value)
            boxes[node, axis], boxes[node, 3 + axis] = low, high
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


@kernel
def _mark_crossings(tree: _Tree, suspects: Flags, first: int, end: int, found: Flags) -> None:
    vertices, faces, boxes = tree
    leaves = len(boxes) // 2
    for face in range(first, min(end, len(faces))):
        if not suspects[face]:
            continue
        box = boxes[leaves + face]
        low, high = (box[0], box[1], box[2]), (box[3], box[4], box[5])
        node = _next_leaf(boxes, 0, low, high)
        while node:
            other = node - leaves
            if (other > face or not suspects[other]) and (
                _cuts(vertices, faces, face, other) or _cuts(vertices, faces, other, face)
            ):
                found[face] = found[other] = True
            node = _next_leaf(boxes, node, low, high)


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
