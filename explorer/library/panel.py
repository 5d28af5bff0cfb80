"""Past work and favourites as pictures, beside the examples."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Signal
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QTabBar, QWidget

from engine.library.entries import Entry
from engine.projects.snapshot import Snapshot
from explorer.library.catalogue import Catalogue, Exhibit
from explorer.library.details import Comparison, Details
from explorer.library.librarian import Librarian
from widgets.common.controls import Actions, Banner, action, column, named, panel, row, widget_of
from widgets.common.keys import shortcut_text
from widgets.common.shelf import Item, Shelf

if TYPE_CHECKING:
    from explorer.workbench.workbench import Workbench

WORK, FAVOURITES, EXAMPLES = range(3)


class Library(QWidget):
    opened = Signal(object, object)
    """A path, and perhaps the id of the favourite to select there."""

    def __init__(
        self, examples: QWidget, banner: Banner, workbenches: Callable[[], list[Workbench]]
    ) -> None:
        super().__init__()
        self._banner, self._workbenches = banner, workbenches
        self._is_tab_chosen = False
        self.catalogue = catalogue = Catalogue(self, self._snapshots)
        self._librarian = librarian = Librarian(catalogue.worker, banner, self._holder_of)
        self._renamed: dict[Path, Path] = {}
        self.tabs = named(QTabBar(drawBase=False, expanding=False), "Library")
        for title in ("Your work", "Favourites", "Examples"):
            self.tabs.addTab(title)
        self.search = named(QLineEdit(placeholderText="Search"), "Search the library")
        self.shelf, self.comparison = Shelf("Past work", catalogue.picture), Comparison(catalogue)
        self._make_actions()
        self.details = Details(self.open_action, self.compare_action, self.trash_action)
        work = column(self.shelf, self.comparison, self.details)
        work.setStretch(0, 1)
        work.setStretch(1, 1)
        self._pages = QStackedWidget()
        self._pages.addWidget(widget_of(work))
        self._pages.addWidget(examples)
        self.setLayout(column(panel(row(self.tabs, self.search), self._pages, grows=1)))

        self.tabs.currentChanged.connect(self._fill)
        self.tabs.tabBarClicked.connect(self._keep_tab)
        self.search.textChanged.connect(self._search)
        self.search.returnPressed.connect(self.shelf.setFocus)
        self.shelf.opened.connect(self._open)
        self.shelf.picked.connect(self._follow_selection)
        self.details.renamed.connect(librarian.rename)
        self.details.noted.connect(librarian.write_note)
        catalogue.changed.connect(self._follow_catalogue)
        catalogue.painter.delivered.connect(self.shelf.viewport().update)
        for worker in (catalogue.worker, catalogue.painter):
            worker.failed.connect(banner.complain)
        catalogue.worker.failed.connect(self._follow_selection)
        librarian.changed.connect(self._refresh_in_place)
        librarian.renamed.connect(self._follow_name)
        self._follow_selection()

    def _make_actions(self) -> None:
        self.open_action = action(
            self, "Open\tEnter", lambda: self._open(self._chosen[-1]), icon="folder-open-outline"
        )
        self.compare_action = action(self, "Compare curves", self._compare, icon="chart-line")
        self.trash_action = action(
            self, "Move to the trash", self._trash, "Delete", "trash-can-outline"
        )
        self.rename_action = action(self, "Rename", lambda: _edit(self.details.name), "F2")
        self.note_action = action(self, "Write a note", lambda: _edit(self.details.note))
        self.edit_actions: Actions = [
            action(self, "Search the library", lambda: _edit(self.search), "Ctrl+F"),
            None,
            *(self.open_action, self.rename_action, self.note_action),
            *(self.compare_action, self.trash_action),
        ]

    def showEvent(self, event: object) -> None:
        self.shelf.clearSelection()  # so that it goes to the newest
        self.shelf.scrollToTop()
        self.catalogue.refresh()

    def hideEvent(self, event: object) -> None:
        self.details.confirm()
        self.catalogue.forget_pictures()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self.catalogue.forget_pictures()

    @property
    def _chosen(self) -> list[Exhibit]:
        return [item.thing for item in self.shelf.chosen]

    def _snapshots(self) -> list[Snapshot]:
        return [each.session.snapshot for each in self._workbenches() if each.session.snapshot]

    def _holder_of(self, path: Path) -> Workbench | None:
        return next((each for each in self._workbenches() if each.session.path == path), None)

    def _keep_tab(self) -> None:
        self._is_tab_chosen = True

    def _follow_catalogue(self) -> None:
        if not self._is_tab_chosen:  # a newcomer gets the examples, and not an empty shelf
            self.tabs.setCurrentIndex(WORK if self.catalogue.entries else EXAMPLES)
        self._fill()

    def _search(self) -> None:
        if self.tabs.currentIndex() == EXAMPLES:
            self.tabs.setCurrentIndex(WORK)
        self._fill()

    def _fill(self) -> None:
        tab, query = self.tabs.currentIndex(), self.search.text()
        self._pages.setCurrentIndex(int(tab == EXAMPLES))
        entries = [entry for entry in self.catalogue.entries if entry.matches(query)]
        items = list(map(_item_of, entries)) if tab == WORK else []
        empty = "Every run saves itself, and appears here."
        if tab == FAVOURITES:
            items = [item for entry in entries for item in _favourites_of(entry)]
            empty = f"In any run, {shortcut_text('Ctrl+D')} keeps the selected one here."
        keys = [item.key for item in self.shelf.chosen]
        keys += [new for old, new in self._renamed.items() if old in keys]
        self.shelf.show_items(items, "Nothing matches that." if query.strip() else empty, keys)

    def _follow_selection(self) -> None:
        entries = [exhibit.entry for exhibit in self._chosen]
        is_work = self.tabs.currentIndex() == WORK
        one = entries[0] if len(entries) == 1 else None
        self.details.show_entries(entries)
        self.comparison.show_entries(entries if is_work else [])
        self.open_action.setEnabled(one is not None)
        self.rename_action.setEnabled(one is not None)
        self.note_action.setEnabled(bool(one and one.summary))
        self.compare_action.setEnabled(is_work and any(entry.has_curve for entry in entries))
        self.trash_action.setEnabled(is_work and bool(entries))

    def _refresh_in_place(self) -> None:
        paths = (entry.path for entry in self.catalogue.entries)
        self.catalogue.refresh([self._renamed.get(path, path) for path in paths])

    def _follow_name(self, old: Path, new: Path) -> None:
        self._renamed = {old: new}
        self._refresh_in_place()

    def _open(self, exhibit: Exhibit) -> None:
        """After a new name or note has been written."""
        self.details.confirm()
        path, key = exhibit.entry.path, exhibit.favourite and exhibit.favourite.id

        def opened(_: None) -> None:
            self.opened.emit(path if path.exists() else self._renamed.get(path, path), key)

        self.catalogue.worker.submit(lambda _: None, opened, key="open")

    def _trash(self) -> None:
        self._librarian.trash([exhibit.entry.path for exhibit in self._chosen])

    def _compare(self) -> None:
        """One run is set against another of its problem, if there is one."""
        chosen = [exhibit.entry for exhibit in self._chosen]
        others = [e for item in self.shelf.items if (e := item.thing.entry).has_curve]
        others = [entry for entry in others if entry not in chosen]
        if len(chosen) == 1 and others:
            rival = min(others, key=lambda entry: _title_of(entry) != _title_of(chosen[0]))
            self.shelf.show_items(self.shelf.items, "", [chosen[0].path, rival.path])
        elif len(chosen) == 1:
            self._banner.say("There is no other run with a fitness to set it against.")


def _edit(field: QLineEdit) -> None:
    field.setFocus()
    field.selectAll()


def _title_of(entry: Entry) -> str | None:
    return entry.summary and entry.summary.recipe.title


def _item_of(entry: Entry) -> Item:
    lines = entry.name, entry.result, "; ".join(entry.changes), entry.note and f"“{entry.note}”"
    return Item(entry.path, lines, Exhibit(entry))


def _favourites_of(entry: Entry) -> list[Item]:
    return [
        Item(
            (entry.path, each.id),
            (entry.name, each.label + ("" if each.fitness is None else f" · {each.fitness:.3f}")),
            Exhibit(entry, each),
        )
        for each in reversed(entry.summary.favourites if entry.summary else ())
    ]
