import json

import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree

from explorer.cli import main
from tests.samples import ball, bracket


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ball(10, detail=4).apply_scale([1, 2, 1.4]).apply_translation([100, 20, -50]).export("egg.obj")
    bracket().export("bracket.stl")

    def command(line):
        main(["breed", *line.split(), "--seed", "2", "--json"])
        return json.loads(capsys.readouterr().out)

    return command


@pytest.mark.parametrize(
    "options", ["--keep 0,0,-99,200,25,0 --keep 104,0,-99,200,99,0", "--only 0,25,-99,104,99,0"]
)
def test_boxes_are_in_the_files_coordinates(run, options):
    run(f"egg.obj --out out.obj --strength 1 {options}")
    before, after = (trimesh.load_mesh(name).vertices for name in ("egg.obj", "out.obj"))
    shifts = KDTree(after).query(before)[0]
    is_held = (before[:, 1] <= 25) | (before[:, 0] >= 104)
    # An OBJ is read in single precision, and this one is 100 from the origin.
    assert shifts[is_held].max() < 1e-5 and shifts[~is_held].max() > 0.3


def test_the_whole_gallery_is_written_hollow_and_symmetric(run, tmp_path):
    ball(10, detail=3).export("ball.stl")
    result = run("ball.stl --out cup.stl --generations 1 --symmetry 5 --hollow 3 --height 40 --all")
    assert result["files"] == [f"cup-{n:02}.stl" for n in range(1, 16)] and result["watertight"]
    meshes = [trimesh.load_mesh(name) for name in result["files"]]
    assert (
        len({round(mesh.volume) for mesh in meshes}) == 15 and not (tmp_path / "cup.stl").exists()
    )
    assert np.median([2 * mesh.volume / mesh.area for mesh in meshes]) == pytest.approx(3, rel=0.15)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--keep 1,2,3", "six numbers"),
        ("--only 0,0,0,nan,1,1", "six numbers"),
        ("--keep -90,-90,-90,-80,-80,-80", "none of the surface, which spans 0,0,0,80,40,34"),
        ("--keep -inf,-9,-9,inf,99,99", "nothing free"),
        ("--keep 0,0,0,9,9,9 --encoding warp", "sculpt"),
        ("--symmetry 0", "symmetry"),
        ("--hollow 0", "hollow"),
    ],
)
def test_mistakes_name_their_cause(run, capsys, options, cause):
    with pytest.raises(SystemExit) as stop:
        run(f"bracket.stl --out out.stl {options}")
    assert cause in (str(stop.value) + capsys.readouterr().err).lower()
