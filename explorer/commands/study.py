"""`study`."""

import sys
from pathlib import Path
from typing import Literal

from engine.automata.problems import PAPER_PROBLEMS
from engine.errors import UserError
from engine.projects.limits import Limits
from engine.studies.plan import Plan
from engine.studies.runner import run_study
from engine.studies.summary import grouped
from explorer.commands.options import USUAL_PROBLEM, USUAL_SEARCH, ProblemOptions, SearchOptions
from explorer.commands.stopping import if_stopped
from explorer.commands.terminal import JsonFlag, progress_bar, report


def study(
    *problems: str,
    out: Path,
    runs: int = 20,
    search: Literal["fast", "paper", "both"] = "fast",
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
        The search to study.
    seed
        The first seed; the others count up from it.
    generations
        Where a run stops. With no limit given, 600 for morphogenesis, 200 for replication and
        100 for regeneration.
    seconds
        The most searching for one run.
    jobs
        Local processes, each with one thread. By default one for each core.
    scheduler
        The address of a Dask scheduler, to run there instead.
    """
    names = [each for name in problems for each in (PAPER_PROBLEMS if name == "all" else [name])]
    if not names:
        raise UserError("Name at least one problem, or all for the paper's eight.")
    notes: list[str] = []
    plan = Plan(
        problems=[
            search_options.applied_to(problem_options.problem(name, notes))
            for name in dict.fromkeys(names)
        ],
        methods=("fast", "paper") if search == "both" else (search,),
        runs=runs,
        seed=seed,
        search=search_options.settings("fast"),
        limits=Limits(generations=generations, seconds=seconds),
    )
    if_stopped(
        lambda: f"The finished runs are kept in {out}, and the same command goes on from there."
    )
    with progress_bar("Running") as bar:
        results = run_study(plan, out, jobs, scheduler, bar)
        from engine.studies.report import REPORT_FILE, write_report

        bar(0, "Writing the report")
        write_report(plan, results, out, bar)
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
        }
        for group in groups
    ]
    lines = [
        f"{group.problem.name} ({'; '.join([group.method, *group.differences])}): "
        f"{len(group.solutions)} of {len(group.results)} solved, "
        f"median {group.median_seconds:.2f} s"
        for group in groups
    ]
    report({"problems": rows}, "\n".join([*lines, f"Wrote {out / REPORT_FILE}."]), as_json)
