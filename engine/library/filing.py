"""Changes to a file in the library that no workbench has open."""

import re
from pathlib import Path

from engine.errors import UserError
from engine.projects.project_file import check_closed, was_abandoned
from engine.projects.run import Run

LONGEST_NAME = 120
_FORBIDDEN = re.compile(r'[\\/:*?"<>|\x00-\x1f]')
"""On any of the systems that a project may be copied to."""


def path_named(path: Path, name: str) -> Path:
    """Beside it, and not yet taken."""
    name = " ".join(name.split()).removesuffix(path.suffix).strip()
    if forbidden := _FORBIDDEN.search(name):
        raise UserError(f"A name is also that of a file, so it cannot hold {forbidden[0]!r}.")
    if not name or name.startswith(".") or len(name.encode()) > 2 * LONGEST_NAME:
        raise UserError("A name cannot be empty, very long, or begin with a full stop.")
    wanted = path.with_name(name + path.suffix)
    if wanted.exists() and not wanted.samefile(path):
        raise UserError(f"There is already something called {name} in that folder.")
    return wanted


def make_movable(path: Path) -> None:
    """After a crash, a project is complete only with its journal, until it is next opened."""
    check_closed(path)
    if was_abandoned(path):
        Run.open(path).close()


def rename(path: Path, name: str) -> Path:
    wanted = path_named(path, name)
    make_movable(path)
    return path.rename(wanted)


def write_note(path: Path, note: str) -> None:
    with Run.open(path) as run:
        run.set_note(note)
