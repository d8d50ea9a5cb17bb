"""preempt: a starving job evicts pods of its own queue."""

from lab.kernel.engine.termination import next_exit
from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NEVER, NONE, kernel
from lab.schedulers.volcano.kernel import preemption, priority_queues, tiers
from lab.schedulers.volcano.kernel.conf import ExtensionPoint, Is
from lab.schedulers.volcano.kernel.node_search import has_node
from lab.schedulers.volcano.kernel.preemption import WITHIN_JOB
from lab.schedulers.volcano.kernel.priority_queues import ALL_QUEUES
from lab.schedulers.volcano.kernel.session.jobs import has_untried_pod
from lab.schedulers.volcano.kernel.session.nodes import fits_future
from lab.schedulers.volcano.kernel.session.refusals import deny_pods, keep_refusal
from lab.schedulers.volcano.kernel.session.statement import commit, discard, evict, pipeline, undo_from
from lab.schedulers.volcano.kernel.state import Job, Pod, Status, Volcano


@kernel
def preempt(s: Volcano) -> None:
    is_in_order = s.switches.node_undo != Is.NO
    preemption.list_preemptors(s, True, not is_in_order)
    if is_in_order:
        while s.priority_queues.head.queues > 0:
            queue = priority_queues.best_queue(s)
            _between_jobs(s, queue, 0)
            _within_jobs(s, queue)
            priority_queues.drop_queue(s, queue)
        return
    for index in range(s.priority_queues.head.queues):
        _between_jobs(s, s.priority_queues.queues[index], int(index > 0))
        _within_jobs(s, NONE)


@kernel
def _between_jobs(s: Volcano, queue: int, lost: int) -> None:
    """Jobs evict pods of other jobs. A job still in its class skips `lost` pods, which `_within_jobs` has used up."""
    s.priority_queues.head.by_creation = False
    preemption.reload_preemptors(s, queue)
    while priority_queues.has_job(s, queue):
        job = preemption.take_preemptor(s, queue)
        job.next_pod += lost * job.is_in_job_class
        requeue = _try_while_starving(s, job)
        if tiers.is_pipelined(s, job):
            commit(s)
        else:
            requeue = False
            discard(s)
        priority_queues.end_turn(s, job, requeue)


@kernel
def _try_while_starving(s: Volcano, job: Job) -> bool:
    """Returns whether the job gets another turn if its statement is committed."""
    requeue, failed_role = False, NONE
    while tiers.is_starving(s, job) and has_untried_pod(s, job, True):
        pod, operations = s.pods[job.next_pod], s.cycle.operations
        job.next_pod += 1
        # Fast path: a pod of the same role has just failed, and nothing has changed since.
        would_fail_again = pod.role == failed_role and s.cycle.skips_jobs
        succeeds = _may_try(s, pod) and not would_fail_again and _preempt_for(s, pod, Stage.PREEMPT)
        if s.cycle.operations != operations:
            failed_role = NONE
        elif pod.nominated == NONE:
            failed_role = pod.role
        if not succeeds:
            deny_pods(s, Reason.NO_VICTIMS, job)
            keep_refusal(s, job, Stage.PREEMPT)
        requeue = succeeds or (requeue and s.switches.preempt_return == Is.ANY)
    return requeue


@kernel
def _within_jobs(s: Volcano, queue: int) -> None:
    """Jobs evict their own pods. It covers one queue, or all of them if that is NONE."""
    s.priority_queues.head.by_creation = True
    priority_queues.clear_jobs(s, ALL_QUEUES)
    for index in range(s.priority_queues.head.queues):
        if queue == NONE or queue == s.priority_queues.queues[index]:
            preemption.push_preemptors(s, s.priority_queues.queues[index])
    while priority_queues.has_job(s, ALL_QUEUES):
        job, succeeds = preemption.take_preemptor(s, ALL_QUEUES), True
        job.next_pod = job.first_pod
        while succeeds and has_untried_pod(s, job, True):
            pod = s.pods[job.next_pod]
            job.next_pod += 1
            succeeds = _may_try(s, pod) and not _fails_within_job(s, job, pod) and _preempt_for(s, pod, WITHIN_JOB)
            commit(s)
        priority_queues.end_turn(s, job, False)


