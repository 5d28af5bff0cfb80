import json
import random
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.automata.development import develop
from engine.automata.judge import AutomatonJudge
from engine.automata.patterns import Pattern
from engine.automata.problems import PAPER_PROBLEMS, Rewards, problem_named
from engine.automata.wiring import Wiring, output_names
from engine.cppn.genome import Genome, Link, Node
from engine.cppn.genome_file import check_structure, from_document, read_genome, write_genome
from engine.cppn.network import batch_of
from engine.errors import UserError
from engine.evolution.selection import offspring_counts, sigma_scaled
from engine.evolution.species import distance
from engine.progress import Cancelled
from engine.projects.limits import Limits, evolve
from engine.projects.recipes import GrowRecipe
from engine.projects.run import Run
from engine.threads import THREADS_VARIABLE
from engine.voxel_targets import target_from
from tests import plain
from tests.samples import DATA, advanced, free_recipe, grow_recipe

METHODS = pytest.mark.parametrize("method", ["paper", "fast"])


def outcome(recipe, generations):
    with advanced(Run.start(recipe), generations) as run:
        return run.head.individuals, run.head.generation.evaluations


def with_problem(recipe, **changes):
    return recipe.changed(problem=recipe.problem.changed(**changes))


@METHODS
def test_a_seed_fixes_the_run_whatever_else_goes_on(method, monkeypatch):
    recipe, before = grow_recipe(method=method), random.getstate()
    monkeypatch.setenv(THREADS_VARIABLE, "1")
    alone = outcome(recipe, 8)
    monkeypatch.setenv(THREADS_VARIABLE, "4")
    with ThreadPoolExecutor(3) as pool:
        same, other, again = pool.map(outcome, [recipe, recipe.changed(seed=2), recipe], [8] * 3)
    assert same == again == alone != other
    assert random.getstate() == before


@METHODS
def test_a_cancelled_generation_leaves_no_trace(method):
    def cancel(share):
        raise Cancelled

    with Run.start(grow_recipe(method=method)) as run:
        with pytest.raises(Cancelled):
            run.advance(cancel)
        assert advanced(run, 2).head.individuals == outcome(run.recipe, 2)[0]


@METHODS
@pytest.mark.parametrize(
    "search",
    [{}, {"population": 4}, {"species_threshold": 0.01, "stagnation": 1}, {"novelty": True}],
)
def test_the_population_keeps_its_size_and_its_champion(method, search):
    with Run.start(grow_recipe(method=method, **search)) as run:
        for _ in range(30 if method == "paper" else 6):
            run.advance()
            assert len(run.head.individuals) == run.recipe.search.population
        assert all(later >= earlier for earlier, later in pairwise(run.timeline.curve("best")))
        for individual in run.head.individuals:
            check_structure(individual.genome)
            assert develop(individual.genome, run.recipe.problem).fitness == individual.fitness


def test_the_first_population_is_the_papers():
    individuals, evaluations = outcome(grow_recipe(population=200), 0)
    assert evaluations == 200
    assert {i.genome.link_count for i in individuals} == set(range(5, 11))
    assert {node[2:] for i in individuals for node in i.genome.nodes} == {(0.0, 4.924273)}
    assert {i.genome.hidden_count for i in individuals} == {0}


def test_the_distance_kernel_is_neat_pythons():
    population = [individual.genome for individual in outcome(grow_recipe(), 15)[0]]
    config = SimpleNamespace(
        compatibility_disjoint_coefficient=1.0, compatibility_weight_coefficient=0.5
    )
    for first, second in pairwise(range(len(population))):
        expected = plain.neat_genome(population[first]).distance(
            plain.neat_genome(population[second]), config
        )
        assert distance(batch_of(population), first, second, (1.0, 0.5)) == pytest.approx(expected)


def test_selection_follows_the_paper():
    assert sigma_scaled([1.0, 3.0]) == [0.5, 1.5]
    assert min(sigma_scaled([0.0] + [1.0] * 30)) > 0
    assert offspring_counts([[0.9] * 50, [0.1] * 50], 100) == [55, 45]


