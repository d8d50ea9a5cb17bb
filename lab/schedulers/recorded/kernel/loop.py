"""The whole of `recorded`: at each instant, it stops and starts the jobs whose recorded time has come."""

from numpy.typing import ArrayLike

from lab.kernel.containers.heap import Heap, discard, new_heap, pop, push, top, top_key
from lab.kernel.engine import clock
from lab.kernel.engine.allocations import plan_pods
from lab.kernel.engine.clock import no_exits, no_timers
from lab.kernel.engine.node_changes import job_to_leave, stop_leaving
from lab.kernel.engine.operations import EVERY_NODE, run_anywhere, start, stop
from lab.kernel.engine.setup import Tuning, new_sim
from lab.kernel.engine.state import Sim
from lab.kernel.engine.successes import succeed
from lab.kernel.events import Reason
from lab.kernel.inputs import CPU, GPU, Change, Inputs, Sizes
from lab.kernel.jit import NEVER, NONE, State, Table, kernel
from lab.kernel.jit.entry_point import EntryPoint
from lab.kernel.placement.devices import is_sharing
from lab.kernel.placement.pods import place_pods
from lab.kernel.placement.snapshot import forced_device, start_snapshot
from lab.kernel.placement.state import PlacementChoice, Placer, Rule, new_placer, open_placer, rescale


class Recorded(State):
    sim: Sim
    placer: Placer
    starts: Table[int]  # by job, and never before its submit; NEVER for one that the record does not start
    due: Heap  # the jobs that wait, by their starts
    turns: Table[int]  # of the jobs with several runs: a stop, the next start and so on, and then NEVER
    next_stops: Table[int]  # by job, a row of `turns`
    stopping: Heap  # the running jobs that the record stops before they end, by those stops


def new_recorded(
    inputs: Inputs,
    tuning: Tuning,
    placement: PlacementChoice,
    starts: ArrayLike,
    next_stops: ArrayLike,
    turns: ArrayLike,
) -> Recorded:
    sim = new_sim(inputs, tuning, spare_shapes=0, count_gpu_kinds=placement.rule == Rule.GPU_CLUSTERING)
    jobs = Sizes.of(inputs).jobs
    return Recorded(
        sim=sim,
        placer=new_placer(sim, placement),
        starts=starts,
        due=new_heap(jobs),
        turns=turns,
        next_stops=next_stops,
        stopping=new_heap(jobs),
    )


@kernel
def simulate_recorded(s: Recorded) -> None:
    sim = s.sim
    while clock.may_continue(sim):
        if not sim.clock.in_trace:
            clock.open_trace(sim)
            open_placer(s.placer)
        if not clock.advance(sim, min(_soonest(s.due), _soonest(s.stopping))):
            clock.close_trace(sim)
            continue
        clock.begin_instant(sim, s, no_exits, _on_end, _on_success, _on_change, no_timers, _on_submit)
        while _soonest(s.stopping) == sim.clock.now:
            _end_run(s, pop(s.stopping))
        while _soonest(s.due) == sim.clock.now:
            _begin_run(s, pop(s.due))


@kernel
def _soonest(heap: Heap) -> int:
    return NEVER if top(heap) == NONE else top_key(heap)


@kernel
def _begin_run(s: Recorded, job: int) -> None:
    _start_all(s.placer, job)
    if s.turns[s.next_stops[job]] != NEVER:
        discard(s.stopping, job)
        push(s.stopping, job, s.turns[s.next_stops[job]])


@kernel
def _end_run(s: Recorded, job: int) -> None:
    """The record does not say why, or for whom."""
    _stop_without_nodes(s.sim, job, Reason.NO_REASON)
    stop(s.sim, job, EVERY_NODE, Reason.NO_REASON, NONE)
    discard(s.due, job)
    if s.turns[s.next_stops[job] + 1] != NEVER:
        push(s.due, job, s.turns[s.next_stops[job] + 1])
        s.next_stops[job] += 2


@kernel
def _on_end(s: Recorded, job: int, reason: int) -> None:
    discard(s.due, job)
    discard(s.stopping, job)
    _stop_without_nodes(s.sim, job, reason)


@kernel
def _on_success(s: Recorded, task: int, pods: int) -> None:
    succeed(s.sim, task, pods)


@kernel
def _on_submit(s: Recorded, job: int) -> None:
    if s.sim.inputs.jobs[job].in_snapshot:
        start_snapshot(s.placer, job)
    elif s.starts[job] != NEVER:
        push(s.due, job, s.starts[job])


@kernel
def _on_change(s: Recorded, change: Change) -> None:
    """The record says that a job kept running, so pods that must leave a node start elsewhere at once."""
    sim = s.sim
    while job_to_leave(sim, change) != NONE:
        job = job_to_leave(sim, change)
        stop_leaving(sim, job, change)
        discard(s.due, job)
        push(s.due, job, sim.clock.now)
    clock.apply_change(sim, change)
    rescale(s.placer, change)


@kernel
def _start_all(placer: Placer, job: int) -> None:
    """Gives a job all its pods. A record names no nodes, so the placement chooses, and overfills nodes if it must."""
    sim, plan = placer.sim, NONE
    for task in range(sim.inputs.jobs[job].first_task, sim.inputs.jobs[job].end_task):
        missing = sim.inputs.tasks[task].replicas - sim.task_pods[task]
        if sim.clock.nodes == 0:
            run_anywhere(sim, task, missing, Reason.NO_REASON, NONE)
            continue
        placer.placement.pods_planned = 0
        plan = place_pods(placer, sim.cluster, plan, task, missing)
        for _ in range(missing - placer.placement.pods_planned):
            plan = _crowd_in(placer, plan, task)
    if plan != NONE:
        start(sim, job, plan, Reason.NO_REASON)
        sim.cluster.head.plans += 1


@kernel
def _crowd_in(placer: Placer, plan: int, task: int) -> int:
    """Puts a pod that fits nowhere on the node with the most free GPUs, or the most free cores if it needs no GPU."""
    sim = placer.sim
    gpu = sim.requests[sim.inputs.tasks[task].shape][GPU]
    resource = GPU if gpu > 0 else CPU
    best, most = 0, -NEVER  # the first node, if none is up
    for node in range(sim.clock.nodes):
        state = sim.cluster.nodes[node]
        if state.up and sim.cluster.free[node][resource] > most and (gpu == 0 or state.devices > 0):
            best, most = node, sim.cluster.free[node][resource]
    device = forced_device(placer, best, gpu) if is_sharing(gpu) else NONE
    return plan_pods(sim, sim.cluster, plan, task, best, 1, device)


@kernel
def _stop_without_nodes(sim: Sim, job: int, reason: int) -> None:
    """Stops a job's pods in a trace without nodes, where the engine has no allocations by which to find them."""
    if sim.clock.nodes == 0:
        for task in range(sim.inputs.jobs[job].first_task, sim.inputs.jobs[job].end_task):
            if sim.task_pods[task] > 0:
                run_anywhere(sim, task, -sim.task_pods[task], reason, NONE)


RECORDED = EntryPoint(simulate_recorded, Recorded)
