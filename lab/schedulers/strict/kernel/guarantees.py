"""Holds back what is guaranteed to other queues and not in use, level by level."""

from lab.kernel.jit import NEVER, NONE, kernel
from lab.schedulers.strict.kernel.state import Strict


@kernel
def row_of(s: Strict, queue: int) -> int:
    return len(s.queues) if queue == NONE else queue


@kernel
def recount_idle(s: Strict, queue: int) -> None:
    """For a queue whose use has changed, and those above it."""
    sim, quotas = s.sim, s.quotas
    while queue != NONE and s.status.has_guarantees:
        guarantee, parent = sim.inputs.guarantee[sim.queues[queue].spec], sim.queues[queue].parent
        for resource in range(len(guarantee)):
            used = sim.cluster.usage[queue][resource]
            idle = max(guarantee[resource] - used, quotas.idle_below[queue][resource])
            quotas.idle_below[row_of(s, parent)][resource] += idle - quotas.idle[queue][resource]
            if parent == NONE:
                quotas.used[row_of(s, NONE)][resource] += used - quotas.used[queue][resource]
            quotas.idle[queue][resource], quotas.used[queue][resource] = idle, used
        queue = parent


@kernel
def set_ceiling(s: Strict, queue: int) -> None:
    """Tells the placers how much the queue may use."""
    for resource in range(len(s.sim.total)):
        ceiling = NEVER
        if s.status.has_guarantees:
            ceiling = min(s.sim.cluster.usage[queue][resource] + _headroom(s, queue, resource), NEVER)
        s.placer.ceiling[resource] = s.first_fit.ceiling[resource] = ceiling


@kernel
def _headroom(s: Strict, level: int, resource: int) -> int:
    """At each level: the idle guarantees of the queue and its ancestors, and whatever nobody is promised."""
    quotas, own, headroom = s.quotas, 0, NEVER
    while True:
        row = row_of(s, level)
        has = s.sim.total[resource] if level == NONE else s.sim.inputs.capability[s.sim.queues[level].spec][resource]
        idle = quotas.idle_below[row][resource]
        if idle > own and quotas.promised[row][resource] <= has:
            headroom = min(headroom, own + max(has - quotas.used[row][resource] - idle, 0))
        if level == NONE:
            return headroom
        own += quotas.idle[row][resource] - idle
        level = s.sim.queues[level].parent
