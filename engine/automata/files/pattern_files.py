"""Reads a pattern from text or from a picture, and writes a drawing that reads back the same."""

import re
from pathlib import Path
from typing import NamedTuple

from engine.automata.files import life_formats
from engine.automata.files.digit_rows import from_digits
from engine.automata.files.raster.choices import Choices
from engine.automata.files.raster.decoding import Picture, decode, encode_cells
from engine.automata.patterns import ColourPicture, Pattern
from engine.errors import UserError, about
from engine.files import as_text, read_limited, read_text_file

PICTURE_SUFFIXES = (".png", ".gif", ".bmp", ".jpg", ".jpeg", ".jfif", ".webp", ".tif", ".tiff")
PATTERN_SUFFIXES = (".txt", ".csv", ".tsv", ".rle", ".cells", *PICTURE_SUFFIXES)
_OTHER_PICTURES = (".heic", ".heif", ".avif", ".svg", ".psd", ".ico")
_OTHER_PATTERNS = (".lif", ".life", ".mc", ".mcl")
KNOWN_SUFFIXES = (*PATTERN_SUFFIXES, *_OTHER_PICTURES, *_OTHER_PATTERNS)
"""With those for which `read_pattern` can at least say how to convert the file."""
DRAWING = "drawing"
"""The name of what a person has painted."""
_DRAWING_HEADER = re.compile(r"# drawing; colours:((?: (?:#[0-9a-f]{6}|-)){0,8})\s*")


class Reading(NamedTuple):
    pattern: Pattern | ColourPicture
    notes: tuple[str, ...]
    """Sentences that say what was done to get it."""


def read_pattern(
    path: Path, cell_pixels: int | None = None, side: int | None = None, in_colour: bool = False
) -> Reading:
    """The options are for pictures; see `Choices`. Only `in_colour` can give a `ColourPicture`."""
    source = open_source(path)
    if isinstance(source, Reading):
        return source
    with about(path.name):
        return read_picture(source, Choices(side, cell_pixels, in_colour))


def open_source(path: Path) -> Picture | Reading:
    """A picture can be read in many ways, and text in one."""
    name, suffix = as_text(path.stem), path.suffix.lower()
    with about(path.name):
        if suffix in _OTHER_PICTURES:
            raise UserError(f"{suffix[1:].upper()} pictures are not read. Save it as PNG or JPEG.")
        if suffix in PICTURE_SUFFIXES:
            return decode(read_limited(path, 256), name)
        text = read_text_file(path, 1)
        if text is None:
            raise UserError("this is not text; a picture needs a suffix such as .png.")
        return read_text(text, name, suffix)


def read_picture(picture: Picture, choices: Choices) -> Reading:
    from engine.automata.files.raster.conversion import convert  # SciPy is slow to import

    notes = list(picture.notes)
    return Reading(convert(picture, choices, notes), tuple(notes))


def read_text(text: str, name: str, suffix: str = "") -> Reading:
    life_formats.refuse_other_formats(text)
    lines = text.splitlines() or [""]
    notes: list[str] = []
    if suffix == ".rle" or life_formats.is_rle(lines):
        pattern = Pattern.of(life_formats.from_rle(lines, notes), name)
    elif suffix == ".cells" or life_formats.is_dots(lines):
        pattern = Pattern.of(life_formats.from_dots(lines, notes), name)
    elif suffix in _OTHER_PATTERNS:
        raise UserError(f"Life's {suffix} format is not read. Save it from Golly as RLE.")
    else:
        pattern = Pattern.of(from_digits(lines, notes), name)
    if header := _DRAWING_HEADER.fullmatch(lines[0]):
        palette = tuple(colour.strip("-") for colour in header[1].split())
        pattern = pattern.changed(name=DRAWING, palette=palette)
    return Reading(pattern, tuple(notes))


def drawing_file(drawing: Pattern | ColourPicture) -> tuple[str, bytes]:
    """A suffix and the content."""
    if isinstance(drawing, ColourPicture):
        return ".png", encode_cells(drawing)
    header = " ".join(["# drawing; colours:", *(colour or "-" for colour in drawing.palette)])
    return ".txt", "\n".join([header, *drawing.rows, ""]).encode()
