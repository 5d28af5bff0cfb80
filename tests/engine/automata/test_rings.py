import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.automata.development import develop
from engine.automata.problems import problem_named
from engine.automata.rings import racing
from engine.automata.rings.bit_slices import endings, sliced, unsliced
from engine.automata.rings.course import Course, accuracy_by_density, table_of
from engine.automata.rings.islands import OPPOSITE
from engine.automata.rings.ring import random_rings
from engine.cppn.genome_file import from_document, to_document
from engine.cppn.network import compile_genome
from engine.errors import UserError
from engine.progress import unwatched
from engine.projects.recipes import GrowRecipe
from engine.projects.run import Run
from engine.threads import THREADS_VARIABLE
from tests import plain
from tests.rules import MAJORITY, genome_for, gkl_table, last_two_frames, majority_successes
from tests.samples import advanced

SMALL = MAJORITY.changed(cells=41)


@settings(max_examples=40)
@given(st.integers(0, 999), st.integers(1, 45), st.sampled_from([15, 16, 33]), st.floats(0, 1))
def test_sliced_bits_end_as_plain_rings_do(seed, steps, cells, ones):
    rng = np.random.default_rng(seed)
    table, rings = (rng.random(128) < ones).astype(np.uint8), random_rings(rng, 1024, cells)
    table[[0, 127]] = rng.integers(2, size=2)  # uniform rings that stay, swap or merge
    found = endings(table[None], sliced(rings), steps)[0]
    expected = last_two_frames(table, rings, steps)[1]
    for state in (0, 1):
        assert (unsliced(found[:, state]) == (expected == state).all(axis=1)).all()


def test_gkl_scores_what_is_published():
    genome = genome_for(gkl_table())
    assert (table_of(compile_genome(genome)) == gkl_table()).all()
    exam = MAJORITY.examine(genome)
    assert exam.starts == 100_000 and exam.fitness == pytest.approx(0.815, abs=0.004)
    densities, shares = accuracy_by_density(genome, MAJORITY.ring, unwatched)
    assert (shares[abs(densities - 0.5) > 0.15] == 1).all() and 0.4 < shares[74:76].mean() < 0.7


def test_the_course_the_diagram_and_numpy_agree():
    genome, rings = genome_for(gkl_table()), random_rings(np.random.default_rng(1), 1280, 149)
    expected = majority_successes(gkl_table(), rings)
    assert (Course(MAJORITY.ring, rings).outcomes(genome, unwatched) == expected).all()
    shown = [develop(genome, MAJORITY, start=ring).fitness for ring in rings[:20]]
    assert shown == expected[:20].tolist() and 0 < sum(shown) < 20


def test_a_ring_that_blinks_is_synchronised_and_has_decided_nothing():
    blinker = genome_for(1 - gkl_table())
    start = np.ones(149, np.uint8)
    development = develop(blinker, MAJORITY, start=start)
    assert development.frames[-1].all() and development.fitness == 0
    assert develop(blinker, problem_named("synchronisation"), start=start).fitness == 1


@pytest.fixture
def brief(monkeypatch):
    monkeypatch.setattr(racing, "_GENERATION_NANOSECONDS", 1e7)


def small_run(**search):
    return Run.start(GrowRecipe(seed=1, problem=SMALL, search={"population": 100, **search}))


def test_racing_gives_an_ordinary_genome_that_beats_voting():
    with advanced(Run.start(GrowRecipe(seed=1, problem=MAJORITY)), 2) as run:
        champion = run.head.champion
    network = plain.network(from_document(to_document(champion.genome)))
    outputs = [network.activate([int(bit) - 1.0 for bit in f"{code:07b}"]) for code in range(128)]
    table = np.argmax(outputs, axis=1).astype(np.uint8)
    score = majority_successes(table, random_rings(np.random.default_rng(5), 1000, 149)).mean()
    assert score > 0.75 and score == pytest.approx(champion.fitness, abs=0.04)
    assert (table[OPPOSITE] == 1 - table).all()


def test_racing_is_fixed_by_its_seed_on_any_threads_and_through_a_file(
    brief, tmp_path, monkeypatch
):
    with advanced(small_run(), 3) as straight, advanced(small_run(), 1) as first:
        first.save(tmp_path / "p.cppn")
    monkeypatch.setenv(THREADS_VARIABLE, "1")
    with advanced(Run.open(tmp_path / "p.cppn"), 2) as resumed:
        assert resumed.head.individuals == straight.head.individuals


def test_a_person_can_step_into_a_race(brief):
    with small_run() as run:
        gkl = run.admit(genome_for(gkl_table()))
        assert gkl.fitness == pytest.approx(SMALL.examine(gkl.genome).fitness, abs=0.01)
        run.breed([gkl])
        assert all(gkl.id in (each.id, *each.parents) for each in run.head.individuals)
        assert advanced(run, 1).head.champion.fitness > gkl.fitness - 0.02


def test_racing_keeps_to_the_functions_and_nodes_allowed(brief):
    with advanced(small_run(activations=("tanh", "abs"), most_hidden=4), 2) as run:
        genomes = [each.genome for each in run.head.individuals]
    assert {node.activation for genome in genomes for node in genome.nodes} <= {"tanh", "abs"}
    assert max(genome.hidden_count for genome in genomes) == 4


def test_a_tiny_ring_does_not_make_a_generation_endless():
    recipe = GrowRecipe(
        seed=1, problem=MAJORITY.changed(cells=15, steps=2), search={"population": 50}
    )
    with Run.start(recipe) as run:
        assert run.head.generation.evaluations < 5000


def test_a_time_limit_in_the_first_generation_leaves_a_champion():
    with Run.start(GrowRecipe(seed=1, problem=MAJORITY), seconds=1e-6) as run:
        assert run.head.is_unfinished and advanced(run, 1).head.champion.fitness > 0.6


@pytest.mark.parametrize("search", [{"method": "paper"}, {"racing": False, "elitism": 2}])
def test_neat_runs_on_rings_too(search):
    with advanced(small_run(**search | {"population": 20}), 2) as run:
        assert len(run.head.individuals) == 20 and run.head.champion.fitness > 0.4


def test_what_makes_no_sense_is_refused():
    with pytest.raises(UserError, match="odd number"):
        MAJORITY.changed(cells=150)
    with pytest.raises(UserError, match="no other inputs"):
        MAJORITY.changed(wiring=MAJORITY.wiring.changed(position=True))
    with pytest.raises(UserError, match="no use for elitism"):
        small_run(elitism=2)
