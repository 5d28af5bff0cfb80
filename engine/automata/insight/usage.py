"""The neighbourhoods that one development uses, how often, and where."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.automata.development import Development
from engine.automata.insight.reasons import neighbours_of
from engine.automata.patterns import Cells
from engine.progress import Progress

_MIXERS = np.random.default_rng(0).integers(2**64, size=32, dtype=np.uint64)
"""A neighbourhood's key is a sum with these weights, as its states may not fit in one number."""


class Usage(NamedTuple):
    """A row for each neighbourhood with what follows it, the most used first."""

    development: Development
    neighbours: Cells
    """(rows, neighbours), in the order of the rule's inputs."""
    following: Cells
    counts: NDArray[np.int64]
    busiest_steps: NDArray[np.int64]

    def cells_of(self, row: int, step: int) -> NDArray[np.bool_]:
        """Those that see that neighbourhood at `step`, and go on to that state."""
        frames, problem = self.development.frames, self.development.problem
        if step >= steps_counted(self.development):
            return np.zeros(frames.shape[1:], bool)
        return self._matches(row, neighbours_of(frames[step], problem), frames[step + 1])

    def cells_in_diagram(self, row: int) -> NDArray[np.bool_]:
        """Of a line, at every step but the last."""
        frames, problem = self.development.frames, self.development.problem
        is_lit = self._matches(row, neighbours_of(frames[:-1], problem), frames[1:])
        return np.pad(is_lit, ((0, 1), (0, 0)))

    def _matches(self, row: int, neighbours: list[Cells], following: Cells) -> NDArray[np.bool_]:
        wanted = [*self.neighbours[row], self.following[row]]
        pairs = zip([*neighbours, following], wanted, strict=True)
        return np.asarray(np.logical_and.reduce([seen == state for seen, state in pairs]))


def steps_counted(development: Development) -> int:
    """Where there is a target, what comes after the best step has no part in the score."""
    last = len(development.frames) - 1
    return (development.best_step or last) if development.problem.is_judged else last


def usage_of(development: Development, progress: Progress) -> Usage:
    """Without the neighbourhoods that quiescence decides."""
    frames, problem, steps = development.frames, development.problem, steps_counted(development)
    found = []
    for step in range(steps):
        progress(step / steps)
        box = development.box_up_to(step + 1) if not problem.wraps else ()
        columns = [*neighbours_of(frames[step][box], problem), frames[step + 1][box]]
        rows = np.stack(columns, axis=-1).reshape(-1, len(columns))
        rows = rows[problem.asks_rule(rows[:, :-1])]
        keys, first, counts = np.unique(
            rows @ _MIXERS[: len(columns)], return_index=True, return_counts=True
        )
        found.append((keys, rows[first], counts, np.full(len(keys), step)))
    keys, rows, counts, steps_of = map(np.concatenate, zip(*found, strict=True))
    busiest_first = np.argsort(-counts, kind="stable")
    _, first, kinds = np.unique(keys[busiest_first], return_index=True, return_inverse=True)
    totals = np.bincount(kinds, counts[busiest_first]).astype(np.int64)
    first = busiest_first[first]
    order = np.lexsort([first, -totals])
    rows = rows[first[order]]
    return Usage(development, rows[:, :-1], rows[:, -1], totals[order], steps_of[first[order]])
