"""OBJ, PLY, OFF and text STL: runs `assimp_process`, and gathers the meshes that it leaves."""

import json
import re
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from engine.errors import UserError
from engine.progress import Progress
from engine.shapes.files.contents import Contents, missing_note
from engine.shapes.files.limits import NO_SURFACE, check_count
from engine.shapes.files.mtl import Library
from engine.shapes.solids.finish import Finish
from engine.shapes.solids.mesh import Mesh, together

_SCRIPT = Path(__file__).with_name("assimp_process.py")
_BYTES_A_SECOND = 40e6


def read_with_assimp(path: Path, progress: Progress) -> Contents:
    library, meshes = Library(path), []
    with TemporaryDirectory() as name:
        _run(path, folder := Path(name), progress)
        for number, material in enumerate(json.loads((folder / "materials.json").read_text())):
            with np.load(folder / f"{number}.npz") as arrays:
                meshes.append(_mesh(dict(arrays), library.use(material), library))
    check_count(sum(len(mesh.faces) for mesh in meshes))
    return Contents(together(meshes), notes=missing_note(library.missing))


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


def _mesh(arrays: dict[str, Any], material: int, library: Library) -> Mesh:
    vertices, faces = arrays.pop("vertices").astype(np.float64), arrays.pop("faces")
    if "colours" in arrays and arrays["colours"].max() > 1.5:  # OBJ's may run to 255
        arrays["colours"] = np.column_stack(
            [arrays["colours"][:, :3] / 255, np.ones(len(vertices))]
        )
    if not arrays and material < 0:
        return Mesh(vertices, faces)
    if "uvs" in arrays:
        arrays["uvs"] = library.placed(arrays["uvs"], material)
    finish = Finish.of(
        faces, len(vertices), **arrays, material_of=material, palette=library.palette
    )
    return Mesh(vertices, faces, finish)
