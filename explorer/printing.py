"""The Print tab: the options of an export, and whether the result will print."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from engine.shapes.export import Printability
from engine.shapes.settings import ExportOptions
from widgets.controls import STRETCH, column, label, push_button, row, scrolling
from widgets.forms import SettingsForm


class PrintPanel(QWidget):
    changed = Signal()
    export_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.numbers = SettingsForm(ExportOptions, "height", "resolution", "thinnest_wall")
        self.base = SettingsForm(ExportOptions, "flat_base", ends={"flat_base": ("none", "half")})
        self.verdict = label(wrap=True)
        for form in (self.numbers, self.base):
            form.edited.connect(self.changed)
        content = column(row(self.numbers, self.base), self.verdict, STRETCH)
        button = push_button("Export…", self.export_wanted.emit, primary=True)
        self.setLayout(column(scrolling(content), row(STRETCH, button), margin=8, grows=0))

    def options(self) -> ExportOptions:
        return ExportOptions(**self.numbers.values(), **self.base.values())

    def show_check(self, check: Printability | None) -> None:
        if check is None:
            self.verdict.setText("Checking…")
            return
        thin = check.thin.mean()
        lines = [
            "✓ It stands." if check.stands else "✗ It will topple; try a flat base.",
            "✓ Nothing is too thin."
            if thin < 0.001
            else f"✗ {max(thin, 0.01):.0%} of it is too thin (red); try a greater height.",
        ]
        self.verdict.setText("\n".join([*lines, *check.notes]))

    def showEvent(self, event: QShowEvent) -> None:
        self.changed.emit()

    def hideEvent(self, event: QHideEvent) -> None:
        self.changed.emit()
