"""Time and evaluations to a solution: the fast search beside the paper's."""

from statistics import median

import numpy as np

from engine.automata.development import develop
from engine.automata.patterns import Pattern
from engine.automata.problems import PAPER_PROBLEMS, Problem, problem_named
from engine.automata.wiring import Wiring
from engine.evolution.settings import SearchSettings
from engine.projects.limits import Limits, evolve
from engine.projects.recipes import GrowRecipe
from engine.projects.run import Run
from engine.voxel_targets import target_from
from tests.benchmarks.measuring import duration, show
from tests.benchmarks.unseen_targets import unseen_targets

SEEDS, MEDIAN_SECONDS = 100, 0.5
PAPER_SEEDS, PAPER_SECONDS = 5, 3
"""The paper's search gets less, or its failures would take an hour."""


def search(problem, seed, seconds, method="fast"):
    with Run.start(
        GrowRecipe(seed=seed, problem=problem, search=SearchSettings(method=method))
    ) as run:
        evolve(run, Limits(seconds=seconds))
        assert develop(run.head.champion.genome, problem).fitness == run.head.generation.best
        return run.head


def random_copying(side, seed):
    cells = np.random.default_rng([side, seed]).integers(4, size=(side, side))
    return Problem(goal="replication", pattern=Pattern.of(cells))


def summary(heads):
    solved = [head.generation for head in heads if head.generation.best == 1]
    if not solved:
        return f"0/{len(heads)}"
    seconds, evaluations = [g.seconds for g in solved], median(g.evaluations for g in solved)
    return (
        f"{len(solved)}/{len(heads)}, median {duration(median(seconds))}, worst "
        f"{duration(max(seconds))}, {evaluations:,.0f} evaluations"
    )


def main():
    for name in PAPER_PROBLEMS:
        fast = [search(problem_named(name), 1000 + seed, 60) for seed in range(SEEDS)]
        paper = [
            search(problem_named(name), 1000 + seed, PAPER_SECONDS, "paper")
            for seed in range(PAPER_SEEDS)
        ]
        in_time = median(head.generation.seconds for head in fast) <= MEDIAN_SECONDS
        show(
            name,
            f"fast {summary(fast)} | paper {summary(paper)}",
            in_time and all(h.generation.best == 1 for h in fast),
        )
    for side, seeds, most in ((20, 10, 5), (64, 3, 60)):
        heads = [search(random_copying(side, seed), seed, 2 * most) for seed in range(seeds)]
        show(
            f"copying a random {side}×{side} pattern",
            f"fast {summary(heads)}",
            all(head.generation.best == 1 and head.generation.seconds < most for head in heads),
        )
    unseen = unseen_targets(20, "benchmark")
    fast, paper = (
        [search(p, 0, 30) for p in unseen],
        [search(p, 0, PAPER_SECONDS, "paper") for p in unseen],
    )
    show(
        "20 unseen targets",
        f"fast {summary(fast)} | paper {summary(paper)}",
        sum(h.generation.best == 1 for h in fast) >= 16,
    )
    for name, position in (("nordic", True), ("nordic", False), ("cross", False), ("box", False)):
        problem = problem_named(f"{name}-morphogenesis").changed(wiring=Wiring(position=position))
        heads = [search(problem, seed, 60) for seed in range(3)]
        show(
            problem.name + ", with position" * position,
            f"fast {summary(heads)}",
            any(h.generation.best == 1 for h in heads),
        )
    for position in (False, True):
        problem = Problem(
            goal="morphogenesis",
            pattern=target_from("knight", 11),
            wiring=Wiring(position=position),
        )
        development = develop(search(problem, 0, 30).champion.genome, problem)
        grown, target = development.frames[development.best_step] > 0, problem.pattern.cells > 0
        show(
            f"knight, {problem.pattern.size_text}" + ", with position" * position,
            f"IoU {(grown & target).sum() / (grown | target).sum():.3f} in 30 s",
        )
