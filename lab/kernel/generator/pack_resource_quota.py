"""Writes a case's ResourceQuota as a scheduler's inputs. The batch has one limit for each key that a quota can have."""

from lab.kernel.generator.choices import POD_COUNT, JobChoice, ResourceQuotaChoice
from lab.kernel.generator.pack_jobs import add_change
from lab.kernel.generator.state import CaseGenerator, job_at, resource_quota_of
from lab.kernel.inputs import CPU, MEMORY, ChangeKind, TraceSpec
from lab.kernel.jit import NEVER, NONE, kernel

LIMITS = POD_COUNT + 1


@kernel
def pack_resource_quota(s: CaseGenerator, trace: TraceSpec, number: int) -> None:
    quota = resource_quota_of(s)
    key, edited_at = quota[ResourceQuotaChoice.KEY], quota[ResourceQuotaChoice.EDITED_AT]
    s.inputs.resource_quotas.first_revisions[number] = s.packing.limit_revisions
    _add_revision(s, NONE, key if quota[ResourceQuotaChoice.PRESENT] else NONE, quota[ResourceQuotaChoice.HARD])
    if edited_at:
        add_change(s, trace, edited_at, ChangeKind.RESOURCE_QUOTA, s.packing.limit_revisions, 0)
        _add_revision(s, edited_at * s.rules.step, key, quota[ResourceQuotaChoice.EDITED_HARD])
    for job in range(trace.first_job, trace.end_job):
        if job_at(s, s.order[job - trace.first_job])[JobChoice.BOUNDED]:
            for task in range(s.inputs.jobs[job].first_task, s.inputs.jobs[job].end_task):
                _charge(s, s.inputs.tasks[task].shape, key)


@kernel
def _add_revision(s: CaseGenerator, since: int, key: int, hard: int) -> None:
    quotas, revision = s.inputs.resource_quotas, s.packing.limit_revisions
    quotas.since[revision] = since
    for limit in range(LIMITS):
        quotas.hard[revision][limit] = NEVER
    if key != NONE:
        quotas.hard[revision][key] = hard if key == POD_COUNT else hard * s.units[key]
    s.packing.limit_revisions += 1


@kernel
def _charge(s: CaseGenerator, shape: int, key: int) -> None:
    """A shape has at most one charge, under its own number."""
    charge, charges = s.inputs.resource_quotas.charges[shape], s.inputs.resource_quotas.of_shape[shape]
    charge.amount = 1 if key == POD_COUNT else s.inputs.requests[shape][key]
    charge.limit, charge.is_in_scope = key, True
    charge.is_unspecified = charge.amount == 0 and key in (CPU, MEMORY)
    charges.first, charges.end = shape, shape + (charge.amount > 0 or charge.is_unspecified)
