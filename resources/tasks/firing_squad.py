"""A line of soldiers must all fire in the same step, on an order that starts at one end."""

import numpy as np
from numpy.typing import NDArray

STATES = 6
WALLS = True
GENERAL, FIRE = 1, STATES - 1
Cells = NDArray[np.int64]


def squads(sizes: range) -> dict[str, list[int]]:
    return {f"{size} cells": [GENERAL] + [0] * (size - 1) for size in sizes}


def starts(rng: np.random.Generator) -> dict[str, list[int]]:
    return squads(range(2, 11))


def unseen(rng: np.random.Generator) -> dict[str, list[int]]:
    return squads(range(11, 31))


def steps(start: Cells) -> int:
    return 3 * len(start)


def score(frames: Cells) -> float:
    """No rule for every size can fire before the order has been to the far end and back."""
    firing = (frames == FIRE).sum(axis=1)
    size, first = frames.shape[1], (firing > 0).argmax()
    if firing[first] == size and first >= 2 * size - 2:
        return 1.0
    return float(0.5 * firing[first] / size * min(1, first / (2 * size - 2)))
