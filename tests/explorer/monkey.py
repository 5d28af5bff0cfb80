"""Seeded random use of the real window."""

import os
import random
import shutil
import tempfile
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from PIL import Image
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDialog,
    QFileDialog,
    QInputDialog,
    QMenu,
    QSlider,
    QTabWidget,
)

from explorer.workbench import dialogs
from resources import FOLDER
from tests.explorer.driving import LEFT, RIGHT, click, drag, focus, pause, press, until

KEYS = [
    "Space",
    "Return",
    "Left",
    "Right",
    "Up",
    "Down",
    "Escape",
    "Ctrl+Z",
    "Ctrl+Z",
    "Ctrl+Shift+Z",
    "Ctrl+Space",
    "Ctrl+D",
    "Ctrl+K",
    "Ctrl+Return",
    "Alt+Left",
    "Alt+Right",
    "Ctrl+R",
    "Ctrl+U",
    "Ctrl+Shift+K",
    "Ctrl+Shift+C",
    "Ctrl+M",
    "Ctrl+1",
    "Ctrl+F",
    "Delete",
    "Ctrl+2",
    "Ctrl+3",
    "Tab",
    "F6",
    "F9",
]


DATA = Path(__file__).parents[1] / "data"
SLOW = ("Study", "Resolution series", "Compare evolvability", "Picture", "Object", "Grow it")
"""Menu entries that take seconds each."""


