"""The processes that carry out the compiler's `steps`. As a program, this is one of them.

`multiprocessing` would run the user's script again in each, and may not be used on a Dask worker.
"""

import gc
import importlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import traceback
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Self


class Workers:
    def __init__(self, count: int) -> None:
        command = [sys.executable, "-P", "-m", __name__]
        setting = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        self._processes = [
            subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=setting
            )
            for _ in range(count)
        ]
        self._idle: queue.SimpleQueue[Any] = queue.SimpleQueue()
        for process in self._processes:
            self._idle.put(process)
        self._threads = ThreadPoolExecutor(count)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._processes:
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes:
            process.communicate()

    def ask(self, step: str, *arguments: Any) -> Future[Any]:
        return self._threads.submit(self._ask, pickle.dumps((step, arguments)))

    def _ask(self, request: bytes) -> Any:
        process = self._idle.get()
        try:
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            answer, failure = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            answer, failure = None, "the compiler's process has ended, perhaps for lack of memory"
        finally:
            self._idle.put(process)
        if failure:
            raise RuntimeError(failure)
        return answer


def _answer(request: bytes) -> tuple[Any, str | None]:
    try:
        step, arguments = pickle.loads(request)
        return getattr(importlib.import_module("lab.kernel.jit.steps"), step)(*arguments), None
    except Exception:
        return None, traceback.format_exc()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it even inside LLVM
    gc.disable()  # a compile makes millions of objects and little garbage
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    with suppress(EOFError):
        while True:
            pickle.dump(_answer(pickle.load(sys.stdin.buffer)), answers)
            answers.flush()
