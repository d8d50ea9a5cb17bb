"""The order in which the heads of a cycle are decided: a sort, or under fair sharing a tournament in each tree."""

from lab.kernel.engine.cluster import GIVE, TAKE
from lab.kernel.jit import NONE, kernel
from lab.schedulers.kueue.kernel.queue_manager import goes_before, is_prioritized
from lab.schedulers.kueue.kernel.quota_tree import add_head_usage, exceeds_quota, share
from lab.schedulers.kueue.kernel.state import Head, Kueue, Strategy


@kernel
def needs_tournament(s: Kueue) -> bool:
    """A fast path sorts the heads of one flat cohort. There no decision changes another head's share."""
    return s.configuration.strategy != Strategy.NONE and not (s.sim.settings.fast_paths and s.status.is_flat)


@kernel
def sort_contenders(s: Kueue) -> None:
    contenders = s.contenders
    for end in range(s.status.contenders):
        head, low, high = s.heads[contenders[end]], 0, end
        if s.configuration.strategy != Strategy.NONE:
            _judge(s, head, head.queue)
        while low < high:
            middle = (low + high) >> 1
            if _comes_first(s, head, s.heads[contenders[middle]]):
                high = middle
            else:
                low = middle + 1
        for place in range(end, low, -1):
            contenders[place] = contenders[place - 1]
        contenders[low] = head.queue


@kernel
def run_tournament(s: Kueue) -> None:
    """Finds the head of each tree that is decided next, and leaves its queue in the root's `Search.winner`."""
    for quota_node in range(s.status.quota_nodes):
        s.searches[quota_node].winner = NONE
    for index in range(s.status.heads):
        if not s.heads[s.order[index]].is_decided:
            s.searches[s.order[index]].winner = s.order[index]
    for index in range(s.status.quota_nodes - 1, -1, -1):
        child = s.tree.top_down[index]
        if s.searches[child].winner != NONE and s.quota_nodes[child].parent != NONE:
            head, cohort = s.heads[s.searches[child].winner], s.searches[s.quota_nodes[child].parent]
            _judge(s, head, child)
            if cohort.winner == NONE or _comes_first(s, head, s.heads[cohort.winner]):
                cohort.winner = head.queue


@kernel
def _judge(s: Kueue, head: Head, child: int) -> None:
    """Measures the child through which the head comes to a cohort, with its demand added."""
    add_head_usage(s, head.queue, TAKE, False)
    head.child_borrows, head.child_share = exceeds_quota(s, head.queue, child, False), share(s, child)
    add_head_usage(s, head.queue, GIVE, False)


@kernel
def _comes_first(s: Kueue, one: Head, other: Head) -> bool:
    if is_prioritized(s, one) != is_prioritized(s, other):
        return is_prioritized(s, one)
    if s.configuration.strategy == Strategy.NONE:
        if one.borrowing_level != other.borrowing_level:
            return one.borrowing_level < other.borrowing_level
    elif one.child_borrows != other.child_borrows:
        return other.child_borrows
    elif one.child_share != other.child_share:
        return one.child_share < other.child_share
    return goes_before(s, one.job, other.job)
