"""PaddlePaddle's TrainingJob, as a third-party resource and as the custom resource that followed it."""

from lab.formats.entries import pairs_as_text
from lab.formats.kubernetes.inventory import Inventory, Job, Pod, Task, Times
from lab.formats.kubernetes.manifests import Manifest
from lab.formats.kubernetes.pods import read_resources
from lab.formats.kubernetes.sections import Section, boolean, labels, pod_count
from lab.model.containers import MAIN, pod_resources
from lab.model.node_matching import Constraint

GROUP = "paddlepaddle.org"

# Go matches keys in any case, and the forms of the API spell these differently.
_SELECTORS = ("NodeSelector", "nodeSelector", "node_selector")
_ON_HOST = ("hostNetwork", "HostNetwork", "host_network")
_HARMLESS = (
    *("image", "imagePullSecrets", "passes", "VolumeMounts", "volumeMounts", "mountPath", "mountpath", "nfsmount"),
    *("port", "ports_num", "ports_num_for_sparse", "trainer_port", "trainer_ports_num"),
)
_HARMLESS_IN_ROLE = (
    *("entrypoint", "workspace", "passes", "etcd-endpoint", "envs", "imagePullSecrets", "secrets", "serviceAccount"),
    *("pre_stop_cmd", "liveness_probe", "readiness_probe", "index_succeed"),
    "replicaSpec",  # what the controller made of the other fields
)
_ENDED = ("succeed", "succeeded", "failed", "timeout")


def read_job(manifest: Manifest, found: Inventory) -> None:
    spec, status = manifest.body.section("spec"), manifest.body.section("status")
    master, servers, trainers = (spec.section(role) for role in ("master", "pserver", "trainer"))
    if not trainers.written:
        raise trainers.place.error("this is required; add it, with `min-instance` and `max-instance`")
    selector = _selector(spec)
    tasks = [
        _task("master", master, selector, 1 if master.written else 0),
        _task("pserver", servers, selector, _servers(servers)),
        _task("trainer", trainers, selector, *_trainers(trainers)),
    ]
    found.jobs.append(Job(manifest, manifest.name, tasks, {}, manifest.body.omissions, Times(manifest.created)))
    spec.get("fault_tolerant", boolean)  # the autoscaler scales a job with or without it
    if any(spec.get(key, boolean) for key in _ON_HOST):
        spec.omit("TrainingJobs on the host's network", "; their ports keep no pods apart")
    if any((status.text(key) or "").lower() in _ENDED for key in ("state", "phase")):
        status.omit("the end of TrainingJobs", "; they record no time for it, and so run until cancelled")
    manifest.omit_unread(spec, (*_HARMLESS, *_ON_HOST))


def _servers(role: Section) -> int:
    least, most = (role.get(key, pod_count) or 0 for key in ("min-instance", "max-instance"))
    if most > least:
        role.omit("pserver field 'max-instance'", "; EDL runs min-instance parameter servers, and never more")
    return least


def _trainers(role: Section) -> tuple[int, int]:
    """The maximum and minimum of trainers. A missing count is 0, and a job with no maximum stays at its minimum."""
    least, most = (role.get(key, pod_count) or 0 for key in ("min-instance", "max-instance"))
    if 0 < most < least:
        raise role.place.at("max-instance").error(f"{most} is below the min-instance of {least}; write {least} or more")
    if not least and not most:
        raise role.place.at("min-instance").error("the job has no trainers; write 1 or more")
    return most or least, least


def _task(name: str, role: Section, selector: dict[str, str], replicas: int, least: int | None = None) -> Task:
    requests = pod_resources([read_resources(role, MAIN)]).requests
    pod = Pod(requests, Constraint(node_selector=pairs_as_text(selector | _selector(role))))
    role.omit_unread(name, _HARMLESS_IN_ROLE)
    places = {"replicas": role.place, "resource": role.place.at("resources")}
    return Task(name, replicas, pod, places, least)


def _selector(section: Section) -> dict[str, str]:
    return {label: value for key in _SELECTORS for label, value in (section.get(key, labels) or {}).items()}


KINDS = {(GROUP, "TrainingJob"): read_job}
