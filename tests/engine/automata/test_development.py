import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from engine.automata import judge as judging
from engine.automata.development import develop
from engine.automata.grids import TorusGrid, rule_on
from engine.automata.insight.reasons import Reasons
from engine.automata.judge import AutomatonJudge
from engine.automata.kernels.copying import placement_matches, window_of
from engine.automata.patterns import Pattern, centred, cropped
from engine.automata.problems import Problem, problem_named
from engine.automata.wiring import Wiring, output_names
from engine.cppn.genome import Genome, Link, Node
from engine.cppn.genome_file import from_document
from engine.errors import UserError
from tests import plain
from tests.samples import DATA, genomes, rule_of, solution

CASES = json.loads((DATA / "development.json").read_text())
SWISS = problem_named("swiss-morphogenesis")


def frames_of(development, problem):
    return [
        (cropped(f) if problem.goal == "replication" else f).tolist() for f in development.frames
    ]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["problem"])
def test_the_authors_cases(case):
    genome, problem = from_document(case["genome"]), problem_named(case["problem"])
    development = develop(genome, problem)
    frames = frames_of(development, problem)
    for step, rows in case["frames"].items():
        assert frames[int(step)] == [list(map(int, row)) for row in rows.split()]
    assert development.fitness == pytest.approx(case["fitness"], abs=1e-9)
    assert AutomatonJudge(problem).judge([genome])[0].fitness == development.fitness


@settings(max_examples=150)
@given(st.data(), st.sampled_from(["morphogenesis", "replication"]), st.integers(2, 5))
def test_the_kernels_agree_with_plain_python(data, goal, states):
    shape = data.draw(st.tuples(st.integers(1, 5), st.integers(1, 5)))
    cells = data.draw(arrays(np.uint8, shape, elements=st.integers(0, states - 1)))
    cells[-1, -1] = states - 1
    neighbourhood = data.draw(st.sampled_from(["von-neumann", "von-neumann", "moore", "radius-2"]))
    wiring = Wiring(
        neighbourhood=neighbourhood,
        position=data.draw(st.booleans()),
        sigmoid_inputs=data.draw(st.booleans()),
    )
    problem = Problem(
        goal=goal,
        pattern=Pattern.of(cells),
        wiring=wiring,
        steps=30 if goal == "morphogenesis" else 6,
    )
    genome = data.draw(genomes(problem.inputs, states))
    frames, fitness = plain.solve(genome, problem)
    development, task = develop(genome, problem), AutomatonJudge(problem)
    assert frames_of(development, problem) == frames
    assert development.fitness == pytest.approx(fitness, abs=1e-12)
    assert task.judge([genome])[0].fitness == pytest.approx(fitness, abs=1e-12)
    assert np.array_equal(
        cropped(task.best_frames([genome])[0]), cropped(development.frames[development.best_step])
    )


def test_huge_colonies_are_scored_step_by_step_to_the_same_fitness(monkeypatch):
    population = [
        from_document(c["genome"]) for c in CASES if c["problem"] == "tricolor-replication"
    ]
    task = AutomatonJudge(problem_named("tricolor-replication"))
    at_once = task.judge(population)
    monkeypatch.setattr(judging, "UNINTERRUPTED_NANOSECONDS", 0)
    assert task.judge(population) == at_once


@pytest.mark.parametrize(
    ("first", "second", "winner"),
    [
        (1.0, 1.0, 0),
        (1.0, np.nextafter(1.0, 2), 1),
        (np.nan, -np.inf, 1),
        (-1.0, np.nan, 0),
        (np.nan, np.nan, 0),
    ],
)
def test_ties_go_low_and_nan_ranks_last_among_unlinked_outputs(first, second, winner):
    genome = rule_of([Node(0, "identity", first), Node(1, "identity", second)])
    step = develop(genome, SWISS).frames[1]
    assert (step[2, 2], step[0, 0]) == (winner, 0)


def test_the_best_step_can_be_the_start():
    problem = Problem(goal="morphogenesis", pattern=Pattern(rows=("000", "010", "000")))
    dying = rule_of([Node(0, "identity", 1), Node(1, "identity")])
    development = develop(dying, problem)
    assert (development.best_step, development.fitness, development.attractor) == (0, 1.0, (1, 1))
    assert AutomatonJudge(problem).judge([dying])[0].fitness == 1.0


