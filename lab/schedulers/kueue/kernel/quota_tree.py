"""Quota arithmetic in the trees of cohorts: what is used, what is available, and each quota node's share."""

from lab.kernel.jit import NEVER, NONE, Table, kernel
from lab.kernel.quotas import QuotaNodeSpec, Victims
from lab.schedulers.kueue.kernel.state import Demand, Kueue, Strategy

ZERO_WEIGHT_FACTOR = 2.0**600  # puts the shares of weight 0 above all others, and rounds nothing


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
def build_trees(s: Kueue) -> None:
    """Links the quota nodes of this revision, and computes their amounts from the quotas and the queues' usage."""
    _link_trees(s)
    tree, resources = s.tree, len(s.sim.total)
    for quota_node in range(s.status.quota_nodes):
        for fr in range(len(tree.subtree_quota[quota_node])):
            tree.subtree_quota[quota_node][fr] = s.sim.inputs.quotas.nominal[s.quota_nodes[quota_node].spec][fr]
            if not spec_of(s, quota_node).is_queue:
                tree.usage[quota_node][fr] = 0
    for index in range(s.status.quota_nodes - 1, -1, -1):
        _accumulate_into_parent(s, tree.top_down[index])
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
def _link_trees(s: Kueue) -> None:
    first, listed = s.sim.inputs.quotas.revisions[s.status.revision].first_quota_node, 0
    for index in range(s.status.quota_nodes):
        quota_node = s.quota_nodes[index]
        quota_node.spec = first + index
        quota_node.first_child = NONE
        quota_node.height = 0
        quota_node.has_share = quota_node.knows_if_share_is_kept = s.outlooks[index].is_blocked = False
        quota_node.parent = spec_of(s, index).parent
    for index in range(s.status.quota_nodes - 1, -1, -1):
        quota_node = s.quota_nodes[index]
        if quota_node.parent == NONE:
            quota_node.root, quota_node.depth, s.tree.top_down[listed] = index, 0, index
            listed += 1
        else:
            quota_node.next_sibling = s.quota_nodes[quota_node.parent].first_child
            s.quota_nodes[quota_node.parent].first_child = index
    s.status.is_flat = listed == 1
    for place in range(s.status.quota_nodes):
        parent = s.quota_nodes[s.tree.top_down[place]]
        child = parent.first_child
        s.status.is_flat &= parent.depth <= 1
        while child != NONE:
            s.quota_nodes[child].root, s.quota_nodes[child].depth = parent.root, parent.depth + 1
            s.tree.top_down[listed] = child
            listed, child = listed + 1, s.quota_nodes[child].next_sibling


@kernel
def _accumulate_into_parent(s: Kueue, quota_node: int) -> None:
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
def add_usage(s: Kueue, quota_node: int, fr: int, amount: int) -> None:
    while quota_node != NONE and amount != 0:
        for_parent = passed_up(s, quota_node, fr, amount)
        s.tree.usage[quota_node][fr] += amount
        s.quota_nodes[quota_node].has_share = False
        quota_node, amount = s.quota_nodes[quota_node].parent, for_parent


@kernel
def passed_up(s: Kueue, quota_node: int, fr: int, amount: int) -> int:
    """How much of an addition to a quota node's usage counts in its parent: the part beyond its local quota."""
    beyond = s.tree.usage[quota_node][fr] - s.tree.local_quota[quota_node][fr]
    return max(beyond + amount, 0) - max(beyond, 0)


@kernel
def local_available(s: Kueue, quota_node: int, fr: int) -> int:
    """The unused part of the quota that this quota node does not lend."""
    return max(s.tree.local_quota[quota_node][fr] - s.tree.usage[quota_node][fr], 0)


