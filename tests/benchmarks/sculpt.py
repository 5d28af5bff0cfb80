"""Sculpt beside the voxel route, in the window and in exports, and its exports in PrusaSlicer."""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from engine.errors import UserError
from engine.shapes.assets import mesh_from
from engine.shapes.breeding.groups import texture_nodes
from engine.shapes.export import export_object
from engine.shapes.seed import Seed
from engine.shapes.settings import MESH_SUFFIXES, ExportOptions
from engine.shapes.workspace import Workspace
from engine.threads import spread
from tests.benchmarks.measuring import compare, duration, show, timed
from tests.benchmarks.shapes import lumpy_ring, start
from tests.explorer.driving import click, open_window, press, settle, until
from tests.samples import PUBLIC, advanced, needs_no_repair, slicer_info

MODELS = PUBLIC / "models"
_MEASURED = """import sys
from explorer.cli import main
from tests.benchmarks.measuring import peak_megabytes
main(sys.argv[1:])
print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0] if sys.platform == 'linux'
      else 1024 * peak_megabytes())"""


def enter_to_gallery(window, path, encoding):
    """The median of ten generations, each until its frame has been drawn."""
    breed, times = window.pages.breed, []
    breed.begin(
        breed.session.snapshot.recipe,
        lambda progress: advanced(start(path, 1, encoding), 1),
        "Loading",
    )
    settle(window)
    view, frames = breed.gallery.plotter.render_window, [(breed.gallery.tiles, 0)]
    watcher = view.AddObserver(
        "EndEvent", lambda *_: frames.append((breed.gallery.tiles, time.perf_counter()))
    )
    for _ in range(10):
        for tile in (2, 13):
            click(breed.gallery, breed.gallery.box_of(tile))
        settle(window)
        before, began = breed.gallery.tiles, time.perf_counter()
        press("Return")
        until(lambda before=before: frames[-1][0] is not before)
        times.append(next(at for tiles, at in frames if tiles is breed.gallery.tiles) - began)
        settle(window)
    view.RemoveObserver(watcher)
    return np.median(times)


def export_seconds(path, encoding, out):
    """The first export from a seed, which prepares it, and the median of a gallery's others."""
    with advanced(start(path, 1, encoding), 5) as run:
        workspace = Workspace(Seed(mesh_from(run.assets), run.recipe.source))
        first, *others = (
            timed(lambda i=i: export_object(workspace, i.genome, ExportOptions(), out))
            for i in run.head.individuals
        )
    return first, np.median(others)


def whole_command(path, out):
    command = [
        sys.executable,
        "-c",
        _MEASURED,
        "breed",
        path,
        "--seed",
        "1",
        "--force",
        "--out",
        out,
    ]
    printed = []
    seconds = timed(
        lambda: printed.append(subprocess.check_output(command, stderr=subprocess.DEVNULL))
    )
    megabytes = float(printed[0].split()[-1]) / 1024
    show(
        f"2 million triangles, whole command to {out.suffix}",
        f"{duration(seconds)}, {megabytes:.0f} MB (target 10 s, 1,500 MB)",
        seconds < 10 and megabytes < 1500,
    )


def in_the_slicer(folder):
    paths = [p for p in sorted(PUBLIC.glob("m*s/*")) if p.suffix.lower() in MESH_SUFFIXES]
    rng, files, resampled = random.Random(0), [], 0
    while len(files) < 200:
        path = paths[len(files) // 2 % len(paths)]
        try:
            run = start(path, rng.randrange(10**6), strength=rng.random(), texture=0.3)
        except UserError:
            paths.remove(path)
            continue
        with advanced(run, rng.randint(1, 10)):
            for suffix in (".stl", ".3mf"):
                files.append(folder / f"{len(files)}-{path.stem}{suffix}")
                genome = rng.choice(run.head.individuals).genome
                options = ExportOptions(flat_base=rng.choice([0, 0, 0, 0.05]))
                exported = export_object(
                    run.recipe.workspace(run.assets), genome, options, files[-1]
                )
                resampled += any("resampled" in note for note in exported.notes)
    infos = spread(slicer_info, files)
    faulty = [
        file.name for file, info in zip(files, infos, strict=True) if not needs_no_repair(info)
    ]
    show(
        f"exports of {len(paths)} models that need no repair",
        f"{200 - len(faulty)} of 200, {resampled} resampled {' '.join(faulty)}",
        not faulty,
    )


def duck():
    counts = []
    for seed in range(5):
        with advanced(start(MODELS / "Duck.glb", seed), 10) as run:
            workspace = run.recipe.workspace(run.assets)
            for genome in (i.genome.without(texture_nodes(i.genome)) for i in run.head.individuals):
                sculpture = workspace.sculpture(genome, workspace.model().skin())
                sculpture.untangle()
                counts.append(len(sculpture.bare.faces) / 4212)
    figures = f"{np.median(counts):.1f}× its triangles, at most {max(counts):.1f}× (target 4×)"
    show("the duck after ten generations, no relief", figures, max(counts) < 4)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder, seeds = Path(name), {}
        for triangles in (4_000, 200_000, 2_000_000):
            lumpy_ring(triangles).export(path := folder / f"{triangles}.stl")
            seeds[f"{triangles:,} triangles"] = path
        for suffix in (".stl", ".3mf", ".glb"):
            whole_command(path, folder / f"out{suffix}")
        if MODELS.exists():
            seeds |= {n: MODELS / n for n in ("Duck.glb", "featuretype.STL", "stanford-bunny.obj")}
        with open_window() as window:
            press("Ctrl+3")
            settle(window)
            for name, path in seeds.items():
                ours, voxels = (enter_to_gallery(window, path, e) for e in ("sculpt", "warp"))
                compare(f"Enter to a drawn gallery, {name}", ours, voxels, 1)
        if MODELS.exists():
            bunny, out = MODELS / "stanford-bunny.obj", folder / "bunny.stl"
            ours, voxels = (export_seconds(bunny, encoding, out) for encoding in ("sculpt", "warp"))
            compare("exporting the bunny, the first time", ours[0], voxels[0], 3)
            compare("exporting the bunny again", ours[1], voxels[1], 3)
            duck()
            in_the_slicer(folder)
