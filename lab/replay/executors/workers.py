"""`--dask`: the workers of a Dask cluster.

The task, with the trace in it, is sent to each worker once. Items then go through the scheduler, which repeats those of
a worker that is lost. A worker that joins later answers its first item with its address, and is sent the task then.
Nothing is left on the scheduler, so a client may be killed at any time.
"""

import contextlib
import logging
import pickle
import re
import secrets
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from pathlib import Path
from typing import Any

from lab.model.errors import InputError, quoted
from lab.replay.build import build
from lab.replay.executors.executor import Executor, Item, Made, Task

try:
    import cloudpickle
    from distributed import Client, KilledWorker

    from lab.replay.executors import on_worker
except ImportError:
    raise InputError("--dask: Dask is not installed; install the lab with its extra: gpu-policy-lab[dask]") from None

CONNECT_SECONDS, WORKER_SECONDS = 10, 60
MOST_RETURNS = 8
_COUNT_SECONDS = 5
_ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[0-9a-fA-F:]+\]):(?P<port>[0-9]{1,5})/?")


class Workers(Executor[Item, Made]):
    def __init__(
        self, task: Task[Item, Made], dask: Any, shared: Sequence[Path], warm_up: Callable[[], object] | None
    ) -> None:
        self._is_lent = isinstance(dask, Client)
        self._client: Any = dask if self._is_lent else _connect(dask)
        self._token, self._counted, self._manned = secrets.token_hex(8), 0.0, time.monotonic()
        self._call, self._call_aside = _callers()
        self._items, self._returns = dict[futures.Future[Any], bytes](), Counter[bytes]()
        self._executor = self._client.get_executor(pure=False)
        try:
            self._parcel = cloudpickle.dumps((task, warm_up))
            self._marks = {str(each.absolute()): on_worker.mark(each) for each in shared}
            while not self._count():
                time.sleep(0.2)
            self._brief(None, warms_up=True)
        except BaseException:
            self.close()
            raise

    def _submit(self, item: Item) -> futures.Future[Any]:
        self._look_around()
        pickled = cloudpickle.dumps(item)
        with self._connected():
            future: futures.Future[Any] = self._executor.submit(self._call, "work", self._token, pickled)
        self._items[future] = pickled
        return future

    def _outcome(self, future: futures.Future[Any]) -> list[Made] | Exception | None:
        if future.cancelled():
            raise _lost()
        error, item = future.exception(), self._items.pop(future)
        # Dask's own count of deaths starts afresh whenever a new worker returns the item.
        is_returned = error is None and isinstance(future.result(), str)
        if isinstance(error, KilledWorker) or (is_returned and self._returns[item] >= MOST_RETURNS):
            return InputError("--dask: every worker that ran this task died; if they lack memory, give them more")
        if error is not None:
            if not isinstance(error, InputError):
                self._brief(None)  # the cause may be a worker without the lab
            return error if isinstance(error, Exception) else RuntimeError(repr(error))
        if not is_returned:
            return list(pickle.loads(future.result()))
        self._returns[item] += 1
        if self._brief([future.result()]):
            self._brief(None)  # workers often join together
        return None

    def _look_around(self) -> None:
        if time.monotonic() - self._counted > _COUNT_SECONDS:
            self._count()

    def _count(self) -> int:
        with self._connected():
            count: int = sum(self._client.nthreads().values())
        self.threads, self._counted = max(count, 1), time.monotonic()
        self._manned = self._counted if count else self._manned
        if self._counted - self._manned > WORKER_SECONDS:
            raise InputError(
                f"--dask: the scheduler has had no worker for {WORKER_SECONDS} s; start one with `dask worker`"
            )
        return count

    def _brief(self, addresses: list[str] | None, warms_up: bool = False) -> bool:
        """Sends the task to the workers that lack it, and says whether any did. None means all workers."""
        lacking = []
        for address, answer in self._ask(addresses, "greet", self._token):
            theirs = f"no lab that works ({answer!r})" if isinstance(answer, BaseException) else f"the lab {answer[0]}"
            if isinstance(answer, BaseException) or answer[0] != build():
                raise InputError(
                    f"--dask: worker {address} has {theirs}, and this is the lab {build()}; install the same version "
                    "there, and restart it"
                )
            lacking += [] if answer[1] else [address]
        given = (self._token, self._parcel, self._marks, warms_up)
        for address, answer in self._ask(lacking, "receive", *given) if lacking else ():
            if isinstance(answer, BaseException):
                raise InputError(
                    f"--dask: worker {address} cannot take the task ({answer!r}); give it the same versions of Python "
                    "and Polars"
                )
            if answer:
                raise InputError(
                    f"--dask: worker {address} does not have {answer} as it is here; a trace of many parts is read "
                    "by the workers, so put it on a file system that they share, at the same path"
                )
        return bool(lacking)

    def _ask(self, addresses: list[str] | None, *call: Any) -> list[tuple[str, Any]]:
        """A worker that has gone in the meantime gives no answer."""
        with self._connected():
            answers = self._client.run(self._call_aside, *call, workers=addresses, on_error="return")
        return [(address, answer) for address, answer in answers.items() if not isinstance(answer, OSError)]

    @contextlib.contextmanager
    def _connected(self) -> Iterator[None]:
        if self._client.status != "running":
            raise _lost()
        try:
            yield
        except (OSError, futures.CancelledError):
            raise _lost() from None

    def close(self) -> None:
        with contextlib.suppress(InputError):
            self._ask(None, "forget", self._token)
            self._executor.shutdown(wait=False)
        if not self._is_lent:
            log = logging.getLogger("distributed.client")  # it would print a traceback if it is trying to reconnect
            was_disabled, log.disabled = log.disabled, True
            with contextlib.suppress(OSError):
                self._client.close(timeout=2)
            log.disabled = was_disabled


def _connect(address: Any) -> Any:
    """Connects to a scheduler. The address is checked first, as Dask would otherwise start its own cluster."""
    parts = _ADDRESS.fullmatch(address) if isinstance(address, str) else None
    if not parts or not 0 < int(parts["port"]) < 2**16:
        raise InputError(f"--dask: {quoted(address)} is not a scheduler's address; write one like tcp://127.0.0.1:8786")
    try:
        return Client(address.rstrip("/"), timeout=CONNECT_SECONDS, set_as_default=False, name="lab")
    except (OSError, TypeError, ValueError, RuntimeError) as error:
        cause = next(iter(str(error).splitlines()), "")[:200]
        raise InputError(
            f"--dask: no scheduler answers at {address} ({cause}); start one with `dask scheduler`"
        ) from None


def _lost() -> InputError:
    return InputError("--dask: the scheduler is gone; start it again, and repeat the command")


def _callers() -> tuple[Callable[..., Any], Callable[..., Any]]:
    """Local functions are pickled by value, so the scheduler needs no lab, and a worker without one can say so."""
    home = on_worker.__name__

    def call(name: str, *arguments: Any) -> Any:
        import importlib

        return getattr(importlib.import_module(home), name)(*arguments)

    async def call_aside(*arguments: Any) -> Any:
        import asyncio

        try:
            return await asyncio.to_thread(call, *arguments)  # a compile would stall the worker's heartbeat
        except OSError as error:  # which would pass for a worker that has gone
            raise RuntimeError(str(error)) from None

    return call, call_aside
