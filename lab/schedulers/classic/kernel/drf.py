"""drf (Ghodsi et al., NSDI 2011): the queue with the least dominant share starts its oldest job."""

from lab.kernel.jit import NONE, kernel
from lab.kernel.placement.gang import might_fit
from lab.kernel.queueing.backlog import begin_search, head_of, next_job_class
from lab.schedulers.classic.kernel.accounting import try_start
from lab.schedulers.classic.kernel.state import Classic

Factors = tuple[int, int, int]

DIGIT_BITS, DIGITS = 16, 4
DIGIT = (1 << DIGIT_BITS) - 1
CLEARLY = 1 + 1e-12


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
    queue = next_job_class(s.placer, s.by_queue, NONE)
    while queue != NONE:
        memo = s.queue_memos[queue]
        if memo.set_aside_at != s.counters.passes and memo.no_room_at != s.counters.releases:
            if s.sim.settings.fast_paths and not might_fit(s.placer, s.sim.cluster, head_of(s.by_queue, queue)):
                memo.no_room_at = s.counters.releases  # it would be set aside at its turn, until room is made
            elif best == NONE or _goes_first(s, queue, best):
                best = queue
        queue = next_job_class(s.placer, s.by_queue, NONE)
    return best


@kernel
def _goes_first(s: Classic, queue: int, other: int) -> bool:
    """The lesser weighted share goes first, and on a tie the queue with the older waiting job."""
    if (_weight(s, queue) == 0) != (_weight(s, other) == 0):  # or else 0 of 0 would tie with every share
        return _weight(s, other) == 0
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


@kernel
def compare_products(left: Factors, right: Factors) -> int:
    """Compares two products that may not fit 64 bits, such as bytes times bytes times a weight. Returns -1, 0 or 1.

    No factor may be negative. Floats decide where they can, and long multiplication does the rest.
    """
    rough_left, rough_right = float(left[0]) * left[1] * left[2], float(right[0]) * right[1] * right[2]
    if rough_left > rough_right * CLEARLY:
        return 1
    if rough_right > rough_left * CLEARLY:
        return -1
    if rough_left == 0 or left == right:
        return 0
    carry, differs = 0, False
    for column in range(3 * DIGITS):
        carry += _column(left, column) - _column(right, column)
        differs |= carry & DIGIT != 0
        carry >>= DIGIT_BITS
    return -1 if carry < 0 else int(differs)


@kernel
def _column(factors: Factors, column: int) -> int:
    total = 0
    for first in range(DIGITS):
        for second in range(DIGITS):
            third = column - first - second
            if 0 <= third < DIGITS:
                total += _digit(factors[0], first) * _digit(factors[1], second) * _digit(factors[2], third)
    return total


@kernel
def _digit(number: int, place: int) -> int:
    return number >> (DIGIT_BITS * place) & DIGIT
