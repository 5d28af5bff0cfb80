"""Draws a surface without OpenGL, for thumbnails, contact sheets and turntables."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.kernels import approximate_kernel
from engine.shapes.solids.mesh import Faces, unit
from engine.shapes.solids.surface import Surface

Pixels = NDArray[np.uint8]
"""(rows, columns, RGBA)."""

CLAY = (232, 168, 88)
SEED_BLUE = (126, 166, 206)
AZIMUTH, ELEVATION = 42.0, 16.0
"""The usual view, in degrees from the front (−y)."""
_LIGHTS = np.array([(-0.45, 0.6, 0.66), (0.75, -0.1, 0.65), (-0.25, 0.33, 0.91)], np.float32)
"""The key, the fill, and halfway from the key to the eye."""


def view_axes(azimuth: float, elevation: float) -> NDArray[np.float64]:
    """Rows: to the right, upward, and toward the eye."""
    turn, tilt = math.radians(azimuth), math.radians(elevation)
    right = np.array([math.cos(turn), math.sin(turn), 0.0])
    eye = np.array([right[1] * math.cos(tilt), -right[0] * math.cos(tilt), math.sin(tilt)])
    return np.array([right, np.cross(eye, right), eye])


def portrait(
    surface: Surface, size: int, colour: tuple[int, int, int] = CLAY, azimuth: float = AZIMUTH
) -> Pixels:
    """On a transparent background. `colour` is for a surface with none of its own."""
    axes = view_axes(azimuth, ELEVATION).T
    centre, radius = surface.framing()
    placed = (surface.vertices - centre) @ axes / (1.04 * radius) * [size, -size, 1] + [
        size,
        size,
        0,
    ]
    face, weights = _rasterised(placed, surface.faces, 2 * size)
    covered = face >= 0
    face, weights = face[covered], weights[covered]
    corners = surface.faces[face]

    def blended(values: NDArray[Any]) -> NDArray[np.float32]:
        return np.asarray(np.einsum("nk,nkj->nj", weights, np.take(values, corners, axis=0)))

    albedo = np.array(colour, np.float32)
    if paint := surface.paint:
        albedo, texture_of = blended(paint.tints), paint.texture_of[face]
        uvs = None if paint.uvs is None else blended(paint.uvs)
        for place in np.unique(texture_of[texture_of >= 0]):
            assert uvs is not None
            own = texture_of == place
            albedo[own] *= paint.textures[place].at(uvs[own])
    normals = unit(blended((surface.normals @ axes).astype(np.float32)))
    normals *= np.where(normals[:, 2:] < -0.2, -1, 1)  # the inside, seen through a hole
    key, fill, halfway = np.maximum(_LIGHTS @ normals.T, 0)[:, :, None]
    light = np.zeros((2 * size, 2 * size, 4), np.float32)
    rgb = (0.24 + 0.68 * key + 0.2 * fill) * albedo + 255 * 0.16 * halfway**36
    light[covered] = np.column_stack([rgb, np.ones(len(rgb), np.float32)])
    light = light[::2, ::2] + light[1::2, ::2] + light[::2, 1::2] + light[1::2, 1::2]
    cover = light[..., 3:]
    return (
        np.dstack([light[..., :3] / np.maximum(cover, 1), cover * 63.75])
        .clip(0, 255)
        .astype(np.uint8)
    )


@approximate_kernel
def _rasterised(
    placed: NDArray[np.float64], faces: Faces, size: int
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """For each pixel, the nearest face or −1, and the weights of its three corners."""
    depth = np.full((size, size), -1e9)
    seen, weights = np.full((size, size), -1, np.int32), np.zeros((size, size, 3), np.float32)
    for face in range(len(faces)):
        a, b, c = placed[faces[face, 0]], placed[faces[face, 1]], placed[faces[face, 2]]
        area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
        if area == 0:
            continue
        for y in range(
            max(0, math.ceil(min(a[1], b[1], c[1]))), min(size, int(max(a[1], b[1], c[1])) + 1)
        ):
            for x in range(
                max(0, math.ceil(min(a[0], b[0], c[0]))), min(size, int(max(a[0], b[0], c[0])) + 1)
            ):
                u = ((x - a[0]) * (c[1] - a[1]) - (y - a[1]) * (c[0] - a[0])) / area
                v = ((b[0] - a[0]) * (y - a[1]) - (b[1] - a[1]) * (x - a[0])) / area
                z = a[2] + u * (b[2] - a[2]) + v * (c[2] - a[2])
                if min(u, v, 1 - u - v) > -1e-6 and z > depth[y, x]:
                    depth[y, x], seen[y, x] = z, face
                    weights[y, x, 0], weights[y, x, 1], weights[y, x, 2] = 1 - u - v, u, v
    return seen, weights
