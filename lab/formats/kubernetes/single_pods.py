"""Kinds that come down to one plain pod: a Sandbox, and an Argo Workflow of one step."""

from dataclasses import replace
from typing import Any

from lab.formats.kubernetes.inventory import Inventory, Job, Pod, Task, Times
from lab.formats.kubernetes.manifests import Manifest
from lab.formats.kubernetes.pods import read_pod
from lab.formats.kubernetes.sections import Section, labels, listing, timestamp, whole
from lab.formats.kubernetes.tags import addressed, to_pods_queue, to_volcano

_AS_IN_A_POD = ("nodeSelector", "affinity", "tolerations", "schedulerName", "volumes")
_HARMLESS_IN_WORKFLOW = ("arguments", "serviceAccountName", "imagePullSecrets", "ttlStrategy", "podGC")
_HARMLESS_IN_STEP = ("name", "inputs", "outputs", "serviceAccountName", "securityContext")


def read_sandbox(manifest: Manifest, found: Inventory) -> None:
    spec = manifest.body.section("spec")
    replicas, pod = spec.get("replicas", whole(0, 1)), read_pod(spec.section("podTemplate"))
    found.jobs.append(_job(manifest, pod, 1 if replicas is None else replicas, Times(manifest.created)))
    manifest.omit_unread(spec, ["shutdownPolicy"])


def read_workflow(manifest: Manifest, found: Inventory) -> None:
    spec, status = manifest.body.section("spec"), manifest.body.section("status")
    step = spec.sections("templates")[0]
    spec.text("entrypoint")
    pod = {key: step.get(key, _as_it_is) or spec.get(key, _as_it_is) for key in _AS_IN_A_POD}
    pod["priorityClassName"] = step.text("priorityClassName") or spec.text("podPriorityClassName")
    pod["containers"] = [step.section("container").written, *(step.get("sidecars", listing) or ())]
    pod["initContainers"] = step.get("initContainers", listing)
    sources = (spec.section("podMetadata"), step.section("metadata"))
    metadata = {
        kind: {key: value for each in sources for key, value in (each.get(kind, labels) or {}).items()}
        for kind in ("labels", "annotations")
    }
    template = Section(replace(step.place, value={"metadata": metadata, "spec": pod}), step.omissions)
    times = Times(manifest.created, status.get("startedAt", timestamp), status.get("finishedAt", timestamp))
    found.jobs.append(_job(manifest, read_pod(template), 1, times))
    step.omit_unread("step", _HARMLESS_IN_STEP)
    manifest.omit_unread(spec, (*_HARMLESS_IN_WORKFLOW, *_AS_IN_A_POD))


def has_one_step(workflow: Manifest) -> bool:
    """Any other Workflow makes its pods one after another, at times that its manifest does not tell."""
    steps = workflow.body.place.at("spec", "templates").value
    return isinstance(steps, list) and len(steps) == 1 and isinstance(steps[0], dict) and "container" in steps[0]


def _as_it_is(written: Any) -> Any:
    return written


def _job(manifest: Manifest, pod: Pod, replicas: int, times: Times) -> Job:
    job = Job(manifest, manifest.name, [Task("main", replicas, pod, {})], {}, manifest.body.omissions, times)
    return addressed(job, to_pods_queue(manifest.namespace, pod), to_volcano(manifest.metadata, pod))


KINDS = {("agents.x-k8s.io", "Sandbox"): read_sandbox, ("argoproj.io", "Workflow"): read_workflow}
