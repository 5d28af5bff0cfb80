"""Who breeds, and how much: the CA-NEAT paper's rules, as plain functions of scores."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_LEAST_WEIGHT = 0.1
_NOVELTY_NEIGHBOURS = 15


def sigma_scaled(scores: Sequence[float]) -> list[float]:
    """Selection weights 1 + (f − mean)/2σ, kept positive."""
    mean = math.fsum(scores) / len(scores)
    sigma = math.sqrt(math.fsum((score - mean) ** 2 for score in scores) / len(scores))
    if sigma < 1e-12:
        return [1.0] * len(scores)
    return [max(_LEAST_WEIGHT, 1 + (score - mean) / (2 * sigma)) for score in scores]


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
    while missing := population - sum(counts):
        change = 1 if missing > 0 else -1
        able = [i for i, count in enumerate(counts) if count + change > 0]
        counts[max(able, key=lambda i: change * (wishes[i] * scale - counts[i]))] += change
    return counts


def novelty(behaviours: NDArray[np.float64], archive: NDArray[np.float64]) -> list[float]:
    """Each behaviour's mean distance to its nearest others, the archive's included."""
    from scipy.spatial.distance import cdist  # slow to import, and few runs need it

    distances = np.sort(cdist(behaviours, np.vstack([behaviours, archive])), axis=1)
    return list(distances[:, 1 : _NOVELTY_NEIGHBOURS + 1].mean(axis=1).tolist())
