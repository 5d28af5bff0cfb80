"""The `.cppn` file: an SQLite database that is locked while open and changed in transactions."""

import json
import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from engine.errors import UserError
from engine.files import replacing
from engine.projects import rows
from engine.projects.history import Generation, Individual, Population
from engine.projects.locking import hold, is_held, journal_of

SUFFIX = ".cppn"
_TROUBLES = {
    sqlite3.SQLITE_BUSY: "is already open, in another window or command. Close it there first.",
    sqlite3.SQLITE_FULL: (
        "cannot be saved: the disk is full. Free some space, or save it elsewhere."
    ),
    sqlite3.SQLITE_IOERR: "cannot be read or written: the disk is full, failing or gone.",
    sqlite3.SQLITE_READONLY: "cannot be saved: the file or its folder is read-only or was moved.",
    sqlite3.SQLITE_CANTOPEN: "cannot be written: its folder is missing or read-only.",
    sqlite3.SQLITE_NOTADB: "is not a CPPN Explorer project, or it is damaged.",
}


class ReadOnlyProject(UserError):
    """It can still be opened as a copy."""


@dataclass
class Changes:
    """What is not in the file yet. It stays until a save succeeds, so a failure loses nothing."""

    generations: list[Generation] = field(default_factory=list)
    individuals: list[Individual] = field(default_factory=list)
    checkpoints: dict[int, Population | None] = field(default_factory=dict)
    """None removes one."""
    meta: dict[str, Any] = field(default_factory=dict)


class Store:
    """With no path it lives in memory."""

    def __init__(self, connection: sqlite3.Connection, path: Path | None) -> None:
        self._connection, self.path = connection, path
        self._second_lock: BinaryIO | None = None

    @staticmethod
    def new(assets: Mapping[str, bytes]) -> "Store":
        connection = _connect(":memory:")
        connection.executescript(rows.SCHEMA)
        with connection:
            packed = [(name, content, zlib.crc32(content)) for name, content in assets.items()]
            connection.executemany("INSERT INTO assets VALUES (?, ?, ?)", packed)
        return Store(connection, None)

    @staticmethod
    def open(path: Path, as_copy: bool = False) -> "Store":
        path = path.absolute()
        with explained(path):
            connection = _connect_to_project(path)
            try:
                _check_integrity(connection)
                if as_copy:
                    with closing(connection):
                        connection.backup(copy := _connect(":memory:"))
                    return Store(copy, None)
                _lock(connection, path)
            except BaseException:
                connection.close()
                raise
        store = Store(connection, path)
        store._second_lock = hold(path)
        return store

    def close(self) -> None:
        self._connection.close()
        if self._second_lock:
            self._second_lock.close()

    def moved_to(self, path: Path, changes: Changes) -> "Store":
        """A complete copy at `path`, `changes` included, which replaces this store."""
        with explained(path):
            if _is_open(path):
                raise _already_open(path)
            with replacing(path) as draft, closing(_connect(_uri_of(draft))) as copy:
                self._connection.backup(copy)
                Store(copy, path).write(changes)
                # A journal left by the replaced file's crash would be played into the new one.
                journal_of(path).unlink(missing_ok=True)
        moved = Store.open(path)
        self.close()
        return moved

    def write(self, changes: Changes) -> None:
        with explained(self.path), self._connection as database:
            meta = [(key, json.dumps(value)) for key, value in changes.meta.items()]
            self._put("meta", meta)
            self._put("generations", list(map(rows.generation_row, changes.generations)))
            self._put("individuals", list(map(rows.individual_row, changes.individuals)))
            for key, population in changes.checkpoints.items():
                database.execute("DELETE FROM checkpoints WHERE generation = ?", (key,))
                database.execute("DELETE FROM members WHERE generation = ?", (key,))
                if population:
                    members = list(map(rows.individual_row, population.individuals))
                    self._put("checkpoints", [(key, len(members), json.dumps(population.memory))])
                    self._put("members", [(key, i, *row) for i, row in enumerate(members)])

    def _put(self, table: str, new_rows: list[rows.Row]) -> None:
        if new_rows:
            blanks = ", ".join("?" * len(new_rows[0]))
            self._connection.executemany(f"REPLACE INTO {table} VALUES ({blanks})", new_rows)

    def meta(self) -> dict[str, Any]:
        return {key: json.loads(value) for key, value in self._select("* FROM meta")}

    def assets(self) -> dict[str, bytes]:
        found = self._select("* FROM assets")
        if any(zlib.crc32(content) != checksum for _, content, checksum in found):
            raise ValueError("an asset fails its checksum")
        return {name: content for name, content, _ in found}

    def generations(self) -> list[Generation]:
        return list(map(rows.generation_from, self._select("* FROM generations ORDER BY id")))

    def individuals(self) -> list[Individual]:
        return list(map(rows.individual_from, self._select("* FROM individuals")))

    def checkpoint_ids(self) -> set[int]:
        return {int(key) for (key,) in self._select("generation FROM checkpoints")}

    def checkpoint(self, generation: Generation) -> Population:
        with explained(self.path):
            where = "WHERE generation = ?"
            [(size, memory)] = self._select(f"size, memory FROM checkpoints {where}", generation.id)
            members = self._select(f"* FROM members {where} ORDER BY position", generation.id)
            individuals = tuple(rows.individual_from(row[2:]) for row in members)
            if len(members) != size or generation.champion not in {i.id for i in individuals}:
                raise ValueError(f"generation {generation.number} lacks members")
            return Population(generation, individuals, dict(json.loads(memory)))

    def _select(self, query: str, *parameters: int) -> list[rows.Row]:
        return self._connection.execute(f"SELECT {query}", parameters).fetchall()


