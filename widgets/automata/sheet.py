"""What is on the pattern editor's sheet. It never changes: each stroke gives a new one."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from PIL import Image

from engine.automata.files.pattern_files import DRAWING
from engine.automata.files.raster.choices import Colour
from engine.automata.files.raster.states import hex_of
from engine.automata.patterns import (
    LONGEST_SIDE,
    MOST_STATES,
    Cells,
    ColourPicture,
    Palette,
    Pattern,
    Pixels,
)
from engine.automata.pictures import palette_with
from engine.errors import UserError


class _Stroke(NamedTuple):
    """In terms that suit the same picture at another size and in other colours."""

    box: tuple[float, float, float, float]
    """Top, left, bottom and right, from 0 to 1."""
    colour: Colour | None


@dataclass(frozen=True, eq=False)
class Sheet:
    opened: Pattern | ColourPicture
    palette: Palette
    """To paint with. For a picture in full colour, its main colours."""
    whole: Cells | Pixels
    """The grid is a window on this, so making it smaller and then larger loses nothing."""
    shape: tuple[int, int]
    strokes: tuple[_Stroke, ...] = ()

    @classmethod
    def of(cls, pattern: Pattern | ColourPicture) -> Self:
        frame = _frame_of(pattern)
        rows, columns = frame.shape[:2]
        whole = np.zeros((LONGEST_SIDE, LONGEST_SIDE, *frame.shape[2:]), np.uint8)
        whole[:rows, :columns] = frame
        palette = pattern.palette if isinstance(pattern, Pattern) else _main_colours(frame)
        return cls(pattern, palette, whole, (rows, columns))

    @property
    def shown(self) -> Cells | Pixels:
        return self.whole[: self.shape[0], : self.shape[1]]

    @property
    def in_colour(self) -> bool:
        return self.whole.ndim == 3

    def pattern(self) -> Pattern | ColourPicture | None:
        """What the grid shows, or None if that is empty."""
        return self._as_pattern(self.shown)

    def everything(self) -> Pattern | ColourPicture | None:
        """With all that is painted, even beyond the grid."""
        painted = np.argwhere(self.whole)[:, :2]
        rows, columns = np.maximum(self.shape, painted.max(axis=0, initial=0) + 1)
        return self._as_pattern(self.whole[:rows, :columns])

    def colour_at(self, row: int, column: int) -> Colour | None:
        """None where it is transparent."""
        if not self.in_colour:
            state = int(self.whole[row, column])
            return self._colour_of(state) if state or any(self.palette[:1]) else None
        red, green, blue, alpha = self.whole[row, column].tolist()
        return (red, green, blue) if alpha else None

    def painted(self, row: int, column: int, state: int) -> Self:
        """Itself, if that changes nothing."""
        rows, columns = self.shape
        box = row / rows, column / columns, (row + 1) / rows, (column + 1) / columns
        after = self._with(_Stroke(box, self._colour_of(state) if state else None), state)
        return self if np.array_equal(after.whole, self.whole) else after

    def cleared(self) -> Self:
        return replace(
            self, whole=np.zeros_like(self.whole), strokes=(_Stroke((0, 0, 1, 1), None),)
        )

    def doubled(self) -> Self:
        whole = self.whole.repeat(2, 0).repeat(2, 1)[:LONGEST_SIDE, :LONGEST_SIDE]
        return replace(self, whole=whole, shape=(2 * self.shape[0], 2 * self.shape[1]))

    def moved_to(self, pattern: Pattern | ColourPicture) -> Self:
        """Its strokes, painted again on another reading of the same picture."""
        sheet = self.of(pattern)
        inks = palette_with(sheet.palette)[1:].astype(int)
        for stroke in self.strokes:
            state = ((inks - stroke.colour) ** 2).sum(axis=1).argmin() + 1 if stroke.colour else 0
            sheet = sheet._with(stroke, int(state))
        return sheet

    def _with(self, stroke: _Stroke, state: int) -> Self:
        edges = np.multiply(stroke.box, self.shape * 2).round().astype(int)
        top, left = np.minimum(edges[:2], np.subtract(self.shape, 1))
        bottom, right = np.maximum(edges[2:], (top + 1, left + 1))
        whole = self.whole.copy()
        paint = (*stroke.colour, 255) if self.in_colour and stroke.colour else state
        whole[top:bottom, left:right] = paint
        return replace(self, whole=whole, strokes=(*self.strokes, stroke))

    def _colour_of(self, state: int) -> Colour:
        red, green, blue = palette_with(self.palette)[state].tolist()
        return red, green, blue

    def _as_pattern(self, frame: Cells | Pixels) -> Pattern | ColourPicture | None:
        if np.array_equal(frame, _frame_of(self.opened)):
            return self.opened
        try:
            if self.in_colour:
                return ColourPicture.of(frame, DRAWING)
            return Pattern.of(frame, DRAWING, self.palette)
        except UserError:
            return None


def _frame_of(pattern: Pattern | ColourPicture) -> Cells | Pixels:
    return pattern.cells if isinstance(pattern, Pattern) else pattern.pixels


def _main_colours(pixels: Pixels) -> Palette:
    visible = pixels[pixels[..., 3] > pixels[..., 3].max() // 2]
    reduced = Image.fromarray(visible[None, :, :3]).quantize(MOST_STATES - 1, kmeans=2)
    colours, counts = np.unique(np.asarray(reduced.convert("RGB"))[0], axis=0, return_counts=True)
    return ("", *map(hex_of, colours[np.argsort(-counts)].tolist()))
