"""One instant under EDL: completions, changes and submissions, and then cycles until no count changes."""

from lab.kernel.engine import clock
from lab.kernel.engine.clock import no_exits
from lab.kernel.engine.cluster import GIVE, TAKE, follow_change, open_cluster
from lab.kernel.engine.livelocks import is_stimulus
from lab.kernel.engine.node_changes import may_evict
from lab.kernel.engine.operations import start
from lab.kernel.engine.successes import succeed
from lab.kernel.engine.termination import is_terminating
from lab.kernel.events import Reason, log_plan
from lab.kernel.inputs import Change, ChangeKind
from lab.kernel.jit import NEVER, kernel
from lab.kernel.placement.snapshot import plan_snapshot
from lab.kernel.placement.state import open_placer, rescale
from lab.schedulers.edl.kernel.accounting import (
    add_requests,
    charge_nodes,
    check_empty_nodes,
    open_accounting,
    open_job_lists,
    track,
    trainer_of,
    untrack,
)
from lab.schedulers.edl.kernel.cycle import run_cycle
from lab.schedulers.edl.kernel.diagnosis import diagnose
from lab.schedulers.edl.kernel.kubernetes import lose_pods, open_pending, place_pending_pods, reconcile, retire
from lab.schedulers.edl.kernel.state import Edl

PERIOD = 5000  # upstream's, which matters only while pods are terminating


@kernel
def simulate_edl(s: Edl) -> None:
    """Each step of the loop is one cycle, since an instant can take any number of them."""
    sim = s.sim
    while clock.may_continue(sim):
        if not sim.clock.in_trace:
            _open(s)
        if not (s.status.has_next_cycle or clock.follow_up(sim, s.status.next_cycle_at)):
            if not clock.advance(sim, NEVER):
                clock.close_trace(sim)
                continue
            if is_stimulus(sim):
                s.status.instant, s.status.is_seesawing = s.status.instant + 1, False
            clock.begin_instant(sim, s, no_exits, retire, _succeed, _change, _before_submissions, _receive)
        s.status.has_next_cycle, s.status.next_cycle_at = run_cycle(s), NEVER
        if s.status.has_next_cycle and is_terminating(sim):
            place_pending_pods(s)
            s.status.has_next_cycle, s.status.next_cycle_at = False, sim.clock.now + PERIOD
        if sim.watch.head.is_diagnosing:
            diagnose(s)


@kernel
def _open(s: Edl) -> None:
    clock.open_trace(s.sim)
    open_placer(s.placer)
    open_cluster(s.sim, s.empty)
    open_accounting(s)
    open_pending(s)
    open_job_lists(s)
    s.status.next_cycle_at = NEVER


@kernel
def _before_submissions(s: Edl) -> None:
    s.status.creations += 1


@kernel
def _receive(s: Edl, job: int) -> None:
    """Creates a job's pods at once, since EDL has no admission.

    The job starts with its minimum of trainers, or with those that a snapshot shows.
    """
    sim, trainer = s.sim, trainer_of(s, job)
    if sim.inputs.jobs[job].in_snapshot:
        plan = plan_snapshot(s.placer, job)
        charge_nodes(s, plan, TAKE)
        start(sim, job, plan, Reason.SNAPSHOT)
        for task in range(sim.inputs.jobs[job].first_task, trainer + 1):
            add_requests(s, task, sim.task_pods[task])
    count = max(sim.inputs.tasks[trainer].own_minimum, sim.task_pods[trainer])
    s.scales[job].remembered = s.scales[job].wanted = count
    log_plan(sim.log, sim.clock.now, job, 0, count)
    reconcile(s, job)
    track(s, job)


@kernel
def _succeed(s: Edl, task: int, pods: int) -> None:
    """Trainers that succeed leave the job's count, though not below its minimum, so that the rest still run."""
    sim, job = s.sim, s.sim.inputs.tasks[task].job
    untrack(s, job)
    charge_nodes(s, sim.jobs[job].allocations, GIVE)
    succeed(sim, task, pods)
    charge_nodes(s, sim.jobs[job].allocations, TAKE)
    add_requests(s, task, -pods)
    if task == trainer_of(s, job):
        scale = s.scales[job]
        fewer = min(pods, max(scale.wanted - sim.inputs.tasks[task].own_minimum, 0))
        log_plan(sim.log, sim.clock.now, job, scale.remembered, scale.remembered - fewer)
        scale.remembered, scale.wanted = scale.remembered - fewer, scale.wanted - fewer
        reconcile(s, job)
    track(s, job)


@kernel
def _change(s: Edl, change: Change) -> None:
    if may_evict(s.sim, change):
        lose_pods(s, change)
    clock.apply_change(s.sim, change)
    rescale(s.placer, change)
    if change.kind == ChangeKind.ADD_NODE or change.kind == ChangeKind.REMOVE_NODE:
        s.planner.nodes[change.target].is_up = change.kind == ChangeKind.ADD_NODE
    if (
        change.kind == ChangeKind.ADD_NODE
        or change.kind == ChangeKind.REMOVE_NODE
        or change.kind == ChangeKind.SET_NODE
    ):
        follow_change(s.sim, s.empty, change)
        check_empty_nodes(s)
