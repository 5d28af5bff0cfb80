"""Every setting of an automatic search, for the window, the command line and TOML files."""

import re
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field

from engine.cppn.genome import ACTIVATIONS, LIMIT
from engine.settings import Among, Precise, Settings, Unset

Method = Literal["fast", "paper"]
Scheme = Literal["sigma", "proportional", "rank", "tournament", "uniform"]
Share = Annotated[float, Field(ge=0, le=1), Precise()]
Size = Annotated[float, Field(ge=0, le=LIMIT), Precise()]
_AS_WEIGHTS = Unset("As weights")


def _listed(value: object) -> object:
    return re.findall(r"[^\s,+\"'\[\]]+", value.lower()) if isinstance(value, str) else value


def _known_functions(names: Iterable[str]) -> tuple[str, ...]:
    if unknown := [name for name in names if name not in ACTIVATIONS]:
        raise ValueError(f"there is no function {unknown[0]!r}; there are {', '.join(ACTIVATIONS)}")
    if not names:
        raise ValueError("allow at least one function")
    return tuple(dict.fromkeys(names))


class Rates(Settings):
    """Mutation. The defaults are the CA-NEAT paper's."""

    add_node: Share = Field(
        0.5,
        title="Add a node",
        description="The chance that a child gains one. At 0, no part of a search adds any.",
    )
    delete_node: Share = Field(
        0.25, title="Delete a node", description="The chance that a child loses one."
    )
    add_link: Share = Field(
        0.5, title="Add a link", description="The chance that a child gains one."
    )
    delete_link: Share = Field(
        0.25,
        title="Delete a link",
        description="The chance that a child loses one, if it has more than inputs and outputs.",
    )
    toggle: Share = Field(
        0.01, title="Toggle a link", description="The chance that each is switched on or off."
    )
    most_hidden: int = Field(
        60,
        ge=0,
        le=500,
        title="Most hidden nodes",
        description="A genome with this many gains no more, but for table patches.",
    )
    number: Share = Field(
        0.8,
        title="Change a number",
        description="The chance that each weight, bias and response changes.",
    )
    sigma: Size = Field(0.5, title="Change by", description="The standard deviation of a change.")
    redraw_share: Share = Field(
        0.1, title="Redraw share", description="The share of changed weights that are drawn anew."
    )
    bias_rate: Annotated[float | None, Precise(), _AS_WEIGHTS] = Field(
        None, ge=0, le=1, title="Change a bias", description="A chance of its own for biases."
    )
    bias_sigma: Annotated[float | None, Precise(), _AS_WEIGHTS] = Field(
        None, ge=0, le=LIMIT, title="Bias by", description="A deviation of its own for biases."
    )
    response_rate: Annotated[float | None, Precise(), _AS_WEIGHTS] = Field(
        None,
        ge=0,
        le=1,
        title="Change a response",
        description="A chance of its own for responses.",
    )
    response_sigma: Annotated[float | None, Precise(), _AS_WEIGHTS] = Field(
        None,
        ge=0,
        le=LIMIT,
        title="Response by",
        description="A deviation of its own for responses.",
    )
    response: Size = Field(
        4.924273, title="First response", description="What a new node multiplies its sum by."
    )
    new_activation: Share = Field(
        0.002, title="Change a function", description="The chance that each node gets another."
    )
    activations: Annotated[
        tuple[str, ...],
        BeforeValidator(_listed),
        AfterValidator(_known_functions),
        Among(ACTIVATIONS),
    ] = Field(ACTIVATIONS, title="Functions", description="Those that a node may have.")

    @property
    def room_for_nodes(self) -> int:
        return self.most_hidden if self.add_node else 0


class Selection(Settings):
    population: int = Field(
        200, ge=4, le=10_000, title="Population", description="Genomes in each generation."
    )
    selection: Scheme = Field(
        "sigma",
        title="Selection",
        description="How a species' breeders are weighted: by sigma scaling, in proportion to "
        "their scores or ranks, as in tournaments of three, or all alike.",
    )
    breeding_share: Share = Field(
        0.2,
        title="Breeding share",
        description="The best share of each species that may breed, which is at least two.",
    )
    elitism: int = Field(
        1,
        ge=0,
        le=1000,
        title="Elitism",
        description="How many of each species' best live on unchanged. At 0 the best can be lost.",
    )
    novelty: bool = Field(
        False,
        title="Novelty search",
        description="Parents are chosen for developing unlike any before, not for their fitness.",
    )


