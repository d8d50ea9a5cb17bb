"""Quota arithmetic in the trees of cohorts, cell by cell."""

from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.quotas import MemberSpec
from lab.schedulers.kueue.kernel.state import Kueue

WEIGHTLESS = 2.0**600  # puts the shares of weight 0 above all others, and rounds nothing


@kernel
def spec_of(s: Kueue, member: int) -> MemberSpec:
    return s.sim.inputs.quotas.members[s.members[member].spec]


@kernel
def queue_of(s: Kueue, job: int) -> int:
    inputs = s.sim.inputs
    return inputs.quotas.member_of[inputs.traces[s.sim.clock.trace].first_queue + inputs.jobs[job].queue]


@kernel
def borrowing_limit(s: Kueue, member: int, cell: int) -> int:
    return s.sim.inputs.quotas.borrowing_limit[s.members[member].spec][cell]


@kernel
def grow_trees(s: Kueue) -> None:
    """From the revision's objects, and what the queues use."""
    _link(s)
    tree, resources = s.tree, len(s.sim.total)
    for member in range(s.status.members):
        for cell in range(len(tree.quota[member])):
            tree.quota[member][cell] = s.sim.inputs.quotas.nominal[s.members[member].spec][cell]
            tree.usage[member][cell] *= spec_of(s, member).is_queue
    for index in range(s.status.members - 1, -1, -1):
        _lend(s, tree.top_down[index])
    for index in range(s.status.members):
        member = tree.top_down[index]
        parent, most = s.members[member].parent, tree.most[member]
        for cell in range(len(most)):
            most[cell] = tree.quota[member][cell]
            if parent != NONE:
                limit = most[cell] + borrowing_limit(s, member, cell)
                most[cell] = min(tree.kept[member][cell] + tree.most[parent][cell], limit)
            earlier = tree.lendable[member][cell % resources] if cell >= resources else 0
            tree.lendable[member][cell % resources] = min(earlier + most[cell], NEVER)


@kernel
def _link(s: Kueue) -> None:
    first, listed = s.sim.inputs.quotas.revisions[s.status.revision].first_member, 0
    for index in range(s.status.members):
        member = s.members[index]
        member.spec, member.first_child, member.height, member.is_measured = first + index, NONE, 0, False
        member.parent, member.has_next_share = spec_of(s, index).parent, False
    for index in range(s.status.members - 1, -1, -1):
        member = s.members[index]
        if member.parent == NONE:
            member.root, member.depth, s.tree.top_down[listed] = index, 0, index
            listed += 1
        else:
            member.next_sibling, s.members[member.parent].first_child = s.members[member.parent].first_child, index
    for place in range(s.status.members):
        parent = s.members[s.tree.top_down[place]]
        child = parent.first_child
        while child != NONE:
            s.members[child].root, s.members[child].depth, s.tree.top_down[listed] = (
                parent.root,
                parent.depth + 1,
                child,
            )
            listed, child = listed + 1, s.members[child].next_sibling


@kernel
def _lend(s: Kueue, member: int) -> None:
    tree, own, spec = s.tree, s.members[member], spec_of(s, member)
    for cell in range(len(tree.quota[member])):
        quota = tree.quota[member][cell]
        kept = tree.kept[member][cell] = max(quota - s.sim.inputs.quotas.lending_limit[own.spec][cell], 0)
        if own.parent != NONE:
            tree.quota[own.parent][cell] += quota - kept
            tree.usage[own.parent][cell] += max(tree.usage[member][cell] - kept, 0)
    if own.parent != NONE and (spec.is_active or not spec.is_queue):
        s.members[own.parent].height = max(s.members[own.parent].height, own.height + 1)


@kernel
def use(s: Kueue, member: int, cell: int, amount: int) -> None:
    while member != NONE and amount != 0:
        usage, kept = s.tree.usage[member][cell], s.tree.kept[member][cell]
        s.tree.usage[member][cell], s.members[member].is_measured = usage + amount, False
        amount, member = max(usage + amount - kept, 0) - max(usage - kept, 0), s.members[member].parent


@kernel
def spare(s: Kueue, member: int, cell: int) -> int:
    return max(s.tree.kept[member][cell] - s.tree.usage[member][cell], 0)


@kernel
def available(s: Kueue, member: int, cell: int) -> int:
    """The least, over the levels, of what each can give beside the spare that lies below it."""
    tree, below, least = s.tree, 0, NEVER
    while s.members[member].parent != NONE:
        kept = tree.kept[member][cell]
        below += spare(s, member, cell)
        room = tree.quota[member][cell] - kept - max(tree.usage[member][cell] - kept, 0)
        least, member = min(least, below + room + borrowing_limit(s, member, cell)), s.members[member].parent
    return max(min(least, below + tree.quota[member][cell] - tree.usage[member][cell]), 0)


@kernel
def is_within(s: Kueue, member: int, cell: int, amount: int) -> bool:
    return s.tree.usage[member][cell] + amount <= s.tree.quota[member][cell]


@kernel
def lender(s: Kueue, member: int, cell: int, amount: int) -> int:
    """The lowest member, from this one up, within whose quota the amount stays; or else the root."""
    while s.members[member].parent != NONE and not is_within(s, member, cell, amount):
        amount, member = amount - spare(s, member, cell), s.members[member].parent
    return member


@kernel
def side_of(s: Kueue, one: int, other: int) -> int:
    """Of two queues in one tree: the child of their meeting point that leads to the first."""
    while s.members[one].parent != s.members[other].parent:
        if s.members[one].depth >= s.members[other].depth:
            one = s.members[one].parent
        else:
            other = s.members[other].parent
    return one


@kernel
def share(s: Kueue, member: int) -> float:
    if not s.members[member].is_measured:
        _measure(s, member)
    return s.members[member].share


@kernel
def borrows(s: Kueue, member: int) -> bool:
    share(s, member)
    return s.members[member].borrows


@kernel
def _measure(s: Kueue, member: int) -> None:
    own, usage, quota, resources = s.members[member], s.tree.usage[member], s.tree.quota[member], len(s.sim.total)
    ratio, own.borrows, own.is_measured = 0.0, False, True
    for resource in range(resources if own.parent != NONE else 0):
        borrowed, lendable, cell = 0, s.tree.lendable[own.parent][resource], resource
        while cell < len(usage):  # a range with a step would cost a division
            borrowed += max(usage[cell] - quota[cell], 0)
            cell += resources
        own.borrows |= borrowed > 0
        if borrowed > 0 and lendable > 0:
            ratio = max(ratio, float(borrowed) * 1000.0 / float(lendable))
    weight = spec_of(s, member).weight
    own.share = ratio / weight if weight > 0 else ratio * WEIGHTLESS
