"""Mutations that show: small groups of genes that stretch, bend, swell, twist or rib a solid.

A CPPN cannot multiply, but f(u + εv) − f(u − εv) ≈ 2εv·f′(u), so a pair of nodes with one bias
can scale the coordinate v by a profile along u. Each motif is one of the genome's gene groups.
Sizes are rough; `variation` scales them afterwards.
"""

import math
import random
from collections import defaultdict
from collections.abc import Callable

import numpy as np

from engine.cppn.genome import GeneGroup, Genome, Link, Node
from engine.shapes.breeding.encoding import (
    AXES,
    DISTANCE,
    DISTANCE_XY,
    DISTANCE_XZ,
    DISTANCE_YZ,
    X,
    Y,
    Z,
    surface_output,
    warps_of,
)
from engine.shapes.breeding.groups import FORM, TEXTURE, TEXTURE_FREQUENCY
from engine.shapes.solids.mesh import Points

Direction = dict[int, float]
"""Weights on inputs."""

_EPSILON = 0.6
_RADII = (DISTANCE, DISTANCE_XY, DISTANCE_YZ, DISTANCE_XZ)


class MotifMaker:
    """Adds motifs to one genome, placed where `points` of its surface are."""

    def __init__(
        self, genome: Genome, points: Points, new_id: Callable[[], int], rng: random.Random
    ):
        self._genome, self._new_id, self._rng = genome, new_id, rng
        self._nodes: list[Node] = []
        self._groups: list[GeneGroup] = []
        self._warps = warps_of(genome)
        self._weights: dict[tuple[int, int], float] = defaultdict(float)
        x, y, z = points.T
        planes = [np.hypot(x, y), np.hypot(y, z), np.hypot(x, z)]
        self._inputs = np.array([x, y, z, np.hypot(planes[0], z), *planes])
        self._spread = np.maximum(points.std(axis=0), 0.1)

    def genome(self) -> Genome:
        old = {link[:2]: link.weight for link in self._genome.links if link.enabled}
        links = [Link(*ends, old.get(ends, 0.0) + weight) for ends, weight in self._weights.items()]
        return self._genome.with_genes(self._nodes, links, self._groups)

    def stretch(self) -> None:
        axis = self._rng.randrange(3)
        self._weights[AXES[axis], self._warps[axis]] += self._size() / self._spread[axis] * 0.7

    def lengthen(self) -> None:
        """One stretch of the object grows or shrinks along its axis: a long neck, short legs."""
        axis = self._long_axis()
        along, bias = self._placed({AXES[axis]: 1.0}, self._rng.uniform(3, 7))
        self._add("sigmoid", bias, along, {self._warps[axis]: 2.5 * self._size()})
        self._group("lengthen")

    def bend(self, axes: tuple[int, ...]) -> None:
        axis = self._long_axis()
        function, gain = self._rng.choice([("sin", 1.0), ("gauss", 5.0), ("sigmoid", 3.0)])
        along, bias = self._placed({AXES[axis]: 1.0}, self._rng.uniform(1.0, 2.2))
        sideways = self._rng.choice([other for other in axes if other != axis] or [axis])
        self._add(function, bias, along, {self._warps[sideways]: gain * self._size()})
        self._group("bend")

    def swell(self) -> None:
        """Wider or narrower across one axis, in a band or in waves: a big head, a waist."""
        axis = self._long_axis()
        function, sharpness, gain = self._rng.choice(
            [("sigmoid", 4.0, 5.0), ("sigmoid", 7.0, 6.0), ("sin", 2.2, 0.8), ("gauss", 1.2, 4.0)]
        )
        along, bias = self._placed({AXES[axis]: 1.0}, sharpness * self._rng.uniform(0.6, 1.3))
        across = [other for other in range(3) if other != axis]
        size = gain * self._size() / self._spread[across].mean()
        for other in across if self._rng.random() < 0.8 else [self._rng.choice(across)]:
            self._product(function, bias, along, AXES[other], self._warps[other], size)
        self._group("swell")

    def twist(self) -> None:
        along, bias = self._placed({Z: 1.0}, self._rng.uniform(0.8, 1.6))
        size = self._size() / self._spread[:2].mean()
        self._product("sin", bias, along, Y, self._warps[0], size)
        self._product("sin", bias, along, X, self._warps[1], -size)
        self._group("twist")

    def wander(self, outputs: tuple[int, ...]) -> None:
        """One node on a random mix of the inputs, which finds what the other motifs cannot."""
        sources = self._rng.sample([*AXES, *AXES, *_RADII], self._rng.randint(1, 3))
        mix = {source: self._rng.gauss(0, 1) for source in sources}
        function, gain = self._rng.choice([("sin", 1.0), ("gauss", 5.0), ("sigmoid", 3.0)])
        along, bias = self._placed(mix, self._rng.uniform(0.7, 2.0))
        fed = self._rng.sample(outputs, min(len(outputs), self._rng.randint(1, 2)))
        self._add(function, bias, along, {output: gain * self._size() for output in fed})
        self._group("wander")

    def ribs(self, frequency: float, depth: float) -> None:
        """Rings, flutes, chevrons or dimples, cut into the surface."""
        flat = {self._rng.choice([X, Y]): self._rng.choice([-0.7, 0.7]), Z: 0.7}
        patterns: list[list[Direction]] = [
            [{Z: 1.0}], [{Z: 1.0}], [{AXES[self._long_axis()]: 1.0}], [flat],
            [{self._rng.choice(_RADII): 1.0}], [{X: 0.9}, {Y: 0.9}], [{X: 0.8}, {Y: 0.8}, {Z: 0.8}],
            [{X: 0.7, Z: 0.7}, {X: -0.7, Z: 0.7}],
        ]  # fmt: skip
        pattern, bias = self._rng.choice(patterns), self._rng.uniform(-math.pi, math.pi)
        for direction in pattern:
            along = {source: weight * frequency for source, weight in direction.items()}
            self._add(
                "sin", bias, along, {surface_output(self._genome): depth / math.sqrt(len(pattern))}
            )
        self._group("ribs", TEXTURE)

    def corrugate(self, frequency: float, depth: float) -> None:
        """Ribs that move both sides of a wall together, so that a thin one keeps its thickness."""
        axis, bias = self._long_axis(), self._rng.uniform(-math.pi, math.pi)
        along = {AXES[axis]: frequency}
        if self._rng.random() < 0.5:
            along[self._rng.choice([a for a in AXES if a != AXES[axis]])] = (
                frequency * self._rng.uniform(-0.5, 0.5)
            )
        for other in {0, 1, 2} - {axis}:
            self._product(
                "sin", bias, along, AXES[other], self._warps[other], depth / self._spread[other] / 2
            )
        self._group("corrugation", TEXTURE)

    def _group(self, name: str, role: str = FORM) -> None:
        """Of the nodes added since the last group."""
        grouped = sum(len(group.nodes) for group in self._groups)
        self._groups.append(GeneGroup(name, role, tuple(node.id for node in self._nodes[grouped:])))

    def _size(self) -> float:
        return self._rng.choice([-1, 1]) * self._rng.uniform(0.6, 1.4)

    def _long_axis(self) -> int:
        return self._rng.choices(range(3), (self._spread**2).tolist())[0]

    def _placed(self, direction: Direction, sigma: float) -> tuple[Direction, float]:
        """Weights that vary by `sigma` over the surface, and a bias that centres them on it."""
        drive = sum(weight * self._inputs[-source - 1] for source, weight in direction.items())
        scale = sigma / max(float(np.std(drive)), 0.05)
        scale = min(scale, 0.9 * TEXTURE_FREQUENCY / max(map(abs, direction.values())))
        centre = float(np.quantile(drive, self._rng.uniform(0.08, 0.92)))
        return {source: weight * scale for source, weight in direction.items()}, -centre * scale

    def _add(self, function: str, bias: float, incoming: Direction, outgoing: Direction) -> None:
        node = self._new_id()
        self._nodes.append(Node(node, function, bias))
        for source, weight in incoming.items():
            self._weights[source, node] = weight
        for output, weight in outgoing.items():
            self._weights[node, output] = weight

    def _product(
        self, function: str, bias: float, along: Direction, factor: int, output: int, size: float
    ) -> None:
        for sign in (1, -1):
            incoming = {**along, factor: along.get(factor, 0.0) + sign * _EPSILON}
            self._add(function, bias, incoming, {output: sign * size / (2 * _EPSILON)})


def retuned(genome: Genome, motif: set[int], rng: random.Random) -> Genome:
    """One motif moved along the object and made stronger or weaker."""
    shift, gain = rng.gauss(0, 0.6), math.exp(rng.gauss(0, 0.4))
    return genome.with_genes(
        [node._replace(bias=node.bias + shift) for node in genome.nodes if node.id in motif],
        [link._replace(weight=link.weight * gain) for link in genome.links if link.source in motif],
    )
