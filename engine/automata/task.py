"""A problem as the judge of an automatic search."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.automata.development import scored_colonies
from engine.automata.patterns import Cells
from engine.automata.problems import Problem
from engine.automata.rule import new_rule
from engine.automata.scoring import (
    Arena,
    arena_of,
    best_frame,
    development_cost,
    reward_for,
    score_batch,
)
from engine.automata.tuning import climb, prospect
from engine.automata.wiring import check_fit, output_names
from engine.cppn.genome import Genome
from engine.cppn.network import batch_of, compile_genome, written_back
from engine.evolution.fast_search import Effort
from engine.evolution.neat_search import Judged
from engine.progress import Progress, unwatched
from engine.threads import spread

REWARD_WEIGHT = 0.05
_JOB_NANOSECONDS = 2e6
_UNINTERRUPTED_NANOSECONDS = 3e7
_LONGEST_CLIMB = 2e8
_SCREEN_NANOSECONDS = 5e3
_SKETCH_SIDE = 6


def _decisions(arena: Arena) -> int:
    """About how often one development asks the network."""
    cells = len(arena.target)
    if arena.torus.positions.size:
        return 4 * cells
    return min(arena.table_size or 2**31, 10 * cells) // 2


class AutomatonTask:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.inputs = problem.inputs
        self.outputs = output_names(problem.states)
        self.first_inputs = problem.wiring.first_inputs(problem.dimensions)
        self._arena = arena_of(problem)
        self._cost = development_cost(self._arena)

    def check(self, genome: Genome) -> None:
        check_fit(genome, self.inputs, len(self.outputs))

    def judge(self, genomes: Sequence[Genome], progress: Progress = unwatched) -> list[Judged]:
        if self._arena.replicating and self._cost > _UNINTERRUPTED_NANOSECONDS:
            scores = self._score_stepwise(genomes, progress)
        else:
            scores = self._score_in_batches(genomes, progress)
        return [self._judged(genome, *score) for genome, score in zip(genomes, scores, strict=True)]

    def tune(self, genome: Genome, effort: Effort, seed: int, progress: Progress) -> Judged:
        """Effort becomes steps by an estimate of their cost, never by a clock, so runs repeat."""
        arena, network = self._arena, compile_genome(genome)
        step_cost = self._cost + _decisions(arena) * (
            3 * genome.link_count + 20 * len(network.order)
        )
        brief = step_cost < _UNINTERRUPTED_NANOSECONDS
        evaluations = 0
        if effort.drawing and (brief or arena.replicating):
            # Copying has no slope to climb from afar, so its effort goes into drawing instead.
            draws = effort.climbing / _SCREEN_NANOSECONDS if arena.replicating else effort.drawing
            draws = min(draws, _UNINTERRUPTED_NANOSECONDS / self._draw_cost(step_cost, brief))
            evaluations += prospect(network, arena, seed, max(1, int(draws)), brief)
            effort = effort._replace(climbing=effort.climbing / 8) if arena.replicating else effort
        if not brief:
            judged = self.judge([written_back(genome, network)], progress)[0]
            return judged._replace(evaluations=evaluations + 1)
        patience = int(effort.climbing / step_cost)
        patience = max(patience, min(effort.least_patience, int(_LONGEST_CLIMB / step_cost)))
        steps, idle = min(int(_UNINTERRUPTED_NANOSECONDS / step_cost), 4 * patience), 0
        for call in range(1 + 4 * patience // max(1, steps)):
            progress(0.0)
            fitness, reward, developments, idle = climb(
                network, arena, seed + 1 + call, steps, patience, idle, effort.heat
            )
            evaluations += developments
            if idle >= patience:
                break
        return self._judged(written_back(genome, network), fitness, reward, evaluations)

    def _draw_cost(self, step_cost: float, in_full: bool) -> float:
        """Of would-be replicators, about one in a hundred passes the screen."""
        if not self._arena.replicating:
            return step_cost
        return _SCREEN_NANOSECONDS + in_full * step_cost / 100

    def behaviours(self, genomes: Sequence[Genome], progress: Progress) -> NDArray[np.float64]:
        """What develops, for novelty search: a coarse sketch of the best frame."""

        def sketch(frame: Cells) -> Cells:
            picks = [np.linspace(0, side - 1, _SKETCH_SIDE).astype(int) for side in frame.shape]
            return frame[np.ix_(*picks)].ravel()

        return np.array([sketch(frame) for frame in self.best_frames(genomes, progress)], float)

    def best_frames(self, genomes: Sequence[Genome], progress: Progress = unwatched) -> list[Cells]:
        """Each one's frame at its best step; of a huge colony, an early one."""
        arena, batch, shape = self._arena, batch_of(list(genomes)), self.problem.shape
        scored = not arena.replicating or self._cost < _UNINTERRUPTED_NANOSECONDS
        frames = spread(
            lambda index: best_frame(batch, index, arena, scored), range(len(genomes)), progress
        )
        if not arena.replicating:
            return [frame.reshape(shape) for frame in frames]
        return [frame if frame.size else np.zeros(shape, np.uint8) for frame in frames]

    def _score_in_batches(self, genomes: Sequence[Genome], progress: Progress) -> list[list[float]]:
        batch, scores = batch_of(list(genomes)), np.empty((len(genomes), 2))
        size = max(1, min(int(_JOB_NANOSECONDS / self._cost), (len(genomes) + 1) // 2))
        spread(
            lambda first: score_batch(
                batch, first, min(first + size, len(genomes)), self._arena, scores
            ),
            range(0, len(genomes), size),
            progress,
        )
        return list(scores.tolist())

    def _score_stepwise(self, genomes: Sequence[Genome], progress: Progress) -> list[list[float]]:
        """For colonies so large that a pause could not wait for a whole development."""
        arena, done = self._arena, []

        def score(genome: Genome) -> list[float]:
            rule = new_rule(compile_genome(genome), arena.state_values, arena.table_size)
            steps = scored_colonies(
                rule, self.problem, lambda _: progress(len(done) / len(genomes))
            )
            scores = [score for _, score in steps]
            done.append(genome)
            return [max(scores), reward_for(arena, int(np.argmax(scores)) + 1, 0.0)]

        return spread(score, genomes)

    def _judged(
        self, genome: Genome, fitness: float, reward: float, evaluations: int = 1
    ) -> Judged:
        rewards = self.problem.rewards
        if not rewards.count:
            return Judged(genome, fitness, None, evaluations)
        if rewards.small:
            reward += 10 / (10 + genome.hidden_count + genome.link_count)
        return Judged(genome, fitness, fitness * (1 + REWARD_WEIGHT * reward), evaluations)
