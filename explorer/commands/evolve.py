"""`evolve`."""

import gc
import math
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from engine.automata.exams import Exam
from engine.automata.files.rule_file import rule_document, write_rule
from engine.automata.own.code import TaskError
from engine.automata.patterns import Pattern
from engine.automata.tasks.own import OwnTask
from engine.errors import UserError, describe
from engine.evolution.settings import Method, SearchSettings
from engine.files import is_stream, real
from engine.progress import Cancelled
from engine.projects import limits as unattended
from engine.projects.autosaves import new_autosave
from engine.projects.configuration import configured
from engine.projects.project_file import SUFFIX
from engine.projects.recipes import GrowRecipe, fresh_seed
from engine.projects.run import Run, StartCancelled
from explorer.commands.options import (
    USUAL_PROBLEM,
    USUAL_SEARCH,
    ProblemOptions,
    SearchOptions,
    Trust,
    check_consent,
)
from explorer.commands.outputs import Outputs
from explorer.commands.stopping import check, if_stopped, is_stopping
from explorer.commands.terminal import Bar, Force, JsonFlag, progress_bar, report

DEFAULT_GENERATIONS = 1000


def evolve(
    problem: str | None = None,
    /,
    *,
    search: Method | None = None,
    seed: int | None = None,
    generations: int | None = None,
    seconds: float | None = None,
    out: Path | None = None,
    resume: Path | None = None,
    genome: Path | None = None,
    trust: Trust = False,
    force: Force = False,
    as_json: JsonFlag = False,
    problem_options: ProblemOptions = USUAL_PROBLEM,
    search_options: SearchOptions = USUAL_SEARCH,
) -> None:
    """Evolve a rule that grows, heals, copies or computes, until it is solved or out of time.

    Parameters
    ----------
    problem
        A name such as swiss-replication, majority, synchronisation, firing-squad or square; or
        with --pattern regeneration, morphogenesis or replication.
    search
        fast (the default), or the paper's plain NEAT.
    seed
        Fixes the whole run. By default a new one is drawn and printed.
    generations
        Stop at this generation. With no limit given, after 1000 more (60 for majority and
        synchronisation, 200 for a task's file).
    seconds
        Stop after this much searching.
    out
        Save the run to this project as it goes.
    resume
        Go on with this project. With --task, under that version of its task's file.
    genome
        Write the champion to this JSON file.
    """
    limits = unattended.Limits(generations=generations, seconds=seconds)
    outputs = Outputs(
        force,
        {"--resume": resume, "--settings": search_options.settings, **problem_options.files()},
    )
    outputs.claim_project("--out", out, may_replace="--resume")
    outputs.claim("--genome", genome)
    run: Run | None = None
    exam: Exam | None = None
    notes: list[str] = []
    if resume:
        given = problem, search, seed, replace(problem_options, task=None), search_options
        if given != (None, None, None, USUAL_PROBLEM, USUAL_SEARCH):
            raise UserError("--resume takes the problem, the search and the seed from the project.")
        run = Run.open(resume, as_copy=out is not None and real(out) != real(resume))
        try:
            _settle_task(run, resume, problem_options.task, trust)
        except UserError:
            run.close()
            raise
        recipe = run.recipe
    elif problem or problem_options.task:
        problem_options.check_one_of(problem)
        values, conditions = search_options.configuration()
        if conditions:
            raise UserError("Those settings have conditions to compare, so they are for `study`.")
        values |= {"method": search} if search else {}
        task, settings = configured(
            problem_options.problem(problem, notes), SearchSettings(), values
        )
        recipe = GrowRecipe(
            seed=fresh_seed() if seed is None else seed, problem=task, search=settings
        )
    else:
        raise UserError(
            "Name a problem, such as swiss-replication, a --task, or a project to --resume."
        )
    if not (isinstance(recipe, GrowRecipe) and recipe.problem.is_judged):
        if run:
            run.close()
        raise UserError("That is bred by hand; open it in the window.")
    if limits == unattended.Limits():
        earlier = run.finished_generations if run else 0
        # These may never be quite solved, and their generations are long.
        more = recipe.problem.scores_whole_runs and recipe.problem.study_generations
        limits = unattended.Limits(generations=earlier + (more or DEFAULT_GENERATIONS))

    if_stopped(lambda: f"The search had not begun; its seed was {recipe.seed}.")
    with progress_bar("Preparing") as bar, run or nullcontext():
        recipe.build_search({}, bar)
        gc.freeze()  # sweeping the libraries' objects took a tenth of a search
        bar(0, "Generation 1")
        if_stopped(lambda: "That is the best so far.", patience=10)
        run = run or _started(recipe, limits)
        with outputs.keeping(run, out), _kept_after_a_mistake(run):
            with suppress(Cancelled):
                unattended.evolve(run, limits, partial(_show, bar, limits), check)
            exam = recipe.problem.examine(run.head.champion.genome)
    champion = run.head.champion.genome
    exam = exam or recipe.problem.examine(champion)  # a failed save may have ended the search
    summary = _summary(run, recipe) + (f" The champion: {exam}." if exam else "")
    write = partial(write_rule, champion, recipe.problem)
    try:
        report(
            _result(run, recipe) | _findings(exam, run.head.generation.best) | {"notes": notes},
            summary,
            as_json,
        )
    except OSError as error:  # Ctrl+C also ends the program that the output was piped to
        outputs.note_trouble(f"{summary} That could not be printed: {describe(error)}")
        if not (genome or run.path):
            outputs.autosave(Path(f"{recipe.title}.json"), write)
    if genome:
        if is_stream(genome):  # it waits for a reader, who may never come
            if_stopped(lambda: "That is the best so far.")
        outputs.write(genome, write)
    outputs.check_all_in_place()
    check(1)


