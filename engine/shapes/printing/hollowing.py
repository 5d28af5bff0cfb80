"""Takes the inside out of a solid and leaves a wall. The outside keeps its own triangles.

The cavity is wherever the distance from the outside is more than the wall.
"""

import math

import numpy as np
import scipy
from numpy.typing import NDArray

from engine.progress import Progress, stage
from engine.shapes.settings import HIGHEST_RESOLUTION, Opening
from engine.shapes.solids.mesh import Field, Mesh, unit
from engine.shapes.solids.repair import Repaired, without
from engine.shapes.solids.shells import shells_of
from engine.shapes.solids.solid import Solid, in_voxels
from engine.shapes.solids.surface import settle, surface_of

_LOWEST_RESOLUTION, _VOXELS_PER_WALL = 96, 1.1
_ROOM = 0.94
_DRAIN_RADIUS = 2.0
"""In millimetres."""
_SMALL_CAVITY, _VESSEL = 0.03, 0.12
"""Shares of the largest cavity, and of all that a vessel's walls enclose."""
_CRUMB = 0.01
_RIM, _WAVY_RIM = 0.03, 0.2
"""Shares of the height. What stands higher above a vessel's brim is a handle, and is left alone."""
_IN_LAYERS = np.pad([[[0], [1], [0]], [[1], [1], [1]], [[0], [1], [0]]], ((0, 0), (0, 0), (1, 1)))
"""Joins a voxel to its four neighbours at the same height."""


def hollowed(
    solid: Mesh,
    wall: float,
    opening: Opening,
    is_round: bool,
    millimetres: float,
    progress: Progress,
) -> Repaired:
    """`millimetres` are in one of the mesh's units, and `wall` is in millimetres."""
    centre, scale = solid.bounds.mean(axis=0), 2 * _ROOM / solid.size
    mesh = Mesh((solid.vertices - centre) * scale, solid.faces)
    size = math.ceil(2 * _VOXELS_PER_WALL * millimetres / (wall * scale))
    size = min(max(size, _LOWEST_RESOLUTION), HIGHEST_RESOLUTION)
    per_millimetre = scale / millimetres * (size - 1) / 2
    depth = Solid(mesh, stage(progress, 0, 0.1)).field(size, stage(progress, 0.1, 0.4))
    bowl = _bowl_of(depth > 0) if opening != "drain" else None
    is_open = opening == "top" or (opening == "auto" and (is_round or bowl is not None))
    if bowl is not None:  # its own inner wall is not to be measured from
        depth = Solid(_outside_of(mesh, bowl)).field(size, stage(progress, 0.4, 0.7))
    depth -= np.float32(wall * per_millimetre)
    labels, count = scipy.ndimage.label(depth > 0)
    if not count:
        return Repaired(
            solid, [f"Nothing was hollowed: it is nowhere thicker than two walls of {wall:g} mm."]
        )
    sizes = np.bincount(labels.ravel())[1:]
    is_large = sizes >= (sizes.max() if is_open else _SMALL_CAVITY * sizes.max())
    depth[np.append(False, ~is_large)[labels]] = -0.5
    if bowl is not None:
        _open_rim(depth, wall * per_millimetre, bowl)
    elif is_open:
        _open_top(depth, wall * per_millimetre)
    for label in () if is_open else np.flatnonzero(is_large) + 1:
        _drain(depth, labels == label, max(1.5, _DRAIN_RADIUS * per_millimetre))
    settle(depth, 0.0)
    progress(0.75)
    cavity = surface_of(depth).mesh
    cavity = cavity._replace(vertices=cavity.vertices / scale + centre)
    way = "an open top" if is_open else "a drain hole"
    note = f"It is hollow, with {way} and a wall of {wall:g} mm wherever it was thicker."
    return Repaired(
        _without_crumbs(without(solid, cavity), int(shells_of(solid).max()) + 1), [note]
    )


