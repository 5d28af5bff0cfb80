"""Scales a picture that is not pixel art: a photograph, an emoji, a logo, a doodle."""

from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from engine.automata.files.raster.background import background_of, cleared, plain_background
from engine.automata.files.raster.choices import Choices, Colour
from engine.automata.files.raster.colours import SAME, distances, straight
from engine.automata.files.raster.grids import Shape
from engine.automata.files.raster.inks import ink_pair, inks_of, traced
from engine.automata.patterns import Pixels

_WORKING_SIDE = 2048
_SHADED_SIDE = 512
_LINE_DRAWING = 0.3
"""With this share of its cells in thin lines, a drawing would fade away if it were averaged."""


class Scaled(NamedTuple):
    pixels: Pixels
    background: Colour | None
    is_shaded: bool
    """If so, its background is already transparent; if not, it is in a few exact colours."""


def ring_of(image: Image.Image, choices: Choices) -> Colour | None:
    sample = _within(image, _SHADED_SIDE, Image.Resampling.NEAREST)
    return background_of(np.asarray(sample), choices.background, SAME, SAME / 2)


def without_borders(image: Image.Image, background: Colour | None) -> Image.Image:
    step = -(-max(image.size) // _WORKING_SIDE)
    pixels = np.asarray(image.reduce(step))
    is_figure = pixels[..., 3] > 16
    if background:
        is_figure &= distances(pixels[..., :3], background) > SAME
    # A speck of dust must not hold a border open.
    pieces, _ = ndimage.label(is_figure, np.ones((3, 3)))
    areas = np.bincount(pieces.ravel())
    is_figure &= (areas >= is_figure.sum() / 2000)[pieces]
    if not (box := Image.fromarray(is_figure).getbbox()):
        return image
    left, top, right, bottom = (step * edge for edge in box)
    return image.crop((left, top, min(right, image.width), min(bottom, image.height)))


def scaled(image: Image.Image, shape: Shape, background: Colour | None, choices: Choices) -> Scaled:
    image = _within(image, _WORKING_SIDE, Image.Resampling.BOX)
    is_kept = choices.in_colour and shape == image.size[::-1]
    inks = None if is_kept else inks_of(image)
    if inks is None and not choices.in_colour:
        inks = ink_pair(image, is_lossy=True)
    if inks is not None:
        swatches = straight(inks[None])
        paper = background
        if not paper and choices.background == "automatic" and swatches[..., 3].min() >= 128:
            paper = plain_background(swatches, SAME)
        blank = int(distances(inks, (*paper, 255) if paper else 0).argmin())
        if not paper and inks[blank, 3] >= 128:
            blank = 0
        pixels, lines = traced(image, inks, shape, blank)
        if not choices.in_colour or len(inks) <= 2 or lines >= _LINE_DRAWING:
            red, green, blue, _ = swatches[0, blank].tolist()
            return Scaled(pixels, paper and (red, green, blue), False)
    pixels = np.asarray(_within(image, _SHADED_SIDE, Image.Resampling.BOX))
    if background:
        pixels = cleared(pixels, background, SAME, choices.background != "automatic")
    # Pillow resizes RGBA in premultiplied alpha, so the background's colour leaves no fringe.
    small = Image.fromarray(pixels).resize(shape[::-1], Image.Resampling.HAMMING)
    return Scaled(np.asarray(small), background, True)


def _within(image: Image.Image, side: int, method: Image.Resampling) -> Image.Image:
    if (factor := max(image.size) / side) <= 1:
        return image
    width, height = (max(1, round(length / factor)) for length in image.size)
    return image.resize((width, height), method)
