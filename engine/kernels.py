"""The one way to compile a numba kernel: GIL-free, silent on overflow, and cached on disk."""

import hashlib
import inspect
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs

Function = TypeVar("Function", bound=Callable[..., Any])

_ENGINE = Path(__file__).parent
_choosing_cache = threading.Lock()


@cache
def _cache_folder(package: Path) -> str:
    # numba misses an edit to a kernel that is called from another file, so the folder is named
    # after every kernel that this package can call.
    digest = hashlib.sha256()
    for source in sorted({*package.glob("*.py"), *(_ENGINE / "cppn").glob("*.py")}):
        text = source.read_bytes()
        if b"engine.kernels" in text:
            digest.update(text)
    cache_root = platformdirs.user_cache_path("cppn-explorer", appauthor=False)
    return str(cache_root / "kernels" / f"{package.name}-{digest.hexdigest()[:16]}")


def _compile(function: Function, **options: Any) -> Function:
    with _choosing_cache:
        usual = numba.config.CACHE_DIR
        numba.config.CACHE_DIR = _cache_folder(Path(inspect.getfile(function)).parent)
        try:
            compiler = numba.njit(nogil=True, cache=True, error_model="numpy", **options)
            return cast(Function, compiler(function))
        finally:
            numba.config.CACHE_DIR = usual


def kernel(function: Function) -> Function:
    """Exact IEEE arithmetic, in the order written."""
    return _compile(function)


def inner_kernel(function: Function) -> Function:
    """A `kernel` for hot loops that makes no arrays, so it can skip numba's reference counting."""
    return _compile(function, _nrt=False, forceinline=True)


def approximate_kernel(function: Function) -> Function:
    """Arithmetic may be reordered and fused so that loops vectorise. Not for automata."""
    return _compile(function, fastmath={"contract", "reassoc", "nsz", "arcp", "afn"})


signed = cast(Callable[[Any], int], np.int64)
"""In a kernel `int()` leaves a number unsigned, and signed with unsigned gives a float."""
