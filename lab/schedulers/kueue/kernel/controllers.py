"""What Kueue's controllers do outside the cycle.

They take a job from submission through admission and eviction to its end, enforce `waitForPodsReady`, and apply edits
to the queues and cohorts.
"""

from lab.kernel.containers.heap import discard, pop, push, top_key
from lab.kernel.engine.clock import inputs_are_exhausted
from lab.kernel.engine.cluster import GIVE, TAKE
from lab.kernel.engine.operations import admit, end_admission, start
from lab.kernel.engine.progress import require
from lab.kernel.engine.state import Phase
from lab.kernel.engine.successes import succeed
from lab.kernel.events import Kind, Reason, log_assignment, log_event
from lab.kernel.inputs import InDump
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.placement.snapshot import plan_snapshot
from lab.kernel.quotas import Stop
from lab.schedulers.kueue.kernel.admissibility import is_set_aside, verdict_on
from lab.schedulers.kueue.kernel.candidates import add_candidate, remove_candidate
from lab.schedulers.kueue.kernel.class_trees import EMPTY, clear_trees
from lab.schedulers.kueue.kernel.evictable import clear_evictable, count_evictable
from lab.schedulers.kueue.kernel.execution_time import begin_execution, end_execution
from lab.schedulers.kueue.kernel.fast_paths import update_min_job_usage
from lab.schedulers.kueue.kernel.flavor_assigner import clear_last_assignment
from lab.schedulers.kueue.kernel.freed_room import note_freed_nodes
from lab.schedulers.kueue.kernel.local_usage import charge_entry_penalty, count_local_usage
from lab.schedulers.kueue.kernel.pods import (
    add_flavors_to_pods,
    admitted_pods,
    ask_for_pods,
    await_pods,
    next_pod_order,
    stop_awaiting,
    stop_pods,
)
from lab.schedulers.kueue.kernel.queue_manager import dequeue, enqueue, request_requeue, requeue_all, tick
from lab.schedulers.kueue.kernel.quota_tree import add_job_usage, booked_pods, build_trees, queue_of, spec_of
from lab.schedulers.kueue.kernel.snapshot import assign_as_recorded, forget_admission
from lab.schedulers.kueue.kernel.state import Kueue, WorkloadState

MOST_EVICTIONS = 20  # of one job in one instant
MOST_TIMEOUTS = 10  # in vain, of one job, while no job is running towards its end
MOST_TIMEOUTS_WHILE_JOBS_RUN = 10_000  # a limit is still needed, since the job may preempt them for ever
MOST_DOUBLINGS = 20


@kernel
def receive(s: Kueue, job: int) -> None:
    own, spec, backoff = s.jobs[job], s.sim.inputs.jobs[job], 0
    own.timestamp, own.preemptor = tick(s), NONE
    if len(s.snapshot.jobs) > 0:
        backoff, s.timeouts[job].count = s.snapshot.jobs[job].requeue_in, s.snapshot.jobs[job].requeues
    if verdict_on(s, job) == Reason.UNMANAGED:
        _run_unmanaged(s, job)
    elif own.is_inactive or queue_of(s, job) == NONE:
        enqueue_or_hold(s, job)
    elif spec.in_snapshot or spec.in_dump == InDump.ADMITTED:
        _admit_snapshot(s, job)
    elif backoff > 0:
        own.state = WorkloadState.BACKING_OFF
        push(s.timers, job, s.sim.clock.now + backoff)
    else:
        enqueue_or_hold(s, job)


@kernel
def _run_unmanaged(s: Kueue, job: int) -> None:
    """Kubernetes creates the job's pods at once. It counts as admitted, in no ClusterQueue and with no flavor."""
    sim, own, spec = s.sim, s.jobs[job], s.sim.inputs.jobs[job]
    for task in range(spec.first_task, spec.end_task):
        s.pod_sets.counts[task] = sim.inputs.tasks[task].replicas
        for resource in range(len(sim.total)):
            s.pod_sets.flavors[task][resource] = NONE
    own.state, own.pod_order = WorkloadState.ADMITTED, next_pod_order(s, job)
    admit(sim, job, spec.replicas, Reason.UNMANAGED)
    if spec.in_snapshot:
        require(sim, job, spec.replicas)
        start(sim, job, plan_snapshot(s.placer, job), Reason.SNAPSHOT)
    await_pods(s, job, NEVER)
    _mark_changed(s, job)


