"""What a child has of its parents' traits, before anything new is added."""

import math
import random

from engine.cppn.genome import GeneGroup, Genome
from engine.shapes.breeding.encoding import TWIST, WIDEN, surface_output
from engine.shapes.breeding.groups import FORM, FRAME, PART, TEXTURE, texture_nodes
from engine.shapes.breeding.traits import (
    amount_of,
    each_scaled,
    folds_of,
    gates_on,
    refolded,
    scaled,
    with_trait,
)

MOST_HIDDEN, MOST_TRAITS = 48, 12
_MOST_TWIST, _STEEPEST, _DEEPEST = 5.5, 2.4, 0.28
_PASSED_ON = 0.7
"""The chance for a trait that only one of two parents has."""


def free_traits(genome: Genome, region: str | None) -> list[GeneGroup]:
    """Those that may change: not pinned, and within the region if one is painted."""
    return [
        group
        for group in genome.groups
        if not group.pinned and group.role != FRAME
        if region is None or region in gates_on(genome, group)
    ]


def has_room_for_relief(genome: Genome) -> bool:
    """Two patterns round the upright go together. Any other two are a muddle."""
    reliefs = [group for group in genome.groups if group.role == TEXTURE]
    return len(reliefs) < 1 + any(map(folds_of, reliefs))


def crossed(main: Genome, other: Genome, region: str | None, rng: random.Random) -> Genome:
    """A relief if either has one, and some other traits of each. Those of both are blended."""
    ours, theirs = ({group.nodes: group for group in each.groups} for each in (main, other))
    names, free = {group.name: group for group in main.groups}, free_traits(main, region)
    is_built = any(group.role == FRAME for group in main.groups)
    own = [group for group in free if group.nodes not in theirs and group.role != TEXTURE]
    lost = [g for g in rng.sample(own, len(own))[1:] if not is_built and rng.random() > _PASSED_ON]
    child = main.without({node for group in lost for node in group.nodes})
    offered, blends, is_first = free_traits(other, region), {}, True
    for group in rng.sample(offered, len(offered)):
        twin = ours.get(group.nodes) or names.get(group.name)
        if twin and twin not in lost:
            if twin in free and (twin.nodes == group.nodes or twin.role == PART):
                ratio = amount_of(other, group) / (amount_of(main, twin) or 1.0)
                blends[twin] = 1 + rng.uniform(0.3, 0.7) * (ratio - 1)
            continue
        if group.role == TEXTURE:
            is_bare = not any(each.role == TEXTURE for each in child.groups)
            is_taken = is_bare or (is_first and has_room_for_relief(child) and rng.random() < 0.5)
        else:
            is_taken = is_first or rng.random() < _PASSED_ON
        if is_taken:
            child, is_first = with_trait(child, other, group), False
    return each_scaled(child, blends)


def with_pins_of(child: Genome, parent: Genome) -> Genome:
    """In place of a trait of the same part, unless the child has pinned that itself."""
    for group in (group for group in parent.groups if group.pinned):
        rivals = [
            each
            for each in child.groups
            if each.nodes == group.nodes or (each.role == PART and each.name == group.name)
        ]
        if not any(each.pinned and each.nodes != group.nodes for each in rivals):
            child = with_trait(
                child.without({n for each in rivals for n in each.nodes}), parent, group
            )
    return child


def varied(genome: Genome, region: str | None, spread: float, rng: random.Random) -> Genome:
    """A part's pose stays, as a little more could bring it against another."""
    free = [group for group in free_traits(genome, region) if group.role != PART]
    return each_scaled(genome, {group: math.exp(rng.uniform(-spread, spread)) for group in free})


def with_room(genome: Genome, region: str | None, rng: random.Random) -> Genome:
    """Evaluation slows as a genome grows, and a long list is no use, so an old form makes way."""
    is_built = any(group.role == FRAME for group in genome.groups)
    while genome.hidden_count > MOST_HIDDEN - 8 or len(genome.groups) >= MOST_TRAITS + 2 * is_built:
        forms = [group for group in free_traits(genome, region) if group.role == FORM]
        forms = forms[-2:] if is_built else forms[:3]  # the first are what it is built of
        if not forms:
            break
        genome = genome.without(set(rng.choice(forms).nodes))
    return genome


def with_symmetry(genome: Genome, folds: int) -> Genome:
    """Its patterns round the upright are counted again, to a multiple of `folds`."""
    for group in free_traits(genome, None):
        if (count := folds_of(group)) and count % folds:
            genome = refolded(genome, group, folds * max(1, round(count / folds)))
    return genome


def tamed(child: Genome, parent: Genome, region: str | None) -> Genome:
    """Reliefs deepen, patterns round the upright add up, and a twist steepens them into blades.
    So they are scaled back to a limit, or to what the parent had."""
    free = free_traits(child, region)
    excess = _depth_of(child) / max(_DEEPEST, _depth_of(parent))
    for group in (group for group in free if group.role == TEXTURE and excess > 1):
        child = scaled(child, group, 1 / excess)
    if WIDEN not in child.outputs:
        return child
    for group in (group for group in free if group.name == TWIST):
        most = max(_MOST_TWIST, _twist_of(parent))
        child = scaled(child, group, min(1.0, most / (abs(amount_of(child, group)) + 1e-9)))
    excess = _steepness(child) / max(_STEEPEST, _steepness(parent))
    for group in filter(folds_of, free) if excess > 1 else ():
        child = scaled(child, group, 1 / excess)
    return child


def _depth_of(genome: Genome) -> float:
    """Of its waves. Holes are cut by a sigmoid, and may be of any depth."""
    waves = texture_nodes(genome) - {
        node.id for node in genome.nodes if node.activation == "sigmoid"
    }
    output = surface_output(genome)
    return abs(sum(k.weight for k in genome.links if k.source in waves and k.target == output))


def _twist_of(genome: Genome) -> float:
    return sum(abs(amount_of(genome, group)) for group in genome.groups if group.name == TWIST)


def _steepness(genome: Genome) -> float:
    widening = {
        link.source: link.weight for link in genome.links if link.target == genome.id_of(WIDEN)
    }
    slopes = (
        (folds_of(group) or 0) * abs(widening.get(node, 0.0))
        for group in genome.groups
        for node in group.nodes
    )
    return sum(slopes) * math.hypot(1, _twist_of(genome) / 4)
