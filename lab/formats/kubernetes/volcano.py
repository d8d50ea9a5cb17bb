"""Volcano's kinds: Queue, Job and PodGroup. kube-batch has the same Queue and PodGroup under other API groups."""

import json
from collections import ChainMap
from dataclasses import replace
from typing import Any

from lab.formats import fields
from lab.formats.dependencies import DEPENDS_ON
from lab.formats.entries import QueueEntry
from lab.formats.kubernetes.inventory import Inventory, Job, PodGroup, Queue, Task, Times, is_job_kind
from lab.formats.kubernetes.lifecycle import Policies, max_retry, read_policies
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
    quotas,
    timestamp,
    whole,
)
from lab.formats.kubernetes.volcano_webhook import check_job, check_queue
from lab.formats.node_groups import AFFINITY
from lab.model import limits, units
from lab.model.errors import quoted
from lab.model.trace import QUOTAS

JOBS, SCHEDULING = "batch.volcano.sh", "scheduling.volcano.sh"
KUBE_BATCH = ("scheduling.incubator.k8s.io", "scheduling.sigs.dev")

_FINAL_PHASES = ("Completed", "Failed", "Terminated", "Aborted")
_USUAL = {"topologyPolicy": "none", "dequeueStrategy": "traverse"}
_RULE_PLACES = {"depends_on": ["dependsOn"]}
# The job controller adds these to minResources, for ResourceQuotas.
_QUOTA_ACCOUNTS = ("count/", "requests.", "limits.")


def read_queue(manifest: Manifest, found: Inventory) -> None:
    spec = manifest.body.section("spec")
    guarantee = spec.section("guarantee")
    states = [each.get("state", _state) for each in (manifest.body.section("status"), spec)]
    entry = QueueEntry.model_construct(
        name=manifest.name,
        weight=_weight(manifest, spec),
        capability=spec.get("capability", quotas),
        guarantee=guarantee.get("resource", quotas),
        deserved=spec.get("deserved", quotas),
        reclaimable=spec.get("reclaimable", boolean),
        priority=spec.get("priority", priority),
        parent=spec.text("parent"),
        state=next(filter(None, states), None),
        affinity=spec.get("affinity", _affinity),
    )
    places = {key: spec.place.at(key) for key in ("weight", "priority", *QUOTAS) if key in spec.written}
    found.queues.append(Queue(manifest, entry, places | {"parent": spec.place.at("parent")}))
    for key in sorted(guarantee.written.keys() - {"resource"}):
        raise guarantee.place.at(key).error(f"unknown key {quoted(key)}; write guarantee: {{resource: {{cpu: 2}}}}")
    check_queue(manifest)
    manifest.omit_unread(spec, ["type"], _USUAL)


def _affinity(written: Any) -> str:
    """Even an empty one keeps a queue from inheriting its parent's."""
    return AFFINITY.parse(written) or AFFINITY.parse({"nodeGroupAffinity": {}})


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
    policies, retries = read_policies(spec), spec.get("maxRetry", whole(0, 2**31 - 1))
    sections = spec.sections("tasks", at_least_one=True)
    tasks = _without_empty_dependencies([_task(each, index, policies, retries) for index, each in enumerate(sections)])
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
        has_service="svc" in spec.section("plugins").written,
    )
    found.jobs.append(job)
    scheduler = spec.text("schedulerName")
    for task in tasks:
        if (named := task.pod.scheduler or scheduler) not in (None, *GANG_SCHEDULERS):
            spec.omit(f"schedulerName {quoted(named)}")
    check_job(manifest, spec.section("plugins"), tasks)
    manifest.omit_unread(spec, ["ttlSecondsAfterFinished"], _USUAL)


def _task(section: Section, index: int, policies: Policies, retries: int | None) -> Task:
    size, least = _partitions(section)
    rules = {
        "depends_on": section.get("dependsOn", DEPENDS_ON.parse) or None,
        "partition_size": size,
        "max_retry": max_retry(read_policies(section), policies, retries),
    }
    task = Task(
        name=section.text("name") or f"default{index}",
        replicas=section.get("replicas", pod_count) or 0,
        pod=read_pod(section.section("template")),
        places=ChainMap(task_places(section, "replicas", "minAvailable"), section.places(_RULE_PLACES)),  # type: ignore[arg-type]
        min_replicas=least,
        rules=rules,
    )
    if section.written.get("replicas") is None:
        section.omit("tasks without replicas", "; Volcano gives them no pods")
    section.omit_unread("task", ["maxRetry"], _USUAL)  # that counts the restarts of failed containers
    return task


def _partitions(task: Section) -> tuple[int | None, int | None]:
    """The size of the task's partitions, and its minimum, which Volcano's webhook works out from them."""
    policy, least = task.section("partitionPolicy"), task.get("minAvailable", pod_count)
    if not policy.written:
        return None, least
    size, total = (policy.require(key, whole(1, limits.REPLICAS)) for key in ("partitionSize", "totalPartitions"))
    needed = size * (policy.get("minPartitions", whole(0, total)) or 0)
    if task.get("replicas", pod_count) != size * total:
        raise task.place.at("replicas").error(f"this must be totalPartitions times partitionSize; write {size * total}")
    if needed and least not in (None, needed):
        raise task.place.at("minAvailable").error(f"this must be minPartitions times partitionSize; write {needed}")
    policy.omit_unread("partitionPolicy")
    return size, needed or least


def _without_empty_dependencies(tasks: list[Task]) -> list[Task]:
    """A task without replicas gets no row, and no task has to wait for it."""
    empty = {task.name for task in tasks if not task.replicas}

    def kept(task: Task) -> Task:
        rule = json.loads(task.rules["depends_on"] or "{}")
        if empty.isdisjoint(rule.get("name", ())):
            return task
        names = [name for name in rule["name"] if name not in empty and rule.get("iteration") != "any"]
        return replace(task, rules=task.rules | {"depends_on": DEPENDS_ON.parse(names) if names else None})

    return list(map(kept, tasks)) if empty else tasks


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
