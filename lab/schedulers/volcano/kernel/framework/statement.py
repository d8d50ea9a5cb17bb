"""Volcano's Statement: operations on pods that are committed or discarded together. One is open at a time.

Each operation goes through `set_status`, which updates the counts of the pod's job, node and queue.
"""

from lab.kernel.engine.allocations import drop_plan, plan_pods
from lab.kernel.engine.node_index import WORD
from lab.kernel.engine.score_cache import invalidate_node
from lab.kernel.inputs import GPU
from lab.kernel.jit import NONE, kernel
from lab.kernel.placement.devices import is_sharing, measure_devices, tightest_device
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.framework.job_lists import mark_dirty
from lab.schedulers.volcano.kernel.indexes.blocked_jobs import note_room
from lab.schedulers.volcano.kernel.session.jobs import end_pod
from lab.schedulers.volcano.kernel.session.node_log import is_logged, note_operation, note_status
from lab.schedulers.volcano.kernel.session.nodes import count_on_node
from lab.schedulers.volcano.kernel.session.queues import charge
from lab.schedulers.volcano.kernel.state import Job, Pod, Status, Volcano


@kernel
def place(s: Volcano, pod: Pod, node: int) -> None:
    sim, device = s.sim, NONE
    if is_sharing(sim.requests[pod.shape][GPU]):
        device = tightest_device(s.placer, measure_devices(s.placer, sim.cluster, node), sim.requests[pod.shape][GPU])
    if device != NONE:
        device += sim.cluster.nodes[node].first_device
    pod.allocation = plan_pods(sim, sim.cluster, NONE, s.roles[pod.role].task, node, 1, device)
    _add_operation(s, pod, Status.PLACED, node, False)


@kernel
def pipeline(s: Volcano, pod: Pod, node: int, nominates: bool) -> None:
    _add_operation(s, pod, Status.PIPELINED, node, nominates)


@kernel
def pipeline_outside_statement(s: Volcano, pod: Pod, node: int) -> None:
    """No discard takes the pod back."""
    pipeline(s, pod, node, False)
    note_operation(s, pod)
    s.cycle.operations -= 1
    s.cycle.effects += 1


@kernel
def evict(s: Volcano, pod: Pod, preemptor: Job, reason: int) -> None:
    pod.evicted_for, pod.reason, pod.decided_in = preemptor.number, reason, s.cycle.position
    s.cycle.room_generation += 1
    s.queues[s.jobs[pod.job].queue].is_disordered = True
    _add_operation(s, pod, Status.RELEASING, pod.node, False)


@kernel
def _add_operation(s: Volcano, pod: Pod, status: int, node: int, nominates: bool) -> None:
    mark_dirty(s, s.jobs[pod.job])
    operation = s.operations[s.cycle.operations]
    operation.pod, operation.nominates = pod.row, nominates
    s.cycle.operations += 1
    set_status(s, pod, status, node)
    _recount_on_node(s, pod)


@kernel
def _recount_on_node(s: Volcano, pod: Pod) -> None:
    if s.conf.listed.predicates or s.switches.scores_follow == Is.ALWAYS:
        count_on_node(s, pod, pod.node if pod.status >= Status.PIPELINED else NONE)


@kernel
def commit(s: Volcano) -> None:
    _propose(s, True)
    for index in range(s.cycle.operations):
        operation = s.operations[index]
        bind(s, s.pods[operation.pod])
        if operation.nominates and s.switches.nominates_gang:
            _propose_gang(s, s.jobs[s.pods[operation.pod].job])
    leave_open(s)


@kernel
def _propose_gang(s: Volcano, job: Job) -> None:
    for row in range(job.first_pod, end_pod(job)):
        if s.pods[row].status == Status.PIPELINED:
            s.pods[row].proposed = s.pods[row].node


@kernel
def bind(s: Volcano, pod: Pod) -> None:
    if pod.status == Status.PLACED:
        pod.status, pod.decided_in = Status.BOUND, s.cycle.position


