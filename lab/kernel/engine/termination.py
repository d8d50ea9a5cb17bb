"""Pods that have stopped, and hold their node until their grace is over.

A terminating allocation is in no job's list, in no queue's usage, and not among `Sim.node_allocations`. It keeps its
room and devices, its place in the tally of pod affinity, and its charge to the ResourceQuotas.
"""

from lab.kernel.containers.linked_lists import clear_list, insert_after, unlink
from lab.kernel.engine.allocations import join_list, leave_list, release
from lab.kernel.engine.cluster import GIVE, TAKE, account_room, charge
from lab.kernel.engine.pod_creation import charge_terminating, refund_terminating
from lab.kernel.engine.state import Sim
from lab.kernel.events import Reason
from lab.kernel.inputs import ChangeKind
from lab.kernel.jit import NEVER, NONE, kernel


@kernel
def has_graces(sim: Sim) -> bool:
    return len(sim.inputs.graces) > 0


@kernel
def open_termination(sim: Sim) -> None:
    """A trace ends only after its last exit, so the counts of pods are 0 already."""
    state = sim.termination
    clear_list(state.order, 0)
    for node in range(len(state.on_node)):
        state.on_node[node], state.removed_at[node] = NONE, NONE


@kernel
def grace_of(sim: Sim, task: int, node: int) -> int:
    """How long a pod that is evicted or cancelled now would hold the node."""
    return sim.inputs.graces[task] if has_graces(sim) and sim.termination.removed_at[node] != sim.clock.now else 0


@kernel
def lingers(sim: Sim, task: int, node: int, reason: int) -> bool:
    """Whether a pod that stops now, for this reason, is terminating afterwards."""
    return grace_of(sim, task, node) > 0 and reason != Reason.FINISHED and reason != Reason.SUCCEEDED


@kernel
def terminating_pods(sim: Sim, task: int) -> int:
    return sim.termination.task_pods[task] if has_graces(sim) else 0


@kernel
def first_to_exit(sim: Sim) -> int:
    """A terminating allocation, or NONE."""
    return sim.termination.order.ends[0].first


@kernel
def next_to_exit(sim: Sim, index: int) -> int:
    return sim.termination.order.neighbours[index].next


@kernel
def is_terminating(sim: Sim) -> bool:
    """Whether any pod is."""
    return first_to_exit(sim) != NONE


@kernel
def look_ahead(sim: Sim, is_on: bool) -> None:
    """While this is on, the cluster counts the room of terminating pods as free. No pod may start on that room."""
    sim.termination.head.is_looking_ahead, index = is_on, first_to_exit(sim)
    while index != NONE:
        account_room(sim, sim.cluster, sim.allocations[index], GIVE if is_on else TAKE)
        index = next_to_exit(sim, index)


@kernel
def next_exit(sim: Sim) -> int:
    first = first_to_exit(sim)
    return NEVER if first == NONE else sim.termination.exits[first].at


@kernel
def terminate(sim: Sim, index: int, reason: int, for_job: int) -> None:
    """Begins the grace of an allocation that has left its job and its node's list."""
    state, allocation = sim.termination, sim.allocations[index]
    task = sim.inputs.tasks[allocation.task]
    charge(sim, sim.cluster, sim.inputs.jobs[task.job].queue, sim.requests[task.shape], -allocation.pods)
    charge_terminating(sim, allocation.task, allocation.pods)
    state.task_pods[allocation.task] += allocation.pods
    join_list(sim, state.on_node, index)
    if state.head.is_looking_ahead:
        account_room(sim, sim.cluster, allocation, GIVE)
    state.exits[index].reason, state.exits[index].for_job = reason, for_job
    _schedule(sim, index, sim.clock.now + sim.inputs.graces[allocation.task])


@kernel
def free_room(sim: Sim, index: int) -> None:
    """Ends the grace of an allocation."""
    state, allocation = sim.termination, sim.allocations[index]
    unlink(state.order, 0, index)
    leave_list(sim, state.on_node, allocation)
    account_room(sim, sim.cluster, allocation, GIVE)
    refund_terminating(sim, allocation.task, allocation.pods)
    state.task_pods[allocation.task] -= allocation.pods
    sim.lowest_idle[allocation.node] = 0
    release(sim, index)


@kernel
def hasten_exits(sim: Sim) -> None:
    """Marks the nodes that this instant removes, and makes the exits of their terminating pods due now."""
    state, now, change = sim.termination, sim.clock.now, sim.clock.next_change
    while change < sim.inputs.traces[sim.clock.trace].end_change and sim.inputs.changes[change].at == now:
        if sim.inputs.changes[change].kind == ChangeKind.REMOVE_NODE:
            node = sim.inputs.changes[change].target
            state.removed_at[node], index = now, state.on_node[node]
            while index != NONE:
                unlink(state.order, 0, index)
                _schedule(sim, index, now)
                index = sim.allocations[index].next_on_node
        change += 1


@kernel
def _schedule(sim: Sim, index: int, at: int) -> None:
    """Most graces are equal, so the search for its place seldom takes a step."""
    exits, order = sim.termination.exits, sim.termination.order
    previous = order.ends[0].last
    while previous != NONE and exits[previous].at > at:
        previous = order.neighbours[previous].previous
    exits[index].at = at
    insert_after(order, 0, previous, index)
