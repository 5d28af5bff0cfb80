"""Buttons that are pictures: problems, starter objects, examples."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QEvent, QRectF, QSize, Qt
from PySide6.QtGui import QIcon, QImage, QPainter, QPixmap
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QToolButton

from engine.automata.patterns import Cells
from engine.automata.problems import Problem
from resources import FOLDER
from widgets.images import draw_fitted, frame_image
from widgets.theme import set_icon


class Card(QToolButton):
    """`picture` is an automaton's frame, an image or the name of an icon."""

    def __init__(
        self,
        text: str,
        picture: Cells | QImage | str,
        side: int,
        slot: Callable[[], object],
        hint: str = "",
    ) -> None:
        super().__init__()
        self._picture = picture
        self.setText(text)
        self.setAccessibleName(hint or text)
        self.setToolTip(hint)
        self.setProperty("card", True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self.setToolButtonStyle(
            Qt.ToolButtonStyle.ToolButtonTextUnderIcon
            if text
            else Qt.ToolButtonStyle.ToolButtonIconOnly
        )
        self.setIconSize(QSize(side, side))
        self.clicked.connect(lambda: slot())
        self._draw()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and isinstance(self._picture, np.ndarray):
            self._draw()
        super().changeEvent(event)

    def _draw(self) -> None:
        if isinstance(self._picture, str):
            set_icon(self, self._picture)
            return
        pixmap = QPixmap(self.iconSize() * 3)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            image = (
                self._picture if isinstance(self._picture, QImage) else frame_image(self._picture)
            )
            draw_fitted(painter, image, QRectF(pixmap.rect()))
        self.setIcon(QIcon(pixmap))


def starter_picture(name: str) -> QImage:
    return QImage(str(FOLDER / "pictures" / f"{name}.png"))


def emblem_of(problem: Problem) -> Cells:
    """The target; for replication, three copies of it."""
    cells = problem.pattern.cells
    if problem.goal == "morphogenesis":
        return np.pad(cells, 1) if cells.ndim == 3 else cells
    return np.kron(np.array([[1, 1], [1, 0]], np.uint8), np.pad(cells, (0, 1)))[:-1, :-1].astype(
        np.uint8
    )


def card_grid(cards: Sequence[Card], columns: int) -> QGridLayout:
    grid = QGridLayout()
    grid.setSpacing(2)
    for index, card in enumerate(cards):
        grid.addWidget(card, *divmod(index, columns))
    for column in range(columns):
        grid.setColumnStretch(column, 1)
    return grid
