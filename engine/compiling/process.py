"""One of the processes of `compile_ahead`. It takes each kernel that no other has claimed."""

import gc
import sys
from pathlib import Path

import llvmlite.binding as llvm

from engine.compiling.ahead import load_kernel
from engine.compiling.cache import mark_of
from engine.compiling.dispatch import lighten_numba


def main(claims: str, *names: str) -> None:
    lighten_numba()
    # No kernel uses BLAS, and numba would spend a quarter of a second finding it.
    sys.modules["scipy.linalg.cython_blas"] = None  # type: ignore[assignment]
    # Unrolling loops of unknown length takes a tenth of the time. Only matrix products gain by it.
    if not any(name.startswith("engine.automata.chemistry.") for name in names):
        for option in ("-unroll-runtime=false", "-unroll-allow-partial=false"):
            llvm.set_option("", option)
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
