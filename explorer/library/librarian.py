"""Renames, annotates and trashes what is in the library, whether or not a workbench has it open."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QFile, QObject, Signal

from engine.errors import UserError
from engine.files import unused_name
from engine.library import filing
from engine.progress import Progress
from engine.projects.run import Run
from explorer.workbench import places
from explorer.workbench.worker import Worker
from widgets.common.controls import Banner

if TYPE_CHECKING:
    from explorer.workbench.workbench import Workbench


class Librarian(QObject):
    changed = Signal()
    renamed = Signal(object, object)
    """From one path to another."""

    def __init__(
        self, worker: Worker, banner: Banner, holder_of: Callable[[Path], Workbench | None]
    ) -> None:
        super().__init__(worker)
        self._worker, self._banner, self._holder_of = worker, banner, holder_of

    def write_note(self, path: Path, note: str) -> None:
        if holder := self._holder_of(path):
            holder.session.command(lambda run, _: run.set_note(note), self._announce)
        else:
            self._worker.submit(lambda _: filing.write_note(path, note), self._announce)

    def rename(self, path: Path, name: str) -> None:
        try:
            filing.path_named(path, name)
        except UserError as error:
            self._banner.complain(str(error))
            self.changed.emit()
            return

        def move(run: Run, progress: Progress) -> Path:
            was_ours, wanted = run.is_on_disk, filing.path_named(path, name)
            run.mark_as_work()
            run.save(wanted)
            run.secure()
            if was_ours and path.exists() and not path.samefile(wanted):
                path.unlink()
            return wanted

        def done(wanted: Path) -> None:
            places.note_recent(wanted)
            self.renamed.emit(path, wanted)

        if holder := self._holder_of(path):
            holder.session.command(move, done)
        else:
            self._worker.submit(lambda _: filing.rename(path, name), done)

    def trash(self, paths: Sequence[Path]) -> None:
        """A workbench that has one open first goes to a fresh run."""
        if holder := next(filter(None, map(self._holder_of, paths)), None):
            holder.leave_run(partial(self.trash, paths))
        else:
            self._worker.submit(lambda _: _trashed(paths), self._offer_undo)

    def _offer_undo(self, outcome: tuple[dict[Path, Path], str]) -> None:
        trashed, trouble = outcome
        what = f"{next(iter(trashed)).stem} is" if len(trashed) == 1 else f"{len(trashed)} are"
        text = f"{what} in the trash. " * bool(trashed) + trouble
        offer = ("Undo", partial(self._restore, trashed)) if trashed else None
        self._banner.say(text.strip(), bool(trouble), offer)
        self.changed.emit()

    def _restore(self, trashed: dict[Path, Path]) -> None:
        def restore(progress: Progress) -> list[Path]:
            restored = []
            for path, in_trash in trashed.items():
                with unused_name(path) as free:
                    restored.append(in_trash.replace(free))
            return restored

        def done(restored: list[Path]) -> None:
            for path in restored:
                places.note_recent(path)
            self.changed.emit()

        self._worker.submit(restore, done)

    def _announce(self, _: None) -> None:
        self.changed.emit()


def _trashed(paths: Sequence[Path]) -> tuple[dict[Path, Path], str]:
    """Where each has gone, and why the next could not. Nothing is ever deleted outright."""
    trashed = {}
    try:
        for path in paths:
            filing.make_movable(path)
            if not (file := QFile(path)).moveToTrash():
                raise UserError(f"{path.name} was left, as its disk has no trash that can take it.")
            trashed[path] = Path(file.fileName())
    except UserError as error:
        return trashed, str(error)
    return trashed, ""
