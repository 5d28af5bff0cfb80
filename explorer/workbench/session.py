"""The open project of one workbench. Its `Run` lives on a worker thread; snapshots come back."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from engine.errors import UserError, describe
from engine.progress import Progress
from engine.projects.autosaves import is_unnamed, new_autosave
from engine.projects.project_file import SUFFIX
from engine.projects.run import Run, StartCancelled
from engine.projects.snapshot import Snapshot
from explorer.workbench import places
from explorer.workbench.worker import Worker

_EVOLVE = "evolve"
_POLL_MILLISECONDS = 25
_WATCH_MILLISECONDS = 1000


class Session(QObject):
    changed = Signal()
    replaced = Signal()
    """Another run has taken the place of the last; `changed` follows."""
    running_changed = Signal()
    solved = Signal()
    failed = Signal(str)
    shelved = Signal(object)
    """The path of a run that was cancelled as it started, and kept for what it had found."""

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
        self._leaving: Run | None = None
        """The run before, for what a person did to it while the present one was loading."""
        self._using_run = threading.RLock()
        self._serial = self._shown_serial = 0
        self._newest: tuple[int, Snapshot] | None = None
        self._timer = QTimer(self, interval=_POLL_MILLISECONDS)
        self._timer.timeout.connect(self._poll)
        self._timer.start()
        self._watcher = QTimer(self, interval=_WATCH_MILLISECONDS)
        self._watcher.timeout.connect(self._watch_file)
        self._watcher.start()

    def begin(
        self,
        make: Callable[[Progress], Run],
        label: str,
        then: Callable[[], object] | None = None,
        is_work: bool = False,
    ) -> None:
        """Switch to the run that `make` starts or opens. If that fails, the present one stays.

        `is_work` says that a person has put something into it already, such as a setting.
        """

        def switch(progress: Progress) -> str | None:
            self._put_away_leaving()
            try:
                run = make(progress)
            except StartCancelled as cancelled:
                with cancelled.run as run:
                    if is_work or run.solved:
                        _autosave(run)
                        self.shelved.emit(run.path)
                raise
            try:
                run.prepare(progress)
                progress(1.0)
            except BaseException:
                run.close(saving=False)
                raise
            if is_work:
                run.mark_as_work()
            self._leaving, self._run, self._serial = self._run, run, self._serial + 1
            try:
                if run.path is None:
                    _autosave(run)
            except (UserError, OSError) as error:
                return f"This run is not being autosaved. {describe(error)}"
            finally:
                self._publish()
            return None

        def switched(trouble: str | None) -> None:
            self._show_newest()
            if then:
                then()
            if trouble:
                self.failed.emit(trouble)

        self.pause()
        self.worker.submit(switch, switched, key="begin", label=label, commits=True)

    def command[Result](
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
            run = {self._serial: self._run, self._serial - 1: self._leaving}.get(serial)
            if run is None:
                return []
            try:
                with self._using_run:
                    return [work(run, progress)]
            finally:
                self._publish()

        def performed(results: list[Result]) -> None:
            self._poll()
            if results and done and serial == self._shown_serial:
                done(results[0])

        self.worker.cancel(_EVOLVE)
        self.worker.submit(perform, performed, key=key, label=label, commits=True)
        if self.running:
            self.worker.submit(self._evolve, self._finish, key=_EVOLVE)

    @property
    def path(self) -> Path | None:
        return self.snapshot.path if self.snapshot else None

    @property
    def is_beginning(self) -> bool:
        return self.worker.has("begin")

    def play(self) -> None:
        if self.snapshot and not self.running and not self.is_beginning:
            self.running = True
            self.worker.submit(self._evolve, self._finish, key=_EVOLVE)
            self.running_changed.emit()

    def pause(self) -> None:
        if self.running:
            self.running = False
            self.command(lambda run, progress: run.save())
            self.running_changed.emit()

    def save(self, path: Path | None, done: Callable[[str], object]) -> None:
        """`done` gets a sentence that says where the work now is."""

        def write(run: Run, progress: Progress) -> str:
            earlier, was_ours, known = run.path, run.is_on_disk, len(run.notices)
            run.mark_as_work()
            run.save(path)
            run.secure()
            assert run.path
            if path and was_ours and earlier and earlier != run.path and is_unnamed(earlier):
                earlier.unlink(missing_ok=True)
            saved = f"Saved {run.path.name}. It is kept up to date from now on."
            return " ".join(run.notices[known:]) or saved

        self.command(write, done)

    def stop(self) -> None:
        self._timer.stop()
        self._watcher.stop()

    def close(self) -> None:
        """After `stop`. The worker may still be starting a run that is no longer wanted."""
        with self._using_run:
            self._put_away_leaving()
            self._leaving, self._run = self._run, None
            self._put_away_leaving()

    def _put_away_before(self, serial: int) -> None:
        if serial == self._serial:
            self._put_away_leaving()

    def _put_away_leaving(self) -> None:
        with self._using_run:
            run, self._leaving = self._leaving, None
            if run:
                _put_away(run)

    def _watch_file(self) -> None:
        """A run that is paused does not save, so it would not notice that its file has gone."""

        def mend(progress: Progress) -> None:
            with self._using_run:
                run = self._run
                if run and not run.save_failed:
                    known = run.notices
                    try:
                        run.secure(thoroughly=False)
                    finally:
                        if run.save_failed or run.notices != known:
                            self._publish()

        if self.snapshot and self.worker.idle:
            self.worker.submit(mend, key="watch")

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
        self._show_newest()
        if self.running and not self.worker.has(_EVOLVE):
            self.running = False
            self.running_changed.emit()
        self.failed.emit(trouble)

    def _publish(self) -> None:
        if run := self._run:
            self._newest = self._serial, run.snapshot()
            self.at_risk = run.holds_work and (run.path is None or run.save_failed)

    def _poll(self) -> None:
        """Another run waits for `begin` to show it, or a pause could come before it is started."""
        if self._newest and self._newest[0] == self._shown_serial:
            self._show_newest()

    def _show_newest(self) -> None:
        newest = self._newest
        if newest is None or newest[1] is self.snapshot:
            return
        serial, earlier, self.snapshot = newest[0], self.snapshot, newest[1]
        if self.snapshot.path and (earlier is None or earlier.path != self.snapshot.path):
            places.note_recent(self.snapshot.path)
        if serial != self._shown_serial:
            self._shown_serial = serial
            self.worker.submit(lambda _: self._put_away_before(serial))
            self.replaced.emit()
        elif earlier and (notices := self.snapshot.notices[len(earlier.notices) :]):
            self.failed.emit(notices[-1])
        self.changed.emit()


def _autosave(run: Run) -> None:
    with new_autosave(run.recipe.title, SUFFIX) as path:
        run.save(path)


def _put_away(run: Run) -> None:
    """Close it, and delete an autosave that nobody has touched."""
    earlier = run.path
    try:
        run.close()
    except UserError:
        with suppress(UserError, OSError):  # the window has asked about this: see `at_risk`
            _autosave(run)
        run.close(saving=False)
    if run.path and is_unnamed(run.path) and not run.holds_work:
        run.path.unlink(missing_ok=True)
    elif run.path and run.path != earlier:
        places.note_recent(run.path)
