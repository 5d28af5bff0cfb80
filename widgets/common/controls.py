"""Small controls and containers, made the same way everywhere."""

import html
from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractScrollArea,
    QAbstractSpinBox,
    QApplication,
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QSplitter,
    QToolButton,
    QVBoxLayout,
    QWidget,
    QWidgetAction,
)
from superqt import QElidingLabel

from widgets.common.keys import shortcut_for, shortcut_text
from widgets.common.theme import set_icon

STRETCH = None
Item = QWidget | QLayout | None
Actions = list[QAction | None]
"""None is a separator."""
NARROW = 1000
"""Below this many pixels, a window puts away what it can."""


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Always plain text, so that a name in it is never taken for markup."""
    result = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    result.setProperty("role", role)
    return result


class Caption(QElidingLabel):
    """One line that shortens itself rather than widening its panel."""

    def __init__(self, role: str = "muted") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setEllipsesWidth(0)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setAccessibleName(text)  # or a screen reader gets the shortened text
        self.setToolTip(f"<p>{html.escape(text)}</p>" if text else "")

    def clear(self) -> None:
        self.setText("")  # superqt would keep the text, and show it again on a resize

    def minimumSizeHint(self) -> QSize:
        return QLabel.minimumSizeHint(self)  # superqt's is a pixel taller


def action(
    owner: QWidget,
    text: str,
    slot: Callable[[], object],
    shortcut: str = "",
    icon: str = "",
    checkable: bool = False,
) -> QAction:
    """A shortcut after a tab in `text` is only shown; its key is handled where it has a meaning."""
    result = QAction(text, owner, checkable=checkable)
    result.setShortcut(shortcut_for(shortcut))
    name, _, key = text.replace("&", "").partition("\t")
    key = key or shortcut_text(shortcut)
    if name != "Quit":  # macOS would take Settings for the application's preferences
        result.setMenuRole(QAction.MenuRole.NoRole)
    result.setIconText(name.rstrip("…"))
    result.setToolTip(f"{name} ({key})" if key else name)
    result.triggered.connect(_confirm_typing)
    result.triggered.connect(lambda: slot())
    if icon:
        set_icon(result, icon)
    return result


def _confirm_typing() -> None:
    """A shortcut or a toolbar leaves the focus in a number that Enter has not yet confirmed."""
    if isinstance(box := QApplication.focusWidget(), QAbstractSpinBox):
        box.interpretText()


def tool_button(source: QAction, with_text: bool = False) -> QToolButton:
    button = QToolButton()
    button.setDefaultAction(source)
    button.setAccessibleName(source.iconText())
    if with_text:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return button


def popup_button(name: str, content: QWidget) -> QToolButton:
    """For settings that are seldom wanted, where a fold would move other controls."""
    button = tool_button(action(content, name, lambda: None, icon="dots-horizontal"))
    menu = QMenu(button)
    holder = QWidgetAction(menu)
    holder.setDefaultWidget(widget_of(column(content, margin=8)))
    menu.addAction(holder)
    button.clicked.connect(lambda: menu.popup(button.mapToGlobal(button.rect().bottomLeft())))
    return button


def push_button(text: str, slot: Callable[[], object], primary: bool = False) -> QPushButton:
    button = QPushButton(text, autoDefault=False)
    button.setProperty("primary", primary)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # or Space and Enter would press it again
    button.clicked.connect(_confirm_typing)
    button.clicked.connect(lambda: slot())
    return button


def named[Widget: QWidget](widget: Widget, name: str) -> Widget:
    """The name that a screen reader gives it."""
    widget.setAccessibleName(name)
    return widget


def slider(name: str, most: int, value: int = 0) -> QSlider:
    result = named(QSlider(Qt.Orientation.Horizontal), name)
    result.setMaximum(most)
    result.setValue(value)
    result.setPageStep(max(1, most // 10))
    return result


def _filled(layout: QBoxLayout, items: tuple[Item, ...], margin: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(6)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(
                item, int(isinstance(item, Caption) and isinstance(layout, QHBoxLayout))
            )
    return layout


def row(*items: Item, margin: int = 0) -> QBoxLayout:
    return _filled(QHBoxLayout(), items, margin)


def column(*items: Item, margin: int = 0, grows: int | None = None) -> QBoxLayout:
    """`grows` is the position of the item that takes the spare height."""
    layout = _filled(QVBoxLayout(), items, margin)
    if grows is not None:
        layout.setStretch(grows, 1)
    return layout


def widget_of(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def panel(*items: Item, grows: int | None = None) -> QFrame:
    frame = QFrame()
    frame.setObjectName("panel")
    frame.setLayout(column(*items, margin=8, grows=grows))
    return frame


def reserve_scroll_bar(area: QAbstractScrollArea) -> None:
    """The bar is blank until it is needed, so that its coming moves nothing."""
    area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
    bar = area.verticalScrollBar()
    bar.setEnabled(False)
    bar.rangeChanged.connect(lambda least, most: bar.setEnabled(most > least))


def scrolling(layout: QLayout) -> QScrollArea:
    content = widget_of(layout)
    content.setObjectName("content")
    area = QScrollArea(widgetResizable=True)
    area.setWidget(content)
    area.setMinimumHeight(30)
    reserve_scroll_bar(area)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return area


class _Splitter(QSplitter):
    """The room for a banner comes out of the lowest part alone, so that the others hold still."""

    _window_size = QSize()

    def resizeEvent(self, event: QResizeEvent) -> None:
        before, self._window_size = self._window_size, self.window().size()
        if self.orientation() == Qt.Orientation.Vertical and before == self._window_size:
            *upper, _ = self.sizes()
            self.setSizes([*upper, self.height() - sum(upper) - len(upper) * self.handleWidth()])
        else:
            super().resizeEvent(event)


def splitter(name: str, across: bool, *parts: tuple[QWidget, int]) -> QSplitter:
    """Each part comes with its usual size, or 0 to stay as small as it can.

    `name` is the key under which the sizes are remembered.
    """
    result = _Splitter(Qt.Orientation.Horizontal if across else Qt.Orientation.Vertical)
    result.setObjectName(name)
    result.setHandleWidth(6)
    result.setChildrenCollapsible(False)
    for index, (widget, size) in enumerate(parts):
        result.addWidget(widget)
        result.setStretchFactor(index, int(size > 0))
    result.setSizes([size or widget.minimumWidth() for widget, size in parts])
    return result


class Fold(QWidget):
    """A heading that opens to show advanced settings."""

    def __init__(self, title: str, *items: Item) -> None:
        super().__init__()
        self._content = widget_of(column(*items))
        self.toggle = QToolButton()
        self.toggle.setText(title)
        self.toggle.setCheckable(True)
        self.toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggle.toggled.connect(self._open)
        self.setLayout(column(self.toggle, self._content))
        self._open(False)

    def _open(self, opened: bool) -> None:
        self._content.setVisible(opened)
        set_icon(self.toggle, "chevron-down" if opened else "chevron-right")


class Banner(QFrame):
    """A sentence across the top of the window, with perhaps one thing to do about it."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self._text = label(wrap=True)
        self._text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._offer: Callable[[], object] = self.hide
        self.button = push_button("OK", self._accept, primary=True)
        layout = row(
            self._text, self.button, tool_button(action(self, "Dismiss", self.hide, icon="close"))
        )
        layout.setContentsMargins(12, 2, 4, 2)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()

    @property
    def text(self) -> str:
        return self._text.text() if not self.isHidden() else ""

    def say(
        self,
        text: str,
        trouble: bool = False,
        offer: tuple[str, Callable[[], object]] | None = None,
    ) -> None:
        self._text.setText(text)
        self.button.setVisible(offer is not None)
        if offer:
            self.button.setText(offer[0])
            self._offer = offer[1]
        self.setProperty("trouble", trouble)
        self.style().polish(self)
        self.show()

    def complain(self, text: str) -> None:
        self.say(text, trouble=True)

    def _accept(self) -> None:
        self.hide()
        self._offer()
