"""A command's output files: all checked before the work, and no result dropped after it."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from engine.errors import UserError, describe
from engine.files import (
    Stamp,
    Unwritable,
    check_writable,
    is_stream,
    real,
    recovered,
    stamp_of,
    unused_name,
)
from engine.projects.autosaves import autosave_folder, new_autosave
from engine.projects.project_file import check_can_hold_project, check_closed
from engine.projects.run import Run


class Outputs:
    def __init__(self, force: bool, inputs: dict[str, Path | None]) -> None:
        """`inputs` are the files that the command reads, by the names that a person knows."""
        self._force = force
        self._uses = {name: path for name, path in inputs.items() if path and path.is_file()}
        self._stamps: dict[Path, Stamp | None] = {}
        self._contents: dict[Path, dict[Path, Stamp | None]] = {}
        self._troubles: list[str] = []

    def claim(self, option: str, path: Path | None, may_replace: str = "") -> None:
        """`may_replace` names an input of the same kind, which `--force` can overwrite."""
        if path is None:
            return
        check_closed(path)
        check_writable(path)
        self._take(option, path, may_replace)
        if path.is_file() and _is_standard_output(path):
            raise UserError(f"{path} is both {option} and the standard output.")
        stamp = self._stamps[path] = stamp_of(path)
        if stamp and stamp.size and not (self._force or is_stream(path)):
            raise UserError(f"{path} exists; choose another name, or replace it with --force.")

    def claim_project(self, option: str, path: Path | None, may_replace: str = "") -> None:
        if path:
            check_can_hold_project(path)
        self.claim(option, path, may_replace)

    def claim_folder(self, option: str, folder: Path, files: Iterable[Path]) -> None:
        """The folder need not exist yet."""
        self._take(option, folder, "")
        self._contents[folder] = {file: stamp_of(file) for file in files}
        if folder.is_dir():
            for file in self._contents[folder]:
                self.claim(f"{option} ({file.name})", file)
            return
        outermost = next(
            path for path in (real(folder), *real(folder).parents) if path.parent.exists()
        )
        if outermost.exists() or not outermost.parent.is_dir():
            raise UserError(f"{folder} cannot be a folder, as a file is in the way.")
        check_writable(outermost)

    def write[Result](self, path: Path, writer: Callable[[Path], Result]) -> Result:
        """Somewhere else, if the place has been taken or lost since it was claimed."""
        stamp = stamp_of(path)
        try:
            if is_stream(path) or stamp in (None, self._stamps[path]):
                return writer(path)
            with unused_name(recovered(path)) as beside:
                result = writer(beside)
            self.note_trouble(f"{path} was changed by another program, so see {beside}.")
            return result
        except Unwritable as error:
            return self._rescue(path, writer, error)

    def write_folder(self, folder: Path, writer: Callable[[Path], object]) -> Path:
        """Like `write`. It returns the folder that was used."""
        contents = self._contents[folder].items()
        try:
            if any(stamp_of(file) not in (None, stamp) for file, stamp in contents):
                raise Unwritable(f"{folder} was changed by another program.")
            writer(folder)
        except (Unwritable, OSError) as error:
            self.note_trouble(describe(error))
            autosave_folder().mkdir(parents=True, exist_ok=True)
            writer(
                folder := Path(tempfile.mkdtemp(prefix=f"{folder.name} ", dir=autosave_folder()))
            )
            self.note_trouble(f"It was written to {folder} instead.")
        return folder

    @contextmanager
    def keeping(self, run: Run, path: Path | None) -> Iterator[None]:
        """The run saves itself meanwhile, to `path` if given. A failed save ends the work early,
        but raises nothing, so that the other results are still given."""
        with run:
            if path:
                with suppress(Unwritable):
                    self.write(path, run.save)
            meant = run.path
            try:
                try:
                    yield
                finally:
                    run.secure()
            except UserError as error:
                if not (meant and run.save_failed):
                    raise
                try:
                    self._rescue(meant, run.save, error)
                except UserError:
                    run.close(saving=False)
            else:
                if run.path != meant:
                    self.note_trouble(f"The project is now {run.path}.")

    def autosave[Result](self, path: Path, writer: Callable[[Path], Result]) -> Result:
        with new_autosave(path.stem, path.suffix) as refuge:
            result = writer(refuge)
        self.note_trouble(f"It was written to {refuge} instead.")
        return result

    def note_trouble(self, sentence: str) -> None:
        self._troubles.append(sentence)

    def check_all_in_place(self) -> None:
        """Last of all, so that a script does not go on with a file that is not the result."""
        if self._troubles:
            raise UserError(" ".join(self._troubles))

    def _take(self, option: str, path: Path, may_replace: str) -> None:
        for other, used in self._uses.items():
            if other != may_replace and _is_one_file(path, used) and not path.is_char_device():
                raise UserError(f"{path} is both {other} and {option}; give each its own file.")
        self._uses[option] = path

    def _rescue[Result](
        self, path: Path, writer: Callable[[Path], Result], error: UserError
    ) -> Result:
        self.note_trouble(str(error))
        try:
            return self.autosave(path, writer)
        except UserError, OSError:
            raise error from None


def _is_one_file(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)
    fold = str if sys.platform == "linux" else str.casefold
    return fold(str(real(first))) == fold(str(real(second)))


def _is_standard_output(path: Path) -> bool:
    with suppress(OSError):
        return os.path.samestat(path.stat(), os.fstat(1))
    return False
