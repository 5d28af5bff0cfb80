"""Runs a two-state rule of radius 3 on 256 rings at once, one bit for each.

The rule's table is rewritten as a polynomial in the seven cells, with AND for times and XOR for
plus. That takes 62 operations a cell whatever the rule, and each acts on all of the rings. A ring
that has become uniform holds no more surprises, so its bit goes on to its start in the next block.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from engine.automata.patterns import Cells
from engine.kernels import inner_kernel, kernel, signed

RADIUS, ENTRIES = 3, 128
RINGS, WORDS = 256, 4
Slices = NDArray[np.uint64]
"""(…, cells, WORDS): bit `r` of a cell's words is its state in ring `r`."""

_VECTOR = ir.VectorType(ir.IntType(64), WORDS)
_NONE, _ALL = np.uint64(0), np.uint64(2**64 - 1)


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
def _uniform_in(frame: Slices, word: int) -> tuple[np.uint64, np.uint64]:
    """The rings that are all 0, and those that are all 1."""
    some, every = _NONE, _ALL
    for cell in range(RADIUS, len(frame) - RADIUS):
        some |= frame[cell, word]
        every &= frame[cell, word]
    return ~some, every


@inner_kernel
def _load(frame: Slices, starts: Slices, places: Slices, word: int, idle: np.uint64) -> None:
    """Give the `idle` rings of one word the starts that `places` has them at."""
    for block in range(len(starts)):
        rings = places[block, word] & idle
        if rings:
            for cell in range(starts.shape[1]):
                kept = frame[RADIUS + cell, word] & ~rings
                frame[RADIUS + cell, word] = kept | (starts[block, cell, word] & rings)


@inner_kernel
def _retire(
    found: Slices, places: Slices, word: int, done: np.uint64, zeros: np.uint64, ones: np.uint64
) -> None:
    """Note how the rings that are `done` end, and move each on to the next block."""
    for block in range(len(found) - 1, -1, -1):
        rings = places[block, word] & done
        found[block, 0, word] |= rings & zeros
        found[block, 1, word] |= rings & ones
        places[block, word] &= ~rings
        places[block + 1, word] |= rings


@kernel
def _run(table: Cells, starts: Slices, steps: int, found: Slices) -> None:
    """The rings are looked at once in each period, which is even. They are loaded `delay` steps
    into one, so that their last step falls on a look."""
    length, terms = starts.shape[1] + 2 * RADIUS, _terms_of(table)
    now, then, pairs = _aligned(length), _aligned(length), _aligned(16)
    period = 8
    for longer in (10, 12):
        period = longer if -steps % longer < -steps % period else period
    delay = -steps % period
    places = np.zeros((len(starts) + 1, WORDS), np.uint64)
    loaded = np.zeros(((steps + delay) // period, WORDS), np.uint64)  # in each recent period
    places[0], idle = _ALL, np.full(WORDS, _ALL)
    # What a ring of 0s, and one of 1s, is after any even number of steps.
    of_zeros, of_ones = table[-signed(table[0])], table[-signed(table[-1])]
    turn = 0
    while places[-1].min() != _ALL:
        for step in range(delay if turn == 0 else 0, period):
            for word in range(WORDS if step == delay else 0):
                _load(now, starts, places, word, idle[word])
                loaded[turn % len(loaded), word] = idle[word]
            _step(now, then, pairs, terms)
            now, then = then, now
        turn += 1
        for word in range(WORDS):
            (zeros, ones), due = _uniform_in(now, word), loaded[turn % len(loaded), word]
            idle[word] = zeros | ones | due
            early = (zeros | ones) & ~due
            later = early & ((zeros if of_zeros else _NONE) | (ones if of_ones else _NONE))
            _retire(
                found,
                places,
                word,
                idle[word],
                (zeros & due) | (early ^ later),
                (ones & due) | later,
            )
            for recent in range(len(loaded)):
                loaded[recent, word] &= ~idle[word]


@kernel
def endings(tables: Cells, starts: Slices, steps: int) -> Slices:
    """(tables, blocks, 2, WORDS): the rings that are all 0 after `steps`, and those all 1."""
    found = np.zeros((len(tables), len(starts), 2, WORDS), np.uint64)
    for index in range(len(tables)):
        _run(tables[index], starts, steps, found[index])
    return found
