"""The row in which a person says how a picture is read: its size, colours and background."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QSpinBox, QWidget

from engine.automata.files.raster.choices import Choices, Colour
from engine.automata.patterns import LONGEST_SIDE, MOST_STATES
from widgets.common.controls import STRETCH, label, named, row

FIRST_CHOICES = Choices(in_colour=True, always_crop=True)
_BACKGROUNDS = ("automatic", "none")
_PICKED = len(_BACKGROUNDS)


class PictureControls(QWidget):
    changed = Signal()
    picking_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.choices = FIRST_CHOICES
        """As for a goal that takes full colour."""
        self.is_picking = False
        self.side = named(QSpinBox(minimum=1, maximum=LONGEST_SIDE, suffix=" cells"), "Side")
        self.side.setKeyboardTracking(False)
        self.side.setToolTip(
            "Cells along the long side. For blurred pixel art, give its true size."
        )
        self.colours = named(QComboBox(), "Colours")
        self.colours.addItems(["Full colour", *map(str, range(MOST_STATES - 1, 0, -1))])
        self.colours.setToolTip("The most colours, besides the background")
        self.background = named(QComboBox(), "Background")
        self.background.addItems(["Automatic", "None", "Pick a colour…"])
        self.side.valueChanged.connect(lambda side: self._choose(side=side))
        self.colours.activated.connect(self._choose_colours)
        self.background.activated.connect(self._choose_background)
        controls = (self.side, self.colours, self.background)
        items = [w for box in controls for w in (label(box.accessibleName(), "muted"), box)]
        self.setLayout(row(*items, STRETCH))

    def show_choices(self, choices: Choices, side: int) -> None:
        self.choices = choices
        with QSignalBlocker(self.side):
            self.side.setValue(side)
        self.colours.setCurrentIndex(0 if choices.in_colour else MOST_STATES - choices.most_colours)
        background = choices.background
        is_named = isinstance(background, str) and not self.is_picking
        self.background.setCurrentIndex(_BACKGROUNDS.index(background) if is_named else _PICKED)

    def offer_full_colour(self, offered: bool) -> None:
        self.colours.setItemText(0, "Full colour" if offered else "Automatic")

    def pick(self, colour: Colour | None) -> None:
        self._set_picking(False)
        self._choose(background=colour or "automatic")

    def stop_picking(self) -> None:
        self._set_picking(False)
        self.show_choices(self.choices, self.side.value())

    def _choose_colours(self, index: int) -> None:
        self._choose(in_colour=not index, most_colours=MOST_STATES - max(index, 1))

    def _choose_background(self, index: int) -> None:
        self._set_picking(index == _PICKED)
        if not self.is_picking:
            self._choose(background=_BACKGROUNDS[index])

    def _set_picking(self, picking: bool) -> None:
        self.is_picking = picking
        self.picking_changed.emit()

    def _choose(self, **values: Any) -> None:
        self.choices = replace(self.choices, **values)
        self.changed.emit()
