"""Keeps the selected rule's organism alive on screen, and lets a person wound it."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from engine.automata.chemicals import senses_of
from engine.automata.pictures import place_in_layers
from engine.automata.problems import Marks, Problem
from engine.cppn.genome import Genome
from engine.cppn.silencing import silent_sources
from engine.progress import Progress
from explorer.workbench.worker import Worker
from widgets.automata.automaton import AutomatonView
from widgets.automata.chemicals import ChemicalMaps
from widgets.common.controls import Caption, action, column, label, row, widget_of

if TYPE_CHECKING:
    from engine.automata.chemistry.habitat import Place, Wound
    from engine.automata.chemistry.life import Life
    from engine.automata.development import StepView

_STEP_MILLISECONDS = {2: 40, 3: 80}
_KEY = "life"


class Organism(QObject):
    """One job at a time takes the `life` on show to whatever has been asked for meanwhile."""

    moved = Signal()

    def __init__(self, parent: QObject, worker: Worker, view: AutomatonView) -> None:
        super().__init__(parent)
        self._worker, self._view = worker, view
        self.life: Life | None = None
        self._problem: Problem | None = None
        self._genome: Genome | None = None
        self._silent: set[int] = set()
        self._step: int | None = None
        self._is_due = False
        self._wounds: list[Wound] = []
        self.chemicals = ChemicalMaps()
        hint = Caption()
        hint.setText("click one to silence it")
        heading = row(label("Chemicals", "heading"), hint)
        self.chemistry = widget_of(column(heading, self.chemicals, grows=1))
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._tick)
        self.wound_action = action(view, "Wound it", self._wound_anywhere, "Ctrl+U", "knife")
        view.play_action.toggled.connect(self._follow_play)
        view.step_asked.connect(self._go_to)
        view.cells.painted.connect(self._wound_cell)
        view.stabbed.connect(self.wound)

    def use(self, problem: Problem) -> None:
        self._worker.cancel(_KEY)
        self.life = self._genome = self._step = None
        self._problem, self._wounds = problem if problem.learns else None, []
        self.wound_action.setVisible(problem.learns)
        self.chemistry.setVisible(problem.learns)
        self.chemicals.show_chemicals(None)
        self._timer.setInterval(_STEP_MILLISECONDS[max(2, problem.dimensions)])
        self._follow_play()

    def follow(self, genome: Genome) -> None:
        silent = silent_sources(genome)
        self._silent = {c for c in range(len(genome.outputs)) if senses_of(genome, c)[0] in silent}
        self._genome = genome
        self._catch_up()

    def wound(self, start: Place, end: Place) -> None:
        if self.life:
            from engine.automata.chemistry.habitat import Wound

            self._hurt(Wound(start, end, self.life.habitat.knife))

    def _wound_cell(self, row: int, column: int) -> None:
        place: Place = row, column
        if self.life and len(view := self.life.habitat.in_view) == 3:
            # Without a 3D view, its layers lie side by side.
            within = place_in_layers(self.life.frame[view].shape, row, column)
            place = tuple(at + span.start for at, span in zip(within, view, strict=True))
        self.wound(place, place)

    def _wound_anywhere(self) -> None:
        if self.life:
            self._hurt(self.life.habitat.random_wound(np.random.default_rng()))

    def _hurt(self, wound: Wound) -> None:
        self._wounds.append(wound)
        self._view.play(True)
        self._catch_up()

    def _go_to(self, step: int) -> None:
        if self._problem:
            self._view.play(False)
            self._step = step
            self._catch_up()

    def _follow_play(self) -> None:
        is_playing = self._problem and self._view.play_action.isChecked()
        (self._timer.start if is_playing else self._timer.stop)()

    def _tick(self) -> None:
        # It waits while it is being cut, so that the whole wound is seen before it closes.
        if self.life and self._view.isVisible() and not self._view.is_being_cut:
            self._is_due = True
            self._catch_up()

    def _catch_up(self) -> None:
        life, genome, problem = self.life, self._genome, self._problem
        step, wounds = self._step, self._wounds
        if life and self._is_due and step is None:
            step = life.step + 1
        if not (genome and problem) or self._worker.has(_KEY):
            return
        if life and life.genome is genome and step is None and not wounds:
            return
        self._step, self._is_due, self._wounds = None, False, []

        def live(progress: Progress) -> tuple[Life, StepView]:
            from engine.automata.chemistry.life import Life

            now = (life or Life.begun(genome, problem)).wounded(wounds)
            now = now if step is None or wounds else now.at(step, progress)
            now = now if now.genome is genome else now.under(genome, progress)
            return now, _view_of(now)

        self._worker.submit(live, lambda result: self._show(*result), key=_KEY)

    def _show(self, life: Life, shown: StepView) -> None:
        self.life = life
        self._view.show_step(shown)
        maps = life.habitat.flat_view(life.habitat.framed(life.chemicals))
        self.chemicals.show_chemicals(maps, life.genome.outputs, self._silent)
        self.moved.emit()
        self._catch_up()


def _view_of(life: Life) -> StepView:
    from engine.automata.development import StepView

    is_flat = len(life.habitat.room) == 2
    hint = "drag across it to wound it" if is_flat else "drag with the right button to wound it"
    caption = f"Step {life.step:,} · {life.verdict} · {hint}"
    top, left = life.habitat.origin[-2:]
    marks = Marks(boxes=[(top, left, 1, 1)] * (life.step == 0))  # the first cell has no colour
    return StepView(life.step, life.frame, marks, life.habitat.in_view, caption)
