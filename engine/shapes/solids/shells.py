"""Orients a mesh as people bring it, so that its winding number is positive just where it is solid.

A shell is a set of faces joined by edges that exactly two faces share.
"""

from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from engine.kernels import inner_kernel, kernel, signed
from engine.progress import Progress, unwatched
from engine.shapes.solids.mesh import Faces, Mesh, Points, edges_of, grouped, welded

Labels = NDArray[np.int64]

_CRACK = 5e-5
"""Of the mesh's size."""
_TRUSTED_AGREEMENT = 0.8
_MOST_NESTING_TESTS = 200_000_000


class _Edges(NamedTuple):
    """Entry 3f + k is the edge from corner k of face f to the next corner."""

    tails: Faces
    heads: Faces
    order: Faces
    """Entries sorted so that those on one edge are together."""
    starts: Labels
    sizes: Labels


def _edges_of(mesh: Mesh) -> _Edges:
    edges = edges_of(mesh.faces, len(mesh.vertices))
    order, starts = grouped(edges.of_faces.ravel(), len(edges.ends))
    heads = np.roll(mesh.faces, -1, axis=1).ravel()
    return _Edges(mesh.faces.ravel(), heads, order, starts[:-1], np.diff(starts))


@inner_kernel
def root_of(parent: Labels, member: int) -> int:
    """In a forest of sets, which it flattens as it goes."""
    while parent[member] != member:
        parent[member] = parent[parent[member]]
        member = parent[member]
    return member


@kernel
def _components(links: Faces, count: int) -> Labels:
    """For each of `count` nodes a number from 0, which those in one row of `links` share."""
    parent = np.arange(count)
    for link in range(len(links)):
        for k in range(1, links.shape[1]):
            one, other = (
                root_of(parent, signed(links[link, 0])),
                root_of(parent, signed(links[link, k])),
            )
            parent[max(one, other)] = min(one, other)
    labels, found = np.empty(count, np.int64), 0
    for node in range(count):
        root = root_of(parent, node)
        labels[node] = found if root == node else labels[root]
        found += root == node
    return labels


def _without_doubles(faces: Faces) -> tuple[Labels, NDArray[np.bool_]]:
    """Each face once, and whether it also came back to back, which leaves its side unknown."""
    a, b, c = faces.astype(np.uint64).T
    low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    # A hash, as three indices do not fit in 64 bits.
    keys = (low << np.uint64(32) | high) * np.uint64(0x9E3779B97F4A7C15) + (a + b + c)
    _, first, twins, copies = np.unique(keys, True, True, True)
    ascending = np.bincount(twins, (a < b) ^ (b < c) ^ (c < a))
    order = np.argsort(first)
    return first[order], ((ascending > 0) & (ascending < copies))[order]


