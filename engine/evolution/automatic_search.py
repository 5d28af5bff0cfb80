"""A search put together from parts: proposers fill a generation, a judge scores it, and keepers
decide who breeds next."""

import random
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from engine.cppn.genome import Genome, Node
from engine.evolution.judge import Judge, Judged
from engine.evolution.keepers import Keeper, Pool
from engine.evolution.mutation import Breeder
from engine.evolution.population import UNFINISHED, Individual, Population
from engine.evolution.proposers import Proposal, Proposer
from engine.evolution.scouts import Scouts
from engine.evolution.search import Interrupted, check_room_for_children, random_stream
from engine.evolution.settings import Rates
from engine.progress import Cancelled, Progress, stage, unwatched
from engine.threads import spread

_LITTER, _LITTER_NANOSECONDS, _FOUNDERS_NANOSECONDS = 20, 1e8, 1e9


class Found(dict[int, Individual]):
    """A generation by position, each entered as soon as it is judged."""

    def __init__(self) -> None:
        self.evaluations: list[int] = []

    def enter(self, place: int, proposed: Individual, judged: Judged) -> None:
        genome, fitness, merit, evaluations = judged
        self[place] = Individual(0, proposed.parents, 0, fitness, merit, 0, genome)
        self.evaluations.append(evaluations)


@dataclass(frozen=True)
class AutomaticSearch:
    judge: Judge
    size: int
    rates: Rates
    proposers: Sequence[Proposer]
    keepers: Sequence[Keeper]
    refines: bool = False
    """Whether proposals are refined one by one, or only judged."""
    scouts: Scouts | None = None

    def advance(self, population: Population, rng: random.Random, progress: Progress) -> Population:
        pool, breeder = self._pool_and_breeder(population, rng)
        found = Found()
        try:
            if self._is_solved_by_scouts(pool, breeder, rng, found, progress):
                bred = self._round_solution(pool, breeder, found, progress)
            else:
                for keeper in self.keepers if population.individuals else ():
                    pool = keeper.select(pool)
                self._fill(pool, breeder, rng, found, progress)
                bred = _gathered(population, found, breeder)
            return self._kept(pool, bred, rng, progress)
        except Cancelled as reason:
            raise Interrupted(self._unfinished(population, found, breeder), reason) from None

    def breed(
        self,
        population: Population,
        parents: Sequence[Individual],
        rng: random.Random,
        progress: Progress,
    ) -> Population:
        check_room_for_children(parents, self.size)
        pool, breeder = self._pool_and_breeder(population, rng)

        def proposals() -> Iterator[Proposal]:
            yield from (Proposal(parent.living_on()) for parent in parents)
            for turn in range(len(parents), self.size):
                main, other = parents[turn % len(parents)], parents[rng.randrange(len(parents))]
                yield Proposal(
                    Individual.bred(breeder.child(main.genome, other.genome), main, other)
                )

        found = Found()
        _judge_in_litters(pool.judge, proposals(), self.size, found, progress)
        return self._kept(pool, _gathered(population, found, breeder), rng, progress)

    def admit(self, population: Population, newcomer: Individual, progress: Progress) -> Population:
        self.judge.check(newcomer.genome)
        rng = random_stream("admit", population.number)
        pool, breeder = self._pool_and_breeder(population, rng)
        found = Found()
        found.enter(0, newcomer, pool.judge.judge([newcomer.genome], progress)[0])
        return self._kept(
            pool, _joined(population, _gathered(population, found, breeder)), rng, progress
        )

    def _fill(
        self, pool: Pool, breeder: Breeder, rng: random.Random, found: Found, progress: Progress
    ) -> None:
        wanted = [proposer.wanted(pool) for proposer in self.proposers]
        spare = self.size - sum(filter(None, wanted))
        proposals = chain.from_iterable(
            proposer.propose(pool, spare if count is None else count, breeder, rng)
            for proposer, count in zip(self.proposers, wanted, strict=True)
        )
        if self.refines:
            _refine_each(pool.judge, proposals, rng, found, progress)
        else:
            _judge_in_litters(pool.judge, proposals, self.size, found, progress)

    def _is_solved_by_scouts(
        self, pool: Pool, breeder: Breeder, rng: random.Random, found: Found, progress: Progress
    ) -> bool:
        if self.scouts:
            solution, evaluations = self.scouts.explore(pool, breeder, rng, progress)
            found.evaluations.append(evaluations)
            if solution:
                found.enter(-1, Individual.bred(solution.genome), solution._replace(evaluations=0))
        return bool(found)

    def _round_solution(
        self, pool: Pool, breeder: Breeder, found: Found, progress: Progress
    ) -> Population:
        """It joins the last generation, or else as many founders as are quick to score."""
        before, judge = pool.population, pool.judge
        if before.individuals:
            return _joined(before, _gathered(before, found, breeder))
        count = min(self.size - 1, max(1, int(_FOUNDERS_NANOSECONDS / judge.cost)))
        founders = (Individual.bred(breeder.founder(judge.first_inputs)) for _ in range(count))
        _judge_in_litters(judge, map(Proposal, founders), count, found, progress)
        return _gathered(before, found, breeder)

    def _pool_and_breeder(self, population: Population, rng: random.Random) -> tuple[Pool, Breeder]:
        judge = self.judge
        if judge.has_random_starts:
            judge = judge.with_starts(rng.getrandbits(63))
        next_node = population.memory.get("next_node", 0)
        return Pool.of(population, judge), Breeder(
            judge.inputs, judge.outputs, rng, next_node, self.rates
        )

    def _kept(
        self, pool: Pool, bred: Population, rng: random.Random, progress: Progress
    ) -> Population:
        for keeper in self.keepers:
            bred = keeper.keep(pool, bred, rng, progress)
        return bred

    def _unfinished(self, before: Population, found: Found, breeder: Breeder) -> Population:
        """Of a first generation, all who were judged. Of a later one, the best of them in place of
        the worst of the generation before."""
        if not found:
            # There must be a champion, and a rule that dies at once takes no time to judge.
            nodes = [Node(output, "identity") for output in range(len(self.judge.outputs))]
            lifeless = Genome.of(self.judge.inputs, self.judge.outputs, nodes, [])
            found.enter(0, Individual.bred(lifeless), self.judge.judge([lifeless], unwatched)[0])
        bred = _gathered(before, found, breeder)
        bred = _joined(before, bred) if before.individuals else bred
        return replace(bred, memory={**before.memory, **bred.memory, UNFINISHED: True})