class Monkey:
    def __init__(self, window, folder, seed):
        self.window, self.folder, self.rng = window, folder, random.Random(seed)
        self.done = Counter()
        os.environ["XDG_DATA_HOME"] = str(folder)  # the trash
        shutil.copy(DATA / "models" / "bambu_three_plates.3mf", folder)
        Image.radial_gradient("L").resize((20, 20)).convert("RGB").save(folder / "spot.png")
        shutil.copy(FOLDER / "tasks" / "square.py", folder / "mine.py")
        for sample in DATA.glob("format-1-*.cppn"):
            shutil.copy(sample, folder)

    def play(self, count, avoided=()):
        """Menu entries that begin with one of `avoided` are left out."""
        self._avoided = ("Quit", *avoided)
        moves = {
            self.key: 10,
            self.poke: 10,
            self.button: 2,
            self.slide: 2,
            self.menu: 2,
            self.tab: 1,
            self.breed: 1,
            self.file: 0.3,
            self.export: 0.15,
            self.study: 0.03,
        }
        with (
            patch.object(QFileDialog, "getSaveFileName", self._path_to_save),
            patch.object(QFileDialog, "getOpenFileName", self._path_to_open),
            patch.object(QFileDialog, "getExistingDirectory", self._new_folder),
            patch.object(QInputDialog, "getInt", lambda *_: (5, True)),
            patch.object(dialogs, "agrees", lambda *_: True),
        ):
            for _ in range(count):
                self._return_to_the_window()
                move = self.rng.choices(list(moves), list(moves.values()))[0]
                self.done[move() or move.__name__] += 1
                pause(self.rng.choice([0, 0, 1, 5, 30]))
                # It acts in mid-task, but does not pile up more than a person could.
                until(
                    lambda: (
                        sum(len(worker._unfinished) for worker in self.window.pages.workers()) < 12
                    ),
                    120,
                )

    def close_in_mid_task(self):
        press(self.rng.choice(["Ctrl+2", "Ctrl+3"]))
        pause(self.rng.choice([0, 100, 1000]))
        self.play(self.rng.randrange(60), SLOW)
        self._return_to_the_window()
        self.breed()
        with patch.object(dialogs, "agrees", lambda *_: True):
            assert self.window.close()
        assert all(worker.join(60) for worker in self.window.pages.workers())

    def _return_to_the_window(self):
        for dialog in self.window.findChildren(QDialog):
            if dialog.isVisible():
                dialog.accept() if self.rng.random() < 0.5 else dialog.reject()
        while popup := QApplication.activePopupWidget():
            popup.close()
        until(lambda: self.window.isActiveWindow() or focus(self.window))

    def _new_folder(self, *_):
        return tempfile.mkdtemp(dir=self.folder)

    def _path_to_save(self, *_):
        return str(self.folder / f"saved {self.rng.randrange(4)}"), ""

    def _path_to_open(self, *_):
        return str(self.rng.choice(sorted(self.folder.glob("*.*")) or [""])), ""

    def _visible(self, kind):
        found = [
            w
            for w in self.window.pages.currentWidget().findChildren(kind)
            if w.isVisible() and w.isEnabled()
        ]
        return self.rng.choice(found) if found else None

    def _point_in(self, widget):
        return QPointF(self.rng.random() * widget.width(), self.rng.random() * widget.height())

    def key(self):
        press(key := self.rng.choice(KEYS))
        return key

    def poke(self):
        if workbench := self.window.pages.current:
            views = [workbench.network.graph, workbench.family.lineage, workbench.family.favourites]
            if workbench is self.window.pages.grow:
                view = workbench.phenotype.view
                views += [workbench.population.tiles] * 3 + [
                    workbench.curves.fitness,
                    view.cells,
                    view.filmstrip,
                    view.diagram,
                    workbench.inquiry.table.grid,
                    workbench.phenotype.organism.chemicals,
                ]
            else:
                views += [workbench.gallery] * 3 + [workbench.phenotype.viewer]
            view = self.rng.choice([view for view in views if view.isVisible()] or [workbench])
            click(view, self._point_in(view), self.rng.choice([LEFT, LEFT, RIGHT]))
        else:
            self._use_library()

    def _use_library(self):
        library = self.window.start_page.library
        click(library.tabs, self._point_in(library.tabs))
        held = self.rng.choice(
            [Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ControlModifier]
        )
        shelf = library.shelf.viewport()
        QTest.mouseClick(shelf, LEFT, held, self._point_in(shelf).toPoint())
        field = self.rng.choice([library.search, library.details.name, library.details.note])
        if field.isVisible() and field.isEnabled() and self.rng.random() < 0.4:
            field.setFocus()
            press("Ctrl+A", "Backspace")
            QTest.keyClicks(field, self.rng.choice(["", "", "o", "fox", "a/b", "<i>%'", "Saved 1"]))
            press("Return")

    def export(self):
        if workbench := self.window.pages.current:
            action = self.rng.choice([each for each in workbench.export_actions if each])
            if not action.text().startswith(self._avoided):
                action.trigger()

    def study(self):
        """A short one of the open problem. It is left to run, finished, or cancelled."""
        pages = self.window.pages
        if "Study" not in self._avoided:
            pages.open_study()
            until(lambda: pages.study and pages.study.isVisible())
            self._use_study(pages.study)

    def _use_study(self, study):
        for index in range(study.problems.count()):
            state = Qt.CheckState.Checked if self.rng.random() < 0.15 else Qt.CheckState.Unchecked
            study.problems.item(index).setCheckState(state)
        study.plan.show_values({"runs": 2})
        study.limits.show_values({"generations": 2, "seconds": 0.5})
        study.search.setCurrentIndex(self.rng.randrange(study.search.count()))
        click(study.start)
        ending = self.rng.choice(["finish", "cancel", "leave"])
        if ending == "cancel":
            pause(self.rng.randrange(3000))
            click(study.cancel)
        elif ending == "finish":
            until(study.start.isEnabled)
            if study.runs.count():
                study.runs.setCurrentRow(0)
                QTest.keyClick(study.runs, Qt.Key.Key_Return)

    def button(self):
        if button := self._visible(QAbstractButton):
            click(button)

    def slide(self):
        if bar := self._visible(QSlider):
            share = (bar.value() - bar.minimum()) / max(1, bar.maximum() - bar.minimum())
            drag(
                bar,
                QPointF(7 + share * (bar.width() - 14), bar.height() / 2),
                self._point_in(bar),
                self._point_in(bar),
            )

    def tab(self):
        if tabs := self._visible(QTabWidget):
            click(tabs.tabBar(), self._point_in(tabs.tabBar()))

    def menu(self):
        actions = [a for menu in self.window.menuBar().findChildren(QMenu) for a in menu.actions()]
        action = self.rng.choice(
            [
                a
                for a in actions
                if a.text()
                and not a.menu()
                and not a.text().replace("&", "").startswith(self._avoided)
            ]
        )
        name = action.text()
        if not name.startswith(SLOW) or self.rng.random() < 0.25:
            action.trigger()
        return name

    def breed(self):
        press("Ctrl+Space", "Return")

    def file(self):
        press(self.rng.choice(["Ctrl+O", "Ctrl+S", "Ctrl+Shift+S"]))
