import os
import shutil
import subprocess
import sys
from zipfile import ZipFile

import numpy as np
import pytest

from engine.automata.development import develop
from engine.automata.files.golly import (
    check_golly_form,
    golly_files,
    write_golly,
    write_golly_folder,
)
from engine.automata.files.pattern_files import read_pattern
from engine.automata.patterns import cropped
from engine.automata.problems import problem_named
from engine.automata.wiring import Wiring, output_names
from engine.cppn.genome import Genome, Link, Node
from engine.errors import UserError

# Debian puts the window among the games, which are not on root's path.
GOLLY = shutil.which("golly") or shutil.which("golly", path="/usr/games")
# For each file: open it, then print the live cells after 0, 1 and 13 steps.
WINDOW_SCRIPT = """
local g = golly()
local out = io.open("cells.txt", "w")
for path in io.lines("files.txt") do
    g.open(path)
    for _, steps in ipairs({0, 1, 12}) do
        g.run(steps)
        local left, top, width, height = table.unpack(g.getrect())
        for y = top, top + height - 1 do
            for x = left, left + width - 1 do
                local state = g.getcell(x, y)
                if state > 0 then out:write(y, " ", x, " ", state, " ") end
            end
        end
        out:write("\\n")
    end
end
out:close()
os.exit(0)
"""


def lopsided_rule(problem, seed=4):
    """It weighs every neighbour differently, so that any mix-up of directions shows."""
    rng = np.random.default_rng(seed)
    nodes = [Node(state, "sin", rng.normal(), 5.0) for state in range(problem.state_count)]
    links = [
        Link(-i - 1, node.id, rng.normal()) for i in range(len(problem.inputs)) for node in nodes
    ]
    return Genome.of(problem.inputs, output_names(problem.state_count), nodes, links)


@pytest.mark.skipif(not shutil.which("bgolly"), reason="Golly is not installed")
@pytest.mark.parametrize("neighbourhood", ["von-neumann", "moore"])
@pytest.mark.parametrize(
    "name",
    ["tricolor-morphogenesis", "swiss-morphogenesis", "nordic-replication", "swiss-replication"],
)
def test_golly_gets_our_frames(tmp_path, name, neighbourhood):
    problem = problem_named(name).changed(wiring=Wiring(neighbourhood=neighbourhood))
    genome, hostile = lopsided_rule(problem), "a\n@TABLE ../$(b)"
    wraps = problem.goal == "morphogenesis"
    write_golly_folder(genome, problem.first_frame, wraps, tmp_path, hostile)
    rule, pattern, _ = files = golly_files(tmp_path, hostile)
    assert set(tmp_path.iterdir()) == set(files)
    assert rule.read_text().startswith("@RULE CPPN-a-TABLE-b\n")
    frames = develop(genome, problem).frames
    assert frames[13].any()
    for step in (1, 13):
        command = f"bgolly -q -q -a RuleLoader -s ./ -m {step} -o out.rle {pattern.name}"
        subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True, timeout=60)
        assert np.array_equal(
            cropped(read_pattern(tmp_path / "out.rle").pattern.cells), cropped(frames[step])
        )


@pytest.mark.skipif(
    not (GOLLY and sys.platform == "linux" and os.environ.get("DISPLAY")),
    reason="Golly's window is not installed, or there is no display",
)
def test_gollys_window_runs_each_zip_with_its_own_rule(tmp_path):
    exports = [
        ("Life", "swiss-morphogenesis", "von-neumann", 4),
        ("Life", "swiss-morphogenesis", "von-neumann", 6),
        ("Life", "swiss-replication", "moore", 4),
        ("drapeau à 旗", "tricolor-morphogenesis", "moore", 4),
        ("旗", "nordic-replication", "von-neumann", 4),
    ]
    paths, expected = [], []
    for index, (name, problem_name, neighbourhood, seed) in enumerate(exports):
        problem = problem_named(problem_name).changed(wiring=Wiring(neighbourhood=neighbourhood))
        genome, path = lopsided_rule(problem, seed), tmp_path / str(index) / f"{name}.zip"
        path.parent.mkdir()
        write_golly(genome, problem.first_frame, problem.goal == "morphogenesis", path)
        paths.append(path)
        expected += [develop(genome, problem).frames[step] for step in (0, 1, 13)]
    assert not np.array_equal(expected[2], expected[5])
    # A pattern that was saved earlier still finds its own rule among those installed since.
    with ZipFile(paths[0]) as first:
        paths.append(first.extract(first.namelist()[1], tmp_path))
    expected += expected[:3]
    (tmp_path / "files.txt").write_text("".join(f"{path}\n" for path in paths), encoding="utf-8")
    (tmp_path / "run.lua").write_text(WINDOW_SCRIPT)
    private = {"HOME": str(tmp_path), "LC_ALL": "C.UTF-8", "NO_AT_BRIDGE": "1"}
    command = [GOLLY, tmp_path / "run.lua"]
    subprocess.run(command, env=os.environ | private, capture_output=True, timeout=60)
    for line, frame in zip(
        (tmp_path / "cells.txt").read_text().splitlines(), expected, strict=True
    ):
        cells, live = np.array(line.split(), int).reshape(-1, 3), np.argwhere(frame)
        assert np.array_equal(cells[:, :2] - cells[0, :2], live - live[0])
        assert np.array_equal(cells[:, 2], frame[frame > 0])


def test_a_rules_name_follows_from_its_table(tmp_path):
    problem = problem_named("swiss-morphogenesis")

    def names(seed):
        write_golly(lopsided_rule(problem, seed), problem.first_frame, True, tmp_path / "Life.zip")
        with ZipFile(tmp_path / "Life.zip") as archive:
            return archive.namelist()

    assert names(4) == names(4) != names(6)
    assert all(name.startswith("CPPN-Life-") for name in names(4))


def test_the_export_must_be_named_as_a_zip(tmp_path):
    problem = problem_named("swiss-morphogenesis")
    with pytest.raises(UserError, match=r"ends in \.zip"):
        write_golly(lopsided_rule(problem), problem.first_frame, True, tmp_path / "flag.rule")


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
    genome, start = lopsided_rule(problem), problem.first_frame
    with pytest.raises(UserError, match=reason):
        check_golly_form(genome, start.ndim)
    with pytest.raises(UserError, match=reason):
        write_golly(genome, start, True, tmp_path / "rule.zip")
    with pytest.raises(UserError, match=reason):
        write_golly_folder(genome, start, True, tmp_path / "golly", "rule")
    assert not list(tmp_path.iterdir())
