"""The preemptive pass of srtf and las.

By the book, it empties the cluster and goes through all unfinished jobs in order. That leaves every running job where
it is unless a waiting job ahead of it needs its place, so this goes through the waiting jobs only, and lifts running
ones as it must. Nothing starts or stops until the pass ends: a displaced job may find its place free again at its turn.
"""

from lab.kernel.containers.heap import pop, precedes, push, top, top_key
from lab.kernel.engine.cluster import GIVE, TAKE, account_all
from lab.kernel.engine.operations import EVERY_NODE, start, stop
from lab.kernel.events import Reason
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.placement.gang import might_fit, place_job, within_capability
from lab.kernel.queueing.backlog import (
    begin_search,
    candidate,
    first_item,
    job_class_of,
    move_past,
    next_job_class,
    rewind,
)
from lab.schedulers.classic.kernel.books import join_backlog, leave_backlog, note_start, untrack
from lab.schedulers.classic.kernel.levels import await_promotion, to_front_of_waiting
from lab.schedulers.classic.kernel.lifting import (
    as_waiting,
    contest,
    lift_behind,
    lift_last,
    put_all_back,
    put_back_before,
    try_put_back,
)
from lab.schedulers.classic.kernel.prospects import (
    close_prospects,
    has_lost_its_place,
    loosen,
    next_prospect,
    open_prospects,
)
from lab.schedulers.classic.kernel.state import Classic, Discipline


@kernel
def preemptive_pass(s: Classic) -> None:
    seating = s.seating
    seating.decisions.seated = seating.decisions.evicted = 0
    s.counters.seatings += 1
    rewind(s.by_job_class)
    open_prospects(s)
    while True:
        job, displaced = _next_waiting(s), top(seating.displaced)
        if displaced != NONE:
            key = as_waiting(s, top_key(seating.displaced))
            if job == NONE or precedes(key, displaced, s.keys[job], job):
                _take_turn_again(s, pop(seating.displaced), key)
                continue
        if job == NONE:
            break
        _take_turn(s, job)
    put_all_back(s)
    close_prospects(s)
    _carry_out(s)


@kernel
def _next_waiting(s: Classic) -> int:
    """The next waiting job. Once one has been passed over, only those that might fit with all later jobs lifted."""
    backlog, best = s.by_job_class, NONE
    first = first_item(backlog)
    if first != NONE and s.seating.prospects.hold:
        put_all_back(s)
        return next_prospect(s)
    if first == NONE or candidate(backlog, _job_class(s, first), NEVER, NONE) == first:
        return first
    fast_paths = s.sim.settings.fast_paths
    if fast_paths:
        lift_behind(s, backlog.search.after_key, backlog.search.after_item)
    begin_search(backlog)
    job_class = next_job_class(s.placer, backlog, s.bounds, best)
    while job_class != NONE:
        job = candidate(backlog, job_class, NEVER, best)
        untried = s.job_class_memos[job_class].unseated_at != s.counters.seatings
        if job != NONE and (not fast_paths or (untried and might_fit(s.placer, s.sim.cluster, job))):
            best = job
        job_class = next_job_class(s.placer, backlog, s.bounds, best)
    return best


@kernel
def _take_turn(s: Classic, job: int) -> None:
    key = s.keys[job]
    move_past(s.by_job_class, key, job)
    put_back_before(s, key, job)
    hopeless = (
        top(s.seating.lifted) != NONE and s.sim.settings.fast_paths and not might_fit(s.placer, s.sim.cluster, job)
    )
    if not hopeless and _seat(s, job, key):
        leave_backlog(s, job)
    else:
        s.job_class_memos[_job_class(s, job)].unseated_at = s.counters.seatings


@kernel
def _take_turn_again(s: Classic, job: int, key: int) -> None:
    """A displaced job keeps its place if that is free again. Otherwise it is evicted, and may start elsewhere."""
    move_past(s.by_job_class, key, job)
    put_all_back(s)
    s.counters.seatings += 1
    is_lost = s.sim.settings.fast_paths and has_lost_its_place(s, job, key)
    while not try_put_back(s, job):
        if is_lost or not lift_last(s, key, job):
            s.seating.evicted[s.seating.decisions.evicted] = job
            s.seating.decisions.evicted += 1
            s.seating.seats[job].plan = NONE
            _seat(s, job, key)
            return
    _settle_lifted(s, s.seating.seats[job].displaced_by)


