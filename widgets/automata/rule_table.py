"""A rule as the neighbourhoods that its development uses, under what can be said of it."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from widgets.automata.decision import draw_neighbourhood
from widgets.common.controls import column, label
from widgets.common.keys import moved_by
from widgets.common.scroll_grid import ScrollGrid
from widgets.common.theme import colours, faded, state_colours

if TYPE_CHECKING:
    from engine.automata.insight.usage import Usage

_RESULT, _COUNT = 28, 15


class NeighbourhoodGrid(ScrollGrid):
    pointed = Signal()

    def __init__(self) -> None:
        super().__init__("Neighbourhoods")
        self.setMinimumSize(120, 30)
        self.usage: Usage | None = None
        self.row: int | None = None

    def show_usage(self, usage: Usage | None) -> None:
        self.usage = usage
        self._point(None)
        self.fit_scroll_bar()

    @property
    def count(self) -> int:
        return len(self.usage.counts) if self.usage else 0

    def spacing(self) -> tuple[int, float, float]:
        dimensions = self.usage.development.problem.dimensions if self.usage else 2
        width, height = {1: (62, 16), 2: (36, 36), 3: (80, 26)}[dimensions]
        columns = max(1, self.viewport().width() // (width + _RESULT + 8))
        return columns, self.viewport().width() / columns, height + _COUNT + 8

    def box_of(self, row: int) -> QRectF:
        columns, across, down = self.spacing()
        top = row // columns * down - self.verticalScrollBar().value()
        return QRectF(row % columns * across, top, across, down)

    def paintEvent(self, event: QPaintEvent) -> None:
        if (usage := self.usage) is None:
            return
        c, problem, centred = colours(), usage.development.problem, Qt.AlignmentFlag.AlignCenter
        states = state_colours(problem.palette)[: problem.state_count]
        offsets = problem.wiring.offsets(problem.dimensions)
        with QPainter(self.viewport()) as painter:
            for row in self.in_view():
                if row == self.row:
                    painter.fillRect(self.box_of(row), faded(c.chosen, 0.25))
                box = self.box_of(row).adjusted(4, 4, -4, -4 - _COUNT)
                seen = dict(zip(offsets, usage.neighbours[row].tolist(), strict=True))
                draw_neighbourhood(painter, box.adjusted(0, 0, -_RESULT, 0), seen, states)
                painter.setBrush(states[usage.following[row]])
                painter.drawRect(QRectF(box.right() - 13, box.center().y() - 6, 12, 12))
                painter.setPen(QColor(c.muted))
                arrow = QRectF(box.right() - _RESULT, box.y(), _RESULT - 13, box.height())
                painter.drawText(arrow, centred, "→")
                below = QRectF(box.x(), box.bottom() + 1, box.width(), _COUNT)
                painter.drawText(below, centred, f"{usage.counts[row]:,}×")

    def _point(self, row: int | None) -> None:
        if row != self.row:
            self.row = row
            self.pointed.emit()
            self.viewport().update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point(self.index_at(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self._point(None)

    def focusOutEvent(self, event: object) -> None:
        self._point(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row = moved_by(event, -1 if self.row is None else self.row, self.spacing()[0], self.count)
        if row is None:
            event.ignore()
            return
        self.scroll_to(self.box_of(row))
        self._point(row)


class RuleTable(QWidget):
    shown = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.facts, self.count = label(wrap=True), label(role="muted", wrap=True)
        self.grid = NeighbourhoodGrid()
        for each in (self.facts, self.count):
            each.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setLayout(column(self.facts, self.count, self.grid, margin=8, grows=2))
        # However much there is to say, the window does not grow for it.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def hasHeightForWidth(self) -> bool:
        return False

    def showEvent(self, event: object) -> None:
        self.shown.emit()

    def show_rule(self, usage: Usage | None, facts: list[str]) -> None:
        self.grid.show_usage(usage)
        self.facts.setText(" ".join(facts))
        self.facts.setVisible(bool(facts))
        self.count.setText(
            f"It uses {len(usage.counts):,} neighbourhoods. Point at one to light its cells."
            if usage
            else ""
        )
