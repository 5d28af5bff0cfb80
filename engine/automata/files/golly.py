"""A rule and its starting pattern as files for Golly."""

import hashlib
import re
from itertools import product
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from PIL import ImageColor

from engine.automata.chemicals import is_chemical
from engine.automata.files.life_formats import to_rle
from engine.automata.kernels.rule import fill_table, new_rule
from engine.automata.patterns import STATE_COLOURS, Cells
from engine.automata.wiring import wiring_of
from engine.cppn.genome import Genome
from engine.cppn.network import compile_genome
from engine.errors import UserError
from engine.files import replacing

MOST_TRANSITIONS = 2**21
_CLOCKWISE = [(0, 0), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1)]


def check_golly_form(genome: Genome, dimensions: int, is_plain_grid: bool = True) -> None:
    if is_chemical(genome):
        raise UserError("This rule has no Golly form: its cells hold chemicals, and not states.")
    if dimensions != 2:
        raise UserError("This rule has no Golly form: Golly's rule tables are two-dimensional.")
    if not is_plain_grid:
        raise UserError("This rule has no Golly form: its task has walls, or no quiescent state.")
    wiring = wiring_of(genome, 2)
    if wiring.position:
        raise UserError("This rule has no Golly form: it reads each cell's position.")
    if wiring.neighbourhood == "radius-2":
        raise UserError("This rule has no Golly form: it reads cells two steps away.")
    if len(genome.outputs) ** len(wiring.offsets(2)) > MOST_TRANSITIONS:
        raise UserError(f"This rule's table for Golly would have over {MOST_TRANSITIONS:,} lines.")


def write_golly(genome: Genome, start: Cells, wraps: bool, path: Path) -> None:
    """One zip. Golly's window installs the rule from it, and then opens the pattern."""
    check_golly_form(genome, start.ndim)
    if path.suffix.lower() != ".zip":
        raise UserError(f"{path.name}: an export for Golly ends in .zip.")
    _write_zip(_table(genome), start, wraps, path, _rule_name(path.stem))


def golly_files(folder: Path, name: str) -> tuple[Path, ...]:
    """The rule, the pattern and the zip that `write_golly_folder` writes."""
    return tuple(folder / f"{_rule_name(name)}{suffix}" for suffix in (".rule", ".rle", ".zip"))


def write_golly_folder(genome: Genome, start: Cells, wraps: bool, folder: Path, name: str) -> None:
    """The zip, and loose files for bgolly, which reads no zips."""
    check_golly_form(genome, start.ndim)
    table, rule = _table(genome), _rule_name(name)
    folder.mkdir(parents=True, exist_ok=True)
    for file, text in _texts(table, start, wraps, rule).items():
        with replacing(folder / file) as draft:
            draft.write_text(text, encoding="ascii")
    _write_zip(table, start, wraps, golly_files(folder, name)[-1], rule)


def _rule_name(name: str) -> str:
    """Golly allows only letters, digits, - and _. The prefix keeps clear of its own rules."""
    return "CPPN-" + (re.sub(r"[^A-Za-z0-9_]+", "-", name).strip("-")[:60] or "rule")


def _write_zip(table: str, start: Cells, wraps: bool, path: Path, rule: str) -> None:
    # Golly installs a rule over any other of its name, so each table gets a name of its own.
    rule += "-" + hashlib.sha256(table.encode()).hexdigest()[:10]
    with replacing(path) as draft, ZipFile(draft, "w", ZIP_DEFLATED) as archive:
        for file, text in _texts(table, start, wraps, rule).items():
            archive.writestr(file, text)


def _texts(table: str, start: Cells, wraps: bool, rule: str) -> dict[str, str]:
    rows, columns = start.shape
    return {
        f"{rule}.rule": f"@RULE {rule}\nEvolved with CPPN Explorer.\n{table}",
        f"{rule}.rle": to_rle(start, f"{rule}:T{columns},{rows}" if wraps else rule),
    }


def _table(genome: Genome) -> str:
    wiring, states = wiring_of(genome, 2), len(genome.outputs)
    offsets = wiring.offsets(2)
    rule = new_rule(compile_genome(genome), wiring.state_values(states), states ** len(offsets))
    fill_table(rule)
    golly_order = [offsets.index(offset) for offset in _CLOCKWISE if offset in offsets]
    following = np.transpose(rule.table.reshape((states,) * len(offsets)), golly_order).ravel()
    neighbourhoods = product("01234567"[:states], repeat=len(offsets))
    lines = [
        "@TABLE",
        f"n_states:{states}",
        f"neighborhood:{'Moore' if wiring.neighbourhood == 'moore' else 'vonNeumann'}",
        "symmetries:none",
        # A cell that no line matches keeps its state.
        *(
            f"{''.join(cells)}{state}"
            for cells, state in zip(neighbourhoods, following.tolist(), strict=True)
            if cells[0] != str(state)
        ),
        "@COLORS",
        *(f"{s} {' '.join(map(str, ImageColor.getrgb(STATE_COLOURS[s])))}" for s in range(states)),
    ]
    return "\n".join(lines) + "\n"
