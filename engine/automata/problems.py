"""A problem is a task with its settings. Each task is a subclass, in a module under `tasks/`."""

import importlib
import math
import pkgutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, NamedTuple, Self, cast

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field, SerializeAsAny

from engine.automata.chemicals import is_chemical
from engine.automata.exams import Exam
from engine.automata.patterns import BUILT_IN, Cells, ColourPicture, Palette, Pattern, built_in
from engine.automata.wiring import Wiring, check_fit, output_names, wiring_of
from engine.cppn.genome import Genome
from engine.errors import UserError
from engine.progress import Progress, unwatched
from engine.settings import Settings

if TYPE_CHECKING:
    from engine.automata.kernels.arena import Compiled, Scorer, Terms
    from engine.evolution.tutor import Tutor

PAPER_STEPS = 30
MOST_STEPS = 300
PAPER_PROBLEMS = (
    "mosaic-morphogenesis", "border-morphogenesis", "tricolor-morphogenesis", "swiss-morphogenesis",
    "mosaic-replication", "swiss-replication", "tricolor-replication", "nordic-replication",
)  # fmt: skip

COMPUTING_PROBLEMS = ("majority", "synchronisation", "firing-squad", "square")
"""Those that the paper proposes next."""


class Rewards(Settings):
    small: bool = Field(
        False,
        title="Reward small genomes",
        description="Of equally fit rules, prefers the one with fewer nodes and links.",
    )
    stable: bool = Field(
        False,
        title="Reward staying put",
        description="Morphogenesis: prefers a rule that stops changing once it has the target.",
    )
    quick: bool = Field(
        False,
        title="Reward speed",
        description="Prefers a rule that has its three copies, or its target, at an earlier step.",
    )

    @property
    def count(self) -> int:
        return self.small + self.stable + self.quick


class Marks(NamedTuple):
    """What to draw over one frame."""

    wrong: NDArray[np.int64] = np.empty((0, 2), np.int64)
    """(cells, dimensions)."""
    boxes: Sequence[tuple[int, int, int, int]] = ()
    """The top, left, rows and columns of things that are right."""
    remark: str = ""


