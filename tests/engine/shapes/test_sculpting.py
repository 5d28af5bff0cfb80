import gc
import time
import weakref
from contextlib import suppress

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import KDTree

from engine.cppn.genome import ACTIVATIONS, Link, Node
from engine.progress import Cancelled
from engine.projects.recipes import BreedRecipe
from engine.projects.run import Run
from engine.shapes.assets import assets_of
from engine.shapes.breeding.encoding import Layout, X, Z
from engine.shapes.breeding.flow import Flow
from engine.shapes.breeding.groups import texture_nodes
from engine.shapes.breeding.sculpting import Detail
from engine.shapes.portrait import portrait
from engine.shapes.printing.printability import body_of
from engine.shapes.seed import Seed
from engine.shapes.settings import ExportOptions, Source, Variation
from engine.shapes.solids.collisions import crossing_faces, faces_near
from engine.shapes.solids.simplifying import simplified
from engine.shapes.sources import load_source
from engine.shapes.variation.motifs import SWELLINGS
from engine.shapes.workspace import Workspace
from tests.samples import DATA, PUBLIC, advanced, ball, mesh_of, painted_ball

box = trimesh.creation.box
STILL = Layout(True, "sculpt", False).replica()


def bred(mesh, source, generations, **variation):
    recipe = BreedRecipe(seed=3, source=source, variation=Variation(**variation))
    with advanced(Run.start(recipe, assets_of(mesh)), generations) as run:
        return run.recipe.workspace(run.assets), [i.genome for i in run.head.individuals]


def solid(workspace, genome, finished=False):
    return body_of(workspace, genome, ExportOptions(), finished=finished).mesh


def crossings(mesh):
    return crossing_faces(mesh).sum()


@pytest.fixture(scope="module")
def pipes():
    """Long slivers, a 0.3 mm wall, a 0.1 mm gap and a flat base, bred wildly and ribbed."""
    pipes = [trimesh.creation.annulus(r, r + 0.3, 60, sections=48) for r in (20, 20.4)]
    return bred(mesh_of(*pipes), Source(), 4, strength=1, texture=0.4, mirror=False)


def test_crossings_are_found_and_touching_is_not_one():
    assert crossings(mesh_of(ball(), ball(1, (1.7, 0.1, 0)))) > 30
    assert crossings(mesh_of(box([1] * 3), box([1] * 3).apply_translation([1, 0.3, 0.2]))) == 0


def test_the_faces_near_a_few_hold_all_that_those_cross():
    mesh = mesh_of(ball(), ball(1, (1.7, 0.1, 0)))
    for face in np.flatnonzero(crossing_faces(mesh))[::5]:
        near = faces_near(mesh, np.arange(len(mesh.faces)) == face)
        assert near.mean() < 0.1 and crossing_faces(mesh.only(near))[near[:face].sum()]


@pytest.mark.parametrize("room", [7, 100, 1001])
def test_a_sculpture_that_runs_out_of_faces_has_no_cracks(pipes, room):
    workspace, genomes = pipes
    mesh = workspace.model().mesh
    detail = Detail(1e-3, 0.018, len(mesh.faces) + room, longest=0.05)
    split = workspace.sculpture(genomes[0], mesh, detail).bare
    assert split.is_watertight and len(mesh.faces) < len(split.faces) <= detail.most_faces


def test_no_child_passes_through_itself_or_leaves_its_base(pipes):
    workspace, genomes = pipes
    for genome in (genomes[0], next(filter(texture_nodes, genomes))):
        sculpture = workspace.sculpture(genome, workspace.model().mesh)
        sculpture.untangle()
        mesh, floor = sculpture.bare, workspace.seed.floor
        assert mesh.is_watertight and mesh.volume > 0 and not crossings(mesh)
        on_base = (sculpture.rest.vertices[mesh.faces, 2] == floor).all(axis=1)
        assert (mesh.vertices[mesh.faces[on_base], 2] == floor).all()
        assert mesh.bounds[0, 2] == floor and (mesh.vector_areas[on_base, 2] < 0).all()


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.sampled_from(["sin", "gauss", "sigmoid", "tanh"]),
    st.floats(-30, 30),
    st.floats(-30, 30),
    st.integers(0, 2),
)
def test_no_smooth_edit_folds_space(pipes, function, weight, gain, output):
    genome = STILL.with_genes([Node(19, function)], [Link(X, 19, weight), Link(19, output, gain)])
    line = np.linspace([-0.4, 0, 0.3], [0.4, 0, 0.3], 200)
    assert np.diff(Flow(genome, pipes[0].painted).moved(line)[:, 0]).min() > -1e-6


