"""enqueue: puts pending jobs to the vote. Shares do not change here, so the queues are drained one after another."""

from lab.kernel.events import Stage
from lab.kernel.jit import NEVER, NONE, kernel
from lab.schedulers.volcano.kernel.agenda import (
    add_job,
    add_queue,
    best_queue,
    call_follower,
    clear_jobs,
    drop_queue,
    drop_queue_at,
    has_job,
    keeps_every_queue,
    open_agenda,
    take_job,
)
from lab.schedulers.volcano.kernel.conf import Is, Plugin, Question
from lab.schedulers.volcano.kernel.plugins import overcommit
from lab.schedulers.volcano.kernel.session.files import job_class_of, measure_least, refile, stir, watch
from lab.schedulers.volcano.kernel.session.refusals import is_stray, refuse
from lab.schedulers.volcano.kernel.state import File, Job, Phase, Volcano
from lab.schedulers.volcano.kernel.tiers import is_enqueueable


@kernel
def enqueue(s: Volcano) -> None:
    open_agenda(s)
    if s.cycle.has_stale_least:
        measure_least(s)
    has_room = _cluster_has_room(s)
    if not (has_room or s.cycle.loners > 0 or keeps_every_queue(s)):
        return
    for queue in range(s.cycle.queues):
        if s.files.first[File.PENDING][queue] != NONE and _is_due(s, queue, has_room):
            add_queue(s, queue)
    while s.agenda.head.queues > 0:
        queue, admitted = best_queue(s), s.restless.head.size
        _gather(s, queue)
        while has_job(s, queue):
            _put_to_vote(s, take_job(s, queue))
        drop_queue(s, queue)
        has_room = has_room and _cluster_has_room(s)
        if s.restless.head.size > admitted:
            _drop_undue(s, has_room)


@kernel
def _drop_undue(s: Volcano, has_room: bool) -> None:
    for index in range(s.agenda.head.queues - 1, -1, -1):
        if not _is_due(s, s.agenda.queues[index], has_room):
            drop_queue_at(s, index)


@kernel
def _is_due(s: Volcano, queue: int, has_room: bool) -> bool:
    return s.queues[queue].loners > 0 or keeps_every_queue(s) or (has_room and _job_classes_have_hope(s, queue))


@kernel
def admit(s: Volcano, job: Job) -> None:
    job.phase = Phase.INQUEUE
    stir(s, job)
    refile(s, job)


@kernel
def _put_to_vote(s: Volcano, job: Job) -> None:
    if _is_hopeless(s, job):
        return
    call_follower(s)
    if is_enqueueable(s, job, s.min_resources[job.row], s.whole_request[job.row], False):
        overcommit.count_admission(s, s.min_resources[job.row])
        admit(s, job)
        return
    if is_stray(s, job, s.objection) and not job.has_stray_refusal:
        watch(s, job, False)
    refuse(s, job, Stage.ENQUEUE)


@kernel
def _gather(s: Volcano, queue: int) -> None:
    clear_jobs(s, queue)
    has_hope, loners = _job_classes_have_hope(s, queue), s.queues[queue].loners
    row = s.files.first[File.PENDING][queue]
    while row != NONE and (has_hope or loners > 0):
        job = s.jobs[row]
        loners -= not job.is_in_job_class
        if not job.is_in_job_class or (has_hope and not _is_hopeless(s, job)):
            add_job(s, job)
        row = job.next


@kernel
def _may_crash(s: Volcano) -> bool:
    """Then no vote is a mere trial."""
    return s.cycle.has_evicted and s.switches.remaining == Is.STRICT


@kernel
def _is_hopeless(s: Volcano, job: Job) -> bool:
    """Whether all the job's job class is refused, with nothing to record. It stays so, since the accounts only grow."""
    if (
        not job.is_in_job_class
        or _may_crash(s)
        or is_enqueueable(s, job, s.min_resources[job.row], s.whole_request[job.row], True)
    ):
        return False
    return not is_stray(s, job, s.objection) or s.files.heads[job_class_of(job)].unrecorded == 0


@kernel
def _job_classes_have_hope(s: Volcano, queue: int) -> bool:
    """The same for all job classes of a queue at once, by the least that any needs. With sla, age counts too."""
    least, job = s.files.least[queue], s.jobs[s.files.first[File.PENDING][queue]]
    if least[0] == NEVER:
        return False
    if s.conf.arguments.waiting_time != NEVER or _may_crash(s) or is_enqueueable(s, job, least, least, True):
        return True
    return s.objection.resource != NONE and least[s.objection.resource] == 0


@kernel
def _cluster_has_room(s: Volcano) -> bool:
    """And for the job classes of all queues at once, where overcommit has the first word."""
    least = s.files.least[len(s.queues)]
    if least[0] == NEVER:
        return False
    if s.conf.panels[Question.ENQUEUEABLE][0] != Plugin.OVERCOMMIT or overcommit.is_enqueueable(s, least, least):
        return True
    return s.objection.resource != NONE and least[s.objection.resource] == 0
