"""Reads a pattern from rows of digits, Golly RLE or a picture, and writes RLE."""

import io
import re
import textwrap
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from charset_normalizer import from_bytes
from PIL import Image, ImageColor

from engine.automata.patterns import (
    LONGEST_SIDE,
    MOST_STATES,
    STATE_COLOURS,
    Cells,
    ColourPicture,
    Pattern,
)
from engine.errors import UserError, about
from engine.files import as_text, read_limited

PICTURE_SUFFIXES = (".png", ".gif", ".bmp", ".jpg", ".jpeg", ".webp", ".tif", ".tiff")
PATTERN_SUFFIXES = (".txt", ".csv", ".tsv", ".rle", *PICTURE_SUFFIXES)
LONGEST_PICTURE_SIDE = 4096
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A).*")
"""Not a spreadsheet's #DIV/0! or #N/A, which must not hide its row."""
_SMALLEST_ENLARGEMENT = 10
_CLEAR, _BLACK, _WHITE = -1, 0x000000, 0xFFFFFF


class Reading(NamedTuple):
    pattern: Pattern | ColourPicture
    notes: tuple[str, ...]


def read_pattern(
    path: Path, cell_pixels: int | None = None, side: int | None = None, in_colour: bool = False
) -> Reading:
    """`cell_pixels` is the width of a cell in a picture; by default it is measured."""
    return Reading(_read(path, cell_pixels), ())


def _read(path: Path, cell_pixels: int | None) -> Pattern:
    if cell_pixels is not None and cell_pixels < 1:
        raise UserError("A cell is at least one pixel wide.")
    with about(path.name):
        if path.suffix.lower() in PICTURE_SUFFIXES:
            return Pattern.of(
                _from_picture(read_limited(path, 64), cell_pixels), as_text(path.stem)
            )
        text = from_bytes(read_limited(path, 1)).best()
        if text is None:
            raise UserError("this is not text; a picture needs a suffix such as .png.")
        lines = {
            number: line
            for number, whole in enumerate(str(text).splitlines(), 1)
            if (line := _COMMENT.sub("", whole).strip()).strip(',;" \t')
        }
        if not lines:
            raise UserError("the file holds no rows of cells.")
        is_rle = re.match(r"x\s*=", next(iter(lines.values()))) or path.suffix.lower() == ".rle"
        cells = _from_rle(list(lines.values())) if is_rle else _from_digits(lines)
        return Pattern.of(cells, as_text(path.stem))


def _from_digits(lines: dict[int, str]) -> list[list[int]]:
    rows: dict[int, list[int]] = {}
    for number, line in lines.items():
        words = re.split(r"\s*[,;]\s*|\s+", re.sub(r"[\"\[\]]", "", line).rstrip(",; \t").strip())
        if len(words) == 1 and words[0].isdecimal():
            words = list(words[0])
        rows[number] = [_state_in(word, number) for word in words]
    first, width = next((number, len(row)) for number, row in rows.items())
    for number, row in rows.items():
        if len(row) != width:
            raise UserError(
                f"the rows are ragged: line {number} has {len(row)} cells, "
                f"but line {first} has {width}."
            )
    return list(rows.values())


def _state_in(word: str, line: int) -> int:
    # Spreadsheets and NumPy write 1 as 1.0 or 1.000e+00.
    if re.fullmatch(r"[0-7](\.0*)?([eE][+-]?0+)?", word):
        return int(word[0])
    found = repr(word[:20]) if word else "a blank cell"
    raise UserError(f"line {line} has {found} where a state from 0 to 7 should be.")


