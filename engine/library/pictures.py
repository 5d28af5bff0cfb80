"""The library's pictures. Each is drawn once and kept in the cache folder, so that the start page
needs no kernel."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from engine.automata.files.pattern_files import Reading, open_source
from engine.automata.patterns import Pattern
from engine.automata.pictures import coloured, palette_with
from engine.compiling.ahead import compile_ahead
from engine.compiling.cache import cache_root
from engine.cppn.genome import Genome
from engine.errors import UserError
from engine.files import replacing
from engine.progress import Progress
from engine.projects.portraits import Portrait, object_portraits, rule_portraits
from engine.projects.recipes import Assets, GrowRecipe, Recipe

_PIXELS, _FACES = 256, 20_000


def stored_picture(recipe: Recipe, genome: Genome, palette: NDArray[np.uint8]) -> Portrait | None:
    with suppress(OSError), Image.open(_file_for(recipe, genome, palette)) as stored:
        return np.asarray(stored)
    return None


def draw_picture(
    recipe: Recipe,
    genome: Genome,
    assets: Callable[[], Assets],
    palette: NDArray[np.uint8],
    progress: Progress,
) -> Portrait:
    """Any compiling takes only one core."""
    if isinstance(recipe, GrowRecipe):
        compile_ahead([f"{recipe.problem.goal} inspected"], progress, most_processes=1)
        [picture] = rule_portraits(recipe.problem, palette, [genome], progress)
    else:
        compile_ahead(recipe.kernel_uses, progress, most_processes=1)
        workspace = recipe.workspace(assets(), progress)
        [picture] = object_portraits(workspace, _PIXELS, _FACES, [genome], progress)
    path = _file_for(recipe, genome, palette)
    with suppress(OSError, UserError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            Image.fromarray(picture).save(draft)
    return picture


def picture_in(path: Path, palette: NDArray[np.uint8]) -> Portrait:
    """Of a drawing or a pasted picture."""
    source = open_source(path)
    if isinstance(source, Reading):
        assert isinstance(source.pattern, Pattern)
        return coloured(source.pattern.cells, palette_with(source.pattern.palette, palette))
    with Image.open(path) as image:
        image.thumbnail((_PIXELS, _PIXELS))
        return np.asarray(image.convert("RGBA"))


def _file_for(recipe: Recipe, genome: Genome, palette: NDArray[np.uint8]) -> Path:
    """An object is the same in any theme, and a run's seed tells two models of one name apart."""
    if isinstance(recipe, GrowRecipe):
        subject = recipe.problem.model_dump_json().encode() + palette.tobytes()
    else:
        subject = recipe.model_dump_json(include={"seed", "source", "variation", "paint"}).encode()
    parts = subject, repr(genome.inputs).encode(), genome.node_genes, genome.link_genes
    return cache_root() / "pictures" / f"{hashlib.sha256(b''.join(parts)).hexdigest()[:24]}.png"
