import shutil
import signal
import sys
import threading
from contextlib import suppress
from dataclasses import replace
from itertools import count, pairwise
from pathlib import Path

import pytest

from engine.errors import UserError
from engine.evolution.settings import Rates
from engine.projects import archive
from engine.projects.desk import Draft, SavedDesk
from engine.projects.history import main_line
from engine.projects.limits import Limits, evolve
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


def test_branches_and_the_desk_survive_reopening(run, tmp_path):
    root = run.head
    run.breed(root.individuals[:1])
    first = run.head
    run.go_to(root.generation.id)
    run.breed(root.individuals[1:2])
    second, source = run.head, first.individuals[3]
    draft = Draft(source, source.genome.with_genes([source.genome.nodes[0]._replace(bias=0.123)]))
    desk = SavedDesk(
        second.individuals[:2], (draft,), (root.generation.id,), (first.generation.id,)
    )
    run.set_favourite(first.individuals[2], True)
    run.keep_desk(desk)
    run.save(tmp_path / "run.cppn")
    run.close()
    with Run.open(tmp_path / "run.cppn") as again:
        now = again.snapshot()
        assert again.desk.as_meta() == desk.as_meta()
        for expected in (root, first, second):
            again.go_to(expected.generation.id)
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
    assert run.checkpoint(before.generation.id) == before
    run.advance()
    run.go_to(before.generation.id)
    assert run.head == before


def test_a_genome_that_does_not_fit_changes_nothing(run):
    before = run.head
    with pytest.raises(UserError, match=r"outputs|inputs"):
        run.admit(solution("tricolor-morphogenesis"))
    assert run.head == before


def test_forgotten_generations_are_replayed(forgetful):
    with Run.start(grow_recipe()) as run:
        seen = []
        for number in range(24):
            run.breed(run.head.individuals[:2]) if number == 12 else run.advance()
            seen.append(run.head)
        for population in (seen[5], seen[17], seen[0]):
            assert run.checkpoint(population.generation.id) == population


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


def test_a_branch_that_was_undone_and_passed_by_stays_in_the_lineage():
    with Run.start(grow_recipe("nordic-morphogenesis")) as run:
        run.breed(run.head.individuals[:1])
        end = advanced(run, 10).head.generation.id
        run.go_to(1)
        now = advanced(run, 1).snapshot()
        assert end in [now.family[key].birth_generation for key in now.landmarks]


def test_a_replay_that_keeps_only_the_champion_is_refused(forgetful, monkeypatch):
    with advanced(Run.start(grow_recipe()), 12) as run:
        monkeypatch.setattr(run, "_search", replace(run.prepare(), rates=Rates(add_node=0.0)))
        with pytest.raises(UserError, match="cannot be replayed"):
            run.checkpoint(2)


def test_ctrl_c_on_any_line_leaves_a_sound_project(tmp_path):
    with advanced(Run.start(grow_recipe(population=4)), 1) as run:
        run.save(tmp_path / "sound.cppn")
    for line in count():
        lines = count()

        def interrupt(frame, event, argument, line=line, lines=lines):
            if event == "line" and next(lines) == line:
                raise KeyboardInterrupt
            return (
                interrupt if frame.f_code.co_filename.endswith(("run.py", "archive.py")) else None
            )

        path = Path(shutil.copy(tmp_path / "sound.cppn", tmp_path / "run.cppn"))
        with suppress(KeyboardInterrupt), Run.open(path) as run:
            sys.settrace(interrupt)
            try:
                advanced(run, 1).save()
            finally:
                sys.settrace(None)
        with Run.open(path) as run:
            run.breed(run.head.individuals[-1:])
        with Run.open(path) as again:
            assert again.head == run.head
            assert again.snapshot().family[run.head.champion.id].genome == run.head.champion.genome
        if next(lines) <= line:
            break
    assert line > 50


def test_ctrl_c_in_a_script_waits_for_a_safe_moment(run):
    before, heard = run.head, []

    def press(share):
        if not heard and threading.current_thread() is threading.main_thread():
            heard.append(signal.raise_signal(signal.SIGINT))

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        run.breed(before.individuals[:1], press)
    assert signal.signal(signal.SIGINT, usual) is signal.default_int_handler
    assert heard and run.head == before


def test_a_script_that_never_closes_its_run_has_saved_it(tmp_path):
    run = Run.start(grow_recipe())
    run.save(tmp_path / "run.cppn")
    evolve(run, Limits(generations=5))
    run.close(saving=False)
    with Run.open(tmp_path / "run.cppn") as again:
        assert again.head.generation.number == 5


def test_an_edit_can_be_kept_without_joining_the_population(run):
    before, source = run.head, run.head.individuals[4]
    edited = source.genome.with_genes([source.genome.nodes[0]._replace(bias=0.123)])
    kept = run.as_edited(source, edited)
    assert (kept.genome, kept.parents, run.head) == (edited, (source.id,), before)
    assert run.as_edited(source, edited) == kept and run.as_edited(source, source.genome) == source
    assert kept.id in run.snapshot().landmarks and run.snapshot().next_generation is None
