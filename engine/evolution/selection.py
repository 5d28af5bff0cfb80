"""Who breeds, and how much: the CA-NEAT paper's rules, as plain functions of scores."""

import heapq
import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from engine.evolution.settings import Scheme
from engine.progress import Progress, stage
from engine.threads import spread

_LEAST_WEIGHT = 0.1
_TOURNAMENT = 3
_NOVELTY_NEIGHBOURS = 15
_NOVELTY_BLOCK = 100


def sigma_scaled(scores: Sequence[float]) -> list[float]:
    """Selection weights 1 + (f − mean)/2σ, kept positive."""
    mean = math.fsum(scores) / len(scores)
    sigma = math.sqrt(math.fsum((score - mean) ** 2 for score in scores) / len(scores))
    if sigma < 1e-12:
        return [1.0] * len(scores)
    return [max(_LEAST_WEIGHT, 1 + (score - mean) / (2 * sigma)) for score in scores]


def _tournament_chances(scores: Sequence[float]) -> list[float]:
    """Of being the best of three that are drawn with replacement."""
    return [rank**_TOURNAMENT - (rank - 1) ** _TOURNAMENT for rank in range(len(scores), 0, -1)]


WEIGHTS: dict[Scheme, Callable[[Sequence[float]], Sequence[float]]] = {
    "sigma": sigma_scaled,
    "proportional": lambda scores: scores if any(scores) else [1] * len(scores),
    "rank": lambda scores: range(len(scores), 0, -1),
    "tournament": _tournament_chances,
    "uniform": lambda scores: [1] * len(scores),
}
"""How likely each is to breed, from their scores, the best first."""


def offspring_counts(species_scores: Sequence[Sequence[float]], population: int) -> list[int]:
    """A species grows by a tenth if its mean shared score is above average, and otherwise shrinks.

    Each gets at least one place, and the counts add up to `population` exactly.
    """
    shared = [math.fsum(scores) / len(scores) ** 2 for scores in species_scores]
    average = math.fsum(shared) / len(shared)
    wishes = [
        len(scores) * (1.1 if mean > average else 0.9)
        for scores, mean in zip(species_scores, shared, strict=True)
    ]
    scale = population / math.fsum(wishes)
    counts = [max(1, round(wish * scale)) for wish in wishes]
    missing = population - sum(counts)
    change = 1 if missing > 0 else -1

    def claim(index: int) -> tuple[float, int]:
        return change * (counts[index] - wishes[index] * scale), index

    claims = sorted(map(claim, range(len(counts))))
    while missing:
        _, index = heapq.heappop(claims)
        if counts[index] + change > 0:
            counts[index] += change
            missing -= change
            heapq.heappush(claims, claim(index))
    return counts


def novelty(
    behaviours: NDArray[np.float64], archive: NDArray[np.float64], progress: Progress
) -> list[float]:
    """Each behaviour's mean distance to its nearest others, the archive's included."""
    from scipy.spatial.distance import cdist  # slow to import, and few runs need it

    everyone = np.vstack([behaviours, archive])

    def of_block(first: int) -> NDArray[np.float64]:
        distances = np.sort(cdist(behaviours[first : first + _NOVELTY_BLOCK], everyone), axis=1)
        return np.asarray(distances[:, 1 : _NOVELTY_NEIGHBOURS + 1].mean(axis=1))

    blocks = spread(of_block, range(0, len(behaviours), _NOVELTY_BLOCK), stage(progress, 1, 1))
    return list(np.concatenate(blocks).tolist())


def most_varied(apart: NDArray[np.float64], count: int) -> list[int]:
    """Pick `count` candidates, each the farthest from those before, by their distances `apart`."""
    nearest = np.full(len(apart), np.inf)
    picks: list[int] = []
    for _ in range(count):
        picks.append(int(nearest.argmax()))
        nearest = np.minimum(nearest, apart[:, picks[-1]])
        nearest[picks[-1]] = -1
    return sorted(picks)
