import shutil
from itertools import product

import numpy as np
import pytest
import trimesh
from PIL import Image
from scipy.spatial import Delaunay, KDTree

from engine.cppn.genome import Link
from engine.shapes.assets import assets_of, mesh_from
from engine.shapes.breeding.encoding import Z
from engine.shapes.export import export_object
from engine.shapes.printing.printability import inspect
from engine.shapes.seed import Seed
from engine.shapes.settings import ExportOptions, Source, Variation
from engine.shapes.sources import load_source
from engine.shapes.workspace import Workspace
from tests.samples import ball, mesh_of, needs_no_repair, painted_ball, slicer_info

FORMATS = [".stl", ".3mf", ".obj", ".ply", ".glb"]
BLOCK = trimesh.creation.box([10, 20, 30]).apply_translation([100, 50, 15])
USUAL, COARSE = ExportOptions(), ExportOptions(resolution=48)
box = trimesh.creation.box


def workspace_of(*bodies, **source):
    return Workspace(Seed(mesh_of(*bodies), Source(**source)))


def opened(path):
    """By way of a project's assets."""
    mesh, source = load_source(path)
    return Workspace(Seed(mesh_from(assets_of(mesh)), source))


def replica(workspace, path, options=USUAL):
    return export_object(workspace, workspace.original, options, path)


def leaning(workspace):
    return workspace.original.with_genes(links=[Link(Z, 1, 2.0)])


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_replica_has_the_seeds_own_triangles_in_their_own_place(tmp_path, suffix):
    body = trimesh.creation.torus(10, 3).apply_translation([20, -5, 8])
    body.export(tmp_path / f"in{suffix}")
    exported = replica(opened(tmp_path / f"in{suffix}"), tmp_path / f"out{suffix}")
    back = trimesh.load_mesh(tmp_path / f"out{suffix}")
    assert exported.watertight and not exported.notes and len(back.faces) == len(body.faces)
    assert KDTree(body.triangles_center).query(back.triangles_center)[0].max() < 1e-6 * 26


@pytest.fixture(scope="module")
def spires(tmp_path_factory):
    """One object, 10 × 20 × 30 mm with its point up, as each format's convention has it."""
    folder, spire = tmp_path_factory.mktemp("spires"), trimesh.creation.cone(5, 30, 4)
    spire.apply_scale([1, 2, 1])
    lying = trimesh.transformations.rotation_matrix(-np.pi / 2, [1, 0, 0])
    bodies = dict.fromkeys(FORMATS, spire) | {".obj": spire.copy().apply_transform(lying)}
    bodies[".glb"] = bodies[".obj"].copy().apply_scale(0.001)
    for suffix, body in bodies.items():
        body.export(folder / f"spire{suffix}")
    return {suffix: (body, opened(folder / f"spire{suffix}")) for suffix, body in bodies.items()}


@pytest.mark.parametrize(("first", "second"), list(product(FORMATS, repeat=2)))
def test_every_pair_of_formats_keeps_the_size_and_the_up(spires, tmp_path, first, second):
    replica(spires[first][1], path := tmp_path / f"out{second}")
    expected = spires[second][0]
    assert trimesh.load_mesh(path).bounds == pytest.approx(
        expected.bounds, abs=1e-6 * expected.scale
    )


@pytest.mark.parametrize(("suffix", "size"), [(".3mf", 30), (".stl", 762), (".glb", 0.762)])
def test_inches_stay_in_their_own_format_and_are_converted_in_others(tmp_path, suffix, size):
    replica(workspace_of(BLOCK, format=".3mf", millimetres_per_unit=25.4), tmp_path / f"a{suffix}")
    mesh, source = load_source(tmp_path / f"a{suffix}")
    assert (mesh.size, mesh.size * source.millimetres) == pytest.approx((size, 762))


