import shutil
import subprocess

import numpy as np
import pytest

from engine.automata.development import develop
from engine.automata.golly import golly_files, write_golly
from engine.automata.pattern_files import read_pattern
from engine.automata.patterns import cropped
from engine.automata.problems import problem_named
from engine.automata.wiring import Wiring, output_names
from engine.cppn.genome import Genome, Link, Node
from engine.errors import UserError


def lopsided_rule(problem):
    """It weighs every neighbour differently, so that any mix-up of directions shows."""
    rng = np.random.default_rng(4)
    nodes = [Node(state, "sin", rng.normal(), 5.0) for state in range(problem.states)]
    links = [
        Link(-i - 1, node.id, rng.normal()) for i in range(len(problem.inputs)) for node in nodes
    ]
    return Genome.of(problem.inputs, output_names(problem.states), nodes, links)


@pytest.mark.skipif(not shutil.which("bgolly"), reason="Golly is not installed")
@pytest.mark.parametrize("neighbourhood", ["von-neumann", "moore"])
@pytest.mark.parametrize(
    "name",
    ["tricolor-morphogenesis", "swiss-morphogenesis", "nordic-replication", "swiss-replication"],
)
def test_golly_gets_our_frames(tmp_path, name, neighbourhood):
    problem = problem_named(name).changed(wiring=Wiring(neighbourhood=neighbourhood))
    genome, hostile = lopsided_rule(problem), "a\n@TABLE ../$(b)"
    write_golly(genome, problem.first_frame, problem.goal == "morphogenesis", tmp_path, hostile)
    rule, pattern = golly_files(tmp_path, hostile)
    assert rule.read_text().startswith("@RULE CPPN-a-TABLE-b\n")
    frames = develop(genome, problem).frames
    assert frames[13].any()
    for step in (1, 13):
        command = f"bgolly -q -q -a RuleLoader -s ./ -m {step} -o out.rle {pattern.name}"
        subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True, timeout=60)
        assert np.array_equal(
            cropped(read_pattern(tmp_path / "out.rle").cells), cropped(frames[step])
        )


@pytest.mark.parametrize(
    ("name", "wiring", "reason"),
    [
        ("swiss", {"position": True}, "position"),
        ("swiss", {"neighbourhood": "radius-2"}, "two steps away"),
        ("cross", {}, "two-dimensional"),
    ],
)
def test_a_rule_with_no_golly_form_is_refused(tmp_path, name, wiring, reason):
    problem = problem_named(f"{name}-morphogenesis").changed(wiring=Wiring(**wiring))
    with pytest.raises(UserError, match=reason):
        write_golly(lopsided_rule(problem), problem.first_frame, True, tmp_path, "rule")
    assert not list(tmp_path.iterdir())
