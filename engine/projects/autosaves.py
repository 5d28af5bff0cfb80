"""The folder for work that has no name, or whose own place has gone."""

import os
import re
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path

import platformdirs

from engine.files import file_safe, unused_name

HOME_VARIABLE = "CPPN_EXPLORER_HOME"
_TIME = re.compile(r" \d{4}-\d\d-\d\d \d\d\.\d\d\.\d\d( \(\w+\))*$")


def home() -> Path:
    usual = platformdirs.user_data_path("cppn-explorer", appauthor=False)
    return Path(os.environ.get(HOME_VARIABLE) or usual).absolute()


def autosave_folder() -> Path:
    return home() / "autosaved"


def new_autosave(title: str, suffix: str) -> AbstractContextManager[Path]:
    autosave_folder().mkdir(parents=True, exist_ok=True)
    name = f"{file_safe(title).replace('-', ' ')} {datetime.now():%Y-%m-%d %H.%M.%S}{suffix}"
    return unused_name(autosave_folder() / name)


def untimed(stem: str) -> str:
    return _TIME.sub("", stem)


def is_unnamed(path: Path | None) -> bool:
    """A name that a person gave is theirs even in the autosave folder."""
    return path is None or (path.parent == autosave_folder() and bool(_TIME.search(path.stem)))
