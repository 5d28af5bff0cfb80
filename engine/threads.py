"""Spreads GIL-free kernels over the cores.

numba's own `parallel=True` aborts on some threading layers when two threads call it at once, so
kernels are serial and run on plain threads.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import count

from engine.progress import Progress, unwatched

THREADS_VARIABLE = "CPPN_EXPLORER_THREADS"


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count() -> int:
    wanted = os.environ.get(THREADS_VARIABLE, "")
    return max(1, int(wanted)) if wanted.isdecimal() else core_count()


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(4 * core_count(), thread_name_prefix="kernel")


def spread[Job, Result](
    work: Callable[[Job], Result], jobs: Sequence[Job], progress: Progress = unwatched
) -> list[Result]:
    """`[work(job) for job in jobs]` on every core. Calls may nest, as the caller works too."""
    results: dict[int, Result] = {}
    failures: list[BaseException] = []
    tickets = count()

    def take_jobs() -> None:
        try:
            while not failures and (ticket := next(tickets)) < len(jobs):
                progress(len(results) / len(jobs))
                results[ticket] = work(jobs[ticket])
        except BaseException as failure:
            failures.append(failure)

    helpers = [_pool().submit(take_jobs) for _ in range(min(thread_count(), len(jobs)) - 1)]
    take_jobs()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    if failures:
        del failures[1:]
        raise failures.pop()  # left in the list, it would keep every caller's frame in a cycle
    return [results[ticket] for ticket in range(len(jobs))]
