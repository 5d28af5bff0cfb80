import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps
from scipy import ndimage

from engine.automata.files.pattern_files import read_pattern, read_picture
from engine.automata.files.raster.choices import Choices
from engine.automata.files.raster.decoding import decode
from engine.automata.patterns import FLAGS, STATE_COLOURS, ColourPicture, built_in
from engine.automata.pictures import picture_of
from engine.errors import UserError

ROWS = ("00000", "01200", "01130", "00200", "00000", "00000")
CELLS = np.array([list(row) for row in ROWS], np.uint8)
INKS = [(200, 0, 0, 255), (0, 150, 0, 255), (0, 0, 120, 255), (250, 220, 0, 255)]
WHITE, BLACK, CLEAR = (255, 255, 255, 255), (0, 0, 0, 255), (9, 9, 9, 0)
NEAREST, BILINEAR = Image.Resampling.NEAREST, Image.Resampling.BILINEAR


def saved(image, kind="PNG", **options):
    image.save(content := io.BytesIO(), kind, **options)
    return content.getvalue()


def read(content, **choices):
    content = content if isinstance(content, bytes) else saved(content)
    return read_picture(decode(content, "picture"), Choices(**choices))


def art(cells=CELLS, background=WHITE, scale=1, method=NEAREST):
    image = Image.fromarray(np.array([background, *INKS], np.uint8)[cells])
    return image.resize([round(side * scale) for side in image.size], method)


def sprite(seed):
    """Ringed by its background, with its states in reading order."""
    rng = np.random.default_rng(seed)
    cells = np.pad(rng.integers(0, 5, rng.integers(6, 15, 2)), 1)
    cells[1, 1:5] = 1, 2, 3, 4
    return cells


def shaded(width, height):
    x, y = np.meshgrid(np.linspace(0, 1, width), np.linspace(0, 1, height))
    channels = [x, y, 0.5 + 0.5 * np.sin(9 * x * y)]
    return Image.fromarray((255 * np.dstack(channels)).astype(np.uint8))


def doodle(width, background="white", second="black"):
    image = Image.new("RGB", (1200, 800), background)
    ImageDraw.Draw(image).ellipse((500, 200, 900, 600), outline="black", width=width)
    ImageDraw.Draw(image).line((700, 300, 700, 500), second, width)
    return image


@pytest.mark.parametrize("scale", [1, 3, 16, 900])
@pytest.mark.parametrize(
    ("background", "shown"),
    [(WHITE, "#ffffff"), (BLACK, "#000000"), (CLEAR, ""), ((255, 0, 255, 255), "#ff00ff")],
)
def test_pixel_art_at_any_scale_and_on_any_background(scale, background, shown):
    image = art(background=background).quantize(4).resize((5 * scale, 6 * scale), NEAREST)
    pattern = read(saved(image, compress_level=1), in_colour=True).pattern
    assert pattern.rows == ROWS and pattern.palette == (shown, "#c80000", "#009600", "#000078")


@pytest.mark.parametrize(
    ("mode", "kind", "options"),
    [
        ("P", "PNG", {}),
        ("P", "GIF", {}),
        ("L", "PNG", {}),
        ("LA", "PNG", {}),
        ("RGB", "BMP", {}),
        ("RGB", "WEBP", {"lossless": True}),
        ("RGB", "PNG", {"transparency": WHITE[:3]}),
        ("L", "PNG", {"transparency": 255}),
        ("CMYK", "TIFF", {}),
        ("CMYK", "JPEG", {}),
        ("F", "TIFF", {}),
    ],
)
def test_every_format_and_mode(mode, kind, options):
    content = saved(art(scale=16).convert("RGB").convert(mode, dither=0), kind, **options)
    pattern = read(content, side=6).pattern
    assert pattern.rows == ROWS and bool(pattern.palette[0]) != ("transparency" in options)


@pytest.mark.parametrize("levels", [(65535, 0, 20000, 40000), (0, 1, 2, 3), (4095, 0, 900, 2000)])
@pytest.mark.parametrize("is_clear", [False, True])
def test_sixteen_bit_grey_keeps_its_levels(levels, is_clear):
    options = {"transparency": levels[0]} if is_clear else {}
    pattern = read(saved(Image.fromarray(np.array(levels, np.uint16)[CELLS]), **options)).pattern
    assert pattern.rows == ROWS and bool(pattern.palette[0]) != is_clear


@pytest.mark.parametrize("is_inverted", [False, True])
def test_one_bit_pictures_either_way_round(is_inverted):
    pattern = read(Image.fromarray((CELLS > 0) ^ is_inverted)).pattern
    assert np.array_equal(pattern.cells, CELLS > 0)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_turns_it_upright(kind, orientation):
    image = art(scale=16).convert("RGB")
    image.getexif()[0x0112] = {6: 8, 8: 6}.get(orientation, orientation)
    stored = ImageOps.exif_transpose(image)
    (exif := Image.Exif())[0x0112] = orientation
    assert read(saved(stored, kind, exif=exif), side=6).pattern.rows == ROWS


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP"])
def test_an_animation_gives_its_first_frame(kind):
    content = saved(art(), kind, save_all=True, append_images=[art(CELLS[::-1])], lossless=True)
    pattern, notes = read(content)
    assert pattern.rows == ROWS and "first of its frames" in notes[0]


