"""A JobSet: one job, with a task for each of its replicated Jobs."""

from lab.formats import fields
from lab.formats.kubernetes.inventory import Address, Inventory, Job, Task, Times
from lab.formats.kubernetes.manifests import Manifest, Metadata
from lab.formats.kubernetes.pods import read_pod
from lab.formats.kubernetes.sections import Omission, Section, boolean, pod_count, whole
from lab.formats.kubernetes.snapshots import Conditions
from lab.formats.kubernetes.tags import addressed, first_class, to_kueue, to_volcano
from lab.model import limits


def read_job_set(manifest: Manifest, found: Inventory) -> None:
    spec = manifest.body.section("spec")
    parts = spec.sections("replicatedJobs", at_least_one=True)
    tasks = list(map(read_task, parts))
    kueue = to_kueue(manifest, first_class(tasks))
    job = Job(manifest, manifest.name, tasks, {}, manifest.body.omissions, _times(manifest))
    job.has_service = spec.section("network").get("enableDNSHostnames", boolean) is not False
    found.jobs.append(addressed(job, kueue, _to_volcano(spec, parts, tasks)))
    manifest.omit_unread(spec, ["ttlSecondsAfterFinished", *["suspend"] * bool(kueue.local_queue)])


def _to_volcano(spec: Section, parts: list[Section], tasks: list[Task]) -> Address:
    """Volcano makes a PodGroup for each of the Jobs, and the lab has one job for them all."""
    own = [to_volcano(Metadata(part.section("template")), task.pod) for part, task in zip(parts, tasks, strict=True)]
    is_several = len(parts) > 1 or (parts[0].get("replicas", pod_count) or 1) > 1
    is_alike = all(each == own[0] and (each.min_replicas or 1) == 1 for each in own)
    if is_several and not is_alike and any(each.min_replicas for each in own) and not tasks[0].pod.group:
        name = "a PodGroup for each Job of a JobSet"
        spec.note(Omission(name, "; the first one's holds for all", kueue_reads_it=True), ())
    return own[0]


def _times(manifest: Manifest) -> Times:
    """A JobSet records a start only when it is resumed. Otherwise the start comes from its Jobs or pods."""
    conditions = Conditions(manifest.body.section("status"))
    is_suspended, end = conditions.holds("Suspended"), conditions.since("Completed", "Failed")
    start = conditions.changed("Suspended") if is_suspended is False else None
    return Times(manifest.created or start, start, end, never_started=bool(is_suspended and end))


def pods_at_once(job_spec: Section) -> int:
    parallelism, completions = job_spec.get("parallelism", pod_count), job_spec.get("completions", whole(0, 2**31 - 1))
    pods = 1 if parallelism is None else parallelism
    return pods if completions is None else min(pods, completions)


def replicated_pods(section: Section, job_spec: Section) -> int:
    copies = section.get("replicas", pod_count)
    return min(
        pods_at_once(job_spec) * (1 if copies is None else copies), limits.REPLICAS + 1
    )  # which is refused later


def read_task(section: Section) -> Task:
    spec = section.section("template").section("spec")
    task = Task(
        name=section.require("name", fields.name),
        replicas=replicated_pods(section, spec),
        pod=read_pod(spec.section("template")),
        places={"replicas": section.place, "resource": spec.place.at("template", "spec", "containers")},
    )
    spec.omit_unread("Job", ["completionMode"], {"backoffLimit": "6"})
    section.omit_unread("replicated Job", ["groupName"])
    return task


KINDS = {("jobset.x-k8s.io", "JobSet"): read_job_set}
