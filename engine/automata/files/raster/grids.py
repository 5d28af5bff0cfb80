"""Finds the cells of pixel art in an enlarged copy, exact or not."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from engine.automata.files.raster.colours import Colours, packed, snapped, straight
from engine.automata.patterns import LONGEST_SIDE, Pixels

Shape = tuple[int, int]
"""Rows and columns."""

_SMALLEST_ENLARGEMENT = 10
_SMALLEST_UNEVEN_ENLARGEMENT = 41
_LEAST_EVIDENCE = 24
"""In bits: how unlikely it must be that a picture's edges fit an uneven grid by chance."""
_SMOOTHINGS = (Image.Resampling.BILINEAR, Image.Resampling.BICUBIC, Image.Resampling.LANCZOS)
_MOST_MISFIT = 45
"""The RMS distance between a cell's pixels and what its one colour would give."""
_MOST_CELL_PIXELS = 12


def shape_for(size: tuple[int, int], side: int) -> Shape:
    columns, rows = (max(1, round(length * side / max(size))) for length in size)
    return rows, columns


def exact_cells(image: Image.Image) -> Pixels | None:
    """The fewest square cells that lose nothing, if they are few enough for a pattern."""
    pixels = np.asarray(image)
    if max(image.size) < _SMALLEST_ENLARGEMENT:
        return pixels
    if len(_edges(packed(pixels[:: -(-image.height // 16)]).T)) >= LONGEST_SIDE:
        return None  # a few rows are enough to tell a photograph
    codes = packed(pixels)
    edges = _edges(codes), _edges(codes.T)
    step = int(np.gcd.reduce(np.concatenate([*edges, codes.shape])))
    shape = _uneven_shape(edges, image.size, max(image.size) // step)
    if shape:
        return np.asarray(image.resize(shape[::-1], Image.Resampling.NEAREST))
    return pixels[::step, ::step] if max(image.size) // step <= LONGEST_SIDE else None


def copied_cells(image: Image.Image, shape: Shape) -> Pixels | None:
    """The few-coloured art of that shape, if this is a smoothed, JPEG or grid-lined copy of one."""
    rows, columns = shape
    cell = min(image.width / columns, image.height / rows)
    if cell < 1.5:
        return None
    image = image.convert("RGBa")
    if cell > _MOST_CELL_PIXELS:
        size = columns * _MOST_CELL_PIXELS, rows * _MOST_CELL_PIXELS
        image = image.resize(size, Image.Resampling.BOX)
    pixels = np.asarray(image, np.float32)
    fits = [_unsmoothed(pixels, shape, smoothing) for smoothing in _SMOOTHINGS]
    if cell >= 3:
        fits.append(_middles(pixels, shape))
    for cells, misfit in sorted(fits, key=lambda fit: fit[1]):
        if misfit <= _MOST_MISFIT and (art := snapped(cells, misfit)) is not None:
            return straight(art)
    return None


def _edges(codes: NDArray[np.uint32]) -> NDArray[np.intp]:
    """The rows that differ from the one above."""
    return np.flatnonzero((codes[1:] != codes[:-1]).any(axis=1)) + 1


def _uneven_shape(
    edges: tuple[NDArray[np.intp], ...], size: tuple[int, int], even_side: int
) -> Shape | None:
    def fits(places: NDArray[np.intp], length: int, count: int) -> bool:
        lines = (places * count / length).round()
        offsets = places - lines * length / count
        # Programs round in different ways, but each always in the same way.
        return not len(places) or bool(
            np.ptp(offsets) <= 1 and np.abs(offsets).max() < 1 and np.diff([0, *lines, count]).all()
        )

    if max(size) < _SMALLEST_UNEVEN_ENLARGEMENT:
        return None
    for side in range(2, min(even_side, LONGEST_SIDE + 1)):
        shape = shape_for(size, side)
        evidence = sum(map(len, edges)) * math.log2(max(size) / side)
        if evidence >= _LEAST_EVIDENCE and all(map(fits, edges, size[::-1], shape, strict=True)):
            return shape
    return None


def _middles(pixels: Colours, shape: Shape) -> tuple[Colours, float]:
    """Each cell's colour away from its borders, and the worst cell's misfit there."""
    down, across = (
        ((np.arange(count)[:, None] + np.linspace(0.3, 0.7, 5)) * length / count).astype(int)
        for count, length in zip(shape, pixels.shape, strict=False)
    )
    samples = pixels[down[:, None, :, None], across[None, :, None, :]].reshape(*shape, -1, 4)
    cells = np.median(samples, axis=2)
    return cells, float(np.sqrt(((samples - cells[:, :, None]) ** 2).sum(-1).mean(-1).max()))


def _unsmoothed(
    pixels: Colours, shape: Shape, smoothing: Image.Resampling
) -> tuple[Colours, float]:
    """The cells that `smoothing` would enlarge to nearly these pixels, by least squares."""
    down, across = (
        np.asarray(
            Image.fromarray(np.eye(count, dtype=np.float32)).resize((count, length), smoothing)
        )
        for count, length in zip(shape, pixels.shape, strict=False)
    )
    planes = np.ascontiguousarray(pixels.transpose(2, 0, 1))
    cells = np.linalg.pinv(down) @ planes @ np.linalg.pinv(across).T
    errors = (((down @ cells @ across.T).clip(0, 255) - planes) ** 2).sum(axis=0)
    by_cell = np.asarray(Image.fromarray(errors).resize(shape[::-1], Image.Resampling.BOX))
    return cells.transpose(1, 2, 0).clip(0, 255), float(np.sqrt(by_cell.max()))
