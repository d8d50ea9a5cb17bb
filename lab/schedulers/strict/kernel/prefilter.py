"""Fast path: tells from the bound of a backlog's branch that none of its requests can be met."""

from lab.kernel.containers.treap import last_of
from lab.kernel.engine.cluster import pods_within
from lab.kernel.jit import NEVER, NONE, Table, kernel
from lab.kernel.placement.pods import has_room
from lab.kernel.queueing.backlog import Backlog, Pruning
from lab.kernel.queueing.class_tree import Branch
from lab.kernel.queueing.vacated_nodes import may_have_gained
from lab.schedulers.strict.kernel.failures import is_ruled_out
from lab.schedulers.strict.kernel.pending import resource_over_share, within_quotas
from lab.schedulers.strict.kernel.state import RequestKind, Strict


@kernel
def may_be_met(s: Strict, backlog: Backlog, index: int) -> bool:
    """Whether the branch may have a request that can be met, among those that the sweep looks for."""
    branch, most = backlog.tree.branches[index], backlog.tree.most[index]
    is_for_minimum = backlog.search.pruning == Pruning.BY_MINIMUM
    queue, pods = branch.queue, branch.pods if is_for_minimum else 1
    may_be_deserved = (s.sweep.owed or s.queues[queue].is_borrowing) and _may_be_deserved(s, branch, pods, most)
    if s.sweep.owed and not may_be_deserved:
        return False
    if _may_fit(s, branch, pods):
        return True
    if branch.shortest == RequestKind.NEVER_PREEMPTS:
        return False
    if is_for_minimum and _may_take_surplus(s, branch) and not is_ruled_out(s, branch, pods, most, queue):
        return True
    has_victims = s.status.borrowers > 0 and (is_for_minimum or s.status.elastic > 0)
    if not (may_be_deserved and has_victims) or _is_over_capability(s, branch, pods):
        return False
    return not is_ruled_out(s, branch, pods, most, NONE)


@kernel
def _may_fit(s: Strict, branch: Branch, pods: int) -> bool:
    if not (s.sweep.had_room or may_have_gained(s.sim, s.vacated, branch.shape)):
        return False
    if not has_room(s.placer, s.sim.cluster, branch.shape, pods):
        return False
    is_allowed = within_quotas(s, branch.queue, branch.shape, pods)
    s.sweep.finds_room |= branch.split == 0 or not is_allowed  # or else the branches below will tell
    return is_allowed


@kernel
def _may_be_deserved(s: Strict, branch: Branch, pods: int, most: Table[int]) -> bool:
    if resource_over_share(s, branch.queue, s.sim.requests[branch.shape], pods) != NONE:
        return False
    for resource in range(len(most)):
        may_ask = most[resource] > 0 or branch.shortest == RequestKind.MIXED
        if may_ask and s.quotas.share[branch.queue][resource] != NEVER:
            return True
    return False


@kernel
def _may_take_surplus(s: Strict, branch: Branch) -> bool:
    """The keys of both are priorities, negated."""
    job = last_of(s.with_surplus, branch.queue) if s.status.elastic > 0 else NONE
    return job != NONE and s.with_surplus.entries[job].key >= branch.key


@kernel
def _is_over_capability(s: Strict, branch: Branch, pods: int) -> bool:
    """Reclaiming lowers a queue's own usage only if it has children."""
    sim, queue = s.sim, branch.queue
    capability = sim.inputs.capability[sim.queues[queue].spec]
    is_over = pods_within(sim.requests[branch.shape], capability, sim.cluster.usage[queue], pods) < pods
    return is_over and s.tree[queue].first_child == NONE
