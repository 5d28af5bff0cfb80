"""The CA-NEAT paper's Tables 3 and 4 and its curves, from a study's results."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.automata.problems import Problem
from engine.studies.plan import Result


class Published(NamedTuple):
    success: int
    mean_generations: float | None
    sigma_generations: float | None
    stopped_at: int
    mean_hidden: float | None
    mean_links: float | None


PUBLISHED = {
    "mosaic-morphogenesis": Published(100, 1.2, 0.4, 2, 0.1, 7.1),
    "border-morphogenesis": Published(1, 270, 0, 509, 7, 16),
    "tricolor-morphogenesis": Published(100, 56.5, 228.8, 2189, 2, 15.1),
    "swiss-morphogenesis": Published(76, 147.7, 158.9, 600, 2.9, 10.2),
    "mosaic-replication": Published(100, 4.2, 10.6, 99, 0.6, 7.6),
    "swiss-replication": Published(100, 7.7, 5, 20, 0.5, 9.5),
    "tricolor-replication": Published(55, 55.8, 52.6, 200, 4.8, 14.7),
    "nordic-replication": Published(0, None, None, 200, None, None),
}
"""Nichele, Ose, Risi and Tufte, Tables 3 and 4; 100 runs each."""


class Spread(NamedTuple):
    least: float
    most: float
    mean: float
    median: float
    mode: float
    sigma: float


def spread_of(values: list[float]) -> Spread | None:
    if not values:
        return None
    middle = statistics.mean(values), statistics.median(values), min(statistics.multimode(values))
    return Spread(min(values), max(values), *middle, statistics.pstdev(values))


def wilson_interval(solved: int, runs: int) -> tuple[float, float]:
    """Of 95%. It stays honest at 0% and 100%."""
    z = 1.959964
    half = z * math.sqrt(solved * (runs - solved) / runs + z * z / 4)
    middle, total = solved + z * z / 2, runs + z * z
    return max(0.0, (middle - half) / total), min(1.0, (middle + half) / total)


@dataclass(frozen=True)
class Group:
    """The runs of one problem with one search, under one condition."""

    problem: Problem
    method: str
    condition: str
    results: list[Result]

    @property
    def solutions(self) -> list[Result]:
        return [result for result in self.results if result.solved_at]

    @property
    def winners(self) -> list[Result]:
        """Whose genomes are worth keeping: of a task that is seldom quite solved, all of them."""
        if self.problem.scores_whole_runs:
            return sorted(self.results, key=lambda result: -result.fitness)
        return self.solutions

    @property
    def differences(self) -> list[str]:
        """From the default settings and the paper's limits."""
        return self.results[0].trial.differences()

    @property
    def search_label(self) -> str:
        return f"{self.method} (changed)" if self.differences else self.method

    @property
    def title(self) -> str:
        label = f"{self.method}, {self.condition}" if self.condition else self.search_label
        return f"{self.problem.title}, {label}"

    @property
    def outcome(self) -> str:
        fitness = f", median fitness {self.median_fitness:.3f}" * self.problem.scores_whole_runs
        return f"{len(self.solutions)} of {len(self.results)} solved{fitness}"

    @property
    def median_fitness(self) -> float:
        return statistics.median(result.fitness for result in self.results)

    @property
    def published(self) -> Published | None:
        """Only for the paper's own problem, with no setting changed."""
        is_comparable = not self.problem.own_patterns and not self.differences
        return PUBLISHED.get(self.problem.name) if is_comparable else None

    @property
    def success_interval(self) -> tuple[float, float]:
        return wilson_interval(len(self.solutions), len(self.results))

    @property
    def generations(self) -> Spread | None:
        """Among the solved runs, as in the paper."""
        return spread_of([result.solved_at or 0 for result in self.solutions])

    @property
    def median_seconds(self) -> float:
        return statistics.median(result.seconds for result in self.results)

    @property
    def sizes(self) -> dict[str, Spread | None]:
        sizes = [size for result in self.results for size in result.solution_sizes]
        return {
            "Hidden nodes": spread_of([hidden for hidden, _ in sizes]),
            "Links": spread_of([links for _, links in sizes]),
            "Both": spread_of([sum(size) for size in sizes]),
        }

    def curves(self) -> dict[str, NDArray[np.float64]]:
        """By generation, from 0 to 1. A finished run keeps its last fitness."""
        longest = max(len(result.best) for result in self.results)
        best = np.array([np.pad(r.best, (0, longest - len(r.best)), "edge") for r in self.results])
        solved_at = np.array([result.solved_at or math.inf for result in self.results])
        return {
            "mean of best": best.mean(axis=0),
            "median of best": np.median(best, axis=0),
            "share solved": (solved_at[:, None] <= np.arange(1, longest + 1)).mean(axis=0),
        }


def grouped(results: Iterable[Result]) -> list[Group]:
    groups = defaultdict(list)
    for result in results:
        groups[result.trial.group].append(result)
    return [Group(runs[0].trial.recipe.problem, *group[1:], runs) for group, runs in groups.items()]
