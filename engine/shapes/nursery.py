"""Fills a gallery: makes candidates, and keeps those that are sound and unlike the others."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.cppn.blending import blend
from engine.cppn.genome import Genome
from engine.errors import UserError
from engine.evolution.gallery_search import Child, GallerySearch
from engine.evolution.mutation import Breeder
from engine.evolution.search import Search
from engine.evolution.settings import Rates
from engine.progress import Progress, stage
from engine.shapes.breeding.encoding import FUNCTIONS, gates_of, is_mirrored
from engine.shapes.breeding.groups import with_inferred_groups
from engine.shapes.screens import Glance, pose_of, sketch_of
from engine.shapes.variation.inheritance import tamed, with_pins_of, with_symmetry
from engine.shapes.variation.inventions import CREATURE, kind_of
from engine.shapes.variation.strain import SculptStrains, Strains
from engine.shapes.variation.variator import SCREEN, Parent, Variator
from engine.shapes.workspace import Workspace
from engine.threads import spread

_ROUNDS, _STRICT_ROUNDS, _FEWEST_TRIES = 12, 1, 2
_CROSSING_ROUNDS = 5
_STRAIN, _STRAIN_BESIDE_KEPT, _LEVEL = 2.4, 3.2, 0.012
_GROWTH = 1.03
"""How much more strained than its parent a child may be, once that is at the limit."""
_SAME_LOOK = 0.9
"""An IoU above which two forms are hard to tell apart, at the usual strength."""
_REPLACED_RELIEFS = 0.1
"""The most of a gallery in which a parent's relief gives way to another."""


class _Candidate(NamedTuple):
    child: Child
    sketch: Glance


