"""OBJ, PLY, OFF and text STL: runs `assimp_process`, and finds their materials and textures."""

import json
import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from engine.errors import UserError
from engine.files import read_limited
from engine.progress import Progress
from engine.shapes.files.contents import Contents, missing_note, side_file, side_texture
from engine.shapes.files.limits import NO_SURFACE, check_count
from engine.shapes.solids.finish import Description, Finish, Palette, Texture, plain_material
from engine.shapes.solids.mesh import Mesh, together

_SCRIPT = Path(__file__).with_name("assimp_process.py")
_LIBRARIES = re.compile(r"^\s*mtllib[ \t]+(.*?)\s*$", re.MULTILINE)
_NAMES = re.compile(r"^\s*newmtl[ \t]*(.*?)\s*$", re.MULTILINE)
_COLOUR_TEXTURE, _NORMAL_TEXTURE = "1", "6"
"""Assimp's numbers for them."""
_BYTES_A_SECOND = 40e6


def read_with_assimp(path: Path, progress: Progress) -> Contents:
    library, missing = _material_library(path) if path.suffix.lower() == ".obj" else ("", [])
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "materials.mtl").write_text(library, encoding="utf-8")
        _run(path, folder, progress)
        found = json.loads((folder / "found.json").read_text())
        known = _NAMES.findall(library)
        palette, places = _palette(path, found["materials"], known, found["material_of"], missing)
        meshes = []
        for number, material in enumerate(found["material_of"]):
            with np.load(folder / f"{number}.npz") as arrays:
                meshes.append(_mesh(dict(arrays), places.get(material, -1), palette))
    check_count(sum(len(mesh.faces) for mesh in meshes))
    return Contents(together(meshes), notes=missing_note(missing))


def _run(path: Path, folder: Path, progress: Progress) -> None:
    usual, began = 0.2 + path.stat().st_size / _BYTES_A_SECOND, time.monotonic()
    with (folder / "complaint").open("w+", errors="replace") as complaint:
        process = subprocess.Popen(
            [sys.executable, "-P", _SCRIPT, path.absolute(), folder],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=complaint,
        )
        try:
            while process.poll() is None:
                progress(min(1.0, (spent := time.monotonic() - began) / usual))
                if spent > 30 + 20 * usual:
                    raise ValueError("reading it does not end")
                time.sleep(0.01)
        finally:
            process.kill()
            process.wait()
        if process.returncode:
            complaint.seek(0)
            reason = complaint.read().strip().rpartition("\n")[2]
            if re.search("contains no faces|mNumFaces is 0", reason):
                raise UserError(NO_SURFACE)
            if re.search("mNumMeshes is 0|contains no vertices", reason):
                raise UserError("it holds no triangles; it may be mislabelled or cut short.")
            raise ValueError(reason if process.returncode == 1 else "it crashed the reader")


def _text(content: bytes) -> str:
    return content.decode(json.detect_encoding(content), "replace").replace("\r", "\n")


def _material_library(path: Path) -> tuple[str, list[str]]:
    """The text of the .mtl files that an OBJ names near its top, and the names of those missing."""
    with path.open("rb") as file:
        references = _LIBRARIES.findall(_text(file.read(2**18)))
    texts, missing = [], []
    for reference in dict.fromkeys(references[:20]):
        # It is one name with spaces or several names, or the model was renamed together with it.
        for names in ([reference], reference.split(), [f"{path.stem}.mtl"]):
            if files := [found for name in names if (found := side_file(path, name))]:
                with suppress(UserError):
                    texts += [_text(read_limited(each, 16)) for each in files]
                break
        else:
            missing.append(reference)
    return "\n".join([*texts, ""]), missing


def _palette(
    path: Path, filed: list[dict[str, Any]], known: list[str], used: list[int], missing: list[str]
) -> tuple[Palette, dict[int, int]]:
    """Without the grey materials that Assimp makes up. Also, the place in it of each of `filed`."""
    materials: list[Description] = []
    textures: list[Texture] = []
    places, texture_places = {}, dict[str, int]()

    def texture(references: list[str]) -> int:
        if references and references[0] not in texture_places:
            texture_places[references[0]] = -1
            if found := side_texture(path, references[0]):
                texture_places[references[0]] = len(textures)
                textures.append(found)
            else:
                missing.append(references[0])
        return texture_places[references[0]] if references else -1

    for number in sorted(set(used)):
        material = filed[number]
        name, maps = material.get("NAME", ""), material.get("TEXTURES", {})
        picture = texture(maps.get(_COLOUR_TEXTURE, []))
        if name in known or picture >= 0:
            # Programs disagree on whether Kd tints a texture, and most write a grey or black one.
            rgb = material.get("COLOR_DIFFUSE", [0.8] * 3)[:3]
            rgb = [1.0] * 3 if picture >= 0 and max(rgb) == min(rgb) else rgb
            places[number] = len(materials)
            colour = np.nan_to_num([*rgb, material.get("OPACITY") or 1.0])
            materials.append(plain_material(name, colour, picture))
            if (bumps := texture(maps.get(_NORMAL_TEXTURE, []))) >= 0:
                materials[-1]["normalTexture"] = {"index": bumps}
    return Palette(materials, textures), places


def _mesh(arrays: dict[str, Any], material: int, palette: Palette) -> Mesh:
    vertices, faces = arrays.pop("vertices").astype(np.float64), arrays.pop("faces")
    if "colours" in arrays and arrays["colours"].max() > 1.5:  # OBJ's may run to 255
        arrays["colours"] = np.column_stack(
            [arrays["colours"][:, :3] / 255, np.ones(len(vertices))]
        )
    if not arrays and material < 0:
        return Mesh(vertices, faces)
    finish = Finish.of(faces, len(vertices), **arrays, material_of=material, palette=palette)
    return Mesh(vertices, faces, finish)
