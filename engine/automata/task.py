"""A problem as the judge of an automatic search."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.automata.development import scored_colonies
from engine.automata.patterns import Cells
from engine.automata.problems import Problem
from engine.automata.rule import new_rule
from engine.automata.scoring import arena_of, best_frame, development_cost, reward_for, score_batch
from engine.automata.wiring import check_fit, output_names
from engine.cppn.genome import Genome
from engine.cppn.network import batch_of, compile_genome
from engine.evolution.neat_search import Judged
from engine.progress import Progress, unwatched
from engine.threads import spread

REWARD_WEIGHT = 0.05
_JOB_NANOSECONDS = 4e6
UNINTERRUPTED_NANOSECONDS = 3e7
_SKETCH_SIDE = 6


class AutomatonTask:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.inputs = problem.inputs
        self.outputs = output_names(problem.states)
        self.first_inputs = problem.wiring.first_inputs(problem.dimensions)
        self.arena = arena_of(problem)
        self.cost = development_cost(self.arena)

    def check(self, genome: Genome) -> None:
        check_fit(genome, self.inputs, len(self.outputs))

    def judge(self, genomes: Sequence[Genome], progress: Progress = unwatched) -> list[Judged]:
        if self.arena.replicating and self.cost > UNINTERRUPTED_NANOSECONDS:
            scores = self._score_stepwise(genomes, progress)
        else:
            scores = self._score_in_batches(genomes, progress)
        return [
            self.judged(genome, f, reward)
            for genome, (f, reward) in zip(genomes, scores, strict=True)
        ]

    def behaviours(self, genomes: Sequence[Genome], progress: Progress) -> NDArray[np.float64]:
        """What develops, for novelty search: a coarse sketch of the best frame."""

        def sketch(frame: Cells) -> Cells:
            picks = [np.linspace(0, side - 1, _SKETCH_SIDE).astype(int) for side in frame.shape]
            return np.ravel(frame[np.ix_(*picks)])

        return np.array([sketch(frame) for frame in self.best_frames(genomes, progress)], float)

    def best_frames(self, genomes: Sequence[Genome], progress: Progress = unwatched) -> list[Cells]:
        """Each one's frame at its best step; of a huge colony, an early one."""
        arena, batch, shape = self.arena, batch_of(list(genomes)), self.problem.shape
        scored = not arena.replicating or self.cost < UNINTERRUPTED_NANOSECONDS
        frames = spread(
            lambda index: best_frame(batch, index, arena, scored), range(len(genomes)), progress
        )
        if not arena.replicating:
            return [frame.reshape(shape) for frame in frames]
        return [frame if frame.size else np.zeros(shape, np.uint8) for frame in frames]

    def _score_in_batches(self, genomes: Sequence[Genome], progress: Progress) -> list[list[float]]:
        batch, scores = batch_of(list(genomes)), np.empty((len(genomes), 2))
        size = max(1, int(_JOB_NANOSECONDS / self.cost))
        spread(
            lambda first: score_batch(
                batch, first, min(first + size, len(genomes)), self.arena, scores
            ),
            range(0, len(genomes), size),
            progress,
        )
        return list(scores.tolist())

    def _score_stepwise(self, genomes: Sequence[Genome], progress: Progress) -> list[list[float]]:
        """For colonies so large that a pause could not wait for a whole development."""
        arena, done = self.arena, list[Genome]()

        def score(genome: Genome) -> list[float]:
            rule = new_rule(compile_genome(genome), arena.state_values, arena.table_size)
            steps = scored_colonies(
                rule, self.problem, lambda _: progress(len(done) / len(genomes))
            )
            scores = [score for _, score in steps]
            done.append(genome)
            return [max(scores), reward_for(arena, int(np.argmax(scores)) + 1, 0.0)]

        return spread(score, genomes)

    def judged(self, genome: Genome, fitness: float, reward: float, evaluations: int = 1) -> Judged:
        rewards = self.problem.rewards
        if not rewards.count:
            return Judged(genome, fitness, None, evaluations)
        if rewards.small:
            reward += 10 / (10 + genome.hidden_count + genome.link_count)
        return Judged(genome, fitness, fitness * (1 + REWARD_WEIGHT * reward), evaluations)
