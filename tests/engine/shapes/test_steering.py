"""Parts, paint, traits and ornament, without the window."""

from itertools import combinations

import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree

from engine.cppn.genome import Genome, Link, Node
from engine.cppn.genome_file import from_document, to_document
from engine.errors import UserError
from engine.projects.recipes import BreedRecipe
from engine.projects.run import Run
from engine.shapes.assets import assets_of
from engine.shapes.breeding.flow import Flow
from engine.shapes.breeding.groups import PART, TEXTURE
from engine.shapes.breeding.traits import amount_of, changes, folds_of, gates_on, regrouped
from engine.shapes.printing.printability import inspect
from engine.shapes.screens import Pose
from engine.shapes.seed import Seed
from engine.shapes.settings import ExportOptions, Paint, Source, Stroke, Variation
from engine.shapes.sources import load_source
from engine.shapes.workspace import Workspace
from tests.samples import PUBLIC, advanced, bracket, mesh_of

STARTS = {name: load_source(name) for name in ("fox", "vase")}


def started(name, encoding="sculpt", seed=1, **variation):
    mesh, source = STARTS.get(name) or load_source(name)
    recipe = BreedRecipe(
        seed=seed, source=source.changed(encoding=encoding), variation=Variation(**variation)
    )
    return advanced(Run.start(recipe, assets_of(mesh)), 1)


def workspace_of(run):
    return run.recipe.workspace(run.assets)


def painted(run, *strokes):
    paint = run.recipe.paint
    for stroke in strokes:
        paint = paint.adding(stroke)
    run.adjust(run.recipe.changed(paint=paint))


def moved(workspace, genome, points):
    return Flow(genome, workspace.painted).moved(points)


def posed(workspace, part, pose, amount):
    genome = workspace.layout.replica()
    links = [Link(-1 - genome.inputs.index(part), 50, 1), Link(50, genome.id_of(pose), amount)]
    return genome.with_genes([Node(50, "identity", 1)], links)


@pytest.mark.parametrize(
    ("model", "parts"),
    [
        ("fox", {"ears": 2, "legs": 4, "tail": 1, "head": 1}),
        ("figure", {"arms": 2, "legs": 2, "head": 1}),
        ("teapot", {"knob": 1, "spout": 1, "handle": 1}),
        ("vase", {}),
        (PUBLIC / "models" / "stanford-bunny.obj", {"ears": 2, "head": 1}),
        (PUBLIC / "models" / "spot.obj", {"horns": 2, "ears": 2, "legs": 4, "head": 1}),
        (PUBLIC / "models" / "Duck.glb", {"lips": 4, "head": 1}),
        (PUBLIC / "models" / "featuretype.STL", {}),
    ],
)
def test_parts_are_found_and_named(model, parts):
    if not (isinstance(model, str) or model.exists()):
        pytest.skip("the public models are not here")
    found = Seed(*load_source(model)).anatomy.parts
    assert {name: len(part.limbs) for name, part in found.items()} == parts


@pytest.mark.parametrize(("name", "is_fluted"), [("teapot", True), ("fox", False)])
def test_a_relief_leaves_the_parts_bare_and_goes_round_a_pot(name, is_fluted):
    with started(name, texture=1.0) as run:
        genomes = [each.genome for each in run.head.individuals]
    reliefs = [(genome, g) for genome in genomes for g in genome.groups if g.role == TEXTURE]
    assert all(gates_on(*relief) == {"body"} for relief in reliefs)
    assert any(group.name.endswith("flutes") for _, group in reliefs) == is_fluted


@pytest.mark.parametrize("pose", ["size", "length", "tilt", "turn"])
def test_twins_change_alike_and_nothing_else_moves(pose):
    workspace = Workspace(Seed(*STARTS["fox"]))
    points, genome = workspace.seed.solid.mesh.vertices[::7], posed(workspace, "ears", pose, 0.6)
    after = moved(workspace, genome, points)
    assert moved(workspace, genome, points * [-1, 1, 1]) == pytest.approx(
        after * [-1, 1, 1], abs=1e-5
    )
    has_moved = (after != points).any(axis=1)
    assert 0.02 < has_moved.mean() < 0.12 and np.abs(after - points).max() > 0.08
    assert points[has_moved, 2].min() > 0.15 and points[has_moved, 1].max() < 0


@pytest.mark.parametrize("amount", [-0.5, 0.7])
def test_legs_of_any_length_stand_level_on_the_bed(amount):
    workspace = Workspace(Seed(*STARTS["fox"]))
    points, floor = workspace.seed.solid.mesh.vertices, workspace.seed.floor
    heights = moved(workspace, posed(workspace, "legs", "length", amount), points)[:, 2]
    assert heights[points[:, 2] < floor + 1e-6] == pytest.approx(floor, abs=1e-4)
    assert (
        np.sign(heights.max() - points[:, 2].max()) == np.sign(amount)
        and heights.min() > floor - 1e-4
    )


