"""The kernels that move points: a flow, a limb's pose, and a lathe's widening and twisting."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.cppn.network import Network
from engine.kernels import approximate_kernel
from engine.shapes.breeding.evaluation import Block, Senses, compute, fill_inputs, interpolate
from engine.shapes.solids.mesh import Field, Points
from engine.shapes.solids.vectors import Vector, cross, dot, minus, row

f32 = np.float32

NOTHING_KEPT = np.zeros((1, 1, 1), np.float32)
_BLOCK = 256
_CLEARLY_OUT, _CLEARLY_IN = -0.9, 1.9
_MOVE_FADE, _RELIEF_FADE, _POSE_FADE = 0.15, 0.02, 0.08
"""The heights over which vertical motion fades out toward a flat base."""
_AXIS_FADE = 0.04
"""Widening fades out toward the upright, where every angle meets."""
_FASTEST, _DEEPEST_RELIEF = 50.0, 0.5
"""Limits on the outputs. A deeper relief would press facing walls together."""
_MOST_GROWTH, _MOST_TWIST = 1.6, 50.0
"""The first is a logarithm."""
_NUDGE = 0.004
_FOLLOW, _STEEPEST, _SPIN, _POSE = range(4)


class Stage(NamedTuple):
    """The part of a network that some of its outputs need."""

    network: Network
    nodes: NDArray[np.uint32]
    outputs: NDArray[np.int64]
    """Their slots."""
    senses: Senses
    kept: Field
    """A ramp, or `NOTHING_KEPT`."""
    floor: float
    """The height of a flat base, or far below everything."""


class PosedLimb(NamedTuple):
    frame: Points
    """The pivot, the limb's axis, and the axes that it tilts and turns about."""
    is_leg: bool
    shares: Block
    """How much each point belongs to it."""
    gate: int
    """The row of the gates that the shares take the place of."""
    start: Points
    """Where the points are moved from."""


class Current(NamedTuple):
    """How a stage's outputs are followed: three as a velocity, or one along the `normals`."""

    normals: NDArray[np.float32]
    """(3, N, N, N)."""
    steps: int
    speed: float


NO_NORMALS = np.zeros((3, 1, 1, 1), np.float32)
_NO_CURRENT = Current(NO_NORMALS, 0, 0.0)
_NO_LIMB = PosedLimb(np.zeros((0, 3)), False, np.zeros(0, np.float32), 0, np.zeros((0, 3)))
_NO_GATES = np.zeros((0, 0), np.float32)


def follow(stage: Stage, current: Current, points: Points, gates: Block) -> None:
    """By the midpoint rule. Only the displacement is in single precision."""
    _do(_FOLLOW, stage, current, _NO_LIMB, points, gates)


def steepest(stage: Stage, current: Current, points: Points) -> float:
    """The largest gradient of the velocity at `points`, by its Frobenius norm."""
    return _do(_STEEPEST, stage, current, _NO_LIMB, points, _NO_GATES)


def spin(stage: Stage, points: Points, gates: Block) -> None:
    """The outputs are the logarithm of a widening, and an angle, both about the upright."""
    _do(_SPIN, stage, _NO_CURRENT, _NO_LIMB, points, gates)


def pose(stage: Stage, limb: PosedLimb, points: Points, gates: Block) -> None:
    """Add to `points` how one limb moves them.

    The outputs are the logarithms of its size and length, and its tilt and turn. Legs only thicken
    and reach down, all by the same amount, so that the soles stay level.
    """
    _do(_POSE, stage, _NO_CURRENT, limb, points, gates)


@approximate_kernel
def _do(
    job: int, stage: Stage, current: Current, limb: PosedLimb, points: Points, gates: Block
) -> float:
    """One way in, as each kernel that Python calls would compile the network's loops again."""
    if job == _STEEPEST:
        return _steepest(stage, current, points)
    if job == _FOLLOW:
        _follow(stage, current, points, gates)
    elif job == _SPIN:
        _spin(stage, points, gates)
    else:
        _pose(stage, limb, points, gates)
    return 0.0


