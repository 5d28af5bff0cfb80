"""Runs a two-state rule of radius 3 on 256 rings at once, one bit for each.

The rule's table is rewritten as a polynomial in the seven cells, with AND for times and XOR for
plus. That takes 62 operations a cell whatever the rule, and each acts on all of the rings.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from engine.automata.patterns import Cells
from engine.kernels import inner_kernel, kernel

RADIUS, ENTRIES = 3, 128
RINGS, WORDS = 256, 4
Slices = NDArray[np.uint64]
"""(…, cells, WORDS): bit `r` of a cell's words is its state in ring `r`."""

_VECTOR = ir.VectorType(ir.IntType(64), WORDS)
_ALL = np.uint64(2**64 - 1)
_STEPS_BETWEEN_LOOKS = 8


def sliced(rings: Cells) -> Slices:
    """From (a multiple of `RINGS`, cells) to (blocks, cells, WORDS)."""
    by_cell = np.ascontiguousarray(rings.reshape(-1, RINGS, rings.shape[1]).swapaxes(1, 2))
    return np.packbits(by_cell, axis=2, bitorder="little").view(np.uint64)


def unsliced(words: Slices) -> NDArray[np.bool_]:
    """A truth for each ring, from (blocks, WORDS)."""
    return np.unpackbits(np.ravel(words).view(np.uint8), bitorder="little").view(np.bool_)


def _emit_cell(builder: Any, now: Any, then: Any, pairs: Any, terms: Any, cell: Any) -> None:
    def vector(words: Any, index: Any) -> Any:
        return builder.gep(builder.bitcast(words, _VECTOR.as_pointer()), [index])

    def number(value: int) -> Any:
        return cell.type(value)

    seen = [
        builder.load(vector(now, builder.add(cell, number(offset))), align=8)
        for offset in range(2 * RADIUS + 1)
    ]
    # All 16 polynomials in the last two cells, of which the rule picks one for each other term.
    polynomials = [_VECTOR([0] * WORDS)]
    for term in (_VECTOR([-1] * WORDS), seen[6], seen[5], builder.and_(seen[5], seen[6])):
        polynomials += [builder.xor(each, term) for each in polynomials]
    for index, each in enumerate(polynomials):
        builder.store(each, vector(pairs, number(index)), align=8)

    def polynomial(depth: int, term: int) -> Any:
        if depth == 5:
            offset = builder.load(builder.gep(terms, [number(term)]))
            address = builder.bitcast(builder.gep(pairs, [offset]), _VECTOR.as_pointer())
            return builder.load(address, align=8)
        product = builder.and_(seen[depth], polynomial(depth + 1, 2 * term + 1))
        return builder.xor(product, polynomial(depth + 1, 2 * term))

    builder.store(polynomial(0, 0), vector(then, builder.add(cell, number(RADIUS))), align=8)


@intrinsic  # type: ignore[untyped-decorator]
def _step_cell(typing: Any, now: Any, then: Any, pairs: Any, terms: Any, cell: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        addresses = [
            context.make_array(kind)(context, builder, value).data
            for kind, value in zip(signature.args[:4], values, strict=False)
        ]
        _emit_cell(builder, *addresses, values[4])  # type: ignore[call-arg]
        return context.get_dummy_value()

    return types.none(now, then, pairs, terms, types.intp), lower


@kernel
def _terms_of(table: Cells) -> NDArray[np.int64]:
    """For each product of the first five cells, where its factor is among the 16 polynomials."""
    coefficients = table.copy()
    for bit in range(2 * RADIUS + 1):
        for code in range(ENTRIES):
            if code >> bit & 1:
                coefficients[code] ^= coefficients[code ^ (1 << bit)]
    terms = np.zeros(ENTRIES // 4, np.int64)
    for code in range(ENTRIES):
        terms[code // 4] += WORDS * (np.int64(coefficients[code]) << code % 4)
    return terms


@kernel
def _aligned(rows: int) -> Slices:
    """A vector that straddles two cache lines takes twice as long to load."""
    words = np.empty((rows + 1) * WORDS, np.uint64)
    first = -(np.int64(words.ctypes.data) // 8) % WORDS
    return words[first : first + rows * WORDS].reshape(rows, WORDS)


@inner_kernel
def _step(now: Slices, then: Slices, pairs: Slices, terms: NDArray[np.int64]) -> None:
    """Each has `RADIUS` spare cells at both ends."""
    cells = len(now) - 2 * RADIUS
    for edge in range(RADIUS):
        for word in range(WORDS):
            now[edge, word] = now[cells + edge, word]
            now[cells + RADIUS + edge, word] = now[RADIUS + edge, word]
    for cell in range(cells):
        _step_cell(now, then, pairs, terms, cell)


@inner_kernel
def _find_uniform(frame: Slices, uniform: Slices) -> bool:
    """Mark the rings that are all 0 and those that are all 1, and say if that is every ring."""
    is_over = True
    for word in range(WORDS):
        some, every = np.uint64(0), _ALL
        for cell in range(RADIUS, len(frame) - RADIUS):
            some |= frame[cell, word]
            every &= frame[cell, word]
        uniform[0, word], uniform[1, word] = ~some, every
        is_over &= (~some | every) == _ALL
    return is_over


@kernel
def _run_block(
    terms: NDArray[np.int64], start: Slices, steps: int, room: Slices, found: Slices
) -> None:
    length = len(start) + 2 * RADIUS
    now, then, pairs = room[:length], room[length : 2 * length], room[2 * length :]
    for cell in range(len(start)):
        for word in range(WORDS):
            now[RADIUS + cell, word] = start[cell, word]
    left = steps
    while left > 1:
        _step(now, then, pairs, terms)
        now, then, left = then, now, left - 1
        if left % _STEPS_BETWEEN_LOOKS == 0 and _find_uniform(now, found[0]):
            left = 2  # from here a uniform ring repeats itself every two steps
    _find_uniform(now, found[0])
    _step(now, then, pairs, terms)
    _find_uniform(then, found[1])


@kernel
def endings(tables: Cells, starts: Slices, steps: int) -> Slices:
    """(tables, blocks, 2, 2, WORDS): for each of the last two frames, the rings that are all 0
    and those that are all 1."""
    room = _aligned(2 * (starts.shape[1] + 2 * RADIUS) + 16)
    found = np.empty((len(tables), len(starts), 2, 2, WORDS), np.uint64)
    for index in range(len(tables)):
        terms = _terms_of(tables[index])
        for block in range(len(starts)):
            _run_block(terms, starts[block], steps, room, found[index, block])
    return found
