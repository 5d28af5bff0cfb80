"""PLY. A file of triangles alone is two tables, which NumPy reads exactly; Assimp reads the rest.

Assimp rounds to single precision and drops the colours of faces.
"""

import io
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured
from numpy.typing import NDArray

from engine.errors import UserError
from engine.progress import Progress
from engine.shapes.files.assimp import read_with_assimp
from engine.shapes.files.contents import Contents, missing_note, side_texture
from engine.shapes.files.limits import NO_SURFACE, check_count, check_indices, check_rows
from engine.shapes.solids.finish import Finish, Palette, plain_material
from engine.shapes.solids.mesh import Mesh

Table = NDArray[Any]

_TYPES = {
    "char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4",
    "float": "f4", "double": "f8",
}  # fmt: skip
_LISTS = {"vertex_indices": 3, "vertex_index": 3, "texcoord": 6}
_UVS = (("s", "t"), ("u", "v"), ("texture_u", "texture_v"))
_RGB = ("red", "green", "blue")


def read_ply(path: Path, progress: Progress) -> Contents:
    content = path.read_bytes()
    if not (end := re.search(rb"end_header *(\r\n|\r|\n)", content[: 2**16])):
        raise ValueError("its header does not end")
    header, body = content[: end.start()].decode(errors="replace"), content[end.end() :]
    counts = {name: int(count) for name, count in re.findall(r"element +(\w+) +(\d+)", header)}
    if counts.get("tristrips"):
        raise UserError("it uses triangle strips, which are not read; export it as triangles.")
    check_count(counts.get("face", 0))
    if not counts.get("face"):
        raise UserError(NO_SURFACE)
    if "format ascii" in header:
        check_rows(body, sum(counts.values()))
    if tables := _tables(header, body, counts):
        return _contents(tables["vertex"], tables["face"], header, path)
    return read_with_assimp(path, progress)


def _row_types(header: str) -> dict[str, np.dtype]:
    """Supposing that every face is a triangle."""
    order: Any = ">" if "big_endian" in header else "<"
    fields = dict[str, list[Any]]()
    for words in map(str.split, header.splitlines()):
        match [_TYPES.get(word, word) for word in words]:
            case ["element", name, _]:
                own = fields[name] = []
            case ["property", "list", counter, kind, name]:
                own += [(f"{name} count", counter), (name, kind, _LISTS.get(name, 0))]
            case ["property", kind, name]:
                own.append((name, kind))
    return {name: np.dtype(own).newbyteorder(order) for name, own in fields.items()}


def _tables(header: str, body: bytes, counts: dict[str, int]) -> dict[str, Table] | None:
    kinds, tables, text, offset = _row_types(header), {}, io.BytesIO(body), 0
    for name, kind in kinds.items():
        if "format ascii" in header:
            wide = [
                (n, "f8" if kind[n].base.kind == "f" else kind[n].base, kind[n].shape)
                for n in kind.names or ()
            ]
            with suppress(ValueError):
                rows = (line for line in text if line.strip())
                tables[name] = np.loadtxt(rows, wide, max_rows=counts[name], ndmin=1)
        else:
            if offset + counts[name] * kind.itemsize > len(body):
                raise ValueError("it is shorter than its header says")
            tables[name] = np.frombuffer(body, kind, counts[name], offset)
            offset += tables[name].nbytes
        lists = [n for n in kind.names or () if f"{n} count" in (kind.names or ())]
        if name not in tables or any(
            (tables[name][f"{n} count"] != kind[n].shape[0]).any() for n in lists
        ):
            return None
        if {"vertex", "face"} <= tables.keys():
            return tables
    return None


def _columns(table: Table, *names: str) -> NDArray[Any] | None:
    if not set(names) <= set(table.dtype.names or ()):
        return None
    return np.asarray(structured_to_unstructured(table[list(names)]))


def _colours(table: Table) -> NDArray[np.floating] | None:
    rgb = _columns(table, *_RGB)
    if rgb is None:
        return None
    full = 255 if rgb.dtype.kind != "f" or rgb.max() > 1.5 else 1
    return np.column_stack(
        [rgb / np.float32(full if rgb.max() < 256 else 65535), np.ones(len(rgb))]
    )


def _contents(vertex: Table, face: Table, header: str, path: Path) -> Contents:
    names = face.dtype.names or ()
    faces = face["vertex_indices" if "vertex_indices" in names else "vertex_index"]
    check_indices(faces, len(vertex))
    mesh = Mesh(
        np.column_stack([vertex[axis] for axis in "xyz"]).astype(float), faces.astype(np.int32)
    )
    uvs = next((uvs for pair in _UVS if (uvs := _columns(vertex, *pair)) is not None), None)
    normals, colours, corners = _columns(vertex, "nx", "ny", "nz"), _colours(vertex), faces
    if "texcoord" in names or (colours is None and "red" in names):
        normals, uvs, colours = (
            None if a is None else a[faces.ravel()] for a in (normals, uvs, colours)
        )
        corners = np.arange(faces.size).reshape(-1, 3)
        uvs = face["texcoord"].reshape(-1, 2) if "texcoord" in names else uvs
        if colours is None and (of_faces := _colours(face)) is not None:
            colours = of_faces.repeat(3, axis=0)
    given = [rows for rows in (normals, uvs, colours) if rows is not None]
    if not given:
        return Contents(mesh)
    pictures = re.findall(r"(?i)comment TextureFile +([^\r\n]+)", header) if uvs is not None else []
    textures = {name: side_texture(path, name) for name in pictures}
    found = [texture for texture in textures.values() if texture]
    missing = [name for name, texture in textures.items() if not texture]
    palette, material_of = Palette(), np.array(-1)
    if found and not missing:  # beside a texture, the colours are a stand-in for it
        palette = Palette([plain_material("picture", texture=n) for n in range(len(found))], found)
        material_of = (
            face["texnumber"].clip(0, len(found) - 1) if "texnumber" in names else np.array(0)
        )
        colours = None
    finish = Finish.of(corners, len(given[0]), normals, uvs, colours, material_of, palette)
    return Contents(mesh._replace(finish=finish), notes=missing_note(missing))
