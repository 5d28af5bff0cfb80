"""Makes one child of a shape: it inherits its parents' traits, and then a card or two is played."""

import random
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.cppn.genome import GeneGroup, Genome
from engine.evolution.mutation import Breeder
from engine.shapes.breeding.groups import PART, TEXTURE
from engine.shapes.breeding.traits import pitch_of, repitched, scaled
from engine.shapes.seed import THIN_WALL
from engine.shapes.solids.mesh import Points
from engine.shapes.variation.carving import carved
from engine.shapes.variation.inheritance import (
    crossed,
    free_traits,
    has_room_for_relief,
    varied,
    with_room,
)
from engine.shapes.variation.inventions import (
    CREATURE,
    TURNED,
    founder_cards,
    invention_cards,
    kind_of,
)
from engine.shapes.variation.making import Card, Maker
from engine.shapes.variation.motifs import billow_cards, form_cards, part_cards
from engine.shapes.variation.ornaments import band_cards, profile_cards, relief_cards
from engine.shapes.workspace import Workspace

SCREEN = 32
"""The resolution at which candidates are tried."""
_SECOND_CARD, _SECOND_BOLDNESS = 0.4, 0.7
_DRIFT = 0.12
"""How far the logarithm of an inherited trait's amount strays."""


class Parent(NamedTuple):
    """A genome, and points on its surface (on the right half, if it is mirrored)."""

    genome: Genome
    points: Points


def _repitch(maker: Maker, group: GeneGroup, factor: float) -> None:
    maker.genome = repitched(maker.genome, group, factor)


