"""Keeps room for jobs that wait for terminating pods, under the lab's own preemptive policies.

Such a policy decides as if the terminating pods had gone (`look_ahead`), so it evicts no more than it would without a
grace. While any is left, a plan does not start but is *nominated*: it keeps its room and its queue's quota, and starts
once that room is really free, or other room is.
"""

from collections.abc import Callable
from typing import TypeVar

from lab.kernel.engine.affinity import may_join
from lab.kernel.engine.allocations import drop_plan, release, reversed_list
from lab.kernel.engine.cluster import GIVE, TAKE, account_all, account_room
from lab.kernel.engine.resource_quotas import pods_within_limits
from lab.kernel.engine.state import Allocation, Sim
from lab.kernel.engine.termination import is_terminating
from lab.kernel.engine.watch import WaitReason, record_refusal
from lab.kernel.events import Stage
from lab.kernel.inputs import GPU, Sizes
from lab.kernel.jit import NONE, Grid, Int32, Record, State, Table, kernel
from lab.kernel.placement.pods import place_pods
from lab.kernel.placement.state import Placer

Scheduler = TypeVar("Scheduler")
EVERY_JOB = -2


class NominationsHead(Record):
    count: int


class Nominations(State):
    """A trace ends only after its last exit, by when none is left."""

    head: NominationsHead
    plans: Table[Int32]  # the oldest first
    task_pods: Table[Int32]
    usage: Grid[int]  # by queue and resource: the part of `Cluster.usage` that is only nominated


def new_nominations(sim: Sim) -> Nominations:
    sizes, graces = Sizes.of(sim.inputs), len(sim.inputs.arrays["graces"])
    plans = len(sim.arrays["allocations"]) if graces else 0
    return Nominations(plans=plans, task_pods=graces, usage=(sizes.queues, sizes.resources))


@kernel
def must_wait(sim: Sim) -> bool:
    """Whether a plan that is made now must be nominated."""
    return sim.termination.head.is_looking_ahead and is_terminating(sim)


@kernel
def nominate(sim: Sim, n: Nominations, plan: int) -> None:
    n.plans[n.head.count] = plan
    n.head.count += 1
    _count(sim, n, plan, 1)


@kernel
def nominated_pods(n: Nominations, task: int) -> int:
    return n.task_pods[task] if n.head.count > 0 else 0


@kernel
def is_nominated(sim: Sim, n: Nominations, job: int) -> bool:
    if n.head.count > 0:
        for task in range(sim.inputs.jobs[job].first_task, sim.inputs.jobs[job].end_task):
            if n.task_pods[task] > 0:
                return True
    return False


@kernel
def nominee(sim: Sim, plan: int) -> int:
    return sim.inputs.tasks[sim.allocations[plan].task].job


@kernel
def withdraw_nominations(
    sim: Sim, n: Nominations, job: int, s: Scheduler, on_withdrawn: Callable[[Scheduler, int], None]
) -> None:
    """Gives up the room of one job, or of EVERY_JOB. `on_withdrawn` gets the job of each plan."""
    for index in range(n.head.count):
        plan = n.plans[index]
        if job == EVERY_JOB or job == nominee(sim, plan):
            own, n.plans[index] = nominee(sim, plan), NONE
            _count(sim, n, plan, -1)
            _forget_idle(sim, plan)
            drop_plan(sim, sim.cluster, plan)
            on_withdrawn(s, own)
    _close_gaps(n)


@kernel
def start_nominees(
    placer: Placer,
    n: Nominations,
    s: Scheduler,
    on_ready: Callable[[Scheduler, int], None],
    on_withdrawn: Callable[[Scheduler, int], None],
) -> bool:
    """Hands each plan whose room is free to `on_ready`, which must start it. Returns whether any has left the list.

    A plan that cannot start though all pods have exited, as when the peers that it needs have gone, is withdrawn.
    """
    sim, before, has_moved = placer.sim, n.head.count, True
    for may_move in (True, False):
        if has_moved and n.head.count > 0:
            _start_where_free(sim, n, s, on_ready)
            has_moved = may_move and _move_to_free_room(placer, n)
    if n.head.count > 0 and not is_terminating(sim):
        withdraw_nominations(sim, n, EVERY_JOB, s, on_withdrawn)
    return n.head.count < before


@kernel
def _start_where_free(sim: Sim, n: Nominations, s: Scheduler, on_ready: Callable[[Scheduler, int], None]) -> None:
    """All plans fit together in the end, so none need heed another here."""
    for index in range(n.head.count):
        _account_rooms(sim, n.plans[index], NONE, GIVE)
        _forget_idle(sim, n.plans[index])
    for index in range(n.head.count):
        plan = n.plans[index]
        if _take_if_free(sim, plan):
            n.plans[index] = NONE
            _count(sim, n, plan, -1)
            on_ready(s, plan)
    _close_gaps(n)
    for index in range(n.head.count):
        _account_rooms(sim, n.plans[index], NONE, TAKE)


