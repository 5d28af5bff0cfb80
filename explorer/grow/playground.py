"""A window in which one rule runs on and on, on a larger grid that can be painted on."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QWidget

from engine.automata.problems import Problem
from engine.cppn.genome import Genome
from engine.progress import Progress
from explorer.workbench.worker import Worker
from widgets.automata.cells import CellView
from widgets.automata.pattern_editor import PAINTING_HINT, GridSize, StatePalette
from widgets.common.controls import (
    STRETCH,
    Caption,
    action,
    column,
    label,
    row,
    slider,
    tool_button,
)
from widgets.common.theme import set_icon

if TYPE_CHECKING:
    from engine.automata.worlds import State, World

LARGEST_SIDE = 256
_PLANTING_HINT = "Click to plant a cell, and drag to cut."
_KEYS = "Space plays, → steps, Home restarts and Delete clears."


class PlaygroundWindow(QDialog):
    def __init__(self, parent: QWidget, worker: Worker, genome: Genome, problem: Problem) -> None:
        super().__init__(parent)
        self.setWindowTitle("Playground")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._worker, self._genome, self._problem = worker, genome, problem
        self._world: World | None = None
        self._state: State = np.empty(0)
        self.steps = 0
        self.cells = CellView("Playground")
        self.cells.own_palette, self.cells.has_grid_lines = problem.palette, not problem.learns
        self._palette = StatePalette(2 if problem.learns else problem.state_count, problem.palette)
        self._caption = Caption()
        # A grown pattern depends on its torus, so that is where it starts; the others need room.
        side = min(LARGEST_SIDE, (4 if problem.learns else 12) * max(problem.shape))
        shape = problem.shape if problem.wraps and not problem.learns else [side, side]
        self.grid = GridSize(shape, problem.shape, LARGEST_SIDE)
        self.play = action(self, "Play", self._follow_play, "Space", "pause", True)
        self.play.setChecked(True)
        self._speed = slider("Speed", 60, 25 if problem.learns else 8)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._step)
        self._speed.valueChanged.connect(self._follow_play)
        self.grid.changed.connect(self._restart)
        self.cells.painted.connect(self._paint)
        self.cells.clicked.connect(
            lambda *cell: self._change(lambda world, state: world.clicked(state, cell))
        )
        buttons = [
            self.play,
            action(self, "Step", self._step, "Right", "step-forward"),
            action(self, "Restart", self._restart, "Home", "restart"),
            action(self, "Clear", self._clear, "Delete", "eraser"),
        ]
        self.addActions(buttons)
        tools = [tool_button(button) for button in buttons]
        for tool in tools:
            tool.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Space plays, and each has its own key
        top = row(*tools, label("Speed", "muted"), self._speed, self._caption)
        bottom = row(self._palette, STRETCH, self.grid)
        hint = label(
            f"{_PLANTING_HINT if problem.learns else PAINTING_HINT} {_KEYS}", "muted", True
        )
        self.setLayout(column(top, self.cells, bottom, hint, margin=10, grows=1))
        self._palette.setVisible(not problem.learns)
        self.resize(560, min(620, self.screen().availableGeometry().height() - 40))
        self.cells.setFocus()
        self._restart()
        self._follow_play()

    def done(self, result: int) -> None:
        self._timer.stop()
        self._worker.cancel(self._key)
        super().done(result)

    @property
    def _key(self) -> str:
        return f"playground {id(self)}"

    def _restart(self) -> None:
        shape, genome, problem = self.grid.shape, self._genome, self._problem

        def build(progress: Progress) -> World:
            from engine.automata.worlds import world_of

            return world_of(genome, problem, shape)

        def arrive(world: World) -> None:
            self._world, self.steps = world, 0
            self._change(lambda world, _: world.start)

        self._world = None
        self._worker.submit(build, arrive, key=self._key)

    def _follow_play(self) -> None:
        set_icon(self.play, "pause" if self.play.isChecked() else "play")
        self._timer.setInterval(1000 // max(1, self._speed.value()))
        (self._timer.start if self.play.isChecked() else self._timer.stop)()

    def _step(self) -> None:
        world, before = self._world, self._state

        def arrive(following: State) -> None:
            # What was painted in the meantime is kept.
            self.steps += 1
            self._change(
                lambda _, now: (
                    following if now is before else np.where(now != before, now, following)
                )
            )

        is_being_cut = self._problem.learns and self.cells.is_pressed
        if world and not (self._worker.has(self._key) or is_being_cut):
            self._worker.submit(lambda _: world.step(before), arrive, key=self._key)

    def _paint(self, row: int, column: int, erase: bool) -> None:
        colour = 0 if erase else self._palette.state
        self._change(lambda world, state: world.stroked(state, (row, column), colour))

    def _clear(self) -> None:
        self._change(lambda _, state: np.zeros_like(state))

    def _change(self, changed: Callable[[World, State], State]) -> None:
        if self._world:
            self._state = changed(self._world, self._state)
            self.cells.show_frame(self._world.frame(self._state))
            self._caption.setText(f"Step {self.steps:,}")
