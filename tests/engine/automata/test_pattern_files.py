import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.automata.files.life_formats import to_rle
from engine.automata.files.pattern_files import DRAWING, drawing_file, read_pattern, read_text
from engine.automata.patterns import ColourPicture, Pattern, cropped
from engine.errors import UserError

SAMPLES = Path(__file__).parents[2] / "data" / "patterns"
EXPECTED = json.loads((SAMPLES / "expected.json").read_text())
REFUSALS = {
    "glider_106.lif": "Life 1.06",
    "glider.mc": "macrocell",
    "pandas_labels.csv": "labels",
    "one_line_list.txt": "on one line",
}
ROWS = ("0120", "1103", "0020")
CELLS = np.array([list(row) for row in ROWS], np.uint8)
GLIDER = ("010", "001", "111")


def read(tmp_path, content, name="pattern.txt", **options):
    (tmp_path / name).write_bytes(content)
    return read_pattern(tmp_path / name, **options)


@pytest.mark.parametrize("in_colour", [False, True])
@pytest.mark.parametrize("name", [name for name in EXPECTED if "rows" in EXPECTED[name]])
def test_each_sample_gives_its_rows(name, in_colour):
    expected = EXPECTED[name]
    if expected.get("may_refuse"):
        with pytest.raises(UserError, match=REFUSALS[name]):
            read_pattern(SAMPLES / name, in_colour=in_colour)
    else:
        reading = read_pattern(SAMPLES / name, side=expected.get("side"), in_colour=in_colour)
        assert list(reading.pattern.rows) == expected["rows"]


def test_ten_colours_merge_unless_the_task_takes_them():
    pattern, notes = read_pattern(SAMPLES / "sprite_ten_colours.png")
    assert pattern.states == 8 and notes == ("Merged 9 colours into 7, for 8 states.",)
    picture, notes = read_pattern(SAMPLES / "sprite_ten_colours.png", in_colour=True)
    assert len(np.unique(picture.pixels.reshape(-1, 4), axis=0)) == 10 and not notes
    is_red = picture.pixels[..., 0] > 100
    assert not set(pattern.cells[is_red]) & set(pattern.cells[~is_red])


@pytest.mark.parametrize(
    "content",
    [
        b"0120\n1103\n0020",
        b"0120\r\n1103\r\n0020\r\n",
        b"0120\r1103\r0020\r",
        b"\xef\xbb\xbf0120\n1103\n0020\n",
        "0120\r\n1103\r\n0020\r\n".encode("utf-16"),
        b"\n# a comment\n 0 1 2 0 \n\n1\t1\t0\t3\n0, 0, 2, 0\n\n",
        b"####\n\t0120\n1103\t# the middle\n\t\n0020\n",
        b'"0";"1";"2";"0";\n1;1;0;3;\n0;0;2;0;\n;;;;\n',
        b"0.0,1.0,2.0,0.0\n1.000e+00,1,0,3\n0,0,2,0\n",
        b"0,0;1,0;2,0;0,0\n1,0;1,0;0,0;3,0\n0,0;0,0;2,0;0,0\n",
        b"[\n [0, 1, 2, 0],\n [1, 1, 0, 3],\n [0, 0, 2, 0],\n]\n",
        b"[[0 1 2 0]\n [1 1 0 3]\n [0 0 2 0]]\n",
        b"#N name\nx = 4, y = 3, rule = Any\n.AB$2A.C$2.\nB!\n",
        to_rle(CELLS, "Any").encode(),
    ],
)
def test_text_as_people_save_it(tmp_path, content):
    pattern, notes = read(tmp_path, content)
    assert pattern.rows == ROWS and not notes


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("seed", range(12))
def test_a_spreadsheets_blank_cells_are_zeros(separator, seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(2, 7, 2)
    cells = rng.integers(1, 4, shape) * (rng.random(shape) < 0.4)
    cells[0, 0] = 1
    text = "\r\n".join(separator.join(str(state or "") for state in row) for row in cells)
    assert np.array_equal(read_text(text, "sheet").pattern.cells, cells)


@pytest.mark.parametrize(
    ("text", "rows", "note"),
    [
        ("1\n1,1\n1,1,1", ("100", "110", "111"), "Blank cells"),
        ("1,0,1\n,,\n0,,1", ("101", "000", "001"), "Blank cells"),
        ("0,1,2\n0,1,0\n1,1,1", ("012", "010", "111"), "like a header"),
        ("x = 2, y = 1\npAX!", ("21",), "24 as 1, 25 as 2"),
        ("x = 3, y = 900\n800$500bo$501bo$499b3o!", GLIDER, "cropped"),
        ("x = 3, y = 3\nbo$2b?2bo$3o!", ("01000", "00001", "11100"), "Skipped ?"),
    ],
)
def test_what_is_not_plain_gets_a_note(text, rows, note):
    reading = read_text(text, "a")
    assert reading.pattern.rows == rows and note in " ".join(reading.notes)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("0 3\n3 0", ("03", "30")),
        ("x = 4, y = 3\n$bo!", ("0000", "0100", "0000")),
        ("bo$2bo$3o!\nFound in 1969.", GLIDER),
        ("!Name: two\n.O\n\n*..\n\n", ("010", "000", "100")),
        (".#.\n..#\n###", GLIDER),
        ("# A glider\n. X .\n. . X\nX X X", GLIDER),
    ],
)
def test_the_form_is_told_from_the_text(text, rows):
    assert read_text(text, "a") == (Pattern(name="a", rows=rows), ())


