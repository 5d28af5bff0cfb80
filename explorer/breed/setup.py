"""Breed's side panel: what to start from, and how the next generation is made."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QSizePolicy, QWidget

from engine.projects.recipes import BreedRecipe
from engine.shapes.settings import STARTERS, Source, Variation
from widgets.common.cards import Card, card_grid, starter_picture
from widgets.common.controls import STRETCH, Fold, column, label, named, panel, scrolling
from widgets.common.forms import SettingsForm

_ENDS = {
    "strength": ("subtle", "wild"),
    "texture": ("few", "all"),
    "pull_back": ("parents", "original"),
}


class BreedSetup(QWidget):
    origin_picked = Signal(object)
    """A starter's name, or None for nothing."""
    file_wanted = Signal()
    choice_made = Signal(str)
    """Another plate or object of the file."""

    def __init__(self) -> None:
        super().__init__()
        cards = [
            Card(
                "",
                starter_picture(name),
                38,
                partial(self.origin_picked.emit, name),
                name.capitalize(),
            )
            for name in STARTERS
        ]
        cards += [
            Card("", "creation-outline", 28, lambda: self.origin_picked.emit(None), "From nothing"),
            Card("", "folder-open-outline", 28, self.file_wanted.emit, "Open a model"),
        ]
        self.variation = SettingsForm(
            Variation, "strength", "texture", "pull_back", "mirror", "symmetry", ends=_ENDS
        )
        self.detail = SettingsForm(Variation, "resolution", "single_piece")
        self.up, self.unit = SettingsForm(Source, "up"), SettingsForm(Source, "unit")
        self.encoding = SettingsForm(Source, "encoding", "turn")
        self.source_forms = (self.up, self.unit, self.encoding)
        self.choices = named(QComboBox(), "Plate or object")
        self.choices.setToolTip("The part of the file to breed")
        self.choices.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.choices.activated.connect(lambda: self.choice_made.emit(self.choices.currentData()))
        for rare in (self.choices, self.unit):
            rare.hide()
        self._notes, self._seed = label(role="muted", wrap=True), label(role="muted")
        self.fold = Fold("Advanced", self.encoding, self.detail, self._seed)
        content = column(
            label("Start from", "heading"),
            card_grid(cards, 4),
            self.choices,
            self.up,
            self.unit,
            self.variation,
            self.fold,
            self._notes,
            STRETCH,
        )
        self.setLayout(column(panel(scrolling(content))))
        self.setMinimumWidth(212)

    def show_recipe(self, recipe: BreedRecipe, mirrored: bool, seeded: bool) -> None:
        for form in (self.variation, self.detail):
            form.show_values(recipe.variation.changed(mirror=mirrored))
        self.show_source(recipe.source)
        for form in self.source_forms:
            form.setEnabled(seeded)
        self.variation.widget("pull_back").setEnabled(seeded)
        self._seed.setText(f"Random seed {recipe.seed}")

    def show_source(self, source: Source) -> None:
        for form in self.source_forms:
            form.show_values(source)
        self.unit.setVisible(source.lacks_unit)
        self.choices.clear()
        for choice in source.choices:
            self.choices.addItem(choice[0].upper() + choice[1:], choice)
        self.choices.setCurrentIndex(self.choices.findData(source.choice))
        self.choices.setVisible(bool(source.choices))

    def show_notes(self, notes: list[str]) -> None:
        self._notes.setText("\n".join(notes))

    def chosen_variation(self) -> Variation:
        return Variation(**self.variation.values(), **self.detail.values())
