import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.automata.development import develop
from engine.cppn.genome_file import check_structure
from engine.errors import UserError
from engine.projects.project_file import was_abandoned
from engine.projects.run import Run
from engine.shapes.breeding.groups import texture_nodes
from engine.shapes.printing.printability import body_of
from engine.shapes.settings import ExportOptions
from tests.engine.projects.killing import kill_once
from tests.samples import DATA, advanced, grow_recipe


@pytest.fixture
def project(tmp_path):
    return Path(shutil.copy(DATA / "format-1-grow.cppn", tmp_path / "a #1 100%.cppn"))


def alter(path, statement):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(statement)


@pytest.mark.parametrize(("kind", "number"), [("grow", 9), ("free", 5), ("breed", 5)])
def test_the_sample_projects_open_whole_and_go_on(tmp_path, kind, number):
    with Run.open(Path(shutil.copy(DATA / f"format-1-{kind}.cppn", tmp_path))) as run:
        now = run.snapshot()
        found = "free" if run.recipe.title == "Free automata" else run.recipe.kind
        assert (found, run.head.generation.number) == (kind, number)
        assert (
            len(now.favourites),
            len(now.desk.drafts),
            len(now.desk.parents),
            bool(now.desk.undo),
        ) == (
            1,
            1,
            2,
            True,
        )
        assert [generation.origin for generation in now.timeline.interventions] == ["hand", "edit"]
        assert bool(run.assets) == (kind == "breed")
        if kind == "grow":
            assert develop(run.head.champion.genome, run.recipe.problem).fitness == pytest.approx(
                run.head.generation.best
            )
        assert advanced(run, 1).head.generation.number == number + 1


@pytest.mark.parametrize("after", [0.05, 0.5, 1.1])
def test_a_killed_run_opens_with_every_choice(tmp_path, after):
    kill_once(tmp_path / "run.cppn", after)
    assert not was_abandoned(tmp_path / "run.cppn")


def test_a_project_cannot_be_open_twice_or_replaced_while_open(project):
    with Run.open(project), Run.start(grow_recipe()) as other:
        assert not was_abandoned(project)
        with pytest.raises(UserError, match="already open"):
            Run.open(project)
        with pytest.raises(UserError, match="already open"):
            other.save(project)
        project.read_bytes()  # as a file dialog does; it costs the process SQLite's own lock
        command = [sys.executable, "-m", "main", "evolve", "--resume", project]
        assert "already open" in subprocess.run(command, capture_output=True, text=True).stderr
    Run.open(project).close()


def test_a_full_disk_loses_nothing(project, tmp_path):
    with Run.open(project) as run:
        run._archive.store._file.connection.execute("PRAGMA max_page_count = 1")
        with pytest.raises(UserError, match="disk is full"):
            for _ in range(20):
                run.breed(run.head.individuals[:2])
        assert run.save_failed
        run.save(tmp_path / "elsewhere.cppn")
    with Run.open(tmp_path / "elsewhere.cppn") as rescued, Run.open(project) as earlier:
        assert rescued.head == run.head
        assert earlier.head.generation.id == run.head.generation.id - 1


_AS_NOBODY = """
import os, sys
from pathlib import Path
from engine.errors import UserError
from engine.projects.run import Run
path = Path(sys.argv[1])
Run.open(path, as_copy=True).close()
if os.geteuid() == 0:
    os.setuid(65534)
copy = Run.open(path, as_copy=True)
for attempt in (lambda: Run.open(path), lambda: copy.save(path.with_name("new.cppn"))):
    try:
        attempt()
    except UserError as error:
        print(error)
"""


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
@pytest.mark.parametrize("file_mode", [0o444, 0o666])
def test_a_read_only_folder_is_named_and_a_copy_opens(file_mode):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(shutil.copy(DATA / "format-1-grow.cppn", folder))
        path.chmod(file_mode)
        path.parent.chmod(0o555)
        said = subprocess.run(
            [sys.executable, "-c", _AS_NOBODY, path], capture_output=True, text=True
        )
        path.parent.chmod(0o755)
    assert said.stdout.count("read-only") == 2, said


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: alter(path, "PRAGMA user_version = 3"), "newer CPPN Explorer"),
        (lambda path: alter(path, "PRAGMA application_id = 7"), "not a CPPN Explorer project"),
        (lambda path: alter(path, "UPDATE individuals SET links = zeroblob(17)"), "damaged"),
        (lambda path: alter(path, "DELETE FROM members WHERE position = 3"), "damaged"),
        (lambda path: alter(path, "DROP TABLE generations"), "damaged"),
        (
            lambda path: alter(
                path,
                f"UPDATE meta SET value = '{json.dumps({'kind': 'lenia'})}' WHERE key = 'recipe'",
            ),
            "unknown kind 'lenia'",
        ),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
        (lambda path: path.write_text("notes " * 99), "not a CPPN Explorer project"),
    ],
)
def test_a_bad_project_is_explained_and_left_alone(project, spoil, cause):
    spoil(project)
    before = project.read_bytes()
    with pytest.raises(UserError, match=cause):
        Run.open(project)
    assert project.read_bytes() == before


