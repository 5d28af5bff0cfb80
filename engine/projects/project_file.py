"""The `.cppn` file: an SQLite database that is locked while open and changed in transactions."""

import json
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import zip_longest
from pathlib import Path

from engine.errors import UserError
from engine.files import Unwritable, check_writable, is_stream, real, replacing, stamp_of
from engine.locking import hold, is_held
from engine.projects import rows
from engine.projects.recipes import Recipe, recipe_from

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


class ProjectFile:
    def __init__(self, path: Path, read_into: sqlite3.Connection | None = None) -> None:
        self.path, self._stamp = path, stamp_of(path)
        with explained(path), ExitStack() as stack:
            self.connection = stack.enter_context(closing(_connect_to_project(path)))
            _check_integrity(self.connection)
            _lock(self.connection, path)
            hold(path, until=stack)
            self._restamp()
            if read_into:
                self.connection.backup(read_into)
            self._open = stack.pop_all()

    @staticmethod
    def create(path: Path, database: sqlite3.Connection) -> ProjectFile:
        """A copy of `database`, in place of whatever is at `path`."""
        check_can_hold_project(path)
        with explained(path), replacing(path) as draft, closing(_connect(_uri_of(draft))) as copy:
            database.backup(copy)
            # A journal left by the replaced file's crash would be played into the new one.
            _journal_of(path).unlink(missing_ok=True)
        return ProjectFile(path)

    @property
    def is_intact(self) -> bool:
        """Whether `path` is still this file, as it was last written.

        SQLite looks only when it opens the journal, which in exclusive mode it does just once.
        """
        return stamp_of(self.path) == self._stamp

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with explained(self.path), self.connection:
                yield self.connection
        finally:
            self._restamp()

    def close(self) -> None:
        self._open.close()

    def _restamp(self) -> None:
        stamp = stamp_of(self.path)
        if stamp and self._stamp and stamp.identity == self._stamp.identity:
            self._stamp = stamp


@contextmanager
def explained(path: Path | None) -> Iterator[None]:
    """Turn whatever goes wrong while reading or writing a project into a sentence."""
    name = path.name if path else "The project"
    try:
        yield
    except (sqlite3.Error, ValueError, TypeError, LookupError, OverflowError) as error:
        trouble = _TROUBLES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        damaged = f"is damaged ({error}). It has been left as it is."
        raise (Unwritable if trouble else UserError)(f"{name} {trouble or damaged}") from error


def in_memory() -> sqlite3.Connection:
    return _connect(":memory:")


def copy_into(database: sqlite3.Connection, path: Path) -> None:
    """Read a project without needing to write to it."""
    with explained(path), closing(_connect_to_project(path)) as connection:
        _check_integrity(connection)
        connection.backup(database)


def recipe_in(path: Path) -> Recipe:
    """Without reading the rest."""
    with explained(path), closing(_connect_to_project(path)) as connection:
        [(recipe,)] = connection.execute("SELECT value FROM meta WHERE key = 'recipe'")
        return recipe_from(json.loads(recipe), path.name)


@contextmanager
def looking_into(path: Path) -> Iterator[sqlite3.Connection]:
    """It takes no lock and plays no journal, so it disturbs nobody who has the project open."""
    with explained(path), closing(_connect(f"{_uri_of(path)}?mode=ro&immutable=1")) as connection:
        _check_format(connection, path)
        yield connection


def holds_the_same(path: Path, database: sqlite3.Connection) -> bool:
    """It leaves the file untouched, as it may be someone else's."""
    if not path.is_file():
        return False
    tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
    queries = [
        "PRAGMA user_version",
        "SELECT sql FROM sqlite_master ORDER BY name",
        *('SELECT * FROM "{}" ORDER BY 1, 2'.format(name.replace('"', '""')) for (name,) in tables),
    ]
    try:
        with closing(_connect(f"{_uri_of(path)}?mode=ro&immutable=1")) as other:
            return all(
                ours == theirs
                for query in queries
                for ours, theirs in zip_longest(database.execute(query), other.execute(query))
            )
    except sqlite3.Error:
        return False


def check_can_hold_project(path: Path) -> None:
    if is_stream(path):
        raise UserError(f"{path} is a pipe or a device, and a project needs an ordinary file.")
    check_closed(path)
    check_writable(path)


def check_closed(path: Path) -> None:
    if _is_open(path):
        raise _already_open(path)


def _is_open(path: Path) -> bool:
    if is_held(path):
        return True
    if not path.is_file():
        return False
    try:
        with closing(_connect(f"{_uri_of(path)}?mode=ro")) as connection:
            connection.execute("PRAGMA application_id")
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False


def was_abandoned(path: Path) -> bool:
    """Whether the last program to have it open ended without closing it."""
    return path.exists() and _journal_of(path).exists() and not _is_open(path)


def _journal_of(path: Path) -> Path:
    """SQLite keeps it for as long as the project is open, beside the file that a link leads to."""
    return Path(f"{real(path)}-journal")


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
    return Unwritable(f"{path.name} {_TROUBLES[sqlite3.SQLITE_BUSY]}")


def _connect_to_project(path: Path) -> sqlite3.Connection:
    if not path.is_file():
        raise UserError(f"{path} does not exist.")
    if is_held(path):
        raise _already_open(path)
    _drop_foreign_journal(path)
    connection = _connect(f"{_uri_of(path)}?mode=rw")
    try:
        _check_format(connection, path)
    except BaseException:
        connection.close()
        raise
    return connection


def _drop_foreign_journal(path: Path) -> None:
    """SQLite would play a crash's journal into a backup that took the project's place."""
    with suppress(OSError):
        with (journal := _journal_of(path)).open("rb") as file:
            is_live = any(file.read(8))
        if is_live and not _is_open(path) and _is_sound(path) and not _is_sound(path, journal):
            journal.unlink()


def _is_sound(path: Path, journal: Path | None = None) -> bool:
    """Tried on a copy."""
    with tempfile.TemporaryDirectory() as folder, suppress(sqlite3.Error):
        copy = Path(shutil.copyfile(path, Path(folder, "copy")))
        if journal:
            shutil.copyfile(journal, _journal_of(copy))
        with closing(_connect(_uri_of(copy))) as connection:
            return bool(connection.execute("PRAGMA integrity_check(1)").fetchone()[0] == "ok")
    return False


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
