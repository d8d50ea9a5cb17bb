"""Where jobs are kept between actions: a chain for each queue and `File`.

Most waiting jobs are dormant: nothing has happened to them in this instant, and they have no pod on a node. Dormant
jobs that no plugin can tell apart, but by their place in job order, share a job class, and only its first job is in the
chain. `stir` takes a job out of its job class, and comes before anything is done to it.
"""

from lab.kernel.containers.heap import push
from lab.kernel.containers.treap import first_after, insert, remove
from lab.kernel.jit import NEVER, NONE, kernel
from lab.schedulers.volcano.kernel.conf import Plugin, Question
from lab.schedulers.volcano.kernel.state import File, Job, Phase, Volcano

JOBS_A_PRIORITY = 2**31


@kernel
def stir(s: Volcano, job: Job) -> None:
    if s.restless.position[job.row] == 0:
        push(s.restless, job.row, job.number)
        refile(s, job)


@kernel
def watch(s: Volcano, job: Job, is_news: bool) -> None:
    """Until this instant ends, no fast path passes over the job, and its refusals are recorded."""
    job.is_news |= is_news
    if not is_watched(s, job):
        push(s.watched, job.row, job.number)
        refile(s, job)


@kernel
def is_watched(s: Volcano, job: Job) -> bool:
    return s.watched.position[job.row] != 0


@kernel
def refile(s: Volcano, job: Job) -> None:
    is_restless = s.restless.position[job.row] != 0
    file = File.PENDING if job.phase == Phase.PENDING else File.WANTING if is_restless or job.pending > 0 else File.FULL
    is_dormant = s.cycle.skips and not (is_restless or is_watched(s, job)) and job.held == job.nominated == 0
    is_dormant &= job.phase != Phase.PENDING or job.best_effort == 0
    if file != job.file or is_dormant != job.is_in_job_class:
        unfile(s, job)
        job.file, job.is_in_job_class = file, is_dormant
        if is_dormant:
            _join_job_class(s, job)
        else:
            _link(s, job)
            _count_loner(s, job, 1)


@kernel
def unfile(s: Volcano, job: Job) -> None:
    if job.is_in_job_class:
        _leave_job_class(s, job)
    elif job.file != NONE:
        _unlink(s, job)
        _count_loner(s, job, -1)
    job.file, job.is_in_job_class = NONE, False


@kernel
def _count_loner(s: Volcano, job: Job, sign: int) -> None:
    if job.file == File.PENDING:
        s.queues[job.queue].loners += sign
        s.cycle.loners += sign


@kernel
def job_class_of(job: Job) -> int:
    return 2 * job.job_class + job.file


@kernel
def next_in_job_class(s: Volcano, job: Job) -> int:
    return first_after(s.files.job_classes, job_class_of(job), s.files.job_classes.entries[job.row].key, job.row, 0)


@kernel
def _join_job_class(s: Volcano, job: Job) -> None:
    job_classes, job_class = s.files.job_classes, s.files.heads[job_class_of(job)]
    key = job.number - (job.priority * JOBS_A_PRIORITY if _priority_orders_jobs(s) else 0)
    insert(job_classes, job_class_of(job), job.row, key, 0)
    job_class.unrecorded += not job.has_stray_refusal
    if job_class.head == NONE:
        _note_job_classes(s, job)
    elif key < job_classes.entries[job_class.head].key:
        _unlink(s, s.jobs[job_class.head])
    else:
        return
    job_class.head = job.row
    _link(s, job)


@kernel
def _leave_job_class(s: Volcano, job: Job) -> None:
    job_class = s.files.heads[job_class_of(job)]
    job_class.unrecorded -= not job.has_stray_refusal
    if job_class.head == job.row:
        _unlink(s, job)
        job_class.head = next_in_job_class(s, job)
        if job_class.head != NONE:
            _link(s, s.jobs[job_class.head])
        else:
            _note_job_classes(s, job)
    remove(s.files.job_classes, job_class_of(job), job.row)


@kernel
def _note_job_classes(s: Volcano, job: Job) -> None:
    if job.file == File.PENDING:
        s.queues[job.queue].has_stale_least = s.cycle.has_stale_least = True


@kernel
def _priority_orders_jobs(s: Volcano) -> bool:
    panel, seat = s.conf.panels[Question.JOB_ORDER], 0
    while panel[seat] != Plugin.END and panel[seat] != Plugin.PRIORITY:
        seat += 1
    return panel[seat] == Plugin.PRIORITY


@kernel
def _link(s: Volcano, job: Job) -> None:
    job.previous, job.next = NONE, s.files.first[job.file][job.queue]
    if job.file == File.WANTING:
        s.queues[job.queue].spent_as_of = s.cycle.spent_as_of = NONE
    if job.next != NONE:
        s.jobs[job.next].previous = job.row
    s.files.first[job.file][job.queue] = job.row


@kernel
def _unlink(s: Volcano, job: Job) -> None:
    if job.previous == NONE:
        s.files.first[job.file][job.queue] = job.next
    else:
        s.jobs[job.previous].next = job.next
    if job.next != NONE:
        s.jobs[job.next].previous = job.previous


@kernel
def measure_least(s: Volcano) -> None:
    least, s.cycle.has_stale_least = s.files.least[len(s.queues)], False
    for resource in range(len(least)):
        least[resource] = NEVER
    for queue in range(s.cycle.queues):
        if s.queues[queue].has_stale_least:
            _measure_queue(s, queue)
        for resource in range(len(least)):
            least[resource] = min(least[resource], s.files.least[queue][resource])


@kernel
def _measure_queue(s: Volcano, queue: int) -> None:
    least, row = s.files.least[queue], s.files.first[File.PENDING][queue]
    s.queues[queue].has_stale_least = False
    for resource in range(len(least)):
        least[resource] = NEVER
    while row != NONE:
        for resource in range(len(least) if s.jobs[row].is_in_job_class else 0):
            least[resource] = min(least[resource], s.min_resources[row][resource])
        row = s.jobs[row].next
