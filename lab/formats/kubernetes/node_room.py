"""Whether a job's pods could have had nodes at some time, beside the pods that the dumps show there."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lab.formats.kubernetes.inventory import Inventory, Task
from lab.formats.kubernetes.pod_runs import OPEN
from lab.model.units import CPU, GPU, MEMORY

_RESOURCES = (GPU, CPU, MEMORY)
_Array = NDArray[np.int64]


class NodeRoom:
    """It errs only toward room: a pod may be missing from the dumps, and any node is taken to be allowed."""

    def __init__(self, found: Inventory) -> None:
        self._found = found

    @cached_property
    def _offered(self) -> _Array:
        return np.array([_amounts(node.entry.resources or {}) for node in self._found.nodes], np.int64)

    @cached_property
    def _pods(self) -> _Array:
        """A row for each: its start, its end, its node, and its requests."""
        numbers = {node.manifest.name: number for number, node in enumerate(self._found.nodes)}
        rows = [
            [pod.times.start, pod.times.end or OPEN, numbers.get(name, -1), *_amounts(pod.pod.requests)]
            for pod in self._found.pods
            if pod.times.start and not pod.times.has_vanished
            if (name := pod.manifest.body.section("spec").text("nodeName"))
        ]
        return np.array(rows, np.int64).reshape(-1, 3 + len(_RESOURCES))

    def first_time(self, tasks: Sequence[Task], start: int, end: int) -> int | None:
        """The first time before `end` at which the pods of each task would have fitted."""
        if not self._found.nodes or any(task.min_replicas is not None for task in tasks):
            return start
        pods = self._pods[(self._pods[:, 0] < end) & (self._pods[:, 1] > start)]
        if (pods[:, 2] < 0).any():  # then some nodes are missing too
            return start
        for time in (start, *np.unique(pods[pods[:, 1] < end, 1]).tolist()):
            # A pod that began in that very second may have come after this job's.
            running, free = pods[(pods[:, 0] < time) & (pods[:, 1] > time)], self._offered.copy()
            np.subtract.at(free, running[:, 2], running[:, 3:])
            if all(_fitting(free, task) >= task.replicas for task in tasks):
                return int(time)
        return None


def _amounts(amounts: dict[str, int]) -> list[int]:
    return [amounts.get(each, 0) for each in _RESOURCES]


def _fitting(free: _Array, task: Task) -> int:
    asked = np.array(_amounts(task.pod.requests))
    if not asked.any():
        return task.replicas
    return int((free[:, asked > 0] // asked[asked > 0]).min(axis=1).clip(0).sum())
