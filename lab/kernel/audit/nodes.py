"""Checks no-node-overcommit, and counts the free and the fragmented GPUs."""

from lab.kernel.audit.checking import report
from lab.kernel.audit.state import Audit, ViolationKind
from lab.kernel.events import Event
from lab.kernel.inputs import DEVICE, GPU
from lab.kernel.jit import NEVER, NONE, Table, kernel


@kernel
def open_nodes(a: Audit) -> None:
    trace = a.inputs.traces[a.position.trace]
    a.gpus.available = a.gpus.free = a.gpus.fragmented = 0
    for resource in range(len(a.total)):
        a.total[resource] = 0 if trace.nodes > 0 else NEVER
        a.pooled[resource] = 0
    for node in range(trace.nodes):
        spec = a.inputs.nodes[trace.first_node + node]
        a.nodes[node].up, a.nodes[node].pods = False, 0
        for resource in range(len(a.total)):
            a.use.amounts[node][resource] = 0
        for device in range(spec.devices):
            a.use.devices[spec.first_device + device] = 0
        if spec.from_start:
            switch_node(a, node, True)


@kernel
def switch_node(a: Audit, node: int, up: bool) -> None:
    capacity, sign = a.inputs.capacity[a.inputs.traces[a.position.trace].first_node + node], 1 if up else -1
    a.nodes[node].up = up
    _count_gpus(a, capacity[GPU], a.use.amounts[node][GPU], sign)
    for resource in range(len(a.total)):
        a.total[resource] += sign * capacity[resource]
    if not up:
        a.lost_nodes[a.position.lost_nodes] = node
        a.position.lost_nodes += 1
        if len(a.inputs.graces) > 0:
            a.terminating.removed_at[node] = a.position.now


@kernel
def settle_nodes(a: Audit) -> None:
    for index in range(a.position.lost_nodes):
        node = a.lost_nodes[index]
        if a.nodes[node].pods > 0:
            report(a, ViolationKind.LEFT_ON_LOST_NODE, NONE, a.nodes[node].pods, 0).node = node
    a.position.lost_nodes = 0


@kernel
def account_node(a: Audit, event: Event, request: Table[int], pods: int, judged: bool) -> None:
    """`pods` is negative for a stop."""
    row = a.inputs.traces[a.position.trace].first_node + event.node
    node, use, capacity = a.nodes[event.node], a.use.amounts[event.node], a.inputs.capacity[row]
    node.pods += pods
    if node.up:
        _count_gpus(a, capacity[GPU], use[GPU], -1)
        _count_gpus(a, capacity[GPU], use[GPU] + pods * request[GPU], 1)
    elif judged:
        report(a, ViolationKind.NODE_IS_DOWN, event.job, pods, 0).node = event.node
    if a.position.pools_nodes:
        account_pool(a, event.job, request, pods, judged)
        judged = False
    overfull = NONE
    for resource in range(len(request)):
        use[resource] += pods * request[resource]
        if use[resource] > capacity[resource] and request[resource] > 0:
            overfull = resource
    if judged and overfull != NONE:
        violation = report(a, ViolationKind.NODE_OVERFULL, event.job, use[overfull], capacity[overfull])
        violation.node, violation.resource = event.node, overfull
    if node.pods < 0:
        report(a, ViolationKind.STOPPED_ELSEWHERE, event.job, -pods, 0).node = event.node
    _account_devices(a, event, row, request[GPU], pods, judged and overfull != GPU)


@kernel
def account_pool(a: Audit, job: int, request: Table[int], pods: int, judged: bool) -> None:
    for resource in range(len(request)):
        a.pooled[resource] += pods * request[resource]
        if judged and a.pooled[resource] > a.total[resource] and request[resource] > 0:
            report(a, ViolationKind.CLUSTER_OVERFULL, job, a.pooled[resource], a.total[resource]).resource = resource


@kernel
def _account_devices(a: Audit, event: Event, row: int, gpu: int, pods: int, judged: bool) -> None:
    spec, part = a.inputs.nodes[row], min(gpu, DEVICE) if pods > 0 else -min(gpu, DEVICE)
    found = 0
    for index in range(a.position.device, a.position.device + event.devices):
        device = a.log.devices[index]
        if 0 <= device < spec.devices:
            found += 1
            use = a.use.devices[spec.first_device + device] + part
            a.use.devices[spec.first_device + device] = use
            if judged and use > DEVICE:
                violation = report(a, ViolationKind.DEVICE_OVERFULL, event.job, use, DEVICE)
                violation.node, violation.resource, violation.device = event.node, GPU, device
    needed = pods * ((gpu + DEVICE - 1) // DEVICE)
    if judged and found != needed:
        report(a, ViolationKind.WRONG_DEVICES, event.job, found, needed).node = event.node


@kernel
def _count_gpus(a: Audit, capacity: int, used: int, sign: int) -> None:
    free = sign * max(capacity - used, 0)
    a.gpus.available += sign * capacity
    a.gpus.free += free
    a.gpus.fragmented += free if used > 0 else 0
