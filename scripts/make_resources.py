"""Has the program make its own examples and starter pictures. Run it after changing either."""

import json

import numpy as np
from PIL import Image

from engine.automata.chemistry.films import film_of
from engine.automata.chemistry.life import Life
from engine.automata.chemistry.trial import GROWN_AT
from engine.automata.development import develop
from engine.automata.patterns import SPRITES, centred
from engine.automata.problems import COMPUTING_PROBLEMS, PAPER_PROBLEMS, problem_named
from engine.cppn.genome_file import from_document, to_document
from engine.progress import unwatched
from engine.projects import examples
from engine.projects.limits import Limits, evolve
from engine.projects.recipes import GrowRecipe
from engine.projects.run import Run
from engine.shapes.nursery import nursery_of
from engine.shapes.portrait import SEED_BLUE, portrait
from engine.shapes.seed import Seed
from engine.shapes.settings import STARTERS
from engine.shapes.sources import load_source
from engine.shapes.workspace import Workspace
from resources import FOLDER

LINEAGES = {
    "vase": {"seed": 6, "picks": [[14, 8], [5], [5]]},
    "fox": {"seed": 3, "picks": [[1, 6], [7]]},
    "teapot": {"seed": 22, "picks": [[13, 0], [9], [0]]},
    "figure": {"seed": 10, "picks": [[6, 8], [1], [9]]},
}


def smallest_solution(name):
    champions = []
    for seed in range(3):
        with Run.start(GrowRecipe(seed=seed, problem=problem_named(name))) as run:
            evolve(run, Limits(seconds=120))
            champions += [i.genome.pruned() for i in run.head.individuals if i.fitness == 1]
    return min(champions, key=lambda genome: genome.link_count)


def pictured(workspace, genome, *style):
    return portrait(workspace.surfaces([genome], 128, most_faces=200_000)[0], *style)


def solve_examples():
    solved = {name: to_document(smallest_solution(name)) for name in PAPER_PROBLEMS}
    (FOLDER / "examples.json").write_text(
        json.dumps({"solved": solved, "lineages": LINEAGES}) + "\n"
    )


def draw_starters():
    pictures = FOLDER / "pictures"
    pictures.mkdir(exist_ok=True)
    for name in STARTERS:
        workspace = Workspace(Seed(*load_source(name)))
        original = pictured(workspace, workspace.original, 256, SEED_BLUE)
        Image.fromarray(original).save(pictures / f"{name}.png")
    for name in LINEAGES:
        with examples.bred_example(name, unwatched) as run:
            workspace, genome = nursery_of(run.prepare()).workspace, run.head.individuals[0].genome
        Image.fromarray(pictured(workspace, genome, 256)).save(pictures / f"{name}-bred.png")


def solution_of(problem):
    with Run.start(GrowRecipe(seed=1, problem=problem)) as run:
        evolve(run, Limits(seconds=120 if problem.learns else 10))
        return run.head.champion.genome


def healing_frames(problem):
    """They rest while the sprite is whole."""
    film = film_of(Life.begun(solution_of(problem), problem), None)
    rests = {GROWN_AT - 1: 20, GROWN_AT: 5, max(film): 30}
    frames = [centred(frame[1:-1, 1:-1], (18, 18)) for frame in film.values()]
    return np.repeat(frames, [rests.get(step, 1) for step in film], axis=0)


def growing_frames(problem):
    grown = develop(from_document(examples.catalogue()["solved"][problem.name]), problem)
    frames = grown.frames[: grown.best_step + 1, *grown.box_up_to(grown.best_step)]
    return np.repeat(frames, [3] * grown.best_step + [20], axis=0)


def diagram_frames(problem):
    """Of a start that it gets right, if there is one."""
    genome, starts = solution_of(problem), problem.starts(np.random.default_rng(0))[:20]
    grown = (develop(genome, problem, start=start) for start in starts)
    diagram = max(grown, key=lambda each: (each.fitness, each.portrait.size)).portrait
    rows, ends = np.arange(len(diagram))[:, None], np.linspace(1, len(diagram), 24)
    return np.repeat([diagram * (rows < end) for end in ends], [1] * 23 + [20], axis=0)


def make_films():
    """Square frames of states, one below another."""
    names = [*(f"{name}-regeneration" for name in SPRITES), *PAPER_PROBLEMS, *COMPUTING_PROBLEMS]
    for name in names:
        problem = problem_named(name)
        filming = diagram_frames if name in COMPUTING_PROBLEMS else growing_frames
        frames = (healing_frames if problem.learns else filming)(problem)
        sheet = np.vstack([centred(frame, [max(frame.shape)] * 2) for frame in frames])
        Image.fromarray(sheet).save(FOLDER / "films" / f"{name}.png", optimize=True)


if __name__ == "__main__":
    solve_examples()
    draw_starters()
    make_films()
