"""Changes a genome as little as it can, so that on given inputs the wanted output is the largest.

It is how a search that has improved a rule's table gets a network for it. Each wrong answer moves
the weights along its own gradient, just far enough to be right (Kaczmarz's method).
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.cppn.activations import activate
from engine.cppn.genome import LIMIT, Genome
from engine.cppn.grafting import with_nodes
from engine.cppn.network import Network, compile_genome, propagate, written_back
from engine.kernels import inner_kernel, kernel, signed
from engine.progress import Progress

_LEAST_LEAD, _AIMED_LEAD, _LONGEST_MOVE = 0.01, 0.3, 0.5
_SWEEPS, _NODES_AT_A_TIME = 150, 2
_FOR_OUTPUTS, _FOR_HIDDEN = ("identity", "tanh", "sigmoid"), ("sin", "gauss", "tanh")
"""Those that learn best."""
Numbers = NDArray[np.float64]


def taught(
    genome: Genome,
    inputs: Numbers,
    wanted: NDArray[np.uint8],
    functions: Sequence[str],
    most_hidden: int,
    rng: np.random.Generator,
    progress: Progress,
) -> Genome:
    """It gains nodes until it has learnt them all. If it runs out of room, some stay wrong."""
    plainest = next((name for name in _FOR_OUTPUTS if name in functions), functions[0])
    hidden = [name for name in _FOR_HIDDEN if name in functions] or functions
    outputs = genome.nodes[: len(genome.outputs)]
    genome = genome.with_genes([node._replace(activation=plainest) for node in outputs])
    inputs = np.ascontiguousarray(inputs)
    spread = np.array([inputs.mean(), max(inputs.var(), 0.01)])
    while True:
        progress(0.0)
        network = compile_genome(genome)
        is_learnt = not _teach(network, inputs, spread, wanted, np.arange(len(inputs)))
        genome = written_back(genome, network)
        room = min(_NODES_AT_A_TIME, most_hidden - genome.hidden_count)
        if is_learnt or room <= 0:
            return genome
        genome = with_nodes(genome, genome.last_id + 1, rng.choice(hidden, room).tolist(), rng)


@inner_kernel
def _find_pulls(network: Network, slots: Numbers, pulls: Numbers) -> None:
    """From the derivatives by the outputs' values, those by each node's sum with its bias."""
    for place in range(len(network.order) - 1, -1, -1):
        node = network.order[place]
        first, end = network.first_link[node], network.first_link[node + 1]
        total = 0.0
        for link in range(first, end):
            total += network.weight[link] * slots[network.source_slot[link]]
        drive = network.bias[node] + network.response[node] * total
        rise = activate(network.activation[node], drive + 1e-6) - slots[network.inputs + node]
        pulls[node] *= rise / 1e-6
        for link in range(first, end):
            source = signed(network.source_slot[link]) - network.inputs
            if source >= 0:
                pulls[source] += pulls[node] * network.response[node] * network.weight[link]


@inner_kernel
def _move(network: Network, slots: Numbers, pulls: Numbers, gain: float, spread: Numbers) -> None:
    """Inputs count as if standardised by `spread`, their mean and variance: it is far quicker."""
    length = 1e-12
    for node in network.order:
        squares = 1.0
        for link in range(network.first_link[node], network.first_link[node + 1]):
            slot = signed(network.source_slot[link])
            is_input = slot < network.inputs
            squares += (slots[slot] - is_input * spread[0]) ** 2 / (spread[1] if is_input else 1.0)
        length += pulls[node] ** 2 * squares
    rate = min(gain / length, _LONGEST_MOVE / np.sqrt(length))
    if not (np.isfinite(length) and np.isfinite(rate)):
        return
    for node in network.order:
        push = bias_push = rate * pulls[node]
        for link in range(network.first_link[node], network.first_link[node + 1]):
            slot = signed(network.source_slot[link])
            mean, variance = (spread[0], spread[1]) if slot < network.inputs else (0.0, 1.0)
            if abs(network.response[node]) > 0.01:
                change = push * (slots[slot] - mean) / variance
                weight = network.weight[link] + change / network.response[node]
                network.weight[link] = min(LIMIT, max(-LIMIT, weight))
                bias_push -= change * mean
        network.bias[node] += bias_push


@kernel
def _teach(
    network: Network,
    inputs: Numbers,
    spread: Numbers,
    wanted: NDArray[np.uint8],
    order: NDArray[np.int64],
) -> int:
    """In place, for `inputs` of shape (samples, inputs), in an `order` that it shuffles. It returns
    how many its last sweep corrected, so at 0 all are right."""
    slots, pulls = np.zeros(network.inputs + len(network.bias)), np.zeros(len(network.bias))
    corrected = 0
    np.random.seed(0)
    for _ in range(_SWEEPS):
        corrected = 0
        for turn in range(len(order)):
            other = np.random.randint(turn, len(order))
            sample, order[other] = order[other], order[turn]
            order[turn], winner = sample, signed(wanted[sample])
            for slot in range(network.inputs):
                slots[slot] = inputs[sample, slot]
            propagate(network, slots)
            rival, highest = -1, -np.inf
            for output in range(network.outputs):
                if output != winner and slots[network.inputs + output] >= highest:
                    rival, highest = output, slots[network.inputs + output]
            lead = slots[network.inputs + winner] - highest
            if not lead >= _LEAST_LEAD:
                corrected += 1
                for node in range(len(pulls)):
                    pulls[node] = (node == winner) * 1.0 - (node == rival)
                _find_pulls(network, slots, pulls)
                _move(network, slots, pulls, _AIMED_LEAD - lead, spread)
        if not corrected:
            break
    return corrected
