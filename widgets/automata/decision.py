"""Why one cell takes its next state: the neighbourhood that it sees, and the network's outputs."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from engine.automata.patterns import Palette
from engine.automata.wiring import Offset
from widgets.common.theme import colours, faded, state_colours

if TYPE_CHECKING:
    from engine.automata.insight.reasons import Decision


def draw_neighbourhood(
    painter: QPainter, box: QRectF, neighbours: Mapping[Offset, int], states: Sequence[QColor]
) -> None:
    """In the middle of `box`. A solid's layers are side by side, and a wall is hatched."""
    offsets = np.array([(0, 0, *offset)[-3:] for offset in neighbours])
    across = offsets[:, 2] + offsets[:, 0] * (np.ptp(offsets[:, 2]) + 2)
    places = np.column_stack([across, offsets[:, 1]])
    columns, rows = np.ptp(places, axis=0) + 1
    size, c = min(box.width() / columns, box.height() / rows, 15), colours()
    painter.setPen(QColor(c.line))
    wall = QBrush(QColor(c.muted), Qt.BrushStyle.Dense4Pattern)
    for (x, y), state in zip((places - 0.5).tolist(), neighbours.values(), strict=True):
        painter.setBrush(states[state] if state < len(states) else wall)
        painter.drawRect(
            QRectF(box.center().x() + x * size, box.center().y() + y * size, size, size)
        )


class DecisionView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Why this cell changes")
        self.setMinimumSize(120, 20)
        self.decision: Decision | None = None
        self.own_palette: Palette = ()

    def show_decision(self, decision: Decision | None) -> None:
        self.decision = decision
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        c, states, decision = colours(), state_colours(self.own_palette), self.decision
        with QPainter(self) as painter:
            painter.setPen(QColor(c.muted))
            if decision is None:
                painter.drawText(
                    self.rect(),
                    Qt.TextFlag.TextWordWrap,
                    "Point at a cell to see why it changes.",
                )
                return
            outputs = np.nan_to_num(decision.outputs, nan=-np.inf)
            winner = 0 if decision.quiescent else int(outputs.argmax())
            painter.drawText(QRectF(47, 0, 26, 45), Qt.AlignmentFlag.AlignCenter, "→")
            draw_neighbourhood(
                painter, QRectF(1, 0, 45, 45), decision.neighbours, states[: len(outputs)]
            )
            painter.setBrush(states[winner])
            painter.drawRect(QRectF(75, 12, 21, 21))
            if decision.quiescent:
                painter.setPen(QColor(c.muted))
                painter.drawText(
                    self.rect().adjusted(0, 50, 0, 0),
                    Qt.TextFlag.TextWordWrap,
                    "Empty space stays empty.",
                )
                return
            height = min(18.0, max(1.0, self.height() - 50) / len(outputs))
            ranks = outputs.argsort(kind="stable").argsort()
            font = painter.font()
            font.setPixelSize(max(7, int(height * 0.7)))
            for state, value in enumerate(decision.outputs.tolist()):
                line = QRectF(1, 50 + state * height, self.width() - 2, height - 2)
                painter.fillRect(
                    line,
                    faded(
                        c.accent if state == winner else c.line,
                        0.2 + 0.2 * ranks[state] / len(ranks),
                    ),
                )
                painter.setPen(QPen(QColor(c.line)))
                painter.setBrush(states[state])
                painter.drawRect(QRectF(line.x(), line.y(), line.height(), line.height()))
                font.setBold(state == winner)
                painter.setFont(font)
                painter.setPen(QColor(c.text if state == winner else c.muted))
                text = f"state {state}: {value:.3g}"
                painter.drawText(
                    line.adjusted(height + 3, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text
                )
