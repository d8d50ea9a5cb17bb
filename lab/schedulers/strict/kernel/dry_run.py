"""Dry-run eviction: frees the room of pods without stopping them, and then rolls that back or commits it."""

from lab.kernel.engine.cluster import GIVE, TAKE, is_below
from lab.kernel.engine.livelocks import last_stimulus
from lab.kernel.engine.operations import EVERY_NODE, stop, stop_allocation
from lab.kernel.events import Reason
from lab.kernel.jit import NONE, kernel
from lab.schedulers.strict.kernel.accounting import give_up_room, recount_idle, track, untrack
from lab.schedulers.strict.kernel.pending import job_of, queue_of
from lab.schedulers.strict.kernel.room import account_and_count, end_count
from lab.schedulers.strict.kernel.state import Strict


@kernel
def may_take_from(s: Strict, pending: int, queue: int) -> bool:
    """Whether the request may take pods from the queue.

    Another queue must be borrowing a resource that the request asks for. So must each of its ancestors, up to the first
    that is also an ancestor of the request's queue.
    """
    if s.dry_run.head.owner != NONE:
        return True
    level = queue
    while level == queue or not is_below(s.sim, queue_of(s, pending), level):
        borrows = False
        for resource in range(len(s.dry_run.need)):
            borrows |= s.dry_run.need[resource] > 0 and _running(s, level, resource) > s.quotas.share[level][resource]
        if not borrows or not s.sim.inputs.queues[s.sim.queues[level].spec].reclaimable:
            return False
        level = s.sim.queues[level].parent
    return is_below(s.sim, queue, s.dry_run.head.reclaim_root)


@kernel
def _running(s: Strict, queue: int, resource: int) -> int:
    """A queue loses no pod for room that is only kept for it."""
    return s.sim.cluster.usage[queue][resource] - s.nominations.usage[queue][resource]


@kernel
def try_evict(s: Strict, pending: int, allocation: int) -> bool:
    """Evicts a candidate's pod in the dry run if it is surplus, and otherwise all that is left of its job."""
    sim, dry_run, task = s.sim, s.dry_run, s.sim.allocations[allocation].task
    job, spec = job_of(s, task), sim.inputs.jobs[job_of(s, task)]
    is_surplus = (
        sim.jobs[job].pods - dry_run.job_pods[job] > spec.minimum
        and sim.task_pods[task] - dry_run.task_pods[task] > sim.inputs.tasks[task].minimum
    )
    if dry_run.evicted_by[allocation] != 0 or not (is_surplus or dry_run.head.whole_jobs):
        return False
    surplus = allocation if is_surplus else NONE
    if dry_run.head.owner != NONE:
        may_evict = spec.priority <= sim.inputs.jobs[job_of(s, pending)].priority
    else:
        may_evict = may_take_from(s, pending, spec.queue) and _takes_what_is_borrowed(s, pending, job, surplus)
    if may_evict:
        _evict(s, job, surplus)
    return may_evict


@kernel
def _takes_what_is_borrowed(s: Strict, pending: int, job: int, surplus: int) -> bool:
    """Whether an eviction would free something that is borrowed, and nothing that is guaranteed."""
    sim, taken, queue = s.sim, s.dry_run.taken, s.sim.inputs.jobs[job].queue
    _sum_taken(s, job, surplus)
    level = queue
    while level == queue or not is_below(sim, queue_of(s, pending), level):
        guarantee, is_borrowed = sim.inputs.guarantee[sim.queues[level].spec], False
        for resource in range(len(guarantee)):
            if taken[resource] > 0:
                running = _running(s, level, resource)
                if s.status.has_guarantees and running - taken[resource] < guarantee[resource]:
                    return False
                is_borrowed |= s.dry_run.need[resource] > 0 and running > s.quotas.share[level][resource]
        if not is_borrowed:
            return False
        level = sim.queues[level].parent
    return True


