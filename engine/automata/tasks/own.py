"""A task from a Python file. docs/tasks.md says what the file gives.

The problem holds the file's text, and what is needed to show a rule's development without it. So a
project opens whole, anywhere, and runs no code until the user agrees.
"""

import io
import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from engine.automata.exams import Case, Exam, exam_stream
from engine.automata.own import contract
from engine.automata.own.code import SHIPPED, TaskCode, code_of, is_trusted, shipped_source, trust
from engine.automata.patterns import MOST_STATES, Cells, built_in
from engine.automata.problems import Problem, Rewards
from engine.automata.wiring import MOST_RADIUS, Neighbourhood, Wiring
from engine.cppn.genome import Genome
from engine.errors import UserError, about
from engine.files import as_text, read_text_file
from engine.progress import Progress, unwatched
from engine.settings import Settings, in_words

if TYPE_CHECKING:
    from engine.automata.own.scorer import FileScorer

SUFFIX = ".py"
_EXAM_STARTS = 1000


class Declared(Settings):
    """The constants of a task's file, under their own names."""

    STATES: int = Field(ge=2, le=MOST_STATES)
    NEIGHBOURHOOD: Neighbourhood = "von-neumann"
    REACH: int = Field(1, ge=1, le=MOST_RADIUS)
    WALLS: bool = False
    QUIESCENT: bool = True
    SOLVED_AT: float = Field(1.0, gt=0, le=1)

    @property
    def wiring(self) -> Wiring:
        return Wiring(neighbourhood=self.NEIGHBOURHOOD, radius=self.REACH)


