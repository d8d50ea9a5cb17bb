"""Quota arithmetic in the trees of cohorts, cell by cell."""

from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.quotas import QuotaNodeSpec
from lab.schedulers.kueue.kernel.state import Kueue

WEIGHTLESS = 2.0**600  # puts the shares of weight 0 above all others, and rounds nothing


@kernel
def spec_of(s: Kueue, quota_node: int) -> QuotaNodeSpec:
    return s.sim.inputs.quotas.quota_nodes[s.quota_nodes[quota_node].spec]


@kernel
def queue_of(s: Kueue, job: int) -> int:
    inputs = s.sim.inputs
    return inputs.quotas.quota_node_of[inputs.traces[s.sim.clock.trace].first_queue + inputs.jobs[job].queue]


@kernel
def borrowing_limit(s: Kueue, quota_node: int, fr: int) -> int:
    return s.sim.inputs.quotas.borrowing_limit[s.quota_nodes[quota_node].spec][fr]


@kernel
def grow_trees(s: Kueue) -> None:
    """From the revision's objects, and what the queues use."""
    _link(s)
    tree, resources = s.tree, len(s.sim.total)
    for quota_node in range(s.status.quota_nodes):
        for fr in range(len(tree.subtree_quota[quota_node])):
            tree.subtree_quota[quota_node][fr] = s.sim.inputs.quotas.nominal[s.quota_nodes[quota_node].spec][fr]
            tree.usage[quota_node][fr] *= spec_of(s, quota_node).is_queue
    for index in range(s.status.quota_nodes - 1, -1, -1):
        _lend(s, tree.top_down[index])
    for index in range(s.status.quota_nodes):
        quota_node = tree.top_down[index]
        parent, most = s.quota_nodes[quota_node].parent, tree.potential_available[quota_node]
        for fr in range(len(most)):
            most[fr] = tree.subtree_quota[quota_node][fr]
            if parent != NONE:
                limit = most[fr] + borrowing_limit(s, quota_node, fr)
                most[fr] = min(tree.local_quota[quota_node][fr] + tree.potential_available[parent][fr], limit)
            earlier = tree.lendable[quota_node][fr % resources] if fr >= resources else 0
            tree.lendable[quota_node][fr % resources] = min(earlier + most[fr], NEVER)


@kernel
def _link(s: Kueue) -> None:
    first, listed = s.sim.inputs.quotas.revisions[s.status.revision].first_quota_node, 0
    for index in range(s.status.quota_nodes):
        quota_node = s.quota_nodes[index]
        quota_node.spec, quota_node.first_child, quota_node.height, quota_node.is_measured = (
            first + index,
            NONE,
            0,
            False,
        )
        quota_node.parent, quota_node.has_next_share = spec_of(s, index).parent, False
    for index in range(s.status.quota_nodes - 1, -1, -1):
        quota_node = s.quota_nodes[index]
        if quota_node.parent == NONE:
            quota_node.root, quota_node.depth, s.tree.top_down[listed] = index, 0, index
            listed += 1
        else:
            quota_node.next_sibling, s.quota_nodes[quota_node.parent].first_child = (
                s.quota_nodes[quota_node.parent].first_child,
                index,
            )
    for place in range(s.status.quota_nodes):
        parent = s.quota_nodes[s.tree.top_down[place]]
        child = parent.first_child
        while child != NONE:
            s.quota_nodes[child].root, s.quota_nodes[child].depth, s.tree.top_down[listed] = (
                parent.root,
                parent.depth + 1,
                child,
            )
            listed, child = listed + 1, s.quota_nodes[child].next_sibling


@kernel
def _lend(s: Kueue, quota_node: int) -> None:
    tree, own, spec = s.tree, s.quota_nodes[quota_node], spec_of(s, quota_node)
    for fr in range(len(tree.subtree_quota[quota_node])):
        quota = tree.subtree_quota[quota_node][fr]
        local_quota = tree.local_quota[quota_node][fr] = max(quota - s.sim.inputs.quotas.lending_limit[own.spec][fr], 0)
        if own.parent != NONE:
            tree.subtree_quota[own.parent][fr] += quota - local_quota
            tree.usage[own.parent][fr] += max(tree.usage[quota_node][fr] - local_quota, 0)
    if own.parent != NONE and (spec.is_active or not spec.is_queue):
        s.quota_nodes[own.parent].height = max(s.quota_nodes[own.parent].height, own.height + 1)


