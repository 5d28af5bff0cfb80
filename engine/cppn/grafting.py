"""Structural mutations for a fully linked network. A new node starts silent, so a child does what
its parent did until it has learnt something more."""

import numpy as np

from engine.cppn.genome import ACTIVATION_CODES, LINK_GENE, NODE_GENE, Genome
from engine.cppn.network import Genes


def blank(inputs: tuple[str, ...], outputs: tuple[str, ...]) -> Genome:
    """Every input is linked to every output, with no weight."""
    nodes = [(output, "identity", 0.0, 1.0) for output in range(len(outputs))]
    links = _all_links(-1 - np.arange(len(inputs)), np.arange(len(outputs)))
    return _with_genes(Genome.of(inputs, outputs, nodes, []), np.empty(0, NODE_GENE), links)


def with_nodes(
    genome: Genome, first_id: int, functions: list[str], rng: np.random.Generator
) -> Genome:
    """Each reads every input at random, and feeds every output with no weight."""
    nodes = np.zeros(len(functions), NODE_GENE)
    nodes["id"], nodes["response"] = first_id + np.arange(len(nodes)), 1.0
    nodes["activation"] = [ACTIVATION_CODES[name] for name in functions]
    incoming = _all_links(-1 - np.arange(len(genome.inputs)), nodes["id"])
    incoming["weight"] = rng.normal(0, len(genome.inputs) ** -0.5, len(incoming))
    outgoing = _all_links(nodes["id"], np.arange(len(genome.outputs)))
    return _with_genes(genome, nodes, np.concatenate([incoming, outgoing]))


def without_weakest(genome: Genome, count: int) -> Genome:
    """A hidden node's strength is the size of its weights in times that of its weights out."""
    nodes = np.frombuffer(genome.node_genes, NODE_GENE)
    links = np.frombuffer(genome.link_genes, LINK_GENE)
    squares, is_inner = links["weight"] ** 2 * links["enabled"], links["source"] >= 0
    target, source = (np.searchsorted(nodes["id"], links[end]) for end in ("target", "source"))
    incoming = np.bincount(target, squares, len(nodes)) * nodes["response"] ** 2
    strength = incoming * np.bincount(source[is_inner], squares[is_inner], len(nodes))
    outputs = len(genome.outputs)
    weakest = nodes["id"][outputs:][strength[outputs:].argsort(kind="stable")[:count]]
    return Genome(
        genome.inputs,
        genome.outputs,
        nodes[~np.isin(nodes["id"], weakest)].tobytes(),
        links[~(np.isin(links["source"], weakest) | np.isin(links["target"], weakest))].tobytes(),
    )


def _all_links(sources: Genes, targets: Genes) -> Genes:
    links = np.zeros((len(targets), len(sources)), LINK_GENE)
    links["target"], links["source"], links["enabled"] = targets[:, None], sources, True
    return links.ravel()


def _with_genes(genome: Genome, nodes: Genes, links: Genes) -> Genome:
    """The new nodes' ids are above all that it has."""
    links = np.concatenate([np.frombuffer(genome.link_genes, LINK_GENE), links])
    links = links[np.lexsort([links["source"], links["target"]])]
    return Genome(
        genome.inputs, genome.outputs, genome.node_genes + nodes.tobytes(), links.tobytes()
    )
