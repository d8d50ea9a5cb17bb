"""A JobSet: one job, with a task for each of its replicated Jobs."""

from lab.formats import fields
from lab.formats.kubernetes.inventory import Inventory, Job, Task, Times
from lab.formats.kubernetes.manifests import Manifest
from lab.formats.kubernetes.pods import read_pod
from lab.formats.kubernetes.sections import Section, pod_count
from lab.formats.kubernetes.snapshots import Conditions
from lab.formats.raw_trace import WORKLOAD_CLASS
from lab.model import limits


def read_job_set(manifest: Manifest, found: Inventory) -> None:
    spec, metadata = manifest.body.section("spec"), manifest.metadata
    tasks = list(map(_task, spec.sections("replicatedJobs", at_least_one=True)))
    queue, named = (metadata.tag_text(f"kueue.x-k8s.io/{key}") for key in ("queue-name", "priority-class"))
    job = Job(
        manifest=manifest,
        name=manifest.name,
        tasks=tasks,
        places={},
        omissions=manifest.body.omissions,
        times=_times(manifest),
        queue=queue,
        local_queue=queue and f"{manifest.namespace}/{queue}",
        priority_class=WORKLOAD_CLASS + named if named else tasks[0].pod.priority_class,
    )
    found.jobs.append(job)
    manifest.omit_unread(spec, ["network", "ttlSecondsAfterFinished", *["suspend"] * bool(queue)])


def _times(manifest: Manifest) -> Times:
    """A JobSet records a start only when it is resumed. Otherwise the start comes from its Jobs or pods."""
    conditions = Conditions(manifest.body.section("status"))
    is_suspended, end = conditions.holds("Suspended"), conditions.since("Completed", "Failed")
    start = conditions.changed("Suspended") if is_suspended is False else None
    return Times(manifest.created or start, start, end, never_started=bool(is_suspended and end))


def _task(section: Section) -> Task:
    spec = section.section("template").section("spec")
    copies, parallelism = section.get("replicas", pod_count), spec.get("parallelism", pod_count)
    completions = spec.get("completions", pod_count)
    pods = min(1 if parallelism is None else parallelism, limits.REPLICAS if completions is None else completions)
    task = Task(
        name=section.require("name", fields.name),
        replicas=min(pods * (1 if copies is None else copies), limits.REPLICAS + 1),  # which is refused later
        pod=read_pod(spec.section("template")),
        places={"replicas": section.place, "resource": spec.place.at("template", "spec", "containers")},
    )
    spec.omit_unread("Job", ["completionMode"], {"backoffLimit": "6"})
    section.omit_unread("replicated Job", ["groupName"])
    return task


KINDS = {("jobset.x-k8s.io", "JobSet"): read_job_set}
