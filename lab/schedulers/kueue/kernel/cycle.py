"""One cycle: each active queue's head is nominated against the same state, and then they are decided in order."""

from lab.kernel.events import Reason
from lab.kernel.jit import NONE, KernelEnum, kernel
from lab.kernel.quotas import Victims
from lab.schedulers.kueue.kernel.deciding import acts, decide, reserves
from lab.schedulers.kueue.kernel.hope import has_hope, job_has_hope
from lab.schedulers.kueue.kernel.nomination import nominate
from lab.schedulers.kueue.kernel.quota_tree import queue_of, spec_of, use
from lab.schedulers.kueue.kernel.state import Head, Kueue, Mode, Strategy
from lab.schedulers.kueue.kernel.tournament import hold_tournament
from lab.schedulers.kueue.kernel.waiting import dequeue, goes_before, head_of, park, park_all
from lab.schedulers.kueue.kernel.workloads import admit_job, preempt_job


class Outcome(KernelEnum):
    SETTLED = 0
    IDLE = 1
    BUSY = 2


@kernel
def run_cycle(s: Kueue) -> int:
    if not _take_heads(s):
        return Outcome.SETTLED
    _nominate_heads(s)
    _decide_heads(s)
    parked = _park_heads(s)
    moved = _carry_out(s)
    return Outcome.BUSY if parked + moved > 0 else Outcome.IDLE


@kernel
def _take_heads(s: Kueue) -> bool:
    """False if there are none, or none of the jobs behind them either can do anything but be parked."""
    status, any_hope = s.status, False
    status.heads = 0
    for queue in range(status.quota_nodes):
        if s.quota_nodes[queue].ready > 0 and spec_of(s, queue).is_active:
            head, hopes = s.heads[queue], has_hope(s, queue)
            head.queue, head.job, head.mode, head.is_decided = (
                queue,
                head_of(s, s.quota_nodes[queue]),
                Mode.NO_FIT,
                False,
            )
            may_skip = spec_of(s, queue).within_cohort == Victims.ANY  # so it reserves nothing
            head.is_skipped = may_skip and not (hopes and job_has_hope(s, queue, head.job))
            s.order[status.heads], status.heads, any_hope = queue, status.heads + 1, any_hope or hopes
    for index in range(0 if any_hope else status.heads):
        if not spec_of(s, s.order[index]).is_strict:
            park_all(s, s.quota_nodes[s.order[index]])
    return any_hope


@kernel
def _nominate_heads(s: Kueue) -> None:
    status = s.status
    status.cycle += 1
    status.victims = status.evicted = status.admitted = status.bookings = 0
    for index in range(status.heads):
        if not s.heads[s.order[index]].is_skipped:
            nominate(s, s.order[index])


@kernel
def _decide_heads(s: Kueue) -> None:
    """The order matters only if one head acts, and another acts or reserves."""
    actor, contenders = NONE, 0
    for index in range(s.status.heads):
        head = s.heads[s.order[index]]
        if acts(head):
            actor = head.queue
        contenders += acts(head) or reserves(s, head)
    if not s.sim.settings.fast_paths or (actor != NONE and contenders > 1):
        _decide_in_order(s)
    elif actor != NONE:
        decide(s, s.heads[actor])


@kernel
def _decide_in_order(s: Kueue) -> None:
    if s.configuration.strategy == Strategy.NONE:
        queue = _first_undecided(s)
        while queue != NONE:
            decide(s, s.heads[queue])
            queue = _first_undecided(s)
        return
    for index in range(s.status.heads):
        if s.heads[s.order[index]].is_skipped:  # its demand has a say in the tournament
            nominate(s, s.order[index])
    undecided = s.status.heads
    while undecided > 0:
        hold_tournament(s)
        for root in range(s.status.quota_nodes):
            if s.quota_nodes[root].parent == NONE and s.searches[root].winner != NONE:
                decide(s, s.heads[s.searches[root].winner])
                undecided -= 1


@kernel
def _first_undecided(s: Kueue) -> int:
    """Of the heads that can change anything."""
    best = NONE
    for index in range(s.status.heads):
        head = s.heads[s.order[index]]
        is_due = not head.is_decided and (acts(head) or reserves(s, head))
        if is_due and (best == NONE or _comes_first(s, head, s.heads[best])):
            best = head.queue
    return best


@kernel
def _comes_first(s: Kueue, one: Head, other: Head) -> bool:
    return one.level < other.level if one.level != other.level else goes_before(s, one.job, other.job)


@kernel
def _park_heads(s: Kueue) -> int:
    parked = 0
    for index in range(s.status.heads):
        head = s.heads[s.order[index]]
        if not acts(head) and s.remembered_in[head.job] == 0 and not spec_of(s, head.queue).is_strict:
            park(s, s.quota_nodes[head.queue], head.job)
            parked += 1
    return parked


@kernel
def _carry_out(s: Kueue) -> int:
    """Victims go first: a head may fit only without them."""
    status = s.status
    for index in range(status.bookings):
        use(s, s.bookings[index].queue, s.bookings[index].fr, -s.bookings[index].amount)
    for index in range(status.evicted):
        job = s.evicted[index]
        taker, s.jobs[job].taken_for = s.jobs[job].taken_for, NONE
        preempt_job(s, job, Reason.PREEMPTED if queue_of(s, job) == queue_of(s, taker) else Reason.RECLAIMED, taker)
    for index in range(status.admitted):
        dequeue(s, s.admissions[index])
        admit_job(s, s.admissions[index], Reason.NO_REASON)
    return status.evicted + status.admitted
