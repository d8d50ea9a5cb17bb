"""One instant under Volcano: exits, completions, changes, submissions, and then cycles until one changes nothing."""

from lab.kernel.engine import clock
from lab.kernel.engine.clock import no_timers
from lab.kernel.engine.node_changes import may_evict
from lab.kernel.engine.score_cache import invalidate_all, invalidate_node
from lab.kernel.inputs import Change, ChangeKind
from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel.controller import delete_job, lose_pods, receive, retire
from lab.schedulers.volcano.kernel.convergence import MOST_EVICTIONS, MOST_IDLE_CYCLES, period
from lab.schedulers.volcano.kernel.cycle import clear_admissions, run_cycle
from lab.schedulers.volcano.kernel.diagnosis import diagnose, track_watched_job
from lab.schedulers.volcano.kernel.indexes import score_bounds
from lab.schedulers.volcano.kernel.lifecycle import create_within_quotas
from lab.schedulers.volcano.kernel.plugins.job_plugins import next_alarm
from lab.schedulers.volcano.kernel.plugins.queue_tree import read_root_deserved
from lab.schedulers.volcano.kernel.reported_state import log_accounts, log_crash, log_livelock, log_refusals, log_shares
from lab.schedulers.volcano.kernel.session.nodes import note_sharing
from lab.schedulers.volcano.kernel.session.queues import read_queues, recount
from lab.schedulers.volcano.kernel.state import Volcano
from lab.schedulers.volcano.kernel.successes import succeed_pods
from lab.schedulers.volcano.kernel.termination import exit_pod


@kernel
def simulate_volcano(s: Volcano) -> None:
    sim = s.sim
    while clock.may_continue(sim):
        if not sim.clock.in_trace:
            _open(s)
        if not clock.advance(sim, next_alarm(s)):
            _close(s)
            continue
        clock.begin_instant(sim, s, exit_pod, retire, succeed_pods, _change, no_timers, receive)
        if sim.watch.head.is_diagnosing:
            track_watched_job(s)
        create_within_quotas(s)
        has_settled = _settle(s)
        if sim.watch.head.is_diagnosing:
            diagnose(s, has_settled)
        log_refusals(s, has_settled)
        log_crash(s)
        log_shares(s, log_accounts(s))


@kernel
def _settle(s: Volcano) -> bool:
    """Runs cycles until one changes nothing. Returns False if they loop, which is a livelock only if they evict."""
    history, cycles, idle = s.convergence, 0, 0
    history.instant += 1
    history.victim = NONE
    history.digest = s.digests[0] = 0
    moves = history.moves
    while run_cycle(s):
        cycles += 1
        idle = idle + 1 if moves == history.moves else 0
        moves = history.moves
        ago = period(s, cycles)
        is_evicting = history.evicted_in > s.cycle.number - ago
        if is_evicting or (history.victim != NONE and s.pods[history.victim].evictions >= MOST_EVICTIONS):
            log_livelock(s)
            return False
        if ago > 0 or idle > MOST_IDLE_CYCLES:
            return False
    return True


@kernel
def _change(s: Volcano, change: Change) -> None:
    sim = s.sim
    if may_evict(s.sim, change):
        lose_pods(s, change)
    moves = (
        change.kind == ChangeKind.QUEUE and sim.queues[change.target].parent != sim.inputs.queues[change.spec].parent
    )
    clock.apply_change(sim, change)
    if change.kind == ChangeKind.QUEUE:
        read_queues(s)
        if s.conf.listed.nodegroup:
            s.cycle.room_generation += 1
            invalidate_all(sim.score_cache, sim.clock.nodes)
        if change.target == s.cycle.root:
            read_root_deserved(s)
    elif change.kind != ChangeKind.CANCEL and change.kind != ChangeKind.RESOURCE_QUOTA:
        s.cycle.has_stale_capabilities = True
        s.cycle.room_generation += 1
        invalidate_node(s.sim.score_cache, change.target)
    if moves:
        recount(s)


@kernel
def _open(s: Volcano) -> None:
    clock.open_trace(s.sim)
    note_sharing(s)
    score_bounds.open_nodes(s)
    read_queues(s)
    read_root_deserved(s)
    s.cycle.room_generation += 1
    s.cycle.next_overdue, s.cycle.has_crashed = s.sim.clock.next_job, False
    s.cycle.created, s.cycle.has_restarted = 0, False
    for queue in range(s.cycle.queues):
        s.queues[queue].is_changed = False
        for resource in range(len(s.units)):
            s.logged_deserved[queue][resource] = NONE


@kernel
def _close(s: Volcano) -> None:
    """Deletes the remaining jobs, which brings every count back to 0 for the next trace."""
    for row in range(s.job_rows.used[0]):
        if s.jobs[row].is_live:
            delete_job(s, s.jobs[row])
    clear_admissions(s)
    clock.close_trace(s.sim)
