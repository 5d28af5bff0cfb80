"""Speciation by neat-python's compatibility distance, in a kernel: in Python it took longer than
everything else together."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.cppn.genome import Genome
from engine.cppn.network import Batch, Genes, batch_of
from engine.evolution.settings import Species
from engine.kernels import inner_kernel, kernel
from engine.progress import Progress

Coefficients = tuple[float, float]
"""Of disjoint genes, and of differences in shared ones."""
_GENOMES_PER_CALL = 50


def speciate(
    genomes: Sequence[Genome],
    representatives: Sequence[Genome],
    settings: Species,
    progress: Progress,
) -> list[int]:
    """Each genome's nearest representative within the threshold.

    A genome with none founds a species, numbered on from the representatives given.
    """
    batch, count = batch_of([*representatives, *genomes]), len(representatives)
    total = count + len(genomes)
    founders, species = np.arange(total), np.empty(total, np.int64)
    threshold = settings.species_threshold
    coefficients = settings.disjoint_coefficient, settings.weight_coefficient
    for first in range(len(representatives), total, _GENOMES_PER_CALL):
        progress(1.0)
        end = min(first + _GENOMES_PER_CALL, total)
        count = _assign(batch, first, end, threshold, coefficients, founders, count, species)
    return list(species[len(representatives) :].tolist())


@kernel
def _assign(
    batch: Batch,
    first: int,
    end: int,
    threshold: float,
    coefficients: Coefficients,
    founders: NDArray[np.int64],
    count: int,
    species: NDArray[np.int64],
) -> int:
    """Fill in `species` from `first` to `end`, and return the new `count` of `founders`."""
    for genome in range(first, end):
        nearest, least = count, threshold
        for candidate in range(count):
            apart = distance(batch, genome, founders[candidate], coefficients)
            if apart < least:
                nearest, least = candidate, apart
        if nearest == count:
            founders[count] = genome
            count += 1
        species[genome] = nearest
    return count


@inner_kernel
def distance(batch: Batch, first: int, second: int, coefficients: Coefficients) -> float:
    nodes, links = batch.node_ends, batch.link_ends
    return _node_distance(
        batch.nodes[nodes[first] : nodes[first + 1]],
        batch.nodes[nodes[second] : nodes[second + 1]],
        coefficients,
    ) + _link_distance(
        batch.links[links[first] : links[first + 1]],
        batch.links[links[second] : links[second + 1]],
        coefficients,
    )


@kernel
def _normalised(
    difference: float, shared: int, first: int, second: int, coefficients: Coefficients
) -> float:
    disjoint = first + second - 2 * shared
    total = coefficients[1] * difference + coefficients[0] * disjoint
    return total / max(first, second, 1)


@inner_kernel
def _node_distance(first: Genes, second: Genes, coefficients: Coefficients) -> float:
    i = j = shared = 0
    difference = 0.0
    while i < len(first) and j < len(second):
        a, b = first[i], second[j]
        if a["id"] == b["id"]:
            shared += 1
            difference += abs(a["bias"] - b["bias"]) + abs(a["response"] - b["response"])
            difference += a["activation"] != b["activation"]
        i += a["id"] <= b["id"]
        j += a["id"] >= b["id"]
    return _normalised(difference, shared, len(first), len(second), coefficients)


@inner_kernel
def _link_distance(first: Genes, second: Genes, coefficients: Coefficients) -> float:
    i = j = shared = 0
    difference = 0.0
    while i < len(first) and j < len(second):
        a, b = first[i], second[j]
        ahead = (np.int64(a["target"] - b["target"]) << 32) + a["source"] - b["source"]
        if ahead == 0:
            shared += 1
            difference += abs(a["weight"] - b["weight"]) + (a["enabled"] != b["enabled"])
        i += ahead <= 0
        j += ahead >= 0
    return _normalised(difference, shared, len(first), len(second), coefficients)
