"""The scheduling cycle.

The head of each active queue is nominated against the same usage. The heads are then decided in order, each seeing the
quota that the earlier ones took or reserved. Evictions and admissions take effect when the cycle ends.
"""

from lab.kernel.engine.cluster import GIVE, TAKE
from lab.kernel.engine.watch import PRIME
from lab.kernel.events import Reason
from lab.kernel.jit import NEVER, NONE, KernelEnum, kernel
from lab.kernel.quotas import Victims
from lab.schedulers.kueue.kernel.controllers import admit_job, preempt_job
from lab.schedulers.kueue.kernel.flavor_assigner import (
    assign_at_full_size,
    clear_last_assignment,
    find_borrowing_level,
    nominate,
)
from lab.schedulers.kueue.kernel.head_order import needs_tournament, run_tournament, sort_contenders
from lab.schedulers.kueue.kernel.outlook import cycles_to_skip
from lab.schedulers.kueue.kernel.queue_manager import (
    dequeue,
    head_of,
    is_prioritized,
    mark_inadmissible,
    skip_heads,
)
from lab.schedulers.kueue.kernel.quota_tree import add_job_usage, add_usage, borrowing_limit, fits, queue_of, spec_of
from lab.schedulers.kueue.kernel.state import AssumedUsage, Head, Kueue, Mode, Strategy

WORK_A_HEAD = 8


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
    marked = _take_heads(s)
    s.sim.clock.work += s.status.quota_nodes // 2 + WORK_A_HEAD * s.status.heads
    if s.status.heads == 0:
        return Outcome.SETTLED
    _nominate_heads(s)
    _decide_heads(s)
    marked += _mark_inadmissible_heads(s)
    moved = _apply_decisions(s)
    return Outcome.BUSY if marked + moved > 0 else Outcome.IDLE


@kernel
def _take_heads(s: Kueue) -> int:
    """Takes the head of each active queue.

    A fast path skips the cycles in which no head acts, and the heads that have no effect on this one. It returns how
    many classes that marks inadmissible.
    """
    skipped, marked, s.status.heads = cycles_to_skip(s), 0, 0
    for queue in range(s.status.quota_nodes):
        if s.quota_nodes[queue].ready == 0 or not spec_of(s, queue).is_active:
            continue
        is_due = s.outlooks[queue].due_in == skipped
        is_taken = skipped != NEVER and (is_due or _has_a_say(s, queue))
        marked += skip_heads(s, queue, skipped if is_taken else skipped + 1)
        if is_taken and s.quota_nodes[queue].ready > 0:
            head, s.order[s.status.heads] = s.heads[queue], queue
            head.queue, head.job = queue, head_of(s, queue)
            head.mode, head.is_decided, head.is_skipped = Mode.NO_FIT, False, not is_due
            s.status.heads += 1
    return marked


@kernel
def _has_a_say(s: Kueue, queue: int) -> bool:
    """Whether a head of the queue that does not act might reserve quota, or change the order of the others."""
    may_reserve = spec_of(s, queue).within_cohort != Victims.ANY or s.quota_nodes[queue].preemptor != NONE
    return may_reserve or needs_tournament(s)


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
    if s.sim.settings.fast_paths and not _any_head_acts(s):
        return
    _list_contenders(s)
    if s.sim.settings.fast_paths and s.status.contenders == 1:
        _decide(s, s.heads[s.contenders[0]])
        return
    for index in range(s.status.contenders):
        if s.configuration.strategy == Strategy.NONE or reserves(s, s.heads[s.contenders[index]]):
            find_borrowing_level(s, s.contenders[index])
    if needs_tournament(s):
        _decide_by_tournaments(s)
        return
    sort_contenders(s)
    for index in range(s.status.contenders):
        _decide(s, s.heads[s.contenders[index]])


@kernel
def _any_head_acts(s: Kueue) -> bool:
    for index in range(s.status.heads):
        if _acts(s.heads[s.order[index]]):
            return True
    return False


@kernel
def _list_contenders(s: Kueue) -> None:
    status = s.status
    status.contenders = 0
    for index in range(status.heads):
        head = s.heads[s.order[index]]
        if head.is_skipped and _may_reserve(s, head):
            assign_at_full_size(s, head.queue)
        if _acts(head) or reserves(s, head):
            s.contenders[status.contenders] = head.queue
            status.contenders += 1


@kernel
def _decide_by_tournaments(s: Kueue) -> None:
    for index in range(s.status.heads):
        head = s.heads[s.order[index]]
        if head.is_skipped and not _may_reserve(s, head):  # its demand has a say too
            assign_at_full_size(s, head.queue)
    undecided = s.status.heads
    while undecided > 0:
        run_tournament(s)
        for root in range(s.status.quota_nodes):
            if s.quota_nodes[root].parent == NONE and s.searches[root].winner != NONE:
                _decide(s, s.heads[s.searches[root].winner])
                undecided -= 1


@kernel
def _mark_inadmissible_heads(s: Kueue) -> int:
    marked = 0
    for index in range(s.status.heads):
        head = s.heads[s.order[index]]
        if not _acts(head) and s.last_assignment_cycle[head.job] == 0 and not spec_of(s, head.queue).is_strict:
            mark_inadmissible(s, head.queue, head.job)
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
