"""What a task's file must give, and the checks on what its functions return."""

import numbers
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from engine.automata.own.code import TaskCode
from engine.automata.patterns import Cells
from engine.errors import UserError

MOST_STARTS, MOST_CELLS, MOST_STEPS = 1000, 128 * 128, 2000
MOST_CELL_STEPS = 5_000_000
"""In one development."""

Starts = dict[str, Cells]
"""Those that the file has not named are numbered, after a #."""


def starts_of(code: TaskCode, name: str, states: int, rng: np.random.Generator) -> Starts:
    return code.call(name, rng, partial(_read_starts, states))


def steps_of(code: TaskCode, start: Cells, chosen: int | None = None) -> int:
    """`chosen` takes the place of the file's own."""
    if chosen is None and callable(code.names.get("steps")):
        return code.call("steps", start.astype(int), partial(_read_steps, start))
    try:
        return _read_steps(start, chosen or code.names.get("STEPS"))
    except UserError as error:
        raise code.mistake("STEPS", f"or a function steps(start) {error}") from None


def score_of(code: TaskCode, frames: Cells) -> float:
    """It gets its own copy, in plain integers, which do not wrap round when subtracted."""
    return code.call("score", frames.astype(int), _read_score)


def _read_starts(states: int, given: Any) -> Starts:
    if isinstance(given, np.ndarray) and given.ndim == 2:
        raise UserError(
            "returned a 2D array, which could be one grid or several lines. "
            "Return [grid] or list(lines)."
        )
    if not isinstance(given, Iterable) or isinstance(given, str):
        raise UserError(f"must return a list of arrays, not {_brief(given)}.")
    grids = list(islice(given.values() if isinstance(given, Mapping) else given, MOST_STARTS + 1))
    if grids and not isinstance(given, Mapping) and np.ndim(grids[0]) == 0:
        raise UserError("returned one line of cells. Put it in a list: [line].")
    if not 0 < len(grids) <= MOST_STARTS:
        raise UserError(f"must return from 1 to {MOST_STARTS:,} starts.")
    cells = [_read_grid(np.asarray(grid), states) for grid in grids]
    if len({each.ndim for each in cells}) > 1:
        raise UserError("returned both lines and grids.")
    names = given if isinstance(given, Mapping) else (f"#{n + 1}" for n in range(len(cells)))
    return dict(zip(map(str, names), cells, strict=True))


def _read_grid(grid: np.ndarray, states: int) -> Cells:
    if grid.ndim not in (1, 2) or not 0 < grid.size <= MOST_CELLS:
        raise UserError(
            f"returned a start of shape {grid.shape}. A start is a line or a flat grid, of up to "
            f"{MOST_CELLS:,} cells."
        )
    if len(strays := grid[~np.isin(grid, range(states))]):
        stray = _brief(strays.tolist()[0])
        raise UserError(f"returned a cell of {stray}, but the states are 0 to {states - 1}.")
    return np.ascontiguousarray(grid, np.uint8)


def _read_steps(start: Cells, given: Any) -> int:
    most = min(MOST_STEPS, MOST_CELL_STEPS // start.size)
    if not (isinstance(given, numbers.Real) and given in range(1, most + 1)):
        raise UserError(f"must give a whole number from 1 to {most:,}, not {_brief(given)}.")
    return int(float(given))


def _read_score(given: Any) -> float:
    is_number = isinstance(given, numbers.Real | np.bool_) or (
        isinstance(given, np.ndarray) and given.ndim == 0
    )
    # Rounding can leave a perfect score a little to either side of 1.
    if not (is_number and 0 <= (score := round(float(given), 12)) <= 1):
        raise UserError(f"must return one number from 0 to 1, not {_brief(given)}.")
    return score


def _brief(value: object) -> str:
    if isinstance(value, np.ndarray) and value.ndim:
        return f"an array of shape {value.shape}"
    return (repr(value) if isinstance(value, str) else str(value))[:40]
