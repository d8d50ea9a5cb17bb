"""Takes running jobs off the cluster on trial, last in the order first, and puts them back."""

from lab.kernel.containers.heap import pop, precedes, push, top, top_key
from lab.kernel.engine.cluster import GIVE, TAKE, account_all
from lab.kernel.engine.state import Allocation
from lab.kernel.inputs import GPU
from lab.kernel.jit import NEVER, NONE, kernel
from lab.schedulers.classic.kernel.state import Classic, Discipline


@kernel
def as_waiting(s: Classic, key: int) -> int:
    """A running job's key, on the scale of the waiting: under srtf, from its end to its remaining time."""
    return key - s.sim.clock.now if s.rules.discipline == Discipline.SRTF and key != NEVER else key


@kernel
def lift_last(s: Classic, key: int, job: int) -> bool:
    """Lifts the last running job, if it comes after (key, job)."""
    last = top(s.seating.running)
    if last == NONE or not precedes(key, job, as_waiting(s, s.keys[last]), last):
        return False
    push(s.seating.lifted, pop(s.seating.running), s.keys[last])
    account_all(s.sim, s.sim.cluster, s.sim.jobs[last].allocations, GIVE)
    return True


@kernel
def lift_behind(s: Classic, key: int, job: int) -> None:
    while lift_last(s, key, job):
        pass


@kernel
def put_back_before(s: Classic, key: int, job: int) -> None:
    """For jobs whose place nobody has taken meanwhile."""
    lifted = s.seating.lifted
    while top(lifted) != NONE and precedes(as_waiting(s, top_key(lifted)), top(lifted), key, job):
        back = pop(lifted)
        account_all(s.sim, s.sim.cluster, s.sim.jobs[back].allocations, TAKE)
        push(s.seating.running, back, s.keys[back])


@kernel
def put_all_back(s: Classic) -> None:
    put_back_before(s, NEVER + 1, NONE)


@kernel
def contest(s: Classic, job: int, plan: int) -> None:
    """Notes the nodes and queues on which this pass has promised room."""
    while plan != NONE:
        s.seating.contested_at[s.sim.allocations[plan].node] = s.counters.passes
        plan = s.sim.allocations[plan].next
    queue = s.sim.inputs.jobs[job].queue
    while queue != NONE:
        s.queue_memos[queue].contested_at = s.counters.passes
        queue = s.sim.queues[queue].parent


@kernel
def try_put_back(s: Classic, job: int) -> bool:
    """Puts a job back if its place is still free. Only contested room counts: a lowered quota evicts nothing."""
    sim, first = s.sim, s.sim.jobs[job].allocations
    account_all(sim, sim.cluster, first, TAKE)
    index = first
    while index != NONE and not _clashes(s, sim.allocations[index]):
        index = sim.allocations[index].next
    if index == NONE:
        push(s.seating.running, job, s.keys[job])
    else:
        account_all(sim, sim.cluster, first, GIVE)
    return index == NONE


@kernel
def _clashes(s: Classic, allocation: Allocation) -> bool:
    sim, task = s.sim, s.sim.inputs.tasks[allocation.task]
    request = sim.requests[task.shape]
    on_node = s.seating.contested_at[allocation.node] == s.counters.passes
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
