"""Each queue's share: its `deserved`, or else its part, by weight, of what its parent has left.

A share is at least the queue's guarantee and at most its capability. It does not depend on who has jobs: what is idle
is lent, and can be taken back.
"""

from lab.kernel.engine.watch import WaitReason, record_refusal
from lab.kernel.events import Stage, log_share
from lab.kernel.jit import NEVER, NONE, kernel
from lab.schedulers.strict.kernel.accounting import recount, row_of
from lab.schedulers.strict.kernel.state import Strict

OPEN = -1  # a share that is not settled yet


@kernel
def divide_shares(s: Strict) -> None:
    sim, quotas, cluster = s.sim, s.quotas, row_of(s, NONE)
    _clear(s)
    _order_queues(s)
    for index in range(sim.clock.queues - 1, -1, -1):
        _pass_up(s, s.top_down[index])
    any_promised, all_fit = False, True
    for resource in range(len(sim.total)):
        quotas.share[cluster][resource] = sim.total[resource] if sim.inputs.divisible[resource] else NEVER
        any_promised |= quotas.promised[cluster][resource] > 0
        all_fit &= quotas.promised[cluster][resource] <= sim.total[resource]
    s.status.has_guarantees, s.status.is_stale = any_promised and all_fit, False
    _hand_down(s, cluster)
    for index in range(sim.clock.queues):
        queue = s.top_down[index]
        _hand_down(s, queue)
        recount(s, queue)
        for resource in range(len(sim.total)):
            log_share(sim.log, sim.clock.now, sim.clock.trace, queue, resource, quotas.share[queue][resource])


@kernel
def _clear(s: Strict) -> None:
    quotas = s.quotas
    for queue in range(NONE, s.sim.clock.queues):
        s.tree[row_of(s, queue)].first_child = NONE
        for grid in (quotas.floor, quotas.promised, quotas.idle, quotas.idle_below, quotas.used):
            for resource in range(len(s.sim.total)):
                grid[row_of(s, queue)][resource] = 0


@kernel
def _order_queues(s: Strict) -> None:
    for queue in range(s.sim.clock.queues - 1, -1, -1):
        parent = s.tree[row_of(s, s.sim.queues[queue].parent)]
        s.tree[queue].next_sibling, parent.first_child = parent.first_child, queue
    ordered = 0
    for index in range(NONE, s.sim.clock.queues):
        above = NONE if index == NONE else s.top_down[index]
        child = s.tree[row_of(s, above)].first_child
        while child != NONE:
            s.queues[child].depth = 0 if above == NONE else s.queues[above].depth + 1
            s.top_down[ordered], ordered, child = child, ordered + 1, s.tree[child].next_sibling


@kernel
def _pass_up(s: Strict, queue: int) -> None:
    """Adds the queue's floor and guarantees to those of its parent."""
    inputs, quotas, spec = s.sim.inputs, s.quotas, s.sim.queues[queue].spec
    parent = row_of(s, s.sim.queues[queue].parent)
    for resource in range(len(s.sim.total)):
        deserved, guarantee = inputs.deserved[spec][resource], inputs.guarantee[spec][resource]
        floor = max(quotas.floor[queue][resource] if deserved == NEVER else deserved, guarantee)
        quotas.floor[queue][resource] = min(floor, inputs.capability[spec][resource])
        quotas.floor[parent][resource] += quotas.floor[queue][resource]
        quotas.promised[parent][resource] += max(guarantee, quotas.promised[queue][resource])


@kernel
def _hand_down(s: Strict, parent: int) -> None:
    sim, share = s.sim, s.quotas.share
    for resource in range(len(sim.total)):
        rest, weights, child = share[parent][resource], 0, s.tree[parent].first_child
        while child != NONE:
            spec, floor = sim.queues[child].spec, s.quotas.floor[child][resource]
            if sim.inputs.queues[spec].names_deserved:
                share[child][resource] = NEVER if sim.inputs.deserved[spec][resource] == NEVER else floor
                rest -= floor
            else:
                share[child][resource] = NEVER if share[parent][resource] == NEVER else OPEN
                weights += sim.inputs.queues[spec].weight
            child = s.tree[child].next_sibling
        _divide_by_weight(s, s.tree[parent].first_child, resource, rest, weights)


@kernel
def _divide_by_weight(s: Strict, first: int, resource: int, rest: int, weights: int) -> None:
    """Water-filling. Each round fixes the parts that are too high, or those too low, whichever miss by more in all."""
    share, miss = s.quotas.share, 1
    while miss != 0:
        offered, among, miss, child = rest, weights, 0, first
        while child != NONE:
            miss += _part(s, child, resource, offered, among)[1] if share[child][resource] == OPEN else 0
            child = s.tree[child].next_sibling
        child = first
        while child != NONE:
            if share[child][resource] == OPEN:
                part, own_miss = _part(s, child, resource, offered, among)
                if miss == 0 or (own_miss > 0 if miss > 0 else own_miss < 0):
                    share[child][resource], rest = part, rest - part
                    if s.sim.watch.head.is_recording and child == s.sim.watch.head.subject:
                        row = record_refusal(s.sim.watch, Stage.OPEN, WaitReason.PART, child, resource)
                        row.available, row.used, row.asked = offered, among, part - own_miss
                    weights -= s.sim.inputs.queues[s.sim.queues[child].spec].weight
            child = s.tree[child].next_sibling


@kernel
def _part(s: Strict, queue: int, resource: int, offered: int, weights: int) -> tuple[int, int]:
    """The queue's part, clamped to its bounds, and how much the clamping added."""
    inputs, spec = s.sim.inputs, s.sim.queues[queue].spec
    part = int(float(max(offered, 0)) * inputs.queues[spec].weight / max(weights, 1))
    bounded = min(max(part, s.quotas.floor[queue][resource]), inputs.capability[spec][resource])
    return bounded, bounded - part
