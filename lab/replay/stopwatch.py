"""The seconds that each stage of a run takes."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

_OF_KERNELS = ("simulate", "audit")


class Stopwatch(dict[str, float]):
    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        """A kernel's stage counts the time of its thread, and so not that in which another thread has its core."""
        clock = time.thread_time if stage in _OF_KERNELS else time.perf_counter
        began = clock()
        yield
        self[stage] = self.get(stage, 0.0) + clock() - began

    @property
    def in_kernels(self) -> float:
        return sum(self.get(stage, 0.0) for stage in _OF_KERNELS)
