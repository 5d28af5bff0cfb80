"""The fast search for majority and synchronisation. docs/computing.md gives the reasons.

Random networks found each island, and mutated networks keep joining it, but most children are made
by changing a table. The best tables are taught to the networks nearest them, and those are the
population. `memory` has the islands, and the champion's `tally` of wins and starts.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.automata.kernels.hill_climb import draw, repertoire_of
from engine.automata.patterns import Cells
from engine.automata.rings.bit_slices import RINGS
from engine.automata.rings.course import INPUTS, Course, table_of
from engine.automata.rings.islands import Island, proposal_of
from engine.automata.rings.problem import RingProblem
from engine.automata.rings.ring import random_rings
from engine.cppn.grafting import blank, with_nodes
from engine.cppn.network import compile_genome
from engine.cppn.teaching import taught
from engine.evolution.judge import Effort
from engine.evolution.mutation import Breeder
from engine.evolution.population import UNFINISHED, Individual, Population
from engine.evolution.search import Interrupted, random_stream
from engine.evolution.settings import SearchSettings
from engine.progress import Cancelled, Progress, stage, unwatched
from engine.threads import spread

ISLAND_SIZE, MOST_ISLANDS, SHOWN = 50, 8, 5
_FOUNDERS, _FOUNDERS_HIDDEN, _MUTANTS = 200, 6, 8
_GENERATION_NANOSECONDS, _FIRST_NANOSECONDS = 1.8e8, 5e7
"""For each island."""
_CHALLENGE_BLOCKS, _RETEST_BLOCKS = 128, 16


@dataclass(frozen=True)
class RacingSearch:
    problem: RingProblem
    settings: SearchSettings

    def advance(self, population: Population, rng: random.Random, progress: Progress) -> Population:
        islands = self._renewed_islands(population)
        kin = [
            [each for each in population.individuals if each.species in (island.key, 0)]
            for island in islands
        ]
        # It lives on even if its island has not.
        champion = [population.champion] if population.individuals else []
        try:
            return self._bred(population, islands, kin, champion, rng, progress)
        except Cancelled as reason:
            if population.individuals:
                raise
            only = Individual.bred(blank(self.problem.inputs, self.problem.outputs))
            unfinished = Population(
                1, (self._judged(only, 1, rng, unwatched),), 1, {UNFINISHED: True}
            )
            raise Interrupted(unfinished, reason) from None

    def breed(
        self,
        population: Population,
        parents: Sequence[Individual],
        rng: random.Random,
        progress: Progress,
    ) -> Population:
        """Every island begins again from the parents, on the ring that it had reached."""
        earlier = self._renewed_islands(population)
        islands = [
            replace(Island.empty(old.key), age=old.age or 1, rung=old.rung) for old in earlier
        ]
        population = replace(population, memory={})
        return self._bred(population, islands, [parents] * len(islands), parents, rng, progress)

    def admit(self, population: Population, newcomer: Individual, progress: Progress) -> Population:
        """It is of no island, so in the next generation it tries them all."""
        self.problem.check(newcomer.genome)
        rng = random_stream("admit", population.number)
        newcomer = self._judged(newcomer, _CHALLENGE_BLOCKS, rng, progress)
        everyone = (*(each.living_on() for each in population.individuals), newcomer)
        memory = {"islands": population.memory.get("islands", [])}
        return Population(population.number, everyone, population.evaluations + 1, memory)

    def _renewed_islands(self, population: Population) -> list[Island]:
        """One of the worse half that has long set no record makes way for a new one."""
        islands = [Island.from_json(each) for each in population.memory.get("islands", [])]
        count = min(MOST_ISLANDS, max(1, self.settings.population // ISLAND_SIZE))
        first_key = 1 + max((island.key for island in islands), default=0)
        ranked = sorted(islands, key=lambda island: -island.record)
        kept = [
            island
            for rank, island in enumerate(ranked)
            if rank < count / 2
            or island.age - island.record_age < self.settings.stagnation
            or not self.settings.newcomers
        ]
        return kept + [Island.empty(first_key + new) for new in range(count - len(kept))]

    def _bred(
        self,
        before: Population,
        islands: Sequence[Island],
        kin: Sequence[Sequence[Individual]],
        survivors: Sequence[Individual],
        rng: random.Random,
        progress: Progress,
    ) -> Population:
        """The first of `survivors` is the one to beat."""
        seeds = [rng.getrandbits(63) for _ in islands]
        own = self.settings.changed(population=max(4, self.settings.population // len(islands)))

        def turn(place: int) -> tuple[Island, int, list[Individual]]:
            island, numbers = islands[place], np.random.default_rng(seeds[place])
            share = stage(progress, *[place / len(islands)] * 2)
            arrivals = self._arrivals(island, kin[place], random.Random(seeds[place]))
            effort = _GENERATION_NANOSECONDS if island.rung or island.age else _FIRST_NANOSECONDS
            island, tried = island.a_generation_later(
                arrivals, self.problem, own, effort, numbers, share
            )
            shown = [self._embodied(t, kin[place], numbers, share) for t in island.tables[:SHOWN]]
            return island, tried, [each._replace(species=island.key) for each in shown]

        later, tried, broods = zip(*spread(turn, range(len(islands))), strict=True)
        stayers = [each.living_on() for each in survivors]
        everyone = {each.genome: each for brood in (stayers, *broods) for each in brood}
        individuals, tally = self._ranked(
            list(everyone.values()), before.memory.get("tally"), rng, stage(progress, 1, 1)
        )
        memory = {
            "islands": [_with_record(island, individuals).as_json() for island in later],
            "tally": tally,
        }
        return Population(before.number + 1, individuals, before.evaluations + sum(tried), memory)

    def _arrivals(self, island: Island, kin: Sequence[Individual], rng: random.Random) -> Cells:
        """The tables of networks: its own and their mutants, and for a new island, random ones."""
        problem, settings, genomes = self.problem, self.settings, [each.genome for each in kin]
        breeder = Breeder(problem.inputs, problem.outputs, rng, rates=settings)
        genomes += [breeder.child(*rng.choices(genomes, k=2)) for _ in range(_MUTANTS * bool(kin))]
        tables = [proposal_of(compile_genome(genome), problem) for genome in genomes]
        if not (island.age or len(island.tables)):
            hidden = ["identity"] * min(_FOUNDERS_HIDDEN, settings.room_for_nodes)
            frame = blank(problem.inputs, problem.outputs)
            network = compile_genome(with_nodes(frame, 2, hidden, np.random.default_rng(0)))
            for _ in range(_FOUNDERS):
                draw(network, repertoire_of(Effort.under(settings, 0)), rng.getrandbits(31))
                tables.append(proposal_of(network, problem))
        return np.array(tables, np.uint8)

    def _embodied(
        self, table: Cells, kin: Sequence[Individual], rng: np.random.Generator, progress: Progress
    ) -> Individual:
        """The individual with that table, or else a child of the one that is nearest to it."""
        apart = [np.count_nonzero(table_of(compile_genome(e.genome)) != table) for e in kin]
        parents = [kin[int(np.argmin(apart))]] if kin else []
        if parents and not min(apart):
            return parents[0].living_on()
        genome = parents[0].genome if parents else blank(self.problem.inputs, self.problem.outputs)
        functions, room = self.settings.activations, self.settings.room_for_nodes
        return Individual.bred(
            taught(genome, INPUTS, table, functions, room, rng, progress), *parents
        )

    def _ranked(
        self,
        individuals: list[Individual],
        tally: Sequence[int] | None,
        rng: random.Random,
        progress: Progress,
    ) -> tuple[tuple[Individual, ...], list[int]]:
        """With their fitness on the whole ring, and the new champion's tally. The first is tested
        further, and any other only for as long as it is ahead of that one."""
        course = self._course(_CHALLENGE_BLOCKS, rng)
        tables = np.array([table_of(compile_genome(each.genome)) for each in individuals])
        blocks = _RETEST_BLOCKS if tally else _CHALLENGE_BLOCKS
        wins, starts = tally or (0, 0)
        held = wins + int(course.wins(tables[:1], 0, blocks, progress)[0]), starts + blocks * RINGS

        def challenge(place: int) -> tuple[int, int]:
            wins, starts = course.race(tables[place, None], held[0] / held[1], 0.0, progress)
            return int(wins[0]), int(starts[0])

        tallies = [held, *spread(challenge, range(1, len(tables)))]
        shares = [wins / starts for wins, starts in tallies]
        judged = (e._replace(fitness=share) for e, share in zip(individuals, shares, strict=True))
        return tuple(judged), list(tallies[shares.index(max(shares))])

    def _judged(
        self, individual: Individual, blocks: int, rng: random.Random, progress: Progress
    ) -> Individual:
        outcomes = self._course(blocks, rng).outcomes(individual.genome, progress)
        return individual._replace(fitness=float(outcomes.mean()))

    def _course(self, blocks: int, rng: random.Random) -> Course:
        numbers = np.random.default_rng(rng.getrandbits(63))
        return Course(self.problem.ring, random_rings(numbers, blocks * RINGS, self.problem.cells))


def _with_record(island: Island, individuals: Sequence[Individual]) -> Island:
    own = [each.standing[0] for each in individuals if each.species == island.key]
    best = float(np.median(own)) if own else 0.0
    return replace(island, record=best, record_age=island.age) if best > island.record else island
