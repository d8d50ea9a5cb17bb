"""The work that an action has left: queues in queue order, and for each queue a skew heap of jobs in job order.

Fast path: only one job of a job class is in the heap at a time. If its turn has no effect, the turns of the jobs behind
it would have none either, so the class is suspended. When another job's turn does have an effect, the class resumes at
its first job that comes after that one.
"""

from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel.framework.job_lists import mark_dirty, next_in_job_class
from lab.schedulers.volcano.kernel.session.jobs import job_class_of
from lab.schedulers.volcano.kernel.state import Job, Volcano
from lab.schedulers.volcano.kernel.tiers import job_precedes, queue_precedes, update_order_keys

ALL_QUEUES = 0


@kernel
def reset_priority_queues(s: Volcano) -> None:
    head = s.priority_queues.head
    head.queues, head.by_creation, head.skips_jobs = 0, False, s.cycle.skips_jobs


@kernel
def keeps_every_queue(s: Volcano) -> bool:
    """In a tree the queue order is not transitive, so even a queue with nothing to do affects which is best."""
    return s.conf.listed.tree


@kernel
def push_queue(s: Volcano, queue: int) -> None:
    s.priority_queues.queues[s.priority_queues.head.queues] = queue
    s.priority_queues.head.queues += 1


@kernel
def best_queue(s: Volcano) -> int:
    best = NONE
    for index in range(s.priority_queues.head.queues):
        if best == NONE or queue_precedes(s, s.priority_queues.queues[index], best):
            best = s.priority_queues.queues[index]
    return best


@kernel
def drop_queue(s: Volcano, queue: int) -> None:
    index = 0
    while s.priority_queues.queues[index] != queue:
        index += 1
    drop_queue_at(s, index)


@kernel
def drop_queue_at(s: Volcano, index: int) -> None:
    head = s.priority_queues.head
    head.queues -= 1
    s.priority_queues.queues[index], head.suspended = s.priority_queues.queues[head.queues], 0


@kernel
def clear_jobs(s: Volcano, queue: int) -> None:
    s.queues[queue].top_job, s.queues[queue].is_disordered, s.priority_queues.head.suspended = NONE, False, 0


@kernel
def push_job(s: Volcano, job: Job) -> None:
    update_order_keys(s, job)
    job.left = job.right = NONE
    queue = s.queues[ALL_QUEUES if s.priority_queues.head.by_creation else job.queue]
    queue.top_job = _merge(s, queue.top_job, job.row)


@kernel
def has_job(s: Volcano, queue: int) -> bool:
    return s.queues[queue].top_job != NONE


@kernel
def first_job(s: Volcano, queue: int) -> Job:
    return s.jobs[s.queues[queue].top_job]


@kernel
def take_job(s: Volcano, queue: int) -> Job:
    """Pops the queue's best job and begins its turn. The caller ends it with `end_turn`."""
    if s.queues[queue].is_disordered:
        _reorder(s, queue)
    head, job = s.priority_queues.head, pop_job(s, queue)
    head.effects, head.next_of_class = s.cycle.effects, next_in_job_class(s, job) if job.is_in_job_class else NONE
    if job.is_in_job_class:
        job.next_pod = job.first_pod
    return job


@kernel
def end_turn(s: Volcano, job: Job, requeue: bool) -> None:
    head = s.priority_queues.head
    if head.effects == s.cycle.effects and head.skips_jobs and not requeue:
        if head.next_of_class != NONE:
            s.priority_queues.suspended[head.suspended] = head.next_of_class
            head.suspended += 1
        return
    push_next_of_class(s)
    for index in range(head.suspended):
        row = _first_behind(s, s.jobs[s.priority_queues.suspended[index]], job)
        if row != NONE:
            push_job(s, s.jobs[row])
    head.suspended = 0
    if requeue:
        mark_dirty(s, job)
        push_job(s, job)


@kernel
def push_next_of_class(s: Volcano) -> None:
    if s.priority_queues.head.next_of_class != NONE:
        push_job(s, s.jobs[s.priority_queues.head.next_of_class])


@kernel
def _first_behind(s: Volcano, suspended: Job, job: Job) -> int:
    """The first job of a suspended class that comes after `job`, by the order from before that job's turn."""
    entries, found, row = s.job_lists.job_classes.entries, NONE, s.job_lists.job_classes.roots[job_class_of(suspended)]
    while row != NONE:
        update_order_keys(s, s.jobs[row])
        if entries[row].key >= entries[suspended.row].key and _precedes(s, job, s.jobs[row]):
            found, row = row, entries[row].left
        else:
            row = entries[row].right
    return found


@kernel
def _precedes(s: Volcano, one: Job, other: Job) -> bool:
    return one.created < other.created if s.priority_queues.head.by_creation else job_precedes(s, one, other)


@kernel
def pop_job(s: Volcano, queue: int) -> Job:
    job = first_job(s, queue)
    s.queues[queue].top_job = _merge(s, job.left, job.right)
    return job


@kernel
def _merge(s: Volcano, one: int, other: int) -> int:
    top = above = NONE
    while one != NONE and other != NONE:
        if _precedes(s, s.jobs[other], s.jobs[one]):
            one, other = other, one
        if above == NONE:
            top = one
        else:
            s.jobs[above].left = one
        above, one = one, s.jobs[one].right
        s.jobs[above].right = s.jobs[above].left
    if above == NONE:
        return max(one, other)
    s.jobs[above].left = max(one, other)
    return top


@kernel
def _reorder(s: Volcano, queue: int) -> None:
    count, s.queues[queue].is_disordered = 0, False
    while has_job(s, queue):
        s.scratch.jobs[count] = pop_job(s, queue).row
        count += 1
    for index in range(count):
        push_job(s, s.jobs[s.scratch.jobs[index]])
