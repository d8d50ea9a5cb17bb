"""Compiles a kernel, with all that it calls, into one entry point that runs without the GIL."""

import contextlib
import gc
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from numba.extending import register_jitable

from lab.kernel.jit import cache, lowering
from lab.kernel.jit.tables import KERNELS, State

OPTIONS = {"_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}
TESTED_VERSIONS = ("0.68.",)
_LOCATORS = "CACHE_LOCATOR_CLASSES"


def compile_entry(function: Callable[[Any], None], state: type[State], key: str) -> Callable[[State], None]:
    while KERNELS:
        register_jitable(**OPTIONS, **pipeline_options("KernelCompiler"))(KERNELS.pop())
    try:
        entry = _build(function, state, key, uses_cache=True)
    except Exception:
        # A damaged cache fails in any number of ways. If that was not the cause, the second try raises again.
        entry = _build(function, state, key, uses_cache=_discard(cache.cached_files(key)))

    def call(state: State) -> None:
        entry(state.directory.ctypes.data)

    return call


def pipeline_options(compiler: str) -> dict[str, Any]:
    """Empty on an untested version of Numba, where even importing the pipeline might fail."""
    if not numba.__version__.startswith(TESTED_VERSIONS):
        return {}
    from lab.kernel.jit import pipeline

    return {"pipeline_class": getattr(pipeline, compiler)}


def _entry(address: int) -> None:
    body(open_state(address))  # type: ignore[name-defined]  # noqa: F821


def _discard(files: Sequence[Path]) -> bool:
    """Whether there were any, and they are gone."""
    try:
        for file in files:
            file.unlink(missing_ok=True)
    except OSError:
        return False
    return bool(files)


def _build(function: Callable[[Any], None], state: type[State], key: str, uses_cache: bool) -> Any:
    # Numba cannot cache a closure, so each entry point is a copy of `_entry` with globals of its own.
    names = {"__name__": __name__, "body": function, "open_state": lowering.opener(state)}
    entry = FunctionType(_entry.__code__, names, function.__name__)
    entry.__qualname__ = key  # Numba names the cached files after it
    with _configured():
        compiled = numba.njit(nogil=True, cache=uses_cache, **OPTIONS, **pipeline_options("EntryCompiler"))(entry)
        try:
            compiled.compile("void(int64)")
        except OSError:
            if not compiled.signatures:  # else only the saving has failed, as on a full or read-only disk
                raise
    compiled.disable_compile()
    return compiled


@contextlib.contextmanager
def _configured() -> Iterator[None]:
    settings, collects = vars(numba.config), gc.isenabled()
    before, settings[_LOCATORS] = settings[_LOCATORS], f"{cache.__name__}.{cache.Locator.__name__}"
    gc.disable()  # a compile makes millions of objects and little garbage
    try:
        yield
    finally:
        settings[_LOCATORS] = before
        if collects:
            gc.enable()
