"""The auditor's main loop. It reads the log in order, applies the trace's changes, and calls the checks."""

from lab.kernel.audit.checking import prefetch_shape, report
from lab.kernel.audit.efficiency.hooks import (
    after_activation,
    after_admission,
    after_change,
    after_event,
    after_exit,
    before_event,
    open_efficiency,
    settle_efficiency,
)
from lab.kernel.audit.jobs import (
    account_pods,
    close_job,
    end_job,
    is_alive,
    is_preemption,
    run_of,
    settle_gangs,
    watch_gang,
)
from lab.kernel.audit.node_rules import judge_node, open_node_rules, set_node, settle_taints
from lab.kernel.audit.nodes import account_node, account_pool, open_nodes, settle_nodes, switch_node
from lab.kernel.audit.pod_affinity import account_links, is_linked, settle_links
from lab.kernel.audit.queues import (
    account_claims,
    account_queues,
    close_caps,
    follow_caps,
    follow_queue,
    guarantees_fit,
    judge_eviction,
    open_guarantees,
    open_queues,
    redefine_queue,
)
from lab.kernel.audit.quotas.activation import judge_activation
from lab.kernel.audit.quotas.admissions import judge_admission, judge_release
from lab.kernel.audit.quotas.ledger import join_flavors, open_ledger
from lab.kernel.audit.reported_state import (
    account_asked,
    account_held,
    account_unreplaced,
    follow_readmission,
    follow_trainers,
    open_reported_state,
    read_reported_state,
)
from lab.kernel.audit.resource_quotas import account_limits, judge_limits, open_resource_quotas
from lab.kernel.audit.state import Audit, JobState, ViolationKind
from lab.kernel.audit.stimuli import is_terminating, note_stimulus
from lab.kernel.audit.successes import expect_successes, follow_success
from lab.kernel.audit.termination import begin_grace, count_round, has_grace, judge_exit, open_terminating, settle_exits
from lab.kernel.containers.tally import clear_tally
from lab.kernel.events import Event, Kind, Reason
from lab.kernel.inputs import GPU, Change, ChangeKind
from lab.kernel.jit import NEVER, NONE, kernel, prefetch

LOOK_AHEAD = 8  # events


@kernel
def audit_log(a: Audit) -> None:
    position = a.position
    while position.event < a.log.size.events and position.violations <= position.most_violations:
        event = a.log.events[position.event]
        if position.event + 2 * LOOK_AHEAD < a.log.size.events:
            _prefetch_rows(a, a.log.events[position.event + 2 * LOOK_AHEAD])
            prefetch_shape(a, a.log.events[position.event + LOOK_AHEAD].task)
        if not position.in_trace:
            _open_trace(a)
        if event.kind == Kind.END_OF_TRACE:
            _close_trace(a)
        else:
            if event.time > position.now:
                _pass_time(a, event.time)
            _read(a, event)
        position.event += 1
        position.device += event.devices


@kernel
def _prefetch_rows(a: Audit, event: Event) -> None:
    """A job ends long after it began, by which time its rows have left the processor's cache."""
    prefetch(a.outcomes, event.job)
    prefetch(a.inputs.jobs, event.job)
    prefetch(a.inputs.tasks, event.task)
    prefetch(a.task_pods, event.task)


@kernel
def _read(a: Audit, event: Event) -> None:
    if event.kind >= Kind.REFUSE:
        read_reported_state(a, event)
    elif event.kind == Kind.EXIT:
        _read_exit(a, event)
    elif event.time < a.position.now or not is_alive(a, event.job):
        report(a, ViolationKind.OUTSIDE_LIFETIME, event.job, 0, 0)
    elif event.kind == Kind.START or event.kind == Kind.STOP:
        before_event(a, event)
        _move_pods(a, event)
        after_event(a, event)
    elif event.kind < Kind.ADMIT:
        if a.outcomes[event.job].was_admitted:
            account_asked(a, event.job, -1)
        if event.kind == Kind.FINISH:
            note_stimulus(a)
        end_job(a, event)
        after_event(a, event)
    else:
        _read_admission(a, event)