@kernel
def _sum_taken(s: Strict, job: int, surplus: int) -> None:
    sim, taken = s.sim, s.dry_run.taken
    for resource in range(len(taken)):
        taken[resource] = 0
    for task in range(sim.inputs.jobs[job].first_task, sim.inputs.jobs[job].end_task):
        pods, request = sim.task_pods[task] - s.dry_run.task_pods[task], sim.requests[sim.inputs.tasks[task].shape]
        if surplus != NONE:
            pods = sim.allocations[surplus].pods if sim.allocations[surplus].task == task else 0
        for resource in range(len(taken)):
            taken[resource] += pods * request[resource]


@kernel
def _evict(s: Strict, job: int, allocation: int) -> None:
    index, eviction = s.dry_run.head.evictions, s.dry_run.evictions[s.dry_run.head.evictions]
    eviction.job, eviction.allocation, eviction.is_spared = job, allocation, False
    s.dry_run.head.evictions += 1
    _mark(s, index, 0, index + 1)
    account_eviction(s, index, GIVE)


@kernel
def end_dry_run(s: Strict) -> None:
    if s.dry_run.head.pending != NONE:
        s.dry_run.head.pending = NONE
        end_count(s)
        roll_back_to(s, 0)


@kernel
def roll_back_to(s: Strict, evictions: int) -> None:
    """Undoes the latest evictions of the dry run, until only so many are left."""
    while s.dry_run.head.evictions > evictions:
        s.dry_run.head.evictions -= 1
        index = s.dry_run.head.evictions
        if not s.dry_run.evictions[index].is_spared:
            account_eviction(s, index, TAKE)
        _mark(s, index, index + 1, 0)


@kernel
def _mark(s: Strict, index: int, old: int, new: int) -> None:
    eviction = s.dry_run.evictions[index]
    allocation = s.sim.jobs[eviction.job].allocations if eviction.allocation == NONE else eviction.allocation
    while allocation != NONE:
        if s.dry_run.evicted_by[allocation] == old:
            s.dry_run.evicted_by[allocation] = new
        allocation = s.sim.allocations[allocation].next if eviction.allocation == NONE else NONE


@kernel
def account_eviction(s: Strict, index: int, sign: int) -> None:
    """Frees the room of an eviction's pods, or takes it again."""
    sim, dry_run, eviction = s.sim, s.dry_run, s.dry_run.evictions[index]
    each = sim.jobs[eviction.job].allocations if eviction.allocation == NONE else eviction.allocation
    while each != NONE:
        allocation = sim.allocations[each]
        if dry_run.evicted_by[each] == index + 1:
            account_and_count(s, allocation, sign)
            dry_run.job_pods[eviction.job] -= sign * allocation.pods
            dry_run.task_pods[allocation.task] -= sign * allocation.pods
        each = allocation.next if eviction.allocation == NONE else NONE
    recount_idle(s, sim.inputs.jobs[eviction.job].queue)


@kernel
def commit_evictions(s: Strict, for_job: int) -> None:
    sim, evictions, instant = s.sim, s.dry_run.head.evictions, last_stimulus(s.sim) + 1
    end_dry_run(s)
    for index in range(evictions):
        eviction = s.dry_run.evictions[index]
        if eviction.is_spared:
            continue
        reason = Reason.SCALED_DOWN
        if sim.inputs.jobs[eviction.job].queue != sim.inputs.jobs[for_job].queue:
            reason, s.jobs[for_job].reclaimed_at = Reason.RECLAIMED, instant
        if s.jobs[eviction.job].reclaimed_at == instant:
            s.jobs[eviction.job].barred_at = instant
        if eviction.allocation == NONE:
            give_up_room(s, eviction.job)
        untrack(s, eviction.job)
        if eviction.allocation == NONE:
            stop(sim, eviction.job, EVERY_NODE, reason, for_job)
        else:
            stop_allocation(sim, eviction.job, eviction.allocation, reason, for_job)
        track(s, eviction.job)
