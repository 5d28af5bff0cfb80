"""What can be said of a rule as a whole: whether it adds, is symmetric, or ignores an input.

Each claim is tried on every neighbourhood, or where those are too many, on a random sample.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.automata.development import Development
from engine.automata.grids import grid_of, rule_on
from engine.automata.insight.usage import Usage
from engine.automata.kernels.rule import decisions
from engine.automata.kernels.torus import position_inputs
from engine.automata.patterns import Cells
from engine.automata.problems import Problem
from engine.automata.wiring import Offset
from engine.cppn.genome import Genome
from engine.cppn.network import compile_genome
from engine.progress import Progress

MOST_TRIED = 20_000
_MOVES: dict[str, Callable[[Offset], Offset]] = {
    "mirrored left to right": lambda offset: (*offset[:-1], -offset[-1]),
    "mirrored top to bottom": lambda offset: (*offset[:-2], -offset[-2], offset[-1]),
    "turned by a quarter": lambda offset: (*offset[:-2], offset[-1], -offset[-2]),
}


class Sample(NamedTuple):
    neighbours: Cells
    inputs: NDArray[np.float64]
    is_whole: bool


def sample_of(problem: Problem, most: int) -> Sample:
    """Every neighbourhood, walls included, or `most` random ones."""
    offsets, values = problem.wiring.offsets(problem.dimensions), problem.state_values
    kinds = [len(values) if any(offset) else problem.state_count for offset in offsets]
    rng, is_whole = np.random.default_rng(0), float(np.prod(kinds, dtype=float)) <= most
    if is_whole := is_whole and not problem.wiring.position:
        neighbours = np.indices(kinds).reshape(len(kinds), -1).T
    else:
        neighbours = rng.integers(kinds, size=(most, len(kinds)))
    inputs = values[neighbours]
    if problem.wiring.position:
        places = rng.integers(problem.shape, size=(most, problem.dimensions))
        inputs = np.hstack([inputs, position_inputs(places, problem.shape)])
    return Sample(neighbours.astype(np.uint8), np.ascontiguousarray(inputs), is_whole)


def properties_of(genome: Genome, usage: Usage, progress: Progress) -> list[str]:
    """In sentences."""
    problem = usage.development.problem
    rule = _Rule(genome, problem, progress)
    if len(set(rule.table[rule.is_asked].tolist())) == 1:
        found = [f"Every neighbourhood gives state {rule.table[rule.is_asked][0]}."]
    elif problem.wiring.position:
        found = [rule.blindness()]
    else:
        found = [rule.additivity(usage), rule.symmetry(), rule.blindness()]
    if any(found) and not rule.sample.is_whole:
        found.append(f"(Tried on {MOST_TRIED:,} random neighbourhoods.)")
    return list(filter(None, [*found, _persistence(genome, usage.development)]))


class _Rule:
    def __init__(self, genome: Genome, problem: Problem, progress: Progress) -> None:
        self._problem, self._network, self._progress = problem, compile_genome(genome), progress
        self._offsets = problem.wiring.offsets(problem.dimensions)
        self.sample = sample_of(problem, MOST_TRIED)
        self.is_asked = problem.asks_rule(self.sample.neighbours)
        self.table = self._next(self.sample.neighbours)

    def _next(self, neighbours: Cells, others: NDArray[np.float64] | None = None) -> Cells:
        """`others` are the position inputs, if not the sample's."""
        self._progress(0.0)
        if others is None:
            others = self.sample.inputs[: len(neighbours), len(self._offsets) :]
        inputs = np.hstack([self._problem.state_values[neighbours], others])
        states = decisions(self._network, np.ascontiguousarray(inputs))
        return states * self._problem.asks_rule(neighbours)

    def additivity(self, usage: Usage) -> str:
        """If it adds at all, a lone cell of state 1 shows what each neighbour is multiplied by."""
        states, count = self._problem.state_count, len(self._offsets)
        factors = self._next(np.eye(count, dtype=np.uint8)).astype(int)

        def holds(neighbours: Cells, following: Cells) -> bool:
            return bool(((neighbours @ factors) % states == following).all())

        terms = [
            name if factor == 1 else f"{factor}×{name}"
            for name, factor in zip(self._problem.inputs, factors.tolist(), strict=True)
            if factor
        ]
        formula = f"{' + '.join(terms)}, modulo {states}"
        if terms and holds(self.sample.neighbours, self.table):
            return f"Additive: the next state is {formula}."
        is_telling = len(terms) > 1 and len(usage.counts) > 2 * count
        if is_telling and holds(usage.neighbours, usage.following):
            return f"Additive on the neighbourhoods that it uses: {formula}."
        return ""

    def symmetry(self) -> str:
        neighbours, moves = self.sample.neighbours, list(_MOVES.items())
        moved = {
            name: neighbours[:, [self._offsets.index(move(offset)) for offset in self._offsets]]
            for name, move in moves[: 1 if self._problem.dimensions == 1 else None]
        }
        kept = [name for name, each in moved.items() if (self._next(each) == self.table).all()]
        if len(kept) == len(moves):
            return "Symmetric: the same however it is turned or mirrored."
        if len(self._problem.state_values) == 2:
            swaps = {"with its states swapped": neighbours}
            swaps["mirrored with its states swapped"] = moved[moves[0][0]]
            kept += [name for name, n in swaps.items() if (self._next(1 - n) != self.table).all()]
        return f"Symmetric: the same {_listed(kept)}." if kept else ""

    def blindness(self) -> str:
        """Each input in turn takes the next value, or for a position, another sample's."""
        sample, count, blind = self.sample, len(self._offsets), []
        for place, name in enumerate(self._problem.inputs):
            neighbours, others = sample.neighbours.copy(), sample.inputs[:, count:].copy()
            if place < count:
                neighbours[:, place] = (neighbours[:, place] + 1) % (neighbours[:, place].max() + 1)
            else:
                others[:, place - count] = np.roll(others[:, place - count], 1)
            if (self._next(neighbours, others) == self.table).all():
                blind.append(name)
        return f"Blind to {_listed(blind)}." if blind else ""


def _persistence(genome: Genome, development: Development) -> str:
    problem, step = development.problem, development.best_step
    if problem.scores_whole_runs or not problem.is_solved(development.fitness):
        return ""
    grid = grid_of(problem)
    frames = grid.frames(rule_on(grid, genome, problem), development.frames[step])
    now, after = (next(frames).cells for _ in range(2))
    if np.array_equal(now, after):
        return f"It reaches its goal at step {step}, and stays there."
    if problem.is_solved(list(problem.scores(iter([now, after])))[1]):
        return ""
    attractor = development.attractor
    returns = f", and returns every {attractor.period} steps" if attractor else ""
    returns *= bool(attractor and attractor.first_step <= step)
    return f"The goal lasts only one frame, at step {step}{returns}."


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
