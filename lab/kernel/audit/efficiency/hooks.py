"""The calls by which the auditor's loop drives the efficiency checks."""

from lab.kernel.audit.checking import is_on, prefetch_shape
from lab.kernel.audit.efficiency.evictions import is_for_another, judge_need, judge_victim, settle_evictions
from lab.kernel.audit.efficiency.node_sets import open_node_sets, sort_node
from lab.kernel.audit.efficiency.preemptible_pods import follow_pods
from lab.kernel.audit.efficiency.sleeping import wake_all
from lab.kernel.audit.efficiency.state import WAITING_CHECKS, Check
from lab.kernel.audit.efficiency.waiting import follow_wait, judge_admission, judge_waiting, note_freed, waits
from lab.kernel.audit.quotas.admissions import settle_quota_evictions
from lab.kernel.audit.state import Audit
from lab.kernel.audit.stimuli import has_settled
from lab.kernel.containers.linked_lists import clear_list
from lab.kernel.events import Event, Kind, Reason
from lab.kernel.inputs import Change, ChangeKind
from lab.kernel.jit import NONE, kernel

TASKS_AHEAD = 4


@kernel
def open_efficiency(a: Audit) -> None:
    e, trace = a.efficiency, a.inputs.traces[a.position.trace]
    progress = e.progress
    wake_all(a)
    progress.may_sleep = progress.fast_paths
    progress.next_job, progress.free_pod, progress.shares_are_stale = trace.first_job, NONE, True
    progress.wait_lists = progress.freed = progress.pods_used = progress.steps = progress.claimants = 0
    progress.round += 2  # so that nothing is from the last round
    progress.node_changes += 1
    for check in range(len(e.efforts)):
        e.efforts[check].left = e.efforts[check].allowance
    for queue in range(trace.queues):
        e.queues[queue].surplus = 0
        clear_list(e.ranking, queue)
    for node in range(trace.nodes if progress.follows_pods else 0):
        clear_list(e.pods_on_node, node)
    open_node_sets(a, a.use, progress.follows_waiting or is_on(a, Check.NO_USELESS_EVICTION))
    open_node_sets(a, e.empty, is_on(a, Check.ADMITTED_IS_PLACEABLE))
    for number in range(trace.job_classes if progress.follows_waiting else 0):
        wait_list = e.wait_lists[number]
        wait_list.last, wait_list.is_listed, wait_list.is_resting = NONE, False, False
        for check in range(WAITING_CHECKS):
            e.unreported[number][check] = 0
    for device in range(len(e.device_pod)):
        e.device_pod[device] = NONE


@kernel
def before_event(a: Audit, event: Event) -> None:
    if is_for_another(event) and not a.position.has_quotas:
        judge_victim(a, event)
    elif a.efficiency.progress.evictions > 0 and event.kind == Kind.START:
        judge_need(a, event.job)
    if a.efficiency.progress.claimants > 0 and (event.kind == Kind.START or is_for_another(event)):
        a.efficiency.claims[event.job].victim = NONE


@kernel
def after_event(a: Audit, event: Event) -> None:
    progress = a.efficiency.progress
    if progress.evictions > 0 and event.kind == Kind.FINISH:  # a job of no duration: the scheduler had settled
        settle_evictions(a)
    if event.node != NONE:
        sort_node(a, a.use, event.node)
    if progress.follows_waiting:
        follow_wait(a, event.job)
        if event.kind == Kind.STOP and event.node != NONE:
            note_freed(a, event.node)
        if progress.follows_pods and event.node != NONE and a.inputs.jobs[event.job].preemptible:
            follow_pods(a, event)


@kernel
def after_exit(a: Audit, event: Event) -> None:
    sort_node(a, a.use, event.node)
    if a.efficiency.progress.follows_waiting:
        note_freed(a, event.node)


@kernel
def after_admission(a: Audit, event: Event) -> None:
    has_nodes = a.inputs.traces[a.position.trace].nodes > 0
    if is_on(a, Check.ADMITTED_IS_PLACEABLE) and event.reason != Reason.SNAPSHOT and has_nodes:
        judge_admission(a, event.job)


@kernel
def after_activation(a: Audit, job: int) -> None:
    if a.efficiency.progress.follows_waiting:
        follow_wait(a, job)


@kernel
def after_change(a: Audit, change: Change) -> None:
    progress = a.efficiency.progress
    progress.shares_are_stale = True
    a.use.head.edits += change.kind == ChangeKind.SET_NODE
    if change.kind == ChangeKind.QUEUE:
        wake_all(a)
    if change.kind == ChangeKind.QUEUE and a.inputs.queues[change.spec].constraint != 0:  # it may have other nodes now
        progress.node_changes += 1
    progress.node_changes += change.kind == ChangeKind.ADD_NODE or change.kind == ChangeKind.REMOVE_NODE
    if (change.kind == ChangeKind.ADD_NODE or change.kind == ChangeKind.SET_NODE) and progress.follows_waiting:
        note_freed(a, change.target)


@kernel
def settle_efficiency(a: Audit, following: int) -> None:
    """Judges this instant, and each instant before `following` in which nothing happened but an arrival."""
    progress, now = a.efficiency.progress, a.position.now
    end_job = a.inputs.traces[a.position.trace].end_job
    settle_evictions(a)
    settle_quota_evictions(a)
    while True:
        while progress.next_job < end_job and a.inputs.jobs[progress.next_job].submit <= a.position.now:
            progress.next_job += 1
            _arrive(a, progress.next_job - 1)
        if progress.follows_waiting and has_settled(a):
            judge_waiting(a)
            progress.round, progress.freed = progress.round + 1, 0
        if progress.next_job == end_job or a.inputs.jobs[progress.next_job].submit >= following:
            break
        a.position.now = a.inputs.jobs[progress.next_job].submit
    a.position.now = now


@kernel
def _arrive(a: Audit, job: int) -> None:
    prefetch_shape(a, a.inputs.jobs[job].first_task + TASKS_AHEAD)
    if waits(a, job):
        if is_on(a, Check.ADMITTED_IS_PLACEABLE) and not (a.position.admits or a.outcomes[job].has_started):
            judge_admission(a, job)
        if a.efficiency.progress.follows_waiting:
            follow_wait(a, job)
