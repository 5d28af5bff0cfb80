"""Silencing a node or an input: every link that leaves it is disabled."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.cppn.genome import LINK_GENE, Genome


def silent_sources(genome: Genome) -> set[int]:
    links = np.frombuffer(genome.link_genes, LINK_GENE)
    return set(np.setdiff1d(links["source"], links["source"][links["enabled"]]).tolist())


def with_silence_toggled(genome: Genome, sources: Sequence[int]) -> Genome:
    links = np.frombuffer(genome.link_genes, LINK_GENE).copy()
    theirs = np.isin(links["source"], sources)
    links["enabled"][theirs] = not links["enabled"][theirs].any()
    return replace(genome, link_genes=links.tobytes())
