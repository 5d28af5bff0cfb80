"""The menu bar, and the entries in it that belong to no workbench."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMainWindow, QMenu

from engine.errors import UserError
from engine.projects.autosaves import is_unnamed
from engine.projects.project_file import SUFFIX
from engine.projects.recipes import BreedRecipe
from engine.shapes.settings import USUAL_STARTER
from explorer.shell.help import show_help
from explorer.shell.opening import ask_to_open, open_file
from explorer.shell.pages import Pages
from explorer.shell.pasting import paste
from explorer.workbench import dialogs, places
from widgets.common.controls import Actions, action
from widgets.common.focus import focus_next_view
from widgets.common.keys import shortcut_text
from widgets.common.theme import DARK, apply_theme, colours

if TYPE_CHECKING:
    from explorer.workbench.workbench import Workbench


class Menus:
    def __init__(self, window: QMainWindow, pages: Pages) -> None:
        self._window, self._pages = window, pages
        group, usual = QActionGroup(window), BreedRecipe.before_loading(USUAL_STARTER)
        self.switches = [
            group.addAction(action(window, name, slot, f"Ctrl+{number}", icon, checkable=True))
            for number, name, icon, slot in (
                (1, "Start", "home-outline", lambda: pages.show_page(pages.start)),
                (2, "Grow", "sprout-outline", lambda: pages.with_grow(_start_if_empty)),
                (3, "Breed", "cube-outline", lambda: pages.with_breed(_start_if_empty, usual)),
            )
        ]
        self._saving = [
            action(window, "&Save", self._save, "Ctrl+S"),
            action(window, "Save &As…", lambda: self._save(rename=True), "Ctrl+Shift+S"),
        ]
        self._dark = action(window, "&Dark theme", self._switch_theme, "Ctrl+L", checkable=True)
        self._dark.setChecked(colours() is DARK)
        self._focusing = [
            action(window, "&Next panel", lambda: focus_next_view(pages), "F6"),
            action(window, "&Previous panel", lambda: focus_next_view(pages, True), "Shift+F6"),
        ]
        bar = window.menuBar()
        self._file, self._edit, self._evolve, self._view, help_menu = (
            bar.addMenu(name) for name in ("&File", "&Edit", "E&volve", "Vie&w", "&Help")
        )
        self._recent = QMenu("&Recent", self._file)
        self._recent.aboutToShow.connect(self._list_recent)
        self._export = QMenu("&Export", self._file)
        paste_keys = shortcut_text("Ctrl+V")  # the window's own shortcut, with each system's keys
        _fill(
            self._file,
            [
                action(window, "&New, or the library…", self.switches[0].trigger, "Ctrl+N"),
                action(window, "&Open or import…", partial(ask_to_open, pages), "Ctrl+O"),
                action(window, f"&Paste a picture or pattern\t{paste_keys}", partial(paste, pages)),
                self._recent.menuAction(),
                None,
                *self._saving,
                self._export.menuAction(),
                None,
                action(window, "S&tudy…", pages.open_study, "Ctrl+Shift+T"),
                None,
                action(window, "&Quit", window.close, "Ctrl+Q"),
            ],
        )
        _fill(help_menu, [action(window, "&Help and shortcuts", self._show_help, "F1")])

    def follow_page(self) -> None:
        """Only what is in a menu has a live shortcut, so the workbenches' never clash."""
        pages, workbench = self._pages, self._pages.current
        self.switches[(None, pages.grow, pages.breed).index(workbench)].setChecked(True)
        _fill(self._edit, (workbench or pages.start.library).edit_actions)
        _fill(self._evolve, workbench.evolve_actions if workbench else [])
        _fill(self._export, workbench.export_actions if workbench else [])
        own = [*self._focusing, *workbench.view_actions, None] if workbench else []
        _fill(self._view, [*self.switches, None, *own, self._dark, pages.activity.cancel])
        for each in self._saving:
            each.setEnabled(workbench is not None)

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in places.recent_projects():
            self._recent.addAction(
                path.stem.replace("&", "&&"), partial(open_file, self._pages, path)
            )

    def _save(self, rename: bool = False) -> None:
        window, workbench = self._window, self._pages.current
        if workbench is None or (snapshot := workbench.session.snapshot) is None:
            return
        if not (rename or is_unnamed(snapshot.path)):
            workbench.session.save(None, self._pages.banner.say)
            return
        desk, title = workbench.desk, snapshot.recipe.title
        # A run that is still loading may take this one's place while the dialog is open.
        workbench.session.command(lambda run, _: run.mark_as_work())
        path = dialogs.file_to_save(window, "Save the project", title, {"Project": [SUFFIX]})
        if path and workbench.desk is desk:
            workbench.session.save(path, self._pages.banner.say)
        elif path:
            raise UserError(
                f"{path.name} was not written, as another run opened meanwhile. "
                f"{title} is kept in the library."
            )

    def _switch_theme(self) -> None:
        dark = self._dark.isChecked()
        places.preferences().setValue("theme", "dark" if dark else "light")
        with self._pages.activity.showing("Changing the theme"):
            apply_theme(dark)

    def _show_help(self) -> None:
        menus = self._window.menuBar().findChildren(QMenu)
        show_help(self._window, [each for menu in menus for each in menu.actions()])


def _start_if_empty(workbench: Workbench) -> None:
    workbench.start_if_empty()


def _fill(menu: QMenu, entries: Actions) -> None:
    menu.clear()
    for entry in entries:
        if entry:
            menu.addAction(entry)
        else:
            menu.addSeparator()
    menu.menuAction().setEnabled(bool(entries))
