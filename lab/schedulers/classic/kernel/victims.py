"""Fast path for srtf and las: a dry run that evicts only on the nodes where that can help.

The plain dry run evicts from the end of the order until a job has room, and then restores whom it can. A job on a node
that gets no room for a pod changes no placement, and is always restored. So it is left alone here.
"""

from lab.kernel.containers.heap import discard, pop, push, top, top_key
from lab.kernel.engine.cluster import GIVE, account_all, pods_allowed
from lab.kernel.jit import NONE, kernel
from lab.kernel.placement.gang import is_uniform
from lab.kernel.placement.state import Rule
from lab.kernel.queueing.places import account_places, count_places
from lab.schedulers.classic.kernel.dry_run import restore_all, try_restore
from lab.schedulers.classic.kernel.state import Classic
from lab.schedulers.classic.kernel.victim_index import (
    as_running,
    best_node,
    hide,
    is_usable,
    is_victim,
    may_fit,
    most_places,
    refresh,
)


@kernel
def only_nodes_matter(s: Classic, job: int, pods: int) -> bool:
    """Whether a victim can matter to so many pods of the job only by the room that it leaves on a node.

    A hook's score may read the usage of a queue. Where a node or a quota is overfull, a restored job may not fit.
    """
    sim, spec, shape = s.sim, s.sim.inputs.jobs[job], _shape_of(s, job)
    is_plain = len(sim.inputs.links) == 0 and s.placer.placement.rule != Rule.HOOKED
    if not (is_plain and is_usable(s) and is_uniform(s.placer, job)) or s.preemption.index.head.may_be_overfull:
        return False
    return pods_allowed(sim, sim.cluster, spec.queue, shape, pods) == pods


@kernel
def cannot_make_room(s: Classic, job: int, key: int) -> bool:
    """Whether the nodes would lack room for a waiting job, even with all later jobs evicted."""
    if not is_usable(s):
        return False
    refresh(s)
    job_class = s.sim.inputs.job_classes[s.sim.inputs.jobs[job].job_class]
    return not may_fit(s, job_class.shape, job_class.minimum, key, job)


@kernel
def dry_evict_for_room(s: Classic, job: int, key: int) -> bool:
    """Frees room until the job's minimum fits, and returns whether it does. The index must be fresh."""
    sim, candidates = s.sim, s.preemption.candidates
    shape, pods = _shape_of(s, job), sim.inputs.jobs[job].minimum
    places = count_places(s.placer, sim.cluster, shape, pods)
    while places < pods:
        node = best_node(s, shape, as_running(s, key) if top(candidates) == NONE else top_key(candidates))
        if node != NONE:
            hide(s.preemption.index, node)
            _add_candidates(s, node, key, job)
        elif top(candidates) != NONE:
            places += account_places(s.placer, sim.cluster, shape, pods, _take_candidate(s), GIVE)
        else:
            break
    _drop_candidates(s)
    if places < pods:
        restore_all(s)  # the pass takes a failed dry run to have evicted all later jobs, or none
    return places >= pods


@kernel
def dry_evict_to_restore(s: Classic, job: int, key: int) -> bool:
    """Frees room on a displaced job's nodes until it can be restored, and returns whether it has been."""
    index = s.sim.jobs[job].allocations
    while index != NONE:
        if s.preemption.contested_at[s.sim.allocations[index].node] == s.counters.passes:
            _add_candidates(s, s.sim.allocations[index].node, key, job)
        index = s.sim.allocations[index].next
    is_restored = try_restore(s, job)
    while not is_restored and top(s.preemption.candidates) != NONE:
        account_all(s.sim, s.sim.cluster, _take_candidate(s), GIVE)
        is_restored = try_restore(s, job)
    _drop_candidates(s)
    return is_restored


@kernel
def has_lost_its_place(s: Classic, job: int, key: int) -> bool:
    """Whether one of a displaced job's nodes would lack room for it, even with all later jobs evicted."""
    index = s.sim.jobs[job].allocations if is_usable(s) else NONE
    while index != NONE:
        allocation = s.sim.allocations[index]
        node, shape = allocation.node, s.sim.inputs.tasks[allocation.task].shape
        is_contested = s.preemption.contested_at[node] == s.counters.passes
        if is_contested and most_places(s, node, shape, key, job) < allocation.pods:
            return True
        index = allocation.next
    return False


@kernel
def _shape_of(s: Classic, job: int) -> int:
    return s.sim.inputs.tasks[s.sim.inputs.jobs[job].first_task].shape


@kernel
def _add_candidates(s: Classic, node: int, key: int, job: int) -> None:
    index = s.sim.node_allocations[node]
    while index != NONE:
        other = s.sim.inputs.tasks[s.sim.allocations[index].task].job
        if is_victim(s, other, key, job) and s.preemption.candidates.position[other] == 0:
            push(s.preemption.candidates, other, s.keys[other])
        index = s.sim.allocations[index].next_on_node


@kernel
def _take_candidate(s: Classic) -> int:
    """Counts the last candidate as evicted in the dry run. Returns its allocations, which the caller must give back."""
    other = pop(s.preemption.candidates)
    discard(s.preemption.running, other)
    push(s.preemption.dry_evicted, other, s.keys[other])
    return s.sim.jobs[other].allocations


@kernel
def _drop_candidates(s: Classic) -> None:
    while top(s.preemption.candidates) != NONE:
        pop(s.preemption.candidates)
