"""Makes a solid of a mesh while keeping its triangles: caps holes, joins overlapping shells, and
cuts. manifold3d does the booleans, and says which face each new one was cut from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import manifold3d
import numpy as np
from numpy.typing import NDArray

from engine.progress import Progress, unwatched
from engine.shapes.solids.corners import carried
from engine.shapes.solids.mesh import Faces, Mesh, Points, together, unit
from engine.shapes.solids.shells import (
    Labels,
    clusters_of,
    cones_about_centres,
    oriented,
    rims_of,
    shells_of,
)

_SHEET_THICKNESS = 0.01
"""Of the mesh's size."""
_FLAT = 1e-4
"""A patch is flat if, capped, it would hold less than this × its area^1.5."""
_SLIVER = 2e-5
"""Of the mesh's size: the mean thickness of a shell that is only a join's rounding."""
SHEETS_NOTE = "Sheets with no thickness were given some."
_BOX = np.array(
    [[0, 1, 3], [0, 3, 2], [4, 6, 7], [4, 7, 5], [0, 4, 5], [0, 5, 1],
     [2, 3, 7], [2, 7, 6], [0, 2, 6], [0, 6, 4], [1, 5, 7], [1, 7, 3]], np.int32
)  # fmt: skip


class Repaired(NamedTuple):
    mesh: Mesh
    """The very one that was given, if nothing was wrong with it."""
    notes: list[str]


def repaired(mesh: Mesh, progress: Progress = unwatched) -> Repaired:
    """`mesh` has been through `shells.oriented`. The result is empty if it bounds nothing."""
    notes, is_watertight = [], mesh.is_watertight
    if not is_watertight:
        for mend, note in (
            (_with_thick_sheets, SHEETS_NOTE),
            (_capped, "Holes in the original were capped."),
        ):
            progress(0.1)
            before, mesh = mesh, mend(mesh)
            notes += [note] * (mesh is not before)
        is_watertight = mesh.is_watertight
    progress(0.3)
    if is_watertight and not shells_of(mesh).any():
        return Repaired(mesh, notes)
    parts = [part for part in _manifold(mesh).decompose() if part.volume() > 0]
    progress(0.6)
    union = _evaluated(manifold3d.Manifold.batch_boolean(parts, manifold3d.OpType.Add))
    progress(0.9)
    if union.surface_area() < (1 - 1e-7) * sum(part.surface_area() for part in parts):
        notes.append("Overlapping shells were joined.")
    elif is_watertight and np.isclose(union.volume(), mesh.volume):
        return Repaired(mesh, notes)
    return Repaired(_without_slivers(_mesh_of(union, mesh)), notes)


def subtracted(body: Mesh, holes: Sequence[Mesh]) -> Mesh:
    """Of meshes as they come."""
    solids = [repaired(oriented(mesh)).mesh for mesh in (body, *holes)]
    firsts = np.cumsum([0, *(len(solid.faces) for solid in solids)]).tolist()
    operands = [_manifold(solid, first) for solid, first in zip(solids, firsts, strict=False)]
    rest = manifold3d.Manifold.batch_boolean(operands, manifold3d.OpType.Subtract)
    return _mesh_of(_evaluated(rest), solids[0])


def cut_below(solid: Mesh, height: float) -> Mesh:
    low, high = solid.bounds + solid.size * np.array([[-1], [1]])
    high[2] = height
    box = Mesh(np.where(np.argwhere(np.ones((2, 2, 2))), high, low), _BOX)
    return without(solid, box)


def without(solid: Mesh, hole: Mesh) -> Mesh:
    """Of two solids."""
    return _mesh_of(_evaluated(_manifold(solid) - _manifold(hole, len(solid.faces))), solid)


def section_of(solid: Mesh, height: float) -> list[Points]:
    """Its outlines at that height, counter-clockwise round the material."""
    return [np.array(outline) for outline in _manifold(solid).slice(height).to_polygons()]


def _manifold(mesh: Mesh, first_face: int = 0) -> Any:
    numbers = np.arange(first_face, first_face + len(mesh.faces), dtype=np.uint64)
    filed = manifold3d.Mesh64(
        np.ascontiguousarray(mesh.vertices), mesh.faces.astype(np.uint64, "C"), face_id=numbers
    )
    return manifold3d.ExecutionContext().from_mesh(filed)  # only these let go of the GIL


def _evaluated(solid: Any) -> Any:
    solid = solid.with_context(manifold3d.ExecutionContext())
    return solid if solid.status() == manifold3d.Error.NoError else manifold3d.Manifold()


def _mesh_of(solid: Any, source: Mesh) -> Mesh:
    filed = solid.to_mesh64()
    mesh = Mesh(np.array(filed.vert_properties[:, :3]), filed.tri_verts.astype(np.int32))
    origins = np.asarray(filed.face_id).astype(np.int32)
    return carried(source, mesh, np.where(origins < len(source.faces), origins, np.int32(-1)))


