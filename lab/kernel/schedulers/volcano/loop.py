"""One instant under Volcano: completions, changes, submissions, and then cycles until one changes nothing."""

from lab.kernel.engine.clock import (
    advance,
    apply_change,
    change_is_due,
    close_trace,
    due_completion,
    may_go_on,
    open_trace,
    submission_is_due,
    submit,
)
from lab.kernel.engine.heap import top
from lab.kernel.engine.state import Phase
from lab.kernel.engine.verbs import finish
from lab.kernel.events import Reason
from lab.kernel.inputs import Change, ChangeKind
from lab.kernel.jit import NONE, kernel
from lab.kernel.schedulers.volcano.beliefs import log_accounts, log_crash, log_livelock, log_refusals, log_shares
from lab.kernel.schedulers.volcano.controller import dismiss, expect_retirement, lose_node, receive, retire
from lab.kernel.schedulers.volcano.cycle import clear_admissions, run_cycle
from lab.kernel.schedulers.volcano.plugins.sla import next_alarm
from lab.kernel.schedulers.volcano.ranking import open_ranking
from lab.kernel.schedulers.volcano.session.accounts import recount
from lab.kernel.schedulers.volcano.session.nodes import note_change
from lab.kernel.schedulers.volcano.session.queues import read_queues
from lab.kernel.schedulers.volcano.settling import MOST_EVICTIONS, MOST_IDLE_CYCLES, period
from lab.kernel.schedulers.volcano.state import Volcano


@kernel
def simulate_volcano(s: Volcano) -> None:
    sim = s.sim
    while may_go_on(sim):
        if not sim.clock.in_trace:
            _open(s)
        if not advance(sim, next_alarm(s)):
            _close(s)
            continue
        while due_completion(sim) != NONE:
            job = due_completion(sim)
            retire(s, job, Reason.FINISHED)
            finish(sim, job)
            expect_retirement(s, top(sim.completions))
        while change_is_due(sim):
            _change(s, sim.inputs.changes[sim.clock.next_change])
        while submission_is_due(sim):
            job = submit(sim)
            if job != NONE:
                receive(s, job)
        log_refusals(s, _settle(s))
        log_crash(s)
        log_shares(s, log_accounts(s))


@kernel
def _settle(s: Volcano) -> bool:
    """False if it never would. Phases or nominations that flip for ever, with no eviction, harm no pod."""
    cycle, cycles, idle = s.cycle, 0, 0
    cycle.instant, cycle.victim, cycle.digest, s.digests[0] = cycle.instant + 1, NONE, 0, 0
    moves = cycle.moves
    while run_cycle(s):
        cycles += 1
        idle, moves = idle + 1 if moves == cycle.moves else 0, cycle.moves
        ago = period(s, cycles)
        is_evicting = cycle.evicted_in > cycle.number - ago
        if is_evicting or (cycle.victim != NONE and s.pods[cycle.victim].evictions >= MOST_EVICTIONS):
            log_livelock(s)
            return False
        if ago > 0 or idle > MOST_IDLE_CYCLES:
            return False
    return True


@kernel
def _change(s: Volcano, change: Change) -> None:
    sim = s.sim
    if change.kind == ChangeKind.CANCEL and sim.jobs[change.target].phase == Phase.ALIVE:
        retire(s, change.target, Reason.CANCELLED)
    elif change.kind == ChangeKind.REMOVE_NODE:
        lose_node(s, change.target)
    moves = (
        change.kind == ChangeKind.QUEUE and sim.queues[change.target].parent != sim.inputs.queues[change.spec].parent
    )
    apply_change(sim, change)
    if change.kind == ChangeKind.QUEUE:
        read_queues(s)
    elif change.kind != ChangeKind.CANCEL:
        s.cycle.has_stale_ceilings = True
        s.cycle.freed += 1
        note_change(s, change.target)
    if moves:
        recount(s)


@kernel
def _open(s: Volcano) -> None:
    open_trace(s.sim)
    open_ranking(s)
    read_queues(s)
    s.cycle.freed += 1
    s.cycle.next_overdue, s.cycle.has_crashed = s.sim.clock.next_job, False
    for queue in range(s.cycle.queues):
        s.queues[queue].is_changed = False
        for resource in range(len(s.units)):
            s.told[queue][resource] = NONE


@kernel
def _close(s: Volcano) -> None:
    """With its last job gone, every count is 0 again for the next trace."""
    for row in range(s.job_rows.used[0]):
        if s.jobs[row].is_live:
            dismiss(s, s.jobs[row])
    clear_admissions(s)
    close_trace(s.sim)
