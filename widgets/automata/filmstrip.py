"""Every step of a development at once: its frame, its score, the best step and the attractor."""

import math
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QWidget

from widgets.common.images import draw_fitted, painted_image
from widgets.common.theme import colours

if TYPE_CHECKING:
    from engine.automata.development import Attractor, Development

_MOST_FRAMES = 32
_SCORE_HEIGHT, _GAP, _LARGEST = 4, 3, 44
_MARGINS = _SCORE_HEIGHT + 2 * _GAP
_ONE_ROW_WIDTH, _TWO_ROW_HEIGHT = 900, 560


class Filmstrip(QWidget):
    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Filmstrip")
        self.setMinimumHeight(16)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setToolTip(
            "<p>The bar under each step is its score. The best step has a green frame, and the "
            "steps that repeat for ever have a line above them.</p>"
        )
        self._development: Development | None = None
        self.attractor: Attractor | None = None
        self._images: dict[int, QImage] = {}
        self._step = 0

    def show_development(self, development: Development | None) -> None:
        self._development, self._images = development, {}
        if development:
            self.attractor, count = development.attractor, len(development.frames)
            stride = math.ceil(count / _MOST_FRAMES)
            # Of a long development every few steps are shown, always including the best.
            steps = range(development.best_step % stride, count, stride)
            self._images = {
                step: painted_image(development.thumbnail(step), development.problem)
                for step in steps
            }
        self.update()

    def show_step(self, step: int) -> None:
        before, self._step = self._step, step
        for each in (before, step) if self._images else ():
            self.update(self.box_of(each).toAlignedRect().adjusted(-2, -2, 2, 2))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self.show_development(self._development)

    def _grid(self) -> tuple[int, float]:
        is_flat = self.width() > _ONE_ROW_WIDTH or self.window().height() < _TWO_ROW_HEIGHT
        columns = _MOST_FRAMES if is_flat else _MOST_FRAMES // 2
        return columns, self.width() / columns

    def _row_height(self) -> float:
        return self.height() / (_MOST_FRAMES // self._grid()[0])

    def sizeHint(self) -> QSize:
        columns, pitch = self._grid()
        return QSize(0, math.ceil((min(pitch, _LARGEST) + _MARGINS) * (_MOST_FRAMES // columns)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit()

    def fit(self) -> None:
        """To its own width and the window's height. As a minimum, two rows would stop the window
        from shrinking to where they fold into one."""
        self.setMaximumHeight(self.sizeHint().height())

    def box_of(self, step: int) -> QRectF:
        distances = [abs(each - step) for each in self._images]
        return self._box_at(distances.index(min(distances)))

    def _box_at(self, place: int) -> QRectF:
        columns, pitch = self._grid()
        row, column = divmod(place, columns)
        side = min(pitch, _LARGEST, self._row_height() - _MARGINS) - _GAP
        return QRectF(
            column * pitch + (pitch - side) / 2, row * self._row_height() + _GAP + 2, side, side
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        development, attractor, c = self._development, self.attractor, colours()
        if development is None:
            return
        with QPainter(self) as painter:
            for place, (step, image) in enumerate(self._images.items()):
                box = self._box_at(place)
                if not box.adjusted(-4, -6, 4, 8).intersects(event.rect()):
                    continue
                painter.fillRect(box, QColor(c.quiescent))
                draw_fitted(painter, image, box)
                if not math.isnan(score := float(development.scores[step])):
                    bar = QRectF(box.x(), box.bottom() + 2, box.width(), _SCORE_HEIGHT - 1)
                    painter.fillRect(bar, QColor(c.raised))
                    bar.setWidth(bar.width() * score)
                    painter.fillRect(
                        bar, QColor(c.chosen if development.problem.is_solved(score) else c.muted)
                    )
                if attractor and attractor.first_step <= step < sum(attractor):
                    painter.fillRect(
                        QRectF(box.x() - 2, box.y() - 4, box.width() + 4, 2), QColor(c.negative)
                    )
            if not math.isnan(development.fitness):
                painter.setPen(QPen(QColor(c.chosen), 2))
                painter.drawRect(self.box_of(development.best_step))
            if self._step != development.best_step or math.isnan(development.fitness):
                painter.setPen(QPen(QColor(c.text), 2))
                painter.drawRect(self.box_of(self._step))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._images:
            self.picked.emit(
                min(
                    self._images,
                    key=lambda s: (self.box_of(s).center() - event.position()).manhattanLength(),
                )
            )
