"""The scheduling cycle.

The head of each active queue is nominated against the same usage. The heads are then decided in order, each seeing the
quota that the earlier ones took or reserved. Evictions and admissions take effect when the cycle ends.
"""

from lab.kernel.engine.cluster import GIVE, TAKE
from lab.kernel.engine.watch import PRIME
from lab.kernel.events import Reason
from lab.kernel.jit import NONE, KernelEnum, kernel
from lab.kernel.quotas import Victims
from lab.schedulers.kueue.kernel.controllers import admit_job, preempt_job
from lab.schedulers.kueue.kernel.fair_sharing import run_tournament
from lab.schedulers.kueue.kernel.flavor_assigner import clear_last_assignment, nominate
from lab.schedulers.kueue.kernel.prefilter import job_may_fit_or_preempt, may_fit_or_preempt
from lab.schedulers.kueue.kernel.queue_manager import (
    dequeue,
    goes_before,
    head_of,
    is_prioritized,
    mark_all_inadmissible,
    mark_inadmissible,
)
from lab.schedulers.kueue.kernel.quota_tree import add_job_usage, add_usage, borrowing_limit, fits, queue_of, spec_of
from lab.schedulers.kueue.kernel.state import AssumedUsage, Head, Kueue, Mode, Strategy


class Outcome(KernelEnum):
    SETTLED = 0  # no head is left to try
    IDLE = 1  # no job was admitted, evicted or marked inadmissible
    BUSY = 2


@kernel
def run_cycles(s: Kueue) -> None:
    """Runs cycles until they converge.

    One idle cycle is not enough, since the next may scan other flavors. They end when the scan positions repeat.
    """
    idle = 0
    while idle < len(s.idle_digests):
        outcome = run_cycle(s)
        if outcome == Outcome.SETTLED:
            return
        if outcome == Outcome.BUSY:
            idle = 0
            continue
        s.idle_digests[idle] = _digest_last_assignments(s)
        for earlier in range(idle):
            if s.idle_digests[earlier] == s.idle_digests[idle]:
                return
        idle += 1


@kernel
def _digest_last_assignments(s: Kueue) -> int:
    digest = 0
    for index in range(s.status.heads):
        spec = s.sim.inputs.jobs[s.heads[s.order[index]].job]
        for task in range(spec.first_task, spec.end_task):
            for leader in range(len(s.sim.total)):
                digest = (digest * 100_003 + s.pod_sets.scan_start[task][leader]) % PRIME
    return digest


@kernel
def run_cycle(s: Kueue) -> int:
    if not _take_heads(s):
        return Outcome.SETTLED
    _nominate_heads(s)
    _decide_heads(s)
    marked = _mark_inadmissible_heads(s)
    moved = _apply_decisions(s)
    return Outcome.BUSY if marked + moved > 0 else Outcome.IDLE


@kernel
def _take_heads(s: Kueue) -> bool:
    """Takes the head of each active queue. Returns False if no waiting job can fit or preempt."""
    status, any_passes = s.status, False
    status.heads = 0
    for queue in range(status.quota_nodes):
        if s.quota_nodes[queue].ready > 0 and spec_of(s, queue).is_active:
            passes = may_fit_or_preempt(s, queue)
            s.heads[queue].is_skipped = not passes
            s.order[status.heads], status.heads, any_passes = queue, status.heads + 1, any_passes or passes
    for index in range(status.heads):
        queue = s.order[index]
        if any_passes or s.sim.watch.head.is_on:  # a diagnosis reads the heads
            _take_head(s, queue)
        if not (any_passes or spec_of(s, queue).is_strict):
            mark_all_inadmissible(s, s.quota_nodes[queue])
    return any_passes


@kernel
def _take_head(s: Kueue, queue: int) -> None:
    head = s.heads[queue]
    head.queue, head.job = queue, head_of(s, s.quota_nodes[queue])
    head.mode, head.is_decided = Mode.NO_FIT, False
    may_skip = not _may_reserve(s, head)
    head.is_skipped = may_skip and (head.is_skipped or not job_may_fit_or_preempt(s, queue, head.job))


@kernel
def _nominate_heads(s: Kueue) -> None:
    status = s.status
    status.cycle += 1
    status.victims = status.evicted = status.admitted = status.assumed = 0
    for index in range(status.heads):
        if not s.heads[s.order[index]].is_skipped:
            nominate(s, s.order[index])


@kernel
def _decide_heads(s: Kueue) -> None:
    """Decides the heads in Kueue's order. A fast path skips the ordering if no head can affect another."""
    actor, contenders = NONE, 0
    for index in range(s.status.heads):
        head = s.heads[s.order[index]]
        if _acts(head):
            actor = head.queue
        contenders += _acts(head) or reserves(s, head)
    if not s.sim.settings.fast_paths or (actor != NONE and contenders > 1):
        _decide_in_order(s)
    elif actor != NONE:
        _decide(s, s.heads[actor])


@kernel
def _decide_in_order(s: Kueue) -> None:
    if s.configuration.strategy == Strategy.NONE:
        queue = _first_undecided(s)
        while queue != NONE:
            _decide(s, s.heads[queue])
            queue = _first_undecided(s)
        return
    for index in range(s.status.heads):
        if s.heads[s.order[index]].is_skipped:  # its demand has a say in the tournament
            nominate(s, s.order[index])
    undecided = s.status.heads
    while undecided > 0:
        run_tournament(s)
        for root in range(s.status.quota_nodes):
            if s.quota_nodes[root].parent == NONE and s.searches[root].winner != NONE:
                _decide(s, s.heads[s.searches[root].winner])
                undecided -= 1


