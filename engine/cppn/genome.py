"""A CPPN as an immutable value.

A node's value is `activation(bias + response × Σ weight × source)` over its enabled links. Inputs
have ids −1, −2, …; outputs 0, 1, …; hidden nodes any larger id. Genes are held packed, so that a
genome is cheap to keep, compare, store and hand to a kernel.
"""

import struct
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import starmap
from typing import NamedTuple

import numpy as np

ACTIVATIONS = (
    "sigmoid", "tanh", "sin", "gauss", "relu", "identity", "clamped",
    "inv", "log", "exp", "abs", "hat", "square", "cube",
)  # fmt: skip
"""Project files hold positions in this list: only ever append to it."""
ACTIVATION_CODES = {name: code for code, name in enumerate(ACTIVATIONS)}
LIMIT = 30.0
"""Evolution keeps weights, biases and responses within this of zero."""

NODE_GENE = np.dtype([("id", "<i4"), ("activation", "u1"), ("bias", "<f8"), ("response", "<f8")])
LINK_GENE = np.dtype([("target", "<i4"), ("source", "<i4"), ("weight", "<f8"), ("enabled", "?")])
NODE_RECORD = struct.Struct("<iBdd")
LINK_RECORD = struct.Struct("<iid?")


class Node(NamedTuple):
    id: int
    activation: str
    bias: float = 0.0
    response: float = 1.0


class Link(NamedTuple):
    source: int
    target: int
    weight: float
    enabled: bool = True


class GeneGroup(NamedTuple):
    """Hidden nodes that do one thing together, and so are changed or dropped together."""

    name: str
    role: str
    nodes: tuple[int, ...]
    pinned: bool = False
    """Whether children must have it just as it is."""


def acyclic(links: Iterable[Link]) -> list[Link]:
    """Without each link that would close a cycle with earlier ones."""
    kept, targets = [], defaultdict[int, list[int]](list)
    for link in links:
        reached = frontier = {link.target}
        while frontier and link.source >= 0:
            frontier = {target for node in frontier for target in targets[node]} - reached
            reached = reached | frontier
        if link.source not in reached:
            kept.append(link)
            targets[link.source].append(link.target)
    return kept


# Mutating a shape looks at the same few genomes many times over.
@lru_cache(maxsize=32)
def _nodes_in(genes: bytes) -> list[Node]:
    return [Node(i, ACTIVATIONS[a], b, r) for i, a, b, r in NODE_RECORD.iter_unpack(genes)]


@lru_cache(maxsize=32)
def _links_in(genes: bytes) -> list[Link]:
    return [Link(s, t, w, on) for t, s, w, on in LINK_RECORD.iter_unpack(genes)]


