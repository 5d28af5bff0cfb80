"""What majority and synchronisation share: the field's standard ring, and how its end is judged."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from engine.automata.exams import Exam
from engine.automata.patterns import Cells
from engine.automata.problems import Marks, Problem
from engine.automata.wiring import Wiring
from engine.cppn.genome import Genome
from engine.progress import Progress, unwatched

if TYPE_CHECKING:
    from engine.automata.kernels.arena import Scorer

USUAL_CELLS = 149
_STARTS = 256

Truths = NDArray[Any]
"""Booleans, or words of them, which `&`, `|` and `~` treat alike."""


class RingProblem(Problem):
    wiring: Wiring = Field(default_factory=lambda: Wiring(radius=3))
    cells: int = Field(
        USUAL_CELLS,
        ge=15,
        le=999,
        title="Cells",
        description="Round the ring: an odd number. Published scores are for 149.",
    )

    has_random_starts = True
    scores_whole_runs = True
    study_generations = 60

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.cells % 2 == 0:
            raise ValueError("the ring needs an odd number of cells")
        if self.wiring != Wiring(radius=3) or self.rewards.count:
            raise ValueError(
                f"{self.goal} sees three cells each way: it takes no other inputs and no rewards"
            )
        return self

    def successes(self, before: Truths, last: Truths, majority: Truths) -> Truths:
        """`before` and `last` are the last two frames, each as whether it is all 0 and whether it
        is all 1. `majority` is whether most of the start was 1."""
        raise NotImplementedError

    @property
    def is_symmetric(self) -> bool:
        """Whether racing tries only rules that are the same mirrored with the states swapped."""
        return False

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.cells,)

    @property
    def state_count(self) -> int:
        return 2

    @property
    def is_quiescent(self) -> bool:
        return False

    @property
    def usual_steps(self) -> int:
        return 2 * self.cells + 2

    def starts(self, rng: np.random.Generator) -> list[Cells]:
        return list(random_rings(rng, _STARTS, self.cells))

    def scores(self, frames: Iterator[Cells]) -> list[float]:
        first, *_ = every = list(frames)
        before, last = (np.array([not frame.any(), frame.all()]) for frame in every[-2:])
        success = self.successes(before, last, np.array(first.sum() > len(first) // 2))
        return [*[math.nan] * (len(every) - 1), float(success)]

    def scorer(self, rng: np.random.Generator) -> Scorer:
        from engine.automata.rings.course import Course

        return Course(self, random_rings(rng, _STARTS, self.cells))

    def examine(self, genome: Genome, progress: Progress = unwatched) -> Exam:
        from engine.automata.rings.course import examine

        self.check(genome)
        return examine(genome, self, progress)

    def marks(self, frame: Cells) -> Marks:
        return Marks(remark=f"{frame.sum()} of {len(frame)} are 1")


def random_rings(rng: np.random.Generator, count: int, cells: int) -> Cells:
    """Each cell is a toss of a coin."""
    tosses = rng.integers(0, 256, (count, -(-cells // 8)), np.uint8)
    return np.unpackbits(tosses, axis=1, count=cells)
