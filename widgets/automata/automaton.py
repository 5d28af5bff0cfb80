"""An automaton beside its target, with the means to step through its development."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget
from superqt.utils import signals_blocked

from engine.automata.patterns import Cells, centred
from engine.automata.pictures import layers_of
from engine.automata.problems import Problem
from widgets.automata.cells import CellView
from widgets.automata.decision import DecisionView
from widgets.automata.filmstrip import Filmstrip
from widgets.automata.space_time import SpaceTimeView
from widgets.automata.starts import StartPicker
from widgets.common.controls import (
    Caption,
    action,
    column,
    label,
    row,
    slider,
    tool_button,
    widget_of,
)
from widgets.common.theme import set_icon

if TYPE_CHECKING:
    from engine.automata.development import Development, StepView
    from widgets.shapes.viewer import Viewer

_SIDE_WIDTHS = (132, 220)


class AutomatonView(QWidget):
    """It rests on each development's best step until someone moves it.

    After `step_changed`, it draws what `show_step` gives it. An organism has no last step,
    so for one it only emits `step_asked`, and its slider follows what is shown.
    """

    step_changed = Signal()
    step_asked = Signal(int)
    stabbed = Signal(object, object)
    """The two ends of a line through a solid, in its cells."""
    solid_changed = Signal(object, object, int)
    """A frame, its target and the rows cut away, which the `viewer` is to be given as cubes."""

    def __init__(self) -> None:
        super().__init__()
        self.development: Development | None = None
        self._shown: StepView | None = None
        self.viewer: Viewer | None = None
        self._target: Cells | None = None
        self._moved = self._is_endless = False
        self._awaited: int | None = None
        self._drawn_solid: tuple[bytes, int] | None = None
        self.cells = CellView("Automaton")
        self.target = CellView("Target")
        self.filmstrip, self.diagram, self.starts = Filmstrip(), SpaceTimeView(), StartPicker()
        self._is_line, self._stops_at = False, -1
        self.target.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.target.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.decision = DecisionView()
        self.slider, self.caption = slider("Step", 30), Caption()
        self.cut = slider("Cut", 1)
        self.cut.valueChanged.connect(self._refresh)
        self._cutting = widget_of(row(label("Cut", "muted"), self.cut))
        self._cutting.hide()
        self._target_title = label("Target", "muted")
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._play_on)
        self.play_action = action(
            self,
            "Play the automaton",
            lambda: self.play(self.play_action.isChecked()),
            "Ctrl+P",
            "play",
            checkable=True,
        )
        self.slider.valueChanged.connect(self.step_changed)
        self.slider.actionTriggered.connect(lambda: self.go_to(self.slider.sliderPosition()))
        self.filmstrip.picked.connect(self.go_to)
        self.diagram.picked.connect(self.go_to)

        self._stage = QStackedWidget()
        self._stage.addWidget(self.cells)
        self._stage.addWidget(self.diagram)
        beside = column(self._target_title, self.target, self.starts, self.decision, self._cutting)
        beside.setStretch(1, 3)
        beside.setStretch(3, 5)
        self._side = widget_of(beside)
        self._side.setFixedWidth(_SIDE_WIDTHS[0])
        pictures = row(self._stage, self._side)
        controls = row(tool_button(self.play_action), self.slider, self.caption)
        controls.setStretch(1, 2)
        controls.setStretch(2, 5)
        self.setLayout(column(pictures, self.filmstrip, controls, grows=0))

    @property
    def step(self) -> int:
        if self._awaited is not None:
            return self._awaited
        return self._shown.step if self._is_endless and self._shown else self.slider.value()

    @property
    def pointed_at(self) -> tuple[int, tuple[int, ...]] | None:
        """A step and a cell."""
        if self._is_line:
            return self.diagram.cell and (self.diagram.cell[0], self.diagram.cell[1:])
        return self.cells.cell and (self.step, self.cells.cell)

    @property
    def is_playing_once(self) -> bool:
        return self._stops_at >= 0

    @property
    def is_being_cut(self) -> bool:
        return self.cells.is_pressed or bool(self.viewer and self.viewer.is_stabbing)

    def resizeEvent(self, event: object) -> None:
        self._side.setFixedWidth(int(np.clip(self.width() / 5, *_SIDE_WIDTHS)))
        self.filmstrip.fit()

    def add_viewer(self, viewer: Viewer) -> None:
        """For solids. Without one their layers are shown side by side."""
        self.viewer = viewer
        self._stage.addWidget(viewer)
        viewer.stabbed.connect(self._stab)
        self._refresh()

    def show_problem(self, problem: Problem) -> None:
        self.show_development(None)
        title, target = problem.target or ("", None)
        is_solid, was_endless = problem.dimensions == 3 and target is not None, self._is_endless
        self._target, self._moved, self._is_endless = (
            target if is_solid else None,
            False,
            problem.learns,
        )
        self._is_line = problem.dimensions == 1
        self.filmstrip.setVisible(not self._is_line)
        self._stage.setCurrentWidget(self.diagram if self._is_line else self.cells)
        if problem.learns or was_endless or self.is_playing_once:
            self.play(problem.learns)
        for view in (self.cells, self.target, self.decision):
            view.own_palette = problem.palette
        self.cells.has_grid_lines = self.target.has_grid_lines = not problem.learns
        self.target.show_frame(layers_of(target) if target is not None and is_solid else target)
        self.cut.setMaximum(target.shape[1] - 1 if target is not None else 0)
        self._target_title.setText(title)
        for widget in (self.target, self._target_title):
            widget.setVisible(target is not None)
        self.decision.setVisible(not (is_solid or problem.learns))
        self._cutting.setVisible(is_solid)

    def show_development(self, development: Development | None, fresh: bool = False) -> None:
        """`fresh` returns to the best step even if someone had moved away from it."""
        self.development = development
        self._moved &= not fresh or self._timer.isActive()
        self.filmstrip.show_development(None if self._is_line else development)
        self.diagram.show_development(development if self._is_line else None)
        if development:
            with signals_blocked(self.slider):
                self.slider.setMaximum(len(development.frames) - 1)
                is_held = self._moved or self._is_endless
                self.slider.setValue(self.step if is_held else development.best_step)
            self.step_changed.emit()
        else:
            self.show_step(None)

    def show_step(self, shown: StepView | None) -> None:
        self._shown = shown
        if shown is None or shown.step == self._awaited or self.play_action.isChecked():
            self._awaited = None
        if shown and self._is_endless and not self.slider.isSliderDown():
            with signals_blocked(self.slider):
                self.slider.setValue(shown.step)
        self._refresh()

    def go_to(self, step: int) -> None:
        self._moved = True
        if self._is_endless:
            self._awaited = max(0, step)
            self.step_asked.emit(self._awaited)
        else:
            self.slider.setValue(step)

    def play_to_the_best(self) -> None:
        """Once, from the start."""
        if self.development and not self.play_action.isChecked():
            self.play(True)
            self._stops_at = self.development.best_step

    def play(self, playing: bool) -> None:
        self._stops_at = -1
        self.play_action.setChecked(playing)
        set_icon(self.play_action, "pause" if playing else "play")
        if playing and not self._is_endless:
            self.go_to(0)
            # A line has many steps, and each changes little.
            self._timer.start(
                max(16, min(160, 5000 // (self.slider.maximum() or 1))) if self._is_line else 160
            )
        else:
            self._timer.stop()

    def _play_on(self) -> None:
        if self.is_playing_once and self.step >= min(self._stops_at, self.slider.maximum()):
            self.play(False)
            self._moved = False
        else:
            self.go_to((self.step + 1) % (self.slider.maximum() + 1))

    def _stab(self, near: NDArray[np.float64], far: NDArray[np.float64]) -> None:
        if self._shown and self._shown.in_view:
            corner = [span.start for span in self._shown.in_view]
            self.stabbed.emit(*(tuple((end + corner).tolist()) for end in (near, far)))

    def _refresh(self) -> None:
        if self._shown is None:
            self.cells.show_frame(None)
            self.caption.clear()
            self._drawn_solid = None
            return
        step, frame, marks, in_view, caption = self._shown
        self.caption.setText(caption)
        if self._is_line:
            self.diagram.show_step(step)
            return
        if self._target is None:
            self.cells.show_frame(frame, marks.wrong.tolist(), marks.boxes, in_view)
        elif self.viewer is None:
            self.cells.show_frame(layers_of(frame[in_view or ...]))
        else:
            self._draw_solid(self.viewer, frame[in_view or ...], self._target)
        self._stage.setCurrentWidget((self._target is not None and self.viewer) or self.cells)
        self.filmstrip.show_step(step)

    def _draw_solid(self, viewer: Viewer, frame: Cells, target: Cells) -> None:
        """Only if it has changed, which a grown organism seldom does."""
        margin = (frame.shape[1] - target.shape[1]) // 2
        cut = self.cut.value() and self.cut.value() + margin
        if (frame.tobytes(), cut) != self._drawn_solid:
            self._drawn_solid = frame.tobytes(), cut
            viewer.can_stab = self._is_endless
            self.solid_changed.emit(frame, centred(target, frame.shape), cut)
