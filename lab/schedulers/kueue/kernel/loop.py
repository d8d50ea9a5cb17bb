"""One instant under Kueue: completions, changes, timeouts and submissions; cycles and wakes; and then the pods."""

from lab.kernel.engine import clock
from lab.kernel.events import Reason
from lab.kernel.inputs import Change, ChangeKind
from lab.kernel.jit import NONE, kernel
from lab.kernel.placement.state import open_placer, rescale
from lab.schedulers.kueue.kernel.diagnosis import note_kueue
from lab.schedulers.kueue.kernel.lines import open_lines
from lab.schedulers.kueue.kernel.pods import lose_node, place_waiting_pods
from lab.schedulers.kueue.kernel.refusals import log_refusals
from lab.schedulers.kueue.kernel.revisions import enter_revision, next_revision, open_revisions
from lab.schedulers.kueue.kernel.settling import run_cycles
from lab.schedulers.kueue.kernel.state import Kueue
from lab.schedulers.kueue.kernel.timeouts import fire_timers, next_timer, note_finish
from lab.schedulers.kueue.kernel.waiting import deliver_wakes
from lab.schedulers.kueue.kernel.workloads import receive, retire


@kernel
def simulate_kueue(s: Kueue) -> None:
    sim = s.sim
    while clock.may_continue(sim):
        if not sim.clock.in_trace:
            _open(s)
        before = sim.clock.now
        if not clock.advance(sim, min(next_timer(s), next_revision(s))):
            clock.close_trace(sim)
            continue
        if sim.clock.now != before:
            s.status.instant += 1
        s.status.is_looping = False
        clock.begin_instant(sim, s, _end, _change, _timers, receive)
        run_cycles(s)
        while s.status.owes_wake:  # Kueue delivers them a second late, when the ready jobs have had their turn
            deliver_wakes(s)
            run_cycles(s)
        place_waiting_pods(s)
        if sim.watch.head.is_diagnosing:
            note_kueue(s)
        log_refusals(s)


@kernel
def _end(s: Kueue, job: int, reason: int) -> None:
    retire(s, job, reason)
    if reason == Reason.FINISHED:
        note_finish(s)


@kernel
def _timers(s: Kueue) -> None:
    while next_revision(s) == s.sim.clock.now:
        enter_revision(s)
    fire_timers(s)


@kernel
def _change(s: Kueue, change: Change) -> None:
    if change.kind == ChangeKind.REMOVE_NODE:
        lose_node(s, change.target)
    clock.apply_change(s.sim, change)
    if change.kind == ChangeKind.ADD_NODE:
        s.status.freed += 1
    rescale(s.placer, change)


@kernel
def _open(s: Kueue) -> None:
    status = s.status
    clock.open_trace(s.sim)
    open_placer(s.placer)
    open_revisions(s)
    open_lines(s)
    status.given_up, status.finished = NONE, 0
    status.instant, status.freed, status.owes_wake = 1, status.freed + 1, False
