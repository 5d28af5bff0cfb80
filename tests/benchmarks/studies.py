"""Two jobs against one."""

import tempfile
from pathlib import Path

from engine.automata.problems import problem_named
from engine.projects.limits import Limits
from engine.studies.plan import Plan
from engine.studies.runner import run_study
from tests.benchmarks.measuring import compare, timed


def seconds_with(jobs):
    plan = Plan(
        problems=[problem_named("nordic-replication")],
        methods=["paper"],
        runs=40,
        limits=Limits(generations=30),
    )
    with tempfile.TemporaryDirectory() as folder:
        return timed(lambda: run_study(plan, Path(folder), jobs))


def main():
    compare("40 runs, starting the workers included", seconds_with(2), seconds_with(1), 1.8)
