"""Each queue's share, as docs/invariants.md defines it."""

from lab.kernel.audit.guarantees import row_of
from lab.kernel.audit.state import Audit
from lab.kernel.jit import NEVER, NONE, Table, kernel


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
    """A share that comes from weights is a promise only under a policy that goes by them."""
    return a.efficiency.progress.by_weight or a.inputs.queues[a.queues[queue].spec].names_deserved


@kernel
def _order_queues(a: Audit) -> None:
    shares, queues = a.efficiency.shares, a.inputs.traces[a.position.trace].queues
    for queue in range(NONE, queues):
        shares.unfinished[row_of(a, queue)] = shares.weights[row_of(a, queue)] = 0
    for queue in range(queues):
        spec, parent = a.inputs.queues[a.queues[queue].spec], row_of(a, a.queues[queue].parent)
        shares.unfinished[parent] += 1
        shares.weights[parent] += 0 if spec.names_deserved else spec.weight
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
        shares.least[row_of(a, queue)][resource] = shares.spoken_for[row_of(a, queue)][resource] = 0
    for index in range(queues):
        queue = shares.order[index]
        spec, parent, least = a.queues[queue].spec, row_of(a, a.queues[queue].parent), shares.least[queue][resource]
        if a.inputs.deserved[spec][resource] != NEVER:
            least = a.inputs.deserved[spec][resource]
        least = min(max(least, a.inputs.guarantee[spec][resource]), a.inputs.capability[spec][resource])
        shares.least[queue][resource] = least
        shares.least[parent][resource] += least
        if a.inputs.queues[spec].names_deserved:
            shares.spoken_for[parent][resource] += least


@kernel
def _divide(a: Audit, resource: int) -> None:
    shares = a.efficiency.shares
    shares.share[row_of(a, NONE)][resource] = a.total[resource] if a.inputs.divisible[resource] else NEVER
    for index in range(a.inputs.traces[a.position.trace].queues - 1, -1, -1):
        queue, share = shares.order[index], NEVER
        spec, parent, least = a.queues[queue].spec, row_of(a, a.queues[queue].parent), shares.least[queue][resource]
        if a.inputs.deserved[spec][resource] != NEVER:
            share = least
        elif not a.inputs.queues[spec].names_deserved and shares.share[parent][resource] != NEVER:
            rest = float(shares.share[parent][resource] - shares.spoken_for[parent][resource])
            by_weight = int(rest * a.inputs.queues[spec].weight / max(shares.weights[parent], 1))
            share = max(min(by_weight, a.inputs.capability[spec][resource]), least)
        shares.share[queue][resource] = share
