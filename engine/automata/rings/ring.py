"""What scoring needs to know of a task on a ring, and its random starts."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.automata.patterns import Cells

Truths = NDArray[Any]
"""Booleans, or words of them, which `&`, `|` and `~` treat alike."""


class Ring(NamedTuple):
    cells: int
    steps: int
    successes: Callable[[Truths, Truths, Truths], Truths]
    """See `RingProblem.successes`."""


def random_rings(rng: np.random.Generator, count: int, cells: int) -> Cells:
    """Each cell is a toss of a coin."""
    tosses = rng.integers(0, 256, (count, -(-cells // 8)), np.uint8)
    return np.unpackbits(tosses, axis=1, count=cells)
