"""How a mesh looks: its normals, texture coordinates, colours, materials and pictures.

Materials are described as glTF does, the richest of the formats, so that what the window cannot
draw (normal maps, metal, glass) still reaches an exported GLB.
"""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

Rows = NDArray[np.float32]
Indices = NDArray[np.int32]
Description = dict[str, Any]

LONGEST_TEXTURE_SIDE = 16_384
_DRAWN_SIDE = 2048
_CLAMPED = 33071
"""glTF's number for a picture that does not repeat."""


def to_srgb(linear: ArrayLike) -> Rows:
    """Of rows of red, green, blue and alpha."""
    rgba = np.clip(np.array(linear, np.float32), 0, 1)
    rgb = rgba[..., :3]
    rgb[:] = np.where(rgb > 0.0031308, 1.055 * rgb ** (1 / 2.4) - 0.055, 12.92 * rgb)
    return rgba


def to_linear(srgb: ArrayLike) -> Rows:
    rgba = np.clip(np.array(srgb, np.float32), 0, 1)
    rgb = rgba[..., :3]
    rgb[:] = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    return rgba


@dataclass(frozen=True, eq=False)
class Texture:
    content: bytes
    """A PNG or JPEG file, as it came."""
    sampler: Description = field(default_factory=dict)

    @staticmethod
    def of(content: bytes, sampler: Description | None = None) -> Texture:
        """From any picture file. Raises `OSError` if it is none, is damaged or is too large."""
        try:
            picture = Image.open(io.BytesIO(content), formats=_FORMATS)
            if max(picture.size) > LONGEST_TEXTURE_SIDE:
                raise OSError(f"it is over {LONGEST_TEXTURE_SIDE:,} pixels a side")
            picture.draft(None, (_DRAWN_SIDE, _DRAWN_SIDE))
            picture.load()
        except (Image.DecompressionBombError, SyntaxError, ValueError) as error:
            raise OSError(str(error)) from error
        if picture.format not in ("PNG", "JPEG"):  # glTF and 3MF allow no others
            picture.convert("RGBA").save(converted := io.BytesIO(), "PNG", compress_level=3)
            content = converted.getvalue()
        return Texture(content, sampler or {})

    @property
    def kind(self) -> str:
        return "png" if self.content.startswith(b"\x89PNG") else "jpeg"

    @property
    def repeats(self) -> bool:
        return self.sampler.get("wrapS") != _CLAMPED

    def clamped(self) -> Texture:
        return Texture(self.content, {"wrapS": _CLAMPED, "wrapT": _CLAMPED})

    @cached_property
    def pixels(self) -> NDArray[np.uint8]:
        """(rows, columns, RGB) from the bottom up, at a size for drawing."""
        picture: Image.Image = Image.open(io.BytesIO(self.content), formats=_FORMATS)
        if picture.mode.startswith("I"):  # 16-bit grey, which `convert` would clip to white
            picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
        picture.thumbnail((_DRAWN_SIDE, _DRAWN_SIDE))
        return np.ascontiguousarray(np.asarray(picture.convert("RGB"))[::-1])

    def at(self, uvs: Rows) -> Rows:
        height, width, _ = self.pixels.shape
        within = uvs % 1 if self.repeats else uvs
        columns, rows = (within * (width, height)).clip(0, (width - 1, height - 1)).astype(int).T
        return np.asarray(self.pixels[rows, columns] / np.float32(255))


_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TGA", "TIFF", "GIF", "DDS")


def plain_material(name: str, srgb: ArrayLike = (1, 1, 1, 1), texture: int = -1) -> Description:
    colour = to_linear(srgb).tolist()
    surface = {"baseColorFactor": colour, "metallicFactor": 0.0, "roughnessFactor": 0.7}
    if texture >= 0:
        surface["baseColorTexture"] = {"index": texture}
    blending = {"alphaMode": "BLEND"} if colour[3] < 1 else {}
    return {"name": name, "pbrMetallicRoughness": surface, **blending}


