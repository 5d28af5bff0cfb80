"""The living organism in the window, with real mouse and key events."""

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QInputDialog

from engine.automata.files.rule_file import write_rule
from engine.automata.pictures import PALETTE
from engine.automata.problems import problem_named
from engine.cppn.genome_file import write_genome
from engine.cppn.silencing import silent_sources
from engine.projects.recipes import GrowRecipe
from explorer.grow.playground import PlaygroundWindow
from tests.explorer.driving import RIGHT, click, drag, focus, menu_action, pause, press, until
from tests.samples import healer, healing_recipe
from widgets.shapes.cubes import ALARM, cubes_in


def is_whole(grow):
    life = grow.phenotype.organism.life
    return life is not None and life.genome == grow.desk.genome and life.match.error == 0


@pytest.fixture
def heart(window):
    """Paused on a solved rule, whose organism has grown."""
    window.pages.with_grow(lambda grow: grow.start(healing_recipe(), run=False))
    until(lambda: window.pages.grow and window.pages.grow.desk.genome)
    grow = window.pages.grow
    grow.steering.admit(healer()[0])
    until(lambda: is_whole(grow) and grow.phenotype.grown.genome == healer()[0])
    return grow


def test_a_living_picture_on_the_start_page_learns_to_heal(window):
    card = window.start_page.cards["butterfly-regeneration"]
    before = card.grab().toImage()
    until(lambda: card.grab().toImage() != before, 10)
    click(card)
    until(lambda: "Solved" in window.banner.text)
    grow = window.pages.grow
    until(lambda: is_whole(grow))
    assert grow.curves.parts.isVisible() and not grow.curves.species.isVisible()
    assert grow.phenotype.organism.chemicals.maps.any(axis=(0, 1)).all()
    click(grow.setup.cards["swiss-morphogenesis"])
    until(lambda: grow.curves.species.isVisible())
    until(lambda: not grow.session.running and not grow.phenotype.view.play_action.isChecked())
    assert not grow.phenotype.organism.chemicals.isVisible()


def test_a_drag_wounds_it_and_it_regrows(heart):
    cells, organism = heart.phenotype.view.cells, heart.phenotype.organism
    drag(cells, cells.box_of(8, 6).center(), cells.box_of(14, 18).center())
    until(lambda: organism.life.match.error > 15)
    until(lambda: is_whole(heart))
    press("Ctrl+U")
    until(lambda: organism.life.match.error > 15)


def test_the_filmstrip_steps_through_its_growth(heart):
    view, organism = heart.phenotype.view, heart.phenotype.organism
    click(view.filmstrip, view.filmstrip.box_of(4))
    until(lambda: view.step == 4)
    heart.setFocus()
    press("Right", "Right", "Right", "Left")
    pause(300)
    assert view.step == 6 and not view.play_action.isChecked()
    assert np.array_equal(
        organism.life.frame[organism.life.habitat.in_view], view.development.frames[6]
    )


def test_a_click_silences_a_node_or_a_chemical(heart):
    graph, maps, whole = heart.network.graph, heart.phenotype.organism.chemicals, healer()[0]
    assert len(graph._links) <= 60 < whole.link_count
    node = whole.nodes[30].id
    click(graph, graph.centre_of(node))
    assert silent_sources(heart.desk.genome) == {node}
    click(graph, graph.centre_of(node))
    assert heart.desk.genome == whole
    click(maps, maps.box_of(0))
    assert silent_sources(heart.desk.genome) == {-1, -17, -33, -49}
    until(lambda: heart.phenotype.organism.life.match.error > 0)
    press("Ctrl+Z")
    until(lambda: is_whole(heart))
    click(graph, graph.centre_of(node), RIGHT)
    until(lambda: heart.network.editor.picture.image)
    assert heart.network.editor.bias.isVisible() and all(node in ends for ends in graph._links)


def test_the_arrow_keys_follow_a_link_back_to_its_chemical(heart):
    graph = heart.network.graph
    graph.setFocus()
    graph.select((-20, heart.desk.genome.nodes[30].id))
    press("Left")
    assert graph.selected == -4
    press("Down")
    assert graph.selected in (-3, -5)


