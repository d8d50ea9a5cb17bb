"""Kubeflow Trainer's TrainJob: the JobSet of its runtime, with the job's own counts, resources and patches."""

import copy
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from lab.formats import fields
from lab.formats.kubernetes import jobset
from lab.formats.kubernetes.inventory import Address, Inventory, Job, Pod, Task, Times
from lab.formats.kubernetes.manifests import VOLCANO_QUEUE, Manifest, Metadata
from lab.formats.kubernetes.pods import read_resources
from lab.formats.kubernetes.sections import Section, boolean, choice, labels, pod_count
from lab.formats.kubernetes.snapshots import Conditions
from lab.formats.kubernetes.tags import addressed, first_class, to_kueue
from lab.formats.kubernetes.templates import RUNTIME_KINDS, template_key
from lab.model.containers import MAIN
from lab.model.errors import quoted

GROUP = "trainer.kubeflow.org"


_STEP = "trainer.kubeflow.org/trainjob-ancestor-step"
_NODE = "node"
"""The name of the container that trains, and under MPI that of the workers' Job."""
_HARMLESS_IN_TRAINER = ("image", "command", "args", "env", "numProcPerNode")


def read_job(manifest: Manifest, found: Inventory) -> None:
    spec = manifest.body.section("spec")
    reference, trainer = spec.section("runtimeRef"), spec.section("trainer")
    kind = reference.get("kind", choice(*RUNTIME_KINDS)) or RUNTIME_KINDS[0]
    name, volcano = reference.require("name", fields.name), None
    if place := found.templates.get(template_key(kind, manifest.namespace, name)):
        runtime = Section(replace(place, value=copy.deepcopy(place.value)), manifest.body.omissions)
        tasks = _tasks(runtime, spec, trainer)
        if "volcano" in runtime.section("podGroupPolicy").written:
            tasks = [replace(task, pod=replace(task.pod, scheduler="volcano")) for task in tasks]
            volcano = Address(queue=_volcano_queue(runtime, spec), priority_class=first_class(tasks[::-1]))
    else:
        pod = Pod({}).with_containers([read_resources(trainer, MAIN, "resourcesPerNode")])
        tasks = [Task(_NODE, trainer.get("numNodes", pod_count) or 1, pod, {})]
        spec.omit(f"the missing {kind} {quoted(name)}", "; only `trainer` counts, so give it with --cluster")
    kueue = to_kueue(manifest, first_class(tasks))
    if spec.get("suspend", boolean) and not kueue.local_queue:
        spec.omit("TrainJob field 'suspend'")
    job = Job(manifest, manifest.name, tasks, {}, manifest.body.omissions, _times(manifest))
    found.jobs.append(addressed(job, kueue, volcano))
    trainer.omit_unread("trainer", _HARMLESS_IN_TRAINER)
    usual = {"managedBy": f"{GROUP}/trainjob-controller"}
    manifest.omit_unread(spec, ["initializer", "labels", "annotations"], usual)


def _tasks(runtime: Section, spec: Section, trainer: Section) -> list[Task]:
    """Edits the runtime, which is a copy."""
    job_set, policy = runtime.section("template").section("spec"), runtime.section("mlPolicy")
    parts, patches = job_set.sections("replicatedJobs", at_least_one=True), list(_patches(spec))
    nodes, is_mpi = trainer.get("numNodes", pod_count), "mpi" in policy.written
    is_launcher_a_node = bool(policy.section("mpi").get("runLauncherAsNode", boolean))
    read_resources(trainer, MAIN, "resourcesPerNode")  # so that a mistake is shown where it is written
    tasks = []
    for part in parts:
        name, template = part.require("name", fields.name), part.section("template")
        pod = template.section("spec").section("template")
        for patch in (patch for target, patch in patches if target == name):
            _merge(pod.written, patch)
        is_trainer = Metadata(template).labels.get(_STEP) == "trainer"
        resources = trainer.written.get("resourcesPerNode")
        if resources and (is_trainer or (is_launcher_a_node and name == _NODE)):
            for container in pod.section("spec").sections("containers"):
                container.written.update({"resources": resources} if container.text("name") == _NODE else {})
        task = jobset.read_task(part)
        if is_trainer:
            own = None if is_mpi else nodes
            task = replace(task, replicas=own or policy.get("numNodes", pod_count) or 1)
        if is_mpi and name == _NODE and nodes is not None:
            task = replace(task, replicas=max(nodes - 1, 1) if is_launcher_a_node else nodes)
        tasks.append(task)
    job_set.omit_unread("JobSet", ["network", "successPolicy", "failurePolicy"])
    for key, gang in runtime.section("podGroupPolicy").written.items():
        if key != "volcano" or gang:
            runtime.omit(f"podGroupPolicy field {quoted('networkTopology' if key == 'volcano' else key)}")
    return tasks


def _patches(spec: Section) -> Iterator[tuple[str | None, dict[str, Any]]]:
    """Each patch of a pod template, with the name of its replicated Job. The API has had three forms of them."""
    for patch in spec.sections("runtimePatches"):
        for part in patch.section("trainingRuntimeSpec").section("template").section("spec").sections("replicatedJobs"):
            yield part.text("name"), part.section("template").section("spec").section("template").written
    for key in ("podTemplateOverrides", "podSpecOverrides"):
        for override in spec.sections(key):
            own = {name: value for name, value in override.written.items() if name not in ("targetJobs", "manager")}
            for target in override.sections("targetJobs"):
                yield target.text("name"), own if key == "podTemplateOverrides" else {"spec": own}


def _merge(written: dict[str, Any], patch: dict[str, Any]) -> None:
    """A strategic merge. A patch cannot set a container's resources, so containers are left as they are."""
    for key, value in patch.items():
        if isinstance(value, dict) and isinstance(written.get(key), dict):
            _merge(written[key], value)
        elif key == "volumes" and isinstance(value, list) and isinstance(written.get(key), list):
            written[key] += value
        elif key not in ("containers", "initContainers"):
            written[key] = copy.deepcopy(value)


def _volcano_queue(runtime: Section, spec: Section) -> str | None:
    patches = (each.section("trainingRuntimeSpec").section("template") for each in spec.sections("runtimePatches"))
    annotations = [Metadata(runtime.section("template")).annotations, spec.get("annotations", labels) or {}]
    annotations += [Metadata(each).annotations for each in patches]
    return next((each[VOLCANO_QUEUE] for each in reversed(annotations) if each.get(VOLCANO_QUEUE)), None)


def _times(manifest: Manifest) -> Times:
    conditions = Conditions(manifest.body.section("status"))
    is_suspended, end = conditions.holds("Suspended"), conditions.since("Complete", "Failed")
    start = conditions.changed("Suspended") if is_suspended is False else None
    return Times(manifest.created or start, start, end, never_started=bool(is_suspended and end))


KINDS = {(GROUP, "TrainJob"): read_job}
