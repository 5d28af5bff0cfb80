"""Objects from nothing: turned things such as lamps and bottles, and mirrored creatures.

A turned thing is full where its squared radius at that height is more than a point's, and each of
its traits adds a section to that. A creature is a sum of soft spheroids.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from engine.cppn.genome import Genome
from engine.shapes.breeding.encoding import AXES, DISTANCE, DISTANCE_XY, SHAPE, Z
from engine.shapes.breeding.evaluation import CREASE_SOFTENING
from engine.shapes.breeding.groups import FORM, FRAME
from engine.shapes.breeding.traits import scaled
from engine.shapes.settings import Place
from engine.shapes.variation.making import Card, Maker

TURNED, CREATURE = "turned", "creature"
FLOOR = -0.745
"""Between two layers of voxels at the usual resolutions."""
_PER_SQUARE, _PER_BLOB = 17.0, 2.4
_LEDGE = 0.035
"""The height over which a section ends."""
_CORE = 0.002


def kind_of(genome: Genome) -> str | None:
    return next((group.name for group in genome.groups if group.role == FRAME), None)


def _frame(maker: Maker, kind: str) -> None:
    shape = maker.genome.id_of(SHAPE)
    maker.node("relu", FLOOR, {Z: -1.0}, {shape: -400.0})
    if kind == TURNED:
        maker.node("square", 0.0, {DISTANCE_XY: 1.0}, {shape: -_PER_SQUARE})
    maker.node(
        "identity", 1.0, {}, {shape: -(_CORE * _PER_SQUARE if kind == TURNED else _PER_BLOB / 2)}
    )
    maker.trait(kind, FRAME)


def _section(maker: Maker, name: str, low: float, high: float, first: float, last: float) -> None:
    """A drum or a cone. Heights are above the floor, and the other two are radii."""
    low, high, slope = low + FLOOR, high + FLOOR, (last**2 - first**2) / (high - low)
    incoming = {Z: slope}
    for way, at, radius in ((1, low, first), (-1, high, last)):
        incoming[maker.node("relu", way * at, {Z: -way})] = -(radius**2) / _LEDGE - abs(slope)
    maker.node("relu", first**2 - slope * low, incoming, {maker.genome.id_of(SHAPE): _PER_SQUARE})
    maker.trait(name)


def _ball(
    maker: Maker, name: str, at: float, radius: float, half: float, dome: bool = False
) -> None:
    """Its middle is `at` above the floor. A dome is only the upper half."""
    at += FLOOR
    incoming = {maker.node("square", -at / half, {Z: 1 / half}): -(radius**2)}
    if dome:
        incoming[maker.node("relu", at, {Z: -1.0})] = -(radius**2) / _LEDGE
    maker.node("relu", radius**2, incoming, {maker.genome.id_of(SHAPE): _PER_SQUARE})
    maker.trait(name)


def _sharpness(radius: float) -> float:
    """Its surface is as crisp as the gallery's voxels can show."""
    return min(max(radius / 0.02, 2.5), 9)


def _blob(maker: Maker, name: str, centre: Place, radius: float, half: Place = (0, 0, 0)) -> None:
    """A spheroid that reaches `half` from its centre, whose height is above the floor."""
    middle, sharpness = np.add(centre, (0, 0, FLOOR)), _sharpness(radius)
    softening = CREASE_SOFTENING * bool(middle[0])  # the mirrored x is rounded off
    middle[0] = math.hypot(middle[0], softening)
    gain, length = sharpness / radius**2, math.hypot(*half)
    incoming = {maker.node("square", 0.0, {DISTANCE: 1.0}): -gain}
    incoming |= dict(zip(AXES, (2 * gain * middle).tolist(), strict=True))
    if length:
        axis = np.divide(half, length)
        along = maker.node(
            "square", -float(axis @ middle), dict(zip(AXES, axis.tolist(), strict=True))
        )
        incoming[along] = gain * (1 - (radius / length) ** 2)
    bias = sharpness - gain * (float(middle @ middle) + softening**2)
    maker.node("sigmoid", bias, incoming, {maker.genome.id_of(SHAPE): _PER_BLOB})
    maker.trait(name)


def _lamp(maker: Maker) -> None:
    u = maker.rng.uniform
    _ball(maker, "foot", 0, u(0.25, 0.36), u(0.08, 0.16))
    _section(maker, "stem", 0, 1.1, 0.075, 0.075)
    _ball(maker, "belly", u(0.3, 0.45), u(0.1, 0.26), u(0.15, 0.3))
    if maker.rng.random() < 0.65:
        _section(maker, "shade", u(0.8, 0.95), u(1.35, 1.48), u(0.45, 0.58), u(0.16, 0.3))
    else:
        _ball(maker, "shade", 1.0, u(0.48, 0.6), u(0.35, 0.48), dome=True)


