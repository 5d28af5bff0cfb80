"""Free mode's part of the side panel. Its settings apply at once, to the run that is open."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from engine.automata.tasks.free import Free
from widgets.common.controls import column, label, named, row
from widgets.common.forms import SettingsForm

LIVE_SETTINGS = ("strength", "symmetric", "soup")


class FreeControls(QWidget):
    seeded = Signal(object)
    """A `Free` to start."""

    def __init__(self) -> None:
        super().__init__()
        self.form = SettingsForm(Free, *LIVE_SETTINGS, ends={"strength": ("subtle", "wild")})
        self.rule = named(QLineEdit(placeholderText="B3/S23", maxLength=30), "Start from a rule")
        self.rule.setToolTip(
            "<p>Type a rule and press Enter to breed from it. B3/S23 is Conway's Life: a cell is "
            "born with 3 live neighbours, and survives with 2 or 3.</p>"
        )
        self.rule.returnPressed.connect(self._seed)
        self.setLayout(column(self.form, row(label("From rule"), self.rule)))

    def show_problem(self, problem: Free) -> None:
        self.form.show_values(problem)
        self.rule.setText(problem.rule)

    def _seed(self) -> None:
        seeded = Free.seeded(self.rule.text() or self.rule.placeholderText())
        self.seeded.emit(seeded.changed(symmetric=self.form.values()["symmetric"]))
