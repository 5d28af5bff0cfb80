"""The options that describe a problem and a search, shared by `evolve`, `develop` and `study`."""

import sys
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from engine.automata.files.rule_file import have_one_aim
from engine.automata.patterns import ColourPicture, Pattern
from engine.automata.problems import PatternProblem, Problem, problem_named, tasks
from engine.automata.tasks.own import OwnTask
from engine.automata.wiring import Neighbourhood
from engine.errors import UserError
from engine.projects import configuration
from engine.projects.configuration import Configuration, assigned, read_configuration
from engine.shapes.settings import MESH_SUFFIXES, STARTERS
from explorer.commands.terminal import Flag

_SOLID_SIDE = 9
_FLAGS = ("population", "neighbourhood", "position", "sigmoid_inputs", "novelty")
Repeated = Annotated[tuple[str, ...], Parameter(negative="", show_default=False)]
Assignments = Annotated[Repeated, Parameter(name="--set")]
Trust = Annotated[
    Flag, Parameter(help="Run the task's Python code that the project or the genome file holds.")
]


def task_of(name: str) -> type[Problem]:
    """Of a bare goal. For any other name, the base class."""
    return tasks().get(name.strip().lower(), Problem)


@Parameter(name="*", group="Problem")
@dataclass(frozen=True)
class ProblemOptions:
    pattern: Path | None = None
    """For `regeneration`, `morphogenesis` or `replication`: a picture, rows of digits or a
    Golly pattern. A mesh or a starter object makes a 3D target."""
    start: Path | None = None
    """A pattern for morphogenesis to grow from, in place of one cell."""
    steps: int | None = None
    """Steps of development: 30, or more for a large pattern. To develop a rule for
    regeneration, 200, and up to 10000."""
    side: int | None = None
    """Cells along the longest side: of a picture, up to 64; of a 3D target, up to 32.
    That is 9 by default, or 19 for regeneration."""
    cell_pixels: int | None = None
    """Pixels across one cell of a picture, if measuring them gives the wrong size."""

    task: Path | None = None
    """A Python file with a task of your own, in place of a problem's name."""

    def problem(self, name: str | None, notes: list[str]) -> Problem:
        """With no name, the task. How files were read is added to `notes` and standard error."""
        if name is None:
            assert self.task
            if self.pattern or self.start:
                raise UserError("A task's file gives its own starts, so it takes no other pattern.")
            problem: Problem = OwnTask.read(self.task)
        elif name.lower().endswith(".py"):
            raise UserError(f"To run {name} as a task, put --task before it.")
        else:
            problem = problem_named(name, self._read(self.pattern, notes, name))
        return problem.changed(steps=self.steps, start=self._read(self.start, notes))

    def problem_for(self, name: str | None, home: Problem | None) -> Problem:
        """Where to run a rule that was evolved for `home`, which supplies what is not given."""
        self.check_one_of(name)
        if self.task:
            return self.problem(None, [])
        if home is None:
            if name is None:
                raise UserError("That file names no problem; add one, such as swiss-replication.")
            return self.problem(name, [])
        if name is None and isinstance(home, OwnTask):
            return home.changed(
                steps=self.steps or home.steps, pattern=self.pattern, start=self.start
            )
        name = name or home.goal
        is_bare = issubclass(task_of(name), PatternProblem)
        inherited = home.pattern if is_bare and isinstance(home, PatternProblem) else None
        problem = problem_named(name, self._read(self.pattern, [], name) or inherited)
        given = {"steps": self.steps, "start": self._read(self.start, [])}
        problem = home if have_one_aim(problem, home) else problem
        return problem.changed(**{key: value for key, value in given.items() if value is not None})

    def check_one_of(self, name: str | None) -> None:
        if name and self.task:
            raise UserError(f"Give either {name} or --task, and not both.")

    def files(self) -> dict[str, Path | None]:
        return {"--pattern": self.pattern, "--start": self.start, "--task": self.task}

    def _read(
        self, path: Path | None, notes: list[str], goal: str | None = None
    ) -> Pattern | ColourPicture | None:
        """Without a `goal` it is a start, which `side` does not scale."""
        if path is None:
            return None
        task = task_of(goal or "")
        if path.suffix.lower() in MESH_SUFFIXES or str(path) in STARTERS:
            from engine.voxel_targets import ORGANISM_SIDE, target_from

            usual = ORGANISM_SIDE if task.learns else _SOLID_SIDE
            return target_from(path, usual if self.side is None else self.side)
        from engine.automata.files.pattern_files import read_pattern

        in_colour = issubclass(task, PatternProblem) and task.takes_colour
        pattern, new = read_pattern(path, self.cell_pixels, self.side if goal else None, in_colour)
        for note in new:
            if note not in notes:
                print(f"cppn-explorer: {path.name}: {note}", file=sys.stderr)
                notes.append(note)
        return pattern


@Parameter(name="*", group="Search")
@dataclass(frozen=True)
class SearchOptions:
    population: int | None = None
    """Genomes in each generation: 200."""
    neighbourhood: Neighbourhood | None = None
    """The cells that a cell sees: von-neumann, unless a task says otherwise."""
    position: Flag = False
    """Add x, y and the distance from the centre as inputs."""
    sigmoid_inputs: Flag = False
    """Pass the neighbours' states through a sigmoid."""
    reward: Annotated[
        tuple[Literal["small", "stable", "quick"], ...], Parameter(negative="", show_default=False)
    ] = ()
    """Go on after solving, toward a small genome, a point attractor or speed. Repeatable."""
    novelty: Flag = False
    """Choose parents for the novelty of what develops."""
    preset: str | None = None
    """Named settings: swiss-replication, classic-functions or no-hidden-nodes; for a study,
    ablation too."""
    settings: Path | None = None
    """A TOML file of settings, which win over the preset's."""
    assignments: Assignments = ()
    """NAME=VALUE, for any setting that `cppn-explorer settings` lists, or one of the problem's.
    It wins over the file. Repeatable."""

    def configuration(self) -> Configuration:
        flags = {
            name: value
            for name in _FLAGS
            if (value := getattr(self, name)) is not None and value is not False
        }
        layers = [
            *([configuration.preset(self.preset)] if self.preset else []),
            *([read_configuration(self.settings)] if self.settings else []),
            Configuration(flags | dict.fromkeys(self.reward, True), {}),
            assigned(self.assignments),
        ]
        return reduce(Configuration.then, layers)


def check_consent(problem: Problem, path: Path, is_given: bool) -> None:
    if is_given:
        problem.give_consent()
    if problem.needs_consent:
        raise UserError(
            f"{path.name} holds Python code, the task {problem.name}.py, which this would run. "
            "Give --trust if you trust it, or --task with your own copy. The window shows the code."
        )


USUAL_PROBLEM, USUAL_SEARCH = ProblemOptions(), SearchOptions()
