"""preempt: a starving job evicts pods of its own queue.

Calls to the modules of `caches/` only skip work, so the rules can be read without them.
"""

from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel import preemption, tiers
from lab.schedulers.volcano.kernel.caches import failed_turns, recording, shortlist, victim_index
from lab.schedulers.volcano.kernel.conf import ExtensionPoint, Is
from lab.schedulers.volcano.kernel.eviction_rules import may_try
from lab.schedulers.volcano.kernel.eviction_state import Scope
from lab.schedulers.volcano.kernel.framework import priority_queues
from lab.schedulers.volcano.kernel.framework.priority_queues import ALL_QUEUES
from lab.schedulers.volcano.kernel.framework.statement import commit, evict, pipeline, undo_from
from lab.schedulers.volcano.kernel.session.jobs import first_pending_pod, has_untried_pod
from lab.schedulers.volcano.kernel.session.node_log import is_logged
from lab.schedulers.volcano.kernel.session.nodes import fits_future
from lab.schedulers.volcano.kernel.session.refusals import deny_pods, keep_refusal
from lab.schedulers.volcano.kernel.state import Job, Pod, Volcano


@kernel
def preempt(s: Volcano) -> None:
    is_in_order = s.switches.node_undo != Is.NO
    preemption.list_preemptors(s, True, not is_in_order)
    if not is_in_order:
        _in_any_order(s)
    elif not _repeat_action(s):
        while s.priority_queues.head.queues > 0:
            queue = priority_queues.best_queue(s)
            _between_jobs(s, queue, 0)
            _within_jobs(s, queue)
            priority_queues.drop_queue(s, queue)


@kernel
def _in_any_order(s: Volcano) -> None:
    """Older versions follow each queue with a pass within the jobs of all queues."""
    effects = NONE
    for index in range(s.priority_queues.head.queues):
        _between_jobs(s, s.priority_queues.queues[index], int(index > 0))
        # Fast path: nothing has changed since the last such pass began.
        if effects != s.cycle.effects or not is_logged(s) or s.switches.nomination == Is.BIND:
            effects = s.cycle.effects
            _within_jobs(s, NONE)


@kernel
def _repeat_action(s: Volcano) -> bool:
    """Fast path: if every turn would fail as it did before, repeats them in any order. Returns whether it did."""
    queues = s.priority_queues.queues
    for index in range(s.priority_queues.head.queues):
        if not (
            preemption.all_fail_again(s, queues[index], Scope.QUEUE, 0) and _all_fail_within(s, queues[index], True)
        ):
            return False
    for index in range(s.priority_queues.head.queues):
        preemption.repeat_turns(s, queues[index], Scope.QUEUE)
    return True


@kernel
def _between_jobs(s: Volcano, queue: int, lost: int) -> None:
    """Jobs evict pods of other jobs. A job still in its class skips `lost` pods, which `_within_jobs` has used up."""
    if preemption.all_fail_again(s, queue, Scope.QUEUE, lost):
        preemption.repeat_turns(s, queue, Scope.QUEUE)
        return
    s.priority_queues.head.by_creation = False
    preemption.reload_preemptors(s, queue)
    while priority_queues.has_job(s, queue):
        job, requeue = preemption.take_preemptor(s, queue), False
        job.next_pod += lost * job.is_in_job_class
        if failed_turns.can_repeat(s, job, Scope.QUEUE, job.next_pod):
            failed_turns.repeat(s, job, Scope.QUEUE)
        else:
            recording.begin(s, job, Scope.QUEUE, job.next_pod)
            requeue = _try_while_starving(s, job)
            requeue &= preemption.end_statement(s, job)
        priority_queues.end_turn(s, job, requeue)


@kernel
def _try_while_starving(s: Volcano, job: Job) -> bool:
    """Returns whether the job gets another turn if its statement is committed."""
    requeue, failed_role = False, NONE
    while tiers.is_starving(s, job) and has_untried_pod(s, job, True):
        pod, operations = s.pods[job.next_pod], s.cycle.operations
        job.next_pod += 1
        is_tried = _examine(s, pod)
        recording.note_try(s, pod, is_tried)
        # Fast path: a pod of the same role has just failed, and nothing has changed since.
        would_fail_again = pod.role == failed_role and s.cycle.skips_jobs
        succeeds = is_tried and not would_fail_again and _preempt_for(s, pod, Scope.QUEUE)
        if s.cycle.operations != operations:
            failed_role = NONE
        elif is_tried:
            failed_role = pod.role
        if not succeeds:
            deny_pods(s, Reason.NO_VICTIMS, job)
            keep_refusal(s, job, Stage.PREEMPT)
        requeue = succeeds or (requeue and s.switches.preempt_return == Is.ANY)
    return requeue


