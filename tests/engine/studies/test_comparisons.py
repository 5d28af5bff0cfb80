import csv
import json
from itertools import chain

import numpy as np
import pytest

from engine.automata.problems import problem_named
from engine.errors import UserError
from engine.projects.limits import Limits
from engine.projects.recipes import GrowRecipe
from engine.studies import comparison
from engine.studies.plan import Plan, Result, Trial
from engine.studies.summary import grouped
from explorer.cli import main
from tests.test_docs import blocks

BORDER = problem_named("border-morphogenesis")


def runs(condition, solved_at, unsolved=0):
    """Fitness is 0.5 until a run is solved, or stopped at generation 10."""
    trial = Trial(recipe=GrowRecipe(problem=BORDER), limits=Limits(), condition=condition)
    return [
        Result(
            trial=trial, solved_at=at, generations=last, evaluations=100 * last, seconds=last / 2,
            best=[0.5] * (last - 1) + [1 if at else 0.5], solution_sizes=(), genome={},
            evaluations_by_then=range(100, 100 * last + 1, 100),
            seconds_by_then=np.arange(1, last + 1) / 2,
        )
        for at in [*solved_at, *[None] * unsolved]
        for last in [at or 10]
    ]  # fmt: skip


def measures(*results):
    return {test.measure: test for test in comparison.tests_of(grouped(chain(*results)))}


def test_a_plain_difference_has_its_known_p_and_effect():
    found = measures(runs("slow", [], unsolved=5), runs("quick", [1, 2, 3, 4, 5]))
    success, cost = found["success"], found["evaluations to solve"]
    assert (success.condition, success.against) == ("quick", "slow")
    assert success.p == pytest.approx(2 / 252) and success.effect == 1
    assert (cost.value, cost.value_against, cost.effect) == (300, None, 1) and cost.p < 0.01
    assert found["fitness"].effect == 1 and found["fitness"].p < 0.01


def test_equal_conditions_show_no_effect():
    for same in (([2, 4, 6], 2), ([1, 1], 0), ([], 3)):
        for test in measures(runs("a", *same), runs("b", *same)).values():
            assert (test.p, test.effect) == pytest.approx((1, 0.5))


def test_unsolved_runs_count_against_a_condition_that_is_quick_when_lucky():
    found = measures(runs("steady", [5] * 8), runs("lucky", [1, 1], unsolved=6))
    assert found["generations to solve"].effect == 0.25


def test_holm():
    assert comparison.holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


@pytest.mark.parametrize(
    ("axis", "unit"), [("generations", 1), ("evaluations", 100), ("seconds", 0.5)]
)
def test_the_bands_hold_the_curves(axis, unit):
    fitness, solved = comparison.overlay(
        grouped(runs("a", [2, 4], 2) + runs("b", [8])), axis
    ).values()
    for band, before, after in ((fitness["a"], 0.625, 0.75), (solved["a"], 0.25, 0.5)):
        at = np.searchsorted(band.xs, 4 * unit)
        assert (band.middle[at - 1], band.middle[at], band.xs[-1]) == (before, after, 10 * unit)
        assert band.low[at] < after < band.high[at]


def test_conditions_must_be_sound_and_distinct():
    with pytest.raises(UserError, match="greedy: elitism"):
        Plan(problems=[BORDER], conditions={"greedy": {"elitism": -1}})
    with pytest.raises(UserError, match="same name"):
        Plan(problems=[BORDER], conditions={"a b": {}, "A-B": {}})


@pytest.fixture
def study(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(options):
        main(
            [
                "study",
                "tricolor-morphogenesis",
                *f"--runs 2 --generations 3 --out s --json {options}".split(),
            ]
        )
        return json.loads(capsys.readouterr().out)

    return run


def test_a_sweep_is_reported_and_goes_on(study, tmp_path):
    result = study("--search both --population 20 --set add_node=0.1 --vary sigma=0.1,2")
    assert [(row["search"], row["condition"]) for row in result["problems"]] == [
        (search, f"sigma={sigma}") for search in ("fast", "paper") for sigma in (0.1, 2)
    ]
    assert "Add a node: 0.1" in result["problems"][2]["changed"]
    with (tmp_path / "s" / "comparisons.csv").open(encoding="utf-8") as file:
        assert [float(row["p"]) for row in csv.DictReader(file)] == [
            t["p"] for t in result["comparisons"]
        ]
    assert len(list(tmp_path.glob("s/figures/*_by_*.pdf"))) == 3
    assert (
        "sigma=2, paper"
        in (tmp_path / "s/figures/tricolor-morphogenesis_by_seconds.svg").read_text()
    )
    assert study("--search both --population 20 --set add_node=0.1 --vary sigma=0.1,2") == result


def test_named_conditions_stay_text(study, tmp_path):
    text = blocks("docs/studies.md", "toml")[0].replace("conditions.usual", 'conditions."=<b>$x$"')
    (tmp_path / "c.toml").write_text(text)
    rows = study("--settings c.toml --population 20")["problems"]
    assert [row["condition"] for row in rows] == ["=<b>$x$", "strong selection"]
    assert "=<b>" not in (tmp_path / "s/report.html").read_text(encoding="utf-8")
    assert ",'=<b>$x$," in (tmp_path / "s/comparisons.csv").read_text(encoding="utf-8")
