"""Lets enqueue skip votes that would fail. Its record is `AdmissionCache`.

For each queue it keeps the least amount of each resource that any pending job class needs. If even that is refused, so
are all those jobs, until the action ends: admissions only use up room. Jobs outside a class always get their vote.

A queue's entry goes stale when one of its pending job classes appears or empties, or when the queues are read again.
"""

from lab.kernel.jit import NEVER, NONE, kernel
from lab.schedulers.volcano.kernel.conf import ExtensionPoint, Is, Plugin
from lab.schedulers.volcano.kernel.plugins import overcommit
from lab.schedulers.volcano.kernel.priority_queues import drop_queue_at, keeps_every_queue
from lab.schedulers.volcano.kernel.session.job_lists import job_class_of
from lab.schedulers.volcano.kernel.session.refusals import is_unrequested
from lab.schedulers.volcano.kernel.state import Job, JobList, Volcano
from lab.schedulers.volcano.kernel.tiers import is_enqueueable


@kernel
def refresh(s: Volcano) -> None:
    cache, all_queues = s.admission_cache, len(s.queues)
    if not cache.is_stale[all_queues]:
        return
    least, cache.is_stale[all_queues] = cache.least[all_queues], False
    for resource in range(len(least)):
        least[resource] = NEVER
    for queue in range(s.cycle.queues):
        if cache.is_stale[queue]:
            _refresh_queue(s, queue)
        for resource in range(len(least)):
            least[resource] = min(least[resource], cache.least[queue][resource])


@kernel
def _refresh_queue(s: Volcano, queue: int) -> None:
    least, row = s.admission_cache.least[queue], s.job_lists.first[JobList.PENDING][queue]
    s.admission_cache.is_stale[queue] = False
    for resource in range(len(least)):
        least[resource] = NEVER
    while row != NONE:
        if s.jobs[row].is_in_job_class:
            for resource in range(len(least)):
                least[resource] = min(least[resource], s.min_resources[row][resource])
        row = s.jobs[row].next


@kernel
def cluster_may_admit(s: Volcano) -> bool:
    """False if overcommit votes first and refuses the smallest request of all queues."""
    least = s.admission_cache.least[len(s.queues)]
    if least[0] == NEVER:
        return False
    first_voter = s.conf.chains[ExtensionPoint.JOB_ENQUEUEABLE][0]
    if (
        first_voter != Plugin.OVERCOMMIT
        or s.switches.unused_guarantees
        or overcommit.is_enqueueable(s, NONE, least, least)
    ):
        return True
    return s.last_refusal.resource != NONE and least[s.last_refusal.resource] == 0


@kernel
def queue_may_admit(s: Volcano, queue: int) -> bool:
    """False if the queue's smallest request is refused. That proves nothing if a plugin heeds age or namespace."""
    least, job = s.admission_cache.least[queue], s.jobs[s.job_lists.first[JobList.PENDING][queue]]
    if least[0] == NEVER:
        return False
    heeds_more = s.conf.arguments.waiting_time != NEVER or s.conf.listed.resourcequota
    if heeds_more or _may_crash(s) or is_enqueueable(s, job, least, least, True):
        return True
    return s.last_refusal.resource != NONE and least[s.last_refusal.resource] == 0


@kernel
def proves_class_refused(s: Volcano, job: Job) -> bool:
    """Whether a dry run refuses the job, and with it its whole job class, and no refusal is left to log."""
    minimum, whole = s.min_resources[job.row], s.whole_request[job.row]
    if not job.is_in_job_class or _may_crash(s) or is_enqueueable(s, job, minimum, whole, True):
        return False
    return not is_unrequested(s, job, s.last_refusal) or s.job_lists.heads[job_class_of(job)].unrecorded == 0


@kernel
def _may_crash(s: Volcano) -> bool:
    """Whether a vote can crash the scheduler. If so, no vote may be skipped."""
    return s.cycle.has_evicted and s.switches.remaining != Is.CLAMPED


@kernel
def needs_visit(s: Volcano, queue: int, has_room: bool) -> bool:
    return s.queues[queue].ungrouped_pending > 0 or keeps_every_queue(s) or (has_room and queue_may_admit(s, queue))


@kernel
def drop_refused_queues(s: Volcano, has_room: bool) -> None:
    for index in range(s.priority_queues.head.queues - 1, -1, -1):
        if not needs_visit(s, s.priority_queues.queues[index], has_room):
            drop_queue_at(s, index)
