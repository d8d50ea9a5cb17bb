"""Room on nodes. Idle room is free now. Future room adds what is being released, less what is pipelined."""

from lab.kernel.engine.affinity import count_pods
from lab.kernel.engine.score_cache import invalidate_node
from lab.kernel.inputs import CPU, DEVICE, GPU, MEMORY, Obstacle
from lab.kernel.jit import NONE, Table, kernel
from lab.kernel.placement.devices import count_fitting, is_sharing, measure_devices, tightest_device
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.indexes.blocked_jobs import note_room
from lab.schedulers.volcano.kernel.indexes.score_bounds import measure_node
from lab.schedulers.volcano.kernel.session.resources import is_scalar
from lab.schedulers.volcano.kernel.state import Pod, Status, Volcano

DEFAULT_CPU, DEFAULT_MEMORY = 100, 200 * 2**20


@kernel
def note_sharing(s: Volcano) -> None:
    inputs, trace = s.sim.inputs, s.sim.inputs.traces[s.sim.clock.trace]
    s.cycle.has_sharing = False
    for job_class in range(trace.first_job_class, trace.first_job_class + trace.job_classes):
        s.cycle.has_sharing |= is_sharing(inputs.requests[inputs.job_classes[job_class].shape][GPU])


@kernel
def size_of(s: Volcano, node: int) -> Table[int]:
    return s.sim.inputs.capacity[s.sim.inputs.traces[s.sim.clock.trace].first_node + node]


@kernel
def is_unseen(s: Volcano, node: int) -> bool:
    """Older versions leave a node that is not ready out of the session."""
    obstacles = s.sim.inputs.obstacles
    if not s.conf.arguments.drops_unready or len(obstacles) == 0:
        return False
    return obstacles[0][s.sim.cluster.nodes[node].profile] & Obstacle.NOT_READY != 0


@kernel
def count_totals(s: Volcano) -> None:
    """Tainted and cordoned nodes count like any other."""
    total, s.cycle.unseen_nodes = s.accounts.total, 0
    for resource in range(len(total)):
        total[resource], s.accounts.unseen[resource] = s.sim.total[resource], 0
    for node in range(s.sim.clock.nodes if len(s.sim.inputs.obstacles) > 0 else 0):
        if s.sim.cluster.nodes[node].up and is_unseen(s, node):
            s.cycle.unseen_nodes += 1
            for resource in range(len(total)):
                total[resource] -= size_of(s, node)[resource]
    for resource in range(len(total)):
        total[resource] = total[resource] // s.units[resource] if s.units[resource] > 0 else 0


@kernel
def count_unseen_pods(s: Volcano) -> None:
    unseen = s.accounts.unseen
    for resource in range(len(unseen)):
        unseen[resource] = 0
    for node in range(s.sim.clock.nodes):
        row = s.nodes[node].first_pod if is_unseen(s, node) else NONE
        while row != NONE:
            for resource in range(len(unseen)):
                unseen[resource] += s.requests[s.pods[row].shape][resource]
            row = s.pods[row].next_on_node


@kernel
def _lacks(s: Volcano, resource: int, asked: int, room: int) -> bool:
    return asked - room >= s.slack[resource] and (asked > 0 or not is_scalar(resource))


@kernel
def fits_idle(s: Volcano, shape: int, node: int) -> bool:
    request, idle = s.sim.requests[shape], s.sim.cluster.free[node]
    for resource in range(len(request)):
        if _lacks(s, resource, request[resource], idle[resource]):
            return False
    return request[GPU] <= s.sim.cluster.room[node][GPU]


@kernel
def fits_future(s: Volcano, shape: int, node: int) -> bool:
    if s.nodes[node].in_transition == 0:
        return fits_idle(s, shape, node)
    counts_idle = s.switches.pipelining != Is.RELEASING
    if not counts_idle and fits_idle(s, shape, node):
        return True
    for resource in range(len(s.units)):
        s.scratch.held[resource] = 0 if counts_idle else -s.sim.cluster.free[node][resource]
    gpu = s.sim.requests[shape][GPU]
    return fits_future_with(s, shape, node, s.scratch.held) and (
        gpu == 0 or not s.cycle.has_sharing or _devices_will_fit(s, gpu, node)
    )


@kernel
def fits_future_with(s: Volcano, shape: int, node: int, freed: Table[int]) -> bool:
    request, idle, future_gain = s.sim.requests[shape], s.sim.cluster.free[node], s.future_gain[node]
    for resource in range(len(request)):
        if _lacks(s, resource, request[resource], idle[resource] + future_gain[resource] + freed[resource]):
            return False
    return True


@kernel
def _devices_will_fit(s: Volcano, gpu: int, node: int) -> bool:
    """The lab's own test for shared GPUs: the releasing pods leave their devices, and the pipelined ones take some."""
    sim, parts = s.sim, s.placer.parts
    devices, first = measure_devices(s.placer, sim.cluster, node), sim.cluster.nodes[node].first_device
    for status in (Status.TERMINATING, Status.RELEASING, Status.PIPELINED):
        row = s.nodes[node].first_pod
        while row != NONE:
            pod, asked = s.pods[row], sim.requests[s.pods[row].shape][GPU]
            if pod.status == status == Status.PIPELINED:
                _take_devices(s, devices, asked)
            elif pod.status == status:
                allocation = sim.allocations[pod.allocation]
                device = max(allocation.shared_device, allocation.first_device)
                while device != NONE:
                    parts[device - first] += min(asked, DEVICE)
                    device = NONE if is_sharing(asked) else sim.next_device[device]
            row = pod.next_on_node
    return count_fitting(s.placer, devices, min(gpu, DEVICE)) * DEVICE >= gpu


@kernel
def _take_devices(s: Volcano, devices: int, gpu: int) -> None:
    for _ in range((gpu + DEVICE - 1) // DEVICE):
        device = tightest_device(s.placer, devices, min(gpu, DEVICE))
        if device != NONE:
            s.placer.parts[device] -= min(gpu, DEVICE)


@kernel
def non_zero(request: Table[int], resource: int) -> int:
    return request[resource] if request[resource] > 0 else DEFAULT_CPU if resource == CPU else DEFAULT_MEMORY


@kernel
def count_on_node(s: Volcano, pod: Pod, node: int) -> None:
    """From now on nodeorder and predicates count the pod on this node, or nowhere if that is NONE."""
    if node != pod.counted_on:
        _count(s, pod, -1)
        pod.counted_on = node
        _count(s, pod, 1)


@kernel
def _count(s: Volcano, pod: Pod, sign: int) -> None:
    if pod.counted_on != NONE:
        node, request = s.nodes[pod.counted_on], s.sim.requests[pod.shape]
        node.pods += sign
        node.cpu += sign * request[CPU]
        node.memory += sign * request[MEMORY]
        node.gpu += sign * request[GPU]
        node.non_zero_cpu += sign * non_zero(request, CPU)
        node.non_zero_memory += sign * non_zero(request, MEMORY)
        if len(s.sim.inputs.links) > 0:
            count_pods(s.sim, s.tally, s.roles[pod.role].task, pod.counted_on, sign)
        invalidate_node(s.sim.score_cache, pod.counted_on)
        measure_node(s, pod.counted_on)
        if sign < 0:
            note_room(s, pod.counted_on)
