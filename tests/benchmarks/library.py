"""The start page with 50 past projects, and with 500."""

import shutil
from itertools import cycle

from PySide6.QtTest import QTest

from engine.projects.autosaves import autosave_folder
from tests.benchmarks.measuring import duration, show, timed
from tests.explorer.driving import open_window, press, settle, until
from tests.samples import DATA

MOST_GROWTH = 15


def listing_and_typing(window, count):
    library = window.start_page.library
    press("Ctrl+2")
    settle(window)
    autosave_folder().mkdir(parents=True, exist_ok=True)
    for number, sample in zip(range(count), cycle(sorted(DATA.glob("format-*.cppn")))):
        shutil.copy(sample, autosave_folder() / f"project {number}.cppn")

    def show_them():
        press("Ctrl+1")
        until(lambda: len(library.shelf.items) >= count)
        window.repaint()

    def type_a_letter():
        QTest.keyClicks(library.search, "p")
        window.repaint()

    listing = timed(show_them)
    settle(window)
    typing = timed(type_a_letter)
    library.search.clear()
    return listing, typing


def main():
    with open_window() as window:
        few, many = (listing_and_typing(window, count) for count in (50, 500))
    for name, before, after in zip(("listing them", "a key in Search"), few, many, strict=True):
        show(name, f"{duration(before)} → {duration(after)}", after < MOST_GROWTH * before)
