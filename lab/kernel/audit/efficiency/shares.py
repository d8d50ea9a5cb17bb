"""Computes each queue's share, as docs/invariants.md defines it."""

from lab.kernel.audit.efficiency.state import Family
from lab.kernel.audit.queues import row_of
from lab.kernel.audit.state import Audit
from lab.kernel.jit import NEVER, NONE, Table, kernel

UNKNOWN = -1


@kernel
def share_of(a: Audit, queue: int) -> Table[int]:
    if a.efficiency.progress.shares_are_stale:
        a.efficiency.progress.shares_are_stale = False
        _order_queues(a)
        for resource in range(len(a.total)):
            _add_up(a, resource)
            _divide(a, resource)
    return a.efficiency.shares.share[queue]


@kernel
def has_a_claim(a: Audit, queue: int) -> bool:
    """Whether the queue is promised its share. A share by weight is a promise only if the policy uses weights."""
    return a.efficiency.progress.by_weight or a.inputs.queues[a.queues[queue].spec].names_deserved


@kernel
def _order_queues(a: Audit) -> None:
    shares, queues = a.efficiency.shares, a.inputs.traces[a.position.trace].queues
    for queue in range(NONE, queues):
        shares.unfinished[row_of(a, queue)] = 0
    for queue in range(queues):
        shares.unfinished[row_of(a, a.queues[queue].parent)] += 1
    ordered = 0
    for start in range(queues):
        queue = start
        while queue != NONE and shares.unfinished[queue] == 0:
            shares.order[ordered], shares.unfinished[queue], ordered = queue, NONE, ordered + 1
            queue = a.queues[queue].parent
            shares.unfinished[row_of(a, queue)] -= 1


@kernel
def _add_up(a: Audit, resource: int) -> None:
    shares, queues = a.efficiency.shares, a.inputs.traces[a.position.trace].queues
    for queue in range(NONE, queues):
        shares.least[row_of(a, queue)][resource] = 0
    for index in range(queues):
        queue = shares.order[index]
        spec, parent, least = a.queues[queue].spec, row_of(a, a.queues[queue].parent), shares.least[queue][resource]
        if a.inputs.deserved[spec][resource] != NEVER:
            least = a.inputs.deserved[spec][resource]
        least = min(max(least, a.inputs.guarantee[spec][resource]), a.inputs.capability[spec][resource])
        shares.least[queue][resource] = least
        shares.least[parent][resource] += least


@kernel
def _divide(a: Audit, resource: int) -> None:
    """Divides a resource in rounds. A queue gets its share once its parent's is known."""
    shares, queues = a.efficiency.shares, a.inputs.traces[a.position.trace].queues
    shares.share[row_of(a, NONE)][resource] = a.total[resource] if a.inputs.divisible[resource] else NEVER
    for queue in range(queues):
        spec = a.queues[queue].spec
        unnamed = NEVER if a.inputs.queues[spec].names_deserved else UNKNOWN
        is_named = a.inputs.deserved[spec][resource] != NEVER
        shares.share[queue][resource] = shares.least[queue][resource] if is_named else unnamed
    while _open_round(a, resource):
        for queue in range(queues):
            if _is_due(a, queue, resource):
                _family_of(a, queue).adjustment += _bounded(a, queue, resource) - _by_weight(a, queue)
        for queue in range(queues):
            if _is_due(a, queue, resource):
                family, share = _family_of(a, queue), _bounded(a, queue, resource)
                is_raised, is_cut = share > _by_weight(a, queue), share < _by_weight(a, queue)
                if family.has == NEVER:
                    shares.share[queue][resource] = NEVER
                elif family.adjustment == 0 or (is_raised if family.adjustment > 0 else is_cut):
                    shares.share[queue][resource] = share


@kernel
def _open_round(a: Audit, resource: int) -> bool:
    """Starts a round, and returns whether any share is still unknown."""
    shares, queues, any_unknown = a.efficiency.shares, a.inputs.traces[a.position.trace].queues, False
    for queue in range(NONE, queues):
        family = shares.families[row_of(a, queue)]
        family.has = shares.share[row_of(a, queue)][resource]
        family.assigned = family.weights = family.adjustment = 0
    for queue in range(queues):
        family, spec, share = _family_of(a, queue), a.inputs.queues[a.queues[queue].spec], shares.share[queue][resource]
        if share == UNKNOWN:
            family.weights, any_unknown = family.weights + spec.weight, True
        elif family.has != NEVER:
            family.assigned += shares.least[queue][resource] if share == NEVER else share
    return any_unknown


@kernel
def _family_of(a: Audit, queue: int) -> Family:
    return a.efficiency.shares.families[row_of(a, a.queues[queue].parent)]


@kernel
def _is_due(a: Audit, queue: int, resource: int) -> bool:
    return a.efficiency.shares.share[queue][resource] == UNKNOWN and _family_of(a, queue).has != UNKNOWN


@kernel
def _by_weight(a: Audit, queue: int) -> int:
    family = _family_of(a, queue)
    rest = 0 if family.has == NEVER else max(family.has - family.assigned, 0)
    return int(float(rest) * a.inputs.queues[a.queues[queue].spec].weight / max(family.weights, 1))


@kernel
def _bounded(a: Audit, queue: int, resource: int) -> int:
    most = a.inputs.capability[a.queues[queue].spec][resource]
    return max(min(_by_weight(a, queue), most), a.efficiency.shares.least[queue][resource])
