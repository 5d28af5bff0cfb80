"""The project file's tables, and values as their rows. docs/formats.md describes them."""

import json
import zlib
from functools import lru_cache
from typing import Any, get_args

import numpy as np

from engine.cppn.genome import ACTIVATIONS, LINK_GENE, NODE_GENE, GeneGroup, Genome
from engine.evolution.population import Individual
from engine.projects.history import Generation, Origin
from engine.shapes.breeding.encoding import is_shape_genome
from engine.shapes.breeding.groups import with_inferred_groups

Row = tuple[Any, ...]
Names = tuple[str, ...]

APPLICATION_ID = int.from_bytes(b"CPPN")
FORMAT_VERSION = 2
_INDIVIDUAL = """parents TEXT, born INTEGER, fitness REAL, merit REAL, species INTEGER,
    names TEXT, nodes BLOB, links BLOB, checksum INTEGER"""
SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT);
CREATE TABLE assets (name TEXT PRIMARY KEY, content BLOB, checksum INTEGER);
CREATE TABLE generations (id INTEGER PRIMARY KEY, previous INTEGER, number INTEGER, origin TEXT,
    champion INTEGER, evaluations INTEGER, seconds REAL, best REAL, mean REAL, median REAL,
    hidden REAL, links REAL, species BLOB, chosen TEXT);
CREATE TABLE individuals (id INTEGER PRIMARY KEY, {_INDIVIDUAL});
CREATE TABLE checkpoints (generation INTEGER PRIMARY KEY, size INTEGER, memory TEXT);
CREATE TABLE members (generation INTEGER, position INTEGER, id INTEGER, {_INDIVIDUAL},
    PRIMARY KEY (generation, position));
"""


def generation_row(generation: Generation) -> Row:
    return (*generation[:-1], json.dumps(generation.chosen))


def generation_from(row: Row) -> Generation:
    key, previous, number, origin, champion, evaluations, *reals, species, chosen = row
    if not (0 <= previous < key and origin in get_args(Origin) and len(species) % 8 == 0):
        raise ValueError(f"generation {key} is malformed")
    fields: Row = (key, int(previous), int(number), origin, int(champion), int(evaluations))
    return Generation._make((*fields, *map(float, reals), bytes(species), _ids(chosen)))


def individual_row(individual: Individual) -> Row:
    genome = individual.genome
    return (
        individual.id, str(list(individual.parents)), *individual[2:-1],
        _names_text(genome.inputs, genome.outputs, genome.groups),
        genome.node_genes, genome.link_genes, zlib.crc32(genome.node_genes + genome.link_genes),
    )  # fmt: skip


def individual_from(row: Row) -> Individual:
    key, parents, born, fitness, merit, species, names, nodes, links, checksum = row
    inputs, outputs, groups = _names(names)
    genome = Genome(inputs, outputs, nodes, links, groups or ())
    parents = _ids(parents)
    if (
        zlib.crc32(nodes + links) != checksum
        or not _is_safe(genome)
        or max(parents, default=0) >= key
    ):
        raise ValueError(f"individual {key} is malformed")
    fitness, merit = (None if value is None else float(value) for value in (fitness, merit))
    if groups is None and fitness is None:  # bred by hand in format 1
        genome = genome.without_cycles()
        genome = with_inferred_groups(genome) if is_shape_genome(genome) else genome
    return Individual(int(key), parents, int(born), fitness, merit, int(species), genome)


def assets_from(found: list[Row]) -> dict[str, bytes]:
    if any(zlib.crc32(content) != checksum for _, content, checksum in found):
        raise ValueError("an asset fails its checksum")
    return {name: content for name, content, _ in found}


def _ids(text: str) -> tuple[int, ...]:
    return () if text == "[]" else tuple(map(int, json.loads(text)))


@lru_cache(maxsize=64)
def _names_text(inputs: Names, outputs: Names, groups: tuple[GeneGroup, ...]) -> str:
    return json.dumps([inputs, outputs, groups])


@lru_cache(maxsize=64)
def _names(text: str) -> tuple[Names, Names, tuple[GeneGroup, ...] | None]:
    """Format 1 has no groups."""
    inputs, outputs, *rest = json.loads(text)
    groups = (
        GeneGroup(str(name), str(role), tuple(map(int, ids)), any(pin))
        for each in rest
        for name, role, ids, *pin in each
    )
    return tuple(map(str, inputs)), tuple(map(str, outputs)), tuple(groups) if rest else None


def _is_safe(genome: Genome) -> bool:
    """Whether a kernel would stay inside its arrays. The full check is too slow for thousands."""
    nodes = np.frombuffer(genome.node_genes, NODE_GENE)
    sources = np.frombuffer(genome.link_genes, LINK_GENE)["source"].tolist()
    return (
        len(nodes) >= len(genome.outputs) > 0
        and max(nodes["activation"].tolist()) < len(ACTIVATIONS)
        and min(sources, default=0) >= -len(genome.inputs)
    )
