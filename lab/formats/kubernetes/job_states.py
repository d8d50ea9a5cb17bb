"""The state that each job of a snapshot is in, and the quota that it holds."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from lab.formats import fields
from lab.formats.kubernetes.cluster_messages import messages_on
from lab.formats.kubernetes.inventory import Inventory, Job, LivePod, PodGroup, Task, Times
from lab.formats.kubernetes.manifests import Manifest
from lab.formats.kubernetes.sections import Omission, Section, amounts, pod_count, timestamp, whole
from lab.formats.kubernetes.snapshot_pods import phase_of, pods_left, with_pods_dealt
from lab.formats.kubernetes.snapshots import Conditions
from lab.formats.raw_trace import WORKLOAD_CLASS, PriorityClasses
from lab.formats.resolve.lacking_objects import lacking
from lab.model import observations as states
from lab.model.observations import POD_GROUP, WORKLOAD, Observation
from lab.model.units import SECOND

_ADMITTED_PHASES = ("Inqueue", "Running", "Unknown")
_FAILED_PHASES = ("Failed", "Terminated", "Aborted")
_SUSPENDED = Omission("Job field 'suspend'")
_IDLE_POD_SET = Omission("quota that a pod set holds after all its pods have succeeded", "; here it is free")


def present_of(jobs: Sequence[Job], pods: Sequence[LivePod]) -> int:
    """The latest time at which a job or a pod was made, started or ended, or a Workload began to back off."""
    spans = [*(job.times for job in jobs), *(pod.times for pod in pods)]
    times = [time for each in spans for time in (each.submit, each.start, each.end)]
    backing_off = (status for job in jobs if (status := _status(job.manifest)).written.get("requeueState"))
    return max(filter(None, [*times, *(Conditions(each).since("Evicted") for each in backing_off)]), default=0)


def as_of(now: int, jobs: Sequence[Job], found: Inventory) -> tuple[list[Job], list[LivePod]]:
    """Makes unfinished jobs arrive `now`, oldest first. Also returns the pods that hold room for no job."""
    reader = _Reader(now, found)
    # One that started, and whose pods are not among the objects, gets its room before those that wait.
    live = sorted(
        (job for job in jobs if not job.times.end),
        key=lambda job: (not job.times.start or bool(job.pods), job.times.submit or now),
    )
    return [*(reader.ended(job) for job in jobs if job.times.end), *map(reader.live, live)], reader.spare


def lacking_classes(jobs: Sequence[Job], given: PriorityClasses) -> list[str]:
    """Warnings of the priority classes that the jobs of a snapshot name, and that are not given."""
    seen = [job for job in jobs if job.observed]
    names = {each.priority_class for job in seen for each in (job, job.under_kueue or job)}
    names |= {task.pod.priority_class for job in seen for task in job.tasks}
    absent = {name for name in names if name and name not in given and not name.startswith("system-")}
    of_kueue = {name for name in absent if name.startswith(WORKLOAD_CLASS)}
    return [
        *lacking("PriorityClass", absent - of_kueue),
        *lacking("WorkloadPriorityClass", {name.removeprefix(WORKLOAD_CLASS) for name in of_kueue}),
    ]


def _status(manifest: Manifest) -> Section:
    return manifest.body.section("status")


class _Reader:
    def __init__(self, now: int, found: Inventory) -> None:
        self.spare: list[LivePod] = []
        self._now, self._has_pods = now, bool(found.pods)
        self._groups = {
            (group.manifest.namespace, name): group
            for group in found.groups
            for name in (*group.owners, group.manifest.name)
        }
        self._batch_jobs = {
            (job.manifest.namespace, job.name): job.manifest
            for job in found.jobs
            if job.manifest.qualified_kind in ("batch/job", "job")
        }

    def ended(self, job: Job) -> Job:
        self.spare += (pod for pod in job.pods if pod.node)
        # If a replay has not finished it by the present, its pods must be gone at once.
        tasks = [replace(task, pod=replace(task.pod, grace=0)) if task.pod.grace else task for task in job.tasks]
        state = states.FAILED if _has_failed(job) else states.FINISHED
        return replace(job, tasks=tasks, observed=Observation(state).as_text())

    def live(self, job: Job) -> Job:
        if _has_lost_its_admission(job):  # the pods that it still has are on their way out
            self.spare += (pod for pod in job.pods if pod.node)
            job = replace(job, pods=[pod for pod in job.pods if not pod.node])
        reclaimed, job = job.succeeded, with_pods_dealt(job, self._batch_job_of(job), self.spare)
        if not any(pods_left(job, task) for task in job.tasks):  # its controller has yet to notice
            end = max((pod.times.end or 0 for pod in job.pods), default=0) or self._now
            submit = min(job.times.submit or end, end - 1)
            times = Times(submit, min(job.times.start or submit, end - 1), end)
            return replace(job, times=times, succeeded={}, observed=Observation(states.FINISHED).as_text())
        tasks = [_with_admission(task, job, reclaimed.get(task.name, 0)) for task in job.tasks]
        if any(task.admission and json.loads(task.admission)["pods"] and not pods_left(job, task) for task in tasks):
            job = replace(job, omissions=[*job.omissions, _IDLE_POD_SET])
        if job.times.never_started:  # it is suspended, and Kueue's model leaves it so
            omissions = [replace(each, kueue_reads_it=True) if each == _SUSPENDED else each for each in job.omissions]
            job = replace(job, omissions=omissions)
        observed = self._observation(replace(job, tasks=tasks))
        return replace(job, tasks=tasks, times=Times(self._now), observed=observed.as_text())

    def _batch_job_of(self, job: Job) -> Manifest | None:
        own = self._batch_jobs.get((job.manifest.namespace, job.name))
        is_owner = job.manifest.kind == "Workload" and any(kind == "Job" for kind, _, _ in job.manifest.owners)
        return own if own is job.manifest or is_owner else None

    def _group_of(self, job: Job) -> PodGroup | None:
        names = [*(pod.group for pod in job.pods[:1]), *(task.pod.group for task in job.tasks[:1]), job.name]
        return next(filter(None, (self._groups.get((job.manifest.namespace, name or "")) for name in names)), None)

    def _observation(self, job: Job) -> Observation:
        group, requeue = self._group_of(job), _status(job.manifest).section("requeueState")
        admitted_as, state = _admission_state(job, group)
        delay = (requeue.get("requeueAt", timestamp) or 0) - self._now
        if not job.is_active:
            state = states.DEACTIVATED
        elif state == states.PENDING and admitted_as == WORKLOAD and _is_backing_off(job, delay):
            state = states.BACKING_OFF
        else:
            state = _state_of_pods(job, group) or state
        return Observation(
            state=state,
            admitted_as=admitted_as,
            pods=sum(pod.node is not None for pod in job.pods),
            lacks_pods=self._has_pods and all(pod.times.end or pod.times.never_started for pod in job.pods),
            age=max(self._now - (job.times.submit or self._now), 0),
            requeue_in=max(delay, SECOND) if state == states.BACKING_OFF else 0,
            requeues=requeue.get("count", whole(0, 2**31 - 1)) or 0,
            messages=messages_on(job, group, state),
        )


def _has_failed(job: Job) -> bool:
    status = _status(job.manifest)
    if job.is_of_pods and job.pods:
        return phase_of(max(job.pods, key=lambda pod: pod.times.end or 0)) == "Failed"
    reasons = [each.text("reason") for each in status.sections("conditions") if each.text("type") == "Finished"]
    phase = status.section("state").written.get("phase") if isinstance(status.written.get("state"), dict) else None
    return bool(Conditions(status).holds("Failed")) or "Failed" in reasons or phase in _FAILED_PHASES


def _has_quota(workload: Manifest) -> bool:
    conditions = Conditions(status := _status(workload))
    return bool(status.written.get("admission") or conditions.holds("QuotaReserved") or conditions.holds("Admitted"))


def _has_lost_its_admission(job: Job) -> bool:
    if job.manifest.kind != "Workload":
        return False
    is_told = Conditions(_status(job.manifest)).holds("QuotaReserved") is False
    return not job.is_active or (is_told and not _has_quota(job.manifest))


def _is_backing_off(job: Job, delay: int) -> bool:
    status = _status(job.manifest)
    is_requeued = Conditions(status).holds("Requeued")
    return bool(status.section("requeueState").written.get("requeueAt")) and (
        delay > 0 if is_requeued is None else not is_requeued
    )


def _admission_state(job: Job, group: PodGroup | None) -> tuple[str | None, str]:
    """The kind of object that admits the job, and how far that has got."""
    if job.manifest.kind == "Workload":
        if not _has_quota(job.manifest):
            return WORKLOAD, states.PENDING
        checks = _status(job.manifest).sections("admissionChecks")
        is_open = any(each.text("state") != "Ready" for each in checks)
        is_reserved = is_open and not Conditions(_status(job.manifest)).holds("Admitted")
        return WORKLOAD, states.RESERVED if is_reserved else states.ADMITTED
    if group and (phase := _status(group.manifest).text("phase")):
        return POD_GROUP, states.ADMITTED if phase in _ADMITTED_PHASES else states.PENDING
    # The controllers of these make pods only for a job that was admitted.
    if not job.is_of_pods and any(not (pod.times.end or pod.times.never_started) for pod in job.pods):
        if job.manifest.group == "batch.volcano.sh":
            return POD_GROUP, states.ADMITTED
        if (job.under_kueue or job).local_queue and not job.manifest.is_suspended and not _is_gated(job):
            return WORKLOAD, states.ADMITTED
    return None, states.PENDING


def _is_gated(job: Job) -> bool:
    return any(pod.manifest.body.section("spec").written.get("schedulingGates") for pod in job.pods)


def _state_of_pods(job: Job, group: PodGroup | None) -> str | None:
    """None if it lacks pods that it needs."""
    if not job.pods:
        return states.RUNNING if _says_that_it_runs(job, group) else None
    placed = [pod for pod in job.pods if pod.node]
    needed = max(job.min_replicas or sum(_needed(job, task) for task in job.tasks), 1)
    if len(placed) < needed:
        return None
    return states.RUNNING if sum(phase_of(pod) != "Pending" for pod in placed) >= needed else states.STARTING


def _needed(job: Job, task: Task) -> int:
    least = json.loads(task.admission)["pods"] if task.admission else task.min_replicas
    return min(pods_left(job, task), task.replicas if least is None else least)


def _says_that_it_runs(job: Job, group: PodGroup | None) -> bool:
    """For a job whose pods the dump lacks."""
    conditions, written = Conditions(status := _status(job.manifest)), status.written
    if job.manifest.kind == "Workload":
        return _has_quota(job.manifest) and bool(conditions.holds("PodsReady"))
    if group and (phase := _status(group.manifest).text("phase")):
        return phase == "Running"
    phase = written["state"].get("phase") if isinstance(written.get("state"), dict) else None
    pods = (
        status.get("ready" if "ready" in written else "active", whole(0, 2**31 - 1))
        if job.manifest.kind == "Job"
        else 0
    )
    return bool(conditions.holds("Running") or phase == "Running" or pods)


def _with_admission(task: Task, job: Job, reclaimed: int) -> Task:
    """Kueue books the pods that it admitted, or those that it has not reclaimed if they are fewer."""
    if job.manifest.kind != "Workload" or not job.is_active:
        return task
    for each in _status(job.manifest).section("admission").sections("podSetAssignments"):
        if (each.text("name") or "main") == task.name:
            count = each.get("count", pod_count)
            count = task.replicas if count is None else count
            usage = each.get("resourceUsage", amounts) or {}
            booked = {
                "pods": min(count, task.replicas - reclaimed),
                "flavors": each.get("flavors", _flavors) or {},
                "usage": {resource: amount // count for resource, amount in usage.items() if count},
            }
            return replace(task, admission=json.dumps(booked))
    return task


def _flavors(written: Any) -> dict[str, str]:
    """By the lab's name of each resource."""
    named = fields.by_key(lambda _, flavor: fields.name(flavor))(written)
    return {resource: flavor for key, flavor in named.items() for resource in amounts({key: "1"})}
