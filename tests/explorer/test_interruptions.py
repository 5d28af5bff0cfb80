"""Cancel, a hasty Enter, or one thing finishing in the middle of another, does no harm."""

import threading
import time

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog

from engine.cppn.genome_file import to_document
from engine.files import replacing
from engine.projects.limits import Limits
from engine.projects.run import Run
from engine.studies.folder import write_result
from engine.studies.plan import Trial, run_trial
from explorer.breed.tile_store import TileStore
from explorer.workbench import dialogs, places
from tests.explorer.driving import click, focus, menu_action, press, settle, until
from tests.samples import breed_run, grow_recipe, solution


def until_cancelled(progress):
    while True:
        progress(0.5)
        threading.Event().wait(0.01)


def cancel(window):
    until(window.pages.activity.cancel.isEnabled)
    window.pages.activity.cancel.trigger()


def test_enter_does_not_agree_to_lose_something(window):
    def hit_enter():
        focus(QApplication.activeModalWidget())
        press("Return")

    QTimer.singleShot(50, hit_enter)
    assert not dialogs.agrees(window, "Replace it?", "Replace")


def test_the_proposed_name_is_not_an_earlier_runs(window, monkeypatch, tmp_path):
    places.preferences().setValue("folder", str(tmp_path))
    for name in ("Fox.cppn", "Fox-2.cppn"):
        (tmp_path / name).touch()
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *given: (given[2], ""))
    assert dialogs.file_to_save(window, "", "Fox", {"Project": [".cppn"]}).name == "Fox-3.cppn"


def test_a_run_that_opens_behind_the_save_dialog_is_not_saved_instead(
    window, breed, monkeypatch, tmp_path
):
    loading, earlier = threading.Event(), breed.session.snapshot.path

    def answer_late(*arguments):
        loading.set()
        settle(window)
        return str(tmp_path / "knight.cppn"), ""

    monkeypatch.setattr(QFileDialog, "getSaveFileName", answer_late)
    breed.begin(
        breed.session.snapshot.recipe, lambda progress: loading.wait(60) and breed_run(), "Loading"
    )
    press("Ctrl+S")
    settle(window)
    assert "Knight is kept" in window.banner.text and not (tmp_path / "knight.cppn").exists()
    assert earlier.exists()


def test_a_cancelled_export_leaves_the_old_file(window, grow, answer, tmp_path):
    path, cancelled = answer(tmp_path / "old.gif"), threading.Event()
    path.write_text("old")

    def write(genome, where, progress):
        cancelled.wait(60)
        with replacing(where) as draft:
            draft.write_text("new")

    grow.exporter.export("automaton", {"Animation": [".gif"]}, write)
    cancel(window)
    cancelled.set()
    settle(window)
    assert path.read_text() == "old" and window.banner.text == "Cancelled."


def test_a_cancelled_development_does_not_leave_anothers_on_show(window, grow, monkeypatch):
    other = next(i for i in grow.population.tiles.individuals if i.genome != grow.desk.genome)
    with monkeypatch.context() as patch:
        patch.setattr("engine.automata.development.develop", lambda *a: until_cancelled(a[2]))
        grow.steering.inspect(other)
        cancel(window)
        settle(window)
    assert grow.phenotype.view.cells.frame is None
    click(window.banner.button)
    settle(window)
    assert grow.phenotype.grown.genome == other.genome


def test_a_cancelled_gallery_does_not_leave_the_last_on_show(window, breed, monkeypatch):
    with monkeypatch.context() as patch:
        usual = TileStore.tiles
        patch.setattr(
            TileStore, "tiles", lambda *a: until_cancelled(a[2]) if a[1][1:] else usual(*a)
        )
        press("Ctrl+Space", "Return")
        window.pages.activity.text.clear()
        until(lambda: window.pages.activity.text.text() == "Drawing…")
        cancel(window)
    assert not breed.gallery.tiles
    click(window.banner.button)
    until(lambda: breed.gallery.tiles)
    assert tuple(breed.gallery.tiles[1:]) == breed.session.snapshot.head.individuals


def test_a_cancelled_fresh_start_shows_the_axis_that_still_holds(window, breed, monkeypatch):
    monkeypatch.setattr(Run, "start", lambda *a: until_cancelled(a[2]))
    breed.setup.up.widget("up").setCurrentIndex(1)
    cancel(window)
    assert breed.setup.up.values() == {"up": "z"}


def test_a_cancelled_study_goes_on_in_the_subfolder_that_it_made(window, answer, tmp_path):
    menu_action(window, "Study").trigger()
    settle(window)
    study, folder = window.pages.study, answer(tmp_path / "documents")
    folder.mkdir()
    (folder / "letter.txt").touch()
    for index in range(1, 8):
        study.problems.item(index).setCheckState(Qt.CheckState.Unchecked)
    study.plan.widget("runs").setValue(2)
    click(study.start)
    until(lambda: list(folder.glob("*/study.json")))
    click(study.cancel)
    (made,) = folder.glob("study *")
    assert str(made) in study.banner.text
    threading.Event().wait(1)  # so that a new folder would have another name
    click(study.start)
    until(study.report.isEnabled)
    assert list(folder.glob("study *")) == [made]
    study.close()


def test_a_study_run_that_replays_differently_shows_the_recorded_champion(window, tmp_path):
    recorded = solution("border-morphogenesis")
    result = run_trial(Trial(recipe=grow_recipe(), limits=Limits(generations=2)))
    write_result(tmp_path / "run.json", result.changed(genome=to_document(recorded)))
    window.open(tmp_path / "run.json")
    settle(window)
    assert window.pages.grow.desk.genome == recorded and "ended differently" in window.banner.text


def test_two_projects_that_are_opened_at_once_both_open(window, tmp_path):
    for name, run in (("a.cppn", Run.start(grow_recipe())), ("b.cppn", breed_run())):
        with run:
            run.save(tmp_path / name)
    for name in ("a.cppn", "b.cppn"):
        window.open(tmp_path / name)
    settle(window)
    assert [w.session.snapshot.path.name for w in window.pages.workbenches] == ["a.cppn", "b.cppn"]


def test_a_signal_waits_for_no_answer(window, grow):
    grow.exporter.worker.submit(until_cancelled, label="Writing")
    window.quit_unasked()
    assert not window.isVisible()


def test_a_new_run_can_be_paused_as_soon_as_it_shows(window, grow, monkeypatch):
    publish = grow.session._publish
    monkeypatch.setattr(grow.session, "_publish", lambda: (publish(), time.sleep(0.2)))
    earlier = grow.session.snapshot.path
    grow.start(grow_recipe())
    until(lambda: grow.session.snapshot.path != earlier)
    assert grow.session.running
    grow.session.pause()
    settle(window)
    assert not grow.session.running
