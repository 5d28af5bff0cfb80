"""Opens what is pasted or dropped: a file, a picture, or a pattern as text."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QMimeData
from PySide6.QtGui import QGuiApplication, QImage, QImageWriter

from engine.errors import UserError, about
from engine.files import replacing
from engine.projects.autosaves import new_autosave
from explorer.shell.opening import open_file, preview
from explorer.shell.pages import Pages
from explorer.workbench import places

if TYPE_CHECKING:
    from engine.automata.files.pattern_files import Reading
    from engine.automata.files.raster.decoding import Picture

_SUFFIXES = {"image/png": ".png", "image/jpeg": ".jpg", "image/webp": ".webp", "image/gif": ".gif"}
_LONGEST_TEXT = 2**20
_PICTURE = "Pasted picture"


def can_drop(data: QMimeData) -> bool:
    return bool(_file_in(data) or data.hasImage() or _SUFFIXES.keys() & data.formats())


def paste(pages: Pages) -> None:
    open_data(pages, QGuiApplication.clipboard().mimeData() or QMimeData())


def open_data(pages: Pages, data: QMimeData) -> None:
    try:
        _open(pages, data)
    except UserError as error:  # PySide would add its own words to one that leaves an event
        pages.banner.complain(str(error))


def _open(pages: Pages, data: QMimeData) -> None:
    """What is not yet a file is kept as one, as the clipboard will soon hold something else."""
    if path := _file_in(data):
        open_file(pages, path)
        return
    text, picture = data.text()[:_LONGEST_TEXT], _picture_in(data)
    if not (text.strip() or picture):
        raise UserError(
            "There is nothing to paste. Copy a picture, a file or rows of digits first."
        )
    kept: list[Path] = []

    def load() -> Picture | Reading:
        source, suffix, content = _read(text, picture)
        try:
            kept.append(_keep(suffix, content))
        except UserError, OSError:
            return source._replace(notes=(*source.notes, "A copy of it could not be saved."))
        return source

    preview(pages, load, _PICTURE, lambda: list(map(places.note_recent, kept)))


def _file_in(data: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()), None)


def _picture_in(data: QMimeData) -> tuple[str, bytes] | QImage | None:
    """A suffix and a file's content if they are on offer, as Qt would decode on this thread."""
    for kind, suffix in _SUFFIXES.items():
        if kind in data.formats() and (content := bytes(data.data(kind).data())):
            return suffix, content
    image = data.imageData() if data.hasImage() else None
    return image if isinstance(image, QImage) and not image.isNull() else None


def _read(
    text: str, picture: tuple[str, bytes] | QImage | None
) -> tuple[Picture | Reading, str, bytes]:
    from engine.automata.files.pattern_files import read_text
    from engine.automata.files.raster.decoding import decode

    # A spreadsheet offers its cells as a picture too, and a browser its picture's address.
    with suppress(UserError) if picture else about("The pasted text is not a pattern"):
        return read_text(text, "pasted pattern"), ".txt", text.encode(errors="replace")
    assert picture
    suffix, content = _as_png(picture) if isinstance(picture, QImage) else picture
    with about(_PICTURE):
        return decode(content, "pasted picture"), suffix, content


def _as_png(image: QImage) -> tuple[str, bytes]:
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    return ".png", bytes(buffer.data().data())


def _keep(suffix: str, content: bytes) -> Path:
    with new_autosave("Pasted", suffix) as path, replacing(path) as draft:
        draft.write_bytes(content)
    return path
