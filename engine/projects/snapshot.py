"""A run at one moment, safe to read from another thread."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from engine.evolution.population import Individual
from engine.projects.desk import SavedDesk
from engine.projects.history import Checkpoint, Timeline
from engine.projects.recipes import Assets, Recipe


@dataclass(frozen=True, eq=False)
class Snapshot:
    recipe: Recipe
    assets: Assets
    path: Path | None
    head: Checkpoint
    timeline: Timeline
    family: Mapping[int, Individual]
    landmarks: tuple[int, ...]
    favourites: tuple[int, ...]
    asides: tuple[int, ...]
    desk: SavedDesk
    next_generation: int | None
    """The newest that follows the present one, if a person went back."""
    parent_of: Callable[[Individual], Individual | None]
    """The main parent, if it is kept or recent."""
    notices: tuple[str, ...]
    note: str
    holds_work: bool

    @property
    def gallery_parents(self) -> list[Individual]:
        """Those that the present gallery was bred from: for a first one, the original or none."""
        bred = next(each for each in reversed(self.timeline) if each.origin != "edit")
        born = (each for each in self.head.individuals if each.birth_generation == bred.id)
        keys = bred.chosen or sorted({key for each in born for key in each.parents})
        return [self.family[key] for key in keys if key in self.family]

    @property
    def solved(self) -> bool:
        return self.recipe.is_solved(self.head.champion.fitness)
