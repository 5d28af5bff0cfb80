"""What a cell senses: its neighbourhood and perhaps its position, as a CPPN's named inputs."""

from itertools import product
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from engine.cppn.genome import Genome
from engine.errors import UserError
from engine.settings import Settings

Neighbourhood = Literal["von-neumann", "moore", "radius-2"]
Offset = tuple[int, ...]

MOST_RADIUS = 3
_DIRECTIONS = (("below", "above"), ("north", "south"), ("west", "east"))


class Wiring(Settings):
    neighbourhood: Neighbourhood = Field(
        "von-neumann",
        title="Neighbours",
        description="Which cells a cell can see: the four beside it (von Neumann), the corners too "
        "(Moore), or all within two moves. The outer ones start unlinked.",
    )
    position: bool = Field(
        False,
        title="Position inputs",
        description="Adds x, y and the distance from the centre as inputs.",
    )
    sigmoid_inputs: bool = Field(
        False,
        title="Sigmoid inputs",
        description="Passes each neighbour's state through a sigmoid, as the paper's text has it.",
    )
    radius: int = Field(1, ge=1, le=MOST_RADIUS)
    """How far a cell on a line sees. The task sets it."""

    def offsets(self, dimensions: int) -> list[Offset]:
        """North, west, centre, east, south; then below and above; then the outer cells.
        On a line, from west to east."""
        if dimensions == 1:
            return [(move,) for move in range(-self.radius, self.radius + 1)]
        nearest: list[Offset] = [(-1, 0), (0, -1), (0, 0), (0, 1), (1, 0)]
        if dimensions == 3:
            nearest = [*[(0, *offset) for offset in nearest], (-1, 0, 0), (1, 0, 0)]
        if self.neighbourhood == "von-neumann":
            return nearest
        norm = max if self.neighbourhood == "moore" else sum
        limit = 1 if self.neighbourhood == "moore" else 2
        within = [o for o in product(range(-2, 3), repeat=dimensions) if norm(map(abs, o)) <= limit]
        return nearest + [offset for offset in within if offset not in nearest]

    def inputs(self, dimensions: int) -> tuple[str, ...]:
        """The names say how a genome is wired, so a genome file needs no settings beside it."""
        prefix = "sigmoid " if self.sigmoid_inputs else ""
        names = [prefix + _name_of(offset) for offset in self.offsets(dimensions)]
        return (*names, *([*"xyz"[:dimensions], "distance"] if self.position else []))

    def first_inputs(self, dimensions: int) -> tuple[int, ...]:
        """The ids of the inputs that a new genome may link: all but the outer neighbours."""
        outer = range(2 * dimensions + 1, len(self.offsets(dimensions))) if dimensions > 1 else ()
        return tuple(-i - 1 for i in range(len(self.inputs(dimensions))) if i not in outer)

    def state_values(self, states: int, with_wall: bool = False) -> NDArray[np.float64]:
        """A wall comes after the states."""
        values = -1 + 2 * np.arange(states + with_wall) / states
        return 1 / (1 + np.exp(-values)) if self.sigmoid_inputs else values


def _name_of(offset: Offset) -> str:
    if len(offset) == 1 and abs(offset[0]) > 1:
        return f"{_DIRECTIONS[-1][offset[0] > 0]} {abs(offset[0])}"
    moves = zip(_DIRECTIONS[-len(offset) :], offset, strict=True)
    words = [("far " if abs(move) == 2 else "") + pair[move > 0] for pair, move in moves if move]
    return "-".join(words) or "centre"


def output_names(states: int) -> tuple[str, ...]:
    return tuple(f"state {state}" for state in range(states))


def wiring_of(genome: Genome, dimensions: int) -> Wiring:
    radii = range(1, MOST_RADIUS + 1 if dimensions == 1 else 2)
    for values in product(get_args(Neighbourhood), (False, True), (False, True), radii):
        wiring = Wiring(**dict(zip(Wiring.model_fields, values, strict=True)))
        if wiring.inputs(dimensions) == genome.inputs:
            return wiring
    raise _wrong_inputs(genome, Wiring().inputs(dimensions))


def check_fit(genome: Genome, inputs: tuple[str, ...], states: int) -> None:
    if genome.inputs != inputs:
        raise _wrong_inputs(genome, inputs)
    if len(genome.outputs) != states:
        raise UserError(
            f"The genome has {len(genome.outputs)} outputs, but this problem has {states} states "
            "and needs an output for each."
        )


def _wrong_inputs(genome: Genome, wanted: tuple[str, ...]) -> UserError:
    return UserError(
        f"The genome has the wrong inputs for this problem: it reads {', '.join(genome.inputs)}, "
        f"and the problem supplies {', '.join(wanted)}."
    )
