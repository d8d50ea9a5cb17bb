"""The kind Pod: what one asks for, whose it is, and what became of it."""

from lab.formats.kubernetes.inventory import Inventory, LivePod, Times
from lab.formats.kubernetes.manifests import Manifest
from lab.formats.kubernetes.pods import read_pod
from lab.formats.kubernetes.sections import Section, priority, timestamp

_TASK_TAGS = (
    *("volcano.sh/task-spec", "kueue.x-k8s.io/podset", "training.kubeflow.org/replica-type"),
    *("training.kubeflow.org/job-role", "jobset.sigs.k8s.io/replicatedjob-name"),
)
_KUEUES = tuple(f"kueue.x-k8s.io/{key}" for key in ("pod-group-total-count", "role-hash", "retriable-in-group"))
_ENDED = ("Succeeded", "Failed")
_DONE_WITH = ("nodeName", "priority", "schedulingGates")


def read_live_pod(manifest: Manifest, found: Inventory) -> None:
    body, metadata = manifest.body, manifest.metadata
    if not body.written.get("spec"):
        found.skipped["no-resources"] += 1
        return
    queue, group, named = (
        metadata.tag_text(f"kueue.x-k8s.io/{key}") for key in ("queue-name", "pod-group-name", "priority-class")
    )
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
        queue=pod.queue or metadata.tag_text("volcano.sh/queue-name") or queue,
        local_queue=queue and f"{manifest.namespace}/{queue}",
        workload_class=named,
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
