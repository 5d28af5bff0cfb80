"""The stack of pages. A workbench is imported and built when it is first wanted, which keeps the
start quick."""

import importlib
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.progress import Progress
from engine.projects.recipes import BreedRecipe, GrowRecipe
from explorer.shell.activity import Activity
from explorer.shell.start_page import StartPage
from explorer.workbench.compiler import Compiler
from explorer.workbench.worker import Worker
from widgets.common import opengl
from widgets.common.controls import Banner

if TYPE_CHECKING:
    from explorer.breed.workbench import BreedWorkbench
    from explorer.grow.workbench import GrowWorkbench
    from explorer.studies.window import StudyWindow
    from explorer.workbench.workbench import Workbench

_GROW, _BREED = "explorer.grow.workbench", "explorer.breed.workbench"
_PRELOADED = (
    _GROW, "engine.automata.judge", "engine.evolution.methods", _BREED, "scipy.interpolate",
    "scipy.ndimage", "scipy.sparse.csgraph",
)  # fmt: skip


class Pages(QStackedWidget):
    shown = Signal()
    built = Signal(object)
    """A `Workbench`."""
    study_run_picked = Signal(object)

    def __init__(self, banner: Banner) -> None:
        super().__init__()
        self.start, self.banner = StartPage(banner, lambda: self.workbenches), banner
        self.grow: GrowWorkbench | None = None
        self.breed: BreedWorkbench | None = None
        self.study: StudyWindow | None = None
        self.worker, self.activity = Worker(self, "window"), Activity(self.workers)
        self.compiler = Compiler(self)
        self.worker.failed.connect(banner.complain)
        self.addWidget(self.start)

    @property
    def workbenches(self) -> list[Workbench]:
        return [workbench for workbench in (self.grow, self.breed) if workbench]

    @property
    def current(self) -> Workbench | None:
        return next((each for each in self.workbenches if each is self.currentWidget()), None)

    def workers(self) -> list[Worker]:
        own = [worker for workbench in self.workbenches for worker in workbench.workers]
        catalogue, study = self.start.library.catalogue, [self.study.worker] if self.study else []
        return [
            self.compiler.worker,
            self.worker,
            catalogue.worker,
            catalogue.painter,
            *own,
            *study,
        ]

    def show_page(self, page: QWidget) -> None:
        if page is not self.currentWidget():
            self.banner.hide()
        self.setCurrentWidget(page)
        self.shown.emit()
        page.setFocus()

    def preload(self) -> None:
        """Import the workbenches while a person looks at the start page."""
        for module in _PRELOADED:
            self.worker.submit(partial(_import, module), key=f"import {module}")

    def stop_preloading(self) -> None:
        for module in _PRELOADED:
            self.worker.cancel(f"import {module}")

    def with_grow(self, use: Callable[[GrowWorkbench], object]) -> None:
        def build() -> None:
            from explorer.grow.workbench import GrowWorkbench

            if self.grow is None:
                self.grow = GrowWorkbench(self.banner, self.compiler)
                self._adopt(self.grow)
            self._in_next_turn(partial(self.with_grow, use))

        if self.grow:
            self.show_page(self.grow)
            use(self.grow)
        else:
            self._after_importing(_GROW, build)

    def with_breed(
        self, use: Callable[[BreedWorkbench], object], recipe: BreedRecipe | None = None
    ) -> None:
        """The kernels of `recipe`, or the likeliest, compile while the workbench is built."""

        def build() -> None:
            from explorer.breed.workbench import BreedWorkbench

            if not opengl.opengl():
                self.shown.emit()
                self.banner.complain(opengl.MISSING)
                return
            if self.breed is None:
                self.breed = BreedWorkbench(self.banner, self.compiler)
                self.breed.uses.problem_made.connect(
                    lambda problem: self.with_grow(
                        lambda grow: grow.start(GrowRecipe(problem=problem))
                    )
                )
                self._adopt(self.breed)
            self._in_next_turn(partial(self.with_breed, use))

        if self.breed:
            self.show_page(self.breed)
            use(self.breed)
        else:
            self.compiler.start(recipe.shown_kernel_uses if recipe else ("sculpt",))
            self._after_importing(_BREED, build)

    def open_study(self) -> None:
        def show() -> None:
            from explorer.studies.window import StudyWindow

            if self.study is None:
                self.study = StudyWindow(self.window())
                self.study.run_picked.connect(self.study_run_picked)
            if self.grow and self.grow.session.snapshot and self.grow.recipe.problem.is_judged:
                self.study.offer(self.grow.recipe)
            self.study.show()

        self._after_importing("explorer.studies.window", show)

    def _adopt(self, workbench: Workbench) -> None:
        self.addWidget(workbench)
        workbench.offer_actions(False)
        self.built.emit(workbench)

    def _after_importing(self, module: str, build: Callable[[], object]) -> None:
        def imported(_: None) -> None:
            with self.activity.showing("Loading"):
                build()

        self.stop_preloading()
        self.worker.submit(partial(_import, module), imported, label="Loading")

    def _in_next_turn(self, step: Callable[[], object]) -> None:
        """Building a workbench and first showing it are slow, so events are handled between."""
        self.worker.submit(lambda _: None, lambda _: step(), label="Loading")


def _import(module: str, progress: Progress) -> None:
    importlib.import_module(module)
