"""A triangle mesh, its plain measures, and the ways to move, pick and combine its faces."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.kernels import kernel
from engine.progress import Progress, unwatched
from engine.shapes.solids.finish import Finish, combined
from engine.shapes.solids.vectors import area_of, dot, minus, row

Points = NDArray[np.float64]
Faces = NDArray[np.int32]
Field = NDArray[np.float32]
"""N³ samples of the workspace [−1, 1]³, indexed [x, y, z], positive inside."""

_WELD_BITS = 21


class Mesh(NamedTuple):
    vertices: Points
    faces: Faces
    """Counter-clockwise seen from outside."""
    finish: Finish | None = None

    @property
    def some_finish(self) -> Finish:
        return self.finish or Finish.of(self.faces, len(self.vertices))

    def only(self, faces: NDArray[np.bool_ | np.integer] | slice) -> Mesh:
        """It keeps all its vertices."""
        if isinstance(faces, np.ndarray) and faces.dtype == bool and faces.all():
            return self
        finish = self.finish and self.finish._replace(
            corners=self.finish.corners[faces], material_of=self.finish.material_of[faces]
        )
        return Mesh(self.vertices, self.faces[faces], finish)

    def without_spare_vertices(self) -> Mesh:
        used = np.zeros(len(self.vertices), bool)
        used[self.faces.ravel()] = True
        if used.all():
            return self
        places = np.cumsum(used, dtype=np.int32) - np.int32(1)
        return Mesh(self.vertices[used], places[self.faces], self.finish)

    def flipped(self, faces: NDArray[np.bool_]) -> Mesh:
        def turned(corners: Faces) -> Faces:
            return np.where(faces[:, None], corners[:, ::-1], corners)

        if not faces.any():
            return self
        finish = self.finish and self.finish._replace(corners=turned(self.finish.corners))
        return Mesh(self.vertices, turned(self.faces), finish)

    def transformed(self, matrix: ArrayLike, shift: ArrayLike = 0.0) -> Mesh:
        """Each vertex v goes to v @ `matrix` + `shift`. A reflection keeps the outside out."""
        rows = np.asarray(matrix, np.float64)
        finish = self.finish
        if finish:
            normals = finish.normals @ np.linalg.pinv(rows).T
            finish = finish._replace(normals=unit(normals).astype(np.float32))
        moved = Mesh(self.vertices @ rows + np.asarray(shift), self.faces, finish)
        return moved.flipped(np.full(len(self.faces), np.linalg.det(rows) < 0))

    @property
    def bounds(self) -> Points:
        return _bounds(self.vertices)

    @property
    def size(self) -> float:
        """The longest side of its box."""
        return float(np.ptp(self.bounds, axis=0).max())

    def cone_volumes(self, apex: Points) -> NDArray[np.float64]:
        """The signed volume between each face and `apex`, which is one point or one for each."""
        apexes = np.ascontiguousarray(np.atleast_2d(apex), np.float64)
        return _cone_volumes(self.vertices, self.faces, apexes)

    @property
    def volume(self) -> float:
        return float(self.cone_volumes(self.vertices[0]).sum()) if len(self.faces) else 0.0

    @property
    def vector_areas(self) -> Points:
        """Each face's normal, as long as the face is large."""
        return _vector_areas(self.vertices, self.faces)

    @property
    def face_areas(self) -> NDArray[np.float64]:
        areas = self.vector_areas
        return np.asarray(np.sqrt(np.einsum("ij,ij->i", areas, areas)))

    @property
    def is_watertight(self) -> bool:
        """Every edge is run along exactly once in each direction."""
        edges = edges_of(self.faces, len(self.vertices))
        return len(self.faces) > 0 and bool((edges.uses == 1).all())


class Edges(NamedTuple):
    ends: Faces
    """(edges, 2), the lower vertex first."""
    of_faces: Faces
    """(faces, 3): the edge from each corner to the next."""
    uses: Faces
    """(edges, 2): how many faces run up it, and how many down."""


@kernel
def edges_of(faces: Faces, vertices: int) -> Edges:
    starts = np.zeros(vertices + 1, np.int32)
    for face in range(len(faces)):
        for k in range(3):
            starts[min(faces[face, k], faces[face, (k + 1) % 3]) + 1] += 1
    for vertex in range(vertices):
        starts[vertex + 1] += starts[vertex]
    sides, cursor = np.empty((3 * len(faces), 2), np.int32), starts.copy()
    for face in range(len(faces)):
        for k in range(3):
            a, b = faces[face, k], faces[face, (k + 1) % 3]
            at = cursor[min(a, b)]
            sides[at, 0], sides[at, 1] = max(a, b), 2 * (3 * face + k) + (a > b)
            cursor[min(a, b)] += 1
    ends, uses = np.empty((len(sides), 2), np.int32), np.zeros((len(sides), 2), np.int32)
    of_sides, latest, count = np.empty(len(sides), np.int32), np.full(vertices, -1, np.int32), 0
    for low in range(vertices):
        first = count
        for at in range(starts[low], starts[low + 1]):
            high, side = sides[at, 0], sides[at, 1]
            if latest[high] < first:
                latest[high], ends[count, 0], ends[count, 1] = count, low, high
                count += 1
            of_sides[side >> 1] = latest[high]
            uses[latest[high], side & 1] += 1
    return Edges(ends[:count], of_sides.reshape(-1, 3), uses[:count])


