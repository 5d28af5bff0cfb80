"""Genes, mutation and crossover, on neat-python's genome class. Nothing else imports neat-python.

Its structural mutations are used as they are. Gene-level mutation and crossover are overridden
because they took most of a generation, and everything draws from a run's own random stream.
"""

import random
import threading
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from types import FunctionType
from typing import Any

import numpy as np
from neat.genome import DefaultGenome
from neat.innovation import InnovationTracker

from engine.cppn.genome import (
    ACTIVATION_CODES,
    ACTIVATIONS,
    LIMIT,
    LINK_RECORD,
    NODE_RECORD,
    Genome,
)
from engine.evolution.settings import Rates

PAPER_RATES = Rates()


class _Config:
    """What neat-python's genome asks of a `DefaultGenomeConfig`, and the run's random numbers."""

    feed_forward = True
    single_structural_mutation = False

    def __init__(self, inputs: int, outputs: int, rates: Rates, rng: random.Random, node: int):
        self.input_keys = [-i - 1 for i in range(inputs)]
        self.output_keys = list(range(outputs))
        self.node_gene_type, self.connection_gene_type = _NodeGene, _LinkGene
        self.node_add_prob, self.node_delete_prob = rates.add_node, rates.delete_node
        self.conn_add_prob, self.conn_delete_prob = rates.add_link, rates.delete_link
        self.innovation_tracker = InnovationTracker()
        self.number_rate, self.sigma = rates.number, rates.sigma
        self.bias_rate = _or(rates.bias_rate, rates.number)
        self.bias_sigma = _or(rates.bias_sigma, rates.sigma)
        self.response_rate = _or(rates.response_rate, rates.number)
        self.response_sigma = _or(rates.response_sigma, rates.sigma)
        self.redraw_rate = rates.number * rates.redraw_share
        self.toggle_rate, self.activation_rate = rates.toggle, rates.new_activation
        self.activations, self.response = rates.activations, rates.response
        self.next_node = node
        self.rng = rng
        self.uniform = rng.random
        self.normal = _normals(rng.getrandbits(64)).__next__

    def get_new_node_key(self, nodes: object) -> int:
        self.next_node += 1
        return self.next_node - 1

    def check_structural_mutation_surer(self) -> bool:
        return False


def _or(own: float | None, shared: float) -> float:
    return shared if own is None else own


def _normals(seed: int) -> Iterator[float]:
    generator = np.random.default_rng(seed)
    return chain.from_iterable(iter(lambda: generator.standard_normal(1024).tolist(), None))


class _NodeGene:
    """What neat-python's genome asks of a gene. Slots make its many copies cheaper."""

    __slots__ = ("activation", "bias", "key", "response")

    def __init__(self, key: int, activation: str = "", bias: float = 0, response: float = 1):
        self.key, self.activation, self.bias, self.response = key, activation, bias, response

    def init_attributes(self, config: _Config) -> None:
        self.activation, self.response = config.rng.choice(config.activations), config.response

    def mutate(self, config: _Config) -> None:
        if config.uniform() < config.bias_rate:
            bias = self.bias + config.bias_sigma * config.normal()
            self.bias = LIMIT if bias > LIMIT else -LIMIT if bias < -LIMIT else bias
        if config.uniform() < config.response_rate:
            gain = self.response + config.response_sigma * config.normal()
            self.response = LIMIT if gain > LIMIT else -LIMIT if gain < -LIMIT else gain
        if config.uniform() < config.activation_rate:
            self.activation = config.rng.choice(config.activations)


class _LinkGene:
    """Its ends identify it in crossover, as in the authors' program: `innovation` goes unused."""

    __slots__ = ("enabled", "key", "weight")

    def __init__(
        self, key: tuple[int, int], weight: float = 0, enabled: bool = True, innovation: int = 0
    ):
        self.key, self.weight, self.enabled = key, weight, enabled

    def init_attributes(self, config: _Config) -> None:
        self.weight = config.normal()

    def mutate(self, config: _Config) -> None:
        chance = config.uniform()
        if chance < config.redraw_rate:
            self.weight = config.normal()
        elif chance < config.number_rate:
            weight = self.weight + config.sigma * config.normal()
            self.weight = LIMIT if weight > LIMIT else -LIMIT if weight < -LIMIT else weight
        if config.uniform() < config.toggle_rate:
            self.enabled = not self.enabled


_mutating = threading.local()


def _on_own_stream(method: FunctionType) -> Callable[..., Any]:
    """neat-python's method, with the global `random` swapped for the calling thread's stream."""
    scope = {
        **method.__globals__,
        "random": lambda: _mutating.config.uniform(),
        "choice": lambda options: _mutating.config.rng.choice(options),
    }
    return FunctionType(method.__code__, scope, method.__name__, method.__defaults__)


