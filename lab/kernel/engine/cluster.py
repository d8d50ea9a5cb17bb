"""A cluster's accounting: what is free on each node, what each queue uses, and what the queue tree allows."""

from lab.kernel.containers.tally import clear_tally
from lab.kernel.engine.affinity import count_pods
from lab.kernel.engine.node_index import clear_index, index_profile, reindex
from lab.kernel.engine.resource_quotas import charge_limits, pods_within_limits
from lab.kernel.engine.score_cache import invalidate_node
from lab.kernel.engine.state import Allocation, Cluster, Sim
from lab.kernel.inputs import DEVICE, GPU, Change, ChangeKind
from lab.kernel.jit import NONE, Table, kernel

TAKE, GIVE = 1, -1


@kernel
def open_cluster(sim: Sim, cluster: Cluster) -> None:
    """Resets a cluster to the empty one at the start of the trace."""
    first_node = sim.inputs.traces[sim.clock.trace].first_node
    cluster.head.indexed = sim.settings.fast_paths and sim.clock.nodes >= sim.settings.index_from
    cluster.head.plans = cluster.head.searched_at = cluster.head.search_end = cluster.head.accepted_search_end = 0
    clear_tally(cluster.tally)
    if cluster.head.indexed:
        clear_index(sim, cluster)
    for node in range(sim.clock.nodes):
        spec, state = sim.inputs.nodes[first_node + node], cluster.nodes[node]
        state.up, state.first_device = spec.from_start, spec.first_device
        _set_profile(sim, cluster, node, spec.any_profile if cluster.head.has_any_profiles else spec.profile)
        state.devices = state.idle = spec.devices
        state.unbound = state.sharing = state.gpu_pods = 0
        for device in range(spec.first_device, spec.first_device + spec.devices):
            cluster.device_free[device] = DEVICE
        for resource in range(len(sim.total)):
            cluster.free[node][resource] = sim.inputs.capacity[first_node + node][resource]
        for kind in range(len(cluster.gpu_kinds[node])):
            cluster.gpu_kinds[node][kind] = 0
        if len(cluster.stand_ins) > 0:
            cluster.stand_ins[node].cpu = cluster.stand_ins[node].memory = 0
        _measure_room(sim, cluster, node)
    for queue in range(sim.clock.queues):
        for resource in range(len(sim.total)):
            cluster.usage[queue][resource] = 0
    for limit in range(len(cluster.limit_usage)):
        cluster.limit_usage[limit] = 0


@kernel
def follow_change(sim: Sim, cluster: Cluster, change: Change) -> None:
    """Updates a cluster for a change. For a change to a queue, call this before `apply_change`."""
    if change.kind == ChangeKind.QUEUE:
        usage = cluster.usage[change.target]
        charge(sim, cluster, sim.queues[change.target].parent, usage, GIVE)
        charge(sim, cluster, sim.inputs.queues[change.spec].parent, usage, TAKE)
    elif change.kind == ChangeKind.SET_NODE and not cluster.head.has_any_profiles:
        _set_profile(sim, cluster, change.target, change.spec)
        _measure_room(sim, cluster, change.target)
    elif change.kind == ChangeKind.ADD_NODE or change.kind == ChangeKind.REMOVE_NODE:
        cluster.nodes[change.target].up = change.kind == ChangeKind.ADD_NODE
        _measure_room(sim, cluster, change.target)


@kernel
def _set_profile(sim: Sim, cluster: Cluster, node: int, profile: int) -> None:
    cluster.nodes[node].profile = profile
    if cluster.head.indexed:
        index_profile(sim, cluster, node)


@kernel
def account_all(sim: Sim, cluster: Cluster, allocation: int, sign: int) -> None:
    """Takes or gives back a list of allocations."""
    while allocation != NONE:
        account(sim, cluster, sim.allocations[allocation], sign)
        allocation = sim.allocations[allocation].next


@kernel
def account(sim: Sim, cluster: Cluster, allocation: Allocation, sign: int) -> None:
    task = sim.inputs.tasks[allocation.task]
    charge(sim, cluster, sim.inputs.jobs[task.job].queue, sim.requests[task.shape], sign * allocation.pods)
    account_room(sim, cluster, allocation, sign)


