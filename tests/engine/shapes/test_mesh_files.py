import json

import numpy as np
import pytest
import trimesh
from PIL import Image
from scipy.spatial import KDTree

from engine.errors import UserError
from engine.shapes.files.reading import read_mesh
from engine.shapes.placing import unit_offer
from engine.shapes.seed import Seed
from engine.shapes.settings import Source
from engine.shapes.sources import load_source
from engine.shapes.workspace import Workspace
from tests.samples import DATA, REPLICA, WARP, ball, mesh_of

BLOCK = trimesh.creation.box([10, 20, 30]).apply_translation([100, 50, 15])
KINDS = ["stl", "stl_ascii", "obj", "ply", "off", "glb", "3mf"]


def saved(folder, body, kind):
    path = folder / f"modèle 模型.{kind[:3]}"
    content = body.export(file_type=kind)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize("kind", KINDS)
def test_every_format_is_read(tmp_path, kind):
    mesh, _ = read_mesh(saved(tmp_path, BLOCK, kind))
    assert mesh.volume == pytest.approx(6000)
    assert mesh.bounds == pytest.approx(BLOCK.bounds)


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("stl", lambda content: b"solid x" + content[7:] + b"\n"),
        ("stl_ascii", lambda content: content.replace(b"\n", b"\r")),
        ("stl_ascii", lambda content: content.upper().replace(b"\n", b"\r\n")),
        (
            "obj",
            lambda content: b"# caf\xe9\r\nmtllib gone.mtl\r\n" + content.replace(b"\n", b"\r\n"),
        ),
        ("obj", lambda content: b"\xef\xbb\xbf" + content[content.index(b"v ") :]),
        ("stl_ascii", lambda content: b"\xef\xbb\xbf" + content),
        (
            "off",
            lambda content: (
                b"# scanned\nCOFF"
                + content[4:].replace(b"\n", b" 9 9 9 1\n").replace(b" 9 9 9 1", b"", 1)
            ),
        ),
        ("off", lambda content: content.replace(b"\n", b" \r\n")),
    ],
)
def test_files_as_other_programs_save_them(tmp_path, kind, change):
    path = saved(tmp_path, BLOCK, kind)
    path.write_bytes(change(path.read_bytes()))
    assert read_mesh(path)[0].volume == pytest.approx(6000)


def test_concave_polygons_and_relative_indices(tmp_path):
    outline = [(2, 1), (1, 1), (1, 2), (0, 2), (0, 0), (2, 0)]
    lines = [f"v {x} {y} {z}" for z in (0, 1) for x, y in outline]
    lines += ["f 6 5 4 3 2 1", "f -6 -5 -4 -3 -2 -1"]
    lines += [f"f {i + 1} {(i + 1) % 6 + 1} {(i + 1) % 6 + 7} {i + 7}" for i in range(6)]
    (tmp_path / "ell.obj").write_text("\n".join(lines))
    mesh, _ = read_mesh(tmp_path / "ell.obj")
    assert (mesh.volume, mesh.face_areas.sum()) == pytest.approx((3, 14))


def prism_ply(encoding):
    """An L-shaped prism, whose ends a fan from their first corner would overshoot."""
    outline = [(2, 1), (1, 1), (1, 2), (0, 2), (0, 0), (2, 0)]
    vertices = [(x, y, z) for z in (0, 1) for x, y in outline]
    faces = [[0, 5, 4, 3, 2, 1], [6, 7, 8, 9, 10, 11]]
    faces += [[i, (i + 1) % 6, (i + 1) % 6 + 6, i + 6] for i in range(6)]
    header = (
        f"ply\nformat {encoding} 1.0\nelement vertex 12\nproperty float x\nproperty float y\n"
        "property float z\nelement face 8\nproperty list uchar int vertex_indices\nend_header\n"
    ).encode()
    if encoding == "ascii":
        rows = vertices + [(len(face), *face) for face in faces]
        return header + "".join(" ".join(map(str, row)) + "\n" for row in rows).encode()
    packed = [bytes([len(face)]) + np.array(face, "<i4").tobytes() for face in faces]
    return header + np.array(vertices, "<f4").tobytes() + b"".join(packed)


