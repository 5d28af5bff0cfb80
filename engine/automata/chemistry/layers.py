"""A genome as dense matrices, one for each depth of its network, and the way back.

Values live in *slots*: the inputs, then each layer's nodes, with the outputs last. A layer is
padded to a multiple of `LANES` slots, and reads one unbroken range of earlier slots.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.automata.chemistry.lanes import LANES, Floats
from engine.cppn.genome import ACTIVATION_CODES, ACTIVATIONS, LINK_GENE, NODE_GENE, Genome
from engine.errors import UserError

MOST_SLOTS = 1024
_FAR = 1e30
PIECEWISE = {
    "relu": (0, 1, 0, 0, 0, _FAR),
    "identity": (0, 1, 0, 0, -_FAR, _FAR),
    "clamped": (0, 1, 0, 0, 0, 1),
    "abs": (0, 0, 1, 0, -_FAR, _FAR),
    "hat": (1, 0, -1, 0, 0, _FAR),
    "square": (0, 0, 0, 1, -_FAR, _FAR),
}
"""The functions of the form a + bx + c|x| + dx², held between two limits, which are very fast."""
_TERMS = np.array([PIECEWISE.get(name, PIECEWISE["identity"]) for name in ACTIVATIONS], np.float32)
_IS_SMOOTH = np.array([name not in PIECEWISE for name in ACTIVATIONS])


class Layers(NamedTuple):
    spans: NDArray[np.int64]
    """For each layer: its first source, its sources, its first slot, its slots, and where its
    matrix starts in `weights`."""
    weights: Floats
    """Each matrix has a row for each source, and then one of biases."""
    terms: Floats
    """(6, slots): each slot's `PIECEWISE` numbers."""
    smooth: NDArray[np.int64]
    """(nodes, 2): the slot and the function of those that are not piecewise."""

    def matrices(self, flat: Floats) -> list[Floats]:
        """Views of anything that is laid out like `weights`."""
        return [
            flat[at : at + (sources + 1) * width].reshape(sources + 1, width)
            for _, sources, _, width, at in self.spans.tolist()
        ]


class Unrolled:
    """Where each of a genome's genes is in its `layers`."""

    def __init__(self, genome: Genome) -> None:
        self._genome, inputs, outputs = genome, len(genome.inputs), len(genome.outputs)
        self._nodes = nodes = np.frombuffer(genome.node_genes, NODE_GENE)
        links = np.frombuffer(genome.link_genes, LINK_GENE)
        self._is_enabled = links["enabled"]
        links = links[self._is_enabled]
        # Positions among the inputs and then the nodes.
        target = inputs + np.searchsorted(nodes["id"], links["target"])
        source = inputs + np.searchsorted(nodes["id"], links["source"])
        source = np.where(links["source"] < 0, -1 - links["source"], source)
        if np.any((source >= inputs) & (source < inputs + outputs)):
            raise UserError("A link leaves an output, and regeneration has no place for that.")
        depth = _depths(source, target, inputs, outputs, len(nodes))
        slot, spans, first, at = np.arange(len(depth)), [], inputs, 0
        for level in range(1, depth.max() + 1):
            members = np.flatnonzero(depth == level)
            slot[members] = first + np.arange(len(members))
            read = slot[source[depth[target] == level]] // LANES
            low, high = (read.min(), read.max() + 1) if len(read) else (0, 1)
            sources, width = (high - low) * LANES, -(-len(members) // LANES) * LANES
            spans.append((low * LANES, sources, first, width, at))
            first, at = first + width, at + (sources + 1) * width
        if first > MOST_SLOTS:
            raise UserError("The network is too large or too deep for regeneration.")
        low, sources, start, width, offset = np.array(spans)[depth[inputs:] - 1].T
        self.slots = slot[inputs:]
        """Of the node genes."""
        column, node = offset + self.slots - start, target - inputs
        self._bias_places = column + sources * width
        self._link_places = column[node] + (slot[source] - low[node]) * width[node]
        weights = np.zeros(at, np.float32)
        with np.errstate(over="ignore"):
            weights[self._bias_places] = nodes["bias"]
            weights[self._link_places] = links["weight"] * nodes["response"][node]
        codes = np.full(first, ACTIVATION_CODES["identity"])
        codes[self.slots] = nodes["activation"]
        smooth = np.flatnonzero(_IS_SMOOTH[codes])
        self.layers = Layers(
            np.array(spans, np.int64),
            weights,
            np.ascontiguousarray(_TERMS[codes].T),
            np.column_stack([smooth, codes[smooth]]).astype(np.int64),
        )

    @property
    def genes(self) -> Floats:
        """Like `weights`: 1 where a gene holds the number, and 0 where there is no link."""
        mask = np.zeros_like(self.layers.weights)
        mask[self._bias_places] = mask[self._link_places] = 1
        return mask

    def written_back(self, weights: Floats) -> Genome:
        """Each response is taken into its node's weights."""
        genome, nodes = self._genome, self._nodes.copy()
        links = np.frombuffer(genome.link_genes, LINK_GENE).copy()
        nodes["bias"], nodes["response"] = weights[self._bias_places], 1.0
        links["weight"][self._is_enabled] = weights[self._link_places]
        return Genome(genome.inputs, genome.outputs, nodes.tobytes(), links.tobytes())


def _depths(
    source: NDArray[np.int64], target: NDArray[np.int64], inputs: int, outputs: int, nodes: int
) -> NDArray[np.int64]:
    """Inputs are at 0, and the outputs come after all else."""
    depth = np.repeat([0, 1], [inputs, nodes])
    inner = (source >= inputs) & (target >= inputs + outputs)
    for _ in range(MOST_SLOTS // LANES):
        before = depth.copy()
        np.maximum.at(depth, target[inner], depth[source[inner]] + 1)
        if np.array_equal(before, depth):
            break
    else:
        raise UserError("The network is too large or too deep for regeneration.")
    depth[inputs : inputs + outputs] = depth[inputs + outputs :].max(initial=0) + 1
    return depth
