"""Make three copies of a pattern, on an unbounded plane that starts with one."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Self

import numpy as np
from pydantic import model_validator

from engine.automata.patterns import Cells
from engine.automata.problems import PAPER_PROBLEMS, PAPER_STEPS, Marks, PatternProblem

if TYPE_CHECKING:
    from engine.automata.kernels.arena import Compiled, Terms

_NEAR_COPY = 0.7


class Replication(PatternProblem):
    goal: str = "replication"

    wraps = False
    invitation = "Copy it three times"
    examples = PAPER_PROBLEMS[4:]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.dimensions == 3:
            raise ValueError("replication needs a flat pattern")
        if self.rewards.stable:
            raise ValueError("the reward for staying on the target is for morphogenesis")
        return self

    @property
    def usual_steps(self) -> int:
        # Additive rules part their copies at powers of two, and with more states need two of them.
        apart = 1 << max(self.shape).bit_length()
        return max(PAPER_STEPS, apart if self.state_count == 2 else 2 * apart)

    def starts(self, rng: np.random.Generator) -> list[Cells]:
        return [self.pattern.cells]

    def scores(self, frames: Iterator[Cells]) -> Iterator[float]:
        from engine.automata.kernels.copying import copy_score, window_of

        window = window_of(self.pattern.cells)
        return (
            copy_score(window, frame) if step else math.nan for step, frame in enumerate(frames)
        )

    def compiled(self, terms: Terms) -> Compiled:
        from engine.automata.kernels import copying

        return copying.compiled(terms, self.wiring, self.pattern.cells)

    @property
    def target(self) -> tuple[str, Cells]:
        return "Pattern to copy", self.pattern.cells

    @property
    def emblem(self) -> Cells:
        three = np.kron([[1, 1], [1, 0]], np.pad(self.pattern.cells, (0, 1)))
        return three[:-1, :-1].astype(np.uint8)

    def marks(self, frame: Cells) -> Marks:
        """The perfect copies, and the wrong cells of the near ones that count toward the score."""
        from engine.automata.kernels.copying import REPLICAS, placement_matches, window_of

        window = window_of(self.pattern.cells)
        matches, size = placement_matches(window, frame), window.cells.size
        corner_of, (rows, columns) = np.subtract(window.cells.shape, 1), self.shape
        perfect = np.argwhere(matches == size) - corner_of + 1
        wrong = [Marks().wrong]
        for best in np.argpartition(matches.ravel(), -REPLICAS)[-REPLICAS:]:
            top, left = place = np.unravel_index(best, matches.shape)
            # One that is just a perfect copy, shifted, would mark that copy's cells as wrong.
            is_echo = (np.abs(perfect - (place - corner_of + 1)) < (rows, columns)).all(1).any()
            if _NEAR_COPY * size < matches.flat[best] < size and not is_echo:
                seen = np.pad(frame, np.repeat(corner_of, 2).reshape(2, 2))[top:, left:]
                misses = np.argwhere(seen[: rows + 2, : columns + 2] != window.cells)
                wrong.append(misses + np.array([top, left]) - corner_of)
        boxes = [(top, left, rows, columns) for top, left in perfect.tolist()]
        return Marks(
            np.vstack(wrong), boxes, "1 copy" if len(boxes) == 1 else f"{len(boxes)} copies"
        )
