"""Chooses whom to evict for a want.

Room is made node by node. Each candidate in turn is lifted, and then those after it on its node; they stay lifted only
as far as that gave the node room for another of the want's pods. If quotas are still in the way, any candidates follow.
Surplus pods are tried alone before any job is stopped. In the end, whoever is not needed is spared.
"""

from lab.kernel.engine.cluster import GIVE, TAKE
from lab.kernel.engine.node_index import pod_fits
from lab.kernel.jit import NONE, kernel
from lab.kernel.placement.pods import pods_that_fit
from lab.schedulers.strict.kernel.lifting import may_lend, put_back_to, shift, try_lift
from lab.schedulers.strict.kernel.state import Pool, Strict
from lab.schedulers.strict.kernel.wants import fits, is_simple, job_of, missing_pods


@kernel
def lift_victims(s: Strict, want: int, pool: Pool) -> bool:
    """Lifts enough for the want to fit, or nothing."""
    if pool.head.has_surplus and _search(s, want, pool, False):
        return True
    return pool.head.owner == NONE and missing_pods(s, want) > 0 and _search(s, want, pool, True)


@kernel
def _search(s: Strict, want: int, pool: Pool, whole_jobs: bool) -> bool:
    for by_node in (True, False):
        for index in range(pool.head.lenders):
            lender = pool.lenders[index]
            for lead in range(lender.first, lender.end):
                if not may_lend(s, want, pool, lender.queue):
                    break
                if by_node and _clear_node(s, want, pool, lead, whole_jobs):
                    return True
                if not by_node and try_lift(s, want, pool, lead, whole_jobs) and fits(s, want):
                    return True
    put_back_to(s, 0)
    return False


@kernel
def _clear_node(s: Strict, want: int, pool: Pool, lead: int, whole_jobs: bool) -> bool:
    node, useful = s.sim.allocations[pool.candidates[lead].allocation].node, s.trial.head.lifts
    room, candidate = _room_on(s, want, node), lead
    while candidate != NONE:
        if try_lift(s, want, pool, candidate, whole_jobs):
            if _room_on(s, want, node) > room:
                room, useful = _room_on(s, want, node), s.trial.head.lifts
                if fits(s, want):
                    return True
        elif candidate == lead:
            break
        candidate = pool.candidates[candidate].next_on_node
    put_back_to(s, useful)
    return False


@kernel
def _room_on(s: Strict, want: int, node: int) -> int:
    """How many of the want's pods the node could take, counting each task alone."""
    sim, spec, room = s.sim, s.sim.inputs.jobs[job_of(s, want)], 0
    for task in range(want, want + 1 if is_simple(s, want) else spec.end_task):
        shape = sim.inputs.tasks[task].shape
        if pod_fits(sim, sim.cluster, shape, node):
            room += pods_that_fit(s.placer, sim.cluster, shape, node, sim.inputs.tasks[task].replicas)
    return room


@kernel
def spare_needless(s: Strict, want: int) -> None:
    """The last to be lifted is the first to be spared. Sparing one can change where a gang goes, so this repeats."""
    trial, any_spared = s.trial, True
    while any_spared:
        any_spared = False
        for index in range(trial.head.lifts - 1, -1, -1):
            lift = trial.lifts[index]
            if lift.is_spared:
                continue
            if lift.allocation == NONE:
                any_spared |= _try_sparing(s, want, 0, index) or _try_sparing(s, want, index, index)
            elif trial.job_pods[lift.job] < s.sim.jobs[lift.job].pods:
                any_spared |= _try_sparing(s, want, index, index)


@kernel
def _try_sparing(s: Strict, want: int, first: int, last: int) -> bool:
    """Spares the lifts from `first` to `last` that are of the last one's job, if the want fits without them."""
    lifts, job = s.trial.lifts, s.trial.lifts[last].job
    for index in range(first, last + 1):
        if lifts[index].job == job and not lifts[index].is_spared:
            shift(s, index, TAKE)
    is_needless = fits(s, want)
    for index in range(first, last + 1):
        if lifts[index].job == job and not lifts[index].is_spared:
            lifts[index].is_spared = is_needless
            if not is_needless:
                shift(s, index, GIVE)
    return is_needless
