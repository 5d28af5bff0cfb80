"""The window's memory with both workbenches in use, in a process that imports no test library."""

from pathlib import Path

from tests.benchmarks.measuring import peak_megabytes, show
from tests.explorer.driving import click, open_window, pause, press, settle
from tests.explorer.stories import flute_and_twist, pick_and_breed

LIMIT = 1000
BUNNY = Path(__file__).parents[3] / "shared" / "models" / "stanford-bunny.obj"


def main():
    with open_window() as window:
        for name in ("majority", "nordic-replication", "butterfly-regeneration"):
            press("Ctrl+1")
            click(window.start_page.cards[name])
            pause(4000)
        window.pages.grow.session.pause()
        show("Grow, after three problems", f"at most {peak_megabytes():.0f} MB")
        press("Ctrl+3")
        settle(window)
        if BUNNY.exists():
            window.open(BUNNY)
            settle(window)
        for _ in range(10):
            pick_and_breed(window, 2, 13)
        peak = peak_megabytes()
        show("and Breed, for ten generations", f"at most {peak:.0f} MB", peak < LIMIT)
        press("Ctrl+1")
        settle(window)
        click(window.start_page.cards["vase"])
        settle(window)
        flute_and_twist(window)
        peak = peak_megabytes()
        show("and the library, and a hollow vase", f"at most {peak:.0f} MB", peak < LIMIT)
