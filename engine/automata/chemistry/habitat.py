"""A target in its dish: where the first cell goes, what chemicals look like, and wounds."""

from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage

from engine.automata.chemicals import ALIVE, CHEMICALS, RGBA, states_shown
from engine.automata.chemistry.lanes import Floats
from engine.automata.chemistry.tissue import Dish
from engine.automata.patterns import Cells
from engine.automata.problems import Problem

SOLVED_ERROR = 0.06
"""Of a colour picture: the root of the mean square, in premultiplied RGBA from 0 to 1."""
FAINTEST = 0.1
"""A cell of less opacity is empty."""
MOST_PALETTE_COLOURS = 32
Place = tuple[float, ...]


class Wound(NamedTuple):
    """All within `radius` of the line from `start` to `end`, in the dish's cells."""

    start: Place
    end: Place
    radius: float


class Match(NamedTuple):
    score: float
    """From 0 for nothing to 1 for what counts as the target."""
    error: float
    """Wrong cells; in full colour, the RMS error over the target's rectangle."""
    stray: int
    """Visible cells outside that rectangle."""


def premultiplied(pixels: Cells) -> Floats:
    values = np.divide(pixels, 255, dtype=np.float32)
    values[..., :3] *= values[..., 3:]
    return values


class Habitat:
    """Chemicals are (cells of the dish, `CHEMICALS`). Frames leave out the dish's wall."""

    def __init__(self, problem: Problem, room: tuple[int, ...]) -> None:
        """`room` is the shape of a frame, which has the target in its middle."""
        self.problem, self.room, self.shape = problem, room, tuple(side + 2 for side in room)
        corner = [(outer - inner) // 2 for outer, inner in zip(room, problem.shape, strict=True)]
        self.box = tuple(slice(at, at + n) for at, n in zip(corner, problem.shape, strict=True))
        """The target's place in a frame."""
        self.in_view = tuple(slice(max(0, span.start - 2), span.stop + 2) for span in self.box)
        assert problem.target
        picture = problem.target[1]
        self._states = states_shown(picture)
        if problem.is_in_colour:
            shown = premultiplied(picture)
        else:
            shown = (picture[..., None] == self._states).astype(np.float32)
        self.visible = slice(1, 1 + shown.shape[-1])
        """The chemicals that show."""
        self.wanted = np.zeros((np.prod(self.shape), shown.shape[-1]), np.float32)
        self.framed(self.wanted)[self.box] = shown
        self.target = np.zeros((*room, *picture.shape[len(room) :]), np.uint8)
        self.target[self.box] = picture
        self.places = np.indices(self.shape, np.float32).reshape(len(room), -1).T - 1
        """Of each cell of the dish, in a frame."""
        self.is_seen = self.wanted.max(axis=1) >= FAINTEST
        seen = self.places[self.is_seen].astype(int)
        away = ((seen * len(seen) - seen.sum(axis=0)) ** 2).sum(axis=1)
        self.origin: tuple[int, ...] = tuple(seen[away.argmin()].tolist())
        self.reach = int(np.abs(seen - self.origin).max())
        """The fewest steps in which it can grow."""
        strides = np.cumprod([1, *self.shape[:0:-1]], dtype=np.int64)
        around = np.array([*product((-1, 0, 1), repeat=len(room) - 1)]) @ strides[1:]
        self.dish = Dish(np.pad(np.ones(room, np.uint8), 1).ravel(), strides, around)

    def framed(self, values: NDArray[np.generic]) -> NDArray[np.float32]:
        """A view, shaped like a frame, of anything that has a row for each cell of the dish."""
        whole = values.reshape(*self.shape, *values.shape[1:])
        return whole[(slice(1, -1),) * len(self.shape)]  # type: ignore[return-value]

    def flat_view(self, values: Floats) -> Floats:
        """Of anything shaped like a frame, what is in view; of a solid, an upright slice."""
        values = values[self.in_view]
        if len(self.room) == 2:
            return values
        thinner = 1 + int(np.argmin(self.room[1:]))
        middle = self.origin[thinner] - self.in_view[thinner].start
        return np.moveaxis(values, thinner, 0)[middle, ::-1]

    def empty(self) -> Floats:
        return np.zeros((len(self.places), CHEMICALS), np.float32)

    def plant(self, chemicals: Floats, place: tuple[int, ...] | None = None) -> Floats:
        cell = np.ravel_multi_index(tuple(np.add(place or self.origin, 1)), self.shape)
        chemicals[cell] = 1
        chemicals[cell, self.visible] = 0
        return chemicals

    def zygote(self) -> Floats:
        return self.plant(self.empty())

    def cut(self, chemicals: Floats, wound: Wound) -> Floats:
        offsets = self.places - np.array(wound.start, np.float32)
        along = np.subtract(wound.end, wound.start)
        if along.any():
            share = ((offsets * along).sum(axis=1) / (along @ along)).clip(0, 1)
            offsets = offsets - share[:, None] * along
        chemicals[np.einsum("ij,ij->i", offsets, offsets) <= wound.radius**2] = 0
        return chemicals

    def wound_at(self, centre: ArrayLike, share: float) -> Wound:
        """A round one that removes `share` of the target's visible cells."""
        squares = np.sort(((self._seen_places - np.asarray(centre)) ** 2).sum(axis=1))
        place = tuple(np.asarray(centre, float).tolist())
        return Wound(place, place, float(squares[int(share * len(squares))]) ** 0.5 * (1 - 1e-5))

    def random_wound(self, rng: np.random.Generator, share: float = 0.25) -> Wound:
        """Half are centred on the organism, and half anywhere in its rectangle."""
        low, high = self._seen_places.min(axis=0), self._seen_places.max(axis=0)
        centre = self._random_cell(rng) if rng.random() < 0.5 else rng.uniform(low, high)
        return self.wound_at(centre + rng.uniform(-0.5, 0.5, len(centre)), share)

    def random_slash(self, rng: np.random.Generator) -> Wound:
        """Right across, as a person drags."""
        through = self._random_cell(rng)
        along = rng.normal(size=len(through)) * max(self.room)
        ends = (tuple((through + way * along).tolist()) for way in (-1, 1))
        return Wound(next(ends), next(ends), self.knife * rng.uniform(0.7, 1.3))

    @property
    def knife(self) -> float:
        """The radius of a wound that is dragged."""
        return max(1.0, max(self.problem.shape) / 12)

    def frame(self, chemicals: Floats) -> Cells:
        """States, or in full colour `Pixels`."""
        shown = self.framed(chemicals)[..., self.visible]
        if not self.problem.is_in_colour:
            frame, most = np.zeros(self.room, np.uint8), np.full(self.room, 0.5, np.float32)
            for state, amount in zip(self._states, np.moveaxis(shown, -1, 0), strict=True):
                frame[amount > most] = state
                np.maximum(most, amount, out=most)
            return frame
        pixels = np.zeros((*self.room, len(RGBA)), np.uint8)
        is_there = shown[..., 3] >= FAINTEST
        values = shown[is_there].clip(0, 1)
        if len(palette := self._pixel_art_colours):
            distances = ((values[:, None] - premultiplied(palette)) ** 2).sum(axis=2)
            pixels[is_there] = palette[distances.argmin(axis=1)]
        else:
            values[:, :3] /= values[:, 3:]
            pixels[is_there] = np.rint(255 * values.clip(0, 1))
        return pixels

    def match(self, frame: Cells) -> Match:
        is_there = (frame[..., 3] if self.problem.is_in_colour else frame) > 0
        stray = int(np.count_nonzero(is_there) - np.count_nonzero(is_there[self.box]))
        if not self.problem.is_in_colour:
            wrong = int(np.count_nonzero(frame != self.target))
            return Match(1 - wrong / int(np.count_nonzero(frame | self.target)), wrong, stray)
        wanted = self.framed(self.wanted)[self.box]
        error = float(np.mean((premultiplied(frame[self.box]) - wanted) ** 2)) ** 0.5
        # A faint or sparse picture is that near to an empty dish already.
        of_nothing = float(np.mean(wanted**2)) ** 0.5
        enough = min(SOLVED_ERROR, of_nothing / 3)
        score = np.clip((of_nothing - error) / (of_nothing - enough), 0, 1)
        return Match(float(score / (1 + stray / len(self._seen_places))), error, stray)

    def touches_wall(self, chemicals: Floats) -> bool:
        """If so, it may do otherwise in a larger dish."""
        is_alive = self.framed(chemicals[:, 0]) > ALIVE
        inner = is_alive[(slice(1, -1),) * len(self.room)]
        return bool(np.count_nonzero(is_alive) > np.count_nonzero(inner))

    @cached_property
    def body(self) -> NDArray[np.bool_]:
        """The cells that are to live. Growth cannot jump a gap, so blank ones join the pieces."""
        touching = np.ones((3,) * len(self.room), bool)
        seen = self.is_seen.reshape(self.shape)
        body = seen | ndimage.binary_closing(seen, touching)
        while (pieces := ndimage.label(body, touching))[1] > 1:
            joined = pieces[0] == pieces[0][tuple(np.add(self.origin, 1))]
            gap, nearest = ndimage.distance_transform_edt(~joined, return_indices=True)
            far = np.unravel_index(np.where(body & ~joined, gap, np.inf).argmin(), self.shape)
            line = np.linspace(far, nearest[(slice(None), *far)], int(gap[far]) + 2)
            bridge = np.zeros_like(body)
            bridge[tuple(np.rint(line).astype(int).T)] = True
            body |= ndimage.binary_dilation(bridge)
        return np.asarray(body.ravel())

    def _random_cell(self, rng: np.random.Generator) -> Floats:
        return np.asarray(rng.choice(self._seen_places))

    @cached_property
    def _seen_places(self) -> Floats:
        return np.asarray(self.places[self.is_seen])

    @cached_property
    def _pixel_art_colours(self) -> Cells:
        """If it has few, and no soft edge, each cell shows the nearest of them."""
        pixels = self.target.reshape(-1, len(RGBA))
        colours = np.unique(pixels * (pixels[:, 3:] > 0), axis=0)
        is_crisp = len(colours) <= MOST_PALETTE_COLOURS and np.isin(colours[:, 3], (0, 255)).all()
        return np.asarray(colours if is_crisp else colours[:0])


@lru_cache(maxsize=4)
def habitat_of(problem: Problem, room: tuple[int, ...] | None = None) -> Habitat:
    """By default, the one in which a rule is taught, judged and shown."""
    margin = 6 if problem.dimensions == 2 else 4
    return Habitat(problem, room or tuple(side + 2 * margin for side in problem.shape))
