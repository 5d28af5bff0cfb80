"""Scores rules' tables on many starts, and races them so that poor ones cost little."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from engine.automata.exams import Exam, exam_stream
from engine.automata.kernels.arena import UNINTERRUPTED_NANOSECONDS
from engine.automata.kernels.rule import UNKNOWN, Rule, decisions
from engine.automata.patterns import Cells
from engine.automata.rings.bit_slices import (
    ENTRIES,
    RINGS,
    WORDS,
    Slices,
    endings,
    sliced,
    unsliced,
)
from engine.automata.rings.ring import Ring, random_rings
from engine.cppn.genome import Genome
from engine.cppn.network import Network, compile_genome, slot_values
from engine.progress import Progress, stage
from engine.threads import spread

EXAM_STARTS = 100_000
NEIGHBOURHOODS = (np.arange(ENTRIES)[:, None] >> np.arange(6, -1, -1)) & 1
"""The seven cells of each entry of a table, from west to east."""
INPUTS = NEIGHBOURHOODS - 1.0
_CELL_NANOSECONDS, _MOST_DENSITIES, _PART = 10, 150, 66
Counts = NDArray[np.int64]


def outputs_of(network: Network) -> NDArray[np.float64]:
    """(2, ENTRIES), with NaN as the lowest number."""
    return np.fmax(slot_values(network, INPUTS)[:, network.inputs :][:, :2].T, -np.inf)


def table_of(network: Network) -> Cells:
    return decisions(network, INPUTS)


class Course:
    """A set of starts, in blocks of `RINGS`. On a shorter ring the steps are fewer to match."""

    table_size, is_serial = ENTRIES, False

    def __init__(self, ring: Ring, rings: Cells) -> None:
        cells = rings.shape[1]
        self._ring, self._starts = ring, sliced(rings)
        self._majority = sliced((rings.sum(1, np.int16) > cells // 2)[:, None])[:, 0]
        self._steps = max(2, 2 * (ring.steps * cells // (2 * ring.cells)))
        if cells == ring.cells:
            self._steps = ring.steps
        self.blocks, self.block_cost = len(self._starts), _CELL_NANOSECONDS * cells * self._steps
        self.cost: float = self.blocks * self.block_cost
        self._known: dict[bytes, float] = {}

    def __call__(self, rule: Rule, at_least: float, progress: Progress) -> float:
        """As a `Scorer`."""
        table = rule.table
        np.copyto(table, table_of(rule.network), where=table == UNKNOWN)
        if (key := table.tobytes()) not in self._known:
            wins = self.wins(table[None], 0, self.blocks, progress)[0]
            self._known[key] = float(wins / (self.blocks * RINGS))
        return self._known[key]

    def successes(self, tables: Cells, first: int, end: int, progress: Progress) -> Slices:
        """(tables, blocks, WORDS), for the blocks from `first` to `end`."""
        found = np.empty((len(tables), end - first, 2, WORDS), np.uint64)
        blocks = max(1, int(UNINTERRUPTED_NANOSECONDS / self.block_cost))
        rules = max(1, blocks // (end - first))
        for rule in range(0, len(tables), rules):
            for block in range(first, end, blocks):
                progress(0.0)
                starts = self._starts[block : min(end, block + blocks)]
                found[rule : rule + rules, block - first :][:, :blocks] = endings(
                    tables[rule : rule + rules], starts, self._steps - 1
                )
        # Only a uniform ring can succeed, and the table's two ends say what follows that.
        zeros, ones = before = np.moveaxis(found, 2, 0)
        rising = zeros * tables[:, :1, None] | ones * tables[:, -1:, None]
        last = np.array([(zeros | ones) ^ rising, rising])
        return self._ring.successes(before, last, self._majority[first:end])

    def wins(self, tables: Cells, first: int, end: int, progress: Progress) -> Counts:
        bits = np.bitwise_count(self.successes(tables, first, end, progress))
        return np.asarray(bits.sum(axis=(1, 2), dtype=np.int64))

    def race(
        self, tables: Cells, bar: float, leeway: float, progress: Progress
    ) -> tuple[Counts, Counts]:
        """Each one's wins and starts. Its starts are doubled for as long as its share of wins is
        within `leeway` standard errors of `bar`."""
        wins, starts = np.zeros((2, len(tables)), np.int64)
        running, first = np.arange(len(tables)), 0
        while first < self.blocks and len(running):
            end = min(self.blocks, max(1, 2 * first))
            wins[running] += self.wins(tables[running], first, end, progress)
            starts[running], first = end * RINGS, end
            error = np.sqrt(bar * (1 - bar) / (end * RINGS))
            running = running[wins[running] / (end * RINGS) >= bar - leeway * error]
        return wins, starts

    def outcomes(self, genome: Genome, progress: Progress) -> NDArray[np.bool_]:
        """For each start, on every core."""
        table, parts = table_of(compile_genome(genome))[None], range(0, self.blocks, _PART)

        def part(first: int) -> Slices:
            return self.successes(
                table, first, min(first + _PART, self.blocks), stage(progress, 0, 0)
            )

        return unsliced(np.concatenate(spread(part, parts), axis=1))


@lru_cache(maxsize=1)
def _exam_course(ring: Ring) -> Course:
    count = -(-EXAM_STARTS // RINGS) * RINGS
    return Course(ring, random_rings(exam_stream(), count, ring.cells))


def examine(genome: Genome, ring: Ring, progress: Progress) -> Exam:
    outcomes = _exam_course(ring).outcomes(genome, progress)[:EXAM_STARTS]
    return Exam(float(outcomes.mean()), EXAM_STARTS)


@lru_cache(maxsize=1)
def _density_course(ring: Ring) -> tuple[NDArray[np.float64], Course]:
    cells = ring.cells
    ones = np.linspace(0, cells, min(cells + 1, _MOST_DENSITIES)).round()
    rings = np.arange(cells) < ones.repeat(RINGS)[:, None]
    return ones / cells, Course(ring, exam_stream().permuted(rings, axis=1).view(np.uint8))


def accuracy_by_density(
    genome: Genome, ring: Ring, progress: Progress
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Shares of 1s, and for each, the share of 256 such starts that the rule gets right."""
    densities, course = _density_course(ring)
    return densities, course.outcomes(genome, progress).reshape(-1, RINGS).mean(axis=1)
