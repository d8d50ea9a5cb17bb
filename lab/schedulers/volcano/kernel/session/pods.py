"""A pod's status, and all that is counted by it."""

from lab.kernel.engine.score_cache import invalidate_node
from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel.session.accounts import charge
from lab.schedulers.volcano.kernel.state import Pod, Status, Volcano


@kernel
def set_status(s: Volcano, pod: Pod, status: int, node: int) -> None:
    change = int(status >= Status.PIPELINED) - int(pod.status >= Status.PIPELINED)
    _count(s, pod, -1)
    if node != pod.node:
        _change_node(s, pod, node)
    pod.status = status
    _count(s, pod, 1)
    if change != 0:
        charge(s, s.jobs[pod.job].queue, s.requests[pod.shape], change)


@kernel
def _count(s: Volcano, pod: Pod, sign: int) -> None:
    job, role = s.jobs[pod.job], s.roles[pod.role]
    if pod.status >= Status.PLACED:
        job.held += sign
        role.held += sign
        job.running += sign * (pod.status == Status.RUNNING)
    elif pod.status == Status.PENDING:
        job.pending += sign
        role.pending += sign
        job.best_effort += sign * role.is_best_effort
    elif pod.status == Status.PIPELINED:
        job.pipelined += sign
        role.pipelined += sign
        _count_motion(s, pod, sign, -sign)
    elif pod.status == Status.RELEASING:
        job.releasing += sign
        role.releasing += sign
        _count_motion(s, pod, sign, sign)


@kernel
def _count_motion(s: Volcano, pod: Pod, sign: int, gain: int) -> None:
    s.nodes[pod.node].in_motion += sign
    request, coming = s.sim.requests[pod.shape], s.coming[pod.node]
    for resource in range(len(request)):
        coming[resource] += gain * request[resource]
    invalidate_node(s.sim.score_cache, pod.node)


@kernel
def _change_node(s: Volcano, pod: Pod, node: int) -> None:
    if pod.node != NONE:
        if pod.previous_on_node == NONE:
            s.nodes[pod.node].first_pod = pod.next_on_node
        else:
            s.pods[pod.previous_on_node].next_on_node = pod.next_on_node
        if pod.next_on_node != NONE:
            s.pods[pod.next_on_node].previous_on_node = pod.previous_on_node
        invalidate_node(s.sim.score_cache, pod.node)
    pod.node = node
    if node != NONE:
        pod.previous_on_node, pod.next_on_node = NONE, s.nodes[node].first_pod
        if pod.next_on_node != NONE:
            s.pods[pod.next_on_node].previous_on_node = pod.row
        s.nodes[node].first_pod = pod.row
        invalidate_node(s.sim.score_cache, node)
