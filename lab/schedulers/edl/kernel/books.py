"""What the autoscaler knows of the jobs, kept true as their pods and counts change.

An elastic job is *dormant* while it is at its minimum and a trainer is pending, and otherwise *active*. A backlog is
dormant, and most plans cannot change it, so they need not look at it.
"""

from lab.kernel.engine.node_index import next_fit
from lab.kernel.jit import NONE, kernel
from lab.kernel.queueing.backlog import job_class_of
from lab.schedulers.edl.kernel.state import Edl, JobClass


@kernel
def trainer_of(s: Edl, job: int) -> int:
    return s.sim.inputs.jobs[job].end_task - 1


@kernel
def job_class_of_task(s: Edl, task: int) -> JobClass:
    return s.job_classes[job_class_of(s.sim, s.sim.inputs.tasks[task].job_class)]


@kernel
def open_books(s: Edl) -> None:
    s.status.active, s.status.dormant, s.status.starved = NONE, 0, 0
    for job_class in range(s.sim.inputs.traces[s.sim.clock.trace].job_classes):
        s.job_classes[job_class].dormant, s.job_classes[job_class].short = NONE, 0
    find_homes(s)


@kernel
def find_homes(s: Edl) -> None:
    """After a change of the nodes. No job makes way for a pod that no node could hold."""
    trace, s.status.short = s.sim.inputs.traces[s.sim.clock.trace], 0
    for number in range(trace.job_classes if s.planner.switches.makes_way else 0):
        job_class = s.job_classes[number]
        job_class.has_home = (
            next_fit(s.sim, s.empty, s.sim.inputs.job_classes[trace.first_job_class + number].shape, 0) != NONE
        )
        s.status.short += job_class.short * job_class.has_home


@kernel
def track(s: Edl, job: int) -> None:
    """Enters a job. Before its pods or counts change, it must be untracked."""
    if _count(s, job, 1):
        scale = s.scales[job]
        scale.previous, scale.next = NONE, _swap_first(s, job, job)
        if scale.next != NONE:
            s.scales[scale.next].previous = job


@kernel
def untrack(s: Edl, job: int) -> None:
    if _count(s, job, -1):
        scale = s.scales[job]
        if scale.previous == NONE:
            _swap_first(s, job, scale.next)
        else:
            s.scales[scale.previous].next = scale.next
        if scale.next != NONE:
            s.scales[scale.next].previous = scale.previous


@kernel
def _count(s: Edl, job: int, sign: int) -> bool:
    """True if the job is elastic."""
    sim, trainer = s.sim, trainer_of(s, job)
    s.status.starved += sign * (sim.task_pods[trainer] == 0)
    for task in range(sim.inputs.jobs[job].first_task, trainer + 1):
        if sim.task_pods[task] < sim.inputs.tasks[task].own_minimum:
            job_class = job_class_of_task(s, task)
            job_class.short += sign
            s.status.short += sign * job_class.has_home
    is_elastic = sim.inputs.tasks[trainer].own_minimum < sim.inputs.tasks[trainer].replicas
    s.status.dormant += sign * (is_elastic and _is_dormant(s, job))
    return is_elastic


@kernel
def _is_dormant(s: Edl, job: int) -> bool:
    trainer = trainer_of(s, job)
    return s.pending[trainer].pods > 0 and s.scales[job].remembered == s.sim.inputs.tasks[trainer].own_minimum


@kernel
def _swap_first(s: Edl, job: int, first: int) -> int:
    """Gives the job's list a new first, and returns the old."""
    if _is_dormant(s, job):
        job_class = job_class_of_task(s, trainer_of(s, job))
        job_class.dormant, first = first, job_class.dormant
    else:
        s.status.active, first = first, s.status.active
    return first