def _gathered(before: Population, found: Found, breeder: Breeder) -> Population:
    individuals = tuple(map(found.__getitem__, sorted(found)))
    evaluations = before.evaluations + sum(found.evaluations)
    return Population(before.number + 1, individuals, evaluations, {"next_node": breeder.next_node})


def _joined(before: Population, bred: Population) -> Population:
    """The champion of `bred` comes last, and the worst of `before` makes way."""
    worst = min(reversed(before.individuals), key=lambda individual: individual.standing)
    others = [
        individual.living_on() for individual in before.individuals if individual is not worst
    ]
    return replace(bred, individuals=(*others, bred.champion._replace(species=worst.species)))


def _judge_in_litters(
    judge: Judge, proposals: Iterator[Proposal], count: int, found: Found, progress: Progress
) -> None:
    """Only breeding holds the GIL, so one litter is judged while the next is bred."""
    size = max(1, min(_LITTER, int(_LITTER_NANOSECONDS / judge.cost)))
    taking_turns, numbered = threading.Lock(), enumerate(proposals)

    def judge_a_litter(first: int) -> None:
        with taking_turns:
            litter = [(place, proposal.individual) for place, proposal in islice(numbered, size)]
        share = stage(progress, first / count, (first + len(litter)) / count)
        judged = judge.judge([individual.genome for _, individual in litter], share)
        for (place, individual), result in zip(litter, judged, strict=True):
            found.enter(place, individual, result)

    spread(judge_a_litter, range(0, count, size))


def _refine_each(
    judge: Judge,
    proposals: Iterator[Proposal],
    rng: random.Random,
    found: Found,
    progress: Progress,
) -> None:
    waiting = []
    for proposal in proposals:
        progress(0.0)
        waiting.append(proposal)
    seeds = [rng.getrandbits(31) for _ in waiting]

    def refine(place: int) -> None:
        (individual, refine), share = waiting[place], len(found) / len(waiting)
        if refine:
            judged = refine(seeds[place], stage(progress, share, share))
        elif individual.fitness is None or judge.has_random_starts:
            [judged] = judge.judge([individual.genome], stage(progress, share, share))
        else:
            judged = Judged(individual.genome, individual.fitness, individual.merit, 0)
        found.enter(place, individual, judged)

    # The last proposers' take longest, so start with those and the threads finish together.
    spread(refine, range(len(waiting) - 1, -1, -1))
