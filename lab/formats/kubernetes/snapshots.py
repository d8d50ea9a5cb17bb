"""A live cluster as it is now: which pods of its jobs run where, and what other pods leave of the nodes."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from lab.formats.entries import NodeEntry
from lab.formats.kubernetes.inventory import Inventory, Job, LivePod, Node, Times
from lab.model.units import GPU, MILLI, PODS


def is_live(found: Inventory) -> bool:
    names = {node.manifest.name for node in found.nodes}
    return any(pod.node in names for pod in found.pods)


def present_of(jobs: Sequence[Job], pods: Sequence[LivePod]) -> int:
    """The latest time that any of the objects records."""
    times = (each.times for listed in (jobs, pods) for each in listed)
    return max((time or 0 for each in times for time in (each.submit, each.start, each.end)), default=0)


def as_of(now: int, jobs: Sequence[Job]) -> tuple[list[Job], list[LivePod]]:
    """Makes unfinished jobs arrive `now`, oldest first. Also returns the pods that fit no task of their job."""
    ended, live = [job for job in jobs if job.times.end], [job for job in jobs if not job.times.end]
    # One that started, and whose pods are not among the objects, gets its room before those that wait.
    live.sort(key=lambda job: (not job.times.start or bool(job.pods), job.times.submit or now))
    spare = [pod for job in ended for pod in job.pods if pod.node]
    return ended + [_placed(replace(job, times=Times(now)), spare) for job in live], spare


def _placed(job: Job, spare: list[LivePod]) -> Job:
    """A pod goes to the task that its labels name, or else to one that asks for the same."""
    placed = [Counter[str]() for _ in job.tasks]
    room = [task.replicas for task in job.tasks]
    for pod in (pod for pod in job.pods if pod.node):
        fits = [
            (task.name.lower() != (pod.task or "").lower(), task.pod.requests != pod.pod.requests, index)
            for index, task in enumerate(job.tasks)
            if room[index]
        ]
        if not fits:
            spare.append(pod)
            continue
        index = min(fits)[2]
        placed[index][pod.node or ""] += 1
        room[index] -= 1
    return replace(job, tasks=[replace(task, placed=dict(own)) for task, own in zip(job.tasks, placed, strict=True)])


def nodes_left(nodes: Sequence[Node], others: Iterable[LivePod]) -> list[Node]:
    """The nodes, less the requests of the pods on them that belong to no job."""
    taken = _by_node((pod.node, pod.pod.requests, 1) for pod in others if pod.node)

    def left(node: Node) -> Node:
        used, has = taken.get(node.manifest.name), node.entry.resources or {}
        return _with(node, {name: max(amount - used[name], 0) for name, amount in has.items()}) if used else node

    return [left(node) for node in nodes]


def full_nodes(nodes: Sequence[Node], jobs: Sequence[Job]) -> list[Node]:
    """Makes nodes for pods that run on cordoned or unlisted ones. Each has room for exactly those pods."""
    held = _by_node(
        (name, task.pod.requests, pods) for job in jobs for task in job.tasks for name, pods in task.placed.items()
    )
    known = {node.manifest.name: node for node in nodes}
    unknown = (
        Node(jobs[0].manifest, NodeEntry.model_construct(name=name), {}, True) for name in held if name not in known
    )
    closed = [*(node for node in nodes if node.cordoned and node.manifest.name in held), *unknown]
    return [replace(_with(node, dict(held[node.entry.name or ""])), cordoned=False) for node in closed]


def _by_node(pods: Iterable[tuple[str, dict[str, int], int]]) -> dict[str, Counter[str]]:
    """Sums the requests on each node. A shared device counts as a whole one."""
    totals: dict[str, Counter[str]] = {}
    for node, requests, count in pods:
        asked = {resource: amount * count for resource, amount in (requests | {PODS: MILLI}).items()}
        totals.setdefault(node, Counter()).update(asked)
    for total in (total for total in totals.values() if GPU in total):
        total[GPU] = math.ceil(total[GPU] / MILLI) * MILLI
    return totals


def _with(node: Node, resources: dict[str, int]) -> Node:
    return replace(node, entry=node.entry.model_copy(update={"resources": resources}))
