"""One of the processes of `compile_ahead`. It takes each kernel that no other has claimed."""

import gc
import sys
from pathlib import Path

from engine.compiling.ahead import load_kernel
from engine.compiling.cache import mark_of
from engine.compiling.dispatch import lighten_numba


def main(claims: str, *names: str) -> None:
    lighten_numba()
    for name in names:
        try:
            Path(claims, name.replace(":", ".")).mkdir()
        except FileExistsError:
            continue
        load_kernel(name)
        mark_of(name).touch()


if __name__ == "__main__":
    gc.disable()  # it would take a tenth of the time
    main(*sys.argv[1:])
