"""A print's first layer from above, with the point that its weight is over."""

import numpy as np
from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from engine.shapes.printing.footing import FirstLayer
from widgets.common.theme import colours

_SIDE, _MARGIN = 72, 6


class FirstLayerView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("First layer")
        self.setToolTip("The first layer from above. The cross is under the centre of mass")
        self.setFixedWidth(_SIDE)
        self.setMaximumHeight(_SIDE)
        self.layer: FirstLayer | None = None

    def sizeHint(self) -> QSize:
        return QSize(_SIDE, _SIDE)

    def show_layer(self, layer: FirstLayer | None) -> None:
        self.layer = layer
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if (layer := self.layer) is None:
            return
        c, everything = colours(), np.vstack([layer.centre, *layer.outlines])
        middle = (everything.min(axis=0) + everything.max(axis=0)) / 2
        # Slivers are to look small, so the picture spans at least a third of the height.
        span = max(np.ptp(everything, axis=0).max(), layer.height / 3)
        scale = (min(self.width(), self.height()) - 2 * _MARGIN) / span * np.array([1, -1])
        path = QPainterPath()
        for outline in layer.outlines:
            path.addPolygon(
                QPolygonF([QPointF(*xy) for xy in ((outline - middle) * scale).tolist()])
            )
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(c.quiescent))
            painter.drawRoundedRect(self.rect(), 6, 6)
            painter.translate(self.width() / 2, self.height() / 2)
            ink = QColor(c.chosen if layer.stands else c.wrong)
            painter.setPen(QPen(ink, 1))
            painter.setBrush(ink)
            painter.drawPath(path)
            painter.setPen(QPen(QColor(c.text), 1.5))
            centre = QPointF(*(layer.centre - middle) * scale)
            for arm in (QPointF(4, 0), QPointF(0, 4)):
                painter.drawLine(centre - arm, centre + arm)
