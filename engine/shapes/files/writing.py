"""Writes a mesh in the format that a file's name ends in."""

from pathlib import Path

import numpy as np

from engine.files import replacing
from engine.progress import Progress, unwatched
from engine.shapes.files.gltf.writing import write_glb
from engine.shapes.files.reading import STL_FACET
from engine.shapes.files.three_mf.writing import write_3mf
from engine.shapes.files.wavefront import write_obj
from engine.shapes.solids.corners import coloured_only, vertex_of_wedges
from engine.shapes.solids.mesh import Mesh, unit

_FACETS_PER_WRITE = 200_000


def write_mesh(
    mesh: Mesh, millimetres_per_unit: float, path: Path, progress: Progress = unwatched
) -> None:
    """A mesh with a finish has been through `corners.shaded`, and OBJ and GLB need one."""
    with replacing(path) as draft:
        match path.suffix.lower():
            case ".stl":
                _write_stl(mesh, draft)
            case ".3mf":
                write_3mf({"": mesh}, millimetres_per_unit, draft, progress)
            case ".obj":
                write_obj(mesh, draft, path, progress)
            case ".ply":
                _write_ply(mesh, draft)
            case ".glb":
                write_glb(mesh, mesh.is_watertight, draft)


def _write_stl(mesh: Mesh, path: Path) -> None:
    """Importing trimesh takes longer than all the rest of a usual export."""
    vertices = mesh.vertices.astype(np.float32)
    with path.open("wb") as file:
        file.write(b"CPPN Explorer".ljust(80) + len(mesh.faces).to_bytes(4, "little"))
        for first in range(0, len(mesh.faces), _FACETS_PER_WRITE):
            some = Mesh(mesh.vertices, mesh.faces[first : first + _FACETS_PER_WRITE])
            facets = np.zeros(len(some.faces), STL_FACET)
            facets["normal"] = unit(some.vector_areas)
            facets["corners"] = np.take(vertices, some.faces, axis=0)
            file.write(facets.tobytes())


def _write_ply(mesh: Mesh, path: Path) -> None:
    """Its textures and materials become the colours of its vertices."""
    import trimesh

    mesh = coloured_only(mesh)
    vertices, faces, colours = mesh.vertices, mesh.faces, None
    if mesh.finish and mesh.finish.colours is not None:
        vertices, faces = vertices[vertex_of_wedges(mesh)], mesh.finish.corners
        colours = np.rint(255 * mesh.finish.colours).astype(np.uint8)
    trimesh.Trimesh(vertices, faces, vertex_colors=colours, process=False).export(path)
