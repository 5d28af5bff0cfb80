"""The program's preferences, and the list of recent work."""

from itertools import islice
from pathlib import Path

from PySide6.QtCore import QSettings

from engine.projects.autosaves import autosave_folder, home
from engine.projects.project_file import SUFFIX, was_abandoned

_MOST_RECENT, _MOST_KNOWN = 12, 5000


def preferences() -> QSettings:
    return QSettings(str(home() / "preferences.ini"), QSettings.Format.IniFormat)


def known_projects() -> list[Path]:
    """The latest first. One on a disk that is unplugged stays, for when that is back."""
    return [Path(line) for line in str(preferences().value("recent", "")).split("\n") if line]


def recent_projects() -> list[Path]:
    return list(islice(filter(Path.is_file, known_projects()), _MOST_RECENT))


def note_recent(path: Path) -> None:
    """The autosave folder lists itself, so only the latest of what is there need be remembered."""
    paths = dict.fromkeys([path, *known_projects()])
    kept = [
        each
        for place, each in enumerate(paths)
        if each.parent != autosave_folder() or (place < 2 * _MOST_RECENT and each.exists())
    ]
    preferences().setValue("recent", "\n".join(map(str, kept[:_MOST_KNOWN])))


def abandoned_projects() -> list[Path]:
    """Those that were open when the program last crashed."""
    candidates = dict.fromkeys([*recent_projects(), *autosave_folder().glob(f"[!.]*{SUFFIX}")])
    return [path for path in candidates if was_abandoned(path)]
