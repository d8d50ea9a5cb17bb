"""The victim search without fair sharing."""

from lab.kernel.jit import NEVER, NONE, KernelEnum, kernel
from lab.kernel.quotas import Victims
from lab.schedulers.kueue.kernel.candidates import (
    first_candidate,
    is_evicted_before,
    is_rival,
    minimise,
    next_candidate,
    put_back,
    take_out,
)
from lab.schedulers.kueue.kernel.demands import fits, is_over
from lab.schedulers.kueue.kernel.quota_tree import is_within, local_available, side_of, spec_of
from lab.schedulers.kueue.kernel.state import Kueue, Search


class Rank(KernelEnum):
    """The classes of candidates, in the order of their use."""

    NO_CANDIDATE = 0
    WITH_ADVANTAGE = 1
    WITHOUT_ADVANTAGE = 2
    OWN_QUEUE = 3


@kernel
def search_classically(s: Kueue, row: int) -> bool:
    """Adds the victims to `Kueue.victims`, and leaves them out of the usage."""
    queue, spec = s.heads[row].queue, spec_of(s, s.heads[row].queue)
    own, reach, never_borrows = first_candidate(s, row, queue), _depth_within_quota(s, row), spec.weak_up_to == -NEVER
    if (
        s.sim.settings.fast_paths
        and own == NONE
        and (spec.within_cohort == Victims.NEVER or (never_borrows and reach == 0))
    ):
        return False
    ranks = _classify(s, row, reach)
    s.searches[queue].rank, s.searches[queue].first = Rank.OWN_QUEUE, own
    if ranks == 0 or (never_borrows and _has_reached_quota(s, row)):
        return _make_pass(s, row, True)
    borrows_first = not never_borrows or ranks >> Rank.WITH_ADVANTAGE & 1 == 1
    return _make_pass(s, row, borrows_first) or _make_pass(s, row, not borrows_first)


@kernel
def _depth_within_quota(s: Kueue, row: int) -> int:
    """That of the lowest member, from the head's queue up, at which its demand is within quota; or the root's."""
    quota_node = s.heads[row].queue
    while s.quota_nodes[quota_node].parent != NONE and not _is_within_quota(s, row, quota_node):
        quota_node = s.quota_nodes[quota_node].parent
    return s.quota_nodes[quota_node].depth


@kernel
def _is_within_quota(s: Kueue, row: int, quota_node: int) -> bool:
    for index in range(s.heads[row].claims):
        claim, below = s.claims[row][index], s.heads[row].queue
        amount = claim.amount
        while below != quota_node:
            amount, below = max(amount - local_available(s, below, claim.fr), 0), s.quota_nodes[below].parent
        if claim.is_searched and not is_within(s, quota_node, claim.fr, amount):
            return False
    return True


@kernel
def _classify(s: Kueue, row: int, reach: int) -> int:
    """Returns a bit for each class that other queues have."""
    queue, ranks = s.heads[row].queue, 0
    for other in range(s.status.quota_nodes):
        search = s.searches[other]
        search.rank = Rank.NO_CANDIDATE
        if is_rival(s, queue, other) and _is_exposed(s, row, other):
            search.first = first_candidate(s, row, other)
            if search.first != NONE:
                has_advantage = reach >= s.quota_nodes[side_of(s, queue, other)].depth
                search.rank = Rank.WITH_ADVANTAGE if has_advantage else Rank.WITHOUT_ADVANTAGE
                ranks |= 1 << search.rank
    return ranks


@kernel
def _is_exposed(s: Kueue, row: int, quota_node: int) -> bool:
    side = side_of(s, quota_node, s.heads[row].queue)
    while quota_node != side and is_over(s, row, quota_node, True):
        quota_node = s.quota_nodes[quota_node].parent
    return is_over(s, row, quota_node, True)


@kernel
def _has_reached_quota(s: Kueue, row: int) -> bool:
    for index in range(s.heads[row].claims):
        claim = s.claims[row][index]
        if claim.is_short and not is_within(s, s.heads[row].queue, claim.fr, 1):
            return True
    return False


@kernel
def _make_pass(s: Kueue, row: int, may_borrow: bool) -> bool:
    first = s.status.victims
    for quota_node in range(s.status.quota_nodes):
        search = s.searches[quota_node]
        search.cursor = NONE if search.rank == Rank.NO_CANDIDATE else search.first
    queue = _next_queue(s)
    while queue != NONE:
        search = s.searches[queue]
        job, search.cursor = search.cursor, NONE
        # A queue that is passed over once is so for good: its usage only falls, and its priorities only rise.
        if search.rank == Rank.OWN_QUEUE or (_is_exposed(s, row, queue) and _may_lose(s, row, queue, job, may_borrow)):
            search.cursor = next_candidate(s, row, queue, job)
            take_out(s, job)
            if fits(s, row, True, may_borrow):
                minimise(s, row, first, may_borrow)
                return True
        queue = _next_queue(s)
    put_back(s, first)
    s.status.victims = first
    return False


@kernel
def _may_lose(s: Kueue, row: int, queue: int, job: int, may_borrow: bool) -> bool:
    head, priority = s.heads[row], s.sim.inputs.jobs[job].priority
    is_weak = priority < s.sim.inputs.jobs[head.job].priority and priority <= spec_of(s, head.queue).weak_up_to
    return not may_borrow or s.searches[queue].rank == Rank.WITH_ADVANTAGE or is_weak


@kernel
def _next_queue(s: Kueue) -> int:
    best = NONE
    for quota_node in range(s.status.quota_nodes):
        if s.searches[quota_node].cursor != NONE and (
            best == NONE or _comes_first(s, s.searches[quota_node], s.searches[best])
        ):
            best = quota_node
    return best


@kernel
def _comes_first(s: Kueue, one: Search, other: Search) -> bool:
    return one.rank < other.rank if one.rank != other.rank else is_evicted_before(s, one.cursor, other.cursor)