@kernel
def _take_if_free(sim: Sim, plan: int) -> bool:
    """Takes the plan's room in the order in which it was planned, or none of it."""
    first = reversed_list(sim, plan)
    index, is_free = first, True
    while index != NONE and is_free:
        allocation, shape = sim.allocations[index], sim.inputs.tasks[sim.allocations[index].task].shape
        is_free = may_join(sim, sim.cluster, allocation.task, allocation.node)
        is_free &= pods_within_limits(sim, sim.cluster.limit_usage, shape, allocation.pods) == allocation.pods
        account_room(sim, sim.cluster, allocation, TAKE)
        index, is_free = allocation.next, is_free and not _overfills(sim, allocation)
    if not is_free:
        _account_rooms(sim, first, index, GIVE)
    reversed_list(sim, first)
    return is_free


@kernel
def _overfills(sim: Sim, allocation: Allocation) -> bool:
    cluster, request = sim.cluster, sim.requests[sim.inputs.tasks[allocation.task].shape]
    for resource in range(len(request)):
        if request[resource] > 0 and cluster.free[allocation.node][resource] < 0:
            return True
    if allocation.shared_device != NONE and cluster.device_free[allocation.shared_device] < 0:
        return True
    return request[GPU] > 0 and cluster.nodes[allocation.node].idle < 0


@kernel
def _move_to_free_room(placer: Placer, n: Nominations) -> bool:
    """Moves each plan whose pods all fit beside the terminating pods and the other plans."""
    sim, has_moved = placer.sim, False
    for index in range(n.head.count):
        old = n.plans[index]
        account_all(sim, sim.cluster, old, GIVE)
        new = _place_again(placer, old)
        if new == NONE:
            account_all(sim, sim.cluster, old, TAKE)
            continue
        n.plans[index], has_moved = new, True
        while old != NONE:
            following = sim.allocations[old].next
            release(sim, old)
            old = following
    return has_moved


@kernel
def _place_again(placer: Placer, old: int) -> int:
    """A new plan for the same pods, or NONE."""
    sim, plan, wanted = placer.sim, NONE, 0
    first = reversed_list(sim, old)
    index, placer.placement.pods_planned = first, 0
    while index != NONE:
        allocation = sim.allocations[index]
        index, wanted = allocation.next, wanted + allocation.pods
        if index == NONE or sim.allocations[index].task != allocation.task:
            plan = place_pods(placer, sim.cluster, plan, allocation.task, wanted - placer.placement.pods_planned)
            if placer.placement.pods_planned < wanted:
                drop_plan(sim, sim.cluster, plan)
                index = plan = NONE
    reversed_list(sim, first)
    return plan


@kernel
def _account_rooms(sim: Sim, index: int, end: int, sign: int) -> None:
    while index != end:
        account_room(sim, sim.cluster, sim.allocations[index], sign)
        index = sim.allocations[index].next


@kernel
def _forget_idle(sim: Sim, index: int) -> None:
    """A plan may have kept a device for sharing that the search for idle ones has since passed."""
    while index != NONE:
        sim.lowest_idle[sim.allocations[index].node] = 0
        index = sim.allocations[index].next


@kernel
def _count(sim: Sim, n: Nominations, index: int, sign: int) -> None:
    while index != NONE:
        allocation, queue = sim.allocations[index], sim.inputs.jobs[nominee(sim, index)].queue
        request = sim.requests[sim.inputs.tasks[allocation.task].shape]
        n.task_pods[allocation.task] += sign * allocation.pods
        while queue != NONE:
            for resource in range(len(request)):
                n.usage[queue][resource] += sign * allocation.pods * request[resource]
            queue = sim.queues[queue].parent
        index = allocation.next


@kernel
def _close_gaps(n: Nominations) -> None:
    count, n.head.count = n.head.count, 0
    for index in range(count):
        n.plans[n.head.count] = n.plans[index]
        n.head.count += n.plans[index] != NONE


@kernel
def diagnose_nomination(sim: Sim, n: Nominations, job: int) -> bool:
    """Records each node on which the watched job has room kept. Returns whether there is any."""
    for place in range(n.head.count):
        index = n.plans[place] if nominee(sim, n.plans[place]) == job else NONE
        while index != NONE:
            row = record_refusal(sim.watch, Stage.PLACEMENT, WaitReason.NOMINATED, NONE, NONE)
            row.task, row.used = sim.allocations[index].task, sim.allocations[index].node
            index = sim.allocations[index].next
    return is_nominated(sim, n, job)