@pytest.mark.parametrize(("encoding", "suffix"), list(product(["sculpt", "warp"], FORMATS)))
def test_resampled_exports_are_watertight_and_in_the_seeds_own_place(tmp_path, encoding, suffix):
    workspace = workspace_of(BLOCK, up="y", format=suffix, encoding=encoding)
    exported = replica(workspace, path := tmp_path / f"out{suffix}", COARSE)
    body = trimesh.load_mesh(path)
    body.merge_vertices(merge_norm=True)
    assert exported.watertight and body.is_volume and exported.triangles > 1000
    assert body.volume == pytest.approx(exported.volume, rel=1e-4) == pytest.approx(6000, rel=0.02)
    assert body.bounds == pytest.approx(BLOCK.bounds, abs=0.05)


@pytest.mark.parametrize(
    ("at", "suffix", "moved"), [(3e3, ".stl", False), (1e8, ".obj", False), (1e8, ".stl", True)]
)
def test_exports_far_from_the_origin_stay_watertight(tmp_path, at, suffix, moved):
    exported = replica(workspace_of(ball(at=(at, 0, 0))), tmp_path / f"far{suffix}", COARSE)
    body = trimesh.load_mesh(tmp_path / f"far{suffix}")
    body.merge_vertices(merge_norm=True)
    assert body.is_watertight and bool(exported.notes) == moved
    assert body.bounds[:, 0].mean() == pytest.approx(0 if moved else at, abs=0.05)


@pytest.mark.parametrize(
    ("suffix", "axis", "height"), [(".stl", 2, 40), (".obj", 1, 40), (".glb", 1, 0.04)]
)
def test_a_chosen_height_stands_it_upright_on_the_origin(tmp_path, suffix, axis, height):
    replica(workspace_of(BLOCK, up="y"), tmp_path / f"out{suffix}", ExportOptions(height=40))
    body = trimesh.load_mesh(tmp_path / f"out{suffix}")
    assert body.bounds[:, axis] == pytest.approx([0, height], abs=1e-6)
    assert sorted(body.extents / height) == pytest.approx([0.5, 1, 1.5])


def test_voxels_are_a_plain_array(tmp_path):
    replica(workspace_of(ball()), tmp_path / "out.npy", COARSE)
    voxels = np.load(tmp_path / "out.npy", allow_pickle=False)
    assert voxels.shape == (48, 48, 48) and voxels.mean() == pytest.approx(0.168, abs=0.01)


@pytest.fixture(scope="module")
def painted(tmp_path_factory):
    painted_ball().export(path := tmp_path_factory.mktemp("painted") / "ball.glb")
    return opened(path)


@pytest.mark.parametrize(("suffix", "up"), [(".glb", 1), (".obj", 1), (".ply", 2)])
@pytest.mark.parametrize("flat_base", [0, 0.1])
def test_colours_stay_where_they_were(painted, tmp_path, suffix, up, flat_base):
    path = tmp_path / f"out{suffix}"
    export_object(painted, leaning(painted), ExportOptions(flat_base=flat_base), path)
    body = trimesh.load_mesh(path, process=False)
    colours = (body.visual if suffix == ".ply" else body.visual.to_color()).vertex_colors.astype(
        int
    )
    heights = body.vertices[:, up] / body.bounds[1, up]
    assert (colours[heights > 0.2, :3] == [255, 0, 0]).all()
    assert (colours[heights < -0.2, :3] == [0, 0, 255]).all()
    if suffix != ".ply":
        assert (b"NORMAL" if suffix == ".glb" else b"\nvn ") in path.read_bytes()
        assert (
            np.einsum("ij,ij->i", body.vertex_normals[body.faces[:, 0]], body.face_normals).min()
            > 0.8
        )


@pytest.mark.parametrize("suffix", [".glb", ".obj", ".3mf"])
def test_a_texture_comes_back_byte_for_byte(painted, tmp_path, suffix):
    export_object(painted, leaning(painted), USUAL, tmp_path / f"out{suffix}")
    before, after = painted.seed.solid.mesh.finish, load_source(tmp_path / f"out{suffix}")[0].finish
    [old], [new] = np.unique(before.texture_of), np.unique(after.texture_of)
    assert after.palette.textures[new].content == before.palette.textures[old].content
    assert suffix == ".3mf" or "normalTexture" in after.palette.materials[0]


