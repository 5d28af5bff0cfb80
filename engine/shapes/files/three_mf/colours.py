"""A 3MF's base materials, colours and textures, gathered into a finish."""

from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
from PIL import ImageColor

from engine.shapes.files.three_mf.package import Attributes, Package, part_name
from engine.shapes.solids.finish import Description, Finish, Palette, Texture, plain_material


@dataclass
class _Group:
    kind: str
    attributes: Attributes
    entries: list[Attributes] = field(default_factory=list)


class Colours:
    """What is damaged or of a kind that is not known is left plain: the shape matters more."""

    def __init__(self, package: Package) -> None:
        self._package = package
        self._groups: dict[tuple[str, str], _Group] = {}
        self._group = _Group("", {})
        self._materials: list[Description] = []
        self._textures: list[Texture] = []
        self._palette = Palette(self._materials, self._textures)
        self._textured: dict[str, int] = {}

    def take(self, part: str, tags: list[str], attributes: Attributes) -> None:
        if len(tags) == 1:
            self._group = self._groups[part, attributes.get("id", "")] = _Group(tags[0], attributes)
        else:
            self._group.entries.append(attributes)

    def finish(
        self, part: str, faces: int, usual: Attributes, paint: list[tuple[int, int, int, int, int]]
    ) -> Finish | None:
        """A row of `paint` is a face, a group and an entry for each corner. Other faces have the
        object's `usual` one."""
        if not (paint or usual.get("pid", "").isdecimal()):
            return None
        rows = np.full((faces, 4), -1)
        with suppress(ValueError, KeyError):
            rows[:] = int(usual["pid"]), *[int(usual.get("pindex", 0))] * 3
        painted = np.array(paint, np.int64).reshape(-1, 5)
        rows[painted[:, 0]] = painted[:, 1:]
        colours, uvs = np.ones((faces, 3, 4), np.float32), np.zeros((faces, 3, 2), np.float32)
        material_of, is_tinted = np.full(faces, -1), False
        for number in np.unique(rows[:, 0]):
            own = rows[:, 0] == number
            with suppress(ValueError, LookupError, OSError):
                for group, entries in self._layers(part, str(number), rows[own, 1:]):
                    if group.kind == "texture2dgroup":
                        table = [(float(e["u"]), float(e["v"])) for e in group.entries]
                        uvs[own], colours[own] = np.array(table)[entries], 1
                        material_of[own] = self._material(part, group.attributes["texid"])
                    elif group.kind in ("basematerials", "colorgroup"):
                        names = [e.get("color") or e["displaycolor"] for e in group.entries]
                        tints = np.array([ImageColor.getcolor(name, "RGBA") for name in names])
                        colours[own], material_of[own], is_tinted = tints[entries] / 255, -1, True
        is_textured = (material_of >= 0).any()
        return Finish.of(
            np.arange(3 * faces).reshape(-1, 3),
            3 * faces,
            uvs=uvs.reshape(-1, 2) if is_textured else None,
            colours=colours.reshape(-1, 4) if is_tinted else None,
            material_of=material_of,
            palette=self._palette,
        )

    def _layers(
        self, part: str, number: str, entries: np.ndarray
    ) -> list[tuple[_Group, np.ndarray]]:
        """From the bottom up. Layers are not blended: the top one is what is seen."""
        group = self._groups[part, number]
        if group.kind != "multiproperties":
            return [(group, entries)]
        layers = group.attributes["pids"].split()
        table = np.array(
            [(e["pindices"].split() + ["0"] * len(layers))[: len(layers)] for e in group.entries],
            int,
        )
        return [(self._groups[part, layer], table[entries, k]) for k, layer in enumerate(layers)]

    def _material(self, part: str, number: str) -> int:
        attributes = self._groups[part, number].attributes
        if (name := part_name(attributes["path"])) not in self._textured:
            texture = Texture.of(self._package.content(name))
            repeats = attributes.get("tilestyleu", "wrap") in ("wrap", "mirror")
            self._textured[name] = len(self._materials)
            self._materials.append(plain_material(f"picture {number}", texture=len(self._textures)))
            self._textures.append(texture if repeats else texture.clamped())
        return self._textured[name]
