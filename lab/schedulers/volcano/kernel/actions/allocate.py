"""allocate: repeatedly gives a turn to the best job of the best queue.

A gang takes its minimum in one turn, and then one pod a turn. Calls to `fit_cache` only skip work that would change
nothing, so the rules can be read without them.
"""

from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel import tiers
from lab.schedulers.volcano.kernel.actions.backfill import backfill
from lab.schedulers.volcano.kernel.actions.enqueue import admit
from lab.schedulers.volcano.kernel.actions.partitions import allocate_partition, is_partitioned
from lab.schedulers.volcano.kernel.caches import fit_cache
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.framework import priority_queues
from lab.schedulers.volcano.kernel.framework.statement import (
    commit,
    discard,
    leave_open,
    pipeline,
    pipeline_outside_statement,
    place,
)
from lab.schedulers.volcano.kernel.node_search import best_node_for
from lab.schedulers.volcano.kernel.session.jobs import (
    end_pod,
    first_pending_pod,
    has_untried_pod,
    ready_in_role,
    ready_pods,
)
from lab.schedulers.volcano.kernel.session.nodes import fits_idle
from lab.schedulers.volcano.kernel.session.refusals import deny, deny_pods, keep_queue_refusal, keep_refusal
from lab.schedulers.volcano.kernel.state import Blocker, Job, JobList, Pod, Status, Volcano


@kernel
def allocate(s: Volcano) -> None:
    if not s.conf.listed.enqueue and s.switches.enqueue_optional:
        _admit_all(s)
    if s.switches.nominated_first:
        _serve_nominated(s)
        backfill(s, True)
    is_lagged = s.switches.queue_pick == Is.LAGGED
    _push_queues(s, s.cycle.skips_jobs, False)
    if is_lagged and s.priority_queues.head.queues > 1:
        _push_queues(s, False, True)  # even a turn that does nothing updates a lagged choice, so none may be skipped
    queue = priority_queues.best_queue(s)
    while queue != NONE:
        following = NONE
        if tiers.is_overused(s, queue):
            deny(s, Reason.OVERUSED, queue)
            keep_queue_refusal(s, queue, Stage.ALLOCATE)
            priority_queues.drop_queue(s, queue)
        elif priority_queues.has_job(s, queue):
            following = priority_queues.best_queue(s) if is_lagged else NONE
            _give_turn(s, priority_queues.take_job(s, queue))
        elif s.switches.queue_pick == Is.SCAN_STOP:
            _stop_behind(s, queue)
        else:
            priority_queues.drop_queue(s, queue)
        queue = priority_queues.best_queue(s) if following == NONE else following


@kernel
def _serve_nominated(s: Volcano) -> None:
    """Gives turns, in the usual order, to the jobs that have a pending pod which has evicted."""
    priority_queues.reset_priority_queues(s)
    for queue in range(s.cycle.queues):
        priority_queues.clear_jobs(s, queue)
        row = s.job_lists.first[JobList.SCHEDULABLE][queue]
        while row != NONE:
            job = s.jobs[row]
            if job.nominated > 0 and tiers.is_valid(s, job):
                job.next_pod = job.first_pod
                priority_queues.push_job(s, job)
            row = job.next
        if priority_queues.has_job(s, queue):
            priority_queues.push_queue(s, queue)
    while s.priority_queues.head.queues > 0:
        queue = priority_queues.best_queue(s)
        if not priority_queues.has_job(s, queue):
            priority_queues.drop_queue(s, queue)
        elif _has_untried_nomination(s, priority_queues.first_job(s, queue)):
            _give_turn(s, priority_queues.take_job(s, queue))
        else:
            priority_queues.pop_job(s, queue)


@kernel
def _has_untried_nomination(s: Volcano, job: Job) -> bool:
    """If so, and the job needs no other pod to be ready, its turn begins with that one."""
    for row in range(job.next_pod, end_pod(job)):
        if s.pods[row].status == Status.PENDING and s.pods[row].nominated != NONE:
            if ready_pods(s, job) + job.nominated >= job.minimum and not job.role_minima_apply:
                job.next_pod = row
            return True
    return False


