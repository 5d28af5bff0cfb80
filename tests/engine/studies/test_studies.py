import csv
import json
import multiprocessing
import os
import shutil
import subprocess
import sys
import time
from html.parser import HTMLParser
from types import SimpleNamespace
from xml.etree import ElementTree

import psutil
import pytest

from engine.automata.files.rule_file import read_rule
from engine.automata.patterns import built_in
from engine.automata.problems import Problem, problem_named
from engine.errors import UserError
from engine.evolution.settings import SearchSettings
from engine.progress import Cancelled, unwatched
from engine.projects.limits import Limits
from engine.studies import runner
from engine.studies.folder import PLAN_FILE, claim, read_result, run_file, write_result
from engine.studies.plan import Plan
from engine.studies.report import write_report
from engine.studies.runner import run_study
from engine.studies.summary import Group, grouped
from tests.samples import DATA

NAMES = ("mosaic-morphogenesis", "border-morphogenesis")
PLAN = Plan(problems=[problem_named(name) for name in NAMES], methods=("fast", "paper"), runs=4,
            search=SearchSettings(population=40), limits=Limits(generations=10))  # fmt: skip


def timeless(results):
    return [
        result.changed(seconds=0, seconds_by_then=result.evaluations_by_then) for result in results
    ]


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return timeless(run_study(PLAN, tmp_path_factory.mktemp("study"), jobs=1))


def test_two_jobs_give_the_same_even_if_a_worker_dies(expected, tmp_path):
    arrivals = []

    def kill_a_worker(result):
        arrivals.append(result)
        if len(arrivals) == 2:
            multiprocessing.active_children()[0].kill()

    assert timeless(run_study(PLAN, tmp_path, jobs=2, watch=kill_a_worker)) == expected
    assert not multiprocessing.active_children()


def local_cluster(workers):
    from distributed import LocalCluster

    return LocalCluster(
        host="127.0.0.1",
        n_workers=workers,
        threads_per_worker=1,
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        silence_logs=50,
    )


def test_a_cluster_that_cannot_work_says_why(tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "WORKER_WAIT_SECONDS", 0.2)
    with local_cluster(0) as cluster:
        address = cluster.scheduler_address
        with pytest.raises(UserError, match="No worker has joined"):
            run_study(PLAN, tmp_path, scheduler=address)
        cluster.scale(1)
        cluster.wait_for_workers(1)
        cluster.scheduler.allowed_failures = 0
        monkeypatch.setattr(runner, "_work_on_cluster", lambda trial: os._exit(1))
        with pytest.raises(UserError, match="enough memory"):
            run_study(PLAN.changed(runs=1), tmp_path, scheduler=address)


def test_a_dask_cluster_gives_the_same_even_if_a_worker_dies(expected, tmp_path):
    with local_cluster(2) as cluster:
        victims = [psutil.Process(cluster.workers[0].pid)]
        results = run_study(
            PLAN,
            tmp_path,
            scheduler=cluster.scheduler_address,
            watch=lambda _: victims and victims.pop().kill(),
        )
    assert timeless(results) == expected


def test_a_killed_study_goes_on_where_it_stopped(expected, tmp_path):
    options = f"--search both --runs 4 --population 40 --generations 10 --jobs 1 --out {tmp_path}"
    with subprocess.Popen(
        [sys.executable, "-m", "main", "study", *NAMES, *options.split()]
    ) as process:
        while not (kept := list(tmp_path.glob("runs/[!.]*.json"))):
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    written = kept[0].stat().st_mtime_ns
    assert timeless(run_study(PLAN, tmp_path)) == expected
    assert kept[0].stat().st_mtime_ns == written
    with pytest.raises(UserError, match="other settings"):
        run_study(PLAN.changed(seed=5), tmp_path)


