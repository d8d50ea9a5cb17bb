"""reclaim: a job evicts pods of other queues."""

from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel import preemption, priority_queues, tiers
from lab.schedulers.volcano.kernel.conf import ExtensionPoint, Is
from lab.schedulers.volcano.kernel.session.jobs import has_untried_pod
from lab.schedulers.volcano.kernel.session.nodes import fits_future
from lab.schedulers.volcano.kernel.session.refusals import deny, deny_pods, keep_queue_refusal, keep_refusal
from lab.schedulers.volcano.kernel.session.resources import at_most
from lab.schedulers.volcano.kernel.session.statement import commit, discard, evict, leave_open, pipeline, undo_from
from lab.schedulers.volcano.kernel.state import Job, Pod, Volcano


@kernel
def reclaim(s: Volcano) -> None:
    preemption.list_preemptors(s, s.switches.reclaim_claimants == Is.STARVING, False)
    for index in range(s.priority_queues.head.queues):
        preemption.reload_preemptors(s, s.priority_queues.queues[index])
    while s.priority_queues.head.queues > 0:
        queue = priority_queues.best_queue(s)
        if tiers.is_overused(s, queue):
            deny(s, Reason.OVERUSED, queue)
            keep_queue_refusal(s, queue, Stage.RECLAIM)
        elif s.switches.reclaim != Is.BY_POD:
            while priority_queues.has_job(s, queue):
                _for_job(s, preemption.take_preemptor(s, queue))
        elif priority_queues.has_job(s, queue) and _for_one_pod(s, preemption.take_preemptor(s, queue)):
            continue
        priority_queues.drop_queue(s, queue)


@kernel
def _may_go_on(s: Volcano, job: Job) -> bool:
    return (s.switches.reclaim_claimants == Is.PENDING or tiers.is_starving(s, job)) and has_untried_pod(s, job, True)


@kernel
def _for_job(s: Volcano, job: Job) -> None:
    failed_role = NONE
    while _may_go_on(s, job):
        pod = s.pods[job.next_pod]
        job.next_pod += 1
        if not job.preempts:
            _refuse(s, job)
        elif not tiers.may_reclaim(s, job.queue, pod.shape):
            keep_refusal(s, job, Stage.RECLAIM)
        elif pod.role == failed_role and s.cycle.skips_jobs:  # nothing has changed since a pod of its role failed
            pod.examined_in = s.cycle.number
        else:
            failed_role = NONE if _visit_nodes(s, pod) else pod.role
    if tiers.is_pipelined(s, job):
        commit(s)
    else:
        discard(s)
    priority_queues.end_turn(s, job, False)


@kernel
def _for_one_pod(s: Volcano, job: Job) -> bool:
    """Reclaims for the job's next pod, and undoes nothing. Returns False if the queue is done for this cycle."""
    if not _may_go_on(s, job):
        return False
    pod = s.pods[job.next_pod]
    job.next_pod += 1
    if not job.preempts:
        _refuse(s, job)
        priority_queues.end_turn(s, job, False)
        return True
    if not tiers.may_reclaim(s, job.queue, pod.shape):
        keep_refusal(s, job, Stage.RECLAIM)
        return False
    succeeds = _visit_nodes(s, pod)
    if s.switches.nominated_first:
        commit(s)  # which keeps the nomination
    else:
        leave_open(s)
    priority_queues.end_turn(s, job, succeeds)
    return True


@kernel
def _visit_nodes(s: Volcano, pod: Pod) -> bool:
    pod.examined_in = s.cycle.number
    for node in range(s.sim.clock.nodes):
        if _has_victims(s, pod, node) and _make_room(s, pod, node):
            return True
    _refuse(s, s.jobs[pod.job])
    return False


@kernel
def _refuse(s: Volcano, job: Job) -> None:
    deny_pods(s, Reason.NO_VICTIMS, job)
    keep_refusal(s, job, Stage.RECLAIM)


@kernel
def _has_victims(s: Volcano, pod: Pod, node: int) -> bool:
    if not tiers.may_evict_on(s, pod, node):
        return False
    if preemption.list_candidates(s, pod, node, Stage.RECLAIM) == 0 or not preemption.victims_suffice(s, pod, node):
        return False
    preemption.choose_victims(s, pod, ExtensionPoint.RECLAIMABLE)
    return preemption.victims_suffice(s, pod, node)


@kernel
def _make_room(s: Volcano, pod: Pod, node: int) -> bool:
    first_operation, is_heap = s.cycle.operations, s.switches.reclaim_order == Is.HEAP
    preemption.queue_victims(s, pod, is_heap)
    while not _is_done(s, pod, node, first_operation):
        victim = preemption.take_victim(s, pod, is_heap)
        if victim == NONE:
            undo_from(s, first_operation if s.switches.reclaim == Is.BY_JOB else s.cycle.operations)
            return False
        evict(s, s.pods[victim], s.jobs[pod.job], Reason.RECLAIMED)
    nominates = s.switches.nomination == Is.BIND or s.switches.nominated_first
    pipeline(s, pod, node, s.cycle.operations > first_operation and nominates)
    return True


@kernel
def _is_done(s: Volcano, pod: Pod, node: int, first_operation: int) -> bool:
    if s.switches.reclaim == Is.BY_POD:
        return _has_evicted_enough(s, pod, first_operation)
    if s.switches.reclaim == Is.EVICT_FIRST and s.cycle.operations == first_operation and s.cycle.candidates > 0:
        return False
    has_room = fits_future(s, pod.shape, node) and tiers.passes_recheck(s, pod, node)
    if s.switches.reclaims_until_allocatable:
        return has_room and tiers.is_allocatable(s, s.jobs[pod.job].queue, pod.shape)
    return has_room and tiers.keeps_guarantees(s, s.jobs[pod.job].queue, pod.shape)


@kernel
def _has_evicted_enough(s: Volcano, pod: Pod, first_operation: int) -> bool:
    for resource in range(len(s.units)):
        evicted = 0
        for operation in range(first_operation, s.cycle.operations):
            evicted += s.requests[s.pods[s.operations[operation].pod].shape][resource]
        if not at_most(s, resource, float(s.requests[pod.shape][resource]), float(evicted)):
            return False
    return s.cycle.operations > first_operation
