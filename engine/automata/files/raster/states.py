"""Numbers the colours of a small picture, which makes it a pattern."""

import numpy as np
from PIL import ImageColor

from engine.automata.files.raster.choices import Colour
from engine.automata.patterns import STATE_COLOURS, Pattern, Pixels

_OWN_STATES = {ImageColor.getrgb(colour): state for state, colour in enumerate(STATE_COLOURS)}


def hex_of(colour: Colour) -> str:
    return "#" + bytes(colour).hex()


def in_two_states(pattern: Pattern) -> Pattern:
    """A pattern with one live state, as state 1 in the same colour. Any other is unchanged."""
    state, *others = np.unique(pattern.cells[pattern.cells > 0]).tolist()
    if others or state == 1:
        return pattern
    own = dict(enumerate(pattern.palette))
    palette = own.get(0, ""), own.get(state) or STATE_COLOURS[state]
    return Pattern.of(pattern.cells > 0, pattern.name, palette)


def in_own_colours(pixels: Pixels, name: str) -> Pattern | None:
    """A picture that this program exported, with the states that it had."""
    is_clear = pixels[..., 3] == 0
    states = [_OWN_STATES.get(tuple(rgb), -1) for rgb in pixels[~is_clear][:, :3].tolist()]
    if min(states) < int(is_clear.any()) or not any(states):
        return None
    cells = np.zeros(is_clear.shape, np.uint8)
    cells[~is_clear] = states
    return in_two_states(Pattern.of(cells, name))


def numbered(pixels: Pixels, background: Colour | None, name: str) -> Pattern:
    """State 0 is what is transparent, shown as `background`. The rest are in reading order."""
    is_live = pixels[..., 3] > 0
    colours = [(red, green, blue) for red, green, blue, _ in pixels[is_live].tolist()]
    states = {colour: state for state, colour in enumerate(dict.fromkeys(colours), 1)}
    cells = np.zeros(is_live.shape, np.uint8)
    cells[is_live] = [states[colour] for colour in colours]
    return Pattern.of(cells, name, (hex_of(background) if background else "", *map(hex_of, states)))
