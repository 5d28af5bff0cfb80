import re
import shutil
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
import trimesh

from engine.errors import UserError
from engine.shapes.files.reading import read_mesh
from engine.shapes.files.three_mf.package import MILLIMETRES_PER_UNIT
from engine.shapes.files.three_mf.reading import read_3mf
from engine.shapes.files.three_mf.writing import write_3mf
from tests.samples import ball, mesh_of, needs_no_repair, slicer_info

SCHEMAS = "http://schemas.microsoft.com/3dmanufacturing"
BLOCK = trimesh.creation.box([10, 20, 30]).apply_translation([5, 10, 15])
ITEM = '<item objectid="1"/>'


def solid(body=BLOCK, number=1):
    vertices = "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in body.vertices)
    faces = "".join(f'<triangle v1="{a}" v2="{b}" v3="{c}"/>' for a, b, c in body.faces)
    mesh = f"<mesh><vertices>{vertices}</vertices><triangles>{faces}</triangles></mesh>"
    return f'<object id="{number}">{mesh}</object>'


def group(number, *components):
    inside = "".join(f"<component {attributes}/>" for attributes in components)
    return f'<object id="{number}"><components>{inside}</components></object>'


def model(objects=None, items=ITEM, unit="millimeter"):
    return (
        f'<model xmlns="{SCHEMAS}/core/2015/02" xmlns:p="{SCHEMAS}/production/2015/06" '
        f'unit="{unit}"><resources>{objects or solid()}</resources><build>{items}</build></model>'
    )


def pyramid_of_copies(levels, copies, base):
    groups = (group(n + 1, *[f'objectid="{n}"'] * copies) for n in range(1, levels + 1))
    return model(base + "".join(groups), f'<item objectid="{levels + 1}"/>')


def packed(folder, root, others=(), method=ZIP_DEFLATED):
    with ZipFile(path := folder / "a.3mf", "w", method) as archive:
        archive.writestr(
            "_rels/.rels",
            '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
            f'<Relationship Id="a" Target="/3D/root.model" Type="{SCHEMAS}/2013/01/3dmodel"/>'
            "</Relationships>",
        )
        for name, text in {"3D/root.model": root, **dict(others)}.items():
            archive.writestr(name, text)
    return path


def test_nested_transforms_apply_from_the_inside_out(tmp_path):
    shifted = group(2, 'objectid="1" transform="2 0 0 0 1 0 0 0 1 100 0 0"')
    turned = '<item objectid="2" transform="0 1 0 -1 0 0 0 0 1 0 0 7"/>'
    mesh, _ = read_mesh(packed(tmp_path, model(solid() + shifted + solid(number=3), turned)))
    assert mesh.bounds.tolist() == [[-20, 100, 7], [0, 120, 37]]
    assert mesh.volume == pytest.approx(12_000)


def test_mirrored_instances_face_outward(tmp_path):
    mirror = 'transform="-1 0 0 0 1 0 0 0 1 -50 0 0"'
    twice = group(2, 'objectid="1" transform="1 0 0 0 -1 0 0 0 1 0 -5 0"')
    items = f'{ITEM}<item objectid="1" {mirror}/><item objectid="2" {mirror}/>'
    mesh, _ = read_mesh(packed(tmp_path, model(solid() + twice, items)))
    assert mesh.bounds.tolist() == [[-60, -25, 0], [10, 20, 30]]
    assert mesh.volume == pytest.approx(18_000)


def test_each_model_part_has_its_own_ids(tmp_path):
    small = BLOCK.copy().apply_scale(0.5).apply_translation([50, 0, 0])
    root = model(
        solid() + group(2, 'objectid="2" p:path="/3D/Other%20One.model"'),
        f'{ITEM}<item objectid="2"/>',
    )
    other = model(solid(small) + group(2, 'objectid="1"'), ITEM * 3)
    mesh, _ = read_mesh(packed(tmp_path, root, {"3D/other one.model": other}))
    assert (len(mesh.faces), mesh.volume) == (24, pytest.approx(6750))


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace('"', "'"),
        lambda text: text.replace("/>", " />\r\n\t"),
        lambda text: text.encode("utf-16"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace('x="0.0"', 'x=" 0e0 "').replace('v1="1"', 'v1="&#49;"'),
        lambda text: re.sub(r"<(vertex|triangle) ([^/]*)/>", r"<\1 \2></\1>", text),
        lambda text: re.sub(r'(x="\S*") (y="\S*")', r"\2 \1", text),
        lambda text: re.sub(r'(v3="[0-3]")', r'\1 pid="9" p1="7" p:paint="0C"', text),
        lambda text: re.sub(r"<(/?)", r"<\1c:", text).replace("xmlns=", "xmlns:c="),
        lambda text: text.replace("<vertices>", '<vertices><!-- <vertex x="9" y="9" z="9"/> -->'),
        lambda text: text.replace("</mesh>", f"<p:other>{solid()}</p:other></mesh>"),
        lambda text: text.replace("core/2015/02", "2013/01"),
        lambda text: re.sub(r'xmlns="[^"]*"', "", text),
        lambda text: f'\n<?xml version="1.0" encoding="utf8"?>{text}\0',
        lambda text: text.replace("<build>", "<metadata>é</metadata><build>").encode("latin-1"),
    ],
)
def test_any_spelling_of_the_xml_gives_the_same_mesh(tmp_path, change):
    assert change(model()) != model()
    mesh, *_ = read_3mf(packed(tmp_path, change(model())))
    assert np.array_equal(mesh.vertices, BLOCK.vertices)
    assert np.array_equal(mesh.faces, BLOCK.faces)


