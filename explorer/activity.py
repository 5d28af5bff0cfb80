"""The status bar's progress and Cancel button, for whichever job is taking a while."""

import time
from collections.abc import Callable, Iterable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from explorer.worker import Job, Worker
from widgets.controls import action, label, named, row, tool_button

_QUIET_SECONDS = 0.08


class Activity(QWidget):
    def __init__(self, workers: Callable[[], Iterable[Worker]]) -> None:
        super().__init__()
        self._workers = workers
        self._job: Job | None = None
        self._since = 0.0
        self.text, self._bar = label(), named(QProgressBar(textVisible=False), "Progress")
        self._bar.setFixedWidth(140)
        self.cancel = action(self, "Cancel the work in progress", self._cancel, icon="close")
        button = tool_button(self.cancel)
        button.setFixedHeight(18)
        self.setLayout(row(self.text, self._bar, button))
        self.hide()
        self._timer = QTimer(self, interval=40)
        self._timer.timeout.connect(self._refresh)
        self._timer.start()

    def _refresh(self) -> None:
        job = next(filter(None, (worker.labelled_job for worker in self._workers())), None)
        if job is not self._job:
            self._job, self._since = job, time.monotonic()
        self.setVisible(job is not None and time.monotonic() - self._since > _QUIET_SECONDS)
        self.cancel.setEnabled(job is not None)
        if job:
            self.text.setText(f"{job.label}…")
            self._bar.setMaximum(100 if job.share else 0)
            self._bar.setValue(round(100 * job.share))

    def _cancel(self) -> None:
        if self._job:
            self._job.cancelled = True
