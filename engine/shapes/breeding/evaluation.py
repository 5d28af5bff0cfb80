"""Evaluates a shape's CPPN a block of points at a time, in float32 loops that vectorise."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.cppn.activations import ABS, EXP, GAUSS, IDENTITY, RELU, SIGMOID, SIN, SQUARE, activate
from engine.cppn.genome import Genome
from engine.cppn.network import Network, compile_genome
from engine.kernels import approximate_kernel, kernel
from engine.progress import Progress, unwatched
from engine.shapes.breeding.encoding import (
    ANGLE,
    angle_slot,
    input_id,
    is_mirrored,
    surface_output,
    warps_of,
)
from engine.shapes.seed import DS_UNIT
from engine.shapes.solids.mesh import Field
from engine.threads import spread

Block = NDArray[np.float32]
f32 = np.float32

NO_DS = np.zeros((2, 2, 2), np.float32)
"""For a genome that does not read it."""
_BLOCK = 256
_DS_SLOT = 7
_SAMPLES_PER_JOB = 2**19
CREASE_SOFTENING = 0.08
"""|x| is rounded off within about this of the mirror plane, where it would leave a crease."""


class Senses(NamedTuple):
    """How a genome's inputs are filled."""

    mirrored: bool
    angle: int
    """Its slot. The gates follow it, and `ds` comes before it if it is not the eighth."""
    reads_angle: bool


def senses_of(genome: Genome) -> Senses:
    key = input_id(genome, ANGLE) if ANGLE in genome.inputs else None
    reads_angle = any(link.source == key for link in genome.links)
    return Senses(is_mirrored(genome), angle_slot(genome), reads_angle)


class Program(NamedTuple):
    network: Network
    before_warp: NDArray[np.uint32]
    """The nodes that the warp needs. They see the unwarped `ds`."""
    after_warp: NDArray[np.uint32]
    shape: int
    """The slot of that output."""
    warps: NDArray[np.int64]
    """The slots of the outputs for x, y and z, if it has them."""
    senses: Senses
    is_halved: bool
    """Whether the left half is taken to be the right one's reflection."""
    ds: Field


def program_of(
    genome: Genome, ds: Field, halves_match: bool = True, vestigial_too: bool = False
) -> Program:
    network, senses = compile_genome(genome, vestigial_too), senses_of(genome)
    shape, warps = network.inputs + surface_output(genome), np.array(warps_of(genome), np.int64)
    early = feeding(network, warps)[network.order]
    before, after, slots = network.order[early], network.order[~early], network.inputs + warps
    return Program(
        network, before, after, shape, slots, senses, senses.mirrored and halves_match, ds
    )


@kernel
def feeding(network: Network, outputs: NDArray[np.int64]) -> NDArray[np.bool_]:
    feeds = np.zeros(len(network.bias), np.bool_)
    for output in outputs:
        feeds[output] = True
    for node in network.order[::-1]:
        for link in range(network.first_link[node], network.first_link[node + 1]):
            if feeds[node] and network.source_slot[link] >= network.inputs:
                feeds[network.source_slot[link] - network.inputs] = True
    return feeds


@approximate_kernel
def _sine(x: np.float32) -> np.float32:
    turns = x * f32(1 / (2 * math.pi))
    turns -= np.floor(turns + f32(0.5))
    angle = min(abs(turns), f32(0.5) - abs(turns)) * f32(2 * math.pi)
    square = angle * angle
    series = f32(1 / 120) + square * (f32(-1 / 5040) + square * f32(1 / 375000))
    value = angle * (f32(1) + square * (f32(-1 / 6) + square * series))
    return f32(-value if turns < 0 else value)


@approximate_kernel
def _decay(x: np.float32) -> np.float32:
    """e^−x for x ≥ 0, as (e^(−x/16))^16."""
    t = min(x, f32(20)) * f32(-1 / 16)
    y = f32(1 / 24) + t * (f32(1 / 120) + t * f32(1 / 800))
    y = f32(1) + t * (f32(1) + t * (f32(1 / 2) + t * (f32(1 / 6) + t * y)))
    y *= y
    y *= y
    y *= y
    return f32(y * y)