def _bottle(maker: Maker) -> None:
    u = maker.rng.uniform
    shoulder, radius, neck = u(0.55, 0.9), u(0.24, 0.36), u(0.085, 0.11)
    if maker.rng.random() < 0.55:
        _section(maker, "body", 0, shoulder - _LEDGE, radius * u(0.8, 1), radius)
        _ball(maker, "shoulder", shoulder, radius, u(0.15, 0.35), dome=True)
    else:
        _ball(maker, "body", shoulder * 0.5, radius * 1.45, shoulder * 0.65)
    _section(maker, "neck", shoulder * 0.8, 1.45, neck, neck)
    _ball(maker, "lip", u(1.36, 1.42), u(0.08, 0.12), 0.06)


def _chess_piece(maker: Maker) -> None:
    u, neck = maker.rng.uniform, maker.rng.uniform(0.85, 1.0)
    _ball(maker, "foot", 0.05, u(0.3, 0.36), 0.14)
    _section(maker, "stem", 0, neck + 0.15, u(0.2, 0.26), 0.08)
    _ball(maker, "collar", neck, u(0.2, 0.27), 0.055)
    if maker.rng.random() < 0.4:
        _section(maker, "crown", neck + 0.12, neck + 0.4, 0.12, u(0.24, 0.3))
    else:
        _ball(maker, "head", neck + 0.26, u(0.17, 0.23), u(0.2, 0.26))


def _mushroom(maker: Maker) -> None:
    u, height = maker.rng.uniform, maker.rng.uniform(0.55, 0.9)
    _section(maker, "stem", 0, height + 0.1, u(0.17, 0.24), u(0.1, 0.14))
    _ball(maker, "bulb", 0.1, u(0.1, 0.2), 0.2)
    _ball(maker, "cap", height, u(0.45, 0.68), u(0.3, 0.52), dome=True)


def _goblet(maker: Maker) -> None:
    u, bowl = maker.rng.uniform, maker.rng.uniform(0.55, 0.8)
    _ball(maker, "foot", 0, u(0.3, 0.38), 0.1)
    _section(maker, "stem", 0, bowl + 0.1, 0.08, 0.075)
    _ball(maker, "knop", bowl * u(0.4, 0.7), u(0.1, 0.15), 0.08)
    _section(maker, "bowl", bowl, u(1.25, 1.45), 0.06, u(0.38, 0.5))


def _beast(maker: Maker) -> None:
    u = maker.rng.uniform
    legs, body, long, head = u(0.18, 0.45), u(0.2, 0.27), u(0.36, 0.46), u(0.16, 0.23)
    back, neck = legs + 0.7 * body, u(0.15, 0.3)
    _blob(maker, "body", (0, 0.08, back), body, (0, long, 0))
    for name, y in (("forelegs", 0.08 - 0.6 * long), ("hind legs", 0.08 + 0.6 * long)):
        _blob(maker, name, (0.16, y, 0.3 * legs), u(0.08, 0.1), (0, 0, 0.9 * legs + 0.06))
    _face(maker, (0, 0.02 - long, back + neck), head)
    _blob(maker, "tail", (0, 0.15 + long, back + 0.15), u(0.06, 0.09), (0, 0.12, u(0.1, 0.24)))


def _bird(maker: Maker) -> None:
    u, body = maker.rng.uniform, maker.rng.uniform(0.28, 0.36)
    _blob(maker, "body", (0, 0.05, body + 0.03), body, (0, u(-0.25, 0), u(0.3, 0.42)))
    _blob(maker, "feet", (0.18, -0.08, 0.02), 0.085, (0.04, -0.2, 0))
    _blob(
        maker, "wings", (body + 0.08, 0.08, body + 0.15), 0.085, (u(0.1, 0.28), 0.1, u(-0.25, 0.2))
    )
    _blob(maker, "tail", (0, body + 0.12, 0.28), 0.09, (0, 0.24, u(0, 0.15)))
    _face(maker, (0, -0.12, 2 * body + 0.2), u(0.18, 0.24), has_ears=False)


def _figure(maker: Maker) -> None:
    u, legs, body = maker.rng.uniform, maker.rng.uniform(0.2, 0.36), maker.rng.uniform(0.2, 0.27)
    _blob(maker, "body", (0, 0, legs + 0.22), body, (0, 0, 0.31))
    _blob(maker, "legs", (0.16, -0.02, 0.3 * legs), u(0.095, 0.12), (0, 0, legs + 0.04))
    _blob(maker, "arms", (body + 0.1, -0.03, legs + 0.33), 0.075, (0.2, -0.04, u(-0.18, 0.16)))
    _face(maker, (0, -0.02, legs + 0.69), u(0.2, 0.26))


