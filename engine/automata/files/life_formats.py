"""The Life community's formats, read as Golly reads them: RLE, and rows of dots (`.cells`)."""

import re
import textwrap
from itertools import groupby

import numpy as np

from engine.automata.patterns import LONGEST_SIDE, MOST_STATES, Cells
from engine.errors import UserError

_HEADER = re.compile(r"x\s*=\s*(\d{1,9})\s*,\s*y\s*=\s*(\d{1,9})", re.IGNORECASE)
_RUN = re.compile(r"(\d{0,9})([p-y]?[A-X]|.)")
_DOT_COMMENT = re.compile(r"\s*(!|#[ A-Za-z].*[^.*#OoXx\s]|#[CDN]\s*$)")
_UNREAD_FORMATS = {
    "Life 1.06, a list of coordinates": r"#\s*Life\s*1\.06",
    "Life 1.05": r"#\s*Life\s*1\.05|#P\s+-?\d+\s+-?\d+\s*\n[.*]",
    "Golly's macrocell format": r"\[M2\]",
    "MCell's format": r"#MCell",
}

_Run = tuple[int, int, int, int]
"""The row, first column, length and state of some live cells."""


def refuse_other_formats(text: str) -> None:
    """Some of them would pass for rows of digits or dots."""
    for name, signature in _UNREAD_FORMATS.items():
        if re.search(f"^(?:{signature})", text, re.MULTILINE | re.IGNORECASE):
            raise UserError(f"it is in {name}, which is not read. Save it from Golly as RLE.")


def is_rle(lines: list[str]) -> bool:
    body = _without_comments(lines)
    return bool(body and re.match(r"[xX]\s*=|[\dbo]*[bo][\dbo]*[$!]", body[0]))


def from_rle(lines: list[str], notes: list[str]) -> Cells:
    lines = _without_comments(lines) or [""]
    header = _HEADER.match(lines[0])
    has_header = re.match(r"[xX]\s*=", lines[0]) is not None
    body, closed, _ = "".join("".join(lines[has_header:]).split()).partition("!")
    width, height = map(int, header.groups()) if header else (0, 0)
    runs: list[_Run] = []
    skipped = set()
    row = column = 0
    for digits, symbol in _RUN.findall(body):
        length = int(digits or 1) or 1
        if symbol == "$":
            row, column = row + length, 0
        elif (state := _state_of(symbol)) is None:
            skipped.add(symbol)
        else:
            if state:
                runs.append((row, column, length, state))
            column += length
            width, height = max(width, column), max(height, row + 1)
    if not closed:
        if not header or row + 1 < height:
            raise UserError("the RLE has no closing '!' and rows are missing, so it is cut short.")
        notes.append("The RLE has no closing '!', so it may be cut short.")
    if skipped:
        notes.append(f"Skipped {' '.join(sorted(skipped)[:8])}, which RLE does not use.")
    return _cells_of(runs, height, width, notes)


def to_rle(cells: Cells, rule: str) -> str:
    def encode(row: list[int]) -> str:
        runs = [(len(list(run)), ".ABCDEFG"[state]) for state, run in groupby(row)]
        return " ".join(f"{length if length > 1 else ''}{symbol}" for length, symbol in runs)

    body = " $ ".join(encode(row) for row in cells.tolist()) + " !"
    lines = [line.replace(" ", "") for line in textwrap.wrap(body, 70)]
    return "\n".join([f"x = {cells.shape[1]}, y = {cells.shape[0]}, rule = {rule}", *lines, ""])


def is_dots(lines: list[str]) -> bool:
    body = "".join(line for line in lines if not _DOT_COMMENT.match(line))
    return bool(re.fullmatch(r"[.*#OoXx\s]*", body) and re.search("[.*OoXx]", body))


def from_dots(lines: list[str], notes: list[str]) -> Cells:
    """A row may stop at its last live cell, so an empty line between rows is a dead row."""
    rows = []
    for number, line in enumerate(lines, 1):
        if _DOT_COMMENT.match(line):
            continue
        if odd := re.search(r"[^.*#OoXx\s]", line):
            raise UserError(f"line {number} has {odd[0]!r} where '.' or 'O' should be.")
        rows.append(line.rstrip())
    text = "\n".join(rows).strip("\n")
    if "." not in text and re.search(r"[ \t]", text):
        raise UserError("its dead cells are spaces; write each as '.'.")
    rows = ["".join(row.split()) for row in text.split("\n")]
    runs = [
        (row, live.start(), len(live[0]), 1)
        for row, symbols in enumerate(rows)
        for live in re.finditer(r"[^.]+", symbols)
    ]
    return _cells_of(runs, len(rows), max(map(len, rows)), notes)


def _without_comments(lines: list[str]) -> list[str]:
    return [bare for line in lines if (bare := line.partition("#")[0].strip())]


def _state_of(symbol: str) -> int | None:
    """A to X are 1 to 24, pA is 25, and a prefix that stands alone, such as x, is a live cell."""
    if "A" <= symbol[-1] <= "X":
        return 24 * "opqrstuvwxy".index(symbol[:-1]) + ord(symbol[-1]) - ord("A") + 1
    if "o" <= symbol <= "y":
        return 1
    return 0 if symbol in "b." else None


def _cells_of(runs: list[_Run], height: int, width: int, notes: list[str]) -> Cells:
    if not runs:
        raise UserError("the pattern is empty: it has no live cells.")
    top = left = 0
    if max(height, width) > LONGEST_SIDE:
        notes.append(f"Its {width}×{height} grid was cropped to the live cells.")
        top, left = runs[0][0], min(column for _, column, _, _ in runs)
        height = runs[-1][0] + 1 - top
        width = max(column + length for _, column, length, _ in runs) - left
    if max(height, width) > LONGEST_SIDE:
        raise UserError(
            f"the pattern is {width:,}×{height:,} cells, over the limit of {LONGEST_SIDE} a side."
        )
    numbers = _numbers_for(sorted({state for *_, state in runs}), notes)
    cells = np.zeros((height, width), np.uint8)
    for row, column, length, state in runs:
        cells[row - top, column - left :][:length] = numbers[state]
    return cells


def _numbers_for(states: list[int], notes: list[str]) -> dict[int, int]:
    if states[-1] < MOST_STATES:
        return {state: state for state in states}
    if len(states) >= MOST_STATES:
        raise UserError(f"it uses {len(states) + 1} states, and a pattern at most {MOST_STATES}.")
    numbers = {state: number for number, state in enumerate(states, 1)}
    changes = (f"{state} as {number}" for state, number in numbers.items() if state != number)
    notes.append(f"States were renumbered: {', '.join(changes)}.")
    return numbers
