"""A project's tables, held whole in memory and mirrored to its file.

So whatever happens to the file while it is open, all of it can be written again.
"""

import json
import logging
import sqlite3
import time
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from engine.errors import UserError, describe
from engine.evolution.population import Individual
from engine.files import real, recovered, stamp_of, unused_name
from engine.projects import rows
from engine.projects.autosaves import new_autosave
from engine.projects.history import Checkpoint, Generation
from engine.projects.project_file import (
    SUFFIX,
    ProjectFile,
    copy_into,
    explained,
    holds_the_same,
    in_memory,
)


@dataclass
class Changes:
    """What is not in the file yet. It stays until a save succeeds, so a failure loses nothing."""

    generations: list[Generation] = field(default_factory=list)
    individuals: list[Individual] = field(default_factory=list)
    checkpoints: dict[int, Checkpoint | None] = field(default_factory=dict)
    """None removes one."""
    meta: dict[str, Any] = field(default_factory=dict)


class Store:
    """With no path it lives only in memory."""

    def __init__(self) -> None:
        self._memory = in_memory()
        self._file: ProjectFile | None = None
        self.path: Path | None = None
        self._disk: int | None = None
        self._is_verified, self._verify_after = True, 0.0
        self.notices: tuple[str, ...] = ()
        """What was done each time that another program took the file away."""

    @staticmethod
    def new(assets: Mapping[str, bytes]) -> Store:
        store = Store()
        store._memory.executescript(rows.SCHEMA)
        with store._memory:
            packed = [(name, content, zlib.crc32(content)) for name, content in assets.items()]
            store._memory.executemany("INSERT INTO assets VALUES (?, ?, ?)", packed)
        return store

    @staticmethod
    def open(path: Path, as_copy: bool = False) -> Store:
        store = Store()
        if as_copy:
            copy_into(store._memory, path.absolute())
        else:
            store._use(ProjectFile(path.absolute(), read_into=store._memory))
        return store

    @property
    def is_on_disk(self) -> bool:
        return self._file is not None and self._file.is_intact

    def close(self) -> None:
        self._use(None)
        self._memory.close()

    def move_to(self, path: Path, changes: Changes) -> None:
        """Write all of it, `changes` included, to a file that is used from then on."""
        with explained(self.path), self._memory:
            _execute(self._memory, _statements(changes))
        self._use(ProjectFile.create(path.absolute(), self._memory))

    def write(self, changes: Changes) -> None:
        statements = _statements(changes)
        self._regain_file()
        with explained(self.path), self._memory:
            _execute(self._memory, statements)
        if self._file:
            self._is_verified = False
            try:
                with self._file.transaction() as database:
                    _execute(database, statements)
            except UserError:
                if self.is_on_disk:
                    raise
            self.verify(thoroughly=False)

    def verify(self, thoroughly: bool) -> None:
        """Save it again if the file is not what was written.

        Another program's writing during ours leaves no trace but in the content. Unless
        `thoroughly`, that is compared only as often as takes a two-hundredth of the time.
        """
        began = time.monotonic()
        if self._file and not self._is_verified and (thoroughly or began > self._verify_after):
            if not holds_the_same(self._file.path, self._memory):
                self._use(None)
            self._is_verified = True
            self._verify_after = began + 200 * (time.monotonic() - began)
        self._regain_file()

    def _use(self, file: ProjectFile | None) -> None:
        earlier, self._file = self._file, file
        self.path = file.path if file else self.path
        self._disk = _disk_of(file.path) if file else self._disk
        if earlier:
            earlier.close()

    def _regain_file(self) -> None:
        """Go on in the same file if it is only a copy of ours. Never write over one that is not."""
        path = self.path
        if path is None or self.is_on_disk:
            return
        self._use(None)
        if holds_the_same(path, self._memory):
            with suppress(UserError):
                self._use(ProjectFile(path))
                return
        is_taken, home = path.exists(), real(path) if path.is_symlink() else path
        fate = "changed by another program" if is_taken else "deleted or moved"
        try:
            if _disk_of(path) != self._disk:
                raise UserError("Its disk has gone, and left an empty folder in its place.")
            with unused_name(recovered(path) if is_taken else home) as beside:
                self._use(ProjectFile.create(beside, self._memory))
            outcome = "has been saved again" if beside == home else f"goes on in {beside.name}"
        except UserError:
            try:
                with new_autosave(path.stem, SUFFIX) as refuge:
                    self._use(ProjectFile.create(refuge, self._memory))
            except (UserError, OSError) as error:
                raise UserError(
                    f"{path.name} was {fate}, and cannot be saved again. {describe(error)}"
                ) from error
            outcome = f"goes on in {refuge}"
        self.notices += (f"{path.name} was {fate} while it was open. All of your work {outcome}.",)
        logging.getLogger(__name__).warning(self.notices[-1])

    def meta(self) -> dict[str, Any]:
        return {key: json.loads(value) for key, value in self._select("* FROM meta")}

    def assets(self) -> dict[str, bytes]:
        return rows.assets_from(self._select("* FROM assets"))

    def generations(self) -> list[Generation]:
        return list(map(rows.generation_from, self._select("* FROM generations ORDER BY id")))

    def individuals(self) -> list[Individual]:
        return list(map(rows.individual_from, self._select("* FROM individuals")))

    def checkpoint_ids(self) -> set[int]:
        return {int(key) for (key,) in self._select("generation FROM checkpoints")}

    def checkpoint(self, generation: Generation) -> Checkpoint:
        with explained(self.path):
            where = "WHERE generation = ?"
            [(size, memory)] = self._select(f"size, memory FROM checkpoints {where}", generation.id)
            members = self._select(f"* FROM members {where} ORDER BY position", generation.id)
            individuals = tuple(rows.individual_from(row[2:]) for row in members)
            if len(members) != size or generation.champion not in {i.id for i in individuals}:
                raise ValueError(f"generation {generation.number} lacks members")
            return Checkpoint(generation, individuals, dict(json.loads(memory)))

    def _select(self, query: str, *parameters: int) -> list[rows.Row]:
        return self._memory.execute(f"SELECT {query}", parameters).fetchall()


