"""A shape's gene groups. Each is one trait, and its role says what kind."""

from collections import defaultdict

from engine.cppn.genome import GeneGroup, Genome

FORM, TEXTURE, PART, FRAME = "form", "texture", "part", "frame"
"""A relief has the role of texture. A frame is what an object from nothing is built on."""
TEXTURE_FREQUENCY = 18.0
"""Where roles are not known, a weight from an input above this marks a relief."""


def nodes_of(genome: Genome, *roles: str) -> set[int]:
    return {node for group in genome.groups if group.role in roles for node in group.nodes}


def texture_nodes(genome: Genome) -> set[int]:
    return nodes_of(genome, TEXTURE)


def with_inferred_groups(genome: Genome) -> Genome:
    """For nodes in no group: from format 1, from a file without groups, or from NEAT's mutation.
    Those that have one bias were most likely made together."""
    fine = {
        link.target
        for link in genome.links
        if link.source < 0 and abs(link.weight) > TEXTURE_FREQUENCY
    }
    alike, grouped = defaultdict(list), {node for group in genome.groups for node in group.nodes}
    for node in genome.nodes[len(genome.outputs) :]:
        if node.id not in grouped:
            alike[node.bias, TEXTURE if node.id in fine else FORM].append(node.id)
    groups = [GeneGroup(role, role, tuple(nodes)) for (_, role), nodes in alike.items()]
    return genome.with_genes(groups=groups)
