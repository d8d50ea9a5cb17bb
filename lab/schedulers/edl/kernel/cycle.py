"""One cycle: place pending pods; take accounts, choose the jobs and plan; apply."""

from lab.kernel.events import Kind, Reason, Stage, log_event, log_plan, log_refusal
from lab.kernel.inputs import GPU
from lab.kernel.jit import NONE, kernel
from lab.schedulers.edl.kernel.accounts import choose_jobs, take_accounts
from lab.schedulers.edl.kernel.books import track, untrack
from lab.schedulers.edl.kernel.kubernetes import place_pending_pods, reconcile
from lab.schedulers.edl.kernel.planner import make_plan
from lab.schedulers.edl.kernel.state import Candidate, Edl, Planner

MOST_TURNS = 50


@kernel
def run_cycle(s: Edl) -> bool:
    """Whether another follows."""
    p = s.planner
    place_pending_pods(s)
    take_accounts(s)
    choose_jobs(s)
    if not make_plan(p):
        _log_endless_plan(s)
        return False
    if not p.draft.may_grow:
        _make_way(p)
    return _apply_plan(s)


@kernel
def _apply_plan(s: Edl) -> bool:
    """Whether a count has changed, and none has turned so often that the cycles would never end."""
    p = s.planner
    s.status.creations += 1
    has_changed, seesaw = False, NONE
    for place in range(p.draft.candidates):
        candidate = p.candidates[p.order[place]]
        if candidate.planned != candidate.remembered:
            if _count_turns(s, candidate) == MOST_TURNS:
                seesaw = candidate.job
            has_changed |= _apply(s, candidate)
    if has_changed and seesaw != NONE:
        place_pending_pods(s)
        log_event(s.sim.log, s.sim.clock.now, Kind.LIVELOCK, seesaw, Reason.SEESAW)
    return has_changed and seesaw == NONE


@kernel
def _make_way(p: Planner) -> None:
    """Unless the plan frees room already, the most fulfilled job gives up one trainer."""
    for index in range(p.draft.candidates):
        if p.candidates[index].planned != p.candidates[index].remembered:
            return
    if p.draft.candidates > 0:
        job = p.candidates[p.order[p.draft.candidates - 1]]
        if job.planned > job.least:
            job.planned -= 1


@kernel
def _apply(s: Edl, candidate: Candidate) -> bool:
    """Kubernetes refuses a negative count, and the autoscaler remembers it all the same."""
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
def _count_turns(s: Edl, candidate: Candidate) -> int:
    """A count that keeps its direction meets a bound. So cycles that never end turn some count again and again."""
    scale, is_rising = s.scales[candidate.job], candidate.planned > candidate.remembered
    if scale.turned_in != s.status.passes:
        scale.turned_in, scale.turns, scale.was_rising = s.status.passes, 0, is_rising
    scale.turns += is_rising != scale.was_rising
    scale.was_rising = is_rising
    return scale.turns


@kernel
def _log_endless_plan(s: Edl) -> None:
    draft, log, now = s.planner.draft, s.sim.log, s.sim.clock.now
    if draft.hopeless_resource == NONE:
        log_event(log, now, Kind.LIVELOCK, draft.culprit, Reason.ENDLESS_PLAN)
        return
    row, is_gpu = (
        log_refusal(log, now, Kind.LIVELOCK, draft.culprit, Reason.ENDLESS_PLAN),
        draft.hopeless_resource == GPU,
    )
    row.stage, row.queue, row.resource = Stage.PLANNING, NONE, draft.hopeless_resource
    row.asked = s.requested.gpu if is_gpu else s.requested.cpu
    row.available = draft.gpu_limit if is_gpu else draft.cpu_limit
