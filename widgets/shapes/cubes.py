"""A frame of a 3D automaton as surfaces. It needs no window, so a worker can make them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.automata.patterns import Cells
from engine.automata.pictures import PALETTE
from engine.shapes.solids.surface import Surface, cubes_of

ALARM = (226, 40, 70)


class Cubes(NamedTuple):
    """They lie in a cube from −1 to 1, which is `side` cells across."""

    body: Surface
    tints: NDArray[np.uint8]
    """For each vertex: its state's colour, or red if the cell is wrong."""
    missing: Surface
    side: int
    shape: tuple[int, ...]


def cubes_in(frame: Cells, target: Cells, cut: int) -> Cubes:
    """The nearest `cut` rows are left out, to show the inside."""
    side = max(frame.shape) + 2

    def placed(cells: Cells) -> Cells:
        cells[:, :cut] = 0
        return np.pad(cells.T, [(1, side - 1 - n) for n in cells.T.shape])

    colours = np.array([*PALETTE, ALARM], np.uint8)
    kinds = placed(np.where((frame == target) | (frame == 0), frame, len(PALETTE)))
    body = cubes_of(kinds.astype(np.float32))
    middles = body.vertices.reshape(-1, 4, 3).mean(axis=1)
    cells = np.rint((middles + 1) * (side - 1) / 2 - body.normals[::4] / 2).astype(int)
    tints = colours[kinds[*cells.T]].repeat(4, axis=0)
    missing = cubes_of(placed(target * (frame == 0)).astype(np.float32))
    return Cubes(body, tints, missing, side, frame.shape)
