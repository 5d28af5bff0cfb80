from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import trimesh
from scipy import ndimage

from engine.cppn.genome import Link, Node
from engine.cppn.genome_file import from_document, to_document
from engine.cppn.network import compile_genome, slot_values
from engine.projects.recipes import BreedRecipe
from engine.projects.run import Run
from engine.shapes.breeding.encoding import DS
from engine.shapes.breeding.evaluation import probe, program_of
from engine.shapes.breeding.groups import texture_nodes
from engine.shapes.export import export_object
from engine.shapes.nursery import nursery_of
from engine.shapes.screens import sketch_of
from engine.shapes.seed import Seed, assets_of
from engine.shapes.settings import STARTERS, ExportOptions, Source
from engine.shapes.solids.parts import parts_of
from engine.shapes.sources import load_source
from engine.shapes.workspace import Workspace
from engine.studies.shape_experiments import evolvability, resolution_series
from tests.samples import REPLICA, WARP, advanced, ball, breed_run, mesh_of


@pytest.fixture(scope="module")
def lineage():
    with advanced(breed_run(encoding="warp", mirror=False), 7) as run:
        yield nursery_of(run.prepare()), [individual.genome for individual in run.head.individuals]


def overlaps_with_original(run):
    workspace = nursery_of(run.prepare()).workspace
    original = sketch_of(workspace, workspace.original)
    return [sketch_of(workspace, i.genome).overlap(original) for i in run.head.individuals]


def test_the_fast_kernel_agrees_with_the_exact_one(lineage):
    nursery, population = lineage
    points, ds = np.random.default_rng(0).uniform(-0.8, 0.8, (500, 3)), nursery.seed.at(64).ds
    x, y, z = points.T
    inputs = np.column_stack(
        [
            points,
            np.linalg.norm(points, axis=1),
            np.hypot(x, y),
            np.hypot(y, z),
            np.hypot(x, z),
            0 * x,
            np.arctan2(x, -y),
        ]
    )
    for genome in population:
        warp = slot_values(compile_genome(genome), inputs)[:, 10:13]
        read_at = points + 0.1 * warp
        inputs[:, 7] = ndimage.map_coordinates(ds, (read_at.T + 1) * 31.5, order=1)
        exact, within = (
            slot_values(compile_genome(genome), inputs)[:, 9],
            np.abs(read_at).max(axis=1) < 1,
        )
        assert probe(program_of(genome, ds), points)[0][9][within] == pytest.approx(
            exact[within], abs=0.02
        )


def test_a_warp_may_read_ds():
    seed = Seed(mesh_of(ball()), WARP)
    _, read_at = probe(
        program_of(
            REPLICA.with_genes(links=[Link(DS, REPLICA.id_of("warp z"), 1)]), seed.at(64).ds
        ),
        np.array([[0.5, 0, 0]]),
    )
    assert read_at[0] == pytest.approx([0.5, 0, 0.2], abs=0.01)


def test_a_genome_is_the_same_shape_at_any_resolution(lineage):
    nursery, population = lineage
    coarse, fine = (nursery.workspace.shape(population[0], n).surface.mesh for n in (32, 128))
    assert coarse.volume == pytest.approx(fine.volume, rel=0.04)
    assert coarse.bounds == pytest.approx(fine.bounds, abs=0.05)


def test_no_tile_is_wasted(lineage):
    nursery, population = lineage
    solids = [nursery.workspace.shape(genome, 64).field > 0 for genome in population]
    assert len(solids) == 15 and all(0.01 < solid.mean() < 0.3 for solid in solids)
    assert all((a & b).sum() / (a | b).sum() < 0.985 for a, b in combinations(solids, 2))


def test_exports_of_a_lineage_reload_as_solids(lineage, tmp_path):
    for index, genome in enumerate(lineage[1]):
        export_object(
            lineage[0].workspace,
            genome,
            ExportOptions(resolution=30 + 3 * index),
            tmp_path / "out.stl",
        )
        assert trimesh.load_mesh(tmp_path / "out.stl").is_volume


@pytest.mark.parametrize("encoding", ["sculpt", "warp"])
def test_first_children_are_clearly_the_seed_and_stray_with_the_strength(encoding):
    with (
        breed_run(encoding=encoding, strength=0, texture=0) as subtle,
        breed_run(encoding=encoding, texture=0) as usual,
        breed_run(encoding=encoding, strength=1, texture=0) as wild,
    ):
        medians = [np.median(overlaps_with_original(run)) for run in (subtle, usual, wild)]
    assert medians == sorted(medians, reverse=True) and 0.6 < medians[1] < 0.9


def test_parents_survive_and_blending_back_returns_toward_the_original():
    with advanced(breed_run(), 6) as run:
        parents, before = run.head.individuals[3:5], run.head.generation.id
        run.breed(parents)
        assert run.head.individuals[-2:] == parents
        onward = np.mean(overlaps_with_original(run)[:13])
        run.go_to(before)
        run.adjust(run.recipe.changed(variation=run.recipe.variation.changed(pull_back=0.9)))
        run.breed(parents)
        assert np.mean(overlaps_with_original(run)[:13]) > onward + 0.05