@approximate_kernel
def _angle(across: np.float32, along: np.float32) -> np.float32:
    """atan2, to 2e−6."""
    t = min(abs(across), abs(along)) / (max(abs(across), abs(along)) + f32(1e-20))
    s = t * t
    series = f32(-0.11643287) + s * (f32(0.05265332) + s * f32(-0.0117212))
    angle = t * (f32(0.99997726) + s * (f32(-0.33262347) + s * (f32(0.19354346) + s * series)))
    angle = f32(math.pi / 2) - angle if abs(across) > abs(along) else angle
    angle = f32(math.pi) - angle if along < 0 else angle
    return f32(-angle if across < 0 else angle)


@approximate_kernel
def compute(network: Network, nodes: NDArray[np.uint32], angle: int, slots: Block) -> None:
    for node in nodes:
        out = slots[network.inputs + node]
        bias, code = f32(network.bias[node]), network.activation[node]
        for i in range(len(out)):
            out[i] = bias
        for link in range(network.first_link[node], network.first_link[node + 1]):
            if angle < network.source_slot[link] < network.inputs:
                continue
            source = slots[network.source_slot[link]]
            weight = f32(network.weight[link] * network.response[node])
            for i in range(len(out)):
                out[i] += weight * source[i]
        if code == SIN:
            for i in range(len(out)):
                out[i] = _sine(out[i])
        elif code == GAUSS:
            for i in range(len(out)):
                out[i] = _decay(f32(0.5) * out[i] * out[i]) * f32(1 / math.sqrt(2 * math.pi))
        elif code == SIGMOID:
            for i in range(len(out)):
                high = f32(1) / (f32(1) + _decay(abs(out[i])))
                out[i] = f32(1) - high if out[i] < 0 else high
        elif code in (ABS, RELU):
            for i in range(len(out)):
                out[i] = max(out[i], -out[i] if code == ABS else f32(0))
        elif code == SQUARE:
            for i in range(len(out)):
                out[i] *= out[i]
        elif code == EXP:
            for i in range(len(out)):
                falling = _decay(abs(out[i]))
                out[i] = falling if out[i] < 0 else f32(1) / falling
        elif code != IDENTITY:
            for i in range(len(out)):
                out[i] = activate(code, np.float64(out[i]))
        for link in range(network.first_link[node], network.first_link[node + 1]):
            if angle < network.source_slot[link] < network.inputs:
                gate, weight = slots[network.source_slot[link]], f32(network.weight[link])
                for i in range(len(out)):
                    out[i] *= weight * gate[i]


@approximate_kernel
def interpolate(field: Field, places: Block, out: Block) -> None:
    """Trilinear. Beyond the workspace the field goes on falling."""
    size, flat = field.shape[0], field.ravel()
    scale, last = f32((size - 1) / 2), f32(size - 1.001)
    row, layer, one = np.uint64(size), np.uint64(size * size), np.uint64(1)
    corner = np.empty(len(out), np.int32)
    along = np.empty((3, len(out)), np.float32)
    for i in range(len(out)):
        corner[i], out[i] = 0, 0
    for axis in range(3):
        place, fraction = places[axis], along[axis]
        for i in range(len(out)):
            voxel = (place[i] + f32(1)) * scale
            within = voxel if voxel > f32(0) else f32(0)  # NaN too
            within = within if within < last else last
            whole = np.int32(within)
            corner[i] = np.int32(corner[i] * np.int32(size) + whole)
            fraction[i] = within - f32(whole)
            out[i] -= max(abs(place[i]) - f32(1), f32(0)) * f32(1 / DS_UNIT)
    for i in range(len(out)):
        at, x, y, z = np.uint64(corner[i]), along[0, i], along[1, i], along[2, i]
        a = flat[at] + z * (flat[at + one] - flat[at])
        b = flat[at + row] + z * (flat[at + row + one] - flat[at + row])
        at += layer
        c = flat[at] + z * (flat[at + one] - flat[at])
        d = flat[at + row] + z * (flat[at + row + one] - flat[at + row])
        near, far = a + y * (b - a), c + y * (d - c)
        out[i] += near + x * (far - near)


