"""The selected entry's name, facts and note, and the overlay of several entries' curves."""

import importlib
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLineEdit, QWidget

from engine.charts import AXES, Band
from engine.library.entries import Entry, generations_in
from engine.library.filing import LONGEST_NAME
from engine.progress import Progress
from engine.projects.autosaves import autosave_folder
from engine.projects.bookmarks import LONGEST_NOTE
from explorer.library.catalogue import Catalogue
from widgets.common.controls import Caption, column, named, row, tool_button
from widgets.common.keys import IS_MAC

if TYPE_CHECKING:
    from widgets.common.rivals import RivalCurves

_SEVERAL = f"{'⌘' if IS_MAC else 'Ctrl'}+click adds another, or takes one away."
_MOST_CURVES, _MOST_POINTS = 7, 1000


class Details(QWidget):
    renamed = Signal(object, str)
    noted = Signal(object, str)
    """A path, and the text."""

    def __init__(self, opening: QAction, *others: QAction) -> None:
        super().__init__()
        self._entry: Entry | None = None
        self.name = named(QLineEdit(maxLength=LONGEST_NAME), "Name")
        self.note = named(QLineEdit(maxLength=LONGEST_NOTE, placeholderText="Add a note"), "Note")
        self.facts = Caption()
        self.name.editingFinished.connect(self.confirm)
        self.note.editingFinished.connect(self.confirm)
        heading = row(self.name, tool_button(opening, True), *map(tool_button, others))
        self.setLayout(column(heading, self.facts, self.note))

    def show_entries(self, entries: Sequence[Entry]) -> None:
        """What is being typed stays, unless it is of another entry."""
        entry = entries[0] if len(entries) == 1 else None
        is_same = entry and self._entry and entry.path == self._entry.path
        if not is_same:
            self.confirm()
        self._entry = entry
        self.name.setEnabled(entry is not None)
        self.note.setEnabled(bool(entry and entry.summary))
        self.facts.setText(_facts_of(entry) if entry else _SEVERAL * bool(entries))
        self.name.setPlaceholderText(f"{len(entries)} selected" if entries[1:] else "")
        for field, text in ((self.name, entry and entry.name), (self.note, entry and entry.note)):
            if not (is_same and field.isModified()) and field.text() != (text or ""):
                field.setText(text or "")
                field.setCursorPosition(0)

    def confirm(self) -> None:
        """The note goes first, while the file still has its name."""
        entry = self._entry
        for field, signal in ((self.note, self.noted), (self.name, self.renamed)):
            was_typed = field.isModified()
            field.setModified(False)
            if entry and was_typed and (field is self.note or field.text() != entry.name):
                signal.emit(entry.path, field.text())


def _facts_of(entry: Entry) -> str:
    if entry.trouble:
        return entry.trouble
    title = [entry.summary.recipe.title] if entry.summary else []
    folder = [] if entry.path.parent == autosave_folder() else [f"in {entry.path.parent}"]
    when = f"{datetime.fromtimestamp(entry.modified):%Y-%m-%d %H:%M}"
    own = [each for each in title if each.casefold() != entry.name.casefold()]
    return " · ".join([*own, when, *entry.changes, *folder])


class Comparison(QWidget):
    def __init__(self, catalogue: Catalogue) -> None:
        super().__init__()
        self._catalogue = catalogue
        self.curves: RivalCurves | None = None
        self.setLayout(column())
        self.hide()

    def show_entries(self, entries: Sequence[Entry]) -> None:
        """It shows only for two or more that have a fitness."""
        entries = [entry for entry in entries if entry.has_curve][:_MOST_CURVES]
        snapshots = [self._catalogue.open_at(entry.path) for entry in entries]
        if len(entries) < 2:
            self._catalogue.worker.cancel("curves")
            self.hide()
            return

        def read(progress: Progress) -> dict[str, dict[str, Band]]:
            importlib.import_module("widgets.common.rivals")  # pyqtgraph is slow to import
            bands: dict[str, dict[str, Band]] = {axis: {} for axis in AXES}
            for entry, snapshot, name in zip(entries, snapshots, _labels(entries), strict=True):
                line = snapshot.timeline if snapshot else generations_in(entry.path)
                picks = np.linspace(0, len(line) - 1, min(len(line), _MOST_POINTS)).astype(int)
                points = (line[index] for index in picks.tolist())
                best, *spent = np.transpose(
                    [(each.best, each.number, each.evaluations, each.seconds) for each in points]
                )
                for axis, xs in zip(AXES, spent, strict=True):
                    bands[axis][name] = Band(xs, best, best, best)
            return bands

        self._catalogue.worker.submit(read, self._show, key="curves")

    def _show(self, bands: dict[str, dict[str, Band]]) -> None:
        from widgets.common.rivals import RivalCurves

        if self.curves is None:
            self.curves = RivalCurves("Best fitness by")
            layout = self.layout()
            assert layout
            layout.addWidget(self.curves)
        self.curves.show_bands(bands.__getitem__)
        self.show()


def _labels(entries: Sequence[Entry]) -> list[str]:
    """Runs of one problem have one name, so they get whatever tells them apart."""
    labels, seen = [], Counter[str]()
    for entry in entries:
        assert entry.summary
        label = entry.name
        if sum(other.name == entry.name for other in entries) > 1:
            label += f" ({', '.join(entry.changes[:2]) or f'seed {entry.summary.recipe.seed}'})"
        seen[label] += 1
        labels.append(label + f" {seen[label]}" * (seen[label] > 1))
    return labels
