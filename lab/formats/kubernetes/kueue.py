"""Kueue's kinds, in v1beta1 and v1beta2."""

from dataclasses import replace

from lab.formats import fields
from lab.formats.documents import Place
from lab.formats.kubernetes.controllers import KUEUE_CONFIG_GROUP
from lab.formats.kubernetes.inventory import Inventory, Job, KueueObject, Task, Times, Workload, is_job_kind
from lab.formats.kubernetes.manifests import Manifest
from lab.formats.kubernetes.pods import read_pod, task_places
from lab.formats.kubernetes.sections import Section, boolean, execution_time, labels, pod_count, priority, whole
from lab.formats.kubernetes.selectors import read_selector
from lab.formats.kubernetes.snapshots import Conditions
from lab.formats.kubernetes.workload_state import read_reclaimable
from lab.formats.kueue import specs
from lab.formats.kueue.checks import check_manifest, read_checks
from lab.formats.node_rules import TAINTS, TOLERATIONS
from lab.formats.raw_trace import WORKLOAD_CLASS, PriorityClass
from lab.model import limits, units
from lab.model.errors import quoted
from lab.model.kueue import table
from lab.model.kueue.objects import (
    ADMISSION_CHECK,
    CLUSTER_QUEUE,
    COHORT,
    FLAVOR,
    LOCAL_QUEUE,
    AdmissionCheck,
    ClusterQueue,
    Cohort,
    Flavor,
    LocalQueue,
    Rules,
)
from lab.model.taints import taints_in, tolerations_in

GROUP = "kueue.x-k8s.io"
_POD_INDICES = {"podIndexLabel", "subGroupIndexLabel", "subGroupCount"}


def read_flavor(manifest: Manifest, found: Inventory) -> None:
    spec = _spec(manifest)
    pairs = tuple(sorted((spec.get("nodeLabels", labels) or {}).items()))
    taints, tolerations = spec.get("nodeTaints", TAINTS.parse), spec.get("tolerations", TOLERATIONS.parse)
    _add(manifest, spec, found, manifest.name, Flavor(pairs, taints_in(taints), tolerations_in(tolerations)))


def read_cohort(manifest: Manifest, found: Inventory) -> None:
    spec = _spec(manifest)
    cohort = Cohort(spec.text("parentName"), specs.read_groups(spec), specs.read_weight(spec))
    _add(manifest, spec, found, manifest.name, cohort)


def read_cluster_queue(manifest: Manifest, found: Inventory) -> None:
    spec = _spec(manifest)
    key, other = ("cohort", "cohortName") if _version(manifest) == "v1beta1" else ("cohortName", "cohort")
    if name := spec.text(other):
        raise spec.place.at(other).error(f"{_version(manifest)} has no such field; write {quoted(f'{key}: {name}')}")
    selector = read_selector(spec, "namespaceSelector")
    rules = specs.read_rules(spec, Rules())
    queue = ClusterQueue(spec.text(key), specs.read_groups(spec), specs.read_weight(spec), rules, selector)
    _add(manifest, spec, found, manifest.name, replace(queue, admission_checks=read_checks(spec)))


def read_admission_check(manifest: Manifest, found: Inventory) -> None:
    """Only the check's controller writes its status, so one without a status is taken to become active."""
    spec, conditions = _spec(manifest), Conditions(manifest.body.section("status"))
    check = AdmissionCheck(spec.require("controllerName", fields.name), conditions.holds("Active") is not False)
    found.objects.append(KueueObject(manifest, manifest.name, check, check_manifest(manifest.name, check)))
    spec.omit_unread(manifest.kind, ["parameters", "retryDelayMinutes"])
    manifest.body.omit_unread(manifest.kind)


def read_local_queue(manifest: Manifest, found: Inventory) -> None:
    spec = _spec(manifest)
    queue = LocalQueue(
        spec.require("clusterQueue", fields.name),
        spec.get("stopPolicy", specs.stop_policy) or "None",
        specs.read_weight(spec),
        _consumed(manifest.body.section("status")),
    )
    _add(manifest, spec, found, f"{manifest.namespace}/{manifest.name}", queue)


def _consumed(status: Section) -> tuple[tuple[str, float], ...]:
    usage = status.section("fairSharing").section("admissionFairSharingStatus")
    read = fields.by_key(lambda _, amount: float(units.parse_amount(fields.text(amount))))
    amounts = usage.get("consumedResources", read) or {}
    return tuple(sorted((units.resource_name(name), amount) for name, amount in amounts.items() if amount > 0))


def _version(manifest: Manifest) -> str:
    """The object's API version. An item of a typed list inherits it from the list."""
    place = manifest.body.place.at("apiVersion")
    return specs.api_version(Place(manifest.version, place.file, place.line, place.keys))


def _spec(manifest: Manifest) -> Section:
    _version(manifest)
    return manifest.body.section("spec")


def _add(manifest: Manifest, spec: Section, found: Inventory, name: str, value: table.Object) -> None:
    for path, problem in specs.bad_limits(value) if isinstance(value, Cohort) else ():
        raise spec.place.at(*path).error(problem)
    found.objects.append(KueueObject(manifest, name, value))
    manifest.metadata.omit_unread_tags()
    spec.omit_unread(manifest.kind)
    manifest.body.omit_unread(manifest.kind, ["status"])


def read_priority_class(manifest: Manifest, found: Inventory) -> None:
    body = manifest.body
    _version(manifest)
    found.priority_classes[WORKLOAD_CLASS + manifest.name] = PriorityClass(
        body.require("value", priority), file=body.place.file
    )
    body.omit_unread(manifest.kind, ["description", "metadata"])
    found.omissions += body.omissions