@kernel
def use(s: Kueue, quota_node: int, fr: int, amount: int) -> None:
    while quota_node != NONE and amount != 0:
        usage, local_quota = s.tree.usage[quota_node][fr], s.tree.local_quota[quota_node][fr]
        s.tree.usage[quota_node][fr], s.quota_nodes[quota_node].is_measured = usage + amount, False
        amount, quota_node = (
            max(usage + amount - local_quota, 0) - max(usage - local_quota, 0),
            s.quota_nodes[quota_node].parent,
        )


@kernel
def local_available(s: Kueue, quota_node: int, fr: int) -> int:
    return max(s.tree.local_quota[quota_node][fr] - s.tree.usage[quota_node][fr], 0)


@kernel
def available(s: Kueue, quota_node: int, fr: int) -> int:
    """The least, over the levels, of what each can give beside the spare that lies below it."""
    tree, below, least = s.tree, 0, NEVER
    while s.quota_nodes[quota_node].parent != NONE:
        local_quota = tree.local_quota[quota_node][fr]
        below += local_available(s, quota_node, fr)
        room = tree.subtree_quota[quota_node][fr] - local_quota - max(tree.usage[quota_node][fr] - local_quota, 0)
        least, quota_node = (
            min(least, below + room + borrowing_limit(s, quota_node, fr)),
            s.quota_nodes[quota_node].parent,
        )
    return max(min(least, below + tree.subtree_quota[quota_node][fr] - tree.usage[quota_node][fr]), 0)


@kernel
def is_within(s: Kueue, quota_node: int, fr: int, amount: int) -> bool:
    return s.tree.usage[quota_node][fr] + amount <= s.tree.subtree_quota[quota_node][fr]


@kernel
def lender(s: Kueue, quota_node: int, fr: int, amount: int) -> int:
    """The lowest member, from this one up, within whose quota the amount stays; or else the root."""
    while s.quota_nodes[quota_node].parent != NONE and not is_within(s, quota_node, fr, amount):
        amount, quota_node = amount - local_available(s, quota_node, fr), s.quota_nodes[quota_node].parent
    return quota_node


@kernel
def side_of(s: Kueue, one: int, other: int) -> int:
    """Of two queues in one tree: the child of their meeting point that leads to the first."""
    while s.quota_nodes[one].parent != s.quota_nodes[other].parent:
        if s.quota_nodes[one].depth >= s.quota_nodes[other].depth:
            one = s.quota_nodes[one].parent
        else:
            other = s.quota_nodes[other].parent
    return one


@kernel
def share(s: Kueue, quota_node: int) -> float:
    if not s.quota_nodes[quota_node].is_measured:
        _measure(s, quota_node)
    return s.quota_nodes[quota_node].share


@kernel
def borrows(s: Kueue, quota_node: int) -> bool:
    share(s, quota_node)
    return s.quota_nodes[quota_node].borrows


@kernel
def _measure(s: Kueue, quota_node: int) -> None:
    own, usage, quota, resources = (
        s.quota_nodes[quota_node],
        s.tree.usage[quota_node],
        s.tree.subtree_quota[quota_node],
        len(s.sim.total),
    )
    ratio, own.borrows, own.is_measured = 0.0, False, True
    for resource in range(resources if own.parent != NONE else 0):
        borrowed, lendable, fr = 0, s.tree.lendable[own.parent][resource], resource
        while fr < len(usage):  # a range with a step would cost a division
            borrowed += max(usage[fr] - quota[fr], 0)
            fr += resources
        own.borrows |= borrowed > 0
        if borrowed > 0 and lendable > 0:
            ratio = max(ratio, float(borrowed) * 1000.0 / float(lendable))
    weight = spec_of(s, quota_node).weight
    own.share = ratio / weight if weight > 0 else ratio * WEIGHTLESS