def test_a_folder_with_other_files_is_left_alone(tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(UserError, match="other files"):
        run_study(PLAN, tmp_path)


def test_the_statistics(expected):
    usual = expected[0].trial.recipe.changed(search=SearchSettings())
    sample = expected[0].changed(
        trial=expected[0].trial.changed(recipe=usual, limits=Limits(generations=600)),
        evaluations_by_then=(),
        seconds_by_then=(),
    )
    results = [sample.changed(solved_at=n, best=(0.5,) * (n - 1) + (1.0,)) for n in (1, 3)]
    group = Group(
        PLAN.problems[0], "paper", "", results + [sample.changed(solved_at=None, best=(0.2,))] * 8
    )
    assert group.success_interval == pytest.approx((0.0567, 0.5098), abs=1e-4)
    assert (group.generations.mean, group.generations.sigma, group.published.mean_generations) == (
        2,
        1,
        1.2,
    )
    assert group.curves()["share solved"].tolist() == [0.1, 0.1, 0.2]
    assert [len(group.results) for group in grouped(expected)] == [4] * 4


def test_the_report_keeps_names_as_text(tmp_path):
    name = "=1+1 <script>alert(1)</script> $x^$ ../&"
    problem = Problem(goal="morphogenesis", pattern=built_in("mosaic").changed(name=name))
    plan = PLAN.changed(problems=[problem], methods=("fast",), runs=2)
    write_report(plan, run_study(plan, tmp_path, jobs=1), tmp_path)
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed((tmp_path / "report.html").read_text())
    assert "script" not in dict(tags)
    assert [a["src"][:11] for tag, a in tags if tag == "img"] == ["data:image/"] * 3
    [figure] = tmp_path.glob("figures/*.svg")
    assert problem.title in ElementTree.parse(figure).getroot().itertext()
    for table in ("runs", "table3", "table4"):
        with (tmp_path / f"{table}.csv").open(encoding="utf-8") as file:
            assert list(csv.reader(file))[1][0] == f"'{problem.name}"
    assert len(list(tmp_path.glob("genomes/*.json"))) == 2


@pytest.fixture
def finished(expected, tmp_path):
    """A folder that holds the whole of `PLAN`."""
    claim(tmp_path, PLAN, unwatched)
    for result in expected:
        write_result(run_file(tmp_path, result.trial), result)
    return tmp_path


@pytest.mark.parametrize("content", [None, "", '{"plan": {"prob', "[]", '{"plan": {"runs": 0}}'])
def test_runs_outlive_a_damaged_plan(expected, finished, content):
    plan_file = finished / PLAN_FILE
    plan_file.unlink() if content is None else plan_file.write_text(content)
    with pytest.raises(UserError, match=r"other settings.*Population: 40"):
        run_study(PLAN.changed(search=SearchSettings()), finished)
    assert run_study(PLAN, finished) == expected  # a run made again would have its seconds
    assert json.loads(plan_file.read_text())["plan"]["runs"] == 4


def test_fewer_runs_keep_the_tables_whole_and_say_so(expected, finished):
    fewer = PLAN.changed(runs=1)
    results = run_study(fewer, finished)
    assert results == expected and "12 further runs" in fewer.remark_on(results)
    assert not PLAN.remark_on(results)


def test_changed_settings_are_named_and_not_set_beside_the_papers_figures(expected, tmp_path):
    write_report(PLAN, expected, tmp_path)
    with (tmp_path / "table3.csv").open(encoding="utf-8") as file:
        row = list(csv.DictReader(file))[1]
    assert (row["search"], row["paper: success %"]) == ("paper (changed)", "")
    assert row["changed settings"] == "Population: 40; Generations: 10"
    assert "Population: 40" in (tmp_path / "figures/mosaic-morphogenesis_paper.svg").read_text()
    assert read_rule(next(tmp_path.glob("genomes/mosaic*")))[1] == PLAN.problems[0]


def test_windows_gets_no_more_workers_than_it_allows(tmp_path, monkeypatch):
    def refuse(workers):
        raise UserError(f"{workers} workers")

    monkeypatch.setattr(runner, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(runner, "_processes", refuse)
    with pytest.raises(UserError, match="61 workers"):
        run_study(PLAN.changed(runs=100), tmp_path, jobs=128)


def test_cancelling_stops_the_runs_under_way_on_a_cluster(tmp_path):
    endless = Plan(problems=[problem_named("nordic-replication")], methods=("paper",), runs=1,
                   limits=Limits(generations=10**7))  # fmt: skip
    with local_cluster(1) as cluster, cluster.get_client() as client:

        def is_busy():
            return any(client.run(lambda dask_worker: dask_worker.state.executing_count).values())

        def cancel_once_busy(share):
            if is_busy():
                raise Cancelled

        with pytest.raises(Cancelled):
            run_study(endless, tmp_path, None, cluster.scheduler_address, cancel_once_busy)
        deadline = time.monotonic() + 120
        while is_busy():
            assert time.monotonic() < deadline
            time.sleep(0.05)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"activation":"', '"activation":"X'),
        ('"population":40', '"population":41'),
        ('"version":1', '"version":2'),
    ],
)
def test_a_damaged_run_is_set_aside_and_made_again(expected, finished, old, new):
    path = run_file(finished, expected[0].trial)
    path.write_text(damaged := path.read_text().replace(old, new, 1))
    assert timeless(run_study(PLAN, finished, jobs=1)) == expected
    assert path.with_suffix(".damaged").read_text() == damaged


def test_a_folder_that_goes_during_a_study_is_written_again(expected, finished):
    assert run_study(PLAN, finished, watch=lambda _: shutil.rmtree(finished, True)) == expected
    assert run_study(PLAN, finished) == expected


def test_a_study_of_the_first_release_goes_on_with_its_own_search(tmp_path):
    folder = shutil.copytree(DATA / "format-1-study", tmp_path / "study")
    stored = [read_result(path) for path in sorted(folder.glob("runs/*"))]
    plan = Plan(problems=[problem_named("swiss-replication")], runs=3, limits=Limits(generations=2))
    *kept, new = run_study(plan, folder, jobs=1)
    assert kept == stored and new.trial.recipe.search == stored[0].trial.recipe.search
    assert not new.trial.recipe.search.scouts
