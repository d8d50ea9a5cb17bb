"""The nodes that preempt and reclaim have left to try for a pod. Its record is `Shortlist`.

A try changes only the node that it evicts or pipelines on. So the next pod of the role goes on with the same nodes and
scores, unless those depend on other nodes.
"""

from lab.kernel.engine.affinity import has_links
from lab.kernel.jit import NONE, kernel
from lab.kernel.placement.pod_scores import heeds_pods
from lab.schedulers.volcano.kernel import tiers
from lab.schedulers.volcano.kernel.caches import recording, victim_index
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.eviction_rules import queue_allows
from lab.schedulers.volcano.kernel.eviction_state import Scope
from lab.schedulers.volcano.kernel.session.node_log import is_logged
from lab.schedulers.volcano.kernel.state import Job, Pod, Volcano


@kernel
def _heeds_other_nodes(s: Volcano, pod: Pod) -> bool:
    task = s.roles[pod.role].task
    is_scale_open = not s.switches.pods_scalar and tiers.is_scaled(s, pod.shape)  # a node may reach its limit of pods
    return has_links(s.sim, task) or heeds_pods(s.sim, task) or is_scale_open


@kernel
def _is_blocked(s: Volcano, pod: Pod) -> bool:
    """Whether the pod must evict for its queue's sake, even on a node that has room."""
    return not queue_allows(s, s.jobs[pod.job].queue, pod.shape, Scope.QUEUE)


@kernel
def is_current(s: Volcano, pod: Pod) -> bool:
    shortlist = s.evictions.shortlist
    if shortlist.role != pod.role:
        return False
    return not shortlist.has_idle_node or not (shortlist.skips_idle_nodes or _is_blocked(s, pod))


@kernel
def clear(s: Volcano, pod: Pod, scope: int) -> None:
    shortlist = s.evictions.shortlist
    shortlist.nodes, shortlist.has_idle_node = 0, False
    shortlist.role = pod.role if is_logged(s) and not _heeds_other_nodes(s, pod) else NONE
    shortlist.skips_idle_nodes = is_logged(s) and _is_blocked(s, pod)
    if shortlist.skips_idle_nodes and s.switches.node_undo != Is.YES:  # evictions on one node may let it take another
        shortlist.skips_idle_nodes = victim_index.next_node(s, s.jobs[pod.job], pod.shape, scope, 0, True) == NONE


@kernel
def next_to_list(s: Volcano, pod: Pod, scope: int, first: int) -> int:
    """The first node from this one on that preempt must consider, or NONE."""
    shortlist, job = s.evictions.shortlist, s.jobs[pod.job]
    needs_victims = shortlist.has_idle_node and shortlist.skips_idle_nodes
    node = victim_index.next_node(s, job, pod.shape, scope, first, needs_victims)
    if node == NONE or not is_logged(s):
        return node
    if not shortlist.has_idle_node and victim_index.sum_victims(s, job, scope, node) == 0:
        shortlist.has_idle_node = True
        if shortlist.skips_idle_nodes:
            recording.note_answer(s, pod.role, False)
            node = victim_index.next_node(s, job, pod.shape, scope, node + 1, True)
    if node != NONE and shortlist.role == NONE:
        recording.abandon(s)
    return node


@kernel
def add(s: Volcano, node: int) -> None:
    s.scratch.nodes[s.evictions.shortlist.nodes] = node
    s.evictions.shortlist.nodes += 1


@kernel
def take_best(s: Volcano, untried: int) -> int:
    """Moves the best of the first so many nodes behind the others, and returns it. The earlier of equals wins."""
    nodes, scores, best, last = s.scratch.nodes, s.scratch.scores, 0, untried - 1
    for index in range(1, untried):
        if scores[index] > scores[best] or (scores[index] == scores[best] and nodes[index] < nodes[best]):
            best = index
    nodes[best], nodes[last], scores[best], scores[last] = nodes[last], nodes[best], scores[last], scores[best]
    return nodes[last]


@kernel
def revise(s: Volcano, pod: Pod, scope: int, place: int) -> None:
    """A try has changed the node at this place, which is behind the untried ones."""
    shortlist, nodes, scores = s.evictions.shortlist, s.scratch.nodes, s.scratch.scores
    if shortlist.role == NONE:
        return
    node = nodes[place]
    if victim_index.rules_out(s, s.jobs[pod.job], pod.shape, scope, node) or not tiers.may_evict_on(s, pod, node):
        shortlist.nodes -= 1
        nodes[place], scores[place] = nodes[shortlist.nodes], scores[shortlist.nodes]
    elif shortlist.nodes > 1:
        scores[place] = tiers.node_score(s, pod.shape, node)


@kernel
def is_in_vain(s: Volcano, pod: Pod, scope: int, node: int) -> bool:
    """Whether preempt would fail on the node for the queue's sake, and leave no trace."""
    return is_logged(s) and _is_blocked(s, pod) and queue_rules_out(s, s.jobs[pod.job], pod.role, scope, node)


@kernel
def queue_rules_out(s: Volcano, job: Job, role: int, scope: int, node: int) -> bool:
    """Whether the queue refuses a pod even without the node's possible victims, and a try leaves no trace."""
    freed = s.scratch.freed
    if victim_index.sum_victims(s, job, scope, node) > 0 and s.switches.node_undo != Is.YES:
        return False
    for resource in range(len(freed)):
        freed[resource] = (
            freed[resource] // s.units[resource] if s.units[resource] > 1 else freed[resource] * s.units[resource]
        )
    recording.suppose(s, job.queue, freed, -1)
    allows = queue_allows(s, job.queue, s.roles[role].shape, scope)
    if not allows:
        recording.note_answer(s, role, False)
    recording.suppose(s, job.queue, freed, 1)
    return not allows


@kernel
def next_to_reclaim_on(s: Volcano, pod: Pod, after: int) -> int:
    """The next node that reclaim must consider, or NONE. After NONE comes the first."""
    shortlist, first = s.evictions.shortlist, after + 1
    if after == NONE and shortlist.role == pod.role:
        first = shortlist.first_node
    node = victim_index.next_node(s, s.jobs[pod.job], pod.shape, Scope.OTHER_QUEUES, first, False)
    if after == NONE and is_logged(s):
        shortlist.role, shortlist.first_node = pod.role, node if node != NONE else s.sim.clock.nodes
        is_simple = s.evictions.failed_turns.recording.has_simple_reclaim
        if node != NONE and (not is_simple or has_links(s.sim, s.roles[pod.role].task)):
            recording.abandon(s)
    return node
