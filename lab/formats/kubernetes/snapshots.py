"""A live cluster as it is now: which pods of its jobs run where, and what other pods leave of the nodes."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from lab.formats.entries import NodeEntry
from lab.formats.kubernetes.inventory import Inventory, Job, LivePod, Node, Times
from lab.formats.kubernetes.manifests import KUEUE_QUEUE, Manifest
from lab.formats.kubernetes.pods import read_pod
from lab.formats.kubernetes.sections import Section, parsed, priority, timestamp, whole
from lab.model import limits
from lab.model.units import GPU, MILLI, PODS


class Conditions:
    def __init__(self, status: Section) -> None:
        self._by_type = {each.text("type"): each for each in status.sections("conditions")}

    def holds(self, kind: str) -> bool | None:
        """None if the object does not say."""
        condition = self._by_type.get(kind)
        return (condition.text("status") or "").lower() == "true" if condition else None

    def changed(self, kind: str) -> int | None:
        condition = self._by_type.get(kind)
        return condition.get("lastTransitionTime", timestamp) if condition else None

    def since(self, *kinds: str) -> int | None:
        """Since when the first of these conditions that is true has been true."""
        for kind in kinds:
            if self.holds(kind):
                return self.changed(kind)
        return None


_TASK_TAGS = (
    *("volcano.sh/task-spec", "kueue.x-k8s.io/podset", "training.kubeflow.org/replica-type"),
    *("training.kubeflow.org/job-role", "jobset.sigs.k8s.io/replicatedjob-name"),
)
_GROUP, _GROUP_SIZE = "kueue.x-k8s.io/pod-group-name", "kueue.x-k8s.io/pod-group-total-count"
_KUEUES = tuple(f"kueue.x-k8s.io/{key}" for key in ("role-hash", "retriable-in-group", "pod-group-serving"))
_FAST_ADMISSION = "kueue.x-k8s.io/pod-group-fast-admission"
_ENDED = ("Succeeded", "Failed")
_DONE_WITH = ("nodeName", "priority", "schedulingGates")


def read_live_pod(manifest: Manifest, found: Inventory) -> None:
    body, metadata = manifest.body, manifest.metadata
    if not body.written.get("spec"):
        found.skipped["no-resources"] += 1
        return
    queue, group = metadata.label(KUEUE_QUEUE), metadata.tag_text(_GROUP)
    size = metadata.annotation(_GROUP_SIZE) and metadata.section.place.at("annotations", _GROUP_SIZE)
    is_fast = metadata.annotations.get(_FAST_ADMISSION) == "true"  # Kueue then does not wait for the whole group
    if body.written.get("status"):  # the pods of a live group are all made by now
        metadata.annotation(_FAST_ADMISSION)
    metadata.tag_text(*_KUEUES)
    spec, task = body.section("spec"), metadata.tag_text(*_TASK_TAGS)
    pod = read_pod(body, metadata, _DONE_WITH if queue else _DONE_WITH[:2])
    times = _times(manifest)
    live = LivePod(
        manifest=manifest,
        pod=pod,
        times=times,
        node=None if times.end or times.never_started else spec.text("nodeName"),
        group=group or pod.group,
        task=task,
        queue=pod.queue or metadata.tag_text("volcano.sh/queue-name"),
        group_size=parsed(size, whole(1, limits.REPLICAS)) if size and group and queue and not is_fast else None,
        priority=spec.get("priority", priority),
    )
    found.pods.append(live)


def _times(manifest: Manifest) -> Times:
    """From the first start of a container to the last end. One that has restarted remembers the run before."""
    status = manifest.body.section("status")
    containers, phase = status.sections("containerStatuses"), status.text("phase")
    states = [each.section(key) for each in containers for key in ("lastState", "state") if each.written.get(key)]
    runs = [each.section(key) for each in states for key in ("running", "terminated") if each.written.get(key)]
    start = min(_all(runs, "startedAt"), default=None)
    if not containers and phase in ("Running", *_ENDED):
        start = status.get("startTime", timestamp)
    have_ended = (each.section("state").written.get("terminated") for each in containers)
    if not (phase in _ENDED if phase else containers and all(have_ended)):
        return Times(manifest.created or start, start)
    # The containers of an evicted pod may have no end.
    end = max(_all(runs, "finishedAt") or _all(status.sections("conditions"), "lastTransitionTime"), default=start)
    return Times(manifest.created or start, start, start and end, never_started=start is None)


def _all(sections: list[Section], key: str) -> list[int]:
    return [time for each in sections if (time := each.get(key, timestamp))]


KINDS = {("", "Pod"): read_live_pod}


def is_live(found: Inventory) -> bool:
    names = {node.manifest.name for node in found.nodes}
    return any(pod.node in names for pod in found.pods)


def nodes_left(nodes: Sequence[Node], others: Iterable[LivePod]) -> list[Node]:
    """The nodes, less the requests of the pods on them that belong to no job."""
    pods: dict[str, list[LivePod]] = {}
    for pod in others:
        pods.setdefault(pod.node or "", []).append(pod)
    return [_left(node, pods[node.manifest.name]) if node.manifest.name in pods else node for node in nodes]


def _left(node: Node, pods: Sequence[LivePod]) -> Node:
    used, has = _by_node(("", pod.pod.requests, 1) for pod in pods)[""], node.entry.resources or {}
    named = {f"{pod.manifest.namespace}/{pod.manifest.name}": pod.pod.requests for pod in pods if pod.pod.requests}
    node = replace(node, other_pods=json.dumps(named) if named else None)
    return _with(node, {name: max(amount - used[name], 0) for name, amount in has.items()})


def full_nodes(nodes: Sequence[Node], jobs: Sequence[Job]) -> list[Node]:
    """Makes nodes for pods that run on unlisted ones. Each has room for exactly those pods."""
    held = _by_node(
        (name, task.pod.requests, pods) for job in jobs for task in job.tasks for name, pods in task.placed.items()
    )
    known = {node.manifest.name for node in nodes}
    entries = (
        NodeEntry.model_construct(name=name, resources=dict(amounts), unschedulable=True)
        for name, amounts in held.items()
        if name not in known
    )
    return [Node(jobs[0].manifest, entry, {}) for entry in entries]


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
