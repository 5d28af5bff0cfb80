"""`study`."""

import sys
from functools import reduce
from pathlib import Path
from typing import Literal

from engine.automata.problems import PAPER_PROBLEMS
from engine.errors import UserError
from engine.evolution.settings import FAST_DEFAULTS, SearchSettings
from engine.projects.configuration import Configuration, configured, swept
from engine.projects.limits import Limits
from engine.studies.plan import Plan
from engine.studies.runner import run_study
from engine.studies.summary import Group, grouped
from explorer.commands.options import (
    USUAL_PROBLEM,
    USUAL_SEARCH,
    ProblemOptions,
    Repeated,
    SearchOptions,
)
from explorer.commands.stopping import if_stopped
from explorer.commands.terminal import JsonFlag, progress_bar, report


def study(
    *problems: str,
    out: Path,
    runs: int = 20,
    search: Literal["fast", "paper", "both"] | None = None,
    vary: Repeated = (),
    seed: int = 0,
    generations: int | None = None,
    seconds: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    as_json: JsonFlag = False,
    problem_options: ProblemOptions = USUAL_PROBLEM,
    search_options: SearchOptions = USUAL_SEARCH,
) -> None:
    """Run many seeds of each problem, and write tables, curves, genomes and an HTML report.

    Parameters
    ----------
    problems
        Names such as swiss-replication; all is the paper's eight.
    out
        The study's folder. Giving it again goes on with an interrupted study.
    runs
        Seeds for each problem and search.
    search
        The search to study: fast by default.
    vary
        NAME=A,B,C: a condition for each value of a setting, to compare with the first. Given
        again, it makes every combination.
    seed
        The first seed; the others count up from it.
    generations
        Where a run stops. With no limit given, 600 for morphogenesis, 100 for regeneration,
        60 for majority and synchronisation, and otherwise 200.
    seconds
        The most searching for one run.
    jobs
        Local processes, each with one thread. By default one for each core.
    scheduler
        The address of a Dask scheduler, to run there instead.
    """
    names = [each for name in problems for each in (PAPER_PROBLEMS if name == "all" else [name])]
    if not (names or problem_options.task):
        raise UserError("Name at least one problem, all for the paper's eight, or a --task.")
    values, conditions = reduce(
        Configuration.then, map(swept, vary), search_options.configuration()
    )
    method = values.pop("method", "fast")
    methods = ("fast", "paper") if search == "both" else (search or method,)
    # Each search lays these over its own defaults.
    own = {name: values.pop(name) for name in FAST_DEFAULTS if name in values}
    notes: list[str] = []
    tasks, searches = zip(
        *(
            configured(problem_options.problem(name, notes), SearchSettings(), values)
            for name in [*dict.fromkeys(names), *[None] * bool(problem_options.task)]
        ),
        strict=True,
    )
    plan = Plan(
        problems=tasks,
        methods=methods,
        runs=runs,
        seed=seed,
        search=searches[0],
        conditions={
            name: own | each for name, each in (conditions or {"": {}}).items() if name or own
        },
        limits=Limits(generations=generations, seconds=seconds),
    )
    if_stopped(
        lambda: f"The finished runs are kept in {out}, and the same command goes on from there."
    )
    with progress_bar("Running") as bar:
        results = run_study(plan, out, jobs, scheduler, bar)
        from engine.studies.report import REPORT_FILE, write_report

        bar(0, "Writing the report")
        tests = write_report(plan, results, out, bar)
    if remark := plan.remark_on(results):
        print(f"cppn-explorer: {remark}", file=sys.stderr)
    groups = grouped(results)
    rows = [
        {
            "problem": group.problem.name,
            "search": group.method,
            "runs": len(group.results),
            "solved": len(group.solutions),
            "mean_generations": group.generations and group.generations.mean,
            "median_seconds": group.median_seconds,
            "changed": group.differences,
            "condition": group.condition or None,
            "median_fitness": group.median_fitness,
        }
        for group in groups
    ]
    lines = [
        f"{group.problem.name} ({'; '.join([group.method, *_set_apart(group)])}): "
        f"{group.outcome}, median {group.median_seconds:.2f} s"
        for group in groups
    ]
    summary = "\n".join([*lines, f"Wrote {out / REPORT_FILE}."])
    report({"problems": rows, "comparisons": [test._asdict() for test in tests]}, summary, as_json)


def _set_apart(group: Group) -> list[str]:
    return [group.condition] if group.condition else group.differences
