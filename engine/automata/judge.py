"""A problem as the judge of an automatic search.

It uses the task's compiled score where there is one and a call would be brief, and otherwise its
plain score a step at a time. Effort becomes steps by an estimate of their cost, never by a clock,
so that runs repeat.
"""

import copy
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.automata.development import develop, scored_frames
from engine.automata.grids import grid_of, rule_on
from engine.automata.kernels.arena import (
    UNINTERRUPTED_NANOSECONDS,
    Terms,
    reward_for,
)
from engine.automata.kernels.hill_climb import draw, repertoire_of
from engine.automata.patterns import Cells
from engine.automata.problems import Problem
from engine.cppn.genome import Genome
from engine.cppn.network import Network, batch_of, compile_genome, written_back
from engine.cppn.patching import PATCH_SHARPNESS
from engine.cppn.teaching import taught
from engine.evolution.judge import Effort, Judged
from engine.progress import Progress, stage, unwatched
from engine.threads import spread

REWARD_WEIGHT = 0.05
_JOB_NANOSECONDS, _LONGEST_CLIMB, _PYTHON_STEP = 4e6, 2e8, 1e4
_SMALL_TABLE, _QUICK_NANOSECONDS = 32, 1e5
_SKETCH_SIDE, _EARLY_STEP = 6, 16


class RuleJudge:
    """What does not depend on how a task is scored."""

    can_scout = has_small_table = False

    def __init__(self, problem: Problem) -> None:
        self.problem, self.inputs, self.outputs = problem, problem.inputs, problem.outputs
        self.first_inputs = problem.wiring.first_inputs(problem.dimensions)

    def check(self, genome: Genome) -> None:
        self.problem.check(genome)

    def is_solved(self, fitness: float) -> bool:
        return self.problem.is_solved(fitness)

    def best_frames(self, genomes: Sequence[Genome], progress: Progress = unwatched) -> list[Cells]:
        return [develop(genome, self.problem, progress).portrait for genome in genomes]

    def behaviours(self, genomes: Sequence[Genome], progress: Progress) -> NDArray[np.float64]:
        """What develops, for novelty search: a coarse sketch of the best frame."""

        def sketch(frame: Cells) -> Cells:
            picks = [np.linspace(0, side - 1, _SKETCH_SIDE).astype(int) for side in frame.shape]
            return np.ravel(frame[np.ix_(*picks)])

        return np.array([sketch(frame) for frame in self.best_frames(genomes, progress)], float)

    def can_climb(self, genome: Genome) -> bool:
        return all(node.response <= PATCH_SHARPNESS / 2 for node in genome.nodes)

    def scout(self, genome: Genome, effort: Effort, seed: int) -> Judged:
        raise NotImplementedError

    def anneal_table(
        self, genome: Genome, effort: Effort, most_hidden: int, seed: int, progress: Progress
    ) -> Judged:
        raise NotImplementedError

    def _judged(self, genome: Genome, fitness: float, reward: float) -> Judged:
        rewards = self.problem.rewards
        if not rewards.count:
            return Judged(genome, fitness, None)
        if rewards.small:
            reward += 10 / (10 + genome.hidden_count + genome.link_count)
        return Judged(genome, fitness, fitness * (1 + REWARD_WEIGHT * reward))


