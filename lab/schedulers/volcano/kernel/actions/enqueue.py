"""enqueue: admits the pending jobs that the plugins vote for.

Shares do not change here, so the queues are drained one after another. Calls to `admission_cache` only skip votes that
would fail.
"""

from lab.kernel.events import Stage
from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel import priority_queues, tiers
from lab.schedulers.volcano.kernel.caches import admission_cache
from lab.schedulers.volcano.kernel.plugins import overcommit
from lab.schedulers.volcano.kernel.session.job_lists import mark_dirty, relist, track_refusals
from lab.schedulers.volcano.kernel.session.refusals import is_unrequested, keep_refusal
from lab.schedulers.volcano.kernel.state import Job, JobList, Phase, Volcano


@kernel
def enqueue(s: Volcano) -> None:
    priority_queues.reset_priority_queues(s)
    admission_cache.refresh(s)
    has_room = admission_cache.cluster_may_admit(s)
    if not (has_room or s.cycle.ungrouped_pending > 0 or priority_queues.keeps_every_queue(s)):
        return
    for queue in range(s.cycle.queues):
        if s.job_lists.first[JobList.PENDING][queue] != NONE and admission_cache.needs_visit(s, queue, has_room):
            priority_queues.push_queue(s, queue)
    while s.priority_queues.head.queues > 0:
        queue, dirty_before = priority_queues.best_queue(s), s.dirty_jobs.head.size
        _push_jobs(s, queue)
        while priority_queues.has_job(s, queue):
            _put_to_vote(s, priority_queues.take_job(s, queue))
        priority_queues.drop_queue(s, queue)
        has_room = has_room and admission_cache.cluster_may_admit(s)
        if s.dirty_jobs.head.size > dirty_before:  # a job was admitted, so there is less room
            admission_cache.drop_refused_queues(s, has_room)


@kernel
def _put_to_vote(s: Volcano, job: Job) -> None:
    if admission_cache.proves_class_refused(s, job):
        return
    priority_queues.push_next_of_class(s)
    if tiers.is_enqueueable(s, job, s.min_resources[job.row], s.whole_request[job.row], False):
        overcommit.count_admission(s, s.min_resources[job.row])
        admit(s, job)
        return
    if is_unrequested(s, job, s.last_refusal) and not job.has_logged_unrequested:
        track_refusals(s, job, False)
    keep_refusal(s, job, Stage.ENQUEUE)


@kernel
def admit(s: Volcano, job: Job) -> None:
    job.phase = Phase.INQUEUE
    mark_dirty(s, job)
    relist(s, job)


@kernel
def _push_jobs(s: Volcano, queue: int) -> None:
    priority_queues.clear_jobs(s, queue)
    may_admit, ungrouped = admission_cache.queue_may_admit(s, queue), s.queues[queue].ungrouped_pending
    row = s.job_lists.first[JobList.PENDING][queue]
    while row != NONE and (may_admit or ungrouped > 0):
        job = s.jobs[row]
        ungrouped -= not job.is_in_job_class
        if not job.is_in_job_class or (may_admit and not admission_cache.proves_class_refused(s, job)):
            priority_queues.push_job(s, job)
        row = job.next
