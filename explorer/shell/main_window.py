"""The main window: its pages, menus, toolbars, banner and status bar."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QMainWindow, QSplitter, QWidget

from engine.projects.autosaves import is_unnamed
from explorer.shell.menus import Menus
from explorer.shell.opening import ask_to_open, open_file, open_study_run
from explorer.shell.pages import Pages
from explorer.shell.pasting import can_drop, open_data, paste
from explorer.shell.toolbars import Toolbars
from explorer.workbench import places
from widgets.common.controls import Banner, column, widget_of

if TYPE_CHECKING:
    from explorer.workbench.workbench import Workbench

TITLE = "CPPN Explorer"
_WINDOW_FRAME = QSize(4, 32)
_PATIENCE_SECONDS = 0.5
"""For a cancelled job at closing. One that is compiling kernels cannot be interrupted."""


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self._must_quit = False
        self.banner = Banner()
        self.pages = pages = Pages(self.banner)
        self.start_page = pages.start
        central = widget_of(column(self.pages, self.banner, grows=0))
        central.setContentsMargins(6, 0, 6, 0)
        self.setCentralWidget(central)
        self.setAcceptDrops(True)
        QShortcut(QKeySequence.StandardKey.Paste, self).activated.connect(partial(paste, pages))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.statusBar().addPermanentWidget(pages.activity)
        self.statusBar().setSizeGripEnabled(False)
        self.menus = Menus(self, pages)
        self._toolbars = Toolbars(self, self.menus.switches)
        room = self.screen().availableSize() - _WINDOW_FRAME
        self.resize(QSize(1440, 860).boundedTo(room))
        if geometry := places.preferences().value("geometry"):
            self.restoreGeometry(geometry)
        self.start_page.grow_wanted.connect(pages.with_grow)
        self.start_page.breed_wanted.connect(pages.with_breed)
        self.start_page.file_wanted.connect(partial(ask_to_open, pages))
        self.start_page.library.opened.connect(partial(open_file, pages))
        pages.built.connect(self._adopt)
        pages.shown.connect(self._follow_page)
        pages.study_run_picked.connect(partial(open_study_run, pages))
        pages.activity.cancelled.connect(self._announce_cancel)
        self._restore_panels(self.start_page)
        pages.show_page(self.start_page)

    def open(self, path: Path) -> None:
        open_file(self.pages, path)

    def offer_recovery(self) -> None:
        if paths := places.abandoned_projects()[:2]:
            names = " and ".join(path.stem for path in paths)
            text = f"CPPN Explorer did not close properly, but your work on {names} was saved."
            self.banner.say(text, offer=("Reopen", lambda: list(map(self.open, paths))))

    def quit_unasked(self) -> None:
        """For a signal, after which nobody may be there to answer a question."""
        self._must_quit = True
        QApplication.closeAllWindows()

    def showEvent(self, event: object) -> None:
        self.windowHandle().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Once there is a 3D view, Qt no longer restores what a menu or dialog had covered."""
        if event.type() == QEvent.Type.Expose:
            self.update()
        return False

    def resizeEvent(self, event: object) -> None:
        self._toolbars.fit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(can_drop(event.mimeData()))

    def dropEvent(self, event: QDropEvent) -> None:
        open_data(self.pages, event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        if typing := self.focusWidget():
            typing.clearFocus()  # which confirms what was typed
        for workbench in self.pages.workbenches:
            workbench.steering.settle()
        if not (self._must_quit or all(each.may_quit() for each in self.pages.workbenches)):
            event.ignore()
            return
        preferences = places.preferences()
        preferences.setValue("geometry", self.saveGeometry())
        for splitter in self.findChildren(QSplitter):
            preferences.setValue(f"panels/{splitter.objectName()}", splitter.saveState())
        self.hide()
        for workbench in self.pages.workbenches:
            workbench.session.stop()
        for worker in self.pages.workers():
            worker.stop()
        for worker in self.pages.workers():
            worker.join(_PATIENCE_SECONDS)
        for workbench in self.pages.workbenches:
            workbench.release()

    def _announce_cancel(self) -> None:
        self.banner.say("Cancelled.")
        if self.pages.current:
            self.pages.current.show_cancelled()

    def _offer_shelved(self, path: Path) -> None:
        places.note_recent(path)
        text = f"{path.stem} was stopped in its first generation, and is kept in the library."
        self.banner.say(text, offer=("Open", partial(self.open, path)))

    def _adopt(self, workbench: Workbench) -> None:
        self.statusBar().addWidget(workbench.status, 1)
        self._toolbars.add(workbench)
        self._toolbars.show_for(self.pages.currentWidget())
        self._restore_panels(workbench)
        if (grow := self.pages.grow) and workbench is grow:
            grow.drawings.paste_wanted.connect(partial(paste, self.pages))
        workbench.session.shelved.connect(self._offer_shelved)
        workbench.session.changed.connect(self._show_title)

    def _restore_panels(self, page: QWidget) -> None:
        for splitter in page.findChildren(QSplitter):
            if state := places.preferences().value(f"panels/{splitter.objectName()}"):
                splitter.restoreState(state)

    def _follow_page(self) -> None:
        self._toolbars.show_for(self.pages.currentWidget())
        for each in self.pages.workbenches:
            each.status.setVisible(each is self.pages.current)
        self.menus.follow_page()
        self._show_title()

    def _show_title(self) -> None:
        snapshot, title = self.pages.current and self.pages.current.session.snapshot, TITLE
        if snapshot:
            unnamed = f"{snapshot.recipe.title} ({'autosaved' if snapshot.path else 'not saved'})"
            path = None if is_unnamed(snapshot.path) else snapshot.path
            title = f"{path.name if path else unnamed} – {TITLE}"
        if title != self.windowTitle():
            self.setWindowTitle(title)
