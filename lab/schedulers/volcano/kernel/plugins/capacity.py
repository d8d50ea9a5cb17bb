"""capacity: each queue deserves what the operator wrote, may borrow up to its ceiling, and is reclaimed from then."""

from lab.kernel.events import Reason
from lab.kernel.jit import NONE, Table, kernel
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.plugins.quotas import (
    copy_accounts,
    has_room,
    holds,
    is_guarded,
    is_open,
    is_under_ceiling,
    take_from_copy,
)
from lab.schedulers.volcano.kernel.session.amounts import (
    ABSENT,
    as_stated,
    at_most,
    capped,
    is_empty,
    is_named,
    is_pods,
    is_reached,
    is_scalar,
    raised,
)
from lab.schedulers.volcano.kernel.session.queues import ancestor_at, common_depth
from lab.schedulers.volcano.kernel.session.refusals import object_to
from lab.schedulers.volcano.kernel.state import Volcano


@kernel
def set_flat_deserved(s: Volcano) -> None:
    for queue in range(s.cycle.queues):
        for resource in range(len(s.units)):
            deserved = capped(s.written.deserved[queue][resource], s.capacity.ceiling[queue][resource])
            if s.switches.capacity == Is.FLAT:
                deserved = capped(deserved, as_stated(resource, float(s.accounts.request[queue][resource])))
            s.capacity.deserved[queue][resource] = raised(s, resource, deserved, s.written.floor[queue][resource])


@kernel
def queue_order(s: Volcano, one: int, other: int) -> float:
    if s.queues[one].priority != s.queues[other].priority:
        return float(s.queues[other].priority - s.queues[one].priority)
    if s.conf.listed.tree:
        depth = common_depth(s, one, other) + 1
        one, other = ancestor_at(s, one, depth), ancestor_at(s, other, depth)
    if s.switches.capacity != Is.TREE:
        return s.capacity.share[one] - s.capacity.share[other]
    one_is_unowed, other_is_unowed = is_empty(s, s.capacity.deserved[one]), is_empty(s, s.capacity.deserved[other])
    order = (1.0 if one_is_unowed else s.capacity.share[one]) - (1.0 if other_is_unowed else s.capacity.share[other])
    return order if order != 0 else float(int(one_is_unowed) - int(other_is_unowed))


@kernel
def _is_usable(s: Volcano, queue: int) -> bool:
    return object_to(s, Reason.QUEUE_TREE, queue) if s.cycle.is_stuck else is_open(s, queue)


@kernel
def is_allocatable(s: Volcano, queue: int, request: Table[int]) -> bool:
    if not _is_usable(s, queue):
        return False
    while queue != NONE and has_room(s, queue, request, s.capacity.ceiling[queue], Reason.CEILING):
        queue = s.queues[queue].parent
    return queue == NONE


@kernel
def is_enqueueable(s: Volcano, queue: int, minimum: Table[int], whole: Table[int]) -> bool:
    if not _is_usable(s, queue):
        return False
    while queue != NONE and is_under_ceiling(s, s.capacity, queue, minimum, whole):
        queue = s.queues[queue].parent
    return queue == NONE


@kernel
def may_reclaim(s: Volcano, queue: int, request: Table[int]) -> bool:
    deserved = s.capacity.deserved[queue]
    if s.switches.capacity == Is.FLAT:
        return not is_reached(s, deserved, s.accounts.allocated[queue]) or object_to(s, Reason.DESERVED, queue)
    if not _is_usable(s, queue):
        return False
    if s.switches.capacity == Is.TREE_CHECKED:
        return has_room(s, queue, request, deserved, Reason.DESERVED)
    if not has_room(s, queue, request, s.capacity.ceiling[queue], Reason.CEILING):
        return False
    for level in range(_levels_above(s, queue) + 1):
        if _is_under(s, _ancestor(s, queue, level), request):
            return True
    return object_to(s, Reason.DESERVED, queue)


@kernel
def _levels_above(s: Volcano, queue: int) -> int:
    """How many of its ancestors have a say in reclaiming. The root never has."""
    return max(min(s.conf.arguments.ancestor_levels, s.queues[queue].depth - 1), 0)