@dataclass(frozen=True, slots=True)
class Genome:
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    node_genes: bytes
    """`NODE_GENE` records, by id."""
    link_genes: bytes
    """`LINK_GENE` records, by target and then source: the order in which links are added up."""
    groups: tuple[GeneGroup, ...] = ()
    """Oldest first. They do not change what it computes."""

    @staticmethod
    def of(
        inputs: tuple[str, ...],
        outputs: tuple[str, ...],
        nodes: Iterable[tuple[int, str, float, float]],
        links: Iterable[tuple[int, int, float, bool]],
        groups: Sequence[GeneGroup] = (),
    ) -> Genome:
        """Pack genes that are known to be sound; `genome_file` checks those from outside.

        A group keeps the hidden nodes that are present and not in an earlier one.
        """
        genome = Genome.packed(
            inputs,
            outputs,
            [(i, ACTIVATION_CODES[name], b, r) for i, name, b, r in nodes],
            [(target, source, w, on) for source, target, w, on in links],
        )
        if not groups:
            return genome
        kept, free = [], {node.id for node in genome.nodes[len(outputs) :]}
        for group in groups:
            if own := free.intersection(group.nodes):
                kept.append(group._replace(nodes=tuple(sorted(own))))
                free -= own
        return replace(genome, groups=tuple(sorted(kept, key=lambda group: group.nodes)))

    @staticmethod
    def packed(
        inputs: tuple[str, ...],
        outputs: tuple[str, ...],
        nodes: Iterable[tuple[int, int, float, float]],
        links: Iterable[tuple[int, int, float, bool]],
    ) -> Genome:
        """From rows with the fields of `NODE_GENE` and `LINK_GENE`, in any order."""
        return Genome(
            inputs,
            outputs,
            b"".join(starmap(NODE_RECORD.pack, sorted(nodes))),
            b"".join(starmap(LINK_RECORD.pack, sorted(links))),
        )

    @property
    def nodes(self) -> list[Node]:
        """Outputs, then hidden nodes. Inputs have no gene."""
        return list(_nodes_in(self.node_genes))

    @property
    def links(self) -> list[Link]:
        return list(_links_in(self.link_genes))

    @property
    def hidden_count(self) -> int:
        return len(self.node_genes) // NODE_RECORD.size - len(self.outputs)

    @property
    def link_count(self) -> int:
        return len(self.link_genes) // LINK_RECORD.size

    @property
    def last_id(self) -> int:
        return int(NODE_RECORD.unpack(self.node_genes[-NODE_RECORD.size :])[0])

    def name_of(self, node: int) -> str:
        if node < 0:
            return self.inputs[-node - 1]
        return self.outputs[node] if node < len(self.outputs) else f"node {node}"

    def id_of(self, output: str) -> int:
        return self.outputs.index(output)

    def with_genes(
        self,
        nodes: Iterable[Node] = (),
        links: Iterable[Link] = (),
        groups: Iterable[GeneGroup] = (),
    ) -> Genome:
        """A copy in which these genes are added, or replace those in the same place."""
        return Genome.of(
            self.inputs,
            self.outputs,
            {node.id: node for node in (*self.nodes, *nodes)}.values(),
            {link[:2]: link for link in (*self.links, *links)}.values(),
            (*self.groups, *groups),
        )

    def without(self, nodes: Set[int]) -> Genome:
        if not nodes:
            return self
        return self._keeping(
            [node for node in self.nodes if node.id not in nodes],
            [link for link in self.links if link.source not in nodes and link.target not in nodes],
        )

    def with_inputs(self, inputs: tuple[str, ...]) -> Genome:
        """Its links go by the inputs' names. Those from one that is gone are dropped."""
        if inputs[: len(self.inputs)] == self.inputs:
            return replace(self, inputs=inputs)
        ids = {
            -1 - old: -1 - inputs.index(name)
            for old, name in enumerate(self.inputs)
            if name in inputs
        }
        links = [
            link._replace(source=ids.get(link.source, link.source))
            for link in self.links
            if link.source >= 0 or link.source in ids
        ]
        return Genome.of(inputs, self.outputs, self.nodes, links, self.groups)

    def _keeping(self, nodes: list[Node], links: list[Link]) -> Genome:
        return Genome.of(self.inputs, self.outputs, nodes, links, self.groups)

    def without_cycles(self) -> Genome:
        """Projects of format 1 can hold bred genomes that have one."""
        if not any(0 <= link.source <= link.target for link in self.links):
            return self
        return self._keeping(self.nodes, acyclic(self.links))

    def vestigial_nodes(self) -> set[int]:
        """Hidden nodes from which no path of enabled links reaches an output."""
        sources = defaultdict(list)
        for link in self.links:
            if link.enabled:
                sources[link.target].append(link.source)
        reached = set(range(len(self.outputs)))
        frontier = list(reached)
        while frontier:
            found = set(sources[frontier.pop()]) - reached
            reached |= found
            frontier += found
        return {node.id for node in self.nodes} - reached

    def pruned(self) -> Genome:
        """The same function without vestigial nodes, disabled links and inputs of no weight."""
        vestigial = self.vestigial_nodes()
        # A node's value may be infinite, and then even a weight of zero changes the sum.
        links = [link for link in self.links if link.enabled and (link.weight or link.source >= 0)]
        return self._keeping(
            [node for node in self.nodes if node.id not in vestigial],
            [link for link in links if link.target not in vestigial],
        )
