"""Individuals as a grid of thumbnails, to inspect and to choose as parents."""

import math
from collections.abc import Callable, Collection, Sequence

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPolygonF,
)

from engine.evolution.population import Individual
from widgets.common.images import PictureSource, draw_fitted
from widgets.common.keys import moved_by
from widgets.common.scroll_grid import ScrollGrid
from widgets.common.theme import colours, faded, species_colour

_GAP, _TICK, _LABEL = 5, 17, 15


def draw_tile(
    painter: QPainter, box: QRectF, image: QImage | None, selected: bool, chosen: bool
) -> None:
    c = colours()
    painter.fillRect(
        box, QColor(c.raised if image is None or image.hasAlphaChannel() else c.quiescent)
    )
    if image:
        draw_fitted(painter, image, box)
    if selected or chosen:
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(QColor(c.text if selected else c.chosen), 2))
        painter.drawRect(box)
    if chosen:
        draw_tick(painter, box, True)


def draw_tick(painter: QPainter, tile: QRectF, ticked: bool) -> None:
    c, box = colours(), _tick_box(tile)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QColor(c.panel if ticked else c.text))
    painter.setBrush(QColor(c.chosen) if ticked else faded(c.panel, 0.85))
    painter.drawEllipse(box)
    painter.setPen(QPen(QColor(c.panel), 2) if ticked else Qt.PenStyle.NoPen)
    painter.drawPolyline(
        QPolygonF([box.center() + QPointF(x, y) for x, y in ((-4, 0), (-1, 3), (4, -3))])
    )
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)


def _tick_box(tile: QRectF) -> QRectF:
    return QRectF(tile.right() - _TICK - 1, tile.y() + 1, _TICK, _TICK)


class TileGrid(ScrollGrid):
    """A click inspects; the tick, a right or Ctrl click, or Space chooses, unless
    the workbench has taken that."""

    inspected = Signal(object)
    toggled = Signal(object)

    def __init__(self, name: str, pictures: PictureSource, empty_text: str = "") -> None:
        super().__init__(name)
        self.setMinimumSize(120, 40)
        self.individuals: Sequence[Individual] = ()
        self.is_solved: Callable[[float], bool] = lambda fitness: False
        self.is_gallery = False
        """Then the tiles fill the view, and a click chooses too."""
        self.parents: Collection[int] = ()
        """In a gallery, those that the others were bred from."""
        self._pictures, self._empty_text = pictures, empty_text
        self._selected: int | None = None
        self._chosen: Collection[int] = ()
        self._hovered: int | None = None
        self._stale: dict[int, QImage] = {}

    def show_individuals(self, individuals: Sequence[Individual]) -> None:
        self.individuals = individuals
        self.fit_scroll_bar()

    def show_marks(self, selected: int | None, chosen: Collection[int]) -> None:
        self._selected, self._chosen = selected, chosen
        self.viewport().update()

    def forget_pictures(self) -> None:
        self._stale.clear()

    @property
    def count(self) -> int:
        return len(self.individuals)

    def spacing(self) -> tuple[int, float, float]:
        width = self.viewport().width()
        height = self.viewport().height()
        count = max(1, len(self.individuals))
        if self.is_gallery:
            pitch, columns = max(
                (min(width / n, height / math.ceil(count / n)), n) for n in range(1, count + 1)
            )
            return columns, pitch, pitch
        columns = max(1, width // 54)
        return columns, width / columns, width / columns + _LABEL

    def box_of(self, index: int) -> QRectF:
        columns, across, down = self.spacing()
        row, column = divmod(index, columns)
        left = (self.viewport().width() - columns * across + _GAP) / 2
        return QRectF(
            left + column * across,
            row * down + 2 - self.verticalScrollBar().value(),
            across - _GAP,
            across - _GAP,
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        c, shown = colours(), {}
        with QPainter(self.viewport()) as painter:
            if not self.individuals:
                painter.setPen(QColor(c.muted))
                painter.drawText(
                    self.viewport().rect(),
                    Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap,
                    self._empty_text,
                )
            font = painter.font()
            font.setPixelSize(10)
            painter.setFont(font)
            for index in self.in_view():
                individual, box = self.individuals[index], self.box_of(index)
                # The last picture stays until the new one is ready, or a live run would flicker.
                if image := self._pictures(individual.genome) or self._stale.get(index):
                    shown[index] = image
                chosen = individual.id in self._chosen
                draw_tile(painter, box, image, individual.id == self._selected, chosen)
                if index == self._hovered and not chosen:
                    draw_tick(painter, box, False)
                if not self.is_gallery:
                    self._draw_label(painter, box, individual)
                elif individual.id in self.parents:
                    tag = QRectF(box.x() + 1, box.bottom() - _LABEL - 1, 44, _LABEL)
                    painter.fillRect(tag, faded(c.panel, 0.9))
                    painter.setPen(QColor(c.text))
                    painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, "parent")
        self._stale = shown

    def _draw_label(self, painter: QPainter, box: QRectF, individual: Individual) -> None:
        c = colours()
        below = QRectF(box.x(), box.bottom() + 1, box.width(), _LABEL)
        fitness = individual.fitness
        if fitness is not None:
            painter.fillRect(
                QRectF(below.x(), below.y() + 4, 7, 7), species_colour(individual.species)
            )
        painter.setPen(
            QColor(c.chosen if fitness is not None and self.is_solved(fitness) else c.muted)
        )
        painter.drawText(
            below,
            Qt.AlignmentFlag.AlignCenter,
            individual.label if fitness is None else f"{fitness:.3f}",
        )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (index := self.index_at(event.position())) != self._hovered:
            self._hovered = index
            self.viewport().update()

    def leaveEvent(self, event: object) -> None:
        self._hovered = None
        self.viewport().update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (index := self.index_at(event.position())) is not None:
            individual = self.individuals[index]
            on_tick = _tick_box(self.box_of(index)).contains(event.position())
            held = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
            self.inspected.emit(individual)
            if self.is_gallery or on_tick or held or event.button() == Qt.MouseButton.RightButton:
                self.toggled.emit(individual)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        ids = [individual.id for individual in self.individuals]
        current = ids.index(self._selected) if self._selected in ids else -1
        index = moved_by(event, current, self.spacing()[0], len(ids))
        if index is not None:
            self.scroll_to(self.box_of(index).adjusted(0, 0, 0, _LABEL))
            self.inspected.emit(self.individuals[index])
        elif event.key() == Qt.Key.Key_Space and current >= 0:
            self.toggled.emit(self.individuals[current])
        else:
            event.ignore()
