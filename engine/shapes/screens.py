"""A quick look at a candidate, to tell whether it is sound and how it differs from another."""

import math
import random
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from engine.cppn.genome import Genome
from engine.errors import UserError
from engine.shapes.anatomy.parts import BODY
from engine.shapes.breeding.encoding import gates_of
from engine.shapes.breeding.flow import Flow
from engine.shapes.breeding.groups import texture_nodes
from engine.shapes.seed import HALF_SIZE
from engine.shapes.solids.collisions import crossing_faces
from engine.shapes.solids.mesh import Mesh, Points
from engine.shapes.variation.inventions import CREATURE, kind_of
from engine.shapes.variation.variator import SCREEN
from engine.shapes.workspace import Workspace

_SURFACE_POINTS = 192
_REACH = 1.5
_OVERLAP_PER_DISTANCE = 3.6
"""About what a stout solid's IoU loses as its surface moves."""


class Glance(Protocol):
    def overlap(self, other: Self) -> float:
        """1 for the same form, falling as an IoU does."""

    def is_sound(self, parent: Self | None, seed: Self | None, slack: float) -> bool:
        """`slack` is 1 at its strictest. What a chosen parent has is never held against it."""

    @property
    def is_passable(self) -> bool:
        """Better than an empty tile."""

    def points(self, rng: random.Random) -> Points:
        """On which to place a child's motifs."""


class Sketch(NamedTuple):
    """A solid at the screen's resolution."""

    bits: NDArray[np.uint64]
    volume: int
    roughness: float
    """Area over volume^⅔."""
    large_parts: int
    near_wall: bool
    rim: NDArray[np.bool_]
    """The full voxels that have an empty neighbour."""
    is_creature: bool

    def overlap(self, other: Sketch) -> float:
        both = int(np.bitwise_count(self.bits & other.bits).sum())
        overlap = both / max(1, self.volume + other.volume - both)
        # An ear is a plain change to a creature, and a small share of it.
        return overlap**3 if self.is_creature else overlap

    def is_sound(self, parent: Sketch | None, seed: Sketch | None, slack: float) -> bool:
        if self.near_wall and not (parent and parent.near_wall):
            return False
        if seed is None or parent is None:
            return 0.012 < self.volume / SCREEN**3 < 0.3 and self.roughness < 6.5 * slack
        return (
            min(0.65 * seed.volume / slack, parent.volume) < self.volume
            and self.volume < max(1.8 * seed.volume * slack, parent.volume)
            and self.large_parts <= max(parent.large_parts, seed.large_parts)
            and self.roughness < max(1.15 * seed.roughness, parent.roughness) * slack
        )

    @property
    def is_passable(self) -> bool:
        return 0 < self.volume < SCREEN**3 / 2

    def points(self, rng: random.Random) -> Points:
        if not self.volume:
            raise UserError("An empty object cannot be a parent.")
        rim = np.flatnonzero(self.rim)
        sole = rim[rim % SCREEN == (rim % SCREEN).min()]
        picks = rng.choices(rim.tolist(), k=_SURFACE_POINTS) + rng.choices(
            sole.tolist(), k=_SURFACE_POINTS // 10
        )
        voxels = np.unravel_index(picks, (SCREEN,) * 3)
        return np.column_stack(voxels) * (2 / (SCREEN - 1)) - 1


def sketch_of(workspace: Workspace, genome: Genome) -> Sketch:
    shape = workspace.shape(genome.without(texture_nodes(genome)), SCREEN)
    inside = shape.field > 0
    flat, volume = inside.ravel(), int(np.count_nonzero(inside))
    core = flat.copy()
    for stride in (1, SCREEN, SCREEN**2):
        core[stride:-stride] &= flat[2 * stride :] & flat[: -2 * stride]
    rim = flat & ~core
    roughness = np.count_nonzero(rim) / max(1, volume) ** (2 / 3)
    near_wall = np.count_nonzero(inside[2:-2, 2:-2, 2:-2]) < volume
    bits = np.packbits(flat).view(np.uint64)
    return Sketch(
        bits,
        volume,
        roughness,
        shape.large_parts,
        bool(near_wall),
        rim,
        kind_of(genome) == CREATURE,
    )


class Pose(NamedTuple):
    """Where a sculpted form takes a sample of the seed. Unlike voxels, it sees thin things."""

    rest: Points
    marks: Points
    """Numbers that differ between two poses about as much as they look different."""
    reach: float
    crossings: int
    """How many of a coarse copy's faces cut through others, as a part that swells can."""

    def overlap(self, other: Pose) -> float:
        apart = self.marks - other.marks
        squares = np.einsum("ij,ij->i", apart, apart)
        # By the fourth power, so that a plain change to one small part counts.
        return 1 - _OVERLAP_PER_DISTANCE * math.sqrt(math.sqrt(squares @ squares / len(squares)))

    def is_sound(self, parent: Pose | None, seed: Pose | None, slack: float) -> bool:
        is_clear = self.crossings <= (parent.crossings if parent else 0)
        return is_clear and self.reach < max(_REACH * slack, parent.reach if parent else 0)

    @property
    def is_passable(self) -> bool:
        return not self.crossings

    def points(self, rng: random.Random) -> Points:
        return self.rest.copy()


def pose_of(workspace: Workspace, genome: Genome) -> Pose:
    rest, normals = workspace.sample
    flow = Flow(genome.without(texture_nodes(genome)), workspace.painted)
    moved, crossings = flow.moved(rest), 0
    if set(gates_of(genome).values()) - {BODY}:
        coarse, already = workspace.seed.padded
        crossing = crossing_faces(Mesh(flow.moved(coarse.vertices), coarse.faces))
        crossings = int(np.count_nonzero(crossing & ~already))
    centred = moved * HALF_SIZE * 1.5 / max(np.ptp(rest, axis=0).max(), 0.2)
    if not workspace.painted.strokes:  # as a tile is; paint holds it in place
        centred = moved - moved.mean(axis=0)
        centred *= np.sqrt(rest.var(axis=0).sum() * len(rest) / (centred**2).sum())
    # Sliding along the surface shows much less than moving out of it.
    marks = np.column_stack([0.92 * np.einsum("ij,ij->i", centred, normals), 0.39 * centred])
    return Pose(rest, marks, float(np.abs(moved).max()), crossings)
