"""One instant under a textbook discipline: completions, changes, submissions, and then one pass."""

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
from lab.kernel.engine.cluster import follow_change, open_cluster
from lab.kernel.engine.heap import discard
from lab.kernel.engine.state import Phase
from lab.kernel.engine.verbs import EVERY_NODE, finish, reject, stop
from lab.kernel.events import Reason
from lab.kernel.inputs import Change, ChangeKind
from lab.kernel.jit import NONE, kernel
from lab.kernel.placement.snapshot import start_snapshot
from lab.kernel.placement.state import open_placer, scale_to
from lab.kernel.schedulers.classic.books import (
    join_backlog,
    leave_backlog,
    note_start,
    track,
    try_start,
    untrack,
)
from lab.kernel.schedulers.classic.drf import drf_pass
from lab.kernel.schedulers.classic.easy import easy_pass
from lab.kernel.schedulers.classic.greedy import greedy_pass
from lab.kernel.schedulers.classic.growth import complete_gangs, grow
from lab.kernel.schedulers.classic.in_order import in_order_pass
from lab.kernel.schedulers.classic.las import change_levels, next_demotion
from lab.kernel.schedulers.classic.levels import move_running_forward, to_tail
from lab.kernel.schedulers.classic.preemptive import preemptive_pass, requeue
from lab.kernel.schedulers.classic.state import Classic, Discipline
from lab.kernel.schedulers.common.admission import note_change, open_admission, rejection
from lab.kernel.schedulers.common.backlog import build_bounds, first_item, open_backlog


@kernel
def simulate_classic(s: Classic) -> None:
    sim = s.sim
    while may_go_on(sim):
        if not sim.clock.in_trace:
            _open(s)
        if not advance(sim, next_demotion(s)):
            close_trace(sim)
            continue
        while due_completion(sim) != NONE:
            job = due_completion(sim)
            _forget(s, job)
            finish(sim, job)
        while change_is_due(sim):
            _change(s, sim.inputs.changes[sim.clock.next_change])
        while submission_is_due(sim):
            job = submit(sim)
            if job != NONE:
                _receive(s, job)
        _pass(s)


@kernel
def _pass(s: Classic) -> None:
    discipline, head = s.rules.discipline, NONE
    s.counters.passes += 1
    if first_item(s.stranded) != NONE:
        complete_gangs(s)
    if discipline == Discipline.LAS:
        change_levels(s)
    if _anything_waits(s):
        if discipline == Discipline.FIFO or discipline == Discipline.SJF:
            head = in_order_pass(s)
        elif discipline == Discipline.EASY:
            head = easy_pass(s)
        elif discipline == Discipline.GREEDY:
            greedy_pass(s)
        elif discipline == Discipline.DRF:
            drf_pass(s)
        else:
            preemptive_pass(s)
    if discipline == Discipline.LAS:
        move_running_forward(s)
    if head == NONE and first_item(s.growing) != NONE:  # room is being saved up for a head
        grow(s)
    s.last_pass.releases, s.last_pass.next_job = s.counters.releases, s.sim.clock.next_job


@kernel
def _anything_waits(s: Classic) -> bool:
    return first_item(s.by_queue) != NONE or first_item(s.by_lane) != NONE


@kernel
def _receive(s: Classic, job: int) -> None:
    if s.rules.discipline == Discipline.LAS:
        to_tail(s, job)
    if s.sim.inputs.jobs[job].in_snapshot:
        start_snapshot(s.placer, job)
        note_start(s, job)
        return
    reason = rejection(s.placer, s.admission, job)
    if reason != Reason.NO_REASON:
        reject(s.sim, job, reason)
    elif not (_is_alone(s) and try_start(s, job)):
        join_backlog(s, job)


@kernel
def _is_alone(s: Classic) -> bool:
    """The newcomer is the only job that the pass will look at, so it need not queue to be tried."""
    others = _anything_waits(s) or submission_is_due(s.sim) or first_item(s.stranded) != NONE
    return s.sim.settings.shortcuts and not others and not s.rules.preemptive


@kernel
def _forget(s: Classic, job: int) -> None:
    """For a job that is about to end."""
    s.counters.releases += 1
    if s.sim.jobs[job].pods > 0:
        untrack(s, job)
    else:
        leave_backlog(s, job)
    if s.rules.discipline == Discipline.LAS:
        discard(s.levels.promotions, job)
        discard(s.levels.unsorted, job)


@kernel
def _change(s: Classic, change: Change) -> None:
    sim = s.sim
    s.counters.releases += 1
    if change.kind == ChangeKind.CANCEL and sim.jobs[change.target].phase == Phase.ALIVE:
        _forget(s, change.target)
    while change.kind == ChangeKind.REMOVE_NODE and sim.node_holdings[change.target] != NONE:
        _lose_node(s, sim.inputs.tasks[sim.holdings[sim.node_holdings[change.target]].task].job, change.target)
    note_change(sim, s.admission, change)
    if s.rules.discipline == Discipline.EASY:
        follow_change(sim, s.outlook.cluster, change)
    apply_change(sim, change)
    if change.kind == ChangeKind.ADD_NODE:
        scale_to(s.placer, change.target)


@kernel
def _lose_node(s: Classic, job: int, node: int) -> None:
    """A job that is left below its minimum gives up its other pods too, and waits again."""
    untrack(s, job)
    stop(s.sim, job, node, Reason.NODE_REMOVED, NONE)
    if s.sim.jobs[job].pods >= s.sim.inputs.jobs[job].minimum:
        track(s, job)
    else:
        stop(s.sim, job, EVERY_NODE, Reason.NODE_REMOVED, NONE)
        requeue(s, job)


@kernel
def _open(s: Classic) -> None:
    sim = s.sim
    open_trace(sim)
    open_placer(s.placer)
    open_admission(sim, s.admission)
    s.counters.releases += 1
    lanes = sim.inputs.traces[sim.clock.trace].lanes
    open_backlog(s.by_queue, sim.clock.queues)
    open_backlog(s.by_lane, lanes)
    open_backlog(s.stranded, 1)
    open_backlog(s.growing, lanes)
    build_bounds(sim, s.bounds, s.by_lane.search.leaves)
    if s.rules.discipline == Discipline.EASY:
        open_cluster(sim, s.outlook.cluster)
        s.outlook.reservation.horizon = s.outlook.ending.head.size = s.outlook.lasting.head.size = 0
    s.seating.running.head.size = s.levels.promotions.head.size = 0