class OwnTask(Problem):
    goal: str = "own"
    stem: str = Field(min_length=1, max_length=255)
    source: str = Field(max_length=2**20, repr=False)
    declared: Declared
    first_start: str = Field(pattern="^[0-7]+$", max_length=contract.MOST_CELLS, repr=False)
    """The one that is shown: the largest."""
    first_shape: tuple[Annotated[int, Field(ge=1)], ...] = Field(min_length=1, max_length=2)
    first_steps: int = Field(ge=1, le=contract.MOST_STEPS)
    is_random: bool

    scores_whole_runs = True
    examples = tuple(SHIPPED)

    @model_validator(mode="after")
    def _check(self) -> Self:
        digits, wiring = self.first_start, self.wiring
        if len(digits) != math.prod(self.shape) or int(max(digits)) >= self.state_count:
            raise ValueError("the task's first start does not fit its grid")
        if self.dimensions == 1 and wiring.neighbourhood != "von-neumann":
            raise ValueError("a line has no neighbourhood to choose; its task gives its REACH")
        if self.dimensions == 2 and wiring.radius != 1:
            raise ValueError("REACH is for a line; a grid has a NEIGHBOURHOOD")
        if self.rewards.stable or self.rewards.quick:
            raise ValueError("a task of one's own takes no reward but that for small genomes")
        return self

    @staticmethod
    def read(path: Path) -> OwnTask:
        """This runs the file: to name it is to consent."""
        return OwnTask.of(as_text(path.stem), read_source(path))

    @staticmethod
    def of(stem: str, source: str) -> OwnTask:
        trust(source)
        code = code_of(stem + SUFFIX, source)
        names = {"NEIGHBOURHOOD": code.names.get("NEIGHBORHOOD", "von-neumann")} | code.names
        with about(code.file_name):
            declared = Declared(
                **{key: names[key] for key in Declared.model_fields if key in names}
            )
        first, again, other = (
            contract.starts_of(code, "starts", declared.STATES, np.random.default_rng(seed))
            for seed in (0, 0, 1)
        )
        if not _are_alike(first, again):
            raise code.mistake(
                "starts", "must take its random numbers from rng, so that runs repeat."
            )
        start = max(first.values(), key=np.size)
        steps = contract.steps_of(code, start)
        contract.score_of(code, np.stack([start] * (steps + 1)))  # a plain mistake shows at once
        with about(code.file_name):
            return OwnTask(
                stem=stem, source=source, declared=declared, wiring=declared.wiring,
                first_start="".join(map(str, start.ravel().tolist())), first_shape=start.shape,
                first_steps=steps, is_random=not _are_alike(first, other),
            )  # fmt: skip

    @classmethod
    def called(cls, name: str) -> OwnTask | None:
        return OwnTask.of(name, shipped_source(name)) if name in SHIPPED else None

    def mended(self, newer: OwnTask) -> OwnTask:
        """`newer` with this one's settings, if the rules of a run of this one fit it."""
        wiring = self.wiring if newer.declared.wiring == self.declared.wiring else newer.wiring
        newer = newer.changed(steps=self.steps, wiring=wiring, rewards=self.rewards)
        if (newer.inputs, newer.outputs) != (self.inputs, self.outputs):
            raise UserError(
                f"{newer.stem}{SUFFIX} has other states or neighbours than this run's rules, "
                "so it needs a run of its own."
            )
        return newer

    @property
    def needs_consent(self) -> bool:
        return not is_trusted(self.source)

    def give_consent(self) -> None:
        trust(self.source)

    @property
    def can_redraw(self) -> bool:
        return self.is_random and not self.needs_consent

    @property
    def code(self) -> TaskCode:
        return code_of(self.stem + SUFFIX, self.source)

    @property
    def name(self) -> str:
        return self.stem

    @property
    def title(self) -> str:
        words = self.stem.replace("-", " ").replace("_", " ")
        return words[:1].upper() + words[1:]

    @property
    def shape(self) -> tuple[int, ...]:
        return self.first_shape

    @property
    def state_count(self) -> int:
        return self.declared.STATES

    @property
    def has_walls(self) -> bool:
        return self.declared.WALLS

    @property
    def is_quiescent(self) -> bool:
        return self.declared.QUIESCENT

    @property
    def usual_steps(self) -> int:
        return self.first_steps

    @property
    def first_frame(self) -> Cells:
        return np.array(list(self.first_start), np.uint8).reshape(self.shape)

    @property
    def emblem(self) -> Cells:
        return (
            built_in(self.stem).cells if self.stem in SHIPPED else np.atleast_2d(self.first_frame)
        )

    def steps_from(self, start: Cells) -> int:
        if self.needs_consent:
            return self.step_count
        return contract.steps_of(self.code, start, self.steps)

    def starts(self, rng: np.random.Generator) -> list[Cells]:
        return list(self._starts("starts", rng).values())

    def scores(self, frames: Iterator[Cells]) -> list[float]:
        every = np.array(list(frames))
        score = math.nan if self.needs_consent else contract.score_of(self.code, every)
        return [*[math.nan] * (len(every) - 1), score]

    def is_solved(self, fitness: float) -> bool:
        return fitness >= self.declared.SOLVED_AT

    def scorer(self, rng: np.random.Generator) -> FileScorer:
        return self._scorer_of(self._starts("starts", rng))

    def examine(self, genome: Genome, progress: Progress = unwatched) -> Exam | None:
        """On the starts of its `unseen`, or if it has none and its starts are random, on more."""
        self.check(genome)
        has_unseen, rng = "unseen" in self.code.names, exam_stream()
        if self.is_random:
            scores: list[float] = []
            while len(scores) < (1 if has_unseen else _EXAM_STARTS):
                starts = self._starts("unseen" if has_unseen else "starts", rng)
                scores += self._scores_of(genome, starts, progress)
            return Exam(float(np.mean(scores)), len(scores))
        cases = [
            Case(name, start, score, self.is_solved(score), function == "starts")
            for function in ["starts", *["unseen"] * has_unseen]
            for starts in [self._starts(function, rng)]
            for (name, start), score in zip(
                starts.items(), self._scores_of(genome, starts, progress), strict=True
            )
        ]
        return Exam.of(cases)

    def with_defaults(self) -> Self:
        return self.changed(steps=None, wiring=self.declared.wiring, rewards=Rewards())

    def differences(self, *ignored: str) -> list[str]:
        """The file's own neighbourhood is the usual one."""
        usual, chosen = self.declared.NEIGHBOURHOOD, self.wiring.neighbourhood
        plain = self.changed(wiring=self.wiring.changed(neighbourhood="von-neumann"))
        own = [f"Neighbours: {in_words(chosen)}"] * (chosen != usual)
        return own + Problem.differences(plain, *ignored)

    def _starts(self, function: str, rng: np.random.Generator) -> contract.Starts:
        starts = contract.starts_of(self.code, function, self.state_count, rng)
        if next(iter(starts.values())).ndim != self.dimensions:
            raise self.code.mistake(function, "returned a line for a grid, or a grid for a line.")
        return starts

    def _scorer_of(self, starts: contract.Starts) -> FileScorer:
        from engine.automata.own.scorer import FileScorer

        return FileScorer(self, self.code, starts)

    def _scores_of(
        self, genome: Genome, starts: contract.Starts, progress: Progress
    ) -> list[float]:
        return self._scorer_of(starts).each_score(genome, progress)


def read_source(path: Path) -> str:
    with about(path.name):
        if (text := read_text_file(path, 1)) is None:
            raise UserError("this is not text.")
    return io.StringIO(text, newline=None).read()


def _are_alike(first: contract.Starts, second: contract.Starts) -> bool:
    return first.keys() == second.keys() and all(np.array_equal(first[k], second[k]) for k in first)
