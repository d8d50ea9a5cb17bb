"""A job's maximum execution time, which is used up while it is admitted, whether or not its pods run."""

from lab.kernel.containers.heap import discard, push, top_key
from lab.kernel.events import Reason
from lab.kernel.jit import NEVER, kernel
from lab.schedulers.kueue.kernel.state import Kueue

SECOND = 1000


@kernel
def has_time_limit(s: Kueue, job: int) -> bool:
    return len(s.executions) > 0 and s.sim.inputs.quotas.time_limits[job] != NEVER


@kernel
def next_deadline(s: Kueue) -> int:
    return top_key(s.deadlines) if s.deadlines.head.size > 0 else NEVER


@kernel
def begin_execution(s: Kueue, job: int) -> None:
    if has_time_limit(s, job):
        execution, now = s.executions[job], s.sim.clock.now
        execution.admitted_at = now
        push(s.deadlines, job, now + max(s.sim.inputs.quotas.time_limits[job] - execution.accumulated, 0))


@kernel
def end_execution(s: Kueue, job: int, reason: int) -> None:
    """Kueue counts whole seconds. When the time is up it forgets the earlier admissions, and then adds this one."""
    if has_time_limit(s, job):
        execution = s.executions[job]
        earlier = 0 if reason == Reason.OUT_OF_TIME else execution.accumulated
        execution.accumulated = earlier + (s.sim.clock.now - execution.admitted_at) // SECOND * SECOND
        discard(s.deadlines, job)
