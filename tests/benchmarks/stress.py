"""20,000 random actions on the real window."""

import gc
import logging
import os
import tempfile
import threading
from logging.handlers import BufferingHandler
from pathlib import Path

import psutil

from explorer.shell.application import make_window
from tests.benchmarks.measuring import peak_megabytes, show
from tests.explorer.driving import focus, open_window
from tests.explorer.monkey import Monkey


def main():
    errors = BufferingHandler(10**6)
    logging.getLogger("explorer").addHandler(errors)
    logging.getLogger("explorer").addHandler(logging.StreamHandler())
    with tempfile.TemporaryDirectory() as folder, open_window() as window:
        monkey, memory = Monkey(window, Path(folder), int(os.environ.get("SEED", 0))), []
        for done in range(2_000, 20_001, 2_000):
            monkey.play(2_000)
            gc.collect()
            memory.append(psutil.Process().memory_info().rss / 2**20)
            show(
                f"after {done:,}",
                f"{memory[-1]:.0f} MB, {threading.active_count()} threads, "
                f"{len(errors.buffer)} errors",
            )
        show("peak memory", f"{peak_megabytes():.0f} MB")
        show("memory after each 2,000", f"at most {max(memory):.0f} MB", max(memory) < 1000)
        window.close()
        for seed in range(20):
            (other := make_window()).resize(1280, 720)
            focus(other)
            Monkey(other, Path(folder), seed).close_in_mid_task()
            other.deleteLater()
        show("20 more windows, closed in mid-task", f"{len(errors.buffer)} errors")
    left = [t.name for t in threading.enumerate()[1:] if not t.name.startswith("kernel")]
    show("errors and threads left", f"{len(errors.buffer)}, {left}", not errors.buffer and not left)
    show(
        "memory, second half over first",
        f"{max(memory[5:]) / max(memory[:5]):.2f}×",
        max(memory[5:]) < 1.2 * max(memory[:5]),
    )
