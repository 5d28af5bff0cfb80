"""Make a whole ring blink between all 0 and all 1, from any start."""

import numpy as np

from engine.automata.patterns import Cells
from engine.automata.rings.problem import RingProblem
from engine.automata.rings.ring import Truths


class Synchronisation(RingProblem):
    goal: str = "synchronisation"

    @staticmethod
    def successes(before: Truths, last: Truths, majority: Truths) -> Truths:
        return np.asarray((before[0] & last[1]) | (before[1] & last[0]))

    @property
    def emblem(self) -> Cells:
        step, cell = np.indices((9, 9))
        return ((step + (abs(cell - 4) + step < 4)) % 2).astype(np.uint8)
