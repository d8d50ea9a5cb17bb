"""Kubeflow's training jobs: a task for each kind of replica."""

from lab.formats.kubernetes.inventory import Address, Inventory, Job, Task, Times
from lab.formats.kubernetes.manifests import Manifest
from lab.formats.kubernetes.pods import read_pod
from lab.formats.kubernetes.sections import Section, boolean, pod_count, timestamp
from lab.formats.kubernetes.snapshots import Conditions
from lab.formats.kubernetes.tags import addressed, first_class, to_kueue

GROUP = "kubeflow.org"
JOB_KINDS = ("PyTorchJob", "TFJob", "MPIJob", "PaddleJob", "XGBoostJob", "MXJob", "JAXJob")

_HARMLESS = ("slotsPerWorker", "sshAuthMountPath", "mpiImplementation", "nprocPerNode", "mainContainer", "jobMode")
_FIRST_ROLES = ("Launcher", "Chief", "Master", "PS", "Worker")
"""The order of Kueue's pod sets, which get their flavors one after another."""
_ENDS = ("cleanPodPolicy", "ttlSecondsAfterFinished")


def read_job(manifest: Manifest, found: Inventory) -> None:
    spec, metadata = manifest.body.section("spec"), manifest.metadata
    key = next((key for key in spec.written if key.endswith("ReplicaSpecs")), "replicaSpecs")
    roles, policy = spec.section(key), spec.section("runPolicy")
    if not roles.written:
        raise roles.place.error("this is required; list at least one kind of replica")
    ordered = dict.fromkeys([*(role for role in _FIRST_ROLES if role in roles.written), *roles.written])
    tasks = [_task(role, roles.section(role)) for role in ordered]
    scheduling = policy.section("schedulingPolicy")
    own_class = scheduling.text("priorityClass") or first_class(tasks)
    kueue = to_kueue(manifest, own_class)
    volcano = Address(
        queue=scheduling.text("queue") or tasks[0].pod.queue,
        priority_class=own_class,
        min_replicas=scheduling.get("minAvailable", pod_count) or None,
    )
    job = Job(
        manifest=manifest,
        name=manifest.name,
        tasks=tasks,
        places={"min_replicas": scheduling.place.at("minAvailable")},
        omissions=manifest.body.omissions,
        times=_times(manifest, bool(policy.get("suspend", boolean)), is_kueues=bool(kueue.local_queue)),
    )
    found.jobs.append(addressed(job, kueue, volcano))
    metadata.omit_unread_tags()
    scheduling.omit_unread("schedulingPolicy")
    policy.omit_unread("runPolicy", _ENDS, {"backoffLimit": "0"})
    spec.omit_unread(manifest.kind, (*_HARMLESS, *_ENDS), {"launcherCreationPolicy": "AtStartup"})
    manifest.body.omit_unread(manifest.kind)


def _task(role: str, section: Section) -> Task:
    replicas = section.get("replicas", pod_count)
    places = {"replicas": section.place.at("replicas"), "resource": section.place.at("template", "spec", "containers")}
    task = Task(role.lower(), 1 if replicas is None else replicas, read_pod(section.section("template")), places)
    section.omit_unread("replica", ["restartPolicy"])
    return task


def _times(manifest: Manifest, is_suspended: bool, is_kueues: bool) -> Times:
    """`startTime` is when the operator took the job on. The condition Running tells when its pods ran."""
    status = manifest.body.section("status")
    conditions, taken_on = Conditions(status), status.get("startTime", timestamp)
    end = status.get("completionTime", timestamp) or conditions.since("Succeeded", "Failed")
    ran = conditions.changed("Running")
    start = ran if ran and (end is None or ran < end) else taken_on
    start = None if is_suspended and end is None else start
    is_held = bool(is_suspended and not is_kueues and manifest.created)
    return Times(manifest.created or start, start, end, never_started=start is None and (is_held or end is not None))


KINDS = {(GROUP, kind): read_job for kind in JOB_KINDS}
