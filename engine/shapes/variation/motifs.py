"""Mutations that stretch, bend and swell a whole object, and those that pose one of its parts."""

import math
from functools import partial

import numpy as np

from engine.cppn.genome import GeneGroup
from engine.shapes.anatomy.parts import BODY, LEGS, Anatomy, Part
from engine.shapes.breeding.encoding import (
    AXES,
    DISTANCE,
    DISTANCE_XY,
    LENGTH,
    MOVES,
    RELIEF,
    SIZE,
    TILT,
    TURN,
    TWIST,
    X,
    Y,
    Z,
    warps_of,
)
from engine.shapes.breeding.evaluation import NO_DS, probe, program_of
from engine.shapes.breeding.groups import FORM, PART
from engine.shapes.breeding.traits import amount_of, gates_on, scaled, with_amount
from engine.shapes.seed import DS_UNIT, HALF_SIZE
from engine.shapes.solids.mesh import Points
from engine.shapes.variation.making import Card, Maker

SWELLINGS = _PLUMPNESS, _BILLOWS, _STOUT, _LEAN = "plumpness", "billows", "stout body", "lean body"
_DISTANCE = 0.075
"""How far a motif moves the surface at the usual strength."""
_PLACES = (("inner", "outer"), ("front", "rear"), ("low", "high"))
_BUILDS = (("slim", "wide"), ("short", "long"), ("squat", "tall"))
_POSES = {SIZE: (-0.45, 0.5), LENGTH: (-0.55, 0.6), TILT: (-0.55, 0.55), TURN: (-0.55, 0.6)}
_POSE_LIMITS = {SIZE: (-0.8, 1.0), LENGTH: (-0.9, 1.05), TILT: (-1.1, 1.1), TURN: (-1.1, 1.1)}


def form_cards(mirrored: bool, is_round: bool, sculpts: bool, has_parts: bool) -> list[Card]:
    """A round object keeps only those that act along the upright."""
    local = 0.25 if has_parts else 1.0  # a slab that is changed alone can melt a face
    cards, axis = [], 2 if is_round else None
    for way in (-1, 1):
        for along in (2,) if is_round else range(3):
            cards.append(Card(f"build {along} {way}", 0.7, partial(_stretch, axis=along, way=way)))
        for end in (0, 1):
            play = partial(_lengthen, end=end, way=way, axis=axis)
            cards.append(Card(f"lengthen {end} {way}", 0.6 * local, play))
        if not (is_round and sculpts):
            cards.append(Card(f"taper {way}", 1.0, partial(_taper, way=way, axis=axis)))
            for at in range(3):
                cards.append(
                    Card(
                        f"swell {at} {way}", 0.7 * local, partial(_swell, at=at, way=way, axis=axis)
                    )
                )
        if not is_round:
            cards.append(Card(f"bend {way}", 0.8, partial(_bend, way=way)))
            cards.append(Card(f"lean {way}", 0.6, partial(_lean, way=way)))
        if not (is_round or mirrored):
            cards.append(Card(f"twist {way}", 0.7, partial(twist, angle=way * 1.2)))
    if not is_round:
        cards += [Card("waves", 0.9 * local, _waves), Card("lumps", 0.9 * local, _lumps)]
    return cards


def billow_cards(weight: float) -> list[Card]:
    """They swell the surface in place, so they show even where kept paint holds the form still."""
    cards = [Card(f"billows {n}", weight / 2, partial(_billows, frequency=n)) for n in (7, 11, 16)]
    return [Card("plump", weight, _plump), *cards]


def part_cards(anatomy: Anatomy, mirrored: bool, names: list[str]) -> list[Card]:
    cards = []
    for part in (anatomy.parts[name] for name in names):
        poses = [SIZE, LENGTH] + [TILT, TURN] * (not part.is_grounded)
        for pose in poses[: 3 if mirrored and len(part.limbs) == 1 else 4]:
            for way in (0, 1):
                # Growing shows more than shrinking, and a small part shows little else.
                weight = (3.0 if pose in (SIZE, LENGTH) else 1.2) * (1 if way else 0.5)
                weight *= 0.25 if pose == LENGTH and part.name == "head" else 1
                play = partial(_pose, part=part, pose=pose, way=way)
                cards.append(Card(f"{part.name} {pose} {way}", weight, play))
    if names == list(anatomy.parts) and names:
        for way in (-1, 1):
            cards.append(Card(f"body {way}", 0.8, partial(_girth, way=way)))
    return cards


