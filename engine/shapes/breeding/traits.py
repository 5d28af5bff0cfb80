"""A trait's amount, its words, and the edits that a person or a mutation can make to it.

A trait is a gene group. Its amount is in the weights of its links to the outputs.
"""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.cppn.genome import LINK_GENE, GeneGroup, Genome, Link
from engine.shapes.breeding.encoding import (
    ANGLE,
    DISTANCE_XZ,
    LENGTH,
    SIZE,
    TILT,
    TURN,
    TWIST,
    gates_of,
)
from engine.shapes.breeding.groups import FRAME, PART, TEXTURE, nodes_of

_CHANGES = {
    SIZE: ("smaller", "bigger"),
    LENGTH: ("shorter", "longer"),
    TILT: ("tilted", "tilted"),
    TURN: ("turned", "turned"),
}
_REACHES = {SIZE: math.log(3), LENGTH: math.log(3), TILT: 1.4, TURN: 1.4, TWIST: 4 * math.pi}
_OWN_REACH = 3.0
"""A trait with no unit can be set to this many times what it was bred with."""
_FAINTEST = 1e-9
"""Never zero, which would lose the weights' proportions."""
_NOTICED = 0.25


class Trait(NamedTuple):
    group: GeneGroup
    label: str
    amount: float
    reach: float
    """A slider runs this far each way."""
    reading: str


def traits_of(genome: Genome, bred: Genome | None = None) -> list[Trait]:
    """`bred` is the genome before any edits."""
    traits = []
    for group in genome.groups:
        if group.role == FRAME or not _out_links(genome, group):
            continue
        amount, unit = amount_of(genome, group), _unit_of(genome, group)
        usual = amount_of(bred or genome, group) or amount or 1.0
        reach = _REACHES[unit] if unit else _OWN_REACH * usual
        reading = f"{amount / usual:.0%}"
        if unit:
            is_ratio = unit in (SIZE, LENGTH)
            reading = (
                f"×{math.exp(min(amount, 9)):.2f}" if is_ratio else f"{math.degrees(amount):.0f}°"
            )
        name = {"texture": "relief"}.get(group.name, group.name)
        traits.append(Trait(group, name[:1].upper() + name[1:], amount, reach, reading))
    return traits


def amount_of(genome: Genome, group: GeneGroup) -> float:
    return next((link.weight for link in _out_links(genome, group)), 0.0)


def with_amount(genome: Genome, group: GeneGroup, amount: float) -> Genome:
    return scaled(genome, group, (amount or _FAINTEST) / (amount_of(genome, group) or 1.0))


def scaled(genome: Genome, group: GeneGroup, factor: float) -> Genome:
    return each_scaled(genome, {group: factor})


def each_scaled(genome: Genome, factors: Mapping[GeneGroup, float]) -> Genome:
    """In place in the packed genes, as a gallery does this hundreds of times."""
    by_node = {node: factor for group, factor in factors.items() for node in group.nodes}
    links = np.frombuffer(genome.link_genes, LINK_GENE).copy()
    outgoing = links[: np.searchsorted(links["target"], len(genome.outputs))]
    outgoing["weight"] *= [by_node.get(source, 1.0) for source in outgoing["source"].tolist()]
    return replace(genome, link_genes=links.tobytes())


def regrouped(genome: Genome, group: GeneGroup) -> Genome:
    """With that name, role or pin for the group of those nodes."""
    groups = (group if each.nodes == group.nodes else each for each in genome.groups)
    return replace(genome, groups=tuple(groups))


def with_trait(genome: Genome, donor: Genome, group: GeneGroup) -> Genome:
    """Just as `donor` has it. They have the same inputs."""
    own = set(group.nodes)
    genome = genome.without(own)
    known = own | {node.id for node in genome.nodes}
    links = [
        link
        for link in donor.links
        if (link.target in own and (link.source < 0 or link.source in known))
        or (link.source in own and link.target < len(genome.outputs))
    ]
    return genome.with_genes([node for node in donor.nodes if node.id in own], links, [group])


def folds_of(group: GeneGroup) -> int | None:
    """How often it repeats round the upright, which its name begins with."""
    match = re.match(r"[1-9][0-9]? ", group.name)
    return int(match[0]) if match else None


def refolded(genome: Genome, group: GeneGroup, folds: int) -> Genome:
    before = folds_of(group) or folds
    links = [
        link._replace(weight=link.weight * folds / before)
        for link in genome.links
        if link.target in group.nodes and genome.name_of(link.source) == ANGLE
    ]
    name = f"{folds} {group.name.partition(' ')[2]}"
    return regrouped(genome.with_genes(links=links), group._replace(name=name))


def pitch_of(genome: Genome, group: GeneGroup) -> float:
    """The frequency of its finest wave in space."""
    return max((abs(link.weight) for link in _wave_links(genome, group)), default=0.0)


def repitched(genome: Genome, group: GeneGroup, factor: float) -> Genome:
    links = _wave_links(genome, group)
    return genome.with_genes(links=[link._replace(weight=link.weight * factor) for link in links])


def _wave_links(genome: Genome, group: GeneGroup) -> list[Link]:
    waves = {
        node.id for node in genome.nodes if node.id in group.nodes and node.activation == "sin"
    }
    return [k for k in genome.links if k.target in waves and DISTANCE_XZ <= k.source < 0]


def gates_on(genome: Genome, group: GeneGroup) -> set[str]:
    gates = gates_of(genome)
    return {gates[k.source] for k in genome.links if k.target in group.nodes and k.source in gates}


def changes(parent: Genome, child: Genome) -> list[str]:
    """In a few words each, how `child` plainly differs, the newest trait first."""
    earlier, words = {group.nodes: group for group in parent.groups}, []
    usual = ("smaller", "bigger") if nodes_of(child, FRAME) else ("less", "more")
    for group in child.groups[::-1]:
        old = earlier.get(group.nodes)
        name = group.name.partition(" ")[2] if folds_of(group) else group.name
        before, after = amount_of(parent, group) if old else 0.0, amount_of(child, group)
        if group.role == PART and abs(after - before) > _NOTICED / 2:
            part, _, pose = group.name.rpartition(" ")
            words.append(f"{_CHANGES.get(pose, (pose, pose))[after > before]} {part}")
        elif group.role in (PART, FRAME):
            continue
        elif old is None or old.name != group.name:
            words.append(group.name)
        elif abs(after - before) > _NOTICED * abs(before):
            kinds = ("shallower", "deeper") if group.role == TEXTURE or folds_of(group) else usual
            words.append(f"{kinds[abs(after) > abs(before)]} {name}")
        elif group.role == TEXTURE and (was := pitch_of(parent, group)) != pitch_of(child, group):
            words.append(f"{'finer' if pitch_of(child, group) > was else 'coarser'} {name}")
    return list(dict.fromkeys(words))


def _out_links(genome: Genome, group: GeneGroup) -> list[Link]:
    outputs = len(genome.outputs)
    return [link for link in genome.links if link.target < outputs and link.source in group.nodes]


def _unit_of(genome: Genome, group: GeneGroup) -> str | None:
    """The output that gives its amount a meaning."""
    output = genome.name_of(_out_links(genome, group)[0].target)
    return output if output in _REACHES else None
