import json

import numpy as np
import pytest
from PIL import Image, ImageColor, ImageSequence

from engine.automata.files.rule_file import write_rule
from explorer.cli import main
from tests.samples import healer


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_rule(*healer(), tmp_path / "heart.json")

    def command(line):
        main([*line.split(), "--json"])
        return json.loads(capsys.readouterr().out)

    return command


def test_a_pattern_is_evolved_resumed_and_developed(run, tmp_path):
    rows = ["00000", "02220", "02020", "02225"]
    (tmp_path / "p.txt").write_text("\n".join(rows))
    first = run("evolve regeneration --pattern p.txt --seed 1 --generations 1 --out p.cppn")
    assert (first["pattern"], first["notes"], first["solved"]) == (rows, [], False)
    assert run("evolve --resume p.cppn --genome g.json")["solved"]
    result = run("develop g.json regeneration --pattern p.txt --steps 10000")
    assert ["".join(map(str, row)) for row in result["final"]] == rows
    assert (result["stray"], result["fitness"]) == (0, 1)


def test_a_wound_is_made_at_step_100_and_heals(run):
    cells = healer()[1].pattern.cells
    is_cut = np.hypot(*(np.indices(cells.shape) - [[[3]], [[9]]])) <= 3
    assert (
        run("develop heart.json --wound 3,9,3 --steps 100")["final"] == (cells * ~is_cut).tolist()
    )
    assert run("develop heart.json --wound 3,9,3")["final"] == cells.tolist()


def test_a_picture_in_full_colour(run, tmp_path):
    down, across = np.indices((90, 120))
    alpha = 255 * (np.hypot(down - 45, across - 60) < 60)
    pixels = np.dstack([2 * across, 2 * down, 0 * down + 99, alpha]).astype(np.uint8)
    Image.fromarray(pixels).save(tmp_path / "p.png")
    result = run("evolve regeneration --pattern p.png --side 12 --seed 1 --genome g.json")
    assert result["solved"] and "pattern" not in result and "12×9" in result["notes"][0]
    final = np.array(run("develop g.json regeneration --pattern p.png --side 12")["final"])
    assert final.shape == (9, 12, 4) and final[4, 9] == pytest.approx(pixels[45, 95], abs=25)


def test_the_film_shows_growth_wound_and_healing_in_the_pictures_colours(run, tmp_path):
    run("develop heart.json --gif heart.gif --filmstrip heart.png")
    red = ImageColor.getrgb(healer()[1].palette[1])
    with Image.open(tmp_path / "heart.gif") as film:
        areas = [
            (np.array(f.convert("RGB")) == red).all(2).sum() for f in ImageSequence.Iterator(film)
        ]
    since_whole = areas[areas.index(areas[-1]) :]
    assert areas[0] == 0 and 0 < min(since_whole) < 0.85 * areas[-1]
    assert (tmp_path / "heart.png").stat().st_size


def test_a_study(run, tmp_path):
    [row] = run("study cross-regeneration --runs 2 --out s")["problems"]
    assert row["solved"] == 2 and len(list(tmp_path.glob("s/figures/*.png"))) == 2


def test_a_study_goes_on_with_its_pattern_in_other_colours(run, tmp_path):
    study = "study morphogenesis --pattern dot.png --generations 1 --jobs 1 --out s --runs"
    for runs, ink in ((1, "red"), (2, "green")):
        picture = Image.new("RGB", (3, 3), "white")
        picture.putpixel((1, 1), ImageColor.getrgb(ink))
        picture.save(tmp_path / "dot.png")
        assert run(f"{study} {runs}")["problems"][0]["runs"] == runs
    assert not list(tmp_path.glob("s/runs/*.damaged"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("develop heart.json --wound 3,9", "ROW,COLUMN,RADIUS"),
        ("develop heart.json --wound 3,nan,2", "ROW,COLUMN,RADIUS"),
        ("develop heart.json --wound 3,9,2 --steps 50", "made at step 100"),
        ("develop heart.json --steps 10001", "0 to 10,000"),
        ("develop heart.json swiss-morphogenesis", "a rule for regeneration"),
        ("develop heart.json fish-regeneration", "this picture needs"),
        ("develop heart.json --golly out", "no Golly form"),
        ("evolve heart-regeneration --position", "only chemicals"),
        ("evolve heart-regeneration --population 50", "search of its own"),
        ("evolve heart-regeneration --steps 50", "no number of steps"),
        ("study heart-regeneration --search both --out s", "search of its own"),
        ("evolve morphogenesis --pattern fox --side 24", "up to 21 cells"),
    ],
)
def test_mistakes_name_their_cause(run, capsys, tmp_path, line, cause):
    with pytest.raises(SystemExit):
        run(line)
    assert cause in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["heart.json"]
