"""One step of a chemical automaton, and the gradient through many.

A cell senses each chemical's value, its central difference along each axis, and its nearest
neighbours' mean less its value. The network's outputs are added to the chemicals, in all cells at
once. A cell is updated only within one cell, corners too, of a living one, and is emptied if not.
So only those cells are held, and the cost does not depend on the size of the dish.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.automata.chemicals import ALIVE, LIMIT
from engine.automata.chemistry.lanes import (
    LANES,
    Floats,
    add_to,
    clipped,
    floats,
    if_less,
    load,
    magnitude,
    splat,
    store,
    total,
)
from engine.automata.chemistry.layers import Layers
from engine.automata.chemistry.propagation import (
    BLOCK,
    Block,
    in_cache_lines,
    new_block,
    propagate,
    propagate_back,
    transposed,
)
from engine.kernels import inner_kernel, kernel

Indices = NDArray[np.int32]


class Dish(NamedTuple):
    """A flat grid whose outermost cells are a wall, and always empty."""

    is_inside: NDArray[np.uint8]
    strides: NDArray[np.int64]
    """For each axis, from the last."""
    rows_around: NDArray[np.int64]
    """The offsets of a cell's own row and those that touch it."""


class Tissue(NamedTuple):
    places: Indices
    chemicals: Floats
    """(1 + cells, chemicals), flat. The first row is zero, and stands for every empty cell."""
    origins: Indices
    """(cells, 1 + 2 × axes): the rows of each cell and its neighbours in the step before."""


class Aim(NamedTuple):
    """A chemical's error e is how far it lies outside `low` to `high`. The loss of a step is
    Σ weight × e² over the cells and chemicals."""

    low: Floats
    high: Floats
    """(cells of the dish, chemicals)."""
    weight: Floats
    empty_loss: float
    """Of a dish with nothing in it."""
    overflow: float
    """The weight, at every step, of the square of what lies outside ±1."""


@kernel
def _tissue_of(dense: Floats) -> Tissue:
    places, count = np.empty(len(dense), np.int32), 0
    for place in range(len(dense)):
        places[count] = place
        count += total(magnitude(load(dense, place * LANES))) != 0
    chemicals = floats((count + 1) * LANES)
    for cell in range(count):
        store(chemicals, (cell + 1) * LANES, load(dense, places[cell] * LANES))
    return Tissue(places[:count], chemicals, np.empty((0, 0), np.int32))


@inner_kernel
def _lay_out(tissue: Tissue, dense: Floats) -> None:
    for place in range(len(dense)):
        store(dense, place * LANES, 0.0)
    for cell in range(len(tissue.places)):
        store(dense, tissue.places[cell] * LANES, load(tissue.chemicals, (cell + 1) * LANES))


@inner_kernel
def _sense(before: Floats, origins: Indices, first: int, cells: int, block: Block) -> None:
    axes, slots = origins.shape[1] // 2, len(block.values) // BLOCK
    for cell in range(cells):
        own, around = load(before, origins[first + cell, 0] * LANES), splat(0.0)
        store(block.values, cell * slots, own)
        for axis in range(axes):
            behind = load(before, origins[first + cell, 1 + 2 * axis] * LANES)
            ahead = load(before, origins[first + cell, 2 + 2 * axis] * LANES)
            store(block.values, cell * slots + (1 + axis) * LANES, (ahead - behind) * 0.5)
            around = around + (ahead + behind)
        store(block.values, cell * slots + (1 + axes) * LANES, around * (0.5 / axes) - own)


@inner_kernel
def _blame_senses(before: Floats, origins: Indices, first: int, cells: int, block: Block) -> None:
    """The transpose of `_sense`."""
    axes, slots = origins.shape[1] // 2, len(block.blame) // BLOCK
    for cell in range(cells):
        of_mean = load(block.blame, cell * slots + (1 + axes) * LANES)
        add_to(before, origins[first + cell, 0] * LANES, load(block.blame, cell * slots) - of_mean)
        of_each = of_mean * (0.5 / axes)
        for axis in range(axes):
            of_slope = load(block.blame, cell * slots + (1 + axis) * LANES) * 0.5
            add_to(before, origins[first + cell, 1 + 2 * axis] * LANES, of_each - of_slope)
            add_to(before, origins[first + cell, 2 + 2 * axis] * LANES, of_each + of_slope)


