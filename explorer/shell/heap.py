"""glibc gives each thread a heap and keeps what is freed there, which comes to hundreds of MB in
a window with a dozen workers. On other systems these do nothing."""

import ctypes
import platform
import threading

from engine.threads import core_count

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8


def share_heaps() -> None:
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, core_count())


def give_back_memory() -> None:
    if _GLIBC:
        threading.Thread(target=_GLIBC.malloc_trim, args=(0,), name="trim", daemon=True).start()
