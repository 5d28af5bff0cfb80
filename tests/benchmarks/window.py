"""The window: its start, and how late its event loop runs, against the same loop at rest."""

import subprocess
import sys
import time
from itertools import pairwise

import numpy as np
from PySide6.QtCore import Qt, QTimer

from engine.automata.problems import problem_named
from engine.automata.tasks.regeneration import Regeneration
from engine.evolution.population import Individual
from engine.projects.pedigree import pedigree_of
from engine.projects.recipes import GrowRecipe
from engine.voxel_targets import target_from
from tests.benchmarks.measuring import duration, peak_megabytes, show, timed, within
from tests.benchmarks.regeneration import PICTURES, picture
from tests.explorer.driving import click, open_window, pause, press, settle, until
from tests.samples import grow_recipe

_FIRST_PAINT = """
import os
from explorer.shell.start_page import StartPage
from PySide6.QtCore import QTimer
StartPage.paintEvent = lambda *_: QTimer.singleShot(0, lambda: os._exit(0))
from explorer.cli import main
main([])
"""


def delays(work):
    """How late a 5 ms timer fires while `work` is done."""
    ticks, timer = [time.perf_counter()], QTimer()
    timer.setTimerType(Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start(5)
    work()
    pause(10)
    timer.stop()
    return np.array([max(0, b - a - 0.005) for a, b in pairwise(ticks)])


def lateness(name, work, most=None):
    began, late = time.perf_counter(), delays(work)
    p99 = np.quantile(late, 0.99)
    figures = (
        f"p99 {duration(p99)}, worst {duration(late.max())}, over "
        f"{duration(time.perf_counter() - began)}"
    )
    show(name, figures, None if most is None else p99 < most)


def at_full_pace(window, recipe, seconds=6, most=0.033):
    window.pages.with_grow(lambda grow: grow.start(recipe, run=False))
    settle(window)
    session = window.pages.grow.session
    window.pages.grow.controls.pace.setValue(window.pages.grow.controls.pace.maximum())
    session.solved.connect(session.play)
    session.play()
    name = recipe.title if recipe.problem.learns else f"{recipe.title}, {recipe.search.method}"
    lateness(f"{name}, full pace", lambda: pause(1000 * seconds), most)
    waits = []
    for turn in range(8):
        session.play()
        pause(130 + 37 * turn)
        waits.append(timed(lambda: (session.pause(), until(lambda: session.worker.idle))))
    within("  pausing and saving, worst of 8", max(waits), 0.1)
    session.solved.disconnect(session.play)


def computing(window):
    for name in ("majority", "firing-squad"):
        at_full_pace(window, GrowRecipe(seed=0, problem=problem_named(name)))


def learning(window):
    patterns = [problem_named("butterfly-regeneration").pattern, target_from("knight", 24)]
    if PICTURES.exists():
        patterns += [picture("lizard"), picture("ladybird", 64)]
    for pattern in patterns:
        at_full_pace(window, GrowRecipe(seed=0, problem=Regeneration(pattern=pattern)), 15, 0.016)


def dragging(name, workbench, draw, has_followed, most):
    network, times = workbench.network, []
    network.graph.select(workbench.desk.genome.links[-1][:2])
    settle(workbench.window())
    bar = network.editor.weight.slider
    bar.setSliderDown(True)
    for _ in range(20):
        before = has_followed()
        times.append(
            timed(
                lambda before=before: (
                    bar.setValue(bar.value() - 9),
                    until(lambda: has_followed() is not before),
                    draw(),
                )
            )
        )
        pause(20)
    bar.setSliderDown(False)
    within(name, np.median(times), most)


def long_lineage(window):
    lineage, genome = window.pages.grow.family.lineage, window.pages.grow.desk.selected.genome
    window.pages.grow.tabs.setCurrentIndex(1)
    settle(window)
    family = {
        n: Individual(
            n, (n - 1,), n, 0.5, None, 1, genome.with_genes([genome.nodes[0]._replace(bias=n)])
        )
        for n in range(1, 1001)
    }
    lineage.show_pedigree(pedigree_of(family, [family[1000]]))
    bar = lineage.horizontalScrollBar()
    lateness(
        "scrolling a lineage of 1,000",
        lambda: [(bar.setValue(x), pause(8)) for x in range(0, bar.maximum(), 300)],
        0.033,
    )


def main():
    with open_window() as window:
        within(
            "from the command to the first paint",
            timed(lambda: subprocess.run([sys.executable, "-c", _FIRST_PAINT], check=True), 3),
            1.5,
        )
        lateness("at rest", lambda: pause(1000))
        lateness(
            "opening Grow",
            lambda: (click(window.start_page.cards["swiss-morphogenesis"]), settle(window)),
        )
        for name in ("border-morphogenesis", "nordic-replication"):
            for method in ("paper", "fast"):
                at_full_pace(window, grow_recipe(name, method=method, population=200))
            view = window.pages.grow.phenotype.view
            dragging(
                "  a dragged weight to the drawn automaton",
                window.pages.grow,
                view.repaint,
                lambda view=view: view.development,
                0.03,
            )
        long_lineage(window)
        learning(window)
        computing(window)
        show("peak memory with Grow", f"{peak_megabytes():.0f} MB")
        lateness("opening Breed", lambda: (press("Ctrl+3"), settle(window)))
        breed, times = window.pages.breed, []
        for _ in range(15):
            for tile in (2, 5):
                click(breed.gallery, breed.gallery.box_of(tile))
            before = breed.gallery.tiles
            times.append(
                timed(
                    lambda before=before: (
                        press("Return"),
                        until(lambda: breed.gallery.tiles is not before),
                    )
                )
            )
            settle(window)
        show(
            "Enter to a full gallery",
            f"{duration(np.median(times[:3]))} at first, "
            f"{duration(np.median(times[-3:]))} by generation 15",
        )
        draw = breed.gallery.plotter.grabFramebuffer
        show("drawing the gallery", duration(timed(lambda: (breed.gallery.turn(5), draw()), 9)))
        breed.tabs.setCurrentIndex(2)
        dragging(
            "a dragged weight to the drawn shape",
            breed,
            breed.phenotype.viewer.plotter.grabFramebuffer,
            lambda: breed.phenotype.look,
            0.1,
        )