class Problem(Settings):
    """`Problem(goal=...)` makes the subclass with that goal. A task gives its `goal` a default,
    and defines `shape`, `state_count`, `starts` and `scores`; the rest is optional."""

    goal: str
    steps: int | None = Field(
        None,
        ge=1,
        le=MOST_STEPS,
        title="Steps",
        description="How long an automaton develops. Automatic is 30, or more for a large pattern.",
    )
    wiring: Wiring = Field(default_factory=Wiring)
    rewards: Rewards = Field(default_factory=Rewards)

    wraps: ClassVar[bool] = True
    """Whether the grid is a torus of `shape`, or an unbounded plane."""
    has_random_starts: ClassVar[bool] = False
    scores_whole_runs: ClassVar[bool] = False
    """Whether a development has one score, at its last step. It then has a `scorer`."""
    is_judged: ClassVar[bool] = True
    """If not, it has no score, and a person breeds it."""
    learns: ClassVar[bool] = False
    """Whether gradients set its weights. It then has a `tutor`, and neither states nor scores."""
    study_generations: ClassVar[int] = 200
    """Where a run of a study stops, unless it is given a limit."""
    examples: ClassVar[tuple[str, ...]] = ()
    """The names of the problems that the window offers; by default just the goal."""

    def __new__(cls, **values: Any) -> Self:
        task = task_named(values.get("goal")) if cls is Problem else cls
        return cast(Self, super().__new__(task))

    def __init__(self, **values: Any) -> None:
        """Another task's setting may be given as None."""
        fields = type(self).model_fields
        for name in values.keys() - fields.keys():
            if values.pop(name) is not None:
                raise UserError(f"{fields['goal'].default} takes no {name}.")
        super().__init__(**values)

    def changed(self, **values: Any) -> Self:
        """With another `goal`, it is of that task's class."""
        if values.get("goal", self.goal) != self.goal:
            return cast(Self, Problem(**{**dict(self), **values}))
        return super().changed(**values)

    @classmethod
    def called(cls, name: str) -> Self | None:
        """One of its examples whose name is neither its goal, nor a pattern and its goal."""
        return None

    @property
    def shape(self) -> tuple[int, ...]:
        raise NotImplementedError

    @property
    def state_count(self) -> int:
        raise NotImplementedError

    def starts(self, rng: np.random.Generator) -> Sequence[Cells]:
        """The first frames. A rule's fitness is the mean over them of its best step's score."""
        raise NotImplementedError

    def scores(self, frames: Iterator[Cells]) -> Iterable[float]:
        """From 0 to 1 for each frame of one development, or NaN for a step that does not count."""
        return (math.nan for _ in frames)

    def is_solved(self, fitness: float) -> bool:
        return fitness == 1

    def compiled(self, terms: Terms) -> Compiled | None:
        """The same score as kernels. It is far faster, and lets the fast search climb."""
        return None

    def scorer(self, rng: np.random.Generator) -> Scorer:
        raise NotImplementedError

    def examine(self, genome: Genome, progress: Progress = unwatched) -> Exam | None:
        """On starts that no search sees, if it has any."""
        return None

    def tutor(self) -> Tutor:
        raise NotImplementedError

    @property
    def has_walls(self) -> bool:
        """Whether a grid of fixed size ends at its edges, and does not wrap round."""
        return False

    @property
    def is_quiescent(self) -> bool:
        """Whether a cell that sees only state 0 stays 0, whatever the rule."""
        return True

    @property
    def usual_steps(self) -> int:
        return PAPER_STEPS

    def steps_from(self, start: Cells) -> int:
        return self.step_count

    @property
    def can_redraw(self) -> bool:
        """Whether `starts` would give another."""
        return self.has_random_starts

    @property
    def needs_consent(self) -> bool:
        """Whether its score is code from a file that the user has not yet agreed to run."""
        return False

    def give_consent(self) -> None:
        """For this process."""

    @property
    def published(self) -> Mapping[str, float]:
        """The fitness of known rules, by their authors. It is only ever drawn."""
        return {}

    @property
    def name(self) -> str:
        return self.goal

    @property
    def title(self) -> str:
        return self.goal.replace("-", " ").capitalize()

    @property
    def target(self) -> tuple[str, Cells] | None:
        """A caption and a picture, to show beside the automaton."""
        return None

    @property
    def palette(self) -> Palette:
        return ()

    @property
    def is_in_colour(self) -> bool:
        """Whether its target and its frames are `Pixels`, and not states."""
        return False

    @property
    def emblem(self) -> Cells:
        """A flat picture for its button."""
        cells = self.target[1] if self.target else self.first_frame
        return np.pad(cells[len(cells) // 2], 1) if self.dimensions == 3 else cells

    def marks(self, frame: Cells) -> Marks:
        return Marks()

    # What follows is the same for every task.

    @property
    def dimensions(self) -> int:
        return len(self.shape)

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.wiring.inputs(self.dimensions)

    @property
    def outputs(self) -> tuple[str, ...]:
        return output_names(self.state_count)

    @property
    def is_plain_grid(self) -> bool:
        return self.is_quiescent and not self.has_walls

    @property
    def state_values(self) -> NDArray[np.float64]:
        return self.wiring.state_values(self.state_count, self.has_walls)

    def asks_rule(self, neighbours: NDArray[Any]) -> NDArray[np.bool_]:
        """For (neighbourhoods, neighbours) states: whether the rule decides, and not quiescence."""
        sees_life = (neighbours % self.state_count).any(axis=1)  # a wall counts as state 0
        return np.asarray(sees_life | (not self.is_quiescent))

    def check(self, genome: Genome) -> None:
        """Raise `UserError` if it does not fit."""
        _refuse_chemicals(genome)
        check_fit(genome, self.inputs, self.state_count)

    def wired_for(self, genome: Genome) -> Self:
        """With the neighbourhood and the other inputs that it reads."""
        _refuse_chemicals(genome)
        if self.dimensions == 1:  # how far it sees is the task's to say
            return self.changed(wiring=wiring_of(genome, 1).changed(radius=self.wiring.radius))
        return self.changed(wiring=wiring_of(genome, self.dimensions))

    @property
    def step_count(self) -> int:
        return self.steps or self.usual_steps

    @property
    def first_frame(self) -> Cells:
        """The start that is shown."""
        return self.starts(np.random.default_rng(0))[0]

    @property
    def own_patterns(self) -> list[Pattern | ColourPicture]:
        """Those of its settings that a person drew or brought."""
        return [
            each
            for _, each in self
            if isinstance(each, ColourPicture)
            or (isinstance(each, Pattern) and not each.is_built_in)
        ]

    def with_defaults(self) -> Self:
        fields = type(self).model_fields
        return type(self)(**{name: value for name, value in self if fields[name].is_required()})

    def differences(self, *ignored: str) -> list[str]:
        return super().differences(*ignored, *["steps"] * (self.steps == self.usual_steps))


class PatternProblem(Problem):
    """Of a task that any pattern can be set to."""

    pattern: Pattern

    invitation: ClassVar[str]
    """What the pattern editor offers to do with a drawing."""
    takes_colour: ClassVar[bool] = False
    """Whether `pattern` may be a `ColourPicture`."""

    @property
    def shape(self) -> tuple[int, ...]:
        return self.pattern.shape

    @property
    def state_count(self) -> int:
        return self.pattern.states

    @property
    def palette(self) -> Palette:
        return self.pattern.palette

    @property
    def name(self) -> str:
        return f"{self.pattern.name}-{self.goal}"

    @property
    def title(self) -> str:
        return f"{self.pattern.name[:1].upper()}{self.pattern.name[1:]} {self.goal}"


AnyProblem = Annotated[
    SerializeAsAny[Problem],
    BeforeValidator(lambda value: Problem(**value) if isinstance(value, dict) else value),
]
"""For a field of other settings, so that it is stored and read back as its own task."""


@cache
def tasks() -> dict[str, type[Problem]]:
    """By goal."""
    package = importlib.import_module("engine.automata.tasks")
    names = sorted(
        f"{package.__name__}.{each.name}" for each in pkgutil.iter_modules(package.__path__)
    )
    return {
        value.model_fields["goal"].default: value
        for name in names
        for value in vars(importlib.import_module(name)).values()
        if isinstance(value, type) and issubclass(value, Problem) and value.__module__ == name
    }


def task_named(goal: object) -> type[Problem]:
    if not isinstance(goal, str) or goal not in tasks():
        raise UserError(f"goal: there is no task {goal!r}; there are {', '.join(tasks())}.")
    return tasks()[goal]


def examples_of(task: type[Problem]) -> list[Problem]:
    return [problem_named(name) for name in task.examples] or [task()]


def problem_named(name: str, pattern: Pattern | ColourPicture | None = None) -> Problem:
    """`swiss-replication` and the like, or a bare goal, with a pattern if its task takes one."""
    wanted = name.strip().lower().replace("_", "-").replace("synchronization", "synchronisation")
    for task in tasks().values():
        if pattern is None and (problem := task.called(wanted)):
            return problem
    prefix, _, goal = ("", "", wanted) if wanted in tasks() else wanted.partition("-")
    if goal not in tasks() or goal == "own" or prefix not in ("", *BUILT_IN):
        for_patterns = [goal for goal, task in tasks().items() if issubclass(task, PatternProblem)]
        raise UserError(
            f"There is no problem called {name!r}. Try {', '.join(PAPER_PROBLEMS)}, "
            f"{', '.join(COMPUTING_PROBLEMS)}, "
            f"or one of {', '.join(for_patterns)} with --pattern FILE."
        )
    if prefix and pattern:
        raise UserError(f"{name} has its own pattern; use {goal} with --pattern.")
    if issubclass(tasks()[goal], PatternProblem) and not (prefix or pattern):
        raise UserError(f"{goal} needs --pattern FILE.")
    return Problem(goal=goal, pattern=built_in(prefix) if prefix else pattern)


def _refuse_chemicals(genome: Genome) -> None:
    if is_chemical(genome):
        raise UserError("The genome is a rule for regeneration, and fits no other goal.")
