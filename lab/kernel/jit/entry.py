"""A kernel that Python calls."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from lab.kernel.jit import cache
from lab.kernel.jit.interpreter import interpret
from lab.kernel.jit.tables import State

Subject = TypeVar("Subject", bound=State)

_compiling = threading.Lock()


class Entry(Generic[Subject]):
    def __init__(self, function: Callable[[Subject], None], state: type[Subject]) -> None:
        self._function, self._state = function, state
        self._compiled: Callable[[State], None] | None = None

    @property
    def is_loaded(self) -> bool:
        return self._compiled is not None

    @property
    def is_on_disk(self) -> bool:
        return cache.holds(self._function.__name__)

    @property
    def is_cached(self) -> bool:
        return self.is_loaded or self.is_on_disk

    def load(self) -> Callable[[State], None]:
        """Takes the compiled kernel from the cache, or compiles it."""
        with _compiling:
            if self._compiled is None:
                from lab.kernel.jit.compiler import compile_entry

                self._compiled = compile_entry(self._function, self._state)
            return self._compiled

    def __call__(self, state: Subject, compiled: bool) -> None:
        if compiled:
            self.load()(state)
        else:
            interpret(self._function, state)
