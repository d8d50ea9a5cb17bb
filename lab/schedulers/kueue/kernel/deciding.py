"""What becomes of one nominated head, on the cycle's working copy of the usage."""

from lab.kernel.engine.cluster import GIVE, TAKE
from lab.kernel.jit import NONE, kernel
from lab.kernel.quotas import Victims
from lab.schedulers.kueue.kernel.demands import fits, hold
from lab.schedulers.kueue.kernel.nomination import erase_memory
from lab.schedulers.kueue.kernel.quota_tree import borrowing_limit, spec_of, use
from lab.schedulers.kueue.kernel.state import Head, Kueue, Mode


@kernel
def acts(head: Head) -> bool:
    return head.mode == Mode.FIT or (head.mode == Mode.PREEMPT and head.end_victim > head.first_victim)


@kernel
def reserves(s: Kueue, head: Head) -> bool:
    return head.mode == Mode.PREEMPT and not acts(head) and spec_of(s, head.queue).within_cohort != Victims.ANY


@kernel
def decide(s: Kueue, head: Head) -> None:
    head.is_decided = True
    if reserves(s, head):
        _reserve(s, head)
    elif acts(head) and not _shares_a_victim(s, head) and _still_fits(s, head):
        for index in range(head.claims):
            _book(s, head.queue, s.claims[head.queue][index].fr, s.claims[head.queue][index].amount)
        erase_memory(s, head.job)
        if head.mode == Mode.FIT:
            s.admissions[s.status.admitted] = head.job
            s.status.admitted += 1
        else:
            _take_victims(s, head)


@kernel
def _take_victims(s: Kueue, head: Head) -> None:
    status = s.status
    for index in range(head.first_victim, head.end_victim):
        s.evicted[status.evicted], s.jobs[s.victims[index]].taken_for = s.victims[index], head.job
        status.evicted += 1
    if not spec_of(s, head.queue).is_strict:
        s.quota_nodes[head.queue].sticky = head.job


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
    for index in range(s.status.evicted):
        hold(s, s.evicted[index], sign)
    for index in range(head.first_victim, head.end_victim):
        hold(s, s.victims[index], sign)


@kernel
def _reserve(s: Kueue, head: Head) -> None:
    for index in range(head.claims):
        claim = s.claims[head.queue][index]
        left = s.tree.subtree_quota[head.queue][claim.fr] - s.tree.usage[head.queue][claim.fr]
        most = left + borrowing_limit(s, head.queue, claim.fr) if head.level > 0 else max(left, 0)
        _book(s, head.queue, claim.fr, min(claim.amount, most))


@kernel
def _book(s: Kueue, queue: int, fr: int, amount: int) -> None:
    """Until the cycle ends."""
    booking = s.bookings[s.status.bookings]
    booking.queue, booking.fr, booking.amount = queue, fr, amount
    s.status.bookings += 1
    use(s, queue, fr, amount)
