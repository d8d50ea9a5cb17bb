"""A SparkApplication, as Kueue counts it: a driver and its first executors."""

import re
from dataclasses import replace
from typing import Any

from lab.formats import fields
from lab.formats.kubernetes.inventory import Address, Inventory, Job, Task, Times
from lab.formats.kubernetes.manifests import Manifest
from lab.formats.kubernetes.pods import read_pod
from lab.formats.kubernetes.sections import Section, boolean, listing, pod_count, timestamp
from lab.formats.kubernetes.tags import addressed, first_class, to_kueue

_AS_IN_A_POD = ("initContainers", "priorityClassName", "nodeSelector", "affinity", "tolerations", "schedulerName")
_HARMLESS = (
    *("type", "mode", "image", "imagePullPolicy", "imagePullSecrets", "sparkVersion", "pythonVersion", "mainClass"),
    *("mainApplicationFile", "arguments", "deps", "hadoopConf", "hadoopConfigMap", "restartPolicy", "monitoring"),
    *("timeToLiveSeconds", "sparkUIOptions", "proxyUser"),
)
_HARMLESS_IN_ROLE = (
    *("image", "serviceAccount", "env", "envFrom", "envVars", "javaOptions", "volumeMounts", "configMaps", "secrets"),
    *("securityContext", "podSecurityContext", "lifecycle", "deleteOnTermination", "podName", "ports"),
)


def read_application(manifest: Manifest, found: Inventory) -> None:
    spec, status = manifest.body.section("spec"), manifest.body.section("status")
    driver, executors = spec.section("driver"), spec.section("executor")
    tasks = [_task("driver", driver, 1), _task("executor", executors, executors.get("instances", pod_count) or 0)]
    kueue = to_kueue(manifest, first_class(tasks))
    if spec.get("suspend", boolean) and not kueue.local_queue:
        spec.omit("SparkApplication field 'suspend'")
    if not re.fullmatch(r"0(\.0*)?", spec.text("memoryOverheadFactor") or ""):
        spec.omit("Spark's memory overhead", "; it takes room on the nodes, and Kueue does not count it")
    start, end = status.get("lastSubmissionAttemptTime", timestamp), status.get("terminationTime", timestamp)
    times = Times(manifest.created or start, start, end, never_started=start is None and end is not None)
    job = Job(manifest, manifest.name, tasks, {}, manifest.body.omissions, times)
    found.jobs.append(addressed(job, kueue, Address(queue=tasks[0].pod.queue, priority_class=first_class(tasks))))
    manifest.omit_unread(spec, _HARMLESS)


def _task(name: str, role: Section, replicas: int) -> Task:
    requests = {"cpu": role.text("coreRequest"), "memory": role.get("memory", _memory)}
    limits = {"cpu": role.text("coreLimit"), "memory": role.get("memoryLimit", _memory)}
    if device := role.section("gpu").text("name"):
        limits[device] = role.section("gpu").text("quantity")
    resources = {"requests": _given(requests), "limits": _given(limits)}
    spec = {key: role.get(key, lambda written: written) for key in _AS_IN_A_POD}
    spec["containers"] = [{"resources": resources}, *(role.get("sidecars", listing) or ())]
    metadata = {key: role.get(key, fields.mapping) for key in ("labels", "annotations")}
    template = Section(replace(role.place, value={"metadata": metadata, "spec": spec}), role.omissions)
    if role.text("cores") and not requests["cpu"]:
        role.omit(
            "Spark's `cores` without `coreRequest`", "; they take room on the nodes, and Kueue does not count them"
        )
    role.omit_unread(name, _HARMLESS_IN_ROLE)
    return Task(name, replicas, read_pod(template), {"replicas": role.place, "resource": role.place})


def _given(amounts: dict[str, str | None]) -> dict[str, str]:
    return {name: text for name, text in amounts.items() if text}


def _memory(written: Any) -> str:
    """Java's `512m` is Kubernetes' `512Mi`."""
    text = fields.text(written).strip()
    size = re.fullmatch(r"(?i)([0-9]+)([kmgtp])b?", text)
    return f"{size[1]}{size[2].upper()}i" if size else text


KINDS = {("sparkoperator.k8s.io", "SparkApplication"): read_application}
