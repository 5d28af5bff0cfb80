"""Development on the unbounded plane.

Only the box round the live cells exists. For each sweep it is laid out flat with just enough
quiescent cells between its rows that every flat index is one cell or one placement, which turns
the sweep into a few long loops that the compiler vectorises.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.automata.kernels.rule import UNKNOWN, Rule, decide, decide_code, table_size
from engine.automata.patterns import Cells, live_box
from engine.automata.wiring import Wiring
from engine.kernels import inner_kernel, kernel, signed


class Plane(NamedTuple):
    offsets: NDArray[np.int64]
    """(neighbours, 2): rows down and columns right."""
    radius: int
    table_size: int
    middle_row: float
    middle_column: float
    """Of the start, for position inputs."""


class Colony(NamedTuple):
    cells: Cells
    """Cropped to the live cells."""
    top: int
    left: int
    """Its corner, counted from the corner of the pattern it started as."""


def plane_of(shape: tuple[int, ...], wiring: Wiring, states: int) -> Plane:
    """`shape` is the start's."""
    offsets = np.array(wiring.offsets(2), np.int64)
    size = 0 if wiring.position else table_size(states, len(offsets))
    return Plane(offsets, int(offsets.max()), size, (shape[0] - 1) / 2, (shape[1] - 1) / 2)


def colony_from(cells: Cells) -> Colony:
    rows, columns = live_box(cells)
    return Colony(cells[rows, columns].copy(), rows.start, columns.start)


@inner_kernel
def _copy(source: Cells, start: int, target: Cells, at: int, count: int) -> None:
    for i in range(count):
        target[np.uint64(at + i)] = source[np.uint64(start + i)]


@kernel
def spread_out(cells: Cells, rows_apart: int, columns_apart: int) -> Cells:
    """Flat, with `columns_apart` zeros before each row and `rows_apart` rows above and below."""
    height, width = cells.shape
    stride = width + columns_apart
    flat = np.zeros((height + 2 * rows_apart) * stride + columns_apart, np.uint8)
    source = cells.ravel()
    for row in range(height):
        _copy(source, row * width, flat, (row + rows_apart) * stride + columns_apart, width)
    return flat


@inner_kernel
def _is_dead(flat: Cells, start: int, stride: int, count: int) -> bool:
    for i in range(count):
        if flat[np.uint64(start + i * stride)]:
            return False
    return True


@kernel
def colony_of(flat: Cells, height: int, width: int, top: int, left: int) -> Colony:
    first_row, end_row, first_column, end_column = 0, height, 0, width
    while first_row < end_row and _is_dead(flat, first_row * width, 1, width):
        first_row += 1
    while first_row < end_row and _is_dead(flat, (end_row - 1) * width, 1, width):
        end_row -= 1
    while first_column < end_column and _is_dead(flat, first_column, width, height):
        first_column += 1
    while first_column < end_column and _is_dead(flat, end_column - 1, width, height):
        end_column -= 1
    rows, columns = end_row - first_row, end_column - first_column
    if rows == height and columns == width:
        return Colony(flat.reshape(height, width), top, left)
    live = np.empty(rows * columns, np.uint8)
    for row in range(rows):
        _copy(flat, (first_row + row) * width + first_column, live, row * columns, columns)
    return Colony(live.reshape(rows, columns), top + first_row, left + first_column)


@kernel
def step_plane(rule: Rule, plane: Plane, colony: Colony) -> Colony:
    radius, count = plane.radius, len(plane.offsets)
    height, width = colony.cells.shape[0] + 2 * radius, colony.cells.shape[1] + 2 * radius
    top, left = colony.top - radius, colony.left - radius
    flat = spread_out(colony.cells, 2 * radius, 2 * radius)
    following = np.zeros(height * width, np.uint8)
    reach = np.empty(count, np.uint64)
    for n in range(count):
        reach[n] = (plane.offsets[n, 0] + radius) * width + plane.offsets[n, 1] + radius

    table = rule.table
    if len(table):
        codes = np.zeros(len(following), np.uint32)
        states = np.uint32(rule.network.outputs)
        for n in range(count):
            neighbour = flat[reach[n] :]
            for cell in range(len(codes)):
                codes[cell] = np.uint32(codes[cell] * states) + np.uint32(neighbour[cell])
        for cell in range(len(codes)):
            state = table[codes[cell]]
            if state == UNKNOWN:
                state = np.uint8(decide_code(rule, signed(codes[cell])))
                table[codes[cell]] = state
            following[cell] = state
        return colony_of(following, height, width, top, left)

    middle_row, middle_column = plane.middle_row, plane.middle_column
    for cell in range(len(following)):
        alive = False
        for n in range(count):
            state = flat[np.uint64(cell) + reach[n]]
            alive |= state != 0
            rule.slots[n] = rule.state_values[state]
        if alive:
            if rule.network.inputs > count:
                x = (left + cell % width - middle_column) / max(middle_column, 1.0)
                y = (top + cell // width - middle_row) / max(middle_row, 1.0)
                rule.slots[count], rule.slots[count + 1] = x, y
                rule.slots[count + 2] = math.sqrt(x * x + y * y)
            following[cell] = decide(rule)
    return colony_of(following, height, width, top, left)
