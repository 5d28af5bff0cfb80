"""Distance fields against libigl, and galleries against NumPy with scikit-image."""

import resource
import subprocess
import sys
import tempfile
from graphlib import TopologicalSorter
from pathlib import Path

import igl
import numpy as np
import trimesh
from scipy import ndimage
from skimage.measure import marching_cubes

from engine.errors import UserError
from engine.projects.recipes import BreedRecipe
from engine.projects.run import Run
from engine.shapes.export import export_object
from engine.shapes.files.reading import read_mesh
from engine.shapes.nursery import nursery_of
from engine.shapes.seed import Seed, assets_of
from engine.shapes.settings import STARTERS, ExportOptions, Source, Variation
from engine.shapes.solids.shells import oriented
from engine.shapes.solids.solid import Solid, in_voxels
from engine.shapes.sources import load_source
from engine.shapes.workspace import Workspace
from engine.threads import spread
from tests.benchmarks.measuring import compare, duration, peak_megabytes, show, timed, within
from tests.samples import PUBLIC_MESHES, REPLICA, advanced, mesh_of

FUNCTIONS = {
    "sin": np.sin,
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "gauss": lambda x: np.exp(-x * x / 2) / np.sqrt(2 * np.pi),
    "identity": lambda x: x,
    "square": np.square,
}


def lumpy_ring(triangles):
    sections = round((triangles / 2) ** 0.5)
    body = trimesh.creation.torus(1, 0.42, sections, sections)
    x, y, z = body.vertices.T
    body.vertices += 0.12 * np.column_stack([np.sin(3 * y), np.sin(4 * z), np.sin(3 * x)])
    return body


def distance_field(triangles):
    placed = Seed(mesh_of(lumpy_ring(triangles)), Source()).solid.mesh
    voxels, results = np.indices((128,) * 3).reshape(3, -1).T.astype(float, "C"), []
    vertices, faces = in_voxels(placed.vertices, 128), placed.faces.astype(np.int64)
    kind = igl.SIGNED_DISTANCE_TYPE_FAST_WINDING_NUMBER
    peer = timed(lambda: results.append(igl.signed_distance(voxels, vertices, faces, kind)))
    ours = timed(lambda: results.append(Solid(oriented(placed)).field(128).ravel()), 3)
    compare(f"field at 128³, {len(faces):,} triangles", ours, peer, 8)
    # libigl scales its distances by the approximate winding number, so measure to its points.
    exact = -np.sign(results[0][0]) * np.linalg.norm(results[0][2] - voxels, axis=1)
    error = np.abs(results[1] - exact)
    near, far = error[np.abs(exact) <= 2].max(), error.max()
    show(
        "  its error, in voxels",
        f"{near:.4f} near the surface, {far:.2f} anywhere",
        near < 0.01 and far < 0.5,
    )


def numpy_mesher(ds):
    x, y, z = np.indices(ds.shape) * (2 / (len(ds) - 1)) - 1
    inputs = [
        x,
        y,
        z,
        np.sqrt(x * x + y * y + z * z),
        np.hypot(x, y),
        np.hypot(y, z),
        np.hypot(x, z),
    ]

    def mesh(genome):
        values, nodes = (
            {-i - 1: value for i, value in enumerate(inputs)},
            {node.id: node for node in genome.nodes},
        )
        links = {node: [link for link in genome.links if link.target == node] for node in nodes}
        needs = {node: [link.source for link in links[node]] for node in nodes} | {-8: [1, 2, 3]}
        for node in TopologicalSorter(needs).static_order():
            if node == -8:
                places = [
                    (axis + 0.1 * values[warp] + 1) * (len(ds) - 1) / 2
                    for axis, warp in zip((x, y, z), (1, 2, 3), strict=True)
                ]
                values[node] = ndimage.map_coordinates(ds, places, order=1, mode="nearest")
            elif node >= 0:
                total = sum(link.weight * values[link.source] for link in links[node])
                values[node] = FUNCTIONS[nodes[node].activation](
                    nodes[node].bias + nodes[node].response * total
                )
        return marching_cubes(values[0], 0.2)

    return mesh


