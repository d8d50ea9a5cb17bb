"""Times how long each queue uses all the GPUs that its capability allows, and what stands idle meanwhile."""

from lab.kernel.audit.state import Audit
from lab.kernel.inputs import GPU
from lab.kernel.jit import NONE, kernel


@kernel
def follow_caps(a: Audit, queue: int) -> None:
    """For a queue whose use or capability has changed, and those above it."""
    while queue != NONE:
        if a.queues[queue].is_capped != (0 < a.inputs.capability[a.queues[queue].spec][GPU] <= a.queue_use[queue][GPU]):
            _switch(a, queue)
        queue = a.queues[queue].parent


@kernel
def close_caps(a: Audit) -> None:
    for queue in range(a.inputs.traces[a.position.trace].queues):
        if a.queues[queue].is_capped:
            _switch(a, queue)


@kernel
def _switch(a: Audit, queue: int) -> None:
    book, free = a.queues[queue], a.trace_tallies[a.position.trace].free
    if book.is_capped:
        tally = a.queue_tallies[a.inputs.traces[a.position.trace].first_queue + queue]
        tally.capped += a.position.now - book.capped_at
        tally.free_while_capped += free - book.free_by_then
    book.is_capped, book.capped_at, book.free_by_then = not book.is_capped, a.position.now, free
