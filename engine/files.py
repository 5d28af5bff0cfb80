"""Reading a small file safely, and writing any file all at once without harming another."""

import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import count
from pathlib import Path
from typing import NamedTuple

from engine.errors import UserError
from engine.locking import is_held

_drafts: set[Path] = set()
_last_word: ContextVar[Callable[[], None]] = ContextVar("last word", default=lambda: None)


class Unwritable(UserError):
    """The fault is the place's, so the same could be written elsewhere."""


class Stamp(NamedTuple):
    """It changes when a file is replaced or written to."""

    identity: tuple[int, int]
    size: int
    modified: int


def stamp_of(path: Path) -> Stamp | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return Stamp((status.st_dev, status.st_ino), status.st_size, status.st_mtime_ns)


def real(path: Path) -> Path:
    """Where its links lead. Unlike `Path.resolve`, it does not raise if they go round in a loop."""
    return Path(os.path.realpath(path))


def as_text(name: str) -> str:
    """A file's name need not be valid Unicode, but what is stored as JSON must be."""
    return name.encode(errors="replace").decode()


def file_safe(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", name).strip("-")[-60:] or "pattern"


def read_limited(path: Path, megabytes: int) -> bytes:
    with path.open("rb") as file:
        content = file.read(megabytes * 2**20 + 1)
    if len(content) > megabytes * 2**20:
        raise UserError(f"the file is over the limit of {megabytes} MB.")
    if not content:
        raise UserError("the file is empty.")
    return content


def read_text_file(path: Path, megabytes: int) -> str | None:
    """In whatever encoding it has; None if it is not text."""
    from charset_normalizer import from_bytes

    match = from_bytes(read_limited(path, megabytes)).best()
    return None if match is None else str(match)


def is_stream(path: Path) -> bool:
    """A pipe or a device, which is written to and never replaced."""
    return path.is_fifo() or path.is_char_device()


def check_writable(path: Path) -> None:
    """Raise now what `replacing` would raise after the work."""
    with _explained(path):
        _check_replaceable(path)
        if not is_stream(path):
            tempfile.TemporaryFile(dir=real(path).parent).close()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write. It takes `path`'s place when complete, so failure loses nothing."""
    with _explained(path):
        _check_replaceable(path)
        streaming, target = is_stream(path), real(path)
        folder = Path(tempfile.gettempdir()) if streaming else target.parent
        draft = folder / f".{uuid.uuid4().hex}{path.suffix}"
        _drafts.add(draft)
        try:
            yield draft
            with draft.open("r+b") as written:
                if streaming:
                    with path.open("wb") as stream:
                        shutil.copyfileobj(written, stream)
                    return
                os.fsync(written.fileno())  # or a power cut could leave neither old nor new
            if target.exists() and target.stat().st_mode != draft.stat().st_mode:
                shutil.copymode(target, draft)
            _last_word.get()()
            draft.replace(target)
        finally:
            _drafts.discard(draft)
            if draft.exists():
                draft.unlink()


@contextmanager
def with_last_word(check: Callable[[], None]) -> Iterator[None]:
    """Within, `check` is called just before a draft takes its place, and may raise."""
    token = _last_word.set(check)
    try:
        yield
    finally:
        _last_word.reset(token)


def discard_drafts() -> None:
    """For a process that ends in the middle of writing."""
    for draft in _drafts.copy():
        with suppress(OSError):
            draft.unlink()


@contextmanager
def unused_name(wanted: Path) -> Iterator[Path]:
    """`wanted`, numbered if it is taken. An empty file holds the name while it is being written."""
    for number in count(1):
        path = wanted.with_stem(f"{wanted.stem} ({number})") if number > 1 else wanted
        with _explained(path):
            try:
                path.touch(exist_ok=False)
            except FileExistsError:
                continue
        break
    try:
        yield path
    except BaseException:
        if (stamp := stamp_of(path)) and not stamp.size:
            path.unlink()
        raise


def recovered(path: Path) -> Path:
    """Where work goes when another program has put something else at `path`."""
    return path.with_stem(f"{path.stem.removesuffix(' (recovered)')[:200]} (recovered)")


def _check_replaceable(path: Path) -> None:
    target = real(path)
    # The questions below would answer no to a name that is too long, or a folder that is closed.
    with suppress(FileNotFoundError, NotADirectoryError):
        target.lstat()
    if target.is_symlink():
        raise Unwritable(f"{path} is a link that leads round in a loop.")
    if path.is_dir():
        raise Unwritable(f"{path} is a folder.")
    if path.exists() and not (path.is_file() or is_stream(path)):
        raise Unwritable(f"{path} is not an ordinary file or a pipe.")
    if path.exists() and not os.access(path, os.W_OK):
        raise Unwritable(f"{path} is read-only.")
    if not is_stream(path) and not target.parent.is_dir():
        raise Unwritable(f"The folder {target.parent} does not exist.")
    if is_held(path):
        raise Unwritable(
            f"{path.name} is a project that is open. Close it, or choose another name."
        )


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise Unwritable(
            f"{path} cannot be written: it is in use, or its folder is read-only."
        ) from error
    except OSError as error:
        raise Unwritable(f"{path} cannot be written: {error.strerror or error}.") from error
