"""The options that describe a problem and a search, shared by `evolve`, `develop` and `study`."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from engine.automata.files.rule_file import have_one_aim
from engine.automata.patterns import ColourPicture, Pattern
from engine.automata.problems import PatternProblem, Problem, Rewards, problem_named, tasks
from engine.automata.wiring import Neighbourhood, Wiring
from engine.errors import UserError
from engine.evolution.settings import Method, SearchSettings
from engine.shapes.settings import MESH_SUFFIXES, STARTERS
from explorer.commands.terminal import Flag

_SOLID_SIDE = 9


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

    def problem(self, name: str, notes: list[str]) -> Problem:
        """How its files were read is added to `notes`, and said on standard error."""
        problem = problem_named(name, self._read(self.pattern, notes, name))
        return problem.changed(steps=self.steps, start=self._read(self.start, notes))

    def problem_for(self, name: str | None, home: Problem | None) -> Problem:
        """Where to run a rule that was evolved for `home`, which supplies what is not given."""
        if home is None:
            if name is None:
                raise UserError("That file names no problem; add one, such as swiss-replication.")
            return self.problem(name, [])
        name = name or home.goal
        is_bare = issubclass(task_of(name), PatternProblem)
        inherited = home.pattern if is_bare and isinstance(home, PatternProblem) else None
        problem = problem_named(name, self._read(self.pattern, [], name) or inherited)
        given = {"steps": self.steps, "start": self._read(self.start, [])}
        problem = home if have_one_aim(problem, home) else problem
        return problem.changed(**{key: value for key, value in given.items() if value is not None})

    def files(self) -> dict[str, Path | None]:
        return {"--pattern": self.pattern, "--start": self.start}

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
    population: int = 200
    """Genomes in each generation."""
    neighbourhood: Neighbourhood = "von-neumann"
    """The cells that a cell sees."""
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

    def applied_to(self, problem: Problem) -> Problem:
        wiring = Wiring(
            neighbourhood=self.neighbourhood,
            position=self.position,
            sigmoid_inputs=self.sigmoid_inputs,
        )
        return problem.changed(wiring=wiring, rewards=Rewards(**dict.fromkeys(self.reward, True)))

    def settings(self, method: Method) -> SearchSettings:
        return SearchSettings(method=method, population=self.population, novelty=self.novelty)


USUAL_PROBLEM, USUAL_SEARCH = ProblemOptions(), SearchOptions()
