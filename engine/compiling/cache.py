"""Where compiled kernels are kept, and which of them are there. It does not import numba.

numba notices an edit only in a kernel's own file, though it compiles in the kernels and constants
of other files too. So each module's folder is named after all the source that the module imports.
"""

import hashlib
import platform
import re
import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path

import platformdirs

_ENGINE = Path(__file__).parents[1]
_IMPORT = re.compile(r"^(?:from|import) engine((?:\.\w+)*)(?: import (\([^)]*|.*))?", re.MULTILINE)


@cache
def _text(source: Path) -> str:
    return source.read_text(encoding="utf-8")


@cache
def _imports(source: Path) -> set[Path]:
    """The engine's files that it imports at the top, which is all that a kernel can see."""
    candidates = []
    for dotted, names in _IMPORT.findall(_text(source)):
        module = _ENGINE.joinpath(*dotted.split("."))
        candidates.append(module.with_suffix(".py"))
        if module.is_dir():
            candidates += [
                module / f"{name}.py" for name in re.findall(r"\w+", f"__init__ {names}")
            ]
    return {path for path in candidates if path.is_file()}


def _with_imports(sources: Iterable[Path]) -> list[Path]:
    found = set(sources)
    while more := {path for source in found for path in _imports(source)} - found:
        found |= more
    return sorted(found)


def _digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]


def cache_root() -> Path:
    return platformdirs.user_cache_path("cppn-explorer", appauthor=False)


@cache
def cache_folder(source: Path) -> Path:
    """For the kernels in the file `source`."""
    digest = _digest(map(_text, _with_imports([source])))
    return cache_root() / "kernels" / f"{source.stem}-{digest}"


@cache
def mark_of(kernel: str) -> Path:
    """It exists once `module:kernel` is compiled. Its name holds all that numba recompiles for."""
    module, _, name = kernel.partition(":")
    source = _ENGINE.parent.joinpath(*module.split(".")).with_suffix(".py")
    stamps = [(path, path.stat().st_mtime) for path in _with_imports([source])]
    return cache_folder(source) / f"{name}-{_digest([_versions(), repr(stamps)])}.compiled"


@cache
def _versions() -> str:
    return f"{sys.version} {version('numba')} {platform.node()}"
