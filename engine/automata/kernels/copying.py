"""The score of replication, compiled: how well a window holding the pattern fits at each place."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.automata.kernels import arena as scoring
from engine.automata.kernels import hill_climb
from engine.automata.kernels.arena import Compiled, Terms, reward_for, rule_at
from engine.automata.kernels.plane import (
    Colony,
    Plane,
    colony_from,
    plane_of,
    spread_out,
    step_plane,
)
from engine.automata.kernels.rule import Rule
from engine.automata.patterns import Cells
from engine.automata.wiring import Wiring
from engine.cppn.network import Batch
from engine.kernels import inner_kernel, kernel, signed, specialised

REPLICAS = 3
IMPERFECT_PENALTY = 0.9
_LARGE_WINDOW = 800
"""In cells. Above it, matching a run of equal cells at once repays counting the states first."""
_SCREENING_NANOSECONDS, _REHEARSAL_STEPS = 5e3, 16


class Window(NamedTuple):
    cells: Cells
    """The pattern with a quiescent ring round it."""
    first_like: NDArray[np.int64]
    """For each row, the first row equal to it."""
    quiescent: int
    """How many of its cells an empty placement gets right."""
    states: int


class CopyingArena(NamedTuple):
    terms: Terms
    plane: Plane
    window: Window
    start: Colony


def window_of(pattern: Cells) -> Window:
    cells = np.pad(pattern, 1)
    rows = cells.tolist()
    first_like = np.array([rows.index(row) for row in rows], np.int64)
    return Window(cells, first_like, int((cells == 0).sum()), int(cells.max()) + 1)


def _arena(terms: Terms, wiring: Wiring, pattern: Cells) -> CopyingArena:
    plane = plane_of(pattern.shape, wiring, len(terms.state_values))
    return CopyingArena(terms, plane, window_of(pattern), colony_from(pattern))


def compiled(terms: Terms, wiring: Wiring, pattern: Cells) -> Compiled:
    arena = _arena(terms, wiring, pattern)
    rows, columns = arena.window.cells.shape
    grown = 2 * arena.plane.radius * np.arange(1, terms.steps + 1)
    placements = ((2 * rows + grown) * (2 * columns + grown)).sum()
    cost = float(placements * ((1 if terms.table_size else 100) + rows * columns / 60))
    # It has every state, and no regularity for a rule to lean on.
    sample = np.random.default_rng(0).permutation(np.arange(16) % len(terms.state_values))
    rehearsal = _arena(
        terms._replace(steps=_REHEARSAL_STEPS), wiring, sample.reshape(4, 4).astype(np.uint8)
    )
    return Compiled(
        arena, cost, _score_batch, _climb, _prospect, _best_frame, _SCREENING_NANOSECONDS,
        rehearsal=rehearsal,
    )  # fmt: skip


@kernel
def _running_counts(flat: Cells, states: int) -> NDArray[np.uint8]:
    """How often each state comes before each place. They wrap round, as only differences count."""
    counts = np.empty((states, len(flat) + 1), np.uint8)
    for state in range(states):
        count, running = 0, counts[state]
        for i in range(len(flat)):
            running[i] = count
            count += flat[i] == state
        running[len(flat)] = count
    return counts


@kernel
def placement_matches(window: Window, cells: Cells) -> NDArray[np.uint16]:
    """Correct cells for each placement of the window that touches `cells`.

    Entry (0, 0) has the window's last cell on the first of `cells`.
    """
    wanted_cells = window.cells
    window_rows, window_columns = wanted_cells.shape
    rows, stride = cells.shape[0] + window_rows - 1, cells.shape[1] + window_columns - 1
    flat = spread_out(cells, window_rows - 1, window_columns - 1)
    matches = np.zeros(rows * stride, np.uint16)
    counts = _running_counts(flat, window.states if wanted_cells.size > _LARGE_WINDOW else 0)
    along_row = np.empty(len(flat) - window_columns + 1, np.uint8)
    for row in range(window_rows):
        if window.first_like[row] != row:
            continue
        for i in range(len(along_row)):
            along_row[i] = 0
        column = 0
        while column < window_columns:
            wanted, end = wanted_cells[row, column], column + 1
            while (
                wanted < len(counts) and end < window_columns and wanted_cells[row, end] == wanted
            ):
                end += 1
            if end - column > 1:
                before, after = counts[wanted, column:], counts[wanted, end:]
                for i in range(len(along_row)):
                    along_row[i] = np.uint8(along_row[i] + np.uint8(after[i] - before[i]))
            else:
                shifted = flat[column:]
                for i in range(len(along_row)):
                    along_row[i] = np.uint8(along_row[i] + np.uint8(shifted[i] == wanted))
            column = end
        for twin in range(row, window_rows):
            if window.first_like[twin] == row:
                shifted = along_row[twin * stride :]
                for i in range(len(matches)):
                    matches[i] = np.uint16(matches[i] + np.uint16(shifted[i]))
    return matches.reshape(rows, stride)


@inner_kernel
def _highest_below(matches: NDArray[np.uint16], ceiling: np.uint16) -> tuple[int, int]:
    highest = np.uint16(0)
    for i in range(len(matches)):
        highest = max(highest, matches[i] if matches[i] < ceiling else np.uint16(0))
    times = np.int32(0)
    for i in range(len(matches)):
        times = np.int32(times + np.int32(matches[i] == highest))
    return signed(highest), signed(times)


@kernel
def copy_score(window: Window, cells: Cells) -> float:
    """The mean of the three best placements, each marked down unless it is perfect."""
    matches = placement_matches(window, cells).ravel()
    area = window.cells.size
    total, wanted, correct = 0.0, REPLICAS, area + 1
    while wanted:
        correct, times = _highest_below(matches, np.uint16(correct))
        if correct <= window.quiescent:
            correct, times = window.quiescent, wanted  # the plane has no end of empty placements
        for _ in range(min(times, wanted)):
            total += 1.0 if correct == area else correct / area * IMPERFECT_PENALTY
            wanted -= 1
    return total / REPLICAS


@inner_kernel
def _same_cells(first: Cells, second: Cells) -> bool:
    if first.shape != second.shape:
        return False
    for row in range(first.shape[0]):
        for column in range(first.shape[1]):
            if first[row, column] != second[row, column]:
                return False
    return True


@kernel
def replicate(
    rule: Rule, plane: Plane, window: Window, start: Colony, steps: int
) -> tuple[float, int]:
    """The best score over steps 1 to `steps`, and the first step that has it."""
    colony, landmark = start, start.cells
    best, best_step = -1.0, 0
    knows_position = rule.network.inputs > len(plane.offsets)
    for step in range(1, steps + 1):
        colony = step_plane(rule, plane, colony)
        score = copy_score(window, colony.cells)
        if score > best:
            best, best_step = score, step
        if best == 1.0 or (not knows_position and _same_cells(colony.cells, landmark)):
            break
        if step & (step - 1) == 0:
            landmark = colony.cells
    return best, best_step


@kernel
def _score_rule(rule: Rule, arena: CopyingArena) -> tuple[float, float]:
    fitness, step = replicate(rule, arena.plane, arena.window, arena.start, arena.terms.steps)
    return fitness, reward_for(arena.terms, step, 0.0)


@kernel
def _screen(rule: Rule, arena: CopyingArena) -> tuple[float, bool, int]:
    """It must first copy a lone cell of each state, which costs a fiftieth."""
    plane = Plane(arena.plane.offsets, arena.plane.radius, arena.plane.table_size, 0.0, 0.0)
    states, score = rule.network.outputs, 0.0
    for state in range(1, states):
        cells, lone = np.zeros(9, np.uint8), np.zeros(1, np.uint8)
        first_like = np.zeros(3, np.int64)
        cells[4], lone[0], first_like[1] = state, state, 1
        window = Window(cells.reshape(3, 3), first_like, 8, state + 1)
        start = Colony(lone.reshape(1, 1), 0, 0)
        copied = replicate(rule, plane, window, start, max(4, states))[0]
        score += copied
        if copied < 1.0:
            return score, False, state
    return score, True, states - 1


@kernel
def _best_frame(batch: Batch, index: int, arena: CopyingArena) -> Cells:
    rule, colony = rule_at(batch, index, arena.terms), arena.start
    for _ in range(replicate(rule, arena.plane, arena.window, colony, arena.terms.steps)[1]):
        colony = step_plane(rule, arena.plane, colony)
    return colony.cells


_score_batch = specialised(scoring.score_batch, score_rule=_score_rule)
_climb = specialised(hill_climb.climb, score_rule=_score_rule)
_prospect = specialised(hill_climb.prospect, score_rule=_score_rule, screen=_screen)
