"""Guards the process: failed writes to standard output and error, and Ctrl-C and SIGTERM.

A signal ends a command within a second. Python raises KeyboardInterrupt only in the main thread, between two
instructions. That thread may be deep in a compile, a library may swallow the exception, and Polars has the system
restart any wait that SIGINT breaks. So another thread stands by.
"""

import contextlib
import gc
import io
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, NoReturn, TextIO, TypeVar

Returned = TypeVar("Returned")

_SECONDS_WITHOUT_COLLECTING = 3


def start_quickly() -> None:
    """Settings for a whole process, which the lab therefore does not make when it is used as a library."""
    # Imports make many objects and no garbage, so only a long command collects any. The switch is left to the readers.
    later = threading.Timer(_SECONDS_WITHOUT_COLLECTING, gc.set_threshold, gc.get_threshold())
    gc.set_threshold(0)
    later.daemon = True
    later.start()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start threads, which spin and are never used
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # Pydantic would search every installed package
    # Polars would keep what reading has freed for over a second, beside all that the replay then needs.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:50,muzzy_decay_ms:0")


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


INTERRUPTED = 130
_SIGNALS = (signal.SIGINT, signal.SIGTERM)  # the second is how a CI job is cancelled
_GRACE = 0.4  # seconds for the command to unwind by itself
_SHOW_CURSOR = b"\x1b[?25h\n"  # a progress bar hides it


class Interrupts:
    def __init__(self) -> None:
        self.has_come = self._has_raised = False
        self._leaving = threading.Lock()

    def listen(self) -> None:
        for number in _SIGNALS:
            signal.signal(number, self._unwind)
        if sys.platform != "win32":
            reader, writer = os.pipe()
            os.set_blocking(writer, False)
            signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
            threading.Thread(target=self._stand_by, args=(reader,), daemon=True).start()

    def leave(self, has_unwound: bool = True) -> NoReturn:
        self._has_raised = True
        self._leaving.acquire()
        if staging := sys.modules.get("lab.formats.staging"):  # else nothing is being written
            with contextlib.suppress(AttributeError):  # nor if it is half imported
                staging.abandon()
        with contextlib.suppress(OSError):
            os.write(2, _SHOW_CURSOR * (not has_unwound and os.isatty(2)) + b"Interrupted.\n")
        os._exit(INTERRUPTED)

    def _unwind(self, *_: object) -> None:
        """Only once, so that a second Ctrl-C does not break off the tidying up."""
        self.has_come = True
        if not self._has_raised:
            self._has_raised = True
            sys.unraisablehook = lambda _: None  # a callback that cannot raise would print a traceback
            raise KeyboardInterrupt

    def _stand_by(self, reader: int) -> None:
        while os.read(reader, 1)[0] not in _SIGNALS:
            pass
        self.has_come = True
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)  # which does break a wait
        time.sleep(_GRACE)
        self.leave(has_unwound=False)