def _face(maker: Maker, centre: Place, radius: float, has_ears: bool = True) -> None:
    u, (_, y, z) = maker.rng.uniform, centre
    _blob(maker, "head", centre, radius)
    _blob(maker, "snout", (0, y - radius, z - 0.04), u(0.06, 0.1), (0, u(0.1, 0.17), 0.02))
    _blob(maker, "eyes", (0.58 * radius, y - 0.72 * radius, z + 0.4 * radius), 0.05)
    if has_ears:
        half = (u(0.02, 0.1), 0.02, u(0.08, 0.2))
        _blob(
            maker, "ears", (0.14 + half[0] / 2, y + 0.04, z + 0.7 * (radius + half[2])), 0.06, half
        )


_TURNED = (_lamp, _bottle, _chess_piece, _mushroom, _goblet)
_CREATURES = (_beast, _bird, _figure)


def _found(maker: Maker, kind: str, build: Callable[[Maker], None]) -> None:
    _frame(maker, kind)
    build(maker)


def founder_cards(with_creatures: bool) -> list[Card]:
    """A creature's key ends in its kind, as it needs a mirrored genome."""
    kinds = [(TURNED, _TURNED), (CREATURE, _CREATURES * with_creatures)]
    return [
        Card(f"{build.__name__} {kind}", 1.0, partial(_found, kind=kind, build=build))
        for kind, builds in kinds
        for build in builds
    ]


def invention_cards(genome: Genome) -> list[Card]:
    if kind_of(genome) == TURNED:
        cards = [Card(name, 0.8, partial(_add_ball, name=name)) for name in _BALLS]
        return cards + [Card(name, 1.0, partial(_add_section, name=name)) for name in _SECTIONS]
    cards = [Card(name, 0.9, partial(_add_blob, name=name)) for name in _BLOBS]
    for group in genome.groups:
        if group.role == FORM and not group.pinned:
            for way in (-1, 1):
                play = partial(_resize, node=group.nodes[-1], way=way)
                weight = 1.0 if way > 0 and group.name != "body" else 0.25
                cards.append(Card(f"resize {group.name} {way}", weight, play))
    return cards


_BALLS = {"collar": (0.27, 0.05), "bead": (0.2, 0.13), "bulge": (0.27, 0.25), "brim": (0.45, 0.05)}
_SECTIONS = {
    "plinth": (0.45, 0.42),
    "skirt": (0.5, 0.15),
    "drum": (0.33, 0.33),
    "cup": (0.12, 0.45),
}
_BLOBS = ("horns", "hump", "wings", "crest", "spikes")


def _add_ball(maker: Maker, name: str) -> None:
    radius, half = map(maker.about, _BALLS[name])
    _ball(
        maker, name, maker.rng.uniform(0.15, 0.9) * float(np.ptp(maker.points[:, 2])), radius, half
    )


def _add_section(maker: Maker, name: str) -> None:
    height, (first, last) = float(np.ptp(maker.points[:, 2])), map(maker.about, _SECTIONS[name])
    low = {"plinth": 0, "skirt": 0, "cup": height - 0.4}.get(
        name, maker.rng.uniform(0.2, 0.6) * height
    )
    _section(maker, name, low, low + maker.about(0.12 if name == "plinth" else 0.36), first, last)


def _add_blob(maker: Maker, name: str) -> None:
    """On the top, the back or the flank."""
    points, u = maker.points - (0, 0, FLOOR), maker.rng.uniform
    top = points[points[:, 2].argmax()]
    trunk = points[points[:, 2] <= max(0.6 * top[2], points[:, 2].min())]
    _, y, z = trunk[(trunk @ (0, 0.8, 1) - 2 * np.abs(trunk[:, 0])).argmax()]
    flank = points[(points @ (1, 0, 0.4)).argmax()]
    places: dict[str, tuple[Place, float, Place]] = {
        "horns": ((0.15, top[1] - 0.05, top[2] - 0.08), 0.055, (u(0.05, 0.2), -0.08, 0.2)),
        "hump": ((0, y - 0.15, z - 0.12), 0.19, (0, 0, 0)),
        "wings": ((flank[0] + 0.1, flank[1] + 0.1, flank[2]), 0.08, (0.26, 0.1, u(0.05, 0.2))),
        "crest": ((0, top[1], top[2] - 0.04), 0.07, (0, u(-0.1, 0.15), 0.2)),
        "spikes": ((0.13, y - 0.1, z - 0.08), 0.055, (0.08, 0.12, 0.22)),
    }
    _blob(maker, name, *places[name])


def _resize(maker: Maker, node: int, way: int) -> None:
    """A blob's sigmoid is its sharpness times (1 − the squared share of its radius)."""
    genome = maker.genome
    [group] = (group for group in genome.groups if node in group.nodes)
    [gene] = (each for each in genome.nodes if each.id == node)
    gain = -min(link.weight for link in genome.links if link[:2] == (group.nodes[0], node))
    sharpness = _sharpness(1 / (0.02 * gain))
    growth = (0.5 if way > 0 else -0.3) * maker.about(maker.boldness**0.7) * sharpness
    resized = genome.with_genes([gene._replace(bias=gene.bias + growth)])
    maker.genome = scaled(resized, group, 1.45 if way > 0 else 0.65)
