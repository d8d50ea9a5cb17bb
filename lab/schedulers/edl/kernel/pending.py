"""The line of pending pods, in batches, oldest first."""

from lab.kernel.engine.node_index import next_fit
from lab.kernel.jit import NONE, kernel
from lab.kernel.queueing.backlog import (
    ROOT,
    add,
    begin_search,
    build_bounds,
    head_of,
    job_class_of,
    next_job_class,
    open_backlog,
    withdraw,
)
from lab.schedulers.edl.kernel.state import Edl


@kernel
def open_line(s: Edl) -> None:
    job_classes = s.sim.inputs.traces[s.sim.clock.trace].job_classes
    s.status.batches_used, s.status.free_batch, s.status.creations = 0, NONE, 0
    open_backlog(s.line, job_classes)
    build_bounds(s.sim, s.bounds, s.line.search.leaves)
    for branch in range(ROOT, 2 * s.line.search.leaves):
        s.bounds[branch].queue = NONE  # Kubernetes knows no capabilities


@kernel
def line_up(s: Edl, task: int, pods: int) -> None:
    """At the back. Those that are created on one occasion are in the order of their jobs and tasks."""
    index, pending = _new_batch(s), s.pending[task]
    batch = s.batches[index]
    batch.task, batch.pods, batch.newer = task, pods, NONE
    batch.older = pending.newest if pending.pods > 0 else NONE
    if batch.older != NONE:
        s.batches[batch.older].newer = index
    pending.pods, pending.newest = pending.pods + pods, index
    add(
        s.line,
        job_class_of(s.sim, s.sim.inputs.tasks[task].job_class),
        index,
        s.status.creations * len(s.pending) + task,
        0,
    )


@kernel
def _new_batch(s: Edl) -> int:
    index = s.status.free_batch
    if index != NONE:
        s.status.free_batch = s.batches[index].older
        return index
    if s.status.batches_used == len(s.batches):
        raise OverflowError("pods running at once")
    s.status.batches_used += 1
    return s.status.batches_used - 1


@kernel
def take_from_line(s: Edl, index: int, pods: int) -> None:
    batch = s.batches[index]
    pending = s.pending[batch.task]
    batch.pods, pending.pods = batch.pods - pods, pending.pods - pods
    if batch.pods > 0:
        return
    withdraw(s.line, job_class_of(s.sim, s.sim.inputs.tasks[batch.task].job_class), index)
    if batch.older != NONE:
        s.batches[batch.older].newer = batch.newer
    if batch.newer != NONE:
        s.batches[batch.newer].older = batch.older
    else:
        pending.newest = batch.older
    batch.older, s.status.free_batch = s.status.free_batch, index


@kernel
def oldest_that_fits(s: Edl) -> int:
    """The first batch of which a pod finds room, or NONE."""
    best = NONE
    begin_search(s.line)
    job_class = next_job_class(s.placer, s.line, s.bounds, best)
    while job_class != NONE:
        if next_fit(s.sim, s.sim.cluster, s.bounds[s.line.search.leaves + job_class].shape, 0) != NONE:
            best = head_of(s.line, job_class)
        job_class = next_job_class(s.placer, s.line, s.bounds, best)
    return best
