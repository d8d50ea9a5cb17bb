"""What the autoscaler knows of the jobs, kept true as their pods and counts change.

An elastic job is *dormant* while it is at its minimum and a trainer is pending, and otherwise *active*. A backlog is
dormant, and most plans cannot change it, so they need not look at it.
"""

from lab.kernel.engine.node_index import next_fit
from lab.kernel.jit import NONE, kernel
from lab.kernel.schedulers.common.backlog import lane_of
from lab.kernel.schedulers.edl.state import Edl, Lane


@kernel
def trainer_of(s: Edl, job: int) -> int:
    return s.sim.inputs.jobs[job].end_task - 1


@kernel
def lane_of_task(s: Edl, task: int) -> Lane:
    return s.lanes[lane_of(s.sim, s.sim.inputs.tasks[task].lane)]


@kernel
def open_books(s: Edl) -> None:
    s.status.active, s.status.dormant, s.status.starved = NONE, 0, 0
    for lane in range(s.sim.inputs.traces[s.sim.clock.trace].lanes):
        s.lanes[lane].dormant, s.lanes[lane].short = NONE, 0
    find_homes(s)


@kernel
def find_homes(s: Edl) -> None:
    """After a change of the nodes. No job makes way for a pod that no node could hold."""
    trace, s.status.short = s.sim.inputs.traces[s.sim.clock.trace], 0
    for number in range(trace.lanes if s.planner.switches.makes_way else 0):
        lane = s.lanes[number]
        lane.has_home = next_fit(s.sim, s.empty, s.sim.inputs.lanes[trace.first_lane + number].shape, 0) != NONE
        s.status.short += lane.short * lane.has_home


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
            lane = lane_of_task(s, task)
            lane.short += sign
            s.status.short += sign * lane.has_home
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
        lane = lane_of_task(s, trainer_of(s, job))
        lane.dormant, first = first, lane.dormant
    else:
        s.status.active, first = first, s.status.active
    return first