@kernel
def _local_stop(s: Kueue, job: int) -> int:
    quotas = s.sim.inputs.quotas
    if not quotas.layouts[s.sim.clock.trace].holds_jobs or quotas.local_of[job] == NONE:
        return Stop.NONE
    return quotas.local_stops[quotas.revisions[s.status.revision].first_local + quotas.local_of[job]]


@kernel
def enqueue_or_hold(s: Kueue, job: int) -> None:
    if s.jobs[job].is_inactive or queue_of(s, job) == NONE or _local_stop(s, job) != Stop.NONE or is_set_aside(s, job):
        s.jobs[job].state = WorkloadState.HELD
    else:
        enqueue(s, job)
    _mark_changed(s, job)


@kernel
def _mark_changed(s: Kueue, job: int) -> None:
    if not s.jobs[job].is_changed:
        s.jobs[job].is_changed, s.changed_jobs[s.status.changed_jobs] = True, job
        s.status.changed_jobs += 1


@kernel
def admit_job(s: Kueue, job: int, reason: int) -> None:
    own, log = s.jobs[job], s.sim.log
    own.state, own.pod_order = WorkloadState.ADMITTED, next_pod_order(s, job)
    if s.timeouts[job].created_at != 0:
        own.timestamp = s.timeouts[job].created_at
    _change_usage(s, job, TAKE)
    update_min_job_usage(s, job)
    add_candidate(s, job)
    begin_execution(s, job)
    if reason != Reason.SNAPSHOT:
        charge_entry_penalty(s, job)
    event = admit(s.sim, job, admitted_pods(s, job), reason)
    for task in range(s.sim.inputs.jobs[job].first_task, s.sim.inputs.jobs[job].end_task):
        for resource in range(len(s.sim.total)):
            if s.pod_sets.flavors[task][resource] != NONE:
                log_assignment(log, event, task, booked_pods(s, task), resource, s.pod_sets.flavors[task][resource])
    add_flavors_to_pods(s, job)
    await_pods(s, job, s.configuration.timeout)
    _mark_changed(s, job)


@kernel
def _change_usage(s: Kueue, job: int, sign: int) -> None:
    add_job_usage(s, job, sign)
    count_local_usage(s, job, sign)
    count_evictable(s, job, sign)
    queue = s.quota_nodes[queue_of(s, job)]
    queue.changed_in = s.status.cycle
    queue.knows_if_share_is_kept = s.outlooks[queue_of(s, job)].is_blocked = False
    s.status.version += 1


@kernel
def _release(s: Kueue, job: int, reason: int, for_job: int) -> None:
    if reason != Reason.FINISHED and s.sim.jobs[job].pods > 0:
        s.was_stopped[job] = True
    stop_pods(s, job, reason, for_job)
    end_admission(s.sim, job, admitted_pods(s, job), reason).for_job = for_job
    s.jobs[job].state = WorkloadState.ABSENT
    if queue_of(s, job) == NONE:
        return
    _change_usage(s, job, GIVE)
    forget_admission(s, job)
    remove_candidate(s, job)
    end_execution(s, job, reason)
    clear_last_assignment(s, job)
    request_requeue(s, queue_of(s, job))


@kernel
def preempt_job(s: Kueue, job: int, reason: int, for_job: int) -> None:
    own = s.jobs[job]
    _release(s, job, reason, for_job)
    enqueue_or_hold(s, job)
    own.evictions = own.evictions + 1 if own.evicted_in == s.status.instant else 1
    own.evicted_in = s.status.instant
    if own.evictions >= MOST_EVICTIONS and not s.status.is_livelocked:
        s.status.is_livelocked = True
        log_event(s.sim.log, s.sim.clock.now, Kind.LIVELOCK, job, Reason.NO_REASON).for_job = for_job