def _with_faces(
    mesh: Mesh, vertices: Points, faces: NDArray[np.integer], origins: NDArray[np.integer]
) -> Mesh:
    more = Mesh(vertices, np.vstack([mesh.faces, faces]).astype(np.int32))
    return carried(mesh, more, np.append(np.arange(len(mesh.faces)), origins).astype(np.int32))


def _with_thick_sheets(mesh: Mesh) -> Mesh:
    cluster, areas = clusters_of(mesh), mesh.face_areas + 1e-300
    area, cones = np.bincount(cluster, areas), cones_about_centres(mesh, cluster, areas)
    facing = np.array([np.bincount(cluster, axis) for axis in mesh.vector_areas.T], float).T
    is_one_sided = np.linalg.norm(facing, axis=1) > 0.5 * area
    is_flat = np.bincount(cluster, np.abs(cones)) < _FLAT * area**1.5
    is_sheet = (is_one_sided & (is_flat | _crosses_its_cap(mesh, cluster, facing)))[cluster]
    if not is_sheet.any():
        return mesh
    sheets = mesh.only(is_sheet).without_spare_vertices()
    backward = np.empty_like(sheets.vertices)
    backward[sheets.faces] = -unit(facing)[cluster[is_sheet], None] * _SHEET_THICKNESS * mesh.size
    (tails, heads), count = rims_of(sheets), len(sheets.vertices)
    added = [
        sheets.faces[:, ::-1] + count,
        np.column_stack([heads, tails, tails + count]),
        np.column_stack([heads, tails + count, heads + count]),
    ]
    origins = np.append(np.arange(len(sheets.faces)), np.full(2 * len(tails), -1))
    vertices = np.vstack([sheets.vertices, sheets.vertices + backward])
    slabs = _with_faces(sheets, vertices, np.vstack(added), origins)
    return together([mesh.only(~is_sheet).without_spare_vertices(), slabs])


def _crosses_its_cap(mesh: Mesh, cluster: Labels, facing: Points) -> NDArray[np.bool_]:
    """For each cluster: a landscape does, and a dome does not."""
    cluster_of, (rim, _) = np.zeros(len(mesh.vertices), np.int64), rims_of(mesh)
    cluster_of[mesh.faces] = cluster[:, None]
    heights = np.einsum("ij,ij->i", mesh.vertices, unit(facing)[cluster_of])
    count = len(facing)
    level = np.bincount(cluster_of[rim], heights[rim], count) / np.bincount(
        cluster_of[rim], minlength=count
    ).clip(1)
    volumes = (heights[mesh.faces].mean(axis=1) - level[cluster]) * mesh.face_areas
    return np.asarray(
        np.abs(np.bincount(cluster, volumes)) < 0.9 * np.bincount(cluster, np.abs(volumes))
    )


def _without_slivers(mesh: Mesh) -> Mesh:
    if not len(mesh.faces):
        return mesh
    shell = shells_of(mesh)
    volumes = np.bincount(
        shell,
        mesh.cone_volumes(
            mesh.vertices[mesh.faces[np.unique(shell, return_index=True)[1], 0]][shell]
        ),
    )
    is_real = np.abs(volumes) > _SLIVER * mesh.size * np.bincount(shell, mesh.face_areas) / 2
    return mesh.only(is_real[shell]).without_spare_vertices()


def _capped(mesh: Mesh) -> Mesh:
    caps = [_cap(mesh.vertices, np.array(loop)) for loop in _loops(*rims_of(mesh))]
    if not caps:
        return mesh
    faces = np.vstack(caps)
    return _with_faces(mesh, mesh.vertices, faces, np.full(len(faces), -1))


def _loops(tails: Faces, heads: Faces) -> Iterator[list[int]]:
    """The rims walked backward, as loops that visit no vertex twice."""
    onward = defaultdict[int, list[int]](list)
    for tail, head in zip(tails.tolist(), heads.tolist(), strict=True):
        onward[head].append(tail)
    for start in list(onward):
        path, places = [start], {start: 0}
        while onward[path[-1]]:
            vertex = onward[path[-1]].pop()
            if vertex in places:
                yield path[places[vertex] :]
                while path[-1] != vertex:
                    del places[path.pop()]
            else:
                places[vertex] = len(path)
                path.append(vertex)


def _cap(vertices: Points, loop: NDArray[np.int64]) -> NDArray[np.int64]:
    """Triangulated in the plane that fits it best, so that a concave hole is not overshot."""
    if len(loop) == 3:
        return loop[None]
    points = vertices[loop] - vertices[loop].mean(axis=0)
    outline = points @ np.linalg.svd(points, full_matrices=False)[2][:2].T
    x, y = outline.T
    outline[:, 1] *= -1 if (x * np.roll(y, -1) - y * np.roll(x, -1)).sum() < 0 else 1
    return np.asarray(loop[manifold3d.triangulate([outline], allow_convex=False)])
