"""Runs a scheduler's kernel one slice of the log at a time, if wanted on a thread of its own."""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from lab.kernel.engine.setup import MOST_ALLOCATIONS
from lab.kernel.engine.state import Sim
from lab.kernel.events import Log, LogSize
from lab.model import limits
from lab.model.errors import InputError
from lab.replay.stopwatch import Stopwatch

_SLICE_SECONDS = 0.1


class Slice(NamedTuple):
    first_trace: int
    submitted: int
    """How many jobs of the batch have arrived by its end."""


def slices(step: Callable[[], None], sim: Sim, seconds: Stopwatch) -> Generator[Slice, None, None]:
    """Yields whenever `sim.log` holds the next slice."""
    clock, steps = sim.record("clock"), 64
    while clock["trace"] < len(sim.inputs.arrays["traces"]):
        clock["steps_left"], first_trace, before = steps, int(clock["trace"]), seconds.in_kernels
        with seconds.timing("simulate"), within_limits():
            step()
        yield Slice(first_trace, int(clock["next_job"]))
        sim.log.arrays["size"].fill(0)
        # A step and its audit can take a microsecond or a second, and Ctrl-C waits for the call.
        took, taken = seconds.in_kernels - before, steps - max(int(clock["steps_left"]), 0)
        steps = max(min(int(taken * _SLICE_SECONDS / max(took, 1e-6)), 4 * steps, 2**20), 1)


def log_like(log: Log) -> Log:
    return Log(**{name: len(log.arrays[name]) for name in LogSize.dtype.names or ()})


def ahead(made: Iterator[Slice], log: Log, copy: Log) -> Generator[Slice, None, None]:
    """Yields whenever `copy` holds the next slice. Meanwhile, another thread makes the one after it in `log`."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, made, None)
        while piece := coming.result():
            _copy(log, copy)
            coming = thread.submit(next, made, None)
            yield piece


def _copy(log: Log, copy: Log) -> None:
    """Copies bytes, since NumPy would copy records field by field."""
    copy.arrays["size"][:] = log.arrays["size"]
    for name in LogSize.dtype.names or ():
        rows = log.record("size")[name]
        copy.arrays[name][:rows].view(np.uint8)[:] = log.arrays[name][:rows].view(np.uint8)


@contextmanager
def within_limits() -> Iterator[None]:
    try:
        yield
    except OverflowError as error:
        raise InputError(
            f"the run goes beyond the limit of {error}: the lab takes {MOST_ALLOCATIONS:,} groups of pods at once, and "
            f"{limits.TIME_MS // 10**3:,} seconds of work; make the trace smaller"
        ) from None
