"""How a long run tells of its progress."""

from typing import Any


class ProgressListener:
    """Receives a run's progress, from any thread."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles as a listener that does nothing."""
        return ProgressListener, ()

    def expect(self, rows: int) -> None:
        """Announces how many job rows are to come."""

    def advance(self, rows: float) -> None:
        """Reports that this many more rows are done."""

    def doing(self, what: str) -> None:
        """Reports a step of work whose length is not known."""

    def say(self, news: str) -> None:
        """Reports what cannot wait for the end of a command that may run for days."""

    def compiling(self, kernels: str, done: float) -> None:
        """Reports what part of the work on these kernels is done, from 0 to 1."""
