"""What a lesson asks of each chemical in each cell. The rule itself never reads any of it."""

import numpy as np

from engine.automata.chemicals import CHEMICALS
from engine.automata.chemistry.habitat import Habitat
from engine.automata.chemistry.lanes import Floats
from engine.automata.chemistry.tissue import Aim

_ANY = 9.0
"""Beyond what a chemical can reach."""
_LIVING, _LIFELESS, _CLEAR = 0.7, -0.3, -0.4
_LIFE_WEIGHT, _MAP_WEIGHT, _OVERFLOW = 0.6, 0.5, 0.05
_MAP_HEIGHT, _WAVELENGTHS = 0.9, (5, 12)
"""With one wavelength a wound may heal a whole wave out of place."""


def aim_in(habitat: Habitat) -> Aim:
    """What shows is to be the target. The first chemical need only be well above or below life."""
    low, high = habitat.empty() - _ANY, habitat.empty() + _ANY
    body, visible = habitat.body, habitat.visible
    weight = np.zeros(CHEMICALS, np.float32)
    low[body, 0], high[~body, 0], weight[0] = _LIVING, _LIFELESS, _LIFE_WEIGHT
    low[:, visible], high[:, visible], weight[visible] = habitat.wanted, habitat.wanted, 1
    if habitat.problem.is_in_colour:
        # An opacity that is merely near 0 shows as a faint halo.
        is_outside = np.ones(len(low), bool)
        habitat.framed(is_outside)[habitat.box] = False
        low[is_outside, visible.stop - 1], high[is_outside, visible.stop - 1] = -_ANY, _CLEAR
    maps = _body_maps(habitat)[:, : CHEMICALS - visible.stop]
    taught = slice(visible.stop, visible.stop + maps.shape[1])
    low[body, taught], high[body, taught], weight[taught] = maps, maps, _MAP_WEIGHT
    weight /= len(maps)
    empty_loss = float((weight * low.clip(0) ** 2).sum())
    return Aim(low, high, weight, empty_loss, _OVERFLOW / len(maps))


def _body_maps(habitat: Habitat) -> Floats:
    """Slopes and waves along each axis, like an embryo's morphogens and stripes. A rule that
    learns to lay these down can tell its cells apart much sooner than one left to find a way."""
    places = habitat.places[habitat.body]
    places = places - places.mean(axis=0)
    stretch = max(1, habitat.reach / 10 - 1)  # a large body needs a coarser map
    phases = [places * (2 * np.pi / (stretch * wavelength)) for wavelength in _WAVELENGTHS]
    waves = [wave(phase) for phase in phases for wave in (np.sin, np.cos)]
    slopes = places / max(1, np.abs(places).max())
    return np.asarray(_MAP_HEIGHT * np.hstack([slopes, *waves]))
