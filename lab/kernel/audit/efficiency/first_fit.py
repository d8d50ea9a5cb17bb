"""Tests whether pods fit, by placing each on the first node with room and then rolling back."""

from lab.kernel.audit.efficiency.node_sets import next_candidate, sort_node
from lab.kernel.audit.efficiency.state import NodeUse
from lab.kernel.audit.efficiency.task_rules import awaits_others, queue_may_use
from lab.kernel.audit.node_rules import constraint_of
from lab.kernel.audit.pod_affinity import is_linked, pods_tolerated, tally_pods
from lab.kernel.audit.queues import account_claims, account_queues, row_of
from lab.kernel.audit.resource_quotas import account_limits, pods_in_resource_quotas
from lab.kernel.audit.state import Audit, Violation
from lab.kernel.inputs import DEVICE, GPU, NodeSpec
from lab.kernel.jit import NEVER, NONE, Table, kernel


@kernel
def _pods_in(amount: int, request: int, pods: int) -> int:
    return pods if pods * request <= amount else amount // request


@kernel
def pods_in_limits(a: Audit, queue: int, request: Table[int], pods: int) -> int:
    """How many of the pods the queue's capabilities and the other queues' guarantees allow."""
    for resource in range(len(request)):
        if request[resource] > 0:
            pods = _pods_in(allowance(a, queue, resource), request[resource], pods)
    return pods


@kernel
def allowance(a: Audit, level: int, resource: int) -> int:
    """How much more a queue may use. `unclaimed` is how much it can take before the claims below a level rise."""
    most, unclaimed = NEVER, 0
    guarded = a.position.any_guarantee and a.position.guarantees_fit
    while level != NONE:
        capability = a.inputs.capability[a.queues[level].spec][resource]
        most = min(most, capability - a.queue_use[level][resource])
        if guarded:
            below = a.claims.below[level][resource]
            if a.promises.below[level][resource] <= capability:
                most = min(most, unclaimed + max(capability - below, 0))
            unclaimed += a.claims.claim[level][resource] - below
        level = a.queues[level].parent
    if guarded:
        claimed = a.claims.below[row_of(a, NONE)][resource]
        if claimed > a.in_use[resource] + unclaimed:  # else no other queue is owed anything
            most = min(most, unclaimed + max(a.total[resource] - claimed, 0))
    return max(most, 0)


@kernel
def request_of(a: Audit, task: int) -> Table[int]:
    return a.inputs.requests[a.inputs.tasks[task].shape]


@kernel
def spec_of(a: Audit, node: int) -> NodeSpec:
    return a.inputs.nodes[a.inputs.traces[a.position.trace].first_node + node]


@kernel
def pods_of(a: Audit, job: int) -> int:
    return a.runs[a.outcomes[job].run].pods


@kernel
def gang_fits(a: Audit, job: int, goal: int, on_empty: bool) -> bool:
    """Whether the job can grow to `goal` pods: first each task to its minimum, and then the tasks in order.

    With `on_empty`, it is tried on the empty cluster, where no queue's limit applies.
    """
    spec, missing, whole = a.inputs.jobs[job], goal - pods_of(a, job), True
    if not on_empty and falls_short(a, missing):
        return False
    for task in range(spec.first_task, spec.end_task):
        own = a.inputs.tasks[task].minimum - a.task_pods[task]
        if own > 0 and whole:
            whole, missing = place_pods(a, task, own, on_empty) == own, missing - own
    for task in range(spec.first_task, spec.end_task):
        if missing > 0 and whole:
            others = a.inputs.tasks[task].replicas - max(a.inputs.tasks[task].minimum, a.task_pods[task])
            missing -= place_pods(a, task, min(missing, others), on_empty)
    return roll_back(a, whole and missing <= 0, on_empty)


@kernel
def can_be_counted(a: Audit, job: int) -> bool:
    """Fast path: whether the job's pods are alike and heed no others, so that counting their places will do."""
    spec = a.inputs.jobs[job]
    is_uniform = spec.end_task == spec.first_task + 1 and not is_linked(a, spec.first_task)
    return is_uniform and a.efficiency.progress.fast_paths


