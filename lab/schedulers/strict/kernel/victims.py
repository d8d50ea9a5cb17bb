"""Chooses the pods to evict for a pending request.

Candidates are listed queue by queue, beginning with the last job in the queue's order and its newest pod. Room is made
node by node: a dry run evicts a candidate and then the later ones on its node, and keeps those evictions only as far as
they made room for another pod. If quotas are still in the way, any candidate may follow. Surplus pods are tried before
whole jobs. In the end, each victim that is not needed is spared.
"""

from lab.kernel.containers.treap import last_of, previous
from lab.kernel.engine.affinity import avoids_own_pods, may_join
from lab.kernel.engine.cluster import GIVE, TAKE
from lab.kernel.engine.node_index import pod_fits
from lab.kernel.jit import NONE, kernel
from lab.kernel.placement.pods import pods_that_fit
from lab.schedulers.strict.kernel.dry_run import account_eviction, may_take_from, roll_back_to, try_evict
from lab.schedulers.strict.kernel.pending import fits, is_simple, job_of, missing_pods
from lab.schedulers.strict.kernel.state import CandidatePool, Strict


@kernel
def find_victims(s: Strict, pending: int, pool: CandidatePool) -> bool:
    """Evicts enough in the dry run for the request to fit, or else nothing."""
    if pool.head.has_surplus and _search(s, pending, pool, False):
        return True
    return pool.head.owner == NONE and missing_pods(s, pending) > 0 and _search(s, pending, pool, True)


@kernel
def _search(s: Strict, pending: int, pool: CandidatePool, whole_jobs: bool) -> bool:
    for by_node in (True, False):
        for index in range(pool.head.queues):
            victims = pool.queues[index]
            for first in range(victims.first, victims.end):
                if not may_take_from(s, pending, pool, victims.queue):
                    break
                if by_node and _clear_node(s, pending, pool, first, whole_jobs):
                    return True
                if not by_node and try_evict(s, pending, pool, first, whole_jobs) and fits(s, pending):
                    return True
    roll_back_to(s, 0)
    return False


@kernel
def _clear_node(s: Strict, pending: int, pool: CandidatePool, first: int, whole_jobs: bool) -> bool:
    node, useful = s.sim.allocations[pool.candidates[first].allocation].node, s.dry_run.head.evictions
    room, candidate = _room_on(s, pending, node), first
    while candidate != NONE:
        if try_evict(s, pending, pool, candidate, whole_jobs):
            if _room_on(s, pending, node) > room:
                room, useful = _room_on(s, pending, node), s.dry_run.head.evictions
                if fits(s, pending):
                    return True
        elif candidate == first:
            break
        candidate = pool.candidates[candidate].next_on_node
    roll_back_to(s, useful)
    return False


@kernel
def _room_on(s: Strict, pending: int, node: int) -> int:
    """How many of the request's pods the node could take, counting each task alone."""
    sim, spec, room = s.sim, s.sim.inputs.jobs[job_of(s, pending)], 0
    end_task = pending + 1 if is_simple(s, pending) else spec.end_task
    for task in range(pending, end_task):
        shape = sim.inputs.tasks[task].shape
        if pod_fits(sim, sim.cluster, shape, node) and may_join(sim, sim.cluster, task, node):
            pods = 1 if avoids_own_pods(sim, task, node) else sim.inputs.tasks[task].replicas
            room += pods_that_fit(s.placer, sim.cluster, shape, node, pods)
    return room


@kernel
def spare_needless(s: Strict, pending: int) -> None:
    """Spares the victims that are not needed, the latest first. That can change where a gang goes, so it repeats."""
    dry_run, any_spared = s.dry_run, True
    while any_spared:
        any_spared = False
        for index in range(dry_run.head.evictions - 1, -1, -1):
            eviction = dry_run.evictions[index]
            if eviction.is_spared:
                continue
            if eviction.allocation == NONE:
                any_spared |= _try_sparing(s, pending, 0, index) or _try_sparing(s, pending, index, index)
            elif dry_run.job_pods[eviction.job] < s.sim.jobs[eviction.job].pods:
                any_spared |= _try_sparing(s, pending, index, index)


@kernel
def _try_sparing(s: Strict, pending: int, first: int, last: int) -> bool:
    """Spares the evictions from `first` to `last` that are of the last one's job, if the request fits without them."""
    evictions, job = s.dry_run.evictions, s.dry_run.evictions[last].job
    for index in range(first, last + 1):
        if evictions[index].job == job and not evictions[index].is_spared:
            account_eviction(s, index, TAKE)
    is_needless = fits(s, pending)
    for index in range(first, last + 1):
        if evictions[index].job == job and not evictions[index].is_spared:
            evictions[index].is_spared = is_needless
            if not is_needless:
                account_eviction(s, index, GIVE)
    return is_needless


@kernel
def gather_own(s: Strict, queue: int) -> None:
    if _renew(s, s.own, queue):
        s.own.queues[0].queue, s.own.head.queues = queue, 1
        _list_candidates(s, s.own)


@kernel
def gather_borrowed(s: Strict) -> None:
    """Lists the pods of all borrowers, beginning with the queue that is furthest above its share."""
    pool = s.borrowed
    if _renew(s, pool, NONE):
        for queue in range(s.sim.clock.queues):
            if s.queues[queue].is_borrowing:
                place = pool.head.queues
                while place > 0 and s.queues[pool.queues[place - 1].queue].excess < s.queues[queue].excess:
                    pool.queues[place].queue, place = pool.queues[place - 1].queue, place - 1
                pool.queues[place].queue = queue
                pool.head.queues += 1
        _list_candidates(s, pool)


@kernel
def _renew(s: Strict, pool: CandidatePool, owner: int) -> bool:
    """Empties the pool and returns True, unless it is still up to date."""
    if s.sim.settings.fast_paths and pool.head.version == s.status.version and pool.head.owner == owner:
        return False
    pool.head.version, pool.head.owner, pool.head.queues, pool.head.has_surplus = s.status.version, owner, 0, False
    return True


@kernel
def _list_candidates(s: Strict, pool: CandidatePool) -> None:
    sim, count = s.sim, 0
    for index in range(pool.head.queues):
        victims = pool.queues[index]
        victims.first, job = count, last_of(s.running, victims.queue)
        while job != NONE:
            has_surplus = sim.jobs[job].pods > sim.inputs.jobs[job].minimum
            pool.head.has_surplus |= has_surplus
            allocation = sim.jobs[job].allocations if has_surplus or pool.head.owner == NONE else NONE
            while allocation != NONE:
                pool.candidates[count].allocation, count = allocation, count + 1
                pool.first_on_node[sim.allocations[allocation].node] = NONE
                allocation = sim.allocations[allocation].next
            job = previous(s.running, job)
        victims.end = count
    for index in range(count - 1, -1, -1):
        node = sim.allocations[pool.candidates[index].allocation].node
        pool.candidates[index].next_on_node, pool.first_on_node[node] = pool.first_on_node[node], index
