"""Past work on the start page, with mouse and keys."""

import shutil
from pathlib import Path

import pytest
from PySide6.QtCore import QFile, Qt
from PySide6.QtTest import QTest

from engine.library.entries import read_entry
from engine.projects.autosaves import autosave_folder
from engine.projects.run import Run
from explorer.library.panel import EXAMPLES, FAVOURITES, WORK
from explorer.workbench import places
from tests.explorer.driving import LEFT, click, click_tool, press, settle, until
from tests.samples import DATA, advanced, grow_recipe


def stored(path, generations=3, favourite=None, **search):
    with advanced(Run.start(grow_recipe(**search)), generations) as run:
        run.save(path)
        if favourite is not None:
            run.set_favourite(run.head.individuals[favourite], True)
    places.note_recent(path)
    return path


@pytest.fixture
def library(open_window, tmp_path):
    autosave_folder().mkdir(parents=True)
    stored(autosave_folder() / "Border morphogenesis 2027-01-01 10.00.00.cppn", favourite=5)
    stored(tmp_path / "wide.cppn", 6, seed=2, population=30)
    settle(window := open_window())
    return window.start_page.library


def names(library):
    settle(library.window())
    return [item.lines[0] for item in library.shelf.items]


def pick(library, name, modifier=Qt.KeyboardModifier.NoModifier):
    shelf = library.shelf
    box = shelf.visualRect(shelf.model().index(names(library).index(name)))
    QTest.mouseClick(shelf.viewport(), LEFT, modifier, box.center())
    settle(library.window())
    return shelf.chosen[-1].thing.entry


def write(library, action, text):
    action.trigger()
    QTest.keyClicks(library.window().focusWidget(), text)
    press("Return")
    settle(library.window())


def test_a_newcomer_gets_the_examples(window):
    settle(window)
    assert window.start_page.library.tabs.currentIndex() == EXAMPLES
    assert window.start_page.cards["bred fox"].isVisible()


def test_each_has_a_picture_a_result_and_its_changed_settings(library):
    assert library.tabs.currentIndex() == WORK
    assert names(library) == ["wide", "Border morphogenesis"]
    item = library.shelf.items[0]
    assert item.lines[1].endswith("generation 7") and item.lines[2] == "Population: 30"
    until(lambda: library.catalogue.picture(item.thing))
    assert library.catalogue.picture(item.thing).size().toTuple() == (6, 6)


def test_a_note_is_stored_in_the_project_and_can_be_searched_for(library, tmp_path):
    pick(library, "Border morphogenesis")
    write(library, library.note_action, "Stuck at <b>one</b> cell")
    assert names(library) == ["wide", "Border morphogenesis"]  # nothing has moved
    with Run.open(library.shelf.chosen[0].key) as run:
        assert run.snapshot().note == "Stuck at <b>one</b> cell"
    press("Ctrl+F")
    for query, found in (("CELL stuck", ["Border morphogenesis"]), ("30", ["wide"]), ("%", [])):
        press("Ctrl+A")
        QTest.keyClicks(library.search, query)
        assert names(library) == found


@pytest.mark.parametrize("is_open", [False, True])
def test_renaming_moves_the_file_and_replaces_nothing(library, tmp_path, is_open):
    window, other = library.window(), stored(tmp_path / "taken.cppn")
    if is_open:
        window.open(tmp_path / "wide.cppn")
        settle(window)
        press("Ctrl+1")
    content = other.read_bytes()
    pick(library, "wide")
    for name, cause in (("taken", "already"), ("a/b", "'/'"), ("  ", "empty")):
        write(library, library.rename_action, name)
        assert cause in window.banner.text and library.details.name.text() == "wide"
    write(library, library.note_action, "kept")
    write(library, library.rename_action, "wider v1.2")
    assert sorted(path.name for path in tmp_path.glob("*.cppn")) == [
        "taken.cppn",
        "wider v1.2.cppn",
    ]
    [chosen] = library.shelf.chosen
    assert chosen.lines[0] == "wider v1.2" and chosen.thing.entry.note == "kept"
    assert other.read_bytes() == content
    assert not is_open or window.pages.grow.session.path == chosen.key


