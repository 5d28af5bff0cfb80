"""How a rule does on starts that no search sees."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.automata.patterns import Cells


class Case(NamedTuple):
    """One fixed start, such as one size of a firing squad."""

    name: str
    start: Cells
    score: float
    is_solved: bool
    is_seen: bool
    """Whether the search used it."""


class Exam(NamedTuple):
    fitness: float
    """The mean score on the unseen starts, or if a task has only fixed ones, on those."""
    starts: int
    cases: tuple[Case, ...] = ()
    """Where the starts are fixed: all of them."""

    @staticmethod
    def of(cases: Sequence[Case]) -> Exam:
        scores = [case.score for case in [c for c in cases if not c.is_seen] or cases]
        return Exam(float(np.mean(scores)), len(scores), tuple(cases))

    @property
    def rows(self) -> list[dict[str, object]]:
        """Its cases, as JSON."""
        return [
            {"name": case.name, "score": case.score, "solved": case.is_solved, "seen": case.is_seen}
            for case in self.cases
        ]

    @property
    def in_brief(self) -> str:
        if not self.cases:
            return f"{self.fitness:.1%} on {self.starts:,} fresh starts"
        unseen = [case.is_solved for case in self.cases if not case.is_seen]
        seen = [case.is_solved for case in self.cases if case.is_seen]
        rest = f", and {sum(unseen)} of {len(unseen)} unseen" * bool(unseen)
        return f"Solves {sum(seen)} of {len(seen)}{rest}"

    def __str__(self) -> str:
        if not self.cases:
            return f"{self.fitness:.2%} on {self.starts:,} fresh starts"
        text = f"solves {self._solved(True, 'searched starts')}"
        if all(case.is_seen for case in self.cases):
            return text
        return f"{text} and {self._solved(False, 'unseen')}, on which it scores {self.fitness:.3f}"

    def _solved(self, is_seen: bool, noun: str) -> str:
        cases = [case for case in self.cases if case.is_seen == is_seen]
        names = [case.name for case in cases if case.is_solved]
        listed = f" ({', '.join(names)})" * (0 < len(names) < min(len(cases), 13))
        return f"{len(names)} of {len(cases)} {noun}{listed}"


def exam_stream() -> np.random.Generator:
    """The same for every rule, so that they can be compared. A search's seeds are smaller."""
    return np.random.default_rng(2**64)
