"""Buttons that are pictures: problems, starter objects, examples."""

from collections.abc import Callable, Sequence
from functools import cache

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QToolButton

from engine.automata.patterns import Cells, Palette
from engine.automata.problems import Problem
from resources import FOLDER
from widgets.common.films import Film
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
        picture = self._picture
        image = picture if isinstance(picture, QImage) else frame_image(picture, self._own)
        is_image = image.hasAlphaChannel()  # of an object, which needs no frame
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
    """It plays a stored film of the problem's solution."""

    def __init__(
        self, problem: Problem, text: str, side: int, slot: Callable[[], object], first: int = 0
    ) -> None:
        super().__init__(text, QImage(), side, slot, problem.title)
        film = Film(self)
        film.moved.connect(self._show)
        self._picture = film.play(problem, first)

    def _show(self, image: QImage) -> None:
        self._picture = image
        self.update()


@cache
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
