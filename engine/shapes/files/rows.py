"""Writes an array as lines of text, a little at a time."""

from typing import IO, Any

from numpy.typing import NDArray

from engine.progress import Progress, unwatched

_ROWS_PER_WRITE = 5_000


def write_rows(
    file: IO[bytes], form: bytes, rows: NDArray[Any], progress: Progress = unwatched
) -> None:
    for first in range(0, len(rows), _ROWS_PER_WRITE):
        progress(first / len(rows))
        some = rows[first : first + _ROWS_PER_WRITE]
        file.write(form * len(some) % tuple(some.ravel().tolist()))
