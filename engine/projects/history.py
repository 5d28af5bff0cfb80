"""What a run remembers: a tree of generations, and the individuals worth keeping."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.evolution.population import PLACES, UNFINISHED, Individual, Population

Origin = Literal["start", "search", "hand", "more", "edit"]

CURVE_COLUMNS = ("number", "best", "mean", "median", "hidden", "links")


class Generation(NamedTuple):
    id: int
    previous: int
    """0 for the first. Two generations with the same `previous` are a branch."""
    number: int
    origin: Origin
    champion: int
    evaluations: int
    seconds: float
    best: float
    mean: float
    median: float
    hidden: float
    links: float
    species: bytes
    """Pairs of little-endian uint32: a species and its size."""
    chosen: tuple[int, ...]
    """The parents that a person picked."""


class Checkpoint(NamedTuple):
    """A generation in full: all that is needed to show it, or to go on from it."""

    generation: Generation
    individuals: tuple[Individual, ...]
    memory: Mapping[str, Any]

    @property
    def population(self) -> Population:
        generation = self.generation
        return Population(generation.number, self.individuals, generation.evaluations, self.memory)

    @property
    def is_unfinished(self) -> bool:
        return UNFINISHED in self.memory

    @property
    def champion(self) -> Individual:
        return next(i for i in self.individuals if i.id == self.generation.champion)


def christened(
    population: Population, generation_id: int, bred_from: Iterable[Individual]
) -> Population:
    """A search's result, with new ids for the newborn and their old ones for those who live on."""
    individuals, may_live_on = [], {parent.id: parent for parent in bred_from}
    for position, individual in enumerate(population.individuals):
        parents, first_id = individual.parents, generation_id * PLACES
        parent = may_live_on.get(parents[0]) if len(parents) == 1 else None
        if parent and parent.genome == individual.genome:
            key, parents, born = may_live_on.pop(parent.id)[:3]
        else:
            key, born = first_id + position, population.number
        individuals.append(Individual(key, parents, born, *individual[3:]))
    return replace(population, individuals=tuple(individuals))


def statistics_of(population: Population) -> tuple[float, float, float, float, float, bytes]:
    """`Generation`'s fields from `best` to `species`."""
    everyone = population.individuals
    fitness = np.array([each.fitness or 0.0 for each in everyone])
    sizes = np.column_stack(np.unique([each.species for each in everyone], return_counts=True))
    return (
        float(fitness.max()),
        float(fitness.mean()),
        float(np.median(fitness)),
        sum([each.genome.hidden_count for each in everyone]) / len(everyone),
        sum([each.genome.link_count for each in everyone]) / len(everyone),
        sizes.astype("<u4").tobytes(),
    )


class Timeline:
    """The generations from the first to the present one. Immutable, and cheap to extend."""

    def __init__(self, generations: Iterable[Generation] = ()) -> None:
        self._generations = list(generations)
        self._length = len(self._generations)
        rows = [_curve_row(generation) for generation in self._generations]
        self._curves = np.array(rows, float).reshape(-1, len(CURVE_COLUMNS))
        self.interventions = tuple(g for g in self._generations if _by_hand(g))

    def extended(self, generation: Generation) -> Timeline:
        """Only for the newest timeline, as they share their storage."""
        longer = Timeline()
        longer._generations, longer._curves = self._generations, self._curves
        if self._length == len(self._curves):
            longer._curves = np.pad(self._curves, ((0, self._length + 64), (0, 0)))
        longer._generations.append(generation)
        longer._curves[self._length] = _curve_row(generation)
        longer._length = self._length + 1
        longer.interventions = self.interventions + ((generation,) if _by_hand(generation) else ())
        return longer

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: int) -> Generation:
        return self._generations[range(self._length)[index]]

    def curve(self, column: str) -> NDArray[np.float64]:
        return self._curves[: self._length, CURVE_COLUMNS.index(column)]

    def nearest(self, number: float) -> Generation:
        index = int(np.searchsorted(self.curve("number"), round(number), side="right")) - 1
        return self[max(0, index)]


def _curve_row(generation: Generation) -> list[float]:
    return [getattr(generation, column) for column in CURVE_COLUMNS]


def _by_hand(generation: Generation) -> bool:
    return generation.origin not in ("start", "search")


def main_line(family: Mapping[int, Individual], individual: Individual) -> Iterator[Individual]:
    """`individual`, its main parent and so on back, for as long as `family` knows them."""
    ancestor: Individual | None = individual
    while ancestor:
        yield ancestor
        ancestor = family.get(ancestor.parents[0]) if ancestor.parents else None
