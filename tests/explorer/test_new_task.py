"""The task that docs/architecture.md shows, added as one file, runs through every interface."""

import json
import os
import sys

import pytest
from PySide6.QtCore import Qt

import engine.automata.tasks as folder
from engine.automata.files.rule_file import read_rule
from engine.automata.problems import problem_named, tasks
from engine.projects.recipes import GrowRecipe
from engine.projects.run import Run
from explorer.cli import main
from tests.explorer.driving import click, menu_action, press, settle, until
from tests.samples import advanced
from tests.test_docs import ROOT, blocks


@pytest.fixture(autouse=True)
def new_task(tmp_path, monkeypatch):
    """As if the file were in the tasks folder, for this process and any that it starts."""
    ((extra := tmp_path / "extra") / "tasks").mkdir(parents=True)
    (extra / "tasks" / "half_full.py").write_text(blocks("docs/architecture.md", "python")[0])
    (extra / "sitecustomize.py").write_text(
        f"import engine.automata.tasks as folder; folder.__path__.append({str(extra / 'tasks')!r})"
    )
    monkeypatch.setattr(folder, "__path__", [*folder.__path__, str(extra / "tasks")])
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(extra), str(ROOT)]))
    monkeypatch.chdir(tmp_path)
    tasks.cache_clear()
    yield
    tasks.cache_clear()
    sys.modules.pop(f"{folder.__name__}.half_full", None)


@pytest.mark.parametrize("search", ["fast", "paper"])
def test_on_the_command_line(search, capsys, tmp_path):
    def run(command):
        main([*command.split(), "--json"])
        return json.loads(capsys.readouterr().out)

    result = run(
        f"evolve half-full --search {search} --seed 1 --population 30 --out p.cppn --genome g.json"
    )
    assert result["solved"] and 0.98 <= result["fitness"] < 1
    assert read_rule(tmp_path / "g.json")[1] == problem_named("half-full")
    assert len(run("develop g.json --gif g.gif")["frames"][0]) == 11
    assert run("evolve --resume p.cppn")["genome"] == result["genome"]


def test_in_a_study(capsys, tmp_path):
    command = "study half-full --runs 2 --search both --population 20 --out s --json"
    main(command.split())
    rows = json.loads(capsys.readouterr().out)["problems"]
    assert [(row["problem"], row["solved"]) for row in rows] == [("half-full", 2)] * 2
    assert len(list(tmp_path.glob("s/figures/*.png"))) == 4


def test_in_the_window(window, grow, answer, tmp_path):
    click(grow.setup.cards["half-full"])
    until(lambda: window.banner.text.startswith("Solved"))
    settle(window)
    view = grow.phenotype.view
    assert view.cells.frame.shape == (11, 11) and "alive" in view.caption.text()
    grow.setup.own["half-full"].widget("side").setValue(15)
    click(grow.setup.apply)
    until(lambda: grow.status.differences.text() == "Side: 15")
    grow.session.pause()
    settle(window)
    press("Ctrl+Space", "Return")
    settle(window)
    assert view.cells.frame.shape == (15, 15)
    menu_action(window, "Study").trigger()
    settle(window)
    study = window.pages.study
    assert study.problems.item(12).checkState() == Qt.CheckState.Checked
    assert "Half full" in study.problems.item(12).text()
    study.close()


@pytest.mark.parametrize("method", ["fast", "paper"])
def test_random_starts_are_new_each_generation_and_fixed_by_the_seed(method):
    def elites_scores():
        search = {"method": method, "population": 12}
        with Run.start(
            GrowRecipe(seed=1, problem=problem_named("half-full"), search=search)
        ) as run:
            champion = run.head.champion
            return champion.fitness, advanced(run, 1).head.individuals[0].fitness

    first, again = elites_scores()
    assert first != again and elites_scores() == (first, again)
