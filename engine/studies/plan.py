"""What a study runs, and what each run leaves behind."""

import zlib
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from engine.automata.problems import AnyProblem, Problem
from engine.cppn.genome_file import to_document
from engine.errors import about
from engine.evolution.settings import Method, SearchSettings, StoredSearch
from engine.files import file_safe
from engine.progress import Progress, unwatched
from engine.projects.configuration import MOST_CONDITIONS, configured
from engine.projects.limits import Limits, evolve
from engine.projects.recipes import LARGEST_SEED, GrowRecipe
from engine.projects.run import Run
from engine.settings import Settings

MOST_RUNS = 10_000
_LONG_NAME = 50


class Trial(Settings):
    """One run of a study."""

    recipe: GrowRecipe
    limits: Limits
    condition: str = ""

    @property
    def group(self) -> tuple[str, Method, str]:
        return self.recipe.problem.name, self.recipe.search.method, self.condition

    def differences(self, *ignored: str) -> list[str]:
        usual = self.limits == Limits(generations=self.recipe.problem.study_generations)
        limits = [] if usual else self.limits.differences()
        return self.recipe.differences() + limits

    @property
    def group_stem(self) -> str:
        problem, method, condition = self.group
        # Only the end of a long name fits in a file's.
        mark = f"-{zlib.crc32(condition.encode()):08x}" * (len(condition) > _LONG_NAME)
        return f"{file_safe(problem)}_{method}" + f"_{file_safe(condition)}{mark}" * bool(condition)

    @property
    def file_stem(self) -> str:
        return f"{self.group_stem}_{self.recipe.seed}"


class Result(Settings):
    format: Literal["cppn-study-run"] = "cppn-study-run"
    version: Literal[1] = 1
    trial: Trial
    solved_at: int | None
    generations: int
    evaluations: int
    seconds: float
    best: tuple[float, ...] = Field(min_length=1)
    """The best fitness of each generation."""
    solution_sizes: tuple[tuple[int, int], ...]
    """Hidden nodes and links of every perfect genome in the last generation."""
    genome: dict[str, Any]
    evaluations_by_then: tuple[int, ...] = ()
    seconds_by_then: tuple[float, ...] = ()
    """At the end of each generation."""
    examined: float | None = None
    """The champion's fitness on starts that the search never saw, if its task has any."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        lengths = {len(self.evaluations_by_then), len(self.seconds_by_then)}
        if lengths not in ({0}, {len(self.best)}):
            raise ValueError("its curves are not equally long")
        return self

    @property
    def fitness(self) -> float:
        return self.best[-1] if self.examined is None else self.examined

    def spent(self, axis: str) -> Sequence[float]:
        """The generations, evaluations or seconds by the end of each generation."""
        if axis == "generations":
            return range(1, len(self.best) + 1)
        return self.evaluations_by_then if axis == "evaluations" else self.seconds_by_then


class Plan(Settings):
    problems: tuple[AnyProblem, ...] = Field(min_length=1)
    methods: tuple[Method, ...] = Field(("fast",), min_length=1)
    runs: int = Field(
        20, ge=1, le=MOST_RUNS, title="Runs", description="Seeds for each problem and search."
    )
    seed: int = Field(
        0,
        ge=0,
        le=LARGEST_SEED - MOST_RUNS,
        title="First seed",
        description="Runs count up from it.",
    )
    search: StoredSearch = Field(default_factory=SearchSettings)
    conditions: dict[str, dict[str, Any]] = Field({}, max_length=MOST_CONDITIONS)
    """By name, settings to lay over the search's and the problem's. The first is the baseline."""
    limits: Limits = Field(default_factory=Limits)
    """With neither limit, the paper's generations."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len({file_safe(p.name).lower() for p in self.problems}) < len(self.problems):
            raise ValueError("two of the problems have the same name")
        if not all(problem.is_judged for problem in self.problems):
            raise ValueError("a study needs problems that have a score")
        trials = self.trials_of(self.seed)  # each problem must take each search and condition
        if len({trial.file_stem.lower() for trial in trials}) < len(trials):
            raise ValueError("two of the conditions have the same name, or choose the same search")
        return self

    def trials(self) -> list[Trial]:
        """Seed by seed, so that every curve fills in from the start."""
        return [
            trial
            for seed in range(self.seed, self.seed + self.runs)
            for trial in self.trials_of(seed)
        ]

    def remark_on(self, results: list[Result]) -> str:
        extra = len(results) - self.runs * len(self.trials_of(self.seed))
        return f"The tables also count the {extra:,} further runs that the folder held." * (
            extra > 0
        )

    def trials_of(self, seed: int) -> list[Trial]:
        return [
            self._trial(seed, problem, method, condition)
            for problem in self.problems
            for method in dict.fromkeys(self.methods)
            for condition in self.conditions or [""]
        ]

    def _trial(self, seed: int, problem: Problem, method: Method, condition: str) -> Trial:
        with about(condition) if condition else nullcontext():
            search = self.search.changed(method=method)
            problem, search = configured(problem, search, self.conditions.get(condition, {}))
            recipe = GrowRecipe(seed=seed, problem=problem, search=search)
        usual = Limits(generations=problem.study_generations)
        limits = usual if self.limits == Limits() else self.limits
        return Trial(recipe=recipe, limits=limits, condition=condition)


def run_trial(trial: Trial, progress: Progress = unwatched) -> Result:
    with Run.start(trial.recipe, progress=progress, seconds=trial.limits.seconds) as run:
        evolve(run, trial.limits, progress=progress)
        head, best = run.head, run.timeline.curve("best").tolist()
        is_solved = trial.recipe.is_solved
        perfect = [i.genome for i in head.individuals if is_solved(i.fitness)]
        exam = trial.recipe.problem.examine(head.champion.genome, progress)
        generations = [run.timeline[index] for index in range(len(run.timeline))]
        return Result(
            trial=trial,
            solved_at=[*map(is_solved, best)].index(True) + 1 if run.solved else None,
            generations=head.generation.number,
            evaluations=head.generation.evaluations,
            seconds=head.generation.seconds,
            best=best,
            solution_sizes=[(genome.hidden_count, genome.link_count) for genome in perfect],
            genome=to_document(head.champion.genome),
            evaluations_by_then=[each.evaluations for each in generations],
            seconds_by_then=[each.seconds for each in generations],
            examined=exam and exam.fitness,
        )
