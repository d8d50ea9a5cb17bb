"""The interface of an executor, which applies one task to many items, and its implementation with threads."""

import itertools
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent import futures
from functools import partial
from typing import Any, Generic, Self, TypeVar

from lab.replay.threads import in_order

Item = TypeVar("Item")
Made = TypeVar("Made")

Task = Callable[[Item], Iterator[Made | None]]
"""It yields None to let itself be stopped."""

_PATIENCE = 0.2  # seconds, for which Ctrl-C may have to wait


class Executor(ABC, Generic[Item, Made]):
    """Applies a task to items. It runs at most two items per thread ahead of its caller, which bounds memory."""

    threads: int

    def as_done(self, items: Iterable[Item]) -> Iterator[tuple[Item, list[Made] | Exception]]:
        """Yields each item with its results or its exception, in the order in which they finish."""
        waiting, running = iter(items), dict[futures.Future[Any], Item]()
        while True:
            room = max(2 * self.threads - len(running), 0)
            running |= {self._submit(item): item for item in itertools.islice(waiting, room)}
            if not running:
                return
            yield from self._finished(running)

    def in_order(self, items: Iterable[Item]) -> Generator[Made, None, None]:
        """Yields the results in the order of the items, and stops at the first error."""
        waiting, running = enumerate(items), dict[futures.Future[Any], tuple[int, Item]]()
        ready: dict[int, list[Made] | Exception] = {}
        for turn in itertools.count():
            room = max(2 * self.threads - len(running) - len(ready), 0)
            running |= {self._submit(each[1]): each for each in itertools.islice(waiting, room)}
            if not (running or ready):
                return
            while turn not in ready:
                ready |= {each[0]: outcome for each, outcome in self._finished(running, lambda each: each[1])}
            if isinstance(outcome := ready.pop(turn), Exception):
                raise outcome
            yield from outcome

    def _finished(
        self, running: dict[futures.Future[Any], Any], item_of: Callable[[Any], Item] = lambda each: each
    ) -> Iterator[tuple[Any, list[Made] | Exception]]:
        done = futures.wait(running, _PATIENCE, futures.FIRST_COMPLETED).done
        if not done:
            self._look_around()
        for future in done:
            ticket, outcome = running.pop(future), self._outcome(future)
            if outcome is None:
                running[self._submit(item_of(ticket))] = ticket
            else:
                yield ticket, outcome

    @abstractmethod
    def _submit(self, item: Item) -> futures.Future[Any]: ...

    @abstractmethod
    def _outcome(self, future: futures.Future[Any]) -> list[Made] | Exception | None:
        """None if the item has to be submitted again."""

    def _look_around(self) -> None:
        """Called periodically while no item finishes."""

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Threads(Executor[Item, Made]):
    def __init__(self, task: Task[Item, Made], threads: int) -> None:
        self._task, self.threads = task, threads
        self._pool, self._stopped = futures.ThreadPoolExecutor(threads), threading.Event()

    def in_order(self, items: Iterable[Item]) -> Generator[Made, None, None]:
        """Yields the results in order, even while their task is still running."""
        return in_order((partial(self._task, item) for item in items), self.threads)

    def _submit(self, item: Item) -> futures.Future[Any]:
        steps = itertools.takewhile(lambda _: not self._stopped.is_set(), self._task(item))
        return self._pool.submit(list, (each for each in steps if each is not None))

    def _outcome(self, future: futures.Future[Any]) -> list[Made] | Exception:
        error = future.exception()
        if error is None:
            return list(future.result())
        return error if isinstance(error, Exception) else RuntimeError(repr(error))  # a panic of Polars is none

    def close(self) -> None:
        self._stopped.set()
        self._pool.shutdown(wait=False, cancel_futures=True)
