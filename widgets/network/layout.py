"""Places a CPPN's nodes in columns, leaving each where it was for as long as it can."""

from collections import defaultdict
from collections.abc import Mapping
from graphlib import TopologicalSorter
from itertools import count

from engine.cppn.genome import Genome

Slot = tuple[int, int]
"""A column from 1, and a row counted from the middle."""


def hidden_slots(genome: Genome, before: Mapping[int, Slot]) -> dict[int, Slot]:
    """Each hidden node is to the right of the hidden nodes that feed it."""
    hidden = [node.id for node in genome.nodes[len(genome.outputs) :]]
    sources, neighbours = {node: list[int]() for node in hidden}, defaultdict(list)
    for source, target, _, _ in genome.links:
        if target in sources and source in sources:
            sources[target].append(source)
        neighbours[source].append(target)
        neighbours[target].append(source)
    reach = max(3, (max(len(genome.inputs), len(genome.outputs)) + 1) // 2, int(len(hidden) ** 0.5))
    reserved = {before[node] for node in hidden if node in before}
    slots: dict[int, Slot] = {}
    for node in TopologicalSorter(sources).static_order():
        first = 1 + max((slots[source][0] for source in sources[node]), default=0)
        if node in before and before[node][0] >= first:
            slots[node] = before[node]
            continue
        rows = [_row_of(genome, other, slots) for other in neighbours[node]]
        known = [row for row in rows if row is not None]
        wish = sum(known) / len(known) if known else 0
        by_nearness = sorted(range(1 - reach, reach), key=lambda row: abs(row - wish))
        free = ((c, r) for c in count(first) for r in by_nearness if (c, r) not in reserved)
        slots[node] = next(free)
        reserved.add(slots[node])
    return slots


def _row_of(genome: Genome, node: int, slots: Mapping[int, Slot]) -> float | None:
    if node < 0:
        return -node - 1 - (len(genome.inputs) - 1) / 2
    if node < len(genome.outputs):
        return node - (len(genome.outputs) - 1) / 2
    return slots[node][1] if node in slots else None


def positions(
    genome: Genome, slots: Mapping[int, Slot], hides_unlinked: bool = False
) -> tuple[dict[int, tuple[float, float]], int, int]:
    """Every node's place in the unit square, and the numbers of columns and rows."""
    # Rounded up, so that one node more or less seldom moves the others.
    columns = 2 * (max((column for column, _ in slots.values()), default=1) // 2) + 2
    rows = max(5, 2 * max((abs(row) for _, row in slots.values()), default=0) + 1)
    linked = {end for link in genome.links for end in link[:2]}
    places = {node: (column / columns, 0.5 + row / rows) for node, (column, row) in slots.items()}
    for x, ends in (
        (0.0, range(-1, -1 - len(genome.inputs), -1)),
        (1.0, range(len(genome.outputs))),
    ):
        shown = [node for node in ends if node in linked or not hides_unlinked]
        places |= {node: (x, (place + 0.5) / len(shown)) for place, node in enumerate(shown)}
        rows = max(rows, len(shown))
    return places, columns + 1, rows
