"""One cycle: each active queue's head is nominated against the same state, and then they are decided in order."""

from lab.kernel.events import Reason
from lab.kernel.jit import NONE, Code, kernel
from lab.kernel.quotas import Victims
from lab.kernel.schedulers.kueue.demands import GIVE, TAKE, fits, hold
from lab.kernel.schedulers.kueue.hope import has_hope
from lab.kernel.schedulers.kueue.nomination import erase_memory, nominate
from lab.kernel.schedulers.kueue.state import Head, Kueue, Mode, Strategy
from lab.kernel.schedulers.kueue.tournament import hold_tournament
from lab.kernel.schedulers.kueue.tree import borrowing_limit, queue_of, spec_of, use
from lab.kernel.schedulers.kueue.waiting import dequeue, goes_before, head_of, park, park_all
from lab.kernel.schedulers.kueue.workloads import admit_job, preempt_job


class Outcome(Code):
    SETTLED = 0
    IDLE = 1
    BUSY = 2


@kernel
def run_cycle(s: Kueue) -> int:
    clock = s.clock
    if not _take_heads(s):
        return Outcome.SETTLED
    clock.cycle += 1
    clock.victims = clock.evicted = clock.admitted = clock.bookings = 0
    acting = reserving = 0
    for index in range(clock.heads):
        head = s.heads[s.order[index]]
        if not head.is_skipped:
            nominate(s, head.queue)
            acting += _acts(head)
            reserving += _reserves(s, head)
    if not s.sim.settings.shortcuts or (acting > 0 and acting + reserving > 1):
        _decide_in_order(s)
    else:
        for index in range(clock.heads if acting > 0 else 0):
            _decide(s, s.heads[s.order[index]])
    return Outcome.BUSY if _park_heads(s) + _carry_out(s) > 0 else Outcome.IDLE


@kernel
def _take_heads(s: Kueue) -> bool:
    """False if there are none, or none of the jobs behind them either can do anything but be parked."""
    clock, any_hope = s.clock, False
    clock.heads = 0
    for queue in range(clock.members):
        if s.members[queue].ready > 0 and spec_of(s, queue).is_active:
            head, hopes = s.heads[queue], has_hope(s, queue)
            head.queue, head.job, head.mode, head.is_decided = queue, head_of(s, s.members[queue]), Mode.NO_FIT, False
            head.is_skipped = not hopes and spec_of(s, queue).within_cohort == Victims.ANY  # so it reserves nothing
            s.order[clock.heads], clock.heads, any_hope = queue, clock.heads + 1, any_hope or hopes
    for index in range(0 if any_hope else clock.heads):
        if not spec_of(s, s.order[index]).is_strict:
            park_all(s, s.members[s.order[index]])
    return any_hope


@kernel
def _acts(head: Head) -> bool:
    return head.mode == Mode.FIT or (head.mode == Mode.PREEMPT and head.end_victim > head.first_victim)


@kernel
def _reserves(s: Kueue, head: Head) -> bool:
    return head.mode == Mode.PREEMPT and not _acts(head) and spec_of(s, head.queue).within_cohort != Victims.ANY


@kernel
def _decide_in_order(s: Kueue) -> None:
    if s.configuration.strategy == Strategy.NONE:
        queue = _first_undecided(s)
        while queue != NONE:
            _decide(s, s.heads[queue])
            queue = _first_undecided(s)
        return
    for index in range(s.clock.heads):
        if s.heads[s.order[index]].is_skipped:  # its demand has a say in the tournament
            nominate(s, s.order[index])
    undecided = s.clock.heads
    while undecided > 0:
        hold_tournament(s)
        for root in range(s.clock.members):
            if s.members[root].parent == NONE and s.searches[root].winner != NONE:
                _decide(s, s.heads[s.searches[root].winner])
                undecided -= 1


@kernel
def _first_undecided(s: Kueue) -> int:
    """Of the heads that can change anything."""
    best = NONE
    for index in range(s.clock.heads):
        head = s.heads[s.order[index]]
        is_due = not head.is_decided and (_acts(head) or _reserves(s, head))
        if is_due and (best == NONE or _comes_first(s, head, s.heads[best])):
            best = head.queue
    return best


@kernel
def _comes_first(s: Kueue, one: Head, other: Head) -> bool:
    return one.level < other.level if one.level != other.level else goes_before(s, one.job, other.job)


@kernel
def _decide(s: Kueue, head: Head) -> None:
    clock, head.is_decided = s.clock, True
    if _reserves(s, head):
        _book(s, head, True)
    if not _acts(head) or _shares_a_victim(s, head) or not _still_fits(s, head):
        return
    _book(s, head, False)
    erase_memory(s, head.job)
    if head.mode == Mode.FIT:
        s.admissions[clock.admitted], clock.admitted = head.job, clock.admitted + 1
        return
    for index in range(head.first_victim, head.end_victim):
        s.evicted[clock.evicted], s.jobs[s.victims[index]].taken_for = s.victims[index], head.job
        clock.evicted += 1
    if not spec_of(s, head.queue).is_strict:
        s.members[head.queue].sticky = head.job


@kernel
def _shares_a_victim(s: Kueue, head: Head) -> bool:
    for index in range(head.first_victim, head.end_victim):
        if s.jobs[s.victims[index]].taken_for != NONE:
            return True
    return False


@kernel
def _still_fits(s: Kueue, head: Head) -> bool:
    _hold_victims(s, head, GIVE)
    does_fit = fits(s, head.queue, False, True)
    _hold_victims(s, head, TAKE)
    return does_fit


@kernel
def _hold_victims(s: Kueue, head: Head, sign: int) -> None:
    for index in range(s.clock.evicted):
        hold(s, s.evicted[index], sign)
    for index in range(head.first_victim, head.end_victim):
        hold(s, s.victims[index], sign)


@kernel
def _book(s: Kueue, head: Head, is_reservation: bool) -> None:
    """Until the cycle ends."""
    for index in range(head.claims):
        claim, booking = s.claims[head.queue][index], s.bookings[s.clock.bookings]
        booking.queue, booking.cell, booking.amount = head.queue, claim.cell, claim.amount
        if is_reservation:
            left = s.tree.quota[head.queue][claim.cell] - s.tree.usage[head.queue][claim.cell]
            most = left + borrowing_limit(s, head.queue, claim.cell) if head.level > 0 else max(left, 0)
            booking.amount = min(claim.amount, most)
        s.clock.bookings += 1
        use(s, booking.queue, booking.cell, booking.amount)


@kernel
def _park_heads(s: Kueue) -> int:
    parked = 0
    for index in range(s.clock.heads):
        head = s.heads[s.order[index]]
        if not _acts(head) and s.jobs[head.job].remembered_in == 0 and not spec_of(s, head.queue).is_strict:
            park(s, s.members[head.queue], head.job)
            parked += 1
    return parked


@kernel
def _carry_out(s: Kueue) -> int:
    """Victims go first: a head may fit only without them."""
    clock = s.clock
    for index in range(clock.bookings):
        use(s, s.bookings[index].queue, s.bookings[index].cell, -s.bookings[index].amount)
    for index in range(clock.evicted):
        job = s.evicted[index]
        taker, s.jobs[job].taken_for = s.jobs[job].taken_for, NONE
        preempt_job(s, job, Reason.PREEMPTED if queue_of(s, job) == queue_of(s, taker) else Reason.RECLAIMED, taker)
    for index in range(clock.admitted):
        dequeue(s, s.admissions[index])
        admit_job(s, s.admissions[index], Reason.NO_REASON)
    return clock.evicted + clock.admitted
