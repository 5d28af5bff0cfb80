"""An island: a pool of rules' tables that breed among themselves, on rings that grow as it ages.

A step on a short ring costs a fraction of one on the whole, and what works there mostly works on
the whole. Children are raced against the pool's median, and survivors are tested again and again,
so that luck does not keep a place.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.automata.patterns import Cells
from engine.automata.rings.bit_slices import ENTRIES, RINGS
from engine.automata.rings.course import NEIGHBOURHOODS, Counts, Course, outputs_of, table_of
from engine.automata.rings.problem import USUAL_CELLS, RingProblem
from engine.automata.rings.ring import random_rings
from engine.cppn.network import Network
from engine.evolution.selection import WEIGHTS
from engine.evolution.settings import Selection
from engine.progress import Progress

OPPOSITE = (1 - NEIGHBOURHOODS) @ (1 << np.arange(7))
"""For each entry of a table, the one that is its mirror image with the states swapped."""
LADDER = ((1, 0.2, 2), (5, 0.3, 2), (60, 0.46, 2), (160, 0.6, 4), (300, 0.8, 4), (np.inf, 1.0, 8))
"""Each rung's last age, its share of the usual ring, and the most blocks of starts in a race."""
_SHORTEST, _MASTERED, _MISLEADING = 15, 0.985, 0.1
_CHILDREN, _CROSSED, _ONE_MORE_FLIP = 64, 0.3, 0.4
_MOST_STARTS = 10_000
"""Until a survivor has met so many, each round tests it on another block."""
_EASY_DENSITIES, _FOOTHOLD, _LEEWAY = (0.2, 0.8), 0.8, 0.4
_ROUND_NANOSECONDS = 1e6
"""What a round costs in Python, however small its ring."""


def proposal_of(network: Network, problem: RingProblem) -> Cells:
    """Its table; or for a symmetric one, 1 where it favours 1 more than at the opposite entry."""
    if not problem.is_symmetric:
        return table_of(network)
    zero, one = outputs_of(network).clip(-1e300, 1e300)
    return _made_symmetric(np.asarray(one - zero > (one - zero)[OPPOSITE], np.uint8))


def _made_symmetric(tables: Cells) -> Cells:
    return np.where(np.arange(ENTRIES) < OPPOSITE, tables, 1 - tables[..., OPPOSITE])


