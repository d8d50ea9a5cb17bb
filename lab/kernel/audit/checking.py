"""A check that nobody has named is given up, for the rest of a trace, once it has cost too much."""

from lab.kernel.audit.state import Audit, Violation
from lab.kernel.jit import NONE, kernel


@kernel
def report(a: Audit, kind: int, job: int, amount: int, limit: int) -> Violation:
    """The caller adds what else it knows. A gang on many nodes is one cause, so a repeat lands on a spare row."""
    violation = a.violations[a.position.violations]
    if job == NONE or _is_new(a, kind, job):
        a.position.violations += 1
    violation.time, violation.trace, violation.kind = a.position.now, a.position.trace, kind
    violation.job, violation.amount, violation.limit = job, amount, limit
    violation.queue = NONE if job == NONE else a.inputs.jobs[job].queue
    violation.node = violation.resource = violation.device = violation.flavor = NONE
    violation.other_job = violation.other_queue = violation.second_node = violation.third_node = NONE
    violation.nodes = violation.before = 0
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
def is_on(a: Audit, check: int) -> bool:
    return a.efficiency.efforts[check].left > 0


@kernel
def charge(a: Audit, check: int) -> None:
    effort = a.efficiency.efforts[check]
    effort.left -= a.efficiency.progress.steps
    effort.gave_up |= effort.left <= 0
    a.efficiency.progress.steps = 0
