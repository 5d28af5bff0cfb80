import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from engine.automata.files.pattern_files import read_pattern, to_rle
from engine.automata.patterns import built_in
from engine.automata.pictures import picture_of
from engine.errors import UserError

ROWS = ("0120", "1103", "0020")
CELLS = np.array([list(row) for row in ROWS], np.uint8)


def read(tmp_path, content, name="pattern.txt", **options):
    (tmp_path / name).write_bytes(content)
    return read_pattern(tmp_path / name, **options).pattern.rows


def png(pixels, scale=1):
    picture = Image.fromarray(np.kron(pixels, np.ones((scale, scale, 1))).astype(np.uint8))
    picture.save(content := io.BytesIO(), "PNG")
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        b"0120\n1103\n0020",
        b"0120\r\n1103\r\n0020\r\n",
        b"0120\r1103\r0020\r",
        b"\xef\xbb\xbf0120\n1103\n0020\n",
        "0120\r\n1103\r\n0020\r\n".encode("utf-16"),
        b"\n# a comment\n 0 1 2 0 \n\n1\t1\t0\t3\n0, 0, 2, 0\n\n",
        b'"0";"1";"2";"0";\n1;1;0;3;\n0;0;2;0;\n;;;;\n',
        b"0.0,1.0,2.0,0.0\n1.000e+00,1,0,3\n0,0,2,0\n",
        b"#N name\nx = 4, y = 3, rule = Any\n.AB$2A.C$2.\nB!\n",
        to_rle(CELLS, "Any").encode(),
    ],
)
def test_text_as_people_save_it(tmp_path, content):
    assert read(tmp_path, content) == ROWS


@pytest.mark.parametrize("scale", [1, 3, 16])
@pytest.mark.parametrize("background", [(255, 255, 255, 255), (0, 0, 0, 255), (9, 9, 9, 0)])
def test_pixel_art_at_any_scale_and_on_any_background(tmp_path, scale, background):
    palette = np.array([background, (200, 0, 0, 255), (0, 90, 0, 255), (0, 0, 99, 255)])
    assert read(tmp_path, png(palette[CELLS], scale), "art.PNG") == ROWS


def test_the_programs_own_pictures_keep_their_states(tmp_path):
    picture_of(built_in("nordic").cells[2:], 70).save(tmp_path / "nordic.png")
    assert read_pattern(tmp_path / "nordic.png").pattern.rows == built_in("nordic").rows[2:]


def test_the_cell_size_can_be_given(tmp_path):
    picture_of(built_in("tricolor").cells, 60).save(tmp_path / "flag.png")
    assert (
        read_pattern(tmp_path / "flag.png", cell_pixels=10).pattern.rows
        == built_in("tricolor").rows
    )


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"010\n01\n", "line 2 has 2 cells, but line 1 has 3"),
        ("a.txt", b"019\n", "'9' where a state from 0 to 7"),
        ("a.csv", b"#DIV/0!,1\n1,1\n", "line 1 has '#DIV/0!'"),
        ("a.csv", b"1,,1\n", "a blank cell"),
        ("a.txt", b"000\n", "every cell is 0"),
        ("a.txt", b"", "empty"),
        ("a.txt", b"1" * 65, "limit is 64"),
        ("a.rle", b"x = 3, y = 3\n999999999o!", "limit of 64"),
        ("a.rle", b"x = 3, y = 3\nbo$2b", "cut short"),
        ("a.png", b"010", "not a picture"),
        ("a.png", png(np.random.default_rng(0).integers(0, 255, (50, 50, 3))), "photograph"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_bad_patterns_name_their_cause(tmp_path, name, content, cause):
    with pytest.raises(UserError, match=cause):
        read(tmp_path, content, name)


@given(st.sampled_from(["a.txt", "a.rle", "a.png"]), st.data())
def test_a_damaged_pattern_is_read_or_refused(tmp_path_factory, name, data):
    sound = {
        "a.txt": b"0 1 2\n1 1 0\n",
        "a.rle": to_rle(CELLS, "R").encode(),
        "a.png": png(np.dstack([CELLS * 60] * 3)),
    }
    start, junk = data.draw(st.integers(0, len(sound[name]))), data.draw(st.binary(max_size=4))
    try:
        assert read(
            tmp_path_factory.getbasetemp(),
            sound[name][:start] + junk + sound[name][start + 2 :],
            name,
        )
    except UserError as error:
        assert str(error).startswith(f"{name}: ")
