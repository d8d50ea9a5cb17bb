"""Deals the pods of a snapshot to the tasks of their job: where they run, and which have succeeded."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from lab.formats.kubernetes.inventory import Job, LivePod, Task
from lab.formats.kubernetes.manifests import Manifest
from lab.formats.kubernetes.sections import whole

_COUNT = whole(0, 2**31 - 1)


def phase_of(pod: LivePod) -> str | None:
    return pod.manifest.body.section("status").text("phase")


def pods_left(job: Job, task: Task) -> int:
    return task.replicas - job.succeeded.get(task.name, 0)


def with_pods_dealt(job: Job, batch_job: Manifest | None, spare: list[LivePod]) -> Job:
    """Sets `placed` and `succeeded`. Running pods that fit no task go to `spare`."""
    placed, room = [Counter[str]() for _ in job.tasks], [pods_left(job, task) for task in job.tasks]
    for pod in (pod for pod in job.pods if pod.node):
        if (index := _take_room(pod, job.tasks, room, any_task=True)) is None:
            spare.append(pod)
        else:
            placed[index][pod.node or ""] += 1
    for pod in (pod for pod in job.pods if not (pod.node or pod.times.end or pod.times.never_started)):
        _take_room(pod, job.tasks, room)
    # A pod that has succeeded was replaced, if its task has no room for it beside the live ones.
    room = [free + job.succeeded.get(task.name, 0) for task, free in zip(job.tasks, room, strict=True)]
    succeeded = [pod for pod in job.pods if phase_of(pod) == "Succeeded"]
    if batch_job and len(job.tasks) == 1:
        done = Counter({0: min(_not_replaced(batch_job, job.tasks[0].replicas, len(succeeded)), room[0])})
    else:
        done = Counter(index for pod in succeeded if (index := _take_room(pod, job.tasks, room)) is not None)
    counts = {task.name: max(done[index], job.succeeded.get(task.name, 0)) for index, task in enumerate(job.tasks)}
    tasks = [replace(task, placed=dict(own)) for task, own in zip(job.tasks, placed, strict=True)]
    job = replace(job, tasks=tasks, succeeded=counts)
    return _with_lower_minima(job) if any(counts.values()) else job


def _take_room(pod: LivePod, tasks: Sequence[Task], room: list[int], any_task: bool = False) -> int | None:
    """A pod goes to the task that its labels name, or else to one that asks for the same."""
    misfits = [(task.name.lower() != (pod.task or "").lower(), task.pod.requests != pod.pod.requests) for task in tasks]
    best = min(misfits, default=None)
    fits = [(misfit, index) for index, misfit in enumerate(misfits) if room[index] and (any_task or misfit == best)]
    if not fits:
        return None
    room[index := min(fits)[1]] -= 1
    return index


def _not_replaced(batch_job: Manifest, replicas: int, seen: int) -> int:
    """A Job makes a new pod for each completion that it lacks. Without `completions`, it stops at the first success."""
    completions, status = batch_job.body.section("spec").get("completions", _COUNT), batch_job.body.section("status")
    succeeded = max(status.get("succeeded", _COUNT) or 0, seen)
    if completions is None:
        return max(replicas - (status.get("active", _COUNT) or 0), 0) if succeeded else 0
    return replicas - min(max(completions - succeeded, 0), replicas)


def _with_lower_minima(job: Job) -> Job:
    """Pods that have succeeded count toward a gang, and no task waits for one that is done."""
    left = sum(pods_left(job, task) for task in job.tasks)
    if not left:
        return job
    done = {task.name for task in job.tasks if not pods_left(job, task)}
    tasks = [_without_rules_on(done, task, pods_left(job, task)) for task in job.tasks]
    if job.manifest.kind != "Workload":
        tasks = [
            replace(task, min_replicas=task.min_replicas and max(task.min_replicas - job.succeeded[task.name], 0))
            for task in tasks
        ]
    least, kueue = job.min_replicas and max(job.min_replicas - sum(job.succeeded.values()), 1), job.under_kueue
    kueue = kueue and replace(kueue, min_replicas=kueue.min_replicas and min(kueue.min_replicas, left))
    return replace(job, tasks=tasks, min_replicas=least, under_kueue=kueue)


def _without_rules_on(done: set[str], task: Task, left: int) -> Task:
    rules = dict(task.rules)
    if not done.isdisjoint(json.loads(rules.get("depends_on") or "{}").get("name", ())):
        rules["depends_on"] = None
    if left % (rules.get("partition_size") or 1):
        rules["partition_size"] = None
    return replace(task, rules=rules)
