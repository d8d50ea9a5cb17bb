"""Chooses the pods to evict for a pending request.

Candidates are tried in the order of `candidates.py`. Room is made node by node: a dry run evicts a candidate and then
the later ones on its node, and keeps those evictions only as far as they made room for another pod. If quotas are still
in the way, any candidate may follow. Surplus pods are tried before whole jobs. In the end, each victim that is not
needed is spared.
"""

from lab.kernel.containers.treap import Treaps, last_of, previous
from lab.kernel.engine.affinity import avoids_own_pods, may_join
from lab.kernel.engine.cluster import GIVE, TAKE
from lab.kernel.jit import NONE, kernel
from lab.kernel.queueing.places import places_on
from lab.schedulers.strict.kernel.candidates import has_surplus, list_later_jobs, next_on_node, sort_borrowers
from lab.schedulers.strict.kernel.dry_run import account_eviction, may_take_from, roll_back_to, try_evict
from lab.schedulers.strict.kernel.failures import note_gain
from lab.schedulers.strict.kernel.pending import end_of_tasks, missing_pods
from lab.schedulers.strict.kernel.room import (
    begin_count,
    end_count,
    fits_by_count,
    may_gain_room,
    remember_failure,
)
from lab.schedulers.strict.kernel.state import Strict


@kernel
def find_victims(s: Strict, pending: int, owner: int) -> bool:
    """Evicts enough in the dry run for the request to fit, or else nothing.

    It takes the surplus of the queue `owner`, or with NONE what borrowers hold.
    """
    s.dry_run.head.owner = owner
    if owner == NONE:
        sort_borrowers(s)
    begin_count(s, pending)
    if s.status.elastic > 0 and _search(s, pending, s.with_surplus, False):
        return True
    if owner == NONE and missing_pods(s, pending) > 0 and _search(s, pending, s.running, True):
        return True
    remember_failure(s)
    end_count(s)
    return False


@kernel
def _search(s: Strict, pending: int, jobs: Treaps, whole_jobs: bool) -> bool:
    owner, s.dry_run.head.whole_jobs = s.dry_run.head.owner, whole_jobs
    for by_node in (True, False):
        for place in range(s.borrowers.head.count if owner == NONE else 1):
            if _search_queue(s, pending, jobs, s.borrowers.queues[place] if owner == NONE else owner, by_node):
                return True
    roll_back_to(s, 0)
    return False


@kernel
def _search_queue(s: Strict, pending: int, jobs: Treaps, queue: int, by_node: bool) -> bool:
    job = last_of(jobs, queue)
    while job != NONE:
        first = s.sim.jobs[job].allocations
        while first != NONE:
            if not may_take_from(s, pending, queue):
                return False
            if by_node and _clear_node(s, pending, first):
                return True
            if not by_node and try_evict(s, pending, first) and fits_by_count(s, pending):
                return True
            first = s.sim.allocations[first].next
        job = previous(jobs, job)
    return False


@kernel
def _clear_node(s: Strict, pending: int, first: int) -> bool:
    if s.dry_run.evicted_by[first] != 0 or not may_gain_room(s, pending, first):
        return False
    node, useful = s.sim.allocations[first].node, s.dry_run.head.evictions
    room, candidate = _room_on(s, pending, node), first
    while candidate != NONE:
        if try_evict(s, pending, candidate):
            if _room_on(s, pending, node) > room:
                room, useful = _room_on(s, pending, node), s.dry_run.head.evictions
                note_gain(s, first, candidate)
                if fits_by_count(s, pending):
                    return True
        elif candidate == first:
            break
        if candidate == first:
            list_later_jobs(s, first)
        candidate = next_on_node(s, candidate)
    roll_back_to(s, useful)
    return False


@kernel
def _room_on(s: Strict, pending: int, node: int) -> int:
    """How many of the request's pods the node could take, counting each task alone."""
    sim, room = s.sim, 0
    for task in range(pending, end_of_tasks(s, pending)):
        if may_join(sim, sim.cluster, task, node):
            most = 1 if avoids_own_pods(sim, task, node) else sim.inputs.tasks[task].replicas
            room += places_on(s.placer, sim.cluster, sim.inputs.tasks[task].shape, most, node)
    return room


@kernel
def spare_needless(s: Strict, pending: int) -> None:
    """Spares the victims that are not needed, the latest first. That can change where a gang goes, so it repeats."""
    dry_run, any_spared = s.dry_run, s.dry_run.head.evictions > 1
    while any_spared:
        any_spared = False
        for index in range(dry_run.head.evictions - 1, -1, -1):
            eviction = dry_run.evictions[index]
            if eviction.is_spared:
                continue
            if eviction.allocation == NONE:
                is_wholly_spared = has_surplus(s, eviction.job) and _try_sparing(s, pending, 0, index)
                any_spared |= is_wholly_spared or _try_sparing(s, pending, index, index)
            elif dry_run.job_pods[eviction.job] < s.sim.jobs[eviction.job].pods:
                any_spared |= _try_sparing(s, pending, index, index)


@kernel
def _try_sparing(s: Strict, pending: int, first: int, last: int) -> bool:
    """Spares the evictions from `first` to `last` that are of the last one's job, if the request fits without them."""
    evictions, job = s.dry_run.evictions, s.dry_run.evictions[last].job
    for index in range(first, last + 1):
        if evictions[index].job == job and not evictions[index].is_spared:
            account_eviction(s, index, TAKE)
    is_needless = fits_by_count(s, pending)
    for index in range(first, last + 1):
        if evictions[index].job == job and not evictions[index].is_spared:
            evictions[index].is_spared = is_needless
            if not is_needless:
                account_eviction(s, index, GIVE)
    return is_needless
