"""Where the program keeps unnamed projects and its own preferences."""

import os
from datetime import datetime
from itertools import count
from pathlib import Path

import platformdirs
from PySide6.QtCore import QSettings

from engine.projects.store import SUFFIX, was_abandoned
from engine.studies.plan import file_safe

HOME_VARIABLE = "CPPN_EXPLORER_HOME"
_MOST_RECENT = 12


def home() -> Path:
    usual = platformdirs.user_data_path("cppn-explorer", appauthor=False)
    return Path(os.environ.get(HOME_VARIABLE) or usual).absolute()


def autosave_folder() -> Path:
    return home() / "autosaved"


def new_autosave(title: str) -> Path:
    autosave_folder().mkdir(parents=True, exist_ok=True)
    stem = f"{file_safe(title).replace('-', ' ')} {datetime.now():%Y-%m-%d %H.%M.%S}"
    names = (autosave_folder() / f"{stem}{f' ({n})' if n > 1 else ''}{SUFFIX}" for n in count(1))
    return next(path for path in names if not path.exists())


def is_unnamed(path: Path | None) -> bool:
    return path is None or path.parent == autosave_folder()


def preferences() -> QSettings:
    return QSettings(str(home() / "preferences.ini"), QSettings.Format.IniFormat)


def recent_projects() -> list[Path]:
    paths = map(Path, str(preferences().value("recent", "")).split("\n"))
    return [path for path in paths if path.is_file()]


def note_recent(path: Path) -> None:
    paths = list(dict.fromkeys([path, *recent_projects()]))[:_MOST_RECENT]
    preferences().setValue("recent", "\n".join(map(str, paths)))


def abandoned_projects() -> list[Path]:
    """Those that were open when the program last crashed."""
    candidates = dict.fromkeys([*recent_projects(), *autosave_folder().glob(f"[!.]*{SUFFIX}")])
    return [path for path in candidates if was_abandoned(path)]
