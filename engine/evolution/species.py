"""Speciation by neat-python's compatibility distance, in a kernel: in Python it took longer than
everything else together."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.cppn.genome import Genome
from engine.cppn.network import Batch, Genes, batch_of
from engine.kernels import inner_kernel, kernel

DISJOINT_COEFFICIENT = 1.0
WEIGHT_COEFFICIENT = 0.5


def speciate(
    genomes: Sequence[Genome], representatives: Sequence[Genome], threshold: float
) -> list[int]:
    """Each genome's nearest representative within `threshold`.

    A genome with none founds a species, numbered on from the representatives given.
    """
    batch = batch_of([*representatives, *genomes])
    return list(_assign(batch, len(representatives), float(threshold)).tolist())


@kernel
def _assign(batch: Batch, known: int, threshold: float) -> NDArray[np.int64]:
    total = len(batch.node_ends) - 1
    representatives = np.arange(total)
    species = np.empty(total - known, np.int64)
    count = known
    for genome in range(known, total):
        nearest, least = count, threshold
        for candidate in range(count):
            apart = distance(batch, genome, representatives[candidate])
            if apart < least:
                nearest, least = candidate, apart
        if nearest == count:
            representatives[count] = genome
            count += 1
        species[genome - known] = nearest
    return species


@inner_kernel
def distance(batch: Batch, first: int, second: int) -> float:
    nodes, links = batch.node_ends, batch.link_ends
    return _node_distance(
        batch.nodes[nodes[first] : nodes[first + 1]], batch.nodes[nodes[second] : nodes[second + 1]]
    ) + _link_distance(
        batch.links[links[first] : links[first + 1]], batch.links[links[second] : links[second + 1]]
    )


@kernel
def _normalised(difference: float, shared: int, first: int, second: int) -> float:
    disjoint = first + second - 2 * shared
    total = WEIGHT_COEFFICIENT * difference + DISJOINT_COEFFICIENT * disjoint
    return total / max(first, second, 1)


@inner_kernel
def _node_distance(first: Genes, second: Genes) -> float:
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
    return _normalised(difference, shared, len(first), len(second))


@inner_kernel
def _link_distance(first: Genes, second: Genes) -> float:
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
    return _normalised(difference, shared, len(first), len(second))
