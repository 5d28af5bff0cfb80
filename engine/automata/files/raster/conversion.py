"""Turns a picture into a pattern or a target in full colour.

The cells come from the first way that suits: exact pixel art, a spoilt copy of pixel art whose
size is given, or scaling. Then the background is taken out, and the colours are kept or merged.
"""

import numpy as np
from PIL import Image

from engine.automata.files.raster.background import (
    WHITE,
    background_of,
    cleared,
    nearest_in,
    plain_background,
    where,
)
from engine.automata.files.raster.choices import Choices, Colour
from engine.automata.files.raster.colours import SAME, count_of, hardened, merged
from engine.automata.files.raster.decoding import Picture
from engine.automata.files.raster.grids import Shape, copied_cells, exact_cells, shape_for
from engine.automata.files.raster.inks import ink_pair
from engine.automata.files.raster.paper import evenly_lit
from engine.automata.files.raster.scaling import ring_of, scaled, without_borders
from engine.automata.files.raster.states import hex_of, in_own_colours, numbered
from engine.automata.patterns import LONGEST_SIDE, MOST_STATES, ColourPicture, Pattern, Pixels
from engine.errors import UserError

USUAL_SIDE = 32
LONGEST_UNSCALED = 40
_LARGEST_PALETTE = 32
"""A picture at its own size with more colours than this is not taken for pixel art."""
_LEAST_CROPPED_ART = 5
"""Cells a side. Fewer are more likely a logo's rectangles."""


def convert(picture: Picture, choices: Choices, notes: list[str]) -> Pattern | ColourPicture:
    if not picture.image.getchannel("A").getbbox():
        raise UserError("the picture is empty: every pixel is transparent.")
    return _Conversion(picture, choices, notes).result()