@pytest.mark.parametrize("name", ["fox", "vase", "teapot"])
def test_each_tile_of_a_first_gallery_differs_in_words(name):
    with started(name) as run:
        original = workspace_of(run).original
        words = [frozenset(changes(original, each.genome)) for each in run.head.individuals]
        on_parts = sum(any(g.role == PART for g in i.genome.groups) for i in run.head.individuals)
    assert all(words) and len(set(words)) >= 14 and on_parts >= 6 * (name != "vase")


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("vase", "sculpt"), ("fox", "sculpt"), ("vase", "warp"), ("fox", "paper")],
)
@pytest.mark.parametrize("texture", [0.2, 1])
def test_children_keep_a_parents_relief(name, encoding, texture):
    with started(name, encoding, texture=texture) as run:
        parent = run.head.individuals[-1]
        [relief] = (group for group in parent.genome.groups if group.role == TEXTURE)
        run.breed([parent, run.head.individuals[0]][: 1 + (texture < 1)])
        children = [each.genome for each in run.head.individuals if each.born == 2]
    amount = amount_of(parent.genome, relief)
    assert np.mean([amount_of(child, relief) / amount > 0.25 for child in children]) >= 0.8


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("vase", "sculpt"), ("fox", "sculpt"), ("fox", "warp"), ("fox", "paper"), (None, "paper")],
)
def test_pinned_traits_last_exactly(name, encoding, tmp_path):
    def genes(genome, nodes):
        return [n for n in genome.nodes if n.id in nodes], [
            k for k in genome.links if {*k[:2]} & {*nodes}
        ]

    with started(name, encoding, strength=1, texture=0.5, pull_back=0.3) as run:
        pins = {}
        for source in run.head.individuals[1], run.head.individuals[-1]:
            group = source.genome.groups[-1]._replace(pinned=True)
            pins[run.as_edited(source, regrouped(source.genome, group))] = group
        run.breed([*pins, run.head.individuals[5]])
        for _ in range(3):
            run.breed(run.head.individuals[2:4])
        run.save(tmp_path / "pins.cppn")
    with Run.open(tmp_path / "pins.cppn") as run:
        for child in (each.genome for each in run.head.individuals):
            assert from_document(to_document(child)) == child
            for parent, group in pins.items():
                assert group in child.groups
                assert genes(child, group.nodes) == genes(parent.genome, group.nodes)


def test_two_parents_give_traits_of_each():
    with started("fox", texture=0) as run:
        names = [{group.name for group in each.genome.groups} for each in run.head.individuals]
        a, b = next((a, b) for a, b in combinations(range(15), 2) if not names[a] & names[b])
        run.breed([run.head.individuals[a], run.head.individuals[b]])
        for child in run.head.individuals[:13]:
            own = {group.name for group in child.genome.groups}
            assert own & names[a] and own & names[b]


def test_kept_paint_never_moves_and_the_change_fades_in():
    with started("fox", strength=1, texture=0.4) as run:
        painted(
            run,
            Stroke(use="keep", parts=["head"]),
            Stroke(use="keep", dabs=[(0, 0.2, 0)], radius=0.15),
        )
        workspace, genomes = (
            workspace_of(advanced(run, 4)),
            [i.genome for i in run.head.individuals],
        )
    points = workspace.seed.solid.mesh.vertices
    is_kept = np.linalg.norm(points - (0, 0.2, 0), axis=1) < 0.14
    is_kept |= (points[:, 1] < -0.45) & (points[:, 2] > 0.1)
    away = KDTree(points[is_kept]).query(points)[0]
    for genome in genomes:
        shifts = np.linalg.norm(moved(workspace, genome, points) - points, axis=1)
        assert is_kept.sum() > 1000 and not shifts[is_kept].any()
        assert shifts[away < 0.04].max() < 0.1 * shifts.max() > 0.002


def test_only_here_leaves_the_rest_as_the_parent_has_it():
    with started("fox", texture=0) as run:
        parent = run.head.individuals[0]
        painted(run, Stroke(use="only", parts=["tail"]))
        run.breed([parent])
        run.breed(run.head.individuals[:2])
        workspace, children = workspace_of(run), run.head.individuals[:13]
    points = workspace.seed.solid.mesh.vertices[::5]
    before, is_front = moved(workspace, parent.genome, points), points[:, 1] < 0.1
    for child in children:
        shifts = np.linalg.norm(moved(workspace, child.genome, points) - before, axis=1)
        assert shifts[is_front].max() < 3e-3 and shifts.max() > 0.02
    with started("fox") as other, pytest.raises(UserError, match="region 1"):
        other.admit(children[0].genome)


def test_paint_that_covers_everything_is_named_as_the_cause():
    with started("vase") as run:
        painted(run, Stroke(use="keep", boxes=[((-1, -1, -1), (1, 1, 1))]))
        with pytest.raises(UserError, match="nothing free"):
            run.breed(run.head.individuals[:1])
    with pytest.raises(UserError):
        Paint(strokes=[Stroke(use="keep", after=1)], latest=1)


