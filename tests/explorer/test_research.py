"""Space-time diagrams, every setting, why a rule works and free mode, with mouse and keys."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.automata.problems import problem_named
from engine.automata.tasks.free import Free
from engine.evolution.settings import SearchSettings
from engine.projects.configuration import preset, read_configuration
from engine.projects.recipes import GrowRecipe
from tests.explorer.driving import (
    RIGHT,
    click,
    drag,
    focus,
    menu_action,
    pause,
    press,
    settle,
    until,
)
from tests.rules import genome_for, gkl_table
from tests.samples import grow_recipe


def started(window, recipe):
    window.pages.with_grow(lambda grow: grow.start(recipe, run=False))
    settle(window)
    return window.pages.grow


def point_at(widget, box):
    QTest.mouseMove(widget, box.center().toPoint())
    pause(20)


@pytest.fixture
def majority(window):
    """With GKL selected."""
    grow = started(window, GrowRecipe(seed=1, problem=problem_named("majority")))
    grow.steering.admit(genome_for(gkl_table()))
    settle(window)
    return grow


def test_majority_shows_its_exam_its_densities_and_the_published_rules(majority):
    assert majority.phenotype.view.starts.verdict.text()[:3] == "81."
    densities, shares = majority.curves.accuracy._curves[""].getData()
    assert majority.curves.accuracy.isVisible() and abs(densities[shares.argmin()] - 50) < 1
    assert [line.value() for line in majority.curves.fitness._levels] == [0.815, 0.823, 0.86]


def test_a_start_is_edited_redrawn_and_stepped_through(window, majority):
    view = majority.phenotype.view
    diagram = view.diagram
    first = diagram.frames[0].copy()
    click(diagram, diagram.start_box(10))
    settle(window)
    assert np.flatnonzero(diagram.frames[0] != first).tolist() == [10]
    QTest.mousePress(diagram, RIGHT, pos=diagram.start_box(0).center().toPoint())
    point_at(diagram, diagram.start_box(120))
    QTest.mouseRelease(diagram, RIGHT)
    settle(window)
    assert not diagram.frames[0, :121].any() and not diagram.frames[-1].any()
    click(view.starts.button)
    settle(window)
    assert diagram.frames[0, :121].any()
    click(diagram, diagram.box_of(5, 70))
    press("Right")
    settle(window)
    assert view.step == 6 and view.caption.text().startswith("Step 6")
    point_at(diagram, diagram.box_of(2, 70))
    settle(window)
    assert list(view.decision.decision.neighbours.values()) == diagram.frames[2, 67:74].tolist()


def test_an_unseen_size_of_squad_can_be_picked(window):
    grow = started(window, grow_recipe("firing-squad"))
    starts = grow.phenotype.view.starts
    assert starts.cases.currentText().endswith("10 cells") and not starts.button.isVisible()
    starts.cases.setFocus()
    press("Down")
    settle(window)
    assert starts.cases.currentText() == "✗ 11 cells (unseen)"
    assert grow.phenotype.view.diagram.frames.shape == (34, 11)


def test_pointing_at_a_neighbourhood_lights_its_cells(window):
    click(window.start_page.cards["solved nordic-replication"])
    settle(window)
    grow = window.pages.grow
    menu_action(window, "Why does").trigger()
    settle(window)
    table, view = grow.inquiry.table, grow.phenotype.view
    assert "Additive" in table.facts.text() and "only one frame" in table.facts.text()
    point_at(table.grid.viewport(), table.grid.box_of(2))
    settle(window)
    usage, frames = table.grid.usage, view.development.frames
    assert (
        view.cells.lit.any() and (frames[view.step + 1][view.cells.lit] == usage.following[2]).all()
    )
    point_at(view.caption, view.caption.rect().toRectF())
    assert view.cells.lit is None


def test_a_run_that_is_solved_at_once_plays_its_development(window, monkeypatch):
    grow, steps = started(window, grow_recipe()), []
    view = grow.phenotype.view
    view.step_changed.connect(lambda: steps.append(view.step))
    grow.start(grow_recipe("mosaic-replication", method="fast", population=200))
    until(view.play_action.isChecked)
    until(lambda: not view.play_action.isChecked())
    best = view.development.best_step
    assert view.development.fitness == 1 and steps[-best - 1 :] == list(range(best + 1))


def test_every_setting_is_in_the_dialog_with_presets_and_files(window, grow, answer, tmp_path):
    menu_action(window, "All search settings").trigger()
    dialog = QApplication.activeModalWidget()
    shown = [name for form in (dialog.method, *dialog.forms.values()) for name in form.values()]
    assert sorted(shown) == sorted(SearchSettings.model_fields)
    focus(dialog)
    dialog.presets.setFocus()
    QTest.keyClicks(dialog.presets, "swiss")
    box = dialog.forms["Mutation"].widget("add_node")
    assert box.text() == "0.185"
    box.setFocus()
    box.selectAll()
    QTest.keyClicks(box, "0.025\t")
    path = answer(tmp_path / "mine.toml")
    click(dialog.save)
    click(dialog.apply)
    until(lambda: grow.recipe.search.add_node == 0.025)
    expected = SearchSettings(**preset("swiss-replication").values | {"add_node": 0.025})
    assert grow.recipe.search == expected == SearchSettings(**read_configuration(path).values)
    grow.session.pause()


def test_free_mode_starts_from_life_and_its_controls_apply_at_once(window):
    grow = started(window, GrowRecipe(seed=1, problem=Free()))
    controls, tiles = grow.setup.free, grow.population.tiles
    controls.rule.setFocus()
    QTest.keyClicks(controls.rule, "B0/S")
    press("Return")
    assert "B0" in window.banner.text and not grow.recipe.problem.rule
    controls.rule.setText("b3/s23")
    press("Return")
    settle(window)
    life, path = tiles.individuals[0], grow.session.snapshot.path
    assert life.genome == grow.recipe.problem.life_rule.genome()
    assert grow.phenotype.view.development.frames[0].sum() > 500
    for name in ("soup", "symmetric"):
        QTest.keyClick(controls.form.widget(name), Qt.Key.Key_Space)
    bar = controls.form.widget("strength")
    drag(bar, bar.rect().center() - bar.rect().topRight() / 10, bar.rect().topRight())
    settle(window)
    problem = grow.recipe.problem
    assert (problem.soup, problem.symmetric, problem.strength) == (False, True, 1)
    assert grow.phenotype.view.development.frames[0].sum() == 1
    click(tiles, tiles.box_of(0))
    press("Return")
    settle(window)
    assert grow.session.snapshot.path == path and tiles.individuals[-1].id in tiles.parents