class AutomatonJudge(RuleJudge):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._grid, rewards = grid_of(problem), problem.rewards
        self.has_random_starts = problem.has_random_starts
        self._starts = problem.starts(np.random.default_rng(0))
        self._terms = Terms(
            problem.state_values, self._grid.table_size, problem.wiring.position,
            problem.step_count, rewards.stable, rewards.quick,
        )  # fmt: skip
        self._compiled = compiled = problem.compiled(self._terms)
        plain_cost = (
            len(self._starts) * problem.step_count * (_PYTHON_STEP + 4 * self._starts[0].size)
        )
        self.cost = compiled.cost if compiled else plain_cost
        self.can_patch = bool(compiled and compiled.patch)
        self.can_scout = bool(compiled and compiled.rehearsal)
        self.has_small_table = bool(compiled and compiled.anneal) and (
            0 < self._terms.table_size <= _SMALL_TABLE and self.cost < _QUICK_NANOSECONDS
        )

    def with_starts(self, seed: int) -> AutomatonJudge:
        twin = copy.copy(self)
        twin._starts = self.problem.starts(np.random.default_rng(seed))
        return twin

    def judge(self, genomes: Sequence[Genome], progress: Progress = unwatched) -> list[Judged]:
        cost, compiled = self._worst_cost(genomes), self._compiled
        scores = np.empty((len(genomes), 2))
        if compiled and cost <= UNINTERRUPTED_NANOSECONDS:
            batch = batch_of(list(genomes))
            size = max(1, int(min(_JOB_NANOSECONDS / self.cost, UNINTERRUPTED_NANOSECONDS / cost)))
            jobs = [
                (first, min(first + size, len(genomes))) for first in range(0, len(genomes), size)
            ]
            spread(
                lambda job: compiled.score_batch(batch, *job, compiled.arena, scores),
                jobs,
                progress,
            )
        else:
            scores[:] = spread(lambda genome: self._score_plainly(genome, progress), genomes)
        return [self._judged(g, *score) for g, score in zip(genomes, scores.tolist(), strict=True)]

    def best_frames(self, genomes: Sequence[Genome], progress: Progress = unwatched) -> list[Cells]:
        """Each one's frame at its best step; of a huge colony on the plane, an early one."""
        problem, compiled, batch = self.problem, self._compiled, batch_of(list(genomes))
        is_brief = self._worst_cost(genomes) <= UNINTERRUPTED_NANOSECONDS

        def best_frame(index: int) -> Cells:
            if compiled and is_brief:
                frame = compiled.best_frame(batch, index, compiled.arena)
            elif problem.wraps or self.cost < UNINTERRUPTED_NANOSECONDS:
                frame = self._best_of(genomes[index], self._starts[0], progress)[0]
            else:
                frame = self._after(genomes[index], self._starts[0], _EARLY_STEP)
            if problem.wraps:
                return frame.reshape(problem.shape)
            return frame if frame.size else np.zeros(problem.shape, np.uint8)

        return spread(best_frame, range(len(genomes)), progress)

    def climb(self, genome: Genome, effort: Effort, seed: int, progress: Progress) -> Judged:
        """Where a development is slow or not compiled, it is only drawn and judged."""
        compiled, network = self._compiled, compile_genome(genome)
        cells, terms = math.prod(self.problem.shape), self._terms
        decisions = (
            4 * cells if terms.knows_position else min(terms.table_size or 2**31, 10 * cells) // 2
        )
        step_cost = self.cost + decisions * (3 * genome.link_count + 20 * len(network.order))
        evaluations = self._draw(network, effort, step_cost, seed) if effort.draws else 0
        if not (compiled and effort.climbs) or step_cost >= UNINTERRUPTED_NANOSECONDS:
            [judged] = self.judge([written_back(genome, network)], progress)
            return judged._replace(evaluations=evaluations + 1)
        is_screened = effort.draws and compiled.screening_cost
        patience = int(effort.nanoseconds / (8 if is_screened else 1) / step_cost)
        patience = max(patience, min(effort.least_patience, int(_LONGEST_CLIMB / step_cost)))
        steps, idle = min(int(UNINTERRUPTED_NANOSECONDS / step_cost), 4 * patience), 0
        terrain = compiled.arena, repertoire_of(effort)
        for call in range(1 + 4 * patience // max(1, steps)):
            progress(0.0)
            fitness, reward, developments, idle = compiled.climb(
                network, *terrain, seed + 1 + call, steps, patience, idle, effort.heat
            )
            evaluations += developments
            if idle >= patience:
                break
        tuned = written_back(genome, network)
        # A solution has no more use for the links that were kept in case a climb wanted them.
        tuned = tuned.pruned() if self.is_solved(fitness) else tuned
        return self._judged(tuned, fitness, reward)._replace(evaluations=evaluations)

    def scout(self, genome: Genome, effort: Effort, seed: int) -> Judged:
        compiled, network = self._compiled, compile_genome(genome)
        assert compiled and compiled.rehearsal
        repertoire = repertoire_of(effort)._replace(spaces_biases=True)
        draws = int(effort.nanoseconds / compiled.screening_cost)
        fitness, developments = compiled.prospect(
            network, compiled.rehearsal, repertoire, seed, draws, True
        )
        return Judged(written_back(genome, network).pruned(), fitness, None, developments)

    def anneal_table(
        self, genome: Genome, effort: Effort, most_hidden: int, seed: int, progress: Progress
    ) -> Judged:
        compiled, rng, states = self._compiled, np.random.default_rng(seed), len(self.outputs)
        assert compiled and compiled.anneal
        rule = rule_on(self._grid, genome, self.problem)
        rule.table[0], rule.table[1:] = 0, rng.integers(states, size=len(rule.table) - 1)
        best, steps = rule.table.copy(), int(effort.nanoseconds / self.cost)
        record, developments, at_once = -1.0, 0, int(_JOB_NANOSECONDS / self.cost)
        for call in range(0, steps, at_once):
            progress(0.0)
            record, done = compiled.anneal(
                rule, best, record, compiled.arena, seed + call, at_once, effort.heat
            )
            developments += done
            if self.is_solved(record):
                break
        cases = np.indices([states] * len(self.inputs)).reshape(len(self.inputs), -1).T
        inputs = self.problem.state_values[cases[1:]]
        pupil = taught(genome, inputs, best[1:], effort.functions, most_hidden, rng, progress)
        return self.judge([pupil], progress)[0]._replace(evaluations=developments + 1)

    def patch(self, genome: Genome, seed: int, progress: Progress) -> Judged:
        compiled = self._compiled
        assert compiled and compiled.patch
        patched, developments = compiled.patch(genome, compiled.arena, self.cost, seed, progress)
        return self.judge([patched], progress)[0]._replace(evaluations=developments + 1)

    def _draw(self, network: Network, effort: Effort, step_cost: float, seed: int) -> int:
        compiled, is_brief = self._compiled, step_cost < UNINTERRUPTED_NANOSECONDS
        if compiled is None:
            draw(network, repertoire_of(effort), seed)
            return 0
        draws = min(effort.draws, UNINTERRUPTED_NANOSECONDS / step_cost)
        if screening := compiled.screening_cost:
            # A task that screens has no slope to climb from afar, so most of the effort goes here.
            # About one draw in a hundred passes the screen and is developed in full.
            most = UNINTERRUPTED_NANOSECONDS / (screening + is_brief * step_cost / 100)
            draws = min(effort.nanoseconds / screening, most)
        return compiled.prospect(
            network, compiled.arena, repertoire_of(effort), seed, max(1, int(draws)), is_brief
        )[1]

    def _worst_cost(self, genomes: Sequence[Genome]) -> float:
        """For the largest of them, if it meets a new neighbourhood whenever it can."""
        table = self._terms.table_size
        decisions = min(table, self.cost / 4) if table else self.cost / 100
        return self.cost + decisions * max(
            3 * genome.link_count + 20 * (genome.hidden_count + len(self.outputs))
            for genome in genomes
        )

    def _score_plainly(self, genome: Genome, progress: Progress) -> NDArray[np.float64]:
        """Its fitness and its reward."""
        results = []
        for start in self._starts:
            frame, step, score = self._best_of(genome, start, progress)
            kept = (
                (self._after(genome, frame, 1) == frame).mean() if self._terms.reward_stable else 0
            )
            results.append((score, reward_for(self._terms, step, float(kept))))
        return np.asarray(np.mean(results, axis=0))

    def _best_of(
        self, genome: Genome, start: Cells, progress: Progress
    ) -> tuple[Cells, int, float]:
        """The first frame with the best score, its step, and that score."""
        best = start, 0, -1.0
        steps = scored_frames(genome, self.problem, start, stage(progress, 0, 0))
        for step, (frame, score) in enumerate(steps):
            best = (frame.cells, step, score) if score > best[2] else best
            if score >= 1 or not frame.cells.size:
                break
        return *best[:2], max(best[2], 0.0)

    def _after(self, genome: Genome, start: Cells, steps: int) -> Cells:
        frames = self._grid.frames(rule_on(self._grid, genome, self.problem), start)
        return [next(frames) for _ in range(steps + 1)][-1].cells