@kernel
def _give_turn(s: Volcano, job: Job) -> None:
    if s.cycle.effects != s.fit_cache.head.effects and fit_cache.rules_out(s, job):
        return
    may_requeue, requeue = _allocate_pods(s, job), False
    if tiers.is_ready(s, job):
        commit(s)
        requeue = may_requeue and has_untried_pod(s, job, False)
    elif s.switches.failed_gang == Is.KEPT or (s.switches.failed_gang == Is.VOTE and tiers.is_pipelined(s, job)):
        leave_open(s)
    else:
        discard(s)
    priority_queues.end_turn(s, job, requeue and not fit_cache.rules_out(s, job))


@kernel
def _allocate_pods(s: Volcano, job: Job) -> bool:
    """Tries the job's pods in order until the job is ready. Returns False if it must not have another turn."""
    stops_at_failure = s.switches.no_node == Is.STOP
    while has_untried_pod(s, job, False):
        pod = s.pods[job.next_pod]
        job.next_pod += 1
        if is_partitioned(s, job, pod):
            allocate_partition(s, job, pod)
            if s.cycle.operations > 0 and tiers.is_ready(s, job):
                break
            continue
        # 1. Skip a pod that its queue has no room for.
        if not tiers.is_allocatable(s, job.queue, pod.shape):
            keep_refusal(s, job, Stage.ALLOCATE)
            continue
        # 2. Skip a pod if another of its role has found no node in this cycle.
        if s.roles[pod.role].failed_in == s.cycle.number and not stops_at_failure:
            continue
        # 3. Choose among the feasible nodes. A nominated node comes first.
        pod.examined_in = s.cycle.number
        must_wait = s.switches.awaits_victims and _is_repelled_by_victims(s, pod)
        node = pod.nominated if must_wait or _keeps_to_nomination(s, pod) else best_node_for(s, pod)
        # 4. If there is none, the role has failed, and the turn ends unless the job can do without it.
        if node == NONE:
            _fail_role(s, job, pod)
            if stops_at_failure or not _can_go_on(s, job):
                return not stops_at_failure
            continue
        # 5. Place the pod on idle room, or pipeline it on room that is being released.
        if fits_idle(s, pod.shape, node) and not must_wait:
            place(s, pod, node)
        elif s.switches.pipelining == Is.KEPT:
            pipeline_outside_statement(s, pod, node)
        else:
            pipeline(s, pod, node, False)
        # 6. The turn ends as soon as the job is ready.
        if tiers.is_ready(s, job):
            break
    return True


@kernel
def _keeps_to_nomination(s: Volcano, pod: Pod) -> bool:
    if pod.nominated == NONE or not tiers.is_feasible(s, pod.shape, pod.nominated):
        return False
    if not tiers.suits_other_pods(s, pod, pod.nominated, False):
        return False
    return s.switches.nomination == Is.BIND or fits_idle(s, pod.shape, pod.nominated)


@kernel
def _is_repelled_by_victims(s: Volcano, pod: Pod) -> bool:
    """Whether its nominated node is closed to it by other pods alone, while one terminates there."""
    if pod.nominated == NONE or not tiers.is_feasible(s, pod.shape, pod.nominated):
        return False
    row = s.nodes[pod.nominated].first_pod
    while row != NONE and s.pods[row].status != Status.TERMINATING:
        row = s.pods[row].next_on_node
    return row != NONE and not tiers.suits_other_pods(s, pod, pod.nominated, False)


@kernel
def _fail_role(s: Volcano, job: Job, pod: Pod) -> None:
    s.roles[pod.role].failed_in = s.cycle.number
    deny_pods(s, Reason.NO_NODE, job)
    keep_refusal(s, job, Stage.ALLOCATE)


@kernel
def _can_go_on(s: Volcano, job: Job) -> bool:
    """Whether the job can still become ready without the roles that have failed."""
    possible = ready_pods(s, job)
    for row in range(job.first_role, job.end_role):
        role = s.roles[row]
        if role.failed_in != s.cycle.number:
            possible += 0 if role.is_best_effort else role.pending
        elif ready_in_role(s, role) < role.minimum:
            return False
    existing = job.replicas - job.absent + job.terminating
    return job.minimum < existing and (job.role_minima_apply or possible >= job.minimum)


