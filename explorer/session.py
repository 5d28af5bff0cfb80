"""The open project of one workspace. Its `Run` lives on a worker thread; snapshots come back."""

import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from engine.errors import UserError, describe
from engine.progress import Progress
from engine.projects.run import Run, Snapshot
from explorer import places
from explorer.worker import Worker

Result = TypeVar("Result")

_EVOLVE = "evolve"
_POLL_MILLISECONDS = 25


class Session(QObject):
    changed = Signal()
    replaced = Signal()
    """Another run has taken the place of the last; `changed` follows."""
    running_changed = Signal()
    solved = Signal()
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = Worker(self, "run")
        self.worker.failed.connect(self._fail)
        self.snapshot: Snapshot | None = None
        self.running = False
        self.interval = 0.0
        """The least seconds for a generation."""
        self.at_risk = False
        """There is work that could not be written to disk."""
        self._run: Run | None = None
        self._using_run = threading.RLock()
        self._serial = self._shown_serial = 0
        self._newest: tuple[int, Snapshot] | None = None
        self._timer = QTimer(self, interval=_POLL_MILLISECONDS)
        self._timer.timeout.connect(self._poll)
        self._timer.start()

    def begin(
        self, make: Callable[[Progress], Run], label: str, then: Callable[[], object] | None = None
    ) -> None:
        """Switch to the run that `make` starts or opens. If that fails, the present one stays."""

        def switch(progress: Progress) -> str | None:
            run = make(progress)
            try:
                run.prepare(progress)
                progress(1.0)
            except BaseException:
                run.close(saving=False)
                raise
            self._put_away()
            self._run, self._serial = run, self._serial + 1
            try:
                if run.path is None:
                    run.save(places.new_autosave(run.recipe.title))
            except (UserError, OSError) as error:
                return f"This run is not being autosaved. {describe(error)}"
            finally:
                self._publish()
            return None

        def switched(trouble: str | None) -> None:
            self._poll()
            if trouble:
                self.failed.emit(trouble)
            if then:
                then()

        self.pause()
        self.worker.submit(switch, switched, key="begin", label=label)

    def command(
        self,
        work: Callable[[Run, Progress], Result],
        done: Callable[[Result], object] | None = None,
        *,
        key: str | None = None,
        label: str = "",
    ) -> None:
        """Do something to the run between generations."""
        serial = self._shown_serial

        def perform(progress: Progress) -> list[Result]:
            if self._run is None or serial != self._serial:
                return []  # it was meant for a run that has since been replaced
            try:
                with self._using_run:
                    return [work(self._run, progress)]
            finally:
                self._publish()

        def performed(results: list[Result]) -> None:
            self._poll()
            if results and done and serial == self._shown_serial:
                done(results[0])

        self.worker.cancel(_EVOLVE)
        self.worker.submit(perform, performed, key=key, label=label)
        if self.running:
            self.worker.submit(self._evolve, self._finish, key=_EVOLVE)

    def play(self) -> None:
        if self.snapshot and not self.running and not self.worker.has("begin"):
            self.running = True
            self.worker.submit(self._evolve, self._finish, key=_EVOLVE)
            self.running_changed.emit()

    def pause(self) -> None:
        if self.running:
            self.running = False
            self.command(lambda run, progress: run.save())
            self.running_changed.emit()

    def save(self, path: Path | None, done: Callable[[], object]) -> None:
        def write(run: Run, progress: Progress) -> None:
            earlier = run.path
            run.save(path)
            if earlier and earlier != run.path and places.is_unnamed(earlier):
                earlier.unlink(missing_ok=True)

        self.command(write, lambda _: done())

    def stop(self) -> None:
        self._timer.stop()
        self.worker.stop()

    def close(self) -> None:
        """After `stop`. The worker may still be starting a run that is no longer wanted."""
        with self._using_run:
            self._put_away()

    def _put_away(self) -> None:
        run, self._run = self._run, None
        if run is None:
            return
        try:
            run.close()
        except UserError:
            run.close(saving=False)  # the window has asked about this: see `at_risk`
        if run.path and places.is_unnamed(run.path) and not run.holds_work:
            run.path.unlink(missing_ok=True)

    def _evolve(self, progress: Progress) -> None:
        """Until it is cancelled, or solved for the first time."""
        run = self._run
        while run:
            began, was_solved = time.monotonic(), run.solved
            try:
                with self._using_run:
                    run.advance(progress)
            finally:
                self._publish()
            if run.solved and not was_solved:
                return
            while (remaining := began + self.interval - time.monotonic()) > 0:
                progress(1.0)
                time.sleep(min(remaining, 0.01))

    def _finish(self, _: None) -> None:
        self._poll()
        self.pause()
        self.solved.emit()

    def _fail(self, trouble: str) -> None:
        if self.running and not self.worker.has(_EVOLVE):
            self.running = False
            self.running_changed.emit()
        self.failed.emit(trouble)

    def _publish(self) -> None:
        if run := self._run:
            self._newest = self._serial, run.snapshot()
            self.at_risk = run.holds_work and (run.path is None or run.save_failed)

    def _poll(self) -> None:
        newest = self._newest
        if newest is None or newest[1] is self.snapshot:
            return
        serial, earlier, self.snapshot = newest[0], self.snapshot, newest[1]
        if self.snapshot.path and (earlier is None or earlier.path != self.snapshot.path):
            places.note_recent(self.snapshot.path)
        if serial != self._shown_serial:
            self._shown_serial = serial
            self.replaced.emit()
        self.changed.emit()
