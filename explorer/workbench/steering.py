"""Turns what a person asks for into changes to the desk and commands to the run."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from engine.cppn.genome import Genome
from engine.errors import UserError
from engine.evolution.population import Individual
from engine.progress import Progress
from engine.projects.desk import Desk, Draft
from engine.projects.run import Run
from engine.projects.snapshot import Snapshot
from explorer.workbench.session import Session
from widgets.common.controls import Banner, action
from widgets.common.keys import shortcut_text
from widgets.common.theme import set_icon

_TRAVEL = "travel"

Move = Callable[[Run, Progress], object]


class Steering(QObject):
    changed = Signal()
    """Something on the desk has."""
    travelled = Signal()
    """The present generation is another one, by a person's doing."""

    def __init__(self, owner: QWidget, session: Session, banner: Banner) -> None:
        super().__init__(owner)
        self.session, self._banner, self.desk = session, banner, Desk()
        self.breed_action = action(
            owner, "Breed from chosen\tEnter", self.breed, icon="graph-outline"
        )
        self.more_action = action(
            owner, "More like these", lambda: self.breed(False), "Ctrl+M", "dice-multiple-outline"
        )
        self.back_action = action(
            owner, "Previous generation", self._back, "Alt+Left", "arrow-left"
        )
        self.forward_action = action(
            owner, "Next generation", self._forward, "Alt+Right", "arrow-right"
        )
        self.undo_action = action(owner, "Undo", lambda: self._retrace(True), "Ctrl+Z", "undo")
        self.redo_action = action(
            owner, "Redo", lambda: self._retrace(False), "Ctrl+Shift+Z", "redo"
        )
        self.choose_action = action(owner, "Choose as a parent", self.toggle, "Ctrl+Space")
        self.favourite_action = action(
            owner, "Favourite", self._favour, "Ctrl+D", "star-outline", True
        )
        self.branch_action = action(owner, "Branch from the selected one", self.branch, "Ctrl+B")
        session.replaced.connect(self._take_desk)
        self.changed.connect(self._offer_actions)

    def select(self, individual: Individual) -> None:
        desk = self.desk
        if desk.selected and desk.is_edited and individual.id != desk.selected.id:
            self._banner.say(
                f"Your edit stays with {desk.selected.label}, which is in the lineage."
            )
        desk.select(individual)
        self.changed.emit()

    def inspect(self, individual: Individual) -> None:
        """A person picks one to look at."""
        self.desk.is_following = False
        self.select(individual)

    def inspect_newest(self) -> None:
        """Show the genome that was last put in."""
        if snapshot := self.session.snapshot:
            self.inspect(snapshot.head.individuals[-1])

    def toggle(self, individual: Individual | None = None) -> None:
        if individual := individual or self.desk.selected:
            self.session.pause()
            self.desk.toggle(individual)
            self._store()

    def edit(self, genome: Genome) -> None:
        self.desk.is_following = False
        self.desk.edit(genome)
        self.changed.emit()

    def settle(self) -> None:
        """One edit is complete."""
        self.desk.settle()
        self._store()

    def replace_with(self, genome: Genome) -> None:
        """A whole edit at once."""
        self.edit(genome)
        self.settle()

    def paint(self, stroke: int) -> None:
        self.desk.paint(stroke)
        self.changed.emit()

    def say(self, text: str) -> None:
        self._banner.say(text)

    def breed(self, advancing: bool = True) -> None:
        """Another gallery with none ticked comes from the same parents as this one."""
        drafts = list(map(self.desk.draft_of, self.desk.parents.values()))
        now = self.session.snapshot
        is_redraw = bool(now and now.head.champion.fitness is None and not (drafts or advancing))
        if now and is_redraw:
            drafts = [Draft(each, each.genome) for each in now.gallery_parents]

        def move(run: Run, progress: Progress) -> None:
            parents = dict.fromkeys(run.as_edited(*draft, progress) for draft in drafts)
            run.breed(list(parents), progress, advancing)

        def arrive(came_from: int | None) -> None:
            self.desk.arrive(came_from, () if advancing or is_redraw else self._chosen_last())

        if drafts or is_redraw:
            self._move(move, "Breeding", arrive)
        else:
            self._banner.say(
                f"Choose parents first: tick them, or press {shortcut_text('Ctrl+Space')} on each."
            )

    def go_to(
        self, generation: int, parents: Sequence[Individual] = (), label: str = "Going back"
    ) -> None:
        """Change the present generation, and then have `parents` as the chosen ones."""
        self._move(
            lambda run, progress: run.go_to(generation, progress),
            label,
            lambda came_from: self.desk.arrive(came_from, parents),
        )

    def branch(self, individual: Individual | None = None) -> None:
        if individual := individual or self.desk.selected:
            # The original has no generation of its own on show, so it leads to its first children.
            self.go_to(individual.birth_generation + (individual.born == 0), [individual])
            self._banner.say(
                f"Back with {individual.label} as the parent. Press Enter to breed a new branch."
            )

    def admit(
        self,
        genome: Genome,
        source: Individual | None = None,
        then: Callable[[], object] | None = None,
    ) -> None:
        """`source` is the individual that it is an edit of."""

        def arrive(came_from: int | None) -> None:
            ticks = dict(self.desk.parents)
            if source and source.id in ticks:  # the tick goes with the edit
                ticks[source.id] = self._chosen_last()[0]
            self.desk.arrive(came_from, ticks.values(), source and Draft(source, genome))

        def show() -> None:
            self.inspect_newest()
            if then:
                then()

        self._move(
            lambda run, progress: run.admit(genome, source, progress),
            "Adding the genome",
            arrive,
            show,
        )

    def admit_edit(self) -> None:
        if self.desk.genome and self.desk.is_edited:
            self.admit(self.desk.genome, self.desk.selected)

    def _move(
        self,
        move: Move,
        label: str,
        arrive: Callable[[int | None], None],
        then: Callable[[], object] | None = None,
    ) -> None:
        """One at a time: each starts from where the desk says the run is."""

        def work(run: Run, progress: Progress) -> tuple[int | None, UserError | None]:
            before, trouble = run.head.generation.id, None
            try:
                move(run, progress)
            except UserError as error:
                if before == run.head.generation.id:
                    raise
                trouble = error  # it has moved, and only the saving failed
            return before if before != run.head.generation.id else None, trouble

        def done(result: tuple[int | None, UserError | None]) -> None:
            arrive(result[0])
            self._store()
            self.travelled.emit()
            if result[1]:
                self._banner.say(str(result[1]), trouble=True)
            elif then:
                then()

        if not self.session.worker.has(_TRAVEL):
            self.session.pause()
            self.session.command(work, done, key=_TRAVEL, label=label)

    def _retrace(self, is_undo: bool) -> None:
        if self.session.worker.has(_TRAVEL):  # it is that move which is to be undone
            self.session.command(lambda run, progress: None, lambda _: self._retrace(is_undo))
            return
        desk = self.desk
        desk.settle()
        if not (steps := desk.undo if is_undo else desk.redo):
            return
        step = steps[-1]

        def show() -> None:
            if step.draft and (is_undo or not step.generation):
                self.inspect(step.draft.source)

        if generation := step.generation:
            self._move(
                lambda run, progress: run.go_to(generation, progress),
                "Undoing" if is_undo else "Redoing",
                lambda came_from: desk.retrace(step, is_undo, came_from or generation),
                show,
            )
        else:
            desk.retrace(step, is_undo, None)
            self._store()
            show()

    def _back(self) -> None:
        if (snapshot := self.session.snapshot) and len(snapshot.timeline) > 1:
            present = snapshot.head.generation
            parents = () if present.origin == "edit" else self._chosen_last()
            self.go_to(present.previous, [self._as_ticked(each, snapshot) for each in parents])

    def _chosen_last(self) -> list[Individual]:
        """Those that the present generation was bred from, or the one that it took in."""
        now = self.session.snapshot
        return [now.family[key] for key in now.head.generation.chosen] if now else []

    def _as_ticked(self, parent: Individual, snapshot: Snapshot) -> Individual:
        """A parent that was an edit has no tile: its source has, and holds the edit."""
        source = snapshot.parent_of(parent)
        is_edit = source and self.desk.draft_of(source).genome == parent.genome
        return (
            source if source and is_edit and parent.birth_generation in snapshot.asides else parent
        )

    def _forward(self) -> None:
        if later := self.session.snapshot and self.session.snapshot.next_generation:
            self.go_to(later, label="Going forward")

    def _favour(self) -> None:
        desk, wanted = self.desk, self.favourite_action.isChecked()

        def mark() -> None:
            if individual := desk.selected:
                self.session.command(lambda run, progress: run.set_favourite(individual, wanted))

        if desk.genome and desk.is_edited:  # it is the edit that they like
            self.admit(desk.genome, desk.selected, mark)
        else:
            mark()

    def _store(self) -> None:
        saved = self.desk.saved()
        self.session.command(lambda run, progress: run.keep_desk(saved))
        self.changed.emit()

    def _take_desk(self) -> None:
        if snapshot := self.session.snapshot:
            self.desk = Desk(snapshot.desk)

    def _offer_actions(self) -> None:
        if (snapshot := self.session.snapshot) is None:
            return
        selected, timeline = self.desk.selected, snapshot.timeline
        is_favourite = selected is not None and selected.id in snapshot.favourites
        is_favourite &= not self.desk.is_edited
        if is_favourite != self.favourite_action.isChecked():
            self.favourite_action.setChecked(is_favourite)
        set_icon(self.favourite_action, "star" if is_favourite else "star-outline")
        self.undo_action.setEnabled(bool(self.desk.undo))
        self.redo_action.setEnabled(bool(self.desk.redo))
        self.back_action.setEnabled(len(timeline) > 1 and timeline[-2].number > 0)
        self.forward_action.setEnabled(snapshot.next_generation is not None)
