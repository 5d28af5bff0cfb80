"""A run of 10,000 generations: the cost of saving it, its size, its memory, and opening it."""

import tempfile
import time
from pathlib import Path

from engine.projects.run import Run
from tests.benchmarks.measuring import duration, peak_megabytes, show, timed, within
from tests.samples import advanced, grow_recipe


def main():
    with tempfile.TemporaryDirectory() as folder:
        path, saving = Path(folder, "long.cppn"), []
        with Run.start(grow_recipe(population=200)) as run:
            run.save(path)
            save = run.save
            run.save = lambda: saving.append(timed(save))
            began = time.perf_counter()
            advanced(run, 9_999)
            whole = time.perf_counter() - began
        show("saving", f"{sum(saving) / whole:.1%} of {duration(whole)}", sum(saving) < 0.1 * whole)
        show("size", f"{path.stat().st_size / 1e6:.1f} MB", path.stat().st_size < 50e6)
        show("peak memory", f"{peak_megabytes():.0f} MB", peak_megabytes() < 700)
        within("opening", timed(lambda: Run.open(path).close(), 3), 1)
        with Run.open(path) as run:
            show("replaying generation 5,000", duration(timed(lambda: run.population(5_000))))
