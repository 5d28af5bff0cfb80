"""How long work reports, and how it is stopped."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Progress = Callable[[float], None]
"""Called often with the share done, from any thread. It raises `Cancelled` to stop the work."""


class Cancelled(Exception):
    """The caller no longer wants the result."""


def unwatched(share: float) -> None:
    """The `Progress` of a caller who neither watches nor cancels."""


def stage(progress: Progress, start: float, end: float) -> Progress:
    """The `Progress` for one stretch of a longer job."""
    return lambda share: progress(start + (end - start) * share)


def nth_stage(progress: Progress, done: int, count: int) -> Progress:
    """For the next of `count` equal stretches."""
    return stage(progress, done / count, (done + 1) / count)


class OutOfTime(Cancelled):
    """A time limit has passed."""


def within(seconds: float | None, progress: Progress) -> Progress:
    """`progress`, which also stops the work once `seconds` from now have passed."""
    deadline = time.perf_counter() + (float("inf") if seconds is None else seconds)

    def timed(share: float) -> None:
        progress(share)
        if time.perf_counter() > deadline:
            raise OutOfTime

    return timed


@contextmanager
def hearing_ctrl_c(progress: Progress) -> Iterator[Progress]:
    """In a script, Ctrl+C cancels the work through `progress`, and is raised once that has ended.

    Raised at any other moment it could land inside numba, which then crashes the process.
    """
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield progress
        return
    presses = []

    def note(number: int, frame: object) -> None:
        presses.append(number)
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a second one does not wait

    def listening(share: float) -> None:
        if presses:
            raise Cancelled
        progress(share)

    signal.signal(signal.SIGINT, note)
    try:
        yield listening
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if presses:
            raise KeyboardInterrupt from None
