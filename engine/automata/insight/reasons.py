"""Why each cell does what it does: what a rule's network computes on one frame."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.automata.development import Development
from engine.automata.kernels.torus import position_inputs
from engine.automata.patterns import Cells
from engine.automata.problems import Problem
from engine.automata.wiring import MOST_RADIUS
from engine.cppn.genome import Genome
from engine.cppn.network import compile_genome, slot_of, slot_values


class Decision(NamedTuple):
    neighbours: dict[tuple[int, ...], int]
    """Their states, by offset. A wall's is the number of states."""
    outputs: NDArray[np.float64]
    quiescent: bool
    """The network was not asked, because the whole neighbourhood is quiescent."""


def neighbours_of(frame: Cells, problem: Problem) -> list[Cells]:
    """For each of the rule's neighbours, the frame, or a stack of them, as seen through it."""
    margins = [(0, 0)] * (frame.ndim - problem.dimensions) + [
        (MOST_RADIUS,) * 2
    ] * problem.dimensions
    if problem.wraps and not problem.has_walls:
        padded = np.pad(frame, margins, mode="wrap")
    else:
        padded = np.pad(frame, margins, constant_values=problem.has_walls * problem.state_count)
    corners = np.add(problem.wiring.offsets(problem.dimensions), MOST_RADIUS)
    shape = frame.shape[-problem.dimensions :]
    boxes = [tuple(map(slice, corner, corner + shape, strict=True)) for corner in corners]
    return [padded[(slice(None),) * (frame.ndim - len(shape)) + box] for box in boxes]


class Reasons:
    def __init__(self, genome: Genome, development: Development, step: int) -> None:
        problem, frame = development.problem, development.frames[step]
        self._genome, self._frame, self._corner = genome, frame, development.corner
        self._problem, self._offsets = problem, problem.wiring.offsets(frame.ndim)
        self._home = frame.shape if problem.wraps else problem.shape
        self._seen = neighbours_of(frame, problem)
        self._network = compile_genome(genome, vestigial_too=True)

    def decision(self, cell: tuple[int, ...]) -> Decision:
        states, slots = self._at(np.array([cell]))
        first = len(self._genome.inputs)
        outputs = slots[0, first : first + len(self._genome.outputs)]
        is_still = not self._problem.asks_rule(states)[0]
        return Decision(
            dict(zip(self._offsets, states[0].tolist(), strict=True)), outputs, is_still
        )

    def node_values(self, node: int) -> NDArray[np.float64]:
        _, slots = self._at(np.indices(self._frame.shape).reshape(self._frame.ndim, -1).T)
        return slots[:, slot_of(self._genome, node)].reshape(self._frame.shape)

    def _at(self, places: NDArray[np.int64]) -> tuple[Cells, NDArray[np.float64]]:
        states = np.column_stack([seen[tuple(places.T)] for seen in self._seen])
        inputs = self._problem.state_values[states]
        if self._problem.wiring.position:
            inputs = np.hstack([inputs, position_inputs(places + self._corner, self._home)])
        return states, slot_values(self._network, np.ascontiguousarray(inputs))
