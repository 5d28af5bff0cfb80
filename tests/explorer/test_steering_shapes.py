"""Breeding with intent in the window: parts, paint, traits and prints."""

import os
import shutil
import subprocess

import manifold3d
import numpy as np
import pytest
import trimesh
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest
from scipy.spatial import KDTree

from engine.shapes.anatomy.regions import KEPT
from engine.shapes.solids.collisions import thin_faces
from engine.shapes.sources import load_source
from tests.explorer import stories
from tests.explorer.driving import (
    RIGHT,
    click,
    click_tool,
    drag,
    menu_action,
    pause,
    pixel_of,
    press,
    settle,
    until,
)
from tests.explorer.test_breed import drop, head, pixels
from tests.samples import PUBLIC, bracket, mesh_of

MODELS = PUBLIC / "models"
needs_models = pytest.mark.skipif(not MODELS.exists(), reason="the public models are not here")


@pytest.fixture(autouse=True)
def same_lineage(monkeypatch):
    monkeypatch.setattr("secrets.randbelow", lambda _: int(os.environ.get("SEED", 1)))


def opened(window, model):
    drop(window, model) if hasattr(model, "suffix") else click(window.start_page.cards[model])
    settle(window)
    return window.pages.breed


def exported(window, answer, path):
    answer(path)
    press("Ctrl+E")
    settle(window)
    return trimesh.load_mesh(path)


@pytest.mark.parametrize(
    "model", ["fox", pytest.param(MODELS / "stanford-bunny.obj", marks=needs_models)]
)
def test_doubled_ears_and_an_untouched_face(window, answer, tmp_path, model):
    breed = opened(window, model)
    stories.double_the_ears(window)
    assert head(breed).generation.number <= 5
    exported(window, answer, tmp_path / "ears.obj")
    seed, (result, _) = breed.phenotype.workspace.seed, load_source(tmp_path / "ears.obj")
    before = seed.solid.mesh.vertices
    after = seed.in_workspace(
        result.vertices if seed.source.format else result.vertices[:, [0, 2, 1]] * [1, -1, 1]
    )
    ears = seed.anatomy.parts["ears"].limbs
    is_clear = KDTree(np.vstack([ear.points for ear in ears])).query(before)[0] > 0.13
    assert is_clear.mean() > 0.8 and KDTree(after).query(before[is_clear])[0].max() < 1e-6
    moved = after[KDTree(before).query(after)[0] > 1e-6]
    joint = np.mean([ear.joint for ear in ears], axis=0)
    heights = [points[:, 2].max() - joint[2] for points in (before[~is_clear], moved)]
    assert heights[1] / heights[0] == pytest.approx(2, rel=0.06)


def bores_and_base(mesh):
    """Vertices of the facets of each cylinder that faces inward, and of the underside."""
    pairs = mesh.face_adjacency[
        (mesh.face_adjacency_angles > 0.01)
        & (mesh.face_adjacency_angles < 0.4)
        & ~mesh.face_adjacency_convex
    ]
    rings = [
        faces
        for faces in trimesh.graph.connected_components(
            mesh.face_adjacency[mesh.face_adjacency_angles < 0.4]
        )
        if np.isin(faces, pairs).sum() > 30
    ]
    rings = [
        faces for faces in rings if np.linalg.norm(mesh.face_normals[faces].mean(axis=0)) < 0.1
    ]
    base = np.flatnonzero(mesh.triangles[..., 2].max(axis=1) < mesh.bounds[0, 2] + 1e-9)
    return rings, base


@pytest.mark.parametrize(
    "model", [None, pytest.param(MODELS / "featuretype.STL", marks=needs_models)]
)
def test_an_organic_bracket_with_exact_bores_and_base(window, answer, tmp_path, model):
    if model is None:
        bracket().export(model := tmp_path / "bracket.stl")
    breed, original = opened(window, model), trimesh.load_mesh(model)
    click_tool(window, breed.phenotype.brush.tools["keep"])
    settle(window)
    click_tool(window, breed.phenotype.brush.fittings)
    settle(window)
    for _ in range(4):
        stories.pick_and_breed(window, 1, 13)
    result, (rings, base) = exported(window, answer, tmp_path / "out.stl"), bores_and_base(original)
    assert head(breed).generation.number == 5 and result.is_volume and len(rings) >= 2
    kept = original.submesh([np.concatenate([*rings, base])], append=True)
    assert KDTree(result.vertices).query(kept.vertices)[0].max() < 1e-6
    import igl

    def distances(points, mesh):
        return np.sqrt(
            igl.point_mesh_squared_distance(
                np.array(points), np.array(mesh.vertices), np.array(mesh.faces)
            )[0]
        )

    size = original.extents.max()
    assert distances(
        trimesh.sample.sample_surface(kept, 3000, seed=0)[0], result
    ).max() < 1e-6 * max(1, size / 10)
    assert np.quantile(distances(result.vertices, original), 0.9) > 0.01 * size


