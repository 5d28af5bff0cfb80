from zipfile import is_zipfile

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

from engine.automata.development import develop
from engine.cppn.genome_file import read_genome, write_genome
from explorer.grow.playground import PlaygroundWindow
from tests.explorer.driving import (
    RIGHT,
    click,
    click_tool,
    drag,
    focus,
    menu_action,
    pause,
    press,
    settle,
    until,
)
from tests.samples import REPLICA, rule_of
from widgets.automata.pattern_editor import PatternEditor
from widgets.network.layout import hidden_slots


def number(workbench):
    return workbench.session.snapshot.head.generation.number


def run_to(window, generation):
    window.pages.grow.controls.pace.setValue(window.pages.grow.controls.pace.maximum())
    press("Ctrl+R")
    until(lambda: number(window.pages.grow) >= generation)
    press("Ctrl+R")
    settle(window)


def test_one_click_runs_until_solved_and_it_can_carry_on(window):
    click(window.start_page.cards["swiss-replication"])
    until(lambda: window.banner.text.startswith("Solved"))
    settle(window)
    grow, solved_at = window.pages.grow, number(window.pages.grow)
    assert not grow.session.running and "CPPN Explorer" in window.windowTitle()
    assert len(grow.phenotype.view.cells.boxes) >= 3
    assert grow.setup.seed.values() == {"seed": grow.session.snapshot.recipe.seed}
    click_tool(window, grow.controls.run)
    until(lambda: number(grow) > solved_at + 1)


def test_run_pause_step_and_restart(window, grow):
    press("Space")
    until(lambda: number(grow) > 2)
    press("Space")
    settle(window)
    paused_at = number(grow)
    pause(250)
    assert number(grow) == paused_at
    click_tool(window, grow.controls.step)
    settle(window)
    assert number(grow) == paused_at + 1
    assert grow.desk.selected == grow.session.snapshot.head.champion
    earlier = grow.session.snapshot.path
    click_tool(window, grow.restart_action)
    until(lambda: grow.session.snapshot.path != earlier)
    assert earlier.exists()


def test_inspecting_and_stepping_an_automaton(window, grow):
    tiles, view = grow.population.tiles, grow.phenotype.view
    click(tiles, tiles.box_of(8))
    settle(window)
    expected = develop(tiles.individuals[8].genome, grow.recipe.problem)
    assert (
        grow.network.graph.genome == tiles.individuals[8].genome and view.step == expected.best_step
    )
    click(view.filmstrip, view.filmstrip.box_of(4))
    view.cells.setFocus()
    press("Right", "Right", "Left")
    settle(window)
    assert np.array_equal(view.cells.frame, expected.frames[5])
    assert len(view.cells.wrong) == (expected.frames[5] != grow.recipe.problem.pattern.cells).sum()
    QTest.mouseMove(view.cells, view.cells.box_of(2, 3).center().toPoint())
    until(lambda: view.decision.decision, 5)
    assert view.decision.decision.neighbours[0, -1] == expected.frames[5][2, 2]
    press("Ctrl+P")
    until(lambda: view.step == 2)
    press("Ctrl+P", "Escape")
    assert grow.desk.selected == grow.session.snapshot.head.champion


def test_clicking_a_curve_goes_back_and_can_branch(window, grow):
    run_to(window, 12)
    plot, tip = grow.curves.fitness, grow.session.snapshot.head
    click(plot, QPointF(plot.mapFromScene(plot.getPlotItem().vb.mapViewToScene(QPointF(4, 0.5)))))
    settle(window)
    assert grow.desk.visited.number == grow.population.population.generation.number == 4
    assert grow.desk.selected.id == grow.desk.visited.champion
    click_tool(window, grow.resume_action)
    settle(window)
    assert number(grow) == 4
    grow.setFocus()
    press("Ctrl+Z")
    settle(window)
    assert grow.session.snapshot.head == tip


