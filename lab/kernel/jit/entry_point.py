"""A kernel that Python calls."""

import functools
import threading
from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeVar

from lab.kernel.jit import cache
from lab.kernel.jit.compiler import Program, Report, compile_all, processor, sources_of
from lab.kernel.jit.interpreter import interpret
from lab.kernel.jit.tables import State

Subject = TypeVar("Subject", bound=State)

_loading = threading.Lock()


class EntryPoint(Generic[Subject]):
    def __init__(self, function: Callable[[Subject], None], state: type[Subject]) -> None:
        self.name, self.program = state.__name__, Program(function, state, sources_of(function))
        self.code: Callable[[State], None] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """Machine code stays behind. Another process, such as a Dask worker, loads its own, once."""
        return _received, (self.program.kernel, self.program.state)

    @property
    def file(self) -> str:
        return f"{self.program.kernel.__name__}-{self.program.sources}-{processor()}.code"

    @property
    def is_loaded(self) -> bool:
        return self.code is not None

    @property
    def is_on_disk(self) -> bool:
        return cache.holds(self.file)

    @property
    def is_cached(self) -> bool:
        return self.is_loaded or self.is_on_disk

    def __call__(self, state: Subject, compiled: bool) -> None:
        if not compiled:
            return interpret(self.program.kernel, state)
        if self.code is None:
            load([self])
        assert self.code
        return self.code(state)


def load(entries: Iterable[EntryPoint[Any]], cores: int = 1, report: Report = lambda *_: None) -> None:
    """Takes each entry point from the cache, and compiles those that are not there."""
    from lab.kernel.jit.machine_code import MachineCode

    with _loading:
        missing = {}
        for entry in (each for each in entries if not each.is_loaded):
            if object_file := cache.read(entry.file):
                entry.code = MachineCode(object_file)
            else:
                missing[entry.name] = entry
        programs = {name: entry.program for name, entry in missing.items()}
        for name, object_file in compile_all(programs, cores, report) if programs else ():
            cache.write(missing[name].file, object_file)
            missing[name].code = MachineCode(object_file)


@functools.cache
def _received(function: Callable[[Subject], None], state: type[Subject]) -> EntryPoint[Subject]:
    return EntryPoint(function, state)