@kernel
def available(s: Kueue, quota_node: int, fr: int) -> int:
    """How much more the quota node can use now.

    Each ancestor sets a bound: its own room, what it may borrow, and the unused local quota below it.
    """
    tree, below, least = s.tree, 0, NEVER
    while s.quota_nodes[quota_node].parent != NONE:
        local_quota = tree.local_quota[quota_node][fr]
        below += local_available(s, quota_node, fr)
        room = tree.subtree_quota[quota_node][fr] - local_quota - max(tree.usage[quota_node][fr] - local_quota, 0)
        least = min(least, below + room + borrowing_limit(s, quota_node, fr))
        quota_node = s.quota_nodes[quota_node].parent
    return max(min(least, below + tree.subtree_quota[quota_node][fr] - tree.usage[quota_node][fr]), 0)


@kernel
def fits_in_quota(s: Kueue, quota_node: int, fr: int, amount: int) -> bool:
    return s.tree.usage[quota_node][fr] + amount <= s.tree.subtree_quota[quota_node][fr]


@kernel
def lowest_subtree_that_fits(s: Kueue, quota_node: int, fr: int, amount: int) -> int:
    """The first quota node, from this one up, whose quota has room for the amount. If none has, it is the root."""
    while s.quota_nodes[quota_node].parent != NONE and not fits_in_quota(s, quota_node, fr, amount):
        amount, quota_node = amount - local_available(s, quota_node, fr), s.quota_nodes[quota_node].parent
    return quota_node


@kernel
def almost_lca(s: Kueue, one: int, other: int) -> int:
    """For two queues of one tree, the child of their lowest common ancestor that leads to the first."""
    while s.quota_nodes[one].parent != s.quota_nodes[other].parent:
        if s.quota_nodes[one].depth >= s.quota_nodes[other].depth:
            one = s.quota_nodes[one].parent
        else:
            other = s.quota_nodes[other].parent
    return one


@kernel
def share(s: Kueue, quota_node: int) -> float:
    """The dominant resource share: the largest part that it borrows of any lendable resource, over its weight."""
    if not s.quota_nodes[quota_node].has_share:
        _compute_share(s, quota_node)
    return s.quota_nodes[quota_node].share


@kernel
def borrows(s: Kueue, quota_node: int) -> bool:
    share(s, quota_node)
    return s.quota_nodes[quota_node].borrows


@kernel
def _compute_share(s: Kueue, quota_node: int) -> None:
    own, resources = s.quota_nodes[quota_node], len(s.sim.total)
    own.share, own.borrows, own.has_share = 0.0, False, True
    if own.parent == NONE:
        return
    ratio, usage, quota = 0.0, s.tree.usage[quota_node], s.tree.subtree_quota[quota_node]
    for resource in range(resources):
        borrowed, fr = 0, resource
        while fr < len(usage):  # a range with a step would cost a division
            borrowed += max(usage[fr] - quota[fr], 0)
            fr += resources
        own.borrows |= borrowed > 0
        ratio = max(ratio, ratio_of(s, quota_node, resource, borrowed))
    own.share = weighted(s, quota_node, ratio)


@kernel
def ratio_of(s: Kueue, quota_node: int, resource: int, borrowed: int) -> float:
    lendable = s.tree.lendable[s.quota_nodes[quota_node].parent][resource]
    return float(borrowed) * 1000.0 / float(lendable) if borrowed > 0 and lendable > 0 else 0.0


@kernel
def weighted(s: Kueue, quota_node: int, ratio: float) -> float:
    weight = spec_of(s, quota_node).weight
    return ratio / weight if weight > 0 else ratio * ZERO_WEIGHT_FACTOR


@kernel
def preempts_while_borrowing(s: Kueue, queue: int) -> bool:
    spec = spec_of(s, queue)
    return spec.priority_threshold != -NEVER or (
        s.configuration.strategy != Strategy.NONE and spec.within_cohort != Victims.NEVER
    )


@kernel
def request_of(s: Kueue, task: int) -> Table[int]:
    return s.sim.inputs.quotas.requests[s.sim.inputs.tasks[task].shape]


