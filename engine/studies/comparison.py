"""Sets a problem's groups against each other: curves with confidence bands, and tests.

docs/studies.md says which test is used for what, and why.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.charts import AXES, Band
from engine.studies.summary import Group, wilson_interval

_POINTS, _RESAMPLES = 200, 1000
Numbers = NDArray[np.float64]


class Test(NamedTuple):
    problem: str
    condition: str
    against: str
    measure: str
    value: float | None
    """The median, or for success the share. None where half of the runs were not solved."""
    value_against: float | None
    test: str
    p: float
    p_holm: float
    """Corrected for the number of conditions that this measure was tested on."""
    effect: float
    """Vargha and Delaney's A: the chance that one of its runs beats one of the other's."""


def rivalries(groups: Sequence[Group]) -> list[list[Group]]:
    """Those of one problem, where there are several. The first is the baseline."""
    by_problem = defaultdict(list)
    for group in groups:
        by_problem[group.problem.name].append(group)
    return [rivals for rivals in by_problem.values() if len(rivals) > 1]


def names_of(rivals: Sequence[Group]) -> list[str]:
    is_one_search = len({group.method for group in rivals}) == 1
    return [
        ", ".join(filter(None, [group.condition, "" if is_one_search else group.method]))
        for group in rivals
    ]


def axes_of(rivals: Sequence[Group]) -> Sequence[str]:
    """Runs that were stored by 0.1.0 have no evaluations or seconds for each generation."""
    is_timed = all(result.seconds_by_then for group in rivals for result in group.results)
    return AXES if is_timed else AXES[:1]


def overlay(rivals: Sequence[Group], axis: str) -> dict[str, dict[str, Band]]:
    """By what is measured, and then by group."""
    spent = [result.spent(axis) for group in rivals for result in group.results]
    first, last = min(each[0] for each in spent), max(each[-1] for each in spent)
    xs = np.geomspace(first, last, _POINTS)
    if axis == "generations":
        xs = np.unique(np.linspace(first, last, 2 * _POINTS).round())
    bands = dict(zip(names_of(rivals), (_bands(group, axis, xs) for group in rivals), strict=True))
    panels = {"mean best fitness": {name: both[0] for name, both in bands.items()}}
    if any(group.solutions for group in rivals):
        panels["share of runs solved"] = {name: both[1] for name, both in bands.items()}
    return panels


def _bands(group: Group, axis: str, xs: Numbers) -> tuple[Band, Band]:
    """Unless all were solved, they end where its longest run did, as nothing is known beyond."""
    results, count = group.results, len(group.results)
    if len(group.solutions) < count:
        end = max(result.spent(axis)[-1] for result in results)
        xs = np.append(xs[xs < end], end)
    done = np.array([np.searchsorted(r.spent(axis), xs * (1 + 1e-9), "right") for r in results])
    solved = (done >= np.array([[r.solved_at or np.inf] for r in results])).sum(axis=0)
    shares = Band(xs, solved / count, *np.transpose([wilson_interval(n, count) for n in solved]))
    has_begun = done.min(axis=0) > 0
    best = np.array([np.take(r.best, n - 1) for r, n in zip(results, done, strict=True)])
    best = best[:, has_begun]
    resamples = np.random.default_rng(0).multinomial(count, [1 / count] * count, _RESAMPLES)
    low, high = np.quantile(resamples @ best / count, [0.025, 0.975], axis=0)
    return Band(xs[has_begun], best.mean(axis=0), low, high), shares


class _Outcome(NamedTuple):
    value: float | None
    value_against: float | None
    p: float
    effect: float


def tests_of(rivals: Sequence[Group]) -> list[Test]:
    """Each of the others against the first."""
    (baseline, *others), (against, *names) = rivals, names_of(rivals)
    measures: list[tuple[str, str, Callable[[Group, Group], _Outcome]]] = [
        ("fitness", "Mann–Whitney", _by_fitness)
    ]
    if any(group.solutions for group in rivals):
        measures.append(("success", "Fisher's exact", _by_success))
        measures += [(f"{axis} to solve", "log-rank", _by_cost(axis)) for axis in axes_of(rivals)]
    found = []
    for measure, test, compare in measures:
        outcomes = [compare(group, baseline) for group in others]
        corrected = holm([outcome.p for outcome in outcomes])
        found += [
            Test(baseline.problem.name, name, against, measure, *each[:2], test, each.p, p, each[3])
            for name, each, p in zip(names, outcomes, corrected, strict=True)
        ]
    return found


def holm(ps: Sequence[float]) -> list[float]:
    order = np.argsort(ps)
    stepped = np.maximum.accumulate(np.take(ps, order) * np.arange(len(ps), 0, -1))
    return list(np.minimum(1, stepped)[np.argsort(order)].tolist())


def _by_fitness(group: Group, baseline: Group) -> _Outcome:
    from scipy.stats import mannwhitneyu

    ours, theirs = ([r.fitness for r in each.results] for each in (group, baseline))
    if len({*ours, *theirs}) == 1:
        return _Outcome(ours[0], theirs[0], 1.0, 0.5)
    wins, p = mannwhitneyu(ours, theirs)
    effect = float(wins) / (len(ours) * len(theirs))
    return _Outcome(group.median_fitness, baseline.median_fitness, float(p), effect)


def _by_success(group: Group, baseline: Group) -> _Outcome:
    from scipy.stats import fisher_exact

    counts = [(len(g.solutions), len(g.results) - len(g.solutions)) for g in (group, baseline)]
    ours, theirs = (solved / (solved + unsolved) for solved, unsolved in counts)
    return _Outcome(ours, theirs, float(fisher_exact(counts).pvalue), 0.5 + (ours - theirs) / 2)


def _by_cost(axis: str) -> Callable[[Group, Group], _Outcome]:
    def costs(group: Group) -> tuple[Numbers, NDArray[np.bool_]]:
        """What each took to solve, or had taken when it was stopped; and which were solved."""
        spent = [result.spent(axis)[(result.solved_at or 0) - 1] for result in group.results]
        return np.array(spent), np.array([bool(result.solved_at) for result in group.results])

    def median(spent: Numbers, solved: NDArray[np.bool_]) -> float | None:
        middle = float(np.median(np.where(solved, spent, np.inf)))
        return middle if np.isfinite(middle) else None

    def compare(group: Group, baseline: Group) -> _Outcome:
        from scipy.stats import CensoredData, logrank

        ours, theirs = costs(group), costs(baseline)
        with np.errstate(all="ignore"):  # with nothing to tell them apart it is 0/0
            p = logrank(
                *(CensoredData.right_censored(x, ~done) for x, done in (ours, theirs))
            ).pvalue
        lead = (_sure_wins(*ours, *theirs) - _sure_wins(*theirs, *ours)) / len(ours[0])
        effect = 0.5 + lead / len(theirs[0]) / 2
        return _Outcome(median(*ours), median(*theirs), float(np.nan_to_num(p, nan=1)), effect)

    return compare


def _sure_wins(
    spent: Numbers, solved: NDArray[np.bool_], others: Numbers, others_solved: NDArray[np.bool_]
) -> int:
    """The pairs in which the first is known to have been sooner. Those unknown count as ties."""
    still_unsolved_at = np.sort(np.where(others_solved, np.nextafter(others, 0), others))
    return int((len(others) - np.searchsorted(still_unsolved_at, spent[solved])).sum())
