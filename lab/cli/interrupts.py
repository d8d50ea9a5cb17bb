"""Ctrl-C and SIGTERM end a command within a second, whatever it is doing.

Python raises KeyboardInterrupt only in the main thread, between two instructions. That thread may be deep in a compile,
a library may swallow the exception, and Polars has the system restart any wait that SIGINT breaks. So another thread
stands by.
"""

import contextlib
import os
import signal
import sys
import threading
import time
from typing import NoReturn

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