class Species(Settings):
    species_threshold: Annotated[float, Precise()] = Field(
        3.0,
        gt=0,
        le=100,
        title="Species threshold",
        description="How different two genomes must be to belong to different species.",
    )
    disjoint_coefficient: Size = Field(
        1.0,
        title="Disjoint coefficient",
        description="What a gene that only one has adds to that difference.",
    )
    weight_coefficient: Size = Field(
        0.5,
        title="Weight coefficient",
        description="What a difference in a shared gene is multiplied by.",
    )
    stagnation: int = Field(
        15,
        ge=1,
        le=100_000,
        title="Stagnation limit",
        description="A weak species dies out after this many generations without improving.",
    )


class FastParts(Settings):
    """What the fast search adds to the paper's."""

    climbs: bool = Field(
        True,
        title="Climbs",
        description="Children, newcomers and copies of the best hill-climb before they are judged.",
    )
    newcomers: bool = Field(
        True, title="Newcomers", description="Each generation brings fresh random networks."
    )
    regular_draws: bool = Field(
        True,
        title="Regular draws",
        description="A newcomer often ignores inputs, has equal weights, or has one function "
        "for all outputs.",
    )
    scouts: bool = Field(
        True,
        title="Scouts",
        description="For replication: newcomers first try a small pattern, and one that copies it "
        "is tried on the real one before anything else is scored.",
    )
    tables: bool = Field(
        True,
        title="Annealed tables",
        description="For morphogenesis with two states: the rule's 32 cases are annealed, and a "
        "network is taught the result.",
    )
    patches: bool = Field(
        True,
        title="Table patches",
        description="A stuck search adds nodes that each mend one neighbourhood.",
    )
    racing: bool = Field(
        True,
        title="Racing",
        description="For majority and synchronisation: islands race tables, and the best are "
        "taught to networks. Without it, they are searched like any other task.",
    )
    climb_share: Annotated[float, Precise()] = Field(
        0.03,
        gt=0,
        le=0.25,
        title="Climbers' share",
        description="The places for copies of the best, which take a long climb.",
    )
    newcomer_share: Annotated[float, Precise()] = Field(
        0.12, gt=0, le=0.5, title="Newcomers' share", description="The places for newcomers."
    )
    patch_after: int = Field(
        40,
        ge=1,
        le=100_000,
        title="Patch after",
        description="Generations to wait, which gives small, readable solutions time to turn up.",
    )


SECTIONS: dict[str, type[Settings]] = {
    "Selection": Selection,
    "Species": Species,
    "Fast search": FastParts,
    "Mutation": Rates,
}
UNUSED_IN_RACING = (
    "elitism", "novelty", "species_threshold", "disjoint_coefficient", "weight_coefficient",
    "climbs", "scouts", "tables", "patches", "climb_share", "newcomer_share", "patch_after",
)  # fmt: skip
FAST_DEFAULTS = {"add_node": 0.1, "delete_node": 0.15, "number": 0.1, "most_hidden": 16}
"""The fast search's defaults, where they are not the paper's."""


class SearchSettings(FastParts, Rates, Species, Selection):
    """What is not given is the method's own: the fast search mutates more gently."""

    method: Method = Field(
        "fast",
        title="Search",
        description="Fast tunes every child and keeps trying fresh networks. "
        "Paper is plain NEAT, as published.",
    )

    def __init__(self, **values: Any) -> None:
        super().__init__(**(values if values.get("method") == "paper" else FAST_DEFAULTS | values))

    def usual(self, name: str) -> object:
        return (
            FAST_DEFAULTS[name]
            if self.method == "fast" and name in FAST_DEFAULTS
            else super().usual(name)
        )

    @property
    def changes(self) -> dict[str, Any]:
        """The method, and what differs from its defaults."""
        changed = {name: value for name, value in self if value != self.usual(name)}
        return {"method": self.method} | changed

    def changed(self, **values: Any) -> Self:
        """With another method, what was at the old one's defaults is at the new one's."""
        return type(self)(**self.changes | values)

    def differences(self, *ignored: str) -> list[str]:
        """Each method is a default in its own right."""
        unused = FastParts.model_fields if self.method == "paper" else ()
        return super().differences("method", *unused, *ignored)


AS_IN_FORMAT_1 = {"scouts": False, "tables": False}
"""Its searches had neither, and its generations replay only without them."""


def _migrated(stored: object) -> object:
    in_format_1 = {"method", "population", "species_threshold", "stagnation", "novelty"}
    is_old = isinstance(stored, dict) and stored.keys() == in_format_1
    return stored | AS_IN_FORMAT_1 if isinstance(stored, dict) and is_old else stored


StoredSearch = Annotated[SearchSettings, BeforeValidator(_migrated)]
"""For a field of settings that are read back from a file."""
