"""backfill: places the pods that ask for nothing. No limit of a queue is tested."""

from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel import tiers
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.framework import priority_queues
from lab.schedulers.volcano.kernel.framework.statement import (
    bind,
    leave_open,
    pipeline_outside_statement,
    place,
    unpipeline,
)
from lab.schedulers.volcano.kernel.node_search import best_node_for
from lab.schedulers.volcano.kernel.session.jobs import end_pod
from lab.schedulers.volcano.kernel.session.nodes import fits_idle
from lab.schedulers.volcano.kernel.session.refusals import deny, deny_pods, keep_refusal
from lab.schedulers.volcano.kernel.state import Job, JobList, Status, Volcano


@kernel
def backfill(s: Volcano, only_nominated: bool) -> None:
    if s.cycle.best_effort == 0:
        return
    priority_queues.reset_priority_queues(s)
    s.priority_queues.head.by_creation = s.switches.backfill != Is.SCORED
    for queue in range(s.cycle.queues):
        priority_queues.clear_jobs(s, queue)
    for queue in range(s.cycle.queues):
        _push_jobs(s, queue, only_nominated)
    for queue in range(s.cycle.queues):
        if priority_queues.has_job(s, queue):
            priority_queues.push_queue(s, queue)
    while s.priority_queues.head.queues > 0:
        queue = priority_queues.best_queue(s)
        while priority_queues.has_job(s, queue):
            if not _place_pods(s, priority_queues.take_job(s, queue)):
                _refuse_the_rest(s, queue)
                return
        priority_queues.drop_queue(s, queue)


@kernel
def _push_jobs(s: Volcano, queue: int, only_nominated: bool) -> None:
    row = s.job_lists.first[JobList.SCHEDULABLE][queue]
    while row != NONE:
        job = s.jobs[row]
        if (job.nominated > 0 or not only_nominated) and tiers.is_valid(s, job):
            if job.pipelined > 0 and s.switches.backfill == Is.SCORED:
                _unpipeline(s, job)
            if job.best_effort > 0:
                priority_queues.push_job(s, job)
        row = job.next


@kernel
def _unpipeline(s: Volcano, job: Job) -> None:
    for row in range(job.first_pod, end_pod(job)):
        if s.pods[row].status == Status.PIPELINED and s.roles[s.pods[row].role].is_best_effort:
            unpipeline(s, s.pods[row])


@kernel
def _refuse_the_rest(s: Volcano, queue: int) -> None:
    """A pod of that queue has found no node, which in this version ends the action."""
    deny(s, Reason.QUEUE_AHEAD, queue)
    for each in range(s.cycle.queues if s.tracked_jobs.head.size > 0 else 0):
        row = s.job_lists.first[JobList.SCHEDULABLE][each]
        while row != NONE:
            if s.jobs[row].best_effort > 0:
                keep_refusal(s, s.jobs[row], Stage.BACKFILL)
            row = s.jobs[row].next


@kernel
def _place_pods(s: Volcano, job: Job) -> bool:
    """Returns whether the action goes on."""
    starts, has_failed = False, False
    for row in range(job.first_pod, end_pod(job)):
        pod = s.pods[row]
        if pod.status == Status.PENDING and s.roles[pod.role].is_best_effort:
            node = best_node_for(s, pod)
            if node == NONE:
                deny_pods(s, Reason.NO_NODE, job)
                keep_refusal(s, job, Stage.BACKFILL)
                has_failed = True
                if s.switches.backfill_no_node != Is.GO_ON:
                    break
            elif s.switches.pods_scalar and not fits_idle(s, pod.shape, node):
                # The predicates no longer count a pod that was evicted in this cycle, but binding does, and fails.
                pipeline_outside_statement(s, pod, node)
            else:
                place(s, pod, node)
                starts |= tiers.is_ready(s, job)
    leave_open(s)
    if starts:
        for row in range(job.first_pod, end_pod(job)):
            bind(s, s.pods[row])
    priority_queues.end_turn(s, job, False)
    return not has_failed or s.switches.backfill_no_node != Is.STOP
