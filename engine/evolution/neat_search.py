"""NEAT as the CA-NEAT paper ran it: species, stagnation, elitism and sigma-scaled selection."""

import math
import random
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from engine.cppn.genome import Genome
from engine.evolution.population import PAPER_RATES, Breeder
from engine.evolution.search import Cohort, Member, random_stream
from engine.evolution.selection import novelty, offspring_counts, sigma_scaled
from engine.evolution.settings import SearchSettings
from engine.evolution.species import speciate
from engine.progress import Progress, stage, unwatched
from engine.threads import spread

BREEDING_SHARE = 0.2
_LITTER = 20
_ARCHIVED_EACH_GENERATION = 3
_ARCHIVE_SIZE = 300


class Judged(NamedTuple):
    genome: Genome
    fitness: float
    merit: float | None
    evaluations: int = 1


class Task(Protocol):
    """What an automatic search needs from the problem that judges it."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    first_inputs: tuple[int, ...]

    def check(self, genome: Genome) -> None: ...

    def judge(self, genomes: Sequence[Genome], progress: Progress) -> list[Judged]: ...

    def behaviours(self, genomes: Sequence[Genome], progress: Progress) -> NDArray[np.float64]: ...


class Species(NamedTuple):
    best_mean: float
    improved_at: int
    members: list[int]


class NeatSearch:
    """`memory` holds the id counters, each species' record and, for novelty search, the archive."""

    rates = PAPER_RATES

    def __init__(self, task: Task, settings: SearchSettings) -> None:
        self._task, self._settings = task, settings

    def warm_up(self) -> Genome:
        """Load the kernels, so that no generation's time includes it."""
        genome = Breeder(self._task.inputs, self._task.outputs, random_stream()).founder([])
        self._task.judge([genome], unwatched)
        speciate([genome], [], 1.0)
        return genome

    def start(self, rng: random.Random, progress: Progress) -> Cohort:
        nobody = Cohort(0, (), 0, {"next_node": 0, "next_species": 1, "species": []})
        breeder = self._breeder(nobody, rng)
        founders = [
            Member(breeder.founder(self._task.first_inputs))
            for _ in range(self._places_for_offspring())
        ]
        return self._settle(nobody, iter(founders), {}, breeder, rng, progress)

    def advance(self, cohort: Cohort, rng: random.Random, progress: Progress) -> Cohort:
        scores = self._selection_scores(cohort)
        species, breeder = self._surviving_species(cohort, scores), self._breeder(cohort, rng)
        brood = self._brood(cohort, scores, species, breeder, rng)
        return self._settle(cohort, brood, species, breeder, rng, progress)

    def _brood(
        self,
        cohort: Cohort,
        scores: list[float],
        species: dict[int, Species],
        breeder: Breeder,
        rng: random.Random,
    ) -> Iterator[Member]:
        """The champion comes first, so that it stays the champion among equals."""
        members, champion = cohort.members, cohort.champion
        species_scores = [[scores[i] for i in kin.members] for kin in species.values()]
        counts = offspring_counts(species_scores, self._places_for_offspring())
        yield members[champion]._replace(parents=(champion,))
        for kin, count in zip(species.values(), counts, strict=True):
            ranked = sorted(kin.members, key=lambda i: -scores[i])
            if champion not in kin.members:
                yield members[ranked[0]]._replace(parents=(ranked[0],))
            pool = ranked[: max(2, math.ceil(BREEDING_SHARE * len(ranked)))]
            mates = rng.choices(pool, sigma_scaled([scores[i] for i in pool]), k=2 * (count - 1))
            for main, other in zip(mates[::2], mates[1::2], strict=True):
                if scores[other] > scores[main]:
                    main, other = other, main
                child = breeder.child(members[main].genome, members[other].genome)
                yield Member(child, (main,) if main == other else (main, other))

    def breed(
        self, cohort: Cohort, parents: Sequence[Genome], rng: random.Random, progress: Progress
    ) -> Cohort:
        breeder = self._breeder(cohort, rng)
        brood = [Member(genome, (i,)) for i, genome in enumerate(parents)]
        while len(brood) < self._settings.population:
            progress(0.0)
            main, other = len(brood) % len(parents), rng.randrange(len(parents))
            child = breeder.child(parents[main], parents[other])
            brood.append(Member(child, (main,) if main == other else (main, other)))
        judged = self._task.judge([member.genome for member in brood], progress)
        return self._gather(cohort, brood, judged, self._species_of(cohort), breeder, rng, progress)

    def admit(self, cohort: Cohort, genome: Genome, progress: Progress) -> Cohort:
        self._task.check(genome)
        members = [member._replace(parents=(i,)) for i, member in enumerate(cohort.members)]
        members.remove(min(reversed(members), key=lambda member: member.standing))
        judged = [Judged(m.genome, m.fitness or 0.0, m.merit, 0) for m in members]
        judged += self._task.judge([genome], progress)
        rng = random_stream("admit", cohort.number)
        breeder = self._breeder(cohort, rng)
        species = self._species_of(cohort)
        return self._gather(
            cohort, [*members, Member(genome)], judged, species, breeder, rng, progress
        )

    def _places_for_offspring(self) -> int:
        return self._settings.population

    def _settle(
        self,
        cohort: Cohort,
        brood: Iterator[Member],
        species: dict[int, Species],
        breeder: Breeder,
        rng: random.Random,
        progress: Progress,
    ) -> Cohort:
        """Only breeding holds the GIL, so one litter is judged while the next is bred."""
        bred: list[Member] = []
        taking_turns, size = threading.Lock(), self._places_for_offspring()

        def judge_a_litter(_: int) -> tuple[int, list[Judged]]:
            with taking_turns:
                first = len(bred)
                bred.extend(islice(brood, _LITTER))
                genomes = [member.genome for member in bred[first:]]
            return first, self._task.judge(
                genomes, stage(progress, first / size, (first + len(genomes)) / size)
            )

        litters = sorted(spread(judge_a_litter, range(0, size, _LITTER)))
        judged = [result for _, litter in litters for result in litter]
        return self._gather(cohort, bred, judged, species, breeder, rng, progress)

    def _breeder(self, cohort: Cohort, rng: random.Random) -> Breeder:
        task = self._task
        return Breeder(task.inputs, task.outputs, rng, cohort.memory["next_node"], self.rates)

    def _selection_scores(self, cohort: Cohort) -> list[float]:
        if self._settings.novelty:
            return list(cohort.memory["novelty"])
        return [member.merit or member.fitness or 0.0 for member in cohort.members]

    def _species_of(self, cohort: Cohort) -> dict[int, Species]:
        members = defaultdict(list)
        for index, member in enumerate(cohort.members):
            members[member.species].append(index)
        return {key: Species(best, at, members[key]) for key, best, at in cohort.memory["species"]}

    def _surviving_species(self, cohort: Cohort, scores: list[float]) -> dict[int, Species]:
        species = self._species_of(cohort)
        means = {
            key: math.fsum(scores[i] for i in s.members) / len(s.members)
            for key, s in species.items()
        }
        # The better half and the champion's species are safe, so a run cannot die out.
        champions = cohort.members[cohort.champion].species
        safe = {champions, *sorted(species, key=lambda key: -means[key])[: (len(species) + 1) // 2]}
        # Each needs a place for its elite.
        by_claim = sorted(species, key=lambda key: (key != champions, -means[key]))
        surviving = {}
        for key in sorted(by_claim[: self._places_for_offspring()]):
            kin = species[key]
            if means[key] > kin.best_mean:
                surviving[key] = Species(means[key], cohort.number, kin.members)
            elif key in safe or cohort.number - kin.improved_at < self._settings.stagnation:
                surviving[key] = kin
        return surviving

    def _gather(
        self,
        previous: Cohort,
        brood: list[Member],
        judged: list[Judged],
        species: dict[int, Species],
        breeder: Breeder,
        rng: random.Random,
        progress: Progress,
    ) -> Cohort:
        """Sort the judged brood into species, each represented by a random former member."""
        genomes = [result.genome for result in judged]
        representatives = [previous.members[rng.choice(s.members)].genome for s in species.values()]
        places = speciate(genomes, representatives, self._settings.species_threshold)
        first_new = previous.memory["next_species"]
        keys = [*species, *range(first_new, first_new + max(places) + 1 - len(species))]
        members = tuple(
            Member(result.genome, member.parents, result.fitness, keys[place], result.merit)
            for member, result, place in zip(brood, judged, places, strict=True)
        )
        number = previous.number + 1
        memory: dict[str, Any] = {
            "next_node": breeder.next_node,
            "next_species": first_new + len(keys) - len(species),
            "species": [
                [key, *(species[key][:2] if key in species else (-1.0, number))]
                for key in sorted({member.species for member in members})
            ],
        }
        evaluations = previous.evaluations + sum(result.evaluations for result in judged)
        if self._settings.novelty:
            behaviours = self._task.behaviours(genomes, progress)
            archive = previous.memory.get("archive", [])
            memory["novelty"] = novelty(behaviours, np.reshape(archive, (-1, behaviours.shape[1])))
            newest = np.argsort(memory["novelty"], kind="stable")[-_ARCHIVED_EACH_GENERATION:]
            memory["archive"] = [*archive, *behaviours[newest].tolist()][-_ARCHIVE_SIZE:]
            evaluations += len(genomes)
        return Cohort(number, members, evaluations, memory)
