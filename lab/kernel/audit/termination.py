"""Checks that terminating pods exit exactly when their grace ends, and counts the GPU time that they hold as lost."""

from lab.kernel.audit.checking import name_other, report
from lab.kernel.audit.state import Audit, ViolationKind
from lab.kernel.audit.stimuli import last_stimulus
from lab.kernel.containers.heap import discard, pop, push, top, top_key
from lab.kernel.events import Event, Kind, Reason
from lab.kernel.inputs import GPU
from lab.kernel.jit import NEVER, NONE, kernel

MOST_ROUNDS = 100  # more than a scheduler goes before it reports the loop itself


@kernel
def open_terminating(a: Audit) -> None:
    state = a.terminating
    state.head.pods = state.head.used = state.head.free = 0
    state.head.stimulus_at = state.head.exit_at = NONE
    state.head.unsettled_since, state.head.next_job = -NEVER, a.inputs.traces[a.position.trace].first_job
    for node in range(len(state.removed_at)):
        state.removed_at[node] = NONE


@kernel
def has_grace(a: Audit, event: Event) -> bool:
    """Whether the event stops pods that must now terminate."""
    if len(a.inputs.graces) == 0 or event.kind != Kind.STOP or event.node == NONE:
        return False
    is_done = event.reason == Reason.FINISHED or event.reason == Reason.SUCCEEDED
    return not is_done and a.inputs.graces[event.task] > 0 and a.terminating.removed_at[event.node] != a.position.now


@kernel
def begin_grace(a: Audit, event: Event) -> None:
    state, index = a.terminating, _new_row(a)
    row, own = state.rows[index], state.tasks[event.task]
    row.since, row.task, row.node, row.pods, row.next = a.position.now, event.task, event.node, event.pods, 0
    if own.first == 0:
        own.first = index
    else:
        state.rows[own.last].next = index
    own.last = index
    state.task_pods[event.task] += event.pods
    state.head.pods += event.pods
    push(state.exits, index, a.position.now + a.inputs.graces[event.task])


@kernel
def _new_row(a: Audit) -> int:
    head = a.terminating.head
    if head.free != 0:
        index, head.free = head.free, a.terminating.rows[head.free].next
        return index
    if head.used + 1 == len(a.terminating.rows):
        raise OverflowError("pods running at once")
    head.used += 1
    return head.used


@kernel
def judge_exit(a: Audit, event: Event) -> bool:
    """Returns whether those pods were terminating, so that their room is free now."""
    index = _take_row(a, event) if len(a.inputs.graces) > 0 else 0
    if index == 0:
        report(a, ViolationKind.EXIT_WITHOUT_GRACE, event.job, event.pods, 0).node = event.node
        return False
    state, grace = a.terminating, a.inputs.graces[event.task]
    elapsed = a.position.now - state.rows[index].since
    if elapsed < grace and state.removed_at[event.node] != a.position.now:
        report(a, ViolationKind.EARLY_EXIT, event.job, elapsed, grace).node = event.node
    discard(state.exits, index)
    state.rows[index].next, state.head.free = state.head.free, index
    state.task_pods[event.task] -= event.pods
    state.head.pods, state.head.exit_at = state.head.pods - event.pods, a.position.now
    tally = a.queue_tallies[a.inputs.traces[a.position.trace].first_queue + a.inputs.jobs[event.job].queue]
    gpu_time = float(elapsed) * event.pods * a.inputs.requests[a.inputs.tasks[event.task].shape][GPU]
    tally.held, tally.lost = tally.held + gpu_time, tally.lost + gpu_time
    return True


@kernel
def _take_row(a: Audit, event: Event) -> int:
    """Unlinks the task's oldest row of so many pods on that node, and returns it, or 0."""
    rows, own = a.terminating.rows, a.terminating.tasks[event.task]
    before, index = 0, own.first
    while index != 0 and (rows[index].node != event.node or rows[index].pods != event.pods):
        before, index = index, rows[index].next
    if index != 0 and before == 0:
        own.first = rows[index].next
    elif index != 0:
        rows[before].next = rows[index].next
    own.last = before if own.last == index else own.last
    return index


@kernel
def settle_exits(a: Audit, following: int) -> None:
    """Reports the first of the pods that should have exited before the next instant."""
    state, is_first = a.terminating, True
    while top(state.exits) != NONE and top_key(state.exits) < following:
        row = state.rows[pop(state.exits)]
        if is_first:
            job, is_first = a.inputs.tasks[row.task].job, False
            report(a, ViolationKind.LATE_EXIT, job, row.pods, a.inputs.graces[row.task]).node = row.node


@kernel
def count_round(a: Audit, event: Event) -> None:
    """Counts a job's evictions that follow from exits alone, and between which it never runs for any time.

    Call this after the event's pods are accounted for.
    """
    own, outcome, now = a.terminating.jobs[event.job], a.outcomes[event.job], a.position.now
    if own.rounds > 0 and own.evicted_at == now:
        return
    goes_on = a.terminating.head.exit_at == now and last_stimulus(a) <= own.evicted_at and own.ran == outcome.ran
    own.rounds, own.evicted_at, own.ran = own.rounds + 1 if goes_on else 1, now, outcome.ran
    if own.rounds == MOST_ROUNDS and not a.runs[outcome.run].has_looped:
        a.runs[outcome.run].has_looped = True
        name_other(a, report(a, ViolationKind.EVICTED_FOR_EVER, event.job, 0, 0), event.for_job)