@approximate_kernel
def memberships(ramp: Field, points: Points) -> Block:
    """Of points in the workspace."""
    shares, places = np.empty(len(points), np.float32), np.empty((3, len(points)), np.float32)
    edge, count, scale = np.empty(len(points), np.int32), 0, (len(ramp) - 1) / 2
    for i in range(len(points)):
        x, y, z = (points[i, 0] + 1) * scale, (points[i, 1] + 1) * scale, (points[i, 2] + 1) * scale
        is_inside = min(x, y, z) >= 0 and max(x, y, z) < len(ramp) - 1
        nearest = (
            ramp[np.uint32(x + 0.5), np.uint32(y + 0.5), np.uint32(z + 0.5)]
            if is_inside
            else f32(0)
        )
        # Most points are far from the fade, and need no interpolation.
        shares[i] = nearest > 0
        if _CLEARLY_OUT < nearest < _CLEARLY_IN:
            edge[count] = i
            for axis in range(3):
                places[axis, count] = points[i, axis]
            count += 1
    eased = np.empty(count, np.float32)
    _eased(ramp, places, eased)
    for at in range(count):
        shares[edge[at]] = eased[at]
    return shares


@approximate_kernel
def _eased(ramp: Field, places: Block, out: Block) -> None:
    interpolate(ramp, places, out)
    for i in range(len(out)):
        t = min(max(out[i], f32(0)), f32(1))
        out[i] = t * t * (f32(3) - f32(2) * t)


@approximate_kernel
def _read(stage: Stage, places: Block, slots: Block, free: Block) -> None:
    """Fill `slots`, whose gates are set, and `free`, which is 0 where a place is kept."""
    fill_inputs(places, stage.senses, slots)
    compute(stage.network, stage.nodes, stage.senses.angle, slots)
    if len(stage.kept) > 1:
        _eased(stage.kept, places, free)
    for i in range(len(free)):
        free[i] = f32(1) - free[i] if len(stage.kept) > 1 else f32(1)


@approximate_kernel
def _load(
    stage: Stage, points: Points, gates: Block, first: int, places: Block, slots: Block
) -> int:
    """A block of points and their gates. Returns how many there are."""
    count = min(_BLOCK, len(points) - first)
    for i in range(count):
        for axis in range(3):
            places[axis, i] = points[first + i, axis]
    for gate in range(len(gates)):
        for i in range(count):
            slots[stage.senses.angle + 1 + gate, i] = gates[gate, first + i]
    return count


@approximate_kernel
def _slots(stage: Stage, count: int) -> Block:
    return np.ones((stage.network.inputs + len(stage.network.bias), count), np.float32)


@approximate_kernel
def _within(value: np.float32, most: np.float32) -> np.float32:
    """NaN becomes 0."""
    inside = value if abs(value) < most else f32(0)
    return f32(most if value >= most else -most if value <= -most else inside)


@approximate_kernel
def _velocity(stage: Stage, current: Current, places: Block, slots: Block, out: Block) -> None:
    """Of the (3, n) `places`. The fourth row of `out` is for working in."""
    free = out[3]
    _read(stage, places, slots, free)
    is_relief, speed = len(stage.outputs) == 1, f32(current.speed)
    fastest = f32(_DEEPEST_RELIEF if is_relief else _FASTEST)
    for axis in range(3):
        velocity, value = out[axis], slots[stage.outputs[0 if is_relief else axis]]
        if is_relief:
            interpolate(current.normals[axis], places, velocity)
        elif stage.senses.mirrored and axis == 0:  # an odd move is zero on the plane
            for i in range(len(value)):
                velocity[i] = places[0, i] / slots[0, i]
        else:
            velocity[:] = 1
        for i in range(len(value)):
            velocity[i] *= speed * _within(value[i], fastest) * free[i]
    fade, floor = f32((_RELIEF_FADE if is_relief else _MOVE_FADE) ** 2), f32(stage.floor)
    for i in range(places.shape[1]):
        height = max(places[2, i] - floor, f32(0))
        out[2, i] *= height / np.sqrt(height * height + fade)


@approximate_kernel
def _follow(stage: Stage, current: Current, points: Points, gates: Block) -> None:
    slots, time = _slots(stage, _BLOCK), f32(1 / current.steps)
    start, gone = np.zeros((3, _BLOCK), np.float32), np.zeros((3, _BLOCK), np.float32)
    places, velocity = np.zeros((3, _BLOCK), np.float32), np.zeros((4, _BLOCK), np.float32)
    for first in range(0, len(points), _BLOCK):
        count = _load(stage, points, gates, first, start, slots)
        gone[:] = 0
        for half in range(2 * current.steps):
            ahead = time / f32(2) if half % 2 else f32(0)
            for axis in range(3):
                for i in range(_BLOCK):
                    places[axis, i] = start[axis, i] + gone[axis, i] + ahead * velocity[axis, i]
            _velocity(stage, current, places, slots, velocity)
            for axis in range(3 * (half % 2)):
                for i in range(_BLOCK):
                    gone[axis, i] += time * velocity[axis, i]
        for i in range(count):
            for axis in range(3):
                points[first + i, axis] += gone[axis, i]


