"""What a cell holds and senses, as a CPPN's named inputs and outputs."""

import numpy as np

from engine.automata.patterns import Cells
from engine.cppn.genome import Genome

CHEMICALS = 16
RGBA = ("red", "green", "blue", "opacity")
ALIVE = 0.1
"""A cell lives while its first chemical is above this."""
PART_NAMES = ("growth", "persistence", "healing")
"""A rule's fitness is their mean."""
LIMIT = 4.0
"""Chemicals are held within this of zero."""


def is_chemical(genome: Genome) -> bool:
    return genome.outputs[0] == "alive"


def states_shown(cells: Cells) -> Cells:
    """Each has a chemical of its own."""
    return np.setdiff1d(cells, np.zeros(1, np.uint8))


def chemical_names(visible: tuple[str, ...]) -> tuple[str, ...]:
    hidden = (f"hidden {number}" for number in range(1, CHEMICALS - len(visible)))
    return "alive", *visible, *hidden


def senses_of(genome: Genome, chemical: int) -> range:
    """The ids of the inputs that tell a cell of it."""
    return range(-1 - chemical, -1 - len(genome.inputs), -CHEMICALS)


def input_names(chemicals: tuple[str, ...], dimensions: int) -> tuple[str, ...]:
    senses = ("", *(f" slope {axis}" for axis in "xyz"[:dimensions]), " surround")
    return tuple(chemical + sense for sense in senses for chemical in chemicals)
