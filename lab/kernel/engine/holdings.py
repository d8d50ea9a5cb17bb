"""The pool of holdings, the list of them on each node, and their devices."""

from lab.kernel.engine.cluster import GIVE, TAKE, account, account_all
from lab.kernel.engine.state import Cluster, Holding, Sim
from lab.kernel.inputs import DEVICE, GPU
from lab.kernel.jit import NONE, kernel


@kernel
def plan_pods(sim: Sim, cluster: Cluster, plan: int, task: int, node: int, pods: int, shared_device: int) -> int:
    """Takes room for pods, and returns the plan with them in front."""
    index = _allocate(sim)
    holding = sim.holdings[index]
    holding.task, holding.node, holding.pods = task, node, pods
    holding.shared_device, holding.first_device = shared_device, NONE
    holding.unbound = pods * (sim.requests[sim.inputs.tasks[task].shape][GPU] // DEVICE)
    holding.next = plan
    account(sim, cluster, holding, TAKE)
    if plan == NONE or shared_device != NONE or sim.holdings[plan].task != task or sim.holdings[plan].node != node:
        return index
    sim.holdings[plan].pods += pods
    sim.holdings[plan].unbound += holding.unbound
    release(sim, index)
    return plan


@kernel
def drop_plan(sim: Sim, cluster: Cluster, plan: int) -> None:
    account_all(sim, cluster, plan, GIVE)
    while plan != NONE:
        following = sim.holdings[plan].next
        release(sim, plan)
        plan = following


@kernel
def split_plan(sim: Sim, plan: int) -> None:
    """Gives each pod its own holding."""
    while plan != NONE:
        holding = sim.holdings[plan]
        if holding.pods > 1:
            rest = _allocate(sim)
            others, devices = sim.holdings[rest], holding.unbound // holding.pods
            others.task, others.node, others.next = holding.task, holding.node, holding.next
            others.pods, others.unbound = holding.pods - 1, holding.unbound - devices
            others.shared_device = others.first_device = NONE
            holding.pods, holding.unbound, holding.next = 1, devices, rest
        plan = holding.next


@kernel
def reversed_list(sim: Sim, holding: int) -> int:
    first = NONE
    while holding != NONE:
        following = sim.holdings[holding].next
        sim.holdings[holding].next = first
        first, holding = holding, following
    return first


@kernel
def _allocate(sim: Sim) -> int:
    index = sim.pool.first_free
    if index != NONE:
        sim.pool.first_free = sim.holdings[index].next
        return index
    if sim.pool.used == len(sim.holdings):
        raise OverflowError("pods running at once")
    sim.pool.used += 1
    return sim.pool.used - 1


@kernel
def release(sim: Sim, index: int) -> None:
    sim.holdings[index].next = sim.pool.first_free
    sim.pool.first_free = index


@kernel
def join_node(sim: Sim, index: int) -> None:
    holding = sim.holdings[index]
    holding.previous_on_node, holding.next_on_node = NONE, sim.node_holdings[holding.node]
    if holding.next_on_node != NONE:
        sim.holdings[holding.next_on_node].previous_on_node = index
    sim.node_holdings[holding.node] = index


@kernel
def leave_node(sim: Sim, holding: Holding) -> None:
    if holding.previous_on_node == NONE:
        sim.node_holdings[holding.node] = holding.next_on_node
    else:
        sim.holdings[holding.previous_on_node].next_on_node = holding.next_on_node
    if holding.next_on_node != NONE:
        sim.holdings[holding.next_on_node].previous_on_node = holding.previous_on_node


@kernel
def job_on(sim: Sim, node: int) -> int:
    """One that has pods there, or NONE."""
    first = sim.node_holdings[node]
    return NONE if first == NONE else sim.inputs.tasks[sim.holdings[first].task].job


@kernel
def bind_devices(sim: Sim, holding: Holding) -> None:
    """Gives starting pods the idle devices of lowest index. Only a snapshot can find too few."""
    node, device_free = sim.cluster.nodes[holding.node], sim.cluster.device_free
    device, end = node.first_device + sim.lowest_idle[holding.node], node.first_device + node.devices
    last = NONE
    while holding.unbound > 0 and device < end:
        if device_free[device] == DEVICE:
            device_free[device] = 0
            sim.next_device[device] = NONE
            if last == NONE:
                holding.first_device = device
            else:
                sim.next_device[last] = device
            last = device
            holding.unbound -= 1
            node.unbound -= 1
        device += 1
    sim.lowest_idle[holding.node] = device - node.first_device
