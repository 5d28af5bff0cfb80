"""A background thread with a queue of jobs, whose results come back on the GUI thread."""

import logging
import os
import sys
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from engine.errors import UserError, describe
from engine.progress import Cancelled, Progress

_NICENESS = 5
"""So that the window and its drawing get a core at once, even when kernels fill them all."""


@dataclass(eq=False)
class Job:
    work: Callable[[Progress], Any]
    done: Callable[[Any], object] | None
    key: str | None
    label: str
    commits: bool
    share: float = 0.0
    cancelled: bool = False
    finished: bool = False

    def report(self, share: float) -> None:
        if self.cancelled:
            raise Cancelled
        self.share = share


class Worker(QObject):
    failed = Signal(str)
    delivered = Signal()
    """A job has ended, in whatever way."""
    _ended = Signal(object, object, object)

    def __init__(self, parent: QObject, name: str) -> None:
        super().__init__(parent)
        self._waiting: deque[Job] = deque()
        self._unfinished: list[Job] = []
        """Submitted and not yet delivered. Only the GUI thread touches it."""
        self._wake = threading.Condition()
        self._stopping = False
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._thread = threading.Thread(target=self._serve, name=name, daemon=True)
        self._thread.start()

    def submit[Result](
        self,
        work: Callable[[Progress], Result],
        done: Callable[[Result], object] | None = None,
        *,
        key: str | None = None,
        label: str = "",
        interrupt: bool = True,
        commits: bool = False,
    ) -> Job:
        """A job supersedes those with its `key`; without `interrupt`, only those still waiting.

        A job with a `label` shows in the status bar, where it can be cancelled. One that `commits`
        has changed something by the time it ends, so `done` hears of it even after a late cancel.
        """
        job = Job(work, done, key, label, commits)
        with self._wake:
            for other in self._unfinished if interrupt else self._waiting:
                other.cancelled |= key is not None and other.key == key
            self._unfinished.append(job)
            self._waiting.append(job)
            self._wake.notify()
        return job

    def cancel(self, key: str) -> None:
        for job in self._unfinished:
            job.cancelled |= job.key == key

    @property
    def idle(self) -> bool:
        return not self._unfinished

    def has(self, key: str) -> bool:
        return any(job.key == key and not job.cancelled for job in self._unfinished)

    @property
    def labelled_job(self) -> Job | None:
        return next((job for job in self._unfinished if job.label and not job.cancelled), None)

    def stop(self) -> None:
        """Jobs with a key or a label are dropped. The others are a person's choices, and finish."""
        with self._wake:
            self._stopping = True
            for job in self._unfinished:
                job.cancelled |= bool(job.key or job.label)
            self._wake.notify()

    def join(self, seconds: float | None = None) -> bool:
        """Whether it has ended. `seconds` limits the wait only for jobs that were cancelled."""
        owes_work = any(not job.cancelled and not job.finished for job in self._unfinished)
        self._thread.join(None if owes_work else seconds)
        return not self._thread.is_alive()

    def _serve(self) -> None:
        if sys.platform == "linux":  # elsewhere it would slow the whole process
            os.nice(_NICENESS)
        while self._run_next():
            pass

    def _run_next(self) -> bool:
        with self._wake:
            self._wake.wait_for(lambda: self._waiting or self._stopping)
            if not self._waiting:
                return False
            job = self._waiting.popleft()
        result = trouble = None
        try:
            job.report(0.0)
            result = job.work(job.report)
        except Cancelled:
            job.cancelled, job.commits = True, False
        except Exception as error:
            trouble = describe(error)
            if not isinstance(error, UserError | OSError):
                logging.getLogger(__name__).exception("A background job failed")
        job.finished = True
        self._ended.emit(job, result, trouble)
        return True

    def _deliver(self, job: Job, result: object, trouble: str | None) -> None:
        self._unfinished.remove(job)
        if self._stopping:
            return
        if trouble:
            self.failed.emit(trouble)
        elif job.done and (job.commits or not job.cancelled):
            job.done(result)
        self.delivered.emit()
