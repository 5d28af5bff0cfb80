"""How a child's form strains the seed, and the shift and scale that keep it in place."""

import numpy as np

from engine.cppn.genome import Genome, Link
from engine.shapes.breeding.encoding import AXES, TWIST, is_mirrored, warps_of
from engine.shapes.breeding.evaluation import NO_DS, probe, program_of
from engine.shapes.breeding.flow import Flow
from engine.shapes.breeding.groups import PART, TEXTURE, nodes_of
from engine.shapes.breeding.motifs import bulk_motion
from engine.shapes.breeding.traits import folds_of
from engine.shapes.breeding.variation import SCREEN, Parent
from engine.shapes.painting import Painted
from engine.shapes.seed import DS_UNIT, HALF_SIZE
from engine.shapes.solids.mesh import Points

_STEP = 0.02


class Strains:
    """For Warp, whose outputs say where each place is read from."""

    def __init__(self, painted: Painted, is_round: bool) -> None:
        self._painted, self._seed, self._is_round = painted, painted.seed, is_round

    def of(self, genome: Genome, points: Points) -> float:
        """The greatest stretch or squeeze at `points`, as a ratio; infinite if it folds."""
        if not warps_of(genome):
            return 1.0
        steps = np.vstack([np.zeros(3), _STEP * np.eye(3)])
        read = self._read_at(genome, (points[:, None] + steps).reshape(-1, 3)).reshape(-1, 4, 3)
        jacobians = (read[:, 1:] - read[:, :1]) / _STEP
        if not np.linalg.det(jacobians).min() > 0:
            return np.inf
        squares = np.linalg.eigvalsh(jacobians @ jacobians.transpose(0, 2, 1))
        return float(np.sqrt(max(squares.max(), 1 / max(squares.min(), 1e-12))))

    def sole_tilt(self, parent: Parent, child: Genome) -> float:
        """How far from level the child makes the parent's underside."""
        if not (self._seed.stands and warps_of(child)):
            return 0.0
        sole = parent.points[parent.points[:, 2] <= parent.points[:, 2].min() + 1e-6]
        return float(
            np.ptp((self._read_at(child, sole) - self._read_at(parent.genome, sole))[:, 2])
        )

    def recentred(self, genome: Genome, parent: Parent) -> Genome:
        """Shifted and scaled to where the seed was, so that no lineage drifts into the walls."""
        if not warps_of(genome):
            return genome
        points, free = parent.points, self._free_axes(genome)
        moved = self._read_at(genome, points) - self._read_at(parent.genome, points)
        shift, scale = bulk_motion(points, moved, free)
        low, high = points.min(axis=0), points.max(axis=0)
        low[0] = -high[0] if is_mirrored(genome) else low[0]
        scale -= float((high - low).max()) / 2 / HALF_SIZE - 1
        return _less(genome, shift - free * (low + high) / 2, scale)

    def _free_axes(self, genome: Genome) -> Points:
        return np.array([not (is_mirrored(genome) or self._is_round), not self._is_round, 1.0])

    def _read_at(self, genome: Genome, points: Points) -> Points:
        program = program_of(genome.without(nodes_of(genome, TEXTURE)), self._seed.at(SCREEN).ds)
        return np.asarray(np.nan_to_num(probe(program, points)[1]), np.float64)


class SculptStrains(Strains):
    """Points are on the seed, and are read where they go."""

    def sole_tilt(self, parent: Parent, child: Genome) -> float:
        return 0.0  # the flow itself keeps a base flat

    def recentred(self, genome: Genome, parent: Parent) -> Genome:
        """Paint holds an object in its place, and a change to a part must move nothing else."""
        if self._painted.strokes or _moves_of(genome) == _moves_of(parent.genome):
            return genome
        points, floor = self._seed.sample.points, self._seed.floor
        moved = self._read_at(genome, points)
        low, high = moved.min(axis=0), moved.max(axis=0)
        scale = float(np.log((high - low).max() / 2 / HALF_SIZE))
        shift = (low + high) / 2 * self._free_axes(genome)
        if floor is not None:  # or all that is above the base would be pushed against it
            sole = points * (1, 1, 0) + (0, 0, floor)
            program = program_of(genome, NO_DS)
            shift[2] = DS_UNIT * probe(program, sole)[0][program.warps[2]].mean() - scale * floor
        return _less(genome, np.nan_to_num(shift), scale)

    def _read_at(self, genome: Genome, points: Points) -> Points:
        """Without what strains it by design: parts, twists and patterns."""
        exact = (
            g for g in genome.groups if g.role in (PART, TEXTURE) or g.name == TWIST or folds_of(g)
        )
        smooth = genome.without({node for group in exact for node in group.nodes})
        return Flow(smooth, self._painted).moved(points)


def _moves_of(genome: Genome) -> list[Link]:
    return [link for link in genome.links if link.target in warps_of(genome)]


def _less(genome: Genome, shift: Points, scale: float) -> Genome:
    """With shift + scale × point taken from its three outputs."""
    weights, warps = {link[:2]: link.weight for link in genome.links}, warps_of(genome)
    nodes = [genome.nodes[warp] for warp in warps]
    return genome.with_genes(
        [node._replace(bias=node.bias - shift[a] / DS_UNIT) for a, node in enumerate(nodes)],
        [
            Link(*ends, weights.get(ends, 0.0) - scale / DS_UNIT)
            for ends in zip(AXES, warps, strict=True)
        ],
    )
