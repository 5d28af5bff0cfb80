"""Thousands of damaged files for each parser. Those that it fails on are kept."""

import os
import random
import tempfile
import traceback
from collections import Counter
from pathlib import Path

from tests.benchmarks.measuring import show
from tests.fuzzing import faults, parsers

FILES, THROUGH_ASSIMP = 2000, 200
"""Assimp starts a process for each file."""


def main():
    rng = random.Random(int(os.environ.get("SEED", 0)))
    for name, (read, samples) in parsers().items():
        folder, places = Path(tempfile.mkdtemp()), Counter()
        count = THROUGH_ASSIMP if name in ("PLY and STL", "OBJ", "MTL") else FILES
        for path, error in faults(read, samples, folder, rng, count):
            frames = traceback.extract_tb(error.__traceback__)
            place = next(each for each in reversed(frames) if "site-packages" not in each.filename)
            places[key := (place.filename, place.lineno)] += 1
            if places[key] == 1:
                print(f"{path}: {error!r:.100} at {place.filename}:{place.lineno}")
        show(name, f"{places.total()} faults in {count:,} files", not places)
