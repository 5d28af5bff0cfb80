"""Small pictures of what genomes make, for any kind of run."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from engine.automata.pictures import painted
from engine.automata.problems import Problem
from engine.cppn.genome import Genome
from engine.progress import Progress

if TYPE_CHECKING:
    from engine.shapes.workspace import Workspace

Portrait = NDArray[np.uint8]
"""(rows, columns, RGB or RGBA)."""


def rule_portraits(
    problem: Problem, palette: NDArray[np.uint8], genomes: Sequence[Genome], progress: Progress
) -> list[Portrait]:
    from engine.automata.chemistry.life import Life
    from engine.automata.chemistry.trial import GROWN_AT
    from engine.automata.development import develop
    from engine.automata.judge import AutomatonJudge

    if problem.learns:
        lives = (Life.begun(genome, problem).at(GROWN_AT, progress) for genome in genomes)
        frames = [life.frame[life.habitat.in_view] for life in lives]
    elif problem.is_judged and not problem.scores_whole_runs:
        frames = AutomatonJudge(problem).best_frames(genomes, progress)
    else:
        frames = [develop(genome, problem, progress).portrait for genome in genomes]
    return [painted(frame, problem, palette) for frame in frames]


def object_portraits(
    workspace: Workspace,
    pixels: int,
    most_faces: int,
    genomes: Sequence[Genome],
    progress: Progress,
) -> list[Portrait]:
    from engine.shapes.portrait import CLAY, SEED_BLUE, portrait

    surfaces = workspace.surfaces(genomes, min(workspace.resolution, 64), progress, most_faces)
    return [
        portrait(surface, pixels, SEED_BLUE if genome == workspace.original else CLAY)
        for surface, genome in zip(surfaces, genomes, strict=True)
    ]
