import manifold3d
import numpy as np
import pytest
import trimesh

from engine.errors import UserError
from engine.shapes.export import export_object, export_plate
from engine.shapes.printing.footing import first_layer, overhanging
from engine.shapes.printing.printability import inspect
from engine.shapes.seed import Seed
from engine.shapes.settings import ExportOptions, Source
from engine.shapes.sources import load_source
from engine.shapes.workspace import Workspace
from tests.samples import mesh_of, painted_ball

box, cylinder = trimesh.creation.box, trimesh.creation.cylinder


def hollow(tmp_path, body, encoding="sculpt", **options):
    workspace = Workspace(Seed(mesh_of(body), Source(encoding=encoding)))
    exported = export_object(
        workspace, workspace.original, ExportOptions(**options), tmp_path / "a.stl"
    )
    return trimesh.load_mesh(tmp_path / "a.stl"), exported.notes


@pytest.mark.parametrize("encoding", ["sculpt", "warp"])
def test_a_round_thing_becomes_a_cup(tmp_path, encoding):
    cup, notes = hollow(tmp_path, cylinder(20, 60, sections=96), encoding, hollow=2, height=60)
    assert cup.is_volume and cup.euler_number == 2 and "open top" in notes[-1]
    assert cup.extents[2] == pytest.approx(60, abs=1e-3)
    assert cup.volume == pytest.approx(np.pi * (20**2 * 60 - 18**2 * 58), rel=0.03)
    assert np.ptp(cup.extents[:2]) < 0.1 and cup.extents[0] == pytest.approx(40, abs=0.1)


def test_a_block_gets_a_drain_hole_and_keeps_its_outside(tmp_path):
    shell, notes = hollow(tmp_path, box([60, 40, 30]), hollow=1.5)
    assert shell.is_volume and shell.body_count == 1 and "drain hole" in notes[-1]
    assert shell.extents == pytest.approx([60, 40, 30], abs=1e-5)
    assert shell.volume == pytest.approx(60 * 40 * 30 - 57 * 37 * 27, rel=0.02)


def test_a_vessel_is_thinned_from_inside_and_a_bore_is_not_one(tmp_path):
    outside = cylinder(20, 50, sections=96)
    mug = trimesh.boolean.difference(
        [outside, cylinder(12, 50, sections=96).apply_translation([0, 0, 9])]
    )
    thinned, _ = hollow(tmp_path, mug, hollow=1)
    assert thinned.is_volume and thinned.euler_number == 2
    assert 2 * thinned.volume / thinned.area == pytest.approx(1, rel=0.1)
    tube = trimesh.creation.annulus(12, 20, 50, sections=96)
    drained, _ = hollow(tmp_path, tube, hollow=1, opening="drain")
    assert np.isclose(np.hypot(*drained.vertices[:, :2].T), 12, atol=1e-4).sum() >= 192


def test_a_thick_rim_leaves_no_hook_inside(tmp_path):
    workspace, options = (
        Workspace(Seed(*load_source("vase"))),
        ExportOptions(height=150, hollow=1.2),
    )
    export_object(workspace, workspace.original, options, tmp_path / "a.stl")
    vase = mesh_of(trimesh.load_mesh(tmp_path / "a.stl"))
    solid = manifold3d.Manifold(manifold3d.Mesh(np.float32(vase.vertices), np.uint32(vase.faces)))
    assert {solid.slice(height).num_contour() for height in np.arange(130.1, 150, 0.5)} == {2}
    assert not inspect(workspace, workspace.original, options).thin.any()


def test_what_cannot_be_hollowed_says_so(tmp_path):
    plate, notes = hollow(tmp_path, box([60, 40, 3]), hollow=2)
    assert plate.volume == pytest.approx(7200) and "Nothing was hollowed" in notes[-1]
    workspace = Workspace(Seed(mesh_of(box()), Source()))
    with pytest.raises(UserError, match="not hollowed"):
        export_object(workspace, workspace.original, ExportOptions(hollow=1), tmp_path / "a.npy")


def test_two_slivers_are_no_footing():
    feet = [box([3, 30, 0.1 + 4]).apply_translation([x, 0, 2]) for x in (-15, 15)]
    slivers = [
        box([1, 3, 4]).apply_translation([x, y, 2]) for x, y in ((-15, -9), (15, -9), (0, 15))
    ]
    for soles, area, stands in ((feet, 180, True), (slivers, 9, False)):
        body = trimesh.boolean.union([box([40, 40, 100]).apply_translation([0, 0, 53]), *soles])
        layer = first_layer(mesh_of(body), 1.0)
        assert (layer.area, layer.patches) == (pytest.approx(area), len(soles))
        assert layer.is_balanced and layer.stands == stands
        hanging = mesh_of(body).face_areas[overhanging(mesh_of(body), 1.0)].sum()
        assert hanging == pytest.approx(1600 - area)


def test_a_cone_needs_no_supports_and_a_ball_does():
    shares = []
    for body in (trimesh.creation.cone(20, 40), trimesh.creation.icosphere(4, 20)):
        workspace = Workspace(Seed(mesh_of(body), Source()))
        shares.append(inspect(workspace, workspace.original, ExportOptions()).overhang_share)
    assert shares == pytest.approx([0, (1 - np.sin(np.radians(55))) / 2 - 0.015], abs=0.012)


def test_a_plate_has_each_object_apart_on_the_bed_with_its_colours(tmp_path):
    painted_ball().export(tmp_path / "ball.glb")
    workspace = Workspace(Seed(*load_source(tmp_path / "ball.glb")))
    genomes = {f'<"ball" & {n}>': workspace.original for n in range(5)}
    export_plate(workspace, genomes, ExportOptions(height=30), tmp_path / "plate.3mf")
    mesh, source = load_source(tmp_path / "plate.3mf")
    assert sum(choice.startswith("object") for choice in source.choices) == 5
    assert mesh.finish.is_coloured and mesh.bounds[:, 2] == pytest.approx([0, 30], abs=1e-4)
    boxes = np.array([each.bounds for each in trimesh.Trimesh(*mesh[:2]).split()])
    gaps = np.maximum(boxes[:, None, 0] - boxes[:, 1], boxes[:, 0] - boxes[:, None, 1]).max(axis=2)
    assert len(boxes) == 5 and gaps[~np.eye(5, dtype=bool)].min() > 5
