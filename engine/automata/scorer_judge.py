"""The judge for a task that scores whole developments, in Python or on sliced bits.

Its climbs and patches are those of `kernels/`, taken a step at a time.
"""

import math
import threading
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engine.automata.judge import RuleJudge
from engine.automata.kernels.arena import Scorer
from engine.automata.kernels.hill_climb import draw, mutant, repertoire_of
from engine.automata.kernels.rule import UNKNOWN, Rule, new_rule
from engine.automata.kernels.table_patches import MOST_PATCHES
from engine.automata.problems import Problem
from engine.cppn.genome import Genome
from engine.cppn.network import Network, compile_genome, written_back
from engine.cppn.patching import with_patches
from engine.evolution.judge import Effort, Judged
from engine.progress import Progress, nth_stage

_LONGEST_CLIMB, _PATCH_NANOSECONDS = 3e7, 4e8
_TEMPERATURE = 0.004


class ScorerJudge(RuleJudge):
    """It touches its task's code only when it is asked to score."""

    has_random_starts = True
    """Even fixed starts are scored again, as a task's file may be mended in the middle of a run."""

    def __init__(self, problem: Problem, seed: int = 0) -> None:
        super().__init__(problem)
        self._seed, self._values, self._lock = seed, problem.state_values, threading.RLock()

    @cached_property
    def _scorer(self) -> Scorer:
        return self.problem.scorer(np.random.default_rng(self._seed))

    def _turn(self) -> AbstractContextManager[object]:
        return self._lock if self._scorer.is_serial else nullcontext()

    @property
    def cost(self) -> float:
        return self._scorer.cost

    @property
    def can_patch(self) -> bool:
        return bool(self._scorer.table_size) and not self.problem.wiring.position

    def with_starts(self, seed: int) -> ScorerJudge:
        judge = ScorerJudge(self.problem, seed)
        _ = judge._scorer  # now, or each thread would draw the starts
        return judge

    def judge(self, genomes: Sequence[Genome], progress: Progress) -> list[Judged]:
        shares = (nth_stage(progress, done, len(genomes)) for done in range(len(genomes)))
        with self._turn():
            return [
                self._judged(genome, self._scorer(self._rule(compile_genome(genome)), 0, share), 0)
                for genome, share in zip(genomes, shares, strict=True)
            ]

    def climb(self, genome: Genome, effort: Effort, seed: int, progress: Progress) -> Judged:
        with self._turn():
            return self._climbed(genome, effort, seed, progress)

    def patch(self, genome: Genome, seed: int, progress: Progress) -> Judged:
        with self._turn():
            tries = max(1, int(_PATCH_NANOSECONDS / self.cost))
            network, rng = compile_genome(genome), np.random.default_rng(seed)
            if patches := self._annealed(network, tries, rng, progress):
                inputs = self._values[self._states_in(np.array(list(patches)))]
                genome = with_patches(genome, inputs, list(patches.values()))
            return self.judge([genome], progress)[0]._replace(evaluations=tries + 2)

    def _climbed(self, genome: Genome, effort: Effort, seed: int, progress: Progress) -> Judged:
        rng, repertoire = np.random.default_rng(seed), repertoire_of(effort)
        network, best, tries = compile_genome(genome), -1.0, 0

        def score(network: Network, at_least: float) -> float:
            return self._scorer(self._rule(network), at_least, progress)

        for _ in range(max(1, min(effort.draws, int(effort.nanoseconds / self.cost)))):
            drawn, tries = compile_genome(genome), tries + 1
            if effort.draws:
                draw(drawn, repertoire, int(rng.integers(2**31)))
            if (fitness := score(drawn, best)) > best:
                network, best = drawn, fitness
        least = min(effort.least_patience, _LONGEST_CLIMB / self.cost)
        patience = int(max(effort.nanoseconds / self.cost, least)) * effort.climbs
        known, fitness, idle = network, best, 0
        while idle < patience and tries < effort.draws + 4 * patience and not self.is_solved(best):
            trial = mutant(known, repertoire, int(rng.integers(2**31)))
            bar, tries, idle = fitness * rng.random() ** effort.heat, tries + 1, idle + 1
            if (new := score(trial, bar)) >= bar:
                known, fitness = trial, new
                if new >= best:
                    network, best, idle = trial, new, idle * (new == best)
        return self._judged(written_back(genome, network), best, 0)._replace(evaluations=tries)

    def _annealed(
        self, network: Network, tries: int, rng: np.random.Generator, progress: Progress
    ) -> dict[int, int]:
        """The best changes found to entries of its table, without those that are needless."""
        states, known, patches = len(self.outputs), self._rule(network), dict[int, int]()
        fitness = record = self._scorer(known, 0, progress)
        best, entries = patches, self._open_entries(known)
        for _ in range(tries if len(entries) else 0):
            entry = int(entries[rng.integers(len(entries))])
            changed = patches | {entry: int(known.table[entry] + rng.integers(1, states)) % states}
            if len(changed) > MOST_PATCHES:
                del changed[list(patches)[rng.integers(len(patches))]]
            trial, bar = (
                self._rule(network, changed),
                fitness + _TEMPERATURE * math.log1p(-rng.random()),
            )
            if (new := self._scorer(trial, bar, progress)) >= bar:
                known, fitness, patches, entries = trial, new, changed, self._open_entries(trial)
                best, record = (changed, new) if new > record else (best, record)
        for entry in list(best):
            fewer = {other: state for other, state in best.items() if other != entry}
            if self._scorer(self._rule(network, fewer), record, progress) >= record:
                best = fewer
        return best

    def _rule(self, network: Network, patches: Mapping[int, int] | None = None) -> Rule:
        rule = new_rule(network, self._values, self._scorer.table_size)
        if patches:
            rule.table[list(patches)] = list(patches.values())
        return rule

    def _open_entries(self, rule: Rule) -> NDArray[np.int64]:
        """Those that it has used, and that quiescence does not fix."""
        entries = np.flatnonzero(rule.table != UNKNOWN)
        return entries[self.problem.asks_rule(self._states_in(entries))]

    def _states_in(self, entries: NDArray[np.int64]) -> NDArray[np.int64]:
        return np.transpose(np.unravel_index(entries, [len(self._values)] * len(self.inputs)))
