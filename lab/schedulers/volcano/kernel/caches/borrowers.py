"""Knows which queues reclaim can take from, and when their victims may have changed. Its record is `Borrowers`.

What a queue deserves moves with every job, and mostly too little to change a victim. So each comparison that the plugin
makes narrows the queue's *margins*. The `epoch` rises when a queue leaves them, or begins to borrow.
"""

from lab.kernel.jit import NEVER, Table, kernel
from lab.schedulers.volcano.kernel.conf import Is, Plugin
from lab.schedulers.volcano.kernel.eviction_state import Borrowing
from lab.schedulers.volcano.kernel.plugins import capacity, quotas
from lab.schedulers.volcano.kernel.session.resources import ABSENT, at_most, is_pods, is_scalar, lower, or_zero
from lab.schedulers.volcano.kernel.state import Volcano

MOST_EXACT = 2**53  # beyond this, the plugins' floats skip whole numbers


@kernel
def refresh(s: Volcano) -> None:
    """Call this between turns, once the victim index is up to date."""
    head, changes = s.evictions.borrowers.head, s.evictions.node_log.head.changes
    if head.plugin == Plugin.END or (head.cycle == s.cycle.number and head.changes == changes):
        return
    has_changed = head.is_stuck != s.cycle.is_stuck
    head.cycle, head.changes, head.is_stuck = s.cycle.number, changes, s.cycle.is_stuck
    for queue in range(s.cycle.queues):
        borrower = s.evictions.borrowers.queues[queue]
        if borrower.kind != Borrowing.NO or borrower.watched_in == head.epoch or not _is_well_within(s, queue):
            has_changed |= _measure(s, queue)
    head.epoch += has_changed


@kernel
def _is_well_within(s: Volcano, queue: int) -> bool:
    is_capacity = s.evictions.borrowers.head.plugin == Plugin.CAPACITY
    allocated, deserved = s.accounts.allocated[queue], (s.capacity if is_capacity else s.proportion).deserved[queue]
    is_within = not is_capacity or s.switches.capacity_victims == Is.PER_DIM
    for resource in range(len(allocated)):
        is_within &= (float(allocated[resource]) <= or_zero(deserved[resource])) | (
            is_capacity and not capacity.is_stated(s, resource, deserved[resource])
        )
    return is_within


@kernel
def _measure(s: Volcano, queue: int) -> bool:
    """Returns whether the queue may now offer other victims."""
    borrowers, kind, has_left = s.evictions.borrowers, int(Borrowing.NO), False
    borrower = borrowers.queues[queue]
    minds_lack = borrowers.head.plugin == Plugin.CAPACITY and s.switches.capacity_victims == Is.ABOVE
    for resource in range(len(s.units)):
        margin, allocated = borrowers.margins[queue][resource], s.accounts.allocated[queue][resource]
        margin.limit, margin.allocated = _limit(s, queue, resource), allocated
        has_left |= not margin.least_excess <= allocated - margin.limit <= margin.most_excess
        has_left |= not margin.least_allocated <= allocated < MOST_EXACT
        if minds_lack and allocated == 0 and margin.limit != NEVER and is_scalar(resource):
            kind = Borrowing.LACKING
        elif allocated > margin.limit:
            kind = max(kind, Borrowing.ABOVE)
    has_begun = kind != borrower.kind and kind != Borrowing.NO
    if (kind == Borrowing.NO) != (borrower.kind == Borrowing.NO):
        _count_gpus(s, queue, 1 if has_begun else -1)
    borrower.kind = kind
    return has_begun or (has_left and borrower.watched_in == borrowers.head.epoch)


@kernel
def _limit(s: Volcano, queue: int, resource: int) -> int:
    if s.evictions.borrowers.head.plugin == Plugin.PROPORTION:
        deserved = s.proportion.deserved[queue][resource]
        if s.switches.victims_ignore_pods and is_pods(s, resource):
            return NEVER
    else:
        deserved = s.capacity.deserved[queue][resource]
        if s.switches.capacity_victims == Is.PER_DIM:
            counts = capacity.is_stated(s, resource, deserved) and not is_pods(s, resource)
            return int(lower(deserved, float(MOST_EXACT))) if counts else NEVER
        if deserved == ABSENT:
            return NEVER
    whole = int(lower(or_zero(deserved), float(MOST_EXACT)))
    return whole + at_most(s, resource, float(whole + 1), deserved)