class _Conversion:
    def __init__(self, picture: Picture, choices: Choices, notes: list[str]) -> None:
        self._picture, self._choices, self._notes = picture, choices, notes
        self._seeks_background = choices.background == "automatic" and not picture.is_cells

    def result(self) -> Pattern | ColourPicture:
        image, shape = self._picture.image, self._wanted_shape()
        art, tolerance = self._art_at(image, shape)
        if art is not None:
            return self._from_art(art, self._background_in(art, tolerance))
        background = None
        if self._seeks_background and (even := evenly_lit(image)):
            image = even
            self._notes.append("Evened out the light on the paper.")
        if self._seeks_background or not isinstance(self._choices.background, str):
            background = ring_of(image, self._choices)
        if max(image.size) > LONGEST_UNSCALED and (not shape or self._choices.always_crop):
            image = without_borders(image, background)
        if image.size != self._picture.image.size:
            self._notes.append("Cropped its empty borders.")
            shape = shape and shape_for(image.size, max(shape))
            art, tolerance = self._art_at(image, shape)
            if art is not None and max(art.shape[:2]) >= _LEAST_CROPPED_ART:
                if background and where(art, background, tolerance).any():
                    background = nearest_in(art, background)
                return self._from_art(art, background)
        usual = max(image.size) if max(image.size) <= LONGEST_UNSCALED else USUAL_SIDE
        return self._from_scaling(image, shape or shape_for(image.size, usual), background)

    def _art_at(self, image: Image.Image, shape: Shape | None) -> tuple[Pixels | None, float]:
        """Its cells if it is pixel art, and how far their colours may be from the true ones."""
        art = self._exact_art(image)
        if shape is None:
            return art, 0
        if art is not None and max(shape) >= max(art.shape[:2]):
            return np.asarray(Image.fromarray(art).resize(shape[::-1], Image.Resampling.NEAREST)), 0
        art = copied_cells(image, shape)
        return None if art is None else hardened(art), SAME

    def _wanted_shape(self) -> Shape | None:
        size, side, cell = self._picture.size, self._choices.side, self._choices.cell_pixels
        if not cell:
            return shape_for(size, side) if side else None
        columns, rows = (max(1, round(length / cell)) for length in size)
        if max(rows, columns) > LONGEST_SIDE:
            raise UserError(
                f"at {cell} pixels a cell, the picture has {columns}×{rows} cells; "
                f"the limit is {LONGEST_SIDE} a side."
            )
        return rows, columns

    def _exact_art(self, image: Image.Image) -> Pixels | None:
        art = np.asarray(image) if self._picture.is_cells else exact_cells(image)
        if art is None or art.shape[:2] != image.size[::-1] or self._picture.is_cells:
            return art
        count = count_of(art if self._choices.in_colour else hardened(art))
        if count <= MOST_STATES:
            return art
        is_hard = np.isin(art[..., 3], (0, 255)).all()
        if count > _LARGEST_PALETTE or not is_hard:
            return None
        return art if ink_pair(image, is_lossy=False) is None else None

    def _background_in(self, art: Pixels, same: float) -> Colour | None:
        """Within `same`, a colour passes for white or black."""
        if self._picture.is_cells and isinstance(self._choices.background, str):
            return None
        found = background_of(art, self._choices.background, 0, same)
        if found or not self._seeks_background or art[..., 3].min() < 128:
            return found
        if count_of(art) == 1:
            return WHITE if where(art, WHITE, 0).all() else None
        if self._choices.in_colour and count_of(art) > MOST_STATES:
            return None
        return plain_background(art, same)

    def _from_art(self, art: Pixels, background: Colour | None) -> Pattern | ColourPicture:
        self._note_size(art, "Read {} pixels as {} cells.")
        name, hard = self._picture.name, hardened(art)
        own = in_own_colours(hard, name) if self._seeks_background else None
        if own and len(set(own.cells.flat) - {0}) <= self._choices.most_colours:
            return own
        live = cleared(hard, background, 0, everywhere=True) if background else hard
        has_room = count_of(art) <= MOST_STATES and _live_count(live) < MOST_STATES
        if self._choices.in_colour and (self._picture.is_cells or not has_room):
            return self._in_colour(self._cleared(art, background), background)
        return self._in_states(live, background)

    def _from_scaling(
        self, image: Image.Image, shape: Shape, background: Colour | None
    ) -> Pattern | ColourPicture:
        pixels, background, is_shaded = scaled(image, shape, background, self._choices)
        self._note_size(pixels, "Scaled from {} pixels to {} cells.")
        if is_shaded and self._choices.in_colour:
            return self._in_colour(pixels, background)
        if is_shaded:
            return self._in_states(hardened(pixels), background, SAME)
        live = hardened(cleared(pixels, background, 0, everywhere=True) if background else pixels)
        if self._choices.in_colour and _live_count(live) > 1:
            return self._in_colour(self._cleared(pixels, background), background)
        if image.getcolors(_live_count(live) + 1) is None:
            self._notes.append(f"Merged its colours into {_live_count(live) + 1} states.")
        return self._in_states(live, background)

    def _cleared(self, pixels: Pixels, background: Colour | None) -> Pixels:
        if background is None:
            return pixels
        return cleared(pixels, background, 0, everywhere=not self._seeks_background)

    def _in_colour(self, pixels: Pixels, background: Colour | None) -> ColourPicture:
        self._note_background(background)
        return ColourPicture.of(pixels, self._picture.name)

    def _in_states(self, pixels: Pixels, background: Colour | None, same: float = 0) -> Pattern:
        """`pixels` are opaque, or transparent for the background."""
        self._note_background(background)
        is_live, before = pixels[..., 3] > 0, _live_count(pixels)
        if not before:
            raise UserError("the picture is empty: all of it is background.")
        pixels = pixels.copy()
        pixels[is_live] = merged(pixels[is_live], self._choices.most_colours, same)
        if (after := _live_count(pixels)) < before:
            self._notes.append(f"Merged {before:,} colours into {after}, for {after + 1} states.")
        return numbered(pixels, background, self._picture.name)

    def _note_size(self, cells: Pixels, sentence: str) -> None:
        sizes = ["{}×{}".format(*size) for size in (self._picture.size, cells.shape[1::-1])]
        if sizes[0] != sizes[1]:
            self._notes.append(sentence.format(*sizes))

    def _note_background(self, background: Colour | None) -> None:
        if background:
            self._notes.append(f"Took {hex_of(background)} as the background.")


def _live_count(pixels: Pixels) -> int:
    return count_of(pixels[pixels[..., 3] > 0])
