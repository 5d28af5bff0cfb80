"""What an automatic search needs from the problem that it is to solve."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from engine.cppn.genome import ACTIVATIONS, Genome
from engine.evolution.settings import SearchSettings
from engine.progress import Progress


class Judged(NamedTuple):
    genome: Genome
    fitness: float
    merit: float | None
    evaluations: int = 1


class Effort(NamedTuple):
    """How hard a climb tries."""

    nanoseconds: float
    """How long it may go without a record, by the judge's estimate."""
    least_patience: int = 0
    """The same, in steps."""
    heat: float = 0.0
    """How readily it takes a step down."""
    draws: int = 0
    """Start from the best of this many random draws of the genome's numbers and functions."""
    functions: tuple[str, ...] = ACTIVATIONS
    draws_regularly: bool = True
    climbs: bool = True
    """If not, it ends with the draws."""

    @staticmethod
    def under(settings: SearchSettings, nanoseconds: float, **values: Any) -> Effort:
        return Effort(
            nanoseconds,
            functions=settings.activations,
            draws_regularly=settings.regular_draws,
            climbs=settings.climbs,
            **values,
        )


class Judge(Protocol):
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    first_inputs: tuple[int, ...]
    """The ids of those that a new genome may link."""
    has_random_starts: bool
    """If so, a score holds for one generation only."""

    @property
    def cost(self) -> float:
        """Rough nanoseconds to judge one genome."""

    @property
    def can_patch(self) -> bool: ...

    @property
    def can_scout(self) -> bool: ...

    @property
    def has_small_table(self) -> bool: ...

    def with_starts(self, seed: int) -> Judge:
        """The judge of one generation, all of whose genomes meet the same starts."""

    def check(self, genome: Genome) -> None:
        """Raise `UserError` if it does not fit."""

    def is_solved(self, fitness: float) -> bool: ...

    def judge(self, genomes: Sequence[Genome], progress: Progress) -> list[Judged]: ...

    def behaviours(self, genomes: Sequence[Genome], progress: Progress) -> NDArray[np.float64]:
        """(genomes, features): what each does, for telling them apart."""

    def can_climb(self, genome: Genome) -> bool: ...

    def climb(self, genome: Genome, effort: Effort, seed: int, progress: Progress) -> Judged:
        """With better numbers and functions, and the same structure."""

    def scout(self, genome: Genome, effort: Effort, seed: int) -> Judged:
        """The best of many random draws of its numbers, with its fitness at a small rehearsal."""

    def anneal_table(
        self, genome: Genome, effort: Effort, most_hidden: int, seed: int, progress: Progress
    ) -> Judged:
        """Taught the best table that annealing finds, with the nodes that this takes."""

    def patch(self, genome: Genome, seed: int, progress: Progress) -> Judged:
        """With a few entries of its table changed, and the nodes that this takes."""