@kernel
def demand_for(s: Kueue, row: int, flavor: int, resource: int) -> Demand:
    """The head's demand for a FlavorResource. A new one counts only once the caller raises `Head.demands`."""
    fr, demands = flavor * len(s.sim.total) + resource, s.demands[row]
    for index in range(s.heads[row].demands):
        if demands[index].fr == fr:
            return demands[index]
    demand = demands[s.heads[row].demands]
    demand.fr, demand.flavor, demand.resource, demand.amount, demand.needs_preemption = fr, flavor, resource, 0, False
    demand.counts_in_preemption = resource != s.status.pods  # Kueue's victim search leaves the count of pods out
    return demand


@kernel
def booked_pods(s: Kueue, task: int) -> int:
    """A snapshot may show quota for pods that have succeeded, and that Kueue has not reclaimed."""
    return s.pod_sets.counts[task] + (s.snapshot.pod_sets[task].succeeded if len(s.snapshot.pod_sets) > 0 else 0)


@kernel
def add_job_usage(s: Kueue, job: int, sign: int) -> None:
    """Adds an admitted job's quota to the usage, or subtracts it."""
    queue, resources = queue_of(s, job), len(s.sim.total)
    for task in range(s.sim.inputs.jobs[job].first_task, s.sim.inputs.jobs[job].end_task):
        request, flavors, pods = request_of(s, task), s.pod_sets.flavors[task], sign * booked_pods(s, task)
        for resource in range(resources):
            if flavors[resource] != NONE:
                add_usage(s, queue, flavors[resource] * resources + resource, pods * request[resource])


@kernel
def job_usage(s: Kueue, job: int, fr: int) -> int:
    flavor, resource, amount = fr // len(s.sim.total), fr % len(s.sim.total), 0
    for task in range(s.sim.inputs.jobs[job].first_task, s.sim.inputs.jobs[job].end_task):
        if s.pod_sets.flavors[task][resource] == flavor:
            amount += booked_pods(s, task) * request_of(s, task)[resource]
    return amount


@kernel
def add_head_usage(s: Kueue, row: int, sign: int, for_preemption: bool) -> None:
    for index in range(s.heads[row].demands):
        demand = s.demands[row][index]
        if demand.counts_in_preemption or not for_preemption:
            add_usage(s, s.heads[row].queue, demand.fr, sign * demand.amount)


@kernel
def fits(s: Kueue, row: int, for_preemption: bool, may_borrow: bool) -> bool:
    """Whether all the head's demands are available. With `for_preemption`, only those that count there are tested."""
    queue = s.heads[row].queue
    for index in range(s.heads[row].demands):
        demand = s.demands[row][index]
        if demand.counts_in_preemption or not for_preemption:
            if demand.amount > available(s, queue, demand.fr):
                return False
            if not may_borrow and not fits_in_quota(s, queue, demand.fr, demand.amount):
                return False
    return True


@kernel
def exceeds_quota(s: Kueue, row: int, quota_node: int, for_preemption: bool) -> bool:
    """Whether the quota node borrows a FlavorResource that the head asks for.

    With `for_preemption`, only those for which the head needs preemption count.
    """
    for index in range(s.heads[row].demands):
        demand = s.demands[row][index]
        if (demand.needs_preemption or not for_preemption) and not fits_in_quota(s, quota_node, demand.fr, 0):
            return True
    return False


@kernel
def uses_contested_quota(s: Kueue, row: int, job: int) -> bool:
    """Whether the job uses a FlavorResource for which the head needs preemption."""
    for index in range(s.heads[row].demands):
        demand = s.demands[row][index]
        if not demand.needs_preemption:
            continue
        for task in range(s.sim.inputs.jobs[job].first_task, s.sim.inputs.jobs[job].end_task):
            if s.pod_sets.flavors[task][demand.resource] == demand.flavor:
                return True
    return False
