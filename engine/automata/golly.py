"""A rule and its starting pattern as files for Golly."""

import re
from itertools import product
from pathlib import Path

import numpy as np
from PIL import ImageColor

from engine.automata.pattern_files import to_rle
from engine.automata.patterns import STATE_COLOURS, Cells
from engine.automata.rule import fill_table, new_rule
from engine.automata.wiring import wiring_of
from engine.cppn.genome import Genome
from engine.cppn.network import compile_genome
from engine.errors import UserError
from engine.files import replacing

MOST_TRANSITIONS = 2**21
_CLOCKWISE = [(0, 0), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1)]


def golly_files(folder: Path, name: str) -> tuple[Path, Path]:
    """Golly finds a rule by its name, which allows only letters, digits, - and _."""
    stem = "CPPN-" + (re.sub(r"[^A-Za-z0-9_]+", "-", name).strip("-")[:60] or "rule")
    return folder / f"{stem}.rule", folder / f"{stem}.rle"


def write_golly(genome: Genome, start: Cells, wraps: bool, folder: Path, name: str) -> None:
    rule_file, pattern_file = golly_files(folder, name)
    if start.ndim != 2:
        raise UserError("This rule has no Golly form: Golly's rule tables are two-dimensional.")
    table = _rule_text(genome, rule_file.stem)
    rows, columns = start.shape
    grid = f"{rule_file.stem}:T{columns},{rows}" if wraps else rule_file.stem
    folder.mkdir(parents=True, exist_ok=True)
    for path, text in ((rule_file, table), (pattern_file, to_rle(start, grid))):
        with replacing(path) as draft:
            draft.write_text(text, encoding="ascii")


def _rule_text(genome: Genome, name: str) -> str:
    wiring, states = wiring_of(genome, 2), len(genome.outputs)
    offsets = wiring.offsets(2)
    if wiring.position:
        raise UserError("This rule has no Golly form: it reads each cell's position.")
    if wiring.neighbourhood == "radius-2":
        raise UserError("This rule has no Golly form: it reads cells two steps away.")
    if states ** len(offsets) > MOST_TRANSITIONS:
        raise UserError(f"This rule's table for Golly would have over {MOST_TRANSITIONS:,} lines.")
    rule = new_rule(compile_genome(genome), wiring.state_values(states), states ** len(offsets))
    fill_table(rule)
    golly_order = [offsets.index(offset) for offset in _CLOCKWISE if offset in offsets]
    following = np.transpose(rule.table.reshape((states,) * len(offsets)), golly_order).ravel()
    neighbourhoods = product("01234567"[:states], repeat=len(offsets))
    lines = [
        f"@RULE {name}",
        "Evolved with CPPN Explorer.",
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
