"""The seed's own triangles in the forms that Sculpt needs, each made when first wanted."""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from engine.progress import Progress, stage, unwatched
from engine.shapes.solids.corners import shaded
from engine.shapes.solids.mesh import Mesh
from engine.shapes.solids.repair import SHEETS_NOTE, Repaired, repaired
from engine.shapes.solids.shells import shells_of
from engine.shapes.solids.simplifying import simplified
from engine.shapes.solids.solid import Solid

DEBRIS_SHARE = 0.03
"""A part is small if it has less than this share of the volume."""
_FAITHFUL = 0.9
"""The IoU with the solid that a repair must reach."""
_CHECKED_AT = 59
_SLIGHT = 0.03
"""A repair that changes the area by less is not checked."""
_SIMPLIFIED_SHARE = 0.4
"""Of a budget of faces. The rest is room for splitting."""


class Original:
    def __init__(self, solid: Solid) -> None:
        self.mesh, self._solid = solid.mesh, solid
        self._forms: dict[Hashable, Any] = {}
        self._locks = defaultdict[Hashable, threading.Lock](threading.Lock)

    def skin(self, most_faces: int | None = None, progress: Progress = unwatched) -> Mesh:
        """As it looks: `shaded`, and simplified if it has more than `most_faces`."""
        if most_faces is None or len(self.mesh.faces) <= most_faces:
            return self.once("skin", lambda: shaded(self.mesh))
        fewer = int(_SIMPLIFIED_SHARE * most_faces)
        return self.once(most_faces, lambda: simplified(self._coloured(), fewer, progress))

    def repaired(self, progress: Progress = unwatched) -> Repaired | None:
        """As it prints; None if its triangles cannot be made into the solid that they suggest."""

        def make() -> Repaired | None:
            result = repaired(self.mesh, stage(progress, 0, 0.9))
            mended, before = result.mesh, self.mesh
            if mended is before:
                return result
            if not mended.is_watertight:
                return None
            growth = mended.face_areas.sum() / before.face_areas.sum() - 1
            # A sheet suggests no solid, so the more of it there is, the less that can tell.
            least = _FAITHFUL - 2 * growth * (SHEETS_NOTE in result.notes)
            if abs(growth) < _SLIGHT or least <= 0:
                return result
            return result if self._solid.overlap(mended, _CHECKED_AT) > least else None

        return self.once("repaired", make)

    def shaded_solid(self, progress: Progress = unwatched) -> Mesh:
        mended = self.repaired(progress)
        assert mended
        if mended.mesh is self.mesh:
            return self.skin()
        return self.once("shaded solid", lambda: shaded(mended.mesh))

    def central_piece(self, progress: Progress = unwatched) -> Original:
        """Of the large parts, the one that comes nearest the centre, with its cavities."""

        def make() -> Original:
            if (mended := self.repaired(progress)) is None:
                return self
            mesh, shell = mended.mesh, shells_of(mended.mesh)
            volumes, corners = (
                np.bincount(shell, mesh.cone_volumes(np.zeros(3))),
                mesh.vertices[mesh.faces[:, 0]],
            )
            if np.count_nonzero(volumes > 0) == 1:
                return self
            is_large = volumes >= min(DEBRIS_SHARE * volumes.sum(), volumes.max())
            middles = mesh.vertices[mesh.faces].mean(axis=1)
            away = np.minimum((corners**2).sum(axis=1), (middles**2).sum(axis=1))
            piece = shell[np.where(is_large[shell], away, np.inf).argmin()]
            low, high = mesh.only(shell == piece).without_spare_vertices().bounds
            sticks_out = np.bincount(shell, ((corners < low) | (corners > high)).any(axis=1)) > 0
            kept = (shell == piece) | ((volumes < 0) & ~sticks_out)[shell]
            return Original(Solid(mesh.only(kept).without_spare_vertices()))

        return self.once("central piece", make)

    def _coloured(self) -> Mesh:
        return self.skin() if self.mesh.finish and self.mesh.finish.is_coloured else self.mesh

    def once[Form](self, name: Hashable, make: Callable[[], Form]) -> Form:
        with self._locks[name]:
            if name not in self._forms:
                self._forms[name] = make()
            form: Form = self._forms[name]
            return form
