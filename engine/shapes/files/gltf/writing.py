"""Writes a mesh as GLB, with a primitive for each material."""

import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.shapes.files.gltf.document import COMPONENTS, WIDTHS
from engine.shapes.solids.corners import vertex_of_wedges
from engine.shapes.solids.finish import Description, plain_material, to_linear
from engine.shapes.solids.mesh import Mesh

_VERTEX_DATA, _INDEX_DATA = 34962, 34963


class _Buffer:
    def __init__(self) -> None:
        self.pieces: list[bytes] = []
        self.views: list[Description] = []
        self.accessors: list[Description] = []
        self.length = 0

    def view(self, content: bytes, **more: int) -> int:
        self.views.append(
            {"buffer": 0, "byteOffset": self.length, "byteLength": len(content), **more}
        )
        self.pieces += [content, bytes(-len(content) % 4)]
        self.length += len(content) + -len(content) % 4
        return len(self.views) - 1

    def accessor(self, rows: NDArray[Any], target: int = _VERTEX_DATA, ranged: bool = False) -> int:
        rows = rows.astype("<f4" if target == _VERTEX_DATA else "<u4")
        self.accessors.append(
            {
                "bufferView": self.view(rows.tobytes(), target=target),
                "componentType": next(n for n, kind in COMPONENTS.items() if rows.dtype == kind),
                "type": next(name for name, width in WIDTHS.items() if width == rows.shape[1]),
                "count": len(rows),
            }
        )
        if ranged:
            self.accessors[-1] |= {
                "min": rows.min(axis=0).tolist(),
                "max": rows.max(axis=0).tolist(),
            }
        return len(self.accessors) - 1


def write_glb(mesh: Mesh, is_closed: bool, path: Path) -> None:
    """`mesh` has been through `corners.shaded`."""
    finish, buffer, vertex_of = mesh.some_finish, _Buffer(), vertex_of_wedges(mesh)
    primitives, materials = list[Description](), list[Description]()
    for material in np.unique(finish.material_of):
        corners = finish.corners[finish.material_of == material]
        used = np.zeros(len(vertex_of), bool)
        used[corners] = True
        attributes = {
            "POSITION": buffer.accessor(mesh.vertices[vertex_of[used]], ranged=True),
            "NORMAL": buffer.accessor(finish.normals[used]),
        }
        if finish.uvs is not None:
            attributes["TEXCOORD_0"] = buffer.accessor(finish.uvs[used] * (1, -1) + (0, 1))
        if finish.colours is not None:
            attributes["COLOR_0"] = buffer.accessor(to_linear(finish.colours[used]))
        indices = buffer.accessor((np.cumsum(used) - 1)[corners].reshape(-1, 1), _INDEX_DATA)
        primitives.append({"attributes": attributes, "indices": indices})
        # With none, colours are seen as they are, where a material would be taken to replace them.
        if material >= 0 or (finish.colours is None and not is_closed):
            primitives[-1]["material"] = len(materials)
            own = finish.palette.materials[material] if material >= 0 else plain_material("plain")
            own = {key: value for key, value in own.items() if key != "extras"}
            materials.append(own | ({} if is_closed else {"doubleSided": True}))
    textures = finish.palette.textures
    images = [
        {"bufferView": buffer.view(t.content), "mimeType": f"image/{t.kind}"} for t in textures
    ]
    description = {
        "asset": {"version": "2.0", "generator": "CPPN Explorer"},
        "extensionsUsed": sorted(
            {name for each in materials for name in each.get("extensions", ())}
        ),
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": primitives}],
        "materials": materials,
        "textures": [{"source": place, "sampler": place} for place in range(len(textures))],
        "samplers": [texture.sampler for texture in textures],
        "images": images,
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{"byteLength": buffer.length}],
    }
    text = json.dumps({"scene": 0} | {key: value for key, value in description.items() if value})
    text += " " * (-len(text) % 4)
    with path.open("wb") as file:
        file.write(
            struct.pack("<4s3I4s", b"glTF", 2, 28 + len(text) + buffer.length, len(text), b"JSON")
        )
        file.write(text.encode() + struct.pack("<I4s", buffer.length, b"BIN\0"))
        file.writelines(buffer.pieces)
