"""The loop of `strict`. At each instant, queues take turns until none can start anything."""

from lab.kernel.engine import clock
from lab.kernel.engine.clock import no_exits, no_timers
from lab.kernel.engine.node_changes import job_to_leave, stop_leaving_gang
from lab.kernel.engine.operations import EVERY_NODE, reject, stop
from lab.kernel.engine.successes import succeed
from lab.kernel.engine.termination import look_ahead
from lab.kernel.events import Reason
from lab.kernel.inputs import Change, ChangeKind
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.placement.snapshot import start_snapshot
from lab.kernel.placement.state import open_placer, rescale
from lab.kernel.queueing.admission import open_admission, rejection, update_admission
from lab.kernel.queueing.backlog import prefetch_leaf
from lab.kernel.queueing.nominations import EVERY_JOB, start_nominees
from lab.kernel.queueing.vacated_nodes import clear_vacated, vacate_any
from lab.schedulers.strict.kernel.accounting import (
    give_up_room,
    list_job,
    open_accounting,
    protect_guarantees,
    recount,
    retrack,
    track,
    untrack,
)
from lab.schedulers.strict.kernel.diagnosis import diagnose
from lab.schedulers.strict.kernel.shares import divide_shares
from lab.schedulers.strict.kernel.state import Strict
from lab.schedulers.strict.kernel.turns import start_plan, take_turn


@kernel
def simulate_strict(s: Strict) -> None:
    sim = s.sim
    while clock.may_continue(sim):
        if not sim.clock.in_trace:
            _open(s)
        if not clock.advance(sim, NEVER):
            clock.close_trace(sim)
            continue
        clock.begin_instant(sim, s, no_exits, _on_end, _on_success, _on_change, no_timers, _on_submit)
        if s.status.is_stale:
            divide_shares(s)
        protect_guarantees(s)
        is_first = True
        while _start_nominees(s) or is_first:
            _take_turns(s)
            is_first = False
        if sim.watch.head.is_diagnosing:
            diagnose(s)


@kernel
def _take_turns(s: Strict) -> None:
    """Every minimum that can be had comes before any growth. This ends: see `turns.py`."""
    look_ahead(s.sim, True)
    while take_turn(s, s.waiting) or take_turn(s, s.growing):
        pass
    look_ahead(s.sim, False)
    clear_vacated(s.vacated)


@kernel
def _start_nominees(s: Strict) -> bool:
    if s.nominations.head.count == 0:
        return False
    vacate_any(s.vacated)  # a plan may move
    return start_nominees(s.placer, s.nominations, s, start_plan, retrack)


@kernel
def _open(s: Strict) -> None:
    clock.open_trace(s.sim)
    open_placer(s.placer)
    open_admission(s.sim, s.admission)
    open_accounting(s)
    divide_shares(s)


@kernel
def _on_end(s: Strict, job: int, reason: int) -> None:
    give_up_room(s, job)
    untrack(s, job)
    stop(s.sim, job, EVERY_NODE, reason, NONE)
    recount(s, s.sim.inputs.jobs[job].queue)


@kernel
def _on_success(s: Strict, task: int, pods: int) -> None:
    job = s.sim.inputs.tasks[task].job
    give_up_room(s, job)
    untrack(s, job)
    succeed(s.sim, task, pods)
    track(s, job)


@kernel
def _on_submit(s: Strict, job: int) -> None:
    if s.sim.inputs.jobs[job].in_snapshot:
        give_up_room(s, EVERY_JOB)  # it runs whatever the quotas say
        start_snapshot(s.placer, job)
        track(s, job)
        return
    prefetch_leaf(s.waiting.backlog, job)
    reason = rejection(s.first_fit, s.admission, job)
    if reason == Reason.NO_REASON:
        list_job(s, job)
    else:
        reject(s.sim, job, reason)


@kernel
def _on_change(s: Strict, change: Change) -> None:
    sim = s.sim
    if change.kind != ChangeKind.CANCEL:
        give_up_room(s, EVERY_JOB)
        vacate_any(s.vacated)
        s.status.is_stale = True
    _lose_pods(s, change)
    update_admission(sim, s.admission, change)
    clock.apply_change(sim, change)
    rescale(s.placer, change)


@kernel
def _lose_pods(s: Strict, change: Change) -> None:
    while job_to_leave(s.sim, change) != NONE:
        job = job_to_leave(s.sim, change)
        untrack(s, job)
        stop_leaving_gang(s.sim, job, change)
        track(s, job)
