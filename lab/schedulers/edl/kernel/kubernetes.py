"""Plain Kubernetes: it keeps each task at its wanted count, and places pending pods one by one."""

from lab.kernel.engine.allocations import job_on
from lab.kernel.engine.cluster import GIVE, TAKE
from lab.kernel.engine.operations import start, stop, stop_allocation
from lab.kernel.events import Reason
from lab.kernel.jit import NONE, kernel
from lab.kernel.placement.pods import place_pods
from lab.schedulers.edl.kernel.accounts import book_node, book_nodes, book_requests
from lab.schedulers.edl.kernel.books import track, trainer_of, untrack
from lab.schedulers.edl.kernel.pending import line_up, oldest_that_fits, take_from_line
from lab.schedulers.edl.kernel.state import Edl


@kernel
def place_pending_pods(s: Edl) -> None:
    sim, index = s.sim, oldest_that_fits(s)
    while index != NONE:
        task = s.batches[index].task
        job, s.placer.placement.pods_planned = sim.inputs.tasks[task].job, 0
        untrack(s, job)
        plan = place_pods(s.placer, sim.cluster, NONE, task, s.batches[index].pods)
        take_from_line(s, index, s.placer.placement.pods_planned)
        book_nodes(s, plan, TAKE)
        start(sim, job, plan, Reason.NO_REASON)
        sim.cluster.head.plans += 1
        track(s, job)
        index = oldest_that_fits(s)


@kernel
def reconcile(s: Edl, job: int) -> None:
    """Creates the pods that the job lacks, and deletes the trainers that it has too many."""
    sim, trainer = s.sim, trainer_of(s, job)
    for task in range(sim.inputs.jobs[job].first_task, trainer + 1):
        wanted = s.scales[job].wanted if task == trainer else sim.inputs.tasks[task].replicas
        missing = wanted - sim.task_pods[task] - s.pending[task].pods
        book_requests(s, task, missing)
        if missing > 0:
            line_up(s, task, missing)
        for _ in range(-missing - _delete_pending(s, task, -missing)):
            _stop_newest(s, job, task)


@kernel
def _delete_pending(s: Edl, task: int, most: int) -> int:
    """The newest first. Returns how many."""
    deleted, pending = 0, s.pending[task]
    while deleted < most and pending.pods > 0:
        pods = min(most - deleted, s.batches[pending.newest].pods)
        take_from_line(s, pending.newest, pods)
        deleted += pods
    return deleted


@kernel
def _stop_newest(s: Edl, job: int, task: int) -> None:
    index = s.sim.jobs[job].allocations
    while s.sim.allocations[index].task != task:
        index = s.sim.allocations[index].next
    book_node(s, s.sim.allocations[index], GIVE)
    stop_allocation(s.sim, job, index, Reason.SCALED_DOWN, NONE)


@kernel
def retire(s: Edl, job: int, _reason: int) -> None:
    """Before the engine ends the job."""
    untrack(s, job)
    book_nodes(s, s.sim.jobs[job].allocations, GIVE)
    for task in range(s.sim.inputs.jobs[job].first_task, s.sim.inputs.jobs[job].end_task):
        book_requests(s, task, -s.sim.task_pods[task] - _delete_pending(s, task, s.pending[task].pods))


@kernel
def lose_node(s: Edl, node: int) -> None:
    """Its pods are replaced by pending ones."""
    sim, index = s.sim, s.sim.node_allocations[node]
    s.status.creations += 1
    while index != NONE:
        allocation = sim.allocations[index]
        book_node(s, allocation, GIVE)
        book_requests(s, allocation.task, -allocation.pods)
        index = allocation.next_on_node
    while job_on(sim, node) != NONE:
        job = job_on(sim, node)
        untrack(s, job)
        stop(sim, job, node, Reason.NODE_REMOVED, NONE)
        reconcile(s, job)
        track(s, job)
