"""Shows a file of Python code, and perhaps asks whether to run it."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from widgets.common.controls import STRETCH, column, label, named, push_button, row


class CodeReview(QDialog):
    def __init__(
        self, parent: QWidget, name: str, source: str, agreed: Callable[[], object] | None = None
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(name)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.code = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "The code")
        self.code.setPlainText(source)
        self.code.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        warning = label(
            f"{name} is a Python program, and can do anything that you can on this computer. "
            "Run it only if you trust it.",
            wrap=True,
        )
        self.run = push_button("Run this code", self.accept, primary=True)
        close = push_button("Cancel" if agreed else "Close", self.reject)
        self.setLayout(
            column(warning, self.code, row(STRETCH, close, self.run), margin=10, grows=1)
        )
        for each in (warning, self.run):
            each.setVisible(agreed is not None)
        if agreed:
            self.accepted.connect(agreed)
        self.resize(min(760, parent.window().width()), min(560, parent.window().height()))
