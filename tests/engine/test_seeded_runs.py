"""A seed gives the run that it always has. Stored projects replay only while that holds.

Galleries are all stored, so their figures may change with an upgrade step in the changelog.
The figures are sums, so that another computer's last digits do not change them.
"""

import pytest

from engine.projects.recipes import BreedRecipe
from engine.projects.run import Run
from tests.samples import advanced, breed_run, free_recipe, grow_recipe


def grown(name, generations, **search):
    return lambda: advanced(Run.start(grow_recipe(name, **search)), generations)


RUNS = {
    "paper": (grown("tricolor-morphogenesis", 10), (440, 111, 968, 1292.43)),
    "paper, novelty": (grown("swiss-replication", 5, novelty=True), (240, 36, 324, 381.03)),
    "fast": (grown("nordic-morphogenesis", 3, method="fast"), (2693, 38, 1096, 913.47)),
    "fast, copying": (
        grown("nordic-replication", 2, method="fast", scouts=False),
        (16961, 21, 911, 757.66),
    ),
    "free": (lambda: advanced(Run.start(free_recipe(1)), 2), (0, 3, 231, 190.8)),
    "breed": (lambda: advanced(breed_run(encoding="warp"), 2), (0, 170, 547, 1953.91)),
    "breed from nothing": (
        lambda: advanced(Run.start(BreedRecipe(seed=1)), 1),
        (0, 443, 915, 93621.19),
    ),
}


def outline(run):
    """Evaluations, hidden nodes, links and the weights' total size, in the last generation."""
    with run:
        genomes = [individual.genome for individual in run.head.individuals]
    return (
        run.head.generation.evaluations,
        sum(genome.hidden_count for genome in genomes),
        sum(genome.link_count for genome in genomes),
        round(sum(abs(link.weight) for genome in genomes for link in genome.links), 2),
    )


@pytest.mark.parametrize("name", RUNS)
def test_a_seed_gives_the_run_that_it_always_has(name):
    make, expected = RUNS[name]
    assert outline(make()) == pytest.approx(expected, rel=1e-4)
