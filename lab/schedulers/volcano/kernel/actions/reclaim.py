"""reclaim: a job evicts pods of other queues.

Calls to the modules of `caches/` only skip work, so the rules can be read without them.
"""

from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel import preemption, tiers
from lab.schedulers.volcano.kernel.caches import failed_turns, recording, shortlist
from lab.schedulers.volcano.kernel.conf import ExtensionPoint, Is
from lab.schedulers.volcano.kernel.eviction_state import Scope
from lab.schedulers.volcano.kernel.framework import priority_queues
from lab.schedulers.volcano.kernel.framework.statement import commit, evict, leave_open, pipeline, undo_from
from lab.schedulers.volcano.kernel.session.jobs import first_pending_pod, has_untried_pod, is_tracked
from lab.schedulers.volcano.kernel.session.node_log import is_logged
from lab.schedulers.volcano.kernel.session.nodes import fits_future
from lab.schedulers.volcano.kernel.session.refusals import deny, deny_pods, keep_queue_refusal, keep_refusal
from lab.schedulers.volcano.kernel.session.resources import at_most
from lab.schedulers.volcano.kernel.state import Job, JobList, Pod, Volcano


@kernel
def reclaim(s: Volcano) -> None:
    preemption.list_preemptors(s, s.switches.reclaim_claimants == Is.STARVING, False)
    if is_logged(s) and _repeat_action(s):
        return
    for index in range(s.priority_queues.head.queues if s.switches.reclaim == Is.BY_POD else 0):
        preemption.reload_preemptors(s, s.priority_queues.queues[index])
    while s.priority_queues.head.queues > 0:
        queue = priority_queues.best_queue(s)
        if tiers.is_overused(s, queue):
            deny(s, Reason.OVERUSED, queue)
            keep_queue_refusal(s, queue, Stage.RECLAIM)
        elif s.switches.reclaim != Is.BY_POD:
            _for_queue(s, queue)
        elif priority_queues.has_job(s, queue) and _for_one_pod(s, preemption.take_preemptor(s, queue)):
            continue
        priority_queues.drop_queue(s, queue)


@kernel
def _repeat_action(s: Volcano) -> bool:
    """Fast path: if every turn would fail as it did before, repeats them in any order. Returns whether it did."""
    queues, is_by_pod = s.priority_queues.queues, s.switches.reclaim == Is.BY_POD
    for index in range(s.priority_queues.head.queues):
        if tiers.is_overused(s, queues[index]):
            fails = not _has_tracked_job(s, queues[index])
        elif is_by_pod:
            fails = _all_first_pods_fail(s, queues[index])
        else:
            fails = preemption.all_fail_again(s, queues[index], Scope.OTHER_QUEUES, 0)
        if not fails:
            return False
    for index in range(0 if is_by_pod else s.priority_queues.head.queues):
        if not tiers.is_overused(s, queues[index]):
            preemption.repeat_turns(s, queues[index], Scope.OTHER_QUEUES)
    return True


@kernel
def _has_tracked_job(s: Volcano, queue: int) -> bool:
    row = s.job_lists.first[JobList.SCHEDULABLE][queue] if s.tracked_jobs.head.size > 0 else NONE
    while row != NONE and not is_tracked(s, s.jobs[row]):
        row = s.jobs[row].next
    return row != NONE


@kernel
def _all_first_pods_fail(s: Volcano, queue: int) -> bool:
    """Pod by pod, the order decides which jobs get a turn. So no turn may leave a refusal, or a mark that matters."""
    row, marks_matter = preemption.first_preemptor(s, queue), not s.evictions.failed_turns.recording.reclaims_last
    while row != NONE:
        job = s.jobs[row]
        if job.pending > 0:
            pod = first_pending_pod(s, job)
            if is_tracked(s, job) or (marks_matter and job.nominated > 0):
                return False
            if job.preempts and tiers.may_reclaim(s, queue, pod.shape) and not _finds_no_victims(s, pod):
                return False
        row = preemption.next_preemptor(s, row)
    return True


