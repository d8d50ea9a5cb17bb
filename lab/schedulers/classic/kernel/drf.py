"""drf (Ghodsi et al., NSDI 2011): the queue with the least dominant share starts its oldest job."""

from lab.kernel.jit import NONE, kernel
from lab.kernel.placement.gang import might_fit
from lab.kernel.queueing.backlog import begin_search, head_of, next_job_class
from lab.schedulers.classic.kernel.books import try_start
from lab.schedulers.classic.kernel.exact import compare_products
from lab.schedulers.classic.kernel.state import Classic


@kernel
def drf_pass(s: Classic) -> None:
    queue = _neediest_queue(s)
    while queue != NONE:
        if not try_start(s, head_of(s.by_queue, queue)):
            s.queue_memos[queue].set_aside_at = s.counters.passes
        queue = _neediest_queue(s)


@kernel
def _neediest_queue(s: Classic) -> int:
    best = NONE
    begin_search(s.by_queue)
    queue = next_job_class(s.placer, s.by_queue, s.bounds, NONE)
    while queue != NONE:
        memo = s.queue_memos[queue]
        if memo.set_aside_at != s.counters.passes and memo.no_room_at != s.counters.releases:
            if s.sim.settings.fast_paths and not might_fit(s.placer, s.sim.cluster, head_of(s.by_queue, queue)):
                memo.no_room_at = s.counters.releases  # it would be set aside at its turn, until room is made
            elif best == NONE or _goes_first(s, queue, best):
                best = queue
        queue = next_job_class(s.placer, s.by_queue, s.bounds, NONE)
    return best


@kernel
def _goes_first(s: Classic, queue: int, other: int) -> bool:
    """The lesser share, held / total / weight; then the older waiting job."""
    held, total = _dominant_share(s, queue)
    other_held, other_total = _dominant_share(s, other)
    order = compare_products((held, other_total, _weight(s, other)), (other_held, total, _weight(s, queue)))
    return order < 0 or (order == 0 and head_of(s.by_queue, queue) < head_of(s.by_queue, other))


@kernel
def _dominant_share(s: Classic, queue: int) -> tuple[int, int]:
    usage, totals = s.sim.cluster.usage[queue], s.sim.total
    held, total = 0, 1
    for resource in range(len(totals)):
        counts = totals[resource] > 0 and s.sim.inputs.divisible[resource]
        if counts and compare_products((usage[resource], total, 1), (held, totals[resource], 1)) > 0:
            held, total = usage[resource], totals[resource]
    return held, total


@kernel
def _weight(s: Classic, queue: int) -> int:
    return s.sim.inputs.queues[s.sim.queues[queue].spec].weight
