"""Dry-run eviction: frees the room of pods without stopping them, and then rolls that back or commits it."""

from lab.kernel.engine.cluster import GIVE, TAKE, account, is_below
from lab.kernel.engine.livelocks import last_stimulus
from lab.kernel.engine.operations import EVERY_NODE, stop, stop_allocation
from lab.kernel.events import Reason
from lab.kernel.jit import NONE, kernel
from lab.schedulers.strict.kernel.accounting import give_up_room, recount_idle, track, untrack
from lab.schedulers.strict.kernel.pending import job_of, queue_of
from lab.schedulers.strict.kernel.state import CandidatePool, Strict


@kernel
def may_take_from(s: Strict, pending: int, pool: CandidatePool, queue: int) -> bool:
    """Whether the request may take pods from the queue.

    Another queue must be borrowing a resource that the request asks for. So must each of its ancestors, up to the first
    that is also an ancestor of the request's queue.
    """
    if pool.head.owner != NONE:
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
def try_evict(s: Strict, pending: int, pool: CandidatePool, candidate: int, whole_jobs: bool) -> bool:
    """Evicts the candidate's pod in the dry run if it is surplus, and otherwise all that is left of its job."""
    sim, dry_run, allocation = s.sim, s.dry_run, pool.candidates[candidate].allocation
    task = sim.allocations[allocation].task
    job, spec = job_of(s, task), sim.inputs.jobs[job_of(s, task)]
    is_surplus = (
        sim.jobs[job].pods - dry_run.job_pods[job] > spec.minimum
        and sim.task_pods[task] - dry_run.task_pods[task] > sim.inputs.tasks[task].minimum
    )
    if (
        dry_run.evicted_by[allocation] != 0
        or not (is_surplus or whole_jobs)
        or not may_take_from(s, pending, pool, spec.queue)
    ):
        return False
    if pool.head.owner != NONE and spec.priority > sim.inputs.jobs[job_of(s, pending)].priority:
        return False
    for resource in range(len(dry_run.before)):
        dry_run.before[resource] = sim.cluster.usage[spec.queue][resource]
    _evict(s, job, allocation if is_surplus else NONE)
    if pool.head.owner != NONE or _took_what_was_borrowed(s, pending, spec.queue):
        return True
    roll_back_to(s, dry_run.head.evictions - 1)
    return False


@kernel
def _took_what_was_borrowed(s: Strict, pending: int, queue: int) -> bool:
    """Whether the last eviction freed something that was borrowed, and nothing that was guaranteed."""
    sim, level = s.sim, queue
    while level == queue or not is_below(sim, queue_of(s, pending), level):
        guarantee, was_borrowed = sim.inputs.guarantee[sim.queues[level].spec], False
        for resource in range(len(guarantee)):
            taken = s.dry_run.before[resource] - sim.cluster.usage[queue][resource]
            if taken > 0:
                left = _running(s, level, resource)
                if s.status.has_guarantees and left < guarantee[resource]:
                    return False
                was_borrowed |= s.dry_run.need[resource] > 0 and left + taken > s.quotas.share[level][resource]
        if not was_borrowed:
            return False
        level = sim.queues[level].parent
    return True


@kernel
def _evict(s: Strict, job: int, allocation: int) -> None:
    index, eviction = s.dry_run.head.evictions, s.dry_run.evictions[s.dry_run.head.evictions]
    eviction.job, eviction.allocation, eviction.is_spared = job, allocation, False
    s.dry_run.head.evictions += 1
    _mark(s, index, 0, index + 1)
    account_eviction(s, index, GIVE)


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
            account(sim, sim.cluster, allocation, sign)
            dry_run.job_pods[eviction.job] -= sign * allocation.pods
            dry_run.task_pods[allocation.task] -= sign * allocation.pods
        each = allocation.next if eviction.allocation == NONE else NONE
    recount_idle(s, sim.inputs.jobs[eviction.job].queue)


@kernel
def commit_evictions(s: Strict, for_job: int) -> None:
    sim, evictions, instant = s.sim, s.dry_run.head.evictions, last_stimulus(s.sim) + 1
    roll_back_to(s, 0)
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
