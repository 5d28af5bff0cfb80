"""A genome compiled to flat arrays, and its exact evaluation.

Values live in *slots*: the inputs first, then one slot for each node gene, in id order. So output
`k` is slot `inputs + k`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.cppn.activations import activate
from engine.cppn.genome import LINK_GENE, NODE_GENE, Genome
from engine.kernels import inner_kernel, kernel

Genes = NDArray[Any]
"""An array of `NODE_GENE` or `LINK_GENE` records."""


class Network(NamedTuple):
    """The arrays are its own and writable, so that a kernel can tune them."""

    inputs: int
    outputs: int
    order: NDArray[np.uint32]
    """The nodes to compute, as positions among the node genes, each after its sources."""
    activation: NDArray[np.uint8]
    bias: NDArray[np.float64]
    response: NDArray[np.float64]
    first_link: NDArray[np.uint32]
    """Node `n` adds up the enabled links `first_link[n]` to `first_link[n + 1]`."""
    source_slot: NDArray[np.uint32]
    weight: NDArray[np.float64]


class Batch(NamedTuple):
    """Many genomes' genes end to end; genome `g` has `nodes[node_ends[g]:node_ends[g + 1]]`."""

    inputs: int
    outputs: int
    nodes: Genes
    node_ends: NDArray[np.int64]
    links: Genes
    link_ends: NDArray[np.int64]


def batch_of(genomes: list[Genome]) -> Batch:
    nodes = [genome.node_genes for genome in genomes]
    links = [genome.link_genes for genome in genomes]
    return Batch(
        len(genomes[0].inputs),
        len(genomes[0].outputs),
        np.frombuffer(b"".join(nodes), NODE_GENE),
        np.cumsum([0, *map(len, nodes)]) // NODE_GENE.itemsize,
        np.frombuffer(b"".join(links), LINK_GENE),
        np.cumsum([0, *map(len, links)]) // LINK_GENE.itemsize,
    )


def compile_genome(genome: Genome, vestigial_too: bool = False) -> Network:
    return network_at(batch_of([genome]), 0, vestigial_too)


@inner_kernel
def _position_of(nodes: Genes, node_id: int) -> int:
    low, high = 0, len(nodes) - 1
    while low < high:
        middle = (low + high) // 2
        if nodes[middle]["id"] < node_id:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def network_at(batch: Batch, index: int, vestigial_too: bool) -> Network:
    nodes = batch.nodes[batch.node_ends[index] : batch.node_ends[index + 1]]
    links = batch.links[batch.link_ends[index] : batch.link_ends[index + 1]]
    activation = np.empty(len(nodes), np.uint8)
    bias = np.empty(len(nodes))
    response = np.empty(len(nodes))
    first_link = np.zeros(len(nodes) + 1, np.uint32)
    source_slot = np.empty(len(links), np.uint32)
    weight = np.empty(len(links))
    gene = enabled = 0
    for n in range(len(nodes)):
        activation[n] = nodes[n]["activation"]
        bias[n] = nodes[n]["bias"]
        response[n] = nodes[n]["response"]
        while gene < len(links) and links[gene]["target"] == nodes[n]["id"]:
            if links[gene]["enabled"]:
                source = links[gene]["source"]
                slot = -source - 1 if source < 0 else batch.inputs + _position_of(nodes, source)
                source_slot[enabled] = slot
                weight[enabled] = links[gene]["weight"]
                enabled += 1
            gene += 1
        first_link[n + 1] = enabled

    # Depth first from the outputs, which leaves vestigial nodes out.
    order = np.empty(len(nodes), np.uint32)
    stack = np.empty(len(nodes), np.int32)
    next_link = np.full(len(nodes), -1, np.int32)
    ordered = 0
    for root in range(len(nodes) if vestigial_too else batch.outputs):
        if next_link[root] >= 0:
            continue
        stack[0], next_link[root], depth = root, first_link[root], 1
        while depth:
            n = stack[depth - 1]
            if next_link[n] == first_link[n + 1]:
                order[ordered] = n
                ordered += 1
                depth -= 1
                continue
            source = np.int64(source_slot[next_link[n]]) - batch.inputs
            next_link[n] += 1
            if source >= 0 and next_link[source] < 0:
                stack[depth], next_link[source] = source, first_link[source]
                depth += 1
    return Network(
        batch.inputs, batch.outputs, order[:ordered], activation, bias, response,
        first_link, source_slot[:enabled], weight[:enabled],
    )  # fmt: skip


@inner_kernel
def propagate(network: Network, slots: NDArray[np.float64]) -> None:
    """Fill the nodes' slots from the inputs' slots."""
    for n in network.order:
        total = 0.0
        for link in range(network.first_link[n], network.first_link[n + 1]):
            total += network.weight[link] * slots[network.source_slot[link]]
        drive = network.bias[n] + network.response[n] * total
        slots[network.inputs + n] = activate(network.activation[n], drive)


@kernel
def slot_values(network: Network, inputs: NDArray[np.float64]) -> NDArray[np.float64]:
    """Every slot's value, (samples, slots), for `inputs` of shape (samples, inputs)."""
    slots = np.zeros((len(inputs), network.inputs + len(network.bias)))
    for sample in range(len(inputs)):
        for i in range(network.inputs):
            slots[sample, i] = inputs[sample, i]
        propagate(network, slots[sample])
    return slots


def slot_of(genome: Genome, node_id: int) -> int:
    if node_id < 0:
        return -node_id - 1
    return len(genome.inputs) + [node.id for node in genome.nodes].index(node_id)


def written_back(genome: Genome, network: Network) -> Genome:
    """`genome` with the numbers and functions of its tuned `network`."""
    nodes = np.frombuffer(genome.node_genes, NODE_GENE).copy()
    nodes["activation"], nodes["bias"] = network.activation, network.bias
    links = np.frombuffer(genome.link_genes, LINK_GENE)
    links = links[links["enabled"]]
    links["weight"] = network.weight
    return Genome(genome.inputs, genome.outputs, nodes.tobytes(), links.tobytes())
