"""The paper's search against the paper's success rates, over 40 seeds or 100."""

import tempfile
from pathlib import Path

from engine.automata.problems import problem_named
from engine.projects.limits import Limits
from engine.studies.plan import Plan
from engine.studies.runner import run_study
from tests.benchmarks.measuring import show

# By this generation: the least we accept, and the paper's, in percent.
RATES = {
    "mosaic-morphogenesis": (5, 100, 100),
    "tricolor-morphogenesis": (100, 80, 93),
    "swiss-morphogenesis": (150, 25, 50),
    "mosaic-replication": (25, 90, 98),
    "swiss-replication": (20, 85, 100),
    "tricolor-replication": (100, 25, 45),
}


def main():
    for name, (generations, least, published) in RATES.items():
        runs = 100 if name == "swiss-replication" else 40  # its true rate is near the target
        plan = Plan(
            problems=[problem_named(name)],
            methods=["paper"],
            runs=runs,
            limits=Limits(generations=generations),
        )
        with tempfile.TemporaryDirectory() as folder:
            solved = sum(bool(result.solved_at) for result in run_study(plan, Path(folder)))
        rate = 100 * solved / runs
        show(
            f"{name} by {generations}",
            f"{rate:.0f}% (paper {published}%, target {least}%)",
            rate >= least,
        )
