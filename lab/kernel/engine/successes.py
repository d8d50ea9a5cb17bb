"""Pods that succeed before the rest of their job.

They are not run again, so the job shrinks: its replicas and its minima fall in the scheduler's own copy of the inputs.
The job is paused meanwhile, so that no size that it passes through costs it a restart.
"""

from lab.kernel.engine.allocations import split_off
from lab.kernel.engine.operations import run_anywhere, stop_allocation
from lab.kernel.engine.pod_creation import delete_pods
from lab.kernel.engine.state import Sim
from lab.kernel.events import Reason
from lab.kernel.jit import NONE, kernel


@kernel
def succeed(sim: Sim, task: int, pods: int) -> None:
    """Lets so many of the task's running pods succeed, the newest first."""
    if sim.clock.nodes == 0:
        _shrink(sim, task, pods)
        run_anywhere(sim, task, -pods, Reason.SUCCEEDED, NONE)
        return
    while pods > 0:
        index = sim.jobs[sim.inputs.tasks[task].job].allocations
        while sim.allocations[index].task != task:
            index = sim.allocations[index].next
        if sim.allocations[index].pods > pods:
            split_off(sim, index, sim.allocations[index].pods - pods)
        pods -= sim.allocations[index].pods
        succeed_allocation(sim, index)


@kernel
def succeed_allocation(sim: Sim, index: int) -> None:
    task = sim.allocations[index].task
    _shrink(sim, task, sim.allocations[index].pods)
    stop_allocation(sim, sim.inputs.tasks[task].job, index, Reason.SUCCEEDED, NONE)


@kernel
def _shrink(sim: Sim, task: int, pods: int) -> None:
    """Pods that have succeeded count toward each minimum, but a job needs at least one running pod to go on."""
    own = sim.inputs.tasks[task]
    job = sim.inputs.jobs[own.job]
    delete_pods(sim, task, pods)
    own.replicas, job.replicas = own.replicas - pods, job.replicas - pods
    job.minimum = max(job.minimum - pods, 1)
    own.minimum = job.minimum if own.replicas == job.replicas else max(own.minimum - pods, 0)
    own.own_minimum = max(own.own_minimum - pods, min(own.own_minimum, own.replicas, 1))
    for other in range(job.first_task, job.end_task):
        if sim.inputs.tasks[other].replicas == job.replicas:  # the only task left can no longer do without pods
            sim.inputs.tasks[other].own_minimum = max(sim.inputs.tasks[other].own_minimum, 1)
    if task == job.end_task - 1 or not sim.inputs.progress_model.trainers_only:
        sim.jobs[own.job].succeeded += pods
