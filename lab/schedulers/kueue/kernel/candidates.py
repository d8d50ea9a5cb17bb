"""The admitted jobs that a head may preempt, and the list of victims that both searches build.

Each queue keeps its admitted jobs in the order of eviction, so a search never has to collect or sort them.
"""

from math import inf

from lab.kernel.containers.treap import insert, last_of, previous, remove
from lab.kernel.engine.cluster import GIVE, TAKE
from lab.kernel.jit import NONE, kernel
from lab.kernel.quotas import Victims
from lab.schedulers.kueue.kernel.local_usage import shares_by_usage, weighted_usage
from lab.schedulers.kueue.kernel.quota_tree import add_job_usage, fits, queue_of, spec_of, uses_contested_quota
from lab.schedulers.kueue.kernel.state import Kueue

PRIORITY_STRIDE = 2**31


@kernel
def add_candidate(s: Kueue, job: int) -> None:
    insert(s.admitted, queue_of(s, job), job, s.status.instant - s.sim.inputs.jobs[job].priority * PRIORITY_STRIDE, 0)
    s.quota_nodes[queue_of(s, job)].first_evicted = last_of(s.admitted, queue_of(s, job))


@kernel
def remove_candidate(s: Kueue, job: int) -> None:
    queue = s.quota_nodes[queue_of(s, job)]
    if queue.first_evicted == job:
        queue.first_evicted = previous(s.admitted, job)
    remove(s.admitted, queue_of(s, job), job)


@kernel
def first_to_evict(s: Kueue, queue: int) -> int:
    """The queue's admitted job that is evicted first, or NONE."""
    return NONE if s.admitted.roots[queue] == NONE else s.quota_nodes[queue].first_evicted


@kernel
def is_evicted_before(s: Kueue, one: int, other: int) -> bool:
    """The order of candidates: lower priority first, then the later admission, then the later creation."""
    key, other_key = s.admitted.entries[one].key, s.admitted.entries[other].key
    return key > other_key if key != other_key else one > other


@kernel
def first_candidate(s: Kueue, row: int, queue: int) -> int:
    if shares_by_usage(s, queue):
        return _most_used(s, row, queue, inf, True)
    return _candidate_from(s, row, queue, first_to_evict(s, queue))


@kernel
def next_candidate(s: Kueue, row: int, queue: int, job: int) -> int:
    following = _candidate_from(s, row, queue, previous(s.admitted, job))
    if not shares_by_usage(s, queue):
        return following
    usage = weighted_usage(s, job, s.sim.clock.now)
    while following != NONE and weighted_usage(s, following, s.sim.clock.now) != usage:
        following = _candidate_from(s, row, queue, previous(s.admitted, following))
    return following if following != NONE else _most_used(s, row, queue, usage, False)


@kernel
def _most_used(s: Kueue, row: int, queue: int, ceiling: float, includes_ceiling: bool) -> int:
    """Under admission fair sharing, the first candidate of the LocalQueues that have used most, below a ceiling."""
    found, most, job = NONE, -inf, _candidate_from(s, row, queue, first_to_evict(s, queue))
    while job != NONE:
        usage = weighted_usage(s, job, s.sim.clock.now)
        if usage > most and (includes_ceiling or usage < ceiling):
            found, most = job, usage
        job = _candidate_from(s, row, queue, previous(s.admitted, job))
    return found


@kernel
def _candidate_from(s: Kueue, row: int, queue: int, job: int) -> int:
    head, spec = s.heads[row], spec_of(s, s.heads[row].queue)
    policy = spec.within_queue if queue == head.queue else spec.within_cohort
    priority = s.sim.inputs.jobs[head.job].priority
    while job != NONE and satisfies_policy(policy, priority, s.sim.inputs.jobs[job].priority):
        is_spared = (
            policy != Victims.ANY and s.sim.inputs.jobs[job].priority == priority and not _is_newer(s, job, head.job)
        )
        if not is_spared and uses_contested_quota(s, row, job):
            return job
        job = previous(s.admitted, job)
    return NONE


@kernel
def _is_newer(s: Kueue, admitted: int, waiting: int) -> bool:
    return s.jobs[admitted].timestamp > s.jobs[waiting].timestamp


@kernel
def satisfies_policy(policy: int, priority: int, victims_priority: int) -> bool:
    """Whether the preemption policy allows it, judging by the two priorities alone."""
    if policy == Victims.LOWER_OR_NEWER_EQUAL_PRIORITY:
        return victims_priority <= priority
    return policy == Victims.ANY or (policy == Victims.LOWER_PRIORITY and victims_priority < priority)


@kernel
def is_victim_queue(s: Kueue, queue: int, other: int) -> bool:
    """Whether `other` is another active queue of the same tree, and has admitted jobs."""
    is_in_tree = other != queue and s.quota_nodes[other].root == s.quota_nodes[queue].root
    return is_in_tree and s.admitted.roots[other] != NONE and spec_of(s, other).is_active


@kernel
def add_source(s: Kueue, queue: int) -> None:
    s.sources[s.status.sources] = queue
    s.status.sources += 1


@kernel
def add_victim(s: Kueue, job: int) -> None:
    """Appends the job to the victims, and subtracts its usage."""
    if s.status.victims == len(s.victims):
        raise OverflowError("events in one instant")
    s.victims[s.status.victims] = job
    s.status.victims += 1
    add_job_usage(s, job, GIVE)


@kernel
def restore_victims(s: Kueue, first: int) -> None:
    """Adds the usage of the victims from `first` on back to their queues."""
    for index in range(first, s.status.victims):
        add_job_usage(s, s.victims[index], TAKE)


@kernel
def fill_back(s: Kueue, row: int, first: int, may_borrow: bool) -> None:
    """Spares each victim that the head does not need gone, from the last but one back to the first."""
    for index in range(s.status.victims - 2, first - 1, -1):
        add_job_usage(s, s.victims[index], TAKE)
        if fits(s, row, True, may_borrow):
            s.status.victims -= 1
            s.victims[index] = s.victims[s.status.victims]
        else:
            add_job_usage(s, s.victims[index], GIVE)
