"""What proportion and capacity share: real capabilities, the admission of a job, and the quota test for one pod."""

from lab.kernel.events import Reason
from lab.kernel.jit import NONE, Table, kernel
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.session.refusals import crash, deny, deny_amount
from lab.schedulers.volcano.kernel.session.resources import (
    ABSENT,
    UNLIMITED,
    as_stated,
    at_most,
    capped,
    excess,
    is_pods,
    is_scalar,
    or_zero,
    plus,
)
from lab.schedulers.volcano.kernel.state import Quota, Status, Volcano


@kernel
def set_flat_capabilities(s: Volcano, quota: Quota) -> None:
    for resource in range(len(s.units)):
        guaranteed, total = 0, as_stated(resource, float(s.accounts.total[resource]))
        for queue in range(s.cycle.queues):
            guaranteed += s.written.guarantee[queue][resource]
        s.scratch.guarantees[len(s.queues)][resource] = guaranteed
        is_strict = s.switches.remaining == Is.STRICT
        spare = total - guaranteed if is_strict else excess(resource, total, float(guaranteed))
        for queue in range(s.cycle.queues):
            most = plus(spare, s.written.floor[queue][resource])
            quota.real_capability[queue][resource] = _real_capability(s, queue, resource, most)


@kernel
def _real_capability(s: Volcano, queue: int, resource: int, most: float) -> float:
    capability = s.written.capability[queue][resource]
    if s.switches.ceiling == Is.RAW:
        return or_zero(capability) if s.queues[queue].has_capability else UNLIMITED
    if not is_scalar(resource):
        return min(most, capability) if capability > 0 else most
    if s.switches.ceiling == Is.MIN_ZERO and s.queues[queue].has_capability:
        return min(most, or_zero(capability)) if s.queues[queue].caps_a_scalar else ABSENT
    return capped(most, capability)


@kernel
def assert_accounts(s: Volcano) -> None:
    """Crashes if a subtraction that either plugin makes when a cycle opens would go below 0."""
    is_strict = s.switches.remaining == Is.STRICT and not s.conf.listed.tree
    for resource in range(len(s.units)):
        guaranteed, total = float(s.scratch.guarantees[len(s.queues)][resource]), float(s.accounts.total[resource])
        if is_strict and not at_most(s, resource, guaranteed, total):
            crash(s, Reason.GUARANTEES, resource, guaranteed, total)
        if s.accounts.overdrawn[resource] > 0:
            crash(s, Reason.ELASTIC, resource, float(s.accounts.overdrawn[resource]), 0.0)


@kernel
def is_under_real_capability(s: Volcano, quota: Quota, queue: int, minimum: Table[int], whole: Table[int]) -> bool:
    """Whether a job may be admitted. If several resources refuse it, the refusal names one that the job asks for."""
    is_under = True
    if s.switches.remaining != Is.CLAMPED and s.cycle.has_evicted:
        for resource in range(len(minimum)):
            elastic, left = s.accounts.elastic[queue][resource], minimum[resource] + taken(s, quota, queue, resource)
            if left < 0:  # `elastic` is as the cycle opened, and the pods behind it are gone
                crash(s, Reason.ELASTIC, resource, float(elastic), float(left + elastic))
    for resource in range(len(minimum)):
        used, real_capability = taken(s, quota, queue, resource), quota.real_capability[queue][resource]
        is_unlimited = real_capability == ABSENT and s.switches.admit_dims == Is.ALL
        if not is_unlimited and not is_admissible(s, resource, minimum[resource], used, real_capability):
            room = or_zero(real_capability) - used
            is_under = deny_amount(s, Reason.CEILING, queue, resource, minimum[resource], room)
            if whole[resource] > 0:
                break
    return is_under


@kernel
def taken(s: Volcano, quota: Quota, queue: int, resource: int) -> int:
    inqueue = s.accounts.inqueue[queue][resource] + quota.enqueued[queue][resource]
    return s.accounts.allocated[queue][resource] + inqueue - s.accounts.elastic[queue][resource]