@pytest.mark.parametrize("seed", range(12))
def test_an_uneven_enlargement_is_measured(seed):
    scale = np.random.default_rng(seed).uniform(5.5, 30)
    assert np.array_equal(read(art(sprite(seed), scale=scale)).pattern.cells, sprite(seed))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("in_colour", [False, True])
def test_a_spoilt_copy_with_its_true_side_gives_the_true_pattern(seed, in_colour):
    cells = sprite(seed)
    lined = np.array(art(cells, scale=9))
    lined[::9] = lined[:, ::9] = 190, 190, 190, 255
    copies = [
        art(cells, scale=7.3, method=BILINEAR),
        art(cells, CLEAR, 5, Image.Resampling.BICUBIC),
        art(cells, scale=12).filter(ImageFilter.GaussianBlur(1.5)),
        saved(art(cells, scale=11.4).convert("RGB"), "JPEG", quality=70),
        Image.fromarray(lined),
    ]
    for copy in copies:
        pattern = read(copy, side=max(cells.shape), in_colour=in_colour).pattern
        assert np.array_equal(pattern.cells, cells)


def test_pixel_art_in_a_screenshot_is_found():
    screen = Image.new("RGBA", (640, 400), WHITE)
    screen.paste(art(sprite(1), scale=7), (101, 58))
    assert np.array_equal(read(screen).pattern.cells, sprite(1)[1:-1, 1:-1])


@pytest.mark.parametrize("name", FLAGS)
def test_the_programs_own_pictures_keep_their_states(name):
    cells = built_in(name).cells
    image = picture_of(cells, 10 * max(cells.shape))
    for choices in ({"cell_pixels": 10}, {"side": max(cells.shape)}):
        assert read(image, **choices).pattern.rows == built_in(name).rows


@pytest.mark.parametrize("state", range(1, 8))
def test_a_picture_in_one_colour_has_two_states(state):
    pattern = read(picture_of((CELLS > 0) * np.uint8(state), 60)).pattern
    assert np.array_equal(pattern.cells, CELLS > 0)
    assert pattern.palette == (("", STATE_COLOURS[state]) if state > 1 else ())


@pytest.mark.parametrize(
    ("rows", "background", "expected"),
    [
        (("101", "111", "101"), WHITE, ("101", "111", "101")),
        (("012", "012", "012"), BLACK, ("012", "012", "012")),
        (("012", "012", "012"), (9, 99, 99, 255), ("123", "123", "123")),
        (("0010", "0110", "0000"), (9, 99, 99, 255), ("0010", "0110", "0000")),
        (("11", "11"), WHITE, ("11", "11")),
    ],
)
def test_the_background_where_the_figure_reaches_the_edge(rows, background, expected):
    cells = np.array([list(row) for row in rows], np.uint8)
    assert read(art(cells, background)).pattern.rows == expected


def test_the_background_can_be_chosen():
    assert read(art(), background="none").pattern.cells.all()
    pattern = read(art(), background=(190, 9, 9)).pattern
    assert np.array_equal(pattern.cells == 0, CELLS == 1) and pattern.palette[0] == "#c80000"


@pytest.mark.parametrize(
    ("size", "side", "shape"),
    [((40, 33), None, (33, 40)), ((41, 41), None, (32, 32)), ((300, 150), 24, (12, 24))],
)
def test_a_photograph_is_scaled_and_has_no_background(size, side, shape):
    picture = read(shaded(*size), side=side, in_colour=True).pattern
    expected = np.asarray(shaded(*size).resize(shape[::-1]), int)
    assert np.abs(picture.pixels[..., :3] - expected).max() < 8 and picture.pixels[..., 3].all()
    pattern, notes = read(shaded(*size), side=side)
    assert pattern.shape == shape and pattern.cells.all() and "for 8 states" in notes[-1]


def test_many_colours_and_soft_edges_come_through_unchanged():
    pixels = np.random.default_rng(0).integers(0, 256, (40, 33, 4), np.uint8)
    assert read(Image.fromarray(pixels), in_colour=True) == (ColourPicture.of(pixels), ())


def test_enlarged_art_in_many_colours_is_exact():
    image = shaded(50, 20).convert("RGBA")
    picture = read(image.resize((350, 140), NEAREST), in_colour=True).pattern
    assert np.array_equal(picture.pixels, image)


def test_transparent_pixels_leave_no_fringe():
    pixels = np.array(shaded(201, 201).convert("RGBA"))
    pixels[..., 1] = 0
    pixels[:, 100:] = 0, 255, 0, 0
    picture = read(Image.fromarray(pixels), side=20, in_colour=True).pattern
    assert picture.shape == (20, 20) and not picture.pixels[..., 1].any()