def _without_crumbs(mesh: Mesh, pieces: int) -> Mesh:
    """Where a vessel's inner wall met its rim, bits can be left hanging. It keeps its `pieces`."""
    shell = shells_of(mesh)
    volumes = np.bincount(shell, mesh.cone_volumes(np.zeros(3)))
    least = min(np.sort(volumes)[-pieces:][0], _CRUMB * volumes.max())
    return mesh.only((volumes >= max(least, 0))[shell]).without_spare_vertices()


def _bowl_of(inside: NDArray[np.bool_]) -> NDArray[np.bool_] | None:
    """The space that a vessel holds: ringed in every layer, and with a bottom."""
    air, _ = scipy.ndimage.label(~inside, _IN_LAYERS)
    ringed = ~inside & (air != air[:1, :1])
    labels, count = scipy.ndimage.label(ringed)
    if not count:
        return None
    bowl = labels == 1 + np.bincount(labels.ravel())[1:].argmax()
    lowest = int(bowl.any(axis=(0, 1)).argmax())
    has_bottom = inside[:, :, lowest - 1][bowl[:, :, lowest]].all()
    return bowl if has_bottom and bowl.sum() > _VESSEL * (inside.sum() + bowl.sum()) else None


def _outside_of(mesh: Mesh, bowl: NDArray[np.bool_]) -> Mesh:
    ahead = in_voxels(mesh.vertices[mesh.faces].mean(axis=1), len(bowl)) + 1.5 * unit(
        mesh.vector_areas
    )
    voxels = np.rint(ahead).astype(int).clip(0, len(bowl) - 1)
    return mesh.only(~bowl[*voxels.T]).without_spare_vertices()


def _open_top(depth: Field, wall: float) -> None:
    """From the last layer in which the cavity is still wide."""
    areas = np.count_nonzero(depth > 0, axis=(0, 1))
    layers = np.flatnonzero(areas)
    upper = layers[-max(1, len(layers) // 12) :]
    last = int(upper[areas[upper] >= 0.6 * areas[upper].max()][-1])
    # Just under the lid the distance is the lid's, which would round the opening off.
    depth[:, :, last] = depth[:, :, max(0, last - 2) : last + 1].max(axis=2)
    _open_from(depth, wall, last)


def _open_rim(depth: Field, wall: float, bowl: NDArray[np.bool_]) -> None:
    """Or the wall would follow a thick rim inward and down, into a hook that cannot be printed."""
    brim = int(np.flatnonzero(bowl.any(axis=(0, 1)))[-1])
    low, high = np.flatnonzero((depth > -wall).any(axis=(0, 1)))[[0, -1]].tolist()
    first = max(0, brim - math.ceil(wall + _RIM * (high - low)))
    widest = first + int(np.count_nonzero(depth[:, :, first : brim + 1] > 0, axis=(0, 1)).argmax())
    if high - brim <= _RIM * (high - low):
        _open_from(depth, wall, widest)
    elif high - brim <= _WAVY_RIM * (high - low):
        depth[:, :, widest:] = np.maximum.accumulate(depth[:, :, widest:], axis=2)


def _open_from(depth: Field, wall: float, last: int) -> None:
    """The cavity runs straight up. Where the outside narrows onto it, the top is cut off level."""
    mouth, is_air = depth[:, :, last, None].copy(), depth[:, :, last:] < -wall
    rim = int((is_air & (mouth > -0.75 * wall)).any(axis=(0, 1))[1:].argmax()) + 1
    depth[:, :, last:] = mouth
    if not is_air[:, :, rim].all():
        depth[:, :, last + rim :] = np.abs(mouth)


def _drain(depth: Field, cavity: NDArray[np.bool_], radius: float) -> None:
    """Straight down from the middle of the widest part of its floor."""
    lowest = int(cavity.any(axis=(0, 1)).argmax())
    room = scipy.ndimage.distance_transform_edt(cavity[:, :, lowest : lowest + 2].any(axis=2))
    x, y = (
        np.indices(room.shape)
        - np.array(np.unravel_index(room.argmax(), room.shape))[:, None, None]
    )
    bore = (radius - np.hypot(x, y)).astype(np.float32)[..., None]
    np.maximum(depth[:, :, : lowest + 3], bore, out=depth[:, :, : lowest + 3])