class Variator:
    """For one gallery. It plays no card twice until it has run out."""

    def __init__(self, workspace: Workspace, breeder: Breeder, rng: random.Random) -> None:
        self._layout, self._painted = workspace.layout, workspace.painted
        self._seed, self._sculpts, self._region = (
            workspace.seed,
            workspace.sculpts,
            workspace.region,
        )
        self._breeder, self._rng = breeder, rng
        variation, self._is_round = workspace.variation, workspace.is_round
        self._folds = variation.symmetry if self._is_round else None
        self._boldness = 4.5 ** (variation.strength - 0.5)
        self._played: set[str] = set()
        self._parts = self._parts_to_pose()
        self._is_pot = self._sculpts and variation.symmetry != 1 and self._seed.has_round_body

    def founder(self) -> Genome:
        """For a start from nothing."""
        card = self._drawn(founder_cards(with_creatures=not self._is_round))
        mirrored = self._layout.mirrored or card.key.endswith(CREATURE)
        maker = self._maker(
            Parent(self._layout._replace(mirrored=mirrored).replica(), np.zeros((1, 3)))
        )
        card.play(maker)
        return maker.genome

    def inherited(self, main: Parent, other: Parent | None) -> Parent:
        genome, region, rng = main.genome, self._region, self._rng
        if other:
            genome = crossed(genome, replace(other.genome, inputs=genome.inputs), region, rng)
        genome = with_room(genome, region, rng)
        return main._replace(genome=varied(genome, region, _DRIFT * self._boldness, rng))

    def reshaped(self, parent: Parent, caution: float = 1.0) -> Genome:
        """`caution` is below 1 once bolder children have failed."""
        genome = self._played_on(parent, self._form_cards(parent.genome), caution)
        if self._rng.random() < _SECOND_CARD:
            cards, played = self._form_cards(genome), set(self._played)
            genome = self._played_on(
                parent._replace(genome=genome), cards, caution * _SECOND_BOLDNESS
            )
            self._played = played
        return genome

    def with_relief(self, parent: Parent, replacing: bool) -> Genome:
        """A first relief, or a second one, or a deeper or shallower one."""
        genome, layout = parent.genome, self._layout
        own = [group for group in free_traits(genome, self._region) if group.role == TEXTURE]
        if replacing:
            genome, own = genome.without({node for group in own for node in group.nodes}), []
        cards = self._retunings(own) + [
            Card(f"{group.name} pitch {factor}", 1.0, partial(_repitch, group=group, factor=factor))
            for group in own
            for factor in (0.68, 1.3)
            if 18 < pitch_of(genome, group) * factor < 56
        ]
        worn = [group.name.split()[-1] for group in genome.groups if group.role == TEXTURE]
        if has_room_for_relief(genome) or not cards:
            is_thin = layout.seeded and self._seed.wall < THIN_WALL
            is_round = self._is_round or kind_of(genome) == TURNED or self._is_pot
            new = relief_cards(is_round, layout.mirrored, not self._sculpts, is_thin)
            cards += [card for card in new if card.key.split()[-1] not in worn] or new
        return self._played_on(parent._replace(genome=genome), cards, 0.5 if worn else 1.0)

    def _form_cards(self, genome: Genome) -> list[Card]:
        layout, kind, sculpts = self._layout, kind_of(genome), self._sculpts
        own = [g for g in free_traits(genome, self._region) if g.role not in (PART, TEXTURE)]
        cards = [] if kind == CREATURE else self._retunings(own)
        if kind:
            lathed = [
                c for c in profile_cards(False, True) if c.key in ("lobes", "facets", "tiers")
            ]
            names = {group.name for group in genome.groups}
            new = [card for card in invention_cards(genome) if card.key not in names]
            return cards + new + lathed * (kind == TURNED)
        if self._is_round and layout.encoding != "warp":
            cards += profile_cards(sculpts, layout.mirrored)
        if self._is_pot:  # its body stays round
            cards += band_cards()
        elif sculpts and not self._is_round:
            cards += billow_cards(0.4 if self._painted.kept is None else 5.0)
        if layout.encoding != "paper":
            is_round = self._is_round or self._is_pot
            cards += form_cards(layout.mirrored, is_round, sculpts, len(self._parts) > 1)
        elif not self._is_round:
            return [Card("carve", 1.0, partial(carved, seed=self._seed, breeder=self._breeder))]
        return cards + (
            part_cards(self._seed.anatomy, layout.mirrored, self._parts) if sculpts else []
        )

    def _parts_to_pose(self) -> list[str]:
        """Those that the symmetry and the paint leave free."""
        seed, painted = self._seed, self._painted
        if not self._sculpts or self._is_round or (self._layout.mirrored and not seed.symmetric):
            return []
        return [
            name
            for name, part in seed.anatomy.parts.items()
            if painted.freedom_at(np.vstack([limb.points for limb in part.limbs])).mean() > 0.25
        ]

    def _retunings(self, groups: Sequence[GeneGroup]) -> list[Card]:
        def retune(maker: Maker, group: GeneGroup, factor: float) -> None:
            maker.genome = scaled(maker.genome, group, maker.about(factor) ** maker.boldness**0.5)

        return [
            Card(f"{group.name} × {factor}", 0.7, partial(retune, group=group, factor=factor))
            for group in groups
            for factor in ((0.4, 1.7) if self._layout.seeded else (0.3, 2.2))
        ]

    def _drawn(self, cards: list[Card]) -> Card:
        if not (fresh := [card for card in cards if card.key not in self._played]):
            self._played -= {card.key for card in cards}
        cards = fresh or cards
        [card] = self._rng.choices(cards, [card.weight for card in cards])
        self._played.add(card.key)
        return card

    def _played_on(self, parent: Parent, cards: list[Card], caution: float) -> Genome:
        maker = self._maker(parent, caution)
        self._drawn(cards).play(maker)
        return maker.genome

    def _maker(self, parent: Parent, caution: float = 1.0) -> Maker:
        gates, boldness = (self._region,) if self._region else (), self._boldness * caution
        return Maker(*parent, self._breeder.new_node_id, self._rng, boldness, gates, self._folds)