@pytest.mark.parametrize("encoding", ["ascii", "binary_little_endian"])
def test_polygons_in_ply(tmp_path, encoding):
    (path := tmp_path / "ell.ply").write_bytes(prism_ply(encoding))
    mesh, _ = read_mesh(path)
    assert (mesh.volume, mesh.face_areas.sum()) == pytest.approx((3, 14))


@pytest.mark.parametrize("byte", [b"\n", b"\r"])
def test_a_binary_ply_may_start_with_the_byte_of_a_line_end(tmp_path, byte):
    header, end, body = prism_ply("binary_little_endian").partition(b"end_header\n")
    (path := tmp_path / "ell.ply").write_bytes(header + end + byte + body[1:])
    assert read_mesh(path)[0].volume == pytest.approx(3, rel=1e-4)


@pytest.mark.parametrize("corner", ["{0}/{0}/1", "{0}//{0}", "{0}/99", "{0}/"])
def test_an_obj_may_name_uvs_and_normals_that_it_lacks(tmp_path, corner):
    lines = [f"v {x} {y} {z}" for x, y, z in BLOCK.vertices] + ["vn 0 0 1", "l 1 2", "f 1 2"]
    lines += ["f " + " ".join(corner.format(n + 1) for n in face) for face in BLOCK.faces]
    (path := tmp_path / "a.obj").write_text("\n".join(lines))
    assert read_mesh(path)[0].volume == pytest.approx(6000)


@pytest.mark.parametrize("kind", ["obj", "ply"])
def test_a_survey_far_from_the_origin_keeps_its_detail(tmp_path, kind):
    body = ball(1, (512_345, 5_412_345, 100), 1)
    rows = ["{} {} {}".format(*vertex) for vertex in body.vertices]
    if kind == "obj":
        rows = [f"v {row}" for row in rows] + ["f {} {} {}".format(*f) for f in body.faces + 1]
    else:
        head = ["ply", "format ascii 1.0", f"element vertex {len(rows)}"]
        head += [*(f"property double {axis}" for axis in "xyz"), f"element face {len(body.faces)}"]
        head += ["property list uchar int vertex_indices", "end_header"]
        rows = head + rows + ["3 {} {} {}".format(*face) for face in body.faces]
    (path := tmp_path / f"a.{kind}").write_text("\n".join(rows))
    assert KDTree(body.vertices).query(read_mesh(path)[0].vertices)[0].max() < 1e-6


def test_a_reader_that_crashes_is_only_a_refusal(tmp_path, monkeypatch):
    (script := tmp_path / "crash.py").write_text("import os; os.abort()")
    monkeypatch.setattr("engine.shapes.files.assimp._SCRIPT", script)
    with pytest.raises(UserError, match="crashed the reader"):
        read_mesh(saved(tmp_path, BLOCK, "obj"))


def test_a_texture_outside_the_models_folder_is_not_taken(tmp_path):
    Image.new("RGB", (2, 2)).save(tmp_path / "private.png")
    (folder := tmp_path / "model").mkdir()
    (folder / "a.mtl").write_text("newmtl m\nmap_Kd ../private.png\n")
    path = folder / "a.obj"
    path.write_text("mtllib a.mtl\nusemtl m\n" + BLOCK.export(file_type="obj"))
    mesh, source = read_mesh(path)
    assert not mesh.finish.palette.textures and "private.png is not beside it" in source.notes[0]
    (folder / "a.mtl").write_text("newmtl m\nmap_Kd C:\\Users\\x\\PRIVATE.png\n")
    (tmp_path / "private.png").rename(folder / "private.png")
    mesh, source = read_mesh(path)
    assert len(mesh.finish.palette.textures) == 1 and not source.notes


def gltf_of(folder, change):
    files = trimesh.exchange.gltf.export_gltf(trimesh.Scene(BLOCK))
    description = json.loads(files.pop("model.gltf"))
    change(description)
    for name, content in {**files, "a.gltf": json.dumps(description).encode()}.items():
        (folder / name).write_bytes(content)
    return folder / "a.gltf"


def test_gltf_reads_its_side_files_and_names_one_that_is_missing(tmp_path):
    mesh, source = read_mesh(path := gltf_of(tmp_path, lambda description: None))
    assert (mesh.volume, source.millimetres, source.up) == (pytest.approx(6000), 1000, "y")
    next(tmp_path.glob("*.bin")).unlink()
    with pytest.raises(UserError, match=r"needs the file \S+\.bin"):
        read_mesh(path)


