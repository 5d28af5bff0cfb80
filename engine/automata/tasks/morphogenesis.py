"""Grow a pattern from one cell, on a torus of the pattern's size."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Self

import numpy as np
from pydantic import Field, model_validator

from engine.automata.patterns import SOLIDS, Cells, Pattern, centred
from engine.automata.problems import PAPER_PROBLEMS, PAPER_STEPS, Marks, PatternProblem

if TYPE_CHECKING:
    from engine.automata.kernels.arena import Compiled, Terms

_LONGEST_SOLID_SIDE = 21


class Morphogenesis(PatternProblem):
    goal: str = "morphogenesis"
    start: Pattern | None = Field(None, title="Own starting pattern")
    """What it grows from, if not from one cell."""

    invitation = "Grow it from one cell"
    examples = (*PAPER_PROBLEMS[:4], *(f"{solid}-morphogenesis" for solid in SOLIDS))
    study_generations = 600

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.dimensions == 3 and max(self.shape) > _LONGEST_SOLID_SIDE:
            raise ValueError(
                f"morphogenesis takes solids of up to {_LONGEST_SOLID_SIDE} cells a side; "
                "regeneration takes larger ones"
            )
        if self.start and (
            len(self.start.shape) != self.dimensions
            or any(np.greater(self.start.shape, self.shape))
        ):
            raise ValueError(
                f"the starting pattern ({self.start.size_text}) does not fit in the target "
                f"({self.pattern.size_text})"
            )
        return self

    @property
    def state_count(self) -> int:
        return max(self.pattern.states, self.start.states if self.start else 0)

    @property
    def usual_steps(self) -> int:
        farthest = sum(side // 2 for side in self.shape)
        return PAPER_STEPS if farthest <= PAPER_STEPS else farthest * 3 // 2

    def starts(self, rng: np.random.Generator) -> list[Cells]:
        zygote = self.start.cells if self.start else np.ones((1,) * self.dimensions, np.uint8)
        return [centred(zygote, self.shape)]

    def scores(self, frames: Iterator[Cells]) -> Iterator[float]:
        from engine.automata.kernels.growth import fitness_of

        target = self.pattern.cells
        return (fitness_of(np.count_nonzero(frame == target) / target.size) for frame in frames)

    def compiled(self, terms: Terms) -> Compiled:
        from engine.automata.kernels import growth, table_patches

        compiled = growth.compiled(terms, self.wiring, self.first_frame, self.pattern.cells)
        return compiled._replace(patch=table_patches.patch) if terms.table_size else compiled

    @property
    def target(self) -> tuple[str, Cells]:
        return "Target" if self.dimensions == 2 else "Target, by layers", self.pattern.cells

    def marks(self, frame: Cells) -> Marks:
        wrong = np.argwhere(frame != self.pattern.cells)
        return Marks(wrong, remark=f"{len(wrong)} wrong" if len(wrong) else "exact")