def _pose(maker: Maker, part: Part, pose: str, way: int) -> None:
    """A trait that the parent has already goes further, rather than being doubled."""
    genome, name = maker.genome, f"{part.name} {pose}"
    emphasis = 0.72 if part.share > 0.15 else 1.4 if part.share < 0.012 else 1.0
    emphasis *= 0.8 if part.name == LEGS and pose == SIZE else 1
    change = maker.about(_POSES[pose][way] * emphasis * maker.boldness**0.7)
    if (group := _known(maker, name, part.name)) is None:
        maker.node("identity", 1.0, {}, {genome.id_of(pose): np.clip(change, *_POSE_LIMITS[pose])})
        maker.trait(name, PART, part.name)
    elif not group.pinned:
        amount = np.clip(amount_of(genome, group) + change, *_POSE_LIMITS[pose])
        maker.genome = with_amount(genome, group, float(amount))


def _known(maker: Maker, name: str, *gates: str) -> GeneGroup | None:
    named = (group for group in maker.genome.groups if group.name == name)
    return next((g for g in named if gates_on(maker.genome, g) == {*gates, *maker.gates}), None)


def twist(maker: Maker, angle: float) -> None:
    """From the bottom to the top. Only Sculpt can twist by any angle."""
    genome, angle = maker.genome, maker.about(angle * maker.boldness**0.7)
    if group := _known(maker, TWIST):
        amount = amount_of(genome, group)
        more = math.copysign(angle, amount) if TWIST in genome.outputs else 0.7 * amount
        maker.genome = genome if group.pinned else with_amount(genome, group, amount + more)
        return
    if TWIST in genome.outputs:
        low, height = maker.points[:, 2].min(), max(np.ptp(maker.points[:, 2]), 0.1)
        maker.node("identity", -low / height, {Z: 1 / height}, {genome.id_of(TWIST): angle})
        maker.trait("twist")
        return
    bias, along = maker.placed({Z: 1.0}, 0.8, 0.1)
    maker.product("sin", bias, along, Y, warps_of(genome)[0], angle)
    maker.product("sin", bias, along, X, warps_of(genome)[1], -angle)
    _finish(maker, "twist")


def _stretch(maker: Maker, axis: int, way: int) -> None:
    middle = maker.centre[axis] if maker.gates else 0.0
    maker.node("identity", -middle, {AXES[axis]: 1.0}, {warps_of(maker.genome)[axis]: 3.0 * way})
    _finish(maker, f"{_BUILDS[axis][way > 0]} build", most=1.3)


def _lengthen(maker: Maker, end: int, way: int, axis: int | None) -> None:
    axis = maker.long_axis() if axis is None else axis
    bias, along = maker.placed({AXES[axis]: 1.0}, 3.0, 0.3 + 0.42 * end)
    maker.node("sigmoid", bias, along, {warps_of(maker.genome)[axis]: 2.5 * way})
    place = (
        ("middle", "sides") if axis == 0 else ("front", "rear") if axis == 1 else ("bottom", "top")
    )
    _finish(maker, f"{'stretched' if way > 0 else 'squashed'} {place[end]}", most=1.4)


def _bend(maker: Maker, way: int) -> None:
    axis = maker.long_axis()
    bias, along = maker.placed({AXES[axis]: 1.0}, 0.6, 0.5)
    maker.node("gauss", bias, along, {warps_of(maker.genome)[_across(maker, axis)]: 12.0 * way})
    _finish(maker, "arch" if way > 0 else "sag")


def _lean(maker: Maker, way: int) -> None:
    bias, along = maker.placed({Z: 1.0}, 0.5, 0.05)
    sideways = _across(maker, 2)
    maker.node("square", bias, along, {warps_of(maker.genome)[sideways]: way})
    _finish(maker, "side lean" if sideways == 0 else "backward lean" if way > 0 else "forward lean")


def _waves(maker: Maker) -> None:
    axis = maker.long_axis()
    bias, along = maker.placed({AXES[axis]: 1.0}, 2.4)
    maker.node("sin", bias, along, {warps_of(maker.genome)[_across(maker, axis)]: 1.0})
    _finish(maker, "waves", 0.7)


