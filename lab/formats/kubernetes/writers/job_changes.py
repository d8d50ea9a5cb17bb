"""Writes the changes that let a job's pods succeed, that deactivate and activate it, or that end it."""

from lab.formats.kubernetes.writers.plan import Plan, name_of
from lab.formats.kubernetes.writers.values import Body, real
from lab.model.trace import Row

_LABELS = {
    "batch": ("batch.kubernetes.io/job-name", None),
    "jobset.x-k8s.io": ("jobset.sigs.k8s.io/jobset-name", "jobset.sigs.k8s.io/replicatedjob-name"),
    "batch.volcano.sh": ("volcano.sh/job-name", "volcano.sh/task-spec"),
}
"""By a job's API group, the labels by which its pods name it and their task."""


def write_success(plan: Plan, change: Row, job: Body, task: str | None, task_on_cluster: object) -> None:
    plan.note_change(change["at"], job, {"kind": "complete", "pods": change["pods"], "task": task})
    of_task = _LABELS[_group(job)][1]
    selector = _pods_of(job) + (f",{of_task}={real(task_on_cluster)}" if task and of_task else "")
    plan.run(change["at"], f"succeed {_namespace(job)} {selector} {change['pods']}")


def write_activation(plan: Plan, change: Row, job: Body, is_submitted: bool) -> None:
    plan.note_change(change["at"], job, {"kind": change["kind"]})
    if _group(job) == "batch.volcano.sh" or not is_submitted:
        plan.differs("only a job that Kueue already has can be deactivated or activated", name_of(job))
    else:
        plan.run(change["at"], f"set_active {name_of(job)} {str(change['kind'] == 'activate').lower()}")


def write_deletion(plan: Plan, at: int, job: Body, why: str, skips_grace: bool = False) -> None:
    delete = f"kubectl delete -n {_namespace(job)}"
    plan.run(at, f"{delete} {job['kind'].lower()}s.{_group(job)} {name_of(job)} --ignore-not-found  # {why}")
    if skips_grace:
        plan.run(at, f"{delete} pods -l {_pods_of(job)} --force --ignore-not-found")


def _pods_of(job: Body) -> str:
    return f"{_LABELS[_group(job)][0]}={name_of(job)}"


def _group(job: Body) -> str:
    return str(job["apiVersion"].partition("/")[0])


def _namespace(job: Body) -> str:
    return str(real(job["metadata"]["namespace"]))