@kernel
def _seat(s: Classic, job: int, key: int) -> bool:
    """Finds a place on free capacity, or else on that of the fewest jobs from the end of the order."""
    seating, spec = s.seating, s.sim.inputs.jobs[job]
    put_all_back(s)
    plan = place_job(s.placer, s.sim.cluster, job, False, spec.replicas)
    if plan == NONE and _lift_for_capability(s, job, key):
        plan = _place_minimum(s, job)
        while plan == NONE and lift_last(s, key, job):
            plan = _place_minimum(s, job)
    if plan == NONE:
        return False
    seating.seats[job].plan = plan
    seating.seated[seating.decisions.seated] = job
    seating.decisions.seated += 1
    s.counters.seatings += 1
    s.sim.cluster.head.plans += 1
    contest(s, job, plan)
    _settle_lifted(s, job)
    return True


@kernel
def _place_minimum(s: Classic, job: int) -> int:
    """Nobody is evicted for the pods above a job's minimum."""
    if s.sim.settings.fast_paths and not might_fit(s.placer, s.sim.cluster, job):
        return NONE
    return place_job(s.placer, s.sim.cluster, job, False, s.sim.inputs.jobs[job].minimum)


@kernel
def _lift_for_capability(s: Classic, job: int, key: int) -> bool:
    """Lifts jobs until this one is within its capability, and puts back those that made no difference to that."""
    sim, seating = s.sim, s.seating
    while not within_capability(s.placer, sim.cluster, job):
        if not lift_last(s, key, job):
            return False
    needed = 0
    while top(seating.lifted) != NONE:
        other = pop(seating.lifted)
        account_all(sim, sim.cluster, sim.jobs[other].allocations, TAKE)
        if within_capability(s.placer, sim.cluster, job):
            push(seating.running, other, s.keys[other])
        else:
            account_all(sim, sim.cluster, sim.jobs[other].allocations, GIVE)
            seating.aside[needed] = other
            needed += 1
    for index in range(needed):
        push(seating.lifted, seating.aside[index], s.keys[seating.aside[index]])
    return True


@kernel
def _settle_lifted(s: Classic, for_job: int) -> None:
    while top(s.seating.lifted) != NONE:
        other = pop(s.seating.lifted)
        if not try_put_back(s, other):
            push(s.seating.displaced, other, s.keys[other])
            s.seating.seats[other].displaced_by = for_job
            loosen(s, s.sim.jobs[other].allocations)


@kernel
def _carry_out(s: Classic) -> None:
    sim, seating = s.sim, s.seating
    for index in range(seating.decisions.evicted):
        job = seating.evicted[index]
        untrack(s, job)
        account_all(sim, sim.cluster, sim.jobs[job].allocations, TAKE)
        stop(sim, job, EVERY_NODE, Reason.PREEMPTED, seating.seats[job].displaced_by)
    for index in range(seating.decisions.evicted - 1, -1, -1):
        job = seating.evicted[index]
        loosen(s, seating.seats[job].plan)  # with a cost of restarting, it falls back in the order
        if seating.seats[job].plan == NONE:
            tried_with = as_waiting(s, s.keys[job])
            requeue(s, job)
            seating.prospects.hold &= s.keys[job] >= tried_with
    for index in range(seating.decisions.seated):
        job = seating.seated[index]
        start(sim, job, seating.seats[job].plan, Reason.NO_REASON)
        note_start(s, job)


@kernel
def requeue(s: Classic, job: int) -> None:
    """For a job that has lost all its pods."""
    if s.rules.discipline == Discipline.LAS:
        to_front_of_waiting(s, job)
        await_promotion(s, job)
    join_backlog(s, job)


@kernel
def _job_class(s: Classic, job: int) -> int:
    return job_class_of(s.sim, s.sim.inputs.jobs[job].job_class)