def test_one_click_finds_a_bore_or_a_flat_face():
    seed = Seed(mesh_of(bracket()), Source(turn=0))
    patches, areas = seed.canvas.patches, seed.outline.face_areas * seed.millimetres**2
    for point, area in (((16, 20, 6), 2 * np.pi * 4 * 12), ((40, 20, 34), 26 * 40)):
        faces = patches.at(seed.in_workspace(np.array(point, float)))
        assert areas[faces].sum() == pytest.approx(area, rel=0.01)
    assert len(patches.fittings) == 4
    assert Seed(*STARTS["fox"]).canvas.patches.at(np.array([0.2, 0, 0])) is None


@pytest.mark.parametrize("folds", [3, 5, 12])
def test_children_have_the_symmetry_that_is_asked_for(folds):
    with started("vase", texture=0.5) as run:
        run.adjust(run.recipe.changed(variation=run.recipe.variation.changed(symmetry=folds)))
        run.breed(run.head.individuals[-2:])
        run.breed(run.head.individuals[:3])
        workspace, genomes = workspace_of(run), [each.genome for each in run.head.individuals]
    turn = trimesh.transformations.rotation_matrix(2 * np.pi / folds, [0, 0, 1])[:3, :3]
    points = workspace.seed.sample.points
    assert any(folds_of(group) for genome in genomes for group in genome.groups)
    for genome in genomes:
        assert moved(workspace, genome, points @ turn) == pytest.approx(
            moved(workspace, genome, points) @ turn, abs=2e-4
        )


def test_a_twist_of_any_angle_keeps_every_radius():
    workspace = Workspace(Seed(*STARTS["vase"]))
    genome = workspace.layout.replica()
    genome = genome.with_genes(links=[Link(-3, genome.id_of("twist"), 20)])
    points = workspace.seed.sample.points
    turned = moved(workspace, genome, points)[:, :2] @ [1, 1j]
    assert turned == pytest.approx(points[:, :2] @ [1, 1j] * np.exp(20j * points[:, 2]), abs=1e-5)


def test_a_lattice_goes_right_through_a_vase_and_leaves_one_piece():
    with started("vase", "warp", texture=1) as run:
        workspace = workspace_of(run)
        pierced = [
            i.genome
            for i in run.head.individuals
            if i.genome.groups[-1].name.endswith(("bars", "piercings"))
        ]
    assert len(pierced) >= 2
    for genome in pierced:
        shape = workspace.shape(genome, 96)
        mesh = shape.surface.mesh
        assert shape.large_parts == 1 and len(mesh.vertices) - len(mesh.faces) / 2 < -10


def test_a_first_gallery_from_nothing_has_every_kind_and_all_stand():
    with Run.start(BreedRecipe(seed=1)) as run:
        workspace, genomes = workspace_of(run), [each.genome for each in run.head.individuals]
    names = {group.name for genome in genomes for group in genome.groups}
    assert {"shade", "neck", "collar", "cap", "bowl", "forelegs", "wings", "arms"} <= names
    checks = [inspect(workspace, genome, ExportOptions(resolution=64)) for genome in genomes]
    assert sum(check.first_layer.stands for check in checks) >= 13


def test_a_genome_with_only_the_first_outputs_breeds_on_unchanged():
    with started("fox") as run:
        workspace = workspace_of(run)
        layout = workspace.layout
        nodes = [Node(key, "identity") for key in range(4)] + [Node(4, "sin")]
        old = Genome.of(layout.places, layout.outputs[:4], nodes, [Link(-3, 4, 2), Link(4, 1, 1)])
        parent = run.admit(old)
        run.breed([parent])
        assert all(each.genome.outputs == layout.outputs for each in run.head.individuals[:14])
    points, fitted = workspace.seed.sample.points, layout.fitted(parent.genome)
    assert np.array_equal(moved(workspace, fitted, points), moved(workspace, old, points))


def test_foreseeing_a_gallery_changes_nothing():
    with started("vase") as early, started("vase") as plain:
        parents = early.head.individuals[:2]
        foreseen = early.foresee(parents)
        assert early.head == plain.head._replace(generation=early.head.generation)
        for run in (early, plain):
            run.breed(parents)
        genomes = [each.genome for each in foreseen.individuals]
        assert [each.genome for each in plain.head.individuals] == genomes
        early.breed(parents)
        assert [each.genome for each in early.head.individuals] != genomes


@pytest.mark.parametrize("texture", [0, 0.2])
def test_a_gallery_is_filled_though_few_new_forms_are_sound(monkeypatch, texture):
    with started("fox", texture=texture) as run:
        parents, verdicts = run.head.individuals[:2], iter([True] * 4)
        monkeypatch.setattr(Pose, "is_sound", lambda *_: next(verdicts, False))
        monkeypatch.setattr(Pose, "is_passable", False)
        run.breed(parents)
        assert len({each.genome for each in run.head.individuals}) == 15
        with pytest.raises(UserError, match="no viable children"):
            run.breed(parents)
