"""Develops a rule from a task's starts in a kernel, and has the task's code score the frames."""

from engine.automata.grids import torus_grid
from engine.automata.kernels.rule import Rule, new_rule
from engine.automata.own.code import TaskCode
from engine.automata.own.contract import Starts, score_of
from engine.automata.problems import Problem
from engine.cppn.genome import Genome
from engine.cppn.network import compile_genome
from engine.progress import Progress

_CALL_NANOSECONDS, _CELL_NANOSECONDS = 2e4, 8


class FileScorer:
    is_serial = True

    def __init__(self, problem: Problem, code: TaskCode, starts: Starts) -> None:
        self._code, self._values = code, problem.state_values
        grids = {s: torus_grid(problem, s) for s in {start.shape for start in starts.values()}}
        self._runs = [(grids[s.shape], s, problem.steps_from(s)) for s in starts.values()]
        self.cost = sum(
            _CALL_NANOSECONDS + _CELL_NANOSECONDS * start.size * steps
            for _, start, steps in self._runs
        )
        sizes = {grid.table_size for grid in grids.values()}
        self.table_size = sizes.pop() if len(grids) == 1 or not problem.wiring.position else 0
        # Most changes to a rule leave most developments as they were.
        self._known: dict[tuple[int, int], float] = {}

    def __call__(self, rule: Rule, at_least: float, progress: Progress) -> float:
        count, lost = len(self._runs), 0.0
        for place in range(count):
            progress(place / count)
            lost += 1 - self._score(rule, place)
            if 1 - lost / count < at_least:
                break
        return 1 - lost / count

    def each_score(self, genome: Genome, progress: Progress) -> list[float]:
        rule, scores = new_rule(compile_genome(genome), self._values, self.table_size), []
        for place in range(len(self._runs)):
            progress(0.0)
            scores.append(self._score(rule, place))
        return scores

    def _score(self, rule: Rule, place: int) -> float:
        grid, start, steps = self._runs[place]
        frames = grid.run(rule, start, steps)
        if (key := (place, hash(frames.tobytes()))) not in self._known:
            self._known[key] = score_of(self._code, frames)
        return self._known[key]
