"""`develop`."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from engine.automata.chemicals import is_chemical
from engine.automata.files.rule_file import read_rule
from engine.automata.patterns import cropped
from engine.compiling.ahead import compile_ahead
from engine.errors import UserError, about
from engine.evolution.settings import SearchSettings
from engine.projects.configuration import assigned, configured
from explorer.commands.options import (
    USUAL_PROBLEM,
    Assignments,
    ProblemOptions,
    Trust,
    check_consent,
)
from explorer.commands.outputs import Outputs
from explorer.commands.terminal import Force, JsonFlag, progress_bar, report


def develop(
    genome: Path,
    problem: str | None = None,
    /,
    *,
    gif: Path | None = None,
    strip: Annotated[Path | None, Parameter(name="--filmstrip")] = None,
    golly: Path | None = None,
    wound: str | None = None,
    assignments: Assignments = (),
    trust: Trust = False,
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
        A name such as swiss-replication, or with --pattern regeneration, morphogenesis or
        replication. By default, the one that it was evolved for, with the same steps and start.
    gif
        Write an animation.
    strip
        Write every step as one PNG: for a line of cells, its space-time diagram.
    golly
        Write a .zip for Golly's window, and a .rule and an .rle, into this folder.
    wound
        For regeneration: ROW,COLUMN,RADIUS of a round wound, which is made at step 100.
    assignments
        NAME=VALUE, for a setting of the problem, such as cells=599. Repeatable.
    """
    from engine.automata import development, pictures
    from engine.automata.chemistry.life import Life
    from engine.automata.files.golly import check_golly_form, golly_files, write_golly_folder
    from explorer.commands.regeneration import develop_organism

    rule, home = read_rule(genome)
    steps = problem_options.steps
    # An organism has no last step of its own.
    options = replace(problem_options, steps=None) if is_chemical(rule) else problem_options
    task = options.problem_for(problem, home)
    task, search = configured(task, SearchSettings(), assigned(assignments).values)
    if search != SearchSettings():
        raise UserError("develop searches for nothing, so --set takes only the problem's settings.")
    check_consent(task, genome, trust)
    outputs = Outputs(force, {"the genome": genome, **problem_options.files()})
    outputs.claim("--gif", gif)
    outputs.claim("--filmstrip", strip)
    if golly:
        outputs.claim_folder("--golly", golly, golly_files(golly, genome.stem))
        check_golly_form(rule, task.dimensions, task.is_plain_grid)
    if task.learns:
        with about(genome.name):
            life = Life.begun(rule, task)
        develop_organism(life, steps, wound, outputs, gif, strip, as_json)
        return
    if wound is not None:
        raise UserError("--wound is for regeneration.")
    with about(genome.name), progress_bar("Developing") as bar:
        task = task.wired_for(rule)
        compile_ahead([f"{task.goal} shown"], bar)
        grown = development.develop(rule, task, bar)
        exam = task.examine(rule, bar)
    if golly:
        outputs.write_folder(
            golly, partial(write_golly_folder, rule, task.first_frame, task.wraps, name=genome.stem)
        )
    for path, writer in ((gif, pictures.write_animation), (strip, pictures.write_filmstrip)):
        if path:
            outputs.write(path, partial(writer, grown.frames, grown.best_step, task))
    frames = [frame if task.wraps else cropped(frame) for frame in grown.frames]
    attractor = grown.attractor
    result: dict[str, object] = {
        "fitness": grown.fitness if task.is_judged else None,
        "best_step": grown.best_step,
        "attractor": attractor and attractor._asdict(),
        "frames": [frame.tolist() for frame in frames] if as_json else None,
    }
    score = (
        f"Fitness {grown.fitness:.6f} at step {grown.best_step}" if task.is_judged else "No target"
    )
    if exam:
        result |= {"fitness": exam.fitness, "cases": exam.rows}
        score = f"The rule: {exam}. From the first start, {grown.fitness:.3g}"
    report(result, f"{score}; {task.step_count} steps. {attractor or 'No attractor'}.", as_json)
    outputs.check_all_in_place()
