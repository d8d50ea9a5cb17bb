"""A progress bar on standard error, for runs that take long enough to need one."""

import sys
import threading
import time
from typing import TYPE_CHECKING

from lab.replay.progress import ProgressListener
from lab.report.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 0.5


class TerminalListener(ProgressListener):
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._began = time.monotonic()
        self._total, self._done = 0, 0.0
        self._bar: Progress | None = None
        self._compiled: dict[str, float] = {}
        self._announced = self._closed = False

    def expect(self, rows: int) -> None:
        self._total += rows

    def advance(self, rows: float) -> None:
        with self._lock:
            self._done += rows
            if time.monotonic() - self._began > _QUIET_SECONDS:
                self._draw("Replaying", self._done, self._total)

    def doing(self, what: str) -> None:
        with self._lock:
            if time.monotonic() - self._began > _QUIET_SECONDS:
                self._draw(what, 0, None)

    def say(self, news: str) -> None:
        with self._lock:
            self._print(news)

    def compiling(self, kernels: str, done: float) -> None:
        with self._lock:
            if kernels not in self._compiled:
                self._compiled[kernels] = done
                return
            before, self._compiled[kernels] = self._compiled[kernels], done
            if not self._announced:
                self._announced = True
                self._print(f"Compiling the kernels: {', '.join(self._compiled)}. This happens once.")
            if done == 1 > before and not sys.stderr.isatty():
                finished = sum(each == 1 for each in self._compiled.values())
                self._print(f"Compiled {kernels} ({finished} of {len(self._compiled)}).")
            busy = ", ".join(name for name, part in self._compiled.items() if 0 < part < 1)
            self._draw(f"Compiling {busy}", sum(self._compiled.values()), len(self._compiled))

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._bar:
                self._bar.stop()

    def _print(self, news: str) -> None:
        if not self._closed:
            print(printable(news), file=sys.stderr, flush=True)

    def _draw(self, doing: str, done: float, total: int | None) -> None:
        if self._closed or not sys.stderr.isatty():
            return
        if self._bar is None:
            from rich.console import Console
            from rich.progress import Progress, TimeElapsedColumn

            columns = (*Progress.get_default_columns()[:3], TimeElapsedColumn())
            self._bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._bar.add_task(doing, total=total)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], description=doing, total=total, completed=done)
