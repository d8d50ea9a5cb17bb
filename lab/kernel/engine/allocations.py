"""The pool of allocations, the list of them on each node, and their devices."""

from lab.kernel.engine.cluster import GIVE, TAKE, account, account_all
from lab.kernel.engine.state import Allocation, Cluster, Sim
from lab.kernel.inputs import DEVICE, GPU
from lab.kernel.jit import NONE, Int32, Table, kernel


@kernel
def plan_pods(sim: Sim, cluster: Cluster, plan: int, task: int, node: int, pods: int, shared_device: int) -> int:
    """Takes room for pods, and returns the plan with them in front."""
    index = _allocate(sim)
    allocation = sim.allocations[index]
    allocation.task, allocation.node, allocation.pods = task, node, pods
    allocation.shared_device, allocation.first_device = shared_device, NONE
    allocation.unbound = pods * (sim.requests[sim.inputs.tasks[task].shape][GPU] // DEVICE)
    allocation.next = plan
    account(sim, cluster, allocation, TAKE)
    if (
        plan == NONE
        or shared_device != NONE
        or sim.allocations[plan].task != task
        or sim.allocations[plan].node != node
    ):
        return index
    sim.allocations[plan].pods += pods
    sim.allocations[plan].unbound += allocation.unbound
    release(sim, index)
    return plan


@kernel
def drop_plan(sim: Sim, cluster: Cluster, plan: int) -> None:
    account_all(sim, cluster, plan, GIVE)
    while plan != NONE:
        following = sim.allocations[plan].next
        release(sim, plan)
        plan = following


@kernel
def split_plan(sim: Sim, plan: int) -> None:
    """Gives each pod of a plan its own allocation."""
    while plan != NONE:
        allocation = sim.allocations[plan]
        if allocation.pods > 1:
            rest = _allocate(sim)
            others, devices = sim.allocations[rest], allocation.unbound // allocation.pods
            others.task, others.node, others.next = allocation.task, allocation.node, allocation.next
            others.pods, others.unbound = allocation.pods - 1, allocation.unbound - devices
            others.shared_device = others.first_device = NONE
            allocation.pods, allocation.unbound, allocation.next = 1, devices, rest
        plan = allocation.next


@kernel
def split_off(sim: Sim, index: int, pods: int) -> None:
    """Moves the first pods of a running allocation, with their devices, into one of their own that follows it."""
    rest = _allocate(sim)
    allocation, others = sim.allocations[index], sim.allocations[rest]
    others.task, others.node, others.pods, others.next = allocation.task, allocation.node, pods, allocation.next
    others.shared_device = others.first_device = last = NONE
    others.unbound = pods * (sim.requests[sim.inputs.tasks[allocation.task].shape][GPU] // DEVICE)
    while others.unbound > 0 and allocation.first_device != NONE:
        if last == NONE:
            others.first_device = allocation.first_device
        last = allocation.first_device
        allocation.first_device = sim.next_device[last]
        others.unbound -= 1
    if last != NONE:
        sim.next_device[last] = NONE
    allocation.pods, allocation.unbound, allocation.next = (
        allocation.pods - pods,
        allocation.unbound - others.unbound,
        rest,
    )
    others.previous = index
    if others.next != NONE:
        sim.allocations[others.next].previous = rest
    join_node(sim, rest)


@kernel
def reversed_list(sim: Sim, allocation: int) -> int:
    first = NONE
    while allocation != NONE:
        following = sim.allocations[allocation].next
        sim.allocations[allocation].next = first
        first, allocation = allocation, following
    return first


@kernel
def _allocate(sim: Sim) -> int:
    index = sim.pool.first_free
    if index != NONE:
        sim.pool.first_free = sim.allocations[index].next
        return index
    if sim.pool.used == len(sim.allocations):
        raise OverflowError("pods running at once")
    sim.pool.used += 1
    return sim.pool.used - 1


@kernel
def release(sim: Sim, index: int) -> None:
    sim.allocations[index].next = sim.pool.first_free
    sim.pool.first_free = index


@kernel
def join_job(sim: Sim, job: int, index: int) -> None:
    allocation = sim.allocations[index]
    allocation.previous, allocation.next = NONE, sim.jobs[job].allocations
    if allocation.next != NONE:
        sim.allocations[allocation.next].previous = index
    sim.jobs[job].allocations = index


@kernel
def leave_job(sim: Sim, job: int, allocation: Allocation) -> None:
    if allocation.previous == NONE:
        sim.jobs[job].allocations = allocation.next
    else:
        sim.allocations[allocation.previous].next = allocation.next
    if allocation.next != NONE:
        sim.allocations[allocation.next].previous = allocation.previous


@kernel
def join_node(sim: Sim, index: int) -> None:
    join_list(sim, sim.node_allocations, index)


@kernel
def leave_node(sim: Sim, allocation: Allocation) -> None:
    leave_list(sim, sim.node_allocations, allocation)


@kernel
def join_list(sim: Sim, first_on_node: Table[Int32], index: int) -> None:
    allocation = sim.allocations[index]
    allocation.previous_on_node, allocation.next_on_node = NONE, first_on_node[allocation.node]
    if allocation.next_on_node != NONE:
        sim.allocations[allocation.next_on_node].previous_on_node = index
    first_on_node[allocation.node] = index


@kernel
def leave_list(sim: Sim, first_on_node: Table[Int32], allocation: Allocation) -> None:
    if allocation.previous_on_node == NONE:
        first_on_node[allocation.node] = allocation.next_on_node
    else:
        sim.allocations[allocation.previous_on_node].next_on_node = allocation.next_on_node
    if allocation.next_on_node != NONE:
        sim.allocations[allocation.next_on_node].previous_on_node = allocation.previous_on_node


@kernel
def bind_devices(sim: Sim, allocation: Allocation) -> None:
    """Gives starting pods the idle devices of lowest index. Only the pods of a snapshot can find too few."""
    node, device_free = sim.cluster.nodes[allocation.node], sim.cluster.device_free
    device, end = node.first_device + sim.lowest_idle[allocation.node], node.first_device + node.devices
    last = NONE
    while allocation.unbound > 0 and device < end:
        if device_free[device] == DEVICE:
            device_free[device] = 0
            sim.next_device[device] = NONE
            if last == NONE:
                allocation.first_device = device
            else:
                sim.next_device[last] = device
            last = device
            allocation.unbound -= 1
            node.unbound -= 1
        device += 1
    sim.lowest_idle[allocation.node] = device - node.first_device
