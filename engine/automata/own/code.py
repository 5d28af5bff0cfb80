"""Runs a task's code, but only with consent, and turns its mistakes into a line and a cause."""

import hashlib
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial
from types import CodeType, ModuleType
from typing import Any

from engine.errors import UserError
from resources import FOLDER

LONGEST_CALL_SECONDS = 10.0
SHIPPED = {"firing-squad": "firing_squad.py", "square": "square.py"}
_WATCHDOG, _JUMPS_BETWEEN_LOOKS = 4, 1000
_trusted: set[str] = set()
_one_at_a_time = threading.RLock()
"""So that a task need not be safe for threads."""


class TaskError(UserError):
    """The run is sound, and can go on once its task's file is mended or trusted."""


class _Endless(BaseException):
    """It is not an `Exception`, so that the loop cannot catch it by accident."""


@cache
def shipped_source(name: str) -> str:
    return (FOLDER / "tasks" / SHIPPED[name]).read_text(encoding="utf-8")


def trust(source: str) -> None:
    """For as long as this process lasts."""
    _trusted.add(source)


def is_trusted(source: str) -> bool:
    return source in _trusted or source in map(shipped_source, SHIPPED)


class TaskCode:
    _deadline, _jumps = 0.0, 0

    def __init__(self, file_name: str, source: str) -> None:
        self.file_name = file_name
        module = ModuleType(f"task_{hashlib.sha256(source.encode()).hexdigest()[:16]}")
        sys.modules[module.__name__] = module  # dataclasses look for it there
        self.names = vars(module)
        self.names["print"] = _print_aside
        program = self._guarded(partial(compile, source, file_name, "exec", dont_inherit=True))
        if sys.monitoring.get_tool(_WATCHDOG) is None:
            sys.monitoring.use_tool_id(_WATCHDOG, "cppn-explorer")
        sys.monitoring.register_callback(_WATCHDOG, sys.monitoring.events.JUMP, TaskCode._look)
        for code in _with_nested(program):
            sys.monitoring.set_local_events(_WATCHDOG, code, sys.monitoring.events.JUMP)
        self._guarded(partial(exec, program, self.names))

    def call[Result](self, name: str, argument: object, read: Callable[[Any], Result]) -> Result:
        """`read` checks what the function gives, and raises `UserError` to finish the sentence
        that starts with its name."""
        function = self.names.get(name)
        if not callable(function):
            raise TaskError(f"{self.file_name}: it needs a function called {name}.")

        def work() -> Result:
            given = function(argument)
            try:
                return read(given)
            except UserError as error:
                raise self.mistake(name, str(error)) from None

        return self._guarded(work, name)

    def mistake(self, name: str, predicate: str) -> TaskError:
        return TaskError(f"{self._place_of(name)}: {name} {predicate}")

    def _place_of(self, name: str) -> str:
        code = getattr(self.names.get(name), "__code__", None)
        return self.file_name + (f", line {code.co_firstlineno}" if code else "")

    def _guarded[Result](self, work: Callable[[], Result], name: str = "") -> Result:
        with _one_at_a_time:
            TaskCode._deadline = time.thread_time() + LONGEST_CALL_SECONDS
            try:
                return work()
            except TaskError:
                raise
            except (Exception, SystemExit, _Endless) as error:
                raise TaskError(self._in_words(error, name)) from error

    def _in_words(self, error: BaseException, name: str) -> str:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == self.file_name]
        cause = f"{type(error).__name__}: {error}"
        if isinstance(error, SyntaxError) and not lines:
            lines, cause = [error.lineno or 1], f"{type(error).__name__}: {error.msg}"
        elif isinstance(error, _Endless):
            cause = f"it was still in a loop after {LONGEST_CALL_SECONDS:g} s"
        place = f"{self.file_name}, line {lines[-1]}" if lines else self._place_of(name)
        return f"{place}: {cause[:300].rstrip('.: ')}."

    @staticmethod
    def _look(code: CodeType, origin: int, destination: int) -> None:
        TaskCode._jumps += 1
        if TaskCode._jumps % _JUMPS_BETWEEN_LOOKS == 0 and time.thread_time() > TaskCode._deadline:
            raise _Endless


def code_of(file_name: str, source: str) -> TaskCode:
    if not is_trusted(source):
        raise TaskError(
            f"Going on would run {file_name}, which is Python code, and that needs your consent."
        )
    return _loaded(file_name, source)


_loaded = lru_cache(maxsize=8)(TaskCode)


def _print_aside(*values: object, **options: Any) -> None:
    """Standard output is for the result."""
    options.setdefault("file", sys.stderr)
    print(*values, **options)


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_nested(constant)
