"""The Print tab: the options of an export, and whether the result will print."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFormLayout, QWidget

from engine.shapes.printing.printability import Printability
from engine.shapes.settings import ExportOptions
from widgets.common.controls import (
    STRETCH,
    column,
    label,
    popup_button,
    push_button,
    row,
    scrolling,
)
from widgets.common.forms import SettingsForm
from widgets.shapes.first_layer import FirstLayerView

_SMALLEST, _LARGEST = 10, 500
"""Millimetres. Outside these, the file is probably not in the unit it is taken for."""


class PrintPanel(QWidget):
    changed = Signal()
    export_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.numbers = SettingsForm(ExportOptions, "height", "hollow", "thinnest_wall")
        self.rarer = SettingsForm(ExportOptions, "opening", "resolution")
        self.first_layer = FirstLayerView()
        self.base = SettingsForm(ExportOptions, "flat_base", ends={"flat_base": ("none", "half")})
        self.verdict, self._notes = label(wrap=True), label(role="muted", wrap=True)
        self.forms = (self.numbers, self.base, self.rarer)
        for form in self.forms:
            form.edited.connect(self.changed)
        self.button = push_button("Export this…", self.export_wanted.emit, primary=True)
        for rows in self.numbers.findChildren(QFormLayout):
            rows.setRowWrapPolicy(QFormLayout.RowWrapPolicy.DontWrapRows)
        beside = column(self.base, row(self.button, popup_button("More settings", self.rarer)))
        beside.setSpacing(0)
        controls = row(self.numbers, beside)
        controls.setSpacing(10)
        # The words come last and scroll on their own, so that their length moves no control.
        words = scrolling(
            row(column(self.verdict, self._notes, STRETCH), column(self.first_layer, STRETCH))
        )
        self.setLayout(column(controls, words, margin=8, grows=1))

    def options(self) -> ExportOptions:
        return ExportOptions(**self.numbers.values(), **self.base.values(), **self.rarer.values())

    def show_check(self, check: Printability | None) -> None:
        self.first_layer.show_layer(check and check.first_layer)
        if check is None:
            self.verdict.setText("Checking…")
            self._notes.clear()
            return
        thin, measures, options = check.thin_share, check.measures, self.options()
        base = "a larger flat base" if options.flat_base else "a flat base"
        layer = check.first_layer
        footing = f"{layer.area:,.0f} mm²" + f" in {layer.patches} patches" * (layer.patches > 1)
        lines = [f"✓ It stands on {footing}."]
        if not layer.is_balanced:
            lines = [f"✗ It will topple; try {base}."]
        elif not layer.grips:
            lines = [f"✗ It rests on only {footing}; try {base}."]
        if not _SMALLEST <= max(measures.size) <= _LARGEST and options.height is None:
            lines.append(
                f"✗ The file makes it {measures.size[2]:,.1f} mm tall; give it a height or a unit."
            )
        if thin < 0.001:
            lines.append("✓ Nothing is too thin.")
        else:
            remedy = (
                "thicker wall"
                if (options.hollow or np.inf) < 1.2 * options.thinnest_wall
                else "greater height"
            )
            amount = "A few spots are" if thin < 0.01 else f"{thin:.0%} of it is"
            lines.append(f"✗ {amount} too thin (red); try a {remedy}.")
        if check.overhang_share < 0.002:
            lines.append("✓ It needs no supports.")
        else:
            lines.append(
                f"{max(check.overhang_share, 0.01):.0%} of it overhangs (blue) and needs supports."
            )
        if measures.parts > 1:
            lines.append(f"It is in {measures.parts} separate parts.")
        self.verdict.setText("\n".join(lines))
        self._notes.setText("\n".join(check.notes))

    def showEvent(self, event: QShowEvent) -> None:
        self.changed.emit()

    def hideEvent(self, event: QHideEvent) -> None:
        self.changed.emit()