def start(origin, seed=0, encoding="sculpt", **variation):
    mesh, source = load_source(origin)
    source = source.changed(encoding=encoding)
    return Run.start(
        BreedRecipe(seed=seed, source=source, variation=Variation(**variation)), assets_of(mesh)
    )


def next_gallery(run):
    nursery = nursery_of(run.prepare())
    run.advance()
    nursery.workspace.surfaces(
        [individual.genome for individual in run.head.individuals], nursery.workspace.resolution
    )


def galleries():
    with start("figure", encoding="warp", mirror=False) as run:
        nursery, population, times = nursery_of(run.prepare()), {}, []
        for _ in range(18):
            times.append(timed(lambda: next_gallery(run)))
            population |= {
                i.genome: None for i in run.head.individuals if 17 <= i.genome.hidden_count <= 23
            }
    population = list(population)[:15]
    mesher = numpy_mesher(nursery.seed.at(64).ds.astype(float))
    peer = timed(lambda: spread(mesher, population), 3)
    compare(
        f"{len(population)} children of about 20 nodes at 64³",
        timed(lambda: nursery.workspace.surfaces(population, 64), 7),
        peer,
        5,
    )
    within("next gallery, generations 2–4", np.median(times[1:4]), 0.35)
    within("next gallery, generations 14–18", np.median(times[13:]), 0.35)


def exports(folder):
    sound = 0
    for lineage in range(20):
        with advanced(
            start([*STARTERS, None][lineage % 7], lineage, "warp", strength=lineage / 19),
            1 + lineage % 8,
        ) as run:
            for index, individual in enumerate(run.head.individuals[:10]):
                path = folder / f"out{['.stl', '.3mf', '.obj', '.ply', '.glb'][index % 5]}"
                options = ExportOptions(
                    resolution=(32, 48, 64)[index % 3], flat_base=0.05 * (index % 2)
                )
                export_object(nursery_of(run.prepare()).workspace, individual.genome, options, path)
                body = trimesh.load_mesh(path)
                body.merge_vertices(merge_norm=True)
                sound += body.is_watertight and body.volume > 0
    show("voxel exports that reload as solids", f"{sound} of 200", sound == 200)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = [
            sys.executable,
            "-m",
            "main",
            "breed",
            "teapot",
            "--encoding",
            "warp",
            "--resolution",
            "256",
            "--out",
            folder / "large.stl",
            "--force",
        ]
        seconds = timed(lambda: subprocess.run(command, check=True, capture_output=True), 3)
        memory = peak_megabytes(resource.RUSAGE_CHILDREN)
        show(
            "breed and export at 256³, whole command",
            f"{duration(seconds)}, {memory:.0f} MB",
            memory < 2000,
        )
        for triangles in (5_000, 500_000):
            distance_field(triangles)
        galleries()
        lumpy_ring(500_000).export(folder / "ring.stl")
        within(
            "500,000-triangle file to first gallery",
            timed(lambda: next_gallery(start(folder / "ring.stl"))),
            5,
        )
        exports(folder)
    for path in sorted(PUBLIC_MESHES.glob("*.*")):
        try:
            mesh, source = read_mesh(path)
            seed = Seed(mesh, source.changed(encoding="warp"))
        except UserError:
            continue
        sizes = 64, seed.resolution_between(160, 256)
        overlaps = [
            seed.solid.overlap(Workspace(seed).shape(REPLICA, size).surface.mesh) for size in sizes
        ]
        show(
            f"IoU of {path.name}",
            f"{overlaps[0]:.3f} at 64³, {overlaps[1]:.3f} at {sizes[1]}³ "
            f"{' '.join(seed.notes(64))}",
        )
