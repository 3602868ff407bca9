"""The one way in which hot loops are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from afield.runtime import progress

F = TypeVar("F", bound=Callable[..., Any])

# Every fast-math flag but those that assume NaN and infinity away: NaN means "unknown" here.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "fastmath": _FAST_MATH,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,  # Nothing calls a kernel from C, and the wrapper takes time to make.
}


def kernel(function: F) -> F:
    """Compile a serial loop that releases the GIL; `threads` runs several side by side.

    Numba's own `parallel=True` aborts the process when two threads call it, as a server does.
    """
    compiled = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # Nothing is writable, so each process compiles afresh.
        compiled.enable_caching()
    return cast(F, compiled)


def inlined(function: F) -> F:
    """A kernel that is copied into its callers, which spares counting references to its arrays."""
    compiled: Any = kernel(function)
    compiled.targetoptions["forceinline"] = True
    return cast(F, compiled)


class _CompileNotice(event.Listener):
    def on_start(self, happened: event.Event) -> None:
        progress.compiling(+1)

    def on_end(self, happened: event.Event) -> None:
        progress.compiling(-1)


event.register("numba:compile", _CompileNotice())
