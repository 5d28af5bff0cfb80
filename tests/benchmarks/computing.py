"""Majority, synchronisation, the firing squad and squaring, on starts that the search never saw."""

import statistics

import numpy as np

from engine.automata.problems import problem_named
from engine.automata.rings.course import Course
from engine.automata.rings.ring import random_rings
from engine.progress import unwatched
from engine.projects.limits import Limits, evolve
from engine.projects.recipes import GrowRecipe
from engine.projects.run import Run
from tests.benchmarks.measuring import compare, show, timed
from tests.rules import MAJORITY, genome_for, gkl_table, majority_successes

_NUMPY_BATCH = 512
"""The size at which NumPy is quickest, as it stays in the cache."""


def scoring():
    gkl, rings = genome_for(gkl_table()), random_rings(np.random.default_rng(0), 102_400, 149)
    fitness = MAJORITY.examine(gkl).fitness
    show("GKL", f"{fitness:.2%} (target about 81.5%)", abs(fitness - 0.815) < 0.005)
    course, table = Course(MAJORITY.ring, rings), gkl_table()
    peer = timed(lambda: majority_successes(table, rings[:_NUMPY_BATCH]), 21) / _NUMPY_BATCH
    ours = timed(lambda: course.wins(table[None], 0, course.blocks, unwatched), 9) / len(rings)
    compare("scoring 100,000 starts, one thread", 1e5 * ours, 1e5 * peer, 100)


def examined(name, seed, seconds):
    recipe = GrowRecipe(seed=seed, problem=problem_named(name))
    with Run.start(recipe) as run:
        evolve(run, Limits(seconds=seconds))
        return recipe.problem.examine(run.head.champion.genome)


def in_a_minute(name, seeds, least):
    scores = sorted(examined(name, seed, 60).fitness for seed in range(seeds))
    median = statistics.median(scores)
    figures = f"median {median:.2%} (target {least:.1%}): {' '.join(f'{s:.2%}' for s in scores)}"
    show(f"{name}, {seeds} seeds, 60 s", figures, median >= least)


def main():
    scoring()
    in_a_minute("majority", 10, 0.85)
    in_a_minute("synchronisation", 5, 0.995)
    record = examined("majority", 10, 600).fitness
    show("majority, ten minutes", f"{record:.2%} (to chase: 86%)", record > 0.86)
    for name in ("firing-squad", "square"):
        for seed in range(2):
            show(f"{name}, seed {seed}, 90 s", str(examined(name, seed, 90)))
