"""A kernel that Python calls."""

import functools
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, TypeVar

from lab.kernel.jit import cache
from lab.kernel.jit.interpreter import interpret
from lab.kernel.jit.tables import State

Subject = TypeVar("Subject", bound=State)

_compiling = threading.Lock()


class EntryPoint(Generic[Subject]):
    def __init__(self, function: Callable[[Subject], None], state: type[Subject]) -> None:
        """All that the function calls must be in `lab.kernel`, or in its own folder."""
        self._function, self._state = function, state
        folder = Path(function.__code__.co_filename).parent
        self._key = f"{function.__name__}_{cache.digest_of(folder.rglob('*.py'))}"
        self._compiled: Callable[[State], None] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """Machine code stays behind. Another process, such as a Dask worker, loads its own, once."""
        return _received, (self._function, self._state)

    @property
    def is_loaded(self) -> bool:
        return self._compiled is not None

    @property
    def is_on_disk(self) -> bool:
        return cache.holds(self._key)

    @property
    def is_cached(self) -> bool:
        return self.is_loaded or self.is_on_disk

    def load(self) -> Callable[[State], None]:
        """Takes the compiled kernel from the cache, or compiles it."""
        with _compiling:
            if self._compiled is None:
                from lab.kernel.jit.compiler import compile_entry

                self._compiled = compile_entry(self._function, self._state, self._key)
            return self._compiled

    def __call__(self, state: Subject, compiled: bool) -> None:
        if compiled:
            self.load()(state)
        else:
            interpret(self._function, state)


@functools.cache
def _received(function: Callable[[Subject], None], state: type[Subject]) -> EntryPoint[Subject]:
    return EntryPoint(function, state)