@pytest.mark.parametrize("suffix", [".ply", ".glb", ".obj", ".3mf"])
@pytest.mark.parametrize("kind", ["vertex_colors", "face_colors"])
def test_the_colours_of_a_ply_survive_every_format(tmp_path, suffix, kind):
    body = ball(10, detail=1)
    places = body.vertices if kind == "vertex_colors" else body.triangles_center
    setattr(body.visual, kind, np.where(places[:, :1] > 1, [200, 30, 90, 255], [10, 120, 60, 255]))
    body.export(tmp_path / "in.ply")
    replica(opened(tmp_path / "in.ply"), tmp_path / f"out{suffix}")
    colours = np.rint(255 * load_source(tmp_path / f"out{suffix}")[0].finish.colours[:, :3])
    assert np.unique(colours, axis=0).tolist() == [[10, 120, 60], [200, 30, 90]]


def test_an_objs_side_files_replace_nothing(painted, tmp_path):
    for name in ("out.mtl", "out.png"):
        (tmp_path / name).write_text("mine")
    for _ in range(2):
        replica(painted, tmp_path / "out.obj")
    assert (tmp_path / "out.mtl").read_text() == (tmp_path / "out.png").read_text() == "mine"
    assert len(list(tmp_path.iterdir())) == 6
    assert load_source(tmp_path / "out.obj")[0].finish.palette.textures


def holed():
    body = ball(10)
    return [body.submesh([body.triangles_center[:, 2] > -7])[0]]


