"""The two kinds of grid, each of which runs a rule a step at a time."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine.automata.kernels.plane import colony_from, plane_of, step_plane
from engine.automata.kernels.rule import Rule, new_rule
from engine.automata.kernels.torus import run_torus, torus_of
from engine.automata.patterns import Cells
from engine.automata.problems import Problem
from engine.cppn.genome import Genome
from engine.cppn.network import compile_genome


class Frame(NamedTuple):
    cells: Cells
    corner: tuple[int, ...]
    """Where its first cell is, counted from the first cell of the start."""


class TorusGrid:
    """It has a fixed `shape`. Position inputs run from −1 to 1 across `home`, in its middle."""

    def __init__(self, problem: Problem, shape: tuple[int, ...], home: tuple[int, ...]) -> None:
        self._torus = torus_of(
            shape, problem.wiring, problem.state_count, home,
            problem.has_walls, problem.is_quiescent,
        )  # fmt: skip
        self.table_size = self._torus.table_size

    def run(self, rule: Rule, cells: Cells, steps: int) -> Cells:
        """(steps + 1, …), in one call."""
        frames = run_torus(rule, self._torus, cells.flatten(), steps)
        return frames[:, :-1].reshape(steps + 1, *cells.shape)

    def step(self, rule: Rule, cells: Cells) -> Cells:
        return np.asarray(self.run(rule, cells, 1)[1])

    def frames(self, rule: Rule, cells: Cells) -> Iterator[Frame]:
        """Without end. Once a frame comes round again, the rest cost nothing."""
        after: dict[bytes, Cells] = {}
        while True:
            yield Frame(cells, (0,) * cells.ndim)
            if (key := cells.tobytes()) not in after:
                after[key] = self.step(rule, cells)
            cells = after[key]


class PlaneGrid:
    """It has no edges, so a frame is just the box round its live cells."""

    def __init__(self, problem: Problem) -> None:
        self._plane = plane_of(problem.shape, problem.wiring, problem.state_count)
        self.table_size = self._plane.table_size

    def frames(self, rule: Rule, cells: Cells) -> Iterator[Frame]:
        colony = colony_from(cells)
        while True:
            yield Frame(colony.cells, (colony.top, colony.left))
            colony = step_plane(rule, self._plane, colony)


Grid = TorusGrid | PlaneGrid


@lru_cache(maxsize=64)
def torus_grid(problem: Problem, shape: tuple[int, ...]) -> TorusGrid:
    return TorusGrid(problem, shape, shape)


_plane_grid = lru_cache(maxsize=16)(PlaneGrid)


def grid_of(problem: Problem, shape: tuple[int, ...] | None = None) -> Grid:
    return torus_grid(problem, shape or problem.shape) if problem.wraps else _plane_grid(problem)


def rule_on(grid: Grid, genome: Genome, problem: Problem) -> Rule:
    return new_rule(compile_genome(genome), problem.state_values, grid.table_size)