def test_choosing_parents_and_handing_back(window, grow):
    tiles = grow.population.tiles
    parents = {tiles.individuals[index].id for index in (2, 4)}
    click(tiles, tiles.box_of(2), RIGHT)
    press("Right", "Right", "Ctrl+Space", "Return")
    settle(window)
    assert set(grow.session.snapshot.head.generation.chosen) == parents
    run_to(window, 4)
    assert grow.curves.hand_marks.getData()[0].tolist() == [2]
    grow.tabs.setCurrentIndex(1)
    settle(window)
    assert parents <= grow.family.lineage.pedigree.places.keys()


def test_the_lab(window, grow):
    network, source = grow.network, grow.desk.selected
    click(network.graph, network.graph.centre_of(1))
    settle(window)
    assert network.graph.selected == 1 and network.editor.picture.image.size().toTuple() == (6, 6)
    bar = network.editor.bias.slider
    middle = QPointF(bar.rect().center())
    drag(bar, middle, middle + QPointF(20, 0), middle + QPointF(45, 0))
    settle(window)
    edited = grow.desk.genome
    assert edited.nodes[1].bias > 0.3 and grow.phenotype.grown.genome == edited
    assert grow.session.snapshot.head.champion == source and grow.session.snapshot.desk.drafts == (
        (source, edited),
    )
    press("Ctrl+K")
    assert network.graph.changes == (set(), {1}, set())
    press("Ctrl+Z")
    assert grow.desk.genome == source.genome
    press("Ctrl+Shift+Z")
    click(network.admit_button)
    settle(window)
    assert (grow.desk.selected.genome, grow.desk.selected.parents) == (edited, (source.id,))
    assert (
        grow.desk.selected in grow.session.snapshot.head.individuals
        and not grow.session.snapshot.desk.drafts
    )


def test_switching_a_link_off_and_pruning(window, grow):
    network, links = grow.network, grow.desk.genome.link_count
    network.graph.setFocus()
    press("End")
    click(network.editor.enabled, QPointF(6, network.editor.enabled.height() / 2))
    click_tool(window, network.prune)
    assert grow.desk.genome.link_count == links - 1


def test_the_layout_stays_still_as_a_genome_grows():
    from engine.cppn.genome import Link, Node

    genome = rule_of(
        [Node(i, "sin") for i in (0, 1, 11, 12)], [Link(-1, 11, 1), Link(11, 12, 1), Link(12, 0, 1)]
    )
    before = hidden_slots(genome, {})
    after = hidden_slots(
        genome.with_genes([Node(10, "abs")], [Link(-1, 10, 1), Link(10, 1, 1)]), before
    )
    assert (
        before.items() < after.items()
        and len(set(after.values())) == 3
        and before[11][0] < before[12][0]
    )


def test_drawing_a_target(window, grow):
    menu_action(window, "Draw a pattern").trigger()
    editor = grow.findChild(PatternEditor)
    focus(editor)
    press("2")
    until(lambda: editor._palette.state == 2, 5)
    drag(editor.cells, editor.cells.box_of(0, 0).center(), editor.cells.box_of(0, 2).center())
    click(editor.start)
    until(lambda: grow.recipe.problem.state_count == 3)
    assert grow.recipe.problem.pattern.rows[:2] == ("222110", "011110")


def test_the_playground_runs_on_and_can_be_painted(window, grow):
    press("Ctrl+G")
    playground = grow.findChild(PlaygroundWindow)
    playground.grid.rows.setValue(40)
    playground._speed.setValue(60)
    until(lambda: playground.steps > 35)
    focus(playground)
    press("Space", "Delete")
    settle(window)
    click(playground.cells, playground.cells.box_of(30, 1))
    assert playground.cells.frame.shape == (40, 6) and playground.cells.frame[30, 1] == 1
    playground.close()


