"""A progress bar on standard error, for runs that take long enough to need one."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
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
        self._announced = self._closed = False

    def expect(self, rows: int) -> None:
        self._total += rows

    def advance(self, rows: float) -> None:
        with self._lock:
            self._done += rows
            if time.monotonic() - self._began > _QUIET_SECONDS:
                self._draw("Replaying", self._total)

    def doing(self, what: str) -> None:
        with self._lock:
            if time.monotonic() - self._began > _QUIET_SECONDS:
                self._draw(what, None)

    def say(self, news: str) -> None:
        with self._lock:
            if not self._closed:
                print(printable(news), file=sys.stderr, flush=True)

    @contextmanager
    def compiling(self) -> Iterator[None]:
        with self._lock:
            if not self._announced:
                self._announced = True
                print("Compiling the kernels. This happens once, and can take a minute.", file=sys.stderr, flush=True)
            self._draw("Compiling", None)
        yield

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._bar:
                self._bar.stop()

    def _draw(self, doing: str, total: int | None) -> None:
        if self._closed or not sys.stderr.isatty():
            return
        if self._bar is None:
            from rich.console import Console
            from rich.progress import Progress, TimeElapsedColumn

            columns = (*Progress.get_default_columns()[:3], TimeElapsedColumn())
            self._bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._bar.add_task(doing, total=total)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], description=doing, total=total, completed=self._done)
