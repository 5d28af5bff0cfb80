"""An OBJ's material library. Each material keeps its own statements, under `extras`, so that what
glTF has no word for still reaches an exported OBJ."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from engine.errors import UserError
from engine.files import read_limited
from engine.shapes.files.contents import side_file, side_texture
from engine.shapes.solids.finish import Description, Palette, Rows, Texture, plain_material

Statement = tuple[str, str, int]
"""A keyword, its values or options, and the place of its texture or −1."""

_LIBRARIES = re.compile(r"^\s*mtllib[ \t]+(.*?)\s*$", re.MULTILINE)
_MAP = re.compile(r"map_\w+|bump|norm|disp|decal|refl", re.IGNORECASE)
_OPTIONS = re.compile(r"(?:-(?:[ost]|mm)(?:\s+[-+.\de]+(?=\s))+\s+|-[a-z]{2,8}\s+\S+\s+)*")
_PLACING = re.compile(r"-([so])\s+([-+.\de]+)(?:\s+([-+.\de]+))?(?:\s+[-+.\de]+)?\s*")


def _text(content: bytes) -> str:
    return content.decode(json.detect_encoding(content), "replace").replace("\r", "\n")


class Library:
    def __init__(self, model: Path) -> None:
        self._model, self._places = model, dict[str, int]()
        self._lines: dict[str, list[list[str]]] = {}
        self._materials: list[Description] = []
        self._textures: list[Texture] = []
        self._placings: list[dict[str, tuple[float, float]]] = []
        self._numbers: dict[str, int] = {}
        self.palette = Palette(self._materials, self._textures)
        self.missing: list[str] = []
        own: list[list[str]] = []
        for line in self._read().splitlines() if model.suffix.lower() == ".obj" else ():
            keyword, rest = [*line.strip().split(maxsplit=1), "", ""][:2]
            if keyword == "newmtl":
                own = self._lines[" ".join(rest.split())] = []
            elif keyword[:1].isalpha():
                own.append([keyword, rest])

    def use(self, name: str) -> int:
        """The material's place in the palette, or −1 if there is none of that name."""
        name = " ".join(name.split())
        if name in self._lines and name not in self._numbers:
            self._numbers[name] = len(self._materials)
            self._materials.append(self._material(name))
        return self._numbers.get(name, -1)

    def placed(self, uvs: Rows, material: int) -> Rows:
        """With the scale and the offset of its colour texture applied."""
        placing = self._placings[material] if material >= 0 else {}
        return np.asarray(uvs * placing.get("s", (1, 1)) + placing.get("o", (0, 0)), np.float32)

    def _read(self) -> str:
        with self._model.open("rb") as file:
            references = _LIBRARIES.findall(_text(file.read(2**18)))
        texts = []
        for reference in dict.fromkeys(references[:20]):
            # It is one name with spaces or several names, or it was renamed with the model.
            for names in ([reference], reference.split(), [f"{self._model.stem}.mtl"]):
                if files := [found for name in names if (found := side_file(self._model, name))]:
                    with suppress(UserError):
                        texts += [_text(read_limited(each, 16)) for each in files]
                    break
            else:
                self.missing.append(reference)
        return "\n".join(texts)

    def _texture(self, reference: str) -> int:
        if reference not in self._places:
            texture = side_texture(self._model, reference)
            self._places[reference] = len(self._textures) if texture else -1
            self._textures += [texture] if texture else []
            self.missing += [] if texture else [reference]
        return self._places[reference]

    def _material(self, name: str) -> Description:
        statements: list[Statement] = []
        for keyword, rest in self._lines[name]:
            if not _MAP.fullmatch(keyword):
                statements.append((keyword, rest.partition("#")[0].strip(), -1))
            elif (options := _OPTIONS.match(rest)) and (file := rest[options.end() :]):
                place = self._texture(file)
                statements += [(keyword, options[0], place)] * (place >= 0)
        by_keyword = {keyword.lower(): (rest, place) for keyword, rest, place in statements}

        def numbers(keyword: str, *usual: float) -> list[float]:
            with suppress(ValueError, KeyError):
                found = np.array(by_keyword[keyword][0].replace(",", ".").split(), float)
                return list(np.nan_to_num(np.resize(found, len(usual))).tolist())
            return list(usual)

        options_of_colour, picture = by_keyword.get("map_kd", ("", -1))
        self._placings.append(_placing(options_of_colour))
        # Programs disagree on whether Kd tints a texture, and most write a grey or black one.
        rgb = numbers("kd", 0.8, 0.8, 0.8)
        rgb = [1.0] * 3 if picture >= 0 and max(rgb) == min(rgb) else rgb
        material = plain_material(name, [*rgb, numbers("d", 1)[0] or 1], picture)
        roughness = numbers("pr", 1 - np.sqrt(np.clip(numbers("ns", 90)[0] / 1000, 0, 1)))[0]
        material["pbrMetallicRoughness"] |= {
            "roughnessFactor": float(np.clip(roughness, 0, 1)),
            "metallicFactor": float(np.clip(numbers("pm", 0)[0], 0, 1)),
        }
        material["emissiveFactor"] = np.clip(numbers("ke", 0, 0, 0), 0, 1).tolist()
        for keyword in by_keyword.keys() & {"norm", "bump", "map_bump"}:
            red, _, blue = self._textures[place := by_keyword[keyword][1]].pixels.mean(axis=(0, 1))
            # Blender files a normal map as a bump map, but a true one of those is grey.
            if keyword == "norm" or blue > red + 50:
                material["normalTexture"] = {"index": place}
        if self._placings[-1]:
            statements = [(k, _PLACING.sub("", r) if p >= 0 else r, p) for k, r, p in statements]
        return material | {"extras": {"mtl": statements}}


def _placing(options: str) -> dict[str, tuple[float, float]]:
    try:
        return {
            kind: (float(u), float(v or (kind == "s"))) for kind, u, v in _PLACING.findall(options)
        }
    except ValueError:
        return {}


def material_text(palette: Palette, place: int, file_of: Callable[[Texture], str]) -> str:
    """All that follows its `newmtl`."""
    material = palette.materials[place]
    statements = material.get("extras", {}).get("mtl")
    if statements is None:
        surface, (*rgb, alpha) = material.get("pbrMetallicRoughness", {}), palette.colours[place]
        roughness = surface.get("roughnessFactor", 1)
        statements = [
            ("Kd", "{:.4g} {:.4g} {:.4g}".format(*rgb), -1),
            ("Ke", "{:.4g} {:.4g} {:.4g}".format(*material.get("emissiveFactor", (0, 0, 0))), -1),
            ("Ns", f"{1000 * (1 - roughness) ** 2:.4g}", -1),
            ("d", f"{alpha:.4g}", -1),
            ("illum", "2", -1),
        ]
        maps = {
            "map_Kd": surface.get("baseColorTexture"),
            "map_Ke": material.get("emissiveTexture"),
        }
        maps["map_Bump"] = material.get("normalTexture")
        statements += [(keyword, "", use["index"]) for keyword, use in maps.items() if use]
    return "".join(
        f"{keyword} {rest}{file_of(palette.textures[texture]) if texture >= 0 else ''}\n"
        for keyword, rest, texture in statements
    )
