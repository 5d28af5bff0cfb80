"""The page switcher and the workbenches' toolbars, whose text goes when the window is narrow."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QToolBar, QToolButton, QWidget

from widgets.common.controls import NARROW
from widgets.common.theme import make_primary

if TYPE_CHECKING:
    from explorer.workbench.workbench import Workbench

_WITH_TEXT = Qt.ToolButtonStyle.ToolButtonTextBesideIcon
_ICON_ONLY = Qt.ToolButtonStyle.ToolButtonIconOnly


class Toolbars:
    def __init__(self, window: QMainWindow, pages: list[QAction]) -> None:
        self._window = window
        self._by_page: dict[QWidget, QToolBar] = {}
        self._shrinkable: list[QToolButton] = []
        switcher = self._new()
        switcher.addActions(pages)
        switcher.addSeparator()

    def add(self, workbench: Workbench) -> None:
        """The first of its tools is the main one."""
        toolbar = self._by_page[workbench] = self._new()
        plain = (
            workbench.steering.undo_action,
            workbench.steering.redo_action,
            workbench.steering.back_action,
            workbench.steering.forward_action,
        )
        for tool in workbench.tools:
            if not isinstance(tool, QAction):
                if tool:
                    toolbar.addWidget(tool)
                else:
                    toolbar.addSeparator()
                continue
            toolbar.addAction(tool)
            button = toolbar.widgetForAction(tool)
            assert isinstance(button, QToolButton)
            if tool is workbench.tools[0]:
                make_primary(button, tool)
            elif tool in plain:
                button.setToolButtonStyle(_ICON_ONLY)
            elif tool is not workbench.setup_action:  # a narrow window hides the settings
                self._shrinkable.append(button)
        self.fit()

    def show_for(self, page: QWidget | None) -> None:
        for owner, toolbar in self._by_page.items():
            toolbar.setVisible(owner is page)

    def fit(self) -> None:
        for button in self._shrinkable:
            button.setToolButtonStyle(_ICON_ONLY if self._window.width() < NARROW else _WITH_TEXT)

    def _new(self) -> QToolBar:
        toolbar = QToolBar(movable=False, iconSize=QSize(18, 18), toolButtonStyle=_WITH_TEXT)
        self._window.addToolBar(toolbar)
        return toolbar
