"""Interactive evolution: fifteen individuals a generation, and a person as the judge."""

import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, Protocol

from engine.cppn.genome import Genome
from engine.errors import UserError
from engine.evolution.mutation import Breeder
from engine.evolution.population import Individual, Population
from engine.evolution.search import check_room_for_children
from engine.evolution.settings import Rates
from engine.progress import Progress

GALLERY_SIZE = 15
RANDOM_PARENTS = 3
_RETRIES = 8


class Child(NamedTuple):
    genome: Genome
    parents: tuple[int, ...] = ()
    """Positions among the parents, the main one first."""


class Nursery(Protocol):
    """Makes offspring that are worth a tile: alive, and unlike each other."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    rates: Rates
    original: Genome | None
    """The ancestor of all, which is always on show and so needs no tile."""

    def adopted(self, genome: Genome) -> Genome:
        """One from outside, made ready to be a parent. Raises `UserError` if it does not fit."""

    def offspring(
        self,
        parents: Sequence[Genome],
        count: int,
        breeder: Breeder,
        rng: random.Random,
        progress: Progress,
    ) -> list[Child]:
        """With no parents, random founders."""


class GallerySearch:
    def __init__(self, nursery: Nursery) -> None:
        self.nursery = nursery

    def advance(self, population: Population, rng: random.Random, progress: Progress) -> Population:
        """Random selection, as in the seeded-CPPN paper's Fig. 9. An original is generation 0."""
        individuals = population.individuals
        if not individuals and self.nursery.original:
            return Population(0, (Individual.bred(self.nursery.original),))

        def bred() -> Population:
            parents = rng.sample(individuals, min(RANDOM_PARENTS, len(individuals)))
            return self.breed(population, parents, rng, progress)

        for _ in range(_RETRIES):
            with suppress(UserError):  # they are barren, and nobody is there to choose others
                return bred()
        return bred()

    def breed(
        self,
        population: Population,
        parents: Sequence[Individual],
        rng: random.Random,
        progress: Progress,
    ) -> Population:
        nursery, genomes = self.nursery, [parent.genome for parent in parents]
        survivors = [parent.living_on() for parent in parents if parent.genome != nursery.original]
        check_room_for_children(survivors, GALLERY_SIZE)
        used = [genome.nodes[-1].id + 1 for genome in genomes]
        next_node = max(population.memory.get("next_node", 0), 0, *used)
        breeder = Breeder(nursery.inputs, nursery.outputs, rng, next_node, nursery.rates)
        brood = nursery.offspring(genomes, GALLERY_SIZE - len(survivors), breeder, rng, progress)
        children = [Individual.bred(genome, *(parents[i] for i in of)) for genome, of in brood]
        memory = {"next_node": breeder.next_node}
        return Population(population.number + 1, (*children, *survivors), 0, memory)

    def admit(self, population: Population, newcomer: Individual, progress: Progress) -> Population:
        newcomer = newcomer._replace(genome=self.nursery.adopted(newcomer.genome))
        everyone = (*(individual.living_on() for individual in population.individuals), newcomer)
        # The oldest child makes way, so that parents and earlier edits stay.
        return replace(population, individuals=everyone[-GALLERY_SIZE:])
