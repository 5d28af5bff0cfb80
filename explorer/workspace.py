"""What Grow and Breed share: the project, the selection, the parents, the lab and the lineage."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QWidget

from engine.cppn.genome import Genome
from engine.cppn.genome_file import write_genome
from engine.progress import Progress
from engine.projects.history import Individual
from engine.projects.run import Run, Snapshot
from explorer import dialogs
from explorer.family import Family
from explorer.lab import Lab
from explorer.session import Session
from explorer.thumbnails import Painter, Thumbnails
from explorer.worker import Worker
from widgets.controls import Caption, action
from widgets.theme import set_icon

Actions = list[QAction | None]
"""None is a separator."""
_BREEDING = "Breeding"
FIRST_START = "Preparing. The very first time, this compiles for up to a minute"


class Workspace(QWidget):
    """A subclass lays the panels out, and shows phenotypes in the `show_` methods."""

    said = Signal(str)
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.session = Session(self)
        self.views = Worker(self, "views")
        """For what must follow the selection at once."""
        self.chores = Worker(self, "chores")
        self.exports = Worker(self, "exports")
        self.workers = [self.session.worker, self.exports, self.views, self.chores]
        self.thumbnails = Thumbnails(self, self.chores)
        self.lab = Lab(self.session)
        self.family = Family(self, self.session, self.views, self.thumbnails)
        self.status = Caption()
        self.selected: Individual | None = None
        self.chosen: dict[int, Individual] = {}

        self.breed_action = action(
            self, "Breed from chosen\tEnter", self.breed, icon="graph-outline"
        )
        self.more_action = action(
            self, "More like these", lambda: self.breed(False), "Ctrl+M", "dice-multiple-outline"
        )
        self.choose_action = action(
            self,
            "Choose as a parent",
            lambda: self._with_selected(self.toggle),
            "Ctrl+Space",
        )
        self.back_action = action(self, "Previous generation", self._back, "Alt+Left", "arrow-left")
        self.forward_action = action(
            self, "Next generation", self._forward, "Alt+Right", "arrow-right"
        )
        self.undo_action = action(self, "Undo", self._undo, "Ctrl+Z", "undo")
        self.redo_action = action(self, "Redo", self._redo, "Ctrl+Shift+Z", "redo")
        self.favourite_action = action(
            self, "Favourite", self._favour, "Ctrl+D", "star-outline", True
        )
        self.branch_action = action(
            self,
            "Branch from the selected one",
            lambda: self._with_selected(self.branch),
            "Ctrl+B",
        )
        self.edit_actions: Actions = [
            self.undo_action,
            self.redo_action,
            None,
            self.choose_action,
            self.favourite_action,
            self.branch_action,
            None,
            self.lab.compare,
            self.lab.prune,
            self.lab.revert,
            self.lab.admit,
            self.lab.fit,
        ]
        self.export_actions: Actions = [
            self.export_action(
                "Genome…", {"Genome": [".json"]}, lambda genome, path, _: write_genome(genome, path)
            ),
            action(self, "Network as SVG…", self._export_network),
        ]
        self.own_actions: Actions = []
        self.tools: list[QAction | QWidget | None] = []

        self.session.failed.connect(self.failed)
        for worker in self.workers[1:]:
            worker.failed.connect(self.failed)
        self.session.replaced.connect(self._replace)
        self.session.changed.connect(self._follow_run)
        self.family.inspected.connect(self.inspect)
        self.family.toggled.connect(self.toggle)
        self.family.branched.connect(self.branch)
        self.lab.genome_changed.connect(self._follow_edit)
        self.lab.node_picked.connect(self._follow_pick)
        self.lab.admission_wanted.connect(self._admit_draft)

    def start_default(self) -> None:
        """Load something ready to run."""
        raise NotImplementedError

    def painter(self, snapshot: Snapshot) -> Painter:
        raise NotImplementedError

    def show_recipe(self, snapshot: Snapshot) -> None:
        """Another run has begun."""
        raise NotImplementedError

    def show_run(self, snapshot: Snapshot) -> None:
        raise NotImplementedError

    def show_phenotype(self, genome: Genome) -> None:
        raise NotImplementedError

    def show_node(self, genome: Genome, node: int) -> None:
        raise NotImplementedError

    def show_marks(self) -> None:
        """The selection or the parents have changed."""
        snapshot = self.session.snapshot
        if snapshot is None:
            return
        self.family.show(snapshot, self.selected, self.chosen)
        favourite = self.selected is not None and self.selected.id in snapshot.favourites
        if favourite != self.favourite_action.isChecked():
            self.favourite_action.setChecked(favourite)
        set_icon(self.favourite_action, "star" if favourite else "star-outline")
        self.undo_action.setEnabled(self.lab.can_undo or snapshot.can_undo)
        self.redo_action.setEnabled(self.lab.can_redo or snapshot.can_redo)
        self.back_action.setEnabled(len(snapshot.timeline) > 1 and snapshot.timeline[-2].number > 0)
        self.forward_action.setEnabled(snapshot.next_generation is not None)

    def start_if_empty(self) -> None:
        if self.session.snapshot is None and self.session.worker.idle:
            self.start_default()

    def begin(
        self, make: Callable[[Progress], Run], label: str, then: Callable[[], object] | None = None
    ) -> None:
        if self.may_leave():
            self.session.begin(make, label, then)
            if self.session.snapshot is None:  # the panels are empty, so say why
                self.said.emit(f"{label}…")

    def offer_actions(self, offered: bool) -> None:
        """Before there is a run, they have nothing to act on."""
        for each in (*self.edit_actions, *self.own_actions, *self.export_actions):
            if each:
                each.setEnabled(offered)

    def may_leave(self) -> bool:
        """Work is always on disk, so there is nothing to ask unless saving has failed."""
        question = "The latest work could not be saved. Cancel and use File ▸ Save As to keep it."
        return not self.session.at_risk or dialogs.agrees(self, question, "Discard it")

    def inspect(self, individual: Individual) -> None:
        """A person picks one to look at."""
        self.select(individual)

    def inspect_newest(self) -> None:
        """Show the genome that was last put in."""
        if snapshot := self.session.snapshot:
            self.inspect(snapshot.head.individuals[-1])

    def select(self, individual: Individual) -> None:
        snapshot, before = self.session.snapshot, self.lab.genome
        if snapshot is None:
            return
        if individual != self.selected:
            self.selected = individual
            self.lab.show_individual(individual, snapshot.parent_of(individual))
            if self.lab.genome and (self.lab.genome != before or self.lab.compare.isChecked()):
                self.show_phenotype(self.lab.genome)
        self.show_marks()

    def toggle(self, individual: Individual) -> None:
        self.session.pause()
        if self.chosen.pop(individual.id, None) is None:
            self.chosen[individual.id] = individual
        self._store_choice()

    def breed(self, advancing: bool = True) -> None:
        parents = list(self.chosen.values())
        if not parents:
            self.said.emit("Choose one or more parents first: tick them, or press Space on each.")
            return
        if self.session.worker.labelled_job and self.session.worker.labelled_job.label == _BREEDING:
            return  # an impatient second Enter must not skip a generation
        self.travel(
            lambda run, progress: run.breed(parents, progress, advancing),
            _BREEDING,
            parents if not advancing else [],
        )

    def move_on(self) -> None:
        """The present generation is another one, by a person's doing."""

    def travel(
        self,
        work: Callable[[Run, Progress], object],
        label: str,
        parents: list[Individual] | None = None,
    ) -> None:
        """Change the present generation, and then have `parents` as the chosen ones."""

        def arrive(_: object) -> None:
            self.chosen = {parent.id: parent for parent in parents or []}
            self._store_choice()
            self.move_on()

        self.session.pause()
        self.session.command(work, arrive, label=label)

    def branch(self, individual: Individual) -> None:
        snapshot = self.session.snapshot
        # The original has no generation of its own on show, so it leads to its first children.
        generation = individual.birth_generation + (individual.born == 0)
        if snapshot:
            self.travel(
                lambda run, progress: run.go_to(generation, progress), "Going back", [individual]
            )
            self.said.emit(
                f"Back with {individual.label} as the parent. Press Enter to breed a new branch."
            )

    def admit(self, genome: Genome, source: Individual | None = None) -> None:
        def put_in(run: Run, progress: Progress) -> Individual:
            newcomer = run.admit(genome, source, progress)
            if source:
                run.set_draft(source, source.genome)
            return newcomer

        def show(newcomer: Individual) -> None:
            if source:
                self.lab.forget_draft(source)
            self.move_on()
            self.inspect(newcomer)

        self.session.pause()
        self.session.command(put_in, show, label="Adding the genome")

    def export_action(
        self, text: str, kinds: dialogs.Kinds, write: Callable[[Genome, Path, Progress], object]
    ) -> QAction:
        return action(self, text, lambda: self.export(text.rstrip("…"), kinds, write))

    def export(
        self, title: str, kinds: dialogs.Kinds, write: Callable[[Genome, Path, Progress], object]
    ) -> None:
        """`write` runs on a worker thread, and may return a sentence to add."""
        genome = self.lab.genome
        if genome and (path := self._ask_where(title, kinds)):
            self.exports.submit(
                lambda progress: write(genome, path, progress),
                lambda note: self.said.emit(f"Saved {path.name}. {note or ''}".strip()),
                label=f"Writing {path.name}",
            )

    def stop(self) -> None:
        self.session.stop()
        for worker in self.workers:
            worker.stop()

    def release(self) -> None:
        """After `stop`, and waiting for the workers."""
        self.session.close()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.session.snapshot:
            self.thumbnails.use(self.painter(self.session.snapshot))
            self.refresh_node()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_typing = isinstance(QApplication.focusWidget(), QAbstractSpinBox | QLineEdit)
        if (
            event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
            and not is_typing
            and not event.isAutoRepeat()
        ):
            self.breed()
        else:
            event.ignore()

    def refresh_node(self) -> None:
        if self.lab.genome and isinstance(node := self.lab.graph.selected, int):
            self.show_node(self.lab.genome, node)

    def _with_selected(self, use: Callable[[Individual], None]) -> None:
        if self.selected:
            use(self.selected)

    def _ask_where(self, title: str, kinds: dialogs.Kinds) -> Path | None:
        snapshot = self.session.snapshot
        if snapshot is None or self.selected is None:
            return None
        return dialogs.file_to_save(
            self, f"Export: {title}", f"{snapshot.recipe.title} {self.selected.label}", kinds
        )

    def _export_network(self) -> None:
        if path := self._ask_where("network", {"SVG": [".svg"]}):
            self.lab.graph.write_svg(path)
            self.said.emit(f"Saved {path.name}.")

    def _store_choice(self) -> None:
        parents = list(self.chosen.values())
        self.session.command(lambda run, progress: run.set_chosen(parents))
        self.show_marks()

    def _replace(self) -> None:
        if snapshot := self.session.snapshot:
            self.selected, self.chosen = (
                None,
                {key: snapshot.family[key] for key in snapshot.chosen},
            )
            self.said.emit("")
            self.offer_actions(True)
            self.lab.reset(dict(snapshot.drafts))
            self.family.reset()
            self.thumbnails.use(self.painter(snapshot))
            self.show_recipe(snapshot)

    def _follow_run(self) -> None:
        if self.session.snapshot:
            self.show_run(self.session.snapshot)

    def _follow_edit(self) -> None:
        if self.selected and self.lab.genome:
            self.show_phenotype(self.lab.genome)
            self.inspect(self.selected)

    def _follow_pick(self) -> None:
        if self.selected and self.lab.graph.selected is not None:
            self.inspect(self.selected)
        self.refresh_node()

    def _admit_draft(self) -> None:
        if self.lab.genome and self.lab.is_edited:
            self.admit(self.lab.genome, self.selected)

    def _favour(self) -> None:
        individual, wanted = self.selected, self.favourite_action.isChecked()
        if individual:
            self.session.command(lambda run, progress: run.set_favourite(individual, wanted))

    def _back(self) -> None:
        if (snapshot := self.session.snapshot) and len(snapshot.timeline) > 1:
            earlier, parents = snapshot.timeline[-2].id, snapshot.head.generation.chosen
            parents = () if snapshot.head.generation.origin == "edit" else parents
            self.travel(
                lambda run, progress: run.go_to(earlier, progress),
                "Going back",
                [snapshot.family[key] for key in parents],
            )

    def _forward(self) -> None:
        if later := self.session.snapshot and self.session.snapshot.next_generation:
            self.travel(lambda run, progress: run.go_to(later, progress), "Going forward")

    def _undo(self) -> None:
        if self.lab.can_undo:
            self.lab.undo()
        else:
            self.travel(Run.undo, "Undoing")

    def _redo(self) -> None:
        if self.lab.can_redo:
            self.lab.redo()
        else:
            self.travel(Run.redo, "Redoing")
