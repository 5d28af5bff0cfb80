"""Makes one child of a shape. Whatever the mutation, it is scaled until it moves the parent's
surface by a chosen distance, so that children are neither copies nor wrecks."""

import random
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.cppn.blending import blend
from engine.cppn.genome import Genome, Link
from engine.evolution.mutation import Breeder
from engine.shapes.breeding.encoding import AXES, DISTANCE, SHAPE, Layout, warps_of
from engine.shapes.breeding.evaluation import NO_DS, probe, program_of
from engine.shapes.breeding.flow import Flow
from engine.shapes.breeding.groups import motifs_of, texture_nodes, with_inferred_groups
from engine.shapes.breeding.motifs import MotifMaker, retuned
from engine.shapes.seed import DS_UNIT, HALF_SIZE, THIN_WALL, Seed
from engine.shapes.solids.mesh import Points

MOST_HIDDEN = 36
SCREEN = 32
"""The resolution at which candidates are tried."""
_STEP = 0.02


class Parent(NamedTuple):
    """A genome, and points on its surface (on the right half, if it is mirrored)."""

    genome: Genome
    points: Points


class Variator:
    """For the voxel encodings."""

    tries_per_tile = 2.5
    strain_growth = 1.03
    """How much more strained than its parent a child may be, once that is at the limit."""

    def __init__(
        self, layout: Layout, seed: Seed, resolution: int, breeder: Breeder, rng: random.Random
    ) -> None:
        self._layout, self._seed, self._resolution = layout, seed, resolution
        self._breeder, self._rng = breeder, rng

    def founder(self) -> Genome:
        """A ball, much changed, for a start from nothing."""
        ball = self._layout.replica()
        shape = ball.nodes[ball.id_of(SHAPE)]
        ball = ball.with_genes(
            [shape._replace(bias=0.55 / DS_UNIT)], [Link(DISTANCE, shape.id, -1 / DS_UNIT)]
        )
        points = np.random.default_rng(self._rng.getrandbits(32)).normal(size=(200, 3))
        points *= 0.55 / np.linalg.norm(points, axis=1, keepdims=True)
        points[:, 0] = np.abs(points[:, 0]) if self._layout.mirrored else points[:, 0]
        for _ in range(3):
            ball = self.reshaped(Parent(ball, points), 1.1)
        return ball

    def reshaped(self, parent: Parent, distance: float) -> Genome:
        """A new form, about `distance` ds units from the parent's."""
        if self._layout.encoding == "paper":
            base = self._with_room(with_inferred_groups(parent.genome))
            return with_inferred_groups(self._carved(Parent(base, parent.points), distance))
        rng, base = self._rng, self._with_room(parent.genome)
        texture = texture_nodes(base)
        motifs = [motif for motif in motifs_of(base) if not motif & texture]
        mutant = retuned(base, rng.choice(motifs), rng) if motifs and rng.random() < 0.3 else base
        maker = MotifMaker(mutant, parent.points, self._breeder.new_node_id, rng)
        mirrored = self._layout.mirrored
        moves = {
            maker.swell: 4.0,
            maker.lengthen: 2.5,
            maker.stretch: 1.2,
            lambda: maker.bend((1, 2) if mirrored else (0, 1, 2)): 2.0,
            lambda: maker.wander(warps_of(base)): 2.0,
            maker.twist: 0.0 if mirrored else 1.0,
        }
        for move in rng.choices(list(moves), list(moves.values()), k=rng.choice([1, 1, 2])):
            move()
        mutant = maker.genome()
        moved = self._read_at(mutant, parent.points) - self._read_at(base, parent.points)
        moved -= self._bulk_motion(parent.points, moved)[0]
        size = float(np.sqrt((moved**2).sum(axis=1).mean())) / DS_UNIT
        return self._recentred(blend(base, mutant, min(distance / (size + 1e-6), 4.0)), parent)

    def textured(self, parent: Parent, strength: float) -> Genome:
        """The same form with a new surface, in place of any it had."""
        rng = self._rng
        bare = self._with_room(parent.genome.without(texture_nodes(parent.genome)))
        maker = MotifMaker(bare, parent.points, self._breeder.new_node_id, rng)
        # Ribs need about five samples each to show.
        frequency = max(rng.uniform(0.7, 1.0) * min(0.65 * self._resolution, 50.0), 28.0)
        depth = rng.uniform(0.8, 1.2) * (0.06 + 0.12 * strength) * 40 / frequency
        self._rib(maker, frequency, depth)
        return maker.genome()

    def _rib(self, maker: MotifMaker, frequency: float, depth: float) -> None:
        wall = self._seed.wall
        if self._layout.encoding == "warp" and (wall < THIN_WALL or self._rng.random() < 0.15):
            maker.corrugate(frequency, 0.7 * depth)
        else:
            maker.ribs(frequency, min(depth, 0.3 * wall / DS_UNIT))

    def strain(self, genome: Genome, points: Points) -> float:
        """The warp's greatest stretch or squeeze at `points`, as a ratio; infinite if it folds."""
        if self._layout.encoding == "paper":
            return 1.0
        smooth = genome.without(texture_nodes(genome))
        steps = np.vstack([np.zeros(3), _STEP * np.eye(3)])
        read = self._read_at(smooth, (points[:, None] + steps).reshape(-1, 3)).reshape(-1, 4, 3)
        jacobians = (read[:, 1:] - read[:, :1]) / _STEP
        if not np.linalg.det(jacobians).min() > 0:
            return np.inf
        stretches = np.linalg.svd(jacobians, compute_uv=False)
        return float(max(stretches.max(), 1 / stretches.min()))

    def sole_tilt(self, parent: Parent, child: Genome) -> float:
        """How far from level the child makes the parent's underside."""
        sole = parent.points[parent.points[:, 2] <= parent.points[:, 2].min() + 1e-6]
        moved = self._read_at(child, sole) - self._read_at(parent.genome, sole)
        return float(np.ptp(moved[:, 2]))

    def _with_room(self, genome: Genome) -> Genome:
        """Evaluation slows as a genome grows, so the faintest motifs make way."""
        while genome.hidden_count > MOST_HIDDEN - 8:
            pull = {link.source: abs(link.weight) for link in genome.links if link.source >= 0}
            faintest = min(
                motifs_of(genome), key=lambda motif: max(pull.get(n, 0.0) for n in motif)
            )
            genome = genome.without(faintest)
        return genome

    def _carved(self, parent: Parent, distance: float) -> Genome:
        """With one output: NEAT's own mutation and a new node, which add or remove material."""
        base, rng = parent.genome, self._rng
        mutant = self._breeder.child(base, base)
        maker = MotifMaker(mutant, parent.points, self._breeder.new_node_id, rng)
        maker.wander((mutant.id_of(SHAPE),))
        mutant = maker.genome()
        level = self._output(base, parent.points)
        slope = np.linalg.norm(
            [self._output(base, parent.points + d) - level for d in _STEP * np.eye(3)], axis=0
        )
        per_ds = max(float(slope.mean()) / _STEP * DS_UNIT, 1e-3)
        seeded = self._layout.seeded
        wanted = per_ds * distance * (0.45 if seeded else 1.0)
        child = blend(
            base,
            mutant,
            min(wanted / (float((self._output(mutant, parent.points) - level).std()) + 1e-6), 3.0),
        )
        # Leaning toward growth keeps legs and handles from being eaten.
        change = self._output(child, parent.points) - level
        shift = float(np.quantile(change, rng.uniform(0.1, 0.5)) if seeded else change.mean())
        output = child.nodes[child.id_of(SHAPE)]
        return child.with_genes([output._replace(bias=output.bias - shift)])

    def _recentred(self, genome: Genome, parent: Parent) -> Genome:
        """Shift and scale it to where the seed was, so that no lineage drifts into the walls."""
        points = parent.points
        moved = self._read_at(genome, points) - self._read_at(parent.genome, points)
        _, shift, scale = self._bulk_motion(points, moved)
        low, high = points.min(axis=0), points.max(axis=0)
        low[0] = -high[0] if self._layout.mirrored else low[0]
        shift -= (low + high) / 2
        scale -= float((high - low).max()) / 2 / HALF_SIZE - 1
        return self._less(genome, shift, scale)

    def _less(self, genome: Genome, shift: Points, scale: float) -> Genome:
        """With shift + scale × point taken from its three outputs."""
        weights = {link[:2]: link.weight for link in genome.links}
        return genome.with_genes(
            [
                node._replace(bias=node.bias - shift[a] / DS_UNIT)
                for a, node in enumerate(genome.nodes[warp] for warp in warps_of(genome))
            ],
            [
                Link(*ends, weights.get(ends, 0.0) - scale / DS_UNIT)
                for ends in zip(AXES, warps_of(genome), strict=True)
            ],
        )

    def _bulk_motion(self, points: Points, moved: Points) -> tuple[Points, Points, float]:
        """The best fit of `moved` by shift + scale × point, which changes nothing one can see."""
        free = np.array([not self._layout.mirrored, True, True])
        centre, drift = points.mean(axis=0) * free, moved.mean(axis=0) * free
        scale = float(
            ((points - centre) * (moved - drift)).sum() / (((points - centre) ** 2).sum() + 1e-9)
        )
        shift = drift - scale * centre
        return shift + scale * points, shift, scale

    def _read_at(self, genome: Genome, points: Points) -> Points:
        return np.nan_to_num(probe(program_of(genome, self._seed.at(SCREEN).ds), points)[1]).astype(
            np.float64
        )

    def _output(self, genome: Genome, points: Points) -> Points:
        program = program_of(genome, self._seed.at(SCREEN).ds)
        return np.asarray(np.nan_to_num(probe(program, points)[0][program.shape]), np.float64)


