"""What a scheduler can do to a job. Each operation changes the real cluster and writes the log."""

from lab.kernel.engine.allocations import (
    bind_devices,
    join_job,
    join_node,
    leave_job,
    leave_node,
    release,
    reversed_list,
    split_plan,
)
from lab.kernel.engine.cluster import GIVE, account
from lab.kernel.engine.livelocks import note_preemption, note_start
from lab.kernel.engine.prefetching import prefetch_ends
from lab.kernel.engine.progress import resize
from lab.kernel.engine.state import Allocation, Phase, Sim
from lab.kernel.engine.termination import free_room, has_graces, lingers, terminate
from lab.kernel.events import Event, Kind, Reason, log_device, log_event
from lab.kernel.jit import NONE, kernel

EVERY_NODE = -2


@kernel
def admit(sim: Sim, job: int, pods: int, reason: int) -> Event:
    """Logs an admission, for a scheduler that admits jobs before it places them.

    A job's pods exist from its first one.
    """
    event = log_event(sim.log, sim.clock.now, Kind.ADMIT, job, reason)
    event.pods = pods
    return event


@kernel
def end_admission(sim: Sim, job: int, pods: int, reason: int) -> Event:
    event = log_event(sim.log, sim.clock.now, Kind.RELEASE, job, reason)
    event.pods = pods
    return event


@kernel
def run_anywhere(sim: Sim, task: int, pods: int, reason: int, for_job: int) -> None:
    """Starts pods, or stops them if `pods` is negative, in a trace that has no nodes."""
    job = sim.inputs.tasks[task].job
    event = log_event(sim.log, sim.clock.now, Kind.START if pods > 0 else Kind.STOP, job, reason)
    event.task, event.pods, event.for_job = task, abs(pods), for_job
    sim.task_pods[task] += pods
    resize(sim, job, sim.jobs[job].pods + pods)


@kernel
def start(sim: Sim, job: int, plan: int, reason: int) -> None:
    """Runs the pods of a plan, which already has their room."""
    pods = sim.jobs[job].pods
    if sim.settings.pod_by_pod and sim.inputs.jobs[job].minimum < sim.inputs.jobs[job].replicas:
        split_plan(sim, plan)
    index = reversed_list(sim, plan)
    while index != NONE:
        allocation = sim.allocations[index]
        following = allocation.next
        join_job(sim, job, index)
        join_node(sim, index)
        bind_devices(sim, allocation)
        _log_allocation(sim, Kind.START, job, allocation, reason)
        sim.task_pods[allocation.task] += allocation.pods
        pods += allocation.pods
        index = following
    if has_graces(sim):
        note_start(sim, job)
    resize(sim, job, pods)


@kernel
def stop(sim: Sim, job: int, node: int, reason: int, for_job: int) -> None:
    """Stops the job's pods on one node, or on EVERY_NODE."""
    state = sim.jobs[job]
    pods = state.pods
    index = reversed_list(sim, state.allocations)
    state.allocations = NONE
    while index != NONE:
        allocation = sim.allocations[index]
        following = allocation.next
        if node == EVERY_NODE or node == allocation.node:
            pods -= allocation.pods
            _vacate(sim, job, index, reason, for_job)
        else:
            join_job(sim, job, index)
        index = following
    resize(sim, job, pods)


@kernel
def stop_allocation(sim: Sim, job: int, index: int, reason: int, for_job: int) -> None:
    leave_job(sim, job, sim.allocations[index])
    pods = sim.jobs[job].pods - sim.allocations[index].pods
    _vacate(sim, job, index, reason, for_job)
    resize(sim, job, pods)


@kernel
def _vacate(sim: Sim, job: int, index: int, reason: int, for_job: int) -> None:
    allocation = sim.allocations[index]
    leave_node(sim, allocation)
    _log_allocation(sim, Kind.STOP, job, allocation, reason).for_job = for_job
    sim.task_pods[allocation.task] -= allocation.pods
    if has_graces(sim) and (reason == Reason.PREEMPTED or reason == Reason.RECLAIMED):
        note_preemption(sim, job, for_job)
    if lingers(sim, allocation.task, allocation.node, reason):
        terminate(sim, index, reason, for_job)
    else:
        account(sim, sim.cluster, allocation, GIVE)
        sim.lowest_idle[allocation.node] = 0
        release(sim, index)


@kernel
def exit_pods(sim: Sim, index: int) -> None:
    """Lets a terminating allocation go. Its row can be read until the next pod is placed."""
    allocation, due = sim.allocations[index], sim.termination.exits[index]
    _log_allocation(sim, Kind.EXIT, sim.inputs.tasks[allocation.task].job, allocation, due.reason).for_job = due.for_job
    sim.livelocks.head.exit_at = sim.clock.now
    free_room(sim, index)


@kernel
def finish(sim: Sim, job: int, reason: int) -> None:
    """The reason is SUCCEEDED if a change lets its last pods succeed before its work is done."""
    stop(sim, job, EVERY_NODE, Reason.FINISHED, NONE)
    _end(sim, job, Kind.FINISH, reason)
    prefetch_ends(sim)


@kernel
def cancel(sim: Sim, job: int) -> None:
    """A job that is cancelled before it is submitted ends on arrival. One that has ended stays as it is."""
    if sim.jobs[job].phase == Phase.NOT_SUBMITTED:
        sim.jobs[job].phase = Phase.CANCELLED_EARLY
    elif sim.jobs[job].phase == Phase.ALIVE:
        stop(sim, job, EVERY_NODE, Reason.CANCELLED, NONE)
        _end(sim, job, Kind.CANCEL, Reason.NO_REASON)


@kernel
def expire(sim: Sim, job: int) -> None:
    """Ends a job that has used up its maximum execution time, and has no pods."""
    _end(sim, job, Kind.CANCEL, Reason.OUT_OF_TIME)


@kernel
def reject(sim: Sim, job: int, reason: int) -> None:
    _end(sim, job, Kind.REJECT, reason)


@kernel
def _end(sim: Sim, job: int, kind: int, reason: int) -> None:
    sim.jobs[job].phase = Phase.ENDED
    log_event(sim.log, sim.clock.now, kind, job, reason)


@kernel
def _log_allocation(sim: Sim, kind: int, job: int, allocation: Allocation, reason: int) -> Event:
    event = log_event(sim.log, sim.clock.now, kind, job, reason)
    event.task, event.node, event.pods = allocation.task, allocation.node, allocation.pods
    first = sim.cluster.nodes[allocation.node].first_device
    if allocation.shared_device != NONE:
        log_device(sim.log, event, allocation.shared_device - first)
    device = allocation.first_device
    while device != NONE:
        log_device(sim.log, event, device - first)
        device = sim.next_device[device]
    return event