def test_free_mode(window):
    buttons = window.start_page.findChildren(QPushButton)
    click(next(button for button in buttons if "by taste" in button.text()))
    settle(window)
    grow, tiles = window.pages.grow, window.pages.grow.population.tiles
    parent = tiles.individuals[6]
    click(tiles, tiles.box_of(6))
    press("Return")
    settle(window)
    assert len(tiles.individuals) == 15 and tiles.individuals[-1] == parent
    assert not grow.controls.run.isEnabled()
    before = tiles.grab().toImage()
    until(lambda: tiles.grab().toImage() != before, 5)


def test_a_solid_is_stepped_in_the_voxel_viewer(window, grow):
    click(grow.setup.cards["cross-morphogenesis"])
    until(lambda: grow.phenotype.view.viewer and grow.phenotype.view.development)
    grow.session.pause()
    settle(window)
    grow.phenotype.view.go_to(0)
    settle(window)
    viewer = grow.phenotype.view.viewer
    assert viewer.isVisible() and viewer._body.actors[0].mapper.GetInput().GetNumberOfCells() == 12
    grow.phenotype.view.cut.setValue(8)
    settle(window)
    assert viewer._body.actors[0].mapper.GetInput().GetNumberOfCells() == 0
    click(grow.setup.cards["mosaic-morphogenesis"])
    settle(window)
    assert grow.phenotype.view.cells.isVisible()


def test_exports(window, grow, answer, tmp_path):
    for entry, name in [
        ("Automaton", "a.gif"),
        ("Automaton", "a.png"),
        ("Curves", "c.svg"),
        ("Curves", "c.csv"),
        ("Genome", "g.json"),
        ("Network", "n.svg"),
        ("Rule for Golly", "mine.zip"),
    ]:
        answer(tmp_path / name)
        menu_action(window, entry).trigger()
        settle(window)
        assert window.banner.text.startswith("Saved")
    assert Image.open(tmp_path / "a.gif").format == "GIF" and is_zipfile(tmp_path / "mine.zip")
    assert read_genome(tmp_path / "g.json") == grow.desk.selected.genome
    assert ">north<" in (tmp_path / "n.svg").read_text().replace("\n", "")
    assert (tmp_path / "c.csv").read_text().startswith("generation,best,mean,median")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", "{", "not valid JSON"),
        ("a.json", None, "describes an object"),
        ("a.txt", "01\n0", "ragged"),
        ("a.cppn", "x" * 999, "not a CPPN"),
        ("a.doc", "x", "not a project"),
    ],
    ids=range(5),
)
def test_a_bad_file_is_a_sentence_and_the_work_stays(
    window, grow, answer, tmp_path, name, content, cause
):
    before, path = grow.session.snapshot.head, answer(tmp_path / name)
    path.write_text(content) if content else write_genome(REPLICA, path)
    press("Ctrl+O")
    settle(window)
    assert cause in window.banner.text and grow.session.snapshot.head is before
    assert QApplication.activeModalWidget() is None


def test_one_undo_goes_back_through_edits_and_generations_in_turn(window, grow):
    first, source = grow.session.snapshot.head, grow.desk.selected
    grow.network.graph.select(0)
    grow.network.editor.bias.box.setValue(2)
    edited = grow.desk.genome
    for key in ("Ctrl+Return", "Ctrl+Space", "Return", "Ctrl+Z", "Ctrl+Z"):
        grow.setFocus()
        press(key)
        settle(window)
    assert (grow.session.snapshot.head, grow.desk.selected, grow.desk.genome) == (
        first,
        source,
        edited,
    )
    press("Ctrl+Z")
    assert grow.desk.genome == source.genome and not grow.steering.undo_action.isEnabled()
    press("Ctrl+R", "Ctrl+R")  # a generation that is cancelled, or even made, leaves Redo alone
    for _ in range(3):
        settle(window)
        press("Ctrl+Shift+Z")
    settle(window)
    assert grow.session.snapshot.head.generation.origin == "hand"


def test_a_second_enter_does_not_skip_a_generation(window, grow):
    press("Ctrl+Space", "Return", "Return")
    settle(window)
    assert number(grow) == 2