@kernel
def count_places(a: Audit, use: NodeUse, task: int, most: int) -> int:
    """For how many pods of the task the nodes have room, whatever other pods they heed. The count ends at `most`."""
    places, node = 0, NONE
    while places < most:
        node = next_candidate(a, use, task, node + 1)
        if node >= a.inputs.traces[a.position.trace].nodes:
            break
        places += room_for(a, use, task, node, min(most - places, a.inputs.tasks[task].replicas))
    return places


@kernel
def is_allowed(a: Audit, task: int, pods: int) -> bool:
    """Whether the ResourceQuotas and the queue's limits let all the pods start."""
    return _pods_allowed(a, task, pods) == pods


@kernel
def _pods_allowed(a: Audit, task: int, pods: int) -> int:
    pods, queue = pods_in_resource_quotas(a, task, pods), a.inputs.jobs[a.inputs.tasks[task].job].queue
    return pods if a.position.has_quotas else pods_in_limits(a, queue, request_of(a, task), pods)


@kernel
def begin_counting(a: Audit, job: int) -> None:
    """Fast path: while a search moves other pods, the places for a gang are counted, so that few tries are needed.

    The search calls `recount` around each move, and `end_counting` at last.
    """
    dry_run, spec = a.efficiency.dry_run, a.inputs.jobs[job]
    if can_be_counted(a, job) and spec.replicas > 1:
        dry_run.counted_task, dry_run.places = spec.first_task, count_places(a, a.use, spec.first_task, NEVER)


@kernel
def recount(a: Audit, node: int, sign: int) -> None:
    """`sign` is -1 before the node's use changes, and 1 afterwards."""
    dry_run = a.efficiency.dry_run
    if dry_run.counted_task != NONE:
        dry_run.places += sign * room_for(
            a, a.use, dry_run.counted_task, node, a.inputs.tasks[dry_run.counted_task].replicas
        )


@kernel
def end_counting(a: Audit) -> None:
    a.efficiency.dry_run.counted_task = NONE


@kernel
def falls_short(a: Audit, pods: int) -> bool:
    """Whether the count shows that so many more pods of its gang cannot start."""
    dry_run = a.efficiency.dry_run
    return dry_run.counted_task != NONE and (
        dry_run.places < pods or not is_allowed(a, dry_run.counted_task, max(pods, 0))
    )


@kernel
def place_pods(a: Audit, task: int, wanted: int, on_empty: bool) -> int:
    """Tentatively places as many of the pods as fit, and returns how many."""
    if not on_empty and awaits_others(a, task):
        return 0
    e, request = a.efficiency, request_of(a, task)
    use, is_sharing, placed = e.empty if on_empty else a.use, 0 < request[GPU] < DEVICE, 0
    if not on_empty:
        wanted = _pods_allowed(a, task, wanted)
    node = next_candidate(a, use, task, 0)
    while placed < wanted and node < a.inputs.traces[a.position.trace].nodes:
        pods = room_for(a, use, task, node, 1 if is_sharing else wanted - placed)
        if pods > 0 and is_linked(a, task):
            pods = pods_tolerated(a, use.tally, task, node, pods, on_empty)
        if pods == 0:
            node = next_candidate(a, use, task, node + 1)
            continue
        if e.dry_run.placements == len(e.placements):
            raise OverflowError("pods running at once")
        placement = e.placements[e.dry_run.placements]
        placement.task, placement.node, placement.pods = task, node, pods
        placement.device = _tightest(a, use, node, request[GPU]) if is_sharing else NONE
        _enter(a, e.dry_run.placements, 1, on_empty)
        e.dry_run.placements, placed = e.dry_run.placements + 1, placed + pods
    return placed


@kernel
def roll_back(a: Audit, succeeded: bool, on_empty: bool) -> bool:
    """Undoes all tentative placements, and returns `succeeded`. After a success it keeps their nodes as the witness."""
    e = a.efficiency
    if succeeded:
        _take_witness(a)
    for index in range(e.dry_run.placements):
        _enter(a, index, -1, on_empty)
        e.is_counted[e.placements[index].node] = False
    e.dry_run.placements = 0
    return succeeded


