"""Reading a small file safely, and writing any file all at once."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from engine.errors import UserError


def read_limited(path: Path, megabytes: int) -> bytes:
    with path.open("rb") as file:
        content = file.read(megabytes * 2**20 + 1)
    if len(content) > megabytes * 2**20:
        raise UserError(f"the file is over the limit of {megabytes} MB.")
    if not content:
        raise UserError("the file is empty.")
    return content


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write. It takes `path`'s place when complete, so failure loses nothing."""
    draft = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror or error}.") from error
    finally:
        if draft.exists():
            draft.unlink()
