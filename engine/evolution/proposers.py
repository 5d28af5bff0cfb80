"""Ways of proposing genomes for the next generation. docs/search.md gives the reasons for each."""

import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import NamedTuple, Protocol

from engine.cppn.genome import Genome, Link, Node
from engine.evolution.judge import Effort, Judge, Judged
from engine.evolution.keepers import Pool
from engine.evolution.mutation import Breeder
from engine.evolution.population import Individual
from engine.evolution.selection import WEIGHTS, offspring_counts
from engine.evolution.settings import Selection
from engine.progress import Progress

NEWCOMER_HIDDEN = (0, 0, 0, 1, 1, 2)


class Proposal(NamedTuple):
    individual: Individual
    refine: Callable[[int, Progress], Judged] | None = None
    """Given a seed, it improves the genome and judges it."""


class Proposer(Protocol):
    def wanted(self, pool: Pool) -> int | None:
        """The places that it takes. One proposer may answer None, and gets those left over."""

    def propose(
        self, pool: Pool, count: int, breeder: Breeder, rng: random.Random
    ) -> Iterator[Proposal]: ...


def _climbing(pool: Pool, individual: Individual, effort: Effort | None) -> Proposal:
    return Proposal(individual, effort and partial(pool.judge.climb, individual.genome, effort))


@dataclass(frozen=True)
class Offspring:
    """NEAT: each species' elite, and children of its best. In the first generation, founders."""

    places: int | None
    settings: Selection
    effort: Effort | None = None
    """For a climb by each child."""

    def wanted(self, pool: Pool) -> int | None:
        return self.places

    def propose(
        self, pool: Pool, count: int, breeder: Breeder, rng: random.Random
    ) -> Iterator[Proposal]:
        individuals, scores = pool.population.individuals, pool.scores
        if not individuals:
            for _ in range(count):
                founder = Individual.bred(breeder.founder(pool.judge.first_inputs))
                yield _climbing(pool, founder, self.effort)
            return
        champion, settings = pool.population.champion, self.settings
        if settings.elitism:  # first, so that it stays the champion among equals
            yield Proposal(champion.living_on())
        counts = offspring_counts(
            [[scores[i] for i in kin] for kin in pool.species.values()], count
        )
        for (species, kin), places in zip(pool.species.items(), counts, strict=True):
            ranked = sorted(kin, key=lambda i: -scores[i])
            elites = min(settings.elitism, len(kin), max(1, places - 1))
            others = [individuals[i] for i in ranked if individuals[i] is not champion]
            for elite in others[: max(0, elites - (species == champion.species))]:
                yield Proposal(elite.living_on())
            best = ranked[: max(2, math.ceil(settings.breeding_share * len(ranked)))]
            weights = WEIGHTS[settings.selection]([scores[i] for i in best])
            mates = rng.choices(best, weights, k=2 * (places - elites))
            for first, second in zip(mates[::2], mates[1::2], strict=True):
                main, other = individuals[first], individuals[second]
                if scores[second] > scores[first]:
                    main, other = other, main
                child = Individual.bred(breeder.child(main.genome, other.genome), main, other)
                yield _climbing(pool, child, self.effort)


@dataclass(frozen=True)
class Climbs:
    """Copies of the best take a long climb, half of them with a new node that starts silent."""

    places: int
    effort: Effort

    def wanted(self, pool: Pool) -> int:
        return len(_best_climbers(pool, self.places))

    def propose(
        self, pool: Pool, count: int, breeder: Breeder, rng: random.Random
    ) -> Iterator[Proposal]:
        for parent in _best_climbers(pool, count):
            genome = parent.genome
            if genome.hidden_count < breeder.rates.room_for_nodes and rng.random() >= 0.5:
                genome = _with_silent_node(genome, pool, breeder, rng)
            yield _climbing(pool, Individual.bred(genome, parent), self.effort)


@dataclass(frozen=True)
class Newcomers:
    """Fresh networks, fully linked, for the judge to fill with random numbers and climb."""

    effort: Effort

    def wanted(self, pool: Pool) -> None:
        return None

    def propose(
        self, pool: Pool, count: int, breeder: Breeder, rng: random.Random
    ) -> Iterator[Proposal]:
        blank = blank_genome(pool.judge, breeder)
        for _ in range(count):
            genome = blank
            for _ in range(min(rng.choice(NEWCOMER_HIDDEN), breeder.rates.room_for_nodes)):
                genome = _with_silent_node(genome, pool, breeder, rng)
            yield _climbing(pool, Individual.bred(genome), self.effort)


@dataclass(frozen=True)
class TablePatches:
    """When a search has been stuck for long, some of the best get patches for their last faults."""

    places: int
    among: int
    """How many of the best to choose from."""
    from_generation: int

    def wanted(self, pool: Pool) -> int:
        is_stuck = pool.population.number >= self.from_generation and not pool.is_solved
        return self.places if is_stuck and pool.judge.can_patch and _best_climbers(pool, 1) else 0

    def propose(
        self, pool: Pool, count: int, breeder: Breeder, rng: random.Random
    ) -> Iterator[Proposal]:
        def patch(parent: Individual, seed: int, progress: Progress) -> Judged:
            """Patched genomes are dead ends, so only a new record is worth a place."""
            patched = pool.judge.patch(parent.genome, seed, progress)
            if patched.fitness > pool.ranked[0].standing[0]:
                return patched
            return Judged(parent.genome, parent.standing[0], parent.merit, patched.evaluations)

        for parent in rng.choices(_best_climbers(pool, self.among), k=count) if count else ():
            yield Proposal(parent.living_on(), partial(patch, parent))


@dataclass(frozen=True)
class Tables:
    """Where a rule has few cases, its table is annealed, and a network is taught the best one."""

    places: int
    effort: Effort

    def wanted(self, pool: Pool) -> int:
        is_stuck = pool.population.individuals and not pool.is_solved
        return self.places if is_stuck and pool.judge.has_small_table else 0

    def propose(
        self, pool: Pool, count: int, breeder: Breeder, rng: random.Random
    ) -> Iterator[Proposal]:
        blank, room = blank_genome(pool.judge, breeder), breeder.rates.room_for_nodes
        for _ in range(count):
            anneal = partial(pool.judge.anneal_table, blank, self.effort, room)
            yield Proposal(Individual.bred(blank), anneal)


def blank_genome(judge: Judge, breeder: Breeder) -> Genome:
    """Fully linked, with no hidden nodes and no weights."""
    outputs = range(len(judge.outputs))
    links = [Link(source, output, 0.0) for source in judge.first_inputs for output in outputs]
    nodes = [Node(output, "identity", 0.0, breeder.rates.response) for output in outputs]
    return Genome.of(judge.inputs, judge.outputs, nodes, links)


def _best_climbers(pool: Pool, count: int) -> list[Individual]:
    return list(islice((each for each in pool.ranked if pool.judge.can_climb(each.genome)), count))


def _with_silent_node(genome: Genome, pool: Pool, breeder: Breeder, rng: random.Random) -> Genome:
    function, response = rng.choice(breeder.rates.activations), breeder.rates.response
    node = Node(breeder.new_node_id(), function, rng.gauss(0, 1), response)
    incoming = [Link(source, node.id, rng.gauss(0, 0.5)) for source in pool.judge.first_inputs]
    outgoing = [Link(node.id, output, 0.0) for output in range(len(genome.outputs))]
    return genome.with_genes([node], incoming + outgoing)
