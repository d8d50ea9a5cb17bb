"""backfill: places the pods that ask for nothing. No limit of a queue is tested."""

from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NONE, kernel
from lab.kernel.schedulers.volcano.agenda import (
    add_job,
    add_queue,
    best_queue,
    clear_jobs,
    drop_queue,
    end_turn,
    has_job,
    open_agenda,
    take_job,
)
from lab.kernel.schedulers.volcano.conf import Is
from lab.kernel.schedulers.volcano.ranking import best_node
from lab.kernel.schedulers.volcano.session.jobs import end_pod
from lab.kernel.schedulers.volcano.session.refusals import object_to_pods, refuse
from lab.kernel.schedulers.volcano.session.transactions import leave_open, place, unpipeline
from lab.kernel.schedulers.volcano.state import File, Job, Status, Volcano
from lab.kernel.schedulers.volcano.tiers import is_ready, is_valid


@kernel
def backfill(s: Volcano) -> None:
    if s.cycle.best_effort == 0:
        return
    open_agenda(s)
    for queue in range(s.cycle.queues):
        _gather(s, queue)
    if s.switches.backfill == Is.FIRST:
        _in_creation_order(s)
    while s.agenda.head.queues > 0:
        queue = best_queue(s)
        while has_job(s, queue):
            _fill(s, take_job(s, queue))
        drop_queue(s, queue)


@kernel
def _gather(s: Volcano, queue: int) -> None:
    clear_jobs(s, queue)
    s.agenda.head.by_creation = s.switches.backfill == Is.FIRST
    row = s.files.first[File.WANTING][queue]
    while row != NONE:
        job = s.jobs[row]
        if is_valid(s, job):
            for pod in range(job.first_pod, end_pod(job) if job.pipelined > 0 else NONE):
                if s.pods[pod].status == Status.PIPELINED and s.roles[s.pods[pod].role].is_best_effort:
                    unpipeline(s, s.pods[pod])
            if job.best_effort > 0:
                add_job(s, job)
        row = job.next
    if has_job(s, queue):
        add_queue(s, queue)


@kernel
def _in_creation_order(s: Volcano) -> None:
    s.agenda.head.skips = False  # a parked lane cannot wait for another queue
    while s.agenda.head.queues > 0:
        oldest = s.agenda.queues[0]
        for index in range(s.agenda.head.queues):
            queue = s.agenda.queues[index]
            if s.jobs[s.queues[queue].agenda].number < s.jobs[s.queues[oldest].agenda].number:
                oldest = queue
        _fill(s, take_job(s, oldest))
        if not has_job(s, oldest):
            drop_queue(s, oldest)


@kernel
def _fill(s: Volcano, job: Job) -> None:
    starts = False
    for row in range(job.first_pod, end_pod(job)):
        pod = s.pods[row]
        if pod.status == Status.PENDING and s.roles[pod.role].is_best_effort:
            node = best_node(s, s.roles[pod.role])
            if node == NONE:
                object_to_pods(s, Reason.NO_NODE, job)
                refuse(s, job, Stage.BACKFILL)
            else:
                place(s, pod, node)
                starts |= is_ready(s, job)
    leave_open(s)
    for row in range(job.first_pod, end_pod(job) if starts else 0):
        if s.pods[row].status == Status.PLACED:
            s.pods[row].status = Status.BOUND
    end_turn(s, job, False)
