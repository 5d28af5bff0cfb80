"""Reads a model file of any format into one checked mesh."""

import re
from pathlib import Path

import numpy as np

from engine.errors import UserError, about
from engine.files import as_text
from engine.progress import Cancelled, Progress, stage, unwatched
from engine.shapes.files.assimp import read_with_assimp
from engine.shapes.files.contents import Contents
from engine.shapes.files.gltf.reading import read_gltf
from engine.shapes.files.limits import MOST_MEGABYTES, check_count, check_indices, check_rows
from engine.shapes.files.ply import read_ply
from engine.shapes.files.three_mf.reading import read_3mf
from engine.shapes.settings import MESH_SUFFIXES, USUAL_UP, Source
from engine.shapes.solids.corners import compacted
from engine.shapes.solids.mesh import Mesh, welded
from engine.shapes.solids.shells import stitched

STL_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
_SIGNATURES = {
    b"PK\x03\x04": ".3mf", b"glTF": ".glb", b"ply": ".ply", b"OFF": ".off",
    b"\x89PNG": ".png", b"\xff\xd8\xff": ".jpg", b"%PDF": ".pdf", b"<!DOCTYPE": ".html",
    b"<html": ".html", b"ISO-10303": ".step",
}  # fmt: skip


def read_mesh(path: Path, progress: Progress = unwatched, pick: str = "") -> tuple[Mesh, Source]:
    """The mesh in its own coordinates, with the unit and the up axis that its format implies.

    `pick` is one of a slicer project's plates or objects, such as "plate 2".
    """
    kind = path.suffix.lower().replace(".gltf", ".glb")
    with about(path.name):
        if kind not in MESH_SUFFIXES:
            raise UserError(f"a mesh file ends in one of {', '.join(MESH_SUFFIXES)}.")
        if pick and kind != ".3mf":
            raise UserError("only a 3MF has plates and objects to pick from.")
        with path.open("rb") as file:
            head = file.read(2**16)
        _check_file(path, kind, head)
        try:
            with np.errstate(all="ignore"):  # what is not finite is refused later
                contents = _read(path, kind, head, pick, stage(progress, 0, 0.5))
        except UserError, MemoryError, Cancelled:
            raise
        except Exception as error:  # the readers raise anything at all on a damaged file
            reason = (str(error) or type(error).__name__).rstrip(".")[:160]
            raise UserError(
                f"it is cut short, damaged or not really {path.suffix[1:].upper()} ({reason})."
            ) from error
        mesh = _checked(contents.mesh, stage(progress, 0.5, 1))
    return mesh, Source(
        name=as_text(path.stem),
        format=kind,
        up=USUAL_UP[kind],
        millimetres_per_unit=contents.millimetres_per_unit,
        notes=tuple(map(as_text, contents.notes)),
        choices=contents.choices,
        choice=contents.choice,
    )


def _check_file(path: Path, kind: str, head: bytes) -> None:
    if not head.strip():
        raise UserError("the file is empty.")
    if path.stat().st_size > MOST_MEGABYTES * 2**20:
        raise UserError(f"the file is over the limit of {MOST_MEGABYTES:,} MB.")
    if kind == ".stl" and _binary_facets(path, head):
        return  # its header is free text
    for signature, suffix in _SIGNATURES.items():
        if head.startswith(signature) and suffix != kind:
            content = "ZIP or .3mf" if suffix == ".3mf" else suffix
            raise UserError(
                f"the file is mislabelled: its content is {content}, not {path.suffix}."
            )


def _read(path: Path, kind: str, head: bytes, pick: str, progress: Progress) -> Contents:
    if kind == ".3mf":
        return read_3mf(path, pick)
    if kind == ".ply":
        return read_ply(path, progress)
    if kind == ".glb":
        return read_gltf(path, progress)
    if kind == ".stl" and (count := _binary_facets(path, head)):
        check_count(count)
        corners = np.fromfile(path, STL_FACET, count, offset=84)["corners"].reshape(-1, 3)
        faces = np.arange(len(corners), dtype=np.int32).reshape(-1, 3)
        return Contents(Mesh(corners.astype(np.float64), faces))
    if check := {".stl": _check_text_stl, ".off": _check_off}.get(kind):
        check(path, head)
    return read_with_assimp(path, progress)


def _checked(mesh: Mesh, progress: Progress) -> Mesh:
    check_count(len(mesh.faces))
    if not len(mesh.faces):
        raise UserError(
            "it holds no triangles; a point cloud or a lattice of beams has no surface."
        )
    check_indices(mesh.faces, len(mesh.vertices))
    if not np.take((np.abs(mesh.vertices) < 1e30).all(axis=1), mesh.faces).all():
        raise UserError("some vertices are NaN or infinite.")
    progress(0.0)
    mesh = welded(mesh, stage(progress, 0, 0.9))
    progress(0.9)
    mesh = stitched(mesh) if len(mesh.faces) else mesh
    if not len(mesh.faces):
        raise UserError(
            "every triangle is collapsed to a line or a point, or a stray vertex is so far away "
            "that they seem so."
        )
    has_one_a_corner = mesh.finish and len(mesh.finish.normals) >= mesh.faces.size
    return compacted(mesh) if has_one_a_corner else mesh


def _binary_facets(path: Path, head: bytes) -> int:
    """0 unless it is a whole binary STL. Some programs write too low a count at byte 80."""
    declared = int.from_bytes(head[80:84], "little")
    held, spare = divmod(path.stat().st_size - 84, STL_FACET.itemsize)
    return 0 if held < declared else declared if spare else held


# Assimp takes what there is of a file that is cut short, so these look first.


def _check_text_stl(path: Path, head: bytes) -> None:
    if b"\0" in head and not head.startswith((b"\xff\xfe", b"\xfe\xff")):
        if not (declared := int.from_bytes(head[80:84], "little")):
            raise UserError("it holds no triangles.")
        held = max(0, path.stat().st_size - 84) // STL_FACET.itemsize
        raise ValueError(f"it declares {declared:,} triangles and holds {held:,}")
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 4096))
        tail = file.read().replace(b"\0", b"").lower()
    if not re.search(rb"(end ?facet[\s\x1a]*|end ?solid(?s:(?!vertex ).)*)\Z", tail):
        raise ValueError("it ends in the middle of a triangle")


def _check_off(path: Path, head: bytes) -> None:
    if counts := re.search(rb"OFF\s+(?:#.*\s+)*(\d+)\s+(\d+)", head):
        check_count(int(counts[2]))
        check_rows(path.read_bytes()[counts.end() :], int(counts[1]) + int(counts[2]))
