"""Dry-run eviction: frees the room of running jobs without stopping them, the last in the order first."""

from lab.kernel.containers.heap import pop, precedes, push, top, top_key
from lab.kernel.engine.affinity import has_links
from lab.kernel.engine.cluster import GIVE, TAKE, account_all
from lab.kernel.engine.resource_quotas import hard_limit, is_charged
from lab.kernel.engine.state import Allocation
from lab.kernel.inputs import GPU
from lab.kernel.jit import NEVER, NONE, kernel
from lab.schedulers.classic.kernel.promises import breaks_promise, promise
from lab.schedulers.classic.kernel.state import Classic, Discipline


@kernel
def as_waiting(s: Classic, key: int) -> int:
    """Converts a running job's key to the scale of waiting jobs: under srtf, its end becomes its remaining time."""
    return key - s.sim.clock.now if s.rules.discipline == Discipline.SRTF and key != NEVER else key


@kernel
def dry_evict_last(s: Classic, key: int, job: int) -> bool:
    """Frees the room of the last running job, if it comes after (key, job)."""
    last = top(s.preemption.running)
    if last == NONE or not precedes(key, job, as_waiting(s, s.keys[last]), last):
        return False
    push(s.preemption.dry_evicted, pop(s.preemption.running), s.keys[last])
    account_all(s.sim, s.sim.cluster, s.sim.jobs[last].allocations, GIVE)
    return True


@kernel
def dry_evict_behind(s: Classic, key: int, job: int) -> None:
    while dry_evict_last(s, key, job):
        pass


@kernel
def restore_before(s: Classic, key: int, job: int) -> None:
    """Restores the jobs that come before (key, job). Their room must not have been given away."""
    dry_evicted = s.preemption.dry_evicted
    while top(dry_evicted) != NONE and precedes(as_waiting(s, top_key(dry_evicted)), top(dry_evicted), key, job):
        back = pop(dry_evicted)
        account_all(s.sim, s.sim.cluster, s.sim.jobs[back].allocations, TAKE)
        push(s.preemption.running, back, s.keys[back])


@kernel
def restore_all(s: Classic) -> None:
    restore_before(s, NEVER + 1, NONE)


@kernel
def contest(s: Classic, job: int, plan: int) -> None:
    """Marks the nodes, queues and ResourceQuotas in which this pass has promised room to a job."""
    if len(s.sim.inputs.links) > 0:
        promise(s, plan)
    while plan != NONE:
        s.preemption.contested_at[s.sim.allocations[plan].node] = s.counters.passes
        _contest_limits(s, s.sim.inputs.tasks[s.sim.allocations[plan].task].shape)
        plan = s.sim.allocations[plan].next
    queue = s.sim.inputs.jobs[job].queue
    while queue != NONE:
        s.queue_memos[queue].contested_at = s.counters.passes
        queue = s.sim.queues[queue].parent


@kernel
def _contest_limits(s: Classic, shape: int) -> None:
    quotas = s.sim.inputs.resource_quotas
    if is_charged(s.sim, shape):
        for index in range(quotas.of_shape[shape].first, quotas.of_shape[shape].end):
            if quotas.charges[index].is_in_scope:
                s.preemption.limits_contested_at[quotas.charges[index].limit] = s.counters.passes


@kernel
def _limits_clash(s: Classic, shape: int) -> bool:
    quotas = s.sim.inputs.resource_quotas
    for index in range(quotas.of_shape[shape].first, quotas.of_shape[shape].end):
        charge = quotas.charges[index]
        is_contested = charge.is_in_scope and s.preemption.limits_contested_at[charge.limit] == s.counters.passes
        if is_contested and s.sim.cluster.limit_usage[charge.limit] > hard_limit(s.sim, charge.limit):
            return True
    return False


@kernel
def try_restore(s: Classic, job: int) -> bool:
    """Restores a job if its room is still free. Only contested room counts, so a lowered quota evicts nothing."""
    sim, first = s.sim, s.sim.jobs[job].allocations
    account_all(sim, sim.cluster, first, TAKE)
    index = first
    while index != NONE and not _clashes(s, sim.allocations[index]):
        index = sim.allocations[index].next
    if index == NONE:
        push(s.preemption.running, job, s.keys[job])
    else:
        account_all(sim, sim.cluster, first, GIVE)
    return index == NONE


@kernel
def _clashes(s: Classic, allocation: Allocation) -> bool:
    sim, task = s.sim, s.sim.inputs.tasks[allocation.task]
    if has_links(sim, allocation.task) and breaks_promise(s, allocation):
        return True
    if is_charged(sim, task.shape) and _limits_clash(s, task.shape):
        return True
    request = sim.requests[task.shape]
    on_node = s.preemption.contested_at[allocation.node] == s.counters.passes
    for resource in range(len(request)):
        if request[resource] > 0:
            if on_node and sim.cluster.free[allocation.node][resource] < 0:
                return True
            queue = sim.inputs.jobs[task.job].queue
            while queue != NONE:
                over = sim.cluster.usage[queue][resource] > sim.inputs.capability[sim.queues[queue].spec][resource]
                if over and s.queue_memos[queue].contested_at == s.counters.passes:
                    return True
                queue = sim.queues[queue].parent
    return on_node and request[GPU] > 0 and _devices_clash(s, allocation)


@kernel
def _devices_clash(s: Classic, allocation: Allocation) -> bool:
    cluster = s.sim.cluster
    device = max(allocation.first_device, allocation.shared_device)
    while device != NONE:
        if cluster.device_free[device] < 0:
            return True
        device = NONE if device == allocation.shared_device else s.sim.next_device[device]
    return cluster.nodes[allocation.node].idle < 0
