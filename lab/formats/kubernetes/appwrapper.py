"""An AppWrapper: one job, with a task for each pod set that its components declare, or that their kinds imply."""

import re
from collections.abc import Iterator

from lab.formats import fields
from lab.formats.documents import Key, Place
from lab.formats.kubernetes.inventory import Address, Inventory, Job, Task, Times
from lab.formats.kubernetes.jobset import pods_at_once, replicated_pods
from lab.formats.kubernetes.manifests import Manifest
from lab.formats.kubernetes.pods import read_pod
from lab.formats.kubernetes.sections import Section, boolean, pod_count
from lab.formats.kubernetes.snapshots import Conditions
from lab.formats.kubernetes.tags import addressed, first_class, to_kueue
from lab.model.errors import quoted

_PodSets = Iterator[tuple[Section, int]]
"""Templates, each with its count."""
_CHANGING_PODS = ("activeDeadlineSeconds", "elasticPolicy", "enableInTreeAutoscaling")


def read_app_wrapper(manifest: Manifest, found: Inventory) -> None:
    spec = manifest.body.section("spec")
    pod_sets = [each for part in spec.sections("components", at_least_one=True) for each in _pod_sets(part)]
    if not pod_sets:
        raise spec.place.at("components").error("none of these has pods that AppWrapper knows of; declare `podSets`")
    tasks = [
        Task(f"{manifest.name}-{index}", count, read_pod(template), template.places({"resource": ["spec"]}))
        for index, (template, count) in enumerate(pod_sets)
    ]
    kueue = to_kueue(manifest, first_class(tasks))
    if spec.get("suspend", boolean) and not kueue.local_queue:
        spec.omit("AppWrapper field 'suspend'")
    job = Job(manifest, manifest.name, tasks, {}, manifest.body.omissions, _times(manifest))
    found.jobs.append(addressed(job, kueue, Address(queue=tasks[0].pod.queue, priority_class=first_class(tasks))))
    manifest.omit_unread(spec, usual={"managedBy": "workload.codeflare.dev/appwrapper-controller"})


def _pod_sets(component: Section) -> list[tuple[Section, int]]:
    wrapped = component.section("template")
    pod_sets = [(_at_path(component, each), _replicas(each)) for each in component.sections("podSets")]
    pod_sets = pod_sets or list(_implied(wrapped))
    if not pod_sets and "'containers'" in str(wrapped.written):
        component.omit(f"a wrapped {quoted(wrapped.text('kind'))} without podSets", "; Kueue does not count it either")
    for key in (key for key in _CHANGING_PODS if re.search(f"'{key}': (?!'?[fF]alse)", str(wrapped.written))):
        component.omit(f"wrapped field {quoted(key)}")
    component.omit_unread("component", ["annotations", "podSetInfos"])
    return pod_sets


def _at_path(component: Section, pod_set: Section) -> Section:
    """The template that a path such as `template.spec.groups[0].template` leads to."""
    path = pod_set.require("path", fields.name)
    place: Place = component.place
    for name, index in re.findall(r"([^.\[\]]+)|\[([0-9]{1,9})\]", path):
        key: Key = name or int(index)
        is_beyond = isinstance(place.value, list) and isinstance(key, int) and key >= len(place.value)
        place = Place(None, place.file) if is_beyond else place.at(key)
    if not isinstance(place.value, dict):
        raise pod_set.place.at("path").error(f"there is no pod template at {quoted(path)}; write the path of one")
    return Section(place, component.omissions)


def _implied(wrapped: Section) -> _PodSets:
    kind, spec = wrapped.text("kind"), wrapped.section("spec")
    if kind == "Pod":
        yield wrapped, 1
    elif kind in ("Deployment", "StatefulSet"):
        yield _replicated(spec)
    elif kind == "Job" and wrapped.text("apiVersion") == "batch/v1":
        yield spec.section("template"), pods_at_once(spec)
    elif kind == "JobSet":
        for each in spec.sections("replicatedJobs"):
            job = each.section("template").section("spec")
            yield job.section("template"), replicated_pods(each, job)
    elif kind == "PyTorchJob":
        roles = spec.section("pytorchReplicaSpecs")
        yield from (_replicated(roles.section(role)) for role in ("Master", "Worker") if role in roles.written)
    elif kind in ("RayCluster", "RayJob"):
        cluster = spec if kind == "RayCluster" else spec.section("rayClusterSpec")
        yield cluster.section("headGroupSpec").section("template"), 1
        yield from map(_replicated, cluster.sections("workerGroupSpecs"))


def _replicated(section: Section) -> tuple[Section, int]:
    return section.section("template"), _replicas(section)


def _replicas(section: Section) -> int:
    replicas = section.get("replicas", pod_count)
    return 1 if replicas is None else replicas


def _times(manifest: Manifest) -> Times:
    """It holds its quota from its admission until its pods are gone. Without its Workload, only the end is left."""
    status = manifest.body.section("status")
    conditions = Conditions(status)
    if status.text("phase") in ("Succeeded", "Failed"):
        return Times(manifest.created, None, conditions.changed("QuotaReserved"))
    return Times(manifest.created, conditions.since("QuotaReserved"))


KINDS = {("workload.codeflare.dev", "AppWrapper"): read_app_wrapper}
