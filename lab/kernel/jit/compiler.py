"""Compiles a kernel, with all that it calls, into one entry point that runs without the GIL."""

import contextlib
import gc
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from numba.extending import register_jitable

from lab.kernel.jit import cache, lowering, pipeline
from lab.kernel.jit.tables import KERNELS, State

OPTIONS = {"_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}


def compile_entry(function: Callable[[Any], None], state: type[State]) -> Callable[[State], None]:
    while KERNELS:
        register_jitable(**OPTIONS, **pipeline.kernel_options())(KERNELS.pop())
    try:
        entry = _build(function, state)
    except Exception:
        # A damaged cache fails in any number of ways. If that was not the cause, the second try raises again.
        damaged = cache.cached_files(function.__name__)
        if not damaged:
            raise
        for file in damaged:
            file.unlink(missing_ok=True)
        entry = _build(function, state)

    def call(state: State) -> None:
        entry(state.directory.ctypes.data)

    return call


def _entry(address: int) -> None:
    body(open_state(address))  # type: ignore[name-defined]  # noqa: F821


def _build(function: Callable[[Any], None], state: type[State]) -> Any:
    # Numba cannot cache a closure, so each entry point is a copy of `_entry` with globals of its own.
    names = {"__name__": __name__, "body": function, "open_state": lowering.opener(state)}
    entry = FunctionType(_entry.__code__, names, function.__name__)
    entry.__qualname__ = function.__name__
    folder = cache.writable_cache_folder()
    with _configured(folder):
        return numba.njit("void(int64)", nogil=True, cache=folder is not None, **OPTIONS, **pipeline.entry_options())(
            entry
        )


@contextlib.contextmanager
def _configured(folder: Path | None) -> Iterator[None]:
    settings, collects = vars(numba.config), gc.isenabled()
    before, settings["CACHE_DIR"] = settings["CACHE_DIR"], str(folder or "")
    gc.disable()  # a compile makes millions of objects and little garbage
    try:
        yield
    finally:
        settings["CACHE_DIR"] = before
        if collects:
            gc.enable()
