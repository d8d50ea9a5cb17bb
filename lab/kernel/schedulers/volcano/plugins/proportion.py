"""proportion: divides the cluster by the queues' weights, and holds each to its part."""

from lab.kernel.events import Reason
from lab.kernel.jit import Table, kernel
from lab.kernel.schedulers.volcano.conf import Is
from lab.kernel.schedulers.volcano.plugins.quotas import (
    copy_accounts,
    has_room,
    is_guarded,
    is_open,
    is_under_ceiling,
    set_flat_ceilings,
    take_from_copy,
)
from lab.kernel.schedulers.volcano.session.amounts import (
    ABSENT,
    SMALL_SCALAR,
    UNLIMITED,
    as_stated,
    at_most,
    capped,
    excess,
    has_a_scalar,
    higher,
    is_empty,
    is_reached,
    is_scalar,
    is_within,
    lower,
    or_zero,
    states_a_scalar,
)
from lab.kernel.schedulers.volcano.session.refusals import crash
from lab.kernel.schedulers.volcano.state import Volcano


@kernel
def set_bounds(s: Volcano) -> None:
    set_flat_ceilings(s, s.proportion)
    for queue in range(s.cycle.queues):
        for resource in range(len(s.units)):
            ceiling = ABSENT if s.switches.ceiling == Is.RAW else s.proportion.ceiling[queue][resource]
            s.scratch.limits[queue][resource] = capped(UNLIMITED, ceiling)


@kernel
def divide_cluster(s: Volcano) -> None:
    """The rounds are run as upstream runs them: a closed form would round otherwise, and decide otherwise."""
    scratch = s.scratch
    for resource in range(len(s.units)):
        scratch.remaining[resource] = as_stated(resource, float(s.accounts.total[resource]))
    weights = 0
    for row in range(s.cycle.queues):
        s.queues[row].is_met = s.queues[row].jobs == 0
        weights += 0 if s.queues[row].is_met else s.queues[row].weight
        for resource in range(len(s.units)):
            s.proportion.deserved[row][resource] = as_stated(resource, 0.0)
    while weights > 0:
        for resource in range(len(s.units)):
            scratch.increases[resource] = scratch.decreases[resource] = 0.0
        unmet = 0
        for row in range(s.cycle.queues):
            queue = s.queues[row]
            if not queue.is_met:
                queue.is_met = _give_part(s, row, queue.weight / weights)
                unmet += 0 if queue.is_met else queue.weight
        weights = unmet if _update_remaining(s) else 0


@kernel
def _give_part(s: Volcano, queue: int, part: float) -> bool:
    """Gives the queue its part of what remains, and says whether it is met."""
    loop, drops_zeros = s.switches.deserved_loop, s.switches.zero_scalars == Is.DROPPED
    if loop == Is.FLOOR and not drops_zeros:
        return _cut_and_raise(s, queue, part, False, False)  # spelt out, so that it compiles with no test in it
    if loop == Is.FLOOR or loop == Is.LATE_FLOOR:
        return _cut_and_raise(s, queue, part, loop == Is.LATE_FLOOR, drops_zeros)
    return _cut_if_above(s, queue, part)


@kernel
def _offer(s: Volcano, resource: int, deserved: float, part: float) -> float:
    remaining = s.scratch.remaining[resource]
    return deserved if remaining == ABSENT else or_zero(deserved) + remaining * part


@kernel
def _grant(s: Volcano, deserved: Table[float], resource: int, new: float) -> None:
    change = 0.0 if new == ABSENT else new - or_zero(deserved[resource])
    s.scratch.increases[resource] += higher(change, 0.0)
    if change < 0:
        s.scratch.decreases[resource] -= change
    deserved[resource] = new


