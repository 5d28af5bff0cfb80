"""Reliefs, and the mutations of a round object: its profile, flutes, helices, facets and holes.

A pattern round the upright is a sine of a whole number of times the angle, so it has no seam.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from engine.shapes.anatomy.parts import BODY
from engine.shapes.breeding.encoding import (
    ANGLE,
    AXES,
    DISTANCE,
    DISTANCE_XY,
    MOVES,
    SHAPE,
    WIDEN,
    X,
    Y,
    Z,
    input_id,
    surface_output,
    warps_of,
)
from engine.shapes.breeding.groups import TEXTURE
from engine.shapes.breeding.traits import folds_of, gates_on
from engine.shapes.seed import DS_UNIT
from engine.shapes.variation.inventions import kind_of
from engine.shapes.variation.making import Card, Maker, Weights
from engine.shapes.variation.motifs import twist

_COSINE = math.pi / 2
"""As a sine's bias. With it a pattern is the same on both sides of the front."""
_FEW, _MANY = (3, 4, 5, 5, 6), (8, 10, 12, 12, 14, 16)
_FREQUENCY = 36.0
_STEEP = 3.0
_HEIGHTS = ("low ", "", "high ")


def band_cards() -> list[Card]:
    cards = [Card("tiers", 1.0, _tiers)]
    for way in (-1, 1):
        cards += [Card(f"band {at} {way}", 0.8, partial(_band, at=at, way=way)) for at in range(3)]
        cards += [Card(f"end {end} {way}", 0.8, partial(_end, end=end, way=way)) for end in (0, 1)]
    return cards


def profile_cards(sculpts: bool, mirrored: bool) -> list[Card]:
    cards = [Card("lobes", 2.0, _lobes), Card("facets", 2.0, _facets), *band_cards()]
    if sculpts and not mirrored:
        cards += [Card(f"twist {way}", 2.5, partial(_twisted, way=way)) for way in (-1, 1)]
    return cards + [Card("rim", 1.2, _wavy_rim)] * sculpts


def relief_cards(is_round: bool, mirrored: bool, in_voxels: bool, is_thin: bool) -> list[Card]:
    """A thin wall in voxels can only be bent or cut through."""
    plays: dict[str, Callable[[Maker], object]]
    if is_round:
        plays = {"flutes": _flutes, "reeds": _reeds, "rings": _rings, "scales": _scales}
        plays |= {"diamonds": _diamonds} | ({} if mirrored else {"helices": _helices})
    else:
        names = ("rings", "ribs", "slanted ribs", "ripples", "dimples", "diamonds", "scales")
        plays = {name: partial(_ribs, name=name) for name in names}
    if in_voxels and is_thin:
        plays = {"corrugation": _corrugation}
    if in_voxels and not is_round:
        plays.pop("scales", None)  # too fine for them
    if in_voxels:
        for name, least in (("piercings", 1.0), ("lattice bars" if is_round else "lattice", 0.4)):
            plays[name] = partial(_holes, name=name, least=least, is_round=is_round)
    return [Card(name, 3.0 if name == "flutes" else 1.0, play) for name, play in plays.items()]


def _radius(maker: Maker) -> float:
    return max(0.1, float(np.quantile(np.hypot(*maker.points.T[:2]), 0.75)))


def _folds(maker: Maker, usual: tuple[int, ...]) -> int:
    """A multiple of the symmetry that was asked for, or of one that it has."""
    unit = maker.folds or next(filter(None, map(folds_of, maker.genome.groups)), None)
    if not unit:
        return maker.rng.choice(usual)
    return unit * max(1, round(min(usual) / unit + 0.25))


def _wave(maker: Maker, folds: float, rise: float = 0.0) -> int:
    return maker.node("sin", _COSINE, {input_id(maker.genome, ANGLE): folds, Z: rise})


def _arches(maker: Maker, folds: int, rise: float = 0.0) -> int:
    """From 0 at each crease to 1 between."""
    return maker.node("abs", 0.0, {_wave(maker, folds / 2, rise / 2): 1.0})


def _outward(maker: Maker, node: int, depth: float, mean: float = 0.0) -> None:
    """Push the surface away from the upright by `depth` times what `node` is above its `mean`."""
    genome = maker.genome
    node = maker.node("identity", -mean, {node: 1.0}) if mean else node
    if WIDEN in genome.outputs:
        maker.feed(node, {genome.id_of(WIDEN): depth / _radius(maker)})
    elif kind_of(genome):  # only out by its widest part, or it would eat a thin stem
        along = {DISTANCE_XY: 6 / _radius(maker)}
        maker.product("sigmoid", -6.0, along, node, genome.id_of(SHAPE), 5 * depth / DS_UNIT)
    else:
        maker.feed(node, {genome.id_of(SHAPE): depth / DS_UNIT})


