"""Buttons that are pictures: problems, starter objects, examples."""

from collections.abc import Callable, Sequence

import numpy as np
from PIL import Image
from PySide6.QtCore import QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QToolButton

from engine.automata.patterns import SPRITES, Cells, Palette
from resources import FOLDER
from widgets.common.images import draw_fitted, frame_image
from widgets.common.theme import colours, set_icon


class Card(QToolButton):
    """`picture` is an automaton's frame, an image or the name of an icon.

    It is at least `side` pixels, and grows with the card.
    """

    def __init__(
        self,
        text: str,
        picture: Cells | QImage | str,
        side: int,
        slot: Callable[[], object],
        hint: str = "",
        own: Palette = (),
    ) -> None:
        super().__init__()
        self._picture, self._text, self._own = picture, text, own
        self.setAccessibleName(hint or text)
        self.setToolTip(hint)
        self.setProperty("card", True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self.setIconSize(QSize(side, side))
        self.clicked.connect(lambda: slot())
        if isinstance(picture, str):
            set_icon(self, picture)

    def sizeHint(self) -> QSize:
        width = max(self.iconSize().width(), self.fontMetrics().horizontalAdvance(self._text))
        return QSize(width + 6, self.iconSize().height() + 8 + self._text_height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def _text_height(self) -> int:
        return self.fontMetrics().height() + 6 if self._text else 0

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if isinstance(self._picture, str):
            return
        is_image = isinstance(self._picture, QImage)
        picture = self._picture
        image = picture if isinstance(picture, QImage) else frame_image(picture, self._own)
        spare = self.width() - self.iconSize().width()
        margin = 4 if is_image else min(max(spare / 3, 4), self.width() / 9)
        room = QRectF(self.rect()).adjusted(margin, 4, -margin, -4 - self._text_height())
        with QPainter(self) as painter:
            box = draw_fitted(painter, image, room)
            line = QRectF(0, box.bottom(), self.width(), self._text_height())
            painter.drawText(line, Qt.AlignmentFlag.AlignCenter, self._text)
            if not is_image:
                painter.setPen(QColor(colours().line))
                painter.drawRect(box)


class LivingCard(Card):
    """While it is on show, it plays a stored film of a sprite's growth, wound and healing."""

    def __init__(self, name: str, side: int, slot: Callable[[], object], first: int = 0) -> None:
        with Image.open(FOLDER / "pictures" / f"{name}-film.png") as sheet:
            self._film = np.asarray(sheet).reshape(-1, sheet.width, sheet.width)
        self._step, hint = first % len(self._film), f"Watch a {name} learn to grow and heal"
        super().__init__(name.title(), self._film[self._step], side, slot, hint, SPRITES[name])
        self._timer = QTimer(self, interval=90)
        self._timer.timeout.connect(self._next)

    def showEvent(self, event: object) -> None:
        self._timer.start()

    def hideEvent(self, event: object) -> None:
        self._timer.stop()

    def _next(self) -> None:
        self._step = (self._step + 1) % len(self._film)
        self._picture = self._film[self._step]
        self.update()


def starter_picture(name: str) -> QImage:
    return QImage(str(FOLDER / "pictures" / f"{name}.png"))


def card_grid(cards: Sequence[Card], columns: int) -> QGridLayout:
    grid = QGridLayout()
    grid.setSpacing(2)
    for index, card in enumerate(cards):
        grid.addWidget(card, *divmod(index, columns))
    for column in range(columns):
        grid.setColumnStretch(column, 1)
    return grid
