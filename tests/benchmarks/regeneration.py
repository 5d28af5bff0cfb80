"""Regeneration: the time to solve, checked apart from the search's trial, and a step's speed."""

import statistics
import time
from functools import partial

import numpy as np
from scipy import ndimage

from engine.automata.chemistry.habitat import Wound
from engine.automata.chemistry.life import Life
from engine.automata.files.pattern_files import read_pattern
from engine.automata.patterns import Pattern
from engine.automata.tasks.regeneration import Regeneration
from engine.progress import unwatched
from engine.projects.limits import Limits, evolve
from engine.projects.recipes import GrowRecipe
from engine.projects.run import Run
from engine.voxel_targets import target_from
from tests import plain_chemistry as plain
from tests.benchmarks.measuring import compare, duration, peak_megabytes, show, timed
from tests.samples import PUBLIC

PICTURES = PUBLIC / "pictures"


def unseen_sprites(count, seed):
    """Outlined blobs of 11 to 16 cells with patches and specks of up to 7 colours. Half are
    mirrored, and every third is in several pieces."""
    rng, sprites = np.random.default_rng(seed), []
    while len(sprites) < count:
        shape, colours = rng.integers(11, 17, 2), rng.integers(2, 8)
        height, patches = ndimage.gaussian_filter(rng.normal(size=(2, *shape)), (0, 1.4, 1.4))
        body = height > np.quantile(height, rng.uniform(0.3, 0.55))
        cells = 2 + np.digitize(patches, np.quantile(patches, np.linspace(0, 1, colours)[1:-1]))
        cells = np.where(rng.random(shape) < 0.06, rng.integers(1, colours + 1, shape), cells)
        cells = np.where(ndimage.binary_erosion(body), cells, 1) * body
        if len(sprites) % 2:
            cells[:, shape[1] // 2 :] = cells[:, (shape[1] - 1) // 2 :: -1]
        pieces = ndimage.label(cells, np.ones((3, 3)))[1]
        if pieces and (pieces > 1) == (len(sprites) % 3 == 0):
            sprites.append(Pattern.of(cells, f"sprite {len(sprites) + 1}"))
    return sprites


def picture(name, side=None):
    return read_pattern(PICTURES / f"{name}.png", side=side, in_colour=True).pattern


def searched(pattern, seconds, seed=0, **settings):
    """The seconds by the clock, and the run."""
    recipe = GrowRecipe(seed=seed, problem=Regeneration(pattern=pattern, **settings))
    recipe.build_search({}, unwatched)
    began = time.perf_counter()
    with Run.start(recipe, seconds=seconds) as run:
        evolve(run, Limits(seconds=seconds))
    return time.perf_counter() - began, run


def checked(run):
    """In a larger dish: whether it is the target at step 1,000, its error there, and how many of
    20 fresh wounds heal. Each is centred on a visible cell, and removes at least a quarter."""
    problem, rng = run.recipe.problem, np.random.default_rng(2027)
    room = tuple(side + (24 if problem.dimensions == 2 else 10) for side in problem.shape)
    grown = Life.begun(run.head.champion.genome, problem, room).at(100)
    seen, most = grown.habitat.places[grown.habitat.is_seen], 0.06 * problem.is_in_colour

    def is_target(life):
        return life.match.error <= most and not life.match.stray

    healed = 0
    for centre in rng.choice(seen, 20):
        radius = np.sort(np.linalg.norm(seen - centre, axis=1))[len(seen) // 4] + 1e-3
        healed += is_target(grown.wounded([Wound(centre, centre, radius)]).at(200))
    old = grown.at(1000)
    return is_target(old), old, healed


def solve(name, pattern, seconds, seeds):
    results = [searched(pattern, seconds, seed) for seed in range(seeds)]
    checks = [checked(run) for _, run in results]
    times = [took for took, _ in results]
    show(
        name,
        f"{duration(min(times))} to {duration(max(times))} (target {seconds} s); "
        f"{sum(run.solved for _, run in results)} of {seeds} pass the trial; error at most "
        f"{max(old.match.error for _, old, _ in checks):.3f}; "
        f"at least {min(healed for *_, healed in checks)} of 20 heal",
        all(stays and healed >= 18 for stays, _, healed in checks),
    )


def sprites():
    results = [searched(sprite, 30, seed) for seed, sprite in enumerate(unseen_sprites(20, 2027))]
    times, checks = [took for took, _ in results], [checked(run) for _, run in results]
    solved = sum(stays and healed >= 18 for stays, _, healed in checks)
    dead = sum(not old.frame.any() for _, old, _ in checks)
    show(
        "20 unseen sprites",
        f"{solved} solved, {dead} dead, {sum(healed for *_, healed in checks)} of 400 wounds heal; "
        f"median {duration(statistics.median(times))} (target 6 s), worst {duration(max(times))}",
        solved == 20 and not dead and statistics.median(times) <= 6,
    )


def solid(name, side):
    took, run = searched(target_from(name, side), 90)
    _, old, healed = checked(run)
    frame, target = old.frame > 0, old.habitat.target > 0
    iou = (frame & target).sum() / (frame | target).sum()
    figures = f"IoU {iou:.3f} at step 1,000 after {duration(took)}; {healed} of 20 heal exactly"
    show(f"the {name}, {run.recipe.problem.pattern.size_text}", figures, iou >= 0.97)


def gradient_step(name, pattern):
    """Both run the same two grown organisms for 22 steps in the same dish, with 64 relu nodes.
    Only ours also updates the weights. NumPy is in float32, with whichever threads suit it."""
    from threadpoolctl import threadpool_limits

    _, run = searched(pattern, 8, evolves=False)
    genome, tutor = run.head.champion.genome, run.prepare().tutor
    lesson = tutor.lesson(genome, None, 2000, 0, unwatched)
    ours = timed(lambda: [lesson.step() for _ in range(60)], 3) / 60
    life = Life.begun(genome, run.recipe.problem, tutor.habitat.room).at(100)
    grids = list(map(life.habitat.framed, (life.chemicals, tutor.aim.low, tutor.aim.high)))
    matrices, shares = life.layers.matrices(life.layers.weights), np.full(22, 0.1, np.float32)
    dense, peers = partial(plain.gradient, *matrices, *grids, tutor.aim.weight, shares), []
    for threads in (2, 1):
        with threadpool_limits(threads):
            peers.append(timed(lambda: (dense(), dense()), 7))
    compare(f"a gradient step on {name}, against NumPy", ours, min(peers), 10)


def main():
    sprites()
    gradient_step("a sprite", unseen_sprites(1, 14)[0])
    gradient_step("the knight", target_from("knight", 19))
    if PICTURES.exists():
        solve("the mushroom at 24 pixels, 3 seeds", picture("mushroom"), 25, 3)
        solve("the ladybird at 24 pixels, 3 seeds", picture("ladybird", 24), 25, 3)
        solve("the lizard at 24 pixels, 3 seeds", picture("lizard", 24), 25, 3)
        solve("the lizard at 40 pixels, 3 seeds", picture("lizard"), 60, 3)
        gradient_step("the lizard", picture("lizard"))
        took, run = searched(picture("ladybird", 64), 60)
        megabytes, error = peak_megabytes(), checked(run)[1].match.error
        figures = f"{megabytes:.0f} MB (target 1,000); error {error:.3f} after {duration(took)}"
        show("the ladybird at 64 pixels", figures, megabytes < 1000)
    for name, side in (("knight", 19), ("fox", 19), ("knight", 24), ("fox", 24)):
        solid(name, side)
