"""The entry point: the window, or one of the subcommands."""

import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from cyclopts import App, CycloptsError

from engine.errors import UserError, describe
from engine.files import discard_drafts
from explorer.commands.stopping import Stopped, run_stoppably

_COMMANDS = {
    "evolve": ("evolve", "Evolve a rule that grows, heals, copies or computes."),
    "develop": ("develop", "Run one genome's automaton and score it."),
    "breed": ("shapes", "Breed an object at random and export the result."),
    "study": ("study", "Run many seeds and write tables, curves and a report."),
    "settings": ("settings", "Print every setting of the search, as TOML."),
    "resolutions": ("shapes", "Time and score an object's replica at rising resolutions."),
    "evolvability": ("shapes", "Compare how a rich and a flat genome of one object evolve."),
}
NO_DISPLAY = (
    "There is no display, so the window cannot open. "
    f"These subcommands need none: {', '.join(_COMMANDS)} (see --help)."
)


def open_window(file: Path | None = None, /) -> None:
    """Evolve cellular automata and breed printable 3D objects with CPPNs.

    Parameters
    ----------
    file
        A project, mesh, pattern, genome or task to open in the window.
    """
    if file and not file.exists():
        raise UserError(f"{file} is neither a file nor a subcommand ({', '.join(_COMMANDS)}).")
    display_variables = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, display_variables)):
        raise UserError(NO_DISPLAY)
    from explorer.shell.application import run_application

    sys.exit(run_application(file, NO_DISPLAY))


def _version() -> str:
    from importlib.metadata import version

    return version("cppn-explorer")


def main(arguments: list[str] | None = None) -> None:
    app = App(name="cppn-explorer", version=_version, result_action="return_value")
    app.default(open_window)
    for name, (module, summary) in _COMMANDS.items():
        app.command(f"explorer.commands.{module}:{name}", name=name, help=summary)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a redirected one may not be Unicode
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with _without_collecting():  # it imports the command
            command, given, _ = app.parse_args(arguments, exit_on_error=False, print_error=False)
        work = partial(command, *given.args, **given.kwargs)
        if command is open_window:  # Qt needs the main thread
            work()
        else:
            run_stoppably(work)
    except CycloptsError as error:
        _fail(" ".join(str(error).split()), 2)
    except KeyboardInterrupt:
        _fail("Interrupted.", 130)
    except Stopped as stopped:
        if stopped.is_abandoned:
            _abandon(stopped)
        _fail(str(stopped), stopped.status)
    except Exception as error:
        _fail(describe(error), 1)


@contextmanager
def _without_collecting() -> Iterator[None]:
    """What the libraries make stays to the end, and sweeping it took a tenth of a short command."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if was_enabled:
            gc.enable()


def _abandon(stopped: Stopped) -> None:
    discard_drafts()
    with suppress(OSError):
        cursor = "\r\x1b[2K\x1b[?25h" * sys.stderr.isatty()  # in place of the progress bar
        print(f"{cursor}cppn-explorer: {stopped}", file=sys.stderr, flush=True)
    os._exit(stopped.status)


def _fail(message: str, status: int) -> None:
    with suppress(OSError):  # the terminal may have been closed
        print(f"cppn-explorer: {message}", file=sys.stderr)
    sys.exit(status)
