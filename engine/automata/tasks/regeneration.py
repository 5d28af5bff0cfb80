"""Grow a picture from one cell, keep it, and heal its wounds, by chemicals that cells sense."""

from typing import TYPE_CHECKING, Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from engine.automata.chemicals import RGBA, chemical_names, input_names, is_chemical, states_shown
from engine.automata.patterns import SPRITES, Cells, ColourPicture, Pattern
from engine.automata.problems import PatternProblem, Rewards
from engine.automata.wiring import Wiring
from engine.cppn.genome import Genome
from engine.errors import UserError

if TYPE_CHECKING:
    from engine.evolution.tutor import Tutor


def _of_its_kind(value: object) -> object:
    if isinstance(value, dict):
        return (ColourPicture if "rgba" in value else Pattern)(**value)
    return value


class Regeneration(PatternProblem):
    goal: str = "regeneration"
    pattern: Annotated[Pattern | ColourPicture, BeforeValidator(_of_its_kind)]  # type: ignore[assignment]
    evolves: bool = Field(
        True,
        title="Evolve the network",
        description="Without this, gradients alone train one fixed network, for comparison.",
    )

    invitation = "Grow it, keep it alive and heal it"
    examples = tuple(f"{name}-regeneration" for name in SPRITES)
    takes_colour = True
    learns = True
    study_generations = 100

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.steps:
            raise ValueError("regeneration goes on for ever, so it takes no number of steps")
        if (self.wiring, self.rewards) != (Wiring(), Rewards()):
            raise ValueError(
                "regeneration's cells sense only chemicals: it takes no other inputs and no rewards"
            )
        return self

    @property
    def is_in_colour(self) -> bool:
        return isinstance(self.pattern, ColourPicture)

    @property
    def picture(self) -> Cells:
        """States, or in full colour `Pixels`."""
        pattern = self.pattern
        return pattern.pixels if isinstance(pattern, ColourPicture) else pattern.cells

    @property
    def outputs(self) -> tuple[str, ...]:
        if self.is_in_colour:
            return chemical_names(RGBA)
        return chemical_names(tuple(f"state {state}" for state in states_shown(self.picture)))

    @property
    def inputs(self) -> tuple[str, ...]:
        return input_names(self.outputs, self.dimensions)

    @property
    def target(self) -> tuple[str, Cells]:
        return "Target" if self.dimensions == 2 else "Target, by layers", self.picture

    def check(self, genome: Genome) -> None:
        if not is_chemical(genome):
            raise UserError("The genome is not a rule for regeneration: it has no chemicals.")
        if genome.outputs != self.outputs:
            theirs, ours = (
                ", ".join(name for name in names[1:] if not name.startswith("hidden"))
                for names in (genome.outputs, self.outputs)
            )
            raise UserError(f"The genome makes {theirs}, but this picture needs {ours}.")
        if genome.inputs != self.inputs:
            raise UserError(f"The genome does not sense its chemicals in {self.dimensions}D.")

    def wired_for(self, genome: Genome) -> Self:
        return self

    def tutor(self) -> Tutor:
        from engine.automata.chemistry.tutor import ChemicalTutor

        return ChemicalTutor(self, self.evolves)
