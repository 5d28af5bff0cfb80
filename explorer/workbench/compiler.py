"""Compiles the kernels at the first start, in processes of their own.

In the window's process the compiler would hold the GIL for a second at a time, could not be
cancelled, and would not begin until a workbench was wanted.
"""

import multiprocessing
import signal
import time
from contextlib import suppress
from multiprocessing.process import BaseProcess
from typing import Literal, get_args

from engine.kernel_cache import completion_mark, share_compiled
from engine.progress import Progress, unwatched

Package = Literal["automata", "shapes"]
_under_way: dict[Package, tuple[BaseProcess, float]] = {}


def start_compiling() -> None:
    for package in get_args(Package):
        if not completion_mark(package).exists():
            process = multiprocessing.get_context("spawn").Process(
                target=_compile, args=(package,), daemon=True
            )
            process.start()
            _under_way[package] = process, time.time()


def stop_compiling() -> None:
    """What is compiled by then is kept."""
    for process, _ in _under_way.values():
        process.terminate()


def is_compiling(package: Package) -> bool:
    return package in _under_way and _under_way[package][0].is_alive()


def wait_for(package: Package, progress: Progress) -> None:
    """If the process fails, the kernels compile where they are first used."""
    while is_compiling(package):
        process, began = _under_way[package]
        progress(share_compiled(package, began))
        process.join(0.1)


def _compile(package: Package) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(OSError):
        if package == "automata":
            _use_automata()
        else:
            _use_shapes()
        completion_mark(package).touch()


def _use_automata() -> None:
    from engine.automata.chemistry.life import Life
    from engine.automata.development import develop
    from engine.automata.insight.reasons import Reasons
    from engine.automata.judge import AutomatonJudge
    from engine.automata.problems import examples_of, tasks
    from engine.projects.recipes import GrowRecipe
    from engine.projects.run import Run

    for problem in [examples_of(task)[0] for task in tasks().values() if task.is_judged]:
        with Run.start(GrowRecipe(seed=0, problem=problem)) as run:
            genome = run.head.champion.genome
        if problem.learns:
            Life.begun(genome, problem).node_map(0)
            continue
        if not problem.scores_whole_runs:
            AutomatonJudge(problem).best_frames([genome])
        development = develop(genome, problem)
        development.view(0)
        Reasons(genome, development, 0).node_values(0)


def _use_shapes() -> None:
    import numpy as np

    from engine.projects.examples import bred_example
    from engine.projects.recipes import BreedRecipe
    from engine.projects.run import Run
    from engine.shapes.assets import assets_of
    from engine.shapes.nursery import nursery_of
    from engine.shapes.portrait import portrait
    from engine.shapes.printing.printability import inspect
    from engine.shapes.seed import Seed
    from engine.shapes.settings import ExportOptions
    from engine.shapes.solids.collisions import first_hit
    from engine.shapes.solids.mesh import together
    from engine.shapes.sources import load_source
    from engine.shapes.workspace import Workspace

    with bred_example("vase", unwatched) as run:
        workspace, genome = nursery_of(run.prepare()).workspace, run.head.champion.genome
    portrait(surface := workspace.surfaces([genome], 32)[0], 32)
    inspect(workspace, genome, ExportOptions())
    fox, source = load_source("fox")
    assert fox
    with Run.start(BreedRecipe(seed=0, source=source), assets_of(fox)) as run:  # it has parts
        run.advance()
    first_hit(surface.vertices, surface.faces, np.eye(2, 3))
    # A hole and a cavity need kernels that no starter does.
    cavity = fox.transformed(-0.05 * np.eye(3), fox.bounds.mean(axis=0))
    Seed(
        together([fox.only(slice(1, None)), cavity.flipped(np.ones(len(fox.faces), bool))]), source
    )
    unseeded = Workspace(Seed(*load_source(None)))
    unseeded.shape(unseeded.layout.replica(), 20)