@given(
    st.lists(st.lists(st.floats(0, 1), min_size=1, max_size=9), min_size=1, max_size=12),
    st.integers(12, 99),
)
def test_offspring_add_up_exactly(scores, population):
    counts = offspring_counts(scores, population)
    assert sum(counts) == population and min(counts) >= 1


@pytest.mark.parametrize("name", [*PAPER_PROBLEMS, "cross-morphogenesis", "nordic-morphogenesis"])
def test_the_fast_search_solves_it_with_an_ordinary_genome(name, tmp_path):
    """Its file alone, run by plain Python on neat-python's network class, is the solution."""
    with Run.start(GrowRecipe(seed=1, problem=problem_named(name))) as run:
        evolve(run, Limits(generations=600))
        write_genome(run.head.champion.genome, tmp_path / "genome.json")
        assert plain.solve(read_genome(tmp_path / "genome.json"), run.recipe.problem)[1] == 1
        assert run.head.generation.evaluations > 200 * run.head.generation.number


@METHODS
def test_outer_neighbours_start_unlinked_and_get_linked(method):
    recipe = with_problem(grow_recipe(method=method), wiring=Wiring(neighbourhood="radius-2"))
    sources = [
        {link.source for i in outcome(recipe, n)[0] for link in i.genome.links} for n in (0, 5)
    ]
    assert min(sources[0]) == -5 and min(sources[1]) < -5


def test_position_inputs_tell_cells_apart():
    problem = problem_named("border-morphogenesis").changed(wiring=Wiring(position=True))
    x = -problem.inputs.index("x") - 1
    nodes = [Node(0, "square"), Node(1, "identity", 0.5)]
    near_the_middle = Genome.of(problem.inputs, output_names(2), nodes, [Link(x, 0, 1.0)])
    assert develop(near_the_middle, problem).fitness == 1


def test_sigmoid_inputs_change_what_a_rule_does():
    recipe = grow_recipe()
    scores = [
        [i.fitness for i in outcome(r, 0)[0]]
        for r in (recipe, with_problem(recipe, wiring=Wiring(sigmoid_inputs=True)))
    ]
    assert scores[0] != scores[1]


def rewarded(name, generations, **rewards):
    recipe = with_problem(
        grow_recipe(name, method="fast", population=100), rewards=Rewards(**rewards)
    )
    with advanced(Run.start(recipe), generations) as run:
        assert run.solved
        return run.head.champion.genome, develop(run.head.champion.genome, recipe.problem)


def test_the_reward_for_a_small_genome():
    plain_size, small = (
        rewarded("mosaic-morphogenesis", 20, small=on)[0].link_count for on in (False, True)
    )
    assert small < plain_size


def test_the_reward_for_a_point_attractor():
    drifting, stable = (rewarded("swiss-morphogenesis", 12, stable=on)[1] for on in (False, True))
    assert stable.attractor == (stable.best_step, 1)
    assert drifting.attractor != (drifting.best_step, 1)


def test_the_reward_for_speed():
    slow, quick = (rewarded("tricolor-morphogenesis", 12, quick=on)[1] for on in (False, True))
    assert quick.best_step < slow.best_step


def test_quicker_replication_has_more_merit():
    problem = problem_named("swiss-replication").changed(rewards=Rewards(quick=True))
    cases = json.loads((DATA / "development.json").read_text())
    solutions = [
        from_document(c["genome"])
        for c in cases
        if (c["problem"], c["fitness"]) == (problem.name, 1)
    ]
    for judged in AutomatonJudge(problem).judge(solutions):
        step = develop(judged.genome, problem).best_step
        assert (judged.fitness, judged.merit) == (1, pytest.approx(1 + 0.05 * (1 - step / 30)))
    assert solutions


def test_with_a_reward_a_solved_run_goes_on():
    recipe = with_problem(
        grow_recipe("mosaic-morphogenesis", method="fast"), rewards=Rewards(small=True)
    )
    with Run.start(recipe) as run:
        evolve(run, Limits(generations=4))
        assert run.head.generation.number == 4


