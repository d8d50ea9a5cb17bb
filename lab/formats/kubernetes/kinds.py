"""Hands each manifest to the reader of its kind. A family of kinds is a module with `KINDS`, listed here."""

import difflib
import re
from collections.abc import Callable, Iterable
from typing import Any

from lab.formats.column_maps import AS_IT_IS, Reading
from lab.formats.kubernetes import (
    appwrapper,
    captures,
    core,
    cron,
    jobset,
    kube_scheduler,
    kubeflow,
    kueue,
    namespaces,
    paddle,
    ray,
    services,
    single_pods,
    snapshots,
    spark,
    trainjob,
    volcano,
)
from lab.formats.kubernetes.claims import add_claimed_devices
from lab.formats.kubernetes.inventory import Inventory
from lab.formats.kubernetes.manifests import Manifest
from lab.formats.kubernetes.sections import Omission
from lab.formats.kubernetes.templates import is_template, templates_in
from lab.formats.raw_trace import BadRows
from lab.model.errors import InputError, quoted

READERS: dict[tuple[str, str], Callable[[Manifest, Inventory], None]] = {
    **core.KINDS,
    **namespaces.KINDS,
    **kube_scheduler.KINDS,
    **volcano.KINDS,
    **kueue.KINDS,
    **paddle.KINDS,
    **jobset.KINDS,
    **kubeflow.KINDS,
    **cron.KINDS,
    **trainjob.KINDS,
    **ray.KINDS,
    **spark.KINDS,
    **appwrapper.KINDS,
    **services.KINDS,
    **single_pods.KINDS,
    **snapshots.KINDS,
    **captures.KINDS,
}
"""By API group and kind."""

STANDING_KINDS = (*services.SERVICE_KINDS, "RayCluster", "RayService", "Sandbox", "CronJob")
"""Jobs that never end of themselves, and so may be kept with a cluster's own manifests."""
JOB_KINDS = (
    *("Job", "PodGroup", "Workload", "TrainingJob", "JobSet", "Pod", *kubeflow.JOB_KINDS),
    *("TrainJob", "RayJob", "SparkApplication", "AppWrapper", "Workflow", *STANDING_KINDS),
)
_ONLY_IF: dict[str, Callable[[Manifest], bool]] = {
    "ConfigMap": core.configures_a_scheduler,
    "CronJob": cron.is_planned,
    "Workflow": single_pods.has_one_step,
    **dict.fromkeys(services.SERVICE_KINDS, services.takes_room),
}
_NAMESPACED = (*JOB_KINDS, "ConfigMap", "LocalQueue", "LimitRange", "ResourceQuota")
_LIKENESS = 0.8
_UNRELATED_CORE = ("Service", "ServiceAccount", "Secret", "Endpoints", "PersistentVolume", "PersistentVolumeClaim")
_RELATED_GROUPS = {group for group, _ in READERS} - {"argoproj.io"} | {"resource.k8s.io"}


def take_inventory(given: Iterable[Manifest], bad: BadRows | None = None, how: Reading = AS_IT_IS) -> Inventory:
    """With `bad`, an object that cannot be read is counted there."""
    manifests = list(given)
    found = Inventory(templates={**templates_in(manifests), **how.templates})
    seen: dict[tuple[object, ...], Manifest] = {}
    for manifest in manifests:
        if is_template(manifest):
            continue
        if how.is_of_cluster and manifest.kind in STANDING_KINDS:
            found.unknown.append(manifest)
            continue
        if bad is None:
            _read(manifest, found, seen)
            continue
        try:
            _read(manifest, own := Inventory(templates=found.templates), seen)
            found.add(own)
        except InputError as error:
            bad.add_unread(1, str(error))
    add_claimed_devices(found)
    if found.pods:  # a dump with pods has all that these have made
        told = ("DaemonSet",) if how.is_of_cluster else ("DaemonSet", "CronJob")
        found.unknown = [each for each in found.unknown if not (each.kind in told and each.uid)]
    return found


def _read(manifest: Manifest, found: Inventory, seen: dict[tuple[object, ...], Manifest]) -> None:
    if manifest.group is None and _groups_of(manifest.kind):
        raise manifest.body.place.at("apiVersion").error("this is required; add it")
    if (reader := reader_of(manifest)) is None:
        found.unknown.append(manifest)
        return
    # Charts that share a Namespace each declare it.
    if (
        reader not in (kueue.read_configuration, kube_scheduler.read_configuration, namespaces.read_namespace)
        and not manifest.is_unnamed
    ):
        identity = (reader, manifest.kind, manifest.kind in _NAMESPACED and manifest.namespace, manifest.name)
        if (first := seen.setdefault(identity, manifest)) is not manifest:
            raise manifest.name_place.error(
                f"the {manifest.kind} {quoted(manifest.name)} is also at {first.name_place}; rename or remove one"
            )
    reader(manifest, found)
    manifest.body.forget_parts()


def reader_of(manifest: Manifest) -> Callable[[Manifest, Inventory], None] | None:
    reader = READERS.get((manifest.group or "", manifest.kind))
    is_read = _ONLY_IF.get(manifest.kind)
    return None if reader and is_read and not is_read(manifest) else reader


def unknown_kind(manifest: Manifest, verb: str) -> Omission:
    """The omission for a kind that is not read. A known kind in another API group may be a typo."""
    groups, group, where = _groups_of(manifest.kind), manifest.group or "", manifest.body.place.position
    is_near = not group or "volcano" in group or "kueue" in group
    if groups and group not in groups:
        name = f"{verb} {quoted(manifest.kind)} of {quoted(group or 'v1')}"
        known = ", ".join(each or "v1" for each in groups)
        return Omission(name, f"; the lab reads {known}", looks_meant=is_near, where=where)
    kinds = {
        kind.lower(): kind for own, kind in READERS if (is_near or own == group) and kind not in ("Workflow", "CronJob")
    }
    like = difflib.get_close_matches(manifest.kind[:200].lower(), () if groups else kinds, 1, _LIKENESS)
    hint = f"; did you mean {quoted(kinds[like[0]])}?" if like else ""
    return Omission(f"{verb} {quoted(manifest.kind)}", hint, looks_meant=bool(like), where=where)


def _groups_of(kind: str) -> list[str]:
    return [group for group, known in READERS if known == kind]


def is_unrelated(manifest: dict[str, Any]) -> bool:
    """Whether a manifest plainly has no part in scheduling. One with what may be a typo in its API group might."""
    group, kind = manifest["apiVersion"].partition("/")[0], manifest["kind"]
    if group == "v1" and kind == "ConfigMap":
        return not re.search(r"tiers|actions|\.kueue\.|scheduler\.conf|KubeSchedulerConf|'lab/", str(manifest))
    if group == "v1":
        return kind in _UNRELATED_CORE
    if "." not in group:  # one of Kubernetes' oldest groups, or a typo
        return group in ("policy", "autoscaling")
    is_job = kind.endswith("Job") or "queue-name" in str(manifest.get("metadata"))
    is_alike = difflib.get_close_matches(group[:200].lower(), _RELATED_GROUPS, 1, 0.85)
    return not (is_job or is_alike or re.search("volcano|kueue|scheduling|batch", group))