@kernel
def is_admissible(s: Volcano, resource: int, asked: int, used: int, limit: float) -> bool:
    if s.switches.admit_dims == Is.ALL:
        return at_most(s, resource, as_stated(resource, float(asked + used)), limit)
    return asked == 0 or float(asked + used) <= or_zero(limit) or is_pods(s, resource)


@kernel
def counts_admissions(s: Volcano, queue: int) -> bool:
    return s.switches.count_inqueue != Is.NO and (s.switches.ceiling != Is.RAW or s.queues[queue].has_capability)


@kernel
def count_admission(s: Volcano, quota: Quota, queue: int, minimum: Table[int]) -> None:
    s.cycle.has_enqueued = s.queues[queue].has_enqueued = True
    for resource in range(len(minimum)):
        quota.enqueued[queue][resource] += minimum[resource]


@kernel
def is_open(s: Volcano, queue: int) -> bool:
    return s.queues[queue].is_open or deny(s, Reason.QUEUE_CLOSED, queue)


@kernel
def has_room(s: Volcano, queue: int, request: Table[int], limits: Table[float], rule: int) -> bool:
    allocated = s.accounts.allocated[queue]
    for resource in range(len(request)):
        asked, limit = request[resource], or_zero(limits[resource])
        if s.switches.allocatable == Is.FREE:
            fits = at_most(s, resource, float(asked), max(limit - allocated[resource], 0.0))
        else:
            fits = asked == 0 or float(allocated[resource] + asked) <= limit or is_pods(s, resource)
        if not fits:
            return deny_amount(s, rule, queue, resource, asked, limit - allocated[resource])
    return True


@kernel
def copy_accounts(s: Volcano) -> None:
    """Copies what the candidates' queues and their ancestors have allocated, so that victims can be subtracted."""
    for index in range(s.cycle.candidates):
        queue = s.jobs[s.pods[s.candidates[index].pod].job].queue
        while queue != NONE:
            for resource in range(len(s.units)):
                s.scratch.copies[queue][resource] = s.accounts.allocated[queue][resource]
            queue = s.queues[queue].parent


@kernel
def take_from_copy(s: Volcano, queue: int, request: Table[int]) -> None:
    for resource in range(len(request)):
        s.scratch.copies[queue][resource] -= request[resource]


@kernel
def holds(s: Volcano, queue: int, resource: int) -> bool:
    """Whether the resource is present in the queue's `allocated`, even with an amount of 0."""
    is_touched = s.accounts.touched_in[queue][resource] == s.cycle.number
    return s.accounts.allocated[queue][resource] > 0 or is_touched or not is_scalar(resource)


@kernel
def keeps_guarantee(s: Volcano, queue: int, request: Table[int]) -> bool:
    for resource in range(len(request)):
        left = float(s.scratch.copies[queue][resource] - request[resource])
        left -= _promised(s, queue, resource) if s.switches.promises_not_held else 0
        if not at_most(s, resource, float(s.written.guarantee[queue][resource]), left):
            return False
    return True


@kernel
def _promised(s: Volcano, queue: int, resource: int) -> int:
    """What the queue's accounts count for pods that will not start in this cycle."""
    amount = 0
    for node in range(s.sim.clock.nodes):
        row = s.nodes[node].first_pod
        while row != NONE:
            pod = s.pods[row]
            if Status.PIPELINED <= pod.status <= Status.PLACED and s.jobs[pod.job].queue == queue:
                amount += s.requests[pod.shape][resource]
            row = pod.next_on_node
    return amount


@kernel
def is_guarded(s: Volcano, queue: int, wanted: Table[int]) -> bool:
    if s.switches.share_victims == Is.GUARDED:
        for resource in range(len(wanted)):
            counts = s.switches.guard_scalars == Is.ASKED or holds(s, queue, resource)
            if counts and s.scratch.copies[queue][resource] < wanted[resource]:
                return True
    return False
