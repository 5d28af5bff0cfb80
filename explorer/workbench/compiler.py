"""Has the kernels that a run needs compiled, in other processes, the first time it is asked for.

In the window's own process the compiler would slow the window, and could not be cancelled.
"""

import time
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject

from engine.compiling.ahead import compile_ahead, uncompiled
from engine.progress import Cancelled, Progress
from explorer.workbench.worker import Job, Worker

_KEY = "compile"


class Compiler:
    def __init__(self, parent: QObject) -> None:
        self.worker = Worker(parent, "compiler")
        self._latest: tuple[Sequence[str], Job] | None = None

    def start(self, uses: Sequence[str]) -> Job | None:
        """In place of whatever else is being compiled. None if there is nothing to wait for."""
        if not (wanted := uncompiled(uses)):
            return None
        # New processes take a second to start, so those with the same work left go on.
        if not (self._latest and uncompiled(self._latest[0]) == wanted and self.worker.has(_KEY)):
            job = self.worker.submit(partial(compile_ahead, uses), key=_KEY, label="Compiling")
            self._latest = uses, job
        return self._latest[1]

    def when_idle(self, uses: Sequence[str]) -> None:
        """For what will soon be wanted. It takes one core, and gives way to any `start`."""
        if not self.worker.has(_KEY):
            self._latest = None
            self.worker.submit(partial(compile_ahead, uses, most_processes=1), key=_KEY)


def wait_for(job: Job, progress: Progress) -> None:
    """On another worker, whose job is cancelled with it."""
    while not job.finished:
        progress(job.share)
        time.sleep(0.02)
    if job.cancelled:
        raise Cancelled
