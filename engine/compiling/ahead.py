"""Compiles the kernels for one use before they are called, in a process on each core.

numba compiles on one core, and only once it has a call's arguments. `resources/kernels.json` has
the kernels of each use with their types; `scripts/record_kernels.py` writes it. One that is not
there, or whose process fails, is compiled where it is first called.
"""

import json
import os
import pkgutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any

from engine.compiling.cache import mark_of
from engine.progress import Progress, unwatched
from engine.threads import thread_count
from resources import FOLDER

_MOST_PROCESSES = 4
"""Each takes up to 400 MB."""
_POLL_SECONDS = 0.03
_tried: set[str] = set()


@cache
def catalogue() -> dict[str, dict[str, Any]]:
    """`uses` has the names of each one's kernels, and `types` each kernel's arguments."""
    return dict(json.loads((FOLDER / "kernels.json").read_text(encoding="utf-8")))


def is_known(use: str) -> bool:
    return use in catalogue()["uses"]


def uncompiled(uses: Sequence[str]) -> list[str]:
    return [name for name in _kernels_of(uses) if not (name in _tried or mark_of(name).exists())]


def compile_ahead(
    uses: Sequence[str], progress: Progress = unwatched, most_processes: int = _MOST_PROCESSES
) -> None:
    """If it is cancelled, what has been compiled by then is kept."""
    if not (names := uncompiled(uses)):
        return
    with suppress(OSError), ExitStack() as stack:
        for name in names:  # nothing is gained unless the cache can be written
            mark_of(name).parent.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=mark_of(name).parent).close()
        claims = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        count, processes = min(thread_count(), most_processes, len(names)), []
        # Neighbours in the list share callees, so each process begins at a stretch of its own.
        for first in (turn * len(names) // count for turn in range(count)):
            processes.append(stack.enter_context(_compiler(claims, names[first:] + names[:first])))
            stack.callback(processes[-1].terminate)
        while (left := uncompiled(uses)) and any(each.poll() is None for each in processes):
            progress(1 - len(left) / len(names))
            time.sleep(_POLL_SECONDS)
    _tried.update(names)


def load(uses: Sequence[str], progress: Progress = unwatched) -> None:
    """Have them in memory too, so that no time limit pays for a first call."""
    compile_ahead(uses, progress)
    for name in _kernels_of(uses):
        load_kernel(name)


@cache
def load_kernel(name: str) -> None:
    from engine.compiling.signatures import type_of

    pkgutil.resolve_name(name).compile(tuple(map(type_of, catalogue()["types"][name])))


def _kernels_of(uses: Sequence[str]) -> list[str]:
    return sorted({name for use in uses for name in catalogue()["uses"].get(use, ())})


def _compiler(claims: str, names: list[str]) -> subprocess.Popen[bytes]:
    # The current folder is kept off its path, where a user's engine.py would be run in our place.
    path = os.pathsep.join(filter(None, [str(Path(FOLDER).parent), os.environ.get("PYTHONPATH")]))
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "engine.compiling.process", claims, *names],
        env=os.environ | {"PYTHONPATH": path, "NUMBA_DISABLE_ERROR_MESSAGE_HIGHLIGHTING": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
