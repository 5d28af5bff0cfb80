"""The search that learns, as a run like any other."""

from dataclasses import replace

import numpy as np
import pytest

from engine.automata.chemistry.life import Life
from engine.automata.patterns import Pattern
from engine.automata.tasks.regeneration import Regeneration
from engine.cppn.genome import Node
from engine.cppn.genome_file import check_structure
from engine.errors import UserError
from engine.evolution.learning_search import POPULATION
from engine.evolution.population import PARTS
from engine.evolution.search import random_stream
from engine.evolution.settings import SearchSettings
from engine.progress import Cancelled, unwatched
from engine.projects.limits import Limits, evolve
from engine.projects.recipes import GrowRecipe
from engine.projects.run import Run
from engine.threads import THREADS_VARIABLE
from tests.samples import advanced, healer, healing_recipe, solution


def test_a_picture_in_pieces_is_solved_and_heals_wounds_that_it_never_met():
    rows = ("110000033", "110000033", "000020000", "000000000", "010000010", "001111100")
    problem = Regeneration(pattern=Pattern(rows=rows))
    with Run.start(GrowRecipe(seed=2, problem=problem)) as run:
        evolve(run, Limits(generations=40))
    assert run.solved and run.head.memory[PARTS][-1][1:] == [1, 1, 1]
    check_structure(run.head.champion.genome)
    grown, rng = Life.begun(run.head.champion.genome, problem).at(100), np.random.default_rng(5)
    assert grown.at(1000).match.error == 0
    healed = [grown.wounded([grown.habitat.random_wound(rng)]).at(200) for _ in range(20)]
    assert sum(life.match.error == 0 for life in healed) >= 18


def test_it_resumes_exactly_on_any_number_of_threads_and_after_a_cancel(tmp_path, monkeypatch):
    with advanced(Run.start(healing_recipe("fish")), 3) as straight:
        expected = straight.head.population
    monkeypatch.setenv(THREADS_VARIABLE, "1")
    with advanced(Run.start(healing_recipe("fish")), 1) as run:
        run.save(tmp_path / "fish.cppn")

    def cancel_halfway(share):
        if share > 0.5:
            raise Cancelled

    with Run.open(tmp_path / "fish.cppn") as run:
        with pytest.raises(Cancelled):
            run.advance(cancel_halfway)
        assert advanced(run, 2).head.population == expected


def test_a_time_limit_in_the_first_generation_leaves_a_run_that_goes_on():
    with Run.start(healing_recipe(), seconds=1e-9) as run, Run.start(healing_recipe()) as whole:
        assert run.head.is_unfinished
        run.advance()
        assert run.head.champion.genome == whole.head.champion.genome


def test_chosen_parents_have_the_children():
    with advanced(Run.start(healing_recipe()), 3) as run:
        parents = run.head.individuals[-2:]
        run.breed(parents)
        children = run.head.individuals[2:]
        assert run.head.individuals[:2] == parents and len(children) == POPULATION - 2
        assert {key for child in children for key in child.parents} == {p.id for p in parents}
        assert np.mean([child.fitness for child in children]) > 0.3
        for child in children:
            check_structure(child.genome)


def test_an_edit_is_learnt_from_and_keeps_its_function_and_its_cut_link():
    genome, _ = healer()
    node, link = genome.nodes[20], genome.links[0]._replace(enabled=False)
    edited = genome.with_genes([node._replace(activation="tanh")], [link])
    with Run.start(healing_recipe(evolves=False)) as run:
        newcomer = run.admit(edited)
        child = advanced(run, 1).head.individuals[-1]
    assert child.parents == (newcomer.id,) and child.fitness > 0.9
    assert child.genome.nodes[20].activation == "tanh" and child.genome.links[0] == link


def test_a_child_that_dies_is_passed_over_and_a_dead_population_starts_afresh():
    genome, _ = healer()
    dead = genome.with_genes([Node(0, "identity", -9.0)])
    with Run.start(healing_recipe()) as run:
        healthy, corpse = run.admit(genome), run.admit(dead)
        assert corpse.fitness == 0
        assert advanced(run, 1).head.individuals[-1].parents == (healthy.id,)
        graveyard = replace(run.head.population, individuals=(corpse,))
        revived = run.prepare().advance(graveyard, random_stream(), unwatched)
    assert revived.individuals[-1].parents == () and revived.memory["age"] < 100


def test_what_does_not_fit_is_refused_by_its_cause():
    with pytest.raises(UserError, match="search of its own"):
        healing_recipe().changed(search=SearchSettings(method="paper"))
    with Run.start(healing_recipe("fish")) as run:
        with pytest.raises(UserError, match="no chemicals"):
            run.admit(solution("swiss-morphogenesis"))
        with pytest.raises(UserError, match="makes state 1, state 2, state 3, but"):
            run.admit(healer()[0])
