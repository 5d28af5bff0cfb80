"""Meshes as people bring them, each with a solid that is known."""

import igl
import numpy as np
import pytest
import trimesh
from trimesh.creation import box

from engine.cppn.genome import Node
from engine.errors import UserError
from engine.shapes.files.reading import read_mesh
from engine.shapes.seed import Seed
from engine.shapes.settings import Source, Variation
from engine.shapes.solids.mesh import Mesh
from engine.shapes.solids.solid import in_voxels
from engine.shapes.workspace import Workspace
from tests.samples import PUBLIC_MESHES, REPLICA, WARP, ball, mesh_of

BALL = 4 / 3 * np.pi


def with_faces(body, change):
    return trimesh.Trimesh(body.vertices, change(body.faces.copy()), process=False)


def inverted(body):
    return with_faces(body, lambda faces: faces[:, ::-1])


def mixed(body):
    return with_faces(
        body, lambda f: np.where(np.random.default_rng(1).random((len(f), 1)) < 0.5, f, f[:, ::-1])
    )


def doubled(body):
    return with_faces(body, lambda faces: np.vstack([faces, faces[:, ::-1]]))


def without_top(body):
    return with_faces(body, lambda faces: faces[body.triangles_center[:, 2] < 0.9])


def cube(at):
    return box([1, 1, 1]).apply_translation(at)


def balls(*centres, radius=1.0):
    """The exact depth inside their union, give or take the creases."""
    return lambda p: np.max([radius - np.linalg.norm(p - c, axis=1) for c in centres], axis=0)


def hollow(p):
    return np.minimum(balls(0)(p), -balls(0, radius=0.6)(p))


def bar(p):
    return (np.array([1, 0.5, 0.5]) - np.abs(p)).min(axis=1)


ROW = [(3 * i, 0, 0) for i in range(3)]
CASES = {
    "clean": ([ball()], balls(0), 1),
    "inverted": ([inverted(ball())], balls(0), 1),
    "mixed winding": ([mixed(ball())], balls(0), 1),
    "doubled": ([doubled(ball())], balls(0), 1),
    "open": ([without_top(ball())], lambda p: np.minimum(balls(0)(p), 0.9 - p[:, 2]), 1),
    "open and inverted": (
        [inverted(without_top(ball()))],
        lambda p: np.minimum(balls(0)(p), 0.9 - p[:, 2]),
        1,
    ),
    "overlapping": ([ball(), ball(at=(0.5, 0, 0))], balls(0, (0.5, 0, 0)), 1),
    "overlapping, one inverted": (
        [ball(), inverted(ball(at=(0.5, 0, 0)))],
        balls(0, (0.5, 0, 0)),
        1,
    ),
    "buried": ([ball(), ball(0.6)], balls(0), 1),
    "touching": ([cube((-0.5, 0, 0)), cube((0.5, 0, 0))], bar, 1),
    "hollow": ([ball(), inverted(ball(0.6))], hollow, 1),
    "hollow and inverted": ([inverted(ball()), ball(0.6)], hollow, 1),
    "hollow and mixed": ([mixed(ball()), mixed(ball(0.6))], hollow, 1),
    "many parts": ([ball(at=ROW[0]), inverted(ball(at=ROW[1])), ball(at=ROW[2])], balls(*ROW), 3),
}


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("erosion", [0.0, 0.1])
def test_replicas_and_eroded_children(name, erosion):
    bodies, depth, parts = CASES[name]
    seed = Seed(mesh_of(*bodies), WARP)
    bias = 0.2 - 1.16 * erosion / seed.millimetres / 0.1
    shape = Workspace(seed).shape(REPLICA.with_genes([Node(0, "identity", bias)]), 64)
    grid = Mesh(np.indices((64,) * 3).reshape(3, -1).T * (2 / 63) - 1, np.empty((0, 3), np.int32))
    points = seed.in_own_coordinates(grid).vertices
    ours, truth = shape.field.ravel() > 0, depth(points) > erosion
    assert (ours & truth).sum() / (ours | truth).sum() > 0.95
    assert shape.parts == parts
    assert shape.surface.mesh.is_watertight