def test_a_drifting_cell_cycles_on_the_torus_but_not_on_the_plane():
    drifting = rule_of([Node(0, "identity", -0.5), Node(1, "identity")], [Link(-2, 1, 1)])
    assert develop(drifting, SWISS).attractor == (0, 5)
    assert develop(drifting, problem_named("swiss-replication")).attractor is None


def test_replicas_are_outlined_where_they_are():
    problem = problem_named("nordic-replication")
    development = develop(solution(problem.name), problem)
    _, frame, (_, boxes, _), _, _ = development.view(development.best_step)
    assert len(boxes) >= 3
    for top, left, rows, columns in boxes:
        assert np.array_equal(frame[top : top + rows, left : left + columns], problem.pattern.cells)


def test_a_near_copy_has_its_wrong_cell_marked():
    development = develop(solution("swiss-replication"), problem_named("swiss-replication"))
    step = development.best_step
    (top, left, _, _), *others = development.view(step).marks.boxes
    development.frames[step] = 0
    development.frames[step, top : top + 5, left : left + 5] = SWISS.pattern.cells
    development.frames[step, top + 1, left + 3] = 0
    wrong, copies, _ = development.view(step).marks
    assert others and not copies and wrong.tolist() == [[top + 1, left + 3]]


@pytest.mark.parametrize("name", ["tricolor-morphogenesis", "nordic-replication"])
def test_the_outputs_shown_for_a_cell_decide_its_next_state(name):
    problem, genome = problem_named(name), solution(name)
    development = develop(genome, problem)
    reasons = Reasons(genome, development, 3)
    for cell in np.argwhere(development.frames[3] | development.frames[4]):
        decision = reasons.decision(tuple(cell))
        assert decision.outputs.argmax() == development.frames[4][tuple(cell)]
        assert reasons.node_values(1)[tuple(cell)] == decision.outputs[1]


def test_the_playground_matches_the_plane_until_it_wraps():
    problem, genome = problem_named("swiss-replication"), solution("swiss-replication")
    grid, frame = (
        TorusGrid(problem, (80, 80), problem.shape),
        centred(problem.first_frame, (80, 80)),
    )
    for _ in range(30):
        frame = grid.step(rule_on(grid, genome, problem), frame)
    assert np.array_equal(cropped(frame), cropped(develop(genome, problem).frames[30]))


def test_a_solid_grows_along_the_axis_that_its_rule_reads():
    problem = problem_named("cross-morphogenesis")
    below = -problem.inputs.index("below") - 1
    rising = Genome.of(
        problem.inputs,
        output_names(2),
        [Node(0, "identity", -0.5), Node(1, "identity")],
        [Link(below, 1, 1)],
    )
    assert np.argwhere(develop(rising, problem).frames[2]).tolist() == [[6, 4, 4]]


@pytest.mark.parametrize(
    ("side", "goal", "steps"),
    [
        (30, "morphogenesis", 30),
        (64, "morphogenesis", 96),
        (15, "replication", 30),
        (40, "replication", 64),
    ],
)
def test_large_patterns_get_the_steps_they_need(side, goal, steps):
    assert Problem(goal=goal, pattern=Pattern.of(np.ones((side, side)))).step_count == steps


def test_a_genome_for_another_problem_is_refused():
    with pytest.raises(UserError, match="4 outputs, but this problem has 2 states"):
        develop(solution("tricolor-morphogenesis"), SWISS)
    with pytest.raises(UserError, match="wrong inputs"):
        develop(solution("swiss-morphogenesis"), SWISS.changed(wiring=Wiring(position=True)))


@pytest.mark.parametrize("run", [1, 3, 30])
def test_a_large_window_is_matched_as_a_small_one_is(run):
    rng = np.random.default_rng(run)
    pattern, cells = (
        rng.integers(0, 4, (30, n // run), np.uint8).repeat(run, 1) for n in (30, 300)
    )
    window = window_of(pattern)
    seen = np.lib.stride_tricks.sliding_window_view(np.pad(cells, 31), (32, 32))
    assert (placement_matches(window, cells) == (seen == window.cells).sum(axis=(2, 3))).all()


def test_changing_the_goal_changes_the_task():
    changed = problem_named("swiss-morphogenesis").changed(goal="replication")
    assert changed == problem_named("swiss-replication") and not changed.wraps
