"""The loop of the textbook disciplines, which make one pass over the backlog at each instant."""

from lab.kernel.containers.heap import discard
from lab.kernel.engine import clock
from lab.kernel.engine.clock import no_timers
from lab.kernel.engine.hooks import Hook, has_hook
from lab.kernel.engine.livelocks import is_stimulus
from lab.kernel.engine.node_changes import job_to_leave, stop_leaving_gang
from lab.kernel.engine.operations import reject
from lab.kernel.engine.successes import succeed
from lab.kernel.engine.termination import has_graces, look_ahead
from lab.kernel.engine.views import open_views
from lab.kernel.events import Reason
from lab.kernel.inputs import Change, ChangeKind
from lab.kernel.jit import NONE, kernel
from lab.kernel.placement.snapshot import start_snapshot
from lab.kernel.placement.state import open_placer, rescale
from lab.kernel.queueing.admission import open_admission, rejection, update_admission
from lab.kernel.queueing.availability_profile import open_availability, update_availability
from lab.kernel.queueing.backlog import first_item, open_backlog
from lab.kernel.queueing.nominations import EVERY_JOB
from lab.schedulers.classic.kernel.accounting import join_backlog, leave_backlog, on_start, track, try_start, untrack
from lab.schedulers.classic.kernel.diagnosis import diagnose
from lab.schedulers.classic.kernel.drf import drf_pass
from lab.schedulers.classic.kernel.easy import easy_pass
from lab.schedulers.classic.kernel.levels import move_running_forward, to_tail
from lab.schedulers.classic.kernel.nominees import give_up_room, make_way, start_ready
from lab.schedulers.classic.kernel.passes import complete_gangs, greedy_pass, grow, in_order_pass
from lab.schedulers.classic.kernel.preemptive import change_levels, next_demotion, preemptive_pass, requeue
from lab.schedulers.classic.kernel.python_policy import python_policy_pass, reorder
from lab.schedulers.classic.kernel.state import Classic, Discipline
from lab.schedulers.classic.kernel.victim_index import open_victim_index, update_victim_index


@kernel
def simulate_classic(s: Classic) -> None:
    sim = s.sim
    while clock.may_continue(sim):
        if not sim.clock.in_trace:
            _open(s)
        if not clock.advance(sim, next_demotion(s)):
            clock.close_trace(sim)
            continue
        clock.begin_instant(sim, s, _on_exit, _on_end, _on_success, _on_change, no_timers, _on_submit)
        s.counters.passes += s.rules.discipline != Discipline.HOOKED or is_stimulus(sim)
        if s.nominations.head.count > 0 and s.rules.preemptive:
            make_way(s)
        start_ready(s)
        while _pass(s) and sim.settings.has_pod_affinity:  # a pod that started may be what another waits for
            # Under a policy in Python it is still the same pass, or jobs could evict each other for ever.
            s.counters.passes += s.rules.discipline != Discipline.HOOKED


@kernel
def _pass(s: Classic) -> bool:
    """Returns whether any pod started."""
    discipline, head, plans = s.rules.discipline, NONE, s.sim.cluster.head.plans
    if first_item(s.below_minimum) != NONE:
        complete_gangs(s)
    if discipline == Discipline.LAS:
        change_levels(s)
    elif discipline == Discipline.HOOKED:
        reorder(s)
    if _anything_waits(s):
        looks_ahead = has_graces(s.sim) and (s.rules.preemptive or has_hook(s.sim.hooks, Hook.VICTIM))
        if looks_ahead:
            look_ahead(s.sim, True)
        if discipline == Discipline.FIFO or discipline == Discipline.SJF:
            head = in_order_pass(s)
        elif discipline == Discipline.EASY:
            head = easy_pass(s)
        elif discipline == Discipline.GREEDY:
            greedy_pass(s)
        elif discipline == Discipline.DRF:
            drf_pass(s)
        elif discipline == Discipline.HOOKED:
            head = python_policy_pass(s)
        else:
            preemptive_pass(s)
        if looks_ahead:
            look_ahead(s.sim, False)
            start_ready(s)
    if discipline == Discipline.LAS:
        move_running_forward(s)
    if head == NONE and first_item(s.growing) != NONE:  # no job grows while a blocked head waits for room
        grow(s)
    s.last_pass.releases, s.last_pass.next_job, s.last_pass.head = s.counters.releases, s.sim.clock.next_job, head
    if s.sim.watch.head.is_diagnosing:
        diagnose(s, head)
    return s.sim.cluster.head.plans != plans


