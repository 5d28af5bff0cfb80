"""Drawings in a few flat colours, or inks: telling them from shaded pictures, and scaling them."""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from engine.automata.files.raster.colours import SAME, Colours, distances, straight
from engine.automata.files.raster.grids import Shape
from engine.automata.patterns import MOST_STATES, Pixels

_SAMPLE_SIDE = 256
_LEVEL = 8
"""Round a pixel inside an area of one colour, no channel varies by more."""
_BLEND = 60
"""How far JPEG can push an edge's pixel from a blend of the inks on its two sides."""
_PARTS = 8
"""Lines are traced at this many points across a cell."""


def inks_of(image: Image.Image) -> Colours | None:
    """(inks, RGBA), or None for a shaded picture. Transparency counts as an ink."""
    if (counted := image.convert("RGBa").getcolors(MOST_STATES)) is not None:
        return np.array([colour for _, colour in sorted(counted, reverse=True)], np.float32)
    sample = _sample(image)
    slope = ndimage.morphological_gradient(sample, (3, 3, 1)).max(axis=2)
    inks = _area_inks(sample[slope <= _LEVEL])
    if not inks:
        return None
    pixels = sample.reshape(-1, 4)
    has_areas = (distances(pixels, inks[0]) > SAME).mean() > 0.25
    # A thin line has no inside, so its ink is the strongest colour that no blend explains.
    while len(odd := pixels[_off_blends(pixels, inks) > _BLEND]) > max(2, len(pixels) / 2000):
        if len(inks) >= MOST_STATES:
            return None
        strength = distances(odd, inks[0])
        inks.append(odd[np.argsort(strength)[int(0.9 * len(odd))]])
    apart = np.min([distances(sample, ink) for ink in inks], axis=0)
    is_figure = distances(sample, inks[0]) > SAME
    is_shading = is_figure & (slope <= 3 * _LEVEL) & (apart > SAME / 2)
    is_stray = is_figure & (_off_blends(sample, inks) > SAME)
    if len(inks) < 2 or max(is_shading.sum(), is_stray.sum()) > 0.12 * is_figure.sum():
        return None
    # Lines are mostly edge, but areas should be mostly in their inks.
    if has_areas and len(inks) > 2 and (apart[is_figure] > SAME / 2).mean() > 0.4:
        return None
    return np.array(inks)


def ink_pair(image: Image.Image, is_lossy: bool) -> Colours | None:
    """The paper and the ink, if there are only those. It suits a picture with no level areas."""
    pixels = _sample(image).reshape(-1, 4)
    paper = np.median(pixels[distances(pixels, pixels[0]) <= SAME], axis=0)
    strength = distances(pixels, paper)
    if strength.max() <= _BLEND:
        return None
    figure = pixels[strength > strength.max() / 4]
    ink = np.median(pixels[strength > 0.7 * strength.max()], axis=0)
    is_blend = _off_blends(pixels, [paper, ink]) <= (_BLEND if is_lossy else _LEVEL)
    is_pure = distances(figure, ink) <= (1.5 * SAME if is_lossy else _LEVEL)
    return np.array([paper, ink]) if is_blend.mean() > 0.97 and is_pure.mean() > 0.6 else None


def traced(image: Image.Image, inks: Colours, shape: Shape, paper: int) -> tuple[Pixels, float]:
    """Each cell in the ink of a thin line that crosses it, or else the one that covers most.

    The ink `paper` makes no lines. Also gives the share of the figure that is such lines.
    """
    rows, columns = shape
    labels = _labels(np.asarray(image.convert("RGBa")), inks)
    cover, lines = np.zeros((2, len(inks), rows, columns))
    # Where a cell is only a few pixels, shading would pass for lines.
    has_lines = len(inks) == 2 or image.width >= 6 * columns
    for ink in range(len(inks)):
        mask = labels == ink
        area = Image.fromarray(mask.astype(np.float32))
        cover[ink] = np.asarray(area.resize((columns, rows), Image.Resampling.BOX))
        if has_lines and ink != paper:
            lines[ink] = _line_cells(mask, shape)
    for first, second in combinations(range(len(inks)), 2):
        # The smoothed edge between two inks can have the colour of a third.
        between = _off_blends(inks, [inks[first], inks[second]]) <= _BLEND
        between[[first, second]] = False
        lines[between] *= (cover[first] == 0) | (cover[second] == 0)
    widest = cover.argmax(axis=0)
    cells = (2 * lines + cover).argmax(axis=0)
    return straight(inks[cells]), (cells != widest).sum() / max(1, (cells != paper).sum())