def _depth(maker: Maker, folds: int, share: float) -> float:
    """That `share` of the wavelength."""
    return maker.about(min(share * 2 * math.pi * _radius(maker) / folds, 0.07)) * math.sqrt(
        maker.boldness
    )


def _band(maker: Maker, at: int, way: int) -> None:
    node = maker.node("gauss", *maker.placed({Z: 1.0}, 2.0, 0.25 + 0.26 * at))
    _outward(maker, node, way * maker.about(1.05) * _radius(maker) * _gain(maker))
    maker.trait(_HEIGHTS[at] + ("bulge" if way > 0 else "waist"))


def _end(maker: Maker, end: int, way: int) -> None:
    bias, along = maker.placed({Z: 2.0 * end - 1}, 3.5, 0.8)
    node = maker.node("sigmoid", bias, along)
    _outward(maker, node, maker.about(0.6 if way > 0 else -0.45) * _radius(maker) * _gain(maker))
    maker.trait(("wide " if way > 0 else "narrow ") + ("foot", "top")[end])


def _tiers(maker: Maker) -> None:
    node = maker.node("sin", *maker.placed({Z: 1.0}, maker.rng.uniform(4.5, 7)))
    _outward(maker, node, maker.about(0.17) * _radius(maker) * _gain(maker))
    maker.trait("tiers")


def _gain(maker: Maker) -> float:
    """Voxels gain and lose material, which a wall can take less of than a widening."""
    return float(maker.boldness**0.7 * (1.0 if WIDEN in maker.genome.outputs else 0.5))


def _clear_section(maker: Maker) -> None:
    """Lobes and facets take each other's place."""
    groups = (g for g in maker.genome.groups if g.name.endswith((" lobes", " facets")))
    gone = (g for g in groups if not g.pinned and gates_on(maker.genome, g) == set(maker.gates))
    maker.genome = maker.genome.without({node for group in gone for node in group.nodes})


def _lobes(maker: Maker) -> None:
    _clear_section(maker)
    folds = _folds(maker, _FEW)
    _outward(maker, _wave(maker, folds), _depth(maker, folds, 0.14))
    maker.trait(f"{folds} lobes")


def _facets(maker: Maker) -> None:
    _clear_section(maker)
    folds = _folds(maker, (4, 5, 6, 7, 8))
    flatness = -math.log(math.cos(math.pi / max(folds, 3)))
    _outward(maker, _arches(maker, folds), -flatness * _radius(maker), 0.6)
    maker.trait(f"{folds} facets")


def _twisted(maker: Maker, way: int) -> None:
    """A twist does not show on a smooth round thing."""
    if not any(map(folds_of, maker.genome.groups)):
        maker.rng.choice([_lobes, _facets])(maker)
    twist(maker, way * maker.rng.uniform(1.8, 3.4))


def _wavy_rim(maker: Maker) -> None:
    folds, top = _folds(maker, (4, 5, 6, 8)), maker.points[:, 2].max()
    lift = maker.genome.id_of(MOVES[2])
    maker.product("sigmoid", -9 * top, {Z: 9.0}, _wave(maker, folds), lift, maker.about(3.0))
    maker.trait(f"{folds} waves at the rim")


def _flutes(maker: Maker) -> None:
    folds = _folds(maker, _MANY)
    ridges = maker.node("exp", -1.3, {_wave(maker, folds): 1.3})
    _outward(maker, ridges, _depth(maker, folds, 0.26), 0.4)
    _as_relief(maker, f"{folds} flutes")


def _reeds(maker: Maker) -> None:
    folds = _folds(maker, _MANY[:4])
    _outward(maker, _arches(maker, folds), _depth(maker, folds, 0.26), 0.6)
    _as_relief(maker, f"{folds} reeds")


def _helices(maker: Maker) -> None:
    folds = _folds(maker, (3, 4, 5, 6, 8))
    _outward(maker, _wave(maker, folds, maker.sign() * maker.about(22)), _depth(maker, 14, 0.13))
    _as_relief(maker, f"{folds} helices")


def _rings(maker: Maker) -> None:
    _outward(maker, maker.node("sin", 0.0, {Z: maker.about(_FREQUENCY)}), _depth(maker, 16, 0.11))
    _as_relief(maker, "rings")


