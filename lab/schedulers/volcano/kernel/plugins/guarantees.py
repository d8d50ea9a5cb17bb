"""The switch `unused_guarantees`, which no release has: a pod must leave room for what other queues are guaranteed."""

from lab.kernel.events import Reason
from lab.kernel.jit import NONE, Table, kernel
from lab.schedulers.volcano.kernel.session.refusals import deny_amount
from lab.schedulers.volcano.kernel.state import Volcano


@kernel
def is_within_guarantee(s: Volcano, queue: int, resource: int, asked: int) -> bool:
    """overcommit lets such a job pass, as jobs that wait outside the guarantee would otherwise use up its budget."""
    enqueued = max(s.proportion.enqueued[queue][resource], s.capacity.enqueued[queue][resource])
    taken = s.accounts.allocated[queue][resource] + s.accounts.inqueue[queue][resource] + enqueued
    return taken + asked <= s.written.guarantee[queue][resource]


@kernel
def leaves_guarantees(s: Volcano, queue: int, request: Table[int]) -> bool:
    for resource in range(len(request)):
        after = s.accounts.allocated[queue][resource] + request[resource]
        if request[resource] > 0 and after > s.written.guarantee[queue][resource]:
            _count_unused(s, resource)
            if not _fits_at_every_level(s, queue, resource, request[resource]):
                return False
    return True


@kernel
def _count_unused(s: Volcano, resource: int) -> None:
    """How much of each queue's guarantee, or of its children's, is not allocated."""
    unused = s.scratch.capabilities  # free once the session is open
    for queue in range(s.cycle.queues):
        unused[queue] = 0.0
    for index in range(s.cycle.queues - 1, -1, -1):
        queue = s.scratch.top_down[index]
        own = s.written.guarantee[queue][resource] - s.accounts.allocated[queue][resource]
        unused[queue] = max(unused[queue], float(own))
        if s.queues[queue].parent != NONE:
            unused[s.queues[queue].parent] += unused[queue]


@kernel
def _fits_at_every_level(s: Volcano, queue: int, resource: int, asked: int) -> bool:
    level, kept = queue, 0.0
    while level != NONE:
        parent, used = s.queues[level].parent, 0
        for sibling in range(s.cycle.queues):
            if s.queues[sibling].parent == parent:
                used += s.accounts.allocated[sibling][resource]
                kept += s.scratch.capabilities[sibling] if sibling != level else 0.0
        limit = float(s.accounts.total[resource]) if parent == NONE else s.written.capability[parent][resource]
        if kept > 0 and 0 < limit < used + kept + asked:
            return deny_amount(s, Reason.CEILING, queue, resource, asked, limit - used - kept)
        level = parent
    return True
