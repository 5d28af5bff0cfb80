"""What a run is of. A recipe and its assets are enough to start the run again.

Searches are imported only when they are built, because numba and VTK are slow to load.
"""

import secrets
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, cast

from pydantic import Field, model_validator

from engine.automata.problems import AnyProblem, Problem, examples_of
from engine.automata.rings.problem import RingProblem
from engine.automata.tasks.free import Free
from engine.errors import UserError, about
from engine.evolution.population import Population
from engine.evolution.search import Search, random_stream
from engine.evolution.settings import UNUSED_IN_RACING, Method, SearchSettings
from engine.progress import Progress, unwatched
from engine.settings import Settings
from engine.shapes.settings import ExportOptions, Paint, Source, Variation

if TYPE_CHECKING:
    from engine.evolution.automatic_search import AutomaticSearch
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
    search: SearchSettings = Field(default_factory=SearchSettings)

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

    def build_search(self, assets: Assets, progress: Progress) -> Search:
        from engine.automata.nursery import AutomatonNursery
        from engine.evolution.gallery_search import GallerySearch
        from engine.evolution.learning_search import LearningSearch

        if isinstance(self.problem, Free):
            return GallerySearch(AutomatonNursery(self.problem))
        if self.problem.learns:
            _load_learning_kernels(type(self.problem))
            return LearningSearch(self.problem.tutor())
        if self.races:
            return _racing_search(cast(RingProblem, self.problem), self.search)
        _load_kernels(type(self.problem), self.search.method, self.search.novelty)
        return _search_for(self.problem, self.search)


def _search_for(problem: Problem, settings: SearchSettings) -> AutomaticSearch:
    from engine.automata.judge import AutomatonJudge
    from engine.automata.scorer_judge import ScorerJudge
    from engine.evolution.methods import METHODS

    judge = (ScorerJudge if problem.scores_whole_runs else AutomatonJudge)(problem)
    return METHODS[settings.method](judge, settings)


def _racing_search(problem: RingProblem, settings: SearchSettings) -> Search:
    from engine.automata.rings.racing import RacingSearch, load_kernels

    load_kernels(type(problem))
    return RacingSearch(problem, settings)


@cache
def _load_kernels(task: type[Problem], method: Method, novelty: bool) -> None:
    """On a small problem, as this cannot be stopped and counts toward no time limit."""
    settings = SearchSettings(method=method, population=4, novelty=novelty)
    search = _search_for(examples_of(task)[0], settings)
    champion = search.advance(Population(), random_stream(), unwatched).champion
    if search.refines and not task.scores_whole_runs and search.judge.can_patch:
        search.judge.patch(champion.genome, 0, unwatched)


@cache
def _load_learning_kernels(task: type[Problem]) -> None:
    from engine.cppn.grafting import blank

    tutor = examples_of(task)[0].tutor()
    tutor.lesson(blank(tutor.inputs, tutor.outputs), None, 1, 0, unwatched).step()


class BreedRecipe(_Seeded):
    """3D objects bred by taste. The seed object, if any, is in the assets."""

    kind: Literal["breed"] = "breed"
    source: Source = Field(default_factory=Source)
    variation: Variation = Field(default_factory=Variation)
    printing: ExportOptions = Field(default_factory=ExportOptions)
    paint: Paint = Field(default_factory=Paint)

    @property
    def title(self) -> str:
        return self.source.name

    goes_on_when_solved: ClassVar[bool] = True

    def is_solved(self, fitness: float | None) -> bool:
        return False

    def differences(self, *ignored: str) -> list[str]:
        """The mirror, the axes and the unit follow the object, so they have no one default."""
        return self.variation.differences("mirror") + self.source.differences("up", "turn", "unit")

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
