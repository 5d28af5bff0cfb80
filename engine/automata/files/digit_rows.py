"""Rows of digits, as people type them and as spreadsheets and NumPy save them."""

import re

from engine.errors import UserError

_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A).*")
"""Not a spreadsheet's #DIV/0! or #N/A, which must not hide its row."""
_STATE = re.compile(r"[0-7]([.,]0*)?([eE][+-]?0+)?")
"""Spreadsheets and NumPy write 1 as 1.0, 1,0 or 1.000e+00."""
_TOGETHER = re.compile(r"\s*(\d{2,})[,;\s]*")

_Table = dict[int, list[str]]
"""The words of each row, by its line's number. A blank cell is an empty word."""


def from_digits(lines: list[str], notes: list[str]) -> list[list[int]]:
    table = _table_of(lines)
    _check_for_labels(list(table.values()), notes)
    for number, words in table.items():
        for word in words:
            if word and not _STATE.fullmatch(word):
                raise UserError(
                    f"line {number} has {word[:20]!r} where a state from 0 to 7 should be."
                )
    writes_zeros = any(word.startswith("0") for words in table.values() for word in words)
    if writes_zeros:
        table = _without_blank_margins(table)
    elif any(re.search(r"[,;\t]", lines[number - 1]) for number in table):
        # A spreadsheet may leave out the blank cells at the end of a row.
        width = max(map(len, table.values()))
        table = {number: words + [""] * (width - len(words)) for number, words in table.items()}
    _check_widths(table)
    if not all(map(all, table.values())):
        notes.append("Blank cells were read as state 0.")
    return [[int(word[:1] or 0) for word in words] for words in table.values()]


def _table_of(lines: list[str]) -> _Table:
    bare = {number: _COMMENT.sub("", line) for number, line in enumerate(lines, 1)}
    filled = [line for line in bare.values() if line.strip(',;"[] \t')]
    if not filled:
        raise UserError("the file holds no rows of cells.")
    if any(re.search(r"\d\s*\][\s,]*\[", line) for line in filled) or (
        len(filled) == 1 and re.search(r"\d[\s,]+\d\s*;\s*\d[\s,]+\d", filled[0])
    ):
        raise UserError("several rows are listed on one line; put each row on a line of its own.")
    tabbed = [line for line in filled if "\t" in line and not _TOGETHER.fullmatch(line)]
    has_tabs = bool(tabbed) and not re.search("[,;]", "".join(filled))
    table = {}
    for number, line in bare.items():
        text = re.sub(r'["\[\]]', "", line).strip(" " if has_tabs else None)
        # Neither a comment nor the bracket that closes a list is a blank row.
        if text.strip(",; \t") or (text and not re.search(r"[#\[\]]", lines[number - 1])):
            table[number] = _words_in(text.rstrip(",") if "]" in line else text, has_tabs)
    return table


def _words_in(text: str, has_tabs: bool) -> list[str]:
    if together := _TOGETHER.fullmatch(text):
        return list(together[1])
    if re.fullmatch(r"\d,0+([;\t]\d,0+)+", text):
        return re.split("[;\t]", text)
    return re.split(r" *\t *| +" if has_tabs else r"\s*[,;]\s*|\s+", text)


def _check_for_labels(rows: list[list[str]], notes: list[str]) -> None:
    def counts(words: list[str], least: int) -> bool:
        return len(words) >= least and any(
            words == [str(start + place) for place in range(len(words))] for start in (0, 1)
        )

    (corner, *top), left = rows[0], [words[0] for words in rows[1:]]
    if not corner.isdecimal() and counts(top, 2) and counts(left, 2):
        raise UserError(
            "its first row and column are labels, not cells. Save it without its header and index."
        )
    if counts(rows[0], 3) and left and not any(top[-1] in words for words in rows[1:]):
        notes.append("The first row counts up like a header, but was read as cells.")


def _without_blank_margins(table: _Table) -> _Table:
    filled = {number: words for number, words in table.items() if any(words)}
    places = [place for words in filled.values() for place, word in enumerate(words) if word]
    left, right = min(places), max(places) + 1
    return {
        number: words[left:right] if any(words) else [""] * (right - left)
        for number, words in table.items()
        if min(filled) <= number <= max(filled)
    }


def _check_widths(table: _Table) -> None:
    first, width = next((number, len(words)) for number, words in table.items())
    for number, words in table.items():
        if len(words) != width:
            raise UserError(
                f"the rows are ragged: line {number} has {len(words)} cells, "
                f"but line {first} has {width}."
            )
