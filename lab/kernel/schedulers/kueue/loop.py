"""One instant under Kueue: completions, changes, timeouts and submissions; cycles and wakes; and then the pods."""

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
from lab.kernel.engine.state import Phase
from lab.kernel.engine.verbs import finish
from lab.kernel.events import Reason
from lab.kernel.inputs import Change, ChangeKind
from lab.kernel.jit import NONE, kernel
from lab.kernel.placement.state import open_placer, scale_to
from lab.kernel.schedulers.kueue.cycle import Outcome, run_cycle
from lab.kernel.schedulers.kueue.epochs import enter_epoch, next_epoch, open_epochs
from lab.kernel.schedulers.kueue.pods import lose_node, place_waiting_pods
from lab.kernel.schedulers.kueue.refusals import log_refusals
from lab.kernel.schedulers.kueue.state import Kueue
from lab.kernel.schedulers.kueue.timeouts import fire_timers, next_timer, note_finish
from lab.kernel.schedulers.kueue.waiting import deliver_wakes
from lab.kernel.schedulers.kueue.workloads import receive, retire

PRIME = 2**45 - 55


@kernel
def simulate_kueue(s: Kueue) -> None:
    sim = s.sim
    while may_go_on(sim):
        if not sim.clock.in_trace:
            _open(s)
        before = sim.clock.now
        if not advance(sim, min(next_timer(s), next_epoch(s))):
            close_trace(sim)
            continue
        s.clock.instant, s.clock.is_looping = s.clock.instant + (sim.clock.now != before), False
        while due_completion(sim) != NONE:
            job = due_completion(sim)
            retire(s, job, Reason.FINISHED)
            finish(sim, job)
            note_finish(s)
        while change_is_due(sim):
            _change(s, sim.inputs.changes[sim.clock.next_change])
        while next_epoch(s) == sim.clock.now:
            enter_epoch(s)
        fire_timers(s)
        while submission_is_due(sim):
            job = submit(sim)
            if job != NONE:
                receive(s, job)
        _run_cycles(s)
        while s.clock.owes_wake:  # Kueue delivers them a second late, when the ready jobs have had their turn
            deliver_wakes(s)
            _run_cycles(s)
        place_waiting_pods(s)
        log_refusals(s)


@kernel
def _run_cycles(s: Kueue) -> None:
    """One idle cycle is not the end, since scan memory can make the next differ. One that comes back is."""
    idle = 0
    while idle < len(s.memories):
        outcome = run_cycle(s)
        if outcome == Outcome.SETTLED:
            return
        if outcome == Outcome.BUSY:
            idle = 0
            continue
        s.memories[idle] = _digest_memories(s)
        for earlier in range(idle):
            if s.memories[earlier] == s.memories[idle]:
                return
        idle += 1


@kernel
def _digest_memories(s: Kueue) -> int:
    digest = 0
    for index in range(s.clock.heads):
        spec = s.sim.inputs.jobs[s.heads[s.order[index]].job]
        for task in range(spec.first_task, spec.end_task):
            for leader in range(len(s.sim.total)):
                digest = (digest * 100_003 + s.pod_sets.memory[task][leader]) % PRIME
    return digest


@kernel
def _change(s: Kueue, change: Change) -> None:
    if change.kind == ChangeKind.CANCEL and s.sim.jobs[change.target].phase == Phase.ALIVE:
        retire(s, change.target, Reason.CANCELLED)
    elif change.kind == ChangeKind.REMOVE_NODE:
        lose_node(s, change.target)
    apply_change(s.sim, change)
    if change.kind == ChangeKind.ADD_NODE:
        s.clock.freed += 1
        scale_to(s.placer, change.target)


@kernel
def _open(s: Kueue) -> None:
    clock = s.clock
    open_trace(s.sim)
    open_placer(s.placer)
    open_epochs(s)
    clock.first_unplaced = clock.last_unplaced = clock.given_up = NONE
    clock.instant, clock.freed, clock.owes_wake = 1, clock.freed + 1, False