@kernel
def _admit_all(s: Volcano) -> None:
    for queue in range(s.cycle.queues):
        while s.job_lists.first[JobList.PENDING][queue] != NONE:
            admit(s, s.jobs[s.job_lists.first[JobList.PENDING][queue]])


@kernel
def _stop_behind(s: Volcano, queue: int) -> None:
    """The best queue has no job left, which in this version ends the action for all queues."""
    deny(s, Reason.QUEUE_AHEAD, queue)
    while s.priority_queues.head.queues > 0:
        keep_queue_refusal(s, s.priority_queues.queues[0], Stage.ALLOCATE)
        priority_queues.drop_queue(s, s.priority_queues.queues[0])


@kernel
def _push_queues(s: Volcano, skips_jobs: bool, with_satisfied: bool) -> None:
    """Fills the priority queues. `with_satisfied` adds the jobs that have no pod to place."""
    priority_queues.reset_priority_queues(s)
    s.priority_queues.head.skips_jobs = skips_jobs
    if skips_jobs:
        _push_unblocked_jobs(s)
    heeds_idle_queues = s.switches.queue_pick == Is.SCAN_STOP or priority_queues.keeps_every_queue(s)
    if not skips_jobs or (heeds_idle_queues and s.priority_queues.head.queues > 0):
        s.priority_queues.head.queues = 0
        for queue in range(s.cycle.queues):
            _push_jobs(s, queue, with_satisfied)


@kernel
def _push_unblocked_jobs(s: Volcano) -> None:
    fit_cache.unblock_jobs(s)
    for index in range(s.fit_cache.counts[Blocker.NOTHING] - 1, -1, -1):
        job = s.jobs[s.fit_cache.jobs[Blocker.NOTHING][index].job]
        has_turn = job.pending > job.best_effort and tiers.is_valid(s, job)
        if has_turn and not (fit_cache.rules_out(s, job) or fit_cache.blocks_nominated(s, job)):
            _push_with_queue(s, job)
    for index in range(s.fit_cache.counts[Blocker.NODES] if s.fit_cache.head.covers_nominated else 0):
        job = s.jobs[s.fit_cache.jobs[Blocker.NODES][index].job]
        if job.nominated > 0:
            _settle_nominated(s, job)


@kernel
def _push_with_queue(s: Volcano, job: Job) -> None:
    if s.queues[job.queue].pushed_in != s.cycle.number:
        s.queues[job.queue].pushed_in = s.cycle.number
        priority_queues.clear_jobs(s, job.queue)
        priority_queues.push_queue(s, job.queue)
    job.next_pod = job.first_pod
    priority_queues.push_job(s, job)


@kernel
def _settle_nominated(s: Volcano, job: Job) -> None:
    """Does all that the turn of a job without a node would, unless another turn in its queue may come first."""
    if s.queues[job.queue].pushed_in == s.cycle.number:
        _push_with_queue(s, job)
    elif tiers.is_allocatable(s, job.queue, job.shape) and not tiers.is_overused(s, job.queue):
        first_pending_pod(s, job).examined_in = s.cycle.number


@kernel
def _push_jobs(s: Volcano, queue: int, with_satisfied: bool) -> None:
    priority_queues.clear_jobs(s, queue)
    first_satisfied = s.job_lists.first[JobList.SATISFIED][queue]
    has_admitted, has_pending_pods = first_satisfied != NONE, False
    row = s.job_lists.first[JobList.SCHEDULABLE][queue]
    while row != NONE:
        job = s.jobs[row]
        job.next_pod, has_pods = job.first_pod, job.pending > job.best_effort
        if tiers.is_valid(s, job):
            has_admitted, has_pending_pods = True, has_pending_pods or has_pods
            if with_satisfied or (has_pods and not fit_cache.rules_out(s, job)):
                priority_queues.push_job(s, job)
        row = job.next
    if with_satisfied:
        row = first_satisfied
        while row != NONE:
            s.jobs[row].next_pod = s.jobs[row].first_pod
            priority_queues.push_job(s, s.jobs[row])
            row = s.jobs[row].next
    may_stop_others = has_admitted and s.switches.queue_pick == Is.SCAN_STOP
    if (
        priority_queues.has_job(s, queue)
        or may_stop_others
        or (has_pending_pods and priority_queues.keeps_every_queue(s))
    ):
        priority_queues.push_queue(s, queue)
