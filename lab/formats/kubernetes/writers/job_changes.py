"""Writes the changes that let a job's pods succeed, or that deactivate and activate it."""

from lab.formats.kubernetes.writers.plan import Plan, name_of
from lab.formats.kubernetes.writers.values import Body, real
from lab.model.trace import Row

_LABELS = {
    "batch": ("batch.kubernetes.io/job-name", None),
    "jobset.x-k8s.io": ("jobset.sigs.k8s.io/jobset-name", "jobset.sigs.k8s.io/replicatedjob-name"),
    "batch.volcano.sh": ("volcano.sh/job-name", "volcano.sh/task-spec"),
}
"""By a job's API group, the labels by which its pods name it and their task."""
_SUCCEEDED = """--subresource status --type merge -p '{"status": {"phase": "Succeeded"}}'"""


def write_success(plan: Plan, change: Row, job: Body, task: str | None, task_on_cluster: object) -> None:
    plan.note_change(change["at"], job, {"kind": "complete", "pods": change["pods"], "task": task})
    of_job, of_task = _LABELS[_group(job)]
    selector = f"{of_job}={name_of(job)}" + (f",{of_task}={real(task_on_cluster)}" if task and of_task else "")
    pods = f"kubectl get pods {_namespace(job)} -l {selector} --field-selector status.phase=Running -o name"
    patch = f'kubectl patch {_namespace(job)} "$pod" {_SUCCEEDED}'
    plan.run(change["at"], f"for pod in $({pods} | tail -n {change['pods']}); do {patch}; done")


def write_activation(plan: Plan, change: Row, job: Body, is_submitted: bool) -> None:
    plan.note_change(change["at"], job, {"kind": change["kind"]})
    if _group(job) == "batch.volcano.sh" or not is_submitted:
        plan.differs("only a job that Kueue already has can be deactivated or activated", name_of(job))
        return
    kind, active = f"{job['kind'].lower()}s.{_group(job)}", str(change["kind"] == "activate").lower()
    uid = f"$(kubectl get {_namespace(job)} {kind} {name_of(job)} --ignore-not-found -o 'jsonpath={{.metadata.uid}}')"
    workloads = f'kubectl get workloads {_namespace(job)} -l "kueue.x-k8s.io/job-uid={uid}" -o name'
    patch = f"""kubectl patch {_namespace(job)} "$workload" --type merge -p '{{"spec": {{"active": {active}}}}}'"""
    plan.run(change["at"], f"for workload in $({workloads}); do {patch}; done")


def _group(job: Body) -> str:
    return str(job["apiVersion"].partition("/")[0])


def _namespace(job: Body) -> str:
    return f"-n {real(job['metadata']['namespace'])}"