@kernel
def _read_admission(a: Audit, event: Event) -> None:
    if a.position.has_quotas:
        judge_activation(a, event)
        if event.kind == Kind.ADMIT:
            judge_admission(a, event)
            join_flavors(a, event.job)
        else:
            judge_release(a, event)
        after_event(a, event)
    if event.kind == Kind.ADMIT and not a.outcomes[event.job].was_admitted:
        a.outcomes[event.job].was_admitted = True
        account_asked(a, event.job, 1)
        after_admission(a, event)
    elif event.reason == Reason.RESTARTED and a.outcomes[event.job].was_admitted:
        account_asked(a, event.job, -1)
        a.outcomes[event.job].was_admitted = a.outcomes[event.job].is_released = False
    elif event.reason == Reason.NO_REASON and a.outcomes[event.job].was_admitted and not a.position.has_quotas:
        follow_readmission(a, event)


@kernel
def _move_pods(a: Audit, event: Event) -> None:
    request, run = a.inputs.requests[a.inputs.tasks[event.task].shape], run_of(a, event.job)
    pods = event.pods if event.kind == Kind.START else -event.pods
    judged = pods > 0 and event.reason != Reason.SNAPSHOT
    if event.reason == Reason.SUCCEEDED:
        follow_success(a, event, run)
    account_pods(a, event, run, pods, request[GPU])
    watch_gang(a, event, run)
    if len(a.counts) > 0:
        follow_trainers(a, event)
    if has_grace(a, event):
        begin_grace(a, event)
        _excuse(a, event, pods)
    else:
        _move_room(a, event, pods, judged)
    if a.inputs.traces[a.position.trace].nodes > 0:
        judge_node(a, event, pods, judged and not a.position.pools_nodes)
    if len(a.inputs.graces) > 0 and is_preemption(event) and event.for_job != NONE and not a.position.has_quotas:
        count_round(a, event)
    account_queues(
        a, a.inputs.jobs[event.job].queue, request, pods, event.job if judged and not a.position.has_quotas else NONE
    )
    follow_caps(a, a.inputs.jobs[event.job].queue)
    judge_limits(a, event)
    if a.position.admits:
        account_held(a, a.inputs.jobs[event.job].queue, request, pods)
    if a.position.any_guarantee:
        account_claims(a, event.job, request, pods, judged)
        if is_preemption(event) and event.for_job != NONE:
            judge_eviction(a, event, request)


@kernel
def _move_room(a: Audit, event: Event, pods: int, judged: bool) -> None:
    """Accounts for all that a terminating pod keeps."""
    if a.inputs.traces[a.position.trace].nodes > 0:
        account_node(a, event, a.inputs.requests[a.inputs.tasks[event.task].shape], pods, judged)
        if is_linked(a, event.task):
            account_links(a, event, pods, judged and not a.position.pools_nodes)
    account_limits(a, event.task, pods)


@kernel
def _excuse(a: Audit, event: Event, pods: int) -> None:
    """Makes allowances for terminating pods. `pods` is negative when their grace begins."""
    request = a.inputs.requests[a.inputs.tasks[event.task].shape]
    if a.position.pools_nodes:  # a real pod may go early, so a record's starts are judged as if they had gone
        account_pool(a, event.job, request, pods, False)
        account_limits(a, event.task, pods)
    if a.position.admits:
        account_unreplaced(a, a.inputs.jobs[event.job].queue, request, -pods)


@kernel
def _read_exit(a: Audit, event: Event) -> None:
    if judge_exit(a, event):
        _excuse(a, event, event.pods)
        _move_room(a, event, -event.pods, False)
        after_exit(a, event)


@kernel
def _pass_time(a: Audit, until: int) -> None:
    """Advances the clock to `until`, ending each instant on the way and applying the changes that are due."""
    position, end_change = a.position, a.inputs.traces[a.position.trace].end_change
    while position.next_change < end_change and a.inputs.changes[position.next_change].at <= until:
        change = a.inputs.changes[position.next_change]
        position.next_change += 1
        _end_instant(a, change.at)
        _apply(a, change)
    _end_instant(a, until)


