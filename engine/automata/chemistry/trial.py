"""How well a rule grows its target, keeps it and heals it. The same rule always scores the same."""

import zlib
from functools import lru_cache
from itertools import cycle
from typing import NamedTuple

import numpy as np

from engine.automata.chemistry.habitat import Habitat, Wound, habitat_of
from engine.automata.chemistry.lanes import Floats
from engine.automata.chemistry.layers import Layers, Unrolled
from engine.automata.chemistry.tissue import advance
from engine.automata.problems import Problem
from engine.cppn.genome import Genome
from engine.progress import Progress, stage, unwatched
from engine.threads import spread

GROWN_AT, OLD_AT, HEALING_STEPS = 100, 1000, 100
WOUNDS, FORGIVEN = 100, 1
"""Stricter than 18 of 20, so that a rule that only just passes still heals 18 of any other 20."""
_FAILURES_ENOUGH, _WOUNDS_AT_ONCE = 3, 4
_CELL_STEPS_AT_ONCE = 200_000


class Trial(NamedTuple):
    growth: float
    """The match at step `GROWN_AT`."""
    persistence: float
    """The match at step `OLD_AT`."""
    healing: float
    """The share of wounds that healed, where all but `FORGIVEN` count as all."""
    closeness: float
    """It tells apart rules of equal fitness: 1 if the chemicals that show are exactly right."""
    unhealed: tuple[Wound, ...]

    @property
    def fitness(self) -> float:
        return (self.growth + self.persistence + self.healing) / 3


def grown(
    layers: Layers, habitat: Habitat, chemicals: Floats, steps: int, progress: Progress = unwatched
) -> Floats:
    """A copy that is `steps` older. It is made in stretches, so that it can be cancelled."""
    chemicals, stretch = chemicals.copy(), max(1, _CELL_STEPS_AT_ONCE // len(chemicals))
    for done in range(0, steps, stretch):
        progress(done / steps)
        advance(layers, habitat.dish, chemicals, min(stretch, steps - done))
    return chemicals


def trial_of(genome: Genome, problem: Problem, progress: Progress = unwatched) -> Trial:
    known = _remembered(genome, problem)
    if not known:
        # Its own wounds, which none of its ancestors can have learnt by heart.
        rng = np.random.default_rng(zlib.crc32(genome.link_genes))
        known.append(
            _tried(Unrolled(genome).layers, habitat_of(problem), rng, stage(progress, 1, 1))
        )
    return known[0]


@lru_cache(maxsize=32)
def _remembered(genome: Genome, problem: Problem) -> list[Trial]:
    return []


def _tried(layers: Layers, habitat: Habitat, rng: np.random.Generator, progress: Progress) -> Trial:
    """Each stage is only as long as the one before has earned."""

    def score(chemicals: Floats) -> float:
        return habitat.match(habitat.frame(chemicals)).score * (
            0.9 if habitat.touches_wall(chemicals) else 1
        )

    young = grown(layers, habitat, habitat.zygote(), GROWN_AT, progress)
    growth = score(young)
    old = grown(layers, habitat, young, OLD_AT - GROWN_AT, progress) if growth > 0.5 else young
    persistence = score(old) if growth > 0.5 else 0.0

    def heals(job: tuple[Floats, Wound]) -> bool:
        hurt = habitat.cut(job[0].copy(), job[1])
        return score(grown(layers, habitat, hurt, HEALING_STEPS, progress)) == 1

    # A circle on a grid cannot take exactly a quarter: it may take a ring of 8 cells more.
    shares = 0.25 + np.linspace(0, min(0.1, 8 / habitat.is_seen.sum()), _WOUNDS_AT_ONCE)
    tried, unhealed = 0, list[Wound]()
    while growth == 1 and tried < WOUNDS and len(unhealed) < _FAILURES_ENOUGH:
        wounds = [habitat.random_wound(rng, share) for share in shares]
        jobs = list(zip(cycle((young, old)), wounds))
        outcomes = zip(jobs, spread(heals, jobs), strict=True)
        unhealed += [wound for (_, wound), has_healed in outcomes if not has_healed]
        tried += len(jobs)
    is_healer = tried == WOUNDS and len(unhealed) <= FORGIVEN
    healing = 1.0 if is_healer else (tried - len(unhealed)) / max(1, tried)
    error = np.square(young[:, habitat.visible] - habitat.wanted).sum()
    closeness = 1 / (1 + float(error / np.square(habitat.wanted).sum()))
    return Trial(growth, persistence, healing, closeness, tuple(unhealed))