@approximate_kernel
def _steepest(stage: Stage, current: Current, points: Points) -> float:
    count, most = len(points), 0.0
    slots = _slots(stage, count)
    places, here = np.empty((3, count), np.float32), np.empty((4, count), np.float32)
    there, squares = np.empty((4, count), np.float32), np.zeros(count)
    for way in range(-1, 3):
        for axis in range(3):
            for i in range(count):
                places[axis, i] = points[i, axis] + (_NUDGE if axis == way else 0.0)
        _velocity(stage, current, places, slots, here if way < 0 else there)
        for axis in range(3 if way >= 0 else 0):
            for i in range(count):
                squares[i] += (there[axis, i] - here[axis, i]) ** 2
    for i in range(count):
        most = max(most, squares[i])
    return math.sqrt(most) / _NUDGE


@approximate_kernel
def _spin(stage: Stage, points: Points, gates: Block) -> None:
    slots, places = _slots(stage, _BLOCK), np.zeros((3, _BLOCK), np.float32)
    free = np.empty(_BLOCK, np.float32)
    for first in range(0, len(points), _BLOCK):
        count = _load(stage, points, gates, first, places, slots)
        _read(stage, places, slots, free)
        for i in range(count):
            squared = places[0, i] ** 2 + places[1, i] ** 2
            share = free[i] * squared / (squared + f32(_AXIS_FADE**2))
            scale = math.exp(_within(slots[stage.outputs[0], i], f32(_MOST_GROWTH)) * share)
            angle = _within(slots[stage.outputs[1], i], f32(_MOST_TWIST)) * free[i]
            x, y = points[first + i, 0] * scale, points[first + i, 1] * scale
            cosine, sine = math.cos(angle), math.sin(angle)
            points[first + i, 0], points[first + i, 1] = (
                x * cosine - y * sine,
                x * sine + y * cosine,
            )


@approximate_kernel
def _turned(point: Vector, about: Vector, angle: float) -> Vector:
    if angle == 0:
        return point
    cosine, sine = math.cos(angle), math.sin(angle)
    across, along = cross(about, point), dot(about, point) * (1 - cosine)
    return (
        point[0] * cosine + across[0] * sine + about[0] * along,
        point[1] * cosine + across[1] * sine + about[1] * along,
        point[2] * cosine + across[2] * sine + about[2] * along,
    )


@approximate_kernel
def _pose(stage: Stage, limb: PosedLimb, points: Points, gates: Block) -> None:
    frame, is_leg, shares, own_gate, start = limb
    slots, places = _slots(stage, _BLOCK), np.zeros((3, _BLOCK), np.float32)
    free, amounts = np.empty(_BLOCK, np.float32), np.empty(4)
    pivot, axis = row(frame, 0), row(frame, 1)
    inside, members = np.empty(len(shares), np.int32), 0
    for point in range(len(shares)):
        inside[members] = point
        members += shares[point] != 0
    for first in range(0, members, _BLOCK):
        count = min(_BLOCK, members - first)
        for i in range(count):
            point = inside[first + i]
            for k in range(3):
                places[k, i] = start[point, k]
            for gate in range(len(gates)):
                share = shares[point] if gate == own_gate else gates[gate, point]
                slots[stage.senses.angle + 1 + gate, i] = share
        _read(stage, places, slots, free)
        for i in range(count):
            point = inside[first + i]
            for k in range(4):
                amounts[k] = _within(slots[stage.outputs[k], i], f32(_MOST_GROWTH)) * free[i]
            if amounts[0] == 0 and amounts[1] == 0 and amounts[2] == 0 and amounts[3] == 0:
                continue
            x, y, z = before = minus(row(start, point), pivot)
            size = math.exp(amounts[0]) if amounts[0] else 1.0
            more = math.exp(amounts[1]) - 1 if amounts[1] else 0.0
            if is_leg:
                x, y, z = x * size, y * size, z + more * min(z, 0.0)
            else:
                more *= max(dot(before, axis), 0.0)
                x, y, z = x + more * axis[0], y + more * axis[1], z + more * axis[2]
                tilted = _turned((x * size, y * size, z * size), row(frame, 2), amounts[2])
                x, y, z = _turned(tilted, row(frame, 3), amounts[3])
                height = max(start[point, 2] - stage.floor, 0.0)
                rise = (z - before[2]) * height / math.sqrt(height**2 + _POSE_FADE**2)
                # It flattens against the bed rather than pass through.
                z = before[2] + (
                    rise * height / math.sqrt(height**2 + rise**2) if rise < 0 else rise
                )
            points[point, 0] += x - before[0]
            points[point, 1] += y - before[1]
            points[point, 2] += z - before[2]
