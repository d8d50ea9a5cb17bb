"""Fast path: finds how many cycles will pass before the head of some queue may fit or preempt.

Each finished job requeues its whole tree. Every queue then puts forward one job class in each cycle, and nearly all
turn out inadmissible again. Such cycles change no usage, so the prefilter can tell them all in one search of each
queue's tree. A queue in which it finds nothing is *blocked* until the queue or its cohort changes enough.

It applies only where each resource has one flavor, since there a failed nomination leaves no scan position behind.
"""

from lab.kernel.jit import NEVER, NONE, kernel
from lab.schedulers.kueue.kernel.class_trees import EMPTY, is_ahead, push_down
from lab.schedulers.kueue.kernel.evictable import evictable_for
from lab.schedulers.kueue.kernel.local_usage import shares_by_usage
from lab.schedulers.kueue.kernel.prefilter import begin_tests, may_act, may_beat_a_child
from lab.schedulers.kueue.kernel.queue_manager import has_sticky_head, head_of, mark_skipped_heads, slot_of
from lab.schedulers.kueue.kernel.quota_tree import spec_of
from lab.schedulers.kueue.kernel.state import Kueue, Strategy


@kernel
def cycles_to_skip(s: Kueue) -> int:
    """Sets `Outlook.due_in` for each queue that has a head, and returns the least, or NEVER.

    Once that is 0, the other queues need only know whether theirs is.
    """
    least = NEVER
    for queue in range(s.status.quota_nodes):
        if s.quota_nodes[queue].ready > 0 and spec_of(s, queue).is_active:
            failing = failing_classes(s, queue, least == 0)
            s.outlooks[queue].due_in = NEVER if failing > 0 and spec_of(s, queue).is_strict else failing
            least = min(least, s.outlooks[queue].due_in)
    return least


@kernel
def failing_classes(s: Kueue, queue: int, head_only: bool) -> int:
    """How many of the queue's ready classes are sure to fail before one may act, or NEVER if all are.

    With `head_only`, it may stop counting at 1.
    """
    quota_node, outlook = s.quota_nodes[queue], s.outlooks[queue]
    if not _applies(s, queue):
        return 0
    if outlook.is_blocked and _stays_blocked(s, queue):
        return NEVER
    if outlook.found_at != s.status.version or outlook.ready_then > quota_node.ready:
        if head_only:
            return _test_head(s, queue)
        failing = _count_failing(s, queue)
        outlook.found_at, outlook.ready_then = s.status.version, quota_node.ready - failing
    return quota_node.ready - outlook.ready_then if outlook.ready_then > 0 else NEVER


@kernel
def _applies(s: Kueue, queue: int) -> bool:
    """Under PreemptionOverBorrowing a job can be called Fit and not fit. A kept assignment needs every nomination."""
    keeps_assignment = s.configuration.keeps_assignment and s.quota_nodes[queue].preemptor != NONE
    return s.status.has_prefilter and not spec_of(s, queue).prefers_preemption and not keeps_assignment


@kernel
def _stays_blocked(s: Kueue, queue: int) -> bool:
    """While its own usage stands, a queue below a root gains at most the room that the root gains."""
    root = s.quota_nodes[queue].root
    usage, blocking = s.tree.usage[root], s.blocking_usage[queue]
    for fr in range(len(usage)):
        if usage[fr] <= blocking[fr]:
            return False
    return s.configuration.strategy == Strategy.NONE or not may_beat_a_child(s, root, s.outlooks[queue].lowest_share)


@kernel
def _test_head(s: Kueue, queue: int) -> int:
    begin_tests(s, queue)
    s.outlooks[queue].is_blocked = False
    return int(not _may_class_act(s, queue, slot_of(s, head_of(s, queue))))


@kernel
def _may_class_act(s: Kueue, queue: int, slot: int) -> bool:
    return may_act(s, queue, s.classes.requests[slot], evictable_for(s, queue, s.classes.nodes[slot].priority))


@kernel
def _count_failing(s: Kueue, queue: int) -> int:
    mark_skipped_heads(s, queue)
    begin_tests(s, queue)
    outlook, sticky = s.outlooks[queue], s.quota_nodes[queue].sticky
    slot, failing = _first_that_may_act(s, queue)
    outlook.is_blocked = slot == EMPTY and s.quota_nodes[queue].depth <= 1 and not s.status.is_livelocked
    if slot == EMPTY:
        return failing
    if shares_by_usage(s, queue):  # its heads come in another order
        return 0
    if not has_sticky_head(s, queue):
        return failing
    own = slot_of(s, sticky)
    if _may_class_act(s, queue, own):
        return 0
    return failing + is_ahead(s.classes.nodes[slot], s.classes.nodes[own])


@kernel
def _first_that_may_act(s: Kueue, queue: int) -> tuple[int, int]:
    """The slot of the first ready class that passes the prefilter, or EMPTY; and how many are ready before it."""
    trees, outlook = s.classes, s.outlooks[queue]
    slot, depth, failing, outlook.awaits_requeue = trees.roots[queue], 0, 0, False
    while True:
        node = trees.nodes[slot]
        passes = slot != EMPTY and may_act(s, queue, trees.least[slot], evictable_for(s, queue, node.top_priority))
        if passes and node.ready > 0:
            push_down(trees, slot)
            trees.path[depth] = slot
            slot, depth = node.left, depth + 1
            continue
        outlook.awaits_requeue |= passes
        failing += node.ready
        if depth == 0:
            return EMPTY, failing
        depth -= 1
        slot = trees.path[depth]
        node = trees.nodes[slot]
        passes = _may_class_act(s, queue, slot)
        if passes and node.is_ready:
            return slot, failing
        outlook.awaits_requeue |= passes
        slot, failing = node.right, failing + node.is_ready
