"""From a genome to a file that the next program shows at the same size, the same way up."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.cppn.genome import Genome
from engine.errors import UserError
from engine.files import replacing
from engine.progress import Progress, nth_stage, stage, unwatched
from engine.shapes.files.three_mf.writing import write_3mf
from engine.shapes.files.writing import write_mesh
from engine.shapes.placing import UPRIGHT
from engine.shapes.printing.plate import arranged
from engine.shapes.printing.printability import Body, body_of, resampled
from engine.shapes.seed import Seed
from engine.shapes.settings import EXPORT_SUFFIXES, MILLIMETRES, USUAL_UP, ExportOptions
from engine.shapes.solids.mesh import Mesh, unit
from engine.shapes.workspace import Workspace

_FOR_SLICERS = (".stl", ".3mf")
_COARSEST = 2.5e-4
"""The share of an object's size that single precision may round its vertices by."""
_PARTINGS = 12


class Exported(NamedTuple):
    watertight: bool
    volume: float
    """In the file's units."""
    triangles: int
    notes: list[str]


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in EXPORT_SUFFIXES:
        raise UserError(f"{path.name}: an exported object ends in {', '.join(EXPORT_SUFFIXES)}.")


def export_object(
    workspace: Workspace,
    genome: Genome,
    options: ExportOptions,
    path: Path,
    progress: Progress = unwatched,
) -> Exported:
    check_suffix(path)
    suffix, seed, making = path.suffix.lower(), workspace.seed, stage(progress, 0, 0.7)
    if suffix == ".npy":
        if options.hollow:
            raise UserError("Voxels are not hollowed; export a mesh, or leave it solid.")
        body = resampled(workspace, genome, options, making)
    else:
        finished = suffix in (".obj", ".glb") or (suffix != ".stl" and seed.is_coloured)
        body = body_of(
            workspace, genome, options, making, solid=suffix in _FOR_SLICERS, finished=finished
        )
    mesh, millimetres_per_unit, notes = _placed(body, seed, options, suffix)
    if suffix == ".npy":
        assert body.shape
        with replacing(path) as draft, draft.open("wb") as file:
            np.save(file, body.shape.field > 0)
    else:
        write_mesh(mesh, millimetres_per_unit, path, stage(progress, 0.7, 1))
    return Exported(mesh.is_watertight, mesh.volume, len(mesh.faces), body.notes + notes)


def numbered(path: Path, count: int) -> list[Path]:
    """NAME-01.stl and so on."""
    return [path.with_stem(f"{path.stem}-{number:02}") for number in range(1, count + 1)]


def export_plate(
    workspace: Workspace,
    genomes: Mapping[str, Genome],
    options: ExportOptions,
    path: Path,
    progress: Progress = unwatched,
) -> list[str]:
    """One 3MF with each as an object of that name, laid out on the bed. It returns notes."""
    seed, meshes, notes = workspace.seed, [], []
    for done, genome in enumerate(genomes.values()):
        share = nth_stage(stage(progress, 0, 0.7), done, len(genomes))
        body = body_of(workspace, genome, options, share, finished=seed.is_coloured)
        meshes.append(
            seed.upright(body.mesh).transformed(np.eye(3) * body.millimetres / seed.millimetres)
        )
        notes += body.notes
    placed = [mesh._replace(vertices=_parted(mesh).astype(np.float64)) for mesh in arranged(meshes)]
    with replacing(path) as draft:
        write_3mf(dict(zip(genomes, placed, strict=True)), 1.0, draft, stage(progress, 0.7, 1))
    width, depth, _ = np.max([mesh.bounds[1] for mesh in placed], axis=0)
    return [f"The plate is {width:,.0f} × {depth:,.0f} mm.", *dict.fromkeys(notes)]


def _placed(
    body: Body, seed: Seed, options: ExportOptions, suffix: str
) -> tuple[Mesh, float, list[str]]:
    """In the file's coordinates, and the millimetres in their unit."""
    source, notes = seed.source, []
    if suffix == source.format and options.height is None:
        mesh, millimetres = seed.in_own_coordinates(body.mesh), source.millimetres_per_unit
        if source.unit != "mm":  # the next program would no more know the unit than this one did
            mesh = mesh.transformed(np.eye(3) * MILLIMETRES[source.unit])
    else:
        mesh, millimetres = seed.upright(body.mesh), 1000.0 if suffix == ".glb" else 1.0
        scale, foot = body.millimetres / seed.millimetres / millimetres, np.zeros(3)
        if options.height is not None:
            low, high = mesh.bounds
            foot = np.append((low + high)[:2] / 2, low[2])
        turn = np.array(UPRIGHT[USUAL_UP.get(suffix, "z")]) * scale
        mesh = mesh.transformed(turn, -foot @ turn)
    bounds, size = mesh.bounds, mesh.size
    vertices = np.where(np.abs(mesh.vertices) < 1e-12 * size, 0.0, mesh.vertices)
    if suffix not in (".obj", ".npy"):
        if np.spacing(np.float32(np.abs(bounds).max())) > _COARSEST * size:
            vertices = vertices - bounds.mean(axis=0)
            notes.append(
                f"It was moved to the origin, as {suffix} is too coarse that far out; .obj is not."
            )
        vertices = _parted(Mesh(vertices, mesh.faces)).astype(np.float64)
    return mesh._replace(vertices=vertices), millimetres, notes


def _parted(mesh: Mesh) -> NDArray[np.float32]:
    """In single precision, and each in a place of its own: a reader joins vertices that share one,
    which would tear the surface. Such a vertex takes the least step toward its neighbours."""
    vertices, rng = mesh.vertices.astype(np.float32), np.random.default_rng(0)
    step = float(np.spacing(np.abs(vertices).max()))
    for attempt in range(_PARTINGS):
        x, y, z = (vertices + np.float32(0)).view(np.uint32).astype(np.uint64).T
        keys = (x << np.uint64(32) | y) * np.uint64(0x9E3779B97F4A7C15) + z
        ordered = np.sort(keys)
        if not len(shared := ordered[1:][ordered[1:] == ordered[:-1]]):
            break
        crowded = np.isin(keys, shared)
        faces = mesh.faces[crowded[mesh.faces].any(axis=1)]
        pull = np.zeros_like(mesh.vertices)
        np.add.at(
            pull, faces, mesh.vertices[faces].mean(axis=1, keepdims=True) - mesh.vertices[faces]
        )
        way = unit(pull[crowded]) + rng.uniform(-0.5, 0.5, (crowded.sum(), 3))
        vertices[crowded] += (1 + attempt) * step * way
    return vertices