@pytest.mark.parametrize(("texture", "count"), [(0, 0), (0.2, 3), (1, 15)])
def test_the_balance_sets_how_many_get_texture(texture, count):
    with breed_run(texture=texture) as run:
        assert sum(bool(texture_nodes(i.genome)) for i in run.head.individuals) == count


@pytest.mark.parametrize("mirror", [None, False])
def test_a_symmetric_seed_is_mirrored_unless_told_otherwise(mirror):
    with breed_run(encoding="warp", mirror=mirror) as run:
        fields = [
            nursery_of(run.prepare()).workspace.shape(i.genome, 40).field
            for i in run.head.individuals
        ]
    assert all(np.array_equal(field, field[::-1]) for field in fields) == (mirror is None)


def test_the_papers_encoding():
    recipe = BreedRecipe(seed=1, source=Source(encoding="paper"))
    with Run.start(recipe, assets_of(mesh_of(ball()))) as run:
        replica = run.head.individuals[0].genome
        assert (replica.nodes, replica.links) == (
            [Node(0, "identity", 0.2, 1.0)],
            [Link(DS, 0, 1.16)],
        )
        used = {
            node.activation for i in advanced(run, 4).head.individuals for node in i.genome.nodes
        }
        assert used <= {"sin", "sigmoid", "gauss", "identity"}


def test_from_nothing_every_object_is_one_piece():
    with advanced(Run.start(BreedRecipe(seed=1)), 2) as run:
        workspace = nursery_of(run.prepare()).workspace
        assert [workspace.shape(i.genome, 48).parts for i in run.head.individuals] == [1] * 15


@pytest.mark.parametrize("bias", [99.0, -99.0, np.nan])
def test_a_full_or_empty_workspace_is_handled(bias):
    shape = Workspace(Seed(mesh_of(ball()), WARP)).shape(
        REPLICA.with_genes([Node(0, "identity", bias)]), 20
    )
    assert shape.surface.mesh.is_watertight == (bias > 0) == (shape.parts == 1)


def test_parts_agree_with_scipy():
    field = np.pad(
        np.random.default_rng(0).random((20, 20, 20)) - 0.7, 1, constant_values=-1
    ).astype(np.float32)
    labels, _ = ndimage.label(field > 0)
    assert sorted(parts_of(field).sizes) == sorted(np.bincount(labels.ravel())[1:])


@pytest.mark.parametrize("name", STARTERS)
def test_starters_are_single_symmetric_solids(name):
    mesh, source = load_source(name)
    seed = Seed(mesh, source.changed(encoding="warp"))
    assert mesh.is_watertight and seed.symmetric and not seed.notes(64)
    assert Workspace(seed).shape(REPLICA, 64).parts == 1


def test_the_papers_experiments(lineage, tmp_path):
    nursery, population = lineage
    series = resolution_series(nursery.seed, (20, 40, 80))
    overlaps = series.chart.curves["IoU"]
    assert overlaps == sorted(overlaps) and overlaps[-1] > 0.99
    comparison = evolvability(nursery.workspace, population[0], 3, 0)
    rich, flat = comparison.chart.curves
    assert "(0 hidden" in flat and "(0 hidden" not in rich
    assert all(curve[0] == 0 < curve[-1] for curve in comparison.chart.curves.values())
    comparison.write(tmp_path)
    assert (tmp_path / "evolvability.csv").read_text().count("\n") == 5


def test_every_hidden_node_is_in_one_named_group(lineage):
    for genome in lineage[1]:
        grouped = [node for group in genome.groups for node in group.nodes]
        assert grouped == [node.id for node in genome.nodes[4:]]
        assert from_document(to_document(genome)) == genome
    names = {group.name for genome in lineage[1] for group in genome.groups}
    assert len(names) > 5 and not names & {"form", "texture"}


def test_editing_a_bias_or_a_weight_leaves_a_motif_what_it_was():
    with breed_run(texture=1) as run:
        source = next(i for i in run.head.individuals if len(texture_nodes(i.genome)) > 1)
        genome, ribs = source.genome, texture_nodes(source.genome)
        edited = genome.with_genes(
            [node._replace(bias=9.0) for node in genome.nodes if node.id == max(ribs)],
            [link._replace(weight=3.0) for link in genome.links if link.target in ribs],
        )
        admitted = run.admit(edited, source).genome
        assert admitted.groups == genome.groups and texture_nodes(admitted) == ribs


def test_a_genome_without_groups_gets_them_when_it_is_put_in(lineage):
    nursery, population = lineage
    for genome in population:
        adopted = nursery.adopted(replace(genome, groups=()))
        assert sorted(n for g in adopted.groups for n in g.nodes) == [
            n.id for n in genome.nodes[4:]
        ]
        ribs = {link.target for link in genome.links if link.source < 0 and abs(link.weight) > 18}
        assert texture_nodes(adopted) == ribs


def test_random_selection_passes_over_barren_parents():
    with breed_run(encoding="warp") as run:
        for bias in range(-99, -94):
            run.admit(REPLICA.with_genes([Node(0, "identity", bias)]))
        assert all(i.parents for i in advanced(run, 1).head.individuals)