SHEET = trimesh.Trimesh([[0, 0, 0], [20, 0, 0], [20, 0, 20], [0, 0, 20]], [[0, 1, 2], [0, 2, 3]])
FAULTS = {
    "hole": (holed(), "capped", None),
    "overlap": ([box([10] * 3), box([10] * 3).apply_translation([5, 5, 5])], "joined", 1875),
    "buried": ([box([10] * 3), box([2] * 3)], "joined", 1000),
    "shared edge": ([box([10] * 3), box([10] * 3).apply_translation([10, 10, 0])], "", 2000),
    "cavity": (
        [box([10] * 3), trimesh.Trimesh(box([4] * 3).vertices, box([4] * 3).faces[:, ::-1])],
        "",
        936,
    ),
    "sheet": ([box([10] * 3), SHEET], "Sheets", None),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("suffix", [".stl", ".3mf"])
def test_a_slicer_gets_a_solid_without_resampling(tmp_path, fault, suffix):
    bodies, note, volume = FAULTS[fault]
    workspace, path = workspace_of(*bodies), tmp_path / f"out{suffix}"
    exported = replica(workspace, path)
    assert note in " ".join(exported.notes) and "resampled" not in " ".join(exported.notes)
    assert exported.volume == pytest.approx(volume or exported.volume, rel=1e-5)
    assert trimesh.load_mesh(path).is_volume
    export_object(workspace, leaning(workspace), USUAL, path)
    assert not shutil.which("prusa-slicer") or needs_no_repair(slicer_info(path))


def test_a_landscape_is_thickened_and_stays_level(tmp_path):
    x, y = np.mgrid[-40:40:30j, -40:40:30j].reshape(2, -1)
    faces = Delaunay(np.column_stack([x, y])).simplices
    trimesh.Trimesh(np.column_stack([x, y, 5 * np.sin(x / 7) * np.cos(y / 9)]), faces).export(
        path := tmp_path / "a.stl"
    )
    exported = replica(workspace := opened(path), tmp_path / "out.stl")
    assert workspace.seed.source.up == "z" and exported.notes == [
        "Sheets with no thickness were given some."
    ]
    assert exported.watertight and exported.volume == pytest.approx(80 * 80 * 0.8, rel=0.02)


def test_hairline_cracks_are_closed(tmp_path):
    corners = ball(50).triangles.reshape(-1, 3) + np.random.default_rng(0).normal(
        0, 2e-4, (3840, 3)
    )
    trimesh.Trimesh(corners, np.arange(3840).reshape(-1, 3), process=False).export(
        tmp_path / "a.stl"
    )
    exported = replica(opened(tmp_path / "a.stl"), tmp_path / "out.stl")
    assert (exported.triangles, exported.watertight, exported.notes) == (1280, True, [])


def test_a_unit_that_the_user_gave_reaches_the_slicer(tmp_path):
    replica(workspace_of(BLOCK, format=".stl", unit="in", up="y"), tmp_path / "out.stl")
    assert trimesh.load_mesh(tmp_path / "out.stl").bounds == pytest.approx(BLOCK.bounds * 25.4)


def test_an_objs_material_comes_back_whole_and_its_tiling_is_kept(tmp_path):
    Image.new("RGB", (2, 2), (128, 128, 255)).save(tmp_path / "a map.png")
    (tmp_path / "a.mtl").write_text(
        "newmtl gold\nKs 0.9 0.8 0.1\nPm 1\nmap_Kd -s 4 2 1 a map.png\nmap_Bump -bm 0.5 a map.png\n"
    )
    lines = [
        "mtllib a.mtl",
        "usemtl gold",
        "vt 0.5 0.5",
        *("v {} {} {}".format(*v) for v in BLOCK.vertices),
    ]
    lines += ["f {}/1 {}/1 {}/1".format(*face) for face in BLOCK.faces + 1]
    (tmp_path / "a.obj").write_text("\n".join(lines))
    for suffix in (".obj", ".glb"):
        replica(opened(tmp_path / "a.obj"), tmp_path / f"out{suffix}")
        finish = load_source(tmp_path / f"out{suffix}")[0].finish
        [material] = finish.palette.materials
        assert (finish.uvs == [2, 1]).all() and material["normalTexture"] == {"index": 0}
        assert material["pbrMetallicRoughness"]["metallicFactor"] == 1
    assert (tmp_path / "out.mtl").read_text() == (
        "newmtl gold\nKs 0.9 0.8 0.1\nPm 1\nmap_Kd out.png\nmap_Bump -bm 0.5 out.png\n"
    )


def test_other_formats_keep_an_open_model_open(tmp_path):
    exported = replica(workspace_of(*holed()), tmp_path / "out.glb")
    assert (exported.watertight, exported.triangles) == (False, len(holed()[0].faces))


def test_resampling_is_the_last_resort_and_is_said(tmp_path, monkeypatch):
    monkeypatch.setattr("engine.shapes.original._FAITHFUL", 1.1)
    exported = replica(workspace_of(*holed()), tmp_path / "out.stl")
    assert exported.watertight and "was resampled" in exported.notes[0]


def test_a_single_piece_is_the_large_one_nearest_the_centre(tmp_path):
    seed = Seed(mesh_of(box([10] * 3), ball(2, (12, 0, 0)), ball(4, (-12, 0, 0))), Source())
    exported = replica(Workspace(seed, Variation(single_piece=True)), tmp_path / "out.stl")
    assert (exported.triangles, exported.volume) == (12, pytest.approx(1000))


@pytest.mark.parametrize("encoding", ["sculpt", "warp"])
def test_a_flat_base_makes_an_egg_stand(encoding):
    tilt = trimesh.transformations.rotation_matrix(0.3, [1, 0, 0])
    workspace = workspace_of(
        ball().apply_scale([5, 5, 12]).apply_transform(tilt), encoding=encoding
    )
    checks = (inspect(workspace, workspace.original, ExportOptions(flat_base=s)) for s in (0, 0.2))
    assert [check.first_layer.stands for check in checks] == [False, True]


@pytest.mark.parametrize("encoding", ["sculpt", "warp"])
def test_only_the_thin_part_is_marked(encoding):
    fin = box([10, 10, 0.6]).apply_translation([9, 0, 0])
    workspace = workspace_of(ball(5), fin, encoding=encoding)
    check = inspect(workspace, workspace.original, USUAL)
    x = workspace.seed.in_own_coordinates(check.surface.mesh).vertices[:, 0]
    assert check.thin[x > 7].mean() > 0.7 and not check.thin[x < 3].any()
    assert inspect(workspace, workspace.original, ExportOptions(height=60)).thin_share < 0.01
