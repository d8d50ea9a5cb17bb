"""Keeps the backlogs, the running jobs, and each queue's usage and idle guarantees up to date."""

from math import inf

from lab.kernel.containers.treap import insert, remove
from lab.kernel.engine.affinity import has_links
from lab.kernel.engine.cluster import GIVE, TAKE, account_all
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.placement.gang import is_uniform
from lab.kernel.queueing.backlog import add, job_class_of, open_backlog, withdraw
from lab.kernel.queueing.nominations import is_nominated, nominated_pods, nominee, withdraw_nominations
from lab.kernel.queueing.vacated_nodes import vacate_any, vacate_nodes_of
from lab.schedulers.strict.kernel.queue_order import list_queue, open_order
from lab.schedulers.strict.kernel.state import RequestKind, Requests, Strict


@kernel
def open_accounting(s: Strict) -> None:
    _open_requests(s.waiting)
    _open_requests(s.growing)
    open_order(s.borrowers)
    s.status.borrowers = s.status.elastic = 0
    for queue in range(s.sim.clock.queues):
        s.running.roots[queue] = s.with_surplus.roots[queue] = NONE
        s.queues[queue].is_borrowing = False


@kernel
def _open_requests(requests: Requests) -> None:
    open_backlog(requests.backlog)
    open_order(requests.queues)


@kernel
def track(s: Strict, job: int) -> None:
    """Call `untrack` before a job's pods change, and this afterwards."""
    list_job(s, job)
    recount(s, s.sim.inputs.jobs[job].queue)


@kernel
def list_job(s: Strict, job: int) -> None:
    """Adds a job to the lists, in the order of priority and then age."""
    sim, spec, pods = s.sim, s.sim.inputs.jobs[job], s.sim.jobs[job].pods
    if pods < spec.minimum:
        if not is_nominated(sim, s.nominations, job):
            _add_request(s, s.waiting, job, spec.job_class, spec.first_task)
    elif pods < spec.replicas:
        for task in range(spec.first_task, spec.end_task):
            if sim.task_pods[task] + nominated_pods(s.nominations, task) < sim.inputs.tasks[task].replicas:
                _add_request(s, s.growing, job, sim.inputs.tasks[task].job_class, task)
    if pods > 0 and spec.preemptible:
        insert(s.running, spec.queue, job, -spec.priority, 0)
        if pods > spec.minimum:
            insert(s.with_surplus, spec.queue, job, -spec.priority, 0)
            s.status.elastic += 1


@kernel
def _add_request(s: Strict, requests: Requests, job: int, job_class: int, pending: int) -> None:
    spec, kind = s.sim.inputs.jobs[job], int(RequestKind.MIXED)
    if is_uniform(s.placer, job) or not (s.sim.jobs[job].pods < spec.minimum or has_links(s.sim, pending)):
        kind = int(RequestKind.UNIFORM) if spec.preempts else int(RequestKind.NEVER_PREEMPTS)
    add(requests.backlog, job_class_of(s.sim, job_class), pending, -spec.priority, kind)
    list_queue(requests.queues, spec.queue)
    requests.had_room[spec.queue] = True


@kernel
def untrack(s: Strict, job: int) -> None:
    sim, spec, pods = s.sim, s.sim.inputs.jobs[job], s.sim.jobs[job].pods
    vacate_nodes_of(sim, s.vacated, job)
    if pods < spec.minimum:
        withdraw(s.waiting.backlog, job_class_of(sim, spec.job_class), spec.first_task)
    elif pods < spec.replicas:
        for task in range(spec.first_task, spec.end_task):
            withdraw(s.growing.backlog, job_class_of(sim, sim.inputs.tasks[task].job_class), task)
    if pods > 0 and spec.preemptible:
        remove(s.running, spec.queue, job)
        if pods > spec.minimum:
            remove(s.with_surplus, spec.queue, job)
            s.status.elastic -= 1


@kernel
def retrack(s: Strict, job: int) -> None:
    untrack(s, job)
    track(s, job)


@kernel
def give_up_room(s: Strict, job: int) -> None:
    """Withdraws the nominations of a job, or of EVERY_JOB."""
    if s.nominations.head.count > 0:
        vacate_any(s.vacated)
        withdraw_nominations(s.sim, s.nominations, job, s, retrack)


@kernel
def recount(s: Strict, queue: int) -> None:
    """Updates a queue whose usage has changed, and its ancestors."""
    recount_idle(s, queue)
    while queue != NONE:
        _recount_usage(s, queue)
        queue = s.sim.queues[queue].parent


