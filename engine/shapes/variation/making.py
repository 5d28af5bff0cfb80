"""What every mutation is made with: a maker, which adds one trait's nodes to a genome."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.cppn.genome import GeneGroup, Genome, Link, Node
from engine.shapes.breeding.encoding import AXES, input_id, is_mirrored
from engine.shapes.breeding.groups import FORM, TEXTURE_FREQUENCY
from engine.shapes.solids.mesh import Points

Weights = dict[int, float]
"""By the id at the other end of each link."""

_EPSILON = 0.6


@dataclass
class Maker:
    genome: Genome
    points: Points
    """On the surface that is to change."""
    new_id: Callable[[], int]
    rng: random.Random
    boldness: float = 1.0
    """1 at the usual strength."""
    gates: tuple[str, ...] = ()
    folds: int | None = None
    """The symmetry that a person has asked for."""
    _nodes: list[Node] = field(default_factory=list)
    _links: list[Link] = field(default_factory=list)

    @property
    def mirrored(self) -> bool:
        return is_mirrored(self.genome)

    @cached_property
    def spread(self) -> Points:
        return np.asarray(np.maximum(self.points.std(axis=0), 0.06))

    @cached_property
    def centre(self) -> Points:
        return np.asarray(self.points.mean(axis=0) * (not self.mirrored, 1, 1))

    @cached_property
    def _inputs(self) -> Points:
        x, y, z = self.points.T
        planes = [np.hypot(x, y), np.hypot(y, z), np.hypot(x, z)]
        return np.array([x, y, z, np.hypot(planes[0], z), *planes])

    def sign(self) -> int:
        return self.rng.choice([-1, 1])

    def about(self, value: float) -> float:
        return value * self.rng.uniform(0.85, 1.2)

    def long_axis(self) -> int:
        return self.rng.choices(range(3), (self.spread**2).tolist())[0]

    def placed(
        self, direction: Weights, sigma: float, at: float | None = None
    ) -> tuple[float, Weights]:
        """A bias and weights that vary by `sigma` over the surface, and give zero at that share."""
        drive = sum(weight * self._inputs[-source - 1] for source, weight in direction.items())
        scale = sigma / max(float(np.std(drive)), 0.05)
        scale = min(scale, 0.9 * TEXTURE_FREQUENCY / max(map(abs, direction.values())))
        share = self.rng.uniform(0.08, 0.92) if at is None else at + self.rng.uniform(-0.06, 0.06)
        centre = float(np.min(drive) + share * np.ptp(drive))
        return -centre * scale, {source: weight * scale for source, weight in direction.items()}

    def node(
        self, function: str, bias: float, incoming: Weights, outgoing: Weights | None = None
    ) -> int:
        key = self.new_id()
        self._nodes.append(Node(key, function, bias))
        self._links += [Link(source, key, weight) for source, weight in incoming.items() if weight]
        self.feed(key, outgoing or {})
        return key

    def feed(self, node: int, outputs: Weights) -> None:
        self._links += [Link(node, output, weight) for output, weight in outputs.items()]

    def product(
        self, function: str, bias: float, along: Weights, factor: int, output: int, size: float
    ) -> None:
        """A CPPN cannot multiply, but f(u + εv) − f(u − εv) ≈ 2εv·f′(u). So this gives `size` times
        the `factor`, from its middle if it is a coordinate, times a profile `along` something."""
        middle = self.centre[AXES.index(factor)] if factor in AXES and self.gates else 0.0
        for step in (_EPSILON, -_EPSILON):
            incoming = {**along, factor: along.get(factor, 0.0) + step}
            self.node(function, bias - step * middle, incoming, {output: size / (2 * step)})

    def trait(self, name: str, role: str = FORM, *gates: str) -> Genome:
        """Of the nodes since the last one."""
        last = {link.source for link in self._links if link.target < len(self.genome.outputs)}
        keys = [input_id(self.genome, gate) for gate in (*self.gates, *gates)]
        gating = [Link(key, node, 1.0) for key in keys for node in last]
        group = GeneGroup(name, role, tuple(node.id for node in self._nodes))
        self.genome = self.genome.with_genes(self._nodes, self._links + gating, [group])
        self._nodes, self._links = [], []
        return self.genome


class Card(NamedTuple):
    """One mutation. A gallery plays each once, so that its tiles differ in ways that have names."""

    key: str
    weight: float
    play: Callable[[Maker], object]
    """It leaves its result in the maker's genome."""
