"""Plain Kubernetes: it keeps each task at its wanted count, and places pending pods one by one, oldest first."""

from lab.kernel.containers.heap import precedes
from lab.kernel.engine.affinity import speaks_for_class
from lab.kernel.engine.cluster import GIVE, TAKE
from lab.kernel.engine.constraints import constraint_of
from lab.kernel.engine.node_changes import job_to_leave, must_leave, stop_leaving
from lab.kernel.engine.node_index import has_node, next_fit
from lab.kernel.engine.operations import start, stop_allocation
from lab.kernel.engine.pod_creation import create_pods, refused_pods, want_no_pods, want_pods
from lab.kernel.engine.state import Sim
from lab.kernel.events import Reason
from lab.kernel.inputs import Change
from lab.kernel.jit import NONE, kernel
from lab.kernel.placement.pods import place_pods
from lab.kernel.queueing.backlog import (
    Backlog,
    add,
    begin_search,
    head_of,
    job_class_of,
    key_of,
    next_in_class,
    next_job_class_where,
    open_backlog,
    withdraw,
)
from lab.schedulers.edl.kernel.accounting import add_requests, charge_node, charge_nodes, track, trainer_of, untrack
from lab.schedulers.edl.kernel.state import Edl


@kernel
def place_pending_pods(s: Edl) -> None:
    create_pods(s.sim, s, _add_created)
    sim, index = s.sim, _oldest_that_fits(s)
    while index != NONE:
        task = s.batches[index].task
        job, s.placer.placement.pods_planned = sim.inputs.tasks[task].job, 0
        untrack(s, job)
        plan = place_pods(s.placer, sim.cluster, NONE, task, s.batches[index].pods)
        _remove_pending(s, index, s.placer.placement.pods_planned)
        charge_nodes(s, plan, TAKE)
        start(sim, job, plan, Reason.NO_REASON)
        sim.cluster.head.plans += 1
        track(s, job)
        index = _oldest_that_fits(s)


@kernel
def _add_created(s: Edl, task: int) -> None:
    job = s.sim.inputs.tasks[task].job
    untrack(s, job)
    reconcile(s, job)
    track(s, job)


@kernel
def reconcile(s: Edl, job: int) -> None:
    """Creates the pods that the job lacks, and deletes the trainers that it has too many."""
    sim, trainer = s.sim, trainer_of(s, job)
    for task in range(sim.inputs.jobs[job].first_task, trainer + 1):
        wanted = s.scales[job].wanted if task == trainer else sim.inputs.tasks[task].replicas
        want_pods(sim, task, wanted)
        missing = wanted - refused_pods(sim, task) - sim.task_pods[task] - s.pending[task].pods
        add_requests(s, task, missing)
        if missing > 0:
            _add_pending(s, task, missing)
        elif missing < 0:
            deleted = _delete_pending(s, task, -missing)
            for _ in range(-missing - deleted):
                _stop_newest(s, job, task)


@kernel
def _delete_pending(s: Edl, task: int, most: int) -> int:
    """Deletes up to `most` pending pods, the newest first, and returns how many."""
    deleted, pending = 0, s.pending[task]
    while deleted < most and pending.pods > 0:
        pods = min(most - deleted, s.batches[pending.newest].pods)
        _remove_pending(s, pending.newest, pods)
        deleted += pods
    return deleted


@kernel
def _stop_newest(s: Edl, job: int, task: int) -> None:
    index = s.sim.jobs[job].allocations
    while s.sim.allocations[index].task != task:
        index = s.sim.allocations[index].next
    charge_node(s, s.sim.allocations[index], GIVE)
    stop_allocation(s.sim, job, index, Reason.SCALED_DOWN, NONE)


@kernel
def retire(s: Edl, job: int, _reason: int) -> None:
    """Releases what a job holds, just before the engine ends it."""
    untrack(s, job)
    charge_nodes(s, s.sim.jobs[job].allocations, GIVE)
    want_no_pods(s.sim, job)
    for task in range(s.sim.inputs.jobs[job].first_task, s.sim.inputs.jobs[job].end_task):
        add_requests(s, task, -s.sim.task_pods[task] - _delete_pending(s, task, s.pending[task].pods))


@kernel
def lose_pods(s: Edl, change: Change) -> None:
    """Replaces the pods that must leave a node with pending ones."""
    sim, index = s.sim, s.sim.node_allocations[change.target]
    s.status.creations += 1
    while index != NONE:
        allocation = sim.allocations[index]
        if must_leave(sim, change, constraint_of(sim, allocation.task)):
            charge_node(s, allocation, GIVE)
            add_requests(s, allocation.task, -allocation.pods)
        index = allocation.next_on_node
    while job_to_leave(sim, change) != NONE:
        job = job_to_leave(sim, change)
        untrack(s, job)
        stop_leaving(sim, job, change)
        reconcile(s, job)
        track(s, job)


@kernel
def open_pending(s: Edl) -> None:
    s.status.batches_used, s.status.free_batch, s.status.creations = 0, NONE, 0
    open_backlog(s.backlog)


@kernel
def _add_pending(s: Edl, task: int, pods: int) -> None:
    """Adds a batch at the back. Batches that are created together are in the order of their jobs and tasks."""
    index, pending = _new_batch(s), s.pending[task]
    batch = s.batches[index]
    batch.task, batch.pods, batch.newer = task, pods, NONE
    batch.older = pending.newest if pending.pods > 0 else NONE
    if batch.older != NONE:
        s.batches[batch.older].newer = index
    pending.pods, pending.newest = pending.pods + pods, index
    add(
        s.backlog,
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
def _remove_pending(s: Edl, index: int, pods: int) -> None:
    batch = s.batches[index]
    pending = s.pending[batch.task]
    batch.pods, pending.pods = batch.pods - pods, pending.pods - pods
    if batch.pods > 0:
        return
    withdraw(s.backlog, job_class_of(s.sim, s.sim.inputs.tasks[batch.task].job_class), index)
    if batch.older != NONE:
        s.batches[batch.older].newer = batch.newer
    if batch.newer != NONE:
        s.batches[batch.newer].older = batch.older
    else:
        pending.newest = batch.older
    batch.older, s.status.free_batch = s.status.free_batch, index


@kernel
def _oldest_that_fits(s: Edl) -> int:
    """The first batch of which a pod finds room, or NONE."""
    best = NONE
    begin_search(s.backlog)
    job_class = next_job_class_where(s.backlog, best, s.sim, _may_fit)
    while job_class != NONE:
        best = _oldest_of_class(s, job_class, best)
        job_class = next_job_class_where(s.backlog, best, s.sim, _may_fit)
    return best


@kernel
def _may_fit(sim: Sim, backlog: Backlog, branch: int) -> bool:
    """Kubernetes knows no capabilities, so only the nodes count."""
    return not sim.settings.fast_paths or next_fit(sim, sim.cluster, backlog.tree.branches[branch].shape, 0) != NONE


@kernel
def _oldest_of_class(s: Edl, job_class: int, best: int) -> int:
    """The class's first batch of which a pod finds room, if it comes before `best`. Otherwise `best`."""
    backlog, index = s.backlog, head_of(s.backlog, job_class)
    while index != NONE and (best == NONE or precedes(key_of(backlog, index), index, key_of(backlog, best), best)):
        if has_node(s.sim, s.sim.cluster, s.batches[index].task):
            return index
        if speaks_for_class(s.sim, s.batches[index].task):
            break
        index = next_in_class(backlog, job_class, index)
    return best
