"""The paper's mutation: NEAT's own, and a new node, which add or remove material."""

from dataclasses import replace

import numpy as np

from engine.cppn.blending import blend
from engine.cppn.genome import Genome
from engine.evolution.mutation import Breeder
from engine.shapes.breeding.encoding import (
    AXES,
    DISTANCE,
    DISTANCE_XY,
    DISTANCE_XZ,
    DISTANCE_YZ,
    SHAPE,
)
from engine.shapes.breeding.evaluation import probe, program_of
from engine.shapes.breeding.groups import TEXTURE, with_inferred_groups
from engine.shapes.breeding.traits import folds_of, with_trait
from engine.shapes.seed import DS_UNIT, Seed
from engine.shapes.solids.mesh import Points
from engine.shapes.variation.making import Maker

_SOURCES = (*AXES, *AXES, DISTANCE, DISTANCE_XY, DISTANCE_YZ, DISTANCE_XZ)
_DISTANCE, _STEP, _RESOLUTION = 0.6, 0.02, 32


def carved(maker: Maker, seed: Seed, breeder: Breeder) -> None:
    """Scaled until it moves the surface by the chosen distance. NEAT rewires single genes, so
    reliefs and pinned traits are put aside meanwhile."""
    whole, rng, points = maker.genome, maker.rng, maker.points
    aside = [g for g in whole.groups if g.pinned or g.role == TEXTURE or folds_of(g)]
    base = whole.without({node for group in aside for node in group.nodes})
    maker.genome = replace(breeder.child(base, base), inputs=base.inputs).with_genes(
        groups=base.groups
    )
    mix = {source: rng.gauss(0, 1) for source in rng.sample(_SOURCES, rng.randint(1, 3))}
    function, gain = rng.choice([("sin", 1.0), ("gauss", 5.0), ("sigmoid", 3.0)])
    shape = base.id_of(SHAPE)
    maker.node(function, *maker.placed(mix, rng.uniform(0.7, 2.0)), {shape: gain * maker.sign()})
    mutant = maker.trait("carving")

    def output(genome: Genome, at: Points = points) -> Points:
        program = program_of(genome, seed.at(_RESOLUTION).ds)
        return np.asarray(np.nan_to_num(probe(program, at)[0][program.shape]), np.float64)

    level = output(base)
    slope = np.linalg.norm([output(base, points + d) - level for d in _STEP * np.eye(3)], axis=0)
    wanted = max(float(slope.mean()) / _STEP * DS_UNIT, 1e-3) * maker.about(_DISTANCE)
    wanted *= maker.boldness * (0.45 if seed.solid else 1.0)
    child = blend(base, mutant, min(wanted / (float((output(mutant) - level).std()) + 1e-6), 3.0))
    # Leaning toward growth keeps legs and handles from being eaten.
    change = output(child) - level
    shift = float(np.quantile(change, rng.uniform(0.1, 0.5)) if seed.solid else change.mean())
    node = child.nodes[shape]
    child = with_inferred_groups(child.with_genes([node._replace(bias=node.bias - shift)]))
    for group in aside:
        child = with_trait(child, whole, group)
    maker.genome = child
