"""The one way to compile a numba kernel: GIL-free, silent on overflow, and cached on disk."""

import inspect
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any, cast

import numba
import numpy as np

from engine.compiling.cache import cache_folder
from engine.compiling.dispatch import Kernel

_choosing_cache = threading.Lock()


def _compile[Function: Callable[..., Any]](
    function: Function, home: str = "", **options: Any
) -> Function:
    # Left unset, a kernel takes the fast-math of whichever caller is compiled first.
    options = {"fastmath": False, "error_model": "numpy"} | options
    source = inspect.getfile(sys.modules[home] if home else function)
    with _choosing_cache:
        usual = numba.config.CACHE_DIR
        numba.config.CACHE_DIR = str(cache_folder(Path(source)))
        try:
            return cast(Function, Kernel(function, home or function.__module__, options))
        finally:
            numba.config.CACHE_DIR = usual


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Exact IEEE arithmetic, in the order written."""
    return _compile(function)


def inner_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A `kernel` for hot loops that makes no arrays, so it can skip numba's reference counting."""
    return _compile(function, _nrt=False, forceinline=True)


def approximate_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Arithmetic may be reordered and fused so that loops vectorise. Not for automata."""
    return _compile(function, fastmath={"contract", "reassoc", "nsz", "arcp", "afn"})


def specialised[Function: Callable[..., Any]](
    template: Function, **kernels: Callable[..., Any]
) -> Function:
    """A `kernel` from a plain function, in which these global names stand for `kernels`.

    It is cached with the first of them. numba cannot cache a kernel that is passed others.
    """
    scope = {**template.__globals__, **kernels}
    home = next(iter(kernels.values())).__module__
    function = FunctionType(template.__code__, scope)
    function.__qualname__ = f"{template.__name__}_for_{home.rpartition('.')[2]}"
    return _compile(cast(Function, function), home)


signed = cast(Callable[[Any], int], np.int64)
"""In a kernel `int()` leaves a number unsigned, and signed with unsigned gives a float."""
