"""How a child's form strains the seed, and the shift and scale that keep it in place."""

import math

import numpy as np

from engine.cppn.genome import GeneGroup, Genome, Link
from engine.kernels import kernel
from engine.shapes.breeding.encoding import AXES, TWIST, is_mirrored, warps_of
from engine.shapes.breeding.evaluation import NO_DS, probe, program_of
from engine.shapes.breeding.flow import Flow
from engine.shapes.breeding.groups import FORM, TEXTURE, nodes_of
from engine.shapes.breeding.painting import Painted
from engine.shapes.breeding.traits import each_scaled, folds_of
from engine.shapes.seed import DS_UNIT, HALF_SIZE
from engine.shapes.solids.mesh import Points
from engine.shapes.solids.vectors import cross, dot, minus, row
from engine.shapes.variation.inheritance import free_traits
from engine.shapes.variation.motifs import SWELLINGS, bulk_motion
from engine.shapes.variation.variator import SCREEN, Parent

_STEP = 0.02
_LEAST_SHARE, _LENIENCE = 0.45, 1.2


class Strains:
    """For Warp, whose outputs say where each place is read from."""

    def __init__(self, painted: Painted, is_round: bool, region: str | None) -> None:
        self._painted, self._seed, self._is_round = painted, painted.seed, is_round
        self._region = region

    def of(self, genome: Genome, points: Points) -> float:
        """The greatest stretch or squeeze at `points`, as a ratio; infinite if it folds."""
        if not warps_of(genome):
            return 1.0
        steps = np.vstack([np.zeros(3), _STEP * np.eye(3)])
        read = self._read_at(genome, (points[:, None] + steps).reshape(-1, 3))
        return _worst_strain(np.ascontiguousarray(read), _STEP)

    def eased(self, child: Genome, parent: Parent, limit: float) -> Genome | None:
        """Within about that strain, and in place. Its inherited forms fade to make room for its new
        ones. None if they cannot."""
        strain = self.of(child, parent.points)
        if strain > limit:
            forms = [group for group in free_traits(child, self._region) if _strains(group)]
            share = max(_LEAST_SHARE, 0.9 * np.log(limit) / np.log(strain))
            is_old = {group.nodes for group in parent.genome.groups}.__contains__
            child = each_scaled(child, {g: share if is_old(g.nodes) else share**0.6 for g in forms})
            if self.of(child, parent.points) > _LENIENCE * limit:
                return None
        return self.recentred(child, parent)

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
        exact = {node for group in genome.groups if not _strains(group) for node in group.nodes}
        smooth = genome.without(exact)
        return Flow(smooth, self._painted).moved(points)


def _strains(group: GeneGroup) -> bool:
    """Parts, twists, swellings and patterns do so by design, and have limits of their own."""
    return group.role == FORM and group.name not in (TWIST, *SWELLINGS) and not folds_of(group)


@kernel
def _worst_strain(read: Points, step: float) -> float:
    """Each point is followed by its three neighbours. JᵀJ's eigenvalues are a cubic's roots."""
    worst = 1.0
    for at in range(0, len(read), 4):
        a, b = minus(row(read, at + 1), row(read, at)), minus(row(read, at + 2), row(read, at))
        c = minus(row(read, at + 3), row(read, at))
        volume = dot(a, cross(b, c)) / step**3
        if not volume > 0:
            return np.inf
        mean = (dot(a, a) + dot(b, b) + dot(c, c)) / (3 * step**2)
        ab, bc, ca = cross(a, b), cross(b, c), cross(c, a)
        minors = (dot(ab, ab) + dot(bc, bc) + dot(ca, ca)) / step**4
        spread = math.sqrt(max(mean**2 - minors / 3, 1e-18))
        cosine = (volume**2 - mean * minors + 2 * mean**3) / (2 * spread**3)
        angle = math.acos(min(max(cosine, -1.0), 1.0)) / 3
        most = mean + 2 * spread * math.cos(angle)
        least = mean + 2 * spread * math.cos(angle + 2 * math.pi / 3)
        worst = max(worst, most, 1 / max(least, 1e-12))
    return math.sqrt(worst)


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
