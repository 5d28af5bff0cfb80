"""A network's values for a block of cells at once, and their gradients."""

from typing import NamedTuple

import numpy as np

from engine.automata.chemistry.lanes import (
    LANES,
    Floats,
    add_product,
    add_to,
    clipped,
    floats,
    if_less,
    load,
    magnitude,
    splat,
    store,
)
from engine.automata.chemistry.layers import Layers
from engine.cppn.activations import activate, slope_of
from engine.kernels import inner_kernel, kernel

BLOCK = 32
"""Cells at a time, so that their values stay in the processor's nearest cache."""


class Block(NamedTuple):
    """Each array is (`BLOCK`, slots), flat."""

    values: Floats
    slopes: Floats
    """Of each node's function, where it was evaluated."""
    blame: Floats
    """The loss's gradient with respect to `values`."""


@kernel
def new_block(layers: Layers) -> Block:
    size = BLOCK * layers.terms.shape[1]
    return Block(floats(size), floats(size), floats(size))


@kernel
def in_cache_lines(layers: Layers) -> Layers:
    weights = floats(len(layers.weights))
    for at in range(0, len(weights), LANES):
        store(weights, at, load(layers.weights, at))
    return Layers(layers.spans, weights, layers.terms, layers.smooth)


@kernel
def transposed(layers: Layers) -> Floats:
    """Each matrix turned over in its place, without its biases."""
    turned = floats(len(layers.weights))
    for layer in range(len(layers.spans)):
        _, sources, _, width, at = layers.spans[layer]
        for source in range(sources):
            for node in range(width):
                turned[at + node * sources + source] = layers.weights[at + source * width + node]
    return turned


@inner_kernel
def propagate(layers: Layers, block: Block, cells: int, for_gradients: bool) -> None:
    """Fill the nodes' slots from the inputs'. `for_gradients`, the slopes are what is wanted."""
    values, slopes, terms, slots = block.values, block.slopes, layers.terms, layers.terms.shape[1]
    for layer in range(len(layers.spans)):
        source, sources, first, width, at = layers.spans[layer]
        if for_gradients and first + width == slots and _is_linear(layers, first):
            for cell in range(cells):
                store(slopes, cell * slots + first, 1.0)
            return
        for lane in range(0, width, LANES):
            bias = load(layers.weights, at + sources * width + lane)
            for cell in range(BLOCK):
                store(values, cell * slots + first + lane, bias)
        add_product(
            values, first, slots, values, source, slots, 1, layers.weights, at, width,
            cells, sources, width,
        )  # fmt: skip
        for slot in range(first, first + width, LANES):
            a, b, c = load(terms, slot), load(terms, slots + slot), load(terms, 2 * slots + slot)
            d, low = load(terms, 3 * slots + slot), load(terms, 4 * slots + slot)
            high = load(terms, 5 * slots + slot)
            for place in range(slot, cells * slots, slots):
                x = load(values, place)
                y = a + (b + d * x) * x + c * magnitude(x)
                store(values, place, clipped(y, low, high))
                if for_gradients:
                    slope = if_less(x, 0.0, b - c, b + c) + (d + d) * x
                    store(slopes, place, if_less(low, y, if_less(y, high, slope, 0.0), 0.0))
        for node in range(len(layers.smooth)):
            slot, code = layers.smooth[node]
            if first <= slot < first + width:
                for place in range(slot, cells * slots, slots):
                    drive = np.float64(values[place])
                    values[place] = activate(code, drive)
                    if for_gradients:
                        slopes[place] = slope_of(code, drive)


@inner_kernel
def _is_linear(layers: Layers, first: int) -> bool:
    for slot in range(first, layers.terms.shape[1]):
        if layers.terms[1, slot] != 1 or layers.terms[4, slot] == 0:
            return False
    return len(layers.smooth) == 0 or layers.smooth[-1, 0] < first


@inner_kernel
def propagate_back(
    layers: Layers, turned: Floats, block: Block, cells: int, gradient: Floats
) -> None:
    """From the outputs' blame to the inputs', adding to the weights' `gradient` on the way."""
    blame, slots = block.blame, layers.terms.shape[1]
    for cell in range(BLOCK):
        for slot in range(0, slots - LANES, LANES):
            store(blame, cell * slots + slot, 0.0)
    for layer in range(len(layers.spans) - 1, -1, -1):
        source, sources, first, width, at = layers.spans[layer]
        for lane in range(0, width, LANES):
            of_bias = splat(0.0)
            for place in range(first + lane, cells * slots, slots):
                of_drive = load(blame, place) * load(block.slopes, place)
                store(blame, place, of_drive)
                of_bias = of_bias + of_drive
            add_to(gradient, at + sources * width + lane, of_bias)
        add_product(
            gradient, at, width, block.values, source, 1, slots, blame, first, slots,
            sources, cells, width,
        )  # fmt: skip
        add_product(
            blame, source, slots, blame, first, slots, 1, turned, at, sources, cells, width, sources
        )
