"""Writes objects as 3MF, with their colours and textures."""

from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import IO
from xml.sax.saxutils import quoteattr
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from numpy.typing import NDArray

from engine.progress import Progress, nth_stage, stage, unwatched
from engine.shapes.files.rows import write_rows
from engine.shapes.files.three_mf.package import (
    CORE,
    MATERIALS,
    MILLIMETRES_PER_UNIT,
    SCHEMAS,
    START_PART,
)
from engine.shapes.solids.finish import Finish
from engine.shapes.solids.mesh import Mesh

_HEAD = '<?xml version="1.0" encoding="UTF-8"?>\n'
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_TYPES = {
    "rels": "application/vnd.openxmlformats-package.relationships+xml",
    "model": "application/vnd.ms-package.3dmanufacturing-3dmodel+xml",
    "png": "image/png",
    "jpeg": "image/jpeg",
}


def write_3mf(
    meshes: Mapping[str, Mesh],
    millimetres_per_unit: float,
    path: Path,
    progress: Progress = unwatched,
) -> None:
    """By name. A mesh with a finish has been through `corners.shaded`, and all share a palette."""
    [unit] = (name for name, size in MILLIMETRES_PER_UNIT.items() if size == millimetres_per_unit)
    finishes = {name: m.finish for name, m in meshes.items() if m.finish and m.finish.is_coloured}
    textures = {
        int(place): finish.palette.textures[place]
        for finish in finishes.values()
        for place in np.unique(finish.texture_of)
        if place >= 0
    }
    pictures = {place: f"/3D/Textures/{place}.{each.kind}" for place, each in textures.items()}
    types = "".join(f'<Default Extension="{e}" ContentType="{t}"/>' for e, t in _TYPES.items())
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=2) as archive:
        archive.writestr(
            "[Content_Types].xml", f'{_HEAD}<Types xmlns="{_PACKAGE}/content-types">{types}</Types>'
        )
        archive.writestr("_rels/.rels", _relationships(START_PART, "/3D/3dmodel.model"))
        if pictures:
            related = _relationships(f"{SCHEMAS}/2013/01/3dtexture", *pictures.values())
            archive.writestr("3D/_rels/3dmodel.model.rels", related)
            for place, name in pictures.items():
                archive.writestr(name[1:], textures[place].content)
        with archive.open("3D/3dmodel.model", "w") as part:
            spaces = f'xmlns="{CORE}"' + f' xmlns:m="{MATERIALS}"' * bool(finishes)
            part.write(f'{_HEAD}<model {spaces} unit="{unit}" xml:lang="en-US">\n'.encode())
            part.write(b"<resources>")
            ids = count(len(meshes) + 1)
            for done, (name, mesh) in enumerate(meshes.items()):
                finish = finishes.get(name)
                paint = _write_colours(part, finish, pictures, ids) if finish else None
                share = nth_stage(progress, done, len(meshes))
                _write_object(part, done + 1, name, mesh, paint, share)
            items = "".join(f'<item objectid="{key + 1}"/>' for key in range(len(meshes)))
            part.write(f"</resources>\n<build>{items}</build></model>\n".encode())


def _relationships(kind: str, *targets: str) -> str:
    each = (f'<Relationship Id="r{n}" Target="{t}" Type="{kind}"/>' for n, t in enumerate(targets))
    return f'{_HEAD}<Relationships xmlns="{_PACKAGE}/relationships">{"".join(each)}</Relationships>'


def _write_colours(
    part: IO[bytes], finish: Finish, pictures: dict[int, str], ids: Iterator[int]
) -> NDArray[np.int64]:
    """Returns each face's group, and the entry in it for each corner."""
    rgba = np.rint(255 * finish.wedge_colours(textured=False)).astype(np.uint8)
    colours, entries = np.unique(rgba.view(">u4").ravel(), return_inverse=True)
    part.write(b'<m:colorgroup id="%d">\n' % (group := next(ids)))
    write_rows(part, b'<m:color color="#%08X"/>\n', colours[:, None])
    part.write(b"</m:colorgroup>\n")
    paint = np.column_stack([np.full(len(finish.corners), group), entries[finish.corners]])
    for place, name in pictures.items():
        assert finish.uvs is not None
        texture, own = finish.palette.textures[place], finish.texture_of == place
        if not own.any():
            continue
        number, group, tiling = next(ids), next(ids), "wrap" if texture.repeats else "clamp"
        wedges, entries = np.unique(finish.corners[own], return_inverse=True)
        part.write(
            f'<m:texture2d id="{number}" path="{name}" contenttype="image/{texture.kind}" '
            f'tilestyleu="{tiling}" tilestylev="{tiling}"/>\n'
            f'<m:texture2dgroup id="{group}" texid="{number}">\n'.encode()
        )
        write_rows(part, b'<m:tex2coord u="%.7g" v="%.7g"/>\n', finish.uvs[wedges])
        part.write(b"</m:texture2dgroup>\n")
        paint[own, 0], paint[own, 1:] = group, entries.reshape(-1, 3)
    return paint


def _write_object(
    part: IO[bytes],
    key: int,
    name: str,
    mesh: Mesh,
    paint: NDArray[np.int64] | None,
    progress: Progress,
) -> None:
    usual = b"" if paint is None else b' pid="%d" pindex="0"' % paint[:, 0].min()
    usual += f" name={quoteattr(name)}".encode() * bool(name)
    part.write(b'<object id="%d" type="model"%s><mesh><vertices>\n' % (key, usual))
    # Slicers read single precision, which nine figures give back exactly.
    vertices = mesh.vertices.astype(np.float32)
    write_rows(part, b'<vertex x="%.9g" y="%.9g" z="%.9g"/>\n', vertices, stage(progress, 0, 0.5))
    part.write(b"</vertices><triangles>\n")
    form = b'<triangle v1="%d" v2="%d" v3="%d"'
    form += b"" if paint is None else b' pid="%d" p1="%d" p2="%d" p3="%d"'
    rows = mesh.faces if paint is None else np.hstack([mesh.faces, paint])
    write_rows(part, form + b"/>\n", rows, stage(progress, 0.5, 1))
    part.write(b"</triangles></mesh></object>")