@kernel
def faces_round(faces: Faces, vertices: int, chosen: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Those that share a vertex with a `chosen` one."""
    is_used, found = np.zeros(vertices, np.bool_), np.zeros(len(faces), np.bool_)
    for face in range(len(faces)):
        for k in range(3 * chosen[face]):
            is_used[faces[face, k]] = True
    for face in range(len(faces)):
        found[face] = is_used[faces[face, 0]] | is_used[faces[face, 1]] | is_used[faces[face, 2]]
    return found


@kernel
def grouped(groups: Faces, count: int) -> tuple[Faces, NDArray[np.int64]]:
    """The places of `groups` sorted by group, and where each group starts, then the end."""
    starts = np.zeros(count + 1, np.int64)
    for group in groups:
        starts[group + 1] += 1
    starts = np.cumsum(starts)
    order, cursors = np.empty(len(groups), np.int32), starts.copy()
    for place, group in enumerate(groups):
        order[cursors[group]] = place
        cursors[group] += 1
    return order, starts


@kernel
def _bounds(vertices: Points) -> Points:
    bounds = np.empty((2, 3))
    bounds[0], bounds[1] = np.inf, -np.inf
    for vertex in range(len(vertices)):
        for axis in range(3):
            bounds[0, axis] = min(bounds[0, axis], vertices[vertex, axis])
            bounds[1, axis] = max(bounds[1, axis], vertices[vertex, axis])
    return bounds


@kernel
def _cone_volumes(vertices: Points, faces: Faces, apexes: Points) -> NDArray[np.float64]:
    volumes = np.empty(len(faces))
    for face in range(len(faces)):
        up = minus(row(vertices, faces[face, 0]), row(apexes, min(face, len(apexes) - 1)))
        volumes[face] = (
            dot(up, area_of(vertices, faces[face, 0], faces[face, 1], faces[face, 2])) / 6
        )
    return volumes


@kernel
def _vector_areas(vertices: Points, faces: Faces) -> Points:
    areas = np.empty((len(faces), 3))
    for face in range(len(faces)):
        x, y, z = area_of(vertices, faces[face, 0], faces[face, 1], faces[face, 2])
        areas[face, 0], areas[face, 1], areas[face, 2] = x / 2, y / 2, z / 2
    return areas


def unit(vectors: NDArray[np.floating]) -> NDArray[np.floating]:
    """Zero stays zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1)[:, None])


def together(meshes: Sequence[Mesh]) -> Mesh:
    if len(meshes) == 1:
        return meshes[0]
    firsts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)]).tolist()
    faces = [mesh.faces + first for mesh, first in zip(meshes, firsts, strict=False)]
    is_finished = any(mesh.finish for mesh in meshes)
    return Mesh(
        np.vstack([np.empty((0, 3)), *(mesh.vertices for mesh in meshes)]),
        np.vstack([np.empty((0, 3), np.int32), *faces]),
        combined([mesh.some_finish for mesh in meshes]) if is_finished else None,
    )


def welded(mesh: Mesh, progress: Progress = unwatched) -> Mesh:
    """One vertex for each place, to a two-millionth of the size, and no collapsed faces."""
    mesh = mesh.without_spare_vertices()
    progress(0.2)
    low, high = mesh.bounds
    firsts, places = _places(mesh.vertices, low, (2**_WELD_BITS - 1) / ((high - low).max() or 1.0))
    progress(0.8)
    a, b, c = (corners := places[mesh.faces]).T
    return Mesh(mesh.vertices[firsts], corners, mesh.finish).only((a != b) & (b != c) & (c != a))


@kernel
def _places(vertices: Points, low: Points, steps: float) -> tuple[Faces, Faces]:
    """The first vertex in each cell of a fine lattice, and each vertex's place among those."""
    bits = 1
    while 1 << bits < 1.5 * len(vertices):
        bits += 1
    table, keys = np.full(1 << bits, -1, np.int32), np.empty(len(vertices), np.int64)
    firsts, places, count = np.empty(len(vertices), np.int32), np.empty(len(vertices), np.int32), 0
    for vertex in range(len(vertices)):
        key = 0
        for axis in range(3):
            key = key << _WELD_BITS | int(np.rint((vertices[vertex, axis] - low[axis]) * steps))
        slot = (key * 0x2545F4914F6CDD1D >> (64 - bits)) & (len(table) - 1)
        while table[slot] >= 0 and keys[table[slot]] != key:
            slot = (slot + 1) & (len(table) - 1)
        if table[slot] < 0:
            table[slot], keys[count], firsts[count] = count, key, vertex
            count += 1
        places[vertex] = table[slot]
    return firsts[:count], places
