"""One theme, light or dark, for Qt, pyqtgraph and VTK alike."""

from functools import cache
from string import Template
from typing import NamedTuple

import numpy as np
import qtawesome
from numpy.typing import NDArray
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QColor, QPalette
from PySide6.QtWidgets import QAbstractButton, QApplication

from engine.automata.patterns import Palette
from engine.automata.pictures import palette_with
from resources import FOLDER


class Colours(NamedTuple):
    window: str
    panel: str
    raised: str
    line: str
    text: str
    muted: str
    accent: str
    chosen: str
    """A parent, and the best of anything."""
    wrong: str
    quiescent: str
    positive: str
    negative: str
    changed: str


DARK = Colours(
    "#14161b", "#1d2027", "#2a2e38", "#393f4c", "#e6e9ef", "#9aa3b3",
    "#5aa9f5", "#4fd6a8", "#ff7a90", "#101217", "#5aa9f5", "#f5a04a", "#d9a8ff",
)  # fmt: skip
LIGHT = Colours(
    "#e9ecf1", "#fbfcfd", "#e9edf3", "#c6cdd8", "#1f242d", "#5b6576",
    "#1668c4", "#078a62", "#d61f5a", "#e3e8ef", "#2074cf", "#d9730d", "#8a3fd1",
)  # fmt: skip
SPECIES_COLOURS = 63
_current = DARK
_ICON_NAME, _ICON_INK = "iconName", "iconInk"


def colours() -> Colours:
    """Not asked of Qt, as each call into it hands the GIL to a busy worker."""
    return _current


def faded(colour: str | QColor, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


@cache
def _species_colour(index: int) -> QColor:
    return QColor.fromHslF(index * 0.618034 % 1, 0.45, (0.45, 0.6, 0.72)[index % 3])


def species_colour(species: int) -> QColor:
    return _species_colour(species % SPECIES_COLOURS)


def state_palette(own: Palette = ()) -> NDArray[np.uint8]:
    """(states, RGB), with a pattern's `own` colours where it has them."""
    return palette_with(own, palette_with((colours().quiescent,)))


def state_colours(own: Palette = ()) -> list[QColor]:
    return [QColor(*colour) for colour in state_palette(own).tolist()]


def set_icon(owner: QAction | QAbstractButton, name: str) -> None:
    """A Material Design icon that follows the theme."""
    c = colours()
    ink = c.panel if owner.property("primary") else c.text
    if (owner.property(_ICON_NAME), owner.property(_ICON_INK)) != (name, ink):
        owner.setProperty(_ICON_NAME, name)
        owner.setProperty(_ICON_INK, ink)
        owner.setIcon(qtawesome.icon(f"mdi6.{name}", color=ink, color_disabled=c.line))


def make_primary(button: QAbstractButton, source: QAction) -> None:
    for owner in (button, source):
        owner.setProperty("primary", True)
    set_icon(source, source.property(_ICON_NAME))
    # Wide enough for Run to become Pause, in bold and beside its icon, without moving the rest.
    button.setMinimumWidth(button.fontMetrics().horizontalAdvance("Pause") * 5 // 4 + 46)


def system_is_dark() -> bool:
    return QApplication.styleHints().colorScheme() != Qt.ColorScheme.Light


def apply_theme(dark: bool) -> None:
    global _current
    c = _current = DARK if dark else LIGHT
    role = QPalette.ColorRole
    palette = QPalette(QColor(c.raised), QColor(c.window))
    for colour, roles in (
        (c.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (c.panel, (role.Base, role.HighlightedText)),
        (c.raised, (role.AlternateBase, role.ToolTipBase)),
        (c.accent, (role.Highlight, role.Link, role.Accent)),
        (c.muted, (role.PlaceholderText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, faded(c.muted, 0.6))
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    application.setPalette(palette)
    style = Template((FOLDER / "style.qss").read_text(encoding="utf-8"))
    application.setStyleSheet(style.substitute(c._asdict(), tick=(FOLDER / "tick.svg").as_posix()))
    for window in application.topLevelWidgets():
        owners: list[QAction | QAbstractButton] = [*window.findChildren(QAction)]
        for owner in [*owners, *window.findChildren(QAbstractButton)]:
            if name := owner.property(_ICON_NAME):
                set_icon(owner, name)
