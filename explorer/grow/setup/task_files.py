"""Tasks of one's own in the window: opening one, consent to its code, and reloading it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from engine.automata.problems import Problem
from engine.automata.tasks.own import SUFFIX, OwnTask, read_source
from engine.errors import UserError
from engine.files import as_text
from engine.projects.recipes import GrowRecipe
from explorer.workbench import dialogs
from explorer.workbench.session import Session
from explorer.workbench.worker import Worker
from widgets.common.code_review import CodeReview
from widgets.common.controls import Banner, action

_UNRUN = "Its task is Python code, which has not been run. Going on needs your consent."


class TaskFiles(QObject):
    opened = Signal(object)
    """A `Problem` to start a run of."""
    runnable = Signal()
    """The open run's task has been trusted or mended."""

    def __init__(self, owner: QWidget, session: Session, worker: Worker, banner: Banner) -> None:
        super().__init__(owner)
        self._owner, self._session, self._worker, self._banner = owner, session, worker, banner
        self._path: Path | None = None
        """The last file that the user agreed to run."""
        self.open_action = action(owner, "Task of your own…", self.ask_to_open)
        self.review_action = action(owner, "Show the task's code…", self.review)
        self.reload_action = action(owner, "Reload the task's file", self.reload, "F5")

    @property
    def _task(self) -> OwnTask | None:
        recipe = self._session.snapshot and self._session.snapshot.recipe
        problem = recipe.problem if isinstance(recipe, GrowRecipe) else None
        return problem if isinstance(problem, OwnTask) else None

    def follow_run(self) -> None:
        task = self._task
        self.review_action.setEnabled(task is not None)
        self.reload_action.setEnabled(bool(task or self._path))
        if task and task.needs_consent:
            self._banner.say(_UNRUN, offer=("Review the code", self.review))

    def offer_remedy(self, trouble: str) -> None:
        """A task's mistakes all name its file."""
        task, path = self._task, self._path
        is_the_runs = task is not None and task.stem + SUFFIX in trouble
        if task and is_the_runs and task.needs_consent:
            self._banner.say(trouble, True, ("Review the code", self.review))
        elif path and as_text(path.stem) + SUFFIX in trouble:
            self._banner.say(
                trouble, True, ("Reload the file", partial(self._read, path, self._use))
            )
        elif is_the_runs:
            self._banner.say(trouble, True, ("Open the mended file", self.reload))

    def ask_to_open(self) -> None:
        if path := dialogs.file_to_open(self._owner, "Open a task", {"Python": [SUFFIX]}):
            self.open(path)

    def open(self, path: Path) -> None:
        self._read(path, self.opened.emit)

    def with_consent(self, problem: Problem | None, then: Callable[[], object]) -> None:
        if not (isinstance(problem, OwnTask) and problem.needs_consent):
            then()
            return

        def agreed() -> None:
            problem.give_consent()
            then()

        CodeReview(self._owner, problem.stem + SUFFIX, problem.source, agreed).open()

    def review(self) -> None:
        if (task := self._task) and task.needs_consent:
            self.with_consent(task, self.runnable.emit)
        elif task:
            CodeReview(self._owner, task.stem + SUFFIX, task.source).open()

    def reload(self) -> None:
        """The open run goes on under the new text if it is of that task, and fits."""
        task, path = self._task, self._path
        if path is None or (task and task.stem != as_text(path.stem)):
            path = dialogs.file_to_open(self._owner, "Open the task", {"Python": [SUFFIX]})
        if path:
            self._read(path, self._use)

    def _read(self, path: Path, use: Callable[[OwnTask], object]) -> None:
        """What runs is the text that was shown. Its later versions are not asked about."""
        label = f"Loading {path.name}"

        def run(source: str) -> None:
            self._path = path
            self.reload_action.setEnabled(True)
            self._worker.submit(lambda _: OwnTask.of(as_text(path.stem), source), use, label=label)

        def ask(source: str) -> None:
            if path == self._path:
                run(source)
            else:
                CodeReview(self._owner, path.name, source, partial(run, source)).open()

        self._worker.submit(lambda _: read_source(path), ask, label=label)

    def _use(self, newer: OwnTask) -> None:
        if (task := self._task) is None or task.stem != newer.stem:
            self.opened.emit(newer)
            return
        try:
            mended = task.mended(newer)
        except UserError as error:
            self._banner.say(str(error), offer=("Start one", partial(self.opened.emit, newer)))
            return

        def done(_: None) -> None:
            self.runnable.emit()
            self._banner.say(f"The run goes on under the new {newer.stem}{SUFFIX}. Press Run.")

        self._session.pause()
        self._session.command(lambda run, _: run.adjust(run.recipe.changed(problem=mended)), done)
