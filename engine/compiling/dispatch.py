"""numba's dispatcher, with the work taken out that a kernel's callees do not need.

numba gives every function a wrapper for Python, optimises it and makes machine code, and then does
the last two again inside each caller. Here only a kernel that Python calls gets all that. Called
from another kernel it is just translated, which halves the time to compile.
"""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompilerBase
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys


class _Unloaded:
    """The code generator, to a library that is never loaded and so has no variables to set."""

    def __init__(self, generator: Any) -> None:
        self._generator = generator

    def __getattr__(self, name: str) -> Any:
        return getattr(self._generator, name)

    def set_env(self, name: str, environment: object) -> None:
        pass


class _CalleeLibrary(JITCodeLibrary):  # type: ignore[misc]
    @property
    def codegen(self) -> _Unloaded:
        return _Unloaded(self._codegen)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class _CalleeCompiler(Compiler):  # type: ignore[misc]
    def __init__(self, typing: Any, target: Any, library: None, *rest: Any) -> None:
        super().__init__(typing, target, _CalleeLibrary(target.codegen(), "callee"), *rest)


class _Callee(CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        """Otherwise each constant that it is given would compile it anew."""
        return super().get_call_template(tuple(map(types.unliteral, arguments)), keywords)


class _Cache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, target: Any) -> Any:
        """numba would first import all that it can compile, which takes a third of a second."""
        rtsys.initialize(target)
        with self._guard_against_spurious_io_errors():
            if loaded := self._load_overload(signature, target):
                loaded.library._shared_module = None  # a megabyte, for callers to link
            return loaded


class Kernel(CPUDispatcher):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any], home: str, options: dict[str, Any]) -> None:
        self.home = home
        """The name of the module that it is cached with."""
        options = options | {"nopython": True, "no_cfunc_wrapper": True}
        self._callee = _Callee(
            function, {}, options | {"no_cpython_wrapper": True}, _CalleeCompiler
        )
        super().__init__(function, {}, options | {"nogil": True})
        self._cache = _Cache(function)

    @property
    def _numba_type_(self) -> Any:
        """What another kernel sees."""
        return types.Dispatcher(self._callee)


def lighten_numba() -> None:
    """Treat numba's own functions, such as `np.empty`, as callees too. That saves another fifth,
    but it is for the whole process, so only one that does nothing else asks for it."""
    begin = CompilerBase.__init__

    def begin_lightly(
        self: Any, typing: Any, target: Any, library: Any, given: Any, result: Any, flags: Any,
        variables: Any,
    ) -> None:  # fmt: skip
        if flags.no_cpython_wrapper and library is None:
            library, flags.no_cfunc_wrapper = _CalleeLibrary(target.codegen(), "callee"), True
        begin(self, typing, target, library, given, result, flags, variables)

    CompilerBase.__init__ = begin_lightly