def test_a_fluted_twisted_vase_with_a_thin_wall(window, answer, tmp_path):
    breed = opened(window, "vase")
    stories.flute_and_twist(window)
    assert (
        head(breed).generation.number <= 5
        and "It stands" in breed.phenotype.printing.verdict.text()
    )
    vase = exported(window, answer, tmp_path / "vase.stl")
    assert (
        vase.is_volume
        and vase.extents[2] == pytest.approx(150, abs=0.01)
        and vase.euler_number == 2
    )
    solid = manifold3d.Manifold(manifold3d.Mesh(np.float32(vase.vertices), np.uint32(vase.faces)))
    phases = []
    for height in range(50, 70, 2):
        outer = max(solid.slice(height).to_polygons(), key=lambda ring: np.ptp(ring)) @ [1, 1j]
        radii = np.interp(
            np.linspace(-np.pi, np.pi, 720, False), np.angle(outer), np.abs(outer), period=2 * np.pi
        )
        spectrum = np.fft.rfft(radii - radii.mean())
        assert np.abs(spectrum).argmax() == 12
        phases.append(np.angle(spectrum[12]))
    assert np.ptp(np.unwrap(phases)) / 12 > np.radians(5)
    mesh = mesh_of(vase)
    thinner = [mesh.face_areas[thin_faces(mesh, wall)].sum() / vase.area for wall in (1.02, 1.38)]
    assert thinner[0] < 0.02 and thinner[1] > 0.8
    assert 2 * vase.volume / vase.area == pytest.approx(1.2, rel=0.15)
    if slicer := shutil.which("prusa-slicer"):
        options = (
            "--export-gcode --layer-height 0.3 --center 100,100 --perimeter-generator classic "
            "--perimeters 1 --fill-density 0% --top-solid-layers 0 --bottom-solid-layers 0 "
            "--output vase.gcode vase.stl"
        )
        subprocess.run([slicer, *options.split()], cwd=tmp_path, check=True, capture_output=True)
        assert (tmp_path / "vase.gcode").read_text().count(";LAYER_CHANGE") > 490


def test_paint_is_brushed_undone_and_saved(open_window):
    window = open_window()
    breed = opened(window, "knight")
    viewer, brush = breed.phenotype.viewer, breed.phenotype.brush

    def kept():
        settle(window)
        return int((breed.phenotype.look.easel[1] == KEPT).sum())

    press("Ctrl+Shift+K")
    assert kept() == 0
    ends = [pixel_of(viewer, (0, 0, z)) for z in np.linspace(-0.6, -0.3, 6)]
    azimuth, before = viewer.azimuth, pixels(viewer)
    drag(viewer.plotter, *ends)
    painted = kept()
    assert painted > 100 and viewer.azimuth == azimuth and (pixels(viewer) != before).mean() > 0.003
    press("Ctrl+Z")
    assert kept() == 0
    press("Ctrl+Shift+Z")
    assert kept() == painted
    click_tool(window, brush.tools["erase"])
    settle(window)
    drag(viewer.plotter, *ends[:3])
    assert 0 < (left := kept()) < painted
    path = breed.session.snapshot.path
    window.close()
    window = open_window()
    breed = opened(window, path)
    press("Ctrl+Shift+K")
    assert kept() == left


def test_a_trait_is_lit_pinned_and_removed(window, breed):
    click(breed.gallery, breed.gallery.box_of(15))
    settle(window)
    row = breed.traits.list.rows[-1]
    QTest.mouseMove(breed.gallery.plotter)
    QTest.mouseMove(row.name)
    until(
        lambda: breed.traits.graph.lit == breed.network.graph.lit == set(row.trait.group.nodes), 5
    )
    click(row.pin)
    pinned = row.trait
    stories.pick_and_breed(window, 15, 2)
    assert all(pinned.group in child.genome.groups for child in head(breed).individuals[:13])
    click(stories.row_of(breed, pinned.label).remove)
    assert pinned.group not in breed.desk.genome.groups
    press("Ctrl+Z")
    assert stories.row_of(breed, pinned.label).trait.amount == pinned.amount


def test_pointing_at_a_tile_shows_where_it_differs(window, breed):
    def violet():
        blue, green, _, _ = np.moveaxis(pixels(breed.gallery), -1, 0)
        return (blue > green + 90).sum()

    QTest.mouseMove(breed.gallery.plotter, breed.gallery.box_of(6).center().toPoint())
    until(lambda: violet() > 20, 10)
    QTest.mouseMove(breed.gallery.plotter, breed.gallery.box_of(0).center().toPoint())
    pause(300)
    assert violet() == 0


def test_both_views_turn_together_and_a_first_gallery_is_redrawn(window, breed):
    viewer, first = breed.phenotype.viewer, head(breed)
    drag(viewer.plotter, QPointF(50, 50), QPointF(150, 60))
    assert breed.gallery.azimuth == viewer.azimuth != 42
    for origin in ("knight", None):
        press("Ctrl+M")
        settle(window)
        assert head(breed).generation.number == 1 and not breed.desk.parents
        assert not {i.genome for i in first.individuals} & {
            i.genome for i in head(breed).individuals
        }
        if origin:
            breed.setup.origin_picked.emit(None)
            settle(window)
            first = head(breed)


def test_export_takes_the_ticked_ones_and_says_so(window, breed, answer, tmp_path):
    gallery, export = breed.gallery, breed.uses.mesh_action
    click(gallery, gallery.box_of(3))
    click(gallery, gallery.box_of(5), RIGHT)
    assert (
        export.iconText() == "Export 1.3"
        and breed.phenotype.printing.button.text() == "Export 1.5…"
    )
    third = exported(window, answer, tmp_path / "one.stl")
    click(gallery, gallery.box_of(7))
    assert export.iconText() == "Export 2 ticked"
    answer(tmp_path / "each.stl")
    press("Ctrl+E")
    settle(window)
    assert trimesh.load_mesh(tmp_path / "each-01.stl").volume == third.volume
    assert "each-01.stl to each-02.stl" in window.banner.text
    for tile in (1, 2, 4):
        click(gallery, gallery.box_of(tile), RIGHT)
        press("Ctrl+D")
    settle(window)
    answer(tmp_path / "plate.3mf")
    menu_action(window, "Objects among").trigger()
    settle(window)
    assert len(trimesh.load(tmp_path / "plate.3mf").geometry) == 3