@kernel
def retire(s: Kueue, job: int, reason: int) -> None:
    """Releases what a job holds, just before it finishes, is cancelled or is deactivated."""
    if s.jobs[job].state == WorkloadState.ADMITTED:
        _release(s, job, reason, NONE)
    elif s.jobs[job].state == WorkloadState.QUEUED:
        dequeue(s, job)
    discard(s.timers, job)
    s.jobs[job].state = WorkloadState.ABSENT
    if queue_of(s, job) != NONE:
        request_requeue(s, queue_of(s, job))


@kernel
def reclaim_pods(s: Kueue, task: int, pods: int) -> None:
    """Lets pods succeed. A pod set keeps quota for as many as it has left, so a partly admitted one runs more."""
    job = s.sim.inputs.tasks[task].job
    note_freed_nodes(s, job)
    succeed(s.sim, task, pods)
    count = min(s.pod_sets.counts[task], s.sim.inputs.tasks[task].replicas)
    if queue_of(s, job) == NONE:
        s.pod_sets.counts[task] = count
    else:
        _change_usage(s, job, GIVE)
        s.pod_sets.counts[task] = count
        _change_usage(s, job, TAKE)
        update_min_job_usage(s, job)
        request_requeue(s, queue_of(s, job))
    await_pods(s, job, s.configuration.recovery_timeout)


@kernel
def _admit_snapshot(s: Kueue, job: int) -> None:
    """Admits a job that is admitted already, whatever the quotas say."""
    plan = plan_snapshot(s.placer, job)
    assign_as_recorded(s, job, plan)
    admit_job(s, job, Reason.SNAPSHOT)
    if plan != NONE:
        start(s.sim, job, plan, Reason.SNAPSHOT)
        ask_for_pods(s, job)
    if s.sim.jobs[job].pods == admitted_pods(s, job):
        stop_awaiting(s, job)


@kernel
def next_timer(s: Kueue) -> int:
    return top_key(s.timers) if s.timers.head.size > 0 else NEVER


@kernel
def fire_timers(s: Kueue) -> None:
    while next_timer(s) == s.sim.clock.now:
        job = pop(s.timers)
        if s.jobs[job].state != WorkloadState.ADMITTED:
            enqueue_or_hold(s, job)
        elif queue_of(s, job) != NONE:  # Kueue does not wait for the pods of a job that it does not manage
            _time_out(s, job)


@kernel
def _time_out(s: Kueue, job: int) -> None:
    """Evicts a job whose pods were not ready in time, and starts its backoff.

    Kueue would repeat that for ever. So that a run can end, the lab gives the job up once only timeouts are left to
    happen, until another job finishes.
    """
    own, timeouts, configuration, status = s.jobs[job], s.timeouts[job], s.configuration, s.status
    _release(s, job, Reason.TIMED_OUT, NONE)
    own.state = WorkloadState.BACKING_OFF
    if configuration.ages_from_eviction:
        timeouts.created_at, own.timestamp = own.timestamp, tick(s)
    is_input_over = (
        inputs_are_exhausted(s.sim)
        and status.revision + 1 == s.sim.inputs.quotas.layouts[s.sim.clock.trace].end_revision
    )
    timeouts.in_vain = timeouts.in_vain + 1 if timeouts.finished_before == status.finished and is_input_over else 0
    timeouts.finished_before = status.finished
    if timeouts.in_vain <= 1:
        timeouts.vain_since = s.sim.clock.now
    may_await_exit = s.sim.clock.now < timeouts.vain_since + configuration.longest_grace
    may_get_room = may_await_exit or s.sim.completions.head.size > 0
    if timeouts.in_vain >= (MOST_TIMEOUTS_WHILE_JOBS_RUN if may_get_room else MOST_TIMEOUTS):
        own.next_given_up, status.given_up, status.has_given_up = status.given_up, job, True
        return
    backoff = min(configuration.backoff_base << min(timeouts.count, MOST_DOUBLINGS), configuration.backoff_max)
    timeouts.count += 1
    push(s.timers, job, s.sim.clock.now + backoff)


