"""The manifests of the pods and nodes that the series describe."""

import re
from collections.abc import Sequence
from typing import Any

from lab.formats.kubernetes.inventory import is_job_kind
from lab.formats.kubernetes.manifests import VOLCANO_QUEUE
from lab.formats.kubernetes.prometheus import metrics
from lab.formats.kubernetes.prometheus.pod_times import PodTimes
from lab.formats.kubernetes.prometheus.subjects import Subject
from lab.model import units

Object = dict[str, Any]

_TAGS = (
    *("scheduling.k8s.io/group-name", "volcano.sh/queue-name", VOLCANO_QUEUE, "volcano.sh/task-spec"),
    *(f"kueue.x-k8s.io/{name}" for name in ("queue-name", "pod-group-name")),
    *("jobset.sigs.k8s.io/jobset-name", "nvidia.com/gpu.product"),
)
_TAG_OF = {f"{kind}_{re.sub(r'[^a-z0-9]', '_', tag)}": tag for tag in _TAGS for kind in ("label", "annotation")}


class Owners:
    """No metric has an owner's UID. Jobs of one name are told apart by when they were created."""

    def __init__(self, jobs: Sequence[Subject]) -> None:
        self._jobs: dict[tuple[str | None, str], list[Subject]] = {}
        for job in sorted(jobs, key=lambda each: each.created or 0):
            self._jobs.setdefault((job.labels.get("namespace"), job.labels["job_name"]), []).append(job)

    def of(self, pod: Subject) -> list[Object]:
        kind, name = (
            pod.label(f"owner_{key}", metrics.OWNER) or pod.label(f"created_by_{key}", metrics.INFO)
            for key in ("kind", "name")
        )
        if not (kind and name):
            return []
        same = self._jobs.get((pod.labels.get("namespace"), name), []) if kind == "Job" else []
        job = next((each for each in reversed(same) if (each.created or 0) <= (pod.created or 0)), None)
        if job is None:
            return [{"kind": kind, "name": name}]
        top_kind, top_name = (job.label(f"owner_{key}", metrics.JOB_OWNER) for key in ("kind", "name"))
        if top_kind and top_name and is_job_kind(top_kind):
            return [{"kind": top_kind, "name": top_name}]
        return [{"kind": kind, "name": name, "uid": _made_up_uid(job, name)}]


def node(subject: Subject) -> Object:
    status = {kind: amounts for container in subject.amounts.values() for kind, amounts in container.items()}
    metadata = {"name": subject.labels["node"], "labels": _tags(subject)}
    spec = {"unschedulable": any(each.last == subject.last_seen for each in subject.spans(metrics.CORDONED))}
    return {"apiVersion": "v1", "kind": "Node", "metadata": metadata, "spec": spec, "status": status}


def pod(subject: Subject, times: PodTimes, owners: Owners) -> Object:
    name, namespace, tags = subject.labels["pod"], subject.labels.get("namespace", "default"), _tags(subject)
    tags |= {} if any(tag.endswith("/queue-name") for tag in tags) else {VOLCANO_QUEUE: namespace}
    metadata = {
        "name": name,
        "namespace": namespace,
        "uid": subject.label("uid", metrics.CREATED) or _made_up_uid(subject, name),
        "creationTimestamp": _stamp(subject.created),
        "deletionTimestamp": _stamp(times.deleted),
        "labels": {key: value for key, value in tags.items() if not key.startswith("scheduling.")},
        "annotations": {key: value for key, value in tags.items() if key.startswith("scheduling.")},
        "ownerReferences": owners.of(subject),
    }
    run = {"startedAt": _stamp(times.start), "finishedAt": _stamp(times.end)}
    status = {"phase": times.phase, "containerStatuses": [{"state": {"terminated" if times.end else "running": run}}]}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": _spec(subject, times), "status": status}


def _spec(subject: Subject, times: PodTimes) -> Object:
    infos = subject.series.get(metrics.INIT_INFO, ())
    sidecars = {each.labels.get("container") for each in infos if each.labels.get("restart_policy") == "Always"}
    amounts = subject.amounts.items()
    # A pod without a node has no such label of its own, so it may have that of the scrape target.
    is_bound = times.start or subject.values(*metrics.BOUND)
    with_node = (metrics.INFO, *filter(metrics.AMOUNTS.fullmatch, subject.series))
    return {
        "nodeName": subject.label("node", *with_node) if is_bound else None,
        "priorityClassName": subject.label("priority_class", metrics.INFO),
        "containers": [{"resources": each} for (is_init, _), each in amounts if not is_init] or [{}],
        "initContainers": [
            {"resources": each, "restartPolicy": "Always" if name in sidecars else None}
            for (is_init, name), each in amounts
            if is_init
        ],
    }


def _tags(subject: Subject) -> dict[str, str]:
    written = (each.labels for name in metrics.TAGS for each in subject.series.get(name, ()))
    return {_TAG_OF[key]: value for labels in written for key, value in labels.items() if value and key in _TAG_OF}


def _made_up_uid(subject: Subject, name: str) -> str:
    return f"{subject.labels.get('namespace')}/{name}/{subject.created}"


def _stamp(seconds: float | None) -> str | None:
    return units.iso_time(round(seconds * units.SECOND)) + "Z" if seconds else None
