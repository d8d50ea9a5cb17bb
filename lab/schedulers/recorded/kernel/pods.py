"""Gives a job all its pods. A record names no nodes, so the placement finds some, and pods without room crowd in."""

from lab.kernel.engine.allocations import plan_pods
from lab.kernel.engine.operations import run_anywhere, start
from lab.kernel.engine.state import Sim
from lab.kernel.events import Reason
from lab.kernel.inputs import CPU, GPU
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.placement.devices import is_sharing
from lab.kernel.placement.pods import place_pods
from lab.kernel.placement.snapshot import forced_device
from lab.kernel.placement.state import Placer


@kernel
def start_all(placer: Placer, job: int) -> None:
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
    """On the node with most GPUs free, or for a pod without any, cores. If none is up, on the first."""
    sim = placer.sim
    gpu = sim.requests[sim.inputs.tasks[task].shape][GPU]
    resource = GPU if gpu > 0 else CPU
    best, most = 0, -NEVER
    for node in range(sim.clock.nodes):
        state = sim.cluster.nodes[node]
        if state.up and sim.cluster.free[node][resource] > most and (gpu == 0 or state.devices > 0):
            best, most = node, sim.cluster.free[node][resource]
    device = forced_device(placer, best, gpu) if is_sharing(gpu) else NONE
    return plan_pods(sim, sim.cluster, plan, task, best, 1, device)


@kernel
def stop_without_nodes(sim: Sim, job: int, reason: int) -> None:
    """In a trace that has none, the engine has no allocations by which to stop the pods."""
    if sim.clock.nodes == 0:
        for task in range(sim.inputs.jobs[job].first_task, sim.inputs.jobs[job].end_task):
            if sim.task_pods[task] > 0:
                run_anywhere(sim, task, -sim.task_pods[task], reason, NONE)
