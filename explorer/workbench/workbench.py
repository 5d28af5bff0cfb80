"""What Grow and Breed share: the open project, the desk, the network, lineage and exports."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QLineEdit,
    QPushButton,
    QToolButton,
    QWidget,
)

from engine.cppn.genome import Genome
from engine.progress import Progress
from engine.projects.desk import Desk
from engine.projects.recipes import Recipe
from engine.projects.run import Run
from engine.projects.snapshot import Snapshot
from explorer.workbench import dialogs
from explorer.workbench.compiler import Compiler, wait_for
from explorer.workbench.exporter import Exporter
from explorer.workbench.family import Family
from explorer.workbench.network_panel import NetworkPanel
from explorer.workbench.session import Session
from explorer.workbench.steering import Steering
from explorer.workbench.thumbnails import Painter, Thumbnails
from explorer.workbench.waiting import Waiting
from explorer.workbench.worker import Worker
from widgets.common.controls import NARROW, Actions, Banner, action, column
from widgets.common.keys import is_enter
from widgets.common.status_line import StatusLine


class Workbench(QWidget):
    """A subclass lays the panels out, and fills in the methods that raise here."""

    setup: QWidget
    panels: QWidget

    def __init__(self, banner: Banner, compiler: Compiler) -> None:
        super().__init__()
        self.compiler, self.waiting = compiler, Waiting()
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.banner, self.session = banner, Session(self)
        self.steering = steering = Steering(self, self.session, banner)
        self.views = Worker(self, "views")
        """For what must follow the selection at once."""
        self.background = Worker(self, "background")
        self.network = network = NetworkPanel(steering)
        self.exporter = Exporter(self, steering, banner)
        self.workers = [self.session.worker, self.exporter.worker, self.views, self.background]
        self.thumbnails = Thumbnails(self, self.background)
        self.family = Family(self, steering, self.views, self.thumbnails)
        self.reset_action = action(
            self, "Reset the settings", self.reset_settings, icon="backup-restore"
        )
        self.status = StatusLine(self.reset_action)
        self.setup_action = action(
            self, "Settings", self._show_setup, "F9", "dock-left", checkable=True
        )
        self.setup_action.setChecked(True)
        self._is_narrow = False
        self.edit_actions: Actions = [
            *(steering.undo_action, steering.redo_action, None),
            *(steering.choose_action, steering.favourite_action, steering.branch_action),
            *(self.family.recover, None),
            *(network.compare, network.prune, network.revert, network.admit),
        ]
        self.view_actions: Actions = [self.setup_action, network.fit]
        self.evolve_actions: Actions = []
        self.export_actions: Actions = [
            action(self, "Network as SVG…", lambda: self.exporter.export_network(network.graph))
        ]
        self.tools: list[QAction | QWidget | None] = []

        self.session.failed.connect(banner.complain)
        for worker in self.workers[1:]:
            worker.failed.connect(banner.complain)
        self.session.replaced.connect(self._replace)
        self.session.worker.delivered.connect(self._stop_waiting_if_idle)
        self.session.changed.connect(self._follow_run)
        steering.changed.connect(self.show_marks)
        steering.travelled.connect(self.show_present)
        network.genome_changed.connect(self.show_phenotype)
        network.node_picked.connect(self.refresh_node)

    @property
    def desk(self) -> Desk:
        return self.steering.desk

    def start_default(self) -> None:
        """Load something ready to run."""
        raise NotImplementedError

    def reset_settings(self) -> None:
        raise NotImplementedError

    def painter(self) -> Painter:
        raise NotImplementedError

    def show_recipe(self, snapshot: Snapshot) -> None:
        """Another run has begun."""
        raise NotImplementedError

    def show_run(self, snapshot: Snapshot) -> None:
        raise NotImplementedError

    def show_present(self) -> None:
        """Select what stands for the present generation."""
        raise NotImplementedError

    def show_marks(self) -> None:
        """The selection or the parents have changed."""
        raise NotImplementedError

    def show_phenotype(self, genome: Genome, compared_with: Genome | None) -> None:
        raise NotImplementedError

    def show_node(self, genome: Genome, node: int) -> None:
        raise NotImplementedError

    def show_cancelled(self) -> None:
        """A job was cancelled. Take down whatever it would have replaced."""
        raise NotImplementedError

    def start_if_empty(self) -> None:
        if self.session.snapshot is None and self.session.worker.idle:
            self.start_default()

    def leave_run(self, then: Callable[[], object]) -> None:
        """For a fresh one. `then` is called once its file is closed, unless it is not left."""
        session, path = self.session, self.session.path

        def check() -> None:
            if session.worker.idle:
                session.worker.delivered.disconnect(check)
                if session.path != path:
                    then()

        self.start_default()
        session.worker.delivered.connect(check)
        check()

    def lay_out(self, panels: QWidget) -> None:
        self.panels = panels
        self.setLayout(column(panels, self.waiting))

    def begin(
        self,
        recipe: Recipe,
        make: Callable[[Progress], Run],
        label: str,
        then: Callable[[], object] | None = None,
        is_work: bool = False,
    ) -> None:
        """`recipe` is that of the run which `make` gives, as far as it is known."""
        if not self.may_leave():
            return
        compiling = self.compiler.start(recipe.shown_kernel_uses)

        def when_compiled(progress: Progress) -> Run:
            if compiling:
                wait_for(compiling, progress)
            return make(progress)

        self.session.begin(when_compiled, label, then, is_work)
        self._set_waiting(compiling is not None)
        if compiling:
            self.waiting.show_recipe(recipe)
        elif self.session.snapshot is None:  # the panels are empty, so say why
            self.banner.say(f"{label}…")

    def offer_actions(self, offered: bool) -> None:
        """Before there is a run, they have nothing to act on."""
        for each in filter(None, (*self.edit_actions, *self.evolve_actions, *self.export_actions)):
            each.setEnabled(offered)

    def may_leave(self) -> bool:
        """Work is always on disk, so there is nothing to ask unless saving has failed."""
        question = "The latest work could not be saved. Cancel and use File ▸ Save As to keep it."
        return not self.session.at_risk or dialogs.agrees(self, question, "Discard it")

    def may_quit(self) -> bool:
        question = "An export is still being written."
        may_stop = self.exporter.worker.idle or dialogs.agrees(self, question, "Quit anyway")
        return may_stop and self.may_leave()

    def refresh_node(self) -> None:
        if self.desk.genome and isinstance(node := self.network.graph.selected, int):
            self.show_node(self.desk.genome, node)

    def release(self) -> None:
        """After the workers have been stopped and waited for."""
        self.session.close()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.session.snapshot:
            self.thumbnails.use(self.painter())
            self.refresh_node()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        focused = QApplication.focusWidget()
        if not is_enter(event) or isinstance(focused, QAbstractSpinBox | QLineEdit):
            event.ignore()
        elif isinstance(focused, QToolButton | QPushButton):
            focused.click()
        else:
            self.steering.breed()

    def resizeEvent(self, event: object) -> None:
        if (self.width() < NARROW) != self._is_narrow:
            self._is_narrow = not self._is_narrow
            self.setup_action.setChecked(not self._is_narrow)
            self._show_setup()

    def _show_setup(self) -> None:
        self.setup.setVisible(self.setup_action.isChecked())

    def _set_waiting(self, is_waiting: bool) -> None:
        if is_waiting == self.waiting.isHidden():
            self.panels.setHidden(is_waiting)
            self.waiting.setVisible(is_waiting)
            self.setFocus()

    def _stop_waiting_if_idle(self) -> None:
        if not self.session.is_beginning:
            self._set_waiting(False)

    def _replace(self) -> None:
        self._set_waiting(False)
        if snapshot := self.session.snapshot:
            self.banner.hide()
            self.offer_actions(True)
            self.network.reset()
            self.family.reset()
            self.show_recipe(snapshot)
            self.thumbnails.use(self.painter())

    def _follow_run(self) -> None:
        if snapshot := self.session.snapshot:
            self.status.show_differences(snapshot.recipe.differences())
            self.show_run(snapshot)
