"""A replay that stands still: the names of things, and who holds what."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from lab.kernel.jit import NEVER, NONE
from lab.kernel.jit.interpreter import interpret
from lab.model.units import CPU, GPU, MEMORY, PODS, SECOND, format_amount, scale_of, short_name
from lab.replay.pack import Array
from lab.replay.watching import Noted, Watched
from lab.report.text import joined

Held = dict[int, int]
"""Amounts by job."""
MOST_LISTED = 4
UNLIMITED = NEVER // 2**10  # and anything above: Kueue's quotas that never bind are below NEVER, so that they add up


class Scene:
    def __init__(self, run: Watched) -> None:
        self.run, self.job, self.state, self.sim = run, run.job, run.state, run.sim
        self.batch, self.policy = run.loaded.batch, run.loaded.policy
        self.inputs, self.resources = self.batch.inputs.arrays, self.batch.resources
        self.queues: list[str] = self.batch.trace.queues["name"].to_list()

    @property
    def notes(self) -> list[Noted]:
        """Of those that differ only in their figures, the first."""
        distinct: dict[tuple[int, ...], Noted] = {}
        for note in self.run.notes:
            distinct.setdefault((note.job, *note.gist, note.flavor), note)
        return list(distinct.values())

    def name_of(self, job: int) -> str:
        return str(self.batch.trace.jobs["job"][int(self.batch.rows_of_jobs(np.array([job]))[0])])

    def queue_of(self, job: int) -> int:
        return int(self.inputs["jobs"]["queue"][job])

    def amount(self, value: float, resource: int) -> str:
        if value >= UNLIMITED:
            return "unlimited"
        text = format_amount(abs(round(value)), self.resources[resource]) or "0"
        return f"-{text}" if round(value) < 0 else text

    def of(self, value: float, resource: int) -> str:
        return f"{self.amount(value, resource)} {short_name(self.resources[resource])}"

    def natural(self, value: float, resource: int) -> float:
        return float(value) / scale_of(self.resources[resource])

    def tasks_of(self, job: int) -> range:
        return range(self.inputs["jobs"]["first_task"][job], self.inputs["jobs"]["end_task"][job])

    def request(self, task: int) -> Array:
        request: Array = self.inputs["requests"][self.inputs["tasks"]["shape"][task]]
        return request

    def by_interest(self, amounts: Array) -> list[int]:
        """The resources of which there is some: GPUs first, and never `pods`."""
        order = {GPU: 0, CPU: 2, MEMORY: 3}
        some = [int(each) for each in np.flatnonzero(amounts > 0) if self.resources[each] != PODS]
        return sorted(some, key=lambda each: order.get(self.resources[each], 1))

    def asked_by(self, job: int) -> list[int]:
        return self.by_interest(np.sum([self.request(task) for task in self.tasks_of(job)], axis=0))

    def pod(self, task: int) -> str:
        request = self.request(task)
        return ", ".join(self.of(request[each], each) for each in self.by_interest(request)) or "nothing"

    def spec(self, queue: int) -> Any:
        return self.inputs["queues"][self.sim.arrays["queues"]["spec"][queue]]

    def written(self, quota: str, queue: int, resource: int) -> int:
        """A queue's `capability`, `guarantee` or `deserved`, as it is now."""
        return int(self.inputs[quota][self.sim.arrays["queues"]["spec"][queue], resource])

    def lineage(self, queue: int) -> Iterator[int]:
        while queue != NONE:
            yield queue
            queue = int(self.sim.arrays["queues"]["parent"][queue])

    def below(self, queue: int) -> list[int]:
        return [each for each in range(len(self.queues)) if queue in self.lineage(each)]

    def held(self, resource: int, queues: Sequence[int] | None = None) -> Held:
        """By running pods."""
        pods = self.sim.arrays["task_pods"]
        return self.by_job(tasks := np.flatnonzero(pods), pods[tasks], resource, queues)

    def held_on(self, nodes: Array, resource: int) -> Held:
        allocations, found = self.sim.arrays["allocations"], []
        following = allocations["next_on_node"]
        for index in self.sim.arrays["node_allocations"][np.flatnonzero(nodes)].tolist():
            while index != NONE:
                found.append(index)
                index = following[index]
        return self.by_job(allocations["task"][found], allocations["pods"][found], resource)

    def by_job(self, tasks: Array, pods: Array, resource: int, queues: Sequence[int] | None = None) -> Held:
        specs = self.inputs["tasks"][tasks]
        amounts = self.inputs["requests"][specs["shape"], resource] * pods
        counts = (amounts > 0) & (queues is None or np.isin(self.inputs["jobs"]["queue"][specs["job"]], queues))
        jobs, places = np.unique(specs["job"][counts], return_inverse=True)
        return dict(zip(jobs.tolist(), map(int, np.bincount(places, amounts[counts])), strict=True))

    def ask(self, question: Callable[[Any], int | float | None]) -> Any:
        """Runs a piece of the scheduler on its state, interpreted."""
        answers = []
        interpret(lambda state: answers.append(question(state)), self.state)
        return answers[0]

    def overhear(self, queue: int, division: Callable[[Any], None]) -> list[Noted]:
        """Has the scheduler divide the shares again, aloud. The replay cannot go on after this."""
        head = self.sim.watch.record("head")
        head["subject"], head["refusals"], head["is_recording"] = queue, 0, True
        self.ask(division)
        return self.run.notes


def seconds(milliseconds: int) -> str:
    """Exactly, as `--at` takes them."""
    return f"{milliseconds / SECOND:.3f}".rstrip("0").rstrip(".")


def in_words(items: Iterable[str], most: int = MOST_LISTED) -> str:
    listed = list(items)
    shown = listed if len(listed) <= most + 1 else [*listed[:most], f"{len(listed) - most:,} more"]
    return joined(shown)
