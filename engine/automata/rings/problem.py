"""What majority and synchronisation share: the field's standard ring, and how its end is judged."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Self

import numpy as np
from pydantic import Field, model_validator

from engine.automata.exams import Exam
from engine.automata.patterns import Cells
from engine.automata.problems import Marks, Problem
from engine.automata.rings.ring import Ring, Truths, random_rings
from engine.automata.wiring import Wiring
from engine.cppn.genome import Genome
from engine.progress import Progress, unwatched

if TYPE_CHECKING:
    from engine.automata.kernels.arena import Scorer

USUAL_CELLS = 149
_STARTS = 256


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
        if self.steps == 1:
            raise ValueError(f"{self.goal} needs at least two steps")
        if self.wiring != Wiring(radius=3) or self.rewards.count:
            raise ValueError(
                f"{self.goal} sees three cells each way: it takes no other inputs and no rewards"
            )
        return self

    @staticmethod
    def successes(before: Truths, last: Truths, majority: Truths) -> Truths:
        """`before` and `last` are the last two frames, each as whether it is all 0 and whether it
        is all 1. `majority` is whether most of the start was 1."""
        raise NotImplementedError

    @property
    def is_symmetric(self) -> bool:
        """Whether racing tries only rules that are the same mirrored with the states swapped."""
        return False

    @property
    def ring(self) -> Ring:
        return Ring(self.cells, self.step_count, self.successes)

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

        return Course(self.ring, random_rings(rng, _STARTS, self.cells))

    def examine(self, genome: Genome, progress: Progress = unwatched) -> Exam:
        from engine.automata.rings.course import examine

        self.check(genome)
        return examine(genome, self.ring, progress)

    def marks(self, frame: Cells) -> Marks:
        return Marks(remark=f"{frame.sum()} of {len(frame)} are 1")
