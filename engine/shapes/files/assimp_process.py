"""Reads OBJ, PLY, OFF and text STL with Assimp. It is a script, for a process of its own.

Arguments: the file, and a folder, where it leaves an .npz and a material's name for each mesh.
Assimp is tolerant of how files are written, but can crash on a damaged one and holds the GIL.
"""

import json
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import assimp_py
import numpy as np

_OBJ_COMMENT = re.compile(r" #.*")
_OBJ_NOT_SURFACE = re.compile(
    r"\n(?:(?:[lp]|mtllib)(?:[ \t].*)?|f(?:[ \t]++[^\s\\]++){0,2}+)(?=\n)"
)
_OBJ_LONE_U = re.compile(r"\nvt[ \t]+\S++(?=\n)")
_OBJ_VERTEX = re.compile(r"^v[ \t]+(\S+)[ \t]+(\S+)[ \t]+(\S+)", re.MULTILINE)
_NOTHING = re.compile(r"\A(?:#.*\n)+|solid(?<!endsolid).*\nendsolid.*\n")
"""Comments above an OFF's header, and an empty solid in an STL."""
_FAR = 4
"""Further than this many sizes from the origin, Assimp's single precision loses detail."""


def _copy_text(source: Path, copy: Path, change: Callable[[str], str]) -> None:
    """As UTF-8, with plain line ends and no indentation."""
    with source.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
    with (
        source.open(encoding=encoding, errors="replace") as text,
        copy.open("w", encoding="utf-8", newline="\n") as out,
    ):
        while lines := text.readlines(2**20):
            out.write(change("\n".join(filter(None, map(str.strip, lines))) + "\n"))


def _scene(path: Path) -> Any:
    steps = assimp_py.Process_ValidateDataStructure | assimp_py.Process_Triangulate
    return assimp_py.import_file(str(path), steps)


def _rows(numbers: memoryview, count: int) -> np.ndarray:
    return np.frombuffer(numbers, np.float32).reshape(count, -1)


def _is_far(scene: Any) -> bool:
    points = np.vstack([_rows(mesh.vertices, mesh.num_vertices) for mesh in scene.meshes])
    return bool(np.abs(points).max() > _FAR * np.ptp(points, axis=0).max())


def _read_obj(path: Path, copy: Path) -> tuple[Any, list[np.ndarray]]:
    origin, has_uvs = np.zeros(3), False

    def surface(text: str) -> str:
        nonlocal has_uvs
        text = _OBJ_NOT_SURFACE.sub("", "\n" + _OBJ_COMMENT.sub("", text))
        has_uvs = has_uvs or "\nvt" in text
        text = _OBJ_LONE_U.sub(r"\g<0> 0", text)
        # Assimp takes the normal after an absent UV for another vertex.
        return text if has_uvs or "/" not in text else re.sub(r"/-?\d+/", "//", text)

    def near_origin(vertex: re.Match[str]) -> str:
        x, y, z = (float(number) - at for number, at in zip(vertex.groups(), shift, strict=True))
        return f"v {x:.9g} {y:.9g} {z:.9g}"

    _copy_text(path, copy, surface)
    if _is_far(scene := _scene(copy)):
        origin += _rows(scene.meshes[0].vertices, scene.meshes[0].num_vertices)[0]
        shift = origin.tolist()
        _copy_text(path, copy, lambda text: _OBJ_VERTEX.sub(near_origin, surface(text)))
        scene = _scene(copy)
    return scene, [_rows(mesh.vertices, mesh.num_vertices) + origin for mesh in scene.meshes]


def _read_other(path: Path, copy: Path) -> tuple[Any, list[np.ndarray]]:
    with path.open("rb") as file:
        is_binary = copy.suffix == ".ply" and b"format binary" in file.read(4096)
    if is_binary:
        content = bytearray(path.read_bytes())
        first = content.index(b"\n", content.index(b"end_header")) + 1
        # Assimp would skip it. It is the last digit of the first number, so little is lost.
        content[first] += content[first] in b"\n\r"
        copy.write_bytes(content)
    else:
        lower = copy.suffix == ".stl"
        _copy_text(path, copy, lambda text: _NOTHING.sub("", text.lower() if lower else text))
    scene = _scene(copy)
    return scene, [_rows(mesh.vertices, mesh.num_vertices) for mesh in scene.meshes]


def main(path: Path, folder: Path) -> None:
    copy = folder / f"model{path.suffix.lower()}"
    scene, vertices = (_read_obj if copy.suffix == ".obj" else _read_other)(path, copy)
    for number, (mesh, points) in enumerate(zip(scene.meshes, vertices, strict=True)):
        count = mesh.num_vertices
        arrays: dict[str, Any] = {
            "vertices": points,
            "faces": np.frombuffer(mesh.indices, np.int32).reshape(-1, 3),
        }
        if mesh.normals and copy.suffix != ".stl":
            arrays["normals"] = _rows(mesh.normals, count)
        if mesh.texcoords:
            arrays["uvs"] = _rows(mesh.texcoords[0], count)[:, :2]
        if mesh.colors:
            arrays["colours"] = _rows(mesh.colors[0], count)
        np.savez(folder / f"{number}.npz", **arrays)
    names = [scene.materials[mesh.material_index].get("NAME", "") for mesh in scene.meshes]
    (folder / "materials.json").write_text(json.dumps(names))


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]), Path(sys.argv[2]))
    except Exception as error:
        sys.exit(str(error).rpartition("': ")[2])
