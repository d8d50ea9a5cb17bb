"""Checks that an inactive job is not admitted, and that a job is deactivated just when its time is used up."""

from lab.kernel.audit.checking import report
from lab.kernel.audit.quotas.ledger import quota_node_of
from lab.kernel.audit.state import Audit, ViolationKind
from lab.kernel.events import Event, Kind, Reason
from lab.kernel.jit import NEVER, NONE, kernel

SECOND = 1000


@kernel
def judge_activation(a: Audit, event: Event) -> None:
    """Call this for each admission and each release. A job that Kueue does not manage knows neither rule."""
    if quota_node_of(a, event.job) == NONE:
        return
    if event.kind == Kind.ADMIT and a.ledger.admissions[event.job].is_inactive:
        report(a, ViolationKind.ADMITTED_INACTIVE, event.job, 0, 0)
    if len(a.ledger.executions) == 0 or a.inputs.quotas.time_limits[event.job] == NEVER:
        return
    if event.kind == Kind.ADMIT:
        a.ledger.executions[event.job].admitted_at = a.position.now
    else:
        _judge_execution_time(a, event)


@kernel
def _judge_execution_time(a: Audit, event: Event) -> None:
    execution, limit = a.ledger.executions[event.job], a.inputs.quotas.time_limits[event.job]
    held, allowed = a.position.now - execution.admitted_at, max(limit - execution.earlier, 0)
    if held > allowed or (event.reason == Reason.OUT_OF_TIME and held < allowed):
        report(a, ViolationKind.WRONG_EXECUTION_TIME, event.job, execution.earlier + held, limit)
    if event.reason == Reason.OUT_OF_TIME:
        execution.earlier, a.ledger.admissions[event.job].is_inactive = 0, True
    execution.earlier += held - held % SECOND
