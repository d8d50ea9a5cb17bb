"""Fast path for srtf and las: finds the waiting jobs that are worth trying again, without a dry run.

The victim index says which jobs may fit with all later ones evicted. It knows nothing of quotas, gangs of mixed pods or
jobs that do not preempt, so the filter is off where those decide.

A running job that is ahead of a waiting one stays ahead until its key is raised. So if a job found no room in one pass,
it can fit in the next only by using a *vacated* node: one that some job has left since, or has fallen back on.
"""

from lab.kernel.containers.heap import precedes
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.placement.gang import are_all_uniform
from lab.kernel.queueing.backlog import Backlog, begin_search, candidate, next_job_class_where
from lab.schedulers.classic.kernel.state import Classic
from lab.schedulers.classic.kernel.victim_index import is_usable, mark_stale, may_fit, may_fit_on_any, refresh

MOST_NEWCOMERS = 8


@kernel
def begin_filtering(s: Classic) -> None:
    sim, known = s.sim, s.preemption.retry_filter
    known.is_on = is_usable(s) and are_all_uniform(sim) and s.rules.all_preempt and not known.has_met_quota
    known.is_valid &= sim.clock.next_job - s.last_pass.next_job <= MOST_NEWCOMERS
    known.quota_refusals = sim.clock.quota_refusals


@kernel
def is_filtering(s: Classic) -> bool:
    return s.preemption.retry_filter.is_on and s.preemption.retry_filter.quota_refusals == s.sim.clock.quota_refusals


@kernel
def end_filtering(s: Classic) -> None:
    """At the end of a pass, every job that still waits is known to have no room, unless a quota has refused any."""
    known = s.preemption.retry_filter
    known.has_met_quota = known.quota_refusals != s.sim.clock.quota_refusals
    known.is_valid, known.vacated = s.preemption.index.head.is_on and not known.has_met_quota, 0


@kernel
def mark_vacated(s: Classic, allocation: int) -> None:
    """Marks the nodes of a list of allocations. Call this whenever a job leaves a node or its key is raised."""
    known, vacated = s.preemption.retry_filter, s.preemption.vacated
    mark_stale(s, allocation)
    while allocation != NONE and known.is_valid:
        node = s.sim.allocations[allocation].node
        known.is_valid = known.vacated < len(vacated)
        if known.is_valid and (known.vacated == 0 or vacated[known.vacated - 1] != node):
            vacated[known.vacated] = node
            known.vacated += 1
        allocation = s.sim.allocations[allocation].next


@kernel
def next_to_retry(s: Classic) -> int:
    """The next waiting job that may fit."""
    known, backlog = s.preemption.retry_filter, s.by_job_class
    best = _next_newcomer(s) if known.is_valid else NONE
    if known.is_valid and known.vacated == 0:
        return best
    begin_search(backlog)
    job_class = next_job_class_where(backlog, best, s, _is_promising)
    while job_class != NONE:
        job = candidate(backlog, job_class, NEVER, best)
        if job != NONE and s.job_class_memos[job_class].failed_at != s.counters.tentative_changes:
            best = job if _may_gain(s, backlog.tree.leaves[job_class], s.keys[job], job) else best
        job_class = next_job_class_where(backlog, best, s, _is_promising)
    return best


@kernel
def _next_newcomer(s: Classic) -> int:
    search, best = s.by_job_class.search, NONE
    for job in range(s.last_pass.next_job, s.sim.clock.next_job):
        is_waiting = s.by_job_class.treaps.entries[job].present
        is_due = is_waiting and precedes(search.after_key, search.after_item, s.keys[job], job)
        if is_due and (best == NONE or precedes(s.keys[job], job, s.keys[best], best)):
            best = job
    return best


@kernel
def _is_promising(s: Classic, backlog: Backlog, branch: int) -> bool:
    first, search = backlog.tree.branches[branch], backlog.search
    if precedes(first.key, first.item, search.after_key, search.after_item):
        return _may_gain(s, branch, search.after_key, search.after_item)
    return _may_gain(s, branch, first.key, first.item)


@kernel
def _may_gain(s: Classic, branch: int, key: int, job: int) -> bool:
    """Whether the branch's bound fits with the jobs after (key, job) evicted, and with a pod on a vacated node."""
    bound, known = s.by_job_class.tree.branches[branch], s.preemption.retry_filter
    refresh(s)
    if not known.is_valid:
        return may_fit(s, bound.shape, bound.pods, key, job)
    if not may_fit_on_any(s, s.preemption.vacated, known.vacated, bound.shape, key, job):
        return False
    return bound.pods <= 1 or may_fit(s, bound.shape, bound.pods, key, job)
