"""A second lock on an open project, held on the journal that SQLite keeps beside it.

SQLite's own is a POSIX lock, which a process loses when it closes the file through any other
handle. A file dialog does that just by looking at the file's type. Windows has no such trap.
"""

import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

if sys.platform != "win32":
    import fcntl


def journal_of(path: Path) -> Path:
    """SQLite keeps it for as long as the project is open, beside the file that a link leads to."""
    path = path.resolve()
    return path.with_name(f"{path.name}-journal")


def hold(path: Path) -> BinaryIO | None:
    """The lock lasts until the result is closed. Some network folders have none to give."""
    if sys.platform != "win32":
        with suppress(OSError):
            journal = journal_of(path).open("r+b")
            fcntl.flock(journal, fcntl.LOCK_EX)
            return journal
    return None


def is_held(path: Path) -> bool:
    if sys.platform != "win32":
        try:
            with journal_of(path).open("rb") as journal:
                fcntl.flock(journal, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
    return False
