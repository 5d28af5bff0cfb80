"""100 kills at random moments, saves included."""

import random
import tempfile
from pathlib import Path

from tests.benchmarks.measuring import within
from tests.engine.projects.killing import kill_once


def main():
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        lost = [
            kill_once(Path(folder, f"{turn // 10}.cppn"), rng.uniform(0, 1.5))
            for turn in range(100)
        ]
    within("all opened with every choice; most work lost", max(lost), 2)
