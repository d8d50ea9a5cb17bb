"""Keeps the lists of wants and of running jobs true, and each queue's standing."""

from math import inf

from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.schedulers.common.backlog import add, build_bounds, lane_of, open_backlog, withdraw
from lab.kernel.schedulers.common.lanes import insert, remove
from lab.kernel.schedulers.strict.guarantees import recount_idle
from lab.kernel.schedulers.strict.state import Strict


@kernel
def open_books(s: Strict) -> None:
    lanes = s.sim.inputs.traces[s.sim.clock.trace].lanes
    open_backlog(s.waiting, lanes)
    open_backlog(s.growing, lanes)
    build_bounds(s.sim, s.bounds, s.waiting.search.leaves)
    s.status.borrowers = s.status.elastic = 0
    for queue in range(s.sim.clock.queues):
        s.running.roots[queue] = NONE
        s.queues[queue].elastic, s.queues[queue].is_borrowing = 0, False


@kernel
def track(s: Strict, job: int) -> None:
    """Enters a job, in the order of priority and then age. Before its pods change, it must be untracked."""
    sim, spec, pods = s.sim, s.sim.inputs.jobs[job], s.sim.jobs[job].pods
    if pods < spec.minimum:
        add(s.waiting, lane_of(sim, spec.lane), spec.first_task, -spec.priority, 0)
    elif pods < spec.replicas:
        for task in range(spec.first_task, spec.end_task):
            if sim.task_pods[task] < sim.inputs.tasks[task].replicas:
                add(s.growing, lane_of(sim, sim.inputs.tasks[task].lane), task, -spec.priority, 0)
    if pods > 0 and spec.preemptible:
        insert(s.running, spec.queue, job, -spec.priority, 0)
        _count_surplus(s, job, 1)
    recount(s, spec.queue)


@kernel
def untrack(s: Strict, job: int) -> None:
    sim, spec, pods = s.sim, s.sim.inputs.jobs[job], s.sim.jobs[job].pods
    if pods < spec.minimum:
        withdraw(s.waiting, lane_of(sim, spec.lane), spec.first_task)
    elif pods < spec.replicas:
        for task in range(spec.first_task, spec.end_task):
            withdraw(s.growing, lane_of(sim, sim.inputs.tasks[task].lane), task)
    if pods > 0 and spec.preemptible:
        remove(s.running, spec.queue, job)
        _count_surplus(s, job, -1)


@kernel
def _count_surplus(s: Strict, job: int, sign: int) -> None:
    if s.sim.jobs[job].pods > s.sim.inputs.jobs[job].minimum:
        s.queues[s.sim.inputs.jobs[job].queue].elastic += sign
        s.status.elastic += sign


@kernel
def recount(s: Strict, queue: int) -> None:
    """For a queue whose use has changed, and those above it."""
    s.status.version += 1
    recount_idle(s, queue)
    while queue != NONE:
        _recount_standing(s, queue)
        queue = s.sim.queues[queue].parent


@kernel
def _recount_standing(s: Strict, queue: int) -> None:
    sim, book, share = s.sim, s.queues[queue], s.quotas.share[queue]
    usage, weight = sim.cluster.usage[queue], sim.inputs.queues[sim.queues[queue].spec].weight
    s.status.borrowers -= book.is_borrowing
    book.load, book.excess, book.is_borrowing = 0.0 if weight > 0 else inf, 0.0, False
    for resource in range(len(usage)):
        if weight > 0 and sim.total[resource] > 0 and sim.inputs.divisible[resource]:
            # One division, so that equal fractions give equal floats.
            book.load = max(book.load, usage[resource] / (float(sim.total[resource]) * weight))
        if share[resource] != NEVER and usage[resource] > share[resource]:
            book.excess, book.is_borrowing = max(book.excess, usage[resource] / max(share[resource], 1)), True
    s.status.borrowers += book.is_borrowing
