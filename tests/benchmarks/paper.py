"""The paper's search over 40 seeds, against the paper's success rates."""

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
    "swiss-replication": (20, 90, 100),
    "tricolor-replication": (100, 25, 45),
}


def main():
    for name, (generations, least, published) in RATES.items():
        plan = Plan(
            problems=[problem_named(name)],
            methods=["paper"],
            runs=40,
            limits=Limits(generations=generations),
        )
        with tempfile.TemporaryDirectory() as folder:
            rate = 2.5 * sum(bool(result.solved_at) for result in run_study(plan, Path(folder)))
        show(
            f"{name} by {generations}",
            f"{rate:.0f}% (paper {published}%, target {least}%)",
            rate >= least,
        )