@kernel
def _next(layers: Layers, dish: Dish, now: Tissue, block: Block, row_of: Indices) -> Tissue:
    """`row_of` has a zero for each cell of the dish, before and after."""
    is_near = np.zeros(len(row_of), np.uint8)
    for cell in range(len(now.places)):
        place = now.places[cell]
        row_of[np.uint32(place)] = cell + 1
        if now.chemicals[(cell + 1) * LANES] > ALIVE:
            for offset in dish.rows_around:
                for beside in (-1, 0, 1):
                    is_near[np.uint64(place + offset + beside)] = 1
    found, count = np.empty(len(row_of), np.int32), 0
    for place in range(len(row_of)):
        found[np.uint64(count)] = place
        count += is_near[place] & dish.is_inside[place]
    places = found[:count].copy()
    origins = np.empty((count, 1 + 2 * len(dish.strides)), np.int32)
    for cell in range(count):
        origins[cell, 0] = row_of[np.uint32(places[cell])]
        for axis in range(len(dish.strides)):
            origins[cell, 1 + 2 * axis] = row_of[np.uint64(places[cell] - dish.strides[axis])]
            origins[cell, 2 + 2 * axis] = row_of[np.uint64(places[cell] + dish.strides[axis])]
    for place in now.places:
        row_of[np.uint32(place)] = 0

    chemicals, slots = floats((count + 1) * LANES), layers.terms.shape[1]
    for first in range(0, count, BLOCK):
        cells = min(BLOCK, count - first)
        _sense(now.chemicals, origins, first, cells, block)
        propagate(layers, block, cells, False)
        for cell in range(cells):
            own = load(block.values, cell * slots)
            change = load(block.values, (cell + 1) * slots - LANES)
            following = clipped(own + change, splat(-LIMIT), splat(LIMIT))
            store(chemicals, (first + cell + 1) * LANES, following)
    return Tissue(places, chemicals, origins)


@kernel
def advance(layers: Layers, dish: Dish, dense: Floats, steps: int) -> None:
    """Run `dense`, which is (cells of the dish, chemicals), on in place."""
    layers, tissue = in_cache_lines(layers), _tissue_of(dense)
    block, row_of = new_block(layers), np.zeros(len(dense), np.int32)
    for _ in range(steps):
        tissue = _next(layers, dish, tissue, block, row_of)
    _lay_out(tissue, dense)


@kernel
def node_values(layers: Layers, dish: Dish, dense: Floats, slot: int) -> Floats:
    """For each cell of the dish, what a slot holds in the next step."""
    now, block, slots = _tissue_of(dense), new_block(layers), layers.terms.shape[1]
    following = _next(layers, dish, now, block, np.zeros(len(dense), np.int32))
    values = floats(len(dense))
    for first in range(0, len(following.places), BLOCK):
        cells = min(BLOCK, len(following.places) - first)
        _sense(now.chemicals, following.origins, first, cells, block)
        propagate(layers, block, cells, False)
        for cell in range(cells):
            values[following.places[first + cell]] = block.values[cell * slots + slot]
    return values


@kernel
def backpropagate(
    layers: Layers, dish: Dish, dense: Floats, aim: Aim, shares: Floats, gradient: Floats
) -> float:
    """Like `advance`, for a step for each of `shares`, which weigh the steps' losses.

    It returns the loss, and sets `gradient`. Who lives is taken as given.
    """
    layers, history = in_cache_lines(layers), [_tissue_of(dense)]
    block, row_of = new_block(layers), np.zeros(len(dense), np.int32)
    for _ in shares:
        history.append(_next(layers, dish, history[-1], block, row_of))
    _lay_out(history[-1], dense)

    turned, slots, sums = transposed(layers), layers.terms.shape[1], floats(len(gradient))
    blame, loss = floats(len(history[-1].chemicals)), 0.0
    for step in range(len(shares), 0, -1):
        now, before = history[step], history[step - 1].chemicals
        weight, blame_before = load(aim.weight, 0) * shares[step - 1], floats(len(before))
        losses = splat(0.0)
        # The values are worked out again, as keeping them takes ten times the memory.
        for first in range(0, len(now.places), BLOCK):
            cells = min(BLOCK, len(now.places) - first)
            _sense(before, now.origins, first, cells, block)
            propagate(layers, block, cells, True)
            for cell in range(cells):
                row = (first + cell + 1) * LANES
                value = load(now.chemicals, row)
                place = now.places[first + cell] * LANES
                low, high = load(aim.low, place), load(aim.high, place)
                error = value - clipped(value, low, high)
                excess = value - clipped(value, splat(-1.0), splat(1.0))
                if_empty = if_less(0.0, low, low, 0.0)
                penalty = error * error - if_empty * if_empty
                losses = losses + weight * penalty + excess * excess * aim.overflow
                own = load(blame, row) + (weight * error + excess * aim.overflow) * 2.0
                own = if_less(magnitude(value), LIMIT, own, 0.0)
                store(block.blame, (cell + 1) * slots - LANES, own)
                add_to(blame_before, now.origins[first + cell, 0] * LANES, own)
            propagate_back(layers, turned, block, cells, sums)
            _blame_senses(blame_before, now.origins, first, cells, block)
        blame, loss = blame_before, loss + total(losses) + shares[step - 1] * aim.empty_loss
    for at in range(0, len(gradient), LANES):
        store(gradient, at, load(sums, at))
    return loss
