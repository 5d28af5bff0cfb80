"""Whatever a person made, set or exported in the window is still there afterwards."""

import shutil
import threading

import pytest

from engine.automata.files.pattern_files import read_pattern
from engine.automata.files.rule_file import read_rule, write_rule
from engine.automata.problems import problem_named
from engine.automata.wiring import Wiring
from engine.cppn.genome_file import write_genome
from engine.errors import UserError
from engine.evolution.settings import SearchSettings
from engine.progress import Cancelled
from engine.projects.autosaves import autosave_folder
from engine.projects.run import Run
from engine.shapes.settings import Variation
from explorer.workbench import dialogs, places
from tests.explorer.driving import (
    click,
    click_tool,
    compile_until,
    focus,
    menu_action,
    press,
    settle,
    until,
)
from tests.samples import DATA, breed_run, free_recipe, grow_recipe, solution
from widgets.automata.pattern_editor import PatternEditor


def snapshot(workbench):
    return workbench.session.snapshot


def start_another_object(window):
    window.pages.breed.seeding.start_from("vase")
    settle(window)
    assert snapshot(window.pages.breed).recipe.title == "Vase"


def test_an_exported_object_keeps_its_project_and_an_untouched_one_goes(
    window, breed, answer, tmp_path
):
    press("Right", "Right")
    path, exported = snapshot(breed).path, breed.desk.selected
    answer(tmp_path / "knight.stl")
    press("Ctrl+E")
    settle(window)
    start_another_object(window)
    window.close()
    assert list(autosave_folder().iterdir()) == [path]
    with Run.open(path) as run:
        assert run.snapshot().landmarks == (exported.id,)


def test_a_number_that_was_typed_and_never_confirmed_is_work(window, breed):
    breed.tabs.setCurrentWidget(breed.phenotype.printing)
    breed.phenotype.printing.numbers.widget("height").setFocus()
    press("Ctrl+A", "7", "5")
    window.close()
    with Run.open(snapshot(breed).path) as run:
        assert run.recipe.printing.height == 75


def test_what_is_done_while_the_next_model_loads_is_kept(window, breed):
    loading, earlier = threading.Event(), snapshot(breed).path
    breed.begin(
        breed.session.snapshot.recipe, lambda progress: loading.wait(60) and breed_run(), "Loading"
    )
    press("Ctrl+D")
    favourite = breed.desk.selected
    loading.set()
    settle(window)
    assert not snapshot(breed).favourites
    with Run.open(earlier) as run:
        assert run.snapshot().favourites == (favourite.id,)


def test_another_upward_axis_keeps_the_print_settings(window, breed):
    breed.phenotype.printing.numbers.widget("height").setValue(60)
    breed.setup.up.widget("up").setCurrentIndex(1)
    settle(window)
    assert (snapshot(breed).recipe.source.up, snapshot(breed).recipe.printing.height) == ("y", 60)


def draw_one_cell(window):
    menu_action(window, "Draw a pattern").trigger()
    editor = window.pages.grow.findChildren(PatternEditor)[-1]
    focus(editor)
    click(editor.cells, editor.cells.box_of(0, 0))
    return editor


@pytest.mark.parametrize("ending", ["Escape", "Return"])
def test_a_drawing_outlives_a_cancel(window, grow, ending, monkeypatch):
    with monkeypatch.context() as patch:
        compile_until(threading.Event(), patch)
        draw_one_cell(window)
        press(ending)
        if ending == "Return":
            until(window.pages.activity.cancel.isEnabled)
            window.pages.activity.cancel.trigger()
        settle(window)
    kept = places.recent_projects()[0]
    assert (
        read_pattern(kept).pattern.rows[0] == "111110" and "drawing is kept" in window.banner.text
    )
    click(window.banner.button)
    click(grow.findChildren(PatternEditor)[-1].start)
    until(lambda: not kept.exists())
    assert grow.recipe.problem.pattern.rows[0] == "111110"


def test_a_drawing_is_on_disk_before_it_is_finished(window, grow):
    editor = draw_one_cell(window)
    until(lambda: list(autosave_folder().glob("Drawing*.txt")), 10)
    editor.reject()


def kept_drawings():
    return {read_pattern(path).pattern.rows for path in autosave_folder().glob("Drawing*.txt")}


def test_drawing_on_does_not_overwrite_the_kept_drawing(window, grow):
    draw_one_cell(window).reject()
    (first,) = kept_drawings()
    click(window.banner.button)
    editor = grow.findChildren(PatternEditor)[-1]
    click(editor.cells, editor.cells.box_of(5, 0))
    editor.reject()
    assert first in kept_drawings() and len(kept_drawings()) == 2


def test_what_a_smaller_grid_hides_is_kept(window, grow):
    editor = draw_one_cell(window)
    editor.grid.set_shape(2, 2)
    editor.reject()
    assert [len(rows) for rows in kept_drawings()] == [6]


def test_a_drawing_that_cannot_be_saved_is_not_called_kept(window, grow, monkeypatch):
    def refuse(*arguments):
        raise UserError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr("explorer.grow.setup.drawings.new_autosave", refuse)
        patch.setattr(dialogs, "agrees", lambda *arguments: False)
        draw_one_cell(window).reject()
        assert "could not be saved" in window.banner.text and not window.close()
    window.quit_unasked()


