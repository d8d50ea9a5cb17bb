"""Assigns pods and Jobs to the jobs that own them. If an owner is not in the input, its pods form a job."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from lab.formats.kubernetes.inventory import Address, Inventory, Job, LivePod, Task, Times, is_job_kind
from lab.formats.kubernetes.manifests import Manifest
from lab.formats.kubernetes.pods import GANG_SCHEDULERS
from lab.formats.kubernetes.sections import duration, parsed
from lab.formats.kubernetes.tags import addressed, to_pods_queue

_Key = tuple[str, str, str]
"""Namespace, kind and name."""
OWNER_LABELS = {
    "workload.codeflare.dev/appwrapper": "AppWrapper",
    "jobset.sigs.k8s.io/jobset-name": "JobSet",
    "sparkoperator.k8s.io/app-name": "SparkApplication",
}
"""They lead from a pod past the objects in between."""
WORKLOAD_ANNOTATION = "kueue.x-k8s.io/workload"
_PARTS = ("Job", "JobSet", "RayCluster")
"""The kinds that other jobs run as."""
_SERVICES = ("ReplicaSet", "StatefulSet", "ReplicationController", "Node")


def with_their_pods(found: Inventory, is_snapshot: bool) -> tuple[list[Job], list[LivePod]]:
    """Returns the jobs, and the other pods: those of DaemonSets and, in a snapshot, those that are in no queue."""
    jobs, parents = _without_children(found.jobs)
    positions = {_key(job): index for index, job in enumerate(jobs)}
    has_queues = bool(found.queues or found.kueue_objects or found.groups or found.workloads)
    own: dict[int, list[LivePod]] = {}
    groups: dict[object, list[LivePod]] = {}
    others = []
    # Kueue marks a pod with its Workload, whose owner may stand above objects that the dump lacks.
    admitted = {(each.job.manifest.namespace, each.job.name): _owner(each.job.manifest) for each in found.workloads}
    of_workloads: dict[_Key, list[LivePod]] = {}
    for pod in found.pods:
        owner = _owner(pod.manifest)
        owner = owner and parents.get(owner, owner)
        top = admitted.get((pod.manifest.namespace, pod.manifest.metadata.annotations.get(WORKLOAD_ANNOTATION, "")))
        owner = top if top and owner not in positions else owner
        if owner in positions:
            own.setdefault(positions[owner], []).append(pod)
        elif top:
            of_workloads.setdefault(top, []).append(pod)
        elif _is_other(pod, is_snapshot, has_queues):
            others.append(pod)
        else:
            groups.setdefault((pod.manifest.namespace, pod.group) if pod.group else owner or id(pod), []).append(pod)
    for index, pods in own.items():
        jobs[index] = _with_pods(jobs[index], pods)
    jobs += [replace(_job_of(pods), name=name) for (_, _, name), pods in of_workloads.items()]
    return jobs + [_job_of(pods) for pods in groups.values()], others


def _key(job: Job) -> _Key:
    owner = _owner(job.manifest)  # a job that was made of an owner's children is named as it is
    is_standing_in = owner and owner[2] == job.name and (job.name != job.manifest.name or _owner_of_job(job))
    return owner if owner and is_standing_in else (job.manifest.namespace, job.manifest.kind, job.name)


def _owner(manifest: Manifest) -> _Key | None:
    top = manifest.belongs_to
    is_cut_short = top is None or top[0] in _PARTS
    for label, kind in OWNER_LABELS.items() if manifest.kind == "Pod" else ():
        if (name := manifest.metadata.labels.get(label)) and (is_cut_short or kind == "AppWrapper"):
            return manifest.namespace, kind, name
    if top:
        return manifest.namespace, *top
    owners = ((manifest.namespace, kind, name) for kind, name, _ in manifest.owners if is_job_kind(kind))
    return next(owners, None)


def _without_children(jobs: Sequence[Job]) -> tuple[list[Job], dict[_Key, _Key | None]]:
    """Folds jobs into the topmost of their owners. A JobSet runs as Jobs, and a RayJob as a RayCluster and a Job."""
    owners = {_own_key(job): owner for job in jobs if (owner := _owner_of_job(job))}
    parents = {key: _topmost(key, owners) for key in owners}
    children: dict[_Key, list[Job]] = {}
    tops: list[Job] = []
    for job in jobs:
        top = parents.get(_own_key(job))
        (children.setdefault(top, []) if top else tops).append(job)
    for index, job in enumerate(tops if children else ()):
        if (same := children.pop(_key(job), None)) and job.manifest.kind in ("JobSet", "TrainJob", "AppWrapper"):
            start = Times.spanning([each.times for each in same]).start
            tops[index] = replace(job, times=replace(job.times, start=start)) if start else job
    for top, below in children.items():
        same = _uppermost(below)
        once = {(job.manifest.kind, job.name.partition("#")[0]): job for job in same}  # a restart makes them again
        tasks = [task for job in once.values() for task in job.tasks]
        omissions = [each for job in same for each in job.omissions]
        times = Times.spanning([job.times for job in same])
        kueue = same[0].under_kueue and replace(same[0].under_kueue, min_replicas=None)
        whole = replace(same[0], name=top[2], tasks=tasks, omissions=omissions, times=times)
        tops.append(replace(whole, min_replicas=None, under_kueue=kueue))
    return tops, parents


def _uppermost(jobs: Sequence[Job]) -> list[Job]:
    names = {(job.manifest.kind, job.name) for job in jobs}
    return [job for job in jobs if names.isdisjoint(owner[:2] for owner in job.manifest.owners)] or [jobs[0]]


def _own_key(job: Job) -> _Key:
    return job.manifest.namespace, job.manifest.kind, job.name


def _owner_of_job(job: Job) -> _Key | None:
    owner = _owner(job.manifest)
    is_wrapper = owner and (owner[1] == "AppWrapper" or not is_job_kind(owner[1]))  # the latter has a Workload
    return owner if job.manifest.kind in _PARTS or is_wrapper else None


def _topmost(key: _Key, owners: dict[_Key, _Key]) -> _Key | None:
    """None if the owners form a loop."""
    seen = set()
    while key in owners and key not in seen:
        seen.add(key)
        key = owners[key]
    return None if key in seen else key


def _is_other(pod: LivePod, is_snapshot: bool, has_queues: bool) -> bool:
    kinds = [kind for kind, _, _ in pod.manifest.owners]
    if "DaemonSet" in kinds:
        return True
    is_queued = pod.group or pod.pod.local_queue or pod.pod.scheduler in GANG_SCHEDULERS or _owner(pod.manifest)
    is_service = (
        any(kind in _SERVICES for kind in kinds) or "kubernetes.io/config.mirror" in pod.manifest.metadata.annotations
    )
    return bool(is_snapshot and pod.node and not is_queued and (has_queues or is_service))


def _with_pods(job: Job, pods: Sequence[LivePod]) -> Job:
    """Attaches pods to a job. If the job ran and records no start, they supply it."""
    if job.times.start is None and not job.times.never_started:
        start = Times.spanning([pod.times for pod in pods]).start
        job = replace(job, times=replace(job.times, start=start))
    return replace(job, pods=pods)


def _job_of(pods: Sequence[LivePod]) -> Job:
    """Makes a job of pods. Alike pods form a task, with as many replicas as ever existed at once."""
    size = _awaited_size(pods)
    if size:  # Kueue deletes the newest pods of a group that has too many
        pods = sorted(pods, key=_arrival)[:size]
    first, alike = pods[0], dict[object, list[LivePod]]()
    for pod in pods:
        shape = (*sorted(pod.pod.requests.items()), pod.pod.constraint, pod.pod.rules)
        alike.setdefault((pod.task, shape), []).append(pod)
    tasks: dict[str, Task] = {}
    for same in alike.values():
        base = same[0].task or "pods"
        name = next(each for each in (base, f"{base}-{len(tasks)}") if each not in tasks)
        places = same[0].manifest.body.places({"resource": ["spec", "containers"]})
        tasks[name] = Task(name, _most_at_once(same), same[0].pod, places)
    job = Job(
        manifest=pods[-1].manifest if size else first.manifest,  # the last pod completes the group
        missing_pods=size - len(pods) if size else 0,
        name=_name_of(first),
        tasks=list(tasks.values()),
        places={},
        omissions=[each for same in alike.values() for each in same[0].manifest.body.omissions],
        times=Times.spanning([pod.times for pod in pods]),
        priority=first.priority,
        pods=pods,
    )
    volcano = Address(queue=first.queue, priority_class=first.pod.priority_class)
    kueue = to_pods_queue(first.manifest.namespace, first.pod)
    if first.manifest.created and not kueue.local_queue:  # a history without Kueue keeps its queues under Kueue too
        return job.sent_to(volcano)
    return addressed(job, kueue, volcano)


def _awaited_size(pods: Sequence[LivePod]) -> int | None:
    """The pods that Kueue waits for, unless the group has run: then some may be gone, or be replacements."""
    has_run = any(pod.times.start or pod.times.end or pod.times.never_started or pod.node for pod in pods)
    return None if has_run else pods[0].group_size


def _arrival(pod: LivePod) -> int:
    at = pod.manifest.metadata.tag("lab/at")
    return parsed(at, duration) if at else pod.times.submit or 0


def _name_of(pod: LivePod) -> str:
    """Names a pod's job. If Volcano named the group after a UID, the owner's name is used."""
    manifest = pod.manifest
    for _, name, uid in (*manifest.owners, ("Pod", manifest.name, manifest.uid)) if pod.group else ():
        if uid and pod.group in (f"podgroup-{uid}", f"{name}-{uid}"):
            return name
    owner = _owner(manifest)
    return pod.group or (owner[2] if owner else manifest.name)


def _most_at_once(pods: Sequence[LivePod]) -> int:
    if len(pods) == 1:
        return 1
    born = [(pod.times.submit or 0, 1) for pod in pods if not pod.times.never_started]
    # A clock that is behind may end a pod before it was made.
    ended = [(max(pod.times.end, (pod.times.submit or 0) + 1), -1) for pod in pods if pod.times.end]
    return max(itertools.accumulate(step for _, step in sorted(born + ended)), default=1)
