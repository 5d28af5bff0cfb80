"""Evens out the light on a photograph of a drawing, so that its paper is one colour."""

import numpy as np
from numpy.polynomial.polynomial import polygrid2d, polyvander2d
from numpy.typing import NDArray
from PIL import Image

from engine.automata.files.raster.colours import SAME, distances

_SAMPLE_SIDE = 48
_SMALLEST_PHOTO = 400
_DEGREE = 3
_LEAST_PAPER, _LEAST_RINGING_PAPER = 0.8, 0.4
_INNER, _WHOLE_MARGIN = 0.9, 0.95
_DARKEST_PAPER = 100


def evenly_lit(image: Image.Image) -> Image.Image | None:
    """None unless it is one pale, smoothly shaded surface with darker marks on it: mostly that
    surface, or that all round."""
    if max(image.size) < _SMALLEST_PHOTO:
        return None
    sample = np.asarray(image.resize((_SAMPLE_SIDE,) * 2, Image.Resampling.NEAREST), np.float32)
    if sample[..., 3].min() < 255:
        return None
    rgb, across = sample[..., :3].reshape(-1, 3), np.linspace(-1, 1, _SAMPLE_SIDE)
    terms = polyvander2d(*np.meshgrid(across, across, indexing="ij"), [_DEGREE] * 2).reshape(
        len(rgb), -1
    )
    is_outer = np.abs(across) > _INNER
    is_margin = np.logical_or.outer(is_outer, is_outer).ravel()
    # Lines are soon left out of a fit to all of it, but a solid logo drags that fit along.
    fits = (_fitted(terms, rgb, first) for first in (np.ones_like(is_margin), is_margin))
    weights, is_paper = max(fits, key=lambda fit: fit[1].sum())
    light = terms @ weights
    is_ringed = is_paper[is_margin].mean() >= _WHOLE_MARGIN
    is_enough = is_paper.mean() >= (_LEAST_RINGING_PAPER if is_ringed else _LEAST_PAPER)
    paper = light.mean(axis=0)
    is_uneven = distances(light, paper).max() > SAME / 2
    is_pale = light.min() > _DARKEST_PAPER and np.ptp(paper) < 2 * SAME
    has_marks = ((light - rgb).max(axis=1) > 2 * SAME).any()
    if not (is_enough and is_uneven and is_pale and has_marks):
        return None
    pixels = np.array(image)
    down, across = (np.linspace(-1, 1, length) for length in pixels.shape[:2])
    for channel in range(3):
        shade = polygrid2d(down, across, weights[:, channel].reshape(_DEGREE + 1, -1))
        pixels[..., channel] = (pixels[..., channel] * paper[channel] / shade).clip(0, 255)
    return Image.fromarray(pixels)


def _fitted(
    terms: NDArray[np.floating], rgb: NDArray[np.float32], is_paper: NDArray[np.bool_]
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """The light's weights, and what is paper, from a first guess at that."""
    # Where no paper shows, the light is to go on smoothly, so curved terms have a small price.
    degrees = np.add.outer(range(_DEGREE + 1), range(_DEGREE + 1)).ravel()
    price = np.diag(np.maximum(degrees - 1.0, 0))
    for tolerance in (2 * SAME, SAME, SAME / 2):
        known = terms[is_paper]
        weights = np.linalg.lstsq(known.T @ known + price, known.T @ rgb[is_paper])[0]
        is_paper = distances(rgb, terms @ weights) <= tolerance
    return weights, is_paper
