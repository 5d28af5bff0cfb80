"""What the library says of a file. A project is only looked into, and is neither locked nor read
whole."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from engine.errors import UserError, describe
from engine.evolution.population import Individual
from engine.files import stamp_of
from engine.projects import rows
from engine.projects.autosaves import autosave_folder, is_unnamed, untimed
from engine.projects.history import Generation
from engine.projects.project_file import SUFFIX, looking_into
from engine.projects.recipes import Assets, GrowRecipe, Recipe, recipe_from
from engine.projects.snapshot import Snapshot


class Summary(NamedTuple):
    recipe: Recipe
    head: Generation
    cover: Individual
    """The one that stands for it: its champion, or the last that a person singled out."""
    favourites: tuple[Individual, ...]
    note: str
    changes: list[str]
    """Kept, as a search goes through every project's at each key."""


class Entry(NamedTuple):
    path: Path
    modified: float
    """In seconds since 1970."""
    summary: Summary | None = None
    """None for a drawing, a pasted picture, or a project that cannot be read."""
    trouble: str = ""

    @property
    def name(self) -> str:
        return untimed(self.path.stem) if is_unnamed(self.path) else self.path.stem

    @property
    def note(self) -> str:
        return self.summary.note if self.summary else ""

    @property
    def changes(self) -> list[str]:
        """The settings that are not the defaults."""
        return self.summary.changes if self.summary else []

    @property
    def has_curve(self) -> bool:
        return bool(self.summary and self.summary.cover.fitness is not None)

    @property
    def result(self) -> str:
        if self.summary is None:
            return "Cannot be read" if self.trouble else "Not used yet"
        recipe, head, _, favourites, *_ = self.summary
        if not self.has_curve:
            return f"Generation {head.number:,}" + f" · ★ {len(favourites)}" * bool(favourites)
        outcome = "Solved" if recipe.is_solved(head.best) else f"Best {head.best:.3f}"
        return f"{outcome} · generation {head.number:,}"

    def matches(self, query: str) -> bool:
        recipe = self.summary and self.summary.recipe
        kind = [recipe.title, recipe.kind] if recipe else []
        method = [recipe.search.method] if isinstance(recipe, GrowRecipe) else []
        text = " ".join([self.name, self.result, self.note, *self.changes, *kind, *method])
        return all(word in text.casefold() for word in query.casefold().split())


def files_in_library(known: Iterable[Path]) -> list[Path]:
    """All that was autosaved, and those of the `known` projects that are still there."""
    autosaved = autosave_folder().glob("[!.]*")
    paths = dict.fromkeys([*autosaved, *known])
    return [path for path in paths if path.is_file() and not path.name.endswith("-journal")]


def read_entry(path: Path) -> Entry:
    if path.parent == autosave_folder() and path.suffix != SUFFIX:
        return Entry(path, _modified(path))
    try:
        with looking_into(path) as database:
            return Entry(path, _modified(path), _summary(database, path.name))
    except (UserError, OSError) as error:
        return Entry(path, _modified(path), trouble=describe(error))


def entry_of(snapshot: Snapshot) -> Entry:
    """Of a project that is open."""
    assert snapshot.path
    head, family = snapshot.head, snapshot.family
    favourites = tuple(family[key] for key in snapshot.favourites)
    cover = _cover(
        head.champion,
        favourites,
        [*snapshot.desk.parents, *(family[key] for key in head.generation.chosen)],
    )
    recipe, note = snapshot.recipe, snapshot.note
    summary = Summary(recipe, head.generation, cover, favourites, note, recipe.differences())
    return Entry(snapshot.path, _modified(snapshot.path), summary)


def generations_in(path: Path) -> list[Generation]:
    """From the first to the present one."""
    with looking_into(path) as database:
        found = map(rows.generation_from, database.execute("SELECT * FROM generations"))
        by_id = {generation.id: generation for generation in found}
        line = [by_id[_meta(database, "head")]]
        while line[-1].previous:
            line.append(by_id[line[-1].previous])
        return line[::-1]


def assets_in(path: Path) -> Assets:
    with looking_into(path) as database:
        return rows.assets_from(database.execute("SELECT * FROM assets").fetchall())


def _summary(database: sqlite3.Connection, name: str) -> Summary:
    def row(table: str, key: int) -> rows.Row:
        [found] = database.execute(f"SELECT * FROM {table} WHERE id = ?", (key,))
        return tuple(found)

    def individuals(keys: Iterable[int]) -> tuple[Individual, ...]:
        return tuple(rows.individual_from(row("individuals", key)) for key in keys)

    head = rows.generation_from(row("generations", _meta(database, "head")))
    [champion], favourites = (
        individuals([head.champion]),
        individuals(_meta(database, "favourites") or ()),
    )
    ticked = _meta(database, "chosen") or ()
    cover = _cover(champion, favourites, individuals([*ticked, *head.chosen]))
    recipe = recipe_from(_meta(database, "recipe"), name)
    note = str(_meta(database, "note") or "")
    return Summary(recipe, head, cover, favourites, note, recipe.differences())


def _meta(database: sqlite3.Connection, key: str) -> Any:
    found = database.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
    return found and json.loads(found[0])


def _cover(
    champion: Individual, favourites: Sequence[Individual], parents: Sequence[Individual]
) -> Individual:
    """An original, which is born in generation 0, would say nothing of the work."""
    picked = (each for each in (*favourites[::-1], *parents) if each.born)
    return champion if champion.fitness is not None else next(picked, champion)


def _modified(path: Path) -> float:
    stamp = stamp_of(path)
    return stamp.modified / 1e9 if stamp else 0.0
