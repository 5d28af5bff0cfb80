"""Models as people have them, through `breed`."""

import json

import numpy as np
import pytest
import trimesh

from explorer.cli import main
from tests.samples import DATA

EXPECTED = json.loads((DATA / "models" / "expected.json").read_text())
REFUSALS = {
    "sliced_only.gcode.3mf": "only G-code",
    "strips.ply": "triangle strips",
}


def breed(capsys, name, folder, *options):
    arguments = ["breed", DATA / "models" / name, "--generations", 0, "--out", folder / "out.stl"]
    try:
        main([*map(str, [*arguments, *options]), "--force"])
    except SystemExit as failure:
        return failure.code, capsys.readouterr().err
    return 0, capsys.readouterr().err


@pytest.mark.parametrize("name", EXPECTED)
def test_a_model_has_its_true_size(capsys, tmp_path, name):
    expected = EXPECTED[name]
    status, said = breed(
        capsys, name, tmp_path, *["--unit", expected.get("unit")] * ("unit" in expected)
    )
    if name in REFUSALS:
        assert status and REFUSALS[name] in said
        return
    body = trimesh.load_mesh(tmp_path / "out.stl")
    assert body.is_volume and body.volume == pytest.approx(expected["volume"], rel=0.01)
    assert np.sort(body.extents) == pytest.approx(expected["size"], rel=0.01)


@pytest.mark.parametrize(
    ("name", "options", "note"),
    [
        ("bambu_three_plates.3mf", [], "3 plates, and this is plate 1. --plate N"),
        ("scan_in_metres.obj", [], "0.15 mm is very small. It looks like metres"),
        ("inches.3mf", ["--unit", "cm"], "--unit was not used"),
        ("thin_rod.stl", ["--encoding", "warp", "--resolution", 100], "thin parts are lost"),
    ],
)
def test_what_was_made_of_the_file_is_said(capsys, tmp_path, name, options, note):
    status, said = breed(capsys, name, tmp_path, *options)
    assert not status and note in said


def test_a_plate_is_picked_by_its_number(capsys, tmp_path):
    assert breed(capsys, "bambu_three_plates.3mf", tmp_path, "--plate", 2) == (0, "")
    assert trimesh.load_mesh(tmp_path / "out.stl").bounds[0, 0] == 307
