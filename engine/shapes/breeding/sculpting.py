"""Sends a mesh through a flow, splitting its triangles only where they would not follow it."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.kernels import inner_kernel, kernel
from engine.progress import Progress, stage, unwatched
from engine.shapes.breeding.flow import Flow
from engine.shapes.solids.collisions import crossing_faces, faces_near
from engine.shapes.solids.corners import carried, vertex_of_wedges
from engine.shapes.solids.finish import Indices
from engine.shapes.solids.flipping import Painting, flip_slivers
from engine.shapes.solids.mesh import Edges, Faces, Mesh, Points, edges_of, faces_round, unit
from engine.shapes.solids.vectors import area_of, cross, dot, minus, row

Flags = NDArray[np.bool_]

_ROUNDS, _UNTANGLINGS = 14, 10
_SAMPLE_SPACING = 0.045
"""Along a long edge, so that ribs cannot hide between the samples."""
_LEAST_BOW = 1e-5
_ANY = np.ones(3, bool)
"""A product with it is much quicker than `any` along a short axis."""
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


class _Patch(NamedTuple):
    """Some of the faces, so that a small change costs little in a large mesh."""

    places: NDArray[np.int64]
    faces: Faces
    edges: Edges


class Sculpture:
    """The mesh as split so far: `rest` is where it was, and `moved` where its vertices are.

    A face keeps its number, which goes to its first piece when it is split.
    """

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
            # A face's pieces go together, so that drawing can reuse the vertices that they share.
            order = np.argsort(self._origins, kind="stable")
            rest = carried(rest, self.rest.only(order), self._origins[order])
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
        fewest, allowed = np.inf, 1.5 * len(self._origins) + 20_000
        near = np.ones(len(self._origins), bool)
        for done in range(_UNTANGLINGS):
            through = _crossing_among(self.bare, near, stage(progress, min(done, 0.9), 0.9))
            crossing = through | self._folds(self._patch(near))
            if not crossing.any():
                return True
            crossing &= ~self._crossed_already(crossing, stage(progress, 0.9, 0.9))
            count, is_clear = np.count_nonzero(crossing), not (through & crossing).any()
            # Walls that touch cannot be parted, however finely they are split.
            if not count or count > 4 * fewest + 50 or len(self._origins) + 2 * count > allowed:
                break
            fewest, before = min(fewest, int(count)), self.rest.faces
            self._refine(self._split_longest(crossing), stage(progress, 0.9, 0.9))
            suspect = np.ones(len(self._origins), bool)
            suspect[: len(before)] = crossing | (self.rest.faces[: len(before)] != before) @ _ANY
            near = faces_near(self.bare, suspect)
        return is_clear

    def _folds(self, patch: _Patch) -> Flags:
        own, found = np.zeros(len(patch.faces), bool), np.zeros(len(self._origins), bool)
        _mark_folds(self.rest.vertices, self.moved, patch.faces, patch.edges, own)
        found[patch.places[own]] = True
        return found

    def _crossed_already(self, chosen: Flags, progress: Progress) -> Flags:
        """It is right only for the `chosen` faces."""
        origins = np.zeros(len(self._seed.faces), bool)
        origins[self._origins[chosen]] = True
        return _crossing_among(self._seed, faces_near(self._seed, origins), progress)[self._origins]

    def _split_longest(self, chosen: Flags) -> Flags:
        patch = self._patch_round(chosen)
        sides = patch.edges.of_faces[chosen[patch.places]]
        lengths = np.linalg.norm(
            np.diff(self.rest.vertices[patch.edges.ends[sides]], axis=2), axis=(2, 3)
        )
        marked = np.zeros(len(patch.edges.ends), bool)
        marked[sides[lengths > 0.7 * lengths.max(axis=1, keepdims=True)]] = True
        return self._split(patch, marked)

    def _refine(self, changed: Flags, progress: Progress) -> None:
        """The edges of the other faces are known to be good."""
        detail = self._detail
        shortest = detail.shortest / (2 if self._flow.has_relief else 1)
        for done in range(_ROUNDS):
            if not changed.any():
                return
            progress(share := 1 - 0.5**done)
            vertices, patch = self.rest.vertices, self._patch_round(changed)
            ends, sides, _ = patch.edges
            is_new, starts, samples = _samples(
                vertices, ends, sides, changed[patch.places], shortest
            )
            curves = self._flow.moved(samples, stage(progress, share, share))
            bows = _bows(vertices, self.moved, ends, starts, curves, detail.longest)
            marked = is_new & (bows > min(detail.tolerance, _TOO_LONG))
            if detail.is_exact:
                _mark_slivers(vertices, self.moved, patch.faces, sides, bows, marked)
            room = max(0, detail.most_faces - len(self._origins)) // 2
            if np.count_nonzero(marked) > room:  # the worst come first
                marked[np.argsort(-bows * marked)[room:]] = False
            changed = self._split(patch, marked)

    def _split(self, patch: _Patch, marked: Flags) -> Flags:
        """Halve those edges, if there is room. Returns which faces are new."""
        ends, vertices = patch.edges.ends[marked], self.rest.vertices
        if not len(ends) or len(self._origins) + 2 * len(ends) > self._detail.most_faces:
            return np.zeros(len(self._origins), bool)
        middles = (vertices[ends[:, 0]] + vertices[ends[:, 1]]) / 2
        middle_of = np.full(len(marked), -1, np.int32)
        middle_of[marked] = np.arange(len(vertices), len(vertices) + len(ends))
        vertices = np.vstack([vertices, middles])
        self.moved = np.vstack([self.moved, self._flow.moved(middles)])
        cuts = middle_of.take(patch.edges.of_faces)
        parents = patch.places[np.flatnonzero(cuts >= 0) // 3]
        faces = np.vstack([self.rest.faces, np.empty((len(parents), 3), np.int32)])
        _divide(vertices, faces, patch.places, cuts, len(self._origins))
        changed = np.arange(len(faces)) >= len(self._origins)
        changed[parents] = True
        self.rest = Mesh(vertices, faces)
        self._origins = np.concatenate([self._origins, self._origins[parents]])
        flip_slivers(self.rest, self._origins, self._painting, changed)
        return changed

    def _patch(self, chosen: Flags) -> _Patch:
        faces = self.rest.faces.take(places := np.flatnonzero(chosen), axis=0)
        return _Patch(places, faces, edges_of(faces, len(self.rest.vertices)))

    def _patch_round(self, chosen: Flags) -> _Patch:
        """It has every face on an edge of the `chosen` ones, so those edges may be split."""
        return self._patch(faces_round(self.rest.faces, len(self.rest.vertices), chosen))

    @cached_property
    def _painting(self) -> Painting:
        return Painting.of(self._seed)


def _crossing_among(mesh: Mesh, chosen: Flags, progress: Progress) -> Flags:
    found = np.zeros(len(chosen), bool)
    found[chosen] = crossing_faces(Mesh(*mesh[:2]).only(chosen), progress)
    return found


@inner_kernel
def _length(vertices: Points, a: int, b: int) -> float:
    edge = minus(row(vertices, a), row(vertices, b))
    return float(np.sqrt(dot(edge, edge)))


@kernel
def _samples(
    vertices: Points, ends: Faces, sides: Faces, changed: Flags, shortest: float
) -> tuple[Flags, Indices, Points]:
    """The edges of the `changed` faces, and points along each: edge e's start at `starts[e]`."""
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
    return is_new, starts, samples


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
def _divide(
    vertices: Points, faces: Faces, places: NDArray[np.int64], middles: Faces, count: int
) -> None:
    """Cut the faces at `places` at those `middles` that their edges have. Each cut adds a piece,
    and those follow the first `count` faces."""
    for at, face in enumerate(places):
        cuts, k = 0, 0
        for side in range(3):
            cuts += middles[at, side] >= 0
            if middles[at, side] >= 0 and middles[at, (side + 2) % 3] < 0:
                k = side
        if cuts == 0:
            continue
        a, b, c = faces[face, k], faces[face, (k + 1) % 3], faces[face, (k + 2) % 3]
        ab, bc, ca = middles[at, k], middles[at, (k + 1) % 3], middles[at, (k + 2) % 3]
        made = ((a, ab, ca), (ab, b, bc), (ca, bc, c), (ab, bc, ca))
        if cuts == 1:
            made = ((a, ab, c), (ab, b, c), (a, b, c), (a, b, c))
        elif cuts == 2 and _length(vertices, a, bc) < _length(vertices, ab, c):
            made = ((ab, b, bc), (a, ab, bc), (a, bc, c), (a, b, c))
        elif cuts == 2:
            made = ((ab, b, bc), (a, ab, c), (ab, bc, c), (a, b, c))
        for piece in range(cuts + 1):
            place = count + piece - 1 if piece else face
            faces[place, 0], faces[place, 1], faces[place, 2] = made[piece]
        count += cuts