@pytest.mark.skipif(not shutil.which("bgolly"), reason="needs Golly")
@pytest.mark.parametrize("seed", range(10))
def test_golly_reads_the_same_cells(tmp_path, seed):
    rng = np.random.default_rng(seed)
    runs = rng.choice(["o", "b", "2o", "3b", "x", "2y", ".", "$", "2$", "\n", "z"], 30)
    dots = rng.choice([*".O.O", "\n", "\n\n"], 40)
    files = {"a.rle": f"x = 1, y = 1\no{''.join(runs)}!\n", "a.cells": f"!A\nO{''.join(dots)}\n"}
    for name, text in files.items():
        ours = read(tmp_path, text.encode(), name).pattern.cells
        command = ["bgolly", "-m", "0", "-o", "out.rle", name]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=30)
        assert np.array_equal(cropped(ours), read_pattern(tmp_path / "out.rle").pattern.cells)


@pytest.mark.parametrize(
    "drawing",
    [
        Pattern(name=DRAWING, rows=ROWS),
        Pattern(name=DRAWING, rows=("030", "333"), palette=("", "#102030", "", "#ff0000")),
        ColourPicture.of(np.full((60, 50, 4), 255, np.uint8), DRAWING),
        ColourPicture.of(np.random.default_rng(0).integers(0, 256, (9, 64, 4), np.uint8), DRAWING),
    ],
)
def test_a_saved_drawing_reads_back_the_same(tmp_path, drawing):
    suffix, content = drawing_file(drawing)
    assert read(tmp_path, content, DRAWING + suffix, in_colour=True) == (drawing, ())


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"010\n01\n", "line 2 has 2 cells, but line 1 has 3"),
        ("a.txt", b"019\n", "'9' where a state from 0 to 7"),
        ("a.csv", b"#DIV/0!,1\n1,1\n", "line 1 has '#DIV/0!'"),
        ("a.csv", b'"","V1","V2"\n"1",0,1\n"2",1,1\n', "line 1 has 'V1'"),
        ("a.txt", b"[0 1 0; 0 0 1; 1 1 1]", "on one line"),
        ("a.txt", b"000\n", "every cell is 0"),
        ("a.txt", b"", "empty"),
        ("a.txt", b"1" * 65, "limit is 64"),
        ("a.txt", b"#Life 1.05\n#P 0 0\n.*\n", "Life 1.05"),
        ("a.lif", b"1 0\n2 1\n", "Save it from Golly as RLE"),
        ("a.cells", b" O\n  O\nOOO\n", "dead cells are spaces"),
        ("a.cells", b".O\n.?\n", "line 2 has '?'"),
        ("a.rle", b"x = 3, y = 3\n999999999o!", "limit of 64"),
        ("a.rle", b"x = 3, y = 3\nbo$2b", "cut short"),
        ("a.rle", b"x = 8, y = 1\nABCDEFGH!", "9 states"),
        ("a.rle", b"x = 3, y = 3\n!", "no live cells"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_bad_patterns_name_their_cause(tmp_path, name, content, cause):
    with pytest.raises(UserError, match=cause):
        read(tmp_path, content, name)


@settings(derandomize=True)
@given(st.sampled_from(sorted(EXPECTED)), st.data())
def test_a_damaged_pattern_is_read_or_refused(tmp_path_factory, name, data):
    sound = (SAMPLES / name).read_bytes()
    start, junk = data.draw(st.integers(0, len(sound))), data.draw(st.binary(max_size=4))
    try:
        content = sound[:start] + junk + sound[start + 2 :]
        assert read(tmp_path_factory.getbasetemp(), content, name).pattern.rows
    except UserError as error:
        assert str(error).startswith(f"{name}: ")
