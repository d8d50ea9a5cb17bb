"""How a long run tells of its progress."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class ProgressListener:
    """Hears how a run goes, from any thread."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Another machine gets one that is deaf."""
        return ProgressListener, ()

    def expect(self, rows: int) -> None:
        """Once, with the rows of jobs to come."""

    def advance(self, rows: float) -> None:
        """So many more are done."""

    @contextmanager
    def compiling(self) -> Iterator[None]:
        yield
