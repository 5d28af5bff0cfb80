"""A run of n cells must become a run of n² cells in one state, and then stay as it is."""

import numpy as np
from numpy.typing import NDArray

STATES = 6
Cells = NDArray[np.int64]


def numbers(values: range, cells: int) -> dict[str, Cells]:
    """The lines are equally long, or a rule could read the answer off the room that it has."""
    return {f"{n}²": np.roll(np.arange(cells) < n, (cells - n) // 2) for n in values}


def starts(rng: np.random.Generator) -> dict[str, Cells]:
    return numbers(range(2, 7), 91)


def unseen(rng: np.random.Generator) -> dict[str, Cells]:
    return numbers(range(7, 13), 331)


def steps(start: Cells) -> int:
    return 3 * int(start.sum()) ** 2 + 8


def score(frames: Cells) -> float:
    last, wanted = frames[-1], int(frames[0].sum()) ** 2
    alive = np.flatnonzero(last)
    if not len(alive) or len(alive) == len(last):
        return 0.0
    run, is_still = last[alive[0] : alive[-1] + 1], (last == frames[-2]).all()
    evenness = np.bincount(run)[1:].max() / len(run)
    if is_still and len(run) == wanted and evenness == 1:
        return 1.0
    closeness = min(len(run), wanted) / max(len(run), wanted)
    return float(closeness * (1 + evenness) * (1 + is_still) / 8)