class _NeatGenome(DefaultGenome):  # type: ignore[misc]
    mutate = _on_own_stream(DefaultGenome.mutate)
    mutate_add_node = _on_own_stream(DefaultGenome.mutate_add_node)
    mutate_add_connection = _on_own_stream(DefaultGenome.mutate_add_connection)
    mutate_delete_node = _on_own_stream(DefaultGenome.mutate_delete_node)
    _delete_connection = _on_own_stream(DefaultGenome.mutate_delete_connection)

    def mutate_delete_connection(self) -> None:
        config = _mutating.config
        if len(self.connections) > len(config.input_keys) + len(config.output_keys):
            self._delete_connection()

    def configure_crossover(self, main: Any, other: Any, config: _Config) -> None:
        """`main` gives the structure, so no cycle can arise; shared genes mix at random."""
        coin, links, nodes = config.uniform, self.connections, self.nodes
        other_link, other_node = other.connections.get, other.nodes.get
        for key, link in main.connections.items():
            twin = other_link(key, link)
            weight = link.weight if twin is link or coin() < 0.5 else twin.weight
            enabled = link.enabled if link.enabled == twin.enabled else coin() < 0.5
            links[key] = _LinkGene(key, weight, enabled)
        for key, node in main.nodes.items():
            twin = other_node(key, node)
            if twin is node:
                nodes[key] = _NodeGene(key, node.activation, node.bias, node.response)
            else:
                nodes[key] = _NodeGene(
                    key,
                    node.activation if coin() < 0.5 else twin.activation,
                    node.bias if coin() < 0.5 else twin.bias,
                    node.response if coin() < 0.5 else twin.response,
                )


class Breeder:
    """Makes one generation's genomes. `next_node` is the first id that the run has not used."""

    def __init__(
        self,
        inputs: tuple[str, ...],
        outputs: tuple[str, ...],
        rng: random.Random,
        next_node: int = 0,
        rates: Rates = PAPER_RATES,
    ) -> None:
        self._inputs, self._outputs, self.rates = inputs, outputs, rates
        self._config = _Config(len(inputs), len(outputs), rates, rng, max(next_node, len(outputs)))
        self._thawed: dict[Genome, _NeatGenome] = {}

    @property
    def next_node(self) -> int:
        return self._config.next_node

    def new_node_id(self) -> int:
        return self._config.get_new_node_key(None)

    def founder(self, sources: Sequence[int]) -> Genome:
        """No hidden nodes, and 50–100% of the links from `sources` to the outputs."""
        config, genome = self._config, _NeatGenome(0)
        genome.nodes = {key: genome.create_node(config, key) for key in config.output_keys}
        possible = [(source, target) for source in sources for target in config.output_keys]
        for ends in config.rng.sample(possible, round(len(possible) * config.rng.uniform(0.5, 1))):
            genome.connections[ends] = genome.create_connection(config, *ends, 0)
        return self._frozen(genome)

    def child(self, main: Genome, other: Genome) -> Genome:
        genome, config = _NeatGenome(0), self._config
        genome.configure_crossover(self._thaw(main), self._thaw(other), config)
        has_room = main.hidden_count < self.rates.most_hidden
        config.node_add_prob = self.rates.add_node if has_room else 0.0
        _mutating.config = config
        genome.mutate(config)
        return self._frozen(genome)

    def _thaw(self, genome: Genome) -> _NeatGenome:
        thawed = self._thawed.get(genome)
        if thawed is None:
            thawed = self._thawed[genome] = _NeatGenome(0)
            for key, code, bias, response in NODE_RECORD.iter_unpack(genome.node_genes):
                thawed.nodes[key] = _NodeGene(key, ACTIVATIONS[code], bias, response)
            for target, source, weight, enabled in LINK_RECORD.iter_unpack(genome.link_genes):
                ends = source, target
                thawed.connections[ends] = _LinkGene(ends, weight, enabled)
            # A parent from another branch or a file may use ids that this run has not reached.
            self._config.next_node = max(self._config.next_node, max(thawed.nodes) + 1)
        return thawed

    def _frozen(self, genome: _NeatGenome) -> Genome:
        return Genome.packed(
            self._inputs,
            self._outputs,
            [
                (n.key, ACTIVATION_CODES[n.activation], n.bias, n.response)
                for n in genome.nodes.values()
            ],
            [(t, s, link.weight, link.enabled) for (s, t), link in genome.connections.items()],
        )
