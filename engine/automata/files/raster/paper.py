"""Evens out the light on a photograph of a drawing, so that its paper is one colour."""

import numpy as np
from numpy.polynomial.polynomial import polygrid2d, polyvander2d
from PIL import Image

from engine.automata.files.raster.colours import SAME, distances

_SAMPLE_SIDE = 48
_SMALLEST_PHOTO = 400
_DEGREE = 3
_LEAST_PAPER = 0.8
_DARKEST_PAPER = 100


def evenly_lit(image: Image.Image) -> Image.Image | None:
    """None unless it is mostly one pale, smoothly shaded surface with darker marks on it."""
    if max(image.size) < _SMALLEST_PHOTO:
        return None
    sample = np.asarray(image.resize((_SAMPLE_SIDE,) * 2, Image.Resampling.NEAREST), np.float32)
    if sample[..., 3].min() < 255:
        return None
    rgb, across = sample[..., :3].reshape(-1, 3), np.linspace(-1, 1, _SAMPLE_SIDE)
    terms = polyvander2d(*np.meshgrid(across, across, indexing="ij"), [_DEGREE] * 2).reshape(
        len(rgb), -1
    )
    is_paper = np.ones(len(rgb), bool)
    for tolerance in (2 * SAME, SAME, SAME / 2):
        weights = np.linalg.lstsq(terms[is_paper], rgb[is_paper])[0]
        light = terms @ weights
        is_paper = distances(rgb, light) <= tolerance
    paper = light.mean(axis=0)
    is_uneven = distances(light, paper).max() > SAME / 2
    is_pale = light.min() > _DARKEST_PAPER and np.ptp(paper) < 2 * SAME
    has_marks = ((light - rgb).max(axis=1) > 2 * SAME).any()
    if not (is_paper.mean() >= _LEAST_PAPER and is_uneven and is_pale and has_marks):
        return None
    pixels = np.array(image)
    down, across = (np.linspace(-1, 1, length) for length in pixels.shape[:2])
    for channel in range(3):
        shade = polygrid2d(down, across, weights[:, channel].reshape(_DEGREE + 1, -1))
        pixels[..., channel] = (pixels[..., channel] * paper[channel] / shade).clip(0, 255)
    return Image.fromarray(pixels)
