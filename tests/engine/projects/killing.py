"""Kills a process that is evolving, choosing and saving, and checks what it leaves."""

import random
import subprocess
import sys
import time
from pathlib import Path

from engine.projects.run import Run


def work_until_killed(path):
    from tests.samples import grow_recipe

    run = Run.open(path) if path.exists() else Run.start(grow_recipe(population=200))
    run.save(path)
    rng = random.Random()
    chance = rng.choice([0, 0.3])
    while True:
        chose = rng.random() < chance
        run.breed(rng.sample(run.head.individuals, 2)) if chose else run.advance()
        print(time.time(), run.head.generation.id, int(chose), flush=True)


def kill_once(path, after):
    """Returns the seconds of work that were lost; no choice may be."""
    command = [sys.executable, "-m", "tests.engine.projects.killing", str(path)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[3]
    ) as process:
        lines = [process.stdout.readline()]
        time.sleep(after)
        process.kill()
        killed_at = time.time()
        lines += process.stdout.readlines()
    done = [[float(word) for word in line.split()] for line in lines if line.endswith("\n")]
    with Run.open(path) as run:
        lost = [
            (at, chose) for at, generation, chose in done if generation > run.head.generation.id
        ]
    assert done and not any(chose for _, chose in lost)
    return killed_at - lost[0][0] if lost else 0.0


if __name__ == "__main__":
    work_until_killed(Path(sys.argv[1]))