def test_gpu_instances_are_all_there(tmp_path):
    def instanced(description):
        corners = description["meshes"][0]["primitives"][0]["attributes"]["POSITION"]
        node = next(node for node in description["nodes"] if "mesh" in node)
        node["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": corners}}}

    assert read_mesh(gltf_of(tmp_path, instanced))[0].volume == pytest.approx(8 * 6000)


def test_compressed_gltf_is_refused(tmp_path):
    required = {"extensionsRequired": ["KHR_draco_mesh_compression"]}
    with pytest.raises(UserError, match="Draco"):
        read_mesh(gltf_of(tmp_path, lambda description: description.update(required)))


def test_a_plate_or_an_object_can_be_picked():
    path = DATA / "models" / "bambu_three_plates.3mf"
    first, source = read_mesh(path)
    assert source.choice_note == "The file holds 3 plates, and this is plate 1."
    assert read_mesh(path, pick="plate 3")[0].bounds[0, 0] == first.bounds[0, 0] + 614
    assert read_mesh(path, pick="object 2")[0].bounds[0, 0] == first.bounds[0, 0] + 307
    with pytest.raises(UserError, match="no plate 4; it has plate 1, plate 2"):
        read_mesh(path, pick="plate 4")


def figurine():
    """On a flat foot with y up, and with its head toward −z."""
    foot = trimesh.creation.box([8, 2, 14]).apply_translation([0, 4, 0])
    return trimesh.util.concatenate([foot, ball(5, (0, 9, 0)), ball(3.5, (0, 14, -4))])


@pytest.mark.parametrize(("kind", "up"), [("stl", "y"), ("obj", "y"), ("3mf", "z")])
def test_a_model_opens_upright_unless_its_format_fixes_its_axes(tmp_path, kind, up):
    assert load_source(saved(tmp_path, figurine(), kind))[1].up == up


def test_an_open_tube_stays_upright(tmp_path):
    tube = trimesh.creation.cylinder(10, 30)
    tube.update_faces(np.abs(tube.face_normals[:, 2]) < 0.5)
    assert load_source(saved(tmp_path, tube, "stl"))[1].up == "z"


def test_a_model_faces_the_viewer(tmp_path):
    vertices = Seed(*load_source(saved(tmp_path, figurine(), "obj"))).solid.mesh.vertices
    assert vertices[vertices[:, 2].argmax(), 1] < -0.2


@pytest.mark.parametrize(
    ("size", "kind", "unit"),
    [(0.16, ".obj", "m"), (5, ".stl", "in"), (20, ".stl", None), (0.1, ".glb", None)],
)
def test_a_likely_unit_is_offered(size, kind, unit):
    offer = unit_offer(size, Source(format=kind))
    assert (offer and offer.unit) == unit


def test_a_simplified_surface_keeps_its_form():
    full = Workspace(Seed(mesh_of(ball()), WARP)).shape(REPLICA, 128).surface
    small = full.simplified(10_000)
    assert 5_000 < len(small.faces) < 15_000 < len(full.faces) / 4
    assert small.mesh.volume == pytest.approx(full.mesh.volume, rel=0.01)
    assert small.simplified(10_000) is small


@pytest.mark.parametrize("kind", ["stl", "stl_ascii", "ply", "off", "glb", "3mf"])
def test_a_truncated_file_says_so(tmp_path, kind):
    path = saved(tmp_path, ball(), kind)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(UserError, match="cut short"):
        read_mesh(path)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.stl", b"", "empty"),
        ("a.stl", b"PK\x03\x04 and so on", "mislabelled"),
        ("a.obj", b"<!DOCTYPE html><p>Not found", "mislabelled"),
        ("a.obj", b"just some words\n", "no triangles"),
        ("a.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\n", "point cloud"),
        ("a.obj", b"v 0 0 nan\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "NaN"),
        (
            "a.ply",
            b"ply\nformat ascii 1.0\nelement face 6000000\nend_header\n",
            "limit is 5,000,000",
        ),
        ("a.step", b"ISO", "ends in one of"),
    ],
)
def test_bad_files_name_their_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=cause):
        read_mesh(tmp_path / name)
