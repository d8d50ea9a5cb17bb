"""A SparkApplication: a driver and its first executors."""

import re
from dataclasses import replace
from typing import Any

from lab.formats import fields
from lab.formats.kubernetes.inventory import Address, Inventory, Job, Pod, Task, Times
from lab.formats.kubernetes.manifests import Manifest
from lab.formats.kubernetes.pods import GANG_SCHEDULERS, read_pod
from lab.formats.kubernetes.sections import Section, boolean, listing, pod_count, timestamp
from lab.formats.kubernetes.tags import addressed, first_class, to_kueue
from lab.model import units
from lab.model.containers import QUEUED, Container
from lab.model.units import CPU, MEMORY

_MI = 2**20
_USUAL_MEMORY, _LEAST_OVERHEAD = 1024 * _MI, 384 * _MI
_AS_IN_A_POD = ("initContainers", "priorityClassName", "nodeSelector", "affinity", "tolerations", "schedulerName")
_HARMLESS = (
    *("mode", "image", "imagePullPolicy", "imagePullSecrets", "sparkVersion", "pythonVersion", "mainClass"),
    *("mainApplicationFile", "arguments", "deps", "hadoopConf", "hadoopConfigMap", "restartPolicy", "monitoring"),
    *("timeToLiveSeconds", "sparkUIOptions", "proxyUser"),
)
_HARMLESS_IN_ROLE = (
    *("image", "serviceAccount", "env", "envFrom", "envVars", "javaOptions", "volumeMounts", "configMaps", "secrets"),
    *("securityContext", "podSecurityContext", "lifecycle", "deleteOnTermination", "podName", "ports"),
)


def read_application(manifest: Manifest, found: Inventory) -> None:
    spec, status = manifest.body.section("spec"), manifest.body.section("status")
    executors = spec.section("executor")
    tasks = [
        _task("driver", spec, spec.section("driver"), 1),
        _task("executor", spec, executors, executors.get("instances", pod_count) or 0),
    ]
    kueue = to_kueue(manifest, first_class(tasks))
    if spec.get("suspend", boolean) and not kueue.local_queue:
        spec.omit("SparkApplication field 'suspend'")
    start, end = status.get("lastSubmissionAttemptTime", timestamp), status.get("terminationTime", timestamp)
    times = Times(manifest.created or start, start, end, never_started=start is None and end is not None)
    job = Job(manifest, manifest.name, tasks, {}, manifest.body.omissions, times)
    driver, executor = (task.pod for task in tasks)
    if executor.group == driver.group or kueue.local_queue:
        found.jobs.append(addressed(job, kueue, _to_volcano(tasks)))
    else:  # a PodGroup holds only some of its pods
        found.jobs += [
            addressed(replace(job, name=name, tasks=[task]), kueue, _to_volcano([task]))
            for name, task in zip((job.name, f"{job.name}-executor"), tasks, strict=True)
        ]
        if not _goes_first(driver, executor):
            spec.omit("the wait of Spark's executors for their driver", "; here they may start first")
    manifest.omit_unread(spec, _HARMLESS)


def _goes_first(driver: Pod, executor: Pod) -> bool:
    """Whether the driver, which is submitted first, can start whenever an executor can."""
    is_no_larger = all(amount <= executor.requests.get(name, 0) for name, amount in driver.requests.items())
    own, other = ((each.constraint, each.priority_class, each.queue) for each in (driver, executor))
    return is_no_larger and own == other


def _to_volcano(tasks: list[Task]) -> Address:
    """The PodGroups that Volcano makes for such pods are no gangs."""
    pod = tasks[0].pod
    least = 1 if pod.scheduler in GANG_SCHEDULERS else None
    return Address(queue=pod.queue, priority_class=first_class(tasks), min_replicas=least)


def _task(name: str, spec: Section, role: Section, replicas: int) -> Task:
    """Kueue counts only `coreRequest` and `memory`, or their limits, and none of what Spark adds."""
    written, most = role.get("memory", _memory), role.get("memoryLimit", _memory)
    cores, least_cores, most_cores = (role.get(key, _cpu) for key in ("cores", "coreRequest", "coreLimit"))
    memory = written or _USUAL_MEMORY
    memory += role.get("memoryOverhead", _memory) or max(int(_overhead(spec) * memory / _MI) * _MI, _LEAST_OVERHEAD)
    limits: dict[str, Any] = {CPU: most_cores and f"{most_cores}m", MEMORY: str(max(most or 0, memory))}
    if device := role.section("gpu").text("name"):
        limits[device] = role.section("gpu").text("quantity")
    requests = {CPU: f"{least_cores or cores or units.MILLI}m", MEMORY: str(memory)}
    resources = {"requests": requests, "limits": {name: text for name, text in limits.items() if text}}
    own = {key: role.get(key, lambda written: written) for key in _AS_IN_A_POD}
    own["containers"] = [{"resources": resources}, *(role.get("sidecars", listing) or ())]
    own["volumes"] = spec.get("volumes", listing)
    metadata = {key: role.get(key, fields.mapping) for key in ("labels", "annotations")}
    pod = read_pod(Section(replace(role.place, value={"metadata": metadata, "spec": own}), role.omissions))
    counted = Container(QUEUED, {CPU: least_cores or most_cores or 0, MEMORY: written or most or 0})
    pod = pod.with_containers([*pod.containers, counted])
    role.omit_unread(name, _HARMLESS_IN_ROLE)
    return Task(name, replicas, pod, {"replicas": role.place, "resource": role.place})


def _overhead(spec: Section) -> float:
    """The part of its memory that a pod asks for on top. Code outside the JVM gets more."""
    usual = 0.4 if spec.text("type") in ("Python", "R") else 0.1
    factor = spec.get("memoryOverheadFactor", lambda written: units.parse_between(fields.text(written), 0, 100))
    return usual if factor is None else factor


def _cpu(written: Any) -> int:
    return units.parse_quantity(fields.text(written), CPU)


def _memory(written: Any) -> int:
    """Java's `512m` is Kubernetes' `512Mi`, and so is Spark's `512`."""
    text = fields.text(written).strip()
    size = re.fullmatch(r"(?i)([0-9]+)(?:([kmgtp])b?)?", text)
    return units.parse_quantity(f"{size[1]}{(size[2] or 'm').upper()}i" if size else text, MEMORY)


KINDS = {("sparkoperator.k8s.io", "SparkApplication"): read_application}
