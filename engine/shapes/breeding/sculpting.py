"""Sends a mesh through a flow, splitting its triangles only where they would not follow it."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.kernels import inner_kernel, kernel
from engine.progress import Progress, stage, unwatched
from engine.shapes.breeding.flow import Flow
from engine.shapes.solids.collisions import crossing_faces
from engine.shapes.solids.corners import carried, vertex_of_wedges
from engine.shapes.solids.finish import Indices
from engine.shapes.solids.flipping import Painting, flip_slivers
from engine.shapes.solids.mesh import Edges, Faces, Mesh, Points, edges_of, unit
from engine.shapes.solids.vectors import area_of, cross, dot, minus, row

Flags = NDArray[np.bool_]

_ROUNDS, _UNTANGLINGS = 14, 10
_SAMPLE_SPACING = 0.045
"""Along a long edge, so that ribs cannot hide between the samples."""
_LEAST_BOW = 1e-5
_TOO_LONG = 100.0
"""The bow that an edge is given for its length alone."""


class Detail(NamedTuple):
    """Lengths are in workspace units, of which the seed is 1.4."""

    tolerance: float
    """How far an edge may be from the curve that it stands for."""
    shortest: float
    """No shorter edge is looked at. With relief it is half this."""
    most_faces: int
    is_exact: bool = False
    """Whether slivers are split until they cannot turn over."""
    longest: float = np.inf


class Sculpture:
    """The mesh as split so far: `rest` is where it was, and `moved` where its vertices are."""

    def __init__(
        self, seed: Mesh, flow: Flow, detail: Detail, progress: Progress = unwatched
    ) -> None:
        self._seed, self._flow, self._detail = seed, flow, detail
        self.rest = Mesh(seed.vertices, seed.faces)
        self.moved = flow.moved(seed.vertices, stage(progress, 0, 0.4))
        self._origins = np.arange(len(seed.faces), dtype=np.int32)
        if detail.most_faces > len(seed.faces) and (not flow.is_still or detail.longest < np.inf):
            self._refine(np.ones(len(seed.faces), bool), stage(progress, 0.4, 1))

    @property
    def bare(self) -> Mesh:
        return Mesh(self.moved, self.rest.faces)

    def finished(self) -> Mesh:
        """Of a seed that has been through `corners.shaded`, as the result then has."""
        rest = self._seed
        if len(self._origins) > len(rest.faces):
            rest = carried(rest, self.rest, self._origins)
        finish, vertex_of = rest.some_finish, vertex_of_wedges(rest)
        before = np.asarray(unit(finish.normals), np.float64)
        normals = self._flow.normals(rest.vertices[vertex_of], before, self.moved[vertex_of])
        return Mesh(
            self.moved, rest.faces, finish._replace(normals=unit(normals).astype(np.float32))
        )

    def untangle(self, progress: Progress = unwatched) -> bool:
        """Two walls that are nearer than the tolerance can cross where edges cut corners,
        and a sliver can fold over its neighbour. Those faces are split until they do not, unless
        the seed's own already crossed. Returns whether no walls still cross."""
        if self._flow.is_still:
            return True
        already, fewest, allowed = None, np.inf, 1.5 * len(self._origins) + 20_000
        for done in range(_UNTANGLINGS):
            through = crossing_faces(self.bare, stage(progress, min(done, 0.9), 0.9))
            crossing = through.copy()
            _mark_folds(self.rest.vertices, self.moved, self.rest.faces, self._edges, crossing)
            if not crossing.any():
                return True
            if already is None:
                already = crossing_faces(self._seed, stage(progress, 0.9, 0.9))
            count = int((crossing := crossing & ~already[self._origins]).sum())
            is_clear = not (through & crossing).any()
            # Walls that touch cannot be parted, however finely they are split.
            if not count or count > 4 * fewest + 50 or len(self._origins) + 2 * count > allowed:
                break
            fewest = min(fewest, count)
            sides = self._edges.of_faces[crossing]
            lengths = np.linalg.norm(
                np.diff(self.rest.vertices[self._edges.ends[sides]], axis=2), axis=(2, 3)
            )
            marked = np.zeros(len(self._edges.ends), bool)
            marked[sides[lengths > 0.7 * lengths.max(axis=1, keepdims=True)]] = True
            self._refine(self._split(marked), stage(progress, 0.9, 0.9))
        return is_clear

    def _refine(self, changed: Flags, progress: Progress) -> None:
        """The edges of the other faces are known to be good."""
        detail = self._detail
        shortest = detail.shortest / (2 if self._flow.has_relief else 1)
        for done in range(_ROUNDS):
            if not changed.any():
                return
            progress(share := 1 - 0.5**done)
            vertices, (ends, sides, _) = self.rest.vertices, self._edges
            starts, samples = _samples(vertices, ends, sides, changed, shortest)
            curves = self._flow.moved(samples, stage(progress, share, share))
            bows = _bows(vertices, self.moved, ends, starts, curves, detail.longest)
            marked = bows > min(detail.tolerance, _TOO_LONG)
            if detail.is_exact:
                _mark_slivers(vertices, self.moved, self.rest.faces, sides, bows, marked)
            room = max(0, detail.most_faces - len(self._origins)) // 2
            if np.count_nonzero(marked) > room:  # the worst come first
                marked[np.argsort(-bows * marked)[room:]] = False
            changed = self._split(marked)

    def _split(self, marked: Flags) -> Flags:
        """Halve those edges, if there is room. Returns which faces are new."""
        ends, vertices = self._edges.ends[marked], self.rest.vertices
        if not len(ends) or len(self._origins) + 2 * len(ends) > self._detail.most_faces:
            return np.zeros(len(self._origins), bool)
        old, middles = len(vertices), (vertices[ends[:, 0]] + vertices[ends[:, 1]]) / 2
        middle_of = np.full(len(marked), -1, np.int32)
        middle_of[marked] = np.arange(old, old + len(ends))
        vertices = np.vstack([vertices, middles])
        self.moved = np.vstack([self.moved, self._flow.moved(middles)])
        cuts = middle_of[self._edges.of_faces]
        faces, parents = _divided(vertices, self.rest.faces, cuts, int((cuts >= 0).sum()))
        self.rest, self._origins = Mesh(vertices, faces), self._origins[parents]
        changed = np.zeros(len(faces), bool)
        changed[np.flatnonzero(faces.ravel() >= old) // 3] = True
        flip_slivers(self.rest, self._origins, self._painting, changed)
        del self._edges
        return changed

    @cached_property
    def _edges(self) -> Edges:
        return edges_of(self.rest.faces, len(self.rest.vertices))

    @cached_property
    def _painting(self) -> Painting:
        return Painting.of(self._seed)


@inner_kernel
def _length(vertices: Points, a: int, b: int) -> float:
    edge = minus(row(vertices, a), row(vertices, b))
    return float(np.sqrt(dot(edge, edge)))


@kernel
def _samples(
    vertices: Points, ends: Faces, sides: Faces, changed: Flags, shortest: float
) -> tuple[Indices, Points]:
    """Points along each edge of a `changed` face: those of edge e start at `starts[e]`."""
    starts, is_new = np.zeros(len(ends) + 1, np.int32), np.zeros(len(ends), np.bool_)
    for face in range(len(sides)):
        for k in range(3):
            is_new[sides[face, k]] |= changed[face]
    for edge in range(len(ends)):
        length, count = _length(vertices, ends[edge, 0], ends[edge, 1]), 0
        if is_new[edge] and length > shortest:
            count = min(1 + 2 * int(length / _SAMPLE_SPACING / 2 + 0.3), 9)
        starts[edge + 1] = starts[edge] + count
    samples = np.empty((starts[-1], 3))
    for edge in range(len(ends)):
        for at in range(starts[edge], starts[edge + 1]):
            share = (at - starts[edge] + 1) / (starts[edge + 1] - starts[edge] + 1)
            for k in range(3):
                a, b = vertices[ends[edge, 0], k], vertices[ends[edge, 1], k]
                samples[at, k] = a + share * (b - a)
    return starts, samples


@kernel
def _bows(
    vertices: Points, moved: Points, ends: Faces, starts: Indices, curves: Points, longest: float
) -> NDArray[np.float64]:
    """How far each edge's curve strays from it. Sliding along it counts for a little, as that
    shifts a texture."""
    bows = np.zeros(len(ends))
    for edge in range(len(ends)):
        a = row(moved, ends[edge, 0])
        chord, worst = minus(row(moved, ends[edge, 1]), a), 0.0
        for at in range(starts[edge], starts[edge + 1]):
            share = (at - starts[edge] + 1) / (starts[edge + 1] - starts[edge] + 1)
            error = minus(
                minus(row(curves, at), a), (share * chord[0], share * chord[1], share * chord[2])
            )
            across = cross(error, chord)
            worst = max(worst, dot(across, across) / dot(chord, chord), dot(error, error) / 64)
        length = _length(vertices, ends[edge, 0], ends[edge, 1]) if longest < np.inf else 0.0
        bows[edge] = _TOO_LONG + length if length > longest else np.sqrt(worst)
    return bows


@kernel
def _mark_slivers(
    vertices: Points, moved: Points, faces: Faces, edges: Faces, bows: Points, marked: Flags
) -> None:
    """An edge whose bow, where it passes the opposite corner, is half the way there."""
    for face in range(len(faces)):
        for k in range(3):
            if not bows[edges[face, k]] > _LEAST_BOW:
                continue
            a, b, c = faces[face, k], faces[face, (k + 1) % 3], faces[face, (k + 2) % 3]
            base = minus(row(vertices, b), row(vertices, a))
            foot = dot(minus(row(vertices, c), row(vertices, a)), base) / dot(base, base)
            before, after = area_of(vertices, a, b, c), area_of(moved, a, b, c)
            height = np.sqrt(min(dot(before, before), dot(after, after)) / dot(base, base))
            if 4 * foot * (1 - foot) * bows[edges[face, k]] > max(0.4 * height, _LEAST_BOW):
                marked[edges[face, k]] = True


@kernel
def _mark_folds(vertices: Points, moved: Points, faces: Faces, edges: Edges, found: Flags) -> None:
    """Neighbours that faced the same way and now face opposite ways."""
    met = np.full(len(edges.ends), -1, np.int32)
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        after = area_of(moved, a, b, c)
        for k in range(3):
            other = met[edges.of_faces[face, k]]
            met[edges.of_faces[face, k]] = face
            if other < 0:
                continue
            d, e, f = faces[other, 0], faces[other, 1], faces[other, 2]
            theirs = area_of(moved, d, e, f)
            if dot(after, theirs) < 0:
                is_sharp = dot(after, theirs) ** 2 > 0.5 * dot(after, after) * dot(theirs, theirs)
                if is_sharp and dot(area_of(vertices, a, b, c), area_of(vertices, d, e, f)) > 0:
                    found[face] = found[other] = True


@kernel
def _divided(vertices: Points, faces: Faces, middles: Faces, added: int) -> tuple[Faces, Indices]:
    """The faces cut at those `middles` that their edges have, and where each piece came from."""
    pieces = np.empty((len(faces) + added, 3), np.int32)
    parents, count = np.empty(len(pieces), np.int32), 0
    for face in range(len(faces)):
        cuts, k = 0, 0
        for side in range(3):
            cuts += middles[face, side] >= 0
            if middles[face, side] >= 0 and middles[face, (side + 2) % 3] < 0:
                k = side
        a, b, c = faces[face, k], faces[face, (k + 1) % 3], faces[face, (k + 2) % 3]
        ab, bc, ca = middles[face, k], middles[face, (k + 1) % 3], middles[face, (k + 2) % 3]
        made = ((a, ab, ca), (ab, b, bc), (ca, bc, c), (ab, bc, ca))
        if cuts == 0:
            made = ((a, b, c), (a, b, c), (a, b, c), (a, b, c))
        elif cuts == 1:
            made = ((a, ab, c), (ab, b, c), (a, b, c), (a, b, c))
        elif cuts == 2 and _length(vertices, a, bc) < _length(vertices, ab, c):
            made = ((ab, b, bc), (a, ab, bc), (a, bc, c), (a, b, c))
        elif cuts == 2:
            made = ((ab, b, bc), (a, ab, c), (ab, bc, c), (a, b, c))
        for piece in range(cuts + 1):
            pieces[count, 0], pieces[count, 1], pieces[count, 2] = made[piece]
            parents[count] = face
            count += 1
    return pieces, parents
