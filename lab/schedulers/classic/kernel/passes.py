"""The passes of fifo, sjf and greedy, and the growth of running jobs."""

from lab.kernel.engine.operations import start
from lab.kernel.events import Reason
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.placement.gang import are_all_uniform, fits, place_job, pods_fit, within_capability
from lab.kernel.queueing.backlog import (
    begin_search,
    candidate,
    first_item,
    head_of,
    leaf_of,
    move_past,
    next_job_class,
    rewind,
)
from lab.schedulers.classic.kernel.accounting import track, try_start, untrack
from lab.schedulers.classic.kernel.state import Classic


@kernel
def in_order_pass(s: Classic) -> int:
    """fifo and sjf: starts jobs in order, and stops at the first that finds no room. Returns that job, or NONE."""
    job = first_within_capability(s)
    if job != NONE and job == s.last_pass.head and _older_jobs_cannot_fit(s):
        return job
    while job != NONE and try_start(s, job):
        job = first_within_capability(s)
    return job


@kernel
def is_blocked(s: Classic, queue: int) -> bool:
    """A job over its queue's capability blocks that queue, and no other."""
    return not within_capability(s.placer, s.sim.cluster, head_of(s.by_queue, queue))


@kernel
def first_within_capability(s: Classic) -> int:
    best = first_item(s.by_queue)
    if best == NONE or not is_blocked(s, s.sim.inputs.jobs[best].queue):
        return best
    best = NONE
    begin_search(s.by_queue)
    queue = next_job_class(s.placer, s.by_queue, best)
    while queue != NONE:
        if not is_blocked(s, queue):
            best = head_of(s.by_queue, queue)
        queue = next_job_class(s.placer, s.by_queue, best)
    return best


@kernel
def greedy_pass(s: Classic) -> None:
    """greedy: starts jobs in arrival order, and skips any that does not fit."""
    if _older_jobs_cannot_fit(s):
        for job in range(s.last_pass.next_job, s.sim.clock.next_job):
            if s.by_job_class.treaps.entries[job].present:
                try_start(s, job)
        return
    rewind(s.by_job_class)
    job = next_that_fits(s)
    while job != NONE:
        move_past(s.by_job_class, 0, job)
        try_start(s, job)
        job = next_that_fits(s)


@kernel
def _older_jobs_cannot_fit(s: Classic) -> bool:
    """Whether no room has been freed since the last pass. A uniform job cannot come to fit with less room."""
    return s.sim.settings.fast_paths and are_all_uniform(s.sim) and s.last_pass.releases == s.counters.releases


@kernel
def next_that_fits(s: Classic) -> int:
    best = NONE
    begin_search(s.by_job_class)
    job_class = next_job_class(s.placer, s.by_job_class, best)
    while job_class != NONE:
        job = candidate(s.by_job_class, job_class, NEVER, best)
        if job != NONE and fits(s.placer, s.sim.cluster, job):
            best = job
        job_class = next_job_class(s.placer, s.by_job_class, best)
    return best


@kernel
def complete_gangs(s: Classic) -> None:
    """Completes the jobs that a snapshot left below their minimum. They hold idle pods, so they go first."""
    rewind(s.below_minimum)
    while first_item(s.below_minimum) != NONE:
        job = candidate(s.below_minimum, 0, NEVER, NONE)
        if job == NONE:
            return
        move_past(s.below_minimum, 0, job)
        _add_pods(s, job, s.sim.inputs.jobs[job].minimum)


@kernel
def grow(s: Classic) -> None:
    """Gives running jobs the pods that they lack, the oldest job first."""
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
    job_class = next_job_class(s.placer, s.growing, best)
    while job_class != NONE:
        task, bound = candidate(s.growing, job_class, NEVER, best), leaf_of(s.growing, job_class)
        if task != NONE and pods_fit(s.placer, s.sim.cluster, bound.queue, bound.shape, 1):
            best = task
        job_class = next_job_class(s.placer, s.growing, best)
    return best


@kernel
def _add_pods(s: Classic, job: int, most: int) -> None:
    if s.nominations.head.count > 0 and s.sim.settings.has_pod_affinity:  # a nominated pod is no peer yet
        return
    plan = place_job(s.placer, s.sim.cluster, job, True, most)
    if plan != NONE:
        untrack(s, job)
        s.sim.cluster.head.plans += 1
        start(s.sim, job, plan, Reason.NO_REASON)
        track(s, job)
