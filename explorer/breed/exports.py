"""What can be made of the selected object: files, experiments, a new seed, a target for Grow."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QInputDialog, QWidget

from engine.automata.patterns import LONGEST_SOLID_SIDE
from engine.automata.tasks.regeneration import Regeneration
from engine.cppn.genome import Genome
from engine.cppn.genome_file import write_genome
from engine.evolution.population import Individual
from engine.progress import Progress
from engine.shapes.export import export_object, export_plate, numbered
from engine.shapes.pictures import write_still, write_turntable
from engine.shapes.printing.printability import body_of
from engine.shapes.workspace import Workspace
from engine.studies import shape_experiments as experiments
from engine.voxel_targets import ORGANISM_SIDE, voxelised
from explorer.breed.findings import show_findings
from explorer.breed.phenotype import BreedPhenotype
from explorer.workbench import dialogs
from explorer.workbench.exporter import GENOME_KINDS, Exporter, Writers
from explorer.workbench.steering import Steering
from widgets.common.controls import Actions, action

_MESH_KINDS = {
    **{kind: [f".{kind.lower()}"] for kind in ("STL", "3MF", "OBJ", "PLY", "GLB")},
    "Voxels": [".npy"],
}
_KINDS_OF_SEVERAL = {
    "STL, a file each": [".stl"],
    "3MF, all on one plate": [".3mf"],
    **{f"{kind}, a file each": _MESH_KINDS[kind] for kind in ("OBJ", "PLY", "GLB", "Voxels")},
}
_PICTURED_FACES = 1_000_000
_COMPARED_GENERATIONS = 15


def _short_name(individual: Individual) -> str:
    return individual.label if individual.born else "original"


class Uses(QObject):
    seed_wanted = Signal(object)
    """What makes the new seed's mesh."""
    problem_made = Signal(object)

    def __init__(
        self, owner: QWidget, exporter: Exporter, steering: Steering, phenotype: BreedPhenotype
    ) -> None:
        super().__init__(owner)
        self._owner, self._exporter, self._phenotype = owner, exporter, phenotype
        self._steering, self._session = steering, steering.session
        self.mesh_action = action(
            owner,
            "Objects that are ticked, or else the selected…",
            self._export_ticked,
            "Ctrl+E",
            "printer-3d",
        )
        self.mesh_action.setIconText("Export")
        steering.changed.connect(self._name_what_is_exported)
        self.exports: Actions = [
            self.mesh_action,
            action(owner, "Object that is selected…", self.export_selected),
            action(owner, "Objects among the favourites…", self._export_favourites),
            action(owner, "Picture or turntable GIF…", self._export_picture),
            action(owner, "Genome…", self._export_genome),
        ]
        self.further: Actions = [
            action(owner, "Use as a new seed", self._reseed),
            action(owner, "Grow it from one cell…", self._grow),
            None,
            action(owner, "Resolution series…", self._resolutions),
            action(owner, "Compare evolvability…", self._evolvability),
        ]

    def export_selected(self) -> None:
        if selected := self._steering.desk.selected:
            self._export([selected])

    def _export_ticked(self) -> None:
        if ticked := list(self._steering.desk.parents.values()):
            self._export(ticked)
        else:
            self.export_selected()

    def _export_favourites(self) -> None:
        if (now := self._session.snapshot) and now.favourites:
            self._export([now.family[key] for key in now.favourites])
        else:
            self._steering.say("There are no favourites yet. The star makes one.")

    def _name_what_is_exported(self) -> None:
        desk = self._steering.desk
        ticked = list(desk.parents.values()) or list(filter(None, [desk.selected]))
        what = f"{len(ticked)} ticked" if len(ticked) > 1 else "".join(map(_short_name, ticked))
        self.mesh_action.setIconText(f"Export {what}")
        if desk.selected:
            self._phenotype.printing.button.setText(f"Export {_short_name(desk.selected)}…")

    def _export(self, individuals: Sequence[Individual]) -> None:
        workspace, options = self._phenotype.workspace, self._phenotype.printing.options()
        # The last stroke of paint may not have reached the run yet.
        workspace = Workspace(workspace.seed, workspace.variation, self._phenotype.brush.paint)
        is_one = len(individuals) == 1

        def write(genome: Genome, path: Path, progress: Progress) -> str:
            exported = export_object(workspace, genome, options, path, progress)
            state = "watertight" if exported.watertight else "open, as the original is"
            facts = f"{exported.triangles:,} triangles, {state}." if is_one else f"Each is {state}."
            return " ".join([facts, *exported.notes])

        def plan(genomes: Mapping[str, Genome], path: Path) -> Writers:
            if not is_one and path.suffix.lower() == ".3mf":
                return {
                    path: lambda *job: " ".join(export_plate(workspace, genomes, options, *job))
                }
            paths = [path] if is_one else numbered(path, len(genomes))
            return {p: partial(write, g) for p, g in zip(paths, genomes.values(), strict=True)}

        title = "object" if is_one else f"{len(individuals)} objects"
        kinds = _MESH_KINDS if is_one else _KINDS_OF_SEVERAL
        self._exporter.export_each(title, kinds, individuals, plan)

    def _export_picture(self) -> None:
        workspace, options = self._phenotype.workspace, self._phenotype.printing.options()

        def write(genome: Genome, path: Path, progress: Progress) -> None:
            body = body_of(workspace, genome, options, progress, solid=False)
            surface = body.surface(_PICTURED_FACES, progress)
            if path.suffix.lower() == ".gif":
                write_turntable(surface, path, progress)
            else:
                write_still(surface, path)

        self._exporter.export("picture", {"Picture": [".png"], "Turntable": [".gif"]}, write)

    def _export_genome(self) -> None:
        self._exporter.export(
            "genome", GENOME_KINDS, lambda genome, path, _: write_genome(genome, path)
        )

    def _reseed(self) -> None:
        if genome := self._exporter.take_selected():
            self.seed_wanted.emit(partial(self._phenotype.workspace.flattened, genome))

    def _grow(self) -> None:
        workspace, genome = self._phenotype.workspace, self._exporter.take_selected()
        title, question = "Grow it from one cell", "Cells along its longest side:"
        side, agreed = QInputDialog.getInt(
            self._owner, title, question, ORGANISM_SIDE, 3, LONGEST_SOLID_SIDE
        )

        def make(progress: Progress) -> Regeneration:
            assert genome
            field = workspace.shape(genome, 64, progress).field
            pattern = voxelised(field, side, workspace.seed.source.name)
            return Regeneration(pattern=pattern)

        if genome and agreed:
            self._exporter.worker.submit(make, self.problem_made.emit, label="Making the target")

    def _resolutions(self) -> None:
        seed = self._phenotype.workspace.seed
        self._experiment(
            "Resolution series of the original",
            lambda progress: experiments.resolution_series(seed, progress=progress),
        )

    def _evolvability(self) -> None:
        if (genome := self._exporter.take_selected()) and (snapshot := self._session.snapshot):
            setup = self._phenotype.workspace, genome, _COMPARED_GENERATIONS, snapshot.recipe.seed
            self._experiment("Evolvability", partial(experiments.evolvability, *setup))

    def _experiment(self, title: str, run: Callable[[Progress], experiments.Findings]) -> None:
        owner, exporter = self._owner, self._exporter

        def save(findings: experiments.Findings) -> None:
            folder = dialogs.folder_to_use(owner, title)
            if folder and dialogs.may_replace(owner, [folder / name for name in findings.files]):
                self._session.command(lambda run, _: run.mark_as_work())
                exporter.worker.submit(
                    lambda _: findings.write(folder),
                    lambda _: exporter.announce(", ".join(findings.files)),
                    label="Saving",
                )

        exporter.worker.submit(
            run,
            lambda findings: show_findings(owner, title, findings, lambda: save(findings)),
            label=title,
        )
