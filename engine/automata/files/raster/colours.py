"""Counting colours, and grouping those that are near each other."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.cluster.hierarchy import fcluster, linkage

from engine.automata.patterns import MOST_STATES, Pixels

Colours = NDArray[np.float32]
"""(..., RGBA) from 0 to 255, premultiplied, so that a blend of two colours lies between them."""

SAME = 30
"""Within this distance, two colours of a lossy picture are taken for one."""
_MOST_COMPARED = 256
"""Grouping takes time with the square of the number of colours."""


def packed(pixels: Pixels) -> NDArray[np.uint32]:
    """A number for each pixel, and 0 for any that is wholly transparent."""
    return np.ascontiguousarray(pixels).view(np.uint32)[..., 0] * (pixels[..., 3] > 0)


def count_of(pixels: Pixels) -> int:
    return len(np.unique(packed(pixels)))


def hardened(pixels: Pixels) -> Pixels:
    """Each pixel opaque or transparent."""
    hard = pixels.copy()
    hard[..., 3] = 255
    hard[pixels[..., 3] <= pixels[..., 3].max() // 2] = 0
    return hard


def straight(colours: Colours) -> Pixels:
    """From (rows, columns, RGBA)."""
    content = colours.round().clip(0, 255).astype(np.uint8).tobytes()
    return np.asarray(Image.frombytes("RGBa", colours.shape[1::-1], content).convert("RGBA"))


def distances(colours: NDArray[np.generic], other: object) -> NDArray[np.float32]:
    gaps = np.asarray(colours, np.float32) - np.asarray(other, np.float32)
    return np.asarray(np.sqrt(np.einsum("...c,...c->...", gaps, gaps)))


def merged(colours: NDArray[np.uint8], most: int, same: float = 0) -> NDArray[np.uint8]:
    """(count, opaque RGBA), each replaced by the most typical of its group, by Ward's method."""
    if count_of(colours) > _MOST_COMPARED:
        reduced = Image.fromarray(colours[None, :, :3]).quantize(_MOST_COMPARED)
        colours = np.asarray(reduced.convert("RGBA"))[0]
    distinct, places, counts = np.unique(colours, axis=0, return_inverse=True, return_counts=True)
    if len(distinct) < 2:
        return colours
    tree = linkage(distinct, "ward")
    tree[:, 2] = np.arange(len(tree))  # or equal distances would leave fewer groups than asked for
    for count in range(1 if same else most, most + 1):
        groups, typical = fcluster(tree, count, "maxclust"), distinct.copy()
        for group in np.unique(groups):
            members = distinct[groups == group]
            mean = np.average(members, axis=0, weights=counts[groups == group])
            typical[groups == group] = members[distances(members, mean).argmin()]
        if distances(typical, distinct).max() <= same:
            break
    return typical[places.ravel()]


def snapped(cells: Colours, noise: float) -> Colours | None:
    """Without their noise, if the colours fall into a few groups that are clearly apart."""
    distinct, places = np.unique(cells.round().reshape(-1, 4), axis=0, return_inverse=True)
    if len(distinct) <= (1 if noise else MOST_STATES):
        return cells
    if len(np.unique(distinct // 16, axis=0)) > _MOST_COMPARED:
        return None
    tree = linkage(distinct, "single")
    # With n groups, the nearest two are gaps[n - 2] apart, and none has a gap over gaps[n - 1].
    gaps = np.append(tree[::-1, 2], 0)[:MOST_STATES]
    clarity = gaps[:-1] / np.maximum(gaps[1:], 2 + noise / 4)
    flat = cells.reshape(-1, 4)
    # Of the groupings that are beyond doubt, the finest comes first.
    for count in np.lexsort((gaps[:-1], -clarity.clip(max=4)))[: (clarity >= 1.8).sum()] + 2:
        groups, typical = fcluster(tree, count, "maxclust")[places.ravel()], flat.copy()
        for group in np.unique(groups):
            typical[groups == group] = np.median(flat[groups == group], axis=0)
        if distances(typical, flat).max() <= 6 + 2 * noise:
            return typical.reshape(cells.shape)
    return None
