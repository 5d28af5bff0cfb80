"""The start page's examples. `scripts/make_resources.py` has the program make them."""

import json
from functools import cache
from typing import Any

from engine.automata.problems import problem_named
from engine.cppn.genome_file import from_document
from engine.evolution.settings import SearchSettings
from engine.progress import Progress, stage
from engine.projects.recipes import BreedRecipe, GrowRecipe
from engine.projects.run import Run
from resources import FOLDER


@cache
def catalogue() -> dict[str, dict[str, Any]]:
    """A solved genome for each problem, and a seed and the picks for some starters' lineages."""
    return dict(json.loads((FOLDER / "examples.json").read_text(encoding="utf-8")))


def solved_recipe(name: str) -> GrowRecipe:
    return GrowRecipe(seed=1, problem=problem_named(name), search=SearchSettings(method="paper"))


def solved_example(name: str, progress: Progress) -> Run:
    """A first generation with a solution put into it."""
    run = Run.start(solved_recipe(name), progress=progress)
    run.admit(from_document(catalogue()["solved"][name]))
    return run


def bred_example(name: str, progress: Progress) -> Run:
    from engine.shapes.seed import assets_of
    from engine.shapes.sources import load_source

    lineage, (mesh, source) = catalogue()["lineages"][name], load_source(name)
    run = Run.start(
        BreedRecipe(seed=lineage["seed"], source=source), assets_of(mesh), stage(progress, 0, 0.3)
    )
    run.advance()
    for done, picks in enumerate(lineage["picks"]):
        progress(0.3 + 0.7 * done / len(lineage["picks"]))
        run.breed([run.head.individuals[pick] for pick in picks])
    return run
