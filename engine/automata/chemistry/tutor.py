"""Regeneration, as a search that learns needs it."""

from functools import cache

from threadpoolctl import threadpool_limits

from engine.automata.chemistry.aim import aim_in
from engine.automata.chemistry.habitat import habitat_of
from engine.automata.chemistry.layers import Unrolled
from engine.automata.chemistry.lesson import ChemicalLesson
from engine.automata.chemistry.trial import trial_of
from engine.automata.problems import Problem
from engine.cppn.genome import Genome
from engine.evolution.tutor import Report
from engine.progress import Progress, stage


@cache
def _keep_blas_to_one_thread() -> None:
    """After each small product its idle threads would spin on the cores that the kernels need."""
    threadpool_limits(1, "blas")


class ChemicalTutor:
    def __init__(self, problem: Problem, evolves: bool) -> None:
        self._problem, self.habitat = problem, habitat_of(problem)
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
        hard = trial_of(parent, self._problem, stage(progress, 0, 0)).unhealed if parent else ()
        return ChemicalLesson(genome, self.habitat, self.aim, hard, age, seed, progress)

    def report(self, genome: Genome, progress: Progress) -> Report:
        trial = trial_of(genome, self._problem, progress)
        return Report(trial.fitness, trial.closeness, trial[:3])