@kernel
def _enter(a: Audit, index: int, sign: int, on_empty: bool) -> None:
    placement = a.efficiency.placements[index]
    use = a.efficiency.empty if on_empty else a.use
    move_pods(a, use, placement.task, placement.node, sign * placement.pods, not on_empty)
    if placement.device != NONE:
        use.devices[placement.device] += sign * request_of(a, placement.task)[GPU]


@kernel
def move_pods(a: Audit, use: NodeUse, task: int, node: int, pods: int, in_queues: bool) -> None:
    """Adds pods to a node's use, or removes them, without choosing devices.

    `_idle_devices` takes whole GPUs that are on no device to occupy idle ones.
    """
    request, job = request_of(a, task), a.inputs.tasks[task].job
    a.efficiency.progress.steps += 1
    for resource in range(len(request)):
        use.amounts[node][resource] += pods * request[resource]
    sort_node(a, use, node)
    if is_linked(a, task):
        tally_pods(a, use.tally, task, node, pods)
    if in_queues:
        account_limits(a, task, pods)
        account_queues(a, a.inputs.jobs[job].queue, request, pods, NONE)
        if a.position.any_guarantee:
            account_claims(a, job, request, pods, False)


@kernel
def room_for(a: Audit, use: NodeUse, task: int, node: int, pods: int) -> int:
    """How many of the pods the node can take."""
    row, shape = a.inputs.traces[a.position.trace].first_node + node, a.inputs.tasks[task].shape
    request, capacity, used = a.inputs.requests[shape], a.inputs.capacity[row], use.amounts[node]
    a.efficiency.progress.steps += 1
    for resource in range(len(request)):
        if request[resource] > max(capacity[resource] - used[resource], 0):
            return 0
    if not (a.nodes[node].up and a.inputs.allowed[constraint_of(a, task)][use.profiles[node]]):
        return 0
    if not queue_may_use(a, task, use.profiles[node]):
        return 0
    for resource in range(len(request)):
        pods = _pods_in(max(capacity[resource] - used[resource], 0), request[resource], pods)
    if request[GPU] >= DEVICE:
        pods = _pods_in(_idle_devices(a, use, node) * DEVICE, request[GPU], pods)
    elif request[GPU] > 0:
        spec, shares = a.inputs.nodes[row], _idle_devices(a, use, node) * (DEVICE // request[GPU])
        for device in range(spec.first_device, spec.first_device + spec.devices):
            shares += (DEVICE - use.devices[device]) // request[GPU] if 0 < use.devices[device] < DEVICE else 0
        pods = min(pods, shares)
    return pods


@kernel
def _idle_devices(a: Audit, use: NodeUse, node: int) -> int:
    spec, idle, on_no_device = spec_of(a, node), 0, use.amounts[node][GPU]
    a.efficiency.progress.steps += spec.devices // 4
    for device in range(spec.first_device, spec.first_device + spec.devices):
        idle += use.devices[device] == 0
        on_no_device -= use.devices[device]
    return max(idle - on_no_device // DEVICE, 0)


@kernel
def _tightest(a: Audit, use: NodeUse, node: int, gpu: int) -> int:
    spec, best = spec_of(a, node), NONE
    for device in range(spec.first_device, spec.first_device + spec.devices):
        if use.devices[device] + gpu <= DEVICE and (best == NONE or use.devices[device] > use.devices[best]):
            best = device
    return best


@kernel
def _take_witness(a: Audit) -> None:
    e, witness = a.efficiency, a.efficiency.witness
    witness.nodes = 0
    witness.first = witness.second = witness.third = NONE
    for index in range(e.dry_run.placements):
        node = e.placements[index].node
        if not e.is_counted[node]:
            e.is_counted[node] = True
            witness.nodes += 1
            witness.first = node if witness.nodes == 1 else witness.first
            witness.second = node if witness.nodes == 2 else witness.second
            witness.third = node if witness.nodes == 3 else witness.third


@kernel
def show_placement(a: Audit, violation: Violation) -> None:
    witness = a.efficiency.witness
    violation.nodes, violation.node = witness.nodes, witness.first
    violation.second_node, violation.third_node = witness.second, witness.third
