"""The search for victims, and its classical form, which is used without fair sharing."""

from lab.kernel.engine.cluster import GIVE, TAKE
from lab.kernel.jit import NEVER, NONE, KernelEnum, kernel
from lab.schedulers.kueue.kernel.candidates import (
    add_source,
    add_victim,
    fill_back,
    first_candidate,
    is_evicted_before,
    is_victim_queue,
    next_candidate,
    restore_victims,
)
from lab.schedulers.kueue.kernel.fair_sharing import search_fairly
from lab.schedulers.kueue.kernel.fast_paths import cannot_reclaim
from lab.schedulers.kueue.kernel.quota_tree import (
    add_job_usage,
    almost_lca,
    exceeds_quota,
    fits,
    fits_in_quota,
    local_available,
    spec_of,
)
from lab.schedulers.kueue.kernel.state import Kueue, Search, Strategy


class Rank(KernelEnum):
    """The groups of candidates, in the order in which they are tried.

    The head has a hierarchical advantage over a queue if it fits in the quota of a subtree that this queue is not in.
    """

    WITH_ADVANTAGE = 1
    WITHOUT_ADVANTAGE = 2
    OWN_QUEUE = 3


@kernel
def search_victims(s: Kueue, row: int) -> bool:
    """Whether preemption can make room for the head.

    If so, the victims are appended to `Kueue.victims`, and their usage stays subtracted until `restore_victims`.
    """
    if s.status.is_livelocked:
        return False
    return _search_classically(s, row) if s.configuration.strategy == Strategy.NONE else search_fairly(s, row)


@kernel
def _search_classically(s: Kueue, row: int) -> bool:
    queue, spec = s.heads[row].queue, spec_of(s, s.heads[row].queue)
    own, fitting_depth = first_candidate(s, row, queue), _depth_within_quota(s, row)
    has_reached_quota, s.status.sources = _has_reached_quota(s, row), 0
    if own != NONE:
        s.searches[queue].rank, s.searches[queue].first = Rank.OWN_QUEUE, own
        add_source(s, queue)
    must_borrow = fitting_depth == 0 and (has_reached_quota or own == NONE)
    ranks = 0 if cannot_reclaim(s, queue, must_borrow) else _classify(s, row, fitting_depth)
    never_borrows = spec.priority_threshold == -NEVER
    if ranks == 0 or (never_borrows and has_reached_quota):
        return _try_candidates(s, row, True)
    borrows_first = not never_borrows or ranks >> Rank.WITH_ADVANTAGE & 1 == 1
    return _try_candidates(s, row, borrows_first) or _try_candidates(s, row, not borrows_first)


@kernel
def _depth_within_quota(s: Kueue, row: int) -> int:
    """The depth of the first quota node, from the head's queue up, whose quota has room for the head; or else 0."""
    quota_node = s.heads[row].queue
    while s.quota_nodes[quota_node].parent != NONE and not _demand_fits_in_quota(s, row, quota_node):
        quota_node = s.quota_nodes[quota_node].parent
    return s.quota_nodes[quota_node].depth


@kernel
def _demand_fits_in_quota(s: Kueue, row: int, quota_node: int) -> bool:
    for index in range(s.heads[row].demands):
        demand, below = s.demands[row][index], s.heads[row].queue
        amount = demand.amount
        while below != quota_node:
            amount, below = max(amount - local_available(s, below, demand.fr), 0), s.quota_nodes[below].parent
        if demand.counts_in_preemption and not fits_in_quota(s, quota_node, demand.fr, amount):
            return False
    return True


@kernel
def _classify(s: Kueue, row: int, fitting_depth: int) -> int:
    """Lists the other queues that have candidates, each with its Rank, and returns the set of those ranks as bits."""
    queue, ranks = s.heads[row].queue, 0
    for other in range(s.status.quota_nodes):
        search = s.searches[other]
        if is_victim_queue(s, queue, other) and _borrows_up_to_lca(s, row, other):
            search.first = first_candidate(s, row, other)
            if search.first != NONE:
                has_advantage = fitting_depth >= s.quota_nodes[almost_lca(s, queue, other)].depth
                search.rank = Rank.WITH_ADVANTAGE if has_advantage else Rank.WITHOUT_ADVANTAGE
                ranks |= 1 << search.rank
                add_source(s, other)
    return ranks


@kernel
def _borrows_up_to_lca(s: Kueue, row: int, quota_node: int) -> bool:
    """Whether the queue borrows, as does each cohort between it and its lowest common ancestor with the head's."""
    lca_child = almost_lca(s, quota_node, s.heads[row].queue)
    while quota_node != lca_child and exceeds_quota(s, row, quota_node, True):
        quota_node = s.quota_nodes[quota_node].parent
    return exceeds_quota(s, row, quota_node, True)


@kernel
def _has_reached_quota(s: Kueue, row: int) -> bool:
    for index in range(s.heads[row].demands):
        demand = s.demands[row][index]
        if demand.needs_preemption and not fits_in_quota(s, s.heads[row].queue, demand.fr, 1):
            return True
    return False


@kernel
def _try_candidates(s: Kueue, row: int, may_borrow: bool) -> bool:
    """Takes victims in order until the head fits. If it never does, it restores them all."""
    first = s.status.victims
    for index in range(s.status.sources):
        search = s.searches[s.sources[index]]
        search.cursor = search.first
    queue = _next_queue(s)
    while queue != NONE:
        search = s.searches[queue]
        job, search.cursor = search.cursor, NONE
        # A queue that fails this test once always will: its usage only falls, and its priorities only rise.
        if search.rank == Rank.OWN_QUEUE or (
            _borrows_up_to_lca(s, row, queue) and _may_preempt(s, row, queue, job, may_borrow)
        ):
            search.cursor = next_candidate(s, row, queue, job)
            add_victim(s, job)
            if fits(s, row, True, may_borrow):
                fill_back(s, row, first, may_borrow)
                return True
        queue = _next_queue(s)
    restore_victims(s, first)
    s.status.victims = first
    return False


@kernel
def _may_preempt(s: Kueue, row: int, queue: int, job: int, may_borrow: bool) -> bool:
    head, priority = s.heads[row], s.sim.inputs.jobs[job].priority
    is_below_threshold = (
        priority < s.sim.inputs.jobs[head.job].priority and priority <= spec_of(s, head.queue).priority_threshold
    )
    if not may_borrow or s.searches[queue].rank == Rank.WITH_ADVANTAGE:
        return True
    return is_below_threshold and not (s.configuration.spares_nominal and _holds_nominal(s, row, queue, job))


@kernel
def _holds_nominal(s: Kueue, row: int, queue: int, job: int) -> bool:
    """Whether the queue would, without the job, be below its quota of something that the job and the head use."""
    holds = False
    for index in range(s.heads[row].demands):
        fr = s.demands[row][index].fr
        usage = s.tree.usage[queue][fr]
        add_job_usage(s, job, GIVE)
        holds |= s.tree.usage[queue][fr] < usage and fits_in_quota(s, queue, fr, 1)
        add_job_usage(s, job, TAKE)
    return holds


@kernel
def _next_queue(s: Kueue) -> int:
    best = NONE
    for index in range(s.status.sources):
        queue = s.sources[index]
        if s.searches[queue].cursor != NONE and (
            best == NONE or _candidate_comes_first(s, s.searches[queue], s.searches[best])
        ):
            best = queue
    return best


@kernel
def _candidate_comes_first(s: Kueue, one: Search, other: Search) -> bool:
    return one.rank < other.rank if one.rank != other.rank else is_evicted_before(s, one.cursor, other.cursor)
