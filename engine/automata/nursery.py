"""Offspring for free mode: automata that live, and that look unlike their parents and siblings.

A mutation is scaled until it changes about as many of its parent's decisions as the strength asks
for. Half of those tried are drawn from the parent's own development, and half at random.
"""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.automata.development import develop
from engine.automata.insight.properties import sample_of
from engine.automata.insight.usage import usage_of
from engine.automata.kernels.rule import decisions
from engine.automata.patterns import Cells
from engine.automata.tasks.free import Free
from engine.automata.wiring import check_fit
from engine.cppn.blending import blend
from engine.cppn.genome import Genome
from engine.cppn.network import compile_genome
from engine.evolution.gallery_search import Child
from engine.evolution.mutation import Breeder
from engine.evolution.selection import most_varied
from engine.evolution.settings import Rates
from engine.progress import Progress, stage
from engine.threads import spread

_ROUNDS, _HALVINGS, _SAMPLES = 25, 5, 512
_LEAST_DIFFERENCE = 0.02
_LEAST_CHANGE, _MOST_CHANGE = 0.005, 0.4
"""At the two ends of the strength."""
_GRAIN = 2.0**-20
"""Multiples of it add up to the same in any order, so rounding cannot break a symmetry."""


class _Gauge(NamedTuple):
    """A parent, and decisions of its own to measure its children by."""

    genome: Genome
    inputs: NDArray[np.float64]
    states: Cells

    def change_in(self, child: Genome) -> float:
        return float((decisions(compile_genome(child), self.inputs) != self.states).mean())

    def scaled(self, start: Genome, child: Genome, wanted: float) -> Genome:
        """The blend of them whose change is nearest to `wanted`, but is not none."""
        tried, low, high = [(child, self.change_in(child))], 0.0, 1.0
        for _ in range(_HALVINGS):
            between = blend(start, child, share := (low + high) / 2)
            tried.append((between, self.change_in(between)))
            low, high = (share, high) if tried[-1][1] < wanted else (low, share)
        return min(tried, key=lambda each: abs(each[1] - wanted) + (each[1] == 0))[0]


class AutomatonNursery:
    rates = Rates(add_node=0.25, number=0.3, most_hidden=20)
    original: Genome | None = None

    def __init__(self, problem: Free) -> None:
        self._problem = problem
        self.inputs, self.outputs = problem.inputs, problem.outputs
        self._sample = sample_of(problem, _SAMPLES).inputs
        self._change = _LEAST_CHANGE * (_MOST_CHANGE / _LEAST_CHANGE) ** problem.strength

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
        if not parents and (rule := self._problem.life_rule):
            brood = self.offspring([rule.genome()], count - 1, breeder, rng, progress)
            return [Child(rule.genome()), *(Child(child.genome) for child in brood)]
        looks = [self._look(parent) for parent in parents]
        gauges = [self._gauge(parent, stage(progress, 0, 0)) for parent in parents]
        # A parent that dies out was chosen for that, so its children may do the same.
        may_be_dull = not all(map(_is_lively, looks))
        passed: list[Child] = []
        spare: list[Child] = []
        for attempt in range(_ROUNDS):
            brood = []
            for turn in range(count * (1 if parents else 2)):
                progress(len(passed) / (2 * count))
                brood.append(self._propose(gauges, turn, attempt, breeder, rng))
            for child, look in zip(
                brood, spread(self._look, [m.genome for m in brood]), strict=True
            ):
                if (may_be_dull or _is_lively(look)) and all(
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
        parents: Sequence[_Gauge],
        turn: int,
        attempt: int,
        breeder: Breeder,
        rng: random.Random,
    ) -> Child:
        is_locked = self._problem.symmetric
        if not parents:
            genome = breeder.founder(self._problem.wiring.first_inputs(2))
            return Child(self._even_handed(genome) if is_locked or rng.random() < 0.7 else genome)
        main, other = turn % len(parents), rng.randrange(len(parents))
        gauge, parent = parents[main], parents[main].genome
        child = breeder.child(parent, parents[other].genome)
        # Some rules have few near neighbours, so later rounds reach farther.
        wanted = self._change * 1.15**attempt * rng.uniform(0.5, 1.5)
        for _ in range(_HALVINGS):
            if gauge.change_in(child) < wanted:
                child = breeder.child(child, child)
        is_even = is_locked or (parent == self._even_handed(parent) and rng.random() < 0.8)
        if is_even:
            parent, child = self._even_handed(parent), self._even_handed(child)
        child = gauge.scaled(parent, child, wanted)
        child = self._even_handed(child) if is_even else child
        return Child(child, (main,) if main == other else (main, other))

    def _gauge(self, parent: Genome, progress: Progress) -> _Gauge:
        usage, inputs = usage_of(develop(parent, self._problem), progress), self._sample.copy()
        if len(usage.counts):
            shares = usage.counts / usage.counts.sum()
            rows = np.random.default_rng(0).choice(usage.neighbours, len(inputs), p=shares)
            inputs[:, : rows.shape[1]] = self._problem.state_values[rows]
        inputs = np.vstack([inputs, self._sample])
        return _Gauge(parent, inputs, decisions(compile_genome(parent), inputs))

    def _even_handed(self, genome: Genome) -> Genome:
        """Each node weighs alike the neighbours that are equally far, which grows snowflakes.
        It reads neither x nor y."""
        offsets = self._problem.wiring.offsets(2)
        rings = {-1 - place: sorted(map(abs, offset)) for place, offset in enumerate(offsets)}
        sideways = {-1 - self.inputs.index(name) for name in {"x", "y"} & {*self.inputs}}
        links = {}
        for link in (link for link in genome.links if link.source not in sideways):
            alike = [source for source, ring in rings.items() if ring == rings.get(link.source)]
            weight = round(link.weight / _GRAIN) * _GRAIN
            for source in alike or [link.source]:
                links[source, link.target] = link._replace(source=source, weight=weight)
        return Genome.of(genome.inputs, genome.outputs, genome.nodes, links.values())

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