@kernel
def _within_jobs(s: Volcano, queue: int) -> None:
    """Jobs evict their own pods. It covers one queue, or all of them if that is NONE."""
    queues, count = s.priority_queues.queues, s.priority_queues.head.queues if queue == NONE else 1
    all_fail = is_logged(s)
    for index in range(count):
        all_fail = all_fail and _all_fail_within(s, queues[index] if queue == NONE else queue, False)
    s.priority_queues.head.by_creation = True
    priority_queues.clear_jobs(s, ALL_QUEUES)
    for index in range(count):
        if all_fail:
            _use_up_first_pods(s, queues[index] if queue == NONE else queue)
        else:
            preemption.push_preemptors(s, queues[index] if queue == NONE else queue)
    while priority_queues.has_job(s, ALL_QUEUES):
        job = preemption.take_preemptor(s, ALL_QUEUES)
        _within_job(s, job)
        priority_queues.end_turn(s, job, False)


@kernel
def _within_job(s: Volcano, job: Job) -> None:
    may_succeed = not (is_logged(s) and _fails_within(s, job, False))
    job.next_pod = job.first_pod
    recording.begin_unrecorded(s, Scope.JOB)
    while has_untried_pod(s, job, True):
        pod = s.pods[job.next_pod]
        job.next_pod += 1
        succeeds = _examine(s, pod) and may_succeed and _preempt_for(s, pod, Scope.JOB)
        commit(s)
        if not succeeds:
            return


@kernel
def _all_fail_within(s: Volcano, queue: int, after_repeat: bool) -> bool:
    row = preemption.first_preemptor(s, queue)
    while row != NONE and _fails_within(s, s.jobs[row], after_repeat):
        row = preemption.next_preemptor(s, row)
    return row == NONE


@kernel
def _fails_within(s: Volcano, job: Job, after_repeat: bool) -> bool:
    """Fast path: whether the job's first try within itself would fail, and change nothing.

    With `after_repeat`, that try is to follow the repeat of its turn between jobs, which examines the same pod first.
    """
    if job.pending == 0:
        return True
    pod = first_pending_pod(s, job)
    if not may_try(s, pod, pod.examined_in == s.cycle.number) or (after_repeat and not may_try(s, pod, True)):
        return True
    found_nothing = after_repeat and recording.turn_of(s, job, Scope.QUEUE).used_nodes == 0
    if (found_nothing or s.switches.needs_victim) and not victim_index.may_evict_own_pods(s, job):
        return True
    if failed_turns.holds(s, job, Scope.JOB, pod.row):
        return True
    recording.begin(s, job, Scope.JOB, pod.row)
    recording.note_try(s, pod, True)
    shortlist.clear(s, pod, Scope.JOB)
    fails = shortlist.next_to_list(s, pod, Scope.JOB, 0) == NONE
    recording.end(s, fails)
    return fails


@kernel
def _use_up_first_pods(s: Volcano, queue: int) -> None:
    """All that a pass within the queue's jobs does, if each fails at once."""
    row = preemption.first_preemptor(s, queue)
    while row != NONE:
        job = s.jobs[row]
        job.next_pod = job.first_pod
        if has_untried_pod(s, job, True):
            _examine(s, s.pods[job.next_pod])
            job.next_pod += 1
        row = preemption.next_preemptor(s, row)


@kernel
def _examine(s: Volcano, pod: Pod) -> bool:
    """Returns False if the pod may not try."""
    if not may_try(s, pod, pod.examined_in == s.cycle.number):
        return False
    pod.examined_in = s.cycle.number
    return True


@kernel
def _preempt_for(s: Volcano, pod: Pod, scope: int) -> bool:
    if not shortlist.is_current(s, pod):
        _list_nodes(s, pod, scope)
        _score_nodes(s, pod)
    for untried in range(s.evictions.shortlist.nodes, 0, -1):
        node, operations = shortlist.take_best(s, untried), s.cycle.operations
        succeeds = not shortlist.is_in_vain(s, pod, scope, node) and _preempt_on(s, pod, node, scope)
        if s.cycle.operations != operations:
            recording.note_attempt(s, pod, node, operations)
            shortlist.revise(s, pod, scope, untried - 1)
        if succeeds:
            return True
    return False


@kernel
def _list_nodes(s: Volcano, pod: Pod, scope: int) -> None:
    shortlist.clear(s, pod, scope)
    node = shortlist.next_to_list(s, pod, scope, 0)
    while node != NONE:
        if tiers.may_evict_on(s, pod, node):
            preemption.list_candidates(s, pod, node, scope)
            if preemption.victims_suffice(s, pod, node):  # if every candidate were a victim
                shortlist.add(s, node)
        node = shortlist.next_to_list(s, pod, scope, node + 1)


@kernel
def _score_nodes(s: Volcano, pod: Pod) -> None:
    if s.evictions.shortlist.nodes < 2:
        return
    if tiers.is_scaled(s, pod.shape):
        tiers.rescale_for_evictions(s, pod)
    tiers.score_pods_for_evictions(s, pod)
    for index in range(s.evictions.shortlist.nodes):
        s.scratch.scores[index] = tiers.node_score(s, pod.shape, s.scratch.nodes[index])
    s.placer.pod_scores.head.nodes = 0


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
    fits = fits_future(s, pod.shape, node) and tiers.passes_recheck(s, pod, node)
    return fits and recording.ask_queue(s, pod, Scope.QUEUE)
