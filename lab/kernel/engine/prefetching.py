"""Asks the processor for rows before they are needed. A long trace has too many jobs and shapes for its cache."""

from lab.kernel.engine.state import Sim
from lab.kernel.jit import kernel, prefetch

JOBS_AHEAD = 4


@kernel
def prefetch_arrivals(sim: Sim, job: int) -> None:
    """Call this for each job that arrives. Each step reads only what an earlier call has fetched."""
    inputs, later = sim.inputs, job + 3 * JOBS_AHEAD
    if later < len(inputs.jobs):
        prefetch(inputs.jobs, later)
        prefetch(sim.jobs, later)
        prefetch(inputs.tasks, inputs.jobs[job + 2 * JOBS_AHEAD].first_task)
        task = inputs.tasks[inputs.jobs[job + JOBS_AHEAD].first_task]
        prefetch(inputs.job_classes, task.job_class)
        _prefetch_shape(sim, task.shape)


@kernel
def prefetch_ends(sim: Sim) -> None:
    """Call this when a job has ended. The job after the next is one of the two below the top of the heap."""
    heap = sim.completions
    if heap.head.size > 2:
        _prefetch_shape(sim, sim.inputs.tasks[heap.slots[1].item].shape)
        _prefetch_job(sim, heap.slots[2].item)
        _prefetch_job(sim, heap.slots[3].item)


@kernel
def _prefetch_job(sim: Sim, job: int) -> None:
    prefetch(sim.jobs, job)
    prefetch(sim.inputs.jobs, job)
    prefetch(sim.inputs.tasks, job)  # the right row as long as each job has one task
    prefetch(sim.task_pods, job)


@kernel
def _prefetch_shape(sim: Sim, shape: int) -> None:
    prefetch(sim.requests[shape], 0)
    prefetch(sim.requests[shape], len(sim.total) - 1)
    prefetch(sim.thresholds.by_shape[shape], 0)
    prefetch(sim.constraints, shape)
    prefetch(sim.inputs.shapes, shape)
