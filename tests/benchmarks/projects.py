"""A run of 10,000 generations in the window: saving it, its size, its memory, and opening it."""

import shutil
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from engine.projects.run import Run
from tests.benchmarks.measuring import duration, peak_megabytes, show, timed, within
from tests.explorer.driving import open_window, pause, settle
from tests.samples import grow_recipe


def run_in_the_window(copy):
    saving, save = [], Run.save
    timed_save = patch.object(
        Run, "save", lambda *given: saving.append(timed(lambda: save(*given)))
    )
    with timed_save, open_window() as window:
        window.pages.with_grow(lambda grow: grow.start(grow_recipe(population=200), run=False))
        settle(window)
        session, began = window.pages.grow.session, time.perf_counter()
        window.pages.grow.controls.pace.setValue(window.pages.grow.controls.pace.maximum())
        while len(session.snapshot.timeline) < 10_000:
            session.play()
            pause(500)
        whole = time.perf_counter() - began
        window.close()
        shutil.copy(session.snapshot.path, copy)
    show("saving", f"{sum(saving) / whole:.1%} of {duration(whole)}", sum(saving) < 0.1 * whole)
    show("peak memory", f"{peak_megabytes():.0f} MB", peak_megabytes() < 700)


def main():
    with tempfile.TemporaryDirectory() as folder:
        run_in_the_window(path := Path(folder, "long.cppn"))
        show("size", f"{path.stat().st_size / 1e6:.1f} MB", path.stat().st_size < 50e6)
        within("opening", timed(lambda: Run.open(path).close(), 3), 1)
        with Run.open(path) as run:
            show("replaying generation 5,000", duration(timed(lambda: run.checkpoint(5_000))))
