"""The generation's objects in one OpenGL view, with the original in the first tile."""

import time
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from engine.evolution.population import Individual
from engine.shapes.portrait import CLAY, SEED_BLUE
from engine.shapes.solids.surface import Surface
from widgets.common.keys import is_shifted, moved_by
from widgets.common.theme import colours
from widgets.common.tiles import draw_tick
from widgets.shapes.scene import Scene

SIDE = 4
_LOW_TILE, _CAPTION_ROOM = 100, 0.09
_PALE, _LIT = (214, 208, 198), (150, 60, 235)
_DEGREES_A_SECOND, _RESTING_MILLISECONDS = 24, 180


def _draw_caption(painter: QPainter, box: QRectF, caption: str) -> None:
    """In a low tile it runs up the side, where it is clear of the object."""
    painter.save()
    painter.setPen(QColor(colours().muted))
    is_low = box.height() < _LOW_TILE
    room = int(box.height() if is_low else box.width()) - 6
    caption = painter.fontMetrics().elidedText(caption, Qt.TextElideMode.ElideRight, room)
    if is_low:
        painter.translate(box.left() + 3, box.bottom())
        painter.rotate(-90)
        painter.drawText(
            QRectF(0, 0, box.height(), box.width()), Qt.AlignmentFlag.AlignHCenter, caption
        )
    else:
        painter.drawText(
            box.adjusted(0, 0, 0, -1),
            Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom,
            caption,
        )
    painter.restore()


class _Marks(QWidget):
    """Drawn by Qt over the OpenGL view, so that choosing a parent redraws no object."""

    def __init__(self, gallery: Gallery) -> None:
        super().__init__(gallery)
        self._gallery = gallery
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def paintEvent(self, event: QPaintEvent) -> None:
        c, gallery = colours(), self._gallery
        with QPainter(self) as painter:
            for tile, individual in enumerate(gallery.tiles):
                if individual is None:
                    continue
                box = gallery.box_of(tile).adjusted(2, 2, -2, -2)
                chosen = individual.id in gallery.chosen
                selected = individual.id == gallery.selected
                _draw_caption(painter, box, gallery.captions[tile])
                if chosen or selected:
                    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                    painter.setBrush(Qt.BrushStyle.NoBrush)
                    ink = QColor(c.chosen if chosen else c.muted)
                    painter.setPen(QPen(ink, 2.5 if selected else 1.2))
                    painter.drawRoundedRect(box, 8, 8)
                    draw_tick(painter, box.adjusted(0, 4, -4, 0), chosen)


class Gallery(Scene):
    inspected = Signal(object)
    toggled = Signal(object)
    pointed = Signal(int)
    """The tile that the pointer has come to rest on."""

    def __init__(self) -> None:
        super().__init__("Gallery", (SIDE, SIDE))
        self.tiles: Sequence[Individual | None] = ()
        self.captions: Sequence[str] = ()
        self.selected: int | None = None
        self.chosen: Collection[int] = ()
        self._figures = [
            self.add_figure(tile, CLAY if tile else SEED_BLUE) for tile in range(SIDE * SIDE)
        ]
        self._marks = _Marks(self)
        self._turner = QTimer(self, interval=33)
        self._turner.timeout.connect(self._turn_on)
        self._turned_at = 0.0
        self.surfaces: Sequence[Surface | None] = ()
        self.pointed_tile: int | None = None
        self._lit_tile: int | None = None
        self._pointer = QTimer(self, singleShot=True, interval=_RESTING_MILLISECONDS)
        self._pointer.timeout.connect(lambda: self.pointed.emit(self.pointed_tile))
        self.restyle()

    def show_objects(
        self,
        tiles: Sequence[Individual | None],
        surfaces: Sequence[Surface | None],
        captions: Sequence[str],
    ) -> None:
        self.tiles, self.surfaces, self.captions = tiles, surfaces, captions
        self._lit_tile = None
        for tile, figure in enumerate(self._figures):
            surface = surfaces[tile] if tile < len(surfaces) else None
            figure.show(surface)
            if surface:
                centre, radius = surface.framing()
                self.frame(
                    tile, centre - (0, 0, _CAPTION_ROOM * radius), (1 + _CAPTION_ROOM) * radius
                )
        self.redraw()
        self.plotter.repaint()  # before the large view, which would delay it
        self._marks.update()

    def light(self, tile: int, surface: Surface, shares: NDArray[np.floating]) -> None:
        """Tint each vertex of the tile that is pointed at by its share."""
        if tile == self.pointed_tile and any(surface is each for each in self.surfaces):
            self._lit_tile = tile
            self._figures[tile].show(
                surface, np.add(_PALE, shares[:, None] * np.subtract(_LIT, _PALE))
            )
            self.redraw()

    def _point_at(self, tile: int | None) -> None:
        if tile != self.pointed_tile:
            self.pointed_tile = tile
            (self._pointer.stop if tile is None else self._pointer.start)()
            if (lit := self._lit_tile) is not None:
                self._lit_tile = None
                self._figures[lit].show(self.surfaces[lit])
                self.redraw()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent) and event.type() == QEvent.Type.MouseMove:
            is_free = event.buttons() == Qt.MouseButton.NoButton
            self._point_at(self._tile_at(event.position()) if is_free else None)
        elif event.type() == QEvent.Type.Leave:
            self._point_at(None)
        return super().eventFilter(watched, event)

    def skip_back_faces(self, skipping: bool) -> None:
        """Those of a closed object are never seen, and take much of the time in software."""
        for figure in self._figures:
            figure.skip_back_faces(skipping)

    def show_marks(self, selected: int | None, chosen: Collection[int]) -> None:
        if (selected, {*chosen}) != (self.selected, self.chosen):
            self.selected, self.chosen = selected, {*chosen}
            self._marks.update()

    def keep_turning(self, turning: bool) -> None:
        self._turned_at = time.monotonic()
        (self._turner.start if turning else self._turner.stop)()

    def _turn_on(self) -> None:
        before, self._turned_at = self._turned_at, time.monotonic()
        if self.isVisible():
            self.turn(_DEGREES_A_SECOND * min(self._turned_at - before, 0.3))

    def box_of(self, tile: int) -> QRectF:
        width, height = self.plotter.width() / SIDE, self.plotter.height() / SIDE
        return QRectF(tile % SIDE * width, tile // SIDE * height, width, height)

    def resizeEvent(self, event: object) -> None:
        self._marks.setGeometry(self.rect())
        super().resizeEvent(event)

    def _tile_at(self, position: QPointF) -> int | None:
        tiles = range(len(self.tiles))
        return next((tile for tile in tiles if self.box_of(tile).contains(position)), None)

    def clicked(self, event: QMouseEvent) -> None:
        tile = self._tile_at(event.position())
        if tile is not None and (individual := self.tiles[tile]):
            self.inspected.emit(individual)
            if event.button() == Qt.MouseButton.LeftButton:
                self.toggled.emit(individual)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        ids = [individual and individual.id for individual in self.tiles]
        current = ids.index(self.selected) if self.selected and self.selected in ids else 0
        tile = moved_by(event, current, SIDE, len(ids))
        if tile is not None and not is_shifted(event):
            self.inspected.emit(self.tiles[tile] or self.tiles[1])
        elif event.key() == Qt.Key.Key_Space and ids and self.tiles[current]:
            self.toggled.emit(self.tiles[current])
        else:
            super().keyPressEvent(event)
