"""`breed`, and the seeded-CPPN paper's two experiments."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated, cast

import numpy as np
from cyclopts import Parameter, validators

from engine.compiling.ahead import compile_ahead
from engine.cppn.genome import Genome
from engine.errors import UserError, about
from engine.evolution.gallery_search import GALLERY_SIZE
from engine.progress import Progress, nth_stage, stage
from engine.projects.project_file import SUFFIX
from engine.projects.recipes import BreedRecipe, fresh_seed
from engine.projects.run import Run
from engine.shapes.export import Exported, check_suffix, export_object, numbered
from engine.shapes.placing import unit_offer, up_note
from engine.shapes.seed import Seed, assets_of
from engine.shapes.settings import (
    STARTERS,
    Encoding,
    ExportOptions,
    Opening,
    Source,
    Unit,
    Up,
    Variation,
)
from engine.shapes.solids.mesh import Mesh
from engine.shapes.sources import load_source
from engine.shapes.workspace import Workspace
from engine.studies import shape_experiments as experiments
from explorer.commands.boxes import paint_of_boxes
from explorer.commands.outputs import Outputs
from explorer.commands.stopping import if_stopped
from explorer.commands.terminal import (
    Bar,
    Flag,
    Force,
    JsonFlag,
    progress_bar,
    report,
)

Generations = Annotated[int, Parameter(validator=validators.Number(gte=0, lte=100_000))]
Boxes = Annotated[tuple[str, ...], Parameter(allow_leading_hyphen=True, negative=())]


def breed(
    mesh: Path | None = None,
    /,
    *,
    out: Path,
    generations: Generations = 5,
    resolution: int | None = None,
    seed: int | None = None,
    strength: float = 0.5,
    texture: float = 0.2,
    mirror: bool | None = None,
    symmetry: int | None = None,
    keep: Boxes = (),
    only: Boxes = (),
    single_piece: Flag = False,
    encoding: Encoding = "sculpt",
    unit: Unit | None = None,
    plate: int | None = None,
    part: Annotated[int | None, Parameter(name="--object")] = None,
    up: Annotated[Up | None, Parameter(allow_leading_hyphen=True)] = None,
    height: float | None = None,
    flat_base: float = 0.0,
    hollow: float | None = None,
    opening: Opening = "auto",
    whole_gallery: Annotated[bool, Parameter(name="--all", negative=())] = False,
    project: Path | None = None,
    force: Force = False,
    as_json: JsonFlag = False,
) -> None:
    """Breed an object with three random parents a generation, and export the first of the last.

    Parameters
    ----------
    mesh
        A mesh file, or vase, knight, figure, fox, head or teapot. Without it, start from nothing.
    out
        An .stl, .3mf, .obj, .ply or .glb file, or .npy for the voxels.
    generations
        0 writes the replica.
    resolution
        Resample the surface with 20 to 256 voxels a side. By default sculpt keeps the model's own
        triangles, and the other encodings use 160, or more for thin walls.
    seed
        Fixes the whole lineage. By default a new one is drawn and printed.
    strength
        Mutation, from 0 (subtle) to 1 (wild).
    texture
        The share of children that get a relief, or more of one.
    mirror
        Change left and right alike. By default, if the seed's are alike.
    symmetry
        Repeat this many times round the upright; 1 is none. By default, each child of a round
        object has its own number.
    keep
        X0,Y0,Z0,X1,Y1,Z1: a box in the file's coordinates that stays exact. It can be repeated.
    only
        Such a box, outside which nothing changes.
    single_piece
        Keep only the part nearest the centre.
    encoding
        sculpt moves the model's own vertices, warp bends it through voxels, and paper is the
        published single output.
    unit
        The unit of a file that declares none. By default mm.
    plate
        The plate of a slicer project. By default the first.
    part
        One object of a 3MF, counted from 1.
    up
        The file's upward axis. By default y for glTF and OBJ, otherwise z, unless it plainly stands
        on the other.
    height
        In millimetres. By default the seed's own size and place are kept.
    flat_base
        The share of the height to cut off the bottom.
    hollow
        Take out all but a wall of this many millimetres.
    opening
        Of a hollow object: top, or drain for a hole underneath. By default the top of a round
        object or a vessel.
    whole_gallery
        Write the whole last gallery, as NAME-01.stl and so on.
    project
        Also save the lineage as a project, as it goes.
    """
    check_suffix(out)
    outputs = Outputs(force, {"the model": mesh})
    paths = (
        numbered(out, GALLERY_SIZE if generations or not mesh else 1) if whole_gallery else [out]
    )
    for path in paths:
        outputs.claim(f"--out ({path.name})" if whole_gallery else "--out", path, "the model")
    outputs.claim_project("--project", project)
    options = ExportOptions(
        resolution=resolution, height=height, flat_base=flat_base, hollow=hollow, opening=opening
    )
    variation = Variation(
        strength=strength,
        texture=texture,
        mirror=mirror,
        symmetry=symmetry,
        single_piece=single_piece,
    )
    seed = fresh_seed() if seed is None else seed
    if_stopped(lambda: f"The seed was {seed}.")
    with progress_bar("Breeding") as bar:
        pick = f"object {part}" if part is not None else f"plate {plate}" * (plate is not None)
        if mesh is None or mesh.exists() or str(mesh) in STARTERS:
            named = Source(name=mesh.name, encoding=encoding) if mesh else Source()
            compile_ahead(BreedRecipe(seed=0, source=named).exported_kernel_uses, stage(bar, 0, 0))
        model, source = load_source(mesh, stage(bar, 0, 0), pick)
        remarks = _remarks(model, source, unit, bool(pick), height)
        if not up and up_note(source):
            remarks.append(f"{up_note(source)} --up gives another.")
        source = source.changed(
            encoding=encoding, up=up or source.up, unit=unit if unit and source.lacks_unit else "mm"
        )
        recipe = BreedRecipe(seed=seed, source=source, variation=variation, printing=options)
        run = Run.start(recipe, assets_of(model), stage(bar, 0, 0))
        if keep or only:
            paint = paint_of_boxes(recipe.workspace(run.assets), keep, only)
            run.adjust(recipe.changed(paint=paint))
        if_stopped(lambda: _how_far(run))
        with about(f"seed {seed}"):
            with outputs.keeping(run, project):
                _breed_at_random(run, generations, bar)
            if run.head.generation.number < generations:  # a failed save has ended it
                outputs.check_all_in_place()
            bar(0.8, "Exporting")
            workspace = cast(BreedRecipe, run.recipe).workspace(run.assets)
            written = []
            for done, (path, individual) in enumerate(
                zip(paths, run.head.individuals, strict=False)
            ):
                share = nth_stage(stage(bar, 0.8, 1), done, len(paths))
                write = partial(_write, workspace, individual.genome, options, share)
                written.append(outputs.write(path, write))
    out, exported = written[0]
    notes = dict.fromkeys(note for _, each in written for note in each.notes)
    exported = exported._replace(
        notes=[*remarks, *notes], watertight=all(e.watertight for _, e in written)
    )
    for note in exported.notes:
        print(f"cppn-explorer: {note}", file=sys.stderr)
    more = f", the first of {len(written)}" * (len(written) > 1)
    summary = (
        f"Wrote {out}{more}: {exported.triangles:,} triangles, volume "
        f"{exported.volume:.6g} (seed {run.recipe.seed})."
    )
    files = {"files": [str(path) for path, _ in written]} if whole_gallery else {}
    report({**exported._asdict(), "seed": run.recipe.seed, **files}, summary, as_json)
    outputs.check_all_in_place()


def _write(
    workspace: Workspace, genome: Genome, options: ExportOptions, progress: Progress, path: Path
) -> tuple[Path, Exported]:
    return path, export_object(workspace, genome, options, path, progress)


def resolutions(
    mesh: Path, /, *, out: Path, force: Force = False, as_json: JsonFlag = False
) -> None:
    """Make an object's replica at 20³ to 256³, with the time and the IoU of each (Fig. 5).

    Parameters
    ----------
    mesh
        A mesh file or a starter object.
    out
        The folder for the pictures and the numbers.
    """
    files = [out / name for name in experiments.RESOLUTION_FILES]
    outputs = Outputs(force, {"the model": mesh})
    outputs.claim_folder("--out", out, files)
    with progress_bar("Sampling") as bar:
        findings = experiments.resolution_series(Seed(*load_source(mesh)), progress=bar)
    _publish(findings, outputs, out, as_json)


def evolvability(
    source: Path | None = None,
    /,
    *,
    out: Path,
    generations: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=1000))] = 15,
    ancestry: Generations = 15,
    seed: int = 0,
    force: Force = False,
    as_json: JsonFlag = False,
) -> None:
    """Evolve one object at random with its own rich genome and as a fresh, flat one (Fig. 9).

    Parameters
    ----------
    source
        A Breed project, whose newest favourite or first object is used; or a mesh, a starter
        object or nothing, from which the object is bred first.
    out
        The folder for the contact sheet, the curve and the numbers.
    generations
        The length of the comparison.
    ancestry
        The generations of random breeding that make the object, if it is not from a project.
    seed
        Fixes the whole experiment.
    """
    files = [out / name for name in experiments.EVOLVABILITY_FILES]
    outputs = Outputs(force, {"the source": source})
    outputs.claim_folder("--out", out, files)
    with progress_bar("Breeding") as bar:
        is_project = source and source.suffix.lower() == SUFFIX
        opened = Run.open(source, as_copy=True) if source and is_project else None
        with opened or _start(source, seed, bar) as run:
            _breed_at_random(run, 0 if opened else ancestry, bar)
            if not isinstance(run.recipe, BreedRecipe):
                raise UserError(f"{source} holds automata, not objects.")
            bar(0, "Comparing")
            findings = experiments.evolvability(
                run.recipe.workspace(run.assets),
                _pick(run),
                generations,
                seed,
                bar,
            )
    _publish(findings, outputs, out, as_json)


def _start(origin: Path | None, seed: int, bar: Bar) -> Run:
    mesh, source = load_source(origin, stage(bar, 0, 0))
    return Run.start(BreedRecipe(seed=seed, source=source), assets_of(mesh), stage(bar, 0, 0))


def _remarks(
    mesh: Mesh | None, source: Source, unit: Unit | None, is_picked: bool, height: float | None
) -> list[str]:
    """What was made of the file, and the option that makes something else of it."""
    remarks = list(source.notes)
    if source.choices and not is_picked:
        listed = ", ".join(source.choices[:8]) + ", …" * (len(source.choices) > 8)
        remarks.append(f"{source.choice_note} --plate N or --object N picks one of: {listed}.")
    if unit and not source.lacks_unit:
        remarks.append("--unit was not used, as the model has a unit of its own.")
    if mesh and not (unit or height) and (offer := unit_offer(mesh.size, source)):
        remarks.append(f"{offer.message} If so, give --unit {offer.unit}.")
    return remarks


def _breed_at_random(run: Run, generations: int, bar: Bar) -> None:
    while run.head.generation.number < generations:
        done = 0.8 * run.head.generation.number / generations
        run.advance(stage(bar, done, done))


def _how_far(run: Run) -> str:
    again = f"--seed {run.recipe.seed} --generations {run.head.generation.number}"
    return f"Nothing was exported; {again} gets as far again." + f" See {run.path}." * bool(
        run.path
    )


def _pick(run: Run) -> Genome:
    now = run.snapshot()
    return (now.family[now.favourites[-1]] if now.favourites else now.head.individuals[0]).genome


def _publish(findings: experiments.Findings, outputs: Outputs, folder: Path, as_json: bool) -> None:
    folder = outputs.write_folder(folder, findings.write)
    chart = findings.chart
    columns = {
        name: np.asarray(values).tolist()
        for name, values in {chart.x_label: chart.xs, **chart.curves}.items()
    }
    lines = [f"{name}: {', '.join(map(str, values))}" for name, values in columns.items()]
    report(columns, "\n".join([*lines, f"Wrote {', '.join(findings.files)} in {folder}."]), as_json)
    outputs.check_all_in_place()