@pytest.mark.parametrize(
    ("root", "cause"),
    [
        (lambda: model(group(1, 'objectid="2"') + group(2, 'objectid="1"')), "component of itself"),
        (lambda: pyramid_of_copies(40, 10, solid()), "500,000 instances"),
        (lambda: pyramid_of_copies(40, 10, '<object id="1"/>'), "500,000 instances"),
        (lambda: pyramid_of_copies(5, 10, solid(ball())), "limit is 5,000,000"),
        (lambda: '<!DOCTYPE model [<!ENTITY a "aa">]>' + model(), "entities"),
        (lambda: model() + " " * 2**24, "times its size"),
        (lambda: model("<a>" * 200 + "</a>" * 200), "nested too deeply"),
        (lambda: model()[:-40], "cut short"),
        (lambda: "<html/>", "not a model"),
        (lambda: model(unit="cubit"), "not a unit"),
        (lambda: model(items=""), "no triangles"),
        (lambda: model(solid() * 2), "two objects"),
        (lambda: model(items='<item objectid="2"/>'), "object 2 is missing"),
        (lambda: model(items='<item objectid="1" p:path="/gone"/>'), "'gone' is missing"),
        (lambda: model(items='<item objectid="1" transform="1 0"/>'), "12 numbers"),
        (lambda: model(items=ITEM * 2).replace('v1="1"', 'v1="8"'), "vertices that are missing"),
        (lambda: model().replace('v1="1"', 'v1="4294967297"'), "vertices that are missing"),
        (lambda: model().replace('x="0.0"', 'x="0,5"'), "three numbers"),
        (lambda: model().replace('x="0.0"', 'x=""'), "three numbers"),
        (lambda: model().replace('x="0.0"', ""), "has no 'x'"),
        (lambda: model().replace('x="0.0"', 'x="1e99"'), "NaN or infinite"),
    ],
)
def test_a_bad_model_names_its_cause(tmp_path, root, cause):
    with pytest.raises(UserError, match=cause):
        read_mesh(packed(tmp_path, root()))


def test_a_method_that_unpacks_without_bound_is_refused(tmp_path):
    with pytest.raises(UserError, match="packed in a way"):
        read_mesh(packed(tmp_path, model(), method=ZIP_BZIP2))


@pytest.mark.parametrize(
    "limit", ["model.MOST_TRIANGLES", "model.MOST_VERTICES", "package.MOST_MEGABYTES"]
)
def test_reading_stops_at_a_limit(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(f"engine.shapes.files.three_mf.{limit}", 0)
    with pytest.raises(UserError, match="limit"):
        read_mesh(packed(tmp_path, model()))


@pytest.mark.parametrize("unit", MILLIMETRES_PER_UNIT.values())
def test_what_is_written_comes_back_exactly(tmp_path, unit):
    mesh = mesh_of(trimesh.creation.icosphere(5, 1e-3 / unit))
    write_3mf({"": mesh}, unit, tmp_path / "a.3mf")
    back, declared, *_ = read_3mf(tmp_path / "a.3mf")
    assert declared == unit and np.array_equal(back.faces, mesh.faces)
    assert np.array_equal(back.vertices.astype(np.float32), mesh.vertices.astype(np.float32))


@pytest.mark.skipif(not shutil.which("prusa-slicer"), reason="PrusaSlicer is not installed")
def test_a_slicer_reads_what_is_written(tmp_path):
    write_3mf({"": mesh_of(BLOCK)}, 10.0, tmp_path / "a.3mf")
    info = slicer_info(tmp_path / "a.3mf")
    assert needs_no_repair(info) and float(info["size_z"]) == 300


@pytest.mark.parametrize(("second", "colours"), [(2, [[0, 0, 1, 1], [1, 0, 0, 1]]), (1, None)])
def test_parts_in_several_filaments_have_their_colours(tmp_path, second, colours):
    both = group(2, 'objectid="1"', 'objectid="1" transform="1 0 0 0 1 0 0 0 1 50 0 0"')
    settings = {
        "Metadata/model_settings.config": '<config><object id="2"><part id="1"/><part id="1">'
        f'<metadata key="extruder" value="{second}"/></part></object></config>',
        "Metadata/project_settings.config": '{ "filament_colour": ["#0000FF",\n"#FF0000"]}',
    }
    path = packed(tmp_path, model(solid() + both, '<item objectid="2"/>'), settings)
    finish = read_mesh(path)[0].finish
    assert (finish and np.unique(finish.colours, axis=0).tolist()) == colours


def test_one_mesh_can_be_a_body_and_a_negative_part(tmp_path):
    both = group(2, 'objectid="1"', 'objectid="1" transform="1 0 0 0 1 0 0 0 1 5 5 5"')
    parts = '<part id="1" subtype="normal_part"/><part id="1" subtype="negative_part"/>'
    settings = {
        "Metadata/model_settings.config": f'<config><object id="2">{parts}</object></config>'
    }
    path = packed(tmp_path, model(solid() + both, '<item objectid="2"/>'), settings)
    assert read_mesh(path)[0].volume == pytest.approx(6000 - 5 * 15 * 25)