@pytest.mark.parametrize("function", ACTIVATIONS)
def test_any_function_gives_a_closed_and_finite_object(function):
    workspace = Workspace(Seed(mesh_of(ball(detail=1)), Source()))
    genome = STILL.with_genes(
        [Node(19, function)], [Link(Z, 19, 9), Link(19, 0, 9), Link(19, 3, 1)]
    )
    [tile] = workspace.surfaces([genome], 64)
    assert np.isfinite(tile.vertices).all() and np.isfinite(tile.normals).all()


def test_any_depth_of_relief_leaves_facing_walls_apart():
    workspace = Workspace(Seed(mesh_of(ball(5, (-5.5, 0, 0)), ball(5, (5.5, 0, 0))), Source()))
    assert not crossings(solid(workspace, STILL.with_genes([Node(3, "identity", 9)])))


def test_triangles_are_split_only_as_a_bend_needs():
    workspace = Workspace(Seed(mesh_of(box([1, 1, 4])), Source()))
    sheared = STILL.with_genes(links=[Link(Z, 0, 3)])
    bent = STILL.with_genes([Node(19, "sin")], [Link(Z, 19, 3), Link(19, 0, 1)])
    assert len(solid(workspace, sheared).faces) == 12
    mesh = solid(workspace, bent, finished=True)
    assert 50 < len(mesh.faces) < 2000
    middles = mesh.vertices[mesh.faces].mean(axis=1)
    outside = np.abs(middles - np.outer(0.1 * np.sin(3 * middles[:, 2]), [1, 0, 0])) - [
        0.175,
        0.175,
        0.7,
    ]
    assert np.abs(outside.max(axis=1)).max() < 1.5e-3
    normals = mesh.finish.normals[mesh.finish.corners[:, 0]]  # its edges are still sharp
    assert (np.einsum("ij,ij->i", normals, mesh.vector_areas) / mesh.face_areas).min() > 0.98


def test_a_texture_stays_on_its_place_through_splits_and_flips(tmp_path):
    body = box([40, 30, 5]).subdivide()
    body.visual = painted_ball().visual.__class__(
        np.sin(body.vertices[:, :2] / 9), painted_ball().visual.material
    )
    body.export(tmp_path / "slab.glb")
    workspace, genomes = bred(*load_source(tmp_path / "slab.glb"), 2, texture=1)
    skin = workspace.model().skin()
    sculpture = workspace.sculpture(genomes[0], skin)
    (_, pieces, finish), source = sculpture.finished(), trimesh.Trimesh(*skin[:2], process=False)
    points = sculpture.rest.vertices[pieces[::50]].mean(axis=1)
    faces = trimesh.proximity.closest_point_naive(source, points)[2]
    weights = trimesh.triangles.points_to_barycentric(source.triangles[faces], points)
    expected = np.einsum("nk,nkj->nj", weights, skin.finish.uvs[skin.finish.corners[faces]])
    assert len(points) > 50
    assert finish.uvs[finish.corners[::50]].mean(axis=1) == pytest.approx(expected, abs=2e-3)


def lopsided():
    return mesh_of(ball(10), ball(3, (7, -7, 4), 2))