@kernel
def _count_gpus(s: Volcano, queue: int, sign: int) -> None:
    reclaimable, gpus = s.evictions.victim_index.reclaimable_gpus, s.evictions.victim_index.gpus[queue]
    for node in range(s.sim.clock.nodes):
        reclaimable[node] += sign * gpus[node]


@kernel
def did_borrow(s: Volcano, queue: int) -> bool:
    """When the turn began."""
    return s.evictions.borrowers.queues[queue].kind != Borrowing.NO


@kernel
def borrows(s: Volcano, queue: int) -> bool:
    """After the evictions of the turn so far."""
    kind, allocated = s.evictions.borrowers.queues[queue].kind, s.accounts.allocated[queue]
    if kind != Borrowing.ABOVE:
        return kind == Borrowing.LACKING
    for resource in range(len(allocated)):
        if allocated[resource] > s.evictions.borrowers.margins[queue][resource].limit:
            return True
    _narrow(s, queue, allocated)
    return False


@kernel
def holds_undeserved(s: Volcano, queue: int, request: Table[int]) -> bool:
    """Whether capacity can offer a pod with this request, however little its queue has."""
    is_capacity = s.evictions.borrowers.head.plugin == Plugin.CAPACITY
    return is_capacity and s.switches.capacity_victims == Is.PER_DIM and capacity.deserves_none(s, queue, request)


@kernel
def watch_offers(s: Volcano, wanted: Table[int]) -> bool:
    """Narrows the margins by the offers that the plugin has just made. Returns False if they do not settle those."""
    quotas.copy_accounts(s)
    for index in range(s.cycle.candidates):
        pod = s.pods[s.candidates[index].pod]
        queue, request = s.jobs[pod.job].queue, s.requests[pod.shape]
        may_be_offered = did_borrow(s, queue) or holds_undeserved(s, queue, request)
        if may_be_offered and not _watch_candidate(s, queue, request, wanted):
            return False
        if s.candidates[index].is_offered:
            quotas.take_from_copy(s, queue, request)
    return True


@kernel
def _watch_candidate(s: Volcano, queue: int, request: Table[int], wanted: Table[int]) -> bool:
    """Returns False if a guarantee or a guard may have spared it."""
    left, is_guarded = s.scratch.copies[queue], s.switches.share_victims == Is.GUARDED
    if not did_borrow(s, queue):  # so no amount matters, but for its guarantee
        return not _has_guarantee(s, queue)
    _narrow(s, queue, left)
    for resource in range(len(left)):
        margin = s.evictions.borrowers.margins[queue][resource]
        needed = max(request[resource] + s.written.guarantee[queue][resource], wanted[resource] * is_guarded)
        if left[resource] < needed:
            return False
        margin.least_allocated = max(margin.least_allocated, margin.allocated - left[resource] + needed)
    return s.evictions.borrowers.queues[queue].kind != Borrowing.LACKING


@kernel
def _has_guarantee(s: Volcano, queue: int) -> bool:
    for resource in range(len(s.units)):
        if s.written.guarantee[queue][resource] > 0:
            return True
    return False


@kernel
def _narrow(s: Volcano, queue: int, left: Table[int]) -> None:
    """Keeps what is left of the queue on the same side of each limit."""
    borrowers = s.evictions.borrowers
    is_new = borrowers.queues[queue].watched_in != borrowers.head.epoch
    borrowers.queues[queue].watched_in = borrowers.head.epoch
    for resource in range(len(left)):
        margin = borrowers.margins[queue][resource]
        taken = margin.allocated - left[resource]
        if is_new:
            margin.least_excess, margin.most_excess, margin.least_allocated = -NEVER, NEVER, 0
        if left[resource] > margin.limit:
            margin.least_excess = max(margin.least_excess, taken + 1)
        else:
            margin.most_excess = min(margin.most_excess, taken)
