"""Deployments, StatefulSets and LeaderWorkerSets: pods that run until they are deleted."""

import re
from collections.abc import Iterator
from dataclasses import replace

from lab.formats.kubernetes.controllers import is_cluster_software
from lab.formats.kubernetes.inventory import Address, Inventory, Job, Task, Times
from lab.formats.kubernetes.manifests import KUEUE_QUEUE, VOLCANO_QUEUE, Manifest
from lab.formats.kubernetes.pods import GANG_SCHEDULERS, read_pod
from lab.formats.kubernetes.sections import Section, pod_count, whole
from lab.formats.kubernetes.tags import addressed, first_class, to_kueue, to_volcano
from lab.model import limits

_OF_ROLLOUTS = (
    *("selector", "strategy", "updateStrategy", "rolloutStrategy", "revisionHistoryLimit", "minReadySeconds"),
    "progressDeadlineSeconds",
)
_HARMLESS_IN_SET = ("serviceName", "ordinals", "persistentVolumeClaimRetentionPolicy")
_SET_LABEL = "leaderworkerset.sigs.k8s.io/name"


def read_deployment(manifest: Manifest, found: Inventory) -> None:
    """Kueue makes a Workload for each pod, and Volcano one PodGroup for all."""
    spec = manifest.body.section("spec")
    task = _task(spec, "main", "template", _replicas(spec))
    kueue = replace(to_kueue(manifest, task.pod.priority_class, task.pod), is_pod_by_pod=True)
    found.jobs.append(addressed(_job(manifest, [task]), kueue, to_volcano(manifest.metadata, task.pod)))
    manifest.omit_unread(spec, _OF_ROLLOUTS)


def read_stateful_set(manifest: Manifest, found: Inventory) -> None:
    """Kueue makes one Workload of it, unless only its pods name a queue."""
    spec = manifest.body.section("spec")
    task = _task(spec, "main", "template", _replicas(spec))
    is_pod_by_pod = bool(task.pod.local_queue) and not manifest.metadata.label(KUEUE_QUEUE)
    kueue = replace(to_kueue(manifest, task.pod.priority_class, task.pod), is_pod_by_pod=is_pod_by_pod)
    volcano = to_volcano(manifest.metadata, task.pod)
    if spec.text("podManagementPolicy") != "Parallel" and (volcano.min_replicas or 1) > 1:
        spec.omit("a gang whose pods are made one at a time", "; it never starts without podManagementPolicy: Parallel")
    found.jobs.append(addressed(_job(manifest, [task]), kueue, volcano))
    manifest.omit_unread(spec, (*_OF_ROLLOUTS, *_HARMLESS_IN_SET))


def read_leader_worker_set(manifest: Manifest, found: Inventory) -> None:
    """Each of its groups is a job: a Workload of Kueue's, or the PodGroup that its controller makes for Volcano."""
    spec = manifest.body.section("spec")
    group, groups = spec.section("leaderWorkerTemplate"), _replicas(spec)
    size = group.get("size", whole(1, limits.REPLICAS)) or 1
    if group.written.get("leaderTemplate"):
        tasks = [_task(group, "leader", "leaderTemplate", 1), _task(group, "worker", "workerTemplate", size - 1)]
    else:
        tasks = [_task(group, "main", "workerTemplate", size)]
    job = replace(_job(manifest, tasks if groups else [replace(tasks[0], replicas=0)]), copies=groups)
    queue = manifest.metadata.annotation(VOLCANO_QUEUE) or tasks[0].pod.queue
    volcano = Address(queue=queue, priority_class=tasks[0].pod.priority_class)
    if spec.text("startupPolicy") == "LeaderReady" and tasks[0].pod.scheduler in GANG_SCHEDULERS:
        volcano = replace(volcano, min_replicas=1)
    found.jobs.append(addressed(job, to_kueue(manifest, first_class(tasks)), volcano))
    group.omit_unread("leaderWorkerTemplate", ["restartPolicy"])
    manifest.omit_unread(spec, (*_OF_ROLLOUTS, "networkConfig"))


def _replicas(spec: Section) -> int:
    replicas = spec.get("replicas", pod_count)
    return 1 if replicas is None else replicas


def _task(section: Section, name: str, key: str, replicas: int) -> Task:
    places = section.places({"replicas": ["replicas"], "resource": [key, "spec", "containers"]})
    return Task(name, replicas, read_pod(section.section(key)), places)


def _job(manifest: Manifest, tasks: list[Task]) -> Job:
    return Job(manifest, manifest.name, tasks, {}, manifest.body.omissions, Times(manifest.created))


def takes_room(manifest: Manifest) -> bool:
    """Whether it is a job: its pods ask for something, or are a scheduler's to queue."""
    written = manifest.body.written
    is_asking = re.search(r"'(requests|limits)': \{'|'schedulerName': '(volcano|kube-batch)", str(written.get("spec")))
    return bool(is_asking or KUEUE_QUEUE in str(written)) and not is_cluster_software(manifest)


_Key = tuple[str, str, str]
"""Namespace, kind and name."""


def counted_once(found: Inventory) -> Inventory:
    """A dump may show a service at several levels. Its pods tell most, then its Workloads, then its topmost object."""
    services = {_key(job.manifest) for job in found.jobs if job.manifest.kind in _SHOWN_BY_PODS}
    if not services:
        return found
    running = {key for pod in found.pods for key in _above(pod.manifest)}
    queued = {key for each in found.workloads for key in _above(each.job.manifest)}
    known = services & (running | queued)

    def is_shown_elsewhere(manifest: Manifest) -> bool:
        return _key(manifest) in known or not services.isdisjoint(_above(manifest))

    jobs = [
        job for job in found.jobs if job.manifest.kind not in _SHOWN_BY_PODS or not is_shown_elsewhere(job.manifest)
    ]
    without_pods = services - running
    groups = [each for each in found.groups if without_pods.isdisjoint(_above(each.manifest))]
    return replace(found, jobs=jobs, groups=groups)


def _key(manifest: Manifest) -> _Key:
    return manifest.namespace, manifest.kind, manifest.name


def _above(manifest: Manifest) -> Iterator[_Key]:
    """The services that an object may belong to. Those in between need not be in the dump, so names stand in."""
    namespace = manifest.namespace
    if manifest.kind != "LeaderWorkerSet" and (name := manifest.metadata.labels.get(_SET_LABEL)):
        yield namespace, "LeaderWorkerSet", name
    for kind, name, _ in manifest.owners:
        yield namespace, kind, name
        if kind == "Pod":  # NAME-HASH-SUFFIX of a Deployment, or NAME-NUMBER of a set
            name = name.rpartition("-")[0]
            yield from ((namespace, each, name) for each in ("ReplicaSet", "StatefulSet", "LeaderWorkerSet"))
        if kind in ("Pod", "ReplicaSet"):
            yield namespace, "Deployment", name.rpartition("-")[0]


KINDS = {
    ("apps", "Deployment"): read_deployment,
    ("apps", "ReplicaSet"): read_deployment,
    ("apps", "StatefulSet"): read_stateful_set,
    ("leaderworkerset.x-k8s.io", "LeaderWorkerSet"): read_leader_worker_set,
}
SERVICE_KINDS = tuple(kind for _, kind in KINDS)
_SHOWN_BY_PODS = (*SERVICE_KINDS, "Sandbox", "Workflow")
