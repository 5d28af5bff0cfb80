"""The manual's task, in the window, on the command line and in studies."""

import json
import shlex
from pathlib import Path

import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from engine.automata.own import code
from engine.projects.autosaves import autosave_folder
from explorer.cli import main
from tests.engine.studies.test_studies import local_cluster
from tests.explorer.driving import click, focus, menu_action, press, settle, until
from tests.rules import MIDDLE
from tests.test_docs import blocks

FAILS_LATER = """
calls = []
def starts(rng, sound=starts):
    calls.append(1)
    return sound(rng) if len(calls) < 7 else oops
def score(frames):
    return 0.5
"""
OOPS = f"middle.py, line {MIDDLE.count('\n') + 5}: NameError: name 'oops' is not defined."


@pytest.fixture(autouse=True)
def path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    forget_consent()
    (tmp_path / "middle.py").write_text(MIDDLE)
    return tmp_path / "middle.py"


def forget_consent():
    code._trusted.clear()
    code._loaded.cache_clear()


@pytest.fixture
def run(capsys):
    def with_json(command):
        main([*shlex.split(command), "--json"])
        return json.loads(capsys.readouterr().out)

    return with_json


def refusal(command, capsys):
    with pytest.raises(SystemExit):
        main(shlex.split(command))
    return capsys.readouterr().err


def test_the_manuals_commands(run):
    assert len(MIDDLE.splitlines()) < 30
    lines = blocks("docs/tasks.md", "sh")[0].splitlines()
    evolved, developed, studied = (run(line.removeprefix("cppn-explorer ")) for line in lines)
    assert evolved["solved"] and evolved["fitness"] == developed["fitness"] == 1
    assert sum(developed["frames"][-1]) == 1 and Image.open("middle.png").size == (697, 357)
    assert [row["condition"] for row in studied["problems"]] == ["population=20", "population=100"]
    assert studied["problems"][1]["solved"] == 3


def test_on_a_cluster_whose_workers_lack_the_file(run, path):
    with local_cluster(1) as cluster:
        rows = run(
            f"study --task middle.py --runs 2 --out s --scheduler {cluster.scheduler_address}"
        )
    assert rows["problems"][0]["solved"] == 2 and len(list(path.parent.glob("s/genomes/*"))) == 2


def test_the_command_line_asks_for_consent(run, capsys):
    run("evolve --task middle.py --seed 1 --out p.cppn --genome g.json")
    for command in ("evolve --resume p.cppn", "develop g.json"):
        forget_consent()
        assert "--trust" in refusal(command, capsys)
        assert not code._loaded.cache_info().currsize
        assert run(f"{command} --trust")["fitness"] == 1


def test_after_a_mistake_the_command_line_keeps_the_run_and_goes_on(run, path, capsys):
    path.write_text(MIDDLE + FAILS_LATER)
    message = refusal("evolve --task middle.py --seed 1 --population 20", capsys)
    [kept] = autosave_folder().glob("*.cppn")
    assert OOPS in message and "generation 3" in message and str(kept) in message
    path.write_text(MIDDLE)
    result = run(f"evolve --resume '{kept}' --task middle.py")
    assert result["solved"] and result["generations"] > 3


def test_a_mistake_in_a_study_gets_its_line_and_leaves_the_folder_usable(run, path, capsys):
    path.write_text(MIDDLE + FAILS_LATER)
    assert OOPS in refusal(command := "study --task middle.py --runs 1 --out s", capsys)
    path.write_text(MIDDLE)
    assert run(command)["problems"][0]["solved"] == 1


def agree(window):
    until(QApplication.activeModalWidget)
    review = QApplication.activeModalWidget()
    shown = review.code.toPlainText()
    click(review.run)
    focus(window)
    return shown


def test_in_the_window_and_its_study(window, path, answer, tmp_path, monkeypatch):
    monkeypatch.setattr("secrets.randbelow", lambda _: 1)
    window.open(path)
    until(QApplication.activeModalWidget)
    assert MIDDLE not in code._trusted
    assert agree(window) == MIDDLE
    until(lambda: window.banner.text.startswith("Solved"))
    settle(window)
    view = window.pages.grow.phenotype.view
    assert view.diagram.frames[-1].sum() == 1 and view.starts.verdict.text().startswith("100.0%")
    menu_action(window, "Study").trigger()
    settle(window)
    study, _ = window.pages.study, answer(tmp_path / "study")
    ticked = [study.problems.item(row) for row in range(study.problems.count())]
    assert [i.text() for i in ticked if i.checkState() == Qt.CheckState.Checked] == [
        "Middle (from Grow)"
    ]
    study.plan.widget("runs").setValue(2)
    study.conditions.what.setCurrentText("population")
    study.conditions.values.setText("50, 100")
    click(study.start)
    until(lambda: study.banner.text)
    assert study.banner.text.startswith("Finished") and study.overlay.isVisible()
    assert study.groups.item(1).text().startswith("Middle, fast, population=100: 2 of 2 solved")
    assert len(study.overlay.plot.listDataItems()) == 2
    study.close()


def test_after_a_mistake_the_window_keeps_the_run_and_reloads(window, path):
    path.write_text(MIDDLE + FAILS_LATER)
    window.open(path)
    agree(window)
    until(lambda: OOPS in window.banner.text)
    settle(window)
    session = window.pages.grow.session
    kept = session.snapshot.path, len(session.snapshot.timeline)
    path.write_text(MIDDLE)
    click(window.banner.button)
    settle(window)
    assert (session.snapshot.path, len(session.snapshot.timeline)) == kept
    press("Ctrl+R")
    until(lambda: window.banner.text.startswith("Solved"))


def test_a_project_shows_its_history_and_goes_on_only_with_consent(window, run):
    run("evolve --task middle.py --seed 1 --out p.cppn --genome g.json")
    forget_consent()
    window.open(Path("p.cppn"))
    settle(window)
    grow = window.pages.grow
    before = len(grow.session.snapshot.timeline)
    grow.rule_tabs.setCurrentIndex(1)
    assert "has not been run" in window.banner.text
    press("Ctrl+.")
    settle(window)
    assert grow.phenotype.view.diagram.frames.shape == (21, 41) and grow.inquiry.table.grid.usage
    assert MIDDLE not in code._trusted and len(grow.session.snapshot.timeline) == before
    click(window.banner.button)
    assert agree(window) == MIDDLE
    press("Ctrl+.")
    settle(window)
    assert len(grow.session.snapshot.timeline) == before + 1
