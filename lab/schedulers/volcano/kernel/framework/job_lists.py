"""Keeps each queue's jobs in linked lists, one for each `JobList`, so that an action visits only those it needs.

Most waiting jobs are dormant: nothing has happened to them in this instant, and they have no pod on a node. Dormant
jobs that differ only by their place in job order share a job class, and only the first of them is in the list,
or in `framework/pending_trees.py` if they are pending.
Call `mark_dirty` before changing a job. That takes it out of its class, and has the cycle's close look at it.
"""

from lab.kernel.containers.heap import push
from lab.kernel.containers.treap import first_after, insert, remove
from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel.conf import ExtensionPoint, Plugin
from lab.schedulers.volcano.kernel.framework import pending_trees
from lab.schedulers.volcano.kernel.indexes import blocked_jobs
from lab.schedulers.volcano.kernel.session.jobs import is_tracked, job_class_of
from lab.schedulers.volcano.kernel.state import Blocker, Job, JobList, Phase, Volcano

JOBS_A_PRIORITY = 2**31


@kernel
def mark_dirty(s: Volcano, job: Job) -> None:
    if s.dirty_jobs.position[job.row] == 0:
        push(s.dirty_jobs, job.row, job.number)
        relist(s, job)


@kernel
def track_refusals(s: Volcano, job: Job, changed_this_instant: bool) -> None:
    """Until this instant ends, the job's refusals are kept, and no fast path skips it."""
    job.changed_this_instant |= changed_this_instant
    if not is_tracked(s, job):
        push(s.tracked_jobs, job.row, job.number)
        relist(s, job)


@kernel
def relist(s: Volcano, job: Job) -> None:
    """Moves the job to the list that its state calls for, and into or out of its job class."""
    is_dirty = s.dirty_jobs.position[job.row] != 0
    admitted_list = JobList.SCHEDULABLE if is_dirty or job.pending + job.absent > 0 else JobList.SATISFIED
    job_list = JobList.PENDING if job.phase == Phase.PENDING else admitted_list
    is_dormant = s.cycle.skips_jobs and not (is_dirty or is_tracked(s, job)) and job.held == job.nominated == 0
    is_dormant &= job.phase != Phase.PENDING or s.conf.listed.enqueue
    is_dormant &= job.succeeded == 0 and (job.best_effort if job.phase == Phase.PENDING else job.absent) == 0
    if job_list != job.job_list or is_dormant != job.is_in_job_class:
        unlist(s, job)
        job.job_list, job.is_in_job_class = job_list, is_dormant
        if is_dormant:
            _join_job_class(s, job)
        else:
            _link(s, job)
    else:
        blocked_jobs.unblock(s, job)


@kernel
def unlist(s: Volcano, job: Job) -> None:
    if job.is_in_job_class:
        _leave_job_class(s, job)
    elif job.job_list != NONE:
        _unlink(s, job)
    job.job_list, job.is_in_job_class = NONE, False


@kernel
def next_in_job_class(s: Volcano, job: Job) -> int:
    job_classes = s.job_lists.job_classes
    return first_after(job_classes, job_class_of(job), job_classes.entries[job.row].key, job.row, 0)


@kernel
def _join_job_class(s: Volcano, job: Job) -> None:
    job_classes, job_class = s.job_lists.job_classes, s.job_lists.heads[job_class_of(job)]
    key = job.created - (job.priority * JOBS_A_PRIORITY if _priority_orders_jobs(s) else 0)
    insert(job_classes, job_class_of(job), job.row, key, 0)
    job_class.unrecorded += not job.has_logged_unrequested
    if job_class.head != NONE:
        if key > job_classes.entries[job_class.head].key:
            return
        _unlink(s, s.jobs[job_class.head])
    job_class.head = job.row
    _link(s, job)


@kernel
def _leave_job_class(s: Volcano, job: Job) -> None:
    job_class = s.job_lists.heads[job_class_of(job)]
    job_class.unrecorded -= not job.has_logged_unrequested
    if job_class.head == job.row:
        _unlink(s, job)
        job_class.head = next_in_job_class(s, job)
        if job_class.head != NONE:
            _link(s, s.jobs[job_class.head])
    remove(s.job_lists.job_classes, job_class_of(job), job.row)


@kernel
def _priority_orders_jobs(s: Volcano) -> bool:
    chain, index = s.conf.chains[ExtensionPoint.JOB_ORDER], 0
    while chain[index] != Plugin.END and chain[index] != Plugin.PRIORITY:
        index += 1
    return chain[index] == Plugin.PRIORITY


@kernel
def _link(s: Volcano, job: Job) -> None:
    if job.job_list == JobList.PENDING and job.is_in_job_class:
        pending_trees.add_head(s, job)
        return
    s.admission_cache.head.ungrouped += job.job_list == JobList.PENDING
    if job.job_list == JobList.SCHEDULABLE:
        blocked_jobs.add_job(s, job, Blocker.NOTHING)
    job.previous, job.next = NONE, s.job_lists.first[job.job_list][job.queue]
    if job.next != NONE:
        s.jobs[job.next].previous = job.row
    s.job_lists.first[job.job_list][job.queue] = job.row


@kernel
def _unlink(s: Volcano, job: Job) -> None:
    if job.job_list == JobList.PENDING and job.is_in_job_class:
        pending_trees.remove_head(s, job)
        return
    s.admission_cache.head.ungrouped -= job.job_list == JobList.PENDING
    if job.job_list == JobList.SCHEDULABLE:
        blocked_jobs.remove_job(s, job)
    if job.previous == NONE:
        s.job_lists.first[job.job_list][job.queue] = job.next
    else:
        s.jobs[job.previous].next = job.next
    if job.next != NONE:
        s.jobs[job.next].previous = job.previous
