"""enqueue: admits the pending jobs that the plugins vote for.

Shares do not change here, so the queues are drained one after another. Calls to `admission_cache` only skip votes that
would fail.
"""

from lab.kernel.events import Stage
from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel import tiers
from lab.schedulers.volcano.kernel.caches import admission_cache
from lab.schedulers.volcano.kernel.framework import priority_queues
from lab.schedulers.volcano.kernel.framework.job_lists import mark_dirty, relist, track_refusals
from lab.schedulers.volcano.kernel.plugins import overcommit
from lab.schedulers.volcano.kernel.session.jobs import job_class_of
from lab.schedulers.volcano.kernel.session.refusals import is_unrequested, keep_refusal
from lab.schedulers.volcano.kernel.state import Job, JobList, Phase, Volcano


@kernel
def enqueue(s: Volcano) -> None:
    priority_queues.reset_priority_queues(s)
    admission_cache.push_pending_queues(s)
    heeds_quotas = False
    while s.priority_queues.head.queues > 0:
        queue, dirty_before = priority_queues.best_queue(s), s.dirty_jobs.head.size
        _drain(s, queue)
        priority_queues.drop_queue(s, queue)
        has_admitted = s.dirty_jobs.head.size > dirty_before
        if has_admitted or not heeds_quotas:
            heeds_quotas |= not has_admitted
            admission_cache.drop_refused_queues(s, not has_admitted)


@kernel
def _drain(s: Volcano, queue: int) -> None:
    """Of the jobs that lead a job class, one at a time is in the priority queue."""
    priority_queues.clear_jobs(s, queue)
    row = s.job_lists.first[JobList.PENDING][queue]
    while row != NONE:
        priority_queues.push_job(s, s.jobs[row])
        row = s.jobs[row].next
    leader = _push_next_class(s, queue, NONE)
    while priority_queues.has_job(s, queue):
        job = priority_queues.take_job(s, queue)
        _put_to_vote(s, job)
        _push_follower(s)
        if job.row == leader:
            leader = _push_next_class(s, queue, leader)


@kernel
def _push_next_class(s: Volcano, queue: int, after: int) -> int:
    row = admission_cache.next_class_to_vote_on(s, queue, after)
    if row != NONE:
        priority_queues.push_job(s, s.jobs[row])
    return row


@kernel
def _push_follower(s: Volcano) -> None:
    """Pushes the next job of the class that has had a vote, unless that job now leads it."""
    row = s.priority_queues.head.next_of_class
    follows = row != NONE and s.job_lists.heads[job_class_of(s.jobs[row])].head != row
    if follows and not admission_cache.proves_class_refused(s, s.jobs[row]):
        priority_queues.push_next_of_class(s)


@kernel
def _put_to_vote(s: Volcano, job: Job) -> None:
    if tiers.is_enqueueable(s, job, False):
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
