"""Fast path: replays resume from shortly before the watched job is submitted, since until then they are all alike.

That holds after an edit to the job itself too. Its trace is packed anew, and then given the rows that the saved replay
has written.
"""

from collections.abc import Iterator

import numpy as np

from lab.diagnosis.watching import LoadedTrace, WatchedRun
from lab.kernel.jit import NEVER, State
from lab.kernel.jit.tables import fields_of
from lab.replay.arrays import Array

LEAST_JOBS = 1000  # fewer are replayed sooner than their tables are compared
_BYTES_A_PIECE = 2**18


class SavedState:
    def __init__(self, loaded: LoadedTrace, job: int, at: int) -> None:
        """Saves the state before the job is submitted, and before the time `at`."""
        jobs = loaded.batch.inputs.arrays["jobs"]
        earlier = int(np.searchsorted(jobs["submit"], min(jobs["submit"][job], at)))
        self.loaded, self.job, self.work = loaded, job, 0
        self._tasks = int(jobs["end_task"][job] - jobs["first_task"][job])
        self._written: list[Array] = []
        if earlier < LEAST_JOBS or loaded.policy.code:  # what a policy in Python remembers is in no table
            return
        self._until = int(jobs["submit"][earlier - 1]) - 1
        self._begun, self._saved = self._begin(loaded), self._begin(loaded)
        if self._saved.now <= self._until:
            next(_ for _ in self._saved.pauses() if self._saved.now > self._until)
            self._written = list(map(_rows_that_differ, _tables(self._begun.state), _tables(self._saved.state)))
            self.work = self._saved.work

    def replay(self, until: int = NEVER, is_diagnosing: bool = True) -> WatchedRun:
        """A replay of the saved trace."""
        resumed = self.resume(self.loaded, self.job, until, is_diagnosing)
        return resumed or WatchedRun(self.loaded, self.job, until, is_diagnosing)

    def resume(self, loaded: LoadedTrace, job: int, until: int, is_diagnosing: bool) -> WatchedRun | None:
        """`loaded` may differ from the saved trace in the watched job alone. None if its tables differ further."""
        if not self._written or job != self.job:
            return None
        run = self._begin(loaded)
        tables = list(_tables(run.state))
        if loaded is not self.loaded and not all(map(self._fits, tables, _tables(self._begun.state), self._written)):
            return None
        for table, saved, rows in zip(tables, _tables(self._saved.state), self._written, strict=True):
            if len(rows):
                table[rows] = saved[rows]
        run.go_on_from(self._saved, until, is_diagnosing)
        return run

    def _begin(self, loaded: LoadedTrace) -> WatchedRun:
        """After its first step, a replay has worked out all that it takes from the whole trace."""
        run = WatchedRun(loaded, self.job, self._until, is_diagnosing=False)
        run.run_to(1)
        return run

    def _fits(self, edited: Array, begun: Array, written: Array) -> bool:
        """More rows than the job has tasks mean that the edit has renumbered something, such as the job classes."""
        if edited.shape != begun.shape:
            return False
        rows = _rows_that_differ(edited, begun)
        return len(rows) <= self._tasks and not np.isin(rows, written).any()


def _tables(state: State) -> Iterator[Array]:
    for name in fields_of(type(state)):
        yield from [state.arrays[name]] if name in state.arrays else _tables(getattr(state, name))


def _rows_that_differ(one: Array, other: Array) -> Array:
    """Byte for byte, so that a NaN equals itself. It goes piece by piece, since most of a large table is never used."""
    found = [np.zeros(0, np.int64)]
    if one is not other and one.size:
        own, others = (each.view(np.uint8).reshape(len(each), -1) for each in (one, other))
        rows = max(_BYTES_A_PIECE // own.shape[1], 1)
        for first in range(0, len(own), rows):
            differs = own[first : first + rows] != others[first : first + rows]
            if differs.any():
                found.append(first + np.flatnonzero(differs.any(axis=1)))
    return np.concatenate(found)
