"""Beside an automaton that has many starts: which one is shown, and how the rule does on all."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QSizePolicy, QWidget
from superqt.utils import signals_blocked

from engine.automata.exams import Case, Exam
from widgets.common.controls import action, column, label, named, push_button


class StartPicker(QWidget):
    picked = Signal(object)
    """`Cells`."""
    redraw_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._cases: tuple[Case, ...] = ()
        self.verdict, self.cases = label(wrap=True), named(QComboBox(), "Start")
        self.cases.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.cases.setToolTip("<p>The task's starts, ticked where the rule solves them.</p>")
        self.cases.activated.connect(lambda index: self.picked.emit(self._cases[index].start))
        self.redraw = action(self, "Another start", self.redraw_wanted.emit, "Ctrl+J")
        self.button = push_button("Another start", self.redraw.trigger)
        self.button.setToolTip(self.redraw.toolTip())
        self.setLayout(column(self.button, self.cases, self.verdict))
        self.offer(False)

    def offer(self, can_redraw: bool) -> None:
        self.redraw.setEnabled(can_redraw)
        self.button.setVisible(can_redraw)
        self.show_exam(None)

    def show_exam(self, exam: Exam | None) -> None:
        self._cases, chosen = exam.cases if exam else (), self.cases.currentIndex()
        names = [
            f"{'✓' if case.is_solved else '✗'} {case.name}" + " (unseen)" * (not case.is_seen)
            for case in self._cases
        ]
        with signals_blocked(self.cases):
            if len(names) != self.cases.count():
                self.cases.clear()
                self.cases.addItems(names)
                sizes = [case.start.size * case.is_seen for case in self._cases]
                chosen = sizes.index(max(sizes)) if sizes else -1  # as a task's first frame is
            for index, name in enumerate(names):
                self.cases.setItemText(index, name)
            self.cases.setCurrentIndex(chosen)
        self.cases.setVisible(len(names) > 1)
        self.verdict.setText(exam.in_brief if exam else "")
        self.verdict.setEnabled(True)
        self.verdict.setVisible(exam is not None)
