"""The labels of a job's pods: those of the template, and those that its controller adds."""

import json
from collections.abc import Set

from lab.formats.kubernetes.inventory import Job, Task
from lab.formats.kubernetes.sections import Omission
from lab.model.errors import quoted
from lab.model.pod_affinity import JOB_LABELS, TASK_LABEL

_BATCH, _KUBEFLOW, _JOB_SET = "batch.kubernetes.io/", "training.kubeflow.org/", "jobset.sigs.k8s.io/"
_LEADER_WORKER_SET = "leaderworkerset.sigs.k8s.io/"
_OF_A_JOB = ("job-name", "controller-uid", f"{_BATCH}job-name", f"{_BATCH}controller-uid")
_OF_ONE_POD = {
    *(f"{_BATCH}job-completion-index", "volcano.sh/task-index", "volcano.sh/partition-id", f"{_KUBEFLOW}job-role"),
    *(f"{_KUBEFLOW}replica-index", "statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index"),
    *(f"{_JOB_SET}job-index", f"{_JOB_SET}job-global-index", f"{_LEADER_WORKER_SET}worker-index"),
    *(f"{_LEADER_WORKER_SET}group-index", f"{_LEADER_WORKER_SET}group-key", f"{_JOB_SET}job-key"),
}
"""Controllers give these other values for the pods of one task, which the lab cannot tell apart."""


def selected_labels(job: Job, task: Task, name: str, keys: Set[str]) -> str | None:
    """The cell `pod_labels`, with only these keys. A null undoes a label that a job of a scenario would have."""
    labels = {**task.pod.labels, **_added_labels(job, task, name)}
    implied = (*JOB_LABELS, TASK_LABEL)
    kept = {key: labels.get(key) for key in sorted(keys) if key in labels or key in implied}
    return json.dumps(kept) if kept else None


def unknown_labels(job: Job, keys: Set[str]) -> list[Omission]:
    """For each selected label that may differ between the pods of a task."""
    varying = set(keys & _OF_ONE_POD) - ({f"{_KUBEFLOW}job-role"} if job.manifest.kind == "MPIJob" else set())
    if job.manifest.kind in ("JobSet", "TrainJob"):
        varying |= keys & set(_OF_A_JOB)
    for key in keys if job.is_of_pods else ():
        if {each.pod.labels.get(key) for each in job.pods} - {each.pod.labels.get(key) for each in job.tasks}:
            varying.add(key)
    hint = "; its value can differ between the pods of a task, which the lab gives the same labels"
    return [Omission(f"pod affinity by the label {quoted(key)}", hint) for key in sorted(varying)]


def _added_labels(job: Job, task: Task, name: str) -> dict[str, str]:
    """A label that holds a UID or a hash gets the job's name, unless a dump shows its value."""
    group, kind, role = job.manifest.group, job.manifest.kind, task.name
    if group == "batch.volcano.sh":
        own = {"job-name": name, "task-spec": role, "job-namespace": job.manifest.namespace}
        return {f"volcano.sh/{key}": value for key, value in (own | {"queue-name": job.queue or "default"}).items()}
    if group == "kubeflow.org":
        operator = "mpi-operator" if kind == "MPIJob" else f"{kind.lower()}-controller"
        own = {"job-name": name, "replica-type": role, "operator-name": operator}
        own |= {"job-role": role} if kind == "MPIJob" else {}
        return {_KUBEFLOW + key: value for key, value in own.items()}
    if group == "ray.io":
        node_type, own_group = ("head", "headgroup") if role == "head" else ("worker", role)
        own = {"cluster": name, "node-type": node_type, "group": own_group, "is-ray-node": "yes"}
        return {} if role == "submitter" else {f"ray.io/{key}": value for key, value in own.items()}
    guessed: dict[str, str] = {}
    if kind in ("JobSet", "TrainJob"):
        guessed = {f"{_JOB_SET}jobset-name": name, f"{_JOB_SET}jobset-uid": name, f"{_JOB_SET}replicatedjob-name": role}
        guessed |= dict.fromkeys((*_OF_A_JOB, f"{_JOB_SET}job-key"), f"{name}-{role}-0")
    elif kind == "Job" or (kind == "PodGroup" and not job.pods):
        guessed = dict.fromkeys(_OF_A_JOB, name if len(job.tasks) == 1 else role)
    elif kind == "LeaderWorkerSet":
        guessed = {f"{_LEADER_WORKER_SET}name": job.manifest.name, f"{_LEADER_WORKER_SET}group-key": name}
    elif kind in ("Deployment", "StatefulSet"):
        guessed = {"pod-template-hash" if kind == "Deployment" else "controller-revision-hash": job.manifest.name}
    return {key: value for key, value in guessed.items() if key not in task.pod.labels}
