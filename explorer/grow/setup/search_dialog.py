"""Every setting of the search, with presets and TOML files."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QDialog, QWidget

from engine.errors import UserError, describe
from engine.evolution.settings import SECTIONS, Rates, SearchSettings
from engine.files import replacing
from engine.projects.configuration import (
    Configuration,
    as_toml,
    configured,
    preset,
    presets,
    read_configuration,
)
from engine.projects.recipes import GrowRecipe
from explorer.workbench import dialogs
from widgets.common.controls import (
    STRETCH,
    Banner,
    column,
    label,
    named,
    push_button,
    row,
    scrolling,
)
from widgets.common.forms import SettingsForm

_KINDS = {"Settings": [".toml"]}
_STRUCTURE = 6
"""So many of the rates are about nodes and links, and the rest about numbers and functions."""


class SearchDialog(QDialog):
    chosen = Signal(object)
    """A `GrowRecipe`."""

    def __init__(self, parent: QWidget, recipe: GrowRecipe) -> None:
        super().__init__(parent)
        self.setWindowTitle("Search settings")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._recipe, self.banner = recipe, Banner()
        self.method = SettingsForm(SearchSettings, "method")
        rates = Rates.offered()
        groups = {title: kind.offered() for title, kind in SECTIONS.items()}
        groups |= {"Mutation": rates[:_STRUCTURE], "Numbers and functions": rates[_STRUCTURE:]}
        self.forms = {
            title: SettingsForm(SearchSettings, *names) for title, names in groups.items()
        }
        self.presets = named(QComboBox(placeholderText="Presets"), "Presets")
        self.presets.addItems(
            ["defaults", *(name for name in presets() if preset(name).values.keys() - {"method"})]
        )
        self.apply = push_button("Apply and restart", self._trying(self._apply), primary=True)
        self.save = push_button("Save…", self._trying(self._save))
        top = row(
            self.method, self.presets, STRETCH,
            push_button("Open…", self._trying(self._open)),
            self.save,
        )  # fmt: skip
        parts = [(label(title, "heading"), form) for title, form in self.forms.items()]
        columns = [column(*parts[0], *parts[1], STRETCH), column(*parts[2], *parts[3], STRETCH)]
        body = row(*columns, column(*parts[4], STRETCH))
        body.setSpacing(22)
        bottom = row(STRETCH, push_button("Cancel", self.reject), self.apply)
        self.setLayout(column(top, scrolling(body), self.banner, bottom, margin=10, grows=1))
        self.method.edited.connect(self._trying(lambda: self._show(self._edited())))
        self.presets.textActivated.connect(lambda name: self._trying(lambda: self._take(name))())
        self._show(recipe.search)
        self.resize(min(860, parent.window().width()), min(540, parent.window().height()))

    def _trying(self, work: Callable[[], object]) -> Callable[[], None]:
        def attempt() -> None:
            self.banner.hide()
            try:
                work()
            except (UserError, OSError) as error:
                self.banner.complain(describe(error))

        return attempt

    def _show(self, search: SearchSettings) -> None:
        self._search = search
        for form in (self.method, *self.forms.values()):
            form.show_values(search)
        self.forms["Fast search"].setEnabled(search.method == "fast")

    def _edited(self) -> SearchSettings:
        edits = (form.edits() for form in (self.method, *self.forms.values()))
        return self._search.changed(**{name: v for each in edits for name, v in each.items()})

    def _use(self, configuration: Configuration) -> None:
        """What it does not name is at its default."""
        if configuration.conditions:
            raise UserError("That file has conditions to compare, so it is for File ▸ Study.")
        usual = SearchSettings(**self.method.values())
        problem, search = configured(self._recipe.problem, usual, configuration.values)
        self._recipe = self._recipe.changed(problem=problem)
        self._show(search)

    def _take(self, name: str) -> None:
        self._use(preset(name) if name in presets() else Configuration({}, {}))

    def _open(self) -> None:
        if path := dialogs.file_to_open(self, "Open settings", _KINDS):
            self._use(read_configuration(path))

    def _save(self) -> None:
        text = as_toml(self._edited())
        if path := dialogs.file_to_save(self, "Save the settings", "settings", _KINDS):
            with replacing(path) as draft:
                draft.write_text(text, encoding="utf-8")
            self.banner.say(f"Saved {path.name}.")

    def _apply(self) -> None:
        recipe = self._recipe.changed(search=self._edited())
        self.accept()
        self.chosen.emit(recipe)