@kernel
def account_room(sim: Sim, cluster: Cluster, allocation: Allocation, sign: int) -> None:
    """All that a pod holds but its queue's usage, which is what a terminating pod keeps."""
    task = sim.inputs.tasks[allocation.task]
    request, free, pods = sim.requests[task.shape], cluster.free[allocation.node], sign * allocation.pods
    for resource in range(len(request)):
        free[resource] -= pods * request[resource]
    if request[GPU] > 0:
        _account_devices(sim, cluster, allocation, request[GPU], sign)
        if sim.settings.count_gpu_kinds:
            cluster.nodes[allocation.node].gpu_pods += pods
            cluster.gpu_kinds[allocation.node][sim.inputs.shapes[task.shape].gpu_kind] += pods
    if len(cluster.stand_ins) > 0:
        cluster.stand_ins[allocation.node].cpu += pods * sim.inputs.shapes[task.shape].stand_in_cpu
        cluster.stand_ins[allocation.node].memory += pods * sim.inputs.shapes[task.shape].stand_in_memory
    if len(sim.inputs.links) > 0:
        count_pods(sim, cluster.tally, allocation.task, allocation.node, pods)
    if len(cluster.limit_usage) > 0:
        charge_limits(sim, cluster.limit_usage, task.shape, pods)
    _measure_room(sim, cluster, allocation.node)


@kernel
def charge(sim: Sim, cluster: Cluster, queue: int, amounts: Table[int], times: int) -> None:
    while queue != NONE:
        usage = cluster.usage[queue]
        for resource in range(len(amounts)):
            usage[resource] += times * amounts[resource]
        queue = sim.queues[queue].parent


@kernel
def _account_devices(sim: Sim, cluster: Cluster, allocation: Allocation, request: int, sign: int) -> None:
    node = cluster.nodes[allocation.node]
    node.unbound += sign * allocation.unbound
    idle = node.idle - sign * allocation.unbound
    device = allocation.first_device
    while device != NONE:
        idle += _use_device(cluster, device, sign * DEVICE)
        device = sim.next_device[device]
    if allocation.shared_device != NONE:
        node.sharing += sign
        idle += _use_device(cluster, allocation.shared_device, sign * request)
    node.idle = idle


@kernel
def _use_device(cluster: Cluster, device: int, amount: int) -> int:
    """Returns the change in the number of idle devices."""
    before = cluster.device_free[device]
    cluster.device_free[device] = before - amount
    return int(before - amount == DEVICE) - int(before == DEVICE)


@kernel
def _measure_room(sim: Sim, cluster: Cluster, node: int) -> None:
    state, free, room = cluster.nodes[node], cluster.free[node], cluster.room[node]
    # A snapshot may overfill a node, which must not keep out a pod that asks for something else. A node that is down
    # keeps out even a pod that asks for nothing.
    for resource in range(len(free)):
        room[resource] = max(free[resource], 0) if state.up else -1
    reach = max(state.idle, 0) * DEVICE
    if reach == 0 and state.sharing > 0:
        for device in range(state.first_device, state.first_device + state.devices):
            if cluster.device_free[device] < DEVICE:
                reach = max(reach, cluster.device_free[device])
    room[GPU] = min(room[GPU], reach)
    if cluster.head.indexed:
        reindex(sim, cluster, node)
    if cluster.head.has_score_cache:
        invalidate_node(sim.score_cache, node)


@kernel
def is_closed(sim: Sim, queue: int) -> bool:
    """Whether the queue or one of its ancestors is closed."""
    while queue != NONE and not sim.inputs.queues[sim.queues[queue].spec].closed:
        queue = sim.queues[queue].parent
    return queue != NONE


@kernel
def is_below(sim: Sim, queue: int, ancestor: int) -> bool:
    """Whether the queue is in the ancestor's subtree. NONE stands for the whole cluster."""
    while queue != ancestor and queue != NONE:
        queue = sim.queues[queue].parent
    return queue == ancestor


@kernel
def pods_within(request: Table[int], limit: Table[int], used: Table[int], pods: int) -> int:
    """How many of the pods fit under a limit. Only resources that they ask for count."""
    for resource in range(len(request)):
        spare = max(limit[resource] - used[resource], 0)
        if pods * request[resource] > spare:
            pods = spare // request[resource]
    return pods


@kernel
def pods_allowed(sim: Sim, cluster: Cluster, queue: int, shape: int, pods: int) -> int:
    """How many of the pods the ResourceQuotas allow, and the capabilities of the queue and its ancestors."""
    asked = pods
    if len(cluster.limit_usage) > 0:
        pods = pods_within_limits(sim, cluster.limit_usage, shape, pods)
        sim.resource_quotas.head.refusals += pods < asked
    while queue != NONE:
        capability = sim.inputs.capability[sim.queues[queue].spec]
        pods = pods_within(sim.requests[shape], capability, cluster.usage[queue], pods)
        queue = sim.queues[queue].parent
    if pods < asked:
        sim.clock.quota_refusals += 1
    return pods
