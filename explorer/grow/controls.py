"""Run, pause, step and the pace of Grow's automatic search."""

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QApplication, QCheckBox, QWidget

from engine.projects.run import Run
from explorer.workbench.session import Session
from widgets.common.controls import action, label, row, slider, widget_of
from widgets.common.theme import set_icon

PACES = (1, 2, 5, 10, 20, None)
"""Generations a second; None is as fast as it can."""


class RunControls(QObject):
    def __init__(self, owner: QWidget, session: Session) -> None:
        super().__init__(owner)
        self._session = session
        self.run = action(owner, "Run", self._run_or_pause, "Ctrl+R", "play")
        self.step = action(owner, "Step one generation", self._step, "Ctrl+.", "step-forward")
        self.step.setIconText("Step")
        self.pace = slider("Pace", len(PACES) - 1, 3)
        self.pace.setFixedWidth(80)
        self.pace.setToolTip("Generations a second")
        self.pace.valueChanged.connect(self._set_pace)
        self.faster = action(owner, "Faster", lambda: self._change_pace(1), "Ctrl+]")
        self.slower = action(owner, "Slower", lambda: self._change_pace(-1), "Ctrl+[")
        self._rate = label(role="muted")
        self._rate.setMinimumWidth(34)
        self.pacing = widget_of(row(label("Pace", "muted"), self.pace, self._rate, margin=2))
        self.pacing.setFixedWidth(self.pacing.sizeHint().width())
        # A shortcut, so that it works wherever the focus is.
        self._space = QShortcut(Qt.Key.Key_Space, owner, autoRepeat=False)
        self._space.activated.connect(self._press_space)
        session.running_changed.connect(self._follow_running)
        self._set_pace()

    def offer(self, offered: bool) -> None:
        for each in (self.run, self.step, self.pace, self.faster, self.slower, self._space):
            each.setEnabled(offered)

    def _press_space(self) -> None:
        """A tick box has no other key, so it keeps this one while there is nothing to pause."""
        if isinstance(box := QApplication.focusWidget(), QCheckBox) and not self._session.running:
            box.click()
        else:
            self.run.trigger()

    def _run_or_pause(self) -> None:
        if self._session.running:
            self._session.pause()
        else:
            self._session.play()

    def _follow_running(self) -> None:
        running = self._session.running
        self.run.setText("Pause" if running else "Run")
        self.run.setIconText(self.run.text())
        set_icon(self.run, "pause" if running else "play")

    def _step(self) -> None:
        session = self._session
        session.pause()
        session.command(
            Run.advance, lambda _: session.command(lambda run, _: run.save()), label="Evolving"
        )

    def _change_pace(self, notches: int) -> None:
        self.pace.setValue(self.pace.value() + notches)

    def _set_pace(self) -> None:
        pace = PACES[self.pace.value()]
        self._session.interval = 1 / pace if pace else 0.0
        self._rate.setText(f"{pace}/s" if pace else "full")
