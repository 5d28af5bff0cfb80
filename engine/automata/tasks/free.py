"""Free mode: automata with no target and no score, which a person breeds by taste."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from engine.automata.patterns import LONGEST_SIDE, MOST_STATES, Cells, Pattern, centred
from engine.automata.problems import Problem


class Free(Problem):
    goal: str = "free"
    states: int = Field(
        4, ge=2, le=MOST_STATES, title="States", description="How many colours a cell can take."
    )
    side: int = Field(
        49,
        ge=9,
        le=2 * LONGEST_SIDE + 1,
        title="Grid",
        description="Cells along each side. The edges wrap round.",
    )
    start: Pattern | None = Field(None, title="Own starting pattern")
    """What each automaton starts from, if not from one cell."""

    is_judged = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.start and (self.start.layers > 1 or max(self.start.shape) > self.side):
            raise ValueError(f"the starting pattern ({self.start.size_text}) does not fit the grid")
        if self.start and self.start.states > self.states:
            raise ValueError(
                f"the starting pattern has {self.start.states} states, the automata {self.states}"
            )
        return self

    @staticmethod
    def around(start: Pattern | None) -> Free:
        """The usual one, with states and room enough for `start`."""
        usual = Free()
        if start is None:
            return usual
        side = max(usual.side, 2 * max(start.shape) + 1)
        return Free(states=max(usual.states, start.states), side=side, start=start)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.side, self.side

    @property
    def state_count(self) -> int:
        return self.states

    @property
    def usual_steps(self) -> int:
        return self.side

    @property
    def title(self) -> str:
        return "Free automata"

    def starts(self, rng: np.random.Generator) -> list[Cells]:
        return [centred(self.start.cells if self.start else np.ones((1, 1), np.uint8), self.shape)]