@kernel
def _end_instant(a: Audit, following: int) -> None:
    position, tally = a.position, a.trace_tallies[a.position.trace]
    if following > position.now:
        _settle(a)
        settle_exits(a, following)
        settle_efficiency(a, following)
        elapsed = float(max(following - max(position.now, position.began), 0))
        tally.available += elapsed * a.gpus.available
        tally.free += elapsed * a.gpus.free
        tally.fragmented += elapsed * a.gpus.fragmented
        position.now = following
        if not is_terminating(a):  # so this instant is no exit
            note_stimulus(a)


@kernel
def _settle(a: Audit) -> None:
    if a.position.now != a.position.unsettled_at:
        settle_gangs(a)
    settle_nodes(a)
    settle_taints(a)
    if len(a.inputs.links) > 0:
        settle_links(a)
    if a.position.now >= a.position.began:
        tally = a.trace_tallies[a.position.trace]
        tally.guarantees_judged |= a.position.guarantees_fit
        tally.guarantees_exceeded |= not a.position.guarantees_fit


@kernel
def _apply(a: Audit, change: Change) -> None:
    note_stimulus(a)
    if change.kind == ChangeKind.CANCEL:
        a.outcomes[change.target].cancel_due = True
    elif change.kind == ChangeKind.RESOURCE_QUOTA:
        a.position.limits_revision = change.target
    elif change.kind == ChangeKind.COMPLETE:
        expect_successes(a, change)
    elif change.kind == ChangeKind.DEACTIVATE or change.kind == ChangeKind.ACTIVATE:
        a.ledger.admissions[change.target].is_inactive = change.kind == ChangeKind.DEACTIVATE
        after_activation(a, change.target)
    else:
        _change_cluster(a, change)


@kernel
def _change_cluster(a: Audit, change: Change) -> None:
    if change.kind == ChangeKind.QUEUE:
        old_parent = a.queues[change.target].parent
        redefine_queue(a, change.target, change.spec)
        if a.position.in_trace:
            follow_caps(a, change.target)
            follow_caps(a, old_parent)
        if a.position.any_guarantee:
            follow_queue(a, change.target, old_parent)
    elif change.kind == ChangeKind.SET_NODE:
        set_node(a, change)
    else:
        switch_node(a, change.target, change.kind == ChangeKind.ADD_NODE)
    a.position.guarantees_fit = guarantees_fit(a)
    after_change(a, change)


@kernel
def _open_trace(a: Audit) -> None:
    position, trace = a.position, a.inputs.traces[a.position.trace]
    position.in_trace, position.now, position.next_change = True, NONE, trace.first_change
    position.began = a.inputs.jobs[trace.first_job].submit if trace.end_job > trace.first_job else 0
    position.runs_used = position.free_run = position.short_gangs = 0
    position.unsettled_at = -NEVER
    open_nodes(a)
    open_terminating(a)
    open_node_rules(a)
    clear_tally(a.use.tally)
    open_queues(a)
    open_resource_quotas(a)
    open_efficiency(a)
    if position.has_quotas:
        open_ledger(a)
    if position.admits:
        open_reported_state(a)
    if position.any_guarantee:
        open_guarantees(a)
    position.guarantees_fit = guarantees_fit(a)


@kernel
def _close_trace(a: Audit) -> None:
    """A run ends at its last event or its last submit, whichever is later."""
    position, trace = a.position, a.inputs.traces[a.position.trace]
    last_submit = a.inputs.jobs[trace.end_job - 1].submit if trace.end_job > trace.first_job else 0
    _pass_time(a, max(position.now, last_submit))
    _settle(a)
    settle_exits(a, NEVER)
    for job in range(trace.first_job, trace.end_job):
        if a.outcomes[job].job_state < JobState.FINISHED:
            close_job(a, job)
    a.trace_tallies[position.trace].makespan = position.now - position.began
    close_caps(a)
    position.in_trace = False
    _follow_last_changes(a)
    position.trace += 1


@kernel
def _follow_last_changes(a: Audit) -> None:
    """A change after the last event may still leave room that a waiting job should have got."""
    position, end_change = a.position, a.inputs.traces[a.position.trace].end_change
    while position.next_change < end_change:
        change = a.inputs.changes[position.next_change]
        if change.at > position.now:
            settle_efficiency(a, change.at)
        position.now, position.next_change = change.at, position.next_change + 1
        _apply(a, change)
    settle_efficiency(a, NEVER)
    position.lost_nodes = 0
