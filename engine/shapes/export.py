"""From a genome to a file for a printer, with a look at whether it will print."""

import ctypes
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial import ConvexHull, QhullError

from engine.cppn.genome import Genome
from engine.errors import UserError
from engine.files import replacing
from engine.progress import Progress, stage, unwatched
from engine.shapes.mesh import Mesh, Points
from engine.shapes.mesh_files import MILLIMETRES_PER_3MF_UNIT
from engine.shapes.settings import EXPORT_SUFFIXES, HIGHEST_RESOLUTION, ExportOptions
from engine.shapes.solid import in_voxels
from engine.shapes.workspace import Shape, Workspace

USUAL_RESOLUTION = 160
_CONTACT_SHARE = 0.008
"""Whatever is within this share of the height from the bottom touches the bed."""
_LEAST_CLEARANCE, _MOST_CLEARANCE = 2e-3, 0.1


class Measures(NamedTuple):
    size: tuple[float, ...]
    """Width, depth and height in millimetres."""
    volume: float
    """In cubic millimetres."""
    parts: int

    def __str__(self) -> str:
        digits = 1 if max(self.size) >= 10 else 3
        size = " × ".join(f"{side:,.{digits}f}" for side in self.size)
        parts = "1 part" if self.parts == 1 else f"{self.parts} parts"
        return f"{size} mm · {self.volume / 1000:,.{digits}f} cm³ · {parts}"


class Printability(NamedTuple):
    shape: Shape
    measures: Measures
    stands: bool
    thin: NDArray[np.bool_]
    """For each vertex of the shape's surface."""
    notes: list[str]


class Exported(NamedTuple):
    watertight: bool
    volume: float
    """In the file's units."""
    triangles: int
    notes: list[str]


def measure(shape: Shape, millimetres: float) -> Measures:
    mesh = shape.surface.mesh
    if not len(mesh.faces):
        return Measures((0.0, 0.0, 0.0), 0.0, 0)
    low, high = mesh.bounds
    return Measures(tuple((high - low) * millimetres), mesh.volume * millimetres**3, shape.parts)


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in EXPORT_SUFFIXES:
        raise UserError(f"{path.name}: an exported object ends in {', '.join(EXPORT_SUFFIXES)}.")


def _solid_for(
    workspace: Workspace, genome: Genome, options: ExportOptions, progress: Progress
) -> Shape:
    automatic = workspace.seed.resolution_between(USUAL_RESOLUTION, HIGHEST_RESOLUTION)
    shape = workspace.shape(genome, options.resolution or automatic, progress, options.flat_base)
    if not shape.parts:
        raise UserError("The object is empty at this resolution.")
    return shape


def _millimetres(workspace: Workspace, shape: Shape, options: ExportOptions) -> float:
    if options.height is None:
        return workspace.seed.millimetres
    return options.height / float(np.ptp(shape.surface.vertices[:, 2]))


def inspect(
    workspace: Workspace, genome: Genome, options: ExportOptions, progress: Progress = unwatched
) -> Printability:
    shape = _solid_for(workspace, genome, options, stage(progress, 0, 0.8))
    millimetres, surface = _millimetres(workspace, shape, options), shape.surface
    # A wall is thin where a short walk inward along the normal comes out of the other side.
    size, reach = len(shape.field), options.thinnest_wall / millimetres
    thin = np.zeros(len(surface.vertices), bool)
    for depth in np.linspace(reach, 0, 6, endpoint=False):
        progress(0.9)
        if depth > 1 / size:
            inward = in_voxels(surface.vertices - depth * surface.normals, size)
            thin |= ndimage.map_coordinates(shape.field, inward.T, order=1, cval=-1) < 0
    notes = workspace.seed.notes(size)
    return Printability(shape, measure(shape, millimetres), stands(surface.mesh), thin, notes)


def stands(mesh: Mesh) -> bool:
    """Whether the centre of mass is above the outline of what touches the bed."""
    heights = mesh.vertices[:, 2]
    contact = mesh.vertices[heights <= heights.min() + _CONTACT_SHARE * np.ptp(heights), :2]
    weights = mesh.cone_volumes(np.zeros(3))
    centre = weights @ mesh.vertices[mesh.faces].sum(axis=1) / (4 * weights.sum())
    try:
        edges = ConvexHull(contact).equations
    except QhullError:
        return False
    # The margin is what a ball's underside alone would cover.
    return bool((edges[:, :2] @ centre[:2] + edges[:, 2]).max() < -0.02 * np.ptp(heights))


