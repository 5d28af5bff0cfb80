"""Patterns: the paper's flags, a few solids and sprites, and whatever a user brings."""

from functools import cache
from typing import Annotated, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field, model_validator

from engine.settings import Settings
from resources import FOLDER

Cells = NDArray[np.uint8]
"""States, as (rows, columns) or (layers, rows, columns)."""
Pixels = NDArray[np.uint8]
"""(rows, columns, RGBA), with straight alpha."""
Palette = tuple[Annotated[str, Field(pattern="^(#[0-9a-f]{6})?$")], ...]
"""Each state's colour as #rrggbb. One that is empty or missing is the program's own."""

MOST_STATES = 8
LONGEST_SIDE = 64
LONGEST_SOLID_SIDE = 32
FLAGS = ("mosaic", "border", "tricolor", "swiss", "nordic")
SOLIDS = ("cross", "box")
SPRITES = {
    "heart": ("", "#e5405e", "#ffd6de", "#9c1d3c"),
    "fish": ("", "#f58a1f", "#fff1d6", "#d9481c", "#4a3b6b", "#ffffff"),
    "butterfly": ("", "#5b4bc4", "#59c2f2", "#ffe27a", "#8a6a55", "#e86fc0"),
    "cactus": ("", "#2f9e5b", "#8fdc7e", "#f06292", "#ffd54a", "#a1502c", "#dd8452"),
}
"""Their palettes."""
BUILT_IN = (*FLAGS, *SOLIDS, *SPRITES)
STATE_COLOURS = (
    "#ffffff", "#2f81d6", "#f0b429", "#d1493f", "#5fd3b3", "#c58ae0", "#7a6a3a", "#a9b4c2",
)  # fmt: skip
"""They differ in lightness as well as in hue, so they stay apart for colour-blind eyes."""


class Pattern(Settings):
    name: str = "pattern"
    rows: tuple[str, ...]
    """A digit for each cell. A solid lists one layer's rows after another's."""
    layers: int = Field(1, ge=1)
    palette: Palette = Field((), max_length=MOST_STATES)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len({len(row) for row in self.rows}) != 1 or len(self.rows) % self.layers:
            raise ValueError("the pattern's rows must be equally long")
        digits = set("".join(self.rows))
        if not digits <= set("01234567"):
            raise ValueError(f"a pattern has at most {MOST_STATES} states, 0 to {MOST_STATES - 1}")
        if digits <= {"0"}:
            raise ValueError("the pattern is empty: every cell is 0")
        limit = LONGEST_SIDE if self.layers == 1 else LONGEST_SOLID_SIDE
        if max(self.shape) > limit:
            raise ValueError(f"the pattern is {self.size_text} cells; the limit is {limit} a side")
        return self

    @staticmethod
    def of(cells: ArrayLike, name: str = "pattern", palette: Palette = ()) -> Pattern:
        grid = np.asarray(cells, np.uint8)
        rows = tuple("".join(map(str, row)) for row in grid.reshape(-1, grid.shape[-1]).tolist())
        layers = len(grid) if grid.ndim == 3 else 1
        return Pattern(name=name, rows=rows, layers=layers, palette=palette)

    @property
    def is_built_in(self) -> bool:
        return self.name in BUILT_IN and self == built_in(self.name)

    @property
    def shape(self) -> tuple[int, ...]:
        flat = (len(self.rows) // self.layers, len(self.rows[0]))
        return flat if self.layers == 1 else (self.layers, *flat)

    @property
    def size_text(self) -> str:
        return "×".join(map(str, reversed(self.shape)))

    @property
    def cells(self) -> Cells:
        digits = np.frombuffer("".join(self.rows).encode(), np.uint8)
        return (digits - np.uint8(ord("0"))).reshape(self.shape)

    @property
    def states(self) -> int:
        return int(max(map(max, self.rows))) + 1


class ColourPicture(Settings):
    """A target in full colour, which only regeneration takes. Its background is transparent."""

    name: str = "picture"
    rgba: tuple[Annotated[str, Field(pattern="^([0-9a-f]{8})+$", max_length=8 * LONGEST_SIDE)], ...]
    """A row in each string, with eight hexadecimal digits for each cell."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len({len(row) for row in self.rgba}) != 1 or len(self.rgba) > LONGEST_SIDE:
            raise ValueError(f"a picture has 1 to {LONGEST_SIDE} rows, all equally long")
        if self.pixels[..., 3].max() < 32:
            raise ValueError("the picture is empty: every cell is transparent")
        return self

    @staticmethod
    def of(pixels: Pixels, name: str = "picture") -> ColourPicture:
        return ColourPicture(name=name, rgba=tuple(row.tobytes().hex() for row in pixels))

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self.rgba), len(self.rgba[0]) // 8

    @property
    def palette(self) -> Palette:
        """Its darkest colour alone, which a background must not hide."""
        opaque = self.pixels[self.pixels[..., 3] >= 32]
        return "", f"#{opaque[opaque[:, :3].max(axis=1).argmin(), :3].tobytes().hex()}"

    @property
    def pixels(self) -> Pixels:
        return np.frombuffer(bytes.fromhex("".join(self.rgba)), np.uint8).reshape(*self.shape, 4)


@cache
def built_in(name: str) -> Pattern:
    if name not in SOLIDS:
        text = (FOLDER / "patterns" / f"{name}.txt").read_text(encoding="ascii")
        return Pattern(name=name, rows=tuple(text.split()), palette=SPRITES.get(name, ()))
    if name == "cross":
        return Pattern.of((np.indices((9, 9, 9)) == 4).sum(axis=0) >= 2, name)
    return Pattern.of(np.abs(np.indices((5, 5, 5)) - 2).max(axis=0) == 2, name)


def centred(cells: Cells, shape: tuple[int, ...]) -> Cells:
    """`cells` in the middle of an empty grid; half a cell up and left where it cannot be exact."""
    spare = [outer - inner for outer, inner in zip(shape, cells.shape, strict=True)]
    return np.pad(cells, [(gap // 2, gap - gap // 2) for gap in spare])


def live_box(cells: NDArray[np.generic]) -> tuple[slice, ...]:
    """The smallest box that holds the live cells."""
    axes = range(cells.ndim)
    lines = [np.flatnonzero(cells.any(axis=tuple(set(axes) - {axis}))) for axis in axes]
    return tuple(slice(line[0], line[-1] + 1) if len(line) else slice(0, 0) for line in lines)


def cropped(cells: Cells) -> Cells:
    return cells[live_box(cells)]
