"""A search in which evolution shapes the network, and gradients set its inherited weights.

In each generation a few children of one parent run a short heat. Only the winner learns for long,
is judged and joins the population, so the others cost little. docs/regeneration.md has the reasons.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.cppn.blending import blend
from engine.cppn.genome import Genome
from engine.cppn.grafting import blank, with_nodes, without_weakest
from engine.evolution.population import PARTS, UNFINISHED, Individual, Population
from engine.evolution.search import Interrupted, check_room_for_children
from engine.evolution.tutor import Lesson, Tutor
from engine.progress import Cancelled, Progress, stage, unwatched
from engine.threads import spread

POPULATION = 6
FUNCTIONS = ("relu", "abs", "hat", "clamped")
"""The others are slower, or blow up."""
FIRST_NODES, MOST_NODES, PLAIN_NODES = 48, 96, 64
GRAFT, STEPS_FOR_A_GRAFT, RENEWED = 16, 250, 4
HEAT, FIRST_HEAT, SHORTEST_LESSON, LONGEST_LESSON = 6, 24, 50, 200
PATIENCE = 600
"""These are in gradient steps."""
_MOST_POINTS = 600


@dataclass(frozen=True)
class LearningSearch:
    """The newest individual comes last. `memory` has the run's `age` in gradient steps."""

    tutor: Tutor

    def advance(self, population: Population, rng: random.Random, progress: Progress) -> Population:
        numbers, age = np.random.default_rng(rng.getrandbits(63)), population.memory.get("age", 0)
        if not population.individuals:
            return self._founded(numbers, progress)
        parent = self._parent_in(population)
        if parent is None:
            children, age = self._founders(_next_node(population), numbers), 0
        else:
            children = self._children_of(parent.genome, _next_node(population), age, numbers)
        steps, heat = self._steps_at(age), (HEAT if parent else FIRST_HEAT) * (len(children) > 1)
        winner = self._heat(
            children, parent and parent.genome, heat, age, numbers, stage(progress, 0, 0)
        )[0]
        _teach(winner, steps, progress)
        child = self._judged(Individual.bred(winner.genome, *filter(None, [parent])), progress)
        spent = len(children) * heat + steps
        return self._with(population, _survivors(population), [child], age + heat + steps, spent)

    def breed(
        self,
        population: Population,
        parents: Sequence[Individual],
        rng: random.Random,
        progress: Progress,
    ) -> Population:
        check_room_for_children(parents, POPULATION)
        numbers, age = np.random.default_rng(rng.getrandbits(63)), population.memory.get("age", 0)
        first_id, children = _next_node(population, *parents), []
        for turn in range(POPULATION - len(parents)):
            main, other = parents[turn % len(parents)], rng.choice(parents)
            are_kin = main is not other and _are_kin(main.genome, other.genome)
            genome = blend(main.genome, other.genome, 0.5) if are_kin else main.genome
            genome = _renewed(genome, first_id + turn * RENEWED, numbers)
            children.append(Individual.bred(genome, main, *[other] * are_kin))
        for turn, child in enumerate(children):
            share = stage(progress, turn / len(children), (turn + 1) / len(children))
            lesson = self.tutor.lesson(
                child.genome, None, _age_for(parents, age), rng.getrandbits(63), share
            )
            _teach(lesson, SHORTEST_LESSON, share)
            children[turn] = self._judged(child._replace(genome=lesson.genome), share)
        children.sort(key=lambda child: child.standing)
        return self._with(population, parents, children, age, len(children) * SHORTEST_LESSON)

    def admit(self, population: Population, newcomer: Individual, progress: Progress) -> Population:
        self.tutor.check(newcomer.genome)
        newcomer = self._judged(newcomer, progress)
        age = _age_for([newcomer], population.memory.get("age", 0))
        return self._with(population, _survivors(population), [newcomer], age, 0)

    def _founded(self, numbers: np.random.Generator, progress: Progress) -> Population:
        genomes = self._founders(len(self.tutor.outputs), numbers)
        try:
            lessons = self._heat(genomes, None, FIRST_HEAT, 0, numbers, progress)
            founders = spread(
                lambda lesson: self._judged(Individual.bred(lesson.genome), progress), lessons[::-1]
            )
        except Cancelled as reason:
            untaught = self._judged(Individual.bred(genomes[0]), unwatched)
            begun = self._with(Population(), [], [untaught], 0, 0)
            memory = {**begun.memory, UNFINISHED: True}
            raise Interrupted(replace(begun, memory=memory), reason) from None
        return self._with(Population(), [], founders, FIRST_HEAT, len(genomes) * FIRST_HEAT)

    def _founders(self, first_id: int, numbers: np.random.Generator) -> list[Genome]:
        """Half of each one's nodes have a function of its own."""
        empty, count = blank(self.tutor.inputs, self.tutor.outputs), FIRST_NODES
        if not self.tutor.evolves:
            return [with_nodes(empty, first_id, ["relu"] * PLAIN_NODES, numbers)]
        return [
            with_nodes(empty, first_id + n * count, ["relu", function] * (count // 2), numbers)
            for n, function in enumerate(FUNCTIONS)
        ]

    def _parent_in(self, population: Population) -> Individual | None:
        """The newest, unless it has fallen far behind. None if none has ever scored."""
        newest, champion = population.individuals[-1], population.champion
        if not self.tutor.evolves:
            return newest
        if not champion.fitness and population.memory.get("age", 0) > PATIENCE:
            return None
        return champion if newest.standing[0] < champion.standing[0] / 2 else newest

    def _children_of(
        self, genome: Genome, first_id: int, age: int, numbers: np.random.Generator
    ) -> list[Genome]:
        """While it has fewer nodes than its age has earned, they differ in the ones they add."""
        if not self.tutor.evolves:
            return [genome]
        if genome.hidden_count + GRAFT <= min(
            MOST_NODES, FIRST_NODES + GRAFT * age / STEPS_FOR_A_GRAFT
        ):
            functions = numbers.choice(FUNCTIONS, 2, replace=False).tolist()
            return [with_nodes(genome, first_id, [name] * GRAFT, numbers) for name in functions]
        return [genome, _renewed(genome, first_id, numbers)]

    def _heat(
        self,
        genomes: list[Genome],
        parent: Genome | None,
        steps: int,
        age: int,
        numbers: np.random.Generator,
        progress: Progress,
    ) -> list[Lesson]:
        """Their lessons after `steps` of the same exercises, the best first."""
        seed = int(numbers.integers(2**63))

        def taught(genome: Genome) -> Lesson:
            lesson = self.tutor.lesson(genome, parent, age, seed, stage(progress, 0, 0))
            _teach(lesson, steps, stage(progress, 0, 0))
            return lesson

        lessons = spread(taught, genomes, progress)
        return sorted(lessons, key=lambda lesson: lesson.loss) if steps else lessons

    def _steps_at(self, age: int) -> int:
        """Few at first, so that there is soon something to see."""
        return min(LONGEST_LESSON, SHORTEST_LESSON + age // 3)

    def _judged(self, individual: Individual, progress: Progress) -> Individual:
        fitness, merit, _ = self.tutor.report(individual.genome, progress)
        return individual._replace(fitness=fitness, merit=merit)

    def _with(
        self,
        before: Population,
        kept: Sequence[Individual],
        newborn: Sequence[Individual],
        age: int,
        steps: int,
    ) -> Population:
        individuals = (*(each.living_on() for each in kept), *newborn)
        bred = Population(before.number + 1, individuals, before.evaluations + steps + len(newborn))
        parts = self.tutor.report(bred.champion.genome, unwatched).parts
        curves = before.memory.get(PARTS, [])
        curves = curves[::2] if len(curves) >= _MOST_POINTS else curves
        point = [bred.number, *(round(part, 4) for part in parts)]
        memory = {"age": age, "next_node": _next_node(before, *newborn), PARTS: [*curves, point]}
        return replace(bred, memory=memory)


def _teach(lesson: Lesson, steps: int, progress: Progress) -> None:
    for step in range(steps):
        progress(step / steps)
        lesson.step()


def _age_for(individuals: Sequence[Individual], age: int) -> int:
    """A rule that works already would not survive the first, large steps of a young run."""
    return max(age, *(int(1000 * each.standing[0]) for each in individuals))


def _renewed(genome: Genome, first_id: int, numbers: np.random.Generator) -> Genome:
    """Its weakest nodes give way to fresh ones, of any function."""
    functions = numbers.choice(FUNCTIONS, RENEWED).tolist()
    return with_nodes(without_weakest(genome, RENEWED), first_id, functions, numbers)


def _survivors(population: Population) -> list[Individual]:
    """The best, in their order, with room for one more."""
    best = sorted(population.individuals, key=lambda each: each.standing)[1 - POPULATION :]
    return [each for each in population.individuals if any(each is kept for kept in best)]


def _next_node(population: Population, *others: Individual) -> int:
    """One from a file or another branch may use ids that this run has not reached."""
    everyone = (*population.individuals, *others)
    return max(
        int(population.memory.get("next_node", 0)), *(i.genome.last_id + 1 for i in everyone)
    )


def _are_kin(first: Genome, second: Genome) -> bool:
    """Only then does a mean of their weights still work."""
    shared = {node.id for node in first.nodes} & {node.id for node in second.nodes}
    return len(shared) - len(first.outputs) > first.hidden_count / 2
