"""The flat faces and the bores of a machined part, each of which one click can paint."""

from functools import cached_property
from itertools import pairwise

import numpy as np
import scipy
from numpy.typing import NDArray

from engine.shapes.solids.mesh import Mesh, Points, edges_of, grouped, unit

Flags = NDArray[np.bool_]

_CREASE, _LEVEL = np.cos(np.radians([35, 0.2]))
_SMALLEST_FLAT, _LARGEST_PATCH = 0.004, 0.4
"""Shares of the area."""


class Patches:
    def __init__(self, mesh: Mesh) -> None:
        self.mesh, self._areas = mesh, mesh.face_areas / mesh.face_areas.sum()
        self._normals = np.asarray(unit(mesh.vector_areas))
        edges = edges_of(mesh.faces, len(mesh.vertices))
        sides, starts = grouped(edges.of_faces.ravel(), len(edges.ends))
        shared = starts[:-1][np.diff(starts) == 2]
        self._pairs = np.array([sides[shared], sides[shared + 1]]) // 3
        bends = np.einsum("ij,ij->i", *self._normals[self._pairs])
        self._smooth, self._flat = self._joined(bends > _CREASE), self._joined(bends > _LEVEL)

    def at(self, point: Points) -> Flags | None:
        """The faces of the patch that is nearest. None on a freely curved surface."""
        import trimesh

        corners = self.mesh.vertices[self.mesh.faces]
        away = np.maximum(corners.min(axis=1) - point, point - corners.max(axis=1)).max(axis=1)
        near = np.flatnonzero(away < max(away.min(), 0) + 0.02)
        closest = trimesh.triangles.closest_point(corners[near], np.tile(point, (len(near), 1)))
        face = near[np.linalg.norm(closest - point, axis=1).argmin()]
        smooth: Flags = self._smooth == self._smooth[face]
        flat: Flags = self._flat == self._flat[face]
        if self._is_bore(smooth):
            return smooth
        if self._areas[flat].sum() > _SMALLEST_FLAT or np.array_equal(flat, smooth):
            return flat if flat.sum() > 1 else None
        return smooth if smooth.sum() > 5 and self._is_ruled(smooth) else None

    @cached_property
    def fittings(self) -> Points:
        """A point on each bore and on the base. None, unless there is a bore."""
        order, starts = grouped(self._smooth, int(self._smooth.max()) + 1)
        patches = [order[a:b] for a, b in pairwise(starts) if b - a > 9]
        faces = [patch[0] for patch in patches if self._is_bore(patch)]
        heights = self.mesh.vertices[self.mesh.faces, 2].max(axis=1)
        base = np.flatnonzero(heights < self.mesh.bounds[0, 2] + 1e-5)
        if faces:
            faces += base[np.unique(self._flat[base], return_index=True)[1]].tolist()
        return np.asarray(self.mesh.vertices[self.mesh.faces[faces]].mean(axis=1))

    def _joined(self, is_link: Flags) -> NDArray[np.int32]:
        links = scipy.sparse.coo_array(
            (np.ones(is_link.sum()), self._pairs[:, is_link]), (len(self._areas),) * 2
        )
        return np.asarray(
            scipy.sparse.csgraph.connected_components(links, directed=False)[1], np.int32
        )

    def _is_ruled(self, faces: NDArray[np.bool_ | np.int32]) -> bool:
        """Whether their normals lie on one cone, as those of a cylinder or a countersink do."""
        normals, areas = self._normals[faces], self._areas[faces]
        spreads = np.linalg.eigvalsh(np.cov(normals.T, aweights=areas + 1e-30, ddof=0))
        return bool(spreads[0] < 1e-3 and areas.sum() < _LARGEST_PATCH)

    def _is_bore(self, faces: NDArray[np.bool_ | np.int32]) -> bool:
        """Ruled, turning right round, and facing inward."""
        normals, areas = self._normals[faces], self._areas[faces] + 1e-30
        if len(areas) < 10 or not self._is_ruled(faces):
            return False
        middles = self.mesh.vertices[self.mesh.faces[faces]].mean(axis=1)
        outward = np.einsum("ij,ij->i", middles - np.average(middles, 0, areas), normals)
        is_ring = np.linalg.norm(np.average(normals, 0, areas)) < 0.8
        return bool(is_ring and np.average(outward < 0, weights=areas) > 0.95)