def _swell(maker: Maker, at: int, way: int, axis: int | None) -> None:
    axis = maker.long_axis() if axis is None else axis
    _widen(maker, "sigmoid", *maker.placed({AXES[axis]: 1.0}, 2.6, 0.2 + 0.3 * at), axis, 12 * way)
    place = "" if at == 1 else f"{_PLACES[axis][at // 2]} "
    _finish(maker, place + ("bulge" if way > 0 else "waist"), 0.75, 1.5)


def _taper(maker: Maker, way: int, axis: int | None) -> None:
    axis = maker.long_axis() if axis is None else axis
    _widen(maker, "square", *maker.placed({AXES[axis]: 1.0}, 1.0, 0.5), axis, way)
    _finish(maker, "flare" if way > 0 else "taper", 0.85, 1.5)


def _widen(
    maker: Maker, function: str, bias: float, along: dict[int, float], axis: int, size: float
) -> None:
    for other in {0, 1, 2} - {axis}:
        maker.product(function, bias, along, AXES[other], warps_of(maker.genome)[other], size)


def _girth(maker: Maker, way: int) -> None:
    """Of the body alone."""
    depth = way * maker.about(0.5 if way > 0 else 0.25) * min(maker.boldness, 1.0)
    maker.node("identity", 1.0, {}, {maker.genome.id_of(RELIEF): depth})
    maker.trait(_STOUT if way > 0 else _LEAN, FORM, BODY)


def _plump(maker: Maker) -> None:
    maker.node("identity", 1.0, {}, {maker.genome.id_of(RELIEF): min(0.33 * maker.boldness, 0.5)})
    maker.trait(_PLUMPNESS)


def _billows(maker: Maker, frequency: float) -> None:
    depth = min(0.2 * maker.boldness, 0.25)
    waves = [{axis: maker.rng.gauss(0, 1) for axis in AXES} for _ in range(2)]
    for wave in waves:
        along = {axis: frequency * each / math.hypot(*wave.values()) for axis, each in wave.items()}
        maker.node("sin", maker.rng.uniform(-3, 3), along, {maker.genome.id_of(RELIEF): depth})
    maker.node("identity", 1.0, {}, {maker.genome.id_of(RELIEF): 0.7 * depth})
    maker.trait(_BILLOWS)


def _lumps(maker: Maker) -> None:
    """Nodes on random mixes of the inputs, which find what the other motifs cannot."""
    for output in warps_of(maker.genome):
        sources = maker.rng.sample([*AXES, *AXES, DISTANCE, DISTANCE_XY], 3)
        bias, along = maker.placed({source: maker.rng.gauss(0, 1) for source in sources}, 1.9)
        maker.node("sin", bias, along, {output: 1.0})
    _finish(maker, "lumps", 0.8)


def _across(maker: Maker, axis: int) -> int:
    return maker.rng.choice([other for other in range(maker.mirrored, 3) if other != axis])


def bulk_motion(points: Points, moved: Points, free: Points) -> tuple[Points, float]:
    """The best fit of `moved` by shift + scale × point, which changes nothing one can see."""
    centre, drift = points.mean(axis=0) * free, moved.mean(axis=0) * free
    scale = ((points - centre) * (moved - drift)).sum() / (((points - centre) ** 2).sum() + 1e-9)
    return drift - scale * centre, float(scale)


def _finish(maker: Maker, name: str, emphasis: float = 1.0, most: float = 4.0) -> None:
    """Scale it until it moves the surface by the chosen distance, or `most` times at the usual."""
    genome, points = maker.trait(name), maker.points
    group = max(genome.groups, key=lambda each: each.nodes)
    program = program_of(genome, NO_DS)
    slots, moved = probe(program, points)[0], np.zeros((3, len(points)))
    ids = [node.id for node in genome.nodes]
    for source, target, weight, _ in genome.links:
        if source in group.nodes and target in warps_of(genome):
            value = slots[len(genome.inputs) + ids.index(source)]
            moved[warps_of(genome).index(target)] += DS_UNIT * weight * value
    shift, scale = bulk_motion(points, moved.T, np.array([not maker.mirrored, 1, 1]))
    size = math.sqrt(((moved.T - shift - scale * points) ** 2).sum(axis=1).mean()) + 1e-9
    extent = min(1.0, 1.3 * float(np.ptp(points, axis=0).max()) / (2 * HALF_SIZE))
    factor = min(maker.about(_DISTANCE * emphasis * extent) / size, most) * maker.boldness
    # Warp's outputs say where a place is read from, and what they spread out grows without bound.
    maker.genome = scaled(genome, group, factor if MOVES[0] in genome.outputs else -0.75 * factor)
