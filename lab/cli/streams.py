"""Standard output and error, with failures that are told from those of any other file."""

import io
import os
import sys
from collections.abc import Callable
from typing import Any, TextIO, TypeVar

Returned = TypeVar("Returned")


class StreamError(Exception):
    """A failed write. It is not an OSError, since Click and Rich would exit 1, which means a failed check."""

    def __init__(self, name: str, cause: OSError) -> None:
        super().__init__(f"{name} cannot be written: {cause.strerror or cause}")
        self.is_closed_pipe = isinstance(cause, BrokenPipeError)


class _Buffer(io.BufferedWriter):
    title: str

    def write(self, data: Any) -> int:
        return self._guarded(super().write, data)

    def flush(self) -> None:
        self._guarded(super().flush)

    def _guarded(self, action: Callable[..., Returned], *arguments: Any) -> Returned:
        try:
            return action(*arguments)
        except OSError as error:
            raise StreamError(self.title, error) from None


def guard_streams() -> None:
    sys.stdout, sys.stderr = _guarded(sys.stdout, "standard output"), _guarded(sys.stderr, "standard error")


def _guarded(stream: TextIO | None, title: str) -> TextIO:
    """A stream is None if the shell has closed it."""
    raw = io.FileIO(os.devnull, "w") if stream is None else getattr(stream.buffer, "raw", stream.buffer)
    buffer = _Buffer(raw)
    buffer.title = title
    return io.TextIOWrapper(buffer, stream.encoding if stream else "utf-8", "backslashreplace", line_buffering=True)