@kernel
def count_finish(s: Kueue) -> None:
    """Counts a finished job, and retries the jobs that were given up."""
    s.status.finished += 1
    s.status.admissions_in_vain = 0
    while s.status.given_up != NONE:
        push(s.timers, s.status.given_up, s.sim.clock.now)
        s.status.given_up = s.jobs[s.status.given_up].next_given_up


@kernel
def open_revisions(s: Kueue) -> None:
    layout, status = s.sim.inputs.quotas.layouts[s.sim.clock.trace], s.status
    status.revision, status.quota_nodes, status.version = layout.first_revision, layout.quota_nodes, status.version + 1
    status.has_prefilter = s.sim.settings.fast_paths and not layout.has_choice
    for index in range(layout.quota_nodes):
        quota_node = s.quota_nodes[index]
        quota_node.sticky = quota_node.preemptor = s.admitted.roots[index] = NONE
        quota_node.ready = 0
        quota_node.requeued_at, quota_node.needs_requeue = tick(s), False
        for fr in range(len(s.tree.usage[index])):
            s.tree.usage[index][fr] = 0
    for job_class in range(s.sim.inputs.traces[s.sim.clock.trace].job_classes):
        s.class_slots[job_class], s.waiting.roots[job_class] = EMPTY, NONE
    clear_trees(s.classes, layout.quota_nodes)
    clear_evictable(s)
    build_trees(s)


@kernel
def next_revision(s: Kueue) -> int:
    """The time of the next edit to Kueue's objects, or NEVER."""
    quotas, following = s.sim.inputs.quotas, s.status.revision + 1
    return quotas.revisions[following].at if following < quotas.layouts[s.sim.clock.trace].end_revision else NEVER


@kernel
def enter_revision(s: Kueue) -> None:
    """Applies the next edit. It requeues the tree that an edited quota node leaves, and the one that it joins."""
    s.status.revision += 1
    s.status.version += 1
    _mark_edited_trees(s)
    build_trees(s)
    for index in range(s.status.quota_nodes):
        if s.quota_nodes[index].is_in_edited_tree:
            request_requeue(s, index)
    _mark_edited_trees(s)
    drains = s.sim.inputs.quotas.layouts[s.sim.clock.trace].holds_jobs or len(s.sim.inputs.quotas.verdicts_of) > 0
    for index in range(s.status.quota_nodes):
        quota_node, spec = s.quota_nodes[index], spec_of(s, index)
        drains |= spec.stop == Stop.HOLD_AND_DRAIN and s.admitted.roots[index] != NONE
        if quota_node.is_in_edited_tree:
            quota_node.changed_in = s.status.cycle
        if spec.is_strict:
            requeue_all(s, index, tick(s))
            quota_node.sticky = NONE
    if not drains:
        return
    for job in range(s.sim.inputs.traces[s.sim.clock.trace].first_job, s.sim.clock.next_job):
        if s.sim.jobs[job].phase == Phase.ALIVE and queue_of(s, job) != NONE:
            _apply_stops(s, job)


@kernel
def _mark_edited_trees(s: Kueue) -> None:
    """Requests a requeue for each tree that the revision edits, and marks the nodes of all trees that await one."""
    quotas = s.sim.inputs.quotas
    for index in range(s.status.quota_nodes):
        if quotas.quota_nodes[quotas.revisions[s.status.revision].first_quota_node + index].is_edited:
            request_requeue(s, index)
    for index in range(s.status.quota_nodes):
        s.quota_nodes[index].is_in_edited_tree = s.quota_nodes[s.quota_nodes[index].root].needs_requeue


@kernel
def _apply_stops(s: Kueue, job: int) -> None:
    state, local = s.jobs[job].state, _local_stop(s, job)
    is_held = local != Stop.NONE or is_set_aside(s, job)
    if state == WorkloadState.ADMITTED:
        if max(local, spec_of(s, queue_of(s, job)).stop) == Stop.HOLD_AND_DRAIN:
            _release(s, job, Reason.DRAINED, NONE)
            enqueue_or_hold(s, job)
    elif state == WorkloadState.QUEUED and is_held:
        dequeue(s, job)
        enqueue_or_hold(s, job)
    elif state == WorkloadState.HELD and not is_held:
        enqueue_or_hold(s, job)
