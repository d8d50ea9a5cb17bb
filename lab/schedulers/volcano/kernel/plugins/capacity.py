"""capacity: a queue deserves what the operator wrote, and may borrow up to its real capability.

What it borrows can be reclaimed. With `enableHierarchy`, both amounts come from `queue_tree`.
"""

from lab.kernel.events import Reason
from lab.kernel.jit import NONE, Table, kernel
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.plugins import quotas
from lab.schedulers.volcano.kernel.session.queues import ancestor_at, common_depth
from lab.schedulers.volcano.kernel.session.refusals import deny
from lab.schedulers.volcano.kernel.session.resources import (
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
from lab.schedulers.volcano.kernel.state import Volcano


@kernel
def set_flat_deserved(s: Volcano) -> None:
    for queue in range(s.cycle.queues):
        for resource in range(len(s.units)):
            deserved = capped(s.written.deserved[queue][resource], s.capacity.real_capability[queue][resource])
            if s.switches.cut_to_request:
                deserved = capped(deserved, as_stated(resource, float(s.accounts.request[queue][resource])))
            s.capacity.deserved[queue][resource] = raised(s, resource, deserved, s.written.floor[queue][resource])


@kernel
def queue_order(s: Volcano, one: int, other: int) -> float:
    if s.queues[one].priority != s.queues[other].priority:
        return float(s.queues[other].priority - s.queues[one].priority)
    if s.conf.listed.tree:
        depth = common_depth(s, one, other) + 1
        one, other = ancestor_at(s, one, depth), ancestor_at(s, other, depth)
    if s.switches.no_deserved == Is.ZERO:
        return s.capacity.share[one] - s.capacity.share[other]
    one_has_none, other_has_none = is_empty(s, s.capacity.deserved[one]), is_empty(s, s.capacity.deserved[other])
    order = (1.0 if one_has_none else s.capacity.share[one]) - (1.0 if other_has_none else s.capacity.share[other])
    return order if order != 0 else float(int(one_has_none) - int(other_has_none))


@kernel
def _is_usable(s: Volcano, queue: int) -> bool:
    return deny(s, Reason.QUEUE_TREE, queue) if s.cycle.is_stuck else quotas.is_open(s, queue)


@kernel
def is_allocatable(s: Volcano, queue: int, request: Table[int]) -> bool:
    if not _is_usable(s, queue):
        return False
    while queue != NONE and quotas.has_room(s, queue, request, s.capacity.real_capability[queue], Reason.CEILING):
        queue = s.queues[queue].parent
    return queue == NONE


@kernel
def is_enqueueable(s: Volcano, queue: int, minimum: Table[int], whole: Table[int]) -> bool:
    if not _is_usable(s, queue):
        return False
    while queue != NONE and quotas.is_under_real_capability(s, s.capacity, queue, minimum, whole):
        queue = NONE if s.switches.tree_admission == Is.LEAF else s.queues[queue].parent
    return queue == NONE


@kernel
def may_reclaim(s: Volcano, queue: int, request: Table[int]) -> bool:
    deserved, gate = s.capacity.deserved[queue], s.switches.capacity_gate
    if gate == Is.UNMET:
        return not is_reached(s, deserved, s.accounts.allocated[queue]) or deny(s, Reason.DESERVED, queue)
    if not _is_usable(s, queue):
        return False
    if gate == Is.ALL:
        return quotas.has_room(s, queue, request, deserved, Reason.DESERVED)
    if gate == Is.CEILING and not quotas.has_room(s, queue, request, s.capacity.real_capability[queue], Reason.CEILING):
        return False
    for level in range(_levels_above(s, queue) + 1):
        if _is_under(s, _ancestor(s, queue, level), request):
            return True
    return deny(s, Reason.DESERVED, queue)


@kernel
def _levels_above(s: Volcano, queue: int) -> int:
    """How many of the queue's ancestors are consulted in reclaiming. The root never is."""
    return max(min(s.conf.arguments.ancestor_levels, s.queues[queue].depth - 1), 0)


@kernel
def _ancestor(s: Volcano, queue: int, level: int) -> int:
    return ancestor_at(s, queue, s.queues[queue].depth - level) if level <= _levels_above(s, queue) else NONE


@kernel
def _is_under(s: Volcano, queue: int, request: Table[int]) -> bool:
    is_under = False
    for resource in range(len(request)):
        after, deserved = (
            s.accounts.allocated[queue][resource] + request[resource],
            s.capacity.deserved[queue][resource],
        )
        if request[resource] > 0 and not is_pods(s, resource):
            if at_most(s, resource, float(after), deserved):
                is_under = True
            elif s.switches.claims_within_deserved and is_stated(s, resource, deserved):
                return False
    return is_under


@kernel
def reclaim_victims(s: Volcano, preemptor: int, wanted: Table[int]) -> None:
    quotas.copy_accounts(s)
    for index in range(s.cycle.candidates):
        candidate = s.candidates[index]
        queue, request = s.jobs[s.pods[candidate.pod].job].queue, s.requests[s.pods[candidate.pod].shape]
        if s.cycle.is_stuck or not quotas.keeps_guarantee(s, queue, request):
            candidate.is_offered = False
        elif s.switches.capacity_victims == Is.PER_DIM:
            candidate.is_offered = _is_victim(s, queue, request, preemptor, wanted)
        else:
            candidate.is_offered = _is_above(s, queue) and not quotas.is_guarded(s, queue, wanted)
        if candidate.is_offered:
            for level in range(_levels_above(s, queue) + 1):
                if _ancestor(s, queue, level) != _ancestor(s, preemptor, level):
                    quotas.take_from_copy(s, _ancestor(s, queue, level), request)


@kernel
def _is_above(s: Volcano, queue: int) -> bool:
    for resource in range(len(s.units)):
        copy, deserved = float(s.scratch.copies[queue][resource]), s.capacity.deserved[queue][resource]
        if deserved != ABSENT and not (quotas.holds(s, queue, resource) and at_most(s, resource, copy, deserved)):
            return True
    return False


@kernel
def _is_victim(s: Volcano, queue: int, request: Table[int], preemptor: int, wanted: Table[int]) -> bool:
    if not _compete(s, request, wanted):
        return False
    if not _is_over(s, queue, request):
        if not deserves_none(s, queue, request):
            return False
        if _have_near_ancestor(s, queue, preemptor) and deserves_none(s, preemptor, wanted):
            return False
    for level in range(1, _levels_above(s, queue) + 1):
        ancestor = _ancestor(s, queue, level)
        is_shared = ancestor == _ancestor(s, preemptor, level)
        if not (is_shared or deserves_none(s, ancestor, request) or _is_over(s, ancestor, request)):
            return False
    return True


@kernel
def _compete(s: Volcano, one: Table[int], other: Table[int]) -> bool:
    for resource in range(len(one)):
        if one[resource] > 0 and other[resource] > 0 and not is_pods(s, resource):
            return True
    return False


@kernel
def deserves_none(s: Volcano, queue: int, request: Table[int]) -> bool:
    for resource in range(len(request)):
        if request[resource] > 0 and is_named(s, resource, s.capacity.deserved[queue][resource]):
            return False
    return True


@kernel
def _is_over(s: Volcano, queue: int, request: Table[int]) -> bool:
    for resource in range(len(request)):
        deserved = s.capacity.deserved[queue][resource]
        is_asked = request[resource] > 0 and not is_pods(s, resource)
        if is_asked and is_stated(s, resource, deserved) and float(s.scratch.copies[queue][resource]) > deserved:
            return True
    return False


@kernel
def is_stated(s: Volcano, resource: int, deserved: float) -> bool:
    return deserved != ABSENT if is_scalar(resource) else deserved >= s.epsilon[resource]


@kernel
def _have_near_ancestor(s: Volcano, one: int, other: int) -> bool:
    if s.conf.arguments.ancestor_levels == 0:
        return False
    depth = common_depth(s, one, other)
    return depth > 0 and max(s.queues[one].depth, s.queues[other].depth) - depth <= s.conf.arguments.ancestor_levels
