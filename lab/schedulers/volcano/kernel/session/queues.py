"""Reads the queues as they now are. Only capacity's `enableHierarchy` makes a tree of them."""

from lab.kernel.jit import NEVER, NONE, kernel
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.session.amounts import ABSENT, is_scalar
from lab.schedulers.volcano.kernel.state import Volcano


@kernel
def read_queues(s: Volcano) -> None:
    sim, cycle = s.sim, s.cycle
    cycle.root, cycle.queues, cycle.has_stale_ceilings = sim.clock.queues, sim.clock.queues, True
    for queue in range(sim.clock.queues):
        if sim.inputs.queues[sim.queues[queue].spec].is_root:
            cycle.root = queue
    cycle.queues += s.conf.listed.tree and cycle.root == sim.clock.queues
    for queue in range(cycle.queues):
        _read(s, queue, sim.queues[queue].spec if queue < sim.clock.queues else NONE)
    for queue in range(sim.clock.queues):
        parent = sim.queues[queue].parent if sim.queues[queue].parent != NONE else cycle.root
        if queue != cycle.root:
            s.queues[parent].children += 1
            s.queues[queue].parent = parent if s.conf.listed.tree else NONE
    _order_top_down(s)


@kernel
def _read(s: Volcano, row: int, spec: int) -> None:
    """A root that nobody wrote has no spec."""
    queue, inputs, is_heeded = s.queues[row], s.sim.inputs, s.switches.queue_priority_state == Is.YES
    queue.parent, queue.children, queue.priority, queue.is_open = NONE, 0, 0, True
    queue.has_capability = queue.caps_a_scalar = False
    queue.has_stale_least = s.cycle.has_stale_least = True
    if spec != NONE:
        queue.weight, queue.reclaimable = inputs.queues[spec].weight, inputs.queues[spec].reclaimable
        queue.priority = inputs.queues[spec].priority if is_heeded else 0
        queue.is_open = not (is_heeded and inputs.queues[spec].closed)
    for resource in range(len(s.units)):
        capability = deserved = floor = ABSENT if is_scalar(resource) else 0.0
        guarantee, unit = 0, s.units[resource]
        if spec != NONE and unit > 0:
            if inputs.capability[spec][resource] != NEVER and s.switches.admission != Is.NONE:
                capability, queue.has_capability = inputs.capability[spec][resource] / unit, True
                queue.caps_a_scalar |= is_scalar(resource)
            if inputs.deserved[spec][resource] != NEVER:
                deserved = inputs.deserved[spec][resource] / unit
            if inputs.states_guarantee[spec][resource] and s.switches.ceiling != Is.RAW:
                guarantee = inputs.guarantee[spec][resource] // unit
                floor = float(guarantee)
        s.written.capability[row][resource], s.written.deserved[row][resource] = capability, deserved
        s.written.guarantee[row][resource], s.written.floor[row][resource] = guarantee, floor


@kernel
def _order_top_down(s: Volcano) -> None:
    deepest, listed = 0, 0
    for row in range(s.cycle.queues):
        queue, above = s.queues[row], s.queues[row].parent
        queue.depth = 0
        while above != NONE:
            queue.depth, above = queue.depth + 1, s.queues[above].parent
        deepest = max(deepest, queue.depth)
    for depth in range(deepest + 1):
        for row in range(s.cycle.queues):
            if s.queues[row].depth == depth:
                s.scratch.top_down[listed], listed = row, listed + 1


@kernel
def ancestor_at(s: Volcano, queue: int, depth: int) -> int:
    while s.queues[queue].depth > depth:
        queue = s.queues[queue].parent
    return queue


@kernel
def common_depth(s: Volcano, one: int, other: int) -> int:
    """Of their deepest common ancestor in the tree."""
    while one != other:
        if s.queues[one].depth >= s.queues[other].depth:
            one = s.queues[one].parent
        else:
            other = s.queues[other].parent
    return s.queues[one].depth
