"""An organism at one moment, with the wounds that it has had, and films of it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.automata.chemistry.habitat import Habitat, Match, Wound, habitat_of
from engine.automata.chemistry.lanes import Floats
from engine.automata.chemistry.layers import Layers, Unrolled
from engine.automata.chemistry.tissue import node_values
from engine.automata.chemistry.trial import GROWN_AT, HEALING_STEPS, grown
from engine.automata.patterns import Cells
from engine.automata.problems import Problem
from engine.cppn.genome import Genome
from engine.progress import Progress, stage, unwatched

MOST_STEPS = 10_000
FILM_STEPS = GROWN_AT + HEALING_STEPS


@dataclass(frozen=True, eq=False)
class Life:
    genome: Genome
    layers: Layers
    habitat: Habitat
    step: int
    chemicals: Floats
    wounds: tuple[tuple[int, Wound], ...] = ()
    """Each with its step."""

    @staticmethod
    def begun(genome: Genome, problem: Problem, room: tuple[int, ...] | None = None) -> Life:
        problem.check(genome)
        habitat = habitat_of(problem, room) if room else habitat_of(problem)
        return Life(genome, Unrolled(genome).layers, habitat, 0, habitat.zygote())

    @cached_property
    def frame(self) -> Cells:
        return self.habitat.frame(self.chemicals)

    @cached_property
    def match(self) -> Match:
        return self.habitat.match(self.frame)

    @cached_property
    def verdict(self) -> str:
        error = self.match.error
        if self.habitat.problem.is_in_colour:
            return f"error {error:.3f}"
        return f"{error:,} wrong" if error else "exact"

    def at(self, step: int, progress: Progress = unwatched) -> Life:
        """Going back forgets the wounds that came later."""
        if step < self.step:
            return self._lived_again(
                [each for each in self.wounds if each[0] <= step], step, progress
            )
        later = grown(self.layers, self.habitat, self.chemicals, step - self.step, progress)
        return replace(self, step=step, chemicals=later)

    def wounded(self, wounds: Iterable[Wound]) -> Life:
        chemicals, record = self.chemicals.copy(), list(self.wounds)
        for wound in wounds:
            self.habitat.cut(chemicals, wound)
            record.append((self.step, wound))
        return replace(self, chemicals=chemicals, wounds=tuple(record))

    def under(self, genome: Genome, progress: Progress = unwatched) -> Life:
        """What another rule would have made of it by now. Of a long life, only the end counts."""
        skipped = max(0, self.step - FILM_STEPS)
        wounds = [
            (step - skipped, wound)
            for step, wound in self.wounds
            if not skipped or step - skipped >= GROWN_AT
        ]
        other = replace(self, genome=genome, layers=Unrolled(genome).layers)
        return other._lived_again(wounds, self.step - skipped, progress)

    def node_map(self, node: int) -> Floats:
        """What a node computes at each cell of a frame."""
        ids = [each.id for each in self.genome.nodes]
        slot = -1 - node if node < 0 else int(Unrolled(self.genome).slots[ids.index(node)])
        return self.habitat.framed(
            node_values(self.layers, self.habitat.dish, self.chemicals, slot)
        )

    def _lived_again(self, wounds: list[tuple[int, Wound]], until: int, progress: Progress) -> Life:
        life = replace(self, step=0, chemicals=self.habitat.zygote(), wounds=())
        for step, wound in wounds:
            life = life.at(step, progress).wounded([wound])
        return life.at(until, progress)


def lived(
    life: Life, steps: Iterable[int], wound: Wound | None, progress: Progress = unwatched
) -> Iterator[Life]:
    """At each of `steps`, which rise. `wound` is made at step `GROWN_AT`."""
    steps = list(steps)
    for step in steps:
        share = stage(progress, life.step / max(1, steps[-1]), step / max(1, steps[-1]))
        if wound and life.step < GROWN_AT <= step:
            life = life.at(GROWN_AT, share).wounded([wound])
        yield (life := life.at(step, share))


def usual_wound(habitat: Habitat) -> Wound:
    """A quarter of it, from the upper right; of a solid, from the front too."""
    corner = [span.stop - 1 for span in habitat.box]
    corner[-2] = habitat.box[-2].start
    return habitat.wound_at(np.add(habitat.origin, corner) / 2, 0.25)


def growing_steps(habitat: Habitat) -> int:
    """About as long as it takes to grow."""
    return 31 * min(3, 1 + habitat.reach // 10)