def test_mirror_makes_the_change_symmetric_and_leaves_the_seed_lopsided():
    workspace, genomes = bred(lopsided(), Source(turn=0), 2, mirror=True, texture=0)
    points = np.random.default_rng(0).uniform(-0.7, 0.7, (50, 3))
    for genome in genomes:  # a swelling follows the seed's own surface, which is lopsided
        swellings = {node for g in genome.groups if g.name in SWELLINGS for node in g.nodes}
        flow = Flow(genome.without(swellings), workspace.painted)
        assert flow.moved(points * [-1, 1, 1]) == pytest.approx(
            flow.moved(points) * [-1, 1, 1], abs=1e-5
        )
    assert np.array_equal(
        solid(workspace, workspace.layout.replica()).vertices, solid(workspace, STILL).vertices
    )


@pytest.mark.parametrize(("is_format_1", "has_two"), [(False, False), (True, True)])
def test_a_voxel_mirror_doubles_a_feature_only_in_projects_that_were_made_so(is_format_1, has_two):
    source = Source(encoding="warp", turn=0, is_format_1=is_format_1)
    workspace = Workspace(Seed(lopsided(), source), Variation(mirror=True))
    inside = workspace.shape(workspace.layout.replica(), 48).field > 0
    assert np.array_equal(inside, inside[::-1]) == has_two


def test_a_thin_rod_is_kept_by_sculpt_and_missed_aloud_by_voxels():
    mesh, source = load_source(DATA / "models" / "thin_rod.stl")
    workspace = Workspace(Seed(mesh, source))
    assert np.ptp(workspace.surfaces([STILL], 64)[0].vertices[:, 2]) == pytest.approx(1.4)
    assert "thin parts are lost" in workspace.seed.notes(64)[-1]
    assert not Seed(mesh_of(box([100] * 3)), source).notes(64)


def test_a_simplified_mesh_keeps_its_edges_and_its_rod():
    rod = trimesh.creation.cylinder(0.3, 60, sections=12).apply_translation([0, 0, 70])
    full = mesh_of(*(body.subdivide(iterations=n) for body, n in ((box([80] * 3), 6), (rod, 3))))
    small = simplified(full, 1500)
    assert len(small.faces) < 1600 < len(full.faces) / 30 and small.is_watertight
    assert small.bounds == pytest.approx(full.bounds, abs=0.1)
    assert small.volume == pytest.approx(full.volume, rel=1e-3)
    assert KDTree(small.vertices).query(box([80] * 3).vertices)[0].max() == 0


@pytest.mark.parametrize("most_faces", [None, 500])
def test_tiles_show_the_texture(tmp_path, most_faces):
    painted_ball().export(tmp_path / "ball.glb")
    workspace, genomes = bred(*load_source(tmp_path / "ball.glb"), 1)
    red, _, blue, _ = np.moveaxis(
        portrait(workspace.surfaces(genomes[:1], 64, most_faces=most_faces)[0], 64).astype(int),
        -1,
        0,
    )
    assert (red - blue)[:24].mean() > 10 and (red - blue)[44:].mean() < -10


@pytest.mark.skipif(not PUBLIC.exists(), reason="the public models are not here")
def test_after_ten_generations_the_duck_has_its_texture_and_few_more_triangles():
    workspace, genomes = bred(*load_source(PUBLIC / "models" / "Duck.glb"), 10, texture=0)
    for genome in genomes:
        mesh = body_of(workspace, genome, ExportOptions(), solid=False).mesh
        assert len(mesh.faces) < 4 * 4212 and (mesh.finish.texture_of == 0).all()


def test_a_cancelled_job_and_its_flow_hold_no_seed_until_the_next_collection():
    def cancel(share):
        raise Cancelled

    was_enabled, (mesh, source) = gc.isenabled(), load_source("fox")
    gc.disable()
    try:
        workspace, genomes = bred(mesh, source.changed(name="unshared"), 1)
        workspace.surfaces(genomes, 32)
        with suppress(Cancelled):
            workspace.surfaces(genomes, 32, cancel)
        seed = weakref.ref(workspace.seed)
        del workspace
        deadline = time.monotonic() + 10  # an idle helper thread has yet to drop its job
        while seed() and time.monotonic() < deadline:
            time.sleep(0.01)
        assert seed() is None
    finally:
        if was_enabled:
            gc.enable()
