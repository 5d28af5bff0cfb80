"""Runs a search unattended until it is solved or out of time."""

from collections.abc import Callable
from contextlib import suppress
from time import perf_counter

from pydantic import Field

from engine.progress import Cancelled
from engine.projects.recipes import GrowRecipe
from engine.projects.run import Run
from engine.settings import Settings


class Limits(Settings):
    generations: int | None = Field(
        None,
        ge=1,
        le=10_000_000,
        title="Generations",
        description="A run stops here if it is unsolved. The first population is generation 1.",
    )
    seconds: float | None = Field(
        None, gt=0, le=1e7, title="Seconds", description="A run stops after this much searching."
    )


def is_finished(run: Run) -> bool:
    """With rewards on, a solved run can still improve."""
    return run.solved and not (
        isinstance(run.recipe, GrowRecipe) and run.recipe.problem.rewards.count
    )


def evolve(run: Run, limits: Limits, watch: Callable[[Run], None] | None = None) -> None:
    """`watch` is called after each generation. A generation that runs out of time is dropped."""
    run.prepare()
    deadline = perf_counter() + (limits.seconds or float("inf"))
    if len(run.timeline) == 1:
        deadline -= run.head.generation.seconds

    def check_clock(share: float) -> None:
        if perf_counter() > deadline:
            raise Cancelled

    with suppress(Cancelled):
        while not is_finished(run) and run.head.generation.number < (
            limits.generations or float("inf")
        ):
            run.advance(check_clock)
            if watch:
                watch(run)
