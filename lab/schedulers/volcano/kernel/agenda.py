"""What an action has yet to get through: queues in queue order, and for each a skew heap of jobs in job order.

A job class has one job on the agenda at a time. If that job's turn leaves no trace, neither would those of the jobs behind
it, so the job class is parked. When another turn changes something, it goes on from the first job that comes after that one.
"""

from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel.session.files import job_class_of, next_in_job_class, stir
from lab.schedulers.volcano.kernel.state import Job, Volcano
from lab.schedulers.volcano.kernel.tiers import job_precedes, queue_precedes, rank

POOL = 0


@kernel
def open_agenda(s: Volcano) -> None:
    head = s.agenda.head
    head.queues, head.by_creation, head.skips = 0, False, s.cycle.skips


@kernel
def keeps_every_queue(s: Volcano) -> bool:
    """A tree's queue order is not transitive, so even a queue that can do nothing has a say in which is best."""
    return s.conf.listed.tree


@kernel
def add_queue(s: Volcano, queue: int) -> None:
    s.agenda.queues[s.agenda.head.queues] = queue
    s.agenda.head.queues += 1


@kernel
def best_queue(s: Volcano) -> int:
    best = NONE
    for index in range(s.agenda.head.queues):
        if best == NONE or queue_precedes(s, s.agenda.queues[index], best):
            best = s.agenda.queues[index]
    return best


@kernel
def drop_queue(s: Volcano, queue: int) -> None:
    index = 0
    while s.agenda.queues[index] != queue:
        index += 1
    drop_queue_at(s, index)


@kernel
def drop_queue_at(s: Volcano, index: int) -> None:
    head = s.agenda.head
    head.queues -= 1
    s.agenda.queues[index], head.parked = s.agenda.queues[head.queues], 0


@kernel
def clear_jobs(s: Volcano, queue: int) -> None:
    s.queues[queue].agenda, s.queues[queue].is_disordered, s.agenda.head.parked = NONE, False, 0


@kernel
def add_job(s: Volcano, job: Job) -> None:
    rank(s, job)
    job.left = job.right = NONE
    queue = s.queues[POOL if s.agenda.head.by_creation else job.queue]
    queue.agenda = _merge(s, queue.agenda, job.row)


@kernel
def has_job(s: Volcano, queue: int) -> bool:
    return s.queues[queue].agenda != NONE


@kernel
def first_job(s: Volcano, queue: int) -> Job:
    return s.jobs[s.queues[queue].agenda]


@kernel
def take_job(s: Volcano, queue: int) -> Job:
    """Follow this with `end_turn`."""
    if s.queues[queue].is_disordered:
        _reorder(s, queue)
    head, job = s.agenda.head, pop_job(s, queue)
    head.marks, head.follower = s.cycle.marks, next_in_job_class(s, job) if job.is_in_job_class else NONE
    if job.is_in_job_class:
        job.next_pod = job.first_pod
    return job


@kernel
def end_turn(s: Volcano, job: Job, returns: bool) -> None:
    head = s.agenda.head
    if head.marks == s.cycle.marks and head.skips and not returns:
        if head.follower != NONE:
            s.agenda.parked[head.parked] = head.follower
            head.parked += 1
        return
    call_follower(s)
    for index in range(head.parked):
        row = _first_behind(s, s.jobs[s.agenda.parked[index]], job)
        if row != NONE:
            add_job(s, s.jobs[row])
    head.parked = 0
    if returns:
        stir(s, job)
        add_job(s, job)


@kernel
def call_follower(s: Volcano) -> None:
    if s.agenda.head.follower != NONE:
        add_job(s, s.jobs[s.agenda.head.follower])


@kernel
def _first_behind(s: Volcano, parked: Job, job: Job) -> int:
    """Of the job class from the parked job on, the first that comes after the job as that stood before its turn."""
    entries, found, row = s.files.job_classes.entries, NONE, s.files.job_classes.roots[job_class_of(parked)]
    while row != NONE:
        rank(s, s.jobs[row])
        if entries[row].key >= entries[parked.row].key and _precedes(s, job, s.jobs[row]):
            found, row = row, entries[row].left
        else:
            row = entries[row].right
    return found


@kernel
def _precedes(s: Volcano, one: Job, other: Job) -> bool:
    return one.number < other.number if s.agenda.head.by_creation else job_precedes(s, one, other)


@kernel
def pop_job(s: Volcano, queue: int) -> Job:
    job = first_job(s, queue)
    s.queues[queue].agenda = _merge(s, job.left, job.right)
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
        add_job(s, s.jobs[s.scratch.jobs[index]])
