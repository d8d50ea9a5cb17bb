"""The order of the candidates for eviction.

The queue that is furthest above its share comes first. In a queue, the job of the lowest priority and then the youngest
does. In a job, the newest pod does.
"""

from lab.kernel.containers.heap import discard, pop, precedes, push, top
from lab.kernel.jit import NONE, kernel
from lab.schedulers.strict.kernel.queue_order import sort_queues
from lab.schedulers.strict.kernel.state import Strict

PRIORITY_BITS = 33


@kernel
def sort_borrowers(s: Strict) -> None:
    sort_queues(s.borrowers, s, _is_borrowing, _borrows_more)


@kernel
def _is_borrowing(s: Strict, queue: int) -> bool:
    return s.queues[queue].is_borrowing


@kernel
def _borrows_more(s: Strict, queue: int, other: int) -> bool:
    excess, other_excess = s.queues[queue].excess, s.queues[other].excess
    return excess > other_excess or (excess == other_excess and queue < other)


@kernel
def holder_of(s: Strict, allocation: int) -> int:
    return s.sim.inputs.tasks[s.sim.allocations[allocation].task].job


@kernel
def has_surplus(s: Strict, job: int) -> bool:
    return s.sim.jobs[job].pods > s.sim.inputs.jobs[job].minimum


@kernel
def is_later_candidate(s: Strict, job: int, than: int) -> bool:
    """Whether the search under way tries the running job, and does so after the other one."""
    head, spec = s.dry_run.head, s.sim.inputs.jobs[job]
    is_listed = s.queues[spec.queue].is_borrowing if head.owner == NONE else spec.queue == head.owner
    if not (is_listed and spec.preemptible and (head.whole_jobs or has_surplus(s, job))):
        return False
    return precedes(_key(s, job), job, _key(s, than), than)


@kernel
def _key(s: Strict, job: int) -> int:
    """The greatest goes first."""
    spec = s.sim.inputs.jobs[job]
    return -(s.borrowers.places[spec.queue] << PRIORITY_BITS) - spec.priority


@kernel
def list_later_jobs(s: Strict, first: int) -> None:
    """Lists the jobs on a candidate's node that come after its own, for `next_on_node`."""
    jobs, index = s.dry_run.later_jobs, s.sim.node_allocations[s.sim.allocations[first].node]
    while top(jobs) != NONE:
        discard(jobs, top(jobs))
    while index != NONE:
        job = holder_of(s, index)
        if is_later_candidate(s, job, holder_of(s, first)) and jobs.position[job] == 0:
            push(jobs, job, _key(s, job))
        index = s.sim.allocations[index].next_on_node


@kernel
def next_on_node(s: Strict, candidate: int) -> int:
    node = s.sim.allocations[candidate].node
    following = _first_on(s, s.sim.allocations[candidate].next, node)
    if following != NONE or top(s.dry_run.later_jobs) == NONE:
        return following
    return _first_on(s, s.sim.jobs[pop(s.dry_run.later_jobs)].allocations, node)


@kernel
def _first_on(s: Strict, allocation: int, node: int) -> int:
    while allocation != NONE and s.sim.allocations[allocation].node != node:
        allocation = s.sim.allocations[allocation].next
    return allocation
