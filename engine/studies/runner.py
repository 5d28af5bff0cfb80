"""Runs a study's trials on local processes or a Dask cluster, keeping each result as it comes."""

import json
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    ProcessPoolExecutor,
    wait,
)
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from engine.compiling.ahead import compile_ahead
from engine.errors import UserError
from engine.progress import Cancelled, Progress, stage, unwatched
from engine.studies.folder import PLAN_FILE, as_begun, claim, run_file, write_plan, write_result
from engine.studies.plan import Plan, Result, Trial, run_trial
from engine.threads import THREADS_VARIABLE, core_count

MOST_JOBS = 1024
_FRUITLESS_RESTARTS = 3
WORKER_WAIT_SECONDS = 120


def run_study(
    plan: Plan,
    folder: Path,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = unwatched,
    watch: Callable[[Result], None] | None = None,
) -> list[Result]:
    """Results that `folder` already holds are kept, so an interrupted study goes on from there.

    Those beyond the plan's runs are returned too.
    """
    if jobs is not None and not 1 <= jobs <= MOST_JOBS:
        raise UserError(f"The number of jobs must be from 1 to {MOST_JOBS}.")
    for problem in plan.problems:
        if problem.needs_consent:
            raise UserError(f"{problem.title} is Python code, which needs your consent to run.")
    plan = as_begun(folder, plan)
    earlier = claim(folder, plan, progress)
    trials = {run_file(folder, trial): trial for trial in plan.trials()}
    trials |= {path: result.trial for path, result in earlier.items()}
    results: dict[Path, Result] = {}

    def record(path: Path, result: Result) -> None:
        results[path] = result
        if watch:
            watch(result)

    for path, result in earlier.items():
        record(path, result)
    if not scheduler:  # once, and not in each worker
        uses = {use for trial in plan.trials_of(0) for use in trial.recipe.kernel_uses}
        compile_ahead(sorted(uses), stage(progress, 0, 0))
    work, restarts = _work_on_cluster if scheduler else _work, 0
    while missing := [path for path in trials if path not in results]:
        workers = min(jobs or core_count(), len(missing), most_workers())
        try:
            with _cluster(scheduler, progress) if scheduler else _processes(workers) as executor:
                waiting = {}
                for path in missing:
                    progress(len(results) / len(trials))
                    waiting[executor.submit(work, trials[path].model_dump_json())] = path
                while waiting:
                    progress(len(results) / len(trials))
                    for future in wait(waiting, 0.1, FIRST_COMPLETED).done:
                        path, result = waiting.pop(future), Result(**json.loads(future.result()))
                        write_result(path, result)
                        record(path, result)
                        restarts = 0
        except BrokenExecutor:
            restarts += 1
            if restarts > _FRUITLESS_RESTARTS:
                raise UserError("The workers keep dying, perhaps for lack of memory.") from None
    for path, result in results.items():  # whatever was deleted in the meantime
        if not path.exists():
            write_result(path, result)
    if not (folder / PLAN_FILE).exists():
        write_plan(folder, plan)
    return [results[path] for path in trials]


def most_workers() -> int:
    """`ProcessPoolExecutor` refuses more on Windows."""
    return 61 if sys.platform == "win32" else MOST_JOBS


def _stop_if_dropped(worker: Any, task: str, share: float) -> None:
    """Dask cannot stop a task that is running, but it marks one that nobody waits for."""
    if getattr(worker.state.tasks.get(task), "state", None) == "cancelled":
        raise Cancelled


def _work_on_cluster(trial: str) -> str:
    from distributed import get_worker

    worker = get_worker()
    return _work(trial, partial(_stop_if_dropped, worker, worker.get_current_task()))


def _work(trial: str, progress: Progress = unwatched) -> str:
    """JSON in and out, so that only text crosses the network."""
    os.environ[THREADS_VARIABLE] = "1"
    given = Trial(**json.loads(trial))
    given.recipe.problem.give_consent()  # `run_study` has had it
    return run_trial(given, progress).model_dump_json()


def _end_with(lifeline: Connection) -> None:
    """A worker ends when the study closes the pipe's other end, or is killed."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _processes(workers: int) -> Iterator[Executor]:
    context = multiprocessing.get_context("spawn")
    lifeline, our_end = context.Pipe(duplex=False)
    with lifeline, ProcessPoolExecutor(workers, context, _end_with, (lifeline,)) as pool, our_end:
        yield pool


@contextmanager
def _cluster(address: str, progress: Progress) -> Iterator[Executor]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise UserError('A scheduler needs Dask: pip install ".[cluster]".') from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {address}.") from error
    with client:
        deadline = time.monotonic() + WORKER_WAIT_SECONDS
        while not client.nthreads():
            if time.monotonic() > deadline:
                raise UserError(f"No worker has joined the scheduler at {address}.")
            progress(0.0)
            time.sleep(0.1)
        try:
            yield client.get_executor(pure=False)
        except CancelledError:
            raise UserError("The scheduler has gone; start the study again to go on.") from None
        except (KilledWorker, RuntimeError) as error:
            raise UserError(
                "The cluster cannot finish a run. Check that its scheduler and workers have this "
                f"version of CPPN Explorer, and enough memory ({str(error)[:120]})."
            ) from error
