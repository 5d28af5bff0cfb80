"""The paper's search and the fast one, as lists of parts. docs/search.md describes both."""

from functools import partial

from engine.evolution.automatic_search import AutomaticSearch
from engine.evolution.judge import Effort, Judge
from engine.evolution.keepers import Keeper, Novelty, Speciation
from engine.evolution.proposers import Climbs, Newcomers, Offspring, Proposer, TablePatches, Tables
from engine.evolution.scouts import Scouts
from engine.evolution.settings import SearchSettings

_PATCH_FUNCTIONS = {"hat", "identity"}


def paper_search(judge: Judge, settings: SearchSettings) -> AutomaticSearch:
    size = settings.population
    offspring = Offspring(size, settings)
    return AutomaticSearch(judge, size, settings, [offspring], _keepers(settings, size))


def fast_search(judge: Judge, settings: SearchSettings) -> AutomaticSearch:
    size, effort = settings.population, partial(Effort.under, settings)
    climbs = max(1, round(settings.climb_share * size))
    newcomers = max(1, round(settings.newcomer_share * size))
    may_patch = settings.room_for_nodes and set(settings.activations) >= _PATCH_FUNCTIONS
    patches = min(2, newcomers - 1) if settings.patches and may_patch else 0
    tables = min(4, (newcomers - patches) // 2) if settings.tables else 0
    # Newcomers take the places that are left over, or without them, the offspring do.
    offspring = (
        size - climbs * settings.climbs - (newcomers if settings.newcomers else patches + tables)
    )
    proposers: list[Proposer] = [
        Offspring(
            offspring if settings.newcomers else None,
            settings,
            effort(1e5) if settings.climbs else None,
        ),
        Climbs(climbs * settings.climbs, effort(4e6, least_patience=150, heat=0.02)),
        *[Newcomers(effort(5e6, least_patience=20, heat=0.12, draws=20))] * settings.newcomers,
        TablePatches(patches, among=3 * climbs, from_generation=settings.patch_after),
        Tables(tables, effort(6e7, heat=0.12)),
    ]
    keepers = _keepers(settings, offspring)
    may_scout = settings.scouts and settings.newcomers and judge.can_scout
    scouts = Scouts(effort(8e6), size) if may_scout else None
    return AutomaticSearch(judge, size, settings, proposers, keepers, True, scouts)


def _keepers(settings: SearchSettings, places: int) -> list[Keeper]:
    speciation = Speciation(settings, places)
    return [Novelty(), speciation] if settings.novelty else [speciation]


METHODS = {"paper": paper_search, "fast": fast_search}