def _sample(image: Image.Image) -> Colours:
    step = -(-max(image.size) // _SAMPLE_SIDE)
    return np.asarray(image.convert("RGBa"))[::step, ::step].astype(np.float32)


def _area_inks(level: Colours) -> list[Colours]:
    """The commonest first. Empty if there are too many."""
    inks: list[Colours] = []
    least = max(2, len(level) / 500)
    while len(level) >= least:
        codes = (level // 8).astype(np.int32) @ np.array([2**15, 2**10, 2**5, 1])
        values, counts = np.unique(codes, return_counts=True)
        if counts.max() < least:
            break
        if len(inks) == MOST_STATES:
            return []
        inks.append(np.median(level[codes == values[counts.argmax()]], axis=0))
        level = level[distances(level, inks[-1]) > SAME]
    return inks


def _off_blends(colours: Colours, inks: list[Colours]) -> NDArray[np.float32]:
    """How far each colour is from the nearest blend of two inks."""
    nearest = distances(colours, inks[0])
    for first, second in combinations(inks, 2):
        way = second - first
        share = ((colours - first) @ way / max(way @ way, 1)).clip(0, 1)
        nearest = np.minimum(nearest, distances(colours, first + share[..., None] * way))
    return nearest


def _labels(pixels: Pixels, inks: Colours) -> NDArray[np.uint8]:
    """Each pixel's ink. A blend of two goes to the nearer of them, not to a third."""
    codes, places = np.unique((pixels | 3).view(np.uint32), return_inverse=True)
    colours = codes.view(np.uint8).reshape(-1, 4).astype(np.float32)
    apart = np.array([distances(colours, ink) for ink in inks])
    labels, best = apart.argmin(axis=0), apart.min(axis=0) - SAME
    for first, second in combinations(range(len(inks)), 2):
        off = _off_blends(colours, [inks[first], inks[second]])
        labels = np.where(
            off < best, np.where(apart[first] <= apart[second], first, second), labels
        )
        best = np.minimum(best, off)
    return np.asarray(labels, np.uint8)[places.reshape(pixels.shape[:2])]


def _line_cells(mask: NDArray[np.bool_], shape: Shape) -> NDArray[np.bool_]:
    """The cells along the middle of those parts of `mask` that are thinner than a cell."""
    # Reducing the mask thickens it.
    widest = _PARTS + 3 if len(mask) > _PARTS * shape[0] else _PARTS - 1
    for axis, count in enumerate(shape):
        starts = np.arange(count * _PARTS) * mask.shape[axis] // (count * _PARTS)
        mask = np.logical_or.reduceat(mask, starts, axis)
    solid = ndimage.maximum_filter(ndimage.minimum_filter(mask, widest), widest + 4)
    thin = (mask & ~solid).reshape(shape[0], _PARTS, shape[1], _PARTS)
    area = np.pad(thin.sum(axis=(1, 3)), 1)
    own = area[1:-1, 1:-1]
    runs_down = thin.any(axis=3).sum(axis=1) >= _PARTS / 2
    runs_across = thin.any(axis=1).sum(axis=2) >= _PARTS / 2
    return np.asarray(
        runs_down & (own > area[1:-1, :-2]) & (own >= area[1:-1, 2:])
        | runs_across & (own > area[:-2, 1:-1]) & (own >= area[2:, 1:-1])
    )
