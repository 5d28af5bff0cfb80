"""A small map of each chemical."""

import html
from collections.abc import Sequence, Set

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from widgets.common.images import signed_image
from widgets.common.theme import colours


class ChemicalMaps(QWidget):
    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Chemicals")
        self.setMouseTracking(True)
        self.setMinimumSize(60, 20)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.maps: NDArray[np.float32] | None = None
        self._names: Sequence[str] = ()
        self._silent: Set[int] = set()

    def show_chemicals(
        self,
        maps: NDArray[np.float32] | None,
        names: Sequence[str] = (),
        silent: Set[int] = frozenset(),
    ) -> None:
        """`maps` is (rows, columns, chemicals)."""
        self.maps, self._names, self._silent = maps, names, silent
        self.update()

    def box_of(self, chemical: int) -> QRectF:
        assert self.maps is not None
        (height, width, _), across, scale = self.maps.shape, *self._arrangement()
        row, column = divmod(chemical, across)
        return QRectF(
            *(scale * n for n in (column * (width + 1), row * (height + 1), width, height))
        )

    def _arrangement(self) -> tuple[int, float]:
        """How many go across for them to be largest, and the pixels in a cell."""
        assert self.maps is not None
        height, width, count = self.maps.shape
        room_across, room_down = self.width() / (width + 1), self.height() / (height + 1)
        scales = {n: min(room_across / n, room_down / (count // n)) for n in (4, 8, count)}
        return max(scales.items(), key=lambda each: each[1])

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.maps is None:
            return
        (height, width, _), (across, scale) = self.maps.shape, self._arrangement()
        apart = np.pad(self.maps, ((0, 1), (0, 1), (0, 0)), constant_values=np.nan)
        sheet = apart.reshape(height + 1, width + 1, -1, across).transpose(2, 0, 3, 1)
        image = signed_image(sheet.reshape(-1, across * (width + 1)))
        with QPainter(self) as painter:
            painter.drawImage(QRectF(0, 0, scale * image.width(), scale * image.height()), image)
            painter.setPen(QPen(QColor(colours().wrong), 2))
            for box in map(self.box_of, self._silent):
                painter.drawLine(box.topLeft(), box.bottomRight())
                painter.drawLine(box.topRight(), box.bottomLeft())

    def _chemical_at(self, position: QPointF) -> int | None:
        chemicals = range(len(self._names))
        return next((each for each in chemicals if self.box_of(each).contains(position)), None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        chemical, text = self._chemical_at(event.position()), ""
        if chemical is not None:
            verb = "let cells sense it again" if chemical in self._silent else "silence it"
            name = html.escape(self._names[chemical])
            text = f"<nobr>{name}: blue above 0, orange below.<br>Click to {verb}.</nobr>"
        QToolTip.showText(event.globalPosition().toPoint(), text, self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (chemical := self._chemical_at(event.position())) is not None:
            self.picked.emit(chemical)
