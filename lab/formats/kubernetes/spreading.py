"""Which pods Kubernetes spreads by default: those of one ReplicaSet or StatefulSet, and those of one Service."""

from lab.formats.kubernetes.inventory import Job
from lab.model.pod_affinity import OWN_JOB, OWN_TASK

_SETS = ("Deployment", "ReplicaSet", "StatefulSet")
_WITH_SERVICE = {"JobSet": OWN_JOB, "TrainJob": OWN_JOB, "MPIJob": OWN_JOB, "LeaderWorkerSet": OWN_TASK}
"""Their operators make a Service for the whole job. Kubeflow's other jobs have one for each pod."""


def spread_with(job: Job) -> str | None:
    """The job's cell of that name. A Workload or a pod goes by its owner."""
    manifest = job.manifest
    if job.has_service is not None:
        return OWN_JOB if job.has_service else None
    owners = [
        (manifest.kind, manifest.name),
        *(each[:2] for each in manifest.owners),
        *filter(None, [manifest.belongs_to]),
    ]
    for kind, name in owners:
        if kind in _SETS or kind in _WITH_SERVICE:
            return _WITH_SERVICE.get(kind, f"{kind}/{name}")
    template_hash = job.tasks[0].pod.labels.get("pod-template-hash")  # of the Workload of a Deployment's pod
    return template_hash and f"ReplicaSet/{template_hash}"