def _from_rle(lines: list[str]) -> Cells:
    header = re.match(r"x\s*=\s*(\d{1,9})\s*,\s*y\s*=\s*(\d{1,9})", lines[0])
    body, closed, _ = "".join("".join(lines[1 if header else 0 :]).split()).partition("!")
    if not closed:
        raise UserError("the RLE has no closing '!', so it may be cut short.")
    width, height = map(int, header.groups()) if header else (0, 0)
    too_large = UserError(f"the pattern is over the limit of {LONGEST_SIDE} cells a side.")
    cells = np.zeros((LONGEST_SIDE, LONGEST_SIDE), np.uint8)
    row = column = 0
    for digits, symbol in re.findall(r"(\d{0,9})(.)", body):
        run = int(digits or 1)
        if symbol == "$":
            row, column = row + run, 0
            continue
        state = {"b": 0, "o": 1}.get(symbol, ".ABCDEFG".find(symbol))
        if state < 0:
            raise UserError(f"the RLE has {symbol!r}, which is not one of {MOST_STATES} states.")
        width, height = max(width, column + run), max(height, row + 1)
        if max(width, height) > LONGEST_SIDE:
            raise too_large
        cells[row, column : column + run] = state
        column += run
    if not (width and height):
        raise UserError("the RLE holds no cells.")
    return cells[:height, :width]


def to_rle(cells: Cells, rule: str) -> str:
    def encode(row: list[int]) -> str:
        runs = [(len(list(run)), ".ABCDEFG"[state]) for state, run in groupby(row)]
        return " ".join(f"{length if length > 1 else ''}{symbol}" for length, symbol in runs)

    body = " $ ".join(encode(row) for row in cells.tolist()) + " !"
    lines = [line.replace(" ", "") for line in textwrap.wrap(body, 70)]
    return "\n".join([f"x = {cells.shape[1]}, y = {cells.shape[0]}, rule = {rule}", *lines, ""])


def _from_picture(content: bytes, cell_pixels: int | None) -> Cells:
    try:
        picture = Image.open(io.BytesIO(content))
        if max(picture.size) > LONGEST_PICTURE_SIDE:
            raise UserError(f"the picture is over {LONGEST_PICTURE_SIDE} pixels a side.")
        rgba = picture.convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise UserError("this is not a picture, or it is damaged.") from None
    red, green, blue, alpha = (np.asarray(band, np.int32) for band in rgba.split())
    pixels = np.where(alpha < 128, _CLEAR, red << 16 | green << 8 | blue)
    size = cell_pixels or _cell_size(pixels)
    pixels = pixels[size // 2 :: size, size // 2 :: size]
    colours, first_seen = np.unique(pixels, return_index=True)
    if len(colours) > MOST_STATES:
        raise UserError(
            f"the picture has {len(colours):,} colours and a pattern at most {MOST_STATES}; "
            "it looks like a photograph, or was smoothed or saved as JPEG."
        )
    if max(pixels.shape) > LONGEST_SIDE:
        raise UserError(
            f"the picture has {pixels.shape[1]}×{pixels.shape[0]} cells; the limit is "
            f"{LONGEST_SIDE} a side. Pixel art must be enlarged by a whole number."
        )
    states = _states_of(colours[first_seen.argsort()].tolist())
    return np.array([[states[colour] for colour in row] for row in pixels.tolist()], np.uint8)


def _cell_size(pixels: np.ndarray) -> int:
    if max(pixels.shape) < _SMALLEST_ENLARGEMENT:
        return 1
    edges = [np.flatnonzero(np.diff(pixels, axis=axis).any(axis=1 - axis)) + 1 for axis in (0, 1)]
    return int(np.gcd.reduce(np.concatenate([*edges, pixels.shape])))


def _states_of(colours: list[int]) -> dict[int, int]:
    """`colours` are in reading order, which numbers them unless they are this program's own."""
    palette = {
        int.from_bytes(bytes(ImageColor.getrgb(colour))): state
        for state, colour in enumerate(STATE_COLOURS)
    }
    if _CLEAR in colours:
        palette[_CLEAR] = palette.pop(_WHITE)
    if all(colour in palette for colour in colours):
        return palette
    background = next((colour for colour in (_CLEAR, _WHITE, _BLACK) if colour in colours), None)
    live = [colour for colour in colours if colour != background]
    states = {colour: state for state, colour in enumerate(live, 1)}
    return states if background is None else {background: 0, **states}
