"""The first minute: with an empty cache, from the click to the first generation on screen."""

import os
import subprocess
import sys
import tempfile
import time

from tests.benchmarks.measuring import duration, show

LIMIT = 12
PROBLEMS = (
    "butterfly-regeneration", "border-morphogenesis", "nordic-replication", "majority",
    "firing-squad",
)  # fmt: skip


def first_picture(card):
    """In a process of its own, which prints the seconds."""
    from tests.explorer.driving import click, open_window, pause, until

    with open_window() as window:
        pages = window.pages
        pages.preload()  # as the program does while a person looks at the start page
        until(lambda: pages.worker.idle)
        began = time.perf_counter()
        click(window.start_page.cards[card])
        while not (
            (pages.breed and pages.breed.gallery.tiles)
            or (pages.grow and (pages.grow.phenotype.grown or pages.grow.phenotype.organism.life))
        ):
            pause(50)
        window.repaint()
        print(time.perf_counter() - began, flush=True)
        os._exit(0)


def with_empty_cache(*arguments):
    """The seconds that it takes, and what it prints."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        began, environment = time.perf_counter(), os.environ | {"XDG_CACHE_HOME": folder}
        command = [sys.executable, *(each.format(folder) for each in arguments)]
        printed = subprocess.check_output(command, env=environment, text=True)
        return time.perf_counter() - began, printed


def main():
    for name in (*PROBLEMS, "fox"):
        window = float(with_empty_cache("-m", __name__, name)[1])
        show(f"{name} in the window", duration(window), window <= LIMIT)
    for name in PROBLEMS:
        seconds, _ = with_empty_cache("main.py", "evolve", name, "--generations", "1")
        show(f"evolve {name}", duration(seconds), seconds <= LIMIT)
    seconds, _ = with_empty_cache("main.py", "breed", "fox", "--generations=1", "--out={}/fox.stl")
    show("breed fox, with its export", duration(seconds))


if __name__ == "__main__":
    first_picture(sys.argv[1])
