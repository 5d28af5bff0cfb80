"""One theme, light or dark, for Qt, pyqtgraph and VTK alike."""

from typing import NamedTuple

import numpy as np
import qtawesome
from numpy.typing import NDArray
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QColor, QPalette
from PySide6.QtWidgets import QAbstractButton, QApplication

from engine.automata.patterns import STATE_COLOURS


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


DARK = Colours(
    "#14161b", "#1d2027", "#2a2e38", "#393f4c", "#e6e9ef", "#9aa3b3",
    "#5aa9f5", "#4fd6a8", "#ff7a90", "#101217", "#5aa9f5", "#f5a04a",
)  # fmt: skip
LIGHT = Colours(
    "#e9ecf1", "#fbfcfd", "#e9edf3", "#c6cdd8", "#1f242d", "#5b6576",
    "#1668c4", "#078a62", "#d61f5a", "#e3e8ef", "#2074cf", "#d9730d",
)  # fmt: skip
SPECIES_COLOURS = 63
_ICON_NAME, _ICON_INK = "iconName", "iconInk"


def colours() -> Colours:
    return DARK if QApplication.palette().window().color().lightness() < 128 else LIGHT


def faded(colour: str | QColor, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def species_colour(species: int) -> QColor:
    return QColor.fromHslF(
        species % SPECIES_COLOURS * 0.618034 % 1, 0.45, (0.45, 0.6, 0.72)[species % 3]
    )


def state_colours() -> list[QColor]:
    return [QColor(colour) for colour in (colours().quiescent, *STATE_COLOURS[1:])]


def state_palette() -> NDArray[np.uint8]:
    return np.array([(c.red(), c.green(), c.blue()) for c in state_colours()], np.uint8)


def set_icon(owner: QAction | QAbstractButton, name: str) -> None:
    """A Material Design icon that follows the theme."""
    c = colours()
    ink = c.panel if owner.property("primary") else c.text
    if (owner.property(_ICON_NAME), owner.property(_ICON_INK)) != (name, ink):
        owner.setProperty(_ICON_NAME, name)
        owner.setProperty(_ICON_INK, ink)
        owner.setIcon(qtawesome.icon(f"mdi6.{name}", color=ink, color_disabled=c.line))


def system_is_dark() -> bool:
    return QApplication.styleHints().colorScheme() != Qt.ColorScheme.Light


def apply_theme(dark: bool) -> None:
    c, role = DARK if dark else LIGHT, QPalette.ColorRole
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
    application.setStyleSheet(_STYLE.format(**c._asdict()))
    for window in application.topLevelWidgets():
        owners: list[QAction | QAbstractButton] = [*window.findChildren(QAction)]
        for owner in [*owners, *window.findChildren(QAbstractButton)]:
            if name := owner.property(_ICON_NAME):
                set_icon(owner, name)


_STYLE = """
QToolBar {{ border: 0; padding: 3px 6px; spacing: 3px; background: {window}; }}
QToolBar::separator {{ background: {line}; width: 1px; margin: 5px 6px; }}
QMenuBar, QStatusBar {{ background: {window}; }}
QStatusBar::item {{ border: 0; }}
QToolTip {{ background: {raised}; color: {text}; border: 1px solid {line}; padding: 4px; }}
QToolButton, QPushButton {{ border: 1px solid transparent; border-radius: 6px; padding: 3px 5px; }}
QPushButton {{ background: {raised}; padding: 4px 10px; }}
QToolButton:hover, QToolButton:checked {{ background: {raised}; }}
QPushButton:hover, QToolButton:checked {{ border-color: {line}; }}
QToolButton:focus, QPushButton:focus {{ border-color: {accent}; }}
*[primary="true"], QToolButton[primary="true"]:hover {{ background: {accent}; color: {panel}; font-weight: 600; }}
*[primary="true"]:focus {{ border-color: {text}; }}
*[primary="true"]:disabled {{ background: {raised}; color: {muted}; }}
QToolButton[card="true"] {{ padding: 3px 0; }}
QToolButton[card="true"]:checked {{ border-color: {accent}; }}
QFrame#panel, QTabWidget::pane {{ background: {panel}; border: 0; border-radius: 8px; }}
QFrame#banner {{ background: {raised}; border-radius: 6px; border-left: 4px solid {accent}; }}
QFrame#banner[trouble="true"] {{ border-left-color: {wrong}; }}
QScrollArea, QScrollArea > QWidget > QWidget#content {{ background: transparent; border: 0; }}
QSplitter::handle {{ background: transparent; }}
QTabBar::tab {{ padding: 4px 10px; color: {muted}; border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {text}; border-bottom-color: {accent}; }}
QLabel[role="title"] {{ font-size: 19pt; font-weight: 600; }}
QLabel[role="heading"] {{ font-weight: 600; }}
QLabel[role="muted"] {{ color: {muted}; }}
QLabel[role="good"] {{ color: {chosen}; font-weight: 600; }}
QCheckBox::indicator:unchecked {{ border: 1px solid {muted}; border-radius: 2px; width: 12px; height: 12px; }}
QSlider::groove:horizontal {{ height: 4px; background: {line}; border-radius: 2px; }}
QSlider::handle:horizontal {{ background: {accent}; width: 14px; margin: -5px 0; border-radius: 7px; }}
QSlider::handle:horizontal:focus {{ background: {text}; }}
QSlider::handle:horizontal:disabled {{ background: {line}; }}
QProgressBar {{ background: {raised}; border: 0; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {accent}; border-radius: 3px; }}
QScrollBar {{ background: transparent; width: 9px; height: 9px; }}
QScrollBar::handle {{ background: {line}; border-radius: 4px; min-width: 24px; min-height: 24px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent; }}
"""
