"""One instant under Kueue: the inputs and timeouts, then the scheduling cycles, and then the placement of pods."""

from lab.kernel.engine import clock
from lab.kernel.engine.livelocks import is_stimulus
from lab.kernel.engine.node_changes import may_evict
from lab.kernel.events import Reason
from lab.kernel.inputs import Change, ChangeKind
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.placement.state import open_placer, rescale
from lab.schedulers.kueue.kernel.activation import change_activation, enforce_deadlines, open_activations
from lab.schedulers.kueue.kernel.controllers import (
    count_finish,
    enter_revision,
    fire_timers,
    next_revision,
    next_timer,
    open_revisions,
    receive,
    reclaim_pods,
    retire,
)
from lab.schedulers.kueue.kernel.cycle import run_cycles
from lab.schedulers.kueue.kernel.diagnosis import diagnose, log_refusals
from lab.schedulers.kueue.kernel.execution_time import next_deadline
from lab.schedulers.kueue.kernel.freed_room import forget_freed_nodes, note_freed_node
from lab.schedulers.kueue.kernel.pods import lose_pods, open_pending_pods, place_pending_pods
from lab.schedulers.kueue.kernel.queue_manager import requeue_inadmissible
from lab.schedulers.kueue.kernel.sampling import plan_next_sample
from lab.schedulers.kueue.kernel.state import Kueue


@kernel
def simulate_kueue(s: Kueue) -> None:
    sim = s.sim
    while clock.may_continue(sim):
        if not sim.clock.in_trace:
            _open(s)
        before = sim.clock.now
        if not clock.advance(sim, min(next_timer(s), next_revision(s), next_deadline(s), s.status.next_sample)):
            clock.close_trace(sim)
            continue
        if sim.clock.now != before:
            s.status.instant += 1
        clock.begin_instant(sim, s, _exit, _end, reclaim_pods, _change, _apply_edits_and_timers, receive)
        if is_stimulus(sim):
            _admit_and_place(s)
        else:  # pods have only exited, and Kueue freed their quota when they stopped
            place_pending_pods(s)
        if sim.watch.head.is_diagnosing:
            diagnose(s)
        log_refusals(s)


@kernel
def _admit_and_place(s: Kueue) -> None:
    s.status.version += s.status.is_livelocked
    admissions, s.status.is_livelocked = s.status.admissions, False
    run_cycles(s)
    while s.status.needs_requeue:  # Kueue requeues a second later, after the other jobs have had their turn
        requeue_inadmissible(s)
        run_cycles(s)
    place_pending_pods(s)
    plan_next_sample(s, s.status.admissions > admissions)


@kernel
def _exit(s: Kueue, allocation: int) -> None:
    note_freed_node(s, s.sim.allocations[allocation].node)


@kernel
def _end(s: Kueue, job: int, reason: int) -> None:
    retire(s, job, reason)
    if reason == Reason.FINISHED:
        count_finish(s)


@kernel
def _apply_edits_and_timers(s: Kueue) -> None:
    while next_revision(s) == s.sim.clock.now:
        enter_revision(s)
    enforce_deadlines(s)
    fire_timers(s)


@kernel
def _change(s: Kueue, change: Change) -> None:
    if change.kind == ChangeKind.DEACTIVATE or change.kind == ChangeKind.ACTIVATE:
        change_activation(s, change)
        return
    if may_evict(s.sim, change):
        lose_pods(s, change)
    clock.apply_change(s.sim, change)
    if change.kind == ChangeKind.ADD_NODE or change.kind == ChangeKind.SET_NODE:
        note_freed_node(s, change.target)
    rescale(s.placer, change)


@kernel
def _open(s: Kueue) -> None:
    status = s.status
    clock.open_trace(s.sim)
    open_placer(s.placer)
    open_revisions(s)
    open_pending_pods(s)
    forget_freed_nodes(s)
    open_activations(s)
    status.next_sample, status.admissions_in_vain = NEVER, 0
    status.given_up, status.finished = NONE, 0
    status.instant, status.needs_requeue = 1, False
