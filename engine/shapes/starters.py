"""The starter objects, modelled in `resources/starters.json` as smoothly joined limbs and lathes.

Each entry is a list of steps. A step has "limb" (rows of x, y, z, radius) or "lathe" (a closed
outline of radius, z), and may have "blend" (the width of the joint), "pair" (mirror it across x),
"cut" (take it away) and "squash" (scale it by x, y, z about its first point).
"""

import json
import math

import numpy as np
import scipy
from numpy.typing import NDArray

from engine.kernels import approximate_kernel
from engine.shapes.settings import Source
from engine.shapes.solids.mesh import Field, Mesh, Points, welded
from engine.shapes.solids.surface import settle, surface_of
from resources import FOLDER

_SIZE = 112
_MILLIMETRES = 45.0


def starter(name: str) -> tuple[Mesh, Source]:
    model = json.loads((FOLDER / "starters.json").read_text(encoding="utf-8"))[name]
    field = np.full((_SIZE,) * 3, -1.0, np.float32)
    axis = np.linspace(-1, 1, _SIZE)
    for step in model["steps"]:
        if "lathe" in step:
            part = _lathe(_rounded(np.array(step["lathe"], float)), axis)
        else:
            part = _limb(
                _curved(np.array(step["limb"], float)),
                np.array(step.get("squash", [1, 1, 1]), float),
                axis,
            )
        if step.get("pair"):
            part = np.maximum(part, part[::-1])
        _join(
            field.ravel(), part.ravel(), step.get("blend", 0.02), -1.0 if step.get("cut") else 1.0
        )
    field = np.minimum(field, (axis - model["floor"]).astype(np.float32)) * np.float32(10)
    settle(field, 0.0)
    mesh = surface_of(field).shaded_mesh
    standing = (mesh.vertices - [0, 0, model["floor"]]) * _MILLIMETRES
    return welded(mesh._replace(vertices=standing)), Source(name=name.capitalize())


def _curved(joints: Points) -> Points:
    if len(joints) < 3:
        return joints[[0, -1]]
    return np.asarray(
        scipy.interpolate.CubicSpline(np.arange(len(joints)), joints)(
            np.linspace(0, len(joints) - 1, 4 * len(joints))
        )
    )


def _rounded(outline: Points) -> Points:
    """Chaikin's corner cutting; a repeated point stays sharp."""
    for _ in range(3):
        following = np.roll(outline, -1, axis=0)
        outline = np.hstack(
            [0.75 * outline + 0.25 * following, 0.25 * outline + 0.75 * following]
        ).reshape(-1, 2)
    return outline


@approximate_kernel
def _join(field: NDArray[np.float32], part: NDArray[np.float32], width: float, sign: float) -> None:
    for i in range(len(field)):
        own = sign * field[i]
        overlap = max(width - abs(own - part[i]), 0.0)
        field[i] = sign * (max(own, part[i]) + overlap * overlap / (4 * width))


@approximate_kernel
def _limb(joints: Points, squash: Points, axis: Points) -> Field:
    field = np.full((len(axis), len(axis), len(axis)), -1.0, np.float32)
    origin = joints[0]
    for n in range(len(joints) - 1):
        a, b = joints[n], joints[n + 1]
        dx, dy, dz = b[0] - a[0], b[1] - a[1], b[2] - a[2]
        length = dx * dx + dy * dy + dz * dz + 1e-12
        reach = max(a[3], b[3]) + math.sqrt(length) + 0.3
        for i in range(len(axis)):
            x = (axis[i] - origin[0]) / squash[0] + origin[0] - a[0]
            for j in range(len(axis)):
                y = (axis[j] - origin[1]) / squash[1] + origin[1] - a[1]
                for k in range(len(axis) if x * x + y * y < reach * reach else 0):
                    z = (axis[k] - origin[2]) / squash[2] + origin[2] - a[2]
                    t = min(max((x * dx + y * dy + z * dz) / length, 0.0), 1.0)
                    away = math.sqrt((x - t * dx) ** 2 + (y - t * dy) ** 2 + (z - t * dz) ** 2)
                    field[i, j, k] = max(field[i, j, k], a[3] + t * (b[3] - a[3]) - away)
    return field


@approximate_kernel
def _lathe(outline: Points, axis: Points) -> Field:
    size, rings = len(axis), 256
    section = np.empty((rings, size), np.float32)
    for ring in range(rings):
        for k in range(size):
            least, inside = 9.0, False
            for n in range(len(outline)):
                a, b = outline[n - 1], outline[n]
                r, z, dr, dz = ring * 1.5 / rings - a[0], axis[k] - a[1], b[0] - a[0], b[1] - a[1]
                t = min(max((r * dr + z * dz) / (dr * dr + dz * dz + 1e-12), 0.0), 1.0)
                least = min(least, (r - t * dr) ** 2 + (z - t * dz) ** 2)
                if (a[1] > axis[k]) != (b[1] > axis[k]) and r < z * dr / dz:
                    inside = not inside
            section[ring, k] = math.sqrt(least) * (1 if inside else -1)
    field = np.empty((size, size, size), np.float32)
    for i in range(size):
        for j in range(size):
            place = math.hypot(axis[i], axis[j]) * rings / 1.5
            ring = int(place)
            for k in range(size):
                field[i, j, k] = section[ring, k] + (place - ring) * (
                    section[ring + 1, k] - section[ring, k]
                )
    return field
