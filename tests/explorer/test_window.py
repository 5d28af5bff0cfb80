import subprocess
import sys
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSpinBox,
    QComboBox,
    QHeaderView,
    QTabBar,
    QTextBrowser,
    QWidget,
)

from engine.projects.autosaves import autosave_folder
from engine.projects.run import Run
from explorer.shell.opening import open_file
from explorer.workbench import dialogs
from tests.explorer.driving import (
    RIGHT,
    click,
    click_tool,
    compile_until,
    focus,
    menu_action,
    press,
    settle,
    until,
)
from tests.explorer.monkey import SLOW, Monkey
from widgets.common.keys import shortcut_text
from widgets.common.theme import colours

_SCRIPT = """
import os, sys
from explorer.shell.application import make_application, make_window
from tests.explorer.driving import click, focus, press, until
from tests.samples import grow_recipe
from PySide6.QtCore import QTimer
application = make_application()
window = make_window()
def use():
    focus(window)
    window.pages.with_grow(lambda grow: grow.start(grow_recipe()))
    until(lambda: window.pages.grow and window.pages.grow.session.snapshot)
    until(lambda: len(window.pages.grow.session.snapshot.timeline) > 12)
    {ending}
QTimer.singleShot(0, use)
sys.exit(application.exec())
"""


def in_another_process(ending):
    return subprocess.run(
        [sys.executable, "-c", _SCRIPT.format(ending=ending)],
        capture_output=True,
        text=True,
        timeout=240,
    )


def test_quitting_in_mid_run_exits_cleanly_and_keeps_the_run():
    ended = in_another_process("press('Ctrl+Q')")
    assert (ended.returncode, "Traceback" in ended.stderr) == (0, False)
    [path] = autosave_folder().iterdir()
    with Run.open(path) as run:
        assert run.head.generation.number > 12


def test_work_is_offered_back_after_a_crash(open_window):
    in_another_process("os._exit(9)")
    window = open_window()
    window.offer_recovery()
    assert "Border morphogenesis" in window.banner.text
    click(window.banner.button)
    settle(window)
    assert window.pages.grow.session.snapshot.head.generation.number > 5


def test_save_quit_and_reopen(open_window, window, grow, answer, tmp_path):
    tiles = grow.population.tiles
    click(tiles, tiles.box_of(3), RIGHT)
    answer(tmp_path / "mine")
    press("Ctrl+S")
    settle(window)
    assert window.windowTitle().startswith("mine.cppn") and not list(autosave_folder().iterdir())
    press("Ctrl+D")
    chosen = dict(grow.desk.parents)
    window.close()
    again = open_window()
    settle(again)
    click_tool(again, again.start_page.library.open_action)
    settle(again)
    assert again.pages.grow.desk.parents == chosen and list(
        again.pages.grow.session.snapshot.favourites
    ) == list(chosen)


def test_work_that_cannot_be_saved_is_never_dropped_unasked(
    window, grow, monkeypatch, answer, tmp_path
):
    grow.session._run._archive.store._file.connection.execute("PRAGMA max_page_count = 1")
    press("Ctrl+Space", "Return")
    settle(window)
    assert "disk is full" in window.banner.text
    monkeypatch.setattr(dialogs, "agrees", lambda *arguments: False)
    assert not window.close()
    answer(tmp_path / "rescued.cppn")
    press("Ctrl+Shift+S")
    settle(window)
    assert window.close()
    with Run.open(tmp_path / "rescued.cppn") as run:
        assert run.head.generation.origin == "hand"


def test_a_study_fills_in_and_its_runs_open_in_grow(window, answer, tmp_path):
    menu_action(window, "Study").trigger()
    settle(window)
    study = window.pages.study
    for index in range(1, 8):
        study.problems.item(index).setCheckState(Qt.CheckState.Unchecked)
    study.plan.widget("runs").setValue(3)
    answer(tmp_path / "study")
    click(study.start)
    until(study.report.isEnabled)
    assert study.groups.item(0).text().endswith("3 of 3 solved")
    focus(study)
    click(study.runs, study.runs.visualItemRect(study.runs.item(2)))
    press("Return")
    settle(window)
    assert window.pages.grow.session.snapshot.recipe == study.results[2].trial.recipe


def test_the_theme_and_the_help(window, grow):
    before = colours()
    press("Ctrl+L")
    assert (
        colours() != before
        and grow.curves.fitness.backgroundBrush().color().name() == colours().panel
    )
    press("F1")
    assert shortcut_text("Ctrl+Shift+R") in window.findChild(QTextBrowser).toPlainText()


def test_the_target_and_an_example_show_during_the_first_compile(window, monkeypatch):
    compile_until(compiled := threading.Event(), monkeypatch)
    click(window.start_page.cards["swiss-morphogenesis"])
    until(lambda: "Compiling" in window.pages.activity.text.text())
    grow = window.pages.grow
    assert grow.waiting.isVisible() and not grow.panels.isVisible()
    assert grow.waiting.target.image.size().toTuple() == (5, 5)
    first = grow.waiting.example.image
    until(lambda: grow.waiting.example.image != first)
    window.pages.activity.cancel.trigger()
    settle(window)
    assert grow.session.snapshot is None and window.banner.text == "Cancelled."
    assert grow.panels.isVisible()
    press("Ctrl+2")
    until(grow.waiting.isVisible)
    compiled.set()
    settle(window)
    assert grow.session.snapshot and grow.panels.isVisible() and not window.banner.text


@pytest.mark.parametrize("way", ["card", "keys", "file"])
def test_a_first_compile_is_begun_once(window, monkeypatch, tmp_path, way):
    begun = compile_until(threading.Event(), monkeypatch)
    if way == "card":
        click(window.start_page.cards["vase"])
    elif way == "keys":
        press("Ctrl+3")
    else:
        open_file(window.pages, tmp_path / "mine.stl")
    until(lambda: window.pages.breed and window.pages.breed.waiting.isVisible() and begun)
    window.pages.activity.cancel.trigger()
    settle(window)
    assert len(begun) == 1 and "sculpt" in begun[0]


def test_every_control_has_a_name(window, breed, grow):
    unnamed = [
        widget
        for widget in window.findChildren(QWidget)
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus
        and not (widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text()))
        and not isinstance(widget, QTabBar | QHeaderView)
        and not isinstance(
            widget.parent(), QAbstractScrollArea | QAbstractSpinBox | QComboBox | QTabBar
        )
        and not widget.window().inherits("QComboBoxPrivateContainer")
        and not widget.inherits("QToolBarExtension")
    ]
    assert not [(widget.parent(), widget) for widget in unnamed]


def test_random_use_breaks_nothing(window, tmp_path):
    monkey = Monkey(window, tmp_path, seed=1)
    monkey.play(200, SLOW)
    assert len(monkey.done) > 15
    monkey.close_in_mid_task()
