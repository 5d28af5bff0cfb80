"""A painted grid that scrolls, of which only what is in view is drawn."""

import math

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from widgets.common.controls import reserve_scroll_bar
from widgets.common.focus import FocusRing


class ScrollGrid(QAbstractScrollArea):
    """A subclass says how many places it has, how they are spaced, and where each is drawn."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        FocusRing(self)
        reserve_scroll_bar(self)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.viewport().setMouseTracking(True)
        self.viewport().setAutoFillBackground(False)

    @property
    def count(self) -> int:
        raise NotImplementedError

    def spacing(self) -> tuple[int, float, float]:
        """Columns, and the distances between places across and down."""
        raise NotImplementedError

    def box_of(self, index: int) -> QRectF:
        raise NotImplementedError

    def in_view(self) -> range:
        (columns, _, down), top = self.spacing(), self.verticalScrollBar().value()
        end = math.ceil((top + self.viewport().height()) / down) * columns
        return range(int(top / down) * columns, min(end, self.count))

    def index_at(self, position: QPointF) -> int | None:
        return next((each for each in self.in_view() if self.box_of(each).contains(position)), None)

    def fit_scroll_bar(self) -> None:
        (columns, _, down), bar = self.spacing(), self.verticalScrollBar()
        height = self.viewport().height()
        bar.setRange(0, int(math.ceil(self.count / columns) * down - height))
        bar.setPageStep(height)
        bar.setSingleStep(20)
        self.viewport().update()

    def scroll_to(self, box: QRectF) -> None:
        bar, below = self.verticalScrollBar(), max(box.bottom() - self.viewport().height(), 0)
        bar.setValue(int(bar.value() + min(box.top(), 0) + below))

    def resizeEvent(self, event: object) -> None:
        self.fit_scroll_bar()
