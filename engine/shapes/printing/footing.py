"""What a print rests on, and what of it hangs in the air."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.shapes.placing import balance
from engine.shapes.solids.mesh import Mesh, Points, unit
from engine.shapes.solids.repair import section_of

LAYER = 0.2
"""In millimetres."""
STEEPEST_OVERHANG = 55
"""In degrees from the upright. Most printers manage that much without supports."""
_GRIP = 0.004
"""The first layer's least area, in squares of the height, for a print to stay on the bed."""


class FirstLayer(NamedTuple):
    """In millimetres."""

    outlines: list[Points]
    """Each is (corners, 2). A hole runs clockwise."""
    centre: Points
    """The point that the centre of mass is above."""
    is_balanced: bool
    height: float

    @property
    def area(self) -> float:
        return sum(map(_area_of, self.outlines))

    @property
    def patches(self) -> int:
        return sum(_area_of(outline) > 0 for outline in self.outlines)

    @property
    def grips(self) -> bool:
        return self.area >= _GRIP * self.height**2

    @property
    def stands(self) -> bool:
        return self.is_balanced and self.grips


def first_layer(solid: Mesh, millimetres: float) -> FirstLayer:
    low, high = solid.bounds[:, 2]
    weights = solid.cone_volumes(np.zeros(3))
    centre = sum(weights @ solid.vertices[corner] for corner in solid.faces.T) / (4 * weights.sum())
    outlines = section_of(solid, low + _layer_in(solid, millimetres))
    # The margin is what a ball's underside alone would cover.
    is_balanced = balance(solid.vertices, np.asarray(centre)) > 0.02
    sized = [outline * millimetres for outline in outlines]
    return FirstLayer(
        sized, np.asarray(centre)[:2] * millimetres, is_balanced, (high - low) * millimetres
    )


def overhanging(mesh: Mesh, millimetres: float) -> NDArray[np.bool_]:
    """For each face: whether it looks down too steeply, and is clear of the bed."""
    is_steep = unit(mesh.vector_areas)[:, 2] < -np.sin(np.radians(STEEPEST_OVERHANG))
    bed = mesh.bounds[0, 2] + 3 * _layer_in(mesh, millimetres)
    return np.asarray(is_steep & (mesh.vertices[mesh.faces, 2].max(axis=1) > bed))


def _layer_in(mesh: Mesh, millimetres: float) -> float:
    """A model that is too small to print is judged as if it were 50 layers high."""
    return min(LAYER / millimetres, float(np.ptp(mesh.bounds[:, 2])) / 50)


def _area_of(outline: Points) -> float:
    x, y = outline.T
    return float((x * np.roll(y, -1) - y * np.roll(x, -1)).sum() / 2)
