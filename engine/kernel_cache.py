"""Where compiled kernels are kept, and how much of them is there. It does not import numba."""

import hashlib
import re
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

import platformdirs

_ENGINE = Path(__file__).parent
_KERNEL = re.compile(rb"^@\w*kernel\s", re.MULTILINE)


@cache
def _sources(package: str) -> dict[Path, bytes]:
    paths = sorted({*(_ENGINE / package).glob("*.py"), *(_ENGINE / "cppn").glob("*.py")})
    texts = {path: path.read_bytes() for path in paths}
    return {path: text for path, text in texts.items() if _KERNEL.search(text)}


@cache
def cache_folder(package: str) -> Path:
    # numba misses an edit to a kernel that is called from another file, or to the options, so the
    # folder is named after every kernel that this package can call.
    texts = [(_ENGINE / "kernels.py").read_bytes(), *_sources(package).values()]
    digest = hashlib.sha256(b"".join(texts)).hexdigest()[:16]
    root = platformdirs.user_cache_path("cppn-explorer", appauthor=False)
    return root / "kernels" / f"{package}-{digest}"


def completion_mark(package: str) -> Path:
    """It exists once all of the package is compiled. Its name holds what numba recompiles for."""
    stamps = [(str(path), path.stat().st_mtime) for path in _sources(package)]
    digest = hashlib.sha256(repr((sys.version, version("numba"), stamps)).encode()).hexdigest()
    return cache_folder(package) / f"complete-{digest[:16]}"


def share_compiled(package: str, since: float) -> float:
    indices = [path for name in {package, "cppn"} for path in cache_folder(name).glob("*/*.nbi")]
    kernels = sum(len(_KERNEL.findall(text)) for text in _sources(package).values())
    return min(1.0, sum(path.stat().st_mtime >= since for path in indices) / kernels)
