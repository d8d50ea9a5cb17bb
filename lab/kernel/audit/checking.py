"""What every check uses: a way to record a violation, and a budget of steps for the efficiency checks."""

from lab.kernel.audit.state import Audit, Violation
from lab.kernel.jit import NONE, kernel, prefetch


@kernel
def report(a: Audit, kind: int, job: int, amount: int, limit: int) -> Violation:
    """Records a violation and returns its row, to which the caller may add details.

    A gang on many nodes would report one cause many times. So a repeat for the same job and instant is written to the
    next free row, and not counted.
    """
    violation = a.violations[a.position.violations]
    if job == NONE or _is_new(a, kind, job):
        a.position.violations += 1
    violation.time, violation.trace, violation.kind = a.position.now, a.position.trace, kind
    violation.job, violation.amount, violation.limit = job, amount, limit
    violation.queue = NONE if job == NONE else a.inputs.jobs[job].queue
    violation.node = violation.resource = violation.device = violation.flavor = NONE
    violation.other_job = violation.other_queue = violation.second_node = violation.third_node = NONE
    violation.nodes = violation.before = 0
    violation.quota_key = NONE
    return violation


@kernel
def name_other(a: Audit, violation: Violation, job: int) -> None:
    violation.other_job, violation.other_queue = job, a.inputs.jobs[job].queue


@kernel
def _is_new(a: Audit, kind: int, job: int) -> bool:
    if a.outcomes[job].run == 0:
        return True
    run, reported = a.runs[a.outcomes[job].run], a.run_violations[a.outcomes[job].run]
    if run.reported_at != a.position.now:
        run.reported_at = a.position.now
        for each in range(len(reported)):
            reported[each] = False
    is_new = not reported[kind]
    reported[kind] = True
    return is_new


@kernel
def prefetch_shape(a: Audit, task: int) -> None:
    """A long trace may have more shapes than the processor's cache holds. The task need not exist."""
    if 0 <= task < len(a.inputs.tasks):
        shape = a.inputs.tasks[task].shape
        prefetch(a.inputs.shapes, shape)
        prefetch(a.inputs.requests[shape], 0)
        prefetch(a.inputs.requests[shape], len(a.total) - 1)
        if a.position.has_quotas:
            prefetch(a.inputs.quotas.requests[shape], 0)
            prefetch(a.inputs.quotas.requests[shape], len(a.total) - 1)


@kernel
def is_on(a: Audit, check: int) -> bool:
    """Whether the check was asked for, and has steps left for this trace."""
    return a.efficiency.efforts[check].left > 0


@kernel
def charge(a: Audit, check: int) -> None:
    """Charges the steps taken since the last call. A check that runs out is skipped for the rest of the trace."""
    effort = a.efficiency.efforts[check]
    effort.left -= a.efficiency.progress.steps
    effort.gave_up |= effort.left <= 0
    a.efficiency.progress.steps = 0