def _settle_task(run: Run, path: Path, newer: Path | None, is_trusted: bool) -> None:
    recipe = run.recipe
    if isinstance(recipe, GrowRecipe) and isinstance(problem := recipe.problem, OwnTask):
        if newer:
            run.adjust(recipe.changed(problem=(problem := problem.mended(OwnTask.read(newer)))))
        check_consent(problem, path, is_trusted)
    elif newer:
        raise UserError(f"{path.name} is not a run of a task's file, so it takes no --task.")


@contextmanager
def _kept_after_a_mistake(run: Run) -> Iterator[None]:
    try:
        yield
    except TaskError as mistake:
        if run.path is None:
            with new_autosave(run.recipe.title, SUFFIX) as path:
                run.save(path)
        raise UserError(
            f"{mistake} The run is kept at generation {run.head.generation.number:,}. Mend the "
            f'file, and go on with --resume "{run.path}" and --task.'
        ) from None


def _findings(exam: Exam | None, searched: float) -> dict[str, object]:
    """Where there is an exam, it gives the fitness."""
    if exam is None:
        return {}
    return {"fitness": exam.fitness, "search_fitness": searched, "cases": exam.rows}


def _started(recipe: GrowRecipe, limits: unattended.Limits) -> Run:
    try:
        return Run.start(recipe, progress=check, seconds=limits.seconds)
    except StartCancelled as cancelled:
        return cancelled.run


def _show(bar: Bar, limits: unattended.Limits, run: Run) -> None:
    now = run.head.generation
    share = max(
        now.number / (limits.generations or math.inf), now.seconds / (limits.seconds or math.inf)
    )
    bar(share, f"Generation {now.number}, fitness {now.best:.4f}")


def _result(run: Run, recipe: GrowRecipe) -> dict[str, object]:
    last, pattern = run.head.generation, getattr(recipe.problem, "pattern", None)
    return {
        "problem": recipe.problem.name, "solved": run.solved, "fitness": last.best,
        "generations": last.number, "evaluations": last.evaluations, "seconds": last.seconds,
        "seed": recipe.seed, "interrupted": is_stopping(), "changed": recipe.differences(),
        "genome": rule_document(run.head.champion.genome, recipe.problem),
        **({"pattern": pattern.rows} if isinstance(pattern, Pattern) else {}),
    }  # fmt: skip


def _summary(run: Run, recipe: GrowRecipe) -> str:
    last, problem, changed = run.head.generation, recipe.problem, recipe.differences()
    size = "x".join(map(str, reversed(problem.shape)))
    facts = "; ".join(
        [f"{problem.state_count} states" if problem.goal == "own" else size, *changed]
    )
    outcome = "solved" if run.solved else f"unsolved, fitness {last.best:.4f},"
    return (
        f"{recipe.title} ({facts}): {outcome} "
        f"{'during' if run.head.is_unfinished else 'at'} generation {last.number:,} "
        f"({last.evaluations:,} evaluations, {last.seconds:.2f} s, seed {recipe.seed})."
    )
