"""Each queue's share: its `deserved`, or else its part, by weight, of what its parent has left.

A share is at least the queue's guarantee and at most its capability. It does not depend on who has jobs: what is idle
is lent, and can be taken back.
"""

from lab.kernel.events import log_share
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.schedulers.strict.books import recount
from lab.kernel.schedulers.strict.guarantees import row_of
from lab.kernel.schedulers.strict.state import Strict


@kernel
def divide_shares(s: Strict) -> None:
    sim, quotas, cluster = s.sim, s.quotas, row_of(s, NONE)
    deepest = _clear(s)
    for depth in range(deepest, -1, -1):
        for queue in range(sim.clock.queues):
            if s.queues[queue].depth == depth:
                _pass_up(s, queue)
    any_promised, all_fit = False, True
    for resource in range(len(sim.total)):
        quotas.share[cluster][resource] = sim.total[resource] if sim.inputs.divisible[resource] else NEVER
        any_promised |= quotas.promised[cluster][resource] > 0
        all_fit &= quotas.promised[cluster][resource] <= sim.total[resource]
    s.status.has_guarantees, s.status.is_stale = any_promised and all_fit, False
    for depth in range(deepest + 1):
        for queue in range(sim.clock.queues):
            if s.queues[queue].depth == depth:
                _hand_down(s, queue)
                recount(s, queue)


@kernel
def _clear(s: Strict) -> int:
    """Returns the depth of the deepest queue."""
    quotas, deepest = s.quotas, 0
    for queue in range(NONE, s.sim.clock.queues):
        row = row_of(s, queue)
        quotas.weights[row] = 0
        for grid in (quotas.floor, quotas.given, quotas.promised, quotas.idle, quotas.idle_below, quotas.used):
            for resource in range(len(s.sim.total)):
                grid[row][resource] = 0
    for queue in range(s.sim.clock.queues):
        depth, above = 0, s.sim.queues[queue].parent
        while above != NONE:
            depth, above = depth + 1, s.sim.queues[above].parent
        s.queues[queue].depth, deepest = depth, max(deepest, depth)
    return deepest


@kernel
def _pass_up(s: Strict, queue: int) -> None:
    """Tells the parent what the operator has given to this queue and those below it."""
    inputs, quotas, spec = s.sim.inputs, s.quotas, s.sim.queues[queue].spec
    parent, names_deserved = row_of(s, s.sim.queues[queue].parent), inputs.queues[spec].names_deserved
    quotas.weights[parent] += 0 if names_deserved else inputs.queues[spec].weight
    for resource in range(len(s.sim.total)):
        deserved, guarantee = inputs.deserved[spec][resource], inputs.guarantee[spec][resource]
        floor = max(quotas.floor[queue][resource] if deserved == NEVER else deserved, guarantee)
        floor = quotas.floor[queue][resource] = min(floor, inputs.capability[spec][resource])
        quotas.floor[parent][resource] += floor
        quotas.given[parent][resource] += floor if names_deserved else 0
        quotas.promised[parent][resource] += max(guarantee, quotas.promised[queue][resource])


@kernel
def _hand_down(s: Strict, queue: int) -> None:
    sim, quotas, spec = s.sim, s.quotas, s.sim.queues[queue].spec
    parent, weight = row_of(s, sim.queues[queue].parent), sim.inputs.queues[spec].weight
    for resource in range(len(sim.total)):
        share, above = quotas.floor[queue][resource], quotas.share[parent][resource]
        if sim.inputs.queues[spec].names_deserved:
            share = NEVER if sim.inputs.deserved[spec][resource] == NEVER else share
        elif above == NEVER:
            share = NEVER
        else:
            part = int(float(above - quotas.given[parent][resource]) * weight / max(quotas.weights[parent], 1))
            share = min(max(share, part), sim.inputs.capability[spec][resource])
        quotas.share[queue][resource] = share
        log_share(sim.log, sim.clock.now, sim.clock.trace, queue, resource, share)
