"""Joins the two papers: an object becomes the target of an automaton in 3D."""

from pathlib import Path

import numpy as np
from scipy import ndimage

from engine.automata.patterns import LONGEST_SOLID_SIDE, Pattern
from engine.errors import UserError
from engine.shapes.seed import Seed
from engine.shapes.solids.mesh import Field
from engine.shapes.sources import load_source

_SAMPLES = 4

ORGANISM_SIDE = 19
"""The usual cells along a solid for regeneration, which grows it in under a minute."""


def target_from(origin: Path | str, side: int) -> Pattern:
    """From a mesh file or a starter object."""
    seed = Seed(*load_source(origin))
    return voxelised(seed.at(64).ds, side, seed.source.name)


def voxelised(field: Field, side: int, name: str) -> Pattern:
    """`side` cells along its longest axis. A cell is alive if at least half of it is solid."""
    if not 3 <= side <= LONGEST_SOLID_SIDE:
        raise UserError(f"A solid target has 3 to {LONGEST_SOLID_SIDE} cells a side.")
    if not (field > 0).any():
        raise UserError("An empty object cannot be a target.")
    [box] = ndimage.find_objects((field > 0).astype(np.uint8))
    lengths = np.array([span.stop - span.start for span in box])
    cell = lengths.max() / side
    # Odd, so that the first cell is on the object's planes of symmetry.
    counts = np.clip(np.ceil(lengths / cell).astype(int) | 1, 3, side)
    axes = [
        (span.start + span.stop - 1) / 2
        + (np.arange(n * _SAMPLES) - (n * _SAMPLES - 1) / 2) * cell / _SAMPLES
        for span, n in zip(box, counts, strict=True)
    ]
    solid = ndimage.map_coordinates(field, np.meshgrid(*axes, indexing="ij"), order=1, cval=-1) > 0
    share = solid.reshape([size for n in counts for size in (n, _SAMPLES)]).mean(axis=(1, 3, 5))
    return Pattern.of((share >= min(0.5, share.max() / 2)).T, name)
