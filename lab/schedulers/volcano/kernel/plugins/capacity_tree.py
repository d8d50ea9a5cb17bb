"""capacity with `enableHierarchy`: ceilings and deserved amounts, from the root down."""

from lab.kernel.jit import kernel
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.session.amounts import (
    ABSENT,
    UNLIMITED,
    as_stated,
    capped,
    excess,
    is_scalar,
    or_zero,
    plus,
    raised,
)
from lab.schedulers.volcano.kernel.state import Volcano


@kernel
def measure_tree(s: Volcano) -> None:
    s.cycle.has_faulty_tree = False
    for resource in range(len(s.units)):
        for queue in range(s.cycle.queues):
            s.scratch.guarantees[queue][resource] = 0
        for index in range(1, s.cycle.queues):
            queue = s.scratch.top_down[index]
            s.scratch.guarantees[s.queues[queue].parent][resource] += s.written.guarantee[queue][resource]
        _measure_root(s, resource)
        for index in range(1, s.cycle.queues):
            _measure_child(s, s.scratch.top_down[index], resource)
        if s.switches.capacity == Is.TREE_CHECKED:
            s.cycle.has_faulty_tree |= _is_faulty(s, resource)


@kernel
def _measure_root(s: Volcano, resource: int) -> None:
    root, total = s.cycle.root, as_stated(resource, float(s.accounts.total[resource]))
    if s.switches.capacity == Is.TREE_CHECKED:
        ceiling = total
    elif s.queues[root].has_capability:
        ceiling = s.written.capability[root][resource]
    else:
        ceiling = ABSENT if total == ABSENT else UNLIMITED
    s.capacity.ceiling[root][resource] = s.scratch.capabilities[root] = ceiling
    s.capacity.deserved[root][resource] = total


@kernel
def _measure_child(s: Volcano, queue: int, resource: int) -> None:
    parent, is_checked = s.queues[queue].parent, s.switches.capacity == Is.TREE_CHECKED
    capability, guarantee = s.written.capability[queue][resource], s.written.floor[queue][resource]
    if (capability == ABSENT and not is_checked) if is_scalar(resource) else capability <= 0:
        capability = s.scratch.capabilities[parent]
    spare = excess(resource, s.capacity.ceiling[parent][resource], float(s.scratch.guarantees[parent][resource]))
    ceiling = capped(plus(spare, guarantee), capability)
    deserved = s.written.deserved[queue][resource]
    s.scratch.capabilities[queue], s.capacity.ceiling[queue][resource] = capability, ceiling
    s.capacity.deserved[queue][resource] = raised(
        s, resource, capped(deserved, ceiling) if is_checked else deserved, guarantee
    )


@kernel
def _is_faulty(s: Volcano, resource: int) -> bool:
    capabilities, is_faulty = s.scratch.capabilities, False
    for index in range(1, s.cycle.queues):
        queue = s.scratch.top_down[index]
        is_faulty |= capabilities[queue] > or_zero(capabilities[s.queues[queue].parent])
        is_faulty |= s.scratch.guarantees[queue][resource] > s.written.guarantee[queue][resource]
    unclaimed = capabilities  # which have done their work
    for queue in range(s.cycle.queues):
        unclaimed[queue] = or_zero(s.capacity.deserved[queue][resource])
    for index in range(1, s.cycle.queues):
        queue = s.scratch.top_down[index]
        unclaimed[s.queues[queue].parent] -= or_zero(s.capacity.deserved[queue][resource])
        is_faulty |= unclaimed[s.queues[queue].parent] < 0
    return is_faulty


@kernel
def is_stuck(s: Volcano) -> bool:
    for queue in range(s.cycle.queues):
        if s.queues[queue].jobs > 0 and s.queues[queue].children > 0:
            return True
    return s.cycle.has_faulty_tree