@kernel
def _recount_usage(s: Strict, queue: int) -> None:
    sim, state, share = s.sim, s.queues[queue], s.quotas.share[queue]
    usage, weight = sim.cluster.usage[queue], sim.inputs.queues[sim.queues[queue].spec].weight
    s.status.borrowers -= state.is_borrowing
    state.load, state.excess, state.is_borrowing = 0.0 if weight > 0 else inf, 0.0, False
    for resource in range(len(usage)):
        if weight > 0 and sim.total[resource] > 0 and sim.inputs.divisible[resource]:
            # One division, so that equal fractions give equal floats.
            state.load = max(state.load, usage[resource] / (float(sim.total[resource]) * weight))
        if share[resource] != NEVER and usage[resource] > share[resource]:
            state.excess, state.is_borrowing = max(state.excess, usage[resource] / max(share[resource], 1)), True
    if state.is_borrowing:
        s.status.borrowers += 1
        list_queue(s.borrowers, queue)


@kernel
def row_of(s: Strict, queue: int) -> int:
    return len(s.queues) if queue == NONE else queue


@kernel
def recount_idle(s: Strict, queue: int) -> None:
    """Updates the idle guarantees of a queue whose usage has changed, and of its ancestors."""
    sim, quotas = s.sim, s.quotas
    while queue != NONE and s.status.has_guarantees:
        guarantee, parent = sim.inputs.guarantee[sim.queues[queue].spec], sim.queues[queue].parent
        for resource in range(len(guarantee)):
            used = sim.cluster.usage[queue][resource]
            idle = max(guarantee[resource] - used, quotas.idle_below[queue][resource])
            quotas.idle_below[row_of(s, parent)][resource] += idle - quotas.idle[queue][resource]
            if parent == NONE:
                quotas.used[row_of(s, NONE)][resource] += used - quotas.used[queue][resource]
            quotas.idle[queue][resource], quotas.used[queue][resource] = idle, used
        queue = parent


@kernel
def protect_guarantees(s: Strict) -> None:
    """Withdraws the nominations, the latest first, that would now take what is guaranteed to other queues."""
    index = s.nominations.head.count - 1
    while index >= 0 and _is_overfull(s):
        if _takes_guarantee(s, s.nominations.plans[index]):
            give_up_room(s, nominee(s.sim, s.nominations.plans[index]))
        index = min(index, s.nominations.head.count) - 1


@kernel
def _takes_guarantee(s: Strict, plan: int) -> bool:
    sim, queue = s.sim, s.sim.inputs.jobs[nominee(s.sim, plan)].queue
    account_all(sim, sim.cluster, plan, GIVE)
    recount_idle(s, queue)
    set_ceiling(s, queue)
    account_all(sim, sim.cluster, plan, TAKE)
    recount_idle(s, queue)
    for resource in range(len(sim.total)):
        if sim.cluster.usage[queue][resource] > s.placer.ceiling[resource]:
            return True
    return False


@kernel
def _is_overfull(s: Strict) -> bool:
    """Whether what is used or nominated leaves too little for the idle guarantees, as after a snapshot or an edit."""
    root = row_of(s, NONE)
    for resource in range(len(s.sim.total) if s.status.has_guarantees else 0):
        idle = s.quotas.idle_below[root][resource]
        if idle > 0 and s.quotas.used[root][resource] + idle > s.sim.total[resource]:
            return True
    return False


@kernel
def set_ceiling(s: Strict, queue: int) -> None:
    """Tells the placers how much the queue may use without taking what is guaranteed to other queues."""
    for resource in range(len(s.sim.total)):
        ceiling = NEVER
        if s.status.has_guarantees:
            ceiling = min(s.sim.cluster.usage[queue][resource] + _headroom(s, queue, resource), NEVER)
        s.placer.ceiling[resource] = s.first_fit.ceiling[resource] = ceiling


@kernel
def _headroom(s: Strict, level: int, resource: int) -> int:
    """The least, over all levels, of the queue's and its ancestors' idle guarantees plus what nobody is guaranteed."""
    quotas, own, headroom = s.quotas, 0, NEVER
    while True:
        row = row_of(s, level)
        has = s.sim.total[resource] if level == NONE else s.sim.inputs.capability[s.sim.queues[level].spec][resource]
        idle = quotas.idle_below[row][resource]
        is_owed = idle > own or s.nominations.head.count > 0  # a nominee's guarantee is not yet in use
        if is_owed and quotas.promised[row][resource] <= has:
            headroom = min(headroom, own + max(has - quotas.used[row][resource] - idle, 0))
        if level == NONE:
            return headroom
        own += quotas.idle[row][resource] - idle
        level = s.sim.queues[level].parent
