"""What a study runs, and what each run leaves behind."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from engine.automata.problems import AnyProblem
from engine.cppn.genome_file import to_document
from engine.evolution.settings import Method, SearchSettings
from engine.files import file_safe
from engine.progress import Progress, unwatched
from engine.projects.limits import Limits, evolve
from engine.projects.recipes import LARGEST_SEED, GrowRecipe
from engine.projects.run import Run
from engine.settings import Settings

MOST_RUNS = 10_000


class Trial(Settings):
    """One run of a study."""

    recipe: GrowRecipe
    limits: Limits

    @property
    def group(self) -> tuple[str, Method]:
        return self.recipe.problem.name, self.recipe.search.method

    def differences(self, *ignored: str) -> list[str]:
        usual = self.limits == Limits(generations=self.recipe.problem.study_generations)
        limits = [] if usual else self.limits.differences()
        return self.recipe.differences() + limits

    @property
    def file_stem(self) -> str:
        return (
            f"{file_safe(self.recipe.problem.name)}_{self.recipe.search.method}_{self.recipe.seed}"
        )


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
    search: SearchSettings = Field(default_factory=SearchSettings)
    limits: Limits = Field(default_factory=Limits)
    """With neither limit, the paper's generations."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len({file_safe(p.name).lower() for p in self.problems}) < len(self.problems):
            raise ValueError("two of the problems have the same name")
        if not all(problem.is_judged for problem in self.problems):
            raise ValueError("a study needs problems that have a score")
        self.trials_of(self.seed)  # each problem must take each search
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
        unlimited = self.limits == Limits()
        return [
            Trial(
                recipe=GrowRecipe(
                    seed=seed, problem=problem, search=self.search.changed(method=method)
                ),
                limits=Limits(generations=problem.study_generations) if unlimited else self.limits,
            )
            for problem in self.problems
            for method in dict.fromkeys(self.methods)
        ]


def run_trial(trial: Trial, progress: Progress = unwatched) -> Result:
    with Run.start(trial.recipe, progress=progress, seconds=trial.limits.seconds) as run:
        evolve(run, trial.limits, progress=progress)
        head, best = run.head, run.timeline.curve("best").tolist()
        is_solved = trial.recipe.is_solved
        perfect = [i.genome for i in head.individuals if is_solved(i.fitness)]
        return Result(
            trial=trial,
            solved_at=[*map(is_solved, best)].index(True) + 1 if run.solved else None,
            generations=head.generation.number,
            evaluations=head.generation.evaluations,
            seconds=head.generation.seconds,
            best=best,
            solution_sizes=[(genome.hidden_count, genome.link_count) for genome in perfect],
            genome=to_document(head.champion.genome),
        )
