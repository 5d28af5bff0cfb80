"""Scouts look for a solution before a generation is bred. docs/search.md gives the reasons."""

import random
from dataclasses import dataclass

from engine.evolution.judge import Effort, Judge, Judged
from engine.evolution.keepers import Pool
from engine.evolution.mutation import Breeder
from engine.evolution.proposers import blank_genome
from engine.progress import Progress, stage
from engine.threads import spread

_AT_A_TIME = 4
"""Not the number of cores, on which a run must not depend."""
_LEAST_NANOSECONDS, _MOST_NANOSECONDS = 8e8, 6e10


@dataclass(frozen=True)
class Scouts:
    """Random draws, of which only those that solve a small rehearsal are scored in full."""

    effort: Effort
    """Of each."""
    places: int
    """They may take as long as scoring this many would."""

    def explore(
        self, pool: Pool, breeder: Breeder, rng: random.Random, progress: Progress
    ) -> tuple[Judged | None, int]:
        """A solution, if they find one, and the developments that it took."""
        judge, population = pool.judge, pool.population
        # They learn nothing, so the longer they fail, the more seldom they are sent.
        if pool.is_solved or population.number.bit_count() > 1:
            return None, 0
        blank, progress = blank_genome(judge, breeder), stage(progress, 0, 0)
        left, evaluations = self._allowance(judge), 0
        while left > 0:
            seeds = [rng.getrandbits(31) for _ in range(_AT_A_TIME)]
            drawn = spread(lambda seed: judge.scout(blank, self.effort, seed), seeds, progress)
            left -= _AT_A_TIME * self.effort.nanoseconds
            evaluations += sum(each.evaluations for each in drawn)
            for promising in (each.genome for each in drawn if judge.is_solved(each.fitness)):
                [judged] = judge.judge([promising], progress)
                left, evaluations = left - judge.cost, evaluations + 1
                if judge.is_solved(judged.fitness):
                    return judged, evaluations
        return None, evaluations

    def _allowance(self, judge: Judge) -> float:
        return min(max(self.places * judge.cost, _LEAST_NANOSECONDS), _MOST_NANOSECONDS)
