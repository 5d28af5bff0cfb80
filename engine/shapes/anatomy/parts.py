"""Gathers a seed's limbs into named parts, such as its ears, which then change together.

The names are guesses from where a limb is. One that fits no guess is named for its place.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.shapes.anatomy.limbs import VOXEL, Limb, limbs_of
from engine.shapes.solids.mesh import Field, Mesh, Points, unit

BODY, LEGS = "body", "legs"
_FEET, _LIPS, _MOST_PARTS = "feet", "lips", 7
_PLACES = (("left", "right"), ("front", "back"), ("bottom", "top"))


@dataclass(frozen=True, eq=False)
class Part:
    name: str
    limbs: tuple[Limb, ...]
    is_grounded: bool
    """Whether it touches the bed."""

    @property
    def share(self) -> float:
        return sum(limb.share for limb in self.limbs)

    @property
    def hip(self) -> float:
        return float(np.mean([limb.joint[2] for limb in self.limbs]))

    @cached_property
    def ramp(self) -> Field:
        return np.asarray(np.maximum.reduce([limb.ramp for limb in self.limbs]))

    @cached_property
    def frames(self) -> list[Points]:
        return list(map(self._frame_of, self.limbs))

    def _frame_of(self, limb: Limb) -> Points:
        """Its pivot, its axis, and the axes that it tilts and turns about. Twins turn apart."""
        outward = limb.joint - np.mean([each.joint for each in self.limbs], axis=0)
        gap, axis = float(np.linalg.norm(outward)), limb.axis
        # Twins that are close grow away from each other.
        pivot = limb.joint - outward * (
            min(1, limb.radius / gap) if 0 < gap < 2.5 * limb.radius else 0
        )
        if self.name == LEGS:
            pivot[2] = self.hip
        side = outward if gap else np.array([1.0, 0, 0])
        is_level = len(self.limbs) == 1 and not limb.is_loop and abs(axis[2]) < 0.8
        tilt = np.cross(axis, [0, 0, 1]) if is_level else side - (side @ axis) * axis
        if np.linalg.norm(tilt) < 0.5 * np.linalg.norm(side):
            tilt = np.cross(axis, [0, 0, 1.0]) + 1e-9
        elif gap and (np.cross(tilt, axis) @ (0, -1, 0.01)) < 0:
            tilt = -tilt
        turn = np.cross(axis, side) if gap else np.array([0, 0, 1.0])
        turn = (
            turn
            if np.linalg.norm(turn) > 0.5 * np.linalg.norm(side)
            else np.array([0, 0, np.sign(side[0])])
        )
        return np.vstack([pivot, axis, unit(np.array([tilt, turn]))])


class Anatomy:
    def __init__(self, mesh: Mesh, is_symmetric: bool, is_round: bool) -> None:
        limbs, self._whole = ([], mesh.vertices) if is_round else limbs_of(mesh, is_symmetric)
        self._bed = self._whole[:, 2].min(initial=1.0) + 1.5 * VOXEL
        self._limbs = limbs
        self._legs = legs = self._standing_on()
        groups = _twins([limb for limb in limbs if not any(limb is leg for leg in legs)])
        self._has_ears = any(len(group) > 1 and group[0].axis[2] > 0.5 for group in groups)
        named = [(self._name_of(group), group) for group in groups]
        joined = {
            kind: tuple(limb for name, group in named if name == kind for limb in group)
            for kind in (_FEET, _LIPS)
        }
        named = [(LEGS, legs), *joined.items(), *(each for each in named if each[0] not in joined)]
        named = [each for each in named if each[1]]
        self.parts: dict[str, Part] = {}
        """Inner ones first: the ears, and then the head that they are on."""
        seen = Counter[str]()
        for name, group in sorted(named[:_MOST_PARTS], key=lambda each: each[1][0].share):
            seen[name] += 1
            name = f"{name} {seen[name]}" if seen[name] > 1 else name
            self.parts[name] = Part(name, group, any(map(self._is_grounded, group)))

    @property
    def names(self) -> tuple[str, ...]:
        """With the body, if it has any part."""
        return (*self.parts, BODY) if self.parts else ()

    def ramp(self, name: str) -> Field:
        return self._body if name == BODY else self.parts[name].ramp

    @cached_property
    def _body(self) -> Field:
        return np.asarray(1 - np.maximum.reduce(list(map(self.ramp, self.parts))))

    def _is_grounded(self, limb: Limb) -> bool:
        return bool(limb.points[:, 2].min() < self._bed)

    def _standing_on(self) -> tuple[Limb, ...]:
        """The limbs that it stands on, if nothing else touches the bed."""
        legs = [limb for limb in self._limbs if self._is_grounded(limb) and limb.axis[2] < -0.3]
        legs = [leg for leg in legs if not any(other.holds(leg) for other in legs)]
        on_bed = sum((leg.points[:, 2] < self._bed).sum() for leg in legs)
        bears_all = on_bed >= 0.97 * (self._whole[:, 2] < self._bed).sum()
        return tuple(legs) if len(legs) > 1 and bears_all else ()

    def _name_of(self, group: tuple[Limb, ...]) -> str:
        limb, low, high = group[0], self._whole.min(axis=0), self._whole.max(axis=0)
        place = (np.mean([each.middle for each in group], axis=0) - low) / (high - low + 1e-9)
        is_vessel = any(each.is_loop for each in self._limbs)
        is_on_head = any(other.holds(limb) and self._is_head(other) for other in self._limbs)
        if limb.is_loop:
            return "handles" if len(group) > 1 else "handle"
        if len(group) > 1:
            if self._is_grounded(limb):
                return _FEET
            if is_on_head and limb.axis[1] < -0.7 and place[2] < 0.85:
                return _LIPS
            if is_on_head or place[2] > 0.75:
                return "horns" if self._is_above_ears(limb) else "ears"
            return "arms" if self._legs else "side parts"
        if is_vessel:
            return "knob" if np.abs(place[:2] - 0.5).max() < 0.15 else "spout"
        if self._is_grounded(limb):
            return "base" if limb.share > 0.1 else "foot"
        if self._is_head(limb):
            return "head"
        if is_on_head or (self._has_ears and place[1] < 0.35 and place[2] > 0.55):
            return "snout" if limb.axis[2] < 0.5 else "crest"
        heads = [other.middle for other in self._limbs if self._is_head(other)]
        if heads and heads[0][:2] @ limb.middle[:2] < 0:
            return "tail"
        axis = int(np.abs(place - 0.5).argmax())
        return _PLACES[axis][int(place[axis] > 0.5)] + " end" * (axis < 2)

    def _is_above_ears(self, limb: Limb) -> bool:
        return any(
            other.share < 0.05
            and other.joint[2] + VOXEL < limb.joint[2]
            and _apart(other.joint, limb.joint) < 0.3
            for other in self._limbs
        )

    def _is_head(self, limb: Limb) -> bool:
        """The stoutest of the large, round limbs that are off the bed."""

        def stoutness(each: Limb) -> float:
            is_fit = each.share > 0.1 and each.radius > 0.15 * each.length and not each.is_loop
            return each.share * (is_fit and not self._is_grounded(each))

        return stoutness(limb) >= max(1e-9, *map(stoutness, self._limbs))


def _twins(limbs: list[Limb]) -> list[tuple[Limb, ...]]:
    groups: list[tuple[Limb, ...]] = []
    while limbs:
        limb, *limbs = limbs
        twin = min(limbs, key=lambda other: _unlikeness(limb, other), default=None)
        if twin is not None and _unlikeness(limb, twin) < 1:
            groups.append((limb, twin))
            limbs = [other for other in limbs if other is not twin]
        else:
            groups.append((limb,))
    return groups


def _unlikeness(one: Limb, other: Limb) -> float:
    """Under 1 for two of a size, at one height, that are side by side or mirror each other."""
    beside, across = (_apart(one.joint * flip, other.joint) for flip in ((1, 1, 1), (-1, 1, 1)))
    return max(
        abs(np.log(one.share / other.share)) / 0.5,
        abs(one.middle[2] - other.middle[2]) / 0.15,
        min(beside / (0.7 * one.length), across / 0.12),
        2.0 * (one.is_loop != other.is_loop),
    )


def _apart(one: Points, other: Points) -> float:
    return float(np.linalg.norm(one - other))