def read_workload(manifest: Manifest, found: Inventory) -> None:
    spec, status = _spec(manifest), manifest.body.section("status")
    tasks = [_pod_set(each) for each in spec.sections("podSets", at_least_one=True)]
    for task in [task for task in tasks if task.min_replicas is not None][1:]:
        raise task.places["task_min_replicas"].error("Kueue allows minCount in one pod set only; remove this one")
    queue = spec.text("queueName")
    job = Job(
        manifest=manifest,
        name=manifest.name,
        tasks=tasks,
        places=spec.places({"queue": ["queueName"]}),
        omissions=manifest.body.omissions,
        times=_times(manifest, status),
        queue=status.section("admission").text("clusterQueue") or queue,
        local_queue=queue and f"{manifest.namespace}/{queue}",
        priority_class=_priority_class(spec) or tasks[0].pod.priority_class,
        priority=spec.get("priority", priority),
        max_execution_time=spec.get("maximumExecutionTimeSeconds", execution_time),
        is_active=spec.get("active", boolean) is not False,
        succeeded=read_reclaimable(status, tasks),
    )
    found.workloads.append(Workload(job, manifest.owners[0][1] if len(manifest.owners) == 1 else None))
    manifest.omit_unread(spec)


def _pod_set(section: Section) -> Task:
    count = section.get("count", pod_count)
    task = Task(
        name=section.text("name") or "main",
        replicas=1 if count is None else count,
        pod=read_pod(section.section("template")),
        places=task_places(section, "count", "minCount"),
        min_replicas=section.get("minCount", whole(1, limits.REPLICAS)),
    )
    # Kueue writes these into every Workload. Alone they ask for nothing.
    if (section.get("topologyRequest", fields.mapping) or {}).keys() - _POD_INDICES:
        section.omit("pod set field 'topologyRequest'")
    section.omit_unread("pod set")
    return task


def _priority_class(spec: Section) -> str | None:
    reference = spec.section("priorityClassRef")
    names = (reference.text("name"), spec.text("priorityClassName"))
    sources = (reference.text("group"), spec.text("priorityClassSource"))
    prefix = WORKLOAD_CLASS if any(each and each.startswith(GROUP) for each in sources) else ""
    return next((prefix + name for name in names if name), None)


def _times(manifest: Manifest, status: Section) -> Times:
    conditions = Conditions(status)
    start, end = conditions.since("Admitted"), conditions.since("Finished")
    return Times(manifest.created or start, start, end, never_started=start is None and end is not None)


def with_workloads(jobs: list[Job], workloads: list[Workload]) -> list[Job]:
    """A Workload and its owner are one job: what Kueue saw, under the owner's name."""
    jobs = list(jobs)
    positions = {(job.manifest.namespace, job.name): index for index, job in enumerate(jobs)}
    claimed = {(each.job.manifest.namespace, each.job.name) for each in workloads}
    by_kind = {(job.manifest.namespace, job.manifest.kind, job.name): index for index, job in enumerate(jobs)}
    for workload in _one_for_each_job(workloads):
        namesake = positions.get((workload.job.manifest.namespace, workload.job.name))
        if namesake is not None and jobs[namesake].is_of_pods:  # that of a group of pods has the group's name
            workload = replace(workload, owner=workload.job.name)
        job, owner = workload.job, (workload.job.manifest.namespace, workload.owner or "")
        is_first = workload.owner and (owner not in claimed or workload.owner == job.name)
        claimed.add(owner)
        position = by_kind.pop((owner[0], *job.manifest.belongs_to), None) if job.manifest.belongs_to else None
        position = positions.get(owner) if position is None and is_first else position
        if position is not None:
            own = jobs[position]
            times = _both(own, job)
            jobs[position] = replace(
                job, name=own.name, times=times, omissions=own.omissions + job.omissions, pods=own.pods
            )
        else:
            jobs.append(replace(job, name=owner[1]) if is_first else job)
    return jobs


def _one_for_each_job(workloads: list[Workload]) -> list[Workload]:
    """Kueue replaces a job's Workload if that is deleted, or no longer matches the job. The latest one counts."""
    same: dict[object, list[Workload]] = {}
    for each in workloads:
        manifest = each.job.manifest
        is_of_a_job = each.owner and manifest.created and is_job_kind(manifest.owners[0][0])
        same.setdefault((manifest.namespace, manifest.owners[0]) if is_of_a_job else id(each), []).append(each)
    return [each[0] if len(each) == 1 else _latest(each) for each in same.values()]


def _latest(workloads: list[Workload]) -> Workload:
    first, *_, last = sorted(workloads, key=lambda each: each.job.times.submit or 0)
    return replace(last, job=replace(last.job, times=replace(last.job.times, submit=first.job.times.submit)))


def _both(owner: Job, workload: Job) -> Times:
    """Combines the times of a Workload and its owner. The owner may be newer; pods miss the admission wait."""
    if workload.times.end or not owner.times.end:
        return workload.times
    if owner.is_of_pods and workload.times.start:
        return replace(workload.times, end=owner.times.end)
    return owner.times


def read_configuration(manifest: Manifest, found: Inventory) -> None:
    found.configurations.append(manifest)


KINDS = {
    (GROUP, FLAVOR): read_flavor,
    (GROUP, COHORT): read_cohort,
    (GROUP, CLUSTER_QUEUE): read_cluster_queue,
    (GROUP, ADMISSION_CHECK): read_admission_check,
    (GROUP, LOCAL_QUEUE): read_local_queue,
    (GROUP, "WorkloadPriorityClass"): read_priority_class,
    (GROUP, "Workload"): read_workload,
    (KUEUE_CONFIG_GROUP, "Configuration"): read_configuration,
}
