"""One instant under `strict`: completions, changes, submissions, and then turns until nobody can take one."""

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
from lab.kernel.engine.verbs import EVERY_NODE, finish, reject, stop
from lab.kernel.events import Reason
from lab.kernel.inputs import Change, ChangeKind
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.placement.snapshot import start_snapshot
from lab.kernel.placement.state import open_placer, scale_to
from lab.kernel.schedulers.common.admission import note_change, open_admission, rejection
from lab.kernel.schedulers.strict.books import open_books, recount, track, untrack
from lab.kernel.schedulers.strict.shares import divide_shares
from lab.kernel.schedulers.strict.state import Strict
from lab.kernel.schedulers.strict.turns import take_turn


@kernel
def simulate_strict(s: Strict) -> None:
    sim = s.sim
    while may_go_on(sim):
        if not sim.clock.in_trace:
            _open(s)
        if not advance(sim, NEVER):
            close_trace(sim)
            continue
        while due_completion(sim) != NONE:
            _finish(s, due_completion(sim))
        while change_is_due(sim):
            _change(s, sim.inputs.changes[sim.clock.next_change])
        while submission_is_due(sim):
            _receive(s, submit(sim))
        if s.status.is_stale:
            divide_shares(s)
        # Every minimum that can be had comes before any growth. This ends: see `turns.py`.
        while take_turn(s, s.waiting) or take_turn(s, s.growing):
            pass


@kernel
def _open(s: Strict) -> None:
    open_trace(s.sim)
    open_placer(s.placer)
    open_admission(s.sim, s.admission)
    open_books(s)
    divide_shares(s)


@kernel
def _finish(s: Strict, job: int) -> None:
    untrack(s, job)
    finish(s.sim, job)
    recount(s, s.sim.inputs.jobs[job].queue)


@kernel
def _receive(s: Strict, job: int) -> None:
    if job == NONE:
        return
    if s.sim.inputs.jobs[job].in_snapshot:
        start_snapshot(s.placer, job)
    elif rejection(s.first_fit, s.admission, job) != Reason.NO_REASON:
        reject(s.sim, job, rejection(s.first_fit, s.admission, job))
        return
    track(s, job)


@kernel
def _change(s: Strict, change: Change) -> None:
    sim = s.sim
    if change.kind == ChangeKind.CANCEL and sim.jobs[change.target].phase == Phase.ALIVE:
        untrack(s, change.target)
    while change.kind == ChangeKind.REMOVE_NODE and sim.node_holdings[change.target] != NONE:
        _lose_node(s, sim.inputs.tasks[sim.holdings[sim.node_holdings[change.target]].task].job, change.target)
    note_change(sim, s.admission, change)
    apply_change(sim, change)
    if change.kind == ChangeKind.ADD_NODE:
        scale_to(s.placer, change.target)
    if change.kind == ChangeKind.CANCEL:
        recount(s, sim.inputs.jobs[change.target].queue)
    else:
        s.status.is_stale = True


@kernel
def _lose_node(s: Strict, job: int, node: int) -> None:
    """A job that is left below its minimum gives up its other pods too, and waits again."""
    untrack(s, job)
    stop(s.sim, job, node, Reason.NODE_REMOVED, NONE)
    if s.sim.jobs[job].pods < s.sim.inputs.jobs[job].minimum:
        stop(s.sim, job, EVERY_NODE, Reason.NODE_REMOVED, NONE)
    track(s, job)
