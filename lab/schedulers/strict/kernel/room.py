"""Fast paths for a search for victims: a count of the pods that have room, and a test for a hopeless node.

The count follows each eviction, so that a search for a large gang need not look for all its nodes again and again.
"""

from lab.kernel.engine.affinity import has_links
from lab.kernel.engine.cluster import account
from lab.kernel.engine.state import Allocation
from lab.kernel.jit import NONE, kernel
from lab.kernel.queueing.places import count_places, places_on
from lab.schedulers.strict.kernel.candidates import holder_of, is_later_candidate
from lab.schedulers.strict.kernel.failures import begin_range, drop_range, keep_range, narrow_range
from lab.schedulers.strict.kernel.pending import (
    end_of_tasks,
    fits,
    is_simple,
    missing_pods,
    queue_of,
    within_quotas,
)
from lab.schedulers.strict.kernel.state import Strict


@kernel
def begin_count(s: Strict, pending: int) -> None:
    """Counts the room for the task of which the request needs the most pods."""
    sim, count = s.sim, s.room.count
    if not sim.settings.fast_paths:
        return
    if is_simple(s, pending):
        count.shape, count.needed = sim.inputs.tasks[pending].shape, max(missing_pods(s, pending), 1)
    else:
        for task in range(pending, end_of_tasks(s, pending)):
            missing = sim.inputs.tasks[task].minimum - sim.task_pods[task]
            if missing > count.needed:
                count.shape, count.needed = sim.inputs.tasks[task].shape, missing
    if count.needed > 0:
        count.pods += count_places(s.placer, sim.cluster, count.shape, count.needed)
    if count.pods < count.needed and is_simple(s, pending) and not has_links(sim, pending):
        begin_range(s, pending, count.needed)


@kernel
def end_count(s: Strict) -> None:
    s.room.count.pods = s.room.count.needed = 0
    drop_range(s)


@kernel
def remember_failure(s: Strict) -> None:
    """Call this after the dry run is rolled back. The nodes that it left alone have had a say too."""
    sim, count = s.sim, s.room.count
    for node in range(sim.clock.nodes if s.failures.head.is_narrowing else 0):
        if _may_use(s, count.shape, node):
            narrow_range(s, sim.cluster.room[node], places_on(s.placer, sim.cluster, count.shape, count.needed, node))
    keep_range(s)


@kernel
def account_and_count(s: Strict, allocation: Allocation, sign: int) -> None:
    sim, count, node = s.sim, s.room.count, allocation.node
    if count.needed == 0 or not _may_use(s, count.shape, node):
        account(sim, sim.cluster, allocation, sign)
        return
    before = places_on(s.placer, sim.cluster, count.shape, count.needed, node)
    account(sim, sim.cluster, allocation, sign)
    after = places_on(s.placer, sim.cluster, count.shape, count.needed, node)
    count.pods += after - before
    if count.pods >= count.needed:
        drop_range(s)
    narrow_range(s, sim.cluster.room[node], after)


@kernel
def fits_by_count(s: Strict, pending: int) -> bool:
    """The same as `fits`."""
    count = s.room.count
    if count.pods < count.needed:
        return False
    if count.needed > 0 and is_simple(s, pending) and not has_links(s.sim, pending):
        return within_quotas(s, queue_of(s, pending), count.shape, count.needed)
    return fits(s, pending)


@kernel
def may_gain_room(s: Strict, pending: int, first: int) -> bool:
    """Whether a candidate's node could take one more pod, with it and all the later candidates there evicted."""
    sim = s.sim
    if not sim.settings.fast_paths:
        return True
    for task in range(pending, end_of_tasks(s, pending)):
        shape = sim.inputs.tasks[task].shape
        if _may_use(s, shape, sim.allocations[first].node) and (has_links(sim, task) or _frees_enough(s, task, first)):
            return True
    return False


@kernel
def _frees_enough(s: Strict, task: int, first: int) -> bool:
    sim, free, node, spec = s.sim, s.room.free, s.sim.allocations[first].node, s.sim.inputs.tasks[task]
    for resource in range(len(free)):
        free[resource] = sim.cluster.free[node][resource]
    index, own = sim.node_allocations[node], holder_of(s, first)
    while index != NONE:
        allocation, job = sim.allocations[index], holder_of(s, index)
        if s.dry_run.evicted_by[index] == 0 and (job == own or is_later_candidate(s, job, own)):
            held = sim.requests[sim.inputs.tasks[allocation.task].shape]
            for resource in range(len(free)):
                free[resource] += allocation.pods * held[resource]
        index = allocation.next_on_node
    pods, request = places_on(s.placer, sim.cluster, spec.shape, spec.replicas, node), sim.requests[spec.shape]
    for resource in range(len(free)):
        if (pods + 1) * request[resource] > max(free[resource], 0):
            narrow_range(s, free, pods)
            return False
    return pods < spec.replicas


@kernel
def _may_use(s: Strict, shape: int, node: int) -> bool:
    return s.sim.inputs.allowed[s.sim.constraints[shape]][s.sim.cluster.nodes[node].profile]
