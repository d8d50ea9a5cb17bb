"""resourcequota: admits a job only if each ResourceQuota of its namespace has room for its `minResources`.

It heeds no scopes. It counts a job as soon as it permits it, until the cycle ends.
"""

from lab.kernel.engine.resource_quotas import hard_limit, is_charged, record_limit
from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel.session.refusals import deny
from lab.schedulers.volcano.kernel.state import Job, Volcano


@kernel
def is_enqueueable(s: Volcano, job: Job) -> bool:
    return _exceeded_limit(s, job) == NONE or deny(s, Reason.RESOURCE_QUOTA, NONE)


@kernel
def count_admission(s: Volcano, job: Job) -> None:
    s.cycle.has_enqueued = True
    _add_minimum(s, job, 1)


@kernel
def record_exceeded_limit(s: Volcano, job: Job) -> None:
    limit = _exceeded_limit(s, job)
    if limit != NONE:
        _add_minimum(s, job, 1)
        total = _used(s, limit)
        _add_minimum(s, job, -1)
        used = _used(s, limit)
        record_limit(s.sim, Stage.ENQUEUE, s.roles[job.first_role].task, limit, total - used, used)


@kernel
def _exceeded_limit(s: Volcano, job: Job) -> int:
    quotas, exceeded = s.sim.inputs.resource_quotas, NONE
    _add_minimum(s, job, 1)
    for row in range(job.first_role, job.end_role):
        role = s.roles[row]
        if role.in_min_resources > 0 and is_charged(s.sim, role.shape):
            for index in range(quotas.of_shape[role.shape].first, quotas.of_shape[role.shape].end):
                charge = quotas.charges[index]
                if charge.amount > 0 and _used(s, charge.limit) > hard_limit(s.sim, charge.limit):
                    exceeded = charge.limit
    _add_minimum(s, job, -1)
    return exceeded


@kernel
def _used(s: Volcano, limit: int) -> int:
    return s.sim.resource_quotas.created[limit] + s.enqueued_by_limit[limit]


@kernel
def _add_minimum(s: Volcano, job: Job, sign: int) -> None:
    quotas = s.sim.inputs.resource_quotas
    for row in range(job.first_role, job.end_role):
        role = s.roles[row]
        if is_charged(s.sim, role.shape):
            for index in range(quotas.of_shape[role.shape].first, quotas.of_shape[role.shape].end):
                charge = quotas.charges[index]
                s.enqueued_by_limit[charge.limit] += sign * role.in_min_resources * charge.amount
