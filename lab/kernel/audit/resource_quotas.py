"""Checks no-queue-overuse against the ResourceQuotas, from the pods that run.

The log does not say when a pod was created, and a real scheduler may start one that was created before its quota was
lowered. So there a start is judged by the highest amount since the job was submitted.
"""

from lab.kernel.audit.checking import report
from lab.kernel.audit.state import Audit, ViolationKind
from lab.kernel.events import Event, Kind, Reason
from lab.kernel.jit import NEVER, NONE, kernel


@kernel
def open_resource_quotas(a: Audit) -> None:
    for limit in range(len(a.limits)):
        a.limits[limit].used, a.limits[limit].snapshot_at = 0, NONE
    if len(a.limits) > 0:
        a.position.limits_revision = a.inputs.resource_quotas.first_revisions[a.position.trace]


@kernel
def is_limited(a: Audit, task: int) -> bool:
    """Whether a ResourceQuota may keep some of the task's pods from being created."""
    of_shape, shape = a.inputs.resource_quotas.of_shape, a.inputs.tasks[task].shape
    return len(a.limits) > 0 and of_shape[shape].first < of_shape[shape].end


@kernel
def account_limits(a: Audit, task: int, pods: int) -> None:
    quotas = a.inputs.resource_quotas
    if len(a.limits) > 0:
        own = quotas.of_shape[a.inputs.tasks[task].shape]
        for index in range(own.first, own.end):
            if quotas.charges[index].is_in_scope:
                a.limits[quotas.charges[index].limit].used += pods * quotas.charges[index].amount


@kernel
def judge_limits(a: Audit, event: Event) -> None:
    """Call this after the event's pods are accounted for."""
    quotas = a.inputs.resource_quotas
    if len(a.limits) == 0 or event.kind != Kind.START:
        return
    own = quotas.of_shape[a.inputs.tasks[event.task].shape]
    for index in range(own.first, own.end):
        charge = quotas.charges[index]
        use = a.limits[charge.limit]
        if event.reason == Reason.SNAPSHOT:
            use.snapshot_at = a.position.now
        elif charge.is_in_scope:
            hard = _highest(a, event.job, charge.limit)
            if hard != NEVER and (charge.is_unspecified or use.used > hard):
                kind = ViolationKind.UNSPECIFIED if charge.is_unspecified else ViolationKind.OVER_RESOURCE_QUOTA
                violation = report(a, kind, event.job, use.used, hard)
                violation.resource, violation.quota_key = quotas.resources[charge.limit], charge.limit


@kernel
def _highest(a: Audit, job: int, limit: int) -> int:
    """The highest amount under which the job's pods can have been created."""
    quotas, revision, spec = a.inputs.resource_quotas, a.position.limits_revision, a.inputs.jobs[job]
    hard = quotas.hard[revision][limit]
    if not (a.position.admits or a.inputs.progress_model.trainers_only):
        return hard
    if spec.in_snapshot or spec.submit < a.limits[limit].snapshot_at:
        return NEVER  # a snapshot's pods exist whatever the quota says
    while quotas.since[revision] > spec.submit:
        revision -= 1
        hard = max(hard, quotas.hard[revision][limit])
    return hard


@kernel
def pods_in_resource_quotas(a: Audit, task: int, pods: int) -> int:
    quotas = a.inputs.resource_quotas
    if len(a.limits) > 0:
        own = quotas.of_shape[a.inputs.tasks[task].shape]
        for index in range(own.first, own.end):
            charge = quotas.charges[index]
            hard = quotas.hard[a.position.limits_revision][charge.limit]
            if charge.is_in_scope and hard != NEVER:
                spare = hard - a.limits[charge.limit].used
                pods = 0 if charge.is_unspecified or spare <= 0 else min(pods, spare // charge.amount)
    return pods
