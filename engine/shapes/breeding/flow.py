"""Where a Sculpt genome takes each point of the seed.

Its outputs are read as velocities, and a point follows them for one unit of time: first `relief`,
along a smooth field of the seed's normals, and then the three moves. Paths in a flow never cross,
so with smooth functions space is not folded: no part turns inside out or passes through another.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.cppn.genome import Genome
from engine.cppn.network import Network, compile_genome
from engine.kernels import approximate_kernel
from engine.progress import Progress, unwatched
from engine.shapes.breeding.encoding import RELIEF, is_mirrored, warps_of
from engine.shapes.breeding.evaluation import Block, compute, feeding, fill_inputs, interpolate
from engine.shapes.seed import DS_UNIT, Seed
from engine.shapes.solids.mesh import Points
from engine.threads import spread

f32 = np.float32

_BLOCK = 256
_POINTS_PER_JOB = 2**16
_STRAIN_PER_STEP, _MOST_STEPS = 0.6, 16
"""A step that strains by less than about 0.7 cannot fold. A faster flow is slowed down."""
_MOVE_FADE, _RELIEF_FADE = 0.15, 0.02
"""The heights over which vertical motion fades out toward a flat base."""
_FASTEST, _DEEPEST_RELIEF = 50.0, 0.5
"""Limits on the outputs. A deeper relief would press facing walls together."""
_NUDGE = 0.004
_PROBES = np.random.default_rng(0).uniform(-0.9, 0.9, (400, 3))


class Stage(NamedTuple):
    network: Network
    nodes: NDArray[np.uint32]
    outputs: NDArray[np.int64]
    """The slots of the three moves, or of the relief alone."""
    normals: NDArray[np.float32]
    """(3, N, N, N), for the relief."""
    mirrored: bool
    floor: float
    """The height of a flat base, or far below everything."""
    steps: int = 1
    speed: float = DS_UNIT


class Flow:
    def __init__(self, genome: Genome, seed: Seed, with_relief: bool = True) -> None:
        network, fed = compile_genome(genome), {link.target for link in genome.links}
        floor = -1e3 if seed.floor is None else seed.floor
        self._stages: list[Stage] = []
        self.has_relief = False
        for outputs in [(genome.id_of(RELIEF),)] * with_relief + [warps_of(genome)]:
            if not any(output in fed or _is_nonzero(genome, output) for output in outputs):
                continue
            ids, is_relief = np.array(outputs, np.int64), len(outputs) == 1
            nodes = network.order[feeding(network, ids)[network.order]]
            normals = seed.relief_normals if is_relief else np.zeros((3, 1, 1, 1), np.float32)
            stage = Stage(network, nodes, network.inputs + ids, normals, is_mirrored(genome), floor)
            probes = seed.sample.points if is_relief else np.vstack([seed.sample.points, _PROBES])
            needed = _steepest(stage, probes, _NUDGE) / _STRAIN_PER_STEP
            steps = min(1 + int(needed), _MOST_STEPS)
            speed = DS_UNIT * min(1.0, _MOST_STEPS / max(needed, 1.0))
            self._stages.append(stage._replace(steps=steps, speed=speed))
            self.has_relief |= is_relief

    @property
    def is_still(self) -> bool:
        return not self._stages

    def moved(self, points: Points, progress: Progress = unwatched) -> Points:
        moved = np.array(points, np.float64, order="C")

        def follow(first: int) -> None:
            for stage in self._stages:
                _follow(stage, moved[first : first + _POINTS_PER_JOB])

        spread(follow, range(0, len(moved), _POINTS_PER_JOB), progress)
        return moved

    def normals(self, points: Points, normals: Points, moved: Points) -> Points:
        """What becomes of the `normals` at `points`, which go to `moved`. They are not unit."""
        if self.is_still:
            return normals
        nudged = self.moved(_beside(points, normals, _NUDGE / 2))
        return np.cross(nudged[0::2] - moved, nudged[1::2] - moved)


def _is_nonzero(genome: Genome, output: int) -> bool:
    node = genome.nodes[output]
    return node.bias != 0 or node.activation != "identity"


@approximate_kernel
def _beside(points: Points, normals: Points, step: float) -> Points:
    """Two points for each, along tangents whose cross product is its normal (Duff and others)."""
    nudged = np.empty((2 * len(points), 3))
    for i in range(len(points)):
        x, y, z = normals[i, 0], normals[i, 1], normals[i, 2]
        sign = 1.0 if z >= 0 else -1.0
        a = -1 / (sign + z)
        first, second = (
            (1 + sign * x * x * a, sign * x * y * a, -sign * x),
            (x * y * a, sign + y * y * a, -y),
        )
        for k in range(3):
            nudged[2 * i, k] = points[i, k] + step * first[k]
            nudged[2 * i + 1, k] = points[i, k] + step * second[k]
    return nudged


@approximate_kernel
def _velocity(stage: Stage, places: Block, slots: Block, out: Block) -> None:
    """Of the (3, n) `places`."""
    fill_inputs(places, stage.mirrored, slots)
    compute(stage.network, stage.nodes, slots)
    is_relief, speed = len(stage.outputs) == 1, f32(stage.speed)
    fastest = f32(_DEEPEST_RELIEF if is_relief else _FASTEST)
    for axis in range(3):
        velocity, value = out[axis], slots[stage.outputs[0 if is_relief else axis]]
        if is_relief:
            interpolate(stage.normals[axis], places, velocity)
        elif stage.mirrored and axis == 0:  # an odd move is zero on the plane
            for i in range(len(value)):
                velocity[i] = places[0, i] / slots[0, i]
        else:
            velocity[:] = 1
        for i in range(len(value)):
            within = value[i] if abs(value[i]) < fastest else f32(0)  # NaN too
            within = (
                fastest if value[i] >= fastest else -fastest if value[i] <= -fastest else within
            )
            velocity[i] *= speed * within
    fade, floor = f32((_RELIEF_FADE if is_relief else _MOVE_FADE) ** 2), f32(stage.floor)
    for i in range(places.shape[1]):
        height = max(places[2, i] - floor, f32(0))
        out[2, i] *= height / np.sqrt(height * height + fade)


@approximate_kernel
def _follow(stage: Stage, points: Points) -> None:
    """By the midpoint rule. Only the displacement is in single precision."""
    slots = np.zeros((stage.network.inputs + len(stage.network.bias), _BLOCK), np.float32)
    start, gone = np.zeros((3, _BLOCK), np.float32), np.zeros((3, _BLOCK), np.float32)
    places, velocity = np.zeros((3, _BLOCK), np.float32), np.zeros((3, _BLOCK), np.float32)
    time = f32(1 / stage.steps)
    for first in range(0, len(points), _BLOCK):
        count = min(_BLOCK, len(points) - first)
        for i in range(count):
            for axis in range(3):
                start[axis, i] = points[first + i, axis]
        gone[:] = 0
        for half in range(2 * stage.steps):
            ahead = time / f32(2) if half % 2 else f32(0)
            for axis in range(3):
                for i in range(_BLOCK):
                    places[axis, i] = start[axis, i] + gone[axis, i] + ahead * velocity[axis, i]
            _velocity(stage, places, slots, velocity)
            for axis in range(3 * (half % 2)):
                for i in range(_BLOCK):
                    gone[axis, i] += time * velocity[axis, i]
        for i in range(count):
            for axis in range(3):
                points[first + i, axis] += gone[axis, i]


@approximate_kernel
def _steepest(stage: Stage, points: Points, nudge: float) -> float:
    """The largest gradient of the velocity at `points`, by its Frobenius norm."""
    count = len(points)
    slots = np.zeros((stage.network.inputs + len(stage.network.bias), count), np.float32)
    places, here = np.empty((3, count), np.float32), np.empty((3, count), np.float32)
    there, squares = np.empty((3, count), np.float32), np.zeros(count)
    for way in range(-1, 3):
        for axis in range(3):
            for i in range(count):
                places[axis, i] = points[i, axis] + (nudge if axis == way else 0.0)
        _velocity(stage, places, slots, here if way < 0 else there)
        for axis in range(3 if way >= 0 else 0):
            for i in range(count):
                squares[i] += (there[axis, i] - here[axis, i]) ** 2
    return math.sqrt(squares.max()) / nudge
