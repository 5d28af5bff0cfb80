"""`evolve` and `develop`."""

import gc
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from engine.automata.patterns import cropped
from engine.automata.wiring import wiring_of
from engine.cppn.genome_file import read_genome, to_document, write_genome
from engine.errors import UserError, about
from engine.evolution.settings import Method
from engine.projects import limits as unattended
from engine.projects.recipes import GrowRecipe, fresh_seed
from engine.projects.run import Run
from explorer.commands.options import USUAL_PROBLEM, USUAL_SEARCH, ProblemOptions, SearchOptions
from explorer.commands.terminal import Force, JsonFlag, check_outputs, progress_bar, report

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
    force: Force = False,
    as_json: JsonFlag = False,
    problem_options: ProblemOptions = USUAL_PROBLEM,
    search_options: SearchOptions = USUAL_SEARCH,
) -> None:
    """Evolve a rule that grows or copies a pattern, until it is solved or a limit is reached.

    Parameters
    ----------
    problem
        A name such as swiss-replication, or morphogenesis or replication with --pattern.
    search
        fast (the default), or the paper's plain NEAT.
    seed
        Fixes the whole run. By default a new one is drawn and printed.
    generations
        Stop at this generation. With no limit given, after 1000 more.
    seconds
        Stop after this much searching.
    out
        Save the run to this project as it goes.
    resume
        Go on with this project.
    genome
        Write the champion to this JSON file.
    """
    limits = unattended.Limits(generations=generations, seconds=seconds)
    check_outputs(out, genome, force=force)
    with progress_bar("Preparing") as bar:
        if resume:
            if (problem, search, seed, problem_options, search_options) != (
                None,
                None,
                None,
                USUAL_PROBLEM,
                USUAL_SEARCH,
            ):
                raise UserError(
                    "--resume takes the problem, the search and the seed from the project."
                )
            run = Run.open(resume)
        elif problem:
            recipe = GrowRecipe(
                seed=fresh_seed() if seed is None else seed,
                problem=search_options.applied_to(problem_options.problem(problem)),
                search=search_options.settings(search or "fast"),
            )
            run = Run.start(recipe, progress=bar)
        else:
            raise UserError("Name a problem, such as swiss-replication, or a project to --resume.")
        with run:
            if not isinstance(run.recipe, GrowRecipe):
                raise UserError("That project is bred by hand; open it in the window.")
            if out:
                run.save(out)
            if limits == unattended.Limits():
                earlier = run.head.generation.number if resume else 0
                limits = unattended.Limits(generations=earlier + DEFAULT_GENERATIONS)

            def show(run: Run) -> None:
                now = run.head.generation
                share = (
                    now.number / limits.generations
                    if limits.generations
                    else now.seconds / (seconds or 1)
                )
                bar(share, f"Generation {now.number}, fitness {now.best:.4f}")

            gc.freeze()  # sweeping the libraries' objects took a tenth of a search
            unattended.evolve(run, limits, show)
    champion, last = run.head.champion.genome, run.head.generation
    if genome:
        write_genome(champion, genome)
    result = {
        "problem": run.recipe.problem.name, "solved": run.solved, "fitness": last.best,
        "generations": last.number, "evaluations": last.evaluations, "seconds": last.seconds,
        "seed": run.recipe.seed, "genome": to_document(champion),
    }  # fmt: skip
    outcome = "solved" if run.solved else f"unsolved, fitness {last.best:.4f},"
    summary = (
        f"{run.recipe.title} ({run.recipe.problem.pattern.size_text}): {outcome} "
        f"at generation {last.number:,} "
        f"({last.evaluations:,} evaluations, {last.seconds:.2f} s, seed {run.recipe.seed})."
    )
    report(result, summary, as_json)


def develop(
    genome: Path,
    problem: str,
    /,
    *,
    gif: Path | None = None,
    strip: Annotated[Path | None, Parameter(name="--filmstrip")] = None,
    golly: Path | None = None,
    force: Force = False,
    as_json: JsonFlag = False,
    problem_options: ProblemOptions = USUAL_PROBLEM,
) -> None:
    """Run one genome's automaton on a problem, and score it.

    Parameters
    ----------
    genome
        A genome file, or the output of evolve --json. Its inputs say which neighbourhood it uses.
    problem
        A name such as swiss-replication, or morphogenesis or replication with --pattern.
    gif
        Write an animation.
    strip
        Write every step as one PNG.
    golly
        Write a .rule and an .rle into this folder.
    """
    rule, task = read_genome(genome), problem_options.problem(problem)
    check_outputs(gif, strip, force=force)
    from engine.automata import development, pictures
    from engine.automata.golly import golly_files, write_golly

    with about(genome.name), progress_bar("Developing") as bar:
        task = task.changed(wiring=wiring_of(rule, task.dimensions))
        grown = development.develop(rule, task, bar)
    if golly:
        check_outputs(*golly_files(golly, genome.stem), force=force, makes_folder=True)
        write_golly(rule, task.first_frame, task.goal == "morphogenesis", golly, genome.stem)
    if gif:
        pictures.write_animation(grown.frames, grown.best_step, gif)
    if strip:
        pictures.write_filmstrip(grown.frames, grown.best_step, strip)
    frames = [cropped(frame) if task.goal == "replication" else frame for frame in grown.frames]
    attractor = grown.attractor
    result = {
        "fitness": grown.fitness,
        "best_step": grown.best_step,
        "attractor": attractor and attractor._asdict(),
        "frames": [frame.tolist() for frame in frames] if as_json else None,
    }
    summary = (
        f"Fitness {grown.fitness:.6f} at step {grown.best_step}. {attractor or 'No attractor'}."
    )
    report(result, summary, as_json)
