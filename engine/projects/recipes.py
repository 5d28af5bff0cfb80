"""What a run is of. A recipe and its assets are enough to start the run again.

Searches are imported only when they are built, because numba and VTK are slow to load.
"""

import secrets
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field

from engine.automata.problems import Problem
from engine.automata.world import World
from engine.errors import UserError, about
from engine.evolution.search import Search
from engine.evolution.settings import SearchSettings
from engine.progress import Progress
from engine.settings import Settings
from engine.shapes.settings import ExportOptions, Source, Variation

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


class GrowRecipe(_Seeded):
    """An automatic search for a rule that solves a problem."""

    kind: Literal["grow"] = "grow"
    problem: Problem
    search: SearchSettings = Field(default_factory=SearchSettings)

    @property
    def title(self) -> str:
        return self.problem.title

    def build_search(self, assets: Assets, progress: Progress) -> Search:
        from engine.automata.tuner import AutomatonTuner
        from engine.evolution.fast_search import FastSearch
        from engine.evolution.neat_search import NeatSearch

        task = AutomatonTuner(self.problem)
        method = FastSearch if self.search.method == "fast" else NeatSearch
        search = method(task, self.search)
        search.warm_up()
        return search


class FreeRecipe(_Seeded):
    """Automata with no target, bred by taste."""

    kind: Literal["free"] = "free"
    world: World = Field(default_factory=World)

    @property
    def title(self) -> str:
        return "Free automata"

    def build_search(self, assets: Assets, progress: Progress) -> Search:
        from engine.automata.nursery import AutomatonNursery
        from engine.evolution.gallery_search import GallerySearch

        return GallerySearch(AutomatonNursery(self.world))


class BreedRecipe(_Seeded):
    """3D objects bred by taste. The seed object, if any, is in the assets."""

    kind: Literal["breed"] = "breed"
    source: Source = Field(default_factory=Source)
    variation: Variation = Field(default_factory=Variation)
    printing: ExportOptions = Field(default_factory=ExportOptions)

    @property
    def title(self) -> str:
        return self.source.name

    def build_search(self, assets: Assets, progress: Progress) -> Search:
        from engine.evolution.gallery_search import GallerySearch
        from engine.shapes.nursery import ShapeNursery
        from engine.shapes.seed import seed_from_assets

        seed = seed_from_assets(assets, self.source, progress)
        return GallerySearch(ShapeNursery(seed, self.variation))


Recipe = GrowRecipe | FreeRecipe | BreedRecipe
_KINDS: dict[str, type[Recipe]] = {"grow": GrowRecipe, "free": FreeRecipe, "breed": BreedRecipe}


def recipe_from(document: dict[str, Any], file_name: str) -> Recipe:
    with about(f"{file_name} is damaged or from a newer CPPN Explorer"):
        if document["kind"] not in _KINDS:
            raise UserError(f"it holds a run of the unknown kind {document['kind']!r}.")
        return _KINDS[document["kind"]](**document)