class ShapeNursery:
    rates = Rates(
        add_node=0.2,
        delete_node=0.03,
        add_link=0.4,
        delete_link=0.03,
        number=0.15,
        redraw_share=0.0,
        sigma=0.2,
        toggle=0.0,
        new_activation=0.0,
        activations=FUNCTIONS,
        response=1.0,
    )

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.seed, self.layout = workspace, workspace.seed, workspace.layout
        self.inputs, self.outputs = self.layout.places, self.layout.outputs
        self.original, self._variation = workspace.original, workspace.variation
        kind = SculptStrains if workspace.sculpts else Strains
        self._strains = kind(workspace.painted, workspace.is_round, workspace.region)

    def adopted(self, genome: Genome) -> Genome:
        self.layout.check(genome)
        for gate in gates_of(genome).values():
            self.workspace.painted.ramp(gate)
        return with_inferred_groups(genome)

    def offspring(
        self,
        parents: Sequence[Genome],
        count: int,
        breeder: Breeder,
        rng: random.Random,
        progress: Progress,
    ) -> list[Child]:
        workspace, variation = self.workspace, self._variation
        if not workspace.sculpts:
            self.seed.at(SCREEN, stage(progress, 0, 0))
        variator = Variator(workspace, breeder, rng)
        gates = [gate for parent in parents for gate in gates_of(parent).values()]
        gates += filter(None, [workspace.region])
        bases = [self._base(parent, gates) for parent in parents]
        sketches = [self._glance(base) for base in bases]
        prepared = [self._prepared(*each, rng) for each in zip(bases, sketches, strict=True)]
        reliefs = round(count * variation.texture)
        # The first few keep their parent's form. More would look alike.
        plain = min(reliefs, 3 * len(parents))
        found = self._forms(prepared, sketches, count - plain, variator, rng, progress)
        # Where parts all but touch, few new forms are sound. Reliefs fill the tiles that are left.
        plain = count - len(found)
        reliefs = max(reliefs, plain)
        found += [self._unchanged(prepared, sketches, n, variator, rng) for n in range(plain)]
        children = [each.child for each in found]
        order = sorted(range(count), key=lambda n: (kind_of(children[n].genome) != CREATURE, n))
        for turn, place in enumerate(order[::-1][:reliefs]):
            child = children[place]
            parent = self._prepared(child.genome, found[place].sketch, rng)
            replacing = turn < int(_REPLACED_RELIEFS * count) and reliefs > 1
            children[place] = child._replace(genome=variator.with_relief(parent, replacing))
        return [
            child._replace(genome=tamed(child.genome, bases[child.parents[0]], workspace.region))
            if parents
            else child
            for child in children
        ]

    def _glance(self, genome: Genome) -> Glance:
        return (pose_of if self.workspace.sculpts else sketch_of)(self.workspace, genome)

    def _base(self, parent: Genome, gates: list[str]) -> Genome:
        is_mirror = self.layout.mirrored or kind_of(parent) == CREATURE
        layout = self.layout._replace(mirrored=is_mirror)
        genome = parent = layout.fitted(parent, gates)
        if self.original and (pull := self._variation.pull_back):
            genome = with_pins_of(blend(self.original, parent, 1 - pull), parent)
        folds = self._variation.symmetry or 1
        return with_symmetry(genome, folds) if folds > 1 else genome

    def _prepared(self, genome: Genome, sketch: Glance, rng: random.Random) -> Parent:
        points = sketch.points(rng)
        if is_mirrored(genome):
            points[:, 0] = np.abs(points[:, 0])
        return Parent(genome, points)

    def _inherited(
        self,
        prepared: list[Parent],
        turn: int,
        variator: Variator,
        rng: random.Random,
        may_cross: bool = True,
    ) -> tuple[Parent, tuple[int, ...]]:
        """With several parents, every child has two."""
        main = turn % len(prepared)
        others = [other for other in range(len(prepared)) if other != main and may_cross]
        positions = (main, *rng.sample(others, min(1, len(others))))
        if (
            kind_of(prepared[main].genome) == CREATURE
            and kind_of(prepared[positions[-1]].genome) != CREATURE
        ):
            positions = positions[::-1]  # a lamp can take ears, but a creature cannot take a shade
        parent = variator.inherited(
            prepared[positions[0]], prepared[positions[1]] if others else None
        )
        genome = parent.genome
        for each in prepared:
            genome = with_pins_of(genome, each.genome)
        return parent._replace(genome=genome), positions

    def _unchanged(
        self,
        prepared: list[Parent],
        parents: list[Glance],
        turn: int,
        variator: Variator,
        rng: random.Random,
    ) -> _Candidate:
        """With only what it inherits; from one parent, if the traits of two do not go together."""
        stock, positions = self._inherited(prepared, turn, variator, rng)
        main, like = prepared[positions[0]], parents[positions[0]]
        genome = self._strains.eased(stock.genome, main, max(_STRAIN, self._strains.of(*main)))
        if genome and (len(positions) == 1 or self._glance(genome).is_sound(like, like, 1.3)):
            return _Candidate(Child(genome, positions), like)
        genome = main.genome
        for each in prepared:
            genome = with_pins_of(genome, each.genome)
        return _Candidate(Child(genome, positions[:1]), like)

    def _forms(
        self,
        prepared: list[Parent],
        parents: list[Glance],
        count: int,
        variator: Variator,
        rng: random.Random,
        progress: Progress,
    ) -> list[_Candidate]:
        """With parents, there may be fewer than `count`."""
        strength, strains = self._variation.strength, self._strains
        norm = self._glance(self.original) if self.original else None
        usual = _STRAIN if self.workspace.painted.kept is None else _STRAIN_BESIDE_KEPT
        inherited = [_GROWTH * min(strains.of(*parent), 3 * _STRAIN) for parent in prepared]
        passed: list[_Candidate] = []
        spare: list[_Candidate] = []
        turn = 0
        for attempt in range(_ROUNDS):
            if len(passed) >= count:
                break
            late = max(0, attempt - _STRICT_ROUNDS + 1)
            slack, caution = 1 + 0.3 * strength + 0.15 * late, 0.92**late
            same_look = 1 - (1 - _SAME_LOOK) * min(1, 0.2 + 1.6 * strength) * 0.6**late
            children = []
            for _ in range(max(_FEWEST_TRIES, count - len(passed))):
                progress(len(passed) / count)
                turn += 1
                if not prepared:
                    children.append(Child(variator.founder()))
                    continue
                stock, positions = self._inherited(
                    prepared, turn - 1, variator, rng, attempt < _CROSSING_ROUNDS
                )
                parent = prepared[positions[0]]
                bred = variator.reshaped(stock, caution)
                limit = max(usual * slack, inherited[positions[0]])
                genome = bred if attempt == _ROUNDS - 1 else strains.eased(bred, parent, limit)
                if genome and strains.sole_tilt(parent, genome) < _LEVEL * slack:
                    children.append(Child(genome, positions))
            sketches = spread(self._glance, [child.genome for child in children])
            for child, sketch in zip(children, sketches, strict=True):
                others = [*parents, *(candidate.sketch for candidate in passed)]
                like = parents[child.parents[0]] if parents else None
                if sketch.is_sound(like, norm, slack) and all(
                    sketch.overlap(other) < same_look for other in others
                ):
                    passed.append(_Candidate(child, sketch))
                elif sketch.is_passable:
                    spare.append(_Candidate(child, sketch))
        if len(passed) + len(spare) < (min(1, count) if prepared else count):
            raise UserError("These parents give no viable children; pull back or choose others.")
        return (passed + spare)[:count]


def nursery_of(search: Search) -> ShapeNursery:
    """For a script that has a run's search in hand."""
    assert isinstance(search, GallerySearch) and isinstance(search.nursery, ShapeNursery)
    return search.nursery
