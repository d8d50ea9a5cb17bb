"""Starts the pods of a snapshot where it says that they run, whether or not they fit."""

from lab.kernel.engine.allocations import plan_pods
from lab.kernel.engine.operations import start
from lab.kernel.events import Reason
from lab.kernel.inputs import GPU
from lab.kernel.jit import NONE, kernel
from lab.kernel.placement.devices import is_sharing, measure_devices, roomiest_device, tightest_device
from lab.kernel.placement.state import Placer


@kernel
def start_snapshot(placer: Placer, job: int) -> None:
    start(placer.sim, job, plan_snapshot(placer, job), Reason.SNAPSHOT)


@kernel
def plan_snapshot(placer: Placer, job: int) -> int:
    sim = placer.sim
    plan = NONE
    while sim.clock.next_placed < sim.inputs.traces[sim.clock.trace].end_placed:
        placed = sim.inputs.placed[sim.clock.next_placed]
        task = sim.inputs.tasks[placed.task]
        if task.job > job:
            break
        sim.clock.next_placed += 1
        if task.job < job:  # it was cancelled before it arrived
            continue
        gpu = sim.requests[task.shape][GPU]
        if is_sharing(gpu):
            for _ in range(placed.pods):
                device = forced_device(placer, placed.node, gpu)
                plan = plan_pods(sim, sim.cluster, plan, placed.task, placed.node, 1, device)
        else:
            plan = plan_pods(sim, sim.cluster, plan, placed.task, placed.node, placed.pods, NONE)
    return plan


@kernel
def forced_device(placer: Placer, node: int, gpu: int) -> int:
    """Chooses a device for a sharing pod that must run on the node, whether or not it fits."""
    devices = measure_devices(placer, placer.sim.cluster, node)
    device = tightest_device(placer, devices, gpu)
    if device == NONE:
        device = roomiest_device(placer, devices)
    return NONE if device == NONE else placer.sim.cluster.nodes[node].first_device + device