@approximate_kernel
def fill_inputs(places: Block, senses: Senses, slots: Block) -> None:
    """All but `ds` and the gates, for the (3, n) `places`."""
    mirrored = senses.mirrored
    x, y, z, softening = places[0], places[1], places[2], f32(CREASE_SOFTENING**2)
    for i in range(len(x)):
        slots[0, i] = np.sqrt(x[i] * x[i] + softening) if mirrored else x[i]
    for i in range(len(x)):
        slots[1, i], slots[2, i] = y[i], z[i]
    for slot, (u, v, w) in enumerate(((1, 1, 1), (1, 1, 0), (0, 1, 1), (1, 0, 1))):
        radius = slots[3 + slot]
        for i in range(len(x)):
            radius[i] = np.sqrt(f32(u) * x[i] * x[i] + f32(v) * y[i] * y[i] + f32(w) * z[i] * z[i])
    if senses.reads_angle:
        angle = slots[senses.angle]
        for i in range(len(x)):
            angle[i] = _angle(abs(x[i]) if mirrored else x[i], -y[i])


@approximate_kernel
def _evaluate(program: Program, places: Block, slots: Block) -> None:
    """Fill `slots` for the (3, n) `places`, and move those to where `ds` was read."""
    network, x, senses = program.network, places[0], program.senses
    if program.is_halved:
        for i in range(len(x)):
            x[i] = abs(x[i])
    fill_inputs(places, senses, slots)
    if len(program.warps):
        for node in program.before_warp if senses.angle > _DS_SLOT else program.before_warp[:0]:
            first, end = network.first_link[node], network.first_link[node + 1]
            if end > first and network.source_slot[first] == _DS_SLOT:
                interpolate(program.ds, places, slots[_DS_SLOT])
                break
        compute(network, program.before_warp, senses.angle, slots)
        for axis in range(3):
            place, warp = places[axis], slots[program.warps[axis]]
            fades = senses.mirrored and axis == 0  # an odd displacement is zero on the plane
            for i in range(len(x)):
                place[i] += f32(DS_UNIT) * warp[i] * (place[i] / slots[0, i] if fades else f32(1))
    if senses.angle > _DS_SLOT:
        interpolate(program.ds, places, slots[_DS_SLOT])
    compute(network, program.after_warp, senses.angle, slots)


@approximate_kernel
def _fill_layers(program: Program, field: Field, first: int, end: int) -> None:
    size, network = field.shape[0], program.network
    rows = max(1, _BLOCK // size)
    slots = np.zeros((network.inputs + len(network.bias), rows * size), np.float32)
    places = np.empty((3, rows * size), np.float32)
    axis = np.linspace(-1, 1, size).astype(np.float32)
    for i in range(first, end):
        for top in range(0, size, rows):
            top = min(top, size - rows)
            for row in range(rows):
                for k in range(size):
                    at = np.uint64(row * size + k)
                    places[0, at], places[1, at], places[2, at] = axis[i], axis[top + row], axis[k]
            _evaluate(program, places, slots)
            out, shape = field[i, top : top + rows].ravel(), slots[program.shape]
            for k in range(len(out)):
                out[k] = shape[k]


def shape_output(program: Program, size: int, progress: Progress = unwatched) -> Field:
    field = np.empty((size,) * 3, np.float32)
    half, layers = size // 2 if program.is_halved else 0, max(1, _SAMPLES_PER_JOB // size**2)
    spread(
        lambda first: _fill_layers(program, field, first, min(first + layers, size)),
        range(half, size, layers),
        progress,
    )
    field[:half] = field[::-1][:half]
    return field


def probe(program: Program, points: NDArray[np.floating]) -> tuple[Block, Block]:
    """For (n, 3) points: every slot's value, (slots, n), and where `ds` was read, (n, 3).

    Every gate is open.
    """
    places = np.array(points.T, np.float32, order="C")
    slots = np.zeros((program.network.inputs + len(program.network.bias), len(points)), np.float32)
    slots[program.senses.angle + 1 : program.network.inputs] = 1
    _evaluate(program, places, slots)
    return slots, places.T