@kernel
def _cut_and_raise(s: Volcano, queue: int, part: float, is_late: bool, drops_zeros: bool) -> bool:
    deserved, request, is_enough, is_same = s.proportion.deserved[queue], s.accounts.request[queue], True, True
    limits, floors = s.scratch.limits[queue], s.written.floor[queue]
    for resource in range(len(deserved)):
        asked = float(request[resource])
        cut = lower(_offer(s, resource, deserved[resource], part), lower(asked, limits[resource]))
        new = higher(cut, floors[resource])
        if drops_zeros:
            new = as_stated(resource, new)
        judged = cut if is_late else new
        is_enough &= asked - or_zero(judged) < s.epsilon[resource]
        is_same &= judged == deserved[resource]
        _grant(s, deserved, resource, new)
    return is_enough or is_same


@kernel
def _cut_if_above(s: Volcano, queue: int, part: float) -> bool:
    """With no ceiling and no guarantee."""
    offer, deserved, request = s.scratch.offer, s.proportion.deserved[queue], s.accounts.request[queue]
    for resource in range(len(offer)):
        offer[resource] = _offer(s, resource, deserved[resource], part)
    if s.switches.deserved_loop == Is.ANY_ABOVE:
        is_met = not is_reached(s, offer, request)
    else:
        is_met = _is_all_above(s, offer, request)
    for resource in range(len(offer)):
        is_dropped = is_scalar(resource) and not has_a_scalar(request)
        cut = ABSENT if is_dropped else min(offer[resource], float(request[resource]))
        _grant(s, deserved, resource, cut if is_met else offer[resource])
    return is_met


@kernel
def _is_all_above(s: Volcano, offer: Table[float], request: Table[int]) -> bool:
    comparisons, asks_scalars = s.switches.comparisons, has_a_scalar(request)
    for resource in range(len(offer)):
        if request[resource] > 0 or not is_scalar(resource):
            if not request[resource] < offer[resource]:
                return False
        elif comparisons == Is.SMALL_SCALARS and not asks_scalars and ABSENT < offer[resource] <= SMALL_SCALAR:
            return False
    return asks_scalars or comparisons != Is.NO_SCALARS or states_a_scalar(offer)


@kernel
def _update_remaining(s: Volcano) -> bool:
    """Whether another round follows."""
    scratch, is_same = s.scratch, True
    for resource in range(len(s.units)):
        before, more, less = scratch.remaining[resource], scratch.increases[resource], scratch.decreases[resource]
        if s.switches.remaining == Is.CLAMPED:
            after = excess(resource, or_zero(before) + less, more)
        elif at_most(s, resource, more, before):
            after = before - more + less
        else:
            crash(s, Reason.DESERVED, resource, more, or_zero(before))
            return False
        scratch.remaining[resource], is_same = after, is_same and after == before
    return not (is_same or is_empty(s, scratch.remaining))


@kernel
def queue_order(s: Volcano, one: int, other: int) -> float:
    if s.queues[one].priority != s.queues[other].priority:
        return float(s.queues[other].priority - s.queues[one].priority)
    return s.proportion.share[one] - s.proportion.share[other]


@kernel
def is_overused(s: Volcano, queue: int) -> bool:
    if s.switches.overused == Is.EXCEEDED:
        return not is_within(s, s.accounts.allocated[queue], s.proportion.deserved[queue])
    return is_reached(s, s.proportion.deserved[queue], s.accounts.allocated[queue])


@kernel
def is_allocatable(s: Volcano, queue: int, request: Table[int]) -> bool:
    return is_open(s, queue) and has_room(s, queue, request, s.proportion.deserved[queue], Reason.DESERVED)


@kernel
def is_enqueueable(s: Volcano, queue: int, minimum: Table[int], whole: Table[int]) -> bool:
    return is_open(s, queue) and is_under_ceiling(s, s.proportion, queue, minimum, whole)


@kernel
def offer_to_reclaim(s: Volcano, claimed: Table[int]) -> None:
    copy_accounts(s)
    for index in range(s.cycle.candidates):
        candidate = s.candidates[index]
        pod = s.pods[candidate.pod]
        queue = s.jobs[pod.job].queue
        is_above = not is_within(s, s.scratch.copies[queue], s.proportion.deserved[queue])
        candidate.is_offered = is_above and not is_guarded(s, queue, claimed)
        if candidate.is_offered:
            take_from_copy(s, queue, s.requests[pod.shape])
