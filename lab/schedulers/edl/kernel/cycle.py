"""One cycle of the autoscaler: place pending pods, add up the requests, choose the jobs, plan, and apply the plan."""

from lab.kernel.engine.cluster import GIVE, TAKE
from lab.kernel.engine.termination import is_terminating
from lab.kernel.events import Kind, Reason, Stage, log_event, log_plan, log_refusal
from lab.kernel.inputs import GPU
from lab.kernel.jit import NONE, kernel
from lab.schedulers.edl.kernel.accounting import choose_jobs, count_terminating, inquire_resources, track, untrack
from lab.schedulers.edl.kernel.kubernetes import place_pending_pods, reconcile
from lab.schedulers.edl.kernel.planner import make_plan
from lab.schedulers.edl.kernel.state import Candidate, Edl, Planner

MOST_REVERSALS = 50


@kernel
def run_cycle(s: Edl) -> bool:
    """Runs one cycle, and returns whether another is needed."""
    p = s.planner
    place_pending_pods(s)
    if s.status.is_seesawing:
        return False
    count_terminating(s, TAKE)
    inquire_resources(s)
    choose_jobs(s)
    ends = make_plan(p)
    if not ends:
        _log_endless_plan(s)
    count_terminating(s, GIVE)
    if not ends:
        return False
    if not p.plan.may_grow and not is_terminating(s.sim):
        _make_way(p)
    return _apply_plan(s)


@kernel
def _apply_plan(s: Edl) -> bool:
    """Returns whether another cycle is needed: some count has changed, and none oscillates."""
    p = s.planner
    s.status.creations += 1
    has_changed, oscillating = False, NONE
    for place in range(p.plan.candidates):
        candidate = p.candidates[p.order[place]]
        if candidate.planned != candidate.remembered:
            if _count_reversals(s, candidate) >= MOST_REVERSALS:
                oscillating = candidate.job
            has_changed |= _apply(s, candidate)
    if has_changed and oscillating != NONE:
        s.status.is_seesawing = True
        place_pending_pods(s)
        log_event(s.sim.log, s.sim.clock.now, Kind.LIVELOCK, oscillating, Reason.SEESAW)
    return has_changed and oscillating == NONE


@kernel
def _make_way(p: Planner) -> None:
    """Unless the plan frees room already, the most fulfilled job gives up one trainer."""
    for index in range(p.plan.candidates):
        if p.candidates[index].planned != p.candidates[index].remembered:
            return
    if p.plan.candidates > 0:
        job = p.candidates[p.order[p.plan.candidates - 1]]
        if job.planned > job.minimum:
            job.planned -= 1


@kernel
def _apply(s: Edl, candidate: Candidate) -> bool:
    """Sets a job's count, and returns whether that is a change.

    Kubernetes refuses a negative count, but the autoscaler remembers it all the same.
    """
    scale = s.scales[candidate.job]
    log_plan(s.sim.log, s.sim.clock.now, candidate.job, candidate.remembered, candidate.planned)
    has_changed = candidate.planned > candidate.remembered or 0 <= candidate.planned != scale.wanted
    untrack(s, candidate.job)
    scale.remembered = candidate.planned
    if candidate.planned >= 0:
        scale.wanted = candidate.planned
        reconcile(s, candidate.job)
    track(s, candidate.job)
    return has_changed


@kernel
def _count_reversals(s: Edl, candidate: Candidate) -> int:
    """How often the job's count has changed direction since the last stimulus.

    A count that keeps its direction meets a bound, so cycles can go on for ever only by reversing one.
    """
    scale, is_rising = s.scales[candidate.job], candidate.planned > candidate.remembered
    if scale.counted_in != s.status.instant:
        scale.counted_in, scale.reversals, scale.was_rising = s.status.instant, 0, is_rising
    scale.reversals += is_rising != scale.was_rising
    scale.was_rising = is_rising
    return scale.reversals


@kernel
def _log_endless_plan(s: Edl) -> None:
    plan, log, now = s.planner.plan, s.sim.log, s.sim.clock.now
    if plan.irreducible_resource == NONE:
        log_event(log, now, Kind.LIVELOCK, plan.culprit, Reason.ENDLESS_PLAN)
        return
    row = log_refusal(log, now, Kind.LIVELOCK, plan.culprit, Reason.ENDLESS_PLAN)
    is_gpu = plan.irreducible_resource == GPU
    row.stage, row.queue, row.resource = Stage.PLANNING, NONE, plan.irreducible_resource
    row.asked = s.requested.gpu if is_gpu else s.requested.cpu
    row.available = plan.gpu_limit if is_gpu else plan.cpu_limit
