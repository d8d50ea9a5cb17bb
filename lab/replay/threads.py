"""Runs batches side by side, and hands on what they yield in a fixed order."""

import contextlib
import os
import queue
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")

_WAITING_ITEMS = 12
_PATIENCE = 0.1
_END = object()


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextlib.contextmanager
def meanwhile(preparation: Callable[[], None] | None) -> Iterator[None]:
    """Prepares on another thread what will be needed. If that fails, so will the later attempt, which says why."""
    with ThreadPoolExecutor(1) as thread:
        if preparation:
            thread.submit(preparation)
        yield


def in_order(tasks: Iterable[Callable[[], Iterator[Item | None]]], threads: int) -> Generator[Item, None, None]:
    """Runs tasks on threads, and yields their items in order. A task yields None where it may be stopped."""
    stopped, pool = threading.Event(), ThreadPoolExecutor(threads)
    channels: deque[queue.Queue[Any]] = deque()
    try:
        for task in tasks:
            channels.append(queue.Queue(_WAITING_ITEMS))
            pool.submit(_feed, task, channels[-1], stopped)
            if len(channels) > threads:
                yield from _drain(channels.popleft())
        while channels:
            yield from _drain(channels.popleft())
    finally:
        stopped.set()
        pool.shutdown(wait=False, cancel_futures=True)


def _feed(task: Callable[[], Iterator[Any]], channel: queue.Queue[Any], stopped: threading.Event) -> None:
    def send(item: Any) -> bool:
        while item is not None and not stopped.is_set():
            with contextlib.suppress(queue.Full):
                channel.put(item, timeout=_PATIENCE)
                break
        return not stopped.is_set()

    try:
        if all(map(send, task())):
            send(_END)
    except BaseException as error:
        send(error)


def _drain(channel: queue.Queue[Any]) -> Iterator[Any]:
    while (item := _next_in(channel)) is not _END:
        if isinstance(item, BaseException):
            raise item
        yield item


def _next_in(channel: queue.Queue[Any]) -> Any:
    """Waits in short steps, since Ctrl-C cannot break an endless wait once Polars is imported."""
    while True:
        with contextlib.suppress(queue.Empty):
            return channel.get(timeout=_PATIENCE)
