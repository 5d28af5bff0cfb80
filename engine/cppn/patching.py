"""Exceptions to what a genome answers: a node for each, which fires on one input alone."""

import numpy as np
from numpy.typing import NDArray

from engine.cppn.genome import Genome, Link, Node
from engine.cppn.network import compile_genome, slot_values

PATCH_SHARPNESS = 1e5
"""The response of such a node."""


def with_patches(genome: Genome, inputs: NDArray[np.float64], wanted: list[int]) -> Genome:
    """On each row of `inputs`, that output is to be the largest. The old outputs become hidden
    nodes under linear outputs, to which each patch adds."""
    count = len(genome.outputs)
    moved = {output: genome.last_id + 1 + output for output in range(count)}
    nodes = [node._replace(id=moved.get(node.id, node.id)) for node in genome.nodes]
    links = [
        Link(moved.get(s, s), moved.get(t, t), weight, on) for s, t, weight, on in genome.links
    ]
    nodes += [Node(output, "identity") for output in moved]
    links += [Link(old, output, 1.0) for output, old in moved.items()]
    # Square roots of primes: no two neighbourhoods give these weights the same sum.
    primes = [n for n in range(2, 200) if all(n % d for d in range(2, n))][: len(genome.inputs)]
    weights = np.sqrt(primes) / 5
    slots = slot_values(compile_genome(genome), np.ascontiguousarray(inputs))
    answers = np.nan_to_num(slots[:, len(weights) :][:, :count]).clip(-1e100, 1e100)
    for place, (row, outputs, winner) in enumerate(zip(inputs, answers, wanted, strict=True)):
        node = max(moved.values()) + 1 + place
        nodes.append(Node(node, "hat", -PATCH_SHARPNESS * float(weights @ row), PATCH_SHARPNESS))
        links += [Link(-i - 1, node, weight) for i, weight in enumerate(weights.tolist())]
        links.append(Link(node, winner, 1 + 2 * float(outputs.max() - outputs[winner])))
    return Genome.of(genome.inputs, genome.outputs, nodes, links)
