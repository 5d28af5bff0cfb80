"""Where a Sculpt genome takes each point of the seed, in four stages.

1. `relief` is a speed along a smooth field of the seed's normals, followed for one unit of time.
2. Each part grows and turns about its joint.
3. `widen` and `twist` act about the upright.
4. The three moves are a velocity, followed for one unit of time.

Paths in a flow never cross, so the first and the last fold nothing. Kept paint stops all four.
"""

import copy
from collections.abc import Callable
from functools import partial

import numpy as np

from engine.cppn.genome import Genome
from engine.cppn.network import compile_genome
from engine.kernels import approximate_kernel
from engine.progress import Progress, unwatched
from engine.shapes.anatomy.parts import LEGS, Part
from engine.shapes.breeding import stages
from engine.shapes.breeding.encoding import LENGTH, MOVES, POSES, RELIEF, TWIST, WIDEN, gates_of
from engine.shapes.breeding.evaluation import NO_DS, Block, feeding, probe, program_of, senses_of
from engine.shapes.breeding.groups import texture_nodes
from engine.shapes.breeding.painting import Painted
from engine.shapes.breeding.stages import NOTHING_KEPT, Current, PosedLimb, Stage, memberships
from engine.shapes.seed import DS_UNIT
from engine.shapes.solids.mesh import Points
from engine.threads import spread

_POINTS_PER_JOB = 2**16
_STRAIN_PER_STEP, _MOST_STEPS = 0.6, 16
"""A step that strains by less than about 0.7 cannot fold. A faster flow is slowed down."""
_NUDGE = 0.004
_PROBES = np.random.default_rng(0).uniform(-0.9, 0.9, (400, 3))

_Step = Callable[[Points, Points, Block], None]
"""It moves the second points, given where they are on the seed, and their gates."""


