"""What a run is of. A recipe and its assets are enough to start the run again.

Searches are imported only when they are built, because numba and VTK are slow to load.
"""

import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, cast

from pydantic import Field, model_validator

from engine.automata.problems import AnyProblem
from engine.automata.rings.problem import RingProblem
from engine.automata.tasks.free import Free
from engine.compiling.ahead import compile_ahead, is_known, load
from engine.errors import UserError, about
from engine.evolution.search import Search
from engine.evolution.settings import UNUSED_IN_RACING, FastParts, SearchSettings, StoredSearch
from engine.progress import Progress, stage, unwatched
from engine.settings import Settings
from engine.shapes.settings import ExportOptions, Paint, Source, Variation

if TYPE_CHECKING:
    from engine.shapes.workspace import Workspace

Assets = Mapping[str, bytes]

LARGEST_SEED = 2**63 - 1


def fresh_seed() -> int:
    return secrets.randbelow(1_000_000)


class _Seeded(Settings):
    seed: int = Field(
        default_factory=fresh_seed,
        ge=0,
        le=LARGEST_SEED,
        title="Seed",
        description="The same seed and settings give the same run.",
    )

    def differences(self, *ignored: str) -> list[str]:
        return super().differences("seed", *ignored)


class GrowRecipe(_Seeded):
    """A search for a rule that solves a problem, or breeding by taste if it has no score."""

    kind: Literal["grow"] = "grow"
    problem: AnyProblem
    search: StoredSearch = Field(default_factory=SearchSettings)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.problem.learns and self.search != SearchSettings():
            raise ValueError(
                f"{self.problem.goal} has a search of its own, and takes no other search, "
                "nor any of their settings"
            )
        if self.races and (unused := sorted(self.search.changes.keys() & UNUSED_IN_RACING)):
            raise ValueError(
                f"{self.problem.goal}'s fast search races tables, and has no use for {unused[0]}. "
                "Set racing to false, or use the paper's search"
            )
        return self

    def differences(self, *ignored: str) -> list[str]:
        if self.problem.is_judged:
            return super().differences(*ignored)
        return self.problem.differences() + self.search.differences(*FastParts.model_fields)

    @property
    def races(self) -> bool:
        search = self.search
        return isinstance(self.problem, RingProblem) and search.method == "fast" and search.racing

    @property
    def title(self) -> str:
        return self.problem.title

    @property
    def goes_on_when_solved(self) -> bool:
        """With rewards, a solution can still improve."""
        return self.problem.rewards.count > 0

    def is_solved(self, fitness: float | None) -> bool:
        return fitness is not None and self.problem.is_solved(fitness)

    @property
    def kernel_uses(self) -> tuple[str, ...]:
        """What `compile_ahead` calls the kernels of its search."""
        use = f"{self.problem.goal} {'racing' if self.races else self.search.method}"
        uses = (use if is_known(use) else f"own {self.search.method}",)
        return (*uses, f"{self.problem.goal} inspected") if self.search.novelty else uses

    @property
    def shown_kernel_uses(self) -> tuple[str, ...]:
        """With those that draw a rule's development."""
        return *self.kernel_uses, f"{self.problem.goal} shown"

    def build_search(self, assets: Assets, progress: Progress) -> Search:
        load(self.kernel_uses, progress)
        problem = self.problem
        if isinstance(problem, Free):
            from engine.automata.nursery import AutomatonNursery
            from engine.evolution.gallery_search import GallerySearch

            return GallerySearch(AutomatonNursery(problem))
        if problem.learns:
            from engine.evolution.learning_search import LearningSearch

            return LearningSearch(problem.tutor())
        if self.races:
            from engine.automata.rings.racing import RacingSearch

            return RacingSearch(cast(RingProblem, problem), self.search)
        from engine.automata.judge import AutomatonJudge
        from engine.automata.scorer_judge import ScorerJudge
        from engine.evolution.methods import METHODS

        judge = (ScorerJudge if problem.scores_whole_runs else AutomatonJudge)(problem)
        return METHODS[self.search.method](judge, self.search)


class BreedRecipe(_Seeded):
    """3D objects bred by taste. The seed object, if any, is in the assets."""

    kind: Literal["breed"] = "breed"
    source: Source = Field(default_factory=Source)
    variation: Variation = Field(default_factory=Variation)
    printing: ExportOptions = Field(default_factory=ExportOptions)
    paint: Paint = Field(default_factory=Paint)

    @classmethod
    def before_loading(cls, origin: Path | str | None) -> Self:
        """As far as it is known from the name of a file or a starter."""
        return cls(source=Source(name=Path(origin).stem.capitalize()) if origin else Source())

    @property
    def title(self) -> str:
        return self.source.name

    goes_on_when_solved: ClassVar[bool] = True

    def is_solved(self, fitness: float | None) -> bool:
        return False

    def differences(self, *ignored: str) -> list[str]:
        """The mirror, the axes and the unit follow the object, so they have no one default."""
        return self.variation.differences("mirror") + self.source.differences("up", "turn", "unit")

    @property
    def kernel_uses(self) -> tuple[str, ...]:
        """What `compile_ahead` calls the kernels of its first gallery."""
        is_sculpted = self.source.encoding == "sculpt" and self.title != Source().name
        return ("sculpt" if is_sculpted else "voxels",)

    @property
    def exported_kernel_uses(self) -> tuple[str, ...]:
        return *self.shown_kernel_uses, f"{self.kernel_uses[0]} export"

    @property
    def shown_kernel_uses(self) -> tuple[str, ...]:
        """With those that make a starter, which a saved project does not need."""
        return *self.kernel_uses, f"starter {self.title.lower()}"

    def workspace(self, assets: Assets, progress: Progress = unwatched) -> Workspace:
        """What turns its genomes into solids. It is quick while another of this seed is in use."""
        from engine.shapes.seed import seed_from_assets
        from engine.shapes.workspace import Workspace

        return Workspace(
            seed_from_assets(assets, self.source, progress), self.variation, self.paint
        )

    def build_search(self, assets: Assets, progress: Progress) -> Search:
        from engine.evolution.gallery_search import GallerySearch
        from engine.shapes.nursery import ShapeNursery

        compile_ahead(self.kernel_uses, stage(progress, 0, 0))
        return GallerySearch(ShapeNursery(self.workspace(assets, progress)))


Recipe = GrowRecipe | BreedRecipe
_KINDS: dict[str, type[Recipe]] = {"grow": GrowRecipe, "breed": BreedRecipe}


def recipe_from(document: dict[str, Any], file_name: str) -> Recipe:
    if document["kind"] == "free":  # format 1
        document = {
            "kind": "grow",
            "seed": document["seed"],
            "problem": {"goal": "free", **document["world"]},
        }
    if isinstance(source := document.get("source"), dict) and "format" not in source:  # format 1
        kinds = {1.0: ".obj" if source.get("up") == "y" else ".stl", 1000.0: ".glb"}
        kind = kinds.get(source.get("millimetres_per_unit", 1.0), ".3mf")
        document = document | {"source": source | {"format": kind, "is_format_1": True}}
    with about(f"{file_name} is damaged or from a newer CPPN Explorer"):
        if document["kind"] not in _KINDS:
            raise UserError(f"it holds a run of the unknown kind {document['kind']!r}.")
        return _KINDS[document["kind"]](**document)
