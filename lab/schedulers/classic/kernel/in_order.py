"""fifo and sjf: start jobs in order, and stop at the first that finds no room."""

from lab.kernel.jit import NONE, kernel
from lab.kernel.placement.gang import within_capability
from lab.kernel.queueing.backlog import begin_search, first_item, head_of, next_job_class
from lab.schedulers.classic.kernel.books import try_start
from lab.schedulers.classic.kernel.state import Classic


@kernel
def in_order_pass(s: Classic) -> int:
    """Returns the job at which it stopped, if any."""
    job = first_within_capability(s)
    while job != NONE and try_start(s, job):
        job = first_within_capability(s)
    return job


@kernel
def is_blocked(s: Classic, queue: int) -> bool:
    """A job over its queue's capability blocks that queue, and no other."""
    return not within_capability(s.placer, s.sim.cluster, head_of(s.by_queue, queue))


@kernel
def first_within_capability(s: Classic) -> int:
    best = first_item(s.by_queue)
    if best == NONE or not is_blocked(s, s.sim.inputs.jobs[best].queue):
        return best
    best = NONE
    begin_search(s.by_queue)
    queue = next_job_class(s.placer, s.by_queue, s.bounds, best)
    while queue != NONE:
        if not is_blocked(s, queue):
            best = head_of(s.by_queue, queue)
        queue = next_job_class(s.placer, s.by_queue, s.bounds, best)
    return best
