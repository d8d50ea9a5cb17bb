"""Gives running jobs the pods that they lack, oldest job first."""

from lab.kernel.engine.operations import start
from lab.kernel.events import Reason
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.placement.gang import place_job, pods_fit
from lab.kernel.queueing.backlog import begin_search, candidate, first_item, move_past, next_job_class, rewind
from lab.schedulers.classic.kernel.books import track, untrack
from lab.schedulers.classic.kernel.state import Classic


@kernel
def complete_gangs(s: Classic) -> None:
    """A snapshot may find a job below its minimum. It holds pods in vain, so it goes before all waiting jobs."""
    rewind(s.stranded)
    while first_item(s.stranded) != NONE:
        job = candidate(s.stranded, 0, NEVER, NONE)
        if job == NONE:
            return
        move_past(s.stranded, 0, job)
        _add_pods(s, job, s.sim.inputs.jobs[job].minimum)


@kernel
def grow(s: Classic) -> None:
    rewind(s.growing)
    while first_item(s.growing) != NONE:
        task = _next_task_with_room(s)
        if task == NONE:
            return
        job = s.sim.inputs.tasks[task].job
        move_past(s.growing, 0, task)
        _add_pods(s, job, s.sim.inputs.jobs[job].replicas)


@kernel
def _next_task_with_room(s: Classic) -> int:
    best = NONE
    begin_search(s.growing)
    job_class = next_job_class(s.placer, s.growing, s.bounds, best)
    while job_class != NONE:
        task, bound = candidate(s.growing, job_class, NEVER, best), s.bounds[s.growing.search.leaves + job_class]
        if task != NONE and pods_fit(s.placer, s.sim.cluster, bound.queue, bound.shape, 1):
            best = task
        job_class = next_job_class(s.placer, s.growing, s.bounds, best)
    return best


@kernel
def _add_pods(s: Classic, job: int, most: int) -> None:
    plan = place_job(s.placer, s.sim.cluster, job, True, most)
    if plan != NONE:
        untrack(s, job)
        s.sim.cluster.head.plans += 1
        start(s.sim, job, plan, Reason.NO_REASON)
        track(s, job)
