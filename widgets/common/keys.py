"""What a key means, the same in every view."""

import sys

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractSpinBox, QLineEdit

IS_MAC = sys.platform == "darwin"
# On macOS, Qt's Ctrl is Command and its Alt is Option.
_ON_MAC = {
    "Ctrl+Space": "Ctrl+Alt+P",  # Spotlight
    "Ctrl+H": "Ctrl+Shift+H",  # Hide
    "Ctrl+M": "Ctrl+Alt+R",  # Minimise
    "Ctrl+.": "Ctrl+Shift+N",  # Cancel
    "F9": "Ctrl+Alt+S",  # Mission Control
    "Alt+Left": "Ctrl+Alt+Left",  # by words, in any field
    "Alt+Right": "Ctrl+Alt+Right",
    "Delete": "Backspace",  # the key that a Mac labels Delete
}
_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


def shortcut_for(keys: str) -> QKeySequence:
    """`keys` as on Linux and Windows; macOS gets others for those it has taken."""
    return QKeySequence(_ON_MAC.get(keys, keys) if IS_MAC else keys)


def shortcut_text(keys: str) -> str:
    """What to tell a person to press, as this system writes it."""
    return shortcut_for(keys).toString(QKeySequence.SequenceFormat.NativeText)


def direction_of(event: QKeyEvent) -> tuple[int, int] | None:
    """Across and down, for an arrow key."""
    return _ARROWS.get(Qt.Key(event.key()))


def moved_by(event: QKeyEvent, index: int, columns: int, count: int) -> int | None:
    """Where an arrow key, Home or End leads in a grid; None for any other key."""
    if direction := direction_of(event):
        index += direction[0] + direction[1] * columns
    elif event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End):
        index = count if event.key() == Qt.Key.Key_End else 0
    else:
        return None
    return min(max(index, 0), count - 1) if count else None


def zoom_of(event: QKeyEvent) -> float | None:
    return {"+": 1.25, "=": 1.25, "-": 0.8}.get(event.text())


def is_shifted(event: QKeyEvent) -> bool:
    return bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)


def is_enter(event: QKeyEvent) -> bool:
    return event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not event.isAutoRepeat()


def is_window_shortcut(field: QObject, event: QEvent) -> bool:
    """Whether a number's box is about to take one of the window's shortcuts as an editing key."""
    if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride):
        return False
    if event.key() == Qt.Key.Key_Space:
        return isinstance(field, QAbstractSpinBox | QLineEdit)
    is_held = event.modifiers() == Qt.KeyboardModifier.ControlModifier
    return is_held and event.key() in map(ord, "DEKU")
