"""Executors run a command's tasks, either on this machine's threads or on the workers of a Dask cluster."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from lab.replay.executors.executor import Executor, Item, Made, Task, Threads

if TYPE_CHECKING:
    from distributed import Client

Dask: TypeAlias = "str | Client | None"
"""A scheduler's address, or a client of the caller's."""


def executor_for(
    task: Task[Item, Made],
    threads: int,
    dask: Dask = None,
    shared: Sequence[Path] = (),
    warm_up: Callable[[], object] | None = None,
) -> Executor[Item, Made]:
    """`shared` are the files that the task opens where it runs. A worker calls `warm_up` when it gets the task."""
    if dask is None:
        return Threads(task, threads)
    from lab.replay.executors.workers import Workers

    return Workers(task, dask, shared, warm_up)
