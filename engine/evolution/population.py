"""Individuals, and the population that is a search's whole state."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from engine.cppn.genome import Genome

PLACES = 2**14
"""An individual's id is its generation's id × `PLACES` + its position, so replay gives the same."""
UNFINISHED = "unfinished"
"""A key in the `memory` of a generation that was cut short."""
PARTS = "parts"
"""A key in `memory`: rows of a generation's number and what its champion's fitness is made of."""


class Individual(NamedTuple):
    id: int
    parents: tuple[int, ...]
    """Main parent first."""
    born: int
    """The number of the generation in which it first appeared."""
    fitness: float | None
    """None where a person is the judge."""
    merit: float | None
    """What selection goes by when rewards are added to the fitness."""
    species: int
    genome: Genome

    @staticmethod
    def bred(genome: Genome, *parents: Individual) -> Individual:
        """It gets its id and its birth when it joins a run."""
        ids = tuple(dict.fromkeys([parent.id for parent in parents]))
        return Individual(0, ids, 0, None, None, 0, genome)

    def living_on(self) -> Individual:
        """In a search's result, one with its only parent's genome is that parent."""
        return Individual(0, (self.id,), 0, *self[3:])

    @property
    def standing(self) -> tuple[float, float]:
        """The higher, the better a champion. No reward outweighs being closer to a solution."""
        return (self.fitness or 0.0, self.merit or 0.0)

    @property
    def birth_generation(self) -> int:
        return self.id // PLACES

    @property
    def label(self) -> str:
        return f"{self.born}.{self.id % PLACES + 1}"


@dataclass(frozen=True, slots=True)
class Population:
    """By default, the empty one that comes before the first generation."""

    number: int = 0
    individuals: tuple[Individual, ...] = ()
    evaluations: int = 0
    """Developments since the run began."""
    memory: Mapping[str, Any] = field(default_factory=dict)
    """Whatever else the search needs to go on (counters, species), as JSON values."""

    @property
    def champion(self) -> Individual:
        """Of equals, the first."""
        return max(self.individuals, key=lambda individual: individual.standing)
