"""The pass of a policy in Python: jobs in the order of its hook, each started if it is admitted and finds room.

At one that does not, the pass stops as under fifo, or goes on as under greedy. It ends: a job that it has started is no
victim in it, and a job that it has evicted takes no victims.
"""

import math

from lab.kernel.containers.heap import pop, push, top
from lab.kernel.engine.cluster import GIVE, TAKE, account_all
from lab.kernel.engine.hooks import Hook, as_key, has_hook
from lab.kernel.engine.operations import EVERY_NODE, stop
from lab.kernel.engine.views import ask
from lab.kernel.events import Reason
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.placement.gang import fits
from lab.kernel.queueing.backlog import first_item, key_of, move_past, rewind
from lab.schedulers.classic.kernel.books import join_backlog, leave_backlog, line_up, try_start, untrack
from lab.schedulers.classic.kernel.greedy import next_that_fits
from lab.schedulers.classic.kernel.in_order import first_within_capability
from lab.schedulers.classic.kernel.roster import settle_account
from lab.schedulers.classic.kernel.state import Classic


@kernel
def hooked_pass(s: Classic) -> int:
    """Returns the job at which it stopped, if any."""
    rewind(s.by_job_class)
    job = _next_job(s)
    while job != NONE:
        if not is_admitted(s, job):
            _set_aside(s, job)
        elif try_start(s, job) or (_make_room(s, job) and try_start(s, job)):
            s.roster.jobs[job].moved_in = s.counters.passes
        elif s.rules.by_queue:
            break
        else:
            _set_aside(s, job)
        job = _next_job(s)
    for index in range(s.roster.size.aside):
        line_up(s, s.roster.aside[index])
    s.roster.size.aside = 0
    return job


@kernel
def is_admitted(s: Classic, job: int) -> bool:
    return not has_hook(s.sim.hooks, Hook.ADMIT) or ask(s.sim, Hook.ADMIT, job, NONE) != 0


@kernel
def reorder(s: Classic) -> None:
    """If it is time: settles the accounts of the running jobs, and asks again where each waiting one stands."""
    roster, waiting = s.roster, s.by_queue if s.rules.by_queue else s.by_job_class
    if s.rules.reorder_every == NEVER or s.sim.clock.now < roster.size.next_reorder:
        return
    roster.size.next_reorder = s.sim.clock.now + s.rules.reorder_every
    for index in range(roster.size.running):
        settle_account(s, roster.running[index])
    while first_item(waiting) != NONE:
        _set_aside(s, first_item(waiting))
    for index in range(roster.size.aside):
        join_backlog(s, roster.aside[index])
    roster.size.aside = 0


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
    s.roster.aside[s.roster.size.aside] = job
    s.roster.size.aside += 1


@kernel
def _make_room(s: Classic, job: int) -> bool:
    """Lifts victims in the order of the hook until the job fits, and evicts those that it cannot do without."""
    if not has_hook(s.sim.hooks, Hook.VICTIM) or s.roster.jobs[job].moved_in == s.counters.passes:
        return False
    candidates, lifted, lifts, does_fit = s.seating.displaced, s.seating.evicted, 0, False
    _rank_victims(s, job)
    while top(candidates) != NONE:
        other = pop(candidates)
        if not does_fit:
            _shift(s, other, GIVE)
            lifted[lifts], lifts, does_fit = other, lifts + 1, fits(s.placer, s.sim.cluster, job)
    for index in range(lifts - 1, -1, -1):
        _shift(s, lifted[index], TAKE)
        if does_fit and not fits(s.placer, s.sim.cluster, job):
            _evict(s, lifted[index], job)
    return does_fit


@kernel
def _rank_victims(s: Classic, job: int) -> None:
    """Of equal ones, the oldest goes first."""
    for index in range(s.roster.size.running):
        other = s.roster.running[index]
        if s.sim.inputs.jobs[other].preemptible and s.roster.jobs[other].moved_in != s.counters.passes:
            cost = ask(s.sim, Hook.VICTIM, job, other)
            if cost < math.inf:
                push(s.seating.displaced, other, as_key(cost))


@kernel
def _shift(s: Classic, job: int, sign: int) -> None:
    account_all(s.sim, s.sim.cluster, s.sim.jobs[job].allocations, sign)


@kernel
def _evict(s: Classic, job: int, for_job: int) -> None:
    untrack(s, job)
    stop(s.sim, job, EVERY_NODE, Reason.PREEMPTED, for_job)
    s.sim.hooks.stints[job].evictions += 1
    s.roster.jobs[job].moved_in = s.counters.passes
    join_backlog(s, job)
