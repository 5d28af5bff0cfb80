"""A glTF's materials, made to need one set of texture coordinates and no transform of them."""

import math
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.errors import UserError
from engine.shapes.files.gltf.document import Document
from engine.shapes.solids.finish import Description, Palette, Texture

_SAMPLER_KEYS = ("wrapS", "wrapT", "minFilter", "magFilter")


class Mapping(NamedTuple):
    """How a texture is laid on a mesh."""

    coordinates: int = 0
    offset: tuple[float, ...] = (0.0, 0.0)
    rotation: float = 0.0
    scale: tuple[float, ...] = (1.0, 1.0)

    @staticmethod
    def of(use: Description) -> Mapping:
        change = use.get("extensions", {}).get("KHR_texture_transform", {})
        return Mapping(
            change.get("texCoord", use.get("texCoord", 0)),
            tuple(change.get("offset", (0, 0))),
            change.get("rotation", 0.0),
            tuple(change.get("scale", (1, 1))),
        )

    def applied(self, uvs: NDArray[np.floating]) -> NDArray[np.floating]:
        """With v running up the picture."""
        cos, sin = math.cos(self.rotation), math.sin(self.rotation)
        placed = (uvs * self.scale) @ [[cos, -sin], [sin, cos]] + self.offset
        return np.asarray(placed * (1, -1) + (0, 1))


class Materials:
    """A material's colour texture sets its mapping; one that is laid differently is dropped."""

    def __init__(self, document: Document) -> None:
        self._document, self._textures = document, list[Texture]()
        self._places: dict[int, int | None] = {}
        self.missing: list[str] = []
        self.mappings: list[Mapping] = []
        materials = [self._material(each) for each in document.description.get("materials", [])]
        self.palette = Palette(materials, self._textures)
        if self.palette.colours.shape != (len(materials) + 1, 4):
            raise ValueError("a colour does not have four numbers")

    def _material(self, filed: Description) -> Description:
        glossy = filed.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness")
        if glossy:  # the older way, which few programs still draw
            names = {"diffuseFactor": "baseColorFactor", "diffuseTexture": "baseColorTexture"}
            surface = {names[key]: value for key, value in glossy.items() if key in names}
            filed = filed | {
                "pbrMetallicRoughness": surface | {"metallicFactor": 0},
                "extensions": {},
            }
        leading = filed.get("pbrMetallicRoughness", {}).get("baseColorTexture")
        self.mappings.append(Mapping.of(leading or filed.get("normalTexture", {})))
        kept = {
            k: v for k, v in filed.get("extensions", {}).items() if k.startswith("KHR_materials")
        }
        return self._with_own_textures(filed | {"extensions": kept})

    def _with_own_textures(self, filed: Description) -> Description:
        own: Description = {}
        for key, value in filed.items():
            if key.endswith("Texture") and isinstance(value, dict):
                place = (
                    self._place(value["index"]) if Mapping.of(value) == self.mappings[-1] else None
                )
                if place is not None:
                    strengths = {k: v for k, v in value.items() if k in ("scale", "strength")}
                    own[key] = {"index": place, **strengths}
            elif key != "extras" and (key, value) != ("extensions", {}):
                own[key] = self._with_own_textures(value) if isinstance(value, dict) else value
        return own

    def _place(self, index: int) -> int | None:
        if index not in self._places:
            self._places[index], name = None, f"texture {index}"
            with suppress(OSError, UserError, ValueError, KeyError):
                texture: Any = self._document.entry("textures", index)
                image = texture.get("extensions", {}).get("EXT_texture_webp", texture)["source"]
                address = self._document.entry("images", image).get("uri", "data:")
                name = name if address.startswith("data:") else address
                filed = (
                    self._document.entry("samplers", texture["sampler"])
                    if "sampler" in texture
                    else {}
                )
                sampler = {key: int(filed[key]) for key in _SAMPLER_KEYS if key in filed}
                self._textures.append(Texture.of(self._document.picture(image), sampler))
                self._places[index] = len(self._textures) - 1
            self.missing += [name] * (self._places[index] is None)
        return self._places[index]
