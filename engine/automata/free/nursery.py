"""Offspring for free mode: automata that live, and that look unlike their parents and siblings."""

import random
from collections.abc import Sequence

import numpy as np

from engine.automata.development import develop
from engine.automata.patterns import Cells
from engine.automata.problems import Problem
from engine.automata.wiring import check_fit
from engine.cppn.blending import blend
from engine.cppn.genome import Genome
from engine.evolution.gallery_search import Child
from engine.evolution.mutation import Breeder
from engine.evolution.selection import most_varied
from engine.evolution.settings import Rates
from engine.progress import Progress
from engine.threads import spread

_ROUNDS = 25
_LEAST_DIFFERENCE = 0.02


class AutomatonNursery:
    rates = Rates(add_node=0.25, number=0.3, most_hidden=20)
    original: Genome | None = None

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self.inputs, self.outputs = problem.inputs, problem.outputs

    def adopted(self, genome: Genome) -> Genome:
        check_fit(genome, self.inputs, len(self.outputs))
        return genome

    def offspring(
        self,
        parents: Sequence[Genome],
        count: int,
        breeder: Breeder,
        rng: random.Random,
        progress: Progress,
    ) -> list[Child]:
        looks = [self._look(parent) for parent in parents]
        passed: list[Child] = []
        spare: list[Child] = []
        for attempt in range(_ROUNDS):
            progress(len(passed) / (2 * count))
            brood = [
                self._propose(parents, turn, attempt, breeder, rng) for turn in range(2 * count)
            ]
            for child, look in zip(
                brood, spread(self._look, [m.genome for m in brood]), strict=True
            ):
                if _is_lively(look) and all(
                    _apart(look, other) > _LEAST_DIFFERENCE for other in looks
                ):
                    passed.append(child)
                    looks.append(look)
                else:
                    spare.append(child)
            if len(passed) >= (count if parents else 3 * count):
                break
        if parents or len(passed) <= count:
            return (passed + spare)[:count]  # picking the most varied would lose the family look
        apart = np.array([[_apart(a, b) for b in looks] for a in looks])
        return [passed[index] for index in most_varied(apart, count)]

    def _propose(
        self,
        parents: Sequence[Genome],
        turn: int,
        attempt: int,
        breeder: Breeder,
        rng: random.Random,
    ) -> Child:
        if not parents:
            genome = breeder.founder(self._problem.wiring.first_inputs(2))
            return Child(self._even_handed(genome) if rng.random() < 0.7 else genome)
        main, other = turn % len(parents), rng.randrange(len(parents))
        child = breeder.child(parents[main], parents[other])
        for _ in range(attempt // 3):  # some rules have few near neighbours
            child = breeder.child(child, child)
        child = blend(parents[main], child, rng.uniform(0.2, 1))
        if parents[main] == self._even_handed(parents[main]) and rng.random() < 0.8:
            child = self._even_handed(child)
        return Child(child, (main,) if main == other else (main, other))

    def _even_handed(self, genome: Genome) -> Genome:
        """Each node weighs its four nearest neighbours alike, which grows snowflakes."""
        sides = (-1, -2, -4, -5)
        first = {link.target: link for link in genome.links if link.source in sides}
        return genome.with_genes(
            links=[link._replace(source=s) for link in first.values() for s in sides]
        )

    def _look(self, genome: Genome) -> Cells:
        """Two frames from just before it meets itself round the torus."""
        return develop(genome, self._problem).frames[self._problem.shape[0] // 2 - 1 :][:2]


def _apart(first: Cells, second: Cells) -> float:
    """The share of the live cells that differ, in the frame where they are most alike."""
    live = np.maximum(1, ((first | second) > 0).sum(axis=(1, 2)))
    return float(((first != second).sum(axis=(1, 2)) / live).min())


def _is_lively(look: Cells) -> bool:
    """It has spread, and is neither one colour, nor stripes, nor a chequerboard."""
    frame = look[0]
    inner, unlike = frame[2:-2, 2:-2], np.ones_like(frame[2:-2, 2:-2], bool)
    live = np.count_nonzero(inner)
    for shifted in (frame[:-4, 2:-2], frame[2:-2, :-4]):
        unlike &= inner != shifted
    return bool(live > 0.06 * frame.size and np.count_nonzero(unlike) > 0.16 * live)
