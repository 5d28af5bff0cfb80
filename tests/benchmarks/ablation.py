"""Regeneration with and without evolution, on the same targets and seeds."""

import statistics

from tests.benchmarks.measuring import duration, show
from tests.benchmarks.regeneration import PICTURES, picture, searched, unseen_sprites


def both_ways(name, patterns, seconds):
    for label, evolves in (("evolution and gradients", True), ("gradients alone", False)):
        results = [searched(p, seconds, seed, evolves=evolves) for seed, p in enumerate(patterns)]
        times, runs = zip(*results, strict=True)
        show(
            f"{name}, {label}",
            f"{sum(run.solved for run in runs)} of {len(runs)} solved in {seconds} s, "
            f"{sum(run.head.individuals[-1].fitness == 0 for run in runs)} dead; "
            f"median {duration(statistics.median(times))}, mean {duration(statistics.mean(times))}",
        )


def main():
    both_ways("sprites", unseen_sprites(30, 15), 30)
    if PICTURES.exists():
        both_ways(
            "emoji", [picture(name, 24) for name in ("mushroom", "ladybird", "lizard")] * 3, 25
        )
        both_ways("the lizard at 40 pixels", [picture("lizard")] * 4, 60)
