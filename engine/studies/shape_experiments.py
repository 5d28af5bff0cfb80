"""The seeded-CPPN paper's experiments: resolution (its Fig. 5) and evolvability (its Fig. 9)."""

import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from engine.charts import Chart, write_chart
from engine.cppn.genome import Genome
from engine.errors import UserError
from engine.evolution.gallery_search import GallerySearch
from engine.evolution.population import Individual, Population
from engine.evolution.search import random_stream
from engine.files import replacing
from engine.progress import Progress, nth_stage, stage, unwatched
from engine.shapes.breeding.encoding import Layout
from engine.shapes.nursery import ShapeNursery
from engine.shapes.pictures import contact_sheet
from engine.shapes.screens import sketch_of
from engine.shapes.seed import Seed
from engine.shapes.solids.surface import Surface
from engine.shapes.workspace import Workspace
from engine.threads import spread

RESOLUTIONS = (20, 40, 80, 160, 256)
RESOLUTION_FILES = ("resolutions.png", "resolutions.svg", "resolutions.csv")
EVOLVABILITY_FILES = ("evolvability.png", "evolvability.svg", "evolvability.csv")
_SHOWN = 3


class Findings(NamedTuple):
    sheet: Image.Image
    chart: Chart
    files: tuple[str, str, str]
    """The names for the sheet, the chart and the chart's numbers."""
    one_axis: bool = True
    """Whether the curves measure the same thing."""

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(folder / self.files[0]) as draft:
            self.sheet.save(draft)
        for name in self.files[1:]:
            write_chart(self.chart, folder / name)


def resolution_series(
    seed: Seed, resolutions: Sequence[int] = RESOLUTIONS, progress: Progress = unwatched
) -> Findings:
    """The replica at each resolution: the time from the mesh to its surface, and its volume IoU."""
    if seed.solid is None:
        raise UserError("The resolution series needs a seed object.")
    replica = Layout(seeded=True, encoding="paper", mirrored=False).replica()
    _in_voxels(seed).surfaces([replica], resolutions[0])  # loads the kernels
    seconds, overlaps, tiles = [], [], []
    for done, resolution in enumerate(resolutions):
        share = nth_stage(progress, done, len(resolutions))
        workspace, began = _in_voxels(seed), time.perf_counter()
        surface = workspace.shape(replica, resolution, share).surface
        seconds.append(round(time.perf_counter() - began, 4))
        overlaps.append(round(seed.solid.overlap(surface.mesh), 4))
        tiles.append((f"{resolution} a side: IoU {overlaps[-1]:.3f}, {seconds[-1]:.2f} s", surface))
    chart = Chart(
        seed.source.name,
        "resolution",
        resolutions,
        "IoU, or seconds",
        {"IoU": overlaps, "seconds": seconds},
    )
    return Findings(contact_sheet([tiles], 260), chart, RESOLUTION_FILES, one_axis=False)


def _in_voxels(seed: Seed) -> Workspace:
    """With nothing sampled yet. Every encoding's replica has these same voxels."""
    return Workspace(seed.with_source(seed.source.changed(encoding="paper")).without_fields())


def evolvability(
    workspace: Workspace,
    rich: Genome,
    generations: int,
    random_seed: int,
    progress: Progress = unwatched,
) -> Findings:
    """One object evolves under random selection twice: with its own genome, and as a fresh seed."""
    seed, variation = workspace.seed, workspace.variation.changed(pull_back=0)
    rich_nursery = ShapeNursery(Workspace(seed, variation))
    flat_seed = Seed(*rich_nursery.workspace.flattened(rich, stage(progress, 0, 0.1)))
    flat_nursery = ShapeNursery(
        Workspace(flat_seed, variation.changed(mirror=workspace.layout.mirrored))
    )
    assert flat_nursery.original
    shown = sorted({1, max(1, generations // 3), generations})
    curves: dict[str, list[float]] = {}
    rows = []
    for turn, (name, nursery, ancestor) in enumerate(
        [("rich", rich_nursery, rich), ("flat", flat_nursery, flat_nursery.original)]
    ):
        search, origin = GallerySearch(nursery), sketch_of(nursery.workspace, ancestor)
        population = Population(0, (Individual.bred(ancestor),))
        distances = curves[f"{name} genome ({ancestor.hidden_count} hidden nodes)"] = [0.0]
        pictured = [(f"{name}: ancestor", ancestor)]
        for number in range(1, generations + 1):
            done = 0.1 + 0.45 * (turn + number / generations)
            population = search.advance(
                population, random_stream(random_seed, number), stage(progress, done, done)
            )
            genomes = [individual.genome for individual in population.individuals]
            sketches = spread(partial(sketch_of, nursery.workspace), genomes)
            distances.append(round(1 - float(np.mean([origin.overlap(s) for s in sketches])), 4))
            pictured += [
                (f"generation {number}", genome) for genome in genomes[:_SHOWN] if number in shown
            ]
        surfaces: list[Surface] = nursery.workspace.surfaces(
            [g for _, g in pictured], nursery.workspace.resolution
        )
        rows.append(
            [(label, surface) for (label, _), surface in zip(pictured, surfaces, strict=True)]
        )
    chart = Chart(
        seed.source.name,
        "generation",
        np.arange(generations + 1),
        "distance from the ancestor (1 − IoU)",
        curves,
    )
    return Findings(contact_sheet(rows, 150), chart, EVOLVABILITY_FILES)
