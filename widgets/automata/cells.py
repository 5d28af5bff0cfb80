"""One frame of an automaton, to look at, point at or paint on."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.automata.patterns import Cells, Palette, Pixels
from widgets.common.focus import FocusRing
from widgets.common.images import draw_fitted, fitted, frame_image, spotlight
from widgets.common.keys import direction_of, is_shifted
from widgets.common.theme import colours, faded


class CellView(QWidget):
    """Shift and the arrow keys point at cells, and Shift+Space paints."""

    pointed = Signal(object)
    """(row, column), or None."""
    painted = Signal(int, int, bool)
    """Row, column, and whether to erase."""
    clicked = Signal(int, int)
    """After `painted`, if the pointer has not moved."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setMouseTracking(True)
        FocusRing(self)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(40, 40)
        self.frame: Cells | Pixels | None = None
        self.own_palette: Palette = ()
        self.has_grid_lines = True
        self.is_pressed, self._pressed_at = False, QPointF()
        self.cell: tuple[int, int] | None = None
        self._in_view: tuple[slice, ...] | None = None
        self.wrong: Sequence[Sequence[int]] = ()
        self.boxes: Sequence[Sequence[int]] = ()
        self.lit: NDArray[np.bool_] | None = None

    def light(self, lit: NDArray[np.bool_] | None) -> None:
        """All the other cells fade."""
        self.lit = lit
        self.update()

    def show_frame(
        self,
        frame: Cells | Pixels | None,
        wrong: Sequence[Sequence[int]] = (),
        boxes: Sequence[Sequence[int]] = (),
        in_view: tuple[slice, ...] | None = None,
    ) -> None:
        """`wrong` lists (row, column) and `boxes` (top, left, rows, columns).

        `in_view` is the part that fills the widget, if not all of it.
        """
        if frame is None or self.frame is None or frame.shape != self.frame.shape:
            self.cell = None
        self.frame, self.wrong, self.boxes = frame, wrong, boxes
        self._in_view = in_view
        self.update()

    def box_of(self, top: int, left: int, rows: int = 1, columns: int = 1) -> QRectF:
        assert self.frame is not None
        down, across = self._in_view or (slice(0, side) for side in self.frame.shape[:2])
        height, width = down.stop - down.start, across.stop - across.start
        shown = fitted(width, height, QRectF(self.rect()).adjusted(2, 2, -2, -2))
        size = shown.height() / height
        x, y = left - across.start, top - down.start
        return QRectF(shown.x() + x * size, shown.y() + y * size, columns * size, rows * size)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.frame is None:
            return
        c, rows, columns = colours(), len(self.frame), self.frame.shape[1]
        with QPainter(self) as painter:
            image = frame_image(self.frame, self.own_palette)
            whole = draw_fitted(painter, image, self.box_of(0, 0, rows, columns))
            size = whole.height() / rows
            if self.lit is not None and self.lit.shape == self.frame.shape:
                painter.drawImage(whole, spotlight(self.lit))
            if size >= 7 and self.has_grid_lines:
                painter.setPen(QPen(faded(c.line, 0.55), 1))
                xs = whole.x() + size * np.arange(1, columns)
                ys = whole.y() + size * np.arange(1, rows)
                painter.drawLines(
                    [QLineF(x, whole.top(), x, whole.bottom()) for x in xs.tolist()]
                    + [QLineF(whole.left(), y, whole.right(), y) for y in ys.tolist()]
                )
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            inset, corner = size * 0.14, whole.topLeft()
            painter.setPen(QPen(QColor(c.wrong), max(1.0, size / 14)))
            inner = size - 2 * inset
            painter.drawRects(
                [
                    QRectF(
                        corner.x() + x * size + inset, corner.y() + y * size + inset, inner, inner
                    )
                    for y, x in self.wrong
                ]
            )
            painter.setPen(QPen(QColor(c.chosen), 2))
            for box in self.boxes:
                painter.drawRoundedRect(self.box_of(*box).adjusted(-2, -2, 2, 2), 3, 3)
            if self.cell:
                painter.setPen(QPen(QColor(c.text), 2))
                painter.drawRect(self.box_of(*self.cell))

    def _cell_at(self, position: QPointF) -> tuple[int, int] | None:
        if self.frame is None:
            return None
        first = self.box_of(0, 0)
        row = (position.y() - first.y()) // first.height()
        column = (position.x() - first.x()) // first.width()
        inside = 0 <= row < len(self.frame) and 0 <= column < self.frame.shape[1]
        return (int(row), int(column)) if inside else None

    def _point(self, cell: tuple[int, int] | None) -> None:
        if cell != self.cell:
            self.cell = cell
            self.pointed.emit(cell)
            self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.cell, self.is_pressed, self._pressed_at = None, True, event.position()
        self.mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.is_pressed = False
        is_still = (event.position() - self._pressed_at).manhattanLength() < 4
        if self.cell and is_still and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(*self.cell)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        before = self.cell
        self._point(self._cell_at(event.position()))
        if self.cell and event.buttons() != Qt.MouseButton.NoButton:
            # A quick stroke skips cells, so paint along the line from the last one.
            length = int(np.abs(np.subtract(self.cell, before or self.cell)).max())
            for row, column in (
                np.linspace(self.cell, before or self.cell, length + 1).round().tolist()
            ):
                self.painted.emit(
                    int(row), int(column), event.buttons() != Qt.MouseButton.LeftButton
                )

    def leaveEvent(self, event: QEvent) -> None:
        self._point(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not is_shifted(event) or self.frame is None:
            event.ignore()
        elif direction := direction_of(event):
            middle = np.subtract(self.frame.shape[:2], 1) // 2
            row, column = (
                np.add(self.cell, direction[::-1]) if self.cell else middle
            ) % self.frame.shape[:2]
            self._point((int(row), int(column)))
        elif event.key() == Qt.Key.Key_Space and self.cell:
            self.painted.emit(*self.cell, False)
            self.clicked.emit(*self.cell)
        else:
            event.ignore()
