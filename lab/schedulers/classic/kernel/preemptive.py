"""The preemptive pass of srtf and las, and the moves of jobs between the levels of las.

The textbook algorithm empties the cluster and places all unfinished jobs in order. That leaves a running job where it
is unless a waiting job ahead of it needs its room. So this pass visits only the waiting jobs, and evicts running ones
in a dry run as needed. Nothing starts or stops until the pass ends, since a displaced job may find its room free again
at its own turn.
"""

from lab.kernel.containers.heap import pop, precedes, push, top, top_key
from lab.kernel.containers.tally import clear_tally
from lab.kernel.engine.clock import inputs_are_exhausted
from lab.kernel.engine.cluster import GIVE, TAKE, account_all
from lab.kernel.engine.livelocks import may_preempt
from lab.kernel.engine.operations import EVERY_NODE, stop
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
from lab.schedulers.classic.kernel.accounting import (
    join_backlog,
    leave_backlog,
    pods_to_start,
    start_or_nominate,
    track,
    untrack,
)
from lab.schedulers.classic.kernel.dry_run import (
    as_waiting,
    contest,
    dry_evict_behind,
    dry_evict_last,
    restore_all,
    restore_before,
    try_restore,
)
from lab.schedulers.classic.kernel.levels import await_promotion, to_front_of_waiting, to_tail
from lab.schedulers.classic.kernel.retry_filter import (
    begin_filtering,
    end_filtering,
    is_filtering,
    mark_vacated,
    next_to_retry,
)
from lab.schedulers.classic.kernel.state import Classic, Discipline
from lab.schedulers.classic.kernel.victim_index import mark_stale
from lab.schedulers.classic.kernel.victims import (
    cannot_make_room,
    dry_evict_for_room,
    dry_evict_to_restore,
    has_lost_its_place,
    only_nodes_matter,
)


@kernel
def preemptive_pass(s: Classic) -> None:
    """A job that does not preempt gets a second turn, since later jobs may have evicted more than they use."""
    _pass(s)
    if not s.rules.all_preempt and s.preemption.decisions.evicted > 0:
        s.counters.passes += 1
        _pass(s)


@kernel
def _pass(s: Classic) -> None:
    preemption = s.preemption
    preemption.decisions.placed = preemption.decisions.evicted = 0
    s.counters.tentative_changes += 1
    clear_tally(preemption.promised)
    rewind(s.by_job_class)
    begin_filtering(s)
    while True:
        job, displaced = _next_waiting(s), top(preemption.displaced)
        if displaced != NONE:
            key = as_waiting(s, top_key(preemption.displaced))
            if job == NONE or precedes(key, displaced, s.keys[job], job):
                _take_turn_again(s, pop(preemption.displaced), key)
                continue
        if job == NONE:
            break
        _take_turn(s, job)
    restore_all(s)
    end_filtering(s)
    _commit(s)


@kernel
def _next_waiting(s: Classic) -> int:
    """The next waiting job. After one has failed, only jobs that might fit with all later jobs evicted are returned."""
    backlog, best = s.by_job_class, NONE
    first = first_item(backlog)
    if first != NONE and is_filtering(s):
        restore_all(s)
        return next_to_retry(s)
    if first == NONE or candidate(backlog, _job_class(s, first), NEVER, NONE) == first:
        return first
    fast_paths = s.sim.settings.fast_paths
    if fast_paths:
        dry_evict_behind(s, backlog.search.after_key, backlog.search.after_item)
    begin_search(backlog)
    job_class = next_job_class(s.placer, backlog, best)
    while job_class != NONE:
        job = candidate(backlog, job_class, NEVER, best)
        untried = s.job_class_memos[job_class].failed_at != s.counters.tentative_changes
        if job != NONE and (not fast_paths or (untried and might_fit(s.placer, s.sim.cluster, job))):
            best = job
        job_class = next_job_class(s.placer, backlog, best)
    return best


@kernel
def _take_turn(s: Classic, job: int) -> None:
    key = s.keys[job]
    move_past(s.by_job_class, key, job)
    restore_before(s, key, job)
    cannot_fit = (
        top(s.preemption.dry_evicted) != NONE
        and s.sim.settings.fast_paths
        and not might_fit(s.placer, s.sim.cluster, job)
    )
    if not cannot_fit and _place(s, job, key):
        leave_backlog(s, job)
    else:
        s.job_class_memos[_job_class(s, job)].failed_at = s.counters.tentative_changes


@kernel
def _take_turn_again(s: Classic, job: int, key: int) -> None:
    """A displaced job keeps its place if that is free again. Otherwise it is evicted, and may start elsewhere."""
    move_past(s.by_job_class, key, job)
    restore_all(s)
    s.counters.tentative_changes += 1
    if _regains_its_place(s, job, key):
        mark_stale(s, s.sim.jobs[job].allocations)
        _restore_or_displace(s, s.preemption.placements[job].displaced_by)
        return
    s.preemption.evicted[s.preemption.decisions.evicted] = job
    s.preemption.decisions.evicted += 1
    s.preemption.placements[job].plan = NONE
    _place(s, job, key)


@kernel
def _regains_its_place(s: Classic, job: int, key: int) -> bool:
    if has_lost_its_place(s, job, key):
        return False
    if only_nodes_matter(s, job, s.sim.jobs[job].pods):
        return dry_evict_to_restore(s, job, key)
    while not try_restore(s, job):
        if not dry_evict_last(s, key, job):
            return False
    return True


