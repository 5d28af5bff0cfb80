"""Writes OBJ, and beside it the materials and textures that it names."""

from itertools import count
from pathlib import Path

import numpy as np

from engine.files import file_safe, is_stream, real, replacing
from engine.progress import Progress, stage
from engine.shapes.files.mtl import material_text
from engine.shapes.files.rows import write_rows
from engine.shapes.solids.corners import vertex_of_wedges
from engine.shapes.solids.finish import Finish, Texture
from engine.shapes.solids.mesh import Mesh


def write_obj(mesh: Mesh, draft: Path, path: Path, progress: Progress) -> None:
    """`mesh` has been through `corners.shaded`. `draft` is to become `path`."""
    finish = mesh.some_finish
    # Nine figures across the object, however far it is from the origin.
    figures = min(17, 9 + max(0, int(np.log10(np.abs(mesh.bounds).max() / mesh.size) + 1)))
    form, vertices, faces = b"v" + b" %%.%dg" % figures * 3, mesh.vertices, mesh.faces
    if finish.colours is not None:  # they go on the vertex's own line
        tinted = np.column_stack([vertex_of_wedges(mesh), np.rint(255 * finish.colours[:, :3])])
        keys = (tinted.astype(np.int64) << np.array([24, 16, 8, 0])).sum(axis=1)
        _, firsts, places = np.unique(keys, True, True)
        vertices = np.column_stack([vertices[keys[firsts] >> 24], finish.colours[firsts, :3]])
        form, faces = form + b" %.4g" * 3, places.astype(np.int32)[finish.corners]
    has_materials = (finish.material_of >= 0).any() and not is_stream(path)
    with draft.open("wb") as file:
        library = has_materials and _write_library(finish, real(path))
        file.write(f"mtllib {library}\n".encode() if library else b"")
        write_rows(file, form + b"\n", vertices, stage(progress, 0, 0.3))
        write_rows(file, b"vn %.4f %.4f %.4f\n", finish.normals, stage(progress, 0.3, 0.5))
        corner, columns = b" %d//%d", [faces, finish.corners]
        if finish.uvs is not None:
            write_rows(file, b"vt %.7g %.7g\n", finish.uvs, stage(progress, 0.5, 0.5))
            corner, columns = b" %d/%d/%d", [*columns, finish.corners]
        rows = np.stack(columns, axis=-1).reshape(len(faces), -1) + 1
        for material in np.unique(finish.material_of):
            if has_materials and material >= 0:
                file.write(f"usemtl {_name(finish, material)}\n".encode())
            own = rows[finish.material_of == material]
            write_rows(file, b"f" + corner * 3 + b"\n", own, stage(progress, 0.5, 1))


def _name(finish: Finish, material: int) -> str:
    names = [str(each.get("name") or "material") for each in finish.palette.materials]
    is_shared = [*map(file_safe, names)].count(name := file_safe(names[material])) > 1
    return f"{name}-{material}" if is_shared else name


def _write_library(finish: Finish, model: Path) -> str:
    stem = file_safe(model.stem)

    def file_of(texture: Texture) -> str:
        return _beside(model, stem, texture.kind.replace("jpeg", "jpg"), texture.content)

    text = "".join(
        f"newmtl {_name(finish, place)}\n{material_text(finish.palette, place, file_of)}"
        for place in np.unique(finish.material_of[finish.material_of >= 0])
    )
    return _beside(model, stem, "mtl", text.encode(errors="replace"))


def _beside(model: Path, stem: str, suffix: str, content: bytes) -> str:
    """The name of a file with this content. Nobody was asked about it, so it replaces nothing."""
    for number in count(1):
        path = model.with_name(f"{stem}{f'-{number}' * (number > 1)}.{suffix}")
        if not (path.exists() or path.is_symlink()):
            with replacing(path) as draft:
                draft.write_bytes(content)
            break
        if path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content:
            break
    return path.name
