"""What changes in a Workload during its life: whether it is active, and which of its pods have succeeded."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lab.formats import fields
from lab.formats.kubernetes.inventory import Job, Task
from lab.formats.kubernetes.sections import Omission, Section, pod_count
from lab.formats.raw_trace import Row
from lab.model.errors import quoted, suggestion


def read_reclaimable(status: Section, tasks: Sequence[Task]) -> dict[str, int]:
    """By pod set. As Kueue does, it refuses more pods than the set has."""
    replicas, found = {task.name: task.replicas for task in tasks}, {}
    for entry in status.sections("reclaimablePods"):
        name, count = entry.require("name", fields.name), entry.require("count", pod_count)
        if name not in replicas:
            raise entry.place.at("name").error(f"there is no pod set {quoted(name)}; {suggestion(name, replicas)}")
        if count > replicas[name]:
            raise entry.place.at("count").error(f"the pod set has only {replicas[name]:,}; lower this")
        found[name] = count
    return found


def without_succeeded_pods(job: Job) -> Job:
    """A job that has ended keeps them, since nothing records how long they ran."""
    if not any(job.succeeded.values()):
        return job
    left = [task.replicas - job.succeeded.get(task.name, 0) for task in job.tasks]
    if job.times.end is not None or not any(left):
        omission = Omission("Workload field 'reclaimablePods'", "; a job that has ended keeps all its pods to its end")
        return replace(job, omissions=[*job.omissions, omission])
    tasks = [
        replace(task, replicas=pods, min_replicas=task.min_replicas and min(task.min_replicas, pods))
        for task, pods in zip(job.tasks, left, strict=True)
    ]
    return replace(job, tasks=tasks)


def changes_between(before: Job, after: Job, name: str) -> Iterator[Row]:
    """The changes that applying a job's Workload again makes."""
    for task in after.tasks:
        if (pods := after.succeeded.get(task.name, 0) - before.succeeded.get(task.name, 0)) > 0:
            yield {"complete": name, "pods": pods, "task": task.name if len(before.tasks) > 1 else None}
    # Kueue may have deactivated it meanwhile.
    if not (before.is_active and after.is_active) or before.max_execution_time:
        yield {"activate" if after.is_active else "deactivate": name}


def asks_for_the_same(one: Job, other: Job) -> bool:
    def asked(job: Job) -> object:
        pods = [(task.replicas, task.min_replicas, task.pod.requests, task.pod.constraint) for task in job.tasks]
        return pods, job.local_queue, job.priority_class, job.priority or 0, job.max_execution_time

    return asked(one) == asked(other)
