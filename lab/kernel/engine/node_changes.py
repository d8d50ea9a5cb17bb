"""The pods that must leave a node when it is removed, or when it has a `NoExecute` taint."""

from lab.kernel.engine.constraints import constraint_of
from lab.kernel.engine.operations import EVERY_NODE, stop, stop_allocation
from lab.kernel.engine.state import Sim
from lab.kernel.events import Reason
from lab.kernel.inputs import Change, ChangeKind
from lab.kernel.jit import NONE, kernel


@kernel
def may_evict(sim: Sim, change: Change) -> bool:
    has_taints = change.kind == ChangeKind.SET_NODE and len(sim.inputs.tolerated_for) > 0
    return has_taints or change.kind == ChangeKind.REMOVE_NODE


@kernel
def must_leave(sim: Sim, change: Change, constraint: int) -> bool:
    """For a change that `may_evict`, and a pod on its node."""
    if change.kind == ChangeKind.REMOVE_NODE:
        return True
    return sim.inputs.tolerated_for[constraint][change.spec] <= change.tainted_for


@kernel
def job_to_leave(sim: Sim, change: Change) -> int:
    """One job that has pods which the change takes off its node, or NONE."""
    index = sim.node_allocations[change.target] if may_evict(sim, change) else NONE
    while index != NONE and not must_leave(sim, change, constraint_of(sim, sim.allocations[index].task)):
        index = sim.allocations[index].next_on_node
    return NONE if index == NONE else sim.inputs.tasks[sim.allocations[index].task].job


@kernel
def stop_leaving(sim: Sim, job: int, change: Change) -> None:
    """Stops those of the job's pods."""
    if change.kind == ChangeKind.REMOVE_NODE:
        stop(sim, job, change.target, Reason.NODE_REMOVED, NONE)
        return
    index = sim.jobs[job].allocations
    while index != NONE:
        allocation = sim.allocations[index]
        following = allocation.next
        if allocation.node == change.target and must_leave(sim, change, constraint_of(sim, allocation.task)):
            stop_allocation(sim, job, index, Reason.TAINTED, NONE)
        index = following


@kernel
def stop_leaving_gang(sim: Sim, job: int, change: Change) -> None:
    """Likewise. If that leaves the job below its minimum, its other pods stop too."""
    stop_leaving(sim, job, change)
    if sim.jobs[job].pods < sim.inputs.jobs[job].minimum:
        stop(sim, job, EVERY_NODE, Reason.TAINTED if change.kind == ChangeKind.SET_NODE else Reason.NODE_REMOVED, NONE)
