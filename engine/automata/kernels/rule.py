"""A CPPN as a transition rule: the neighbours' states go in, and the largest output wins."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.cppn.network import Network, propagate
from engine.kernels import inner_kernel, kernel

UNKNOWN = 255
LARGEST_TABLE = 2**22


class Rule(NamedTuple):
    network: Network
    state_values: NDArray[np.float64]
    """What each state is fed in as."""
    slots: NDArray[np.float64]
    table: NDArray[np.uint8]
    """Only a cache, filled on demand, by neighbourhood code (its states as digits, the first
    neighbour highest). Empty where the codes are too many."""


def table_size(states: int, neighbours: int, places: int = 1) -> int:
    size: int = places * states**neighbours
    return size if size <= LARGEST_TABLE else 0


@kernel
def new_rule(network: Network, state_values: NDArray[np.float64], size: int) -> Rule:
    slots = np.zeros(network.inputs + len(network.bias))
    return Rule(network, state_values, slots, np.full(size, UNKNOWN, np.uint8))


@inner_kernel
def decide(rule: Rule) -> int:
    """The next state for the inputs in `rule.slots`. Ties go to the lowest; NaN ranks last."""
    network = rule.network
    propagate(network, rule.slots)
    winner, highest = 0, np.nan
    for state in range(network.outputs):
        output = rule.slots[network.inputs + state]
        if output > highest or (highest != highest and output == output):
            winner, highest = state, output
    return winner


@kernel
def decisions(network: Network, inputs: NDArray[np.float64]) -> NDArray[np.uint8]:
    """The next state for each row of `inputs`, with no regard to quiescence."""
    rule, states = new_rule(network, np.empty(0), 0), np.empty(len(inputs), np.uint8)
    for sample in range(len(inputs)):
        for slot in range(network.inputs):
            rule.slots[slot] = inputs[sample, slot]
        states[sample] = decide(rule)
    return states


@inner_kernel
def decide_code(rule: Rule, code: int) -> int:
    """The next state for a neighbourhood code, for a rule that reads no position."""
    if code == 0:
        return 0
    states = np.uint32(rule.network.outputs)
    digits = np.uint32(code)
    for neighbour in range(rule.network.inputs - 1, -1, -1):
        rule.slots[neighbour] = rule.state_values[digits % states]
        digits = np.uint32(digits // states)
    return decide(rule)


@kernel
def fill_table(rule: Rule) -> None:
    for code in range(len(rule.table)):
        rule.table[code] = decide_code(rule, code)