def test_in_the_playground_several_are_planted_and_cut(heart):
    press("Ctrl+G")
    playground, one = heart.findChild(PlaygroundWindow), np.count_nonzero(healer()[1].pattern.cells)
    focus(playground)
    cells = playground.cells
    until(lambda: cells.frame is not None)
    for place in ((9, 9), (42, 42)):
        click(cells, cells.box_of(*place))
    until(lambda: np.count_nonzero(cells.frame) == 3 * one)
    drag(cells, cells.box_of(2, 2).center(), cells.box_of(50, 50).center())
    assert np.count_nonzero(cells.frame) < 2.6 * one
    until(lambda: np.count_nonzero(cells.frame) == 3 * one)
    playground.close()


def test_its_film_and_curves_are_exported(window, heart, answer, tmp_path):
    for entry, name in (("Automaton as", "a.gif"), ("Curves", "a.csv"), ("Network as", "a.svg")):
        answer(tmp_path / name)
        menu_action(window, entry).trigger()
        until(lambda name=name: f"Saved {name}" in window.banner.text)
    with Image.open(tmp_path / "a.gif") as film:
        assert film.n_frames > 10
    assert "growth,persistence,healing" in (tmp_path / "a.csv").read_text(encoding="utf-8-sig")
    assert "hidden 3" in (tmp_path / "a.svg").read_text()


def test_an_object_from_breed_grows_in_3d_and_is_stabbed(window, breed, monkeypatch):
    monkeypatch.setattr(QInputDialog, "getInt", lambda *_: (9, True))
    menu_action(window, "Grow it from one cell").trigger()
    until(lambda: "Solved" in window.banner.text)
    grow = window.pages.grow
    until(lambda: is_whole(grow) and grow.phenotype.view.viewer)
    plotter = grow.phenotype.view.viewer.plotter
    pause(200)
    QTest.mousePress(plotter, RIGHT, pos=plotter.rect().center())
    QTest.mouseMove(plotter, plotter.rect().center() + QPoint(3, 20))
    until(lambda: grow.phenotype.organism.life.match.error > 2)
    QTest.mouseRelease(plotter, RIGHT)
    until(lambda: is_whole(grow))


def test_cubes_have_their_states_colours_and_wrong_ones_are_red():
    target = np.uint8([[[1, 2, 1, 0]]])
    cubes = cubes_in(np.uint8([[[1, 2, 0, 1]]]), target, 0)
    middles = cubes.body.vertices.reshape(-1, 4, 3).mean(axis=1) - cubes.body.normals[::4] / 5
    columns = np.rint((middles[:, 0] + 1) * 2.5 - 1)
    assert {(c, *tint) for c, tint in zip(columns, cubes.tints[::4], strict=True)} == {
        (0, *PALETTE[1]),
        (1, *PALETTE[2]),
        (3, *ALARM),
    }
    assert len(cubes.missing.faces) == 12
    assert not len(cubes_in(target, target, 1).body.faces)


def test_without_opengl_a_solid_is_wounded_in_its_layers(window, monkeypatch):
    monkeypatch.setattr("explorer.grow.phenotype.opengl", lambda: None)
    recipe = GrowRecipe(seed=1, problem=problem_named("cross-regeneration"))
    window.pages.with_grow(lambda grow: grow.start(recipe))
    until(lambda: "Solved" in window.banner.text)
    grow = window.pages.grow
    until(lambda: is_whole(grow))
    cells, organism = grow.phenotype.view.cells, grow.phenotype.organism
    click(cells, cells.box_of(*np.argwhere(cells.frame == 1)[-1]))
    until(lambda: organism.life.wounds)
    assert organism.life.habitat.target[organism.life.wounds[0][1].start] == 1


@pytest.mark.parametrize("names_its_problem", [True, False])
def test_its_genome_file_joins_a_run_or_starts_one(
    window, heart, answer, tmp_path, names_its_problem
):
    genome, problem = healer()
    edited, path = genome.with_genes([genome.nodes[30]._replace(bias=0.01)]), tmp_path / "a.json"
    write_rule(edited, problem, path) if names_its_problem else write_genome(edited, path)
    answer(path)
    press("Ctrl+O")
    until(lambda: heart.desk.genome == edited)
    assert not window.banner.text.startswith(("Unexpected", "It has joined"))
    click(heart.setup.cards["swiss-morphogenesis"])
    until(lambda: "Solved" in window.banner.text and not heart.recipe.problem.learns)
    answer(path)
    press("Ctrl+O")
    until(lambda: "a rule for regeneration" in window.banner.text)
    click(next(b for b in window.banner.findChildren(QAbstractButton) if "Start a" in b.text()))
    until(lambda: heart.desk.genome == edited and heart.recipe.problem == problem)
