"""The selected object's traits, each with a slider, a pin and a button that removes it."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QWidget
from superqt.utils import signals_blocked

from engine.shapes.breeding.traits import Trait
from widgets.common.controls import (
    STRETCH,
    Caption,
    action,
    column,
    label,
    row,
    scrolling,
    slider,
    tool_button,
)
from widgets.common.theme import set_icon

_NOTCHES = 200


class TraitRow(QWidget):
    def __init__(self, owner: TraitList) -> None:
        super().__init__()
        self.trait: Trait
        self._owner, self._reach = owner, 1.0
        self.name, self.reading = Caption(""), label(role="muted")
        self.reading.setFixedWidth(self.fontMetrics().horizontalAdvance("−888%") + 4)
        self.slider = slider("Amount", _NOTCHES)
        self.slider.setRange(-_NOTCHES, _NOTCHES)
        self.slider.setSingleStep(4)
        self.slider.valueChanged.connect(self._slide)
        self.slider.sliderReleased.connect(owner.settled)
        pin = action(self, "Pin", lambda: owner.pinned.emit(self.trait), checkable=True)
        pin.setToolTip("Pin: every child keeps it just as it is")
        remove = action(self, "Remove", lambda: owner.removed.emit(self.trait), icon="close")
        self.pin, self.remove = tool_button(pin), tool_button(remove)
        layout = row(self.name, self.slider, self.reading, self.pin, self.remove)
        layout.setStretch(1, 1)
        layout.setSpacing(3)
        self.setLayout(layout)
        for each in (self, self.slider, self.pin, self.remove):
            each.installEventFilter(self)

    def show_trait(self, trait: Trait) -> None:
        self.trait = trait
        if self.name.text() != trait.label:
            self.name.setText(trait.label)
            self.slider.setAccessibleName(trait.label)
        self.reading.setText(trait.reading)
        pin = self.pin.defaultAction()
        pin.setChecked(trait.group.pinned)
        set_icon(pin, "pin" if trait.group.pinned else "pin-outline")
        if not self.slider.isSliderDown():
            self._reach = trait.reach
            with signals_blocked(self.slider):
                self.slider.setValue(round(_NOTCHES * max(-1, min(1, trait.amount / trait.reach))))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Enter, QEvent.Type.FocusIn):
            self._owner.pointed.emit(frozenset(self.trait.group.nodes))
        elif event.type() == QEvent.Type.Leave and watched is self:
            self._owner.pointed.emit(frozenset())
        elif event.type() == QEvent.Type.Wheel:  # it scrolls the list
            event.ignore()
            return True
        return False

    def _slide(self, notch: int) -> None:
        self._owner.moved.emit(self.trait, notch / _NOTCHES * self._reach)
        if not self.slider.isSliderDown():
            self._owner.settled.emit()


class TraitList(QWidget):
    moved = Signal(object, float)
    """A trait and its new amount; many times during a drag."""
    settled = Signal()
    pinned = Signal(object)
    """A trait whose pin is to be put in or taken out."""
    removed = Signal(object)
    pointed = Signal(object)
    """A trait's nodes, or none."""

    def __init__(self) -> None:
        super().__init__()
        self._rows: list[TraitRow] = []
        self._count = 0
        self._empty = label("It has no traits. Its children will.", "muted", wrap=True)
        self._column = column(self._empty, STRETCH)
        self._column.setSpacing(0)
        self.setLayout(column(scrolling(self._column)))

    @property
    def rows(self) -> list[TraitRow]:
        return self._rows[: self._count]

    def show_traits(self, traits: Sequence[Trait]) -> None:
        self._count = len(traits)
        while len(self._rows) < len(traits):
            self._rows.append(TraitRow(self))
            self._rows[-1].show_trait(traits[0])
            self._column.insertWidget(len(self._rows), self._rows[-1])
        for trait, each in zip(traits, self._rows, strict=False):
            each.show_trait(trait)
        for place, each in enumerate(self._rows):
            each.setVisible(place < len(traits))
        self._empty.setVisible(not traits)