def test_a_first_generation_that_is_cancelled_is_offered(window, grow):
    def cancel(share):
        raise Cancelled

    grow.begin(
        grow.recipe,
        lambda _: Run.start(grow_recipe(seed=7), progress=cancel),
        "Preparing",
        is_work=True,
    )
    settle(window)
    click(window.banner.button)
    settle(window)
    assert snapshot(grow).recipe.seed == 7 and "part of generation 1" in grow.status.facts.text()
    press("Ctrl+Space", "Return")
    settle(window)
    assert len(grow.population.tiles.individuals) == 40


def test_a_paused_project_notices_what_happens_to_its_file(window, grow, answer, tmp_path):
    path = answer(tmp_path / "p.cppn")
    press("Ctrl+S")
    settle(window)
    path.unlink()
    until(lambda: "deleted or moved" in window.banner.text, 30)
    shutil.copy(DATA / "format-1-free.cppn", path)
    press("Ctrl+S")
    settle(window)
    assert "p (recovered).cppn" in window.banner.text and "p (recovered)" in window.windowTitle()
    assert path.read_bytes() == (DATA / "format-1-free.cppn").read_bytes()
    assert places.recent_projects()[0].name == "p (recovered).cppn"


@pytest.fixture
def changed(window, tmp_path):
    """Grow, on an opened project with unusual settings."""
    recipe = grow_recipe(species_threshold=0.25)
    problem = recipe.problem.changed(wiring=Wiring(neighbourhood="moore"), steps=12)
    with Run.start(recipe.changed(problem=problem)) as run:
        run.save(tmp_path / "moore.cppn")
    window.open(tmp_path / "moore.cppn")
    settle(window)
    return window.pages.grow


def after(window, act):
    earlier = snapshot(window.pages.grow).path
    act()
    until(lambda: snapshot(window.pages.grow).path != earlier)
    window.pages.grow.session.pause()
    settle(window)
    return snapshot(window.pages.grow).recipe


@pytest.mark.parametrize("page", ["start", "grow"])
def test_a_paper_problem_is_the_papers(window, changed, page):
    cards = window.start_page.cards if page == "start" else changed.setup.cards
    recipe = after(window, lambda: click(cards["nordic-replication"]))
    assert recipe.problem == problem_named("nordic-replication")
    assert recipe.search == SearchSettings(method="paper")
    assert not changed.status.differences.isVisible()


def test_changed_settings_show_survive_a_restart_and_reset_with_a_click(window, changed):
    shown = "Steps: 12 · Neighbours: Moore · Population: 40 · Species threshold: 0.25"
    assert changed.status.differences.isVisible() and changed.status.differences.text() == shown
    after(window, changed.restart)
    assert changed.status.differences.text() == shown
    recipe = after(window, lambda: click_tool(window, changed.reset_action))
    assert recipe.problem == problem_named("border-morphogenesis") and not recipe.differences()


def test_a_setting_that_was_just_changed_goes_to_the_next_problem(window, changed):
    changed.setup.search.widget("population").setValue(60)
    recipe = after(window, lambda: click(changed.setup.cards["nordic-replication"]))
    assert recipe.differences() == ["Population: 60"]


def test_a_study_takes_grows_settings_only_when_asked(window, changed):
    menu_action(window, "Study").trigger()
    settle(window)
    study = window.pages.study
    assert study.from_grow.isVisible() and not study.from_grow.isChecked()
    assert "Neighbours: Moore" in study.problems.item(12).text()
    study.close()


def test_breeds_folded_settings_show_reset_and_do_not_leak(window, breed):
    for undo in (
        lambda: click_tool(window, breed.reset_action),
        lambda: start_another_object(window),
    ):
        breed.setup.detail.widget("resolution").setValue(24)
        settle(window)
        assert breed.status.differences.text() == "Resolution: 24"
        undo()
        settle(window)
        assert snapshot(breed).recipe.variation.changed(mirror=None) == Variation()


def test_an_exported_rule_says_what_it_is_for(window, changed, answer, tmp_path):
    path = answer(tmp_path / "rule.json")
    menu_action(window, "Genome").trigger()
    settle(window)
    assert read_rule(path) == (changed.desk.selected.genome, changed.recipe.problem)


def test_a_rule_that_fits_joins_the_run_and_offers_its_own_problem(window, grow, tmp_path):
    genome, home = solution("swiss-morphogenesis"), problem_named("swiss-morphogenesis")
    write_rule(genome, home.changed(steps=100), tmp_path / "rule.json")
    window.open(tmp_path / "rule.json")
    settle(window)
    assert (grow.desk.selected.genome, grow.recipe.problem.name) == (genome, "border-morphogenesis")
    assert "Swiss morphogenesis (Steps: 100)" in window.banner.text
    click(window.banner.button)
    settle(window)
    assert (grow.desk.selected.genome, grow.recipe.problem) == (genome, home.changed(steps=100))


def test_a_rule_that_does_not_fit_leaves_the_run_unless_asked(window, tmp_path):
    window.pages.with_grow(lambda grow: grow.start(free_recipe(1)))
    settle(window)
    before = snapshot(window.pages.grow).head
    write_genome(solution("border-morphogenesis"), tmp_path / "rule.json")
    window.open(tmp_path / "rule.json")
    settle(window)
    assert snapshot(window.pages.grow).head is before and "2 outputs" in window.banner.text
    click(window.banner.button)
    settle(window)
    assert (
        window.pages.grow.desk.selected.fitness == 1
        and "tries Border morphogenesis" in window.banner.text
    )
