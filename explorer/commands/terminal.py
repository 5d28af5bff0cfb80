"""What every subcommand does the same way: flags, progress, results, and care with files."""

import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Protocol

from cyclopts import Parameter

from engine.errors import UserError

Flag = Annotated[bool, Parameter(negative="", show_default=False)]
JsonFlag = Annotated[Flag, Parameter(name="--json", help="Print the result as one JSON object.")]
Force = Annotated[Flag, Parameter(help="Replace output files that exist.")]


class Bar(Protocol):
    def __call__(self, share: float, text: str | None = None) -> None: ...


@contextmanager
def progress_bar(text: str) -> Iterator[Bar]:
    """On standard error, and only if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda share, text=None: None
        return
    from rich import progress
    from rich.console import Console

    label = progress.TextColumn("{task.description}", markup=False)
    columns = progress.SpinnerColumn(), label, progress.BarColumn(), progress.TimeElapsedColumn()
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(text, total=1)
        yield lambda share, text=None: bar.update(
            task, completed=min(share, 0.999), description=text
        )


def report(result: Mapping[str, object], summary: str, as_json: bool) -> None:
    print(json.dumps(result, allow_nan=False) if as_json else summary)


def check_outputs(*paths: Path | None, force: bool, makes_folder: bool = False) -> None:
    """Refuse before the work rather than after it."""
    for path in filter(None, paths):
        if path.is_dir():
            raise UserError(f"{path} is a folder.")
        if not makes_folder and not path.parent.is_dir():
            raise UserError(f"The folder {path.parent} does not exist.")
        if path.exists() and path.stat().st_size and not force:
            raise UserError(f"{path} exists; choose another name, or replace it with --force.")