@kernel
def _first_undecided(s: Kueue) -> int:
    """The queue of the next head that acts or reserves, or NONE."""
    best = NONE
    for index in range(s.status.heads):
        head = s.heads[s.order[index]]
        is_due = not head.is_decided and (_acts(head) or reserves(s, head))
        if is_due and (best == NONE or _comes_first(s, head, s.heads[best])):
            best = head.queue
    return best


@kernel
def _comes_first(s: Kueue, one: Head, other: Head) -> bool:
    if is_prioritized(s, one) != is_prioritized(s, other):
        return is_prioritized(s, one)
    if one.borrowing_level != other.borrowing_level:
        return one.borrowing_level < other.borrowing_level
    return goes_before(s, one.job, other.job)


@kernel
def _mark_inadmissible_heads(s: Kueue) -> int:
    marked = 0
    for index in range(s.status.heads):
        head = s.heads[s.order[index]]
        if not _acts(head) and s.last_assignment_cycle[head.job] == 0 and not spec_of(s, head.queue).is_strict:
            mark_inadmissible(s, s.quota_nodes[head.queue], head.job)
            marked += 1
    return marked


@kernel
def _acts(head: Head) -> bool:
    """Whether the head fits, or has found victims."""
    return head.mode == Mode.FIT or (head.mode == Mode.PREEMPT and head.end_victim > head.first_victim)


@kernel
def reserves(s: Kueue, head: Head) -> bool:
    """Whether the head keeps quota from the later heads, having found no victims."""
    return head.mode == Mode.PREEMPT and not _acts(head) and _may_reserve(s, head)


@kernel
def _may_reserve(s: Kueue, head: Head) -> bool:
    """A head that can always reclaim later has no need to."""
    return spec_of(s, head.queue).within_cohort != Victims.ANY or is_prioritized(s, head)


@kernel
def _decide(s: Kueue, head: Head) -> None:
    head.is_decided = True
    if reserves(s, head):
        _reserve(s, head)
    elif _acts(head) and not _shares_a_victim(s, head) and _still_fits(s, head):
        for index in range(head.demands):
            _assume(s, head.queue, s.demands[head.queue][index].fr, s.demands[head.queue][index].amount)
        clear_last_assignment(s, head.job)
        if head.mode == Mode.FIT:
            s.admissions[s.status.admitted] = head.job
            s.status.admitted += 1
        else:
            _take_victims(s, head)


@kernel
def _take_victims(s: Kueue, head: Head) -> None:
    status = s.status
    for index in range(head.first_victim, head.end_victim):
        s.evicted[status.evicted], s.jobs[s.victims[index]].preemptor = s.victims[index], head.job
        status.evicted += 1
    if not spec_of(s, head.queue).is_strict:
        s.quota_nodes[head.queue].sticky = head.job
    if s.configuration.prioritizes_preemptors:
        s.quota_nodes[head.queue].preemptor = head.job


@kernel
def _shares_a_victim(s: Kueue, head: Head) -> bool:
    for index in range(head.first_victim, head.end_victim):
        if s.jobs[s.victims[index]].preemptor != NONE:
            return True
    return False


@kernel
def _still_fits(s: Kueue, head: Head) -> bool:
    """Whether the head fits once its victims, and those of the earlier heads, are gone."""
    _add_victim_usage(s, head, GIVE)
    does_fit = fits(s, head.queue, False, True)
    _add_victim_usage(s, head, TAKE)
    return does_fit


@kernel
def _add_victim_usage(s: Kueue, head: Head, sign: int) -> None:
    for index in range(s.status.evicted):
        add_job_usage(s, s.evicted[index], sign)
    for index in range(head.first_victim, head.end_victim):
        add_job_usage(s, s.victims[index], sign)


@kernel
def _reserve(s: Kueue, head: Head) -> None:
    for index in range(head.demands):
        demand = s.demands[head.queue][index]
        left = s.tree.subtree_quota[head.queue][demand.fr] - s.tree.usage[head.queue][demand.fr]
        most = left + borrowing_limit(s, head.queue, demand.fr) if head.borrowing_level > 0 else max(left, 0)
        _assume(s, head.queue, demand.fr, min(demand.amount, most))


@kernel
def _assume(s: Kueue, queue: int, fr: int, amount: int) -> None:
    """Counts the amount as used until the cycle ends."""
    assumed = s.assumed[s.status.assumed]
    assumed.queue, assumed.fr, assumed.amount = queue, fr, amount
    s.status.assumed += 1
    _book(s, assumed, TAKE)


@kernel
def _book(s: Kueue, assumed: AssumedUsage, sign: int) -> None:
    """A queue above its borrowing limit reserves a negative amount, which never reaches its cohort."""
    if assumed.amount >= 0:
        add_usage(s, assumed.queue, assumed.fr, sign * assumed.amount)
    else:
        s.tree.usage[assumed.queue][assumed.fr] += sign * assumed.amount
        s.quota_nodes[assumed.queue].has_share = False


@kernel
def _apply_decisions(s: Kueue) -> int:
    """Evicts and admits, and returns how many jobs that was. Victims go first, since a head may need their quota."""
    status = s.status
    for index in range(status.assumed):
        _book(s, s.assumed[index], GIVE)
    for index in range(status.evicted):
        job = s.evicted[index]
        preemptor, s.jobs[job].preemptor = s.jobs[job].preemptor, NONE
        is_own = queue_of(s, job) == queue_of(s, preemptor)
        preempt_job(s, job, Reason.PREEMPTED if is_own else Reason.RECLAIMED, preemptor)
    for index in range(status.admitted):
        dequeue(s, s.admissions[index])
        admit_job(s, s.admissions[index], Reason.NO_REASON)
    return status.evicted + status.admitted