@pytest.mark.parametrize(("radius", "at"), [(1e-6, 0), (1e7, 0), (1, 1e8)])
def test_size_and_place_do_not_matter(radius, at):
    seed = Seed(mesh_of(ball(radius, (at, at, 0))), WARP)
    replica = Workspace(seed).shape(REPLICA, 48).surface.mesh
    own = seed.in_own_coordinates(replica)
    assert own.volume == pytest.approx(BALL * radius**3, rel=0.03)
    assert own.bounds.mean(axis=0) == pytest.approx([at, at, 0], abs=radius / 100)


@pytest.mark.parametrize(
    "body",
    [trimesh.creation.torus(1, 0.3), box([1, 2, 3]), trimesh.creation.cone(1, 3)],
    ids=["torus", "box", "cone"],
)
def test_the_field_agrees_with_libigl(body):
    solid = Seed(mesh_of(body), WARP).solid
    field, voxels = solid.field(40).ravel(), np.indices((40,) * 3).reshape(3, -1).T.astype(float)
    vertices, faces = in_voxels(solid.mesh.vertices, 40), solid.mesh.faces.astype(np.int64)
    distance = np.sqrt(igl.point_mesh_squared_distance(voxels, vertices, faces)[0])
    exact = np.where(igl.winding_number(vertices, faces, voxels) > 0.5, distance, -distance)
    assert np.abs(field - exact)[distance <= 2].max() < 0.01
    assert np.abs(field - exact).max() < 0.5


def test_a_plate_between_samples_is_kept_and_reported():
    seed = Seed(mesh_of(box([100, 100, 1])), WARP)
    assert np.ptp(Workspace(seed).shape(REPLICA, 32).surface.vertices[:, 0]) > 1.35
    assert seed.notes(32) == [
        "Walls of 1 mm are too thin for resolution 32 and were thickened; they need 216."
    ]
    assert seed.notes(256) == []


def test_a_sheet_is_refused():
    sheet = trimesh.Trimesh([[0, 0, 0], [1, 0, 0], [0, 1, 0.2]], [[0, 1, 2]])
    with pytest.raises(UserError, match="no inside"):
        Seed(mesh_of(sheet), WARP)


def test_small_parts_of_the_seed_survive_unless_one_piece_is_wanted():
    seed = Seed(mesh_of(ball(), ball(0.15, (1.5, 0, 0))), WARP)
    workspaces = (Workspace(seed, Variation(single_piece=single)) for single in (False, True))
    assert [workspace.shape(REPLICA, 64).parts for workspace in workspaces] == [2, 1]


@pytest.mark.parametrize("up", ["x", "y", "z", "-x", "-y", "-z"])
def test_the_chosen_axis_points_up(up):
    direction = np.eye(3)["xyz".index(up[-1])] * (-1 if "-" in up else 1)
    seed = Seed(mesh_of(ball(), ball(0.5, direction)), Source(up=up))
    assert seed.solid.mesh.vertices[:, 2].mean() > 0.1
    assert seed.solid.mesh.volume > 0


@pytest.mark.parametrize(
    "path",
    sorted(p for p in PUBLIC_MESHES.glob("*.*") if p.suffix != ".tsv"),
    ids=lambda path: path.name,
)
def test_public_meshes_give_a_replica_or_say_why_not(path):
    if path.name in ("points_emptyface.ply", "beam_pyramid.3mf"):
        with pytest.raises(UserError, match="no surface"):
            read_mesh(path)
        return
    mesh, source = read_mesh(path)
    seed = Seed(mesh, source.changed(encoding="warp"))
    overlap = seed.solid.overlap(Workspace(seed).shape(REPLICA, 64).surface.mesh)
    if path.name in ("rabbit.obj", "fuze.obj", "torus.STL"):
        assert overlap >= 0.97
    else:
        assert overlap >= 0.85 or any("thin" in note or "Walls" in note for note in seed.notes(64))
