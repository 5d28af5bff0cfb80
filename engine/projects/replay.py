"""Makes a generation that was not kept again, from the nearest checkpoint before it."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from engine.errors import UserError
from engine.evolution.population import PLACES, Population
from engine.progress import Progress, nth_stage
from engine.projects.archive import Archive
from engine.projects.history import Checkpoint, Generation, christened, statistics_of

Advance = Callable[[Population, Progress], Population]


def replayed(archive: Archive, generation: int, advance: Advance, progress: Progress) -> Checkpoint:
    missing, step = [], archive.generations[generation]
    while (checkpoint := archive.at_hand(step)) is None:
        missing.append(step)
        step = archive.generations[step.previous]
    for done, step in enumerate(reversed(missing)):
        share = nth_stage(progress, done, len(missing))
        attempts = (
            advance(before, share) for before in _as_it_may_have_been(checkpoint.population)
        )
        population = next((each for each in attempts if _is_on_record(each, step, archive)), None)
        if population is None:
            raise UserError(
                f"Generation {step.number} cannot be replayed, as it was made by another "
                "version or kind of computer. Its champion and statistics are kept."
            )
        population = christened(population, step.id, checkpoint.individuals)
        checkpoint = Checkpoint(step, population.individuals, population.memory)
        archive.remember(checkpoint)
    archive.remember(checkpoint)
    return checkpoint


def _as_it_may_have_been(population: Population) -> Iterator[Population]:
    """Projects of format 1 can hold generations that were bred with no limit on the species."""
    yield population
    yield replace(population, memory={**population.memory, "most_species": PLACES})


def _is_on_record(population: Population, generation: Generation, archive: Archive) -> bool:
    """The champion alone would not show it, as it often stays the same for long."""
    recorded = archive.family[generation.champion].genome, generation.hidden, generation.links
    return (population.champion.genome, *statistics_of(population)[3:]) == (
        *recorded,
        generation.species,
    )
