"""The judge for a task that scores whole developments, in Python or on sliced bits.

Its climbs are those of `kernels/hill_climb.py`, taken a step at a time. Its patches anneal entries
of the rule's table and then teach them to the network, which can therefore go on climbing.
"""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from engine.automata.judge import RuleJudge
from engine.automata.kernels.arena import Scorer
from engine.automata.kernels.hill_climb import draw, mutant, repertoire_of
from engine.automata.kernels.rule import UNKNOWN, Rule, new_rule
from engine.automata.problems import Problem
from engine.cppn.genome import Genome
from engine.cppn.network import Network, compile_genome, written_back
from engine.cppn.teaching import taught
from engine.evolution.judge import Effort, Judged
from engine.evolution.settings import Rates
from engine.progress import Progress, nth_stage, stage

_LONGEST_CLIMB, _PATCH_NANOSECONDS = 3e7, 1e9
_TEMPERATURE, _MOST_TAUGHT, _MOST_HIDDEN = 0.004, 1000, 64


class ScorerJudge(RuleJudge):
    """It touches its task's code only when it is asked to score."""

    has_random_starts = True
    """Even fixed starts are scored again, as a task's file may be mended in the middle of a run."""

    def __init__(self, problem: Problem, rates: Rates, seed: int = 0) -> None:
        super().__init__(problem)
        self._rates, self._seed, self._values = rates, seed, problem.state_values

    @cached_property
    def _scorer(self) -> Scorer:
        return self.problem.scorer(np.random.default_rng(self._seed))

    @property
    def cost(self) -> float:
        return self._scorer.cost

    @property
    def can_patch(self) -> bool:
        return bool(self._scorer.table_size) and not self.problem.wiring.position

    def with_starts(self, seed: int) -> ScorerJudge:
        return ScorerJudge(self.problem, self._rates, seed)

    def judge(self, genomes: Sequence[Genome], progress: Progress) -> list[Judged]:
        shares = (nth_stage(progress, done, len(genomes)) for done in range(len(genomes)))
        return [
            self._judged(genome, self._scorer(self._rule(compile_genome(genome)), 0, share), 0)
            for genome, share in zip(genomes, shares, strict=True)
        ]

    def climb(self, genome: Genome, effort: Effort, seed: int, progress: Progress) -> Judged:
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

    def patch(self, genome: Genome, seed: int, progress: Progress) -> Judged:
        rng, network = np.random.default_rng(seed), compile_genome(genome)
        progress, states = stage(progress, 0, 0), len(self.outputs)
        known = best = unpatched = self._rule(network)
        fitness = record = self._scorer(known, 0, progress)
        entries, tries = self._open_entries(known), max(1, int(_PATCH_NANOSECONDS / self.cost))
        patches: dict[int, int] = {}
        for _ in range(tries if 0 < len(entries) <= _MOST_TAUGHT else 0):
            trial, entry = self._rule(network), int(entries[rng.integers(len(entries))])
            changed = patches | {entry: (known.table[entry] + rng.integers(1, states)) % states}
            trial.table[list(changed)] = list(changed.values())
            bar = fitness + _TEMPERATURE * math.log(1 - rng.random())
            if (new := self._scorer(trial, bar, progress)) >= bar:
                known, fitness, patches, entries = trial, new, changed, self._open_entries(trial)
                best, record = (trial, new) if new > record else (best, record)
        if best is not unpatched:
            genome = self._taught(genome, best, rng, progress)
        return self.judge([genome], progress)[0]._replace(evaluations=tries + 2)

    def _rule(self, network: Network) -> Rule:
        return new_rule(network, self._values, self._scorer.table_size)

    def _open_entries(self, rule: Rule) -> np.ndarray:
        """Those that it has used, and that quiescence does not fix."""
        entries = np.flatnonzero(rule.table != UNKNOWN)
        if self.problem.is_quiescent:
            entries = entries[(self._states_in(entries) % len(self.outputs)).any(axis=1)]
        return entries

    def _states_in(self, entries: np.ndarray) -> np.ndarray:
        return np.transpose(np.unravel_index(entries, [len(self._values)] * len(self.inputs)))

    def _taught(
        self, genome: Genome, rule: Rule, rng: np.random.Generator, progress: Progress
    ) -> Genome:
        entries = self._open_entries(rule)
        inputs = np.ascontiguousarray(self._values[self._states_in(entries)])
        functions = self._rates.activations
        return taught(genome, inputs, rule.table[entries], functions, _MOST_HIDDEN, rng, progress)
