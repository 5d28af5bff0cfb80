"""Inputs ten times the usual, through the engine and the window."""

import tempfile
from pathlib import Path

import numpy as np

from engine.automata.patterns import Pattern
from engine.automata.problems import Problem
from engine.cppn.genome import ACTIVATIONS, Link, Node
from engine.projects.recipes import GrowRecipe
from engine.projects.run import Run
from tests.benchmarks.measuring import duration, peak_megabytes, show, timed
from tests.benchmarks.shapes import lumpy_ring, next_gallery, start
from tests.benchmarks.window import at_full_pace, lateness, open_window
from tests.explorer.driving import pause, press, settle
from tests.samples import advanced, grow_recipe, rule_of


def grows(name, small, large, factor):
    show(
        name,
        f"{duration(small)} → {duration(large)}: {large / small:.1f}× for {factor}× the job",
        large / small < 1.5 * factor,
    )


def generation_seconds(recipe, count=10):
    with Run.start(recipe) as run:
        return timed(lambda: advanced(run, count)) / count


def large_pattern(side):
    pattern = Pattern.of(np.add(*np.indices((side, side))) * 4 // side % 8, "stripes")
    return Problem(goal="morphogenesis", pattern=pattern, steps=96)


def large_genome(hidden):
    rng, ids = np.random.default_rng(0), [*range(10, 10 + hidden), 0, 1]
    links = [
        Link(int(source), node, rng.normal())
        for i, node in enumerate(ids)
        for source in rng.choice([-1, -2, -3, -4, -5, *ids[:i]], 3, False)
    ]
    return rule_of([Node(node, ACTIVATIONS[node % 7]) for node in ids], links)


def long_history(path, generations):
    with Run.start(grow_recipe(population=4)) as run:
        run.save(path)
        return timed(lambda: advanced(run, generations))


def opening_seconds(path, count):
    """A mean, as one short opening may miss the garbage collections that a long one pays for."""
    return timed(lambda: [Run.open(path).close() for _ in range(count)]) / count


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for method in ("paper", "fast"):
            grows(
                f"population 200 → 2,000, {method}",
                *(
                    generation_seconds(grow_recipe(method=method, population=n), 5)
                    for n in (200, 2000)
                ),
                10,
            )
        grows(
            "8 states, 20×20 → 64×64",
            *(
                generation_seconds(grow_recipe(population=200).changed(problem=large_pattern(n)), 3)
                for n in (20, 64)
            ),
            10,
        )
        for triangles in (200_000, 2_000_000):
            lumpy_ring(triangles).export(folder / f"{triangles}.stl")
        next_gallery(start("fox"))
        grows(
            "200,000 → 2 million triangles, to a gallery",
            *(
                timed(lambda n=n: next_gallery(start(folder / f"{n}.stl")))
                for n in (200_000, 2_000_000)
            ),
            10,
        )
        grows(
            "voxel gallery at 128³ → 256³",
            *(
                timed(lambda n=n: next_gallery(start("fox", 0, "warp", resolution=n)))
                for n in (128, 256)
            ),
            8,
        )
        grows(
            "10,000 → 100,000 generations of 4",
            *(long_history(folder / f"{n}.cppn", n) for n in (10_000, 100_000)),
            10,
        )
        grows(
            "  opening them",
            *(opening_seconds(folder / f"{n}.cppn", 300_000 // n) for n in (10_000, 100_000)),
            10,
        )

        with open_window() as window:
            at_full_pace(window, grow_recipe(population=2000), 4)
            at_full_pace(window, GrowRecipe(seed=0, problem=large_pattern(64)), 4)
            copying = large_pattern(64).changed(goal="replication", steps=None)
            recipe = grow_recipe(population=8).changed(problem=copying)
            window.pages.grow.start(recipe, run=False)
            lateness("replicating the 64×64 pattern", lambda: settle(window))
            window.pages.grow.setFocus()
            lateness(
                "  stepping through it",
                lambda: [(press(key), pause(50)) for key in ("End", "Left", "Left", "Home")],
            )
            lateness(
                "opening 100,000 generations",
                lambda: (window.open(folder / "100000.cppn"), settle(window)),
            )
            lateness(
                "  running on",
                lambda: (
                    window.pages.grow.session.play(),
                    pause(2000),
                    window.pages.grow.session.pause(),
                ),
            )
            lateness(
                "showing a 200-node genome",
                lambda: (window.pages.grow.steering.admit(large_genome(200)), settle(window)),
            )
            window.pages.with_breed(lambda breed: breed.start_if_empty())
            settle(window)
            lateness(
                "opening 2 million triangles",
                lambda: (window.open(folder / "2000000.stl"), settle(window)),
            )
            window.pages.breed.seeding.restart_with({"encoding": "warp"})
            settle(window)
            lateness(
                "  its voxel gallery at 256³",
                lambda: (
                    window.pages.breed.setup.detail.widget("resolution").setValue(256),
                    settle(window),
                ),
            )
        show("peak memory", f"{peak_megabytes():.0f} MB")
