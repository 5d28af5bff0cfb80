"""A rule on a larger grid that a person can meddle with: what the playground runs."""

from dataclasses import replace
from typing import Any, Protocol

from numpy.typing import NDArray

from engine.automata.chemistry.habitat import Wound
from engine.automata.chemistry.life import Life
from engine.automata.grids import TorusGrid, rule_on
from engine.automata.patterns import Cells, centred
from engine.automata.problems import Problem
from engine.cppn.genome import Genome

State = NDArray[Any]


class World(Protocol):
    """Its methods return a new state, and leave the old one as it was."""

    start: State

    def step(self, state: State) -> State: ...

    def frame(self, state: State) -> Cells: ...

    def stroked(self, state: State, cell: tuple[int, int], colour: int) -> State:
        """Where the pointer is dragged. The colour 0 erases."""

    def clicked(self, state: State, cell: tuple[int, int]) -> State: ...


class StateWorld:
    def __init__(self, genome: Genome, problem: Problem, shape: tuple[int, int]) -> None:
        self._grid = TorusGrid(problem, shape, problem.shape)
        self._rule = rule_on(self._grid, genome, problem)
        self.start = centred(problem.first_frame, shape)

    def step(self, state: State) -> State:
        return self._grid.step(self._rule, state)

    def frame(self, state: State) -> Cells:
        return state

    def stroked(self, state: State, cell: tuple[int, int], colour: int) -> State:
        state, reach = state.copy(), 0 if colour else max(state.shape) // 40
        state[tuple(slice(max(0, at - reach), at + reach + 1) for at in cell)] = colour
        return state

    def clicked(self, state: State, cell: tuple[int, int]) -> State:
        return state


class ChemicalWorld:
    """A drag cuts, and a click plants."""

    def __init__(self, genome: Genome, problem: Problem, shape: tuple[int, int]) -> None:
        self._life = Life.begun(genome, problem, shape)
        self._habitat, self.start = self._life.habitat, self._life.chemicals

    def step(self, state: State) -> State:
        return replace(self._life, chemicals=state).at(1).chemicals

    def frame(self, state: State) -> Cells:
        return self._habitat.frame(state)

    def stroked(self, state: State, cell: tuple[int, int], colour: int) -> State:
        return self._habitat.cut(state.copy(), Wound(cell, cell, self._habitat.knife))

    def clicked(self, state: State, cell: tuple[int, int]) -> State:
        return self._habitat.plant(state.copy(), cell)


def world_of(genome: Genome, problem: Problem, shape: tuple[int, int]) -> World:
    return (ChemicalWorld if problem.learns else StateWorld)(genome, problem, shape)
