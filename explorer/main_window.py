"""The main window: its three pages, menus, toolbar and status bar."""

import importlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QMenu, QSplitter, QStackedWidget, QWidget

from engine.projects.examples import bred_example, solved_example
from engine.projects.recipes import GrowRecipe
from engine.projects.store import SUFFIX
from explorer import dialogs, places
from explorer.activity import Activity
from explorer.help import show_help
from explorer.opening import file_kinds, open_file, open_study_run
from explorer.start_page import StartPage
from explorer.toolbars import Toolbars
from explorer.worker import Worker
from widgets import opengl
from widgets.controls import Banner, action, column, holding
from widgets.theme import DARK, apply_theme, colours

if TYPE_CHECKING:
    from explorer.breed import BreedWorkspace
    from explorer.grow import GrowWorkspace
    from explorer.study_window import StudyWindow
    from explorer.workspace import Actions, Workspace

TITLE = "CPPN Explorer"
_WINDOW_FRAME = QSize(4, 32)
_PATIENCE_SECONDS = 0.5
"""For a cancelled job at closing. One that is compiling kernels cannot be interrupted."""


class MainWindow(QMainWindow):
    """A workspace is imported and built when it is first wanted, which keeps the start quick."""

    def __init__(self) -> None:
        super().__init__()
        self.grow: GrowWorkspace | None = None
        self.breed: BreedWorkspace | None = None
        self.study: StudyWindow | None = None
        self.worker = Worker(self, "window")
        self.worker.failed.connect(self.complain)
        self.banner, self.start_page, self.pages = Banner(), StartPage(), QStackedWidget()
        self.pages.addWidget(self.start_page)
        central = holding(column(self.pages, self.banner, grows=0))
        central.setContentsMargins(6, 0, 6, 0)
        self.setCentralWidget(central)
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.activity = Activity(self.workers)
        self.statusBar().addPermanentWidget(self.activity)
        self.statusBar().setSizeGripEnabled(False)
        self._make_menus()
        self._connect_start_page()
        room = self.screen().availableSize() - _WINDOW_FRAME
        self.resize(QSize(1440, 860).boundedTo(room))
        if geometry := places.preferences().value("geometry"):
            self.restoreGeometry(geometry)
        self.show_page(self.start_page)

    @property
    def workspaces(self) -> list["Workspace"]:
        return [workspace for workspace in (self.grow, self.breed) if workspace]

    @property
    def current(self) -> "Workspace | None":
        return next((each for each in self.workspaces if each is self.pages.currentWidget()), None)

    def workers(self) -> list[Worker]:
        own = [worker for workspace in self.workspaces for worker in workspace.workers]
        return [self.worker, *own, *([self.study.worker] if self.study else [])]

    def say(self, text: str) -> None:
        self.banner.say(text) if text else self.banner.hide()

    def complain(self, text: str) -> None:
        self.banner.say(text, trouble=True)

    def open(self, path: Path) -> None:
        self.banner.hide()
        open_file(self, path)

    def offer_recovery(self) -> None:
        if paths := places.abandoned_projects()[:2]:
            names = " and ".join(path.stem for path in paths)
            text = f"CPPN Explorer did not close properly, but your work on {names} was saved."
            self.banner.say(text, offer=("Reopen", lambda: list(map(self.open, paths))))

    def with_grow(self, use: Callable[["GrowWorkspace"], object]) -> None:
        def show(_: object = None) -> None:
            from explorer.grow import GrowWorkspace

            if self.grow is None:
                self.grow = GrowWorkspace()
                self._adopt(self.grow)
            self.show_page(self.grow)
            use(self.grow)

        show() if self.grow else self._after_importing("explorer.grow", show)

    def with_breed(self, use: Callable[["BreedWorkspace"], object]) -> None:
        def show(_: object = None) -> None:
            from explorer.breed import BreedWorkspace

            if self.breed is None:
                self.breed = BreedWorkspace()
                self.breed.problem_made.connect(
                    lambda problem: self.with_grow(
                        lambda grow: grow.start(GrowRecipe(problem=problem))
                    )
                )
                self._adopt(self.breed)
            self.show_page(self.breed)
            use(self.breed)

        if not opengl.opengl():
            self.show_page(self.current or self.start_page)
            self.complain(opengl.MISSING)
        else:
            show() if self.breed else self._after_importing("explorer.breed", show)

    def show_page(self, page: QWidget) -> None:
        if page is not self.pages.currentWidget():
            self.banner.hide()
        self.pages.setCurrentWidget(page)
        workspace = self.current
        self.page_actions[(self.start_page, self.grow, self.breed).index(page)].setChecked(True)
        self._toolbars.show_for(page)
        for each in self.workspaces:
            each.status.setVisible(each is workspace)
        # Only what is in a menu has a live shortcut, so the workspaces' never clash.
        for menu, entries in (
            (self._edit_menu, "edit_actions"),
            (self._own_menu, "own_actions"),
            (self._export_menu, "export_actions"),
        ):
            menu.clear()
            _fill(menu, getattr(workspace, entries, []))
            menu.menuAction().setEnabled(workspace is not None)
        for each_action in (self.save_action, self.save_as_action):
            each_action.setEnabled(workspace is not None)
        page.setFocus()
        self._show_title()

    def resizeEvent(self, event: object) -> None:
        self._toolbars.fit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.open(
            next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
        )

    def closeEvent(self, event: QCloseEvent) -> None:
        exporting = any(not workspace.exports.idle for workspace in self.workspaces)
        if (
            exporting
            and not dialogs.agrees(self, "An export is still being written.", "Quit anyway")
        ) or not all(workspace.may_leave() for workspace in self.workspaces):
            event.ignore()
            return
        preferences = places.preferences()
        preferences.setValue("geometry", self.saveGeometry())
        for splitter in self.findChildren(QSplitter):
            preferences.setValue(f"panels/{splitter.objectName()}", splitter.saveState())
        self.hide()
        for workspace in self.workspaces:
            workspace.stop()
        for worker in self.workers():
            worker.stop()
        for worker in self.workers():
            worker.join(_PATIENCE_SECONDS)
        for workspace in self.workspaces:
            workspace.release()

    def _after_importing(self, module: str, then: Callable[[object], object]) -> None:
        self.worker.submit(lambda _: importlib.import_module(module), then, label="Loading")

    def _adopt(self, workspace: "Workspace") -> None:
        self.pages.addWidget(workspace)
        self.statusBar().addWidget(workspace.status, 1)
        self._toolbars.add(workspace)
        workspace.offer_actions(False)
        for splitter in workspace.findChildren(QSplitter):
            if state := places.preferences().value(f"panels/{splitter.objectName()}"):
                splitter.restoreState(state)
        workspace.said.connect(self.say)
        workspace.failed.connect(self.complain)
        workspace.session.changed.connect(self._show_title)

    def _make_menus(self) -> None:
        self.page_actions = [
            action(
                self,
                "Start",
                lambda: self.show_page(self.start_page),
                "Ctrl+1",
                "home-outline",
                True,
            ),
            action(
                self,
                "Grow",
                lambda: self.with_grow(lambda grow: grow.start_if_empty()),
                "Ctrl+2",
                "sprout-outline",
                True,
            ),
            action(
                self,
                "Breed",
                lambda: self.with_breed(lambda breed: breed.start_if_empty()),
                "Ctrl+3",
                "cube-outline",
                True,
            ),
        ]
        group = QActionGroup(self)
        self._toolbars = Toolbars(self, [group.addAction(each) for each in self.page_actions])
        self.save_action = action(self, "&Save", self._save, "Ctrl+S")
        self.save_as_action = action(
            self, "Save &As…", lambda: self._save(rename=True), "Ctrl+Shift+S"
        )
        self.dark_action = action(self, "&Dark theme", self._switch_theme, "Ctrl+L", checkable=True)
        self.dark_action.setChecked(colours() is DARK)
        bar = self.menuBar()
        file_menu = bar.addMenu("&File")
        _fill(
            file_menu,
            [
                action(self, "&New…", self.page_actions[0].trigger, "Ctrl+N"),
                action(self, "&Open or import…", self._ask_to_open, "Ctrl+O"),
            ],
        )
        recent = file_menu.addMenu("&Recent")
        recent.aboutToShow.connect(lambda: self._list_recent(recent))
        _fill(
            file_menu,
            [
                action(self, "A&utosaved…", self._ask_for_autosave),
                None,
                self.save_action,
                self.save_as_action,
            ],
        )
        self._export_menu = file_menu.addMenu("&Export")
        _fill(
            file_menu,
            [
                None,
                action(self, "S&tudy…", self.open_study, "Ctrl+Shift+T"),
                None,
                action(self, "&Quit", self.close, "Ctrl+Q"),
            ],
        )
        self._edit_menu, self._own_menu = bar.addMenu("&Edit"), bar.addMenu("E&volve")
        _fill(
            bar.addMenu("Vie&w"),
            [*self.page_actions, None, self.dark_action, None, self.activity.cancel],
        )
        _fill(bar.addMenu("&Help"), [action(self, "&Help and shortcuts", self._show_help, "F1")])

    def _connect_start_page(self) -> None:
        page = self.start_page
        page.problem_picked.connect(
            lambda problem: self.with_grow(lambda grow: grow.start_problem(problem))
        )
        page.drawing_wanted.connect(lambda: self.with_grow(lambda grow: grow.draw()))
        page.free_wanted.connect(lambda: self.with_grow(lambda grow: grow.start_free()))
        page.solution_picked.connect(
            lambda name: self.with_grow(
                lambda grow: grow.begin(
                    partial(solved_example, name), "Loading the example", grow.inspect_newest
                )
            )
        )
        page.origin_picked.connect(
            lambda origin: self.with_breed(lambda breed: breed.start_from(origin))
        )
        page.lineage_picked.connect(
            lambda name: self.with_breed(
                lambda breed: breed.begin(partial(bred_example, name), "Breeding the example")
            )
        )
        page.file_wanted.connect(self._ask_to_open)
        page.project_picked.connect(self.open)

    def open_study(self) -> None:
        def show(_: object) -> None:
            from explorer.study_window import StudyWindow

            if self.study is None:
                self.study = StudyWindow(self)
                self.study.run_picked.connect(partial(open_study_run, self))
            snapshot = self.grow and self.grow.session.snapshot
            if snapshot and isinstance(snapshot.recipe, GrowRecipe):
                self.study.offer(snapshot.recipe)
            self.study.show()

        self._after_importing("explorer.study_window", show)

    def _ask_to_open(self) -> None:
        if path := dialogs.file_to_open(self, "Open", file_kinds()):
            self.open(path)

    def _ask_for_autosave(self) -> None:
        if path := dialogs.file_to_open(
            self, "Autosaved projects", {"Projects": [SUFFIX]}, places.autosave_folder()
        ):
            self.open(path)

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in places.recent_projects():
            menu.addAction(path.stem.replace("&", "&&"), partial(self.open, path))

    def _save(self, rename: bool = False) -> None:
        workspace = self.current
        if workspace is None or (snapshot := workspace.session.snapshot) is None:
            return
        path = snapshot.path
        if rename or places.is_unnamed(path):
            path = dialogs.file_to_save(
                self, "Save the project", snapshot.recipe.title, {"Project": [SUFFIX]}
            )
        if path:
            workspace.session.save(
                path, lambda: self.say(f"Saved {path.name}. It is kept up to date from now on.")
            )

    def _switch_theme(self) -> None:
        places.preferences().setValue("theme", "dark" if self.dark_action.isChecked() else "light")
        apply_theme(self.dark_action.isChecked())

    def _show_help(self) -> None:
        menus = self.menuBar().findChildren(QMenu)
        show_help(self, [each for menu in menus for each in menu.actions()])

    def _show_title(self) -> None:
        snapshot, title = self.current and self.current.session.snapshot, TITLE
        if snapshot:
            unnamed = f"{snapshot.recipe.title} ({'autosaved' if snapshot.path else 'not saved'})"
            path = None if places.is_unnamed(snapshot.path) else snapshot.path
            title = f"{path.name if path else unnamed} – {TITLE}"
        if title != self.windowTitle():
            self.setWindowTitle(title)


def _fill(menu: QMenu, entries: "Actions") -> None:
    for entry in entries:
        menu.addAction(entry) if entry else menu.addSeparator()
