"""Fills a gallery: makes candidates, screens them at low resolution, and keeps the most varied."""

import random
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from engine.cppn.blending import blend
from engine.cppn.genome import Genome
from engine.errors import UserError
from engine.evolution.gallery_search import Child, GallerySearch
from engine.evolution.mutation import Breeder, Rates
from engine.evolution.search import Search
from engine.evolution.selection import most_varied
from engine.progress import Progress, stage
from engine.shapes.breeding.encoding import FUNCTIONS
from engine.shapes.breeding.groups import with_inferred_groups
from engine.shapes.breeding.variation import SCREEN, Parent, SculptVariator, Variator
from engine.shapes.screens import Glance, pose_of, sketch_of
from engine.shapes.solids.mesh import Points
from engine.shapes.workspace import USUAL_RESOLUTION, Workspace
from engine.threads import spread

_ROUNDS = 12
_STRICT_ROUNDS = 2
_STRAIN = 2.3
_LEVEL = 0.012
_SAME_LOOK = 0.95
"""An IoU above which two forms cannot be told apart."""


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
        self.inputs, self.outputs = self.layout.inputs, self.layout.outputs
        self.original, self._variation = workspace.original, workspace.variation

    def adopted(self, genome: Genome) -> Genome:
        self.layout.check(genome)
        is_grouped = sum(len(group.nodes) for group in genome.groups) == genome.hidden_count
        return genome if is_grouped else with_inferred_groups(genome)

    def _glance(self, genome: Genome) -> Glance:
        return (pose_of if self.workspace.sculpts else sketch_of)(self.workspace, genome)

    def offspring(
        self,
        parents: Sequence[Genome],
        count: int,
        breeder: Breeder,
        rng: random.Random,
        progress: Progress,
    ) -> list[Child]:
        kind, resolution = Variator, self.workspace.resolution
        if self.workspace.sculpts:
            kind, resolution = SculptVariator, USUAL_RESOLUTION
        else:
            self.seed.at(SCREEN, stage(progress, 0, 0))
        variator = kind(self.layout, self.seed, resolution, breeder, rng)
        bases = [self._base(parent) for parent in parents]
        sketches = [self._glance(base) for base in bases]
        prepared = [
            Parent(base, self._points_on(s, rng)) for base, s in zip(bases, sketches, strict=True)
        ]
        textures = round(count * self._variation.texture) if parents else 0
        forms = self._forms(prepared, sketches, count - textures, variator, rng, progress)
        for turn in range(textures):
            # Once each parent has had a few, more would look alike, so new forms get the rest.
            index = turn % len(prepared)
            parent = prepared[index]
            if turn >= 2 * len(prepared):
                [form] = self._forms(
                    [parent], [sketches[index]], 1, variator, rng, lambda _: progress(1)
                )
                parent = parent._replace(genome=form.genome)
            forms.append(Child(variator.textured(parent, self._variation.strength), (index,)))
        return forms

    def _base(self, parent: Genome) -> Genome:
        if self.original and self._variation.pull_back:
            parent = blend(self.original, parent, 1 - self._variation.pull_back)
        return replace(parent, inputs=self.inputs)

    def _points_on(self, sketch: Glance, rng: random.Random) -> Points:
        points = sketch.points(rng)
        if self.layout.mirrored:
            points[:, 0] = np.abs(points[:, 0])
        return points

    def _forms(
        self,
        prepared: list[Parent],
        parents: list[Glance],
        count: int,
        variator: Variator,
        rng: random.Random,
        progress: Progress,
    ) -> list[Child]:
        distance = 0.25 * 6.0**self._variation.strength
        norm = self._glance(self.original) if self.original else None
        strains = [min(variator.strain(*parent), 3 * _STRAIN) for parent in prepared]
        passed: list[_Candidate] = []
        spare: list[_Candidate] = []
        for attempt in range(_ROUNDS):
            if len(passed) >= count:
                break
            slack = 1 + 0.3 * self._variation.strength + 0.25 * max(0, attempt - _STRICT_ROUNDS + 1)
            children = []
            tries = variator.tries_per_tile * (count - len(passed))
            for turn in range(max(8, round(tries))):
                progress(len(passed) / count)
                child = self._propose(
                    prepared, turn + attempt, distance * rng.uniform(0.75, 1.3), variator, rng
                )
                if not prepared or attempt == _ROUNDS - 1:
                    children.append(child)
                    continue
                parent, inherited = prepared[child.parents[0]], strains[child.parents[0]]
                level = (
                    not self.seed.stands
                    or variator.sole_tilt(parent, child.genome) < _LEVEL * slack
                )
                if level and variator.strain(child.genome, parent.points) < max(
                    _STRAIN * slack, variator.strain_growth * inherited
                ):
                    children.append(child)
            for child, sketch in zip(
                children, spread(self._glance, [m.genome for m in children]), strict=True
            ):
                others = [*parents, *(candidate.sketch for candidate in passed)]
                like = parents[child.parents[0]] if parents else None
                if sketch.is_sound(like, norm, slack) and all(
                    sketch.overlap(o) < _SAME_LOOK for o in others
                ):
                    passed.append(_Candidate(child, sketch))
                elif sketch.is_passable:
                    spare.append(_Candidate(child, sketch))
        pool = passed + spare[: max(0, count - len(passed))]
        if len(pool) < count:
            raise UserError("These parents give no viable children; pull back or choose others.")
        shown = [*parents, *(candidate.sketch for candidate in pool)]
        apart = np.zeros((len(shown), len(shown)))
        for (i, a), (j, b) in combinations(enumerate(shown), 2):
            apart[i, j] = apart[j, i] = 1 - a.overlap(b)
        return [pool[index].child for index in most_varied(apart, len(parents), count)]

    def _propose(
        self,
        prepared: list[Parent],
        turn: int,
        distance: float,
        variator: Variator,
        rng: random.Random,
    ) -> Child:
        if not prepared:
            return Child(variator.founder())
        main, other = turn % len(prepared), rng.randrange(len(prepared))
        if main != other:
            crossed = blend(prepared[main].genome, prepared[other].genome, rng.uniform(0.3, 0.5))
            child = variator.reshaped(Parent(crossed, prepared[main].points), distance * 0.8)
            return Child(child, (main, other))
        return Child(variator.reshaped(prepared[main], distance), (main,))


def nursery_of(search: Search) -> ShapeNursery:
    """For a script that has a run's search in hand."""
    assert isinstance(search, GallerySearch) and isinstance(search.nursery, ShapeNursery)
    return search.nursery
