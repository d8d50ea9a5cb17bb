"""Kubernetes' own kinds: Node, PriorityClass, ConfigMap and the Job of `batch/v1`."""

import json
from dataclasses import replace

from lab.formats.entries import NodeEntry
from lab.formats.kubernetes.controllers import conf_key, holds_configuration
from lab.formats.kubernetes.inventory import Inventory, Job, Node, Task, Times
from lab.formats.kubernetes.jobset import pods_at_once
from lab.formats.kubernetes.manifests import MIN_MEMBER, Manifest
from lab.formats.kubernetes.pods import preemption_policy, read_pod
from lab.formats.kubernetes.sections import Section, amounts, boolean, parsed, priority, timestamp, whole
from lab.formats.kubernetes.snapshots import Conditions
from lab.formats.kubernetes.tags import addressed, to_kueue, to_volcano
from lab.formats.node_rules import TAINTS
from lab.formats.raw_trace import PriorityClass
from lab.model import limits
from lab.model.taints import taints_in
from lab.model.units import PODS

MODEL_LABELS = ("nvidia.com/gpu.product", "alibabacloud.com/gpu-card-model")
_HARMLESS_IN_NODE = ("podCIDR", "podCIDRs", "providerID", "externalID", "configSource")
_HARMLESS_IN_JOB = ("selector", "manualSelector", "completionMode", "ttlSecondsAfterFinished")
_MIN_PARALLELISM = "kueue.x-k8s.io/job-min-parallelism"
_USUAL_IN_JOB = {
    "backoffLimit": "6",
    "podReplacementPolicy": "TerminatingOrFailed",
    "managedBy": "kubernetes.io/job-controller",
}


def read_node(manifest: Manifest, found: Inventory) -> None:
    spec, status, labels = manifest.body.section("spec"), manifest.body.section("status"), manifest.metadata.labels
    cordoned = bool(spec.get("unschedulable", boolean))
    key = "capacity" if status.written.get("capacity") and not status.written.get("allocatable") else "allocatable"
    ready = Conditions(status).holds("Ready") is not False
    resources = status.require(key, amounts) if ready and not cordoned else (status.get(key, amounts) or {})
    model = manifest.metadata.annotations.get("lab/gpu-model", next(filter(None, map(labels.get, MODEL_LABELS)), None))
    entry = NodeEntry.model_construct(
        name=manifest.name,
        resources={resource: amount for resource, amount in resources.items() if amount or resource == PODS},
        gpu_model=model or None,
        labels=dict(sorted(labels.items())),
        taints=_own_taints(spec.get("taints", TAINTS.parse), ready, cordoned),
        ready=None if ready else False,
        unschedulable=cordoned or None,
    )
    found.nodes.append(Node(manifest, entry, {"resource": status.place.at(key)}))
    manifest.metadata.omit_unread_tags(with_labels=False)
    spec.omit_unread("Node", _HARMLESS_IN_NODE)
    manifest.body.omit_unread("Node")
    found.omissions += [replace(each, part_of="nodes") for each in manifest.body.omissions]


def _own_taints(cell: str | None, ready: bool, cordoned: bool) -> str | None:
    """Leaves out the taints that follow from the node's state, so that they go when that changes."""
    implied = taints_in(None, ready, cordoned)
    own = [each.as_written() for each in taints_in(cell) if each not in implied]
    return json.dumps(own) if own else None


def read_priority_class(manifest: Manifest, found: Inventory) -> None:
    body = manifest.body
    found.priority_classes[manifest.name] = PriorityClass(
        value=body.require("value", priority),
        is_default=bool(body.get("globalDefault", boolean)),
        preempts=preemption_policy(body),
        file=body.place.file,
    )
    body.omit_unread("PriorityClass", ["description"])
    found.omissions += body.omissions


def configures_a_scheduler(config_map: Manifest) -> bool:
    place = config_map.body.place
    return bool(conf_key(place)) or holds_configuration(place)


def read_config_map(manifest: Manifest, found: Inventory) -> None:
    found.configurations.append(manifest)


def read_job(manifest: Manifest, found: Inventory) -> None:
    spec, metadata = manifest.body.section("spec"), manifest.metadata
    pod = read_pod(spec.section("template"))
    kueue = to_kueue(manifest, pod.priority_class)
    least = metadata.section.place.at(
        "annotations", _MIN_PARALLELISM if metadata.annotation(_MIN_PARALLELISM) else MIN_MEMBER
    )
    if least.keys[-1] == _MIN_PARALLELISM:
        kueue = replace(kueue, min_replicas=parsed(least, whole(1, limits.REPLICAS)))
    task_places = spec.places({"replicas": ["parallelism"], "resource": ["template", "spec", "containers"]})
    job = Job(
        manifest=manifest,
        name=manifest.name,
        tasks=[Task(manifest.name, pods_at_once(spec), pod, task_places)],
        places={"min_replicas": least},
        omissions=manifest.body.omissions,
        times=_job_times(manifest, spec, is_kueues=bool(kueue.local_queue)),
    )
    found.jobs.append(addressed(job, kueue, to_volcano(metadata, pod)))
    manifest.omit_unread(spec, _HARMLESS_IN_JOB, _USUAL_IN_JOB)


def _job_times(manifest: Manifest, spec: Section, is_kueues: bool) -> Times:
    status = manifest.body.section("status")
    start = status.get("startTime", timestamp)
    end = status.get("completionTime", timestamp) or Conditions(status).since("Failed", "Complete")
    # To Kueue a suspended Job is one that waits.
    is_suspended = spec.get("suspend", boolean) and not is_kueues
    if is_suspended:
        spec.omit("Job field 'suspend'")
    # A Job that no cluster has seen is written suspended so that Kueue may start it.
    is_held = bool(is_suspended and manifest.created)
    return Times(manifest.created or start, start, end, never_started=start is None and (is_held or end is not None))


KINDS = {
    ("", "Node"): read_node,
    ("", "ConfigMap"): read_config_map,
    ("scheduling.k8s.io", "PriorityClass"): read_priority_class,
    ("batch", "Job"): read_job,
}
