"""The clock, and the order in which things happen within an instant.

A scheduler's loop calls `advance` and `begin_instant`, and then makes its decisions.
"""

from collections.abc import Callable
from typing import TypeVar

from lab.kernel.containers.heap import top, top_key
from lab.kernel.engine.cluster import follow_change, open_cluster
from lab.kernel.engine.livelocks import note_stimulus, open_livelocks
from lab.kernel.engine.operations import cancel, exit_pods, finish
from lab.kernel.engine.pod_creation import open_pod_creation
from lab.kernel.engine.prefetching import prefetch_arrivals
from lab.kernel.engine.progress import pause, resume
from lab.kernel.engine.score_cache import invalidate_all
from lab.kernel.engine.state import Phase, Sim
from lab.kernel.engine.termination import first_to_exit, has_graces, hasten_exits, next_exit, open_termination
from lab.kernel.engine.watch import may_step
from lab.kernel.events import Kind, Reason, log_event
from lab.kernel.inputs import Change, ChangeKind
from lab.kernel.jit import NEVER, NONE, kernel

Scheduler = TypeVar("Scheduler")


@kernel
def may_continue(sim: Sim) -> bool:
    """Returns False when the batch is done, or when Python should get a turn to empty the log and see a Ctrl-C."""
    clock = sim.clock
    clock.steps_left -= 1
    size = sim.log.size
    has_room = size.events + size.devices + size.shares + size.accounts + size.assignments < clock.slice_size
    may_run = has_room and clock.steps_left >= 0 and clock.trace < len(sim.inputs.traces)
    return may_step(sim, may_run) if sim.watch.head.is_on else may_run


@kernel
def open_trace(sim: Sim) -> None:
    clock, trace = sim.clock, sim.inputs.traces[sim.clock.trace]
    clock.in_trace, clock.now = True, 0
    clock.next_job, clock.next_change, clock.next_placed = trace.first_job, trace.first_change, trace.first_placed
    clock.nodes, clock.queues = trace.nodes, trace.queues
    sim.completions.head.size = 0
    sim.pool.used, sim.pool.first_free = 0, NONE
    for queue in range(trace.queues):
        _set_queue(sim, queue, trace.first_queue + queue)
    for resource in range(len(sim.total)):
        sim.total[resource] = 0
    for node in range(trace.nodes):
        sim.node_allocations[node], sim.lowest_idle[node] = NONE, 0
        _count_node(sim, node, int(sim.inputs.nodes[trace.first_node + node].from_start))
    open_cluster(sim, sim.cluster)
    open_pod_creation(sim)
    open_termination(sim)
    open_livelocks(sim)
    invalidate_all(sim.score_cache, trace.nodes)


@kernel
def close_trace(sim: Sim) -> None:
    log_event(sim.log, sim.clock.now, Kind.END_OF_TRACE, NONE, Reason.NO_REASON)
    sim.clock.in_trace = False
    sim.clock.trace += 1


@kernel
def advance(sim: Sim, alarm: int) -> bool:
    """Moves to the next instant at which something is due, or to the scheduler's `alarm`. Returns False at the end."""
    soonest = min(alarm, _next_stimulus(sim))
    if has_graces(sim) and next_exit(sim) < soonest:
        sim.clock.now = next_exit(sim)
        return True
    if soonest != NEVER:
        sim.clock.now = soonest
        note_stimulus(sim)
    return soonest != NEVER


@kernel
def follow_up(sim: Sim, at: int) -> bool:
    """Moves to a time at which the scheduler only goes on with what it began, unless something is due by then."""
    if at == NEVER or at >= min(_next_stimulus(sim), next_exit(sim)):
        return False
    sim.clock.now = at
    return True


@kernel
def _next_stimulus(sim: Sim) -> int:
    clock, trace, soonest = sim.clock, sim.inputs.traces[sim.clock.trace], NEVER
    if sim.completions.head.size > 0:
        soonest = min(soonest, top_key(sim.completions))
    if clock.next_change < trace.end_change:
        soonest = min(soonest, sim.inputs.changes[clock.next_change].at)
    if clock.next_job < trace.end_job:
        soonest = min(soonest, sim.inputs.jobs[clock.next_job].submit)
    return soonest


@kernel
def inputs_are_exhausted(sim: Sim) -> bool:
    """Whether the trace has no submission and no change left."""
    trace = sim.inputs.traces[sim.clock.trace]
    return sim.clock.next_job == trace.end_job and sim.clock.next_change == trace.end_change


