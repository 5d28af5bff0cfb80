"""Lays objects out side by side on a printer's bed."""

from collections.abc import Sequence

import numpy as np

from engine.shapes.solids.mesh import Mesh

_GAP = 6.0


def arranged(meshes: Sequence[Mesh]) -> list[Mesh]:
    """In rows that make about a square, in their order, each on z = 0. They are in millimetres."""
    sides = np.array([np.ptp(mesh.bounds, axis=0)[:2] + _GAP for mesh in meshes])
    width = max(sides[:, 0].max(), 1.15 * np.sqrt(sides.prod(axis=1).sum()))
    placed, x, y, next_row = [], 0.0, 0.0, 0.0
    for mesh, (across, deep) in zip(meshes, sides.tolist(), strict=True):
        if x and x + across > width:
            x, y = 0.0, next_row
        placed.append(
            mesh._replace(vertices=mesh.vertices - mesh.bounds[0] + (x + _GAP, y + _GAP, 0))
        )
        x, next_row = x + across, max(next_row, y + deep)
    return placed
