"""Volcano's kinds: Queue, Job and PodGroup. kube-batch has the same Queue and PodGroup under other API groups."""

from typing import Any

from lab.formats import fields
from lab.formats.entries import QueueEntry
from lab.formats.kubernetes.inventory import Inventory, Job, PodGroup, Queue, Task, Times, is_job_kind
from lab.formats.kubernetes.manifests import Manifest
from lab.formats.kubernetes.pods import GANG_SCHEDULERS, PREEMPTABLE, preemptible, read_pod, task_places
from lab.formats.kubernetes.sections import (
    Section,
    amounts,
    boolean,
    duration,
    parsed,
    pod_count,
    priority,
    timestamp,
    whole,
)
from lab.model import limits, units
from lab.model.errors import quoted

JOBS, SCHEDULING = "batch.volcano.sh", "scheduling.volcano.sh"
KUBE_BATCH = ("scheduling.incubator.k8s.io", "scheduling.sigs.dev")

_FINAL_PHASES = ("Completed", "Failed", "Terminated", "Aborted")
_USUAL = {"maxRetry": "3", "topologyPolicy": "none", "dequeueStrategy": "traverse"}
# The job controller adds these to minResources, for ResourceQuotas.
_QUOTA_ACCOUNTS = ("count/", "requests.", "limits.")


def read_queue(manifest: Manifest, found: Inventory) -> None:
    spec = manifest.body.section("spec")
    guarantee = spec.section("guarantee")
    states = [each.get("state", _state) for each in (manifest.body.section("status"), spec)]
    entry = QueueEntry.model_construct(
        name=manifest.name,
        weight=_weight(manifest, spec),
        capability=spec.get("capability", amounts),
        guarantee=guarantee.get("resource", amounts),
        deserved=spec.get("deserved", amounts),
        reclaimable=spec.get("reclaimable", boolean),
        priority=spec.get("priority", priority),
        parent=spec.text("parent"),
        state=next(filter(None, states), None),
    )
    places = {
        key: spec.place.at(key) for key in ("weight", "capability", "guarantee", "deserved") if key in spec.written
    }
    found.queues.append(Queue(manifest, entry, places | {"parent": spec.place.at("parent")}))
    for key in sorted(guarantee.written.keys() - {"resource"}):
        raise guarantee.place.at(key).error(f"unknown key {quoted(key)}; write guarantee: {{resource: {{cpu: 2}}}}")
    manifest.omit_unread(spec, ["type"], _USUAL)


def _weight(manifest: Manifest, spec: Section) -> int:
    """Reads a queue's weight. Volcano treats 0 as not set, so only the lab's annotation can make it 0."""
    parse, own = whole(0, limits.WEIGHT), manifest.metadata.tag("lab/weight")
    written = spec.get("weight", parse) or 1
    return parsed(own, parse) if own else written


def _state(written: Any) -> str | None:
    """Only an open queue takes jobs."""
    if not fields.text(written):
        return None
    state = units.parse_choice(fields.text(written), ("open", "closed", "closing", "unknown"))
    return "open" if state == "open" else "closed"


def read_job(manifest: Manifest, found: Inventory) -> None:
    spec = manifest.body.section("spec")
    tasks = [_task(each, index) for index, each in enumerate(spec.sections("tasks", at_least_one=True))]
    job = Job(
        manifest=manifest,
        name=manifest.name,
        tasks=[
            task.marked(preemptible(manifest.metadata), PREEMPTABLE in manifest.metadata.annotations) for task in tasks
        ],
        places=spec.places({"min_replicas": ["minAvailable"], "queue": ["queue"]}),
        omissions=manifest.body.omissions,
        times=_times(manifest),
        min_replicas=spec.get("minAvailable", pod_count) or None,
        queue=spec.text("queue"),
        priority_class=spec.text("priorityClassName"),
        estimate=spec.get("runningEstimate", duration),
    )
    found.jobs.append(job)
    scheduler = spec.text("schedulerName")
    for task in tasks:
        if (named := task.pod.scheduler or scheduler) not in (None, *GANG_SCHEDULERS):
            spec.omit(f"schedulerName {quoted(named)}")
    if "mpi" in spec.section("plugins").written:
        spec.omit("task field 'dependsOn'", "; the plugin mpi adds it")
    manifest.omit_unread(spec, ["ttlSecondsAfterFinished"], _USUAL)


def _task(section: Section, index: int) -> Task:
    task = Task(
        name=section.text("name") or f"default{index}",
        replicas=section.get("replicas", pod_count) or 0,
        pod=read_pod(section.section("template")),
        places=task_places(section, "replicas", "minAvailable"),
        min_replicas=section.get("minAvailable", pod_count),
    )
    if section.written.get("replicas") is None:
        section.omit("tasks without replicas", "; Volcano gives them no pods")
    section.omit_unread("task", usual=_USUAL)
    return task


def _times(manifest: Manifest) -> Times:
    status = manifest.body.section("status")
    state = status.section("state")
    steps = [(each.text("status"), each.get("lastTransitionTime", timestamp)) for each in status.sections("conditions")]
    phase, since = state.text("phase"), state.get("lastTransitionTime", timestamp)
    submit = manifest.created or next((time for _, time in steps), None)
    start = next((time for step, time in (*steps, (phase, since)) if step == "Running"), None)
    end = since if phase in _FINAL_PHASES else None
    # Old versions keep no conditions, yet a job that completed did run.
    if start is None and phase == "Completed" and end and submit:
        status.omit("the wait of completed jobs that record no start", "; it counts as running time")
        return Times(submit, None, end)
    return Times(submit or start, start, end, never_started=start is None and end is not None)


def read_pod_group(manifest: Manifest, found: Inventory) -> None:
    spec = manifest.body.section("spec")
    least = spec.get("minResources", amounts) or {}
    group = PodGroup(
        manifest=manifest,
        min_member=spec.get("minMember", pod_count) or 1,
        min_resources={
            resource: amount
            for resource, amount in least.items()
            if amount and resource != units.PODS and not resource.startswith(_QUOTA_ACCOUNTS)
        },
        queue=spec.text("queue"),
        priority_class=spec.text("priorityClassName"),
        preemptible=preemptible(manifest.metadata),
        owners=[name for kind, name, _ in manifest.owners if is_job_kind(kind)],
        is_completed=manifest.body.section("status").text("phase") == "Completed",
    )
    found.groups.append(group)
    if not least and manifest.group == SCHEDULING:
        spec.omit("PodGroups without minResources", "; Volcano always admits them")
    if spec.get("minTaskMember", fields.mapping):
        spec.omit("PodGroup field 'minTaskMember'")
    manifest.omit_unread(spec)


KINDS = {
    (JOBS, "Job"): read_job,
    **{(group, "Queue"): read_queue for group in (SCHEDULING, *KUBE_BATCH)},
    **{(group, "PodGroup"): read_pod_group for group in (SCHEDULING, *KUBE_BATCH)},
}
