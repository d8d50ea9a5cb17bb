"""The admitted jobs that a head may preempt. Each queue keeps its own in candidate order, so a search lists none."""

from lab.kernel.containers.treap import insert, last_of, previous, remove
from lab.kernel.engine.cluster import GIVE, TAKE
from lab.kernel.jit import NONE, kernel
from lab.kernel.quotas import Victims
from lab.schedulers.kueue.kernel.demands import fits, hold, holds_short_cell
from lab.schedulers.kueue.kernel.quota_tree import queue_of, spec_of
from lab.schedulers.kueue.kernel.state import Kueue

INSTANTS = 2**31


@kernel
def enlist(s: Kueue, job: int) -> None:
    insert(s.admitted, queue_of(s, job), job, s.status.instant - s.sim.inputs.jobs[job].priority * INSTANTS, 0)
    s.quota_nodes[queue_of(s, job)].weakest = last_of(s.admitted, queue_of(s, job))


@kernel
def strike(s: Kueue, job: int) -> None:
    queue = s.quota_nodes[queue_of(s, job)]
    if queue.weakest == job:
        queue.weakest = previous(s.admitted, job)
    remove(s.admitted, queue_of(s, job), job)


@kernel
def weakest_of(s: Kueue, queue: int) -> int:
    """The admitted job that is evicted first, or NONE."""
    return NONE if s.admitted.roots[queue] == NONE else s.quota_nodes[queue].weakest


@kernel
def is_evicted_before(s: Kueue, one: int, other: int) -> bool:
    """Lower priority, then admitted later, then created later."""
    key, other_key = s.admitted.entries[one].key, s.admitted.entries[other].key
    return key > other_key if key != other_key else one > other


@kernel
def first_candidate(s: Kueue, row: int, queue: int) -> int:
    return _from(s, row, queue, weakest_of(s, queue))


@kernel
def next_candidate(s: Kueue, row: int, queue: int, job: int) -> int:
    return _from(s, row, queue, previous(s.admitted, job))


@kernel
def _from(s: Kueue, row: int, queue: int, job: int) -> int:
    head, spec = s.heads[row], spec_of(s, s.heads[row].queue)
    policy, priority = (
        spec.within_queue if queue == head.queue else spec.within_cohort,
        s.sim.inputs.jobs[head.job].priority,
    )
    while job != NONE and may_take(policy, priority, s.sim.inputs.jobs[job].priority):
        is_spared = (
            policy != Victims.ANY and s.sim.inputs.jobs[job].priority == priority and not _is_newer(s, job, head.job)
        )
        if not is_spared and holds_short_cell(s, row, job):
            return job
        job = previous(s.admitted, job)
    return NONE


@kernel
def _is_newer(s: Kueue, admitted: int, waiting: int) -> bool:
    return s.jobs[admitted].age > s.jobs[waiting].age


@kernel
def may_take(policy: int, priority: int, victims_priority: int) -> bool:
    """As far as priority goes."""
    if policy == Victims.LOWER_OR_NEWER_EQUAL_PRIORITY:
        return victims_priority <= priority
    return policy == Victims.ANY or (policy == Victims.LOWER_PRIORITY and victims_priority < priority)


@kernel
def is_rival(s: Kueue, queue: int, other: int) -> bool:
    """Another active queue of the same tree, with admitted jobs."""
    is_kin = other != queue and s.quota_nodes[other].root == s.quota_nodes[queue].root
    return is_kin and s.admitted.roots[other] != NONE and spec_of(s, other).is_active


@kernel
def take_out(s: Kueue, job: int) -> None:
    if s.status.victims == len(s.victims):
        raise OverflowError("events in one instant")
    s.victims[s.status.victims] = job
    s.status.victims += 1
    hold(s, job, GIVE)


@kernel
def put_back(s: Kueue, first: int) -> None:
    for index in range(first, s.status.victims):
        hold(s, s.victims[index], TAKE)


@kernel
def minimise(s: Kueue, row: int, first: int, may_borrow: bool) -> None:
    for index in range(s.status.victims - 2, first - 1, -1):
        hold(s, s.victims[index], TAKE)
        if fits(s, row, True, may_borrow):
            s.status.victims -= 1
            s.victims[index] = s.victims[s.status.victims]
        else:
            hold(s, s.victims[index], GIVE)
