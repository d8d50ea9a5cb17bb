"""Compiles entry points, in as many processes as there are cores.

Each kernel is translated by itself, and its translation says which others it calls. While one process links an entry
point, the rest go on to the next.
"""

import os
import queue
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import cache as remembered
from pathlib import Path
from typing import Any, NamedTuple

from lab.kernel.jit import cache
from lab.kernel.jit.references import reached_from
from lab.kernel.jit.tables import State
from lab.kernel.jit.workers import Workers

Calls = dict[str, bytes]
"""Pickled, by their symbols. Only the workers open them, so this process needs no Numba."""
Report = Callable[[str, float], None]
"""Is told the name of an entry point, and what part of the work on it is done."""

_MOST_PROCESSES = 6  # each takes about 300 MB, and linking does not divide
_TRANSLATING = 0.6  # the part of the work that comes before linking
_PATIENCE = 0.1  # Ctrl-C cannot break an endless wait once Polars is imported


class Program(NamedTuple):
    kernel: Callable[[Any], None]
    state: type[State]
    sources: str


def sources_of(kernel: Callable[..., Any]) -> str:
    """All that an entry point calls must be in `lab.kernel`, or in its own folder."""
    return cache.SHARED + cache.digest_of(Path(kernel.__code__.co_filename).parent.rglob("*.py"))


@remembered
def processor() -> str:
    if os.environ.get("NUMBA_CPU_NAME") == "generic":
        return "generic"
    from lab.kernel.jit import machine_code

    return cache.digest(machine_code.processor().encode())


def compile_all(programs: Mapping[str, Program], cores: int, report: Report) -> Iterator[tuple[str, bytes]]:
    """Yields each name with its object file."""
    translated: dict[str, tuple[bytes, Calls]] = {}
    linking: dict[Future[bytes], str] = {}
    sizes = {name: len(reached_from(program.kernel)) for name, program in programs.items()}

    def linked(patience: float) -> Iterator[tuple[str, bytes]]:
        for future in wait(linking, patience, FIRST_COMPLETED).done:
            report(linking[future], 1)
            yield linking.pop(future), future.result()

    for name in programs:
        report(name, 0)
    with Workers(min(cores, _MOST_PROCESSES)) as workers:
        for name in sorted(programs, key=sizes.__getitem__, reverse=True):
            symbols = []
            for symbol in _translate(workers, programs[name], translated):
                symbols.append(symbol)
                report(name, _TRANSLATING * min(len(symbols) / sizes[name], 1))
                yield from linked(0)
            linking[workers.ask("link", [translated[each][0] for each in sorted(symbols)], symbols[0])] = name
        while linking:
            yield from linked(_PATIENCE)


def _translate(workers: Workers, program: Program, translated: dict[str, tuple[bytes, Calls]]) -> Iterator[str]:
    """Yields the symbol of each kernel that the program needs once it is translated, the entry point's first."""
    answered: queue.SimpleQueue[tuple[str, Future[Any] | None]] = queue.SimpleQueue()
    waiting: set[str] = set()
    seen: set[str] = set()

    def need(calls: Calls) -> None:
        for symbol in calls.keys() - seen:
            if symbol in translated:
                answered.put((symbol, None))
            else:
                workers.ask("translate", calls[symbol]).add_done_callback(lambda f, s=symbol: answered.put((s, f)))  # type: ignore[misc]
            seen.add(symbol)
            waiting.add(symbol)

    need(workers.ask("begin", *program).result())
    while waiting:
        symbol, future = answered.get()
        if future:
            translated[symbol] = future.result()
        waiting.remove(symbol)
        need(translated[symbol][1])
        yield symbol