def _disk_of(path: Path) -> int | None:
    folder = stamp_of(real(path).parent)
    return folder.identity[0] if folder else None


_Statement = tuple[str, list[rows.Row]]


def _statements(changes: Changes) -> list[_Statement]:
    def put(table: str, new_rows: list[rows.Row]) -> _Statement:
        blanks = ", ".join("?" * len(new_rows[0])) if new_rows else ""
        return f"REPLACE INTO {table} VALUES ({blanks})", new_rows

    outdated = [(key,) for key in changes.checkpoints]
    kept = {key: each for key, each in changes.checkpoints.items() if each}
    return [
        put("meta", [(key, json.dumps(value)) for key, value in changes.meta.items()]),
        put("generations", list(map(rows.generation_row, changes.generations))),
        put("individuals", list(map(rows.individual_row, changes.individuals))),
        ("DELETE FROM checkpoints WHERE generation = ?", outdated),
        ("DELETE FROM members WHERE generation = ?", outdated),
        put(
            "checkpoints", [(k, len(p.individuals), json.dumps(p.memory)) for k, p in kept.items()]
        ),
        put(
            "members",
            [
                (key, position, *rows.individual_row(individual))
                for key, checkpoint in kept.items()
                for position, individual in enumerate(checkpoint.individuals)
            ],
        ),
    ]


def _execute(database: sqlite3.Connection, statements: list[_Statement]) -> None:
    for statement, parameters in statements:
        if parameters:
            database.executemany(statement, parameters)
    # Rows of format 1 are read as they are, so this is the whole of its migration.
    database.execute(f"PRAGMA user_version = {rows.FORMAT_VERSION}")