@kernel
def leave_open(s: Volcano) -> None:
    """Ends a statement with neither commit nor discard. Its pods hold their room for the cycle, and evictions stand."""
    for index in range(s.cycle.operations):
        pod = s.pods[s.operations[index].pod]
        note_operation(s, pod)
        if pod.status == Status.RELEASING:
            s.cycle.has_evicted = True
            if s.switches.victims_still_count:
                count_on_node(s, pod, pod.node)
    s.cycle.effects += s.cycle.operations
    s.cycle.operations = 0


@kernel
def discard(s: Volcano) -> None:
    _propose(s, not s.switches.discard_forgets)
    undo_from(s, 0)


@kernel
def _propose(s: Volcano, nominates: bool) -> None:
    for index in range(s.cycle.operations):
        operation = s.operations[index]
        operation.nominates &= nominates
        pod = s.pods[operation.pod]
        pod.proposed = pod.node if operation.nominates else NONE
        s.cycle.effects += operation.nominates


@kernel
def undo_from(s: Volcano, first: int) -> None:
    while s.cycle.operations > first:
        s.cycle.operations -= 1
        pod = s.pods[s.operations[s.cycle.operations].pod]
        if pod.status == Status.RELEASING:
            set_status(s, pod, Status.RUNNING, pod.node)
            _recount_on_node(s, pod)
        else:
            is_stale = pod.status == Status.PLACED and s.switches.undo == Is.STALE_POD
            s.cycle.effects += is_stale
            unallocate(s, pod)
            if not is_stale:
                _recount_on_node(s, pod)


@kernel
def unpipeline(s: Volcano, pod: Pod) -> None:
    note_operation(s, pod)
    s.cycle.room_generation += 1
    unallocate(s, pod)
    _recount_on_node(s, pod)


@kernel
def unallocate(s: Volcano, pod: Pod) -> None:
    """Makes a placed or pipelined pod pending again."""
    if pod.status != Status.PIPELINED:
        drop_plan(s.sim, s.sim.cluster, pod.allocation)
    set_status(s, pod, Status.PENDING, NONE)


@kernel
def set_status(s: Volcano, pod: Pod, status: int, node: int) -> None:
    if is_logged(s):
        note_status(s, pod, status, node)
    change = int(status >= Status.PIPELINED) - int(pod.status >= Status.PIPELINED)
    _count_status(s, pod, -1)
    if node != pod.node:
        _change_node(s, pod, node)
    pod.status = status
    _count_status(s, pod, 1)
    if change != 0:
        charge(s, s.jobs[pod.job].queue, s.requests[pod.shape], change)


@kernel
def _count_status(s: Volcano, pod: Pod, sign: int) -> None:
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
        _count_transition(s, pod, sign, -sign)
    elif pod.status == Status.RELEASING:
        job.releasing += sign
        role.releasing += sign
        _count_transition(s, pod, sign, sign)
    elif pod.status == Status.SUCCEEDED:
        job.succeeded += sign
        role.succeeded += sign
    elif pod.status == Status.TERMINATING:
        job.terminating += sign
        role.terminating += sign
        _count_transition(s, pod, sign, sign)
        for resource in range(len(s.units)):
            s.accounts.terminating[resource] += sign * s.requests[pod.shape][resource]
            s.accounts.used[resource] += sign * s.requests[pod.shape][resource]


@kernel
def _count_transition(s: Volcano, pod: Pod, sign: int, gain: int) -> None:
    node = s.nodes[pod.node]
    node.in_transition += sign
    if node.in_transition == (sign > 0):  # the first such pod, or the last
        s.nodes_in_transition[pod.node // WORD] ^= 1 << pod.node % WORD
    note_room(s, pod.node)
    request, future_gain = s.sim.requests[pod.shape], s.future_gain[pod.node]
    for resource in range(len(request)):
        future_gain[resource] += gain * request[resource]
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
        note_room(s, pod.node)
    pod.node = node
    if node != NONE:
        pod.previous_on_node, pod.next_on_node = NONE, s.nodes[node].first_pod
        if pod.next_on_node != NONE:
            s.pods[pod.next_on_node].previous_on_node = pod.row
        s.nodes[node].first_pod = pod.row
        invalidate_node(s.sim.score_cache, node)