class SculptVariator(Variator):
    """A parent's points are on the seed, and are read where they go."""

    # A sculpture cannot fold, tilt or break, so fewer are dropped and more strain does no harm.
    tries_per_tile, strain_growth = 1.7, 1.1

    @cached_property
    def _flows(self) -> dict[Genome, Flow]:
        return {}

    def sole_tilt(self, parent: Parent, child: Genome) -> float:
        return 0.0  # the flow itself keeps a base flat

    def _rib(self, maker: MotifMaker, frequency: float, depth: float) -> None:
        maker.ribs(frequency, depth)

    def _recentred(self, genome: Genome, parent: Parent) -> Genome:
        """As long as the seed, and in its place."""
        points, floor = self._seed.sample.points, self._seed.floor
        moved = self._read_at(genome, points)
        low, high = moved.min(axis=0), moved.max(axis=0)
        scale = float(np.log((high - low).max() / 2 / HALF_SIZE))
        shift = (low + high) / 2 * (not self._layout.mirrored, 1, 1)
        if floor is not None:  # or all that is above the base would be pushed against it
            sole = points * (1, 1, 0) + (0, 0, floor)
            program = program_of(genome, NO_DS)
            shift[2] = DS_UNIT * probe(program, sole)[0][program.warps[2]].mean() - scale * floor
        return self._less(genome, np.nan_to_num(shift), scale)

    def _read_at(self, genome: Genome, points: Points) -> Points:
        if genome not in self._flows:
            self._flows[genome] = Flow(genome, self._seed, with_relief=False)
        return self._flows[genome].moved(points)