@dataclass(frozen=True)
class Island:
    key: int
    tables: Cells
    """(rules, ENTRIES), the best first."""
    wins: Counts
    starts: Counts
    age: int = 0
    rung: int = 0
    record: float = 0.0
    """The best fitness that it has shown, on the whole ring."""
    record_age: int = 0

    @staticmethod
    def empty(key: int) -> Island:
        return Island(key, np.empty((0, ENTRIES), np.uint8), *np.empty((2, 0), np.int64))

    def as_json(self) -> list[Any]:
        tables = np.packbits(self.tables).tobytes().hex()
        rest = self.age, self.rung, self.record, self.record_age
        return [self.key, tables, self.wins.tolist(), self.starts.tolist(), *rest]

    @staticmethod
    def from_json(values: list[Any]) -> Island:
        key, text, wins, starts, *rest = values
        tables = np.unpackbits(np.frombuffer(bytes.fromhex(text), np.uint8)).reshape(-1, ENTRIES)
        return Island(key, tables, np.array(wins, np.int64), np.array(starts, np.int64), *rest)

    @property
    def scores(self) -> NDArray[np.float64]:
        return self.wins / np.maximum(1, self.starts)

    def a_generation_later(
        self,
        arrivals: Cells,
        problem: RingProblem,
        settings: Selection,
        nanoseconds: float,
        rng: np.random.Generator,
        progress: Progress,
    ) -> tuple[Island, int]:
        """With the tables that it tried. `arrivals` are its first children, and `settings` has
        its own size as the population."""
        island, tried = self._on_its_rung(), {table.tobytes() for table in self.tables}
        known, children = len(tried), arrivals
        while nanoseconds > 0:
            fresh = {key: each for each in children if (key := each.tobytes()) not in tried}
            tried.update(fresh)
            course = island._course(problem, rng)
            island, blocks = island._after_round(
                [*fresh.values()], course, settings.population, progress
            )
            nanoseconds -= max(max(blocks, _CHILDREN) * course.block_cost, _ROUND_NANOSECONDS)
            children = island._children(problem, settings, rng)
        return replace(island, age=self.age + 1), len(tried) - known

    def _on_its_rung(self) -> Island:
        if not len(self.tables) or self.rung == len(LADDER) - 1:
            return self
        score = np.median(self.scores)
        if self.rung == 0 and score < _FOOTHOLD and self.age < LADDER[1][0]:
            return self
        is_misled = self.age > LADDER[1][0] and score > self.record + _MISLEADING
        if not (self.age >= LADDER[self.rung][0] or score >= _MASTERED or is_misled):
            return self
        return replace(self, rung=self.rung + 1, wins=0 * self.wins, starts=0 * self.starts)

    def _course(self, problem: RingProblem, rng: np.random.Generator) -> Course:
        _, share, blocks = LADDER[self.rung]
        cells = max(_SHORTEST, int(share * min(problem.cells, USUAL_CELLS)) | 1)
        cells = problem.cells if share == 1 else cells
        if self.rung:
            return Course(problem.ring, random_rings(rng, blocks * RINGS, cells))
        densities = rng.uniform(*_EASY_DENSITIES, (blocks * RINGS, 1))
        return Course(
            problem.ring, (rng.random((len(densities), cells)) < densities).view(np.uint8)
        )

    def _after_round(
        self, children: list[Cells], course: Course, size: int, progress: Progress
    ) -> tuple[Island, int]:
        """With the blocks of starts that it took."""
        unsure, wins, starts = self.starts < _MOST_STARTS, self.wins.copy(), self.starts.copy()
        wins[unsure] += course.wins(self.tables[unsure], 0, 1, progress)
        starts[unsure] += RINGS
        bar = float(np.median(wins / starts)) if len(wins) else 0.0
        brood = np.reshape(children, (-1, ENTRIES)).astype(np.uint8)
        new_wins, new_starts = course.race(brood, bar, _LEEWAY, progress)
        blocks = int(unsure.sum()) + int(new_starts.sum()) // RINGS
        finished = new_starts == course.blocks * RINGS
        tables = np.concatenate([brood[finished], self.tables])
        wins = np.concatenate([new_wins[finished], wins])
        starts = np.concatenate([new_starts[finished], starts])
        # A standard error is taken off, so that the well tested win a near tie.
        scores = wins / starts
        best = np.argsort(np.sqrt(scores * (1 - scores) / starts) - scores, kind="stable")[:size]
        return replace(self, tables=tables[best], wins=wins[best], starts=starts[best]), blocks

    def _children(
        self, problem: RingProblem, settings: Selection, rng: np.random.Generator
    ) -> Cells:
        """Each is a parent with a few entries flipped, or with half of another's."""
        breeders = self.scores[: max(2, round(settings.breeding_share * len(self.tables)))]
        weights = np.array(WEIGHTS[settings.selection](breeders.tolist()), float)
        children = self.tables[rng.choice(len(breeders), _CHILDREN, p=weights / weights.sum())]
        mates = self.tables[rng.integers(len(self.tables), size=_CHILDREN)]
        free = np.flatnonzero((np.arange(ENTRIES) < OPPOSITE) | (not problem.is_symmetric))
        for child, mate in zip(children, mates, strict=True):
            if rng.random() < _CROSSED:
                np.copyto(child, mate, where=rng.random(ENTRIES) < 0.5)
            else:
                child[free[rng.integers(len(free), size=rng.geometric(1 - _ONE_MORE_FLIP))]] ^= 1
        return _made_symmetric(children) if problem.is_symmetric else children
