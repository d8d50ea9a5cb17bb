"""Lets allocate skip jobs and queues that cannot get a node. Its record is `FitCache`.

A *bound* says that at most so many pods of a shape fit the cluster. It goes stale when any node gains room, which
raises `Cycle.room_generation`.

A queue is *exhausted* if bounds rule out all its schedulable jobs, whose shapes are then *blocked*. That goes stale
when a job joins the queue's schedulable list, or when a blocked shape fits a node again, which raises `generation`.
"""

from lab.kernel.engine.affinity import has_links
from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.priority_queues import drop_queue_at, first_job, has_job, keeps_every_queue, pop_job
from lab.schedulers.volcano.kernel.session.job_lists import is_tracked
from lab.schedulers.volcano.kernel.state import Job, Volcano
from lab.schedulers.volcano.kernel.tiers import best_node, is_allocatable, is_overused


@kernel
def rules_out(s: Volcano, job: Job) -> bool:
    """Whether a cached bound shows that the job's turn would fail and leave no trace."""
    if not (s.priority_queues.head.skips_jobs and job.is_in_job_class) or job.shape == NONE:
        return False
    bound = s.fit_cache.bounds[job.shape]
    if bound.as_of != s.cycle.room_generation:
        return False
    return bound.pods < (job.minimum - job.succeeded if s.fit_cache.head.covers_gangs else 1)


@kernel
def proves_no_pod_fits(s: Volcano, job: Job) -> bool:
    """Whether each pod lacks room in its queue or on the nodes. That holds until allocate ends, as it frees neither."""
    if not s.priority_queues.head.skips_jobs:
        return False
    if not job.is_in_job_class and (job.nominated > 0 or is_tracked(s, job)):
        return False
    for row in range(job.first_role, job.end_role):
        role = s.roles[row]
        if role.pending > 0 and not role.is_best_effort and is_allocatable(s, job.queue, role.shape):
            if best_node(s, role.shape) != NONE:
                return False
            _set_bound(s, role.shape, 0)
    return True


@kernel
def note_failed_turn(s: Volcano, job: Job) -> None:
    """A pod found no node, so the cluster has room for no more of its shape than the open statement holds."""
    if job.shape != NONE and not has_links(s.sim, s.roles[job.first_role].task):
        _set_bound(s, job.shape, s.cycle.operations)


@kernel
def _set_bound(s: Volcano, shape: int, pods: int) -> None:
    bound = s.fit_cache.bounds[shape]
    bound.pods, bound.as_of = pods, s.cycle.room_generation


@kernel
def drop_ruled_out_jobs(s: Volcano) -> None:
    """Once one job is ruled out, similar jobs at the front of other queues are too. Drops them before their turns."""
    head, pick = s.priority_queues.head, s.switches.queue_pick
    if pick == Is.LAGGED or pick == Is.SCAN_STOP or keeps_every_queue(s) or head.suspended > 0:
        return
    for index in range(head.queues - 1, -1, -1):
        queue = s.priority_queues.queues[index]
        while has_job(s, queue) and not s.queues[queue].is_disordered and rules_out(s, first_job(s, queue)):
            pop_job(s, queue)
        if not (has_job(s, queue) or is_overused(s, queue)):
            drop_queue_at(s, index)


@kernel
def is_exhausted(s: Volcano, queue: int) -> bool:
    return s.fit_cache.exhausted_at[queue] == s.fit_cache.head.generation


@kernel
def set_exhausted(s: Volcano, queue: int, is_so: bool) -> None:
    s.fit_cache.exhausted_at[queue] = s.fit_cache.head.generation if is_so else NONE


@kernel
def are_all_exhausted(s: Volcano) -> bool:
    return s.fit_cache.head.all_exhausted_at == s.fit_cache.head.generation


@kernel
def set_all_exhausted(s: Volcano, is_so: bool) -> None:
    s.fit_cache.head.all_exhausted_at = s.fit_cache.head.generation if is_so else NONE


@kernel
def note_blocked(s: Volcano, shape: int) -> None:
    """A job of this shape was ruled out, so `revalidate` must look for new room for the shape."""
    bound, head = s.fit_cache.bounds[shape], s.fit_cache.head
    if not bound.is_blocked:
        bound.is_blocked, s.fit_cache.blocked_shapes[head.blocked_shapes] = True, shape
        head.blocked_shapes += 1


@kernel
def revalidate(s: Volcano) -> None:
    """Renews the bounds of the blocked shapes. If one of them fits a node, no queue is exhausted any longer."""
    head = s.fit_cache.head
    if head.checked_at == s.cycle.room_generation:
        return  # no node has gained room since the last check
    head.checked_at = s.cycle.room_generation
    for index in range(head.blocked_shapes):
        if best_node(s, s.fit_cache.blocked_shapes[index]) != NONE:
            _start_generation(s)
            return
        _set_bound(s, s.fit_cache.blocked_shapes[index], 0)


@kernel
def _start_generation(s: Volcano) -> None:
    cache = s.fit_cache
    for index in range(cache.head.blocked_shapes):
        cache.bounds[cache.blocked_shapes[index]].is_blocked = False
    cache.head.blocked_shapes = 0
    cache.head.generation += 1
