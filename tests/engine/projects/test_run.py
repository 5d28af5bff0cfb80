from itertools import pairwise

import pytest

from engine.errors import UserError
from engine.projects import archive
from engine.projects.history import main_line
from engine.projects.pedigree import pedigree_of
from engine.projects.run import Run
from tests.samples import advanced, breed_run, grow_recipe, solution


@pytest.fixture(params=["grow", "breed"])
def run(request):
    with (
        advanced(Run.start(grow_recipe()), 3) if request.param == "grow" else breed_run() as started
    ):
        yield started


@pytest.fixture
def forgetful(monkeypatch):
    monkeypatch.setattr(archive, "RECENT_INDIVIDUALS", 100)


@pytest.mark.parametrize("search", [{}, {"method": "fast"}, {"novelty": True}])
def test_a_resumed_run_ends_bit_for_bit_the_same(tmp_path, search):
    with advanced(Run.start(grow_recipe(**search)), 4) as stopped:
        stopped.save(tmp_path / "run.cppn")
        advanced(stopped, 2)
    with (
        advanced(Run.open(tmp_path / "run.cppn"), 5) as resumed,
        advanced(Run.start(stopped.recipe), 11) as straight,
    ):
        assert resumed.head[1:] == straight.head[1:]
        assert resumed.head.generation.evaluations == straight.head.generation.evaluations


def test_breeding_by_hand_uses_exactly_the_chosen_parents(run):
    parents, size = run.head.individuals[5:7], len(run.head.individuals)
    run.breed(parents)
    ids = {parent.id for parent in parents}
    assert len(run.head.individuals) == size
    assert ids <= {individual.id for individual in run.head.individuals}
    assert all(i.id in ids or (i.parents and set(i.parents) <= ids) for i in run.head.individuals)
    assert run.timeline.interventions[-1].chosen == tuple(parent.id for parent in parents)


def test_more_like_these_does_not_advance(run):
    before = run.head
    run.breed(before.individuals[:1], advancing=False)
    assert run.head.generation.number == before.generation.number
    assert run.head.individuals != before.individuals


def test_branches_undo_and_redo_all_survive_reopening(run, tmp_path):
    root = run.head
    run.breed(root.individuals[:1])
    first = run.head
    run.go_to(root.generation.id)
    run.breed(root.individuals[1:2])
    second = run.head
    run.set_favourite(first.individuals[2], True)
    run.set_chosen(second.individuals[:2])
    run.save(tmp_path / "run.cppn")
    run.close()
    with Run.open(tmp_path / "run.cppn") as again:
        now = again.snapshot()
        assert now.chosen == tuple(individual.id for individual in second.individuals[:2])
        for step, expected in [
            (again.undo, root),
            (again.undo, first),
            (again.redo, root),
            (again.redo, second),
        ]:
            step()
            assert again.head == expected
        again.breed([now.family[now.favourites[0]]])
        assert first.individuals[2].id in {individual.id for individual in again.head.individuals}
        tree = pedigree_of(now.family, [now.family[key] for key in again.snapshot().landmarks])
        assert tree.rows >= 2 and len(set(tree.places.values())) == len(tree.places)


def test_an_edit_joins_the_population_and_history_stays(run):
    before, source = run.head, run.head.individuals[4]
    edited = source.genome.with_genes([source.genome.nodes[0]._replace(bias=0.123)])
    newcomer = run.admit(edited, source)
    assert (newcomer.genome, newcomer.parents) == (edited, (source.id,))
    assert len(run.head.individuals) == len(before.individuals)
    assert run.population(before.generation.id) == before
    run.advance()
    run.undo()
    assert run.head == before


def test_a_genome_that_does_not_fit_changes_nothing(run):
    before = run.head
    with pytest.raises(UserError, match=r"outputs|inputs"):
        run.admit(solution("tricolor-morphogenesis"))
    assert run.head == before and not run.snapshot().can_undo


def test_forgotten_generations_are_replayed(forgetful):
    with Run.start(grow_recipe()) as run:
        seen = []
        for number in range(24):
            run.breed(run.head.individuals[:2]) if number == 12 else run.advance()
            seen.append(run.head)
        for population in (seen[5], seen[17], seen[0]):
            assert run.population(population.generation.id) == population


def test_forgotten_ancestors_are_recovered(forgetful):
    with advanced(Run.start(grow_recipe()), 30) as run:
        youngest = max(run.head.individuals, key=lambda individual: individual.id)
        run.trace_ancestry(youngest)
        line = list(main_line(run.snapshot().family, youngest))
        assert line[-1].born == 1 and not line[-1].parents
        assert all(child.born > parent.born for child, parent in pairwise(line))


def test_checkpoints_are_thinned(monkeypatch, tmp_path):
    monkeypatch.setattr(archive, "MOST_WAYPOINTS", 4)
    with Run.start(grow_recipe()) as run:
        for _ in range(40):
            advanced(run, 1).save(tmp_path / "run.cppn")
        kept = sorted(run._archive.store.checkpoint_ids())
    assert len(kept) == 6 and max(b - a for a, b in pairwise(kept)) <= 16
