"""Ways of keeping genomes: who stays to breed, and by what score."""

import math
import random
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from engine.evolution.judge import Judge
from engine.evolution.population import Individual, Population
from engine.evolution.selection import novelty
from engine.evolution.settings import Species
from engine.evolution.species import speciate
from engine.progress import Progress

CROWDED_SHARE = 0.75
"""With more species than this share of the places, only enough for half of them go on."""
_ARCHIVED_EACH_GENERATION, _ARCHIVE_SIZE = 3, 300


@dataclass(frozen=True)
class Pool:
    """A population as the parents of the next."""

    judge: Judge
    population: Population
    scores: list[float]
    """What selection goes by, for each individual."""
    species: dict[int, list[int]]
    """The positions of those who may breed, by species."""

    @staticmethod
    def of(population: Population, judge: Judge) -> Pool:
        species = defaultdict(list)
        for position, individual in enumerate(population.individuals):
            species[individual.species].append(position)
        scores = [each.merit or each.fitness or 0.0 for each in population.individuals]
        return Pool(judge, population, scores, dict(sorted(species.items())))

    @cached_property
    def ranked(self) -> list[Individual]:
        return sorted(self.population.individuals, key=lambda each: each.standing, reverse=True)

    @property
    def is_solved(self) -> bool:
        return bool(self.ranked) and self.judge.is_solved(self.ranked[0].standing[0])


class Keeper(Protocol):
    def select(self, pool: Pool) -> Pool:
        """Before breeding: change the scores, or leave some out."""

    def keep(
        self, pool: Pool, bred: Population, rng: random.Random, progress: Progress
    ) -> Population:
        """After judging: add to `bred` what the next `select` will need."""


@dataclass(frozen=True)
class Speciation:
    """NEAT's species. `memory` has each one's best mean score and when that was set."""

    settings: Species
    places: int
    """For elites and offspring."""

    def select(self, pool: Pool) -> Pool:
        """Species that have long stopped improving die out."""
        population, records = pool.population, _records(pool.population)
        means = {
            key: math.fsum(pool.scores[i] for i in kin) / len(kin)
            for key, kin in pool.species.items()
        }
        # The better half and the champion's species are safe, so a run cannot die out.
        champions = population.champion.species
        safe = {champions, *sorted(means, key=lambda key: -means[key])[: (len(means) + 1) // 2]}
        # Each takes a place for its elite, so too many would leave none for children.
        is_crowded = len(means) > population.memory.get("most_species", CROWDED_SHARE * self.places)
        by_claim = sorted(means, key=lambda key: (key != champions, -means[key]))
        surviving = {}
        for key in sorted(by_claim[: max(1, self.places // 2) if is_crowded else self.places]):
            if means[key] > records[key][0]:
                records[key] = means[key], population.number
            if key in safe or population.number - records[key][1] < self.settings.stagnation:
                surviving[key] = pool.species[key]
        memory = {**population.memory, "species": [[key, *records[key]] for key in surviving]}
        return replace(pool, population=replace(population, memory=memory), species=surviving)

    def keep(
        self, pool: Pool, bred: Population, rng: random.Random, progress: Progress
    ) -> Population:
        """Each joins the nearest species, which a random one of its last generation represents."""
        before, records = pool.population, _records(pool.population)
        representatives = [
            before.individuals[rng.choice(kin)].genome for kin in pool.species.values()
        ]
        genomes = [individual.genome for individual in bred.individuals]
        nearest = speciate(genomes, representatives, self.settings, progress)
        first_new = before.memory.get("next_species", 1)
        new = range(first_new, first_new + max(0, max(nearest) + 1 - len(pool.species)))
        keys = [*pool.species, *new]
        individuals = tuple(
            Individual(*each[:5], keys[index], each.genome)
            for each, index in zip(bred.individuals, nearest, strict=True)
        )
        living = sorted({keys[index] for index in nearest})
        species = [[key, *records.get(key, (-1.0, bred.number))] for key in living]
        memory = {**bred.memory, "next_species": new.stop, "species": species}
        return replace(bred, individuals=individuals, memory=memory)


def _records(population: Population) -> dict[int, tuple[float, int]]:
    return {key: (best, at) for key, best, at in population.memory.get("species", [])}


class Novelty:
    """Scores a genome by how unlike it behaves to the others, and to an archive in `memory`."""

    def select(self, pool: Pool) -> Pool:
        return replace(pool, scores=list(pool.population.memory["novelty"]))

    def keep(
        self, pool: Pool, bred: Population, rng: random.Random, progress: Progress
    ) -> Population:
        behaviours = pool.judge.behaviours([each.genome for each in bred.individuals], progress)
        archive = pool.population.memory.get("archive", [])
        scores = novelty(behaviours, np.reshape(archive, (-1, behaviours.shape[1])), progress)
        newest = np.argsort(scores, kind="stable")[-_ARCHIVED_EACH_GENERATION:]
        archive = [*archive, *behaviours[newest].tolist()][-_ARCHIVE_SIZE:]
        return replace(bred, memory={**bred.memory, "novelty": scores, "archive": archive})