@contextmanager
def explained(path: Path | None) -> Iterator[None]:
    """Turn whatever goes wrong while reading or writing a project into a sentence."""
    name = path.name if path else "The project"
    try:
        yield
    except (sqlite3.Error, ValueError, TypeError, LookupError, OverflowError) as error:
        trouble = _TROUBLES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        damaged = f"is damaged ({error}). It has been left as it is."
        raise UserError(f"{name} {trouble or damaged}") from error


def _connect(uri: str) -> sqlite3.Connection:
    # One thread uses it at a time, but not always the thread that opened it.
    connection = sqlite3.connect(uri, uri=True, timeout=0, check_same_thread=False)
    connection.execute("PRAGMA trusted_schema = OFF")
    return connection


def _uri_of(path: Path) -> str:
    """SQLite takes no host name, so that of a Windows share goes into the path."""
    uri = path.absolute().as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def _already_open(path: Path) -> UserError:
    return UserError(f"{path.name} {_TROUBLES[sqlite3.SQLITE_BUSY]}")


def _connect_to_project(path: Path) -> sqlite3.Connection:
    if not path.is_file():
        raise UserError(f"{path} does not exist.")
    if is_held(path):
        raise _already_open(path)
    connection = _connect(f"{_uri_of(path)}?mode=rw")
    try:
        _check_format(connection, path)
    except BaseException:
        connection.close()
        raise
    return connection


def kind_of(path: Path) -> str:
    """The `kind` of a project's recipe, without reading the rest."""
    with explained(path), closing(_connect_to_project(path)) as connection:
        return str(Store(connection, path).meta()["recipe"]["kind"])


def _check_format(connection: sqlite3.Connection, path: Path) -> None:
    if connection.execute("PRAGMA application_id").fetchone()[0] != rows.APPLICATION_ID:
        raise UserError(f"{path.name} is not a CPPN Explorer project.")
    version = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > rows.FORMAT_VERSION:
        raise UserError(
            f"{path.name} has format {version}, from a newer CPPN Explorer; this one reads up to "
            f"{rows.FORMAT_VERSION}. Update the program to open it."
        )
    if connection.execute(
        "SELECT 1 FROM sqlite_master WHERE type IN ('trigger', 'view')"
    ).fetchone():
        raise ValueError("it holds triggers or views, which a project never has")


def _check_integrity(connection: sqlite3.Connection) -> None:
    if connection.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
        raise ValueError("it fails SQLite's integrity check")


def _lock(connection: sqlite3.Connection, path: Path) -> None:
    """Take the lock for good, and learn now, not at the first save, that it can be written."""
    connection.execute("PRAGMA locking_mode = EXCLUSIVE")
    try:
        connection.execute("BEGIN EXCLUSIVE")
        connection.execute(f"PRAGMA application_id = {rows.APPLICATION_ID}")
        connection.rollback()
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN):
            raise ReadOnlyProject(f"{path.name} or its folder is read-only.") from error
        raise


def _is_open(path: Path) -> bool:
    if is_held(path):
        return True
    try:
        with closing(_connect(f"{_uri_of(path)}?mode=ro")) as connection:
            connection.execute("PRAGMA application_id")
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False


def was_abandoned(path: Path) -> bool:
    """Whether the last program to have it open ended without closing it."""
    return path.exists() and journal_of(path).exists() and not _is_open(path)