@kernel
def _finds_no_victims(s: Volcano, pod: Pod) -> bool:
    job = s.jobs[pod.job]
    if failed_turns.holds(s, job, Scope.OTHER_QUEUES, pod.row):
        return True
    recording.begin(s, job, Scope.OTHER_QUEUES, pod.row)
    recording.note_try(s, pod, True)
    finds_none = _next_with_victims(s, pod, NONE) == NONE
    recording.end(s, finds_none)
    return finds_none


@kernel
def _for_queue(s: Volcano, queue: int) -> None:
    if preemption.all_fail_again(s, queue, Scope.OTHER_QUEUES, 0):
        preemption.repeat_turns(s, queue, Scope.OTHER_QUEUES)
        return
    preemption.reload_preemptors(s, queue)
    while priority_queues.has_job(s, queue):
        job = preemption.take_preemptor(s, queue)
        if failed_turns.can_repeat(s, job, Scope.OTHER_QUEUES, job.next_pod):
            failed_turns.repeat(s, job, Scope.OTHER_QUEUES)
        else:
            _for_job(s, job)
        priority_queues.end_turn(s, job, False)


@kernel
def _may_go_on(s: Volcano, job: Job) -> bool:
    return (s.switches.reclaim_claimants == Is.PENDING or tiers.is_starving(s, job)) and has_untried_pod(s, job, True)


@kernel
def _for_job(s: Volcano, job: Job) -> None:
    failed_role = NONE
    recording.begin(s, job, Scope.OTHER_QUEUES, job.next_pod)
    while _may_go_on(s, job):
        pod = s.pods[job.next_pod]
        job.next_pod += 1
        is_tried = job.preempts and recording.ask_queue(s, pod, Scope.OTHER_QUEUES)
        recording.note_try(s, pod, is_tried)
        if not job.preempts:
            _refuse(s, job)
        elif not is_tried:
            keep_refusal(s, job, Stage.RECLAIM)
        elif pod.role == failed_role and s.cycle.skips_jobs:  # nothing has changed since a pod of its role failed
            pod.examined_in = s.cycle.number
        else:
            failed_role = NONE if _visit_nodes(s, pod, True) else pod.role
    preemption.end_statement(s, job)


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
    may_succeed = not (is_logged(s) and _finds_no_victims(s, pod))
    recording.begin_unrecorded(s, Scope.OTHER_QUEUES)
    succeeds = _visit_nodes(s, pod, may_succeed)
    if s.switches.nominated_first:
        commit(s)  # which keeps the nomination
    else:
        leave_open(s)
    priority_queues.end_turn(s, job, succeeds)
    return True


@kernel
def _visit_nodes(s: Volcano, pod: Pod, may_succeed: bool) -> bool:
    pod.examined_in = s.cycle.number
    node = _next_with_victims(s, pod, NONE) if may_succeed else NONE
    while node != NONE:
        operations = s.cycle.operations
        succeeds = _make_room(s, pod, node)
        recording.note_attempt(s, pod, node, operations)
        if succeeds:
            return True
        node = _next_with_victims(s, pod, node)
    _refuse(s, s.jobs[pod.job])
    return False


@kernel
def _refuse(s: Volcano, job: Job) -> None:
    deny_pods(s, Reason.NO_VICTIMS, job)
    keep_refusal(s, job, Stage.RECLAIM)


@kernel
def _next_with_victims(s: Volcano, pod: Pod, after: int) -> int:
    node = shortlist.next_to_reclaim_on(s, pod, after)
    while node != NONE and not _has_victims(s, pod, node):
        node = shortlist.next_to_reclaim_on(s, pod, node)
    return node


@kernel
def _has_victims(s: Volcano, pod: Pod, node: int) -> bool:
    if not tiers.may_evict_on(s, pod, node):
        return False
    candidates = preemption.list_candidates(s, pod, node, Scope.OTHER_QUEUES)
    if candidates == 0 or not preemption.victims_suffice(s, pod, node):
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
