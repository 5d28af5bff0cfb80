"""What a person can decide about how a picture is read."""

from dataclasses import dataclass
from typing import Literal

from engine.automata.patterns import LONGEST_SIDE, MOST_STATES
from engine.errors import UserError

Colour = tuple[int, int, int]
Background = Colour | Literal["automatic", "none"]


@dataclass(frozen=True)
class Choices:
    side: int | None = None
    """Cells along the long side."""
    cell_pixels: int | None = None
    """Pixels across one cell, in place of `side`."""
    in_colour: bool = False
    """Whether the result may be in full colour."""
    most_colours: int = MOST_STATES - 1
    """Of a pattern, besides the background."""
    background: Background = "automatic"
    """What is transparent is background in any case."""
    always_crop: bool = False
    """A picture that is scaled loses its empty borders; without this, only if no size is given."""

    def __post_init__(self) -> None:
        if self.side is not None and not 1 <= self.side <= LONGEST_SIDE:
            raise UserError(f"a picture's side is from 1 to {LONGEST_SIDE} cells.")
        if self.cell_pixels is not None and self.cell_pixels < 1:
            raise UserError("a cell is at least one pixel wide.")
        if self.side and self.cell_pixels:
            raise UserError("give the side in cells or the pixels in a cell, but not both.")