def _diamonds(maker: Maker) -> None:
    folds = _folds(maker, (6, 7, 8, 9))
    rise = maker.about(0.8 * folds / _radius(maker))
    both = {_arches(maker, folds, way * rise): 0.5 for way in (-1, 1)}
    _outward(maker, maker.node("identity", -0.6, both), _depth(maker, folds, 0.18))
    _as_relief(maker, f"{folds} diamonds")


def _scales(maker: Maker) -> None:
    folds = _folds(maker, (7, 8, 9, 10))
    rows = _rows_of_scales(maker, _arches(maker, folds), maker.about(26))
    _outward(maker, rows, _depth(maker, 14, 0.13))
    _as_relief(maker, f"{folds} scales")


def _rows_of_scales(maker: Maker, arches: int, rise: float) -> int:
    """A sawtooth up the object, whose rows hang in arches."""
    teeth = {maker.node("sin", 0.0, {Z: n * rise, arches: n * 3.0}): 1 / n**1.5 for n in (1, 2)}
    return maker.node("identity", 0.0, teeth)


def _ribs(maker: Maker, name: str) -> None:
    """For any object."""
    genome, rng = maker.genome, maker.rng
    frequency = maker.about(_FREQUENCY)
    depth = maker.about(0.15) * maker.boldness**0.5
    if "ds" in genome.inputs:
        depth = min(depth, 0.12)
    sideways = X if maker.spread[0] > maker.spread[1] else Y
    patterns: dict[str, list[Weights]] = {
        "rings": [{Z: 1.0}],
        "ribs": [{sideways: 1.0}],
        "slanted ribs": [{sideways: maker.sign() * 0.7, Z: 0.7}],
        "ripples": [{DISTANCE: 1.0}],
        "dimples": [{X: 0.8}, {Y: 0.8}, {Z: 0.8}],
        "diamonds": [{X: 0.5, Y: 0.5, Z: 0.6}, {X: -0.5, Y: -0.5, Z: 0.6}],
    }
    if name == "scales":
        waves = {maker.node("sin", 0.0, {axis: 0.36 * frequency}): 0.5 for axis in (X, Y)}
        rows = _rows_of_scales(maker, maker.node("abs", 0.0, waves), 0.8 * frequency)
        maker.feed(rows, {surface_output(genome): depth})
    for direction in patterns.get(name, ()):
        along = {source: weight * frequency for source, weight in direction.items()}
        fed = {surface_output(genome): depth / len(patterns[name]) ** 0.5}
        maker.node("sin", rng.uniform(-math.pi, math.pi), along, fed)
    _as_relief(maker, name)


def _as_relief(maker: Maker, name: str) -> None:
    """It leaves the parts bare, so that a face stays a face."""
    is_on_body = BODY in maker.genome.inputs and not maker.gates
    maker.trait(name, TEXTURE, *[BODY] * is_on_body)


def _corrugation(maker: Maker) -> None:
    """Both sides of a wall move together."""
    along, warps = {Z: maker.about(_FREQUENCY)}, warps_of(maker.genome)
    for axis, output in enumerate(warps[:2]):
        maker.product("sin", 0.0, along, AXES[axis], output, 0.1 / _radius(maker))
    if not warps:
        maker.node("sin", 0.0, along, {maker.genome.id_of(SHAPE): 0.03})
    maker.trait("corrugation", TEXTURE)


def _holes(maker: Maker, name: str, least: float, is_round: bool) -> None:
    """Where a sum of waves is above `least`. The top and the bottom stay whole."""
    low, high = (maker.points[:, 2].min() + np.ptp(maker.points[:, 2]) * at for at in (0.2, 0.82))
    ends = {maker.node("sigmoid", 30 * low, {Z: -30}): -3 * _STEEP}
    ends[maker.node("sigmoid", -30 * high, {Z: 30})] = -3 * _STEEP
    if is_round:
        ends[maker.node("sigmoid", 16 * _radius(maker), {DISTANCE_XY: -30})] = -3 * _STEEP
        folds = _folds(maker, (6, 7, 8))
        rise, name = maker.about(0.75 * folds / _radius(maker)), f"{folds} {name}"
        waves = [_wave(maker, folds, way * rise) for way in (-1, 1)]
    else:
        thinnest = AXES[int(maker.spread.argmin())]
        axes = [axis for axis in AXES if axis != thinnest or least < 1]
        waves = [maker.node("sin", _COSINE, {axis: 24.0}) for axis in axes]
    holes = maker.node("sigmoid", -_STEEP * (least + 0.5), dict.fromkeys(waves, _STEEP) | ends)
    maker.feed(holes, {maker.genome.id_of(SHAPE): -4.0})
    maker.trait(name, TEXTURE)
