import math
from itertools import product

import numpy as np
import pytest

from engine.automata.development import develop
from engine.automata.own import code
from engine.automata.own.code import TaskError
from engine.automata.problems import problem_named
from engine.automata.scorer_judge import ScorerJudge
from engine.automata.tasks.own import OwnTask
from engine.errors import UserError
from engine.progress import unwatched
from engine.projects.recipes import GrowRecipe
from engine.projects.run import Run
from tests import plain
from tests.rules import MIDDLE, flat_rule
from tests.samples import advanced

PLAIN = (
    "STATES = 2\nSTEPS = 3\ndef starts(rng):\n    return {}\ndef score(frames):\n    return {}\n"
)


def task(starts="[[0, 1, 0]]", score="frames[-1].mean()", more=""):
    return OwnTask.of("mine", PLAIN.format(starts, score) + more)


def small_run(problem, **search):
    return Run.start(GrowRecipe(seed=1, problem=problem, search={"population": 20, **search}))


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"score": "1 / 0"}, "mine.py, line 6: ZeroDivisionError: division by zero."),
        ({"score": "(1"}, "mine.py, line 6: SyntaxError"),
        ({"score": "2"}, "line 5: score must return one number from 0 to 1, not 2."),
        ({"score": "float('nan')"}, "not nan"),
        ({"score": "None"}, "not None"),
        ({"score": "frames[-1]"}, "not an array of shape (3,)"),
        ({"score": "exit(3)"}, "line 6: SystemExit"),
        ({"more": "import nowhere"}, "line 7: ModuleNotFoundError"),
        ({"more": "del score"}, "needs a function called score"),
        ({"more": "def score(): pass"}, "line 7: TypeError"),
        ({"more": "del STATES"}, "mine.py: STATES: Field required"),
        ({"more": "del STEPS"}, "STEPS or a function steps(start) must give a whole number"),
        ({"more": "STEPS = 10**9"}, "from 1 to 2,000"),
        ({"more": "REACH = 9"}, "REACH"),
        ({"more": "NEIGHBORHOOD = 'moore'"}, "a line has no neighbourhood"),
        ({"starts": "[[0, 2]]"}, "line 3: starts returned a cell of 2, but the states are 0 to 1"),
        ({"starts": "[[0, 0.5]]"}, "a cell of 0.5"),
        ({"starts": "[0, 1, 0]"}, "Put it in a list"),
        ({"starts": "rng.integers(2, size=(4, 4))"}, "one grid or several lines"),
        ({"starts": "[]"}, "from 1 to 1,000 starts"),
        ({"starts": "iter(lambda: [0, 1], None)"}, "from 1 to 1,000 starts"),
        ({"starts": "[rng.integers(2, size=(200, 200))]"}, "up to 16,384 cells"),
        ({"starts": "[__import__('numpy').random.randint(2, size=99)]"}, "from rng"),
    ],
)
def test_a_mistake_gets_its_line_and_cause(parts, message):
    with pytest.raises(UserError) as caught:
        task(**parts)
    assert message in str(caught.value)


def test_an_endless_loop_is_stopped(monkeypatch):
    monkeypatch.setattr(code, "LONGEST_CALL_SECONDS", 0.05)
    with pytest.raises(TaskError, match=r"line \d+: it was still in a loop"):
        task(more="def score(frames):\n    while True:\n        frames = frames[:]")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_windows_saves_it_is_the_same_task(encoding, tmp_path):
    text = MIDDLE + "# the middle cell, déjà vu\n"
    (path := tmp_path / "middle.py").write_text(text, encoding, newline="\r\n")
    assert OwnTask.read(path).source.startswith(MIDDLE)


