"""The development of a line of cells: its start, which can be edited, above a row for each step."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.automata.patterns import Cells
from widgets.common.focus import FocusRing
from widgets.common.images import frame_image, spotlight
from widgets.common.keys import direction_of, is_shifted
from widgets.common.theme import colours, faded

if TYPE_CHECKING:
    from engine.automata.development import Development

_STRIP, _GAP, _GUTTER, _LARGEST_CELL = 16, 5, 34, 28
_FEWEST_ROWS, _MOST_STRETCH = 24, 4


class SpaceTimeView(QWidget):
    """Shift and the arrow keys point at cells, and Shift+Space changes one in the start."""

    pointed = Signal()
    picked = Signal(int)
    start_edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Space-time diagram")
        self.setMouseTracking(True)
        FocusRing(self)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(40, 40)
        self.frames: Cells | None = None
        self.start: Cells = np.empty(0, np.uint8)
        """It is ahead of `frames` while it is being edited."""
        self.cell: tuple[int, int] | None = None
        """A step and a place."""
        self.lit: NDArray[np.bool_] | None = None
        self._step = self._rows = self._states = 0
        self._ink: int | None = None

    def show_development(self, development: Development | None) -> None:
        self.frames, self.lit = development.frames if development else None, None
        if development:
            frames, attractor = development.frames, development.attractor
            # Once it only repeats itself, a little more is enough.
            settled = sum(attractor) * 9 // 8 if attractor else len(frames)
            if self._ink is None:
                self.start, self._states = frames[0], development.problem.state_count
                self._rows = max(settled, _FEWEST_ROWS)
            self._rows = min(self._rows, len(frames))
        if self.cell and not (
            development and self.cell < (self._rows, 0) and self.cell[1] < len(self.start)
        ):
            self.cell = None
        self.update()

    def show_step(self, step: int) -> None:
        self._step = step
        self.update()

    def light(self, lit: NDArray[np.bool_] | None) -> None:
        self.lit = lit
        self.update()

    def box_of(self, step: int, place: int, steps: int = 1, places: int = 1) -> QRectF:
        across, down = self.width() - _GUTTER - 2, self.height() - _STRIP - _GAP - 4
        width, height = min(across / len(self.start), _LARGEST_CELL), down / self._rows
        width, height = min(width, max(2, _MOST_STRETCH * height)), min(height, width)
        left = _GUTTER + (across - width * len(self.start)) / 2
        top = 2 + _STRIP + _GAP
        return QRectF(left + place * width, top + step * height, places * width, steps * height)

    def start_box(self, place: int, places: int = 1) -> QRectF:
        below = self.box_of(0, place, 1, places)
        return QRectF(below.x(), 2, below.width(), _STRIP)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.frames is None:
            return
        c, cells, rows = colours(), len(self.start), self._rows
        whole, strip = self.box_of(0, 0, rows, cells), self.start_box(0, cells)
        with QPainter(self) as painter:
            painter.drawImage(strip, frame_image(self.start[None]))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, whole.height() < rows)
            painter.drawImage(whole, frame_image(self.frames[:rows]))
            if self.lit is not None:
                painter.drawImage(whole, spotlight(self.lit[:rows]))
            elif self._step < rows - 1:
                later = self.box_of(self._step + 1, 0, rows - self._step - 1, cells)
                painter.fillRect(later, faded(c.panel, 0.75))
                painter.setPen(QColor(c.text))
                painter.drawLine(later.topLeft(), later.topRight())
            painter.setPen(QColor(c.line))
            if whole.width() >= 7 * cells:
                xs = np.linspace(whole.left(), whole.right(), cells + 1).tolist()
                painter.drawLines([QLineF(x, strip.top(), x, strip.bottom()) for x in xs])
            painter.drawRects([whole, strip])
            painter.setPen(QColor(c.muted))
            for text, y in (("start", strip.top()), (f"{rows - 1}", whole.bottom() - _STRIP)):
                beside = QRectF(whole.x() - _GUTTER, y, _GUTTER - 3, _STRIP)
                painter.drawText(beside, Qt.AlignmentFlag.AlignRight, text)
            if self.cell:
                painter.setPen(QPen(QColor(c.wrong), 2))
                painter.drawRect(self.box_of(*self.cell).adjusted(-1, -1, 1, 1))

    def _cell_at(self, position: QPointF) -> tuple[int, int] | None:
        """The strip counts as step 0, and during a stroke so does all that is below it."""
        if self.frames is None:
            return None
        first = self.box_of(0, 0)
        step = max(0, int((position.y() - first.y()) // first.height())) * (self._ink is None)
        place = int((position.x() - first.x()) // first.width())
        return (step, place) if step < self._rows and 0 <= place < len(self.start) else None

    def _point(self, cell: tuple[int, int] | None) -> None:
        if cell != self.cell:
            self.cell = cell
            self.pointed.emit()
            self.update()

    def _next_state(self, place: int) -> int:
        return (int(self.start[place]) + 1) % self._states

    def _paint(self, first: int, last: int, state: int) -> None:
        self.start = self.start.copy()
        self.start[min(first, last) : max(first, last) + 1] = state
        self.start_edited.emit(self.start)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.cell = self._cell_at(event.position())
        if self.cell and event.position().y() < self.box_of(0, 0).top():
            self._ink = self._next_state(self.cell[1]) * (
                event.button() == Qt.MouseButton.LeftButton
            )
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        before = self.cell
        self._point(self._cell_at(event.position()))
        is_on_strip = self.cell and event.position().y() < self.box_of(0, 0).top()
        self.setCursor(Qt.CursorShape.CrossCursor if is_on_strip else Qt.CursorShape.ArrowCursor)
        if self.cell and self._ink is not None:
            self._paint((before or self.cell)[1], self.cell[1], self._ink)
        elif self.cell and event.buttons() != Qt.MouseButton.NoButton:
            self.picked.emit(self.cell[0])

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._ink is not None:
            self._ink = None
            self.start_edited.emit(self.start)  # the scale has held still until now

    def leaveEvent(self, event: QEvent) -> None:
        self._point(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not is_shifted(event) or self.frames is None:
            event.ignore()
        elif direction := direction_of(event):
            moved = np.add(self.cell, direction[::-1]) if self.cell else np.zeros(2, int)
            self._point((int(moved[0]) % self._rows, int(moved[1]) % len(self.start)))
        elif event.key() == Qt.Key.Key_Space and self.cell:
            self._paint(self.cell[1], self.cell[1], self._next_state(self.cell[1]))
        else:
            event.ignore()
