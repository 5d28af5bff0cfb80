"""The fast search's inner loops, which rewrite a network's numbers and functions in place.

`climb` and `prospect` are templates, which each task compiles with its own `score_rule`. Each seeds
its own thread's random stream, so the result does not depend on the threads.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.automata.kernels.arena import Arena, score_rule
from engine.automata.kernels.rule import UNKNOWN, Rule, decide_code, new_rule
from engine.cppn.genome import ACTIVATION_CODES, LIMIT
from engine.cppn.network import Network
from engine.evolution.judge import Effort
from engine.kernels import inner_kernel, kernel, signed

_LARGEST_COMPARED_TABLE = 4096


class Repertoire(NamedTuple):
    functions: NDArray[np.uint8]
    """The codes of those that a node may get."""
    draws_regularly: bool


@cache
def repertoire_of(effort: Effort) -> Repertoire:
    codes = [ACTIVATION_CODES[name] for name in effort.functions]
    return Repertoire(np.array(codes, np.uint8), effort.draws_regularly)


@inner_kernel
def _below(count: int) -> int:
    return int(np.random.random() * count)


@inner_kernel
def _any_function(repertoire: Repertoire) -> int:
    return signed(repertoire.functions[_below(len(repertoire.functions))])


@inner_kernel
def _copy_numbers(source: Network, target: Network) -> None:
    for link in range(len(source.weight)):
        target.weight[link] = source.weight[link]
    for node in range(len(source.bias)):
        target.bias[node] = source.bias[node]
        target.activation[node] = source.activation[node]


@kernel
def _twin_of(network: Network) -> Network:
    return Network(
        network.inputs, network.outputs, network.order, network.activation.copy(),
        network.bias.copy(), network.response, network.first_link, network.source_slot,
        network.weight.copy(),
    )  # fmt: skip


@inner_kernel
def _nudged(value: float, sigma: float) -> float:
    return min(LIMIT, max(-LIMIT, value + sigma * np.random.standard_normal()))


@inner_kernel
def _mutate(network: Network, repertoire: Repertoire) -> None:
    node = network.order[_below(len(network.order))]
    first, end = signed(network.first_link[node]), signed(network.first_link[node + 1])
    link = first + _below(end - first)
    sigma = 0.04 * 40.0 ** np.random.random()
    kind = np.random.random()
    if kind < 0.07:
        network.activation[node] = _any_function(repertoire)
    elif kind < 0.08:
        for output in range(network.outputs):
            network.activation[output] = network.activation[node]
    elif kind < 0.22 or first == end:
        network.bias[node] = _nudged(network.bias[node], 3 * sigma)
    elif kind < 0.24:
        for other in range(first, end):
            if network.weight[other] != 0.0:
                network.weight[other] = network.weight[link]
    elif kind < 0.30:
        network.weight[link] = network.weight[first + _below(end - first)]
    elif kind < 0.35:
        network.weight[link] = 0.0
    elif kind < 0.50:
        for other in range(first, end):
            network.weight[other] = _nudged(network.weight[other], sigma / 2)
    else:
        network.weight[link] = _nudged(network.weight[link], sigma)


@kernel
def mutant(network: Network, repertoire: Repertoire, seed: int) -> Network:
    """One step of a climb, for a climb in Python."""
    np.random.seed(seed)
    twin = _twin_of(network)
    _mutate(twin, repertoire)
    return twin


@inner_kernel
def _forget(rule: Rule) -> None:
    for code in range(len(rule.table)):
        rule.table[code] = UNKNOWN


@inner_kernel
def _develops_like(trial: Rule, known: Rule) -> bool:
    """Whether `trial` agrees on every neighbourhood that `known` met, and so scores the same."""
    for code in range(len(known.table)):
        if known.table[code] != UNKNOWN:
            trial.table[code] = decide_code(trial, code)
            if trial.table[code] != known.table[code]:
                return False
    return True


def climb(
    network: Network,
    arena: Arena,
    repertoire: Repertoire,
    seed: int,
    steps: int,
    patience: int,
    idle: int,
    heat: float,
) -> tuple[float, float, int, int]:
    """Hill-climb until `patience` steps in a row set no record, and leave `network` at the best.

    Equal scores are accepted, and a loss of the share `heat` of the fitness about one time in
    three. Returns the fitness, the reward, the developments run, and `idle`, the steps since
    the last record, with which a later call can go on.
    """
    np.random.seed(seed)
    terms = arena.terms
    known = new_rule(_twin_of(network), terms.state_values, terms.table_size)
    trial = new_rule(_twin_of(network), terms.state_values, terms.table_size)
    comparable = 0 < terms.table_size <= _LARGEST_COMPARED_TABLE and not terms.knows_position
    rewarded = terms.reward_stable or terms.reward_quick
    best, best_reward = fitness, reward = score_rule(known, arena)
    developments = 1
    for _ in range(steps):
        if idle >= patience or (best == 1.0 and not rewarded):
            return best, best_reward, developments, patience
        idle += 1
        _mutate(trial.network, repertoire)
        _forget(trial)
        if not (comparable and _develops_like(trial, known)):
            new_fitness, new_reward = score_rule(trial, arena)
            developments += 1
            if new_fitness * (1 + new_reward) < fitness * (1 + reward) * np.random.random() ** heat:
                _copy_numbers(known.network, trial.network)
                continue
            fitness, reward = new_fitness, new_reward
            for code in range(len(known.table) if comparable else 0):
                known.table[code] = trial.table[code]
        _copy_numbers(trial.network, known.network)
        # Rewards steer the walk, but only fitness sets a record until it is solved.
        if fitness > best or (fitness == best and (best < 1.0 or reward >= best_reward)):
            idle = 0 if fitness > best else idle
            best, best_reward = fitness, reward
            _copy_numbers(trial.network, network)
    return best, best_reward, developments, idle


@inner_kernel
def _redraw(network: Network, repertoire: Repertoire) -> None:
    """Random numbers and functions, often with the regularities that evolution is slow to find:
    ignored inputs, equal weights into a node or throughout, and one function for all outputs."""
    is_regular = repertoire.draws_regularly
    ignored, ignoring = 0, np.random.random() * 0.5 * is_regular
    for slot in range(min(network.inputs, 62)):
        ignored |= (np.random.random() < ignoring) << slot
    regularity = _below(3) * is_regular
    one_function = np.random.random() < (0.8 if regularity else 0.2) * is_regular
    function, weight = _any_function(repertoire), np.random.standard_normal()
    for node in network.order:
        shares = one_function and node < network.outputs
        network.activation[node] = function if shares else _any_function(repertoire)
        network.bias[node] = 2.0 * np.random.standard_normal()
        if regularity == 1:
            weight = np.random.standard_normal()
        for link in range(network.first_link[node], network.first_link[node + 1]):
            slot = signed(network.source_slot[link])
            if slot < 62 and ignored >> slot & 1:
                network.weight[link] = 0.0
            elif regularity and slot < network.inputs:
                network.weight[link] = weight
            else:
                network.weight[link] = np.random.standard_normal()


@kernel
def draw(network: Network, repertoire: Repertoire, seed: int) -> None:
    np.random.seed(seed)
    _redraw(network, repertoire)


@inner_kernel
def screen(rule: Rule, arena: Arena) -> tuple[float, bool, int]:
    """A task's quick test of a random draw: a score, whether it passed, and the developments."""
    return 0.0, True, 0


def prospect(
    network: Network, arena: Arena, repertoire: Repertoire, seed: int, draws: int, in_full: bool
) -> int:
    """Leave `network` as the best of `draws` random ones, and return the developments run.

    Unless `in_full`, the screen is their only test.
    """
    np.random.seed(seed)
    trial = new_rule(_twin_of(network), arena.terms.state_values, arena.terms.table_size)
    best, developments = -1.0, 0
    for _ in range(draws):
        _redraw(trial.network, repertoire)
        _forget(trial)
        score, passed, screenings = screen(trial, arena)
        developments += screenings
        if passed and in_full:
            score += score_rule(trial, arena)[0]
            developments += 1
        if score > best:
            best = score
            _copy_numbers(trial.network, network)
    return developments