@kernel
def _place(s: Classic, job: int, key: int) -> bool:
    """Places a job on free room, or else on the room of as few jobs as possible from the end of the order."""
    preemption, spec = s.preemption, s.sim.inputs.jobs[job]
    restore_all(s)
    plan = place_job(s.placer, s.sim.cluster, job, False, pods_to_start(s, job))
    if plan == NONE and spec.preempts and may_preempt(s.sim):
        plan = _place_by_evicting(s, job, key)
    if plan == NONE:
        return False
    preemption.placements[job].plan = plan
    preemption.placed[preemption.decisions.placed] = job
    preemption.decisions.placed += 1
    s.counters.tentative_changes += 1
    s.sim.cluster.head.plans += 1
    contest(s, job, plan)
    mark_stale(s, plan)
    _restore_or_displace(s, job)
    return True


@kernel
def _place_by_evicting(s: Classic, job: int, key: int) -> int:
    if cannot_make_room(s, job, key):
        return NONE
    if only_nodes_matter(s, job, s.sim.inputs.jobs[job].minimum):
        return _place_minimum(s, job) if dry_evict_for_room(s, job, key) else NONE
    if not _dry_evict_for_capability(s, job, key):
        return NONE
    plan = _place_minimum(s, job)
    while plan == NONE and dry_evict_last(s, key, job):
        plan = _place_minimum(s, job)
    return plan


@kernel
def _place_minimum(s: Classic, job: int) -> int:
    """Nobody is evicted for the pods above a job's minimum."""
    if s.sim.settings.fast_paths and not might_fit(s.placer, s.sim.cluster, job):
        return NONE
    return place_job(s.placer, s.sim.cluster, job, False, s.sim.inputs.jobs[job].minimum)


@kernel
def _dry_evict_for_capability(s: Classic, job: int, key: int) -> bool:
    """Frees room until the job is within its capability, and restores the jobs that made no difference to that."""
    sim, preemption = s.sim, s.preemption
    while not within_capability(s.placer, sim.cluster, job):
        if not dry_evict_last(s, key, job):
            return False
    needed = 0
    while top(preemption.dry_evicted) != NONE:
        other = pop(preemption.dry_evicted)
        account_all(sim, sim.cluster, sim.jobs[other].allocations, TAKE)
        if within_capability(s.placer, sim.cluster, job):
            push(preemption.running, other, s.keys[other])
        else:
            account_all(sim, sim.cluster, sim.jobs[other].allocations, GIVE)
            preemption.aside[needed] = other
            needed += 1
    for index in range(needed):
        push(preemption.dry_evicted, preemption.aside[index], s.keys[preemption.aside[index]])
    return True


@kernel
def _restore_or_displace(s: Classic, for_job: int) -> None:
    while top(s.preemption.dry_evicted) != NONE:
        other = pop(s.preemption.dry_evicted)
        if not try_restore(s, other):
            push(s.preemption.displaced, other, s.keys[other])
            s.preemption.placements[other].displaced_by = for_job
            mark_vacated(s, s.sim.jobs[other].allocations)


@kernel
def _commit(s: Classic) -> None:
    sim, preemption = s.sim, s.preemption
    for index in range(preemption.decisions.evicted):
        job = preemption.evicted[index]
        untrack(s, job)
        account_all(sim, sim.cluster, sim.jobs[job].allocations, TAKE)
        stop(sim, job, EVERY_NODE, Reason.PREEMPTED, preemption.placements[job].displaced_by)
    for index in range(preemption.decisions.evicted - 1, -1, -1):
        job = preemption.evicted[index]
        mark_vacated(s, preemption.placements[job].plan)  # with a cost of restarting, it falls back in the order
        if preemption.placements[job].plan == NONE:
            tried_with = as_waiting(s, s.keys[job])
            requeue(s, job)
            preemption.retry_filter.is_valid &= s.keys[job] >= tried_with
    for index in range(preemption.decisions.placed):
        job = preemption.placed[index]
        start_or_nominate(s, job, preemption.placements[job].plan)
    preemption.retry_filter.is_valid &= may_preempt(sim)


@kernel
def requeue(s: Classic, job: int) -> None:
    """Returns a job that has lost all its pods to the backlog."""
    if s.rules.discipline == Discipline.LAS:
        to_front_of_waiting(s, job)
        await_promotion(s, job)
    join_backlog(s, job)


@kernel
def _job_class(s: Classic, job: int) -> int:
    return job_class_of(s.sim, s.sim.inputs.jobs[job].job_class)


@kernel
def next_demotion(s: Classic) -> int:
    return NEVER if top(s.levels.demotions) == NONE else top_key(s.levels.demotions)


@kernel
def change_levels(s: Classic) -> None:
    levels, now = s.levels, s.sim.clock.now
    while next_demotion(s) <= now:
        job = top(levels.demotions)
        untrack(s, job)
        levels.service[job].level += 1
        to_tail(s, job)
        track(s, job)
    while top(levels.promotions) != NONE and top_key(levels.promotions) <= now:
        job = pop(levels.promotions)
        service = levels.service[job]
        if _would_take_turns_for_ever(s, job):
            levels.order.withheld_promotions += 1
            continue
        leave_backlog(s, job)
        service.done_when_promoted = s.sim.jobs[job].done
        service.level = service.attained = service.ran = 0
        service.clock_began = now
        s.preemption.retry_filter.is_valid = False
        to_tail(s, job)
        join_backlog(s, job)


@kernel
def _would_take_turns_for_ever(s: Classic, job: int) -> bool:
    """Whether the job made no progress since its last promotion, and no input is left that could change that."""
    return inputs_are_exhausted(s.sim) and s.sim.jobs[job].done <= s.levels.service[job].done_when_promoted
