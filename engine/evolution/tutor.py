"""What a search that learns needs from a problem whose weights can be set by gradient."""

from typing import NamedTuple, Protocol

from engine.cppn.genome import Genome
from engine.progress import Progress


class Report(NamedTuple):
    fitness: float
    merit: float
    """It tells apart genomes of equal fitness."""
    parts: tuple[float, ...]
    """What the fitness is made of, for the curves."""


class Lesson(Protocol):
    """One genome as it learns."""

    @property
    def genome(self) -> Genome:
        """With what it has learnt written back."""

    @property
    def loss(self) -> float:
        """Lessons with one seed meet the same exercises, so theirs can be compared."""

    def step(self) -> None: ...


class Tutor(Protocol):
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    evolves: bool
    """If not, one fixed network learns, for comparison."""

    def check(self, genome: Genome) -> None:
        """Raise `UserError` if it does not fit."""

    def lesson(
        self, genome: Genome, parent: Genome | None, age: int, seed: int, progress: Progress
    ) -> Lesson:
        """It dwells on what `parent` got wrong. The more steps have gone before, `age`, the more
        gently it learns."""

    def report(self, genome: Genome, progress: Progress) -> Report: ...
