"""Runs numbered cases on all threads, and counts those that show each symptom."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from lab.kernel.audit.state import ViolationKind
from lab.kernel.generator.setup import Array
from lab.replay.executors import Dask, executor_for
from lab.replay.progress import ProgressListener

SAMPLE = 600

Symptom = ViolationKind | str | tuple[str, ViolationKind]
"""A kind of violation without a known cause; the name of an invariant or of a known cause, in whatever way it shows;
a known cause's name with one of those ways; or `DIFFERENCE`."""
DIFFERENCE = "difference"

Judge = Callable[[Array], Mapping[Symptom, Array]]
"""Runs the cases with the given numbers, and returns the numbers of those that show each symptom."""


@dataclass
class SearchResult:
    """Holds counts and bounded samples, so its size does not grow with the search."""

    traces: int = 0
    seconds: float = 0.0
    counts: Counter[Symptom] = field(default_factory=Counter)
    samples: dict[Symptom, Array] = field(default_factory=dict)
    """The numbers of the first cases that show each symptom."""

    def add(self, traces: int, found: Mapping[Symptom, Array]) -> None:
        self.traces += traces
        for symptom, numbers in found.items():
            self.counts[symptom] += len(numbers)
            known = self.samples.get(symptom, numbers[:0])
            if len(numbers) and len(known) < SAMPLE:
                self.samples[symptom] = np.append(known, numbers)[:SAMPLE]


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

    def task(first: int) -> Iterator[tuple[Array, Mapping[Symptom, Array]]]:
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
            result.add(len(own), found)
            before, result.seconds = result.seconds, time.perf_counter() - began
            listener.advance(len(own) if seconds is None else (result.seconds - before) * 1000)
    return result
