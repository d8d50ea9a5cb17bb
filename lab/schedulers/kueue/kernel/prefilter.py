"""Fast path: a test that rules out a request, and with it every larger one of no higher priority.

A job *acts* if it fits or finds victims. It must then be within one of two limits for each resource: what it can have
without the borrowers' jobs, or what it can have with them. A wrong "maybe" only costs time; a wrong "no" would change a
decision. Each "no" notes in the queue's Outlook what would have to change to end it.
"""

from math import inf

from lab.kernel.jit import NEVER, NONE, Table, kernel
from lab.kernel.quotas import Victims
from lab.schedulers.kueue.kernel.fast_paths import may_keep_share
from lab.schedulers.kueue.kernel.quota_tree import (
    available,
    borrows,
    local_available,
    passed_up,
    preempts_while_borrowing,
    ratio_of,
    share,
    spec_of,
    weighted,
)
from lab.schedulers.kueue.kernel.state import Kueue, Limit, Strategy


@kernel
def begin_tests(s: Kueue, queue: int) -> None:
    """Finds the queue's limits at the present usage. Each of its resources must have at most one flavor."""
    quotas, spec, resources = s.sim.inputs.quotas, s.quota_nodes[queue].spec, len(s.sim.total)
    for resource in range(resources):
        limit, leader = s.limits[resource], quotas.leaders[spec][resource]
        if leader == NONE or resource == s.status.pods:  # the victim search leaves the count of pods out
            limit.fr, limit.ceiling = NONE, NEVER if resource == s.status.pods else 0
        else:
            limit.fr = quotas.choices[spec * resources + leader][0] * resources + resource
            _set_limit(s, queue, limit)
    for fr in range(len(s.blocking_usage[queue])):
        s.blocking_usage[queue][fr] = -1
    s.outlooks[queue].lowest_share = inf


@kernel
def _set_limit(s: Kueue, queue: int, limit: Limit) -> None:
    fr, tree, depth = limit.fr, s.tree, s.quota_nodes[queue].depth
    nominal, limit.ceiling = tree.subtree_quota[queue][fr], tree.potential_available[queue][fr]
    limit.available = limit.assured = available(s, queue, fr)
    limit.by_preemption = limit.ceiling if depth > 1 or preempts_while_borrowing(s, queue) else nominal
    limit.with_borrowers = NEVER
    if s.configuration.strategy != Strategy.NONE:
        if _reclaims(s, queue):
            limit.assured = max(limit.available, nominal - tree.usage[queue][fr])
    elif spec_of(s, queue).priority_threshold == -NEVER:
        limit.with_borrowers = _unused_quota(s, queue, fr)


@kernel
def _reclaims(s: Kueue, queue: int) -> bool:
    has_cohort = s.quota_nodes[queue].parent != NONE
    return has_cohort and spec_of(s, queue).within_cohort != Victims.NEVER and not s.status.is_livelocked


@kernel
def _unused_quota(s: Kueue, quota_node: int, fr: int) -> int:
    """The most that fits in the quota of the queue, or of one of its cohorts below the root."""
    most, below = -NEVER, 0
    while s.quota_nodes[quota_node].parent != NONE:
        most = max(most, below + s.tree.subtree_quota[quota_node][fr] - s.tree.usage[quota_node][fr])
        below, quota_node = below + local_available(s, quota_node, fr), s.quota_nodes[quota_node].parent
    return most


@kernel
def may_act(s: Kueue, queue: int, request: Table[int], evictable: Table[int]) -> bool:
    """`evictable` is what the job could take from the other jobs of its queue."""
    for resource in range(len(request)):
        limit = s.limits[resource]
        if request[resource] > limit.ceiling:
            return False
        if limit.fr == NONE:
            continue
        most = max(limit.assured, min(limit.by_preemption, limit.available + evictable[limit.fr]))
        if request[resource] > most:
            blocking = s.tree.usage[s.quota_nodes[queue].root][limit.fr] - (request[resource] - most)
            s.blocking_usage[queue][limit.fr] = max(s.blocking_usage[queue][limit.fr], blocking)
            return _reclaims(s, queue) and _may_reclaim(s, queue, request, evictable)
    return True


@kernel
def _may_reclaim(s: Kueue, queue: int, request: Table[int], evictable: Table[int]) -> bool:
    if s.configuration.strategy != Strategy.NONE:
        return _may_win_on_share(s, queue, request, evictable)
    for resource in range(len(request)):
        limit = s.limits[resource]
        if limit.fr != NONE and request[resource] > max(limit.with_borrowers + evictable[limit.fr], 0):
            return False
    return True


@kernel
def _may_win_on_share(s: Kueue, queue: int, request: Table[int], evictable: Table[int]) -> bool:
    subtree, outlook = queue, s.outlooks[queue]
    while s.quota_nodes[subtree].parent != NONE:
        lowest = _lowest_share(s, queue, subtree, request, evictable)
        subtree, outlook.lowest_share = s.quota_nodes[subtree].parent, min(outlook.lowest_share, lowest)
        if may_beat_a_child(s, subtree, lowest):
            return True
    return False


@kernel
def _lowest_share(s: Kueue, queue: int, subtree: int, request: Table[int], evictable: Table[int]) -> float:
    """The least share that the subtree can have with the request added to the queue."""
    ratio = 0.0
    for resource in range(len(request)):
        fr, below = s.limits[resource].fr, queue
        if fr != NONE:
            amount = request[resource] - evictable[fr]
            while below != subtree:
                amount, below = passed_up(s, below, fr, amount), s.quota_nodes[below].parent
            borrowed = s.tree.usage[subtree][fr] + amount - s.tree.subtree_quota[subtree][fr]
            ratio = max(ratio, ratio_of(s, subtree, resource, borrowed))
    return weighted(s, subtree, ratio)


@kernel
def may_beat_a_child(s: Kueue, cohort: int, preemptor_share: float) -> bool:
    """Whether a strategy might let a subtree with this share preempt in one of the cohort's children."""
    top = s.top_shares[cohort]
    if top.found_at != s.status.version:
        _find_top_share(s, cohort)
    return preemptor_share < top.share or (preemptor_share == top.share and top.may_stay)


@kernel
def _find_top_share(s: Kueue, cohort: int) -> None:
    top, child = s.top_shares[cohort], s.quota_nodes[cohort].first_child
    top.found_at, top.share, top.may_stay = s.status.version, -1.0, False
    while child != NONE:
        theirs, spec = share(s, child), spec_of(s, child)
        if theirs >= top.share and borrows(s, child) and (spec.is_active or not spec.is_queue):
            top.may_stay = (top.may_stay and theirs == top.share) or not spec.is_queue or may_keep_share(s, child)
            top.share = theirs
        child = s.quota_nodes[child].next_sibling
