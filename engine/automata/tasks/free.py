"""Free mode: automata with no target and no score, which a person breeds by taste."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from engine.automata.files.rule_strings import LifeRule
from engine.automata.patterns import LONGEST_SIDE, MOST_STATES, Cells, Pattern, centred
from engine.automata.problems import Problem
from engine.automata.wiring import Wiring

_SOUP_DENSITY = 0.4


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
    strength: float = Field(
        0.65,
        ge=0,
        le=1,
        title="Strength",
        description="How many of its parent's decisions a child changes: from 1 in 200 to 2 in 5.",
    )
    symmetric: bool = Field(
        False,
        title="Lock the symmetry",
        description="Every child's rule is the same however it is turned or mirrored.",
    )
    soup: bool = Field(
        False, title="Random soup", description="Start from random cells all over the grid."
    )
    rule: str = Field("", max_length=30)
    """A rule string such as B3/S23, which the first gallery is bred from."""

    is_judged = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.start and (self.start.layers > 1 or max(self.start.shape) > self.side):
            raise ValueError(f"the starting pattern ({self.start.size_text}) does not fit the grid")
        if self.start and self.start.states > self.states:
            raise ValueError(
                f"the starting pattern has {self.start.states} states, the automata {self.states}"
            )
        if (rule := self.life_rule) and (self.states, self.wiring) != (2, rule.wiring):
            raise ValueError(f"{rule} has two states and its own neighbours")
        return self

    @staticmethod
    def seeded(text: str) -> Free:
        rule = LifeRule.read(text)
        return Free(states=2, wiring=rule.wiring, strength=0.4, soup=True, rule=str(rule))

    @property
    def can_redraw(self) -> bool:
        return self.soup

    @property
    def life_rule(self) -> LifeRule | None:
        return LifeRule.read(self.rule) if self.rule else None

    def with_defaults(self) -> Self:
        return super().with_defaults().changed(**dict(Free.seeded(self.rule)) if self.rule else {})

    def differences(self, *ignored: str) -> list[str]:
        """What the panel beside the gallery shows, or a rule string brings, is no difference."""
        plain = self.changed(states=Free().states, wiring=Wiring(), rule="") if self.rule else self
        return Problem.differences(plain, "strength", "symmetric", "soup", *ignored)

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
        return f"Free automata from {self.rule}" if self.rule else "Free automata"

    def starts(self, rng: np.random.Generator) -> list[Cells]:
        if self.soup:
            is_alive = rng.random(self.shape) < _SOUP_DENSITY
            return [(is_alive * rng.integers(1, self.states, self.shape)).astype(np.uint8)]
        return [centred(self.start.cells if self.start else np.ones((1, 1), np.uint8), self.shape)]