def test_novelty_search_keeps_more_kinds_of_development():
    def kinds(novelty):
        recipe = grow_recipe(population=100, novelty=novelty)
        frames = AutomatonJudge(recipe.problem).best_frames(
            [i.genome for i in outcome(recipe, 25)[0]]
        )
        return len({frame.tobytes() for frame in frames})

    assert kinds(True) > kinds(False)


def test_an_object_becomes_a_solid_target():
    cells = target_from("vase", 11).cells
    assert cells.shape == (11, 7, 7)
    assert cells[0, 3, 3] and cells[5, 3, 0] and not cells[5, 3, 3] and not cells[0, 3, 0]


def test_free_mode_offers_fifteen_different_living_automata():
    with Run.start(free_recipe(3)) as run:
        parents = run.head.individuals[:2]
        run.breed(parents)
        frames = [develop(i.genome, run.recipe.problem).frames[23] for i in run.head.individuals]
        assert len({frame.tobytes() for frame in frames}) == 15
        assert all(frame.any() for frame in frames)
        assert run.head.individuals[-2:] == parents


@METHODS
@pytest.mark.parametrize("population", [4, 5, 40])
@pytest.mark.parametrize("threshold", [1e-9, 1.0, 100])
@pytest.mark.parametrize("stagnation", [1, 100_000])
def test_every_generation_has_children(method, population, threshold, stagnation):
    settings = {"population": population, "species_threshold": threshold, "stagnation": stagnation}
    with Run.start(grow_recipe("nordic-morphogenesis", method=method, **settings)) as run:
        for number in range(2, 12 if method == "paper" else 4):
            children = [
                i for i in advanced(run, 1).head.individuals if i.born == number and i.parents
            ]
            assert len(children) >= population // 5


def test_a_search_with_a_species_for_each_genome_still_solves():
    with Run.start(grow_recipe("mosaic-replication", population=200, species_threshold=0.1)) as run:
        assert not run.solved
        evolve(run, Limits(generations=100))
        assert run.solved


def test_choosing_everyone_as_a_parent_is_refused():
    with (
        Run.start(grow_recipe(population=4)) as run,
        pytest.raises(UserError, match="fewer than 4"),
    ):
        run.breed(run.head.individuals)


def test_novelty_search_counts_each_genome_once():
    assert outcome(grow_recipe(novelty=True), 4)[1] == 5 * 40


@pytest.mark.parametrize("states", [2, 3, 4, 5])
def test_scouts_copy_a_large_random_pattern_and_every_fitness_is_exact(states):
    pattern = Pattern.of(np.random.default_rng(states).integers(states, size=(16, 16)))
    recipe = grow_recipe("nordic-replication", method="fast", population=6)
    with Run.start(with_problem(recipe, pattern=pattern)) as run:
        assert run.solved and run.head.generation.number == 1
        for each in run.head.individuals:
            assert develop(each.genome, run.recipe.problem).fitness == each.fitness
        assert len(advanced(run, 1).head.individuals) == 6


def test_a_solution_that_scouts_find_later_joins_the_last_generation(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("engine.evolution.scouts.Scouts.explore", lambda *_: (None, 0))
        run = Run.start(grow_recipe("nordic-replication", 2, "fast", population=8))
    with run:
        before = {each.id for each in run.head.individuals}
        assert not run.solved and advanced(run, 1).solved
        assert [each.id in before for each in run.head.individuals] == [True] * 7 + [False]


def test_annealed_tables_solve_border_with_a_network_that_has_no_patches():
    recipe = grow_recipe(method="fast", population=200)
    with advanced(Run.start(recipe), 1) as run:
        genome = run.head.champion.genome
    assert develop(genome, recipe.problem).fitness == 1
    assert genome.hidden_count <= 16 and AutomatonJudge(recipe.problem).can_climb(genome)
    without = outcome(recipe.changed(search=recipe.search.changed(tables=False)), 1)[0]
    assert max(each.fitness for each in without) < 1
