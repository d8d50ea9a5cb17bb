"""capacity with `enableHierarchy`: each queue's real capability and deserved amount, from the root down.

Some versions also check children against their parent, and schedule nothing while that fails.
"""

from lab.kernel.events import Reason
from lab.kernel.jit import Table, kernel
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.session.refusals import crash
from lab.schedulers.volcano.kernel.session.resources import (
    ABSENT,
    UNLIMITED,
    as_stated,
    at_most,
    capped,
    excess,
    is_empty,
    is_scalar,
    or_zero,
    plus,
    raised,
)
from lab.schedulers.volcano.kernel.state import Volcano


@kernel
def measure_tree(s: Volcano) -> None:
    is_checked, is_faulty = s.switches.queue_tree == Is.CHECKED, False
    for resource in range(len(s.units)):
        for queue in range(s.cycle.queues):
            s.scratch.guarantees[queue][resource] = 0
        for index in range(1, s.cycle.queues):
            queue = s.scratch.top_down[index]
            s.scratch.guarantees[s.queues[queue].parent][resource] += s.written.guarantee[queue][resource]
        _measure_root(s, resource)
        for index in range(1, s.cycle.queues):
            _measure_child(s, s.scratch.top_down[index], resource)
        is_faulty |= is_checked and _exceeds_a_limit(s, resource)
    s.cycle.has_faulty_tree = is_checked and _check_deserved(s, is_faulty)


@kernel
def _measure_root(s: Volcano, resource: int) -> None:
    root, quota = s.cycle.root, s.switches.root_quota
    total = as_stated(resource, float(s.accounts.total[resource]))
    capability = UNLIMITED if quota == Is.WRITTEN and total != ABSENT else total
    if quota != Is.CLUSTER and s.queues[root].has_capability:
        capability = s.written.capability[root][resource]
    s.scratch.capabilities[root] = capability
    s.capacity.real_capability[root][resource] = capability if quota == Is.WRITTEN else total
    s.capacity.deserved[root][resource] = total


@kernel
def _measure_child(s: Volcano, queue: int, resource: int) -> None:
    parent, capability = s.queues[queue].parent, s.written.capability[queue][resource]
    if (capability == ABSENT and s.switches.inherit_scalars) if is_scalar(resource) else capability <= 0:
        capability = s.scratch.capabilities[parent]
    whole, guaranteed = s.capacity.real_capability[parent][resource], float(s.scratch.guarantees[parent][resource])
    if s.switches.root_guarantees and guaranteed > 0:
        whole = min(whole, float(s.accounts.total[resource]))
    spare = excess(resource, whole, guaranteed) if s.switches.remaining == Is.CLAMPED else whole - guaranteed
    s.scratch.capabilities[queue] = capability
    s.capacity.real_capability[queue][resource] = capped(plus(spare, s.written.floor[queue][resource]), capability)
    s.capacity.deserved[queue][resource] = _deserved(s, queue, resource)


@kernel
def _deserved(s: Volcano, queue: int, resource: int) -> float:
    deserved, rule = s.written.deserved[queue][resource], s.switches.tree_deserved
    if rule == Is.CUT:
        deserved = capped(deserved, s.capacity.real_capability[queue][resource])
    if s.switches.cut_to_request:
        deserved = min(deserved, float(s.accounts.request[queue][resource]))
    return deserved if rule == Is.WRITTEN else raised(s, resource, deserved, s.written.floor[queue][resource])


@kernel
def _exceeds_a_limit(s: Volcano, resource: int) -> bool:
    """Here and for deserved, a child that states a resource, even as 0, exceeds a parent that leaves it out."""
    for index in range(1, s.cycle.queues):
        queue = s.scratch.top_down[index]
        parent = s.queues[queue].parent
        if s.scratch.capabilities[queue] > s.scratch.capabilities[parent]:
            return True
        if s.scratch.guarantees[queue][resource] > s.written.guarantee[queue][resource]:
            return True
        if parent != s.cycle.root and s.written.floor[queue][resource] > s.written.floor[parent][resource]:
            return True
    return False


@kernel
def _check_deserved(s: Volcano, is_faulty: bool) -> bool:
    """Returns whether the tree is faulty, for that or for an earlier reason.

    A scheduler that keeps root's deserved writes the cluster's size there if it is empty, and empties it on a fault.
    """
    kept, total = s.written.root_deserved, s.capacity.deserved[s.cycle.root]
    if not is_faulty and s.switches.root_quota == Is.KEPT and not is_empty(s, kept) and _children_fit(s, kept):
        return False
    is_faulty = is_faulty or not _children_fit(s, total)
    for resource in range(len(kept)):
        kept[resource] = ABSENT if is_faulty else total[resource]
    return is_faulty


@kernel
def _children_fit(s: Volcano, of_root: Table[float]) -> bool:
    unclaimed = s.scratch.capabilities  # reuses the table, which is no longer needed
    for resource in range(len(of_root)):
        for queue in range(s.cycle.queues):
            unclaimed[queue] = of_root[resource] if queue == s.cycle.root else s.capacity.deserved[queue][resource]
        for index in range(1, s.cycle.queues):
            queue = s.scratch.top_down[index]
            deserved, parent = s.capacity.deserved[queue][resource], s.queues[queue].parent
            if deserved != ABSENT or s.written.deserved[queue][resource] != ABSENT:
                unclaimed[parent] -= or_zero(deserved)
                if unclaimed[parent] < 0:
                    return False
    return True


@kernel
def read_root_deserved(s: Volcano) -> None:
    """Call this when the operator has written the queue root."""
    for resource in range(len(s.units) if s.conf.listed.tree else 0):
        s.written.root_deserved[resource] = s.written.deserved[s.cycle.root][resource]


@kernel
def assert_guarantees(s: Volcano) -> None:
    """Crashes if a queue's children are guaranteed more than its real capability."""
    for index in range(s.cycle.queues):
        queue = s.scratch.top_down[index]
        for resource in range(len(s.units) if s.queues[queue].children > 0 else 0):
            guaranteed = float(s.scratch.guarantees[queue][resource])
            whole = s.capacity.real_capability[queue][resource]
            if not at_most(s, resource, guaranteed, whole):
                crash(s, Reason.GUARANTEES, resource, guaranteed, or_zero(whole))


@kernel
def is_stuck(s: Volcano) -> bool:
    for queue in range(s.cycle.queues):
        if s.queues[queue].jobs > 0 and s.queues[queue].children > 0:
            return True
    return s.cycle.has_faulty_tree
