"""The fast search's inner loops, which rewrite a network's numbers and functions in place.

`climb`, `prospect` and `anneal` are templates, which each task compiles with its own `score_rule`.
Each seeds its own thread's random stream, so the result does not depend on the threads.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.automata.kernels.arena import Arena, score_rule
from engine.automata.kernels.rule import UNKNOWN, Rule, decide_code, new_rule
from engine.automata.patterns import Cells
from engine.cppn.genome import ACTIVATION_CODES, LIMIT
from engine.cppn.network import Network
from engine.evolution.judge import Effort
from engine.kernels import inner_kernel, kernel, signed

_LARGEST_COMPARED_TABLE = 4096


class Repertoire(NamedTuple):
    functions: NDArray[np.uint8]
    """The codes of those that a node may get."""
    draws_regularly: bool
    spaces_biases: bool = False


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
    ignored inputs, equal weights into a node or throughout, one function for all outputs, and
    evenly spaced biases, with which each output answers to its own range of the inputs' sum."""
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
    if repertoire.spaces_biases and regularity == 2:
        for output in range(2, network.outputs):
            gap = network.bias[1] - network.bias[0]
            network.bias[output] = min(LIMIT, max(-LIMIT, network.bias[output - 1] + gap))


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
) -> tuple[float, int]:
    """Leave `network` as the best of `draws` random ones. Returns its fitness, which is 0 if it
    was only screened, and the developments run. Unless `in_full`, the screen is their only test.
    """
    np.random.seed(seed)
    trial = new_rule(_twin_of(network), arena.terms.state_values, arena.terms.table_size)
    best, best_fitness, developments = -1.0, 0.0, 0
    for _ in range(draws):
        _redraw(trial.network, repertoire)
        _forget(trial)
        score, passed, screenings = screen(trial, arena)
        fitness = score_rule(trial, arena)[0] if passed and in_full else 0.0
        developments += screenings + (passed and in_full)
        if score + fitness > best:
            best, best_fitness = score + fitness, fitness
            _copy_numbers(trial.network, network)
    return best_fitness, developments


def anneal(
    rule: Rule, best: Cells, record: float, arena: Arena, seed: int, steps: int, heat: float
) -> tuple[float, int]:
    """Change up to three entries of the full table of `rule` at a time, accepting losses as `climb`
    does. One that beats `record` is put in `best`. Returns the record and the developments run."""
    np.random.seed(seed)
    table, known, states = rule.table, np.empty(len(best), np.uint8), rule.network.outputs
    fitness = -1.0
    for step in range(steps):
        new_fitness = score_rule(rule, arena)[0]
        is_kept = new_fitness >= fitness * np.random.random() ** heat
        for code in range(len(table)):
            table[code] = known[code] = table[code] if is_kept else known[code]
            best[code] = table[code] if new_fitness > record else best[code]
        fitness, record = new_fitness if is_kept else fitness, max(record, new_fitness)
        if record == 1.0:
            return record, step + 1
        for _ in range(1 + _below(3)):
            code = 1 + _below(len(table) - 1)  # quiescence decides the first
            table[code] = (table[code] + 1 + _below(states - 1)) % states
    return record, steps