def test_only_the_outer_background_is_cleared_and_borders_are_cropped():
    image = Image.new("RGB", (900, 600), "white")
    image.paste(shaded(200, 200), (100, 300))
    image.paste("white", (170, 370, 230, 430))
    content = saved(image, "JPEG")
    cropped = read(content, in_colour=True).pattern.pixels
    assert cropped.shape == (32, 32, 4) and cropped[16, 16].min() > 245
    whole = read(content, side=30, in_colour=True).pattern.pixels
    assert whole.shape == (20, 30, 4) and not whole[:8, :, 3].any() and whole[13, 6, 3] == 255


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
@pytest.mark.parametrize("width", [1, 3, 20])
@pytest.mark.parametrize("side", [None, 48])
def test_a_doodles_lines_survive_in_two_states(kind, width, side):
    pattern = read(saved(doodle(width), kind), side=side, in_colour=True).pattern
    assert pattern.states == 2 and max(pattern.shape) == (side or 32)
    assert ndimage.label(pattern.cells, np.ones((3, 3)))[1] == 2
    assert ndimage.binary_fill_holes(pattern.cells).sum() > 2 * pattern.cells.sum()


def test_a_doodle_in_two_inks_keeps_both():
    assert read(doodle(2, second="red")).pattern.palette == ("#ffffff", "#000000", "#ff0000")
    pixels = read(doodle(2, second="red"), in_colour=True).pattern.pixels
    assert (pixels == (255, 0, 0, 255)).all(axis=2).sum() >= 16


def test_a_photographed_drawing_loses_its_unevenly_lit_paper():
    lit = np.asarray(doodle(5, "#e0d8c8")) * np.linspace(0.7, 1, 1200)[:, None]
    pattern, notes = read(saved(Image.fromarray(lit.astype(np.uint8)), "JPEG"))
    assert pattern.states == 2 and pattern.shape == (32, 32) and "paper" in notes[0]


@pytest.mark.parametrize("side", [30, 60, 200])
def test_a_smoothed_disc_has_two_states(side):
    image = Image.new("RGB", (4 * side, 4 * side), "white")
    ImageDraw.Draw(image).ellipse((side // 2, side // 2, 3 * side, 3 * side), "#c81e28")
    for kind in ("PNG", "JPEG"):
        assert read(saved(image.reduce(4), kind)).pattern.states == 2


def test_the_number_of_colours_can_be_lowered():
    assert read(art(sprite(0)), most_colours=2).pattern.states == 3
    assert read(shaded(90, 90), most_colours=3).pattern.states == 4


def deep_png(width, height, pixels=(), clear=(0, 0, 0)):
    """16-bit RGB, which Pillow does not write."""
    chunks = [
        b"IHDR" + struct.pack(">IIBB3x", width, height, 16, 2),
        b"tRNS" + np.array(clear, ">u2").tobytes(),
        b"IDAT" + zlib.compress(b"\0" + np.array(pixels, ">u2").tobytes()),
        b"IEND",
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks
    )


def test_a_sixteen_bit_colour_can_be_transparent():
    pixels = [(65535, 0, 0), (0x1234, 0x8000, 0x4321), (0, 0, 65535)]
    assert read(deep_png(3, 1, pixels, clear=pixels[1])).pattern.rows == ("102",)


@pytest.mark.parametrize(
    ("name", "content", "options", "cause"),
    [
        ("a.png", b"010", {}, "not a picture"),
        ("a.heic", b"010", {}, "Save it as PNG or JPEG"),
        ("a.jpg", saved(shaded(99, 99), "JPEG")[:-300], {}, "cut short"),
        ("a.png", deep_png(16000, 10000), {}, "150 megapixels"),
        ("a.png", deep_png(90000, 90000), {}, "150 megapixels"),
        ("a.png", saved(Image.new("RGBA", (9, 9))), {}, "every pixel is transparent"),
        ("a.png", saved(Image.new("RGB", (99, 70), "white")), {}, "all of it is background"),
        ("a.png", saved(art()), {"side": 65}, "from 1 to 64"),
        ("a.png", saved(art()), {"cell_pixels": 0}, "at least one pixel"),
        ("a.png", saved(art()), {"cell_pixels": 1, "side": 5}, "not both"),
        ("a.png", saved(art(scale=20)), {"cell_pixels": 1}, "100×120 cells"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_bad_pictures_name_their_cause(tmp_path, name, content, options, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=cause):
        read_pattern(tmp_path / name, **options)


@pytest.mark.parametrize("seed", range(60))
def test_any_picture_gives_cells_of_the_size_asked_for(seed):
    rng = np.random.default_rng(seed)
    levels = rng.integers(1, 256, (rng.choice([2, 9, 300]), 4), np.uint8)
    image = Image.fromarray(levels[rng.integers(len(levels), size=rng.integers(1, 12, 2))])
    image = image.convert(rng.choice(["RGB", "RGBA"]))
    image = image.resize(rng.choice([1, 2, 13, 50, 170], 2).tolist(), int(rng.integers(4)))
    side, in_colour = int(rng.integers(1, 40)), bool(seed % 2)
    assert max(read(image, side=side, in_colour=in_colour).pattern.shape) == side
    assert read(image).pattern.cells.any()
