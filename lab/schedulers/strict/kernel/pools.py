"""Lists the pods that might have to go: queue by queue, the job last in its queue's order first, newest pod first."""

from lab.kernel.containers.treap import last_of, previous
from lab.kernel.jit import NONE, kernel
from lab.schedulers.strict.kernel.state import Pool, Strict


@kernel
def gather_own(s: Strict, queue: int) -> None:
    if _renew(s, s.own, queue):
        s.own.lenders[0].queue, s.own.head.lenders = queue, 1
        _list_candidates(s, s.own)


@kernel
def gather_borrowed(s: Strict) -> None:
    """The queue that is furthest above its share comes first."""
    pool = s.borrowed
    if _renew(s, pool, NONE):
        for queue in range(s.sim.clock.queues):
            if s.queues[queue].is_borrowing:
                place = pool.head.lenders
                while place > 0 and s.queues[pool.lenders[place - 1].queue].excess < s.queues[queue].excess:
                    pool.lenders[place].queue, place = pool.lenders[place - 1].queue, place - 1
                pool.lenders[place].queue = queue
                pool.head.lenders += 1
        _list_candidates(s, pool)


@kernel
def _renew(s: Strict, pool: Pool, owner: int) -> bool:
    """Empties the pool, unless it is still true."""
    if s.sim.settings.fast_paths and pool.head.version == s.status.version and pool.head.owner == owner:
        return False
    pool.head.version, pool.head.owner, pool.head.lenders, pool.head.has_surplus = s.status.version, owner, 0, False
    return True


@kernel
def _list_candidates(s: Strict, pool: Pool) -> None:
    sim, count = s.sim, 0
    for index in range(pool.head.lenders):
        lender = pool.lenders[index]
        lender.first, job = count, last_of(s.running, lender.queue)
        while job != NONE:
            has_surplus = sim.jobs[job].pods > sim.inputs.jobs[job].minimum
            pool.head.has_surplus |= has_surplus
            allocation = sim.jobs[job].allocations if has_surplus or pool.head.owner == NONE else NONE
            while allocation != NONE:
                pool.candidates[count].allocation, count = allocation, count + 1
                pool.first_on_node[sim.allocations[allocation].node] = NONE
                allocation = sim.allocations[allocation].next
            job = previous(s.running, job)
        lender.end = count
    for index in range(count - 1, -1, -1):
        node = sim.allocations[pool.candidates[index].allocation].node
        pool.candidates[index].next_on_node, pool.first_on_node[node] = pool.first_on_node[node], index
