"""Rules that are known apart from any search, and a plain NumPy ring to hold the kernels to."""

import numpy as np

from engine.automata.problems import problem_named
from engine.automata.rings.course import INPUTS, NEIGHBOURHOODS
from engine.automata.wiring import Wiring
from engine.cppn.genome import ACTIVATIONS
from engine.cppn.grafting import blank
from engine.cppn.teaching import taught
from engine.progress import unwatched
from tests.test_docs import blocks

MAJORITY = problem_named("majority")
MIDDLE = blocks("docs/tasks.md", "python")[0]


def gkl_table():
    """Gács, Kurdyumov and Levin: a 0 votes with the first and third cells west, a 1 with east."""
    cells = NEIGHBOURHOODS.T
    votes = np.where(cells[3], cells[3] + cells[4] + cells[6], cells[2] + cells[0])
    return (votes >= 2).astype(np.uint8)


def genome_for(table, inputs=INPUTS, problem=MAJORITY):
    start, rng = blank(problem.inputs, problem.outputs), np.random.default_rng(0)
    return taught(start, inputs, np.asarray(table, np.uint8), ACTIVATIONS, 60, rng, unwatched)


def flat_rule(decide, problem):
    """From a function of (neighbourhoods, neighbours) states."""
    count = len(problem.wiring.offsets(problem.dimensions))
    states = np.indices([problem.state_count] * count).reshape(count, -1).T
    inputs = np.ascontiguousarray(Wiring().state_values(problem.state_count)[states])
    return genome_for(decide(states), inputs, problem)


def last_two_frames(table, rings, steps):
    """All the rings at once, a byte for each cell."""
    for _ in range(steps):
        before, codes = rings, np.zeros_like(rings)
        padded = np.concatenate([rings[:, -3:], rings, rings[:, :3]], axis=1)
        for offset in range(7):
            codes = codes + codes + padded[:, offset : offset + rings.shape[1]]
        rings = table.take(codes)
    return before, rings


def majority_successes(table, rings, steps=300):
    wanted = rings.sum(axis=1, keepdims=True) > rings.shape[1] // 2
    return (np.array(last_two_frames(table, rings, steps)) == wanted).all(axis=(0, 2))
