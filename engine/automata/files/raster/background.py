"""Which colour of an opaque picture is its background."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from engine.automata.files.raster.choices import Background, Colour
from engine.automata.files.raster.colours import distances
from engine.automata.patterns import Pixels

WHITE, BLACK = (255, 255, 255), (0, 0, 0)
_WHOLE_RING = 0.9
_FEW_PIXELS = 0.002


def background_of(pixels: Pixels, wanted: Background, same: float, white: float) -> Colour | None:
    """None if there is none, or if it is what is transparent.

    Colours within `same` of each other are one, and those within `white` of white are white.
    """
    if not isinstance(wanted, str):
        return nearest_in(pixels, wanted)
    # In a large picture, a few rounded corners are not a background.
    if wanted == "none" or (pixels[..., 3] < 128).mean() > (_FEW_PIXELS if same else 0):
        return None
    return _ring(pixels[..., :3], same, white)


def plain_background(pixels: Pixels, same: float) -> Colour | None:
    """For a drawing that nothing rings: white, else black."""
    return next(
        (nearest_in(pixels, plain) for plain in (WHITE, BLACK) if where(pixels, plain, same).any()),
        None,
    )


def nearest_in(pixels: Pixels, colour: Colour) -> Colour:
    flat = pixels.reshape(-1, 4)
    red, green, blue, _ = flat[distances(flat, (*colour, 255)).argmin()].tolist()
    return red, green, blue


def where(pixels: Pixels, colour: Colour, same: float) -> NDArray[np.bool_]:
    return distances(pixels, (*colour, 255)) <= same


def cleared(pixels: Pixels, colour: Colour, same: float, everywhere: bool) -> Pixels:
    """With `colour` transparent: everywhere, or as far as it reaches in from the edge."""
    found = where(pixels, colour, same)
    if not everywhere:
        regions, _ = ndimage.label(np.pad(found, 1, constant_values=True))
        found = regions[1:-1, 1:-1] == regions[0, 0]
    return np.where(found[..., None], np.uint8(0), pixels)


def _ring(rgb: NDArray[np.uint8], same: float, white: float) -> Colour | None:
    border = np.concatenate([rgb[0], rgb[-1], rgb[1:-1, 0], rgb[1:-1, -1]])
    red, green, blue = border[distances(border, np.median(border, axis=0)).argmin()].tolist()
    colour = red, green, blue
    is_ring = distances(border, colour) <= same
    if (distances(rgb, colour) <= same).all():
        return None
    if is_ring.mean() >= _WHOLE_RING:
        return colour
    # A figure may touch the edge. But where white does, this may be a tightly cropped letter H.
    corners = distances(rgb[[0, 0, -1, -1], [0, -1, 0, -1]], colour) <= same
    meets_white = (distances(border[~is_ring], WHITE) <= white).any()
    is_white = distances(np.array(colour), WHITE) <= 2 * white
    return (
        colour if corners.all() and is_ring.mean() > 0.5 and (is_white or not meets_white) else None
    )