@pytest.mark.parametrize("is_open", [False, True])
def test_it_goes_to_the_trash_and_comes_back(library, tmp_path, is_open):
    window, path = library.window(), tmp_path / "wide.cppn"
    if is_open:
        window.open(path)
        settle(window)
        press("Ctrl+1")
    pick(library, "wide")
    press("Delete")
    assert names(library) == ["Border morphogenesis"] and not path.exists()
    assert (tmp_path / "Trash/files/wide.cppn").exists()
    click(window.banner.button)
    assert "wide" in names(library)
    with Run.open(path) as run:
        assert run.head.generation.number == 7


def test_without_a_trash_nothing_is_deleted(library, monkeypatch):
    monkeypatch.setattr("explorer.library.librarian.QFile", lambda path: QFile(path / "none"))
    pick(library, "wide")
    press("Delete")
    assert "wide" in names(library) and "was left" in library.window().banner.text


def test_a_project_that_is_open_elsewhere_is_shown_and_left_alone(library, tmp_path):
    with Run.open(tmp_path / "wide.cppn") as run:
        assert pick(library, "wide").summary.head.number == 7
        press("Delete")
        assert "wide" in names(library) and "already open" in library.window().banner.text
        run.save()
        assert not run.notices


def test_two_runs_curves_are_overlaid(library):
    pick(library, "wide")
    assert library.comparison.isHidden()
    pick(library, "Border morphogenesis", Qt.KeyboardModifier.ControlModifier)
    curves = {
        each.name(): each.getData() for each in library.comparison.curves.plot.listDataItems()
    }
    with Run.open(library.shelf.items[0].key) as run:
        assert curves["wide"][1].tolist() == run.timeline.curve("best").tolist()
    assert curves["Border morphogenesis"][0].tolist() == [1, 2, 3, 4]
    pick(library, "wide")
    assert library.comparison.isHidden()
    click_tool(library.window(), library.compare_action)
    until(library.comparison.isVisible)


def test_a_favourite_of_any_project_opens_selected(library):
    click(library.tabs, library.tabs.tabRect(FAVOURITES))
    assert names(library) == ["Border morphogenesis"]
    favourite = library.shelf.items[0].thing.favourite
    library.shelf.setFocus()
    press("Return")
    settle(window := library.window())
    assert window.pages.current.desk.selected == favourite


def test_old_damaged_and_pasted_files_are_listed_and_not_changed(open_window):
    autosave_folder().mkdir(parents=True)
    old = [Path(shutil.copy(path, autosave_folder())) for path in DATA.glob("format-1-*.cppn")]
    (autosave_folder() / "cut.cppn").write_bytes(old[0].read_bytes()[:5000])
    (autosave_folder() / "Drawing 2027-01-01 10.00.00.txt").write_text("010\n111\n")
    settle(window := open_window())
    library = window.start_page.library
    results = {item.lines[0]: item for item in library.shelf.items}
    assert results["cut"].lines[1] == "Cannot be read" and len(results) == len(old) + 2
    for name in ("Drawing", "format-1-breed", "format-1-free"):
        until(lambda name=name: library.catalogue.picture(results[name].thing))
    assert all(path.read_bytes() == (DATA / path.name).read_bytes() for path in old)


def test_automata_bred_by_taste_name_no_part_of_a_search_that_they_never_used():
    entries = map(read_entry, DATA.glob("format-*.cppn"))
    free = [entry for entry in entries if entry.summary.recipe.title == "Free automata"]
    assert any(not entry.summary.recipe.search.scouts for entry in free)
    assert not any(entry.matches("scouts") for entry in free)