@kernel
def _ancestor(s: Volcano, queue: int, level: int) -> int:
    return ancestor_at(s, queue, s.queues[queue].depth - level) if level <= _levels_above(s, queue) else NONE


@kernel
def _is_under(s: Volcano, queue: int, request: Table[int]) -> bool:
    for resource in range(len(request)):
        after = float(s.accounts.allocated[queue][resource] + request[resource])
        is_asked = request[resource] > 0 and not is_pods(s, resource)
        if is_asked and at_most(s, resource, after, s.capacity.deserved[queue][resource]):
            return True
    return False


@kernel
def offer_to_reclaim(s: Volcano, claimant: int, claimed: Table[int]) -> None:
    copy_accounts(s)
    for index in range(s.cycle.candidates):
        candidate = s.candidates[index]
        queue, request = s.jobs[s.pods[candidate.pod].job].queue, s.requests[s.pods[candidate.pod].shape]
        if s.cycle.is_stuck or not _keeps_guarantee(s, queue, request):
            candidate.is_offered = False
        elif s.switches.capacity == Is.TREE:
            candidate.is_offered = _is_victim(s, queue, request, claimant, claimed)
        else:
            candidate.is_offered = _is_above(s, queue) and not is_guarded(s, queue, claimed)
        for level in range(_levels_above(s, queue) + 1 if candidate.is_offered else 0):
            if _ancestor(s, queue, level) != _ancestor(s, claimant, level):
                take_from_copy(s, _ancestor(s, queue, level), request)


@kernel
def _keeps_guarantee(s: Volcano, queue: int, request: Table[int]) -> bool:
    for resource in range(len(request)):
        left = float(s.scratch.copies[queue][resource] - request[resource])
        if not at_most(s, resource, float(s.written.guarantee[queue][resource]), left):
            return False
    return True


@kernel
def _is_above(s: Volcano, queue: int) -> bool:
    for resource in range(len(s.units)):
        copy, deserved = float(s.scratch.copies[queue][resource]), s.capacity.deserved[queue][resource]
        if deserved != ABSENT and not (holds(s, queue, resource) and at_most(s, resource, copy, deserved)):
            return True
    return False


@kernel
def _is_victim(s: Volcano, queue: int, request: Table[int], claimant: int, claimed: Table[int]) -> bool:
    if not _compete(s, request, claimed):
        return False
    if not _is_over(s, queue, request):
        if not _is_unowed(s, queue, request):
            return False
        if _are_kin(s, queue, claimant) and _is_unowed(s, claimant, claimed):
            return False
    for level in range(1, _levels_above(s, queue) + 1):
        ancestor = _ancestor(s, queue, level)
        is_shared = ancestor == _ancestor(s, claimant, level)
        if not (is_shared or _is_unowed(s, ancestor, request) or _is_over(s, ancestor, request)):
            return False
    return True


@kernel
def _compete(s: Volcano, one: Table[int], other: Table[int]) -> bool:
    for resource in range(len(one)):
        if one[resource] > 0 and other[resource] > 0 and not is_pods(s, resource):
            return True
    return False


@kernel
def _is_unowed(s: Volcano, queue: int, request: Table[int]) -> bool:
    for resource in range(len(request)):
        if request[resource] > 0 and is_named(s, resource, s.capacity.deserved[queue][resource]):
            return False
    return True


@kernel
def _is_over(s: Volcano, queue: int, request: Table[int]) -> bool:
    for resource in range(len(request)):
        deserved = s.capacity.deserved[queue][resource]
        is_stated = deserved != ABSENT if is_scalar(resource) else deserved >= s.epsilon[resource]
        is_asked = request[resource] > 0 and not is_pods(s, resource)
        if is_asked and is_stated and float(s.scratch.copies[queue][resource]) > deserved:
            return True
    return False


@kernel
def _are_kin(s: Volcano, one: int, other: int) -> bool:
    if s.conf.arguments.ancestor_levels == 0:
        return False
    depth = common_depth(s, one, other)
    return depth > 0 and max(s.queues[one].depth, s.queues[other].depth) - depth <= s.conf.arguments.ancestor_levels
