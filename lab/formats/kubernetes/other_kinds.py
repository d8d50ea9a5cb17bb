"""Kinds that the lab does not read: which of them can alter scheduling, and through which fields."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from lab.formats.documents import Place
from lab.formats.kubernetes.controllers import GATES_FLAG, Controller, controller_in, is_cluster_software
from lab.formats.kubernetes.inventory import is_job_kind
from lab.formats.kubernetes.kinds import JOB_KINDS, unknown_kind
from lab.formats.kubernetes.manifests import Manifest, speaks_to_a_scheduler
from lab.formats.kubernetes.sections import Omission
from lab.formats.rendering import HELM_VALUES
from lab.model.errors import quoted
from lab.model.units import resource_name

_HARMLESS_KINDS = ("Service", "ServiceAccount", "Endpoints", "Event", "PersistentVolume", "PersistentVolumeClaim")
_HARMLESS_GROUPS = (
    *("authorization.k8s.io", "authentication.k8s.io", "networking.k8s.io", "apiextensions.k8s.io", "storage.k8s.io"),
    *("apiregistration.k8s.io", "apiserver.k8s.io", "coordination.k8s.io", "discovery.k8s.io", "events.k8s.io"),
    *("certificates.k8s.io", "cert-manager.io", "monitoring.coreos.com", "integreatly.org", "opentelemetry.io"),
    *("external-secrets.io", "istio.io", "traefik.io", "cilium.io", "route.openshift.io", "networking.gke.io"),
    "kind.x-k8s.io",
)
_ONLY_IF_EDITED = ("admissionregistration.k8s.io", "node.k8s.io")
"""A history has already been through webhooks, and has the overhead of its runtime class."""
_GITOPS = ("argoproj.io", "fluxcd.io")
"""Their objects only point at manifests, unless they have a scheduler's values."""
_WORKFLOWS = ("Workflow", "CronWorkflow", "JobFlow", "PipelineRun", "TaskRun")
_READ_BY = {"JobTemplate": "jobflow", "PodDisruptionBudget": "pdb", "HorizontalPodAutoscaler": "deployment|statefulset"}
WITH_PODS = ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "CronJob", *JOB_KINDS)
OF_PODS = (
    *("replicas", "parallelism", "completions", "minAvailable", "minMember", "minResources", "count", "queue"),
    *("schedule", "suspend", "resources", "nodeSelector", "nodeName", "affinity", "tolerations", "priorityClassName"),
    *("schedulerName", "topologySpreadConstraints", "resourceClaims"),
)
_OF_NODES = ("nodeSelector", "affinity", "tolerations", "args")
_CONFIGURES = re.compile(
    r"^[^#\n]*(KubeSchedulerConfiguration|config\.kueue\.x-k8s\.io|\b(tiers|timeSlicing|mig-configs|resourceGroups):)",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Field:
    place: Place
    is_in_force: bool = True
    """If not, it alters scheduling only when it is edited."""
    read_by: str | None = None
    """A pattern of caveats' names. Without such a caveat, nothing depends on the field."""
    only_if_removed: bool = False


def omissions_of(manifest: Manifest, verb: str) -> list[Omission]:
    if controller := controller_in(manifest):
        return list(_of_controller(controller))
    fields = [each for each in fields_of(manifest) if each.is_in_force]
    if not fields:
        return []
    if manifest.kind == "ConfigMap":
        return [Omission(f"{manifest.kind} key {quoted(each.place.keys[-1])}") for each in fields]
    omission = unknown_kind(manifest, verb)
    if manifest.kind in _WORKFLOWS or is_job_kind(manifest.kind):
        return [replace(omission, makes_jobs=True)]
    if manifest.kind in WITH_PODS and not omission.looks_meant and not any(_tags(manifest.body.place)):
        return [replace(omission, resources=_asked_for(manifest.body.place))]
    return [omission]


def _of_controller(controller: Controller) -> Iterator[Omission]:
    if controller.is_stopped:
        yield Omission("a scheduler without replicas", "; the lab schedules as if it ran")
    if controller.version and not controller.is_modelled:
        hint = f"; {controller.policy} stands in, unless -p names another"
        yield Omission(f"the version {quoted(controller.version)} of {controller.scheduler}", hint)
    for flag in controller.restrictions:
        if flag != GATES_FLAG or None in controller.gates.values():
            yield Omission(f"the scheduler's flag {quoted(flag)}")


def fields_of(manifest: Manifest) -> list[Field]:
    """The object's fields that can affect scheduling. For an unknown kind, all fields are assumed to."""
    body, kind, group = manifest.body.place, manifest.kind, manifest.group or ""
    if kind == "CustomResourceDefinition" and speaks_to_a_scheduler(str(body.at("spec", "group").value)):
        return [Field(body.at("spec", "group"), is_in_force=False, only_if_removed=True)]
    if "Secret" in kind or (not group and kind in _HARMLESS_KINDS) or group.endswith(_HARMLESS_GROUPS):
        return []
    if kind == "ConfigMap":
        return [Field(each) for each in _inside(body.at("data")) if _CONFIGURES.search(str(each.value))]
    if kind in WITH_PODS:
        return _of_pods(manifest)
    own = [each for each in _inside(body) if each.keys[-1] not in ("apiVersion", "kind", "metadata", "status")]
    own = [one for each in own for one in (each.keys[-1] == "spec" and _inside(each)) or [each]] or [body.at("kind")]
    is_idle = kind in _READ_BY or group in _ONLY_IF_EDITED
    if group.endswith(_GITOPS) and kind not in ("Workflow", "CronWorkflow", "Rollout"):
        is_idle = not re.search(f"{HELM_VALUES}|nominalQuota|capability", str(body.value))
    return [Field(each, not is_idle, _READ_BY.get(kind)) for each in own]


def _of_pods(manifest: Manifest) -> list[Field]:
    """The pod fields that can affect scheduling. Pods with no requests and no scheduler have none."""
    body = manifest.body.place
    if is_cluster_software(manifest):
        controller, replicas = controller_in(manifest), body.at("spec", "replicas")
        settings = [replace(replicas, value=str(replicas.value) == "0")]
        settings += [controller.arguments] if controller else []
        settings += _found(body.at("spec"), _OF_NODES) if manifest.kind == "DaemonSet" else ()
        return [Field(each, is_in_force=False) for each in settings]
    tags = list(_tags(body))
    if not (tags or _asked_for(body) or (manifest.kind in JOB_KINDS and not any(_found(body, ("containers",))))):
        return []
    return [*map(Field, (*tags, *_found(body.at("spec"), OF_PODS)))] or [Field(body.at("kind"))]


def _tags(body: Place) -> Iterator[Place]:
    for tags in _found(body, ("labels", "annotations")):
        yield from (each for each in _inside(tags) if speaks_to_a_scheduler(str(each.keys[-1])))


def _asked_for(body: Place) -> frozenset[str]:
    asked = (one for each in _found(body.at("spec"), ("containers",)) for one in _found(each, ("requests", "limits")))
    return frozenset(resource_name(str(one.keys[-1])) for each in asked for one in _inside(each))


def _found(place: Place, keys: tuple[str, ...]) -> Iterator[Place]:
    """The fields of these names that are filled, at any depth."""
    value: Any = place.value
    for key in value if isinstance(value, dict) else range(len(value) if isinstance(value, list) else 0):
        if key in keys and value[key]:
            yield place.at(key)
        elif key not in ("env", "managedFields") and isinstance(value[key], dict | list):
            yield from _found(place.at(key), keys)


def _inside(place: Place) -> list[Place]:
    return [place.at(key) for key in place.value] if isinstance(place.value, dict) else []
