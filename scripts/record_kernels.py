"""Writes resources/kernels.json, by noting which kernels each use calls and with what types.

Run it after adding a task or a kernel, or changing a kernel's arguments. A test says when.
"""

import json
import sys
import tempfile
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np

from engine.automata.chemistry.life import Life
from engine.automata.development import develop
from engine.automata.insight.properties import properties_of
from engine.automata.insight.reasons import Reasons
from engine.automata.insight.usage import usage_of
from engine.automata.judge import AutomatonJudge
from engine.automata.problems import examples_of, problem_named, tasks
from engine.automata.rings.course import accuracy_by_density
from engine.automata.rings.problem import RingProblem
from engine.compiling import ahead
from engine.compiling.dispatch import Kernel
from engine.compiling.signatures import described
from engine.evolution.settings import SearchSettings
from engine.progress import unwatched
from engine.projects.recipes import BreedRecipe, GrowRecipe
from engine.projects.run import Run
from engine.shapes.assets import assets_of
from engine.shapes.export import export_object
from engine.shapes.nursery import nursery_of
from engine.shapes.portrait import portrait
from engine.shapes.printing.printability import inspect
from engine.shapes.seed import Seed
from engine.shapes.settings import STARTERS, ExportOptions
from engine.shapes.solids.collisions import first_hit
from engine.shapes.solids.mesh import together
from engine.shapes.sources import load_source
from resources import FOLDER

HARD = {"morphogenesis": "border-morphogenesis", "replication": "nordic-replication"}
"""So that every part of a search gets its turn."""


def search(recipe):
    with Run.start(recipe) as run:
        if not recipe.problem.learns:
            run.advance()
        recipe.problem.examine(run.head.champion.genome)
        return run.head.champion.genome


def search_with_and_without_scouts(recipe):
    if recipe.problem.goal == "replication":
        search(recipe.changed(search=recipe.search.changed(scouts=False)))
    return search(recipe)


def show(problem, genome):
    development = develop(genome, problem)
    if not problem.learns:
        development.view(0)
    problem.examine(genome)


def inspect_rule(problem, genome):
    """What the window does with a rule once that is on show."""
    development = develop(genome, problem)
    if problem.learns:
        return Life.begun(genome, problem).node_map(0)
    if problem.is_judged and not problem.scores_whole_runs:
        AutomatonJudge(problem).best_frames([genome])
    if isinstance(problem, RingProblem):
        accuracy_by_density(genome, problem.ring, unwatched)
    properties_of(genome, usage_of(development, unwatched), unwatched)
    return Reasons(genome, development, 0).node_values(0)


def first_gallery(mesh, recipe):
    with Run.start(recipe, assets_of(mesh)) as run:
        run.advance()
        workspace = nursery_of(run.prepare()).workspace
        genomes = [individual.genome for individual in run.head.individuals]
    workspace.surfaces(genomes, 32)
    if workspace.sculpts:  # as the viewer has it
        workspace.sculpture(genomes[0], workspace.model().skin()).finished()
    return workspace, genomes[0]


def export(workspace, genome):
    with tempfile.TemporaryDirectory() as folder:
        export_object(workspace, genome, ExportOptions(), Path(folder, "object.stl"))


def beyond_the_gallery(workspace, genome):
    portrait(surface := workspace.surfaces([genome], 32)[0], 32)
    inspect(workspace, genome, ExportOptions())
    first_hit(surface.vertices, surface.faces, np.eye(2, 3))
    # A hole and a cavity need kernels that no starter does.
    fox, source = load_source("fox")
    cavity = fox.transformed(-0.05 * np.eye(3), fox.bounds.mean(axis=0))
    inside_out = cavity.flipped(np.ones(len(fox.faces), bool))
    Seed(together([fox.only(slice(1, None)), inside_out]), source)


def recipes_of(problem):
    if problem.learns or not problem.is_judged:
        return [GrowRecipe(seed=0, problem=problem)]
    patch_after = 40 if problem.scores_whole_runs else 1  # theirs are slow, and in Python
    small = SearchSettings(population=8, newcomer_share=0.5)
    searches = [small.changed(method="paper"), small.changed(racing=False, patch_after=patch_after)]
    searches += [SearchSettings(population=8)] * isinstance(problem, RingProblem)
    return [GrowRecipe(seed=0, problem=problem, search=each) for each in searches]


def kernels():
    return {
        f"{name}:{attribute}": value
        for name, module in sorted(sys.modules.items())
        if name.startswith("engine.")
        for attribute, value in vars(module).items()
        if isinstance(value, Kernel) and value.home == name
    }


def record():
    uses, types, ambiguous = {}, {}, set()

    def note(use, work):
        for kernel in kernels().values():
            kernel._reset_overloads()
        result = work()
        called = {name: kernel for name, kernel in kernels().items() if kernel.signatures}
        uses[use] = sorted({*uses.get(use, ()), *called})
        for name, kernel in called.items():
            for signature in kernel.signatures:
                description = list(map(described, signature))
                if types.setdefault(name, description) != description:
                    ambiguous.add(name)
        return result

    for goal, task in tasks().items():
        problem = problem_named(HARD[goal]) if goal in HARD else examples_of(task)[0]
        if isinstance(problem, RingProblem):
            problem = problem.changed(cells=15)
        for recipe in recipes_of(problem):
            genome = note(recipe.kernel_uses[0], partial(search_with_and_without_scouts, recipe))
        note(f"{goal} shown", partial(show, problem, genome))
        note(f"{goal} inspected", partial(inspect_rule, problem, genome))
    for starter in STARTERS:
        note(f"starter {starter}", partial(load_source, starter))
    for starter, encoding in (("fox", "sculpt"), ("vase", "sculpt"), ("vase", "warp")):
        mesh, source = load_source(starter)
        recipe = BreedRecipe(seed=0, source=source.changed(encoding=encoding))
        workspace, genome = note(recipe.kernel_uses[0], partial(first_gallery, mesh, recipe))
        note(recipe.exported_kernel_uses[-1], partial(export, workspace, genome))
        note("shapes", partial(beyond_the_gallery, workspace, genome))
    assert not ambiguous, f"called with more than one set of types: {sorted(ambiguous)}"
    return {"uses": uses, "types": dict(sorted(types.items()))}


def as_text(catalogue):
    """A line for each entry, so that a change is easy to read."""
    sections = (
        f'"{title}": {{\n' + ",\n".join(f'"{k}": {json.dumps(v)}' for k, v in entries.items())
        for title, entries in catalogue.items()
    )
    return "{" + "\n},\n".join(sections) + "\n}}\n"


if __name__ == "__main__":
    with (
        mock.patch.object(ahead, "catalogue", lambda: {"uses": {}, "types": {}}),
        mock.patch("engine.projects.recipes.is_known", lambda use: True),
    ):
        text = as_text(record())
    Path(sys.argv[1] if sys.argv[1:] else FOLDER / "kernels.json").write_text(text)
