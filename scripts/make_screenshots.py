"""Takes the pictures in docs/images from the real window: python -m scripts.make_screenshots."""

from unittest import mock

import numpy as np
from PIL import Image
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from engine.automata.problems import problem_named
from engine.evolution.settings import SearchSettings
from engine.projects.recipes import GrowRecipe
from resources import FOLDER
from tests.explorer.driving import click, click_tool, drag, open_window, pause, press, settle, until
from tests.explorer.stories import double_the_ears, flute_and_twist, pick_and_breed
from widgets.common.theme import apply_theme

IMAGES = FOLDER.parent / "docs" / "images"


def grab(window):
    image = (
        window.screen()
        .grabWindow(window.winId())
        .toImage()
        .convertToFormat(QImage.Format.Format_RGBA8888)
    )
    return Image.fromarray(np.array(image.constBits()).reshape(image.height(), -1, 4)[..., :3])


def film(window, frames, count, between=None):
    for _ in range(count):
        if between:
            between()
        pause(140)
        frames.append(grab(window))


def healing(window, frames):
    click(window.start_page.cards["butterfly-regeneration"])
    until(lambda: window.pages.grow and window.pages.grow.phenotype.organism.life)
    while "Solved" not in window.banner.text:
        film(window, frames, 1)
    window.banner.hide()
    film(window, frames, 4)
    cells = window.pages.grow.phenotype.view.cells
    drag(cells, cells.box_of(6, 19).center(), cells.box_of(16, 14).center())
    pause(60)
    grab(window).save(IMAGES / "regeneration.png", optimize=True)
    film(window, frames, 8)


def started(window, starter, seed):
    with mock.patch("secrets.randbelow", return_value=seed):
        window.pages.breed.seeding.start_from(starter)
    settle(window)
    window.banner.hide()
    return window.pages.breed


def steering(window, frames):
    """A picture is taken whenever the story waits for the window."""

    def settle_and_film(window):
        settle(window)
        window.banner.hide()
        film(window, frames, 1)
        frames.extend(frames[-1:] * 3)

    breed = started(window, "fox", 1)
    with mock.patch("tests.explorer.stories.settle", settle_and_film):
        settle_and_film(window)
        double_the_ears(window)
    frames.extend(frames[-1:] * 8)
    click_tool(window, breed.phenotype.brush.tools["only"])
    settle(window)
    grab(window).save(IMAGES / "paint.png", optimize=True)
    started(window, "vase", 1)
    flute_and_twist(window)
    window.banner.hide()
    window.pages.breed.setFocus()
    settle(window)
    grab(window).save(IMAGES / "vase.png", optimize=True)


def copying(window):
    search = SearchSettings(method="paper")
    recipe = GrowRecipe(seed=16, problem=problem_named("tricolor-replication"), search=search)
    window.pages.with_grow(lambda grow: grow.start(recipe))
    until(lambda: window.pages.grow.recipe == recipe and "Solved" in window.banner.text)
    settle(window)
    window.banner.hide()
    cells = window.pages.grow.phenotype.view.cells
    top, left, _, _ = cells.boxes[1]
    QTest.mouseMove(cells, cells.box_of(top + 2, left + 2).center().toPoint())
    pause(500)
    grab(window).save(IMAGES / "grow.png", optimize=True)


def breeding(window):
    press("Ctrl+1")
    click(window.start_page.cards["bred fox"])
    settle(window)
    breed = window.pages.breed
    breed.tabs.setCurrentWidget(breed.traits)
    pick_and_breed(window, 2, 7)
    for tile in (5, 10):
        click(breed.gallery, breed.gallery.box_of(tile))
    settle(window)
    grab(window).save(IMAGES / "breed.png", optimize=True)


def library(window):
    press("Ctrl+1")
    settle(window)
    pause(1000)
    settle(window)
    grab(window).save(IMAGES / "start.png", optimize=True)


def majority(window):
    recipe = GrowRecipe(seed=101, problem=problem_named("majority"))
    grow = window.pages.grow
    window.pages.with_grow(lambda grow: grow.start(recipe))
    until(lambda: grow.recipe == recipe and len(grow.session.snapshot.timeline) >= 40)
    grow.session.pause()
    grow.rule_tabs.setCurrentIndex(1)
    settle(window)
    while not grow.phenotype.view.development.fitness:
        click(grow.phenotype.view.starts.button)
        settle(window)
    grab(window).save(IMAGES / "majority.png", optimize=True)


def main():
    frames = []
    with open_window() as window:
        apply_theme(dark=True)
        window.resize(1440, 860)
        healing(window, frames)
        copying(window)
        breeding(window)
        steering(window, frames)
        majority(window)
        library(window)
    small = [frame.resize((1008, 602), Image.Resampling.LANCZOS) for frame in frames]
    # With one palette, a frame stores only what has changed.
    palette = Image.fromarray(np.vstack(small[::4])).quantize(255, Image.Quantize.MAXCOVERAGE, 2)
    small = [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in small]
    small[0].save(IMAGES / "tour.gif", save_all=True, append_images=small[1:], duration=170)


if __name__ == "__main__":
    main()