@dataclass(frozen=True, eq=False)
class Palette:
    """Its arrays have a last entry for the material −1, which is none."""

    materials: Sequence[Description] = ()
    """The `index` of a texture in them is a place in `textures`."""
    textures: Sequence[Texture] = ()

    @cached_property
    def colours(self) -> Rows:
        white = (1, 1, 1, 1)
        return to_srgb([*(s.get("baseColorFactor", white) for s in self._surfaces()), white])

    @cached_property
    def texture_of(self) -> Indices:
        """The place of each material's colour texture, or −1."""
        places = [s.get("baseColorTexture", {}).get("index", -1) for s in self._surfaces()]
        return np.array([*places, -1], np.int32)

    def _surfaces(self) -> list[Description]:
        return [material.get("pbrMetallicRoughness", {}) for material in self.materials]


class Finish(NamedTuple):
    """The rows of `normals`, `uvs` and `colours` are wedges: ways that one vertex looks. A vertex
    has several where it lies on a seam or a sharp edge."""

    corners: Indices
    """(faces, 3): the wedge at each corner."""
    normals: Rows
    """Zero where they are not known."""
    uvs: Rows | None
    """v runs up the picture."""
    colours: Rows | None
    """sRGB and alpha, from 0 to 1. They multiply the material's."""
    material_of: Indices
    """For each face."""
    palette: Palette

    @staticmethod
    def of(
        corners: ArrayLike,
        wedges: int,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colours: ArrayLike | None = None,
        material_of: ArrayLike = -1,
        palette: Palette | None = None,
    ) -> Finish:
        def rows(values: ArrayLike) -> Rows:
            return np.nan_to_num(np.asarray(values, np.float32), posinf=0, neginf=0)

        corners = np.ascontiguousarray(corners, np.int32)
        return Finish(
            corners,
            np.zeros((wedges, 3), np.float32) if normals is None else rows(normals),
            None if uvs is None else rows(uvs),
            None if colours is None else rows(colours),
            np.broadcast_to(material_of, len(corners)).astype(np.int32),
            palette or Palette(),
        )

    @property
    def is_coloured(self) -> bool:
        return self.colours is not None or bool((self.material_of >= 0).any())

    @property
    def texture_of(self) -> Indices:
        """For each face, or −1."""
        if self.uvs is None:
            return np.full(len(self.corners), -1, np.int32)
        return self.palette.texture_of[self.material_of]

    @property
    def rows(self) -> Rows:
        return np.hstack([part for part in self[1:4] if part is not None])

    def with_rows(self, corners: Indices, rows: Rows, material_of: Indices) -> Finish:
        """The inverse of `rows`."""
        uvs = None if self.uvs is None else rows[:, 3:5].copy()
        colours = None if self.colours is None else rows[:, -4:].copy()
        return Finish(corners, rows[:, :3].copy(), uvs, colours, material_of, self.palette)

    def wedge_colours(self, textured: bool) -> Rows:
        """What is seen at each wedge, which `corners.shaded` has given a single material."""
        material = np.full(len(self.normals), -1)
        material[self.corners] = self.material_of[:, None]
        seen = self.palette.colours[material] * (1 if self.colours is None else self.colours)
        if textured and self.uvs is not None:
            texture_of = self.palette.texture_of[material]
            for place in np.unique(texture_of[texture_of >= 0]):
                own = texture_of == place
                seen[own, :3] *= self.palette.textures[place].at(self.uvs[own])
        return np.asarray(seen)


def combined(finishes: Sequence[Finish]) -> Finish:
    """For their meshes one after another. They share a palette, or have none."""
    counts = [len(finish.normals) for finish in finishes]

    def stacked(parts: list[Rows | None], width: int, blank: float) -> Rows | None:
        if all(part is None for part in parts):
            return None
        return np.vstack(
            [
                np.full((count, width), blank, np.float32) if part is None else part
                for part, count in zip(parts, counts, strict=True)
            ]
        )

    firsts = np.cumsum([0, *counts[:-1]]).tolist()
    return Finish(
        np.vstack([finish.corners + first for finish, first in zip(finishes, firsts, strict=True)]),
        np.vstack([finish.normals for finish in finishes]),
        stacked([finish.uvs for finish in finishes], 2, 0),
        stacked([finish.colours for finish in finishes], 4, 1),
        np.concatenate([finish.material_of for finish in finishes]),
        max((finish.palette for finish in finishes), key=lambda palette: len(palette.materials)),
    )
