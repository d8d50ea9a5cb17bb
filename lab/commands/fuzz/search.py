"""Goes through numbered sketches on all threads, and keeps count of those in which something is found."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from lab.kernel.generator.setup import Array
from lab.replay.executors import Dask, executor_for
from lab.replay.progress import ProgressListener

SAMPLE = 600
_BITS = np.arange(63)

Judge = Callable[[Array], Array]
"""From the numbers of sketches to a bit, for each, for each kind of thing that is found in it."""


@dataclass
class SearchResult:
    """Its size does not grow with the search."""

    traces: int = 0
    seconds: float = 0.0
    by_bits: Counter[int] = field(default_factory=Counter)
    samples: dict[int, Array] = field(default_factory=dict)
    """By bit: the first sketches that have it."""

    def count(self, bits: int) -> int:
        """The sketches that have any of these."""
        return sum(count for found, count in self.by_bits.items() if found & bits)

    def add(self, numbers: Array, found: Array) -> None:
        self.traces += len(numbers)
        kinds, counts = np.unique(found[found != 0], return_counts=True)
        self.by_bits.update(dict(zip(kinds.tolist(), counts.tolist(), strict=True)))
        for bit in _BITS[np.bitwise_or.reduce(kinds, initial=0) >> _BITS & 1 == 1].tolist():
            known = self.samples.get(bit, numbers[:0])
            if len(known) < SAMPLE:
                self.samples[bit] = np.append(known, numbers[found >> bit & 1 == 1])[:SAMPLE]


def search(
    judge: Judge,
    numbers: range,
    batch: int,
    seconds: float | None,
    threads: int,
    listener: ProgressListener,
    dask: Dask = None,
) -> SearchResult:
    result = SearchResult()

    def task(first: int) -> Iterator[tuple[Array, Array]]:
        own = np.arange(first, min(first + batch, numbers.stop))
        yield own, judge(own)

    def firsts() -> Iterator[int]:
        for first in numbers[::batch]:
            yield first
            if seconds is not None and time.perf_counter() - began >= seconds:
                return

    listener.expect(len(numbers) if seconds is None else int(seconds * 1000))
    with executor_for(task, threads, dask, warm_up=partial(judge, np.array(numbers[:1]))) as executor:
        began = time.perf_counter()
        for own, found in executor.in_order(firsts()):
            result.add(own, found)
            before, result.seconds = result.seconds, time.perf_counter() - began
            listener.advance(len(own) if seconds is None else (result.seconds - before) * 1000)
    return result
