"""Whole tasks with no mouse."""

import trimesh
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QCheckBox, QLineEdit, QWidget

from tests.explorer.driving import click, focus, press, settle, until
from widgets.automata.pattern_editor import PatternEditor
from widgets.common.focus import FocusRing


def reach(widget, key="Tab"):
    for _ in range(80):
        if QApplication.focusWidget() is widget:
            return
        press(key)
    raise AssertionError(f"{key} never reaches {widget.accessibleName()}")


def test_from_the_start_page_to_why_a_rule_works(window):
    reach(window.start_page.cards["solved swiss-morphogenesis"])
    press("Return")
    settle(window)
    grow = window.pages.grow
    view = grow.phenotype.view
    reach(view.cells, "F6")
    assert view.cells.findChild(FocusRing).isVisible()
    press("Home", "Right", "Shift+Up")
    settle(window)
    assert view.step == 1 and view.decision.decision is not None
    reach(grow.network.graph, "F6")
    assert not view.cells.findChild(FocusRing).isVisible()
    press("End")
    _, target = grow.network.graph.selected
    press("Right")
    assert grow.network.graph.selected == target
    press("Left", "Shift+F6", "F6")
    assert grow.network.graph.hasFocus() and grow.network.graph.selected[1] == target
    reach(grow.network.editor.weight.slider)
    press("PgUp", "Ctrl+Return")
    settle(window)
    assert grow.desk.selected.parents and grow.desk.selected.genome == grow.desk.genome


def test_the_curves_lead_back_in_time(window, grow):
    press("Space")
    until(lambda: len(grow.session.snapshot.timeline) > 4)
    press("Space")
    settle(window)
    last = grow.session.snapshot.head.generation.number
    reach(grow.curves, "F6")
    press("Left", "Left")
    settle(window)
    assert grow.population.population.generation.number == last - 2
    press("End")
    assert grow.desk.visited is None


def test_from_a_starter_to_a_print(window, answer, tmp_path):
    reach(window.start_page.cards["knight"])
    press("Return")
    settle(window)
    breed = window.pages.breed
    press("Right", "Space", "Return", "+")
    settle(window)
    assert breed.session.snapshot.head.generation.number == 2 and breed.gallery.zoom > 1
    reach(breed.tabs.tabBar())
    press("Right", "Right", "Right", "Right")
    reach(breed.phenotype.printing.numbers.widget("height"))
    path = answer(tmp_path / "knight.stl")
    press("Ctrl+A", "5", "0", "Ctrl+E")
    settle(window)
    assert round(trimesh.load_mesh(path).extents[2]) == 50


def test_a_picture_of_blocks_can_be_doubled(window, tmp_path):
    stripes = Image.new("RGB", (3, 3), "red")
    stripes.paste("blue", (0, 0, 1, 3))
    stripes.resize((60, 60), Image.Resampling.NEAREST).save(tmp_path / "flag.png")
    window.open(tmp_path / "flag.png")
    settle(window)
    editor = window.findChild(PatternEditor)
    focus(editor)
    reach(editor.double)
    press("Space", "Space", "Ctrl+Z", "Return")
    settle(window)
    assert window.pages.grow.recipe.problem.pattern.rows == ("112222",) * 6


def test_space_runs_and_pauses_wherever_the_focus_is(window, grow):
    grow.network.graph.select(0)
    click(grow.setup.fold.toggle)
    grow.setup.fresh_seed.setChecked(False)
    settle(window)
    places = [
        widget
        for widget in window.findChildren(QWidget)
        if widget.isVisible()
        and widget.isEnabled()
        and widget.focusPolicy() & Qt.FocusPolicy.TabFocus
    ]
    assert len(places) > 30 and any(type(widget) is QLineEdit for widget in places)
    for widget in places:
        widget.setFocus()
        press("Ctrl+R" if isinstance(widget, QCheckBox) else "Space")
        assert grow.session.running, widget
        press("Space")
        assert not grow.session.running, widget
    settle(window)
    assert not grow.desk.parents and not grow.session.snapshot.favourites
