"""waitForPodsReady: a job whose pods are not all placed in time is evicted, and backs off.

Kueue does that for ever. So that a run can end, the lab gives a job up, until another finishes, once nothing is left to
happen but timeouts.
"""

from lab.kernel.containers.heap import pop, push, top_key
from lab.kernel.engine.clock import inputs_are_exhausted
from lab.kernel.events import Reason
from lab.kernel.jit import NEVER, NONE, kernel
from lab.schedulers.kueue.kernel.state import Kueue, WorkloadState
from lab.schedulers.kueue.kernel.waiting import tick
from lab.schedulers.kueue.kernel.workloads import release, requeue

PATIENCE = 10  # timeouts of one job with no job finishing, while none is on its way to an end
UTMOST_PATIENCE = 10_000  # and while some are, which its own preemptions may keep from ever getting there
MOST_DOUBLINGS = 20


@kernel
def next_timer(s: Kueue) -> int:
    return top_key(s.timers) if s.timers.head.size > 0 else NEVER


@kernel
def fire_timers(s: Kueue) -> None:
    while next_timer(s) == s.sim.clock.now:
        job = pop(s.timers)
        if s.jobs[job].state == WorkloadState.ADMITTED:
            _time_out(s, job)
        else:
            requeue(s, job)


@kernel
def _time_out(s: Kueue, job: int) -> None:
    own, timeouts, configuration, status = s.jobs[job], s.timeouts[job], s.configuration, s.status
    release(s, job, Reason.TIMED_OUT, NONE)
    own.state = WorkloadState.BACKING_OFF
    if configuration.ages_from_eviction:
        timeouts.created_at, own.age = own.age, tick(s)
    is_last_word = (
        inputs_are_exhausted(s.sim)
        and status.revision + 1 == s.sim.inputs.quotas.layouts[s.sim.clock.trace].end_revision
    )
    timeouts.fruitless = timeouts.fruitless + 1 if timeouts.fruitless_at == status.finished and is_last_word else 0
    timeouts.fruitless_at = status.finished
    if timeouts.fruitless >= (PATIENCE if s.sim.completions.head.size == 0 else UTMOST_PATIENCE):
        own.next, status.given_up, status.has_given_up = status.given_up, job, True
        return
    backoff = min(configuration.backoff_base << min(timeouts.count, MOST_DOUBLINGS), configuration.backoff_max)
    timeouts.count += 1
    push(s.timers, job, s.sim.clock.now + backoff)


@kernel
def note_finish(s: Kueue) -> None:
    s.status.finished += 1
    while s.status.given_up != NONE:
        push(s.timers, s.status.given_up, s.sim.clock.now)
        s.status.given_up = s.jobs[s.status.given_up].next