@kernel
def _fails_within_job(s: Volcano, job: Job, pod: Pod) -> bool:
    """Fast path: a job with no running pod has no victim, so it can only succeed on a node that has room already."""
    if not s.cycle.skips_jobs or job.running > 0:
        return False
    role = s.roles[pod.role]
    # A terminating pod counts in the predicates' limit of pods, and not against the future room that preempt needs.
    counts_alike = not s.switches.pods_scalar or (s.switches.undo == Is.CLEAN and next_exit(s.sim) == NEVER)
    return s.switches.needs_victim or (counts_alike and not role.is_best_effort and not has_node(s, role.shape))


@kernel
def _may_try(s: Volcano, pod: Pod) -> bool:
    if not s.jobs[pod.job].preempts:
        return False
    if pod.nominated != NONE and s.switches.nomination == Is.BIND:
        if not s.sim.cluster.nodes[pod.nominated].up:
            return False
        # Until the pod is examined the filters return an error, which upstream takes as permission to preempt.
        filters_work = pod.examined_in == s.cycle.number or not tiers.has_plugins(s, ExtensionPoint.PREDICATE)
        passes = tiers.passes_predicates(s, pod.shape, pod.nominated, True)
        if filters_work and passes and tiers.suits_other_pods(s, pod, pod.nominated, False):
            return False
        is_resolvable = not filters_work or tiers.suits_other_pods(s, pod, pod.nominated, True)
        if is_resolvable and _awaits_victims(s, pod) and tiers.passes_predicates(s, pod.shape, pod.nominated, False):
            return False
    pod.examined_in = s.cycle.number
    return True


@kernel
def _awaits_victims(s: Volcano, pod: Pod) -> bool:
    """Whether a pod of lower priority that the scheduler has evicted is terminating on the nominated node."""
    row = s.nodes[pod.nominated].first_pod
    while row != NONE:
        other = s.pods[row]
        was_evicted = other.reason == Reason.PREEMPTED or other.reason == Reason.RECLAIMED
        if other.status == Status.TERMINATING and was_evicted and s.jobs[other.job].priority < s.jobs[pod.job].priority:
            return True
        row = other.next_on_node
    return False


@kernel
def _preempt_for(s: Volcano, pod: Pod, scope: int) -> bool:
    nodes, scores, count = s.scratch.nodes, s.scratch.scores, 0
    if tiers.is_scaled(s, pod.shape):
        tiers.rescale_for_evictions(s, pod)
    tiers.score_pods_for_evictions(s, pod)
    for node in range(s.sim.clock.nodes):
        if tiers.may_evict_on(s, pod, node):
            preemption.list_candidates(s, pod, node, scope)
            if preemption.victims_suffice(s, pod, node):  # if every candidate were a victim
                nodes[count], scores[count] = node, tiers.node_score(s, pod.shape, node)
                count += 1
    s.placer.pod_scores.head.nodes = 0
    while count > 0:
        best = 0
        for index in range(count):
            if scores[index] > scores[best] or (scores[index] == scores[best] and nodes[index] < nodes[best]):
                best = index
        if _preempt_on(s, pod, nodes[best], scope):
            return True
        count -= 1
        nodes[best], scores[best] = nodes[count], scores[count]
    return False


@kernel
def _preempt_on(s: Volcano, pod: Pod, node: int, scope: int) -> bool:
    preemption.list_candidates(s, pod, node, scope)
    preemption.choose_victims(s, pod, ExtensionPoint.PREEMPTABLE)
    if not preemption.victims_suffice(s, pod, node):
        return False
    preemption.queue_victims(s, pod, True)
    first_operation, has_freed = s.cycle.operations, False
    while not _has_room(s, pod, node):
        victim = preemption.take_victim(s, pod, True)
        if victim == NONE:
            undo_from(s, first_operation if s.switches.node_undo == Is.YES else s.cycle.operations)
            return False
        evict(s, s.pods[victim], s.jobs[pod.job], Reason.PREEMPTED)
        has_freed |= not s.roles[s.pods[victim].role].is_best_effort
    if s.switches.nominated_first or s.switches.nominates_gang:  # a pod slot is worth a nomination too
        pipeline(s, pod, node, s.cycle.operations > first_operation)
    else:
        pipeline(s, pod, node, has_freed and s.switches.nomination != Is.NO)
    return True


@kernel
def _has_room(s: Volcano, pod: Pod, node: int) -> bool:
    queue, until = s.jobs[pod.job].queue, s.switches.preempt_until
    if not (fits_future(s, pod.shape, node) and tiers.passes_recheck(s, pod, node)):
        return False
    if until == Is.ALLOCATABLE:
        return tiers.is_allocatable(s, queue, pod.shape)
    return until == Is.ROOM or not tiers.is_overused(s, queue)