@kernel
def _anything_waits(s: Classic) -> bool:
    return first_item(s.by_queue) != NONE or first_item(s.by_job_class) != NONE


@kernel
def _on_submit(s: Classic, job: int) -> None:
    if s.rules.discipline == Discipline.LAS:
        to_tail(s, job)
    if s.sim.inputs.jobs[job].in_snapshot:
        give_up_room(s, EVERY_JOB)  # it runs whatever the quotas say
        start_snapshot(s.placer, job)
        s.preemption.index.head.may_be_overfull = True
        on_start(s, job)
        return
    reason = rejection(s.placer, s.admission, job)
    if reason != Reason.NO_REASON:
        reject(s.sim, job, reason)
    elif not (_is_alone(s) and try_start(s, job)):
        join_backlog(s, job)


@kernel
def _is_alone(s: Classic) -> bool:
    """Whether the new job is the only one that the pass would look at, so that it can be tried without being queued."""
    others = _anything_waits(s) or clock.submission_is_due(s.sim) or first_item(s.below_minimum) != NONE
    is_plain = s.rules.discipline != Discipline.HOOKED and not (s.rules.preemptive and has_graces(s.sim))
    return s.sim.settings.fast_paths and not others and is_plain


@kernel
def _on_exit(s: Classic, allocation: int) -> None:
    s.counters.releases += 1


@kernel
def _on_end(s: Classic, job: int, reason: int) -> None:
    give_up_room(s, job)
    if s.rules.discipline == Discipline.HOOKED:
        s.sim.hooks.histories[job].is_done = reason == Reason.FINISHED
    s.counters.releases += 1
    if s.sim.jobs[job].pods > 0:
        untrack(s, job)
    else:
        leave_backlog(s, job)
    if s.rules.discipline == Discipline.LAS:
        discard(s.levels.promotions, job)
        discard(s.levels.unsorted, job)


@kernel
def _on_success(s: Classic, task: int, pods: int) -> None:
    job = s.sim.inputs.tasks[task].job
    s.counters.releases += 1
    s.preemption.retry_filter.is_valid = False
    untrack(s, job)
    succeed(s.sim, task, pods)
    if s.sim.jobs[job].pods > 0:
        track(s, job)
    else:
        requeue(s, job)


@kernel
def _on_change(s: Classic, change: Change) -> None:
    sim = s.sim
    s.counters.releases += 1
    s.preemption.retry_filter.is_valid = False
    if change.kind != ChangeKind.CANCEL:
        give_up_room(s, EVERY_JOB)
    _lose_pods(s, change)
    update_admission(sim, s.admission, change)
    if s.rules.discipline == Discipline.EASY:
        update_availability(sim, s.availability, change)
    clock.apply_change(sim, change)
    rescale(s.placer, change)
    update_victim_index(s.preemption.index, change)


@kernel
def _lose_pods(s: Classic, change: Change) -> None:
    while job_to_leave(s.sim, change) != NONE:
        job = job_to_leave(s.sim, change)
        untrack(s, job)
        stop_leaving_gang(s.sim, job, change)
        if s.sim.jobs[job].pods > 0:
            track(s, job)
        else:
            requeue(s, job)


@kernel
def _open(s: Classic) -> None:
    sim = s.sim
    clock.open_trace(sim)
    open_placer(s.placer)
    open_admission(sim, s.admission)
    s.counters.releases += 1
    open_backlog(s.by_queue)
    open_backlog(s.by_job_class)
    open_backlog(s.below_minimum)
    open_backlog(s.growing)
    if s.rules.discipline == Discipline.EASY:
        open_availability(sim, s.availability)
    if s.rules.discipline == Discipline.HOOKED:
        open_views(sim)
        s.running_jobs.size.running = s.running_jobs.size.next_reorder = 0
    open_victim_index(s)
    s.preemption.retry_filter.is_valid = s.preemption.retry_filter.has_met_quota = False
    s.preemption.running.head.size = s.levels.promotions.head.size = 0
