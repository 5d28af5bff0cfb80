"""Development on a grid of any dimension, whose edges wrap round or are walls."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.automata.kernels.rule import UNKNOWN, Rule, decide, table_size
from engine.automata.patterns import Cells
from engine.automata.wiring import Wiring
from engine.kernels import inner_kernel, kernel


class Torus(NamedTuple):
    """Its cells are numbered in reading order."""

    neighbours: NDArray[np.uint32]
    """(cells, neighbours)."""
    positions: NDArray[np.float64]
    """(cells, position inputs), with no columns if cells do not know where they are."""
    table_size: int
    """With position inputs, each cell has its own stretch of the table."""
    is_quiescent: bool
    """Whether a cell that sees only state 0, and walls, stays 0 whatever the rule."""


def torus_of(
    shape: tuple[int, ...],
    wiring: Wiring,
    states: int,
    target_shape: tuple[int, ...],
    has_walls: bool = False,
    is_quiescent: bool = True,
) -> Torus:
    """Positions run from −1 to 1 across a `target_shape` in the middle, and on beyond it.

    With walls, a frame has one more cell at its end, in the state `states`, that stands for them.
    """
    places = np.indices(shape).reshape(len(shape), -1).T
    around = places[:, None] + np.array(wiring.offsets(len(shape)))
    neighbours = np.ravel_multi_index(tuple(np.moveaxis(around, -1, 0)), shape, mode="wrap")
    if has_walls:
        neighbours[((around < 0) | (around >= shape)).any(axis=2)] = len(places)
    positions = np.empty((len(places), 0))
    if wiring.position:
        positions = position_inputs(places - np.subtract(shape, target_shape) // 2, target_shape)
    size = table_size(states + has_walls, around.shape[1], len(places) if wiring.position else 1)
    return Torus(neighbours.astype(np.uint32, "C"), positions, size, is_quiescent)


def position_inputs(places: NDArray[np.int64], shape: tuple[int, ...]) -> NDArray[np.float64]:
    """x, y (and z) and distance for (n, dimensions) places counted from a pattern's corner."""
    middle = np.subtract(shape, 1) / 2
    scaled = ((places - middle) / np.maximum(middle, 1))[:, ::-1]
    return np.ascontiguousarray(np.column_stack([scaled, np.sqrt((scaled**2).sum(axis=1))]))


@inner_kernel
def _decide_cell(rule: Rule, torus: Torus, cells: Cells, cell: int) -> int:
    count = torus.neighbours.shape[1]
    alive = not torus.is_quiescent
    for n in range(count):
        state = cells[torus.neighbours[cell, n]]
        alive |= state != 0 and state < rule.network.outputs
        rule.slots[n] = rule.state_values[state]
    for n in range(torus.positions.shape[1]):
        rule.slots[count + n] = torus.positions[cell, n]
    return decide(rule) if alive else 0


@inner_kernel
def code_at(torus: Torus, cells: Cells, cell: int, states: int) -> np.uint64:
    """The entry of the rule's table that decides this cell."""
    code = np.uint64(cell if torus.positions.shape[1] else 0)
    for n in range(torus.neighbours.shape[1]):
        code = code * np.uint64(states) + cells[torus.neighbours[cell, n]]
    return code


@inner_kernel
def step_torus(rule: Rule, torus: Torus, cells: Cells, following: Cells) -> None:
    table = rule.table
    if len(table) == 0:
        for cell in range(len(torus.neighbours)):
            following[cell] = _decide_cell(rule, torus, cells, cell)
        return
    for cell in range(len(torus.neighbours)):
        code = code_at(torus, cells, cell, len(rule.state_values))
        if table[code] == UNKNOWN:
            table[code] = _decide_cell(rule, torus, cells, cell)
        following[cell] = table[code]


@kernel
def run_torus(rule: Rule, torus: Torus, start: Cells, steps: int) -> Cells:
    """(steps + 1, cells), with the wall's cell last whether there are walls or not."""
    frames = np.full((steps + 1, len(start) + 1), rule.network.outputs, np.uint8)
    for cell in range(len(start)):
        frames[0, cell] = start[cell]
    for step in range(steps):
        step_torus(rule, torus, frames[step], frames[step + 1])
    return frames