@settings(max_examples=120)
@given(st.sampled_from(["grow", "free", "breed"]), st.randoms(use_true_random=False))
def test_a_damaged_project_opens_or_is_refused(tmp_path_factory, kind, rng):
    content = bytearray((DATA / f"format-1-{kind}.cppn").read_bytes())
    used = [place for place, byte in enumerate(content) if byte]
    for _ in range(rng.randint(1, 3)):
        content[rng.choice(used)] ^= rng.randint(1, 255)
    path = tmp_path_factory.getbasetemp() / "damaged.cppn"
    path.write_bytes(content)
    try:
        with Run.open(path) as run:
            assert run.head.champion in run.head.individuals
    except UserError as error:
        assert "damaged.cppn" in str(error)


def test_stored_genomes_with_a_cycle_open_without_it(tmp_path):
    with Run.open(Path(shutil.copy(DATA / "format-1-cycle.cppn", tmp_path))) as run:
        for genome in (run.head.individuals[-1].genome, run.desk.drafts[0].genome):
            check_structure(genome)
            assert [link[:2] for link in genome.links if link.source >= 0] == [(1, 0)]


def test_the_sculpted_sample_opens_with_its_texture_and_its_form(tmp_path):
    with Run.open(Path(shutil.copy(DATA / "format-2-sculpt.cppn", tmp_path))) as run:
        workspace, genome = run.recipe.workspace(run.assets), run.head.individuals[-3].genome
        mesh = body_of(workspace, genome, ExportOptions()).mesh
        assert advanced(run, 1).head.generation.number == 4
    assert mesh.finish.palette.textures[0].pixels[[0, -1], 0].tolist() == [[0, 0, 255], [255, 0, 0]]
    assert mesh.volume == pytest.approx(0.8187, rel=2e-3)


def test_the_painted_sample_finds_its_parts_and_its_paint_again(tmp_path):
    with Run.open(Path(shutil.copy(DATA / "format-2-painted.cppn", tmp_path))) as run:
        workspace, genome = run.recipe.workspace(run.assets), run.head.individuals[0].genome
        mesh = body_of(workspace, genome, ExportOptions()).mesh
        run.breed(run.head.individuals[:1])
    assert [group.name for group in genome.groups if group.pinned] == ["legs size"]
    assert mesh.volume == pytest.approx(0.17019, rel=2e-3)
    bounds = [-0.4884, -0.7, -0.5352, 0.4918, 0.8752, 0.7129]
    assert mesh.bounds.ravel() == pytest.approx(bounds, abs=2e-3)


@pytest.mark.parametrize("kind", ["free", "breed"])
def test_the_format_2_samples_open_whole_and_go_on(tmp_path, kind):
    with Run.open(Path(shutil.copy(DATA / f"format-2-{kind}.cppn", tmp_path))) as run:
        now = run.snapshot()
        assert [*map(len, (now.favourites, now.landmarks, *now.desk))] == [1, 4, 2, 1, 1, 0]
        assert now.desk.drafts[0].genome.nodes[0].bias == 0.25
        roles = {group.name: group.role for i in now.family.values() for group in i.genome.groups}
        assert roles.get("ribs") == ("texture" if kind == "breed" else None)
        assert advanced(run, 1).head.generation.number == 3


def test_format_1_is_left_as_it_is_until_there_is_something_to_save(tmp_path):
    path = Path(shutil.copy(DATA / "format-1-breed.cppn", tmp_path))
    with Run.open(path) as run:
        before = run.snapshot()
    assert path.read_bytes() == (DATA / path.name).read_bytes()
    for genome in [each.genome for each in (*before.family.values(), *before.desk.drafts)]:
        assert sum(len(group.nodes) for group in genome.groups) == genome.hidden_count
    assert any(texture_nodes(each.genome) for each in before.family.values())
    with Run.open(path) as run:
        run.breed(run.desk.parents)
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (2,)
    with Run.open(path) as again:
        now = again.snapshot()
        assert again.head == run.head and before.family.items() <= now.family.items()
        assert (now.recipe, now.favourites, now.desk) == (
            before.recipe,
            before.favourites,
            before.desk,
        )


@pytest.mark.parametrize("name", ["paper", "fast", "border", "copying"])
def test_a_format_1_run_replays_every_generation_and_goes_on(name, tmp_path):
    with Run.open(Path(shutil.copy(DATA / f"format-1-{name}.cppn", tmp_path))) as run:
        for generation in list(run.timeline):
            assert run.checkpoint(generation.id).champion.fitness == generation.best
        assert len(run.timeline) > len(run._archive.store.checkpoint_ids())
        before = run.head.generation.number
        assert advanced(run, 1).head.generation.number == before + 1


def test_generations_bred_with_no_limit_on_the_species_are_replayed(tmp_path):
    with Run.open(Path(shutil.copy(DATA / "format-1-crowded.cppn", tmp_path))) as run:
        assert len({individual.species for individual in run.checkpoint(4).individuals}) == 12
        assert run.checkpoint(4).individuals[0].born == 1
        newest = advanced(run, 1).head
        assert any(i.born == newest.generation.number for i in newest.individuals)
