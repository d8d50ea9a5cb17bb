"""The pass of a policy in Python: it takes jobs in the hook's order, and starts each that is admitted and fits.

At a job that does not fit, the pass stops as under fifo, or goes on as under greedy. The pass always ends, because it
never evicts a job that it has started, and a job that it has evicted may evict no other. The instants at which pods
only exit count as part of the pass before them.
"""

import math

from lab.kernel.containers.heap import pop, push, top
from lab.kernel.engine.cluster import GIVE, TAKE, account_all
from lab.kernel.engine.hooks import Hook, as_key, has_hook
from lab.kernel.engine.livelocks import may_preempt
from lab.kernel.engine.operations import EVERY_NODE, stop
from lab.kernel.engine.views import ask
from lab.kernel.events import Reason
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.placement.gang import fits
from lab.kernel.queueing.backlog import first_item, key_of, move_past, rewind
from lab.schedulers.classic.kernel.accounting import (
    enqueue,
    join_backlog,
    leave_backlog,
    try_start,
    untrack,
    update_history,
)
from lab.schedulers.classic.kernel.passes import first_within_capability, next_that_fits
from lab.schedulers.classic.kernel.state import Classic


@kernel
def python_policy_pass(s: Classic) -> int:
    """Returns the job at which it stopped, if any."""
    rewind(s.by_job_class)
    job = _next_job(s)
    while job != NONE:
        if not is_admitted(s, job):
            _set_aside(s, job)
        elif try_start(s, job) or (_make_room(s, job) and try_start(s, job)):
            s.running_jobs.jobs[job].moved_in = s.counters.passes
        elif s.rules.by_queue:
            break
        else:
            _set_aside(s, job)
        job = _next_job(s)
    for index in range(s.running_jobs.size.aside):
        enqueue(s, s.running_jobs.aside[index])
    s.running_jobs.size.aside = 0
    return job


@kernel
def is_admitted(s: Classic, job: int) -> bool:
    return not has_hook(s.sim.hooks, Hook.ADMIT) or ask(s.sim, Hook.ADMIT, job, NONE) != 0


@kernel
def reorder(s: Classic) -> None:
    """When it is due, calls the `account` hook for each running job, and the `order` hook for each waiting one."""
    running_jobs, waiting = s.running_jobs, s.by_queue if s.rules.by_queue else s.by_job_class
    if s.rules.reorder_every == NEVER or s.sim.clock.now < running_jobs.size.next_reorder:
        return
    running_jobs.size.next_reorder = s.sim.clock.now + s.rules.reorder_every
    for index in range(running_jobs.size.running):
        update_history(s, running_jobs.running[index])
    while first_item(waiting) != NONE:
        _set_aside(s, first_item(waiting))
    for index in range(running_jobs.size.aside):
        join_backlog(s, running_jobs.aside[index])
    running_jobs.size.aside = 0


@kernel
def _next_job(s: Classic) -> int:
    if s.rules.by_queue:
        return first_within_capability(s)
    if has_hook(s.sim.hooks, Hook.VICTIM):
        return first_item(s.by_job_class)
    job = next_that_fits(s)
    if job != NONE:
        move_past(s.by_job_class, key_of(s.by_job_class, job), job)
    return job


@kernel
def _set_aside(s: Classic, job: int) -> None:
    leave_backlog(s, job)
    s.running_jobs.aside[s.running_jobs.size.aside] = job
    s.running_jobs.size.aside += 1


@kernel
def _make_room(s: Classic, job: int) -> bool:
    """Evicts victims in a dry run, in the hook's order, until the job fits.

    Then evicts those that are really needed.
    """
    if not has_hook(s.sim.hooks, Hook.VICTIM) or s.running_jobs.jobs[job].moved_in == s.counters.passes:
        return False
    if not (s.sim.inputs.jobs[job].preempts and may_preempt(s.sim)):
        return False
    candidates, dry_evicted, count, does_fit = s.preemption.displaced, s.preemption.evicted, 0, False
    _rank_victims(s, job)
    while top(candidates) != NONE:
        other = pop(candidates)
        if not does_fit:
            _account_job(s, other, GIVE)
            dry_evicted[count], count, does_fit = other, count + 1, fits(s.placer, s.sim.cluster, job)
    for index in range(count - 1, -1, -1):
        _account_job(s, dry_evicted[index], TAKE)
        if does_fit and not fits(s.placer, s.sim.cluster, job):
            _evict(s, dry_evicted[index], job)
    return does_fit


@kernel
def _rank_victims(s: Classic, job: int) -> None:
    """Orders the possible victims by the hook's cost, and equal ones by age."""
    for index in range(s.running_jobs.size.running):
        other = s.running_jobs.running[index]
        if s.sim.inputs.jobs[other].preemptible and s.running_jobs.jobs[other].moved_in != s.counters.passes:
            cost = ask(s.sim, Hook.VICTIM, job, other)
            if cost < math.inf:
                push(s.preemption.displaced, other, as_key(cost))


@kernel
def _account_job(s: Classic, job: int, sign: int) -> None:
    account_all(s.sim, s.sim.cluster, s.sim.jobs[job].allocations, sign)


@kernel
def _evict(s: Classic, job: int, for_job: int) -> None:
    untrack(s, job)
    stop(s.sim, job, EVERY_NODE, Reason.PREEMPTED, for_job)
    s.sim.hooks.histories[job].evictions += 1
    s.running_jobs.jobs[job].moved_in = s.counters.passes
    join_backlog(s, job)
