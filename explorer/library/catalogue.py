"""The library's entries and pictures, which are read and drawn on a worker thread."""

from collections import OrderedDict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from engine.errors import UserError
from engine.evolution.population import Individual
from engine.files import Stamp, stamp_of
from engine.library.entries import Entry, assets_in, entry_of, files_in_library, read_entry
from engine.library.pictures import draw_picture, picture_in, stored_picture
from engine.progress import Progress
from engine.projects.autosaves import is_unnamed
from engine.projects.portraits import Portrait
from engine.projects.snapshot import Snapshot
from explorer.workbench import places
from explorer.workbench.worker import Worker
from widgets.common.images import image_of
from widgets.common.theme import state_palette

_KEPT_PICTURES = 200
_DRAW = "draw"


class Exhibit(NamedTuple):
    """A file, or one of a project's favourites."""

    entry: Entry
    favourite: Individual | None = None

    @property
    def individual(self) -> Individual | None:
        return self.favourite or (self.entry.summary and self.entry.summary.cover)


class Catalogue(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, snapshots: Callable[[], Iterable[Snapshot]]) -> None:
        """`snapshots` gives those of the projects that are open."""
        super().__init__(parent)
        self.worker, self.painter = Worker(self, "library"), Worker(self, "library pictures")
        self.entries: list[Entry] = []
        self._snapshots = snapshots
        self._read: dict[Path, tuple[Stamp | None, Entry]] = {}
        """Only the worker touches it."""
        self._pictures: OrderedDict[object, QImage | None] = OrderedDict()

    def open_at(self, path: Path) -> Snapshot | None:
        return next((each for each in self._snapshots() if each.path == path), None)

    def refresh(self, first: Iterable[Path] | None = None) -> None:
        """The newest come first; or with `first`, they keep that order, so that nothing moves."""
        known, opened = places.known_projects(), {each.path: each for each in self._snapshots()}
        order = {path: place for place, path in enumerate(first or ())}

        def read(progress: Progress) -> list[Entry]:
            entries = []
            for path in files_in_library(known):
                progress(0.0)
                if path not in opened:
                    entries.append(self._entry_at(path))
                elif opened[path].holds_work or not is_unnamed(path):
                    entries.append(entry_of(opened[path]))
            return sorted(entries, key=lambda each: (order.get(each.path, -1), -each.modified))

        self.worker.submit(read, self._show, key="read")

    def picture(self, exhibit: Exhibit) -> QImage | None:
        """If it is not ready, `painter` will deliver it. One is drawn at a time, and only what is
        in view."""
        entry, individual = exhibit.entry, exhibit.individual
        key = (entry.path, individual.genome if individual else entry.modified)
        if key not in self._pictures and entry.summary and individual:
            stored = stored_picture(entry.summary.recipe, individual.genome, state_palette())
            if stored is not None:
                self._keep(key, stored)
        if key in self._pictures:
            self._pictures.move_to_end(key)
        elif not (entry.trouble or self.painter.has(_DRAW)):
            self._pictures[key] = None  # so that one which fails is not tried at every paint
            draw = partial(_draw, exhibit, self.open_at(entry.path), state_palette())
            self.painter.submit(draw, partial(self._keep, key), key=_DRAW)
        return self._pictures.get(key)

    def forget_pictures(self) -> None:
        self.painter.cancel(_DRAW)
        self._pictures.clear()

    def _entry_at(self, path: Path) -> Entry:
        stamp = stamp_of(path)
        if path not in self._read or self._read[path][0] != stamp:
            self._read[path] = stamp, read_entry(path)
        return self._read[path][1]

    def _show(self, entries: list[Entry]) -> None:
        self.entries = entries
        self.changed.emit()

    def _keep(self, key: object, picture: Portrait | None) -> None:
        self._pictures[key] = None if picture is None else image_of(picture)
        while len(self._pictures) > _KEPT_PICTURES:
            self._pictures.popitem(last=False)


def _draw(
    exhibit: Exhibit, snapshot: Snapshot | None, palette: NDArray[np.uint8], progress: Progress
) -> Portrait | None:
    entry, individual = exhibit.entry, exhibit.individual
    with suppress(UserError, OSError):  # opening it will say what is wrong
        if entry.summary and individual:
            assets = (lambda: snapshot.assets) if snapshot else partial(assets_in, entry.path)
            return draw_picture(entry.summary.recipe, individual.genome, assets, palette, progress)
        return picture_in(entry.path, palette)
    return None
