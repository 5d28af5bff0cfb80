"""Regeneration, as a search that learns needs it."""

from functools import cache

import numpy as np
from threadpoolctl import threadpool_limits

from engine.automata.chemistry.habitat import Habitat, habitat_of, room_for
from engine.automata.chemistry.layers import Unrolled
from engine.automata.chemistry.lesson import ChemicalLesson, aim_in
from engine.automata.chemistry.trial import trial_of
from engine.automata.problems import Problem
from engine.cppn.genome import Genome
from engine.evolution.tutor import Report
from engine.progress import Progress, stage

_MARGIN = 3
"""Narrower than a trial's, as a young rule floods whatever dish it has."""


@cache
def _keep_blas_to_one_thread() -> None:
    """After each small product its idle threads would spin on the cores that the kernels need."""
    threadpool_limits(1, "blas")


class ChemicalTutor:
    def __init__(self, problem: Problem, evolves: bool) -> None:
        self._problem, self.habitat = problem, Habitat(problem, room_for(problem, _MARGIN))
        self.aim = aim_in(self.habitat)
        self.inputs, self.outputs = problem.inputs, problem.outputs
        self.evolves = evolves
        _keep_blas_to_one_thread()

    def check(self, genome: Genome) -> None:
        self._problem.check(genome)
        Unrolled(genome)

    def lesson(
        self, genome: Genome, parent: Genome | None, age: int, seed: int, progress: Progress
    ) -> ChemicalLesson:
        unhealed = trial_of(parent, self._problem, stage(progress, 0, 0)).unhealed if parent else ()
        shift = np.subtract(self.habitat.origin, habitat_of(self._problem).origin)
        hard = [self.habitat.wound_at(wound.start + shift, 0.25) for wound in unhealed]
        return ChemicalLesson(genome, self.habitat, self.aim, hard, age, seed, progress)

    def report(self, genome: Genome, progress: Progress) -> Report:
        trial = trial_of(genome, self._problem, progress)
        return Report(trial.fitness, trial.closeness, trial[:3])
