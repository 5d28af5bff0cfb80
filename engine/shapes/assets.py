"""A seed's mesh and finish as a project's assets. docs/formats.md describes them."""

import json
from collections.abc import Mapping

import numpy as np

from engine.errors import UserError
from engine.shapes.solids.finish import Finish, Palette, Texture
from engine.shapes.solids.mesh import Mesh

_WEDGES = {"normals": ("<f2", 3), "uvs": ("<f4", 2), "colours": ("<f2", 4)}


def assets_of(mesh: Mesh | None) -> dict[str, bytes]:
    if mesh is None:
        return {}
    assets = {
        "vertices": mesh.vertices.astype("<f8").tobytes(),
        "faces": mesh.faces.astype("<i4").tobytes(),
    }
    if finish := mesh.finish:
        textures = finish.palette.textures
        palette = {"materials": finish.palette.materials, "samplers": [t.sampler for t in textures]}
        assets["corners"] = finish.corners.astype("<i4").tobytes()
        assets["material of faces"] = finish.material_of.astype("<i4").tobytes()
        assets["palette"] = json.dumps(palette).encode()
        assets |= {f"texture {place}": texture.content for place, texture in enumerate(textures)}
        for name, (kind, _) in _WEDGES.items():
            if (rows := getattr(finish, name)) is not None:
                assets[name] = rows.astype(kind).tobytes()
    return assets


def mesh_from(assets: Mapping[str, bytes]) -> Mesh | None:
    if not assets:
        return None
    try:
        vertices = np.frombuffer(assets["vertices"], "<f8").reshape(-1, 3)
        faces = _indices(assets["faces"], 0, len(vertices)).reshape(-1, 3)
        if not np.isfinite(vertices).all():
            raise ValueError
        return Mesh(
            vertices.copy(), faces, _finish(assets, len(faces)) if "corners" in assets else None
        )
    except ValueError, LookupError, TypeError, AttributeError, OSError:
        raise UserError("The project's seed mesh is damaged.") from None


def _indices(content: bytes, least: int, end: int) -> np.ndarray:
    indices = np.frombuffer(content, "<i4").copy()
    if not least <= indices.min() <= indices.max() < end:
        raise ValueError
    return indices


def _finish(assets: Mapping[str, bytes], faces: int) -> Finish:
    described = json.loads(assets["palette"])
    textures = [
        Texture.of(assets[f"texture {place}"], sampler)
        for place, sampler in enumerate(described["samplers"])
    ]
    palette, wedges = Palette(described["materials"], textures), len(assets["normals"]) // 6
    if palette.texture_of.max() >= len(textures) or palette.colours.shape[1] != 4:
        raise ValueError
    rows = {
        name: np.frombuffer(assets[name], kind).reshape(wedges, width)
        for name, (kind, width) in _WEDGES.items()
        if name in assets
    }
    return Finish.of(
        _indices(assets["corners"], 0, wedges).reshape(faces, 3),
        wedges,
        **rows,
        material_of=_indices(assets["material of faces"], -1, len(palette.materials)),
        palette=palette,
    )