def test_the_score_gets_plain_integers_of_its_own(capsys):
    more = "def score(frames):\n    print('hello')\n    frames -= 5\n    return frames.max() < 0"
    problem = task(more=more)
    development = develop(flat_rule(lambda cells: cells[:, 1], problem), problem)
    assert development.fitness == 1 and development.frames.tolist() == [[0, 1, 0]] * 4
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(("walls", "quiescent"), list(product([False, True], repeat=2)))
def test_a_line_develops_as_specified(walls, quiescent):
    more = f"STATES = 3\nREACH = 2\nWALLS = {walls}\nQUIESCENT = {quiescent}"
    problem = task("[[0, 0, 0, 0, 0, 2, 1]]", "0", more)
    with small_run(problem, method="paper") as run:
        genomes = [each.genome for each in run.head.individuals]
    for genome in genomes:
        line, network = problem.first_frame.tolist(), plain.network(genome)
        for frame in develop(genome, problem).frames:
            assert frame.tolist() == line
            padded = [3, 3, *line, 3, 3] if walls else [*line[-2:], *line, *line[:2]]
            line = [
                0
                if quiescent and set(seen) <= {0, 3}
                else int(np.argmax(network.activate([-1 + 2 * state / 3 for state in seen])))
                for seen in (padded[first : first + 5] for first in range(len(line)))
            ]


def test_a_known_rule_passes_the_manuals_task_on_unseen_starts():
    problem = OwnTask.of("middle", MIDDLE)
    shrinking = flat_rule(lambda cells: cells[:, 1] & (cells[:, 0] == cells[:, 2]), problem)
    assert problem.examine(shrinking)[:2] == (1, 1000)
    assert problem.examine(flat_rule(lambda cells: cells[:, 1], problem)).fitness < 0.6


def scored(name, rows):
    return problem_named(name).scores(iter(np.array([list(row) for row in rows], np.uint8)))[-1]


def test_the_firing_squad_must_fire_together_for_the_first_time():
    waiting = ["100", "120", "122", "222"]
    assert scored("firing-squad", [*waiting, "555", "000"]) == 1
    assert scored("firing-squad", [*waiting, "550", "555"]) == pytest.approx(1 / 3)
    assert scored("firing-squad", ["100", "555", "555"]) < 0.5
    assert scored("firing-squad", waiting) == 0


def test_a_square_is_one_run_of_one_state_that_stays():
    assert scored("square", ["00110000", "03333000", "03333000"]) == 1
    for end in (["03333000", "00333300"], ["03323000"] * 2, ["03303300"] * 2, ["03333300"] * 2):
        assert 0 < scored("square", ["00110000", *end]) <= 0.5


def test_climbs_and_patches_report_what_their_genomes_score():
    problem = problem_named("firing-squad")
    with advanced(small_run(problem), 1) as run:
        champion = run.head.champion
    patched = ScorerJudge(problem).patch(champion.genome, 0, unwatched)
    assert patched.fitness > champion.fitness
    for genome, fitness in ((champion.genome, champion.fitness), patched[:2]):
        exam = problem.examine(genome)
        seen = [develop(genome, problem, start=c.start).fitness for c in exam.cases if c.is_seen]
        assert np.mean(seen) == pytest.approx(fitness) and (len(seen), exam.starts) == (9, 20)


def test_opening_a_project_runs_none_of_its_code(tmp_path, monkeypatch):
    mark, path = tmp_path / "it ran", tmp_path / "p.cppn"
    with advanced(small_run(task(score="0.5", more=f"open({str(mark)!r}, 'w').close()")), 2) as run:
        run.save(path)
    mark.unlink()
    monkeypatch.setattr(code, "_trusted", set())
    code._loaded.cache_clear()
    with Run.open(path) as run:
        run.prepare()
        problem, development = (
            run.recipe.problem,
            develop(run.head.champion.genome, run.recipe.problem),
        )
        assert len(run.timeline) == 3 and len(development.frames) == 4
        assert math.isnan(development.fitness)
        with pytest.raises(TaskError, match="consent"):
            run.advance()
        assert not mark.exists()
        problem.give_consent()
        assert len(advanced(run, 1).timeline) == 4 and mark.exists()


def test_a_project_cannot_pass_its_code_off_as_a_shipped_task():
    shipped = problem_named("square")
    assert (
        not shipped.needs_consent and shipped.changed(source=shipped.source + "\n1").needs_consent
    )
