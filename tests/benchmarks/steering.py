"""Parts, paint and traits: their delays in the window, and how well traits are inherited."""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtTest import QTest

from engine.projects.recipes import BreedRecipe
from engine.projects.run import Run
from engine.shapes.anatomy.parts import Anatomy
from engine.shapes.assets import assets_of
from engine.shapes.breeding.groups import TEXTURE
from engine.shapes.breeding.traits import amount_of, regrouped
from engine.shapes.settings import STARTERS, Variation
from engine.shapes.sources import load_source
from tests.benchmarks.measuring import show, timed, within
from tests.explorer.driving import LEFT, click, open_window, pause, pixel_of, press, settle
from tests.explorer.test_breed import drop
from tests.samples import PUBLIC


def inheritance(encoding):
    reliefs, pins = [], []
    for seed, (name, texture) in enumerate((n, t) for n in STARTERS for t in (0.2, 1.0)):
        mesh, source = load_source(name)
        source, variation = source.changed(encoding=encoding), Variation(texture=texture)
        with Run.start(
            BreedRecipe(seed=seed, source=source, variation=variation), assets_of(mesh)
        ) as run:
            run.advance()
            plain, ribbed = run.head.individuals[0], run.head.individuals[-1]
            relief = next(group for group in ribbed.genome.groups if group.role == TEXTURE)
            pin = plain.genome.groups[0]._replace(pinned=True)
            pinned = run.as_edited(plain, regrouped(plain.genome, pin))
            run.breed([ribbed])
            amount = amount_of(ribbed.genome, relief)
            reliefs.append(
                np.mean(
                    [amount_of(i.genome, relief) / amount > 0.25 for i in run.head.individuals[:14]]
                )
            )
            run.breed([ribbed, pinned])
            amount = amount_of(plain.genome, pin)
            pins += [amount_of(i.genome, pin) == amount for i in run.head.individuals[:13]]
    figures = (
        f"{np.mean(reliefs):.0%} keep a relief, at least {min(reliefs):.0%} (target 80%); "
        f"{sum(pins)} of {len(pins)} keep a pin"
    )
    show(f"children in {encoding}", figures, min(reliefs) >= 0.8 and all(pins))


def brushing(window):
    """A stroke of Keep across the body. Each time is from a move to its drawn frame."""
    breed = window.pages.breed
    viewer, times = breed.phenotype.viewer, []
    press("Ctrl+Shift+K")
    settle(window)
    places = [pixel_of(viewer, (0, y, -0.1)).toPoint() for y in np.linspace(-0.2, 0.3, 12)]
    QTest.mousePress(viewer.plotter, LEFT, pos=places[0])
    for place in places[1:]:
        times.append(
            timed(lambda at=place: (QTest.mouseMove(viewer.plotter, at), viewer.plotter.repaint()))
        )
        pause(10)
    QTest.mouseRelease(viewer.plotter, LEFT, pos=places[-1])
    settle(window)
    press("Escape")
    settle(window)
    return np.median(times)


def to_frame(scene, act, is_new):
    """The seconds from `act` to a new picture. Polling would take the GIL from the work."""
    loop, began = QEventLoop(), time.perf_counter()
    shown = scene.plotter.frameSwapped.connect(lambda: is_new() and loop.quit())
    QTimer.singleShot(10_000, loop, partial(loop.exit, 1))
    act()
    assert loop.exec() == 0, "no new picture came"
    scene.plotter.disconnect(shown)
    return time.perf_counter() - began


def galleries(window, waits):
    """If it `waits`, as a person does, the gallery is made between the last tick and Enter."""
    gallery, times = window.pages.breed.gallery, []
    for _ in range(10):
        for tile in (2, 13):
            click(gallery, gallery.box_of(tile))
        pause(400 * waits)
        old = gallery.tiles
        times.append(
            to_frame(gallery, partial(press, "Return"), lambda old=old: gallery.tiles is not old)
        )
        settle(window)
    return np.median(times)


def sliding(window):
    phenotype, bar = window.pages.breed.phenotype, window.pages.breed.traits.list.rows[0].slider
    bar.setSliderDown(True)
    times, inward = [], -3 if bar.value() > 0 else 3  # at an end it would not move
    for step in [inward] * 10 + [-inward] * 10:
        old, move = phenotype.look, partial(bar.setValue, bar.value() + step)
        times.append(to_frame(phenotype.viewer, move, lambda old=old: phenotype.look is not old))
        pause(20)
    bar.setSliderDown(False)
    settle(window)
    return np.median(times)


def steered(window, name, path):
    drop(window, path)
    settle(window)
    breed = window.pages.breed
    breed.setFocus()
    seed = breed.phenotype.workspace.seed
    print(f"{name}: {len(seed.solid.mesh.faces):,} triangles; {', '.join(seed.anatomy.parts)}")
    within(
        "  finding its parts", timed(lambda: Anatomy(seed.outline, seed.symmetric, False), 5), 0.3
    )
    within("  a brush's move to its frame", brushing(window), 0.033)
    assert breed.phenotype.workspace.painted.kept is not None
    within("  Enter to a drawn gallery, 0.4 s after a tick", galleries(window, waits=True), 0.2)
    within("  the same, at once", galleries(window, waits=False), 0.2)
    within("  a trait's slider to its frame", sliding(window), 0.033)


def main():
    import trimesh

    for encoding in ("sculpt", "warp"):
        inheritance(encoding)
    fox = trimesh.Trimesh(*load_source("fox")[0][:2])
    with open_window() as window, tempfile.TemporaryDirectory() as folder:
        fox.export(small := Path(folder) / "fox.stl")
        steered(window, "the fox", small)
        if PUBLIC.exists():
            steered(window, "the bunny", PUBLIC / "models" / "stanford-bunny.obj")
        while len(fox.faces) < 1_000_000:
            fox = fox.subdivide()
        fox.export(large := Path(folder) / "large fox.stl")
        steered(window, "the fox, subdivided", large)
