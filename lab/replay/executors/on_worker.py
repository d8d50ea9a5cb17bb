"""What runs in a Dask worker's process. It keeps each command's task, with the trace in it, under a token."""

import hashlib
import pickle
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import cloudpickle
from distributed import get_worker

from lab.replay.build import build

_MOST_TASKS = 4  # a command that was killed never takes its own away
_TAIL = 2**16

_tasks: dict[str, tuple[Any, threading.Event]] = {}
_BUILD = build()  # now, since the files may be upgraded under a worker that lives on


def greet(token: str) -> tuple[str, bool]:
    return _BUILD, token in _tasks


def receive(token: str, parcel: bytes, marks: Mapping[str, str | None], warms_up: bool) -> str | None:
    """Stores a task on this worker. Returns the name of a file that differs from the client's, if any."""
    for name, expected in marks.items():
        if mark(Path(name)) != expected:
            return name
    task, warm_up = pickle.loads(parcel)
    _tasks[token] = task, threading.Event()
    for oldest in list(_tasks)[:-_MOST_TASKS]:
        _tasks.pop(oldest, None)
    if warm_up and warms_up:
        warm_up()
    return None


def work(token: str, item: bytes) -> bytes | str:
    """Runs the task on an item. A worker that lacks the task returns its own address instead."""
    task, stopped = _tasks.get(token) or (None, threading.Event())
    if task is None:
        return str(get_worker().address)
    made = []
    for each in task(pickle.loads(item)):
        if stopped.is_set():
            return str(get_worker().address)
        made += [] if each is None else [each]
    return bytes(cloudpickle.dumps(made))


def forget(token: str) -> None:
    """Drops a task, and stops its running items."""
    if held := _tasks.pop(token, None):
        held[1].set()


def mark(path: Path) -> str | None:
    """A Parquet file's size and footer, which tell it from another without reading it all."""
    try:
        with path.open("rb") as file:
            size = path.stat().st_size
            file.seek(max(size - _TAIL, 0))
            return f"{size}:{hashlib.sha256(file.read()).hexdigest()}"
    except OSError:
        return None
