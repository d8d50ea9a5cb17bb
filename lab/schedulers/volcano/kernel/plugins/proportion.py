"""proportion: divides the cluster by the queues' weights, and holds each to its part."""

from lab.kernel.events import Reason
from lab.kernel.jit import Table, kernel
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.plugins import quotas
from lab.schedulers.volcano.kernel.session.resources import (
    ABSENT,
    UNLIMITED,
    at_most,
    capped,
    is_pods,
    is_reached,
    is_within,
    or_zero,
)
from lab.schedulers.volcano.kernel.state import Volcano


@kernel
def set_bounds(s: Volcano) -> None:
    quotas.set_flat_capabilities(s, s.proportion)
    for queue in range(s.cycle.queues):
        for resource in range(len(s.units)):
            real_capability = ABSENT if s.switches.ceiling == Is.RAW else s.proportion.real_capability[queue][resource]
            if s.switches.zero_ceiling and s.switches.ceiling != Is.RAW:
                real_capability = or_zero(real_capability)
            s.water_filling.limits[queue][resource] = capped(UNLIMITED, real_capability)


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
    return quotas.is_open(s, queue) and quotas.has_room(
        s, queue, request, s.proportion.deserved[queue], Reason.DESERVED
    )


@kernel
def is_enqueueable(s: Volcano, queue: int, minimum: Table[int], whole: Table[int]) -> bool:
    return quotas.is_open(s, queue) and quotas.is_under_real_capability(s, s.proportion, queue, minimum, whole)


@kernel
def reclaim_victims(s: Volcano, wanted: Table[int]) -> None:
    quotas.copy_accounts(s)
    for index in range(s.cycle.candidates):
        candidate = s.candidates[index]
        pod = s.pods[candidate.pod]
        queue = s.jobs[pod.job].queue
        candidate.is_offered = _is_above(s, queue) and not quotas.is_guarded(s, queue, wanted)
        if s.switches.victims_keep_guarantee:
            candidate.is_offered &= quotas.keeps_guarantee(s, queue, s.requests[pod.shape])
        if candidate.is_offered:
            quotas.take_from_copy(s, queue, s.requests[pod.shape])


@kernel
def _is_above(s: Volcano, queue: int) -> bool:
    copy, deserved = s.scratch.copies[queue], s.proportion.deserved[queue]
    for resource in range(len(copy)):
        is_ignored = s.switches.victims_ignore_pods and is_pods(s, resource)
        if not (is_ignored or at_most(s, resource, float(copy[resource]), deserved[resource])):
            return True
    return False
