"""A seed with a person's paint on it, and the field of each gate that a genome can name."""

import re
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engine.errors import UserError
from engine.shapes.breeding.stages import memberships
from engine.shapes.seed import Seed
from engine.shapes.settings import Paint
from engine.shapes.solids.mesh import Field, Points


class Painted:
    def __init__(self, seed: Seed, paint: Paint | None = None) -> None:
        self.seed, self.paint = seed, paint or Paint()
        self.strokes = self.paint.up_to(self.paint.latest)

    @cached_property
    def kept(self) -> Field | None:
        """What stays exactly as it is in the seed, in every object."""
        is_used = any(stroke.use == "keep" for stroke in self.strokes)
        return self.seed.canvas.kept(self.strokes) if is_used else None

    @cached_property
    def region(self) -> str | None:
        """The gate within which children are to differ from their parents, if one is painted."""
        number = self.paint.latest
        while number and self.paint.strokes[number - 1].use == "keep":
            number = self.paint.strokes[number - 1].after
        name = f"region {number}"
        return name if number and self._field_of(name) is not None else None

    def freedom_at(self, points: Points) -> NDArray[np.float32]:
        """From 0 where a child cannot change to 1."""
        free = np.ones(len(points), np.float32)
        if self.region:
            free *= memberships(self.ramp(self.region), points)
        return free if self.kept is None else free * (1 - memberships(self.kept, points))

    def is_region(self, gate: str) -> bool:
        return gate not in self.seed.anatomy.names

    def ramp(self, gate: str) -> Field:
        if not self.is_region(gate):
            return self.seed.anatomy.ramp(gate)
        if (field := self._field_of(gate)) is None:
            raise UserError(f"The genome changes the {gate}, which this object does not have.")
        return field

    def _field_of(self, region: str) -> Field | None:
        match = re.fullmatch(r"region ([0-9]{1,9})", region)
        if not match or int(match[1]) > len(self.paint.strokes):
            return None
        return self.seed.canvas.only(self.paint.up_to(int(match[1])))
