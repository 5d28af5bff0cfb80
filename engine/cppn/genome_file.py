"""The JSON form of a genome, and the checks on one that comes from outside."""

import json
from collections import Counter
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from engine.cppn.genome import ACTIVATIONS, GeneGroup, Genome
from engine.errors import UserError, about, first_problem
from engine.files import read_limited, replacing

FORMAT = "cppn-genome"
VERSION = 1
MOST_NODES = 2_000
MOST_LINKS = 20_000
LARGEST_ID = 2**30


class _Entry(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)


class _NodeEntry(_Entry):
    id: int = Field(ge=0, le=LARGEST_ID)
    activation: str
    bias: float
    response: float


class _LinkEntry(_Entry):
    source: int = Field(alias="from", ge=-LARGEST_ID, le=LARGEST_ID)
    target: int = Field(alias="to", ge=-LARGEST_ID, le=LARGEST_ID)
    weight: float
    enabled: bool = True


class _GroupEntry(_Entry):
    name: str = Field(max_length=100)
    role: str = Field(max_length=100)
    nodes: tuple[int, ...] = Field(max_length=MOST_NODES)
    pinned: bool = False


class _Document(_Entry):
    version: Literal[1]
    inputs: list[str] = Field(min_length=1, max_length=256)
    outputs: list[str] = Field(min_length=1, max_length=256)
    nodes: list[_NodeEntry] = Field(max_length=MOST_NODES)
    links: list[_LinkEntry] = Field(max_length=MOST_LINKS)
    groups: list[_GroupEntry] = Field([], max_length=MOST_NODES)


def to_document(genome: Genome) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "version": VERSION,
        "inputs": list(genome.inputs),
        "outputs": list(genome.outputs),
        "nodes": [node._asdict() for node in genome.nodes],
        "links": [
            {"from": link.source, "to": link.target, "weight": link.weight, "enabled": link.enabled}
            for link in genome.links
        ],
        **({"groups": [group._asdict() for group in genome.groups]} if genome.groups else {}),
    }


def _unwrapped(document: Any) -> Any:
    """What `evolve --json` prints has the genome inside."""
    is_wrapper = isinstance(document, dict) and "format" not in document
    return document.get("genome") if is_wrapper else document


def from_document(document: Any, cut_cycles: bool = False) -> Genome:
    document = _unwrapped(document)
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise UserError(f'this is not a genome: it lacks "format": "{FORMAT}".')
    if isinstance(version := document.get("version"), int) and version > VERSION:
        raise UserError(
            f"the genome has format version {version}; update CPPN Explorer to open it."
        )
    try:
        entries = _Document.model_validate(document)
    except ValidationError as error:
        raise first_problem(error) from None
    for node in entries.nodes:
        if node.activation not in ACTIVATIONS:
            raise UserError(
                f"node {node.id} has the unknown function {node.activation!r}; "
                f"the functions are {', '.join(ACTIVATIONS)}."
            )
    genome = Genome.of(
        tuple(entries.inputs),
        tuple(entries.outputs),
        [(node.id, node.activation, node.bias, node.response) for node in entries.nodes],
        [(link.source, link.target, link.weight, link.enabled) for link in entries.links],
        [GeneGroup(**dict(group)) for group in entries.groups],
    )
    genome = genome.without_cycles() if cut_cycles else genome
    check_structure(genome)
    return genome


def check_structure(genome: Genome) -> None:
    """Kernels trust their indices, so nothing reaches them without passing here."""
    ids = Counter(node.id for node in genome.nodes)
    for node, times in ids.items():
        if times > 1:
            raise UserError(f"node {node} is listed {times} times.")
    for output, name in enumerate(genome.outputs):
        if output not in ids:
            raise UserError(f"the output {name!r} has no node with id {output}.")
    order: TopologicalSorter[int] = TopologicalSorter()
    for (source, target), times in Counter(link[:2] for link in genome.links).items():
        link = f"the link from {source} to {target}"
        if times > 1:
            raise UserError(f"{link} is listed {times} times.")
        if target not in ids:
            raise UserError(f"{link} ends at {'an input' if target < 0 else 'a missing node'}.")
        if source not in ids and not -len(genome.inputs) <= source < 0:
            raise UserError(f"{link} starts at a missing {'input' if source < 0 else 'node'}.")
        order.add(target, source)
    try:
        order.prepare()
    except CycleError as error:
        cycle = " → ".join(str(node) for node in error.args[1])
        raise UserError(f"the links form a cycle ({cycle}); a CPPN is feed-forward.") from None


def read_document(path: Path) -> Any:
    try:
        return _unwrapped(json.loads(read_limited(path, megabytes=16)))
    except (ValueError, RecursionError) as error:
        raise UserError(f"this is not valid JSON ({error}).") from None


def read_genome(path: Path) -> Genome:
    with about(path.name):
        return from_document(read_document(path))


def write_document(document: dict[str, Any], path: Path) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(document, indent=1) + "\n", encoding="utf-8")


def write_genome(genome: Genome, path: Path) -> None:
    write_document(to_document(genome), path)
