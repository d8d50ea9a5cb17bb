"""Deactivates jobs, by a change or when their time is up, and activates them again."""

from lab.kernel.containers.heap import top
from lab.kernel.engine.operations import expire
from lab.kernel.engine.state import Phase
from lab.kernel.events import Reason
from lab.kernel.inputs import Change, ChangeKind
from lab.kernel.jit import NONE, kernel
from lab.schedulers.kueue.kernel.controllers import enqueue_or_hold, retire
from lab.schedulers.kueue.kernel.execution_time import has_time_limit, next_deadline
from lab.schedulers.kueue.kernel.quota_tree import queue_of
from lab.schedulers.kueue.kernel.state import Kueue


@kernel
def open_activations(s: Kueue) -> None:
    trace = s.sim.inputs.traces[s.sim.clock.trace]
    for index in range(trace.first_change, trace.end_change):
        change = s.sim.inputs.changes[index]
        if change.kind == ChangeKind.ACTIVATE and has_time_limit(s, change.target):
            s.executions[change.target].activations += 1


@kernel
def change_activation(s: Kueue, change: Change) -> None:
    """A job that is not submitted yet arrives as the last change left it. One in no ClusterQueue goes on as it was."""
    job, deactivates = change.target, change.kind == ChangeKind.DEACTIVATE
    s.sim.clock.next_change += 1
    if not deactivates and has_time_limit(s, job):
        s.executions[job].activations -= 1
    was_inactive, s.jobs[job].is_inactive = s.jobs[job].is_inactive, deactivates
    if was_inactive == deactivates or s.sim.jobs[job].phase != Phase.ALIVE or queue_of(s, job) == NONE:
        return
    if deactivates:
        _deactivate(s, job, Reason.DEACTIVATED)
    enqueue_or_hold(s, job)


@kernel
def enforce_deadlines(s: Kueue) -> None:
    """Kueue keeps a job whose time is up. Here it ends, unless a change will activate it again."""
    while next_deadline(s) == s.sim.clock.now:
        job = top(s.deadlines)
        _deactivate(s, job, Reason.OUT_OF_TIME)
        if s.executions[job].activations > 0:
            enqueue_or_hold(s, job)
        else:
            expire(s.sim, job)


@kernel
def _deactivate(s: Kueue, job: int, reason: int) -> None:
    retire(s, job, reason)
    s.jobs[job].is_inactive, s.timeouts[job].count = True, 0