@kernel
def begin_instant(
    sim: Sim,
    s: Scheduler,
    on_exit: Callable[[Scheduler, int], None],
    on_end: Callable[[Scheduler, int, int], None],
    on_success: Callable[[Scheduler, int, int], None],
    on_change: Callable[[Scheduler, Change], None],
    on_timers: Callable[[Scheduler], None],
    on_submit: Callable[[Scheduler, int], None],
) -> None:
    """Handles all that is due now, in the order that every scheduler shares. The scheduler decides afterwards.

    1. Exits, also of the terminating pods of a node that this instant removes. `on_exit` gets each allocation, whose
       room is free by then. It must place no pod, and may be `no_exits`.
    2. Completions. `on_end` gets each job and the reason, before the job ends.
    3. Changes. `on_change` must stop the pods that have to leave a node, and then call `apply_change`. A job that is
       cancelled goes to `on_end` first. Pods that succeed early go to `on_success` instead, as a task and a count, and
       it must call `succeed`.
    4. The scheduler's own timers. `on_timers` is called once, and may be `no_timers`.
    5. Submissions. `on_submit` gets each job, unless it was cancelled before it arrived.
    """
    if has_graces(sim):
        hasten_exits(sim)
        while next_exit(sim) == sim.clock.now:
            index = first_to_exit(sim)
            exit_pods(sim, index)
            on_exit(s, index)
    while top(sim.completions) != NONE and top_key(sim.completions) == sim.clock.now:
        job = top(sim.completions)
        on_end(s, job, Reason.FINISHED)
        finish(sim, job, Reason.NO_REASON)
    while _change_is_due(sim):
        change = sim.inputs.changes[sim.clock.next_change]
        if change.kind == ChangeKind.COMPLETE:
            _complete(sim, s, change, on_end, on_success)
            continue
        if change.kind == ChangeKind.CANCEL and sim.jobs[change.target].phase == Phase.ALIVE:
            on_end(s, change.target, Reason.CANCELLED)
        on_change(s, change)
    on_timers(s)
    while submission_is_due(sim):
        job = sim.clock.next_job
        if _submit(sim, job):
            on_submit(s, job)


@kernel
def _complete(
    sim: Sim,
    s: Scheduler,
    change: Change,
    on_end: Callable[[Scheduler, int, int], None],
    on_success: Callable[[Scheduler, int, int], None],
) -> None:
    """Only running pods can succeed, those of the last task first. With its last pod, the job finishes."""
    sim.clock.next_change += 1
    job, spec = change.target, sim.inputs.jobs[change.target]
    pods = min(change.pods, sim.jobs[job].pods if change.task == NONE else sim.task_pods[change.task])
    if pods == spec.replicas:
        on_end(s, job, Reason.FINISHED)
        finish(sim, job, Reason.SUCCEEDED)
    elif pods > 0:
        pause(sim, job)
        task = spec.end_task - 1 if change.task == NONE else change.task
        while pods > 0:
            of_task = min(pods, sim.task_pods[task])
            if of_task > 0:
                on_success(s, task, of_task)
            pods, task = pods - of_task, task - 1
        resume(sim, job)


@kernel
def no_exits(s: object, allocation: int) -> None:
    pass


@kernel
def no_timers(s: object) -> None:
    pass


@kernel
def _submit(sim: Sim, job: int) -> bool:
    """Returns False if the job was cancelled before it arrived, and so ends at once."""
    state = sim.jobs[job]
    sim.clock.next_job += 1
    prefetch_arrivals(sim, job)
    is_cancelled = state.phase == Phase.CANCELLED_EARLY
    state.phase, state.allocations = Phase.ALIVE, NONE
    if is_cancelled:
        cancel(sim, job)
    return not is_cancelled


@kernel
def _change_is_due(sim: Sim) -> bool:
    change = sim.clock.next_change
    return change < sim.inputs.traces[sim.clock.trace].end_change and sim.inputs.changes[change].at == sim.clock.now


@kernel
def submission_is_due(sim: Sim) -> bool:
    job = sim.clock.next_job
    return job < sim.inputs.traces[sim.clock.trace].end_job and sim.inputs.jobs[job].submit == sim.clock.now


@kernel
def apply_change(sim: Sim, change: Change) -> None:
    sim.clock.next_change += 1
    follow_change(sim, sim.cluster, change)
    if change.kind == ChangeKind.QUEUE:
        _set_queue(sim, change.target, change.spec)
    elif change.kind == ChangeKind.CANCEL:
        cancel(sim, change.target)
    elif change.kind == ChangeKind.RESOURCE_QUOTA:
        sim.resource_quotas.head.revision, sim.resource_quotas.head.has_more_room = change.target, True
    elif change.kind == ChangeKind.ADD_NODE or change.kind == ChangeKind.REMOVE_NODE:
        _count_node(sim, change.target, 1 if change.kind == ChangeKind.ADD_NODE else -1)


@kernel
def _set_queue(sim: Sim, queue: int, spec: int) -> None:
    sim.queues[queue].spec, sim.queues[queue].parent = spec, sim.inputs.queues[spec].parent


@kernel
def _count_node(sim: Sim, node: int, sign: int) -> None:
    capacity = sim.inputs.capacity[sim.inputs.traces[sim.clock.trace].first_node + node]
    for resource in range(len(sim.total)):
        sim.total[resource] += sign * capacity[resource]
