"""Turn a whole ring to the state that most of its cells began in, though none sees far."""

from collections.abc import Mapping

import numpy as np
from pydantic import Field

from engine.automata.patterns import Cells
from engine.automata.rings.problem import USUAL_CELLS, RingProblem
from engine.automata.rings.ring import Truths

_PUBLISHED = {"GKL 1978": 0.815, "ABK 1996": 0.823, "JP 1998": 0.86}
"""docs/computing.md names the authors."""


class Majority(RingProblem):
    goal: str = "majority"
    symmetric: bool = Field(
        True,
        title="Symmetric rules",
        description="Racing tries only rules that are the same mirrored with the states swapped, "
        "as the task is.",
    )

    @staticmethod
    def successes(before: Truths, last: Truths, majority: Truths) -> Truths:
        """It must stay there: a ring that blinks would be right by the parity of the steps."""
        return np.asarray((before[1] & last[1] & majority) | (before[0] & last[0] & ~majority))

    @property
    def is_symmetric(self) -> bool:
        return self.symmetric

    @property
    def published(self) -> Mapping[str, float]:
        is_standard = self.cells == USUAL_CELLS and self.step_count == self.usual_steps
        return _PUBLISHED if is_standard else {}

    @property
    def emblem(self) -> Cells:
        step, cell = np.indices((9, 9))
        is_left = (abs(cell - 2) + step < 3) | (abs(cell - 7) + step // 2 < 2)
        return (~is_left).astype(np.uint8)