def export_object(
    workspace: Workspace,
    genome: Genome,
    options: ExportOptions,
    path: Path,
    progress: Progress = unwatched,
) -> Exported:
    check_suffix(path)
    suffix, seed = path.suffix.lower(), workspace.seed
    shape = _solid_for(workspace, genome, options, stage(progress, 0, 0.7))
    size, notes = len(shape.field), seed.notes(len(shape.field))
    unit, place = seed.source.millimetres_per_unit, seed.to_own_coordinates
    if options.height is not None:
        unit = 1000.0 if suffix == ".glb" else 1.0
        low, high = shape.surface.mesh.bounds
        foot, scale = (
            np.append((low + high)[:2] / 2, low[2]),
            _millimetres(workspace, shape, options) / unit,
        )
        upright = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]) if suffix == ".glb" else np.eye(3)

        def place(points: Points) -> Points:  # glTF has y up
            return np.asarray((points - foot) @ upright * scale)

    # Vertices that round to one place would tear the surface when the file is read.
    corners = place(np.array([[0.0, 0.0, 0.0], [2 / (size - 1), 0.0, 0.0]]))
    voxel, centre = np.linalg.norm(corners[1] - corners[0]), corners[0]
    precision = np.finfo(np.float64 if suffix in (".obj", ".npy") else np.float32).eps
    clearance = 4 * precision * (np.abs(centre).max() / voxel + size)
    offset = np.zeros(3)
    if clearance > _MOST_CLEARANCE:
        offset, clearance = centre, 0.0
        notes.append(
            f"It was moved to the origin, as {suffix} is too coarse that far out; .obj is not."
        )
    mesh = shape.surface.mesh
    mesh = Mesh(
        place(_off_the_lattice(mesh.vertices, size, max(clearance, _LEAST_CLEARANCE))) - offset,
        mesh.faces,
    )
    progress(0.8)
    with replacing(path) as draft:
        if suffix == ".npy":
            with draft.open("wb") as file:
                np.save(file, shape.field > 0)
        elif suffix == ".3mf":
            _write_3mf(mesh, unit, draft)
        else:
            _write_with_trimesh(mesh, draft)
    return Exported(mesh.is_watertight, mesh.volume, len(mesh.faces), notes)


def _off_the_lattice(vertices: Points, size: int, clearance: float) -> Points:
    """Slide each vertex along its grid edge until it is `clearance` voxels from either end."""
    voxels = in_voxels(vertices, size)
    nodes = np.rint(voxels)
    along = np.abs(voxels - nodes).argmax(axis=1)
    rows = np.arange(len(voxels))
    away = (voxels - nodes)[rows, along]
    nodes[rows, along] += np.copysign(np.maximum(np.abs(away), clearance), away)
    return np.asarray(nodes * (2 / (size - 1)) - 1)


def _write_with_trimesh(mesh: Mesh, path: Path) -> None:
    import trimesh

    digits = max(1, 8 - int(np.log10(np.ptp(mesh.vertices, axis=0).max())))
    options = {"digits": digits, "header": None} if path.suffix.lower() == ".obj" else {}
    # trimesh takes normals of tiny triangles for zero unless they are given.
    a, b, c = (mesh.vertices[corner] for corner in mesh.faces.T)
    normals = np.cross(b - a, c - a)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-300
    trimesh.Trimesh(*mesh, face_normals=normals, process=False).export(path, **options)


def _write_3mf(mesh: Mesh, millimetres_per_unit: float, path: Path) -> None:
    import lib3mf

    wrapper = lib3mf.get_wrapper()
    model = wrapper.CreateModel()
    model.SetUnit(lib3mf.ModelUnit(MILLIMETRES_PER_3MF_UNIT.index(millimetres_per_unit)))

    def structures(kind: type[ctypes.Structure], rows: NDArray[np.generic]) -> object:
        return (kind * len(rows)).from_buffer_copy(rows.tobytes())

    body = model.AddMeshObject()
    body.SetGeometry(
        structures(lib3mf.Position, mesh.vertices.astype(np.float32)),
        structures(lib3mf.Triangle, mesh.faces),
    )
    model.AddBuildItem(body, wrapper.GetIdentityTransform())
    writer = model.QueryWriter("3mf")
    writer.SetDecimalPrecision(
        min(12, max(1, 8 - int(np.log10(np.ptp(mesh.vertices, axis=0).max()))))
    )
    path.write_bytes(bytes(writer.WriteToBuffer()))
