"""Guesses at what a file does not say: which way is up, which is the front, and its unit."""

from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from engine.settings import in_words
from engine.shapes.settings import MILLIMETRES, USUAL_UP, Source, Unit, Up
from engine.shapes.solids.mesh import Mesh, Points

UPRIGHT: dict[Up, list[list[int]]] = {
    "z": [[1, 0, 0], [0, 1, 0], [0, 0, 1]], "-z": [[-1, 0, 0], [0, 1, 0], [0, 0, -1]],
    "y": [[1, 0, 0], [0, 0, -1], [0, 1, 0]], "-y": [[1, 0, 0], [0, 0, 1], [0, -1, 0]],
    "x": [[0, 0, -1], [0, 1, 0], [1, 0, 0]], "-x": [[0, 0, 1], [0, 1, 0], [-1, 0, 0]],
}  # fmt: skip
"""Rows: the file's directions that become x, y and z."""

_CONTACT_SHARE = 0.008
"""Whatever is within this share of the height from the bottom touches the bed."""
_STEADY = 0.06
"""A `balance` that a round side never has."""
_SMALLEST_LIKELY = 8.0


def quarter_turns(count: int) -> NDArray[np.float64]:
    quarter = np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]], float)
    return np.asarray(np.linalg.matrix_power(quarter, count % 4))


def balance(points: Points, centre: Points) -> float:
    """How far `centre` is inside the outline of the lowest `points`, as a share of their height."""
    heights = points[:, 2]
    contact = points[heights <= heights.min() + _CONTACT_SHARE * np.ptp(heights), :2]
    try:
        edges = scipy.spatial.ConvexHull(contact).equations
    except scipy.spatial.QhullError:
        return -1.0
    return float(-(edges[:, :2] @ centre[:2] + edges[:, 2]).max() / np.ptp(heights))


def sole_area(heights: Points, faces: NDArray[np.int32], areas: Points, within: float) -> float:
    """Of the faces that lie `within` that share of the height from the bottom."""
    is_low = heights <= heights.min() + within * np.ptp(heights)
    return float(areas[is_low[faces[:, 0]] & is_low[faces[:, 1]] & is_low[faces[:, 2]]].sum())


def likely_up(mesh: Mesh, usual: Up) -> Up:
    """Programs disagree between y and z. The format's `usual` one stands unless the model plainly
    cannot stand on it, and has a flat base on the other or rests on zero there."""
    other: Up = "y" if usual == "z" else "z"
    areas, sides = mesh.face_areas, np.ptp(mesh.bounds, axis=0)
    centre = areas @ mesh.vertices[mesh.faces[:, 0]] / (areas.sum() or 1.0)

    def footing(up: Up) -> tuple[float, float, bool]:
        turn = np.array(UPRIGHT[up], float).T
        points = mesh.vertices @ turn
        footprint = np.ptp(points[:, 0]) * np.ptp(points[:, 1]) or np.inf
        return (
            sole_area(points[:, 2], mesh.faces, areas, 0.02) / footprint,
            balance(points, centre @ turn),
            abs(points[:, 2].min()) < 2e-3 * sides.max(),
        )

    sole, margin, is_on_zero = footing(usual)
    lies_flat = sides["xyz".index(usual)] < 0.3 * np.median(sides)
    if is_on_zero or lies_flat or margin > _STEADY:
        return usual
    other_sole, margin, is_on_zero = footing(other)
    has_base = other_sole > max(0.08, 3 * sole)
    return other if margin > _STEADY and (is_on_zero or has_base) else usual


def up_note(source: Source) -> str:
    """Empty unless `likely_up` departed from the format."""
    is_usual = source.up == USUAL_UP.get(source.format, source.up)
    return "" if is_usual else f"It stands on its {source.up} axis, so that was taken for up."


def mirror_overlap(inside: NDArray[np.bool_], axis: int) -> float:
    mirrored = np.flip(inside, axis)
    return int((inside & mirrored).sum()) / max(1, int((inside | mirrored).sum()))


def turns_to_face(inside: NDArray[np.bool_], knows_front: bool) -> int:
    """The `quarter_turns` that bring upright voxels' plane of symmetry across x, and a head that
    is clearly at one end to the front (−y)."""
    across_x, across_y = mirror_overlap(inside, 0), mirror_overlap(inside, 1)
    turns = int(across_x <= 0.95 and across_y > max(0.85, across_x + 0.05))
    if (knows_front and not turns) or max(across_x, across_y) < 0.85:
        return turns
    cells = np.argwhere(inside) @ quarter_turns(turns).T
    top = cells[cells[:, 2] >= cells[:, 2].max() - 0.3 * np.ptp(cells[:, 2])]
    is_behind = top[:, 1].mean() > cells[:, 1].mean() + 0.1 * np.ptp(cells[:, 1])
    is_head = top[:, 1].std() > 0.6 * top[:, 0].std()  # and not the back of a chair
    return turns + 2 * bool(is_behind and is_head and len(top) > 0.08 * len(cells))


class UnitOffer(NamedTuple):
    unit: Unit
    name: str
    message: str


def unit_offer(size: float, source: Source) -> UnitOffer | None:
    """If the longest side, `size` in the file, is too small to be meant in millimetres."""
    if not source.lacks_unit or source.unit != "mm" or size >= _SMALLEST_LIKELY:
        return None
    # Scans are in metres, machined parts in inches, and the rest at whatever size looked right.
    is_part = source.format == ".stl"
    unit: Unit = "m" if size < (0.5 if is_part else 2.5) else "in" if is_part else "cm"
    name = in_words(unit).lower()
    return UnitOffer(
        unit,
        name,
        f"The file has no unit, and {size:.2g} mm is very small. It looks like {name}, "
        f"which would make it {float(f'{size * MILLIMETRES[unit]:.3g}'):,g} mm.",
    )
