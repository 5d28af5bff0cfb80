"""Things as a grid of pictures, each with a few lines of text."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractListModel, QItemSelectionModel, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate

from widgets.common.controls import reserve_scroll_bar
from widgets.common.images import draw_fitted
from widgets.common.keys import is_enter
from widgets.common.theme import colours

_LEAST_WIDTH, _MARGIN, _LINES = 150, 7, 4
_PICTURE_SHARE = 0.62
"""Of the width, as height."""


class Item(NamedTuple):
    key: Hashable
    lines: tuple[str, ...]
    """The first is its name."""
    thing: Any


class _Items(QAbstractListModel):
    items: Sequence[Item] = ()

    def rowCount(self, parent: Any = None) -> int:
        return len(self.items)

    def data(self, index: Any, role: int = 0) -> str | None:
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return ", ".join(filter(None, self.items[index.row()].lines))
        return None


class _Tile(QStyledItemDelegate):
    def __init__(self, shelf: Shelf, pictures: Callable[[Any], QImage | None]) -> None:
        super().__init__(shelf)
        self._shelf, self._pictures = shelf, pictures

    def sizeHint(self, option: Any, index: Any) -> QSize:
        return self._shelf.gridSize()

    def paint(self, painter: QPainter, option: Any, index: Any) -> None:
        c, item, metrics = colours(), self._shelf.items[index.row()], option.fontMetrics
        box = QRectF(option.rect).adjusted(2, 2, -2, -2)
        is_selected = option.state & QStyle.StateFlag.State_Selected
        painter.save()
        if is_selected or option.state & QStyle.StateFlag.State_MouseOver:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(c.accent if is_selected else c.raised), 1.5))
            painter.setBrush(QColor(c.raised))
            painter.drawRoundedRect(box, 6, 6)
        box.adjust(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        line = QRectF(
            box.x(), box.bottom() - _LINES * metrics.height(), box.width(), metrics.height()
        )
        room = QRectF(box.x(), box.y(), box.width(), line.top() - box.y() - 4)
        if image := self._pictures(item.thing):
            draw_fitted(painter, image, room)
        else:
            painter.fillRect(room.adjusted(room.width() / 5, 0, -room.width() / 5, 0), c.quiescent)
        font = painter.font()
        for place, text in enumerate(filter(None, item.lines)):
            font.setBold(place == 0)
            painter.setFont(font)
            painter.setPen(QColor(c.muted if place else c.text))
            short = painter.fontMetrics().elidedText(
                text, Qt.TextElideMode.ElideRight, int(line.width())
            )
            painter.drawText(line, Qt.AlignmentFlag.AlignCenter, short)
            line.translate(0, metrics.height())
        painter.restore()


class Shelf(QListView):
    """A click selects, with Ctrl or Shift several; a double click or Enter opens."""

    opened = Signal(object)
    picked = Signal()

    def __init__(self, name: str, pictures: Callable[[Any], QImage | None]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._model, self._empty_text, self._is_filling = _Items(self), "", False
        self.setModel(self._model)
        self.setItemDelegate(_Tile(self, pictures))
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setFrameShape(QListView.Shape.NoFrame)
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setMinimumSize(_LEAST_WIDTH + 20, 40)
        reserve_scroll_bar(self)
        self.doubleClicked.connect(lambda index: self.opened.emit(self.items[index.row()].thing))
        self.selectionModel().selectionChanged.connect(self._announce)

    @property
    def items(self) -> Sequence[Item]:
        return self._model.items

    @property
    def chosen(self) -> list[Item]:
        return [self.items[index.row()] for index in self.selectedIndexes()]

    def show_items(self, items: Sequence[Item], empty_text: str, keys: Sequence[Hashable]) -> None:
        """Those with `keys` are selected; failing that, the first."""
        scrolled, self._is_filling = self.verticalScrollBar().value(), True
        self._model.beginResetModel()
        self._model.items, self._empty_text = items, empty_text
        self._model.endResetModel()
        rows = {item.key: row for row, item in enumerate(items)}
        for row in [rows[key] for key in keys if key in rows] or range(len(items[:1])):
            self.selectionModel().setCurrentIndex(
                self._model.index(row), QItemSelectionModel.SelectionFlag.Select
            )
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)
        self._is_filling = False
        self._announce()

    def resizeEvent(self, event: QResizeEvent) -> None:
        room = self.viewport().width() - 2
        width = room // max(1, room // _LEAST_WIDTH)
        text = _LINES * self.fontMetrics().height() + 2 * _MARGIN + 8
        self.setGridSize(QSize(width, int(_PICTURE_SHARE * min(width, 200)) + text))
        super().resizeEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.items:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(colours().muted))
                centred = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect(), centred, self._empty_text)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_enter(event) and self.chosen:
            self.opened.emit(self.chosen[-1].thing)
        else:
            super().keyPressEvent(event)

    def _announce(self) -> None:
        if not self._is_filling:
            self.picked.emit()
