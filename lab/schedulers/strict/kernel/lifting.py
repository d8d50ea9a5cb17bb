"""Takes pods off the cluster on trial, if they may be evicted for a want; puts them back; or evicts them."""

from lab.kernel.engine.cluster import GIVE, TAKE, account, is_below
from lab.kernel.engine.operations import EVERY_NODE, stop, stop_allocation
from lab.kernel.events import Reason
from lab.kernel.jit import NONE, kernel
from lab.schedulers.strict.kernel.books import track, untrack
from lab.schedulers.strict.kernel.guarantees import recount_idle
from lab.schedulers.strict.kernel.state import Pool, Strict
from lab.schedulers.strict.kernel.wants import job_of, queue_of


@kernel
def may_lend(s: Strict, want: int, pool: Pool, queue: int) -> bool:
    """Another queue must borrow what the want asks for, and so must its ancestors that are not the want's too."""
    if pool.head.owner != NONE:
        return True
    level = queue
    while level == queue or not is_below(s.sim, queue_of(s, want), level):
        borrows = False
        for resource in range(len(s.trial.need)):
            borrows |= (
                s.trial.need[resource] > 0 and s.sim.cluster.usage[level][resource] > s.quotas.share[level][resource]
            )
        if not borrows or not s.sim.inputs.queues[s.sim.queues[level].spec].reclaimable:
            return False
        level = s.sim.queues[level].parent
    return is_below(s.sim, queue, s.trial.head.reach)


@kernel
def try_lift(s: Strict, want: int, pool: Pool, candidate: int, whole_jobs: bool) -> bool:
    """Lifts the candidate's pod if it is surplus, and otherwise all that is left of its job."""
    sim, trial, allocation = s.sim, s.trial, pool.candidates[candidate].allocation
    task = sim.allocations[allocation].task
    job, spec = job_of(s, task), sim.inputs.jobs[job_of(s, task)]
    is_surplus = (
        sim.jobs[job].pods - trial.job_pods[job] > spec.minimum
        and sim.task_pods[task] - trial.task_pods[task] > sim.inputs.tasks[task].minimum
    )
    if trial.lifted_by[allocation] != 0 or not (is_surplus or whole_jobs) or not may_lend(s, want, pool, spec.queue):
        return False
    if pool.head.owner != NONE and spec.priority > sim.inputs.jobs[job_of(s, want)].priority:
        return False
    for resource in range(len(trial.before)):
        trial.before[resource] = sim.cluster.usage[spec.queue][resource]
    _lift(s, job, allocation if is_surplus else NONE)
    if pool.head.owner != NONE or _took_what_was_borrowed(s, want, spec.queue):
        return True
    put_back_to(s, trial.head.lifts - 1)
    return False


@kernel
def _took_what_was_borrowed(s: Strict, want: int, queue: int) -> bool:
    """And nothing that was guaranteed."""
    sim, level = s.sim, queue
    while level == queue or not is_below(sim, queue_of(s, want), level):
        usage, guarantee = sim.cluster.usage[level], sim.inputs.guarantee[sim.queues[level].spec]
        was_borrowed = False
        for resource in range(len(usage)):
            taken = s.trial.before[resource] - sim.cluster.usage[queue][resource]
            if taken > 0:
                if s.status.has_guarantees and usage[resource] < guarantee[resource]:
                    return False
                was_borrowed |= s.trial.need[resource] > 0 and usage[resource] + taken > s.quotas.share[level][resource]
        if not was_borrowed:
            return False
        level = sim.queues[level].parent
    return True


@kernel
def _lift(s: Strict, job: int, allocation: int) -> None:
    index, lift = s.trial.head.lifts, s.trial.lifts[s.trial.head.lifts]
    lift.job, lift.allocation, lift.is_spared = job, allocation, False
    s.trial.head.lifts += 1
    _mark(s, index, 0, index + 1)
    shift(s, index, GIVE)


@kernel
def put_back_to(s: Strict, lifts: int) -> None:
    """Undoes all lifts but the first so many."""
    while s.trial.head.lifts > lifts:
        s.trial.head.lifts -= 1
        index = s.trial.head.lifts
        if not s.trial.lifts[index].is_spared:
            shift(s, index, TAKE)
        _mark(s, index, index + 1, 0)


@kernel
def _mark(s: Strict, index: int, old: int, new: int) -> None:
    lift = s.trial.lifts[index]
    allocation = s.sim.jobs[lift.job].allocations if lift.allocation == NONE else lift.allocation
    while allocation != NONE:
        if s.trial.lifted_by[allocation] == old:
            s.trial.lifted_by[allocation] = new
        allocation = s.sim.allocations[allocation].next if lift.allocation == NONE else NONE


@kernel
def shift(s: Strict, index: int, sign: int) -> None:
    """Gives back the room of a lift's pods, or takes it again."""
    sim, trial, lift = s.sim, s.trial, s.trial.lifts[index]
    each = sim.jobs[lift.job].allocations if lift.allocation == NONE else lift.allocation
    while each != NONE:
        allocation = sim.allocations[each]
        if trial.lifted_by[each] == index + 1:
            account(sim, sim.cluster, allocation, sign)
            trial.job_pods[lift.job] -= sign * allocation.pods
            trial.task_pods[allocation.task] -= sign * allocation.pods
        each = allocation.next if lift.allocation == NONE else NONE
    recount_idle(s, sim.inputs.jobs[lift.job].queue)


@kernel
def evict_lifted(s: Strict, for_job: int) -> None:
    sim, lifts, instant = s.sim, s.trial.head.lifts, s.sim.clock.now + 1
    put_back_to(s, 0)
    for index in range(lifts):
        lift = s.trial.lifts[index]
        if lift.is_spared:
            continue
        reason = Reason.SCALED_DOWN
        if sim.inputs.jobs[lift.job].queue != sim.inputs.jobs[for_job].queue:
            reason, s.jobs[for_job].reclaimed_at = Reason.RECLAIMED, instant
        if s.jobs[lift.job].reclaimed_at == instant:
            s.jobs[lift.job].barred_at = instant
        untrack(s, lift.job)
        if lift.allocation == NONE:
            stop(sim, lift.job, EVERY_NODE, reason, for_job)
        else:
            stop_allocation(sim, lift.job, lift.allocation, reason, for_job)
        track(s, lift.job)
