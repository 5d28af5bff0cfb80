"""How long work reports, and how it is stopped."""

from collections.abc import Callable

Progress = Callable[[float], None]
"""Called often with the share done, from any thread. It raises `Cancelled` to stop the work."""


class Cancelled(Exception):
    """The caller no longer wants the result."""


def unwatched(share: float) -> None:
    """The `Progress` of a caller who neither watches nor cancels."""


def stage(progress: Progress, start: float, end: float) -> Progress:
    """The `Progress` for one stretch of a longer job."""
    return lambda share: progress(start + (end - start) * share)
