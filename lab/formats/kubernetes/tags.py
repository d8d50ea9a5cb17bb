"""What a job's labels and annotations say to Kueue and to Volcano. Each reads its own, and only where it looks."""

import re
from collections.abc import Sequence
from dataclasses import replace

from lab.formats.kubernetes.inventory import Address, Job, Pod, Task
from lab.formats.kubernetes.manifests import KUEUE_CLASS, KUEUE_QUEUE, MIN_MEMBER, VOLCANO_QUEUE, Manifest, Metadata
from lab.formats.kubernetes.pods import GANG_SCHEDULERS
from lab.formats.raw_trace import WORKLOAD_CLASS


def first_class(tasks: Sequence[Task]) -> str | None:
    return next((task.pod.priority_class for task in tasks if task.pod.priority_class), None)


def to_kueue(manifest: Manifest, pod_class: str | None, pod: Pod | None = None) -> Address:
    """With `pod`, Kueue manages the pods themselves, so their own labels count where the owner has none."""
    queue = manifest.metadata.label(KUEUE_QUEUE) or (pod.local_queue if pod else None)
    named = manifest.metadata.label(KUEUE_CLASS) or (pod.workload_class if pod else None)
    labelled = pod.max_execution_time if pod and manifest.kind == "Deployment" else manifest.metadata.time_limit()
    return replace(_in_kueue(manifest.namespace, queue, named, pod_class), max_execution_time=labelled)


def to_pods_queue(namespace: str, pod: Pod) -> Address:
    """For a plain pod, whose owner Kueue does not know."""
    address = _in_kueue(namespace, pod.local_queue, pod.workload_class, pod.priority_class)
    return replace(address, max_execution_time=pod.max_execution_time)


def _in_kueue(namespace: str, queue: str | None, workload_class: str | None, pod_class: str | None) -> Address:
    priority_class = WORKLOAD_CLASS + workload_class if workload_class else pod_class
    return Address(queue=queue, local_queue=queue and f"{namespace}/{queue}", priority_class=priority_class)


def to_volcano(owner: Metadata, pod: Pod) -> Address:
    """The PodGroup that Volcano makes for the pods of one owner, if they come without one."""
    owner.ignore(VOLCANO_QUEUE, "; Volcano reads it from the pods' annotations", unless=pod.queue)
    # Volcano takes 1 in place of anything that is not a count.
    written = owner.annotation(MIN_MEMBER)
    least = max(int(written), 1) if written and re.fullmatch(r"\+?[0-9]{1,9}", written) else 1
    is_gang = bool(written) or pod.scheduler in GANG_SCHEDULERS
    return Address(queue=pod.queue, priority_class=pod.priority_class, min_replicas=least if is_gang else None)


def addressed(job: Job, kueue: Address, volcano: Address | None = None) -> Job:
    """Gives a job its queue, class and gang. If it is Volcano's, those are what holds under all policies but Kueue."""
    own = kueue
    if volcano and (volcano.queue or any(task.pod.scheduler in GANG_SCHEDULERS for task in job.tasks)):
        own = volcano
    elif volcano and volcano.min_replicas:
        own = replace(kueue, min_replicas=volcano.min_replicas, is_pod_by_pod=False)
    if not (kueue.local_queue or job.is_of_pods) and any(task.pod.local_queue for task in job.tasks):
        job.manifest.body.omit(f"label {KUEUE_QUEUE!r} on the pods of a job", "; put it on the job itself")
    return replace(job, under_kueue=kueue).sent_to(own)
