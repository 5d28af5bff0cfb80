"""A run's history in memory and on disk: what is kept whole, what is thinned, what is unsaved."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from engine.evolution.population import PLACES, Individual
from engine.files import real
from engine.projects.history import Checkpoint, Generation, Timeline
from engine.projects.store import Changes, Store

RECENT_INDIVIDUALS, RECENT_LINKS = 20_000, 4_000_000
MOST_WAYPOINTS = 32
"""Checkpoints that exist only to shorten a replay."""


class Archive:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.generations = {generation.id: generation for generation in store.generations()}
        # An interrupted `add` leaves strays whose ids the next generation will need.
        newest = len(self.generations)
        self.family = {i.id: i for i in store.individuals() if i.birth_generation <= newest}
        """Champions, a person's choices, whole galleries, and their ancestors. It only grows."""
        self._checkpoints = store.checkpoint_ids() & self.generations.keys()
        self._pinned = set(map(int, store.meta().get("pinned", [])))
        self._recent: dict[int, Checkpoint] = {}
        self._changes = Changes()
        for generation in self.generations.values():
            if not all(key in self.family for key in (generation.champion, *generation.chosen)):
                raise ValueError(f"generation {generation.number} names a missing individual")

    def add(self, checkpoint: Checkpoint, chosen: Sequence[Individual]) -> None:
        """What it names is kept before it, so that Ctrl+C at any moment leaves a sound project."""
        generation = checkpoint.generation
        self.remember(checkpoint)
        unjudged = [each for each in checkpoint.individuals if each.fitness is None]
        for individual in (checkpoint.champion, *chosen, *unjudged):
            self.keep(individual)
        if generation.origin != "search" or unjudged or checkpoint.is_unfinished:
            self.pin(checkpoint)
        self._changes.generations.append(generation)
        self.generations[generation.id] = generation

    def remember(self, checkpoint: Checkpoint) -> None:
        self._recent.pop(checkpoint.generation.id, None)
        self._recent[checkpoint.generation.id] = checkpoint
        most = min(RECENT_INDIVIDUALS, RECENT_LINKS // max(1, int(checkpoint.generation.links)))
        while len(self._recent) > max(2, most // len(checkpoint.individuals)):
            del self._recent[next(iter(self._recent))]

    def find(self, key: int) -> Individual | None:
        """Among the kept, or in the recent generations: first the one in which it was born."""
        birth = self._recent.get(key // PLACES)
        populations = [birth] if birth else list(self._recent.copy().values())[::-1]
        everyone = (individual for recent in populations for individual in recent.individuals)
        return self.family.get(key) or next((i for i in everyone if i.id == key), None)

    def parent_of(self, individual: Individual) -> Individual | None:
        """Safe to call from another thread."""
        return self.find(individual.parents[0]) if individual.parents else None

    def keep(self, individual: Individual) -> None:
        """Keep it for good, with as much of its main line as is still at hand."""
        ancestor: Individual | None = individual
        while ancestor and ancestor.id not in self.family:
            self._changes.individuals.append(ancestor)
            self.family[ancestor.id] = ancestor
            ancestor = self.parent_of(ancestor)

    def pin(self, checkpoint: Checkpoint) -> None:
        """Keep a whole generation for good: replay cannot repeat what a person did."""
        self._checkpoint(checkpoint)
        self._pinned.add(checkpoint.generation.id)
        self._changes.meta["pinned"] = sorted(self._pinned)

    def at_hand(self, generation: Generation) -> Checkpoint | None:
        key = generation.id
        if key in self._recent:
            return self._recent[key]
        if key in self._checkpoints:
            return self._changes.checkpoints.get(key) or self.store.checkpoint(generation)
        return None

    def timeline_to(self, generation: Generation) -> Timeline:
        line = [generation]
        while line[-1].previous:
            line.append(self.generations[line[-1].previous])
        return Timeline(reversed(line))

    def save(self, head: Checkpoint, meta: dict[str, Any], path: Path | None = None) -> None:
        """Write what is new; with `path`, to a new file that is used from then on."""
        self._checkpoint(head)
        self._thin_out(head.generation.id)
        self._changes.meta |= meta
        if path is None or (self.store.path and real(path) == real(self.store.path)):
            self.store.write(self._changes)
        else:
            self.store.move_to(path, self._changes)
        self._changes = Changes()

    def _checkpoint(self, checkpoint: Checkpoint) -> None:
        if checkpoint.generation.id not in self._checkpoints:
            self._changes.checkpoints[checkpoint.generation.id] = checkpoint
            self._checkpoints.add(checkpoint.generation.id)

    def _thin_out(self, head: int) -> None:
        """Drop the waypoints whose loss lengthens a replay least."""
        waypoints = [1, *sorted(self._checkpoints - self._pinned - {head}), len(self.generations)]
        while len(waypoints) > MOST_WAYPOINTS + 2:
            gaps = range(1, len(waypoints) - 1)
            dropped = waypoints.pop(min(gaps, key=lambda i: waypoints[i + 1] - waypoints[i - 1]))
            self._checkpoints.remove(dropped)
            self._changes.checkpoints[dropped] = None
