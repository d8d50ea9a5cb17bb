"""Keeps the lists of wants and of running jobs true, and each queue's standing."""

from math import inf

from lab.kernel.containers.treap import insert, remove
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.queueing.backlog import add, build_bounds, job_class_of, open_backlog, withdraw
from lab.schedulers.strict.kernel.guarantees import recount_idle
from lab.schedulers.strict.kernel.state import Strict


@kernel
def open_books(s: Strict) -> None:
    job_classes = s.sim.inputs.traces[s.sim.clock.trace].job_classes
    open_backlog(s.waiting, job_classes)
    open_backlog(s.growing, job_classes)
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
        add(s.waiting, job_class_of(sim, spec.job_class), spec.first_task, -spec.priority, 0)
    elif pods < spec.replicas:
        for task in range(spec.first_task, spec.end_task):
            if sim.task_pods[task] < sim.inputs.tasks[task].replicas:
                add(s.growing, job_class_of(sim, sim.inputs.tasks[task].job_class), task, -spec.priority, 0)
    if pods > 0 and spec.preemptible:
        insert(s.running, spec.queue, job, -spec.priority, 0)
        _count_surplus(s, job, 1)
    recount(s, spec.queue)


@kernel
def untrack(s: Strict, job: int) -> None:
    sim, spec, pods = s.sim, s.sim.inputs.jobs[job], s.sim.jobs[job].pods
    if pods < spec.minimum:
        withdraw(s.waiting, job_class_of(sim, spec.job_class), spec.first_task)
    elif pods < spec.replicas:
        for task in range(spec.first_task, spec.end_task):
            withdraw(s.growing, job_class_of(sim, sim.inputs.tasks[task].job_class), task)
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