class Flow:
    def __init__(self, genome: Genome, painted: Painted) -> None:
        self._genome, self._network, self._seed = genome, compile_genome(genome), painted.seed
        self._senses, self._fed = senses_of(genome), {link.target for link in genome.links}
        self._kept = NOTHING_KEPT if painted.kept is None else painted.kept
        self._floor = -1e3 if self._seed.floor is None else self._seed.floor
        self._rows = {name: -2 - key - self._senses.angle for key, name in gates_of(genome).items()}
        # A part's gate is shut but for its own limbs' turn.
        parts = self._seed.anatomy.parts
        self._ramps = {name: painted.ramp(name) for name in self._rows if name not in parts}
        self._steps: list[_Step] = []
        self._pattern: list[_Step] = []
        self._lift = 0.0
        if relief := self._stage(RELIEF):
            self._follow(relief, self._seed.relief_normals, self._seed.sample.points)
            self._pattern.append(_following(relief, Current(self._seed.relief_normals, 1, DS_UNIT)))
        if poses := self._stage(*POSES):
            for part in self._seed.anatomy.parts.values():
                if part.name in self._rows:
                    self._steps.append(partial(_pose, poses, part, self._rows[part.name]))
            self._stand(
                is_pinned=painted.kept is not None or any(map(painted.is_region, self._rows))
            )
        if lathe := self._stage(WIDEN, TWIST):
            self._steps.append(lambda _, points, gates: stages.spin(lathe, points, gates))
            self._pattern.append(self._steps[-1])
        if moves := self._stage(*MOVES):
            self._follow(moves, stages.NO_NORMALS, np.vstack([self._seed.sample.points, _PROBES]))
        self.has_relief = bool(relief or texture_nodes(genome)) or self._senses.reads_angle
        self.is_intricate = self.has_relief or painted.kept is not None
        self.has_creases = any(node.activation == "abs" for node in genome.nodes)

    @property
    def is_still(self) -> bool:
        return not self._steps

    @property
    def pattern(self) -> Flow:
        """Only the stages that can make fine detail, and the relief in one rough step."""
        twin = copy.copy(self)
        twin._steps, twin._lift = self._pattern, 0.0
        return twin

    def moved(self, points: Points, progress: Progress = unwatched) -> Points:
        rest = np.ascontiguousarray(points, np.float64)
        moved = rest.copy()

        def move(first: int) -> None:
            some, start = (each[first : first + _POINTS_PER_JOB] for each in (moved, rest))
            gates = np.zeros((1 + max(self._rows.values(), default=-1), len(some)), np.float32)
            for name, ramp in self._ramps.items():
                gates[self._rows[name]] = memberships(ramp, start)
            for step in self._steps:
                step(start, some, gates)
            if self._lift:
                some[:, 2] += self._lift

        spread(move, range(0, len(moved), _POINTS_PER_JOB), progress)
        return moved

    def normals(self, points: Points, normals: Points, moved: Points, blur: float = 0) -> Points:
        """What becomes of the `normals` at `points`, which go to `moved`. They are not unit.

        With `blur` they are a mean over that distance each way, which smooths a jagged crease.
        """
        if self.is_still:
            return normals
        if blur:
            across = self.moved(_beside(points, normals, blur))
            across -= self.moved(_beside(points, normals, -blur))
            return np.cross(across[0::2], across[1::2])
        nudged = self.moved(_beside(points, normals, _NUDGE / 2))
        return np.cross(nudged[0::2] - moved, nudged[1::2] - moved)

    def _stage(self, *outputs: str) -> Stage | None:
        """None if they are all zero."""
        genome, network = self._genome, self._network
        ids = [genome.id_of(name) for name in outputs if name in genome.outputs]
        if not any(key in self._fed or _is_nonzero(genome, key) for key in ids):
            return None
        keys = np.array(ids, np.int64)
        nodes = network.order[feeding(network, keys)[network.order]]
        return Stage(network, nodes, network.inputs + keys, self._senses, self._kept, self._floor)

    def _follow(self, stage: Stage, normals: Block, probes: Points) -> None:
        needed = stages.steepest(stage, Current(normals, 1, DS_UNIT), probes)
        needed /= _STRAIN_PER_STEP
        speed = DS_UNIT * min(1.0, _MOST_STEPS / max(needed, 1.0))
        current = Current(normals, min(1 + int(needed), _MOST_STEPS), speed)
        self._steps.append(_following(stage, current))

    def _stand(self, is_pinned: bool) -> None:
        """Longer legs reach below the bed. Unless paint pins the rest, it rises to stand there."""
        legs, genome = self._seed.anatomy.parts.get(LEGS), self._genome
        has_length = genome.id_of(LENGTH) in self._fed
        if legs and has_length and LEGS in self._rows and self._seed.floor is not None:
            others = self._seed.anatomy.parts.keys() - {LEGS}
            keys = {key for key, name in gates_of(genome).items() if name in others}
            alone = genome.without({link.target for link in genome.links if link.source in keys})
            slots, _ = probe(program_of(alone, NO_DS), np.zeros((1, 3)))
            stretch = np.nan_to_num(slots[len(genome.inputs) + genome.id_of(LENGTH), 0])
            drop = float(np.expm1(stretch.clip(-1.6, 1.6))) * (legs.hip - self._floor)
            self._floor -= drop
            self._lift = 0.0 if is_pinned else drop


def _pose(stage: Stage, part: Part, gate: int, rest: Points, points: Points, gates: Block) -> None:
    """Twins move from the same start, so that neither goes first."""
    start = points.copy() if len(part.limbs) > 1 else points
    for limb, frame in zip(part.limbs, part.frames, strict=True):
        posed = PosedLimb(frame, part.name == LEGS, memberships(limb.ramp, rest), gate, start)
        stages.pose(stage, posed, points, gates)


def _following(stage: Stage, current: Current) -> _Step:
    return lambda _, points, gates: stages.follow(stage, current, points, gates)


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