def oriented(mesh: Mesh, progress: Progress = unwatched) -> Mesh:
    progress(0.0)
    if mesh.is_watertight and not shells_of(mesh).any():
        return mesh.flipped(np.full(len(mesh.faces), mesh.volume < 0))
    single, two_sided = _without_doubles(mesh.faces)
    mesh = mesh.only(single)
    progress(0.1)
    edges, count = _edges_of(mesh), len(mesh.faces)
    progress(0.3)

    # Node f is face f as it is, node f + count the same face flipped; agreeing nodes are joined.
    one, other = (edges.order[edges.starts[edges.sizes == 2] + k] for k in (0, 1))
    clash = (edges.tails[one] == edges.tails[other]) * count
    links = np.empty((2, len(one), 2), np.int32)
    links[0, :, 0], links[0, :, 1] = one // 3, other // 3 + clash
    links[1] = (links[0] + count) % (2 * count)
    progress(0.4)
    sides = _components(links.reshape(-1, 2), 2 * count)
    progress(0.5)
    flipped = sides[:count] > sides[count:]
    shell = np.unique(np.minimum(sides[:count], sides[count:]), return_inverse=True)[1]
    mesh = mesh.flipped(flipped)

    progress(0.55)
    areas = mesh.face_areas + 1e-300
    area = np.bincount(shell, areas)
    # +1 where the file has the whole shell as it is now, −1 where it has it flipped.
    agreement = np.bincount(shell, areas * np.where(flipped, -1, 1) * ~two_sided) / area
    progress(0.6)
    volume = np.bincount(shell, cones_about_centres(mesh, shell, areas))

    progress(0.7)
    rim, seam = (
        edges.order[np.repeat(kind, edges.sizes)] for kind in (edges.sizes == 1, edges.sizes > 2)
    )
    border = np.concatenate([rim, seam])
    lengths = np.linalg.norm(
        mesh.vertices[edges.tails[border]] - mesh.vertices[edges.heads[border]], axis=1
    )
    closed = np.bincount(shell[border // 3], lengths, len(area)) ** 2 < 2 * area

    # A closed shell faces outward. An open patch cannot tell, so it goes with the file's habit.
    trusted = np.abs(agreement) > _TRUSTED_AGREEMENT
    as_filed = np.sign(agreement) * trusted
    overall = np.bincount(shell, mesh.cone_volumes(mesh.bounds.mean(axis=0)))
    habit = np.sign((as_filed * overall)[~closed].sum()) or 1.0
    outward = np.where(volume < 0, -1.0, 1.0)
    sign = np.where(closed | ~trusted, outward, as_filed * habit)
    progress(0.9)
    sign[_cavities(mesh, shell, closed, np.abs(volume), as_filed * outward)] *= -1

    # Where two solids touch, their faces lie back to back between seams: that is no surface.
    touching = np.bincount(shell, ~two_sided) == 0
    touching &= np.bincount(shell[rim // 3], minlength=len(area)) == 0
    touching &= (np.bincount(shell[seam // 3], minlength=len(area)) > 0) & (two_sided.mean() < 0.9)
    return mesh.flipped((sign < 0)[shell]).only(~touching[shell])


def cones_about_centres(mesh: Mesh, labels: Labels, areas: Points) -> NDArray[np.float64]:
    """The signed volume between each face and the centre of the faces with its label."""
    area, corners = np.bincount(labels, areas), mesh.vertices[mesh.faces[:, 0]]
    centres = np.column_stack([np.bincount(labels, areas * axis) / area for axis in corners.T])
    return mesh.cone_volumes(centres[labels])


def shells_of(mesh: Mesh) -> Labels:
    """For each face, a number from 0 that it shares with those across its edges."""
    edges = edges_of(mesh.faces, len(mesh.vertices))
    return _components(edges.of_faces, len(edges.ends))[edges.of_faces[:, 0]]


def clusters_of(mesh: Mesh) -> Labels:
    """Like `shells_of`, but one shared vertex is enough."""
    mesh = mesh.without_spare_vertices()
    return _components(mesh.faces, len(mesh.vertices))[mesh.faces[:, 0]]


def _cavities(
    mesh: Mesh,
    shell: Labels,
    closed: NDArray[np.bool_],
    volume: NDArray[np.float64],
    facing: NDArray[np.float64],
) -> NDArray[np.bool_]:
    """A shell inside a solid one is a cavity, unless the file has them facing the same way.

    `facing` is +1 for outward in the file, −1 for inward, and 0 for unknown.
    """
    cavity = np.zeros(len(volume), bool)
    if len(volume) == 1 or abs(facing.sum()) == len(facing):
        return cavity
    corners = mesh.vertices[mesh.faces[np.argsort(shell, kind="stable")]]
    starts = np.concatenate([[0], np.cumsum(np.bincount(shell))])
    low = np.minimum.reduceat(corners.min(axis=1), starts[:-1])
    high = np.maximum.reduceat(corners.max(axis=1), starts[:-1])
    by_size, tests = np.argsort(volume), 0
    for inner in by_size[closed[by_size]][::-1]:
        around = ((low < low[inner]) & (high > high[inner])).all(axis=1)
        own = corners[starts[inner] : starts[inner + 1]].reshape(-1, 3)
        probes = own[np.concatenate([own.argmin(axis=0), own.argmax(axis=0)])]
        tests += len(volume)
        for outer in by_size[around[by_size]]:
            tests += starts[outer + 1] - starts[outer]
            if _encloses(corners[starts[outer] : starts[outer + 1]], probes):
                cavity[inner] = not cavity[outer] and facing[inner] * facing[outer] <= 0
                break
        if tests > _MOST_NESTING_TESTS:
            break  # only the tiniest shells are left, and they stay solid
    return cavity


@inner_kernel
def _solid_angle(corners: Points, p: Points) -> float:
    ax, ay, az = corners[0, 0] - p[0], corners[0, 1] - p[1], corners[0, 2] - p[2]
    bx, by, bz = corners[1, 0] - p[0], corners[1, 1] - p[1], corners[1, 2] - p[2]
    cx, cy, cz = corners[2, 0] - p[0], corners[2, 1] - p[1], corners[2, 2] - p[2]
    a = np.sqrt(ax * ax + ay * ay + az * az)
    b = np.sqrt(bx * bx + by * by + bz * bz)
    c = np.sqrt(cx * cx + cy * cy + cz * cz)
    triple = ax * (by * cz - bz * cy) + ay * (bz * cx - bx * cz) + az * (bx * cy - by * cx)
    spread = a * b * c + (ax * bx + ay * by + az * bz) * c
    spread += (bx * cx + by * cy + bz * cz) * a + (cx * ax + cy * ay + cz * az) * b
    return float(2 * np.arctan2(triple, spread))


@kernel
def _encloses(triangles: Points, probes: Points) -> bool:
    for probe in probes:
        angle = 0.0
        for triangle in triangles:
            angle += _solid_angle(triangle, probe)
        if abs(angle) < 2 * np.pi:
            return False
    return True


def rims_of(mesh: Mesh) -> tuple[Faces, Faces]:
    """The tails and the heads of the edges that no face runs back along."""
    ends, _, uses = edges_of(mesh.faces, len(mesh.vertices))
    excess = uses[:, 0] - uses[:, 1]
    unmatched = np.flatnonzero(excess)
    unmatched = np.repeat(unmatched, np.abs(excess[unmatched]))
    tails, heads = np.where(excess[unmatched, None] > 0, ends[unmatched], ends[unmatched, ::-1]).T
    return tails, heads


def stitched(mesh: Mesh) -> Mesh:
    """With its hairline cracks closed: where faces' corners were rounded differently."""
    tails, heads = rims_of(mesh)
    if not len(tails):
        return mesh
    rim, sample = np.unique(tails), slice(None, None, 1 + len(tails) // 1000)
    lengths = np.linalg.norm(mesh.vertices[tails[sample]] - mesh.vertices[heads[sample]], axis=1)
    reach = min(_CRACK * mesh.size, float(np.median(lengths)) / 5)
    pairs = scipy.spatial.KDTree(mesh.vertices[rim], balanced_tree=False).query_pairs(
        reach, output_type="ndarray"
    )
    if not len(pairs):
        return mesh
    place = _components(pairs.astype(np.int32), len(rim))
    vertices = mesh.vertices.copy()
    vertices[rim] = vertices[rim[np.unique(place, return_index=True)[1]]][place]
    return welded(mesh._replace(vertices=vertices))


def caps_of(mesh: Mesh) -> Mesh:
    """A fan of triangles over each hole, which together with `mesh` makes a closed surface."""
    ends = rims_of(mesh)
    if not len(ends[0]):
        return Mesh(np.empty((0, 3)), np.empty((0, 3), np.int32))
    rim, (tails, heads) = np.unique(ends, return_inverse=True)
    hole = _components(np.column_stack([tails, heads]).astype(np.int32), len(rim))
    points = mesh.vertices[rim]
    hubs = np.column_stack([np.bincount(hole, axis) / np.bincount(hole) for axis in points.T])
    faces = np.column_stack([heads, tails, len(rim) + hole[tails]]).astype(np.int32)
    return Mesh(np.vstack([points, hubs]), faces)
